//! The results of the value analysis: texts that scripts compute, with the literals that they come from.

use std::sync::Arc;

use crate::base::{Name, Pattern, path};
use crate::db::files::FileId;
use crate::formats::anchor::AnchoredSpan;
use crate::formats::atlas::NameKind;
use crate::formats::node_type::NodeKind;
use crate::formats::path_literal::Role;
use crate::formats::python::LiteralSegment;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileSpan {
    pub file: FileId,
    pub span: AnchoredSpan,
}

/// The provenance of a segment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Origin {
    pub location: FileSpan,
    pub syntax: OriginSyntax,
}

/// How a segment is written, which decides how it can be edited.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum OriginSyntax {
    Python(LiteralSegment),
    SceneProp,
    /// With the index of the string in its data file.
    Data(u32),
    /// The segment is not spelt there: it is a number, an identifier, or a transformed string.
    Derived,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Segment {
    Known {
        text: Name,
        /// `None` for a separator that joining paths adds.
        origin: Option<Origin>,
        /// Whether it arrived through a parameter, an attribute or a table, rather than as a constant.
        is_flowed: bool,
    },
    /// Any text.
    Open,
}

impl Segment {
    pub fn origin(&self) -> Option<Origin> {
        if let Self::Known { origin, .. } = self { *origin } else { None }
    }

    pub fn as_str(&self) -> &str {
        if let Self::Known { text, .. } = self { text } else { "\0" }
    }
}

/// Returns the text of `segments`, with [`Pattern::WILDCARD`] for each open one.
pub fn join_segments(segments: &[Segment]) -> String {
    segments.iter().map(Segment::as_str).collect()
}

/// One text that an expression can compute.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ComputedText {
    /// The expression that builds it.
    pub sink: FileSpan,
    pub text: Box<str>,
    pub segments: Box<[Segment]>,
    /// The reference that it counts as. The text is computed only if the game reaches that file.
    pub host: FileSpan,
    /// Whether it may be reported if it does not exist: no test guards it, and its call sites are certain.
    pub is_checked: bool,
}

impl ComputedText {
    pub fn is_open(&self) -> bool {
        self.text.contains(Pattern::WILDCARD)
    }

    /// Whether it is spelt whole, or folds from constants.
    pub fn is_constant(&self) -> bool {
        !self.segments.iter().any(|segment| matches!(segment, Segment::Known { is_flowed: true, .. }))
    }

    /// Returns the literal that is the whole text.
    pub fn find_whole_literal(&self) -> Option<Origin> {
        if let [segment] = &*self.segments { segment.origin() } else { None }
    }

    /// Returns the value that the literal at `origin` must have for the text to become the path `new_text`.
    pub fn solve_for(&self, origin: Origin, new_text: &str) -> Option<String> {
        let index = self.segments.iter().position(|segment| segment.origin() == Some(origin))?;
        let (prefix, suffix) = (join_segments(&self.segments[..index]), join_segments(&self.segments[index + 1..]));
        let head = new_text.strip_suffix(&suffix)?;
        if let Some(value) = head.strip_prefix(&prefix) {
            return Some(value.to_owned());
        }
        // The path goes through `..`, as those that start from `__file__` do.
        let separator = if prefix.ends_with('/') { "" } else { "/" };
        if !self.text.contains("../") || !self.segments[index].as_str().starts_with(separator) {
            return None;
        }
        let relative_path = path::make_relative(&path::resolve(new_text, "").ok()?, &path::resolve(&prefix, "").ok()?);
        Some([separator, relative_path.strip_suffix(&suffix)?].concat())
    }

    pub fn list_origins(&self) -> impl DoubleEndedIterator<Item = Origin> {
        self.segments.iter().filter_map(Segment::origin)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ComputedPath {
    pub value: ComputedText,
    pub role: Role,
}

/// A node of a scene, by its index there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId {
    pub scene: FileId,
    pub index: u32,
}

/// The nodes that a name or an atlas is set on; `None` if they are not certain.
pub type TargetNodes = Option<Arc<[NodeId]>>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ComputedName {
    pub value: ComputedText,
    /// The script that sets it.
    pub script: FileId,
    pub kind: NameKind,
    /// The kind of node on which the name has this meaning.
    pub node_kind: NodeKind,
    pub nodes: TargetNodes,
}

/// An assignment to an `atlas` attribute.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AtlasWrite {
    /// It may hold [`Pattern::WILDCARD`].
    pub path: Box<str>,
    pub script: FileId,
    pub nodes: TargetNodes,
}

#[derive(Default, PartialEq)]
pub struct Flows {
    pub paths: Vec<Arc<ComputedPath>>,
    pub names: Vec<Arc<ComputedName>>,
    pub atlas_writes: Vec<AtlasWrite>,
    /// The nodes whose `atlas` an assignment may unset.
    pub atlas_clears: Vec<TargetNodes>,
    /// Each value that is assigned to the `texture` of certain nodes.
    pub texture_writes: Vec<(FileSpan, Arc<[NodeId]>)>,
    /// The first `__file__` that a path is built from.
    pub own_path_span: Option<FileSpan>,
}
