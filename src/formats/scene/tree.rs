//! Checks that a scene's own nodes form a tree, and records each node's parent.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::model::Scene;
use crate::base::{Name, Span};
use crate::formats::document::Reader;

/// A node's `id` and `parent` as they are written.
pub struct NodeLinks {
    pub id_span: Option<Span>,
    pub parent: Option<(Name, Span)>,
}

pub fn link_nodes(scene: &mut Scene, root: Option<(Name, Span)>, links: &[NodeLinks], reader: &mut Reader) {
    let interface = Arc::clone(&scene.interface);
    // A node whose id could not be read may be the one that others reference.
    let has_all_ids = interface.ids().all(|id| !id.is_empty());
    // A renamed node is one mistake, however many nodes reference it.
    let mut reported_ids = FxHashSet::default();
    let mut resolve_id = |key: &str, (id, span): &(Name, Span), reader: &mut Reader| {
        let index = interface.find_node(id);
        if index.is_none() && has_all_ids && reported_ids.insert(id.clone()) {
            reader.problems.push(interface.report_unknown_node(key, id, *span));
        }
        index.map(|index| index as u32)
    };
    scene.root_index = root.and_then(|root| resolve_id("root", &root, reader));
    for (index, (node, link)) in interface.nodes.iter().zip(links).enumerate() {
        if let Some(span) = link.id_span {
            if node.id.is_empty() {
                reader.report_invalid(span, "a node's id is empty", "give the node an id");
            } else if interface.find_node(&node.id) != Some(index) {
                let message = format!("duplicate node id \"{}\"", node.id);
                reader.report_invalid(span, message, "give each node of a scene its own id");
            }
        }
        scene.node_details[index].parent_index =
            link.parent.as_ref().and_then(|parent| resolve_id("parent", parent, reader));
    }
    break_parent_cycles(scene, links, reader);
}

fn break_parent_cycles(scene: &mut Scene, links: &[NodeLinks], reader: &mut Reader) {
    // For each node, the node whose upward walk visited it first.
    let mut walk_starts = vec![None; links.len()];
    for start in 0..links.len() {
        let mut index = start;
        while walk_starts[index].is_none() {
            walk_starts[index] = Some(start);
            let (Some(parent_index), Some((parent_id, span))) =
                (scene.node_details[index].parent_index, &links[index].parent)
            else {
                break;
            };
            if walk_starts[parent_index as usize] == Some(start) {
                let id = &scene.interface.nodes[index].id;
                let message = format!("parent cycle: node \"{id}\" is an ancestor of its parent \"{parent_id}\"");
                reader.report_invalid(*span, message, "give one of these nodes a parent outside the cycle");
                scene.node_details[index].parent_index = None;
            }
            index = parent_index as usize;
        }
    }
}
