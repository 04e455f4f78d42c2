//! Parses any text file of a project: what all formats share, and the choice between them.

use rustc_hash::FxHashSet;

use super::anchor::AnchorTable;
use super::atlas::Atlas;
use super::comments::Suppressions;
use super::data::{self, DataFormat};
use super::document::{self, Reader};
use super::loose;
use super::path_literal::{PathLiteral, Role};
use super::plugin::Plugin;
use super::project_file::ProjectFile;
use super::python::{self, Script};
use super::scene::{Scene, read_scene};
use super::settings::Settings;
use super::syntax_cause::identify_stray_text;
use super::text::{Content, Encoding, MAX_PARSED_BYTES, Text, is_binary};
use super::tilemap::TileMap;
use crate::base::path::is_json;
use crate::base::{Applicability, Code, Edit, FileKind, Fix, RawDiagnostic, ResPath, Span, bom_len};

#[derive(Debug)]
pub struct ParsedFile {
    pub facts: FileFacts,
    pub anchors: AnchorTable,
    pub problems: Vec<RawDiagnostic>,
    pub suppressions: Suppressions,
}

/// What a file says, without offsets: an edit that only shifts text leaves it equal.
#[derive(Debug, PartialEq)]
pub struct FileFacts {
    pub body: Body,
    pub path_literals: Vec<PathLiteral>,
    /// Whether [`ParsedFile::problems`] has any.
    pub has_problems: bool,
    /// Whether a malformed part may have been meant to name frames or animations.
    pub has_unread_names: bool,
    pub has_invalid_bytes: bool,
}

#[derive(Debug, PartialEq)]
pub enum Body {
    Absent,
    /// The file could not be read, so it may reference anything.
    Unreadable,
    /// The file does not parse; its path literals are recovered from its tokens.
    Malformed,
    Scene(Scene),
    Script(Script),
    Atlas(Box<Atlas>),
    TileMap(Box<TileMap>),
    Project(Box<ProjectFile>),
    Settings(Box<Settings>),
    Plugin(Plugin),
    /// One of the game's own data files.
    Data,
}

impl FileFacts {
    /// Whether a syntax error was detected.
    pub fn has_syntax_error(&self) -> bool {
        matches!(&self.body, Body::Malformed | Body::Script(Script { has_syntax_error: true, .. }))
    }
}

pub fn parse_file(path: &str, kind: FileKind, content: &Content) -> ParsedFile {
    let (invalid_code, text) = (get_invalid_code(kind), content.text());
    let mut reader = Reader::new(invalid_code);
    let body = read_content(path, kind, content, &mut reader).unwrap_or_else(|problem| {
        reader.problems = vec![identify_cause(problem, text)];
        if content.encoding().is_none() { Body::Unreadable } else { Body::Malformed }
    });
    let Reader { mut path_literals, mut problems, anchors, .. } = reader;
    // A malformed part may have been meant to reference files too.
    if problems.iter().any(|problem| problem.code == invalid_code || problem.code == Code::TooLarge) {
        recover_path_literals(path, kind, text, &body, &anchors, &mut path_literals);
    }
    path_literals.shrink_to_fit();

    let mut suppressions = Suppressions::default();
    if !matches!(body, Body::Malformed | Body::Unreadable | Body::Data) {
        if !is_json(path) {
            suppressions = Suppressions::read(text, invalid_code, &mut problems);
        } else if text.starts_with('\u{feff}') {
            problems.push(report_byte_order_mark(path, text));
        }
    }
    let facts = FileFacts {
        body,
        path_literals,
        has_problems: !problems.is_empty(),
        has_unread_names: problems
            .iter()
            .any(|problem| matches!(problem.code, Code::BadOverride | Code::InvalidTilemap)),
        has_invalid_bytes: matches!(content.encoding(), Some(Encoding::Lossy(_))),
    };
    ParsedFile { facts, anchors, problems, suppressions }
}

fn report_byte_order_mark(path: &str, text: &str) -> RawDiagnostic {
    let message = "the file starts with a byte order mark (BOM), which the engine cannot read in JSON";
    let mut problem = RawDiagnostic::new(Code::Encoding, Span::START, message);
    let edit = Edit { span: Span::from(0..bom_len(text)), text: String::new() };
    let edits = [(ResPath::new(path), vec![edit])].into();
    problem.fixes.push(Fix { title: "Remove the BOM".to_owned(), edits, applicability: Applicability::Safe });
    problem.with_note("save it as UTF-8 without a BOM")
}

/// Returns the code of a malformed file of `kind`.
fn get_invalid_code(kind: FileKind) -> Code {
    match kind {
        FileKind::Scene => Code::InvalidScene,
        FileKind::Script => Code::InvalidScript,
        FileKind::Atlas => Code::InvalidAtlas,
        FileKind::TileMap => Code::InvalidTilemap,
        FileKind::Project | FileKind::Settings | FileKind::Plugin => Code::InvalidProject,
        FileKind::Asset(_) | FileKind::Data | FileKind::Other => Code::BrokenAsset,
    }
}

fn read_content(path: &str, kind: FileKind, content: &Content, reader: &mut Reader) -> Result<Body, RawDiagnostic> {
    let invalid_code = get_invalid_code(kind);
    match content {
        Content::Absent => Ok(Body::Absent),
        Content::Unreadable(reason) => {
            Err(RawDiagnostic::new(invalid_code, None, format!("cannot read the file: {reason}"))
                .with_note("check its permissions"))
        }
        Content::Text(text) if kind == FileKind::Data && text.as_str().len() <= MAX_PARSED_BYTES => {
            if !is_binary(text.original_bytes()) {
                let strings =
                    data::read_data(DataFormat::from_path(path).unwrap_or(DataFormat::Text), text.as_str()).strings;
                for (string, role) in data::list_path_strings(&strings) {
                    reader.add_path_literal(string.span, role, &string.value);
                }
            }
            Ok(Body::Data)
        }
        Content::Text(text) if text.encoding == Encoding::Utf16 => {
            Err(RawDiagnostic::new(invalid_code, None, "the file is saved as UTF-16").with_note("save it as UTF-8"))
        }
        Content::Text(text) if text.as_str().len() <= MAX_PARSED_BYTES => read_body(path, kind, text, reader),
        Content::Text(_) | Content::TooLargeToRead => {
            Err(RawDiagnostic::new(Code::TooLarge, None, "the file is larger than 64 MiB")
                .with_note("split it into smaller files"))
        }
    }
}

fn read_body(path: &str, kind: FileKind, content: &Text, reader: &mut Reader) -> Result<Body, RawDiagnostic> {
    let (invalid_code, text) = (get_invalid_code(kind), content.as_str());
    if kind == FileKind::Script {
        if let Some(problem) = report_conflict_marker(invalid_code, text) {
            return Err(problem);
        }
        let (script, path_literals) = python::read_script(content)?;
        reader.path_literals = path_literals;
        return Ok(Body::Script(script));
    }
    if is_json(path) {
        let json = document::parse_json(text, invalid_code)?;
        return Ok(Body::Atlas(Box::new(Atlas::read(path, json.root(), reader))));
    }
    let toml = document::parse_toml(text, invalid_code)?;
    let document = toml.root();
    Ok(match kind {
        FileKind::Scene => Body::Scene(read_scene(document, reader)),
        FileKind::Atlas => Body::Atlas(Box::new(Atlas::read(path, document, reader))),
        FileKind::TileMap => Body::TileMap(Box::new(TileMap::read(document, reader))),
        FileKind::Project => Body::Project(Box::new(ProjectFile::read(document, text, reader))),
        FileKind::Settings => Body::Settings(Box::new(Settings::read(document, reader))),
        FileKind::Plugin => Body::Plugin(Plugin::read(document, reader)),
        FileKind::Script | FileKind::Data | FileKind::Asset(_) | FileKind::Other => Body::Unreadable,
    })
}

/// Replaces a parser's "unexpected character" with the cause, where that can be recognised.
fn identify_cause(problem: RawDiagnostic, text: &str) -> RawDiagnostic {
    if problem.span.is_none() {
        problem
    } else if let Some(conflict) = report_conflict_marker(problem.code, text) {
        conflict
    } else if text.starts_with(super::importers::LFS_POINTER) {
        RawDiagnostic::new(problem.code, None, "the file is a Git LFS pointer").with_note("run `git lfs pull`")
    } else {
        identify_stray_text(&problem, text, problem.code == Code::InvalidScript).unwrap_or(problem)
    }
}

fn report_conflict_marker(code: Code, text: &str) -> Option<RawDiagnostic> {
    let span = loose::find_conflict_marker(text)?;
    Some(RawDiagnostic::new(code, span, "the file holds merge-conflict markers").with_note("finish the merge"))
}

fn recover_path_literals(
    path: &str,
    kind: FileKind,
    text: &str,
    body: &Body,
    anchors: &AnchorTable,
    path_literals: &mut Vec<PathLiteral>,
) {
    if kind == FileKind::Atlas {
        if let Some(sheet_path) = FileKind::get_sheet_path(path).filter(|_| !matches!(body, Body::Atlas(_))) {
            path_literals.push(PathLiteral::implicit(Span::START, Role::Sheet, &sheet_path));
        }
        return;
    }
    let decode = if kind == FileKind::Script { python::decode_string } else { document::decode_toml_string };
    let known_spans: FxHashSet<Span> = path_literals.iter().map(|literal| anchors.resolve_span(literal.span)).collect();
    for literal in loose::recover_path_literals(text, decode) {
        if !known_spans.contains(&anchors.resolve_span(literal.span)) {
            path_literals.push(literal);
        }
    }
    if kind == FileKind::Project && matches!(body, Body::Malformed) && !text.contains("main_scene") {
        path_literals.push(PathLiteral::implicit(Span::START, Role::Weak, &ProjectFile::default().main_scene));
    }
}
