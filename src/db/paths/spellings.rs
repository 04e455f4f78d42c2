//! Where a text is spelt in the project: the only evidence of which files and names an open pattern forms.

use rustc_hash::{FxHashMap, FxHashSet};

use super::reachability::compute_reachability;
use crate::base::path::{self, SCHEME};
use crate::base::{FileKind, Span};
use crate::db::files::{self, Db, FileId};
use crate::formats::data::{DataFormat, read_data};
use crate::formats::loose::{self, Token};
use crate::formats::python::list_words;

/// An occurrence of a text as a string, a word in a string, a key or an identifier.
#[derive(Clone, Copy)]
pub struct Spelling {
    pub file: FileId,
    pub span: Span,
}

pub struct SpellingIndex {
    spellings: FxHashMap<String, Vec<Spelling>>,
}

/// Drops letter case and word separators.
fn normalize_spelling(text: &str) -> String {
    text.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).flat_map(char::to_lowercase).collect()
}

/// Returns the forms in which the open part `text` can be written: whole, or as the stem of its file name.
fn list_keys(text: &str) -> FxHashSet<String> {
    let file_name = path::file_name(text);
    [text, file_name, file_name.split('.').next().unwrap_or(file_name)].map(normalize_spelling).into_iter().collect()
}

/// Whether a script can compute `text` without spelling it.
pub fn is_number(text: &str) -> bool {
    normalize_spelling(text.split('.').next().unwrap_or(text)).bytes().all(|byte| byte.is_ascii_digit())
}

impl SpellingIndex {
    /// Indexes the occurrences of `texts`.
    pub fn new<'a>(db: &dyn Db, texts: impl Iterator<Item = &'a str>) -> Self {
        let mut index = Self { spellings: texts.flat_map(list_keys).map(|key| (key, Vec::new())).collect() };
        if !index.spellings.is_empty() {
            for id in files::list_source_files(db) {
                index.add_file(db, id);
            }
            for file in compute_reachability(db).referenced.bits().ones().map(FileId::from_index) {
                if files::get_kind(db, file) == FileKind::Other
                    && let Some(text) = files::read_other_text(db, file)
                {
                    for string in read_data(DataFormat::Text, text.as_str()).strings {
                        index.add_string(&string.value, Spelling { file, span: Span::START });
                    }
                }
            }
        }
        index
    }

    pub fn find_spellings(&self, text: &str) -> impl Iterator<Item = &Spelling> {
        list_keys(text).into_iter().flat_map(|key| &self.spellings[&key])
    }

    fn add_file(&mut self, db: &dyn Db, file: FileId) {
        let (text, kind) = (files::get_content(db, file).text(), files::get_kind(db, file));
        match kind {
            FileKind::Data => {
                for string in files::get_data_strings(db, file) {
                    self.add_string(&string.value, Spelling { file, span: string.span });
                }
            }
            FileKind::Scene => {
                for prop in files::get_script_props(db, file).iter().flat_map(|props| &props.props) {
                    self.add_code(file, text, prop.span);
                }
                // A script can read its node's name.
                for name in files::get_script_props(db, file).iter().flat_map(|props| &props.node_names) {
                    let offset = text
                        .find(&format!("\"{name}\""))
                        .filter(|_| self.spellings.contains_key(&normalize_spelling(name)));
                    if let Some(offset) = offset {
                        self.add_spelling(name, Spelling { file, span: Span::from(offset..offset + name.len() + 2) });
                    }
                }
            }
            FileKind::Script | FileKind::Plugin | FileKind::TileMap => {
                self.add_code(file, text, Span::from(0..text.len()))
            }
            _ => {}
        }
    }

    fn add_code(&mut self, file: FileId, text: &str, span: Span) {
        let (code, mut offset) = (&text[span.range()], 0);
        let locate = |start: usize, length: usize| {
            let start = span.start as usize + start;
            Spelling { file, span: Span::from(start..start + length) }
        };
        let end = (Token::Comment, Span::from(code.len()..code.len()));
        for (token, token_span) in loose::tokenize(code).chain([end]) {
            for word in list_words(&code[offset..token_span.start as usize]) {
                self.add_spelling(word, locate(word.as_ptr().addr() - code.as_ptr().addr(), word.len()));
            }
            let literal = &code[token_span.range()];
            let is_docstring = literal.starts_with("\"\"\"")
                && code[offset..token_span.start as usize].trim_end_matches([' ', '\t']).ends_with('\n');
            if token == Token::String && !is_docstring {
                self.add_string(literal.trim_matches(['"', '\'']), locate(token_span.start as usize, literal.len()));
            }
            offset = token_span.end as usize;
        }
    }

    fn add_string(&mut self, value: &str, spelling: Spelling) {
        // A whole path is a reference of its own, and says nothing about other files.
        if value.starts_with(SCHEME) {
            return;
        }
        self.add_spelling(value, spelling);
        for word in list_words(value).filter(|word| word.len() < value.len()) {
            self.add_spelling(word, spelling);
        }
    }

    fn add_spelling(&mut self, text: &str, spelling: Spelling) {
        if let Some(spellings) = self.spellings.get_mut(&normalize_spelling(text)) {
            spellings.push(spelling);
        }
    }
}
