//! What the value analysis reads beyond a file's facts. An edit invalidates a reader only if its answer may change.

use std::ops::Range;

use super::access::{get_facts, get_kind, get_path};
use super::id::FileId;
use super::inputs::{Db, Shard, record_path_read};
use super::source::{Source, WordSet};
use crate::base::FileKind;
use crate::formats::data::{DataString, decode_data_text};
use crate::formats::python::{ScriptIndex, contains_word};
use crate::formats::scene::ScriptProps;
use crate::formats::source::Body;
use crate::formats::text::{BINARY_PROBE_LENGTH, Content, Text, is_binary};

/// The lines of a script. A line must be reached as a seed, through [`Self::find_word`], or from a line in its block.
#[derive(Clone, Copy)]
pub struct ScriptView<'db> {
    pub id: FileId,
    pub index: &'db ScriptIndex,
    queried_words: &'db WordSet,
}

impl ScriptView<'_> {
    pub fn find_word(self, word: &str, lines: Range<u32>) -> Vec<u32> {
        self.queried_words.insert(word);
        self.index.find_word(word, lines)
    }
}

fn get_parsed_source(db: &dyn Db, id: FileId) -> Option<(&Source, &Body)> {
    Some((db.inputs().get_source(id)?.0, &get_facts(db, id)?.body))
}

/// Returns `None` unless `id` is a script that can be read.
pub fn get_script_view(db: &dyn Db, id: FileId) -> Option<ScriptView<'_>> {
    let (source, Body::Script(_)) = get_parsed_source(db, id)? else { return None };
    Some(ScriptView { id, index: source.index_script(&db.context().tree)?, queried_words: source.begin_analysis() })
}

pub fn get_script_props(db: &dyn Db, id: FileId) -> Option<&ScriptProps> {
    get_parsed_source(db, id)?.0.read_script_props(&db.context().tree)
}

pub fn get_data_strings(db: &dyn Db, id: FileId) -> &[DataString] {
    match get_parsed_source(db, id) {
        Some((source, Body::Data)) => source.read_data_strings(&db.context().tree),
        _ => &[],
    }
}

/// Returns the files of `kind` in `shard` whose text contains `word`.
pub fn find_files_with_word(db: &dyn Db, shard: Shard, kind: FileKind, word: &str) -> Vec<FileId> {
    db.inputs().searched_words.insert(word);
    let has_word = |(source, _): (&Source, _)| contains_word(source.load_content(&db.context().tree).text(), word);
    let is_match = |&id: &FileId| get_kind(db, id) == kind && get_parsed_source(db, id).is_some_and(has_word);
    shard.file_ids(db).iter().copied().filter(is_match).collect()
}

/// Reads a file of no known type; `None` if it is not text.
pub fn read_other_text(db: &dyn Db, id: FileId) -> Option<Text> {
    let (path, tree) = (get_path(db, id).as_str(), &db.context().tree);
    record_path_read(db, path);
    let mut stream = crate::fs::FileOpener::new(tree).stream(path, BINARY_PROBE_LENGTH).ok()?;
    if is_binary(std::io::BufRead::fill_buf(&mut stream).ok()?) {
        return None;
    }
    let Content::Text(text) = tree.read_content(path) else { return None };
    decode_data_text(&text)
}
