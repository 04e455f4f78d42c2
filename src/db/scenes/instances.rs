//! Resolves instances, and node ids that lead into them.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use crate::base::{FileKind, path};
use crate::db::config;
use crate::db::files::{self, Db, FileId};
use crate::db::interfaces;
use crate::formats::scene::Instance;
use crate::formats::source::Body;

/// Returns the scene that `instance` of the scene `host` leads to.
pub fn find_instanced_scene(db: &dyn Db, host: FileId, instance: &Instance) -> Option<FileId> {
    let directory = path::directory(files::get_path(db, host).as_str());
    files::find_source(db, &instance.scene_path, directory, FileKind::Scene)
}

/// Returns the script that a node's `script.path` leads to.
pub fn find_attached_script(db: &dyn Db, script_path: &str) -> Option<FileId> {
    config::find_prop_source(db, script_path, FileKind::Script)
}

#[derive(PartialEq)]
pub enum NestedNode {
    /// `instance_indexes` lead from the host to the scene that has the node.
    Found {
        instance_indexes: Vec<usize>,
        node_index: usize,
    },
    NotFound,
    /// A scene that might have the node cannot be read.
    Unknown,
}

/// Searches `instances` of `host`, at any depth and the shallowest first, for the node with the prefixed `id`.
pub fn find_nested_node<'a>(
    db: &'a dyn Db,
    host: FileId,
    instances: impl Iterator<Item = (usize, &'a Instance)>,
    id: &'a str,
) -> NestedNode {
    let mut pending: VecDeque<_> = instances.map(|(index, instance)| (host, instance, vec![index], id)).collect();
    let (mut visited, mut result) = (FxHashSet::default(), NestedNode::NotFound);
    while let Some((host, instance, instance_indexes, prefixed_id)) = pending.pop_front() {
        let Some(id) = prefixed_id.strip_prefix(&*instance.prefix) else { continue };
        let scene = find_instanced_scene(db, host, instance);
        let Some((scene, interface)) = scene.zip(scene.and_then(|scene| interfaces::get_scene_interface(db, scene)))
        else {
            result = NestedNode::Unknown;
            continue;
        };
        if let Some(node_index) = interface.find_node(id) {
            return NestedNode::Found { instance_indexes, node_index };
        }
        if visited.insert((scene, id.len()))
            && let Body::Scene(inner_scene) = files::get_body(db, scene)
        {
            for (index, instance) in inner_scene.instances.iter().enumerate() {
                if id.starts_with(&*instance.prefix) {
                    pending.push_back((scene, instance, [&instance_indexes[..], &[index]].concat(), id));
                }
            }
        }
    }
    result
}
