//! The scene graph, and the cycles in it.

use rustc_hash::FxHashMap;

use super::reference::Target;
use super::resolver::resolve_path_references;
use crate::base::FileKind;
use crate::db::config;
use crate::db::files::{self, Db, FileId, PerFile, ProjectMap, Shard};
use crate::formats::path_literal::Role;

const MAX_CHAIN_LENGTH: usize = 24;

/// `host` closes a cycle by instancing the first scene of `chain`.
#[derive(Clone, Debug, PartialEq)]
pub struct InstanceCycle {
    pub host: FileId,
    /// The first scenes of the cycle.
    pub chain: Vec<FileId>,
    pub length: usize,
}

/// Returns the scenes that each file in `shard` instances.
#[salsa::tracked]
pub fn build_scene_graph(db: &dyn Db, shard: Shard) -> PerFile<Box<[FileId]>> {
    resolve_path_references(db, shard).map(|_, file| {
        let mut scenes = Vec::new();
        for reference in &file.references {
            if let (Role::Instance, &Target::File(id)) = (reference.role, &reference.target)
                && files::get_kind(db, id) == FileKind::Scene
            {
                scenes.push(id);
            }
        }
        scenes.into()
    })
}

/// Returns the cycles, sorted by host.
#[salsa::tracked]
pub fn find_instance_cycles(db: &dyn Db) -> Vec<InstanceCycle> {
    let graph = ProjectMap::new(db, build_scene_graph);
    let mut hosts: Vec<_> = graph.iter().filter(|(_, scenes)| !scenes.is_empty()).map(|(id, _)| id).collect();
    if search_cycles(&graph, &hosts).is_empty() {
        return Vec::new();
    }
    // The instance that is reported depends on where the search starts, so that must not depend on ids.
    let main_scene = config::find_main_scene(db);
    hosts.sort_by_key(|&id| (Some(id) != main_scene, files::get_path(db, id)));
    let mut cycles = search_cycles(&graph, &hosts);
    cycles.sort_by_key(|cycle| (cycle.host, cycle.chain[0]));
    cycles.dedup();
    cycles
}

#[derive(Clone, Copy)]
enum VisitState {
    OnStack { depth: usize },
    Finished,
}

/// A depth-first search with an explicit stack.
fn search_cycles(graph: &ProjectMap<'_, Box<[FileId]>>, roots: &[FileId]) -> Vec<InstanceCycle> {
    let (mut cycles, mut states) = (Vec::new(), FxHashMap::default());
    let mut stack: Vec<(FileId, std::slice::Iter<'_, FileId>)> = Vec::new();
    let mut roots = roots.iter();
    loop {
        let Some(&scene) = stack.last_mut().map_or_else(|| roots.next(), |(_, children)| children.next()) else {
            let Some((scene, _)) = stack.pop() else { return cycles };
            states.insert(scene, VisitState::Finished);
            continue;
        };
        let Some(children) = graph.get(scene).filter(|children| !children.is_empty()) else { continue };
        match states.get(&scene) {
            None => {
                states.insert(scene, VisitState::OnStack { depth: stack.len() });
                stack.push((scene, children.iter()));
            }
            Some(VisitState::Finished) => {}
            Some(&VisitState::OnStack { depth }) => {
                let cycle = &stack[depth..];
                let chain = cycle.iter().take(MAX_CHAIN_LENGTH).map(|&(id, _)| id).collect();
                cycles.push(InstanceCycle { host: cycle[cycle.len() - 1].0, chain, length: cycle.len() });
            }
        }
    }
}
