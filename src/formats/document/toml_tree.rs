//! A flat tree from toml_parser's events. It takes a fraction of the time and memory of the toml crate's maps.
//!
//! It does not implement TOML's rules for redefining a table. Input that may violate them is marked as ambiguous,
//! and the toml crate validates it.

use rustc_hash::FxHashMap;
use toml_parser::decoder::{Encoding, ScalarKind};
use toml_parser::parser::{EventReceiver, RecursionGuard, ValidateWhitespace, parse_document};
use toml_parser::{ErrorSink, ParseError, Raw, Source};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::base::Span;

/// The toml crate's limit.
const MAX_DEPTH: u32 = 80;
/// A table with more keys than this is searched through an index.
const MAX_UNINDEXED_KEYS: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    String,
    Integer { radix: u8 },
    Float,
    Boolean(bool),
    Date,
    Array,
    ArrayOfTables,
    Table,
    DottedTable,
    InlineTable,
}

#[derive(Clone, Copy, Default)]
pub struct Key {
    pub span: Span,
    pub text: Span,
}

#[derive(Clone, Copy)]
pub struct Node {
    pub kind: Kind,
    pub key: Key,
    pub span: Span,
    /// A scalar's decoded text; a container's first and last child.
    pub text: Span,
    length: u32,
    /// A Bloom filter of a table's keys. Most lookups are for an absent key.
    key_bits: u32,
    next: u32,
}

pub struct Tree<'a> {
    source: &'a str,
    /// Decoded text that had escapes. Its offsets start at the length of `source`.
    decoded: String,
    nodes: Vec<Node>,
    index: FxHashMap<u64, u32>,
    is_ambiguous: bool,
    /// The section's table, then the open arrays and inline tables.
    open_containers: Vec<u32>,
    pending_keys: Vec<Key>,
    header_start: usize,
}

impl<'a> Tree<'a> {
    pub fn build(source: &'a str) -> Self {
        let mut tokens = Source::new(source).lex().into_vec();
        tokens.shrink_to_fit();
        let nodes = Vec::with_capacity(tokens.len() / 2 + 1);
        let mut tree = Self {
            source,
            decoded: String::new(),
            nodes,
            index: FxHashMap::default(),
            is_ambiguous: false,
            open_containers: vec![0],
            pending_keys: Vec::new(),
            header_start: 0,
        };
        tree.nodes.push(Node {
            kind: Kind::Table,
            key: Key::default(),
            span: Span::default(),
            text: Span::default(),
            length: 0,
            key_bits: 0,
            next: 0,
        });
        let mut error: Option<ParseError> = None;
        let mut validated = ValidateWhitespace::new(&mut tree, Source::new(source));
        parse_document(&tokens, &mut RecursionGuard::new(&mut validated, MAX_DEPTH), &mut error);
        tree.is_ambiguous |= error.is_some();
        tree
    }

    pub fn is_known_valid(&self) -> bool {
        !self.is_ambiguous
    }

    pub fn node(&self, index: u32) -> &Node {
        &self.nodes[index as usize]
    }

    pub fn text(&self, span: Span) -> &str {
        match span.range().start.checked_sub(self.source.len()) {
            Some(start) => &self.decoded[start..start + span.range().len()],
            None => &self.source[span.range()],
        }
    }

    /// Like `text`, without its checks for character boundaries.
    fn bytes(&self, span: Span) -> &[u8] {
        self.source.as_bytes().get(span.range()).unwrap_or_else(|| self.text(span).as_bytes())
    }

    pub fn children(&self, parent: u32) -> impl ExactSizeIterator<Item = u32> {
        let mut next = self.node(parent).text.start;
        (0..self.node(parent).length).map(move |_| {
            let next_sibling = self.node(next).next;
            std::mem::replace(&mut next, next_sibling)
        })
    }

    pub fn find_child(&self, table: u32, key: &str) -> Option<u32> {
        if self.node(table).key_bits & compute_key_bit(key.as_bytes()) == 0 {
            return None;
        }
        if self.node(table).length > MAX_UNINDEXED_KEYS {
            return self.index.get(&xxh3_64_with_seed(key.as_bytes(), table.into())).copied();
        }
        let has_key = |text: Span| text.range().len() == key.len() && self.bytes(text).iter().eq(key.as_bytes());
        self.children(table).find(|&child| has_key(self.node(child).key.text))
    }

    fn add_node(&mut self, parent: u32, kind: Kind, key: Key, span: Span, text: Span) -> u32 {
        let index = self.nodes.len() as u32;
        self.nodes.push(Node { kind, key, span, text, length: 0, key_bits: 0, next: 0 });
        let bit = compute_key_bit(self.bytes(key.text));
        let parent_node = &mut self.nodes[parent as usize];
        parent_node.key_bits |= bit;
        let last = std::mem::replace(&mut parent_node.text.end, index);
        parent_node.length += 1;
        let (length, is_array) = (parent_node.length, matches!(parent_node.kind, Kind::Array | Kind::ArrayOfTables));
        if length == 1 {
            parent_node.text.start = index;
        } else {
            self.nodes[last as usize].next = index;
        }
        if length > MAX_UNINDEXED_KEYS && !is_array {
            for child in if length == MAX_UNINDEXED_KEYS + 1 { self.children(parent).collect() } else { vec![index] } {
                self.index
                    .insert(xxh3_64_with_seed(self.text(self.node(child).key.text).as_bytes(), parent.into()), child);
            }
        }
        index
    }

    /// Follows all of the pending keys but the last from `table`, making tables of `kind` where there are none.
    fn resolve_parent_table(&mut self, mut table: u32, kind: Kind) -> (u32, Key) {
        let last = self.pending_keys.pop().unwrap_or_default();
        self.is_ambiguous |= self.pending_keys.len() > MAX_DEPTH as usize / 2;
        for key_index in 0..self.pending_keys.len() {
            let key = self.pending_keys[key_index];
            table = match self.find_child(table, self.text(key.text)).map(|child| (child, self.node(child).kind)) {
                Some((child, Kind::ArrayOfTables)) => {
                    self.is_ambiguous |= kind != Kind::Table;
                    self.node(child).text.end
                }
                Some((child, other @ (Kind::Table | Kind::DottedTable))) => {
                    self.is_ambiguous |= other != kind;
                    child
                }
                child => {
                    self.is_ambiguous |= child.is_some();
                    self.add_node(table, kind, key, key.span, Span::default())
                }
            };
        }
        self.pending_keys.clear();
        (table, last)
    }

    fn add_value(&mut self, kind: Kind, span: toml_parser::Span, text: Span) -> u32 {
        let (mut parent, mut key) = (self.open_containers[self.open_containers.len() - 1], Key::default());
        if self.node(parent).kind != Kind::Array {
            (parent, key) = self.resolve_parent_table(parent, Kind::DottedTable);
            self.is_ambiguous |= self.find_child(parent, self.text(key.text)).is_some();
        }
        self.add_node(parent, kind, key, (span.start()..span.end()).into(), text)
    }

    fn open_section(&mut self, end: toml_parser::Span, is_array: bool) {
        let span = Span::from(self.header_start..end.end());
        let (parent, key) = self.resolve_parent_table(0, Kind::Table);
        let child = self.find_child(parent, self.text(key.text));
        let existing_table =
            child.filter(|&child| self.node(child).kind == if is_array { Kind::ArrayOfTables } else { Kind::Table });
        self.is_ambiguous |= child.is_some() && !(is_array && existing_table.is_some());
        let table = if is_array {
            let array = existing_table
                .unwrap_or_else(|| self.add_node(parent, Kind::ArrayOfTables, key, span, Span::default()));
            self.add_node(array, Kind::Table, Key::default(), span, Span::default())
        } else {
            existing_table.unwrap_or_else(|| self.add_node(parent, Kind::Table, key, span, Span::default()))
        };
        self.nodes[table as usize].span = span;
        self.open_containers.clear();
        self.open_containers.push(table);
    }

    fn open_container(&mut self, kind: Kind, span: toml_parser::Span) -> bool {
        let container = self.add_value(kind, span, Span::default());
        self.open_containers.push(container);
        true
    }

    fn close_container(&mut self, end: toml_parser::Span) {
        if let (2.., Some(&container)) = (self.open_containers.len(), self.open_containers.last()) {
            self.nodes[container as usize].span.end = end.end() as u32;
            self.open_containers.pop();
        }
    }

    fn get_raw_text(&self, span: toml_parser::Span, encoding: Option<Encoding>) -> Raw<'a> {
        Raw::new_unchecked(self.source.get(span.start()..span.end()).unwrap_or(""), encoding, span)
    }

    fn store_text(&mut self, text: &str) -> Span {
        let start = if let Some(range) = self.source.substr_range(text) {
            range.start
        } else {
            self.decoded.push_str(text);
            self.source.len() + self.decoded.len() - text.len()
        };
        (start..start + text.len()).into()
    }
}

fn compute_key_bit(key: &[u8]) -> u32 {
    1 << ((key.len() + key.last().map_or(0, |&last| last.into())) % 32)
}

/// Returns the kind of a value that is valid and needs no decoding: a string without escapes, or a bare decimal number.
fn classify_simple_value(value: &[u8]) -> Option<Kind> {
    let is_plain = |byte: u8| !byte.is_ascii_control() & (byte != b'\\') & (byte != b'"');
    let digit_count = value.iter().take_while(|byte| byte.is_ascii_digit()).count();
    match value.split_at(digit_count) {
        // With no early exit, this test compiles to vector instructions.
        ([], [b'"', text @ .., b'"']) => {
            text.iter().fold(true, |all, &byte| all & is_plain(byte)).then_some(Kind::String)
        }
        ([] | [b'0', _, ..], _) => None,
        (_, []) => Some(Kind::Integer { radix: 10 }),
        (_, [b'.', rest @ ..]) if !rest.is_empty() => rest.iter().all(u8::is_ascii_digit).then_some(Kind::Float),
        _ => None,
    }
}

impl EventReceiver for Tree<'_> {
    fn std_table_open(&mut self, span: toml_parser::Span, _: &mut dyn ErrorSink) {
        self.header_start = span.start();
    }

    fn std_table_close(&mut self, span: toml_parser::Span, _: &mut dyn ErrorSink) {
        self.open_section(span, false);
    }

    fn array_table_open(&mut self, span: toml_parser::Span, _: &mut dyn ErrorSink) {
        self.header_start = span.start();
    }

    fn array_table_close(&mut self, span: toml_parser::Span, _: &mut dyn ErrorSink) {
        self.open_section(span, true);
    }

    fn inline_table_open(&mut self, span: toml_parser::Span, _: &mut dyn ErrorSink) -> bool {
        self.open_container(Kind::InlineTable, span)
    }

    fn inline_table_close(&mut self, span: toml_parser::Span, _: &mut dyn ErrorSink) {
        self.close_container(span);
    }

    fn array_open(&mut self, span: toml_parser::Span, _: &mut dyn ErrorSink) -> bool {
        self.open_container(Kind::Array, span)
    }

    fn array_close(&mut self, span: toml_parser::Span, _: &mut dyn ErrorSink) {
        self.close_container(span);
    }

    fn simple_key(&mut self, span: toml_parser::Span, encoding: Option<Encoding>, error: &mut dyn ErrorSink) {
        let mut text = std::borrow::Cow::Borrowed("");
        self.get_raw_text(span, encoding).decode_key(&mut text, error);
        let key = Key { span: (span.start()..span.end()).into(), text: self.store_text(&text) };
        self.pending_keys.push(key);
    }

    fn scalar(&mut self, span: toml_parser::Span, encoding: Option<Encoding>, error: &mut dyn ErrorSink) {
        if let Some(kind) = classify_simple_value(&self.source.as_bytes()[span.start()..span.end()]) {
            let quote = usize::from(kind == Kind::String);
            self.add_value(kind, span, (span.start() + quote..span.end() - quote).into());
            return;
        }
        let mut text = std::borrow::Cow::Borrowed("");
        let kind = match self.get_raw_text(span, encoding).decode_scalar(&mut text, error) {
            ScalarKind::String => Kind::String,
            ScalarKind::Boolean(value) => Kind::Boolean(value),
            ScalarKind::Float => Kind::Float,
            ScalarKind::Integer(radix) => Kind::Integer { radix: radix.value() as u8 },
            ScalarKind::DateTime => Kind::Date,
        };
        self.is_ambiguous |= kind == Kind::Date;
        let text = self.store_text(&text);
        self.add_value(kind, span, text);
    }
}
