//! The nodes that a script can act on, and so the atlases that its names can belong to.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::FileKind;
use crate::db::files::{self, Db, FileId, ProjectMap, Shard};
use crate::db::paths::{self, Graph};
use crate::db::python::NodeId;
use crate::db::scenes::{self, ArtProps, NodeAtlas};
use crate::db::{config, interfaces};
use crate::formats::node_type::{ArtProp, NodeKind};
use crate::formats::source::Body;

#[salsa::tracked]
fn collect_overridden_atlases(db: &dyn Db, shard: Shard) -> Vec<(NodeId, NodeAtlas)> {
    let mut overrides = Vec::new();
    for &id in shard.file_ids(db) {
        let Body::Scene(scene) = files::get_body(db, id) else { continue };
        scenes::visit_nodes(db, id, scene, |state| {
            if let Some((scene, index)) = state.instanced_node
                && state.get_span(ArtProp::Atlas).or(state.get_span(ArtProp::TileMap)).is_some()
            {
                overrides.push((NodeId { scene, index: index as u32 }, state.props.resolve_atlas(db, state.kind)));
            }
        });
    }
    overrides
}

/// The atlases that scenes give to each node.
pub struct NodeAtlases<'db> {
    db: &'db dyn Db,
    overrides: FxHashMap<NodeId, FxHashSet<NodeAtlas>>,
}

impl<'db> NodeAtlases<'db> {
    pub fn new(db: &'db dyn Db) -> Self {
        let mut overrides: FxHashMap<_, FxHashSet<_>> = FxHashMap::default();
        for &(node, atlas) in files::list_shards(db).iter().flat_map(|&shard| collect_overridden_atlases(db, shard)) {
            overrides.entry(node).or_default().insert(atlas);
        }
        Self { db, overrides }
    }

    /// Returns the node's kind with its own atlas, and with each that an instance overrides it with.
    pub fn list_atlases(&self, id: NodeId) -> Vec<(NodeKind, NodeAtlas)> {
        let Some(interface) = interfaces::get_scene_interface(self.db, id.scene) else { return Vec::new() };
        let (node, mut props) = (&interface.nodes[id.index as usize], ArtProps::default());
        for value in interface.get_node_art(node) {
            props.set(value);
        }
        let kind = config::get_node_kind(self.db, node).unwrap_or(NodeKind::Plain);
        let overrides = self.overrides.get(&id).into_iter().flatten().copied();
        overrides.chain([props.resolve_atlas(self.db, kind)]).map(|atlas| (kind, atlas)).collect()
    }
}

/// Returns each script that a scene attaches, with that scene. The script is `None` if it is missing or cannot be read.
#[salsa::tracked]
fn collect_attaching_scenes(db: &dyn Db, shard: Shard) -> Vec<(Option<FileId>, FileId)> {
    let mut attachments = Vec::new();
    for &id in shard.file_ids(db) {
        let Body::Scene(scene) = files::get_body(db, id) else { continue };
        scenes::visit_nodes(db, id, scene, |state| {
            let Some(attachment) = state.node.and_then(|node| node.script.as_ref()) else { return };
            let script = config::find_prop_source(db, &attachment.path, FileKind::Script);
            attachments.push((script.filter(|&script| interfaces::get_script_classes(db, script).is_some()), id));
        });
    }
    attachments
}

pub struct ScriptNodes<'db> {
    db: &'db dyn Db,
    graph: Graph<'db>,
    scene_graph: ProjectMap<'db, Box<[FileId]>>,
    scenes_by_script: FxHashMap<Option<FileId>, Vec<FileId>>,
    importers: FxHashMap<FileId, Vec<FileId>>,
}

impl<'db> ScriptNodes<'db> {
    pub fn new(db: &'db dyn Db) -> Self {
        let graph = Graph::new(db, paths::build_edges);
        let mut scenes_by_script: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for &(script, scene) in files::list_shards(db).iter().flat_map(|&shard| collect_attaching_scenes(db, shard)) {
            scenes_by_script.entry(script).or_default().push(scene);
        }
        let is_script = |id: FileId| files::get_kind(db, id) == FileKind::Script;
        let mut importers: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (importer, edges) in graph.iter().filter(|&(id, _)| is_script(id)) {
            for &module in edges.files.iter().filter(|&&id| is_script(id)) {
                importers.entry(module).or_default().push(importer);
            }
        }
        Self { db, graph, scene_graph: ProjectMap::new(db, paths::build_scene_graph), scenes_by_script, importers }
    }

    /// Returns the scenes that attach `script`, or with `None` those whose script is missing.
    pub fn list_scenes(&self, script: Option<FileId>) -> &[FileId] {
        self.scenes_by_script.get(&script).map_or(&[], Vec::as_slice)
    }

    pub fn is_attached_or_imported(&self, script: FileId) -> bool {
        self.scenes_by_script.contains_key(&Some(script)) || self.importers.contains_key(&script)
    }

    /// Returns `scripts` and all that import them, transitively.
    pub fn list_with_importers(&self, scripts: &[FileId]) -> Vec<FileId> {
        let (mut ids, mut visited) = (scripts.to_vec(), FxHashSet::from_iter(scripts.iter().copied()));
        let mut index = 0;
        while let Some(id) = ids.get(index) {
            let importers = self.importers.get(id).into_iter().flatten();
            ids.extend(importers.filter(|&&importer| visited.insert(importer)));
            index += 1;
        }
        ids
    }

    /// Returns the atlases of `files`, of the scenes that attach them or that they reference, and of what those instance.
    pub fn find_nearby_atlases(&self, files: &[FileId]) -> FxHashSet<FileId> {
        let mut roots = FxHashSet::from_iter(files.iter().copied());
        roots.extend(files.iter().flat_map(|&id| self.list_scenes(Some(id))));
        let (mut atlases, mut visited) = (FxHashSet::default(), roots.clone());
        let mut pending = Vec::from_iter(roots.iter().copied());
        while let Some(id) = pending.pop() {
            let Some((edges, instanced_scenes)) = self.graph.get(id).zip(self.scene_graph.get(id)) else { continue };
            let matches = edges.patterns.iter().flat_map(|edge| &paths::match_patterns(self.db)[&edge.pattern]);
            for &target in edges.files.iter().chain(matches) {
                match files::get_kind(self.db, target) {
                    FileKind::Atlas => _ = atlases.insert(target),
                    FileKind::TileMap if visited.insert(target) => pending.push(target),
                    FileKind::Scene if roots.contains(&id) && visited.insert(target) => pending.push(target),
                    _ => {}
                }
            }
            pending.extend(instanced_scenes.iter().filter(|&&scene| visited.insert(scene)));
        }
        atlases
    }
}
