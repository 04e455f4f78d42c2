//! A script's logical lines, each lowered on first use and found by the words that it contains.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::{Arc, LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, MatchKind};
use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::ir::Statement;
use super::lines::{LexError, Line, get_first_word, is_word_byte, split_lines, split_physical_lines};
use super::lower::lower_line;
use crate::base::Span;
use crate::formats::text::{Text, normalize_line_breaks};

/// A line with one of these words may import a module, build a path, or set a name.
const SEED_WORDS: [&str; 28] = [
    "import",
    "import_module",
    "__import__",
    "__file__",
    "play",
    "autoplay",
    "frame",
    "frames",
    "atlas",
    "texture",
    "tilemap",
    "animation",
    "set_cell",
    "draw_sprite",
    "open",
    "join",
    "joinpath",
    "Path",
    "PurePath",
    "PurePosixPath",
    "listdir",
    "scandir",
    "walk",
    "glob",
    "iglob",
    "rglob",
    "iterdir",
    "replace",
];

/// Finds the seed words that contain no shorter one.
static SEED_FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let stems = SEED_WORDS.iter().filter(|word| !SEED_WORDS.iter().any(|other| other != *word && word.contains(other)));
    AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(stems).expect("a few words are within its limits")
});

const MAX_CACHED_IMPORTS: usize = 4096;

thread_local! {
    /// Most scripts repeat the same few import lines.
    static IMPORT_CACHE: RefCell<FxHashMap<Box<str>, Arc<Statement>>> = RefCell::default();
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Function,
    Class,
    Decorator,
    Other,
}

pub struct ScriptIndex {
    text: Text,
    lines: Vec<Line>,
    /// The lines that may import a module, build a path or set a name.
    seeds: Vec<u32>,
    /// Whether the lexer failed, so that the lines have no reliable structure.
    pub has_lex_error: bool,
    statements: Box<[OnceLock<Arc<Statement>>]>,
    keys: OnceLock<Vec<u64>>,
    lines_by_key: OnceLock<FxHashMap<u64, u32>>,
}

impl ScriptIndex {
    /// Fails with the span at which the script is nested deeper than Python allows.
    pub fn new(text: &Text) -> Result<Self, Span> {
        let mut text = text.clone();
        if let std::borrow::Cow::Owned(normalized) = normalize_line_breaks(text.as_str()) {
            text = Text::decode(normalized.into_bytes());
        }
        let (lines, has_lex_error) = match split_lines(text.as_str()) {
            Ok(lines) => (lines, false),
            Err(LexError::Syntax(..)) => (split_physical_lines(text.as_str()), true),
            Err(LexError::TooDeep(span)) => return Err(span),
        };
        let statements = lines.iter().map(|_| OnceLock::new()).collect();
        let (keys, lines_by_key) = Default::default();
        let mut index = Self { text, lines, seeds: Vec::new(), has_lex_error, statements, keys, lines_by_key };
        index.seeds = index.find_seeds();
        Ok(index)
    }

    fn find_seeds(&self) -> Vec<u32> {
        let text = self.text.as_str();
        let is_path_line =
            |&line: &u32| self.lines[line as usize].may_hold_path && !self.lines[line as usize].is_docstring;
        let mut seeds: Vec<u32> = self.list_lines().filter(is_path_line).collect();
        let mut offset = 0;
        while let Some(stem) = SEED_FINDER.find(&text.as_bytes()[offset..]) {
            let stem_start = offset + stem.start();
            let start =
                stem_start - text.as_bytes()[..stem_start].iter().rev().take_while(|&&byte| is_word_byte(byte)).count();
            let word = get_first_word(&text[start..]);
            offset = start + word.len();
            if SEED_WORDS.contains(&word.trim_prefix("\u{feff}")) {
                seeds.extend(self.find_line_at(stem_start));
            }
        }
        seeds.sort_unstable();
        seeds.dedup();
        seeds
    }

    fn find_line_at(&self, offset: usize) -> Option<u32> {
        let index = self.lines.partition_point(|line| line.span.end as usize <= offset);
        let line = self.lines.get(index)?;
        (line.span.start as usize <= offset && !line.is_docstring).then_some(index as u32)
    }

    pub fn text(&self) -> &str {
        self.text.as_str()
    }

    pub fn seeds(&self) -> &[u32] {
        &self.seeds
    }

    pub fn list_lines(&self) -> Range<u32> {
        0..self.lines.len() as u32
    }

    pub fn get_code(&self, line: u32) -> &str {
        &self.text.as_str()[self.lines[line as usize].span.range()]
    }

    /// Returns the line's first word, after any `async`.
    pub fn get_keyword(&self, line: u32) -> &str {
        get_first_word(self.get_code(line).trim_prefix("async ").trim_ascii_start())
    }

    pub fn get_kind(&self, line: u32) -> LineKind {
        match self.get_keyword(line) {
            "def" => LineKind::Function,
            "class" => LineKind::Class,
            "" if self.get_code(line).starts_with('@') => LineKind::Decorator,
            _ => LineKind::Other,
        }
    }

    /// Returns the name that a `def` or `class` line defines.
    pub fn get_defined_name(&self, line: u32) -> &str {
        let code = self.get_code(line).trim_prefix("async ").trim_ascii_start();
        get_first_word(code[get_first_word(code).len()..].trim_ascii_start())
    }

    pub fn get_parent(&self, line: u32) -> Option<u32> {
        self.lines[line as usize].parent
    }

    pub fn get_previous_sibling(&self, line: u32) -> Option<u32> {
        self.lines[line as usize].previous
    }

    /// Returns the headers of the blocks around `line`, innermost first.
    pub fn list_ancestors(&self, line: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(self.get_parent(line), |&line| self.get_parent(line))
    }

    /// Returns the `def` or `class` line around `line`; `None` at module level.
    pub fn get_scope(&self, line: u32) -> Option<u32> {
        self.list_ancestors(line).find(|&line| self.get_kind(line) != LineKind::Other)
    }

    /// Returns `header` and all lines in its block.
    pub fn list_block(&self, header: u32) -> Range<u32> {
        let rest = &self.lines[header as usize + 1..];
        header
            ..header
                + 1
                + rest.iter().take_while(|line| line.parent.is_some_and(|parent| parent >= header)).count() as u32
    }

    /// Returns those of `lines` that contain `word`, in code or in a string.
    pub fn find_word(&self, word: &str, lines: Range<u32>) -> Vec<u32> {
        let Some((first, last)) = self.lines.get(lines.start as usize).zip(self.lines[..lines.end as usize].last())
        else {
            return Vec::new();
        };
        let offsets = find_word_offsets(&self.text.as_str()[first.span.start as usize..last.span.end as usize], word);
        let mut matches: Vec<_> =
            offsets.filter_map(|offset| self.find_line_at(first.span.start as usize + offset)).collect();
        matches.dedup();
        matches
    }

    pub fn is_lowered(&self, line: u32) -> bool {
        self.statements[line as usize].get().is_some()
    }

    pub fn get_statement(&self, line: u32) -> &Statement {
        self.statements[line as usize].get_or_init(|| {
            let (code, opens_block) = (self.get_code(line), self.lines[line as usize].opens_block);
            if !matches!(self.get_keyword(line), "import" | "from") {
                return Arc::new(lower_line(code, opens_block));
            }
            IMPORT_CACHE.with_borrow_mut(|cache| {
                if let Some(statement) = cache.get(code) {
                    return Arc::clone(statement);
                }
                if cache.len() == MAX_CACHED_IMPORTS {
                    cache.clear();
                }
                Arc::clone(cache.entry(code.into()).or_insert(Arc::new(lower_line(code, opens_block))))
            })
        })
    }

    /// Returns a hash of the line's code and of the clauses and decorators that govern it. No other edit changes it.
    pub fn get_key(&self, line: u32) -> u64 {
        self.list_keys()[line as usize]
    }

    fn list_keys(&self) -> &[u64] {
        self.keys.get_or_init(|| {
            let mut keys: Vec<u64> = Vec::with_capacity(self.lines.len());
            let mut used_keys = FxHashMap::with_capacity_and_hasher(self.lines.len(), Default::default());
            for line in self.list_lines() {
                let is_continued = |&previous: &u32| {
                    self.get_code(previous).starts_with('@')
                        || (self.lines[line as usize].opens_block && self.get_code(line).starts_with('e'))
                };
                let context = self.get_previous_sibling(line).filter(is_continued).or(self.get_parent(line));
                let hash =
                    xxh3_64_with_seed(self.get_code(line).as_bytes(), context.map_or(0, |line| keys[line as usize]));
                // Equal lines in one block are numbered.
                let count: &mut u64 = used_keys.entry(hash).or_default();
                keys.push(hash.wrapping_add(*count));
                *count += 1;
            }
            keys
        })
    }

    pub fn find_line_by_key(&self, key: u64) -> Option<u32> {
        self.lines_by_key.get_or_init(|| self.list_keys().iter().copied().zip(0..).collect()).get(&key).copied()
    }

    pub fn get_offset(&self, line: u32) -> u32 {
        self.lines[line as usize].span.start
    }

    /// Returns the lines whose key `other` lacks.
    pub fn list_lines_absent_from(&self, other: &Self) -> Vec<u32> {
        let other_keys: FxHashSet<_> = other.list_keys().iter().collect();
        self.list_lines().filter(|&line| !other_keys.contains(&self.get_key(line))).collect()
    }

    /// Returns the keys of the lines directly in class bodies, whose order is that of fields and enum members.
    pub fn list_member_keys(&self) -> impl Iterator<Item = u64> {
        let is_member = |&line: &u32| {
            self.get_kind(line) == LineKind::Other
                && self.get_scope(line).is_some_and(|scope| self.get_kind(scope) == LineKind::Class)
        };
        self.list_lines().filter(is_member).map(|line| self.get_key(line))
    }
}

fn find_word_offsets<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let bytes = text.as_bytes();
    let is_boundary = move |byte: Option<&u8>| byte.is_none_or(|&byte| !byte.is_ascii() || !is_word_byte(byte));
    memmem::find_iter(bytes, word)
        .filter(move |&offset| is_boundary(bytes[..offset].last()) && is_boundary(bytes.get(offset + word.len())))
}

pub fn contains_word(text: &str, word: &str) -> bool {
    find_word_offsets(text, word).next().is_some()
}

pub fn list_words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| c.is_ascii() && !is_word_byte(c as u8)).filter(|word| !word.is_empty())
}
