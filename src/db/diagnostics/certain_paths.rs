//! Missing paths that can mean only one file, so that `pite fix` may correct them.

use crate::base::path::{self, SCHEME};
use crate::base::{RawDiagnostic, ResPath};
use crate::db::files::{self, Db, FileId};
use crate::formats::path_literal::Role;

/// Gives `diagnostic` a safe fix if the literal `text`, which leads to `missing_path`, can mean only one file.
pub fn add_certain_fix(db: &dyn Db, diagnostic: &mut RawDiagnostic, text: &str, role: Role, missing_path: &ResPath) {
    let is_usable = |&id: &FileId| role.get_expected_kind().is_none_or(|kind| kind == files::get_kind(db, id));
    if let Some(id) = find_only_folded_match(db, missing_path.as_str()).filter(is_usable) {
        let path = files::get_path(db, id);
        diagnostic.safe_value = Some(if role == Role::Include { path.as_str().to_owned() } else { path.to_string() });
    } else if !text.starts_with(SCHEME)
        && let Ok(root_path) = ResPath::parse(text)
        && root_path != *missing_path
        && let Some(id) =
            files::find_file(db, root_path.as_str()).or_else(|| find_only_folded_match(db, root_path.as_str()))
        && is_usable(&id)
    {
        let path = files::get_path(db, id);
        let scene = if role == Role::Instance { "its own scene" } else { "the main scene" };
        diagnostic.notes = vec![format!("a path without res:// starts at the directory of {scene}; write \"{path}\"")];
        diagnostic.safe_value = Some(path.to_string());
    }
}

/// Returns the file whose path differs from `path` only in letter case or Unicode form, if there is exactly one.
fn find_only_folded_match(db: &dyn Db, path: &str) -> Option<FileId> {
    let table = files::get_file_table(db);
    let id = table.find_ignoring_case(path).filter(|&id| table.path(id).as_str() != path)?;
    let folded_path = path::fold_case(path);
    let is_rival = |other_id: FileId| other_id != id && path::fold_case(table.path(other_id).as_str()) == folded_path;
    (!table.find_by_file_name(path, usize::MAX).into_iter().any(is_rival)).then_some(id)
}
