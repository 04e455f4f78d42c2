//! Each node whose art a scene determines: its own nodes, and the instanced nodes that it overrides.

use super::art::ArtProps;
use super::instances::find_instanced_scene;
use crate::db::files::{Db, FileId};
use crate::db::{config, interfaces};
use crate::formats::anchor::AnchoredSpan;
use crate::formats::node_type::{ArtProp, NodeKind};
use crate::formats::scene::{ArtValue, Node, PropOwner, Scene};

pub struct NodeState<'a, 'db> {
    /// `None` for an override whose node cannot be found.
    pub node: Option<&'db Node>,
    /// For an instanced node, its scene and its index there.
    pub instanced_node: Option<(FileId, usize)>,
    pub kind: NodeKind,
    pub props: ArtProps<'db>,
    /// For an instanced node, its props before the overrides.
    pub inherited_props: Option<ArtProps<'db>>,
    /// The props that this scene sets.
    values: &'a [(&'db ArtValue, AnchoredSpan)],
}

impl NodeState<'_, '_> {
    /// Returns the span of `prop`, if this scene sets it.
    pub fn get_span(&self, prop: ArtProp) -> Option<AnchoredSpan> {
        self.values.iter().find(|(value, _)| value.prop() == prop).map(|&(_, span)| span)
    }

    /// Returns where to report an error in `prop`. For an inherited prop, that is the override that causes it.
    pub fn get_error_span(&self, prop: ArtProp) -> AnchoredSpan {
        let first_span = self.values.first().map_or_default(|&(_, span)| span);
        self.get_span(prop).or(self.get_span(ArtProp::Atlas)).unwrap_or(first_span)
    }
}

pub fn visit_nodes<'db>(db: &'db dyn Db, id: FileId, scene: &'db Scene, mut visit: impl FnMut(NodeState<'_, 'db>)) {
    let mut values = Vec::new();
    let mut visit_node =
        |node: Option<&'db Node>, instanced_node, inherited_props: Option<_>, values: &[(&'db ArtValue, _)]| {
            let kind = node.and_then(|node| config::get_node_kind(db, node)).unwrap_or(NodeKind::Plain);
            let mut props: ArtProps<'db> = inherited_props.unwrap_or_default();
            for (value, _) in values {
                props.set(value);
            }
            visit(NodeState { node, instanced_node, kind, props, inherited_props, values });
        };
    for node in &scene.interface.nodes {
        values.clear();
        values.extend(scene.list_art_with_spans(node));
        visit_node(Some(node), None, None, &values);
    }
    for instance in &scene.instances {
        let mut overrides: Vec<_> =
            instance.overrides.iter().filter_map(|change| Some((&change.node_id, change.art.as_ref()?))).collect();
        if overrides.is_empty() {
            continue;
        }
        overrides.sort_by_key(|&(node_id, _)| node_id);
        let instanced_scene = find_instanced_scene(db, id, instance);
        let interface = instanced_scene.and_then(|id| interfaces::get_scene_interface(db, id));
        for node_overrides in overrides.chunk_by(|a, b| a.0 == b.0) {
            let mut inherited_props = ArtProps::default();
            let index = interface.and_then(|interface| interface.find_node(node_overrides[0].0));
            let node = interface.and_then(|interface| {
                let node = &interface.nodes[index?];
                for value in interface.get_node_art(node) {
                    inherited_props.set(value);
                }
                Some(node)
            });
            values.clear();
            values.extend(node_overrides.iter().map(|(_, (value, span))| (value, *span)));
            visit_node(node, instanced_scene.zip(index), Some(inherited_props), &values);
        }
    }
}

/// Returns the node that `owner` in the scene `host` stands for, with its props after any overrides.
pub fn resolve_prop_owner<'db>(
    db: &'db dyn Db,
    host: FileId,
    scene: &'db Scene,
    owner: PropOwner,
) -> Option<(&'db Node, ArtProps<'db>)> {
    let (interface, node_index, overrides) = match owner {
        PropOwner::Node(index) => (&*scene.interface, index, &[][..]),
        PropOwner::Override { instance_index, override_index } => {
            let instance = &scene.instances[instance_index];
            let interface = interfaces::get_scene_interface(db, find_instanced_scene(db, host, instance)?)?;
            (interface, interface.find_node(&instance.overrides[override_index].node_id)?, &instance.overrides[..])
        }
    };
    let (node, mut props) = (&interface.nodes[node_index], ArtProps::default());
    let changes = overrides.iter().filter(|change| change.node_id == node.id).filter_map(|change| change.art.as_ref());
    for value in interface.get_node_art(node).iter().chain(changes.map(|(value, _)| value)) {
        props.set(value);
    }
    Some((node, props))
}
