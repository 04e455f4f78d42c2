//! One version of a text file.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};

use rustc_hash::FxHashSet;

use crate::base::{FileKind, Name, RawDiagnostic, ResPath};
use crate::formats::data::{DataFormat, DataString, read_data};
use crate::formats::python::{self, ScriptIndex, contains_word, list_words};
use crate::formats::scene::{DrawProps, ScriptProps};
use crate::formats::source::{ParsedFile, parse_file};
use crate::formats::text::Content;
use crate::fs::Tree;

/// One version of a text file, read and parsed on first use. Databases of related trees can share it.
pub struct Source {
    path: ResPath,
    kind: FileKind,
    content: OnceLock<Content>,
    parsed: OnceLock<ParsedFile>,
    details: OnceLock<Box<Details>>,
}

/// What most checks of most files never read.
#[derive(Default)]
struct Details {
    syntax_error: OnceLock<Option<RawDiagnostic>>,
    draw_props: OnceLock<DrawProps>,
    script_props: OnceLock<Option<ScriptProps>>,
    data_strings: OnceLock<Vec<DataString>>,
    script_index: OnceLock<Option<ScriptIndex>>,
    /// Whether the value analysis has read the script's lines, and the words that it has looked for in them.
    is_analyzed: AtomicBool,
    queried_words: WordSet,
}

#[derive(Default)]
pub struct WordSet(Mutex<FxHashSet<Name>>);

impl WordSet {
    fn lock(&self) -> std::sync::MutexGuard<'_, FxHashSet<Name>> {
        self.0.lock().expect("no holder of the lock panics")
    }

    pub fn insert(&self, word: &str) {
        self.lock().insert(word.into());
    }
}

impl Source {
    /// `content` is `None` if the file has not been read yet.
    pub fn new(path: ResPath, kind: FileKind, content: Option<Content>) -> Self {
        let content = content.map_or_else(OnceLock::new, |content| decode_content(kind, content).into());
        Self { path, kind, content, parsed: OnceLock::new(), details: OnceLock::new() }
    }

    pub(super) fn load_content(&self, tree: &Tree) -> &Content {
        self.content.get_or_init(|| decode_content(self.kind, tree.read_content(self.path.as_str())))
    }

    pub fn parse(&self, tree: &Tree) -> &ParsedFile {
        self.parsed.get_or_init(|| parse_file(self.path.as_str(), self.kind, self.load_content(tree)))
    }

    fn get_details(&self) -> &Details {
        self.details.get_or_init(Box::default)
    }

    /// Parses all of a script, which only a deep check needs.
    pub fn find_syntax_error(&self, tree: &Tree) -> Option<&RawDiagnostic> {
        self.get_details()
            .syntax_error
            .get_or_init(|| python::find_syntax_error(self.load_content(tree).text()))
            .as_ref()
    }

    /// Reads the props of a scene that only drawing needs.
    pub fn read_draw_props(&self, tree: &Tree) -> &DrawProps {
        self.get_details().draw_props.get_or_init(|| DrawProps::read(self.load_content(tree).text()))
    }

    pub(super) fn read_script_props(&self, tree: &Tree) -> Option<&ScriptProps> {
        self.get_details().script_props.get_or_init(|| ScriptProps::read(self.load_content(tree).text())).as_ref()
    }

    pub(super) fn read_data_strings(&self, tree: &Tree) -> &[DataString] {
        let format = DataFormat::from_path(self.path.as_str()).unwrap_or(DataFormat::Text);
        self.get_details().data_strings.get_or_init(|| read_data(format, self.load_content(tree).text()).strings)
    }

    pub(super) fn index_script(&self, tree: &Tree) -> Option<&ScriptIndex> {
        let create_index = || match self.load_content(tree) {
            Content::Text(text) => ScriptIndex::new(text).ok(),
            _ => None,
        };
        self.get_details().script_index.get_or_init(create_index).as_ref()
    }

    /// Marks the script as read by the value analysis, and returns where that records the words it looks for.
    pub(super) fn begin_analysis(&self) -> &WordSet {
        self.get_details().is_analyzed.store(true, Ordering::Relaxed);
        &self.get_details().queried_words
    }

    /// Whether both versions have been read, and are equal.
    pub(super) fn has_same_content(&self, other: &Self) -> bool {
        self.content.get().is_some_and(|content| Some(content) == other.content.get())
    }

    /// Whether a query that read anything but this version's text would get the same answers from `new_version`.
    /// `searched_words` are those that queries have looked for in all files.
    pub(super) fn has_same_facts(&self, new_version: &Self, tree: &Tree, searched_words: &WordSet) -> bool {
        if self.parsed.get().is_none_or(|parsed| parsed.facts != new_version.parse(tree).facts) {
            return false;
        }
        let (old_text, new_text) = (self.load_content(tree).text(), new_version.load_content(tree).text());
        let searched_words = searched_words.lock();
        let is_presence_changed = |word: &str| {
            searched_words.contains(word) && contains_word(old_text, word) != contains_word(new_text, word)
        };
        let mut changed_words = [(old_text, new_text), (new_text, old_text)]
            .into_iter()
            .flat_map(|(text, other)| list_words(&text[find_changed_lines(text, other)]));
        if !searched_words.is_empty() && changed_words.any(is_presence_changed) {
            return false;
        }
        let Some(details) = self.details.get() else { return true };
        details.script_props.get().is_none_or(|props| props.as_ref() == new_version.read_script_props(tree))
            && details.data_strings.get().is_none_or(|strings| strings == new_version.read_data_strings(tree))
            && (!details.is_analyzed.load(Ordering::Relaxed) || self.has_same_analyzed_lines(new_version, tree))
    }

    /// The analysis reaches a line only as a seed or through a word, so other lines may change freely.
    fn has_same_analyzed_lines(&self, new_version: &Self, tree: &Tree) -> bool {
        let Some((old, new)) = self.index_script(tree).zip(new_version.index_script(tree)) else { return false };
        let words = self.begin_analysis().lock().clone();
        let has_relevant_line = |index: &ScriptIndex, other: &ScriptIndex| {
            index.list_lines_absent_from(other).into_iter().any(|line| {
                index.seeds().binary_search(&line).is_ok()
                    || list_words(index.get_code(line)).any(|word| words.contains(word))
            })
        };
        let is_same = !has_relevant_line(old, new)
            && !has_relevant_line(new, old)
            && old.list_member_keys().eq(new.list_member_keys());
        *new_version.begin_analysis().lock() = words;
        is_same
    }
}

fn decode_content(kind: FileKind, content: Content) -> Content {
    match content {
        Content::Text(text) if kind == FileKind::Data => Content::Text(text.to_data_text()),
        content => content,
    }
}

/// Returns the whole lines of `text` between the prefix and the suffix that it shares with `other`.
fn find_changed_lines(text: &str, other: &str) -> Range<usize> {
    let start = text.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
    let (rest, other_rest) = (&text.as_bytes()[start..], &other.as_bytes()[start..]);
    let end = text.len() - rest.iter().rev().zip(other_rest.iter().rev()).take_while(|(a, b)| a == b).count();
    let line_start = memchr::memrchr(b'\n', &text.as_bytes()[..start]).map_or(0, |offset| offset + 1);
    line_start..crate::formats::loose::find_line_end(text.as_bytes(), end)
}
