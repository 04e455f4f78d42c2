//! Brings packed sheets up to date with their sources, as part of `reimport`.

use super::build::{BuildRequest, Outputs, Overwrite};
use super::source::{load_directory, load_file};
use crate::base::{Edit, Error, FileKind, PackError, ResPath, Result, Span};
use crate::change::{Failure, Outcome, PackedSheet, SourceChange};
use crate::db::moves::Moves;
use crate::db::sheet_sources::{SourceState, SourceStatus, inspect_sheet_sources, list_sprite_files};
use crate::db::{Db, FileId, files};
use crate::formats::digest::Digest;
use crate::formats::literal::LiteralEditor;
use crate::formats::manifest::ManifestRow;
use crate::formats::source::Body;

#[derive(Default)]
pub struct Rebuilds {
    /// Each with the digest and the size of its new image.
    sheets: Vec<(PackedSheet, Digest, u64)>,
    failures: Vec<Failure>,
}

pub fn has_stale_sheets(db: &dyn Db) -> bool {
    inspect_sheet_sources(db).values().any(|state| state.status == SourceStatus::Changed)
}

/// Adds to `change` the new content of each sheet whose source has changed, and the new path of each moved source.
pub fn rebuild_sheets(db: &dyn Db, moves: &Moves, overwrite: Overwrite, change: &mut SourceChange) -> Rebuilds {
    let mut rebuilds = Rebuilds::default();
    for (&id, state) in inspect_sheet_sources(db) {
        let mut state = state.clone();
        if state.status == SourceStatus::Missing {
            state = follow_moves(db, moves, state);
        }
        match state.status {
            SourceStatus::Current | SourceStatus::Missing => {}
            SourceStatus::Moved => record_new_paths(db, id, &state, change),
            SourceStatus::Changed => match rebuild_sheet(db, id, &state, overwrite, change) {
                Ok(sheet) => rebuilds.sheets.extend(sheet),
                Err(error) => {
                    let path = change.get_new_path(files::get_path(db, id));
                    rebuilds.failures.push(Failure { path, reason: error.to_string() });
                }
            },
        }
    }
    rebuilds
}

impl Rebuilds {
    /// Adds the results to `outcome`, and the new images to the manifest's `rows`.
    pub fn record(self, rows: &mut [ManifestRow], outcome: &mut Outcome) {
        for (sheet, digest, size) in self.sheets {
            if let Some(row) = rows.iter_mut().find(|row| row.path == sheet.sheet) {
                (row.digest, row.size) = (digest, size);
            }
            outcome.packed.push(sheet);
        }
        outcome.packed.sort_by(|a, b| a.sheet.cmp(&b.sheet));
        outcome.failed.extend(self.failures);
        outcome.failed.sort_by(|a, b| a.path.cmp(&b.path));
    }
}

/// Returns the state of a missing source at the paths that `moves` give it. It may have changed as well.
fn follow_moves(db: &dyn Db, moves: &Moves, state: SourceState) -> SourceState {
    let find_destination =
        |path: &ResPath| moves.file(db, path.as_str()).or_else(|| Some(ResPath::new(&moves.directory(path.as_str())?)));
    let (path, image_path) = (find_destination(&state.path), state.image_path.as_ref().and_then(find_destination));
    if path.is_none() && image_path.is_none() {
        return state;
    }
    let (path, image_path) = (path.unwrap_or(state.path), image_path.or(state.image_path));
    SourceState { status: SourceStatus::Changed, path, image_path, inputs: Vec::new() }
}

fn record_new_paths(db: &dyn Db, id: FileId, state: &SourceState, change: &mut SourceChange) {
    let Body::Atlas(atlas) = files::get_body(db, id) else { return };
    let Some(source) = &atlas.source else { return };
    let sidecar_path = files::get_path(db, id);
    let editor = LiteralEditor::new(sidecar_path.as_str(), files::get_content(db, id));
    let edits = change.edits.entry(sidecar_path.clone()).or_default();
    for ((old_path, span), new_path) in
        [(&source.path, &state.path)].into_iter().chain(source.image_path.iter().zip(&state.image_path))
    {
        let span = files::resolve_span(db, id, *span);
        if old_path != new_path && !edits.iter().any(|edit| span.contains_span(edit.span)) {
            edits.extend(editor.replace_value(span, &new_path.to_string()).into_iter().flatten());
        }
    }
}

/// Returns `None` if the source turns out to have only moved.
fn rebuild_sheet(
    db: &dyn Db,
    id: FileId,
    state: &SourceState,
    overwrite: Overwrite,
    change: &mut SourceChange,
) -> Result<Option<(PackedSheet, Digest, u64)>> {
    let (tree, old_sidecar_path) = (&db.context().tree, files::get_path(db, id));
    let report = |source| Error::Pack { path: state.path.as_str().to_owned(), source };
    let source = match list_sprite_files(db, state.path.as_str()) {
        Some(sprite_paths) => load_directory(tree, &state.path, &sprite_paths)?,
        None => load_file(tree, &state.path, state.image_path.as_ref())?,
    };
    let get_sheet_path = |path: &ResPath| ResPath::new(&FileKind::get_sheet_path(path.as_str()).unwrap_or_default());
    let sidecar_path = change.get_new_path(old_sidecar_path);
    let sheet_path = get_sheet_path(&sidecar_path);
    let pending_move = change.moves.iter().find(|moved| moved.to == sheet_path);
    let outputs = Outputs::read(db, pending_move.map_or(&sheet_path, |moved| &moved.from), old_sidecar_path)?;
    let Some(previous) = &outputs.previous else {
        return Err(report(PackError::EditedOutput(old_sidecar_path.as_str().to_owned())));
    };
    if previous.record.source_digest == source.digest.to_string() {
        record_new_paths(db, id, state, change);
        return Ok(None);
    }
    let (source_path, options) = (Some(state.path.clone()), previous.record.options);
    let request = BuildRequest { source_path, sidecar_path, sheet_path, options, overwrite };
    let built_sheet = outputs.build(db, source, request).map_err(report)?;
    let (digest, size) = (Digest::from_bytes(&built_sheet.png), built_sheet.png.len() as u64);
    outputs.sheet.add_content(change, built_sheet.png);
    // As an edit, the new sidecar appears in the diff.
    let span = Span::from(0..files::get_content(db, id).text().len());
    change.edits.insert(old_sidecar_path.clone(), vec![Edit { span, text: built_sheet.sidecar_text }]);
    Ok(Some((built_sheet.summary, digest, size)))
}
