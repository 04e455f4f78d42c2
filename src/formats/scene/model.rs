//! The nodes and instances of a scene.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use crate::base::{Code, Name, RawDiagnostic, Span};
use crate::formats::anchor::AnchoredSpan;
use crate::formats::node_type::{ArtProp, NodeKind};
use crate::formats::path_literal::PathLiteral;

/// Scenes with more nodes than this get no spelling suggestions, which keeps their diagnostics linear.
const MAX_NODES_FOR_SUGGESTIONS: usize = 500;

#[derive(Debug, Default, PartialEq)]
pub struct Scene {
    pub interface: Arc<SceneInterface>,
    /// One for each node of the interface.
    pub node_details: Vec<NodeDetails>,
    /// One for each art value of the interface.
    pub art_spans: Vec<AnchoredSpan>,
    pub instances: Vec<Instance>,
    pub root_index: Option<u32>,
    pub misspelt_props: Vec<MisspeltProp>,
    /// How many of the file's path literals belong to its nodes. They come first.
    pub(super) node_literal_count: usize,
    /// The sorted indexes of the path literals inside a prop's array or table.
    pub(super) nested_literals: Vec<Range<usize>>,
    /// Each `type` that the first release of the engine lacks.
    pub extended_type_spans: Vec<AnchoredSpan>,
    /// The index of each path literal whose role depends on a node type that another file defines.
    pub untyped_literals: Vec<(usize, PropOwner, ArtProp)>,
}

/// What other scenes can see of a scene that they instance. Most edits leave it equal.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct SceneInterface {
    pub nodes: Vec<Node>,
    art: Vec<ArtValue>,
    /// The indexes of `nodes`, ordered by id.
    indexes_by_id: Vec<u32>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Node {
    pub id: Name,
    pub node_type: NodeType,
    /// The indexes of its art values in the interface.
    pub art_range: Range<u32>,
    pub script: Option<Box<Attachment>>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum NodeType {
    Engine(NodeKind),
    /// A type that a plugin may define.
    Custom(Box<Name>),
}

/// A node's `[script]` table.
#[derive(Debug, PartialEq, Eq)]
pub struct Attachment {
    pub path: Box<str>,
    pub class: Name,
}

/// The value of an art prop.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ArtValue {
    /// The path is left out, so that a new one does not change the scene's interface.
    Texture { is_set: bool },
    /// Any other prop. An empty value is unset.
    Other(ArtProp, Name),
}

/// The parts of a node that are not in the interface.
#[derive(Debug, PartialEq)]
pub struct NodeDetails {
    /// Set if the type is not one of the engine's.
    pub type_span: Option<AnchoredSpan>,
    pub class_span: Option<AnchoredSpan>,
    pub parent_index: Option<u32>,
}

#[derive(Debug, PartialEq)]
pub struct Instance {
    pub scene_path: Name,
    pub scene_span: AnchoredSpan,
    pub prefix: Name,
    pub prefix_span: AnchoredSpan,
    pub parent: Option<(Name, AnchoredSpan)>,
    pub overrides: Vec<Override>,
}

#[derive(Debug, PartialEq)]
pub struct Override {
    pub node_id: Name,
    pub key_span: AnchoredSpan,
    pub art: Option<(ArtValue, AnchoredSpan)>,
}

/// A prop whose key is a near miss of an art prop's.
#[derive(Debug, PartialEq)]
pub struct MisspeltProp {
    pub owner: PropOwner,
    pub key: Name,
    pub key_span: AnchoredSpan,
    pub prop: ArtProp,
}

/// The node or override that a prop belongs to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PropOwner {
    Node(usize),
    Override { instance_index: usize, override_index: usize },
}

impl ArtValue {
    pub fn prop(&self) -> ArtProp {
        match self {
            Self::Texture { .. } => ArtProp::Texture,
            Self::Other(prop, _) => *prop,
        }
    }
}

impl Scene {
    /// Returns those of the file's `literals` that are a node's script, or the direct value of a node's prop.
    pub fn list_top_level_literals<'a>(&self, literals: &'a [PathLiteral]) -> impl Iterator<Item = &'a PathLiteral> {
        let starts = [0].into_iter().chain(self.nested_literals.iter().map(|range| range.end));
        let ends = self.nested_literals.iter().map(|range| range.start).chain([self.node_literal_count]);
        starts.zip(ends).flat_map(|(start, end)| &literals[start..end])
    }

    /// Returns the art values of `node` with their spans.
    pub fn list_art_with_spans(&self, node: &Node) -> impl Iterator<Item = (&ArtValue, AnchoredSpan)> + Clone {
        let spans = &self.art_spans[node.art_range.start as usize..];
        self.interface.get_node_art(node).iter().zip(spans.iter().copied())
    }
}

impl SceneInterface {
    pub(super) fn new(nodes: Vec<Node>, mut art: Vec<ArtValue>) -> Self {
        let mut indexes_by_id: Vec<u32> = (0..nodes.len() as u32).collect();
        indexes_by_id.sort_by(|&a, &b| compare_ids(&nodes[a as usize].id, &nodes[b as usize].id));
        art.shrink_to_fit();
        Self { nodes, art, indexes_by_id }
    }

    /// Returns the index of the first node with `id`.
    pub fn find_node(&self, id: &str) -> Option<usize> {
        let rank = self.indexes_by_id.partition_point(|&index| compare_ids(&self.nodes[index as usize].id, id).is_lt());
        let index = *self.indexes_by_id.get(rank)? as usize;
        (self.nodes[index].id == id).then_some(index)
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().map(|node| node.id.as_str())
    }

    pub fn get_node_art(&self, node: &Node) -> &[ArtValue] {
        &self.art[node.art_range.start as usize..node.art_range.end as usize]
    }

    /// Returns the ids to search for a spelling suggestion.
    pub fn list_suggestable_ids(&self) -> impl Iterator<Item = &str> {
        let count = if self.nodes.len() > MAX_NODES_FOR_SUGGESTIONS { 0 } else { self.nodes.len() };
        self.ids().take(count)
    }

    /// Returns the diagnostic for a `key` whose value `id` is not a node of this scene.
    pub fn report_unknown_node(&self, key: &str, id: &str, span: Span) -> RawDiagnostic {
        RawDiagnostic::new(Code::InvalidScene, span, format!("`{key}` names \"{id}\", which is no node of this scene"))
            .with_note("use a node's `id`, not its `name`")
            .with_suggestion(id, self.list_suggestable_ids())
    }
}

/// Any total order works; this one decides most pairs of short ids without a call to `memcmp`.
fn compare_ids(a: &str, b: &str) -> Ordering {
    a.len().cmp(&b.len()).then_with(|| a.bytes().cmp(b.bytes()))
}
