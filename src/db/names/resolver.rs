//! Resolves the names whose atlas follows from their own file: those in scenes, tile maps and sidecars.

use super::reference::{AtlasSet, NameError, NameMatcher, NameReference};
use crate::base::FileKind;
use crate::db::files::{self, Db, FileId, PerFile, Shard};
use crate::db::scenes::{self, NodeAtlas, NodeState};
use crate::db::{interfaces, paths};
use crate::formats::anchor::AnchoredSpan;
use crate::formats::atlas::NameKind;
use crate::formats::node_type::{ArtProp, NodeKind};
use crate::formats::path_literal::Role;
use crate::formats::source::Body;

pub fn get_local_name_references(db: &dyn Db, id: FileId) -> &[NameReference] {
    files::get_file_result(db, id, resolve_name_references).map_or(&[], Vec::as_slice)
}

#[salsa::tracked]
pub fn resolve_name_references(db: &dyn Db, shard: Shard) -> PerFile<Vec<NameReference>> {
    PerFile::compute(db, shard, |id| {
        let mut references = Vec::new();
        match files::get_body(db, id) {
            Body::Scene(scene) => {
                scenes::visit_nodes(db, id, scene, |state| add_node_names(db, &state, &mut references))
            }
            Body::TileMap(map) => {
                let atlas = interfaces::find_atlas(db, &map.atlas_path).map(|(atlas, _)| atlas);
                references.extend(
                    map.frames.iter().map(|(name, &span)| resolve_name(db, span, NameKind::Frame, name, atlas)),
                );
            }
            Body::Atlas(atlas) => {
                for (name, span) in &atlas.played_frames {
                    let reference = resolve_name(db, *span, NameKind::Frame, name, Some(id));
                    references.push(NameReference { error: None, ..reference });
                }
            }
            _ => {}
        }
        add_whole_atlas_uses(db, id, &mut references);
        references
    })
}

fn resolve_name(db: &dyn Db, span: AnchoredSpan, kind: NameKind, name: &str, atlas: Option<FileId>) -> NameReference {
    let is_defined = |&atlas: &FileId| {
        interfaces::get_atlas_frames(db, atlas).is_some_and(|frames| frames.find_name(kind, name).is_some())
    };
    NameReference {
        span,
        is_explicit: true,
        kind,
        name: NameMatcher::Exact(name.into()),
        atlases: atlas.map_or(AtlasSet::Any, AtlasSet::Certain),
        error: atlas.filter(|atlas| !is_defined(atlas)).map(NameError::UndefinedIn),
    }
}

fn add_node_names(db: &dyn Db, state: &NodeState<'_, '_>, references: &mut Vec<NameReference>) {
    let (kind, props) = (state.kind, state.props);
    let atlas = match props.resolve_atlas(db, kind) {
        _ if state.node.is_none() => None,
        NodeAtlas::Unset => return,
        atlas => atlas.id(),
    };
    // A node of another type may pass its `frame` to a sprite, so the name is a use there too.
    let owner_kinds: &[_] = if kind == NodeKind::Plain { &[NodeKind::Sprite, NodeKind::Animated] } else { &[kind] };
    let reference_count = references.len();
    for (prop, name_kind, name) in owner_kinds.iter().flat_map(|&kind| props.list_names(kind)) {
        let mut reference = resolve_name(db, state.get_error_span(prop), name_kind, name, atlas);
        reference.is_explicit = state.get_span(prop).is_some();
        // An error that the instanced scene has without the overrides is reported there.
        let is_inherited = state.inherited_props.is_some_and(|inherited| {
            inherited.atlas == props.atlas && inherited.list_names(kind).any(|other| other == (prop, name_kind, name))
        });
        if kind == NodeKind::Plain || is_inherited || props.find_source_error(kind).is_some() {
            reference.error = None;
        }
        references.push(reference);
    }
    // Without a name, an animated sprite plays the first animation.
    if kind == NodeKind::Animated
        && references.len() == reference_count
        && let Some(atlas) = atlas
        && let Some(name) =
            interfaces::get_atlas_frames(db, atlas).and_then(|frames| frames.names(NameKind::Animation).first())
    {
        let (span, name) = (state.get_error_span(ArtProp::Atlas), NameMatcher::Exact(name.clone()));
        references.push(NameReference::implicit(span, NameKind::Animation, name, AtlasSet::Certain(atlas)));
    }
}

/// Adds the atlases whose frames `pite.frames` lists, and those in a `texture` prop, which has its own diagnostic.
fn add_whole_atlas_uses(db: &dyn Db, id: FileId, references: &mut Vec<NameReference>) {
    for reference in paths::get_path_references(db, id) {
        if !matches!((reference.role, &reference.target), (Role::Frames, _) | (Role::Texture, paths::Target::File(_))) {
            continue;
        }
        for &atlas in paths::list_target_files(db, &reference.target) {
            if files::get_kind(db, atlas) == FileKind::Atlas {
                let atlases = AtlasSet::Certain(atlas);
                references.push(NameReference::implicit(reference.span, NameKind::Frame, NameMatcher::Any, atlases));
            }
        }
    }
}
