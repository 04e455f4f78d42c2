//! A string in a source file that may name another file.

use super::anchor::AnchoredSpan;
use crate::base::path::SCHEME;
use crate::base::{FileKind, MediaKind, Span};

/// Longer runs of text are not paths.
const MAX_PATH_LENGTH: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathLiteral {
    pub span: AnchoredSpan,
    pub role: Role,
    pub form: LiteralForm,
    /// It may hold [`Pattern::WILDCARD`](crate::base::Pattern::WILDCARD) for a part that is not known.
    pub text: Box<str>,
}

/// What the context of a string says about the file that it names. Later roles say more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    /// A use if the file is there, and never an error.
    Weak,
    /// A path that a script opens or lists. It is never an error, since the game may create the file.
    Opened,
    /// A glob in the settings. It is recorded only so that it follows moves.
    Glob,
    /// The source of a packed sheet, or a generated export entry. It follows moves, but is not a use.
    Recorded,
    /// A `res://` string in a script or a data file. The game may create the file, unless it is a resource.
    Literal,
    /// A `res://` string in a prop.
    Prop,
    /// An `export.include` entry: a file or a directory.
    Include,
    Texture,
    Sound,
    Atlas,
    /// The argument of `pite.frames`.
    Frames,
    TileMap,
    Scene,
    /// An instanced scene. Without `res://` it is relative to the host.
    Instance,
    Script,
    /// The sheet that a sidecar's own path implies.
    Sheet,
}

/// How the text of a [`PathLiteral`] is written at its span.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LiteralForm {
    /// As one whole string literal.
    Whole,
    /// Verbatim, inside a longer string.
    Embedded,
    /// Not at all: the file implies it, or it cannot be located. The span is only where to report it.
    Implicit,
}

impl PathLiteral {
    pub fn whole(span: impl Into<AnchoredSpan>, role: Role, text: &str) -> Self {
        Self { span: span.into(), role, form: LiteralForm::Whole, text: text.into() }
    }

    pub fn implicit(span: impl Into<AnchoredSpan>, role: Role, text: &str) -> Self {
        Self { span: span.into(), role, form: LiteralForm::Implicit, text: text.into() }
    }

    /// Returns the role of a string whose context says nothing about it: `scheme_role` if it starts with `res://`.
    pub fn infer_role(text: &str, scheme_role: Role) -> Option<Role> {
        if text.starts_with(SCHEME) { Some(scheme_role) } else { has_extension(text).then_some(Role::Weak) }
    }
}

impl Role {
    pub fn get_expected_kind(self) -> Option<FileKind> {
        match self {
            Self::Texture | Self::Sheet => Some(FileKind::Asset(MediaKind::Image)),
            Self::Sound => Some(FileKind::Asset(MediaKind::Sound)),
            Self::Atlas | Self::Frames => Some(FileKind::Atlas),
            Self::TileMap => Some(FileKind::TileMap),
            Self::Scene | Self::Instance => Some(FileKind::Scene),
            Self::Script => Some(FileKind::Script),
            Self::Weak | Self::Opened | Self::Glob | Self::Recorded | Self::Literal | Self::Prop | Self::Include => {
                None
            }
        }
    }

    /// Whether the engine resolves a path without `res://` from the main scene's directory.
    pub fn starts_at_main_scene(self) -> bool {
        matches!(self, Self::Texture | Self::Atlas | Self::TileMap | Self::Script)
    }

    /// Whether a path without `res://` may start from another directory than the root.
    pub fn has_unknown_base(self) -> bool {
        matches!(self, Self::Weak | Self::Opened)
    }
}

/// Whether `text` ends like a file name.
pub fn has_extension(text: &str) -> bool {
    let bytes = text.as_bytes();
    let length = bytes.iter().rev().take(12).take_while(|byte| byte.is_ascii_alphanumeric()).count();
    let (stem, extension) = bytes.split_at(bytes.len() - length);
    stem.ends_with(b".") && extension.iter().any(u8::is_ascii_alphabetic)
}

/// Returns the `res://` paths inside a longer string whose value is `text`, and which is written as `source` at `span`.
pub fn find_embedded_paths(text: &str, source: &str, span: AnchoredSpan) -> Vec<PathLiteral> {
    let (mut literals, mut source_offset) = (Vec::new(), 0);
    if text.rfind(SCHEME).is_none_or(|offset| offset == 0) {
        return literals;
    }
    for (start, _) in text.match_indices(SCHEME) {
        let rest = &text[start..text.floor_char_boundary(start + MAX_PATH_LENGTH)];
        let mut path =
            rest.split(['"', '\'', '\n', '\r', '\t', ',', ';', '|', '<', '>', ']', '`']).next().unwrap_or(rest);
        // A name may have spaces, so the path ends at the first word with an extension.
        let word_ends = path.match_indices([' ', ')']).map(|(offset, _)| offset).chain([path.len()]);
        let mut prefixes = word_ends.map(|end| path[..end].trim_end_matches(['.', ':', '!', '?']));
        path = prefixes.find(|prefix| has_extension(prefix)).unwrap_or(path.split(' ').next().unwrap_or(path));
        if path.len() <= SCHEME.len() {
            continue;
        }
        let window = &source[source_offset..source.floor_char_boundary(source_offset + 2 * MAX_PATH_LENGTH)];
        literals.push(match window.find(path) {
            Some(distance) => {
                source_offset += distance + path.len();
                let end = span.relative.start as usize + source_offset;
                let span = AnchoredSpan { relative: Span::from(end - path.len()..end), ..span };
                PathLiteral { span, role: Role::Weak, form: LiteralForm::Embedded, text: path.into() }
            }
            None => PathLiteral::implicit(span, Role::Weak, path),
        });
    }
    literals
}
