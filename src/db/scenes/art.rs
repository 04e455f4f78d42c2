//! What a node draws, given its props. The check, the reference index and the draw list all ask here.

use crate::base::{Code, FileKind, RawDiagnostic, Span};
use crate::db::config;
use crate::db::files::{Db, FileId};
use crate::db::interfaces;
use crate::formats::atlas::NameKind;
use crate::formats::node_type::{ArtProp, NodeKind};
use crate::formats::scene::ArtValue;

/// A node's art props. An empty string is unset.
#[derive(Clone, Copy, Debug, Default)]
pub struct ArtProps<'a> {
    pub has_texture: bool,
    pub atlas: &'a str,
    pub frame: &'a str,
    pub animation: &'a str,
    pub autoplay: &'a str,
    pub tile_map: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NodeAtlas {
    Unset,
    /// It is missing or invalid, which has a diagnostic of its own.
    Invalid,
    Valid(FileId),
}

/// Props that do not determine one image to draw.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SourceError {
    /// The prop at which it is reported.
    pub prop: ArtProp,
    message: &'static str,
    advice: &'static str,
}

impl NodeAtlas {
    pub fn id(self) -> Option<FileId> {
        if let Self::Valid(id) = self { Some(id) } else { None }
    }
}

impl SourceError {
    pub fn to_diagnostic(self, span: Option<Span>) -> RawDiagnostic {
        RawDiagnostic::new(Code::SpriteSource, span, self.message).with_note(self.advice)
    }
}

impl<'a> ArtProps<'a> {
    pub fn set(&mut self, value: &'a ArtValue) {
        match value {
            ArtValue::Texture { is_set } => self.has_texture = *is_set,
            ArtValue::Other(prop, text) => self.set_text(*prop, text),
        }
    }

    pub fn set_text(&mut self, prop: ArtProp, text: &'a str) {
        match prop {
            ArtProp::Texture => self.has_texture = !text.is_empty(),
            ArtProp::Atlas => self.atlas = text,
            ArtProp::Frame => self.frame = text,
            ArtProp::Animation => self.animation = text,
            ArtProp::Autoplay => self.autoplay = text,
            ArtProp::TileMap => self.tile_map = text,
        }
    }

    /// Returns the frames or animations that a node of `kind` names.
    pub fn list_names(self, kind: NodeKind) -> impl Iterator<Item = (ArtProp, NameKind, &'a str)> {
        let names = [
            (NodeKind::Sprite, ArtProp::Frame, NameKind::Frame, self.frame),
            (NodeKind::Animated, ArtProp::Animation, NameKind::Animation, self.animation),
            (NodeKind::Animated, ArtProp::Autoplay, NameKind::Animation, self.autoplay),
        ];
        names
            .into_iter()
            .filter(move |&(owner_kind, _, _, name)| owner_kind == kind && !name.is_empty())
            .map(|(_, prop, name_kind, name)| (prop, name_kind, name))
    }

    /// Returns the atlas that the names of a node of `kind` belong to.
    pub fn resolve_atlas(self, db: &dyn Db, kind: NodeKind) -> NodeAtlas {
        let reference = if kind == NodeKind::TileMap { self.tile_map } else { self.atlas };
        if reference.is_empty() {
            return NodeAtlas::Unset;
        }
        let atlas_path = match kind {
            NodeKind::TileMap => config::find_prop_source(db, reference, FileKind::TileMap)
                .and_then(|map| interfaces::get_tile_map_atlas_path(db, map)),
            _ => Some(reference),
        };
        let atlas = atlas_path.and_then(|path| interfaces::find_atlas(db, path));
        atlas.map_or(NodeAtlas::Invalid, |(id, _)| NodeAtlas::Valid(id))
    }

    pub fn find_source_error(self, kind: NodeKind) -> Option<SourceError> {
        let (prop, message, advice) = match (kind, !self.atlas.is_empty(), self.list_names(kind).next()) {
            (NodeKind::Sprite, true, _) if self.has_texture => (
                ArtProp::Atlas,
                "a sprite has both `texture` and `atlas`",
                "keep one; in an override, an empty string unsets the other",
            ),
            (NodeKind::Sprite, true, None) => {
                (ArtProp::Atlas, "a sprite has `atlas` but no `frame`", "add `frame` with one of the atlas's names")
            }
            (NodeKind::Sprite, false, Some(_)) => {
                (ArtProp::Frame, "a sprite has `frame` but no `atlas`", "add `atlas`, or remove `frame`")
            }
            (_, false, Some((prop, ..))) => {
                (prop, "an animated sprite names an animation but has no `atlas`", "add `atlas`")
            }
            _ => return None,
        };
        Some(SourceError { prop, message, advice })
    }
}
