//! Instances inside instanced scenes, which the engine does not create.

use super::cycles::build_scene_graph;
use super::reachability::compute_reachability;
use crate::db::config;
use crate::db::files::{self, Db, FileId, ProjectMap, Status};

/// Returns the first checked scene that is instanced and has instances: in the main scene's order, or else by path.
#[salsa::tracked(returns(copy))]
pub fn find_first_nesting_scene(db: &dyn Db) -> Option<FileId> {
    let (graph, reachability) = (ProjectMap::new(db, build_scene_graph), compute_reachability(db));
    let find_nesting_child = |host: FileId, children: &[FileId]| {
        // A cycle and a missing scene have diagnostics of their own.
        let is_nested = |child, id| id != child && id != host && files::get_status(db, id) != Status::Absent;
        let has_instances = |child| graph.get(child).is_some_and(|ids| ids.iter().any(|&id| is_nested(child, id)));
        children.iter().copied().find(|&child| child != host && has_instances(child))
    };
    let main_scene = config::find_main_scene(db);
    main_scene.and_then(|host| find_nesting_child(host, graph.get(host)?)).or_else(|| {
        let hosts = graph.iter().filter(|&(host, _)| reachability.is_checked(db.context().checks_all, host));
        hosts
            .filter_map(|(host, children)| find_nesting_child(host, children))
            .min_by_key(|&id| files::get_path(db, id))
    })
}
