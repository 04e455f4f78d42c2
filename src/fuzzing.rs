//! Entry points for the targets in `.ci/fuzz/`. Each panics if a reader violates an invariant.

use std::io::Cursor;

use crate::base::FileKind;
use crate::formats::importers::{Depth, Importers};
use crate::formats::manifest::Manifest;
use crate::formats::state::Sources;
use crate::formats::text::{Content, Text};
use crate::formats::{python, source};
use crate::sheets::{PackOptions, SourceData, read_sprites};

fn parse_source(path: &str, bytes: &[u8]) {
    let content = Content::Text(Text::decode(bytes.to_vec()));
    let parsed = source::parse_file(path, FileKind::from_source_path(path).unwrap(), &content);
    for literal in &parsed.facts.path_literals {
        let span = parsed.anchors.resolve_span(literal.span);
        assert!(content.text().get(span.range()).is_some(), "the span of {literal:?} is outside the text");
    }
}

/// Parses `bytes` as a script.
pub fn fuzz_script(bytes: &[u8]) {
    parse_source("a.py", bytes);
    python::find_syntax_error(Text::decode(bytes.to_vec()).as_str());
}

/// Parses `bytes` in every other text format.
pub fn fuzz_documents(bytes: &[u8]) {
    for path in
        ["a.ptscn", "a.atlas.json", "a.ptatlas", "a.ptmap", "pite.toml", "pite-check.toml", "plugins/a/plugin.toml"]
    {
        parse_source(path, bytes);
    }
    let text = Text::decode(bytes.to_vec());
    let rows = Manifest::read(text.as_str()).rows;
    assert_eq!(Manifest::read(&Manifest::render(&rows, Default::default())).rows, rows);
    Sources::read(text.as_str());
}

/// Imports `bytes` in every asset format, to the depth that this crate reads itself, and as a source of sprites.
pub fn fuzz_assets(bytes: &[u8]) {
    for path in ["a.png", "a.wav", "a.ogg", "a.mp3", "a.flac"] {
        let depth = if path == "a.wav" { Depth::Full } else { Depth::Import };
        let _ = Importers::default().import(path, &mut Cursor::new(bytes), depth);
    }
    let _ = read_sprites(SourceData::Aseprite(bytes.to_vec()), PackOptions::default(), "frame");
}
