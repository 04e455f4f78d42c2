//! Text files of no known type. They are read only if a script names them, since most such files are large binaries.

use crate::base::{FileKind, Name, Pattern};
use crate::db::files::{self, Db, FileId};
use crate::formats::data::{DataFormat, list_path_strings, read_data};

#[salsa::tracked]
pub fn list_other_matches(db: &dyn Db, _unit: (), pattern: Pattern) -> Vec<FileId> {
    let table = files::get_file_table(db);
    let is_match = |&id: &FileId| table.kind(id) == FileKind::Other && pattern.matches(table.path(id).as_str());
    table.list_with_prefix(pattern.prefix()).iter().copied().filter(is_match).collect()
}

/// Returns the strings of the file `id` that could be paths.
#[salsa::tracked]
pub fn list_text_paths(db: &dyn Db, _unit: (), id: FileId) -> Vec<Name> {
    let strings =
        files::read_other_text(db, id).map_or_default(|text| read_data(DataFormat::Text, text.as_str()).strings);
    list_path_strings(&strings).into_iter().map(|(string, _)| string.value.clone()).collect()
}
