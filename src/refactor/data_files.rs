//! Old paths in text files of no known format, which cannot be rewritten safely and are only listed.

use crate::base::path::SCHEME;
use crate::base::{Cursor, FileKind, Span};
use crate::change::UnrepairedReference;
use crate::db::Database;
use crate::db::files::{self, Status};
use crate::db::moves::Moves;
use crate::formats::{loose, text::Content};

use crate::project::Location;

/// Sorted.
pub fn stale_paths(db: &Database, moves: &Moves) -> Vec<UnrepairedReference> {
    let referenced = &crate::db::paths::compute_reachability(db).referenced;
    let others = files::get_file_table(db)
        .list_entries()
        .filter(|&(_, kind, status)| (kind, status) == (FileKind::Other, Status::Scanned));
    let files: Vec<_> = others.map(|(id, ..)| id).filter(|&id| referenced.contains(id)).collect();
    let in_file = |db: &Database, &id: &crate::db::FileId| {
        let (file, content) =
            (files::get_path(db, id), files::read_other_text(db, id).map_or(Content::Absent, Content::Text));
        let mut cursor = Cursor::with_char_columns(content.text());
        let stale = |span: Span| {
            let from = &content.text()[span.range()][SCHEME.len()..];
            let reason = format!("\"{SCHEME}{from}\" is now \"{}\"", moves.file(db, from)?);
            let file = moves.file(db, file.as_str()).unwrap_or_else(|| file.clone());
            Some(UnrepairedReference { location: Location::new(file, &mut cursor, span), reason })
        };
        loose::find_res_paths(content.text()).filter_map(stale).collect::<Vec<_>>()
    };
    let mut stale = db.map_in_parallel(&files, in_file).concat();
    stale.sort();
    // Beneath a moved directory, both readings of a path's end have moved.
    stale.dedup_by_key(|left| (left.location.file.clone(), left.location.span.start));
    stale
}
