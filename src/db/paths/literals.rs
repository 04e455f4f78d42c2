//! A file's path literals, completed with what only other files determine.

use std::borrow::Cow;

use crate::db::files::{self, Db, FileId};
use crate::db::{config, interfaces, scenes};
use crate::formats::node_type::NodeKind;
use crate::formats::path_literal::PathLiteral;
use crate::formats::scene::{PropOwner, Scene};
use crate::formats::source::Body;

pub fn list_path_literals(db: &dyn Db, id: FileId) -> Cow<'_, [PathLiteral]> {
    let Some(facts) = files::get_facts(db, id) else { return Cow::Borrowed(&[]) };
    let mut literals = Cow::Borrowed(&facts.path_literals[..]);
    if let Body::Scene(scene) = &facts.body {
        // In reverse, so that a removal does not shift the indexes that remain.
        for &(index, owner, prop) in scene.untyped_literals.iter().rev() {
            let Some(kind) = get_owner_kind(db, id, scene, owner) else { continue };
            if let Some(role) = kind.get_prop_role(prop) {
                literals.to_mut()[index].role = role;
            } else if !prop.is_path() && matches!(kind, NodeKind::Sprite | NodeKind::Animated) {
                literals.to_mut().remove(index);
            }
        }
    }
    literals
}

fn get_owner_kind(db: &dyn Db, host: FileId, scene: &Scene, owner: PropOwner) -> Option<NodeKind> {
    let node = match owner {
        PropOwner::Node(index) => &scene.interface.nodes[index],
        PropOwner::Override { instance_index, override_index } => {
            let instance = &scene.instances[instance_index];
            let interface = interfaces::get_scene_interface(db, scenes::find_instanced_scene(db, host, instance)?)?;
            &interface.nodes[interface.find_node(&instance.overrides[override_index].node_id)?]
        }
    };
    config::get_node_kind(db, node)
}
