//! Resolves the names in scripts, whose atlases depend on the nodes that they are set on.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::reference::{AtlasSet, NameError, NameMatcher, NameReference};
use super::script_nodes::{NodeAtlases, ScriptNodes};
use crate::base::{FileKind, Pattern};
use crate::db::config;
use crate::db::files::{self, Db, FileId, Shard};
use crate::db::python::{AtlasWrite, ComputedName, OriginSyntax, TargetNodes};
use crate::db::scenes::NodeAtlas;
use crate::db::{interfaces, python};
use crate::formats::anchor::AnchoredSpan;
use crate::formats::atlas::NameKind;
use crate::formats::source::Body;

#[derive(Default, PartialEq)]
pub struct ScriptNames {
    pub references: BTreeMap<FileId, Vec<NameReference>>,
    pub atlas_swaps: Vec<AtlasSwap>,
    /// The names that flow to certain nodes, each with whether one of their atlases defines it.
    pub flowed_names: Vec<(Arc<ComputedName>, bool)>,
}

/// A script replaces a node's atlas. The node keeps its frame, so names used in the old are used in the new.
#[derive(PartialEq)]
pub struct AtlasSwap {
    pub old_atlases: AtlasSet,
    pub new_atlases: AtlasSet,
}

#[derive(Default, PartialEq)]
struct UncertainFiles {
    /// A part of each could not be read, and may use any name.
    unread_files: Vec<FileId>,
    computed_importers: Vec<FileId>,
}

#[salsa::tracked]
fn list_uncertain_files(db: &dyn Db, shard: Shard) -> UncertainFiles {
    let mut uncertain = UncertainFiles::default();
    for &id in shard.file_ids(db) {
        let Some(facts) = files::get_facts(db, id) else { continue };
        let may_use_any_name = match &facts.body {
            Body::Script(script) => {
                uncertain.computed_importers.extend(script.has_computed_import.then_some(id));
                script.has_syntax_error
            }
            Body::Malformed => files::get_kind(db, id) != FileKind::Atlas,
            // A plugin's defaults may name any frame of the atlases that they reference.
            Body::Plugin(_) => true,
            _ => facts.has_unread_names,
        };
        uncertain.unread_files.extend(may_use_any_name.then_some(id));
    }
    uncertain
}

#[salsa::tracked]
pub fn resolve_script_names(db: &dyn Db) -> ScriptNames {
    let uncertain: Vec<_> = files::list_shards(db).iter().map(|&shard| list_uncertain_files(db, shard)).collect();
    let unread_files: Vec<_> = uncertain.iter().flat_map(|files| &files.unread_files).copied().collect();
    let (computed_names, atlas_writes) = python::collect_computed_names(db);
    let mut output = ScriptNames::default();
    if unread_files.is_empty() && computed_names.is_empty() && atlas_writes.is_empty() {
        return output;
    }
    let mut resolver = ScriptNameResolver {
        db,
        node_atlases: NodeAtlases::new(db),
        script_nodes: None,
        loaders: uncertain.iter().flat_map(|files| &files.computed_importers).copied().collect(),
        nearby_atlases: FxHashMap::default(),
        writes: atlas_writes.iter().map(|write| (write, resolve_written_atlases(db, &write.path))).collect(),
    };
    for (write, new_atlases) in resolver.writes.clone() {
        let old_atlases = match &write.nodes {
            Some(nodes) => AtlasSet::from_ids(
                nodes
                    .iter()
                    .flat_map(|&node| resolver.node_atlases.list_atlases(node))
                    .filter_map(|(_, atlas)| atlas.id()),
            ),
            None => resolver.find_nearby_atlases(write.script),
        };
        output.atlas_swaps.push(AtlasSwap { old_atlases, new_atlases });
    }
    for name in computed_names {
        resolver.add_name(name, &mut output);
    }
    for id in unread_files {
        let atlases = resolver.find_nearby_atlases(id);
        let atlases = resolver.add_written_atlases(atlases, &None, id).0;
        let create_reference =
            |kind| NameReference::implicit(AnchoredSpan::default(), kind, NameMatcher::Any, atlases.clone());
        output.references.entry(id).or_default().extend(NameKind::ALL.map(create_reference));
    }
    output
}

/// Returns the atlases that a node has after `path` is assigned to its `atlas` or `tilemap`.
fn resolve_written_atlases(db: &dyn Db, path: &str) -> AtlasSet {
    if let Some(Ok(pattern)) = path.contains(Pattern::WILDCARD).then(|| Pattern::from_path(path))
        && FileKind::get_sidecar_stem(path).is_some()
    {
        let table = files::get_file_table(db);
        let ids = table.list_with_prefix(pattern.prefix()).iter().copied();
        return AtlasSet::from_ids(ids.filter(|&id| pattern.matches(table.path(id).as_str())));
    }
    let tile_map = config::find_prop_source(db, path, FileKind::TileMap);
    let path = tile_map.and_then(|id| interfaces::get_tile_map_atlas_path(db, id)).unwrap_or(path);
    interfaces::find_atlas(db, path).map_or(AtlasSet::Any, |(id, _)| AtlasSet::from_ids([id]))
}

struct ScriptNameResolver<'db> {
    db: &'db dyn Db,
    node_atlases: NodeAtlases<'db>,
    /// Built on first use, since it depends on the whole graph.
    script_nodes: Option<ScriptNodes<'db>>,
    /// The scripts with a computed import.
    loaders: Vec<FileId>,
    nearby_atlases: FxHashMap<FileId, AtlasSet>,
    writes: Vec<(&'db AtlasWrite, AtlasSet)>,
}

impl ScriptNameResolver<'_> {
    fn find_nearby_atlases(&mut self, id: FileId) -> AtlasSet {
        let nodes = self.script_nodes.get_or_insert_with(|| ScriptNodes::new(self.db));
        let compute_atlases = || {
            let mut roots = vec![id];
            // A script that no node attaches may be what a computed import or a mistyped attachment means.
            if files::get_kind(self.db, id) == FileKind::Script && nodes.list_scenes(Some(id)).is_empty() {
                roots.extend(self.loaders.iter().chain(nodes.list_scenes(None)));
            }
            AtlasSet::from_ids(nodes.find_nearby_atlases(&nodes.list_with_importers(&roots)))
        };
        self.nearby_atlases.entry(id).or_insert_with(compute_atlases).clone()
    }

    /// Adds the atlases that scripts may assign to `nodes`, and returns whether there are any.
    fn add_written_atlases(&mut self, mut atlases: AtlasSet, nodes: &TargetNodes, script: FileId) -> (AtlasSet, bool) {
        let mut is_written = false;
        for index in 0..self.writes.len() {
            let write = self.writes[index].0;
            let may_apply = match write.nodes.as_ref().zip(nodes.as_ref()) {
                Some((written_nodes, nodes)) => written_nodes.iter().any(|node| nodes.contains(node)),
                None => write.script == script || self.may_share_nodes(write.script, script),
            };
            if may_apply {
                (atlases, is_written) = (atlases.unite(&self.writes[index].1), true);
            }
        }
        (atlases, is_written)
    }

    /// Whether two scripts can act on the same node, which is so if both have any scene or importer.
    fn may_share_nodes(&mut self, first: FileId, second: FileId) -> bool {
        let nodes = self.script_nodes.get_or_insert_with(|| ScriptNodes::new(self.db));
        [first, second].iter().all(|&id| !self.loaders.is_empty() || nodes.is_attached_or_imported(id))
    }

    fn add_name(&mut self, computed: &Arc<ComputedName>, output: &mut ScriptNames) {
        let (db, value, kind) = (self.db, &computed.value, computed.kind);
        let name = NameMatcher::new(&value.text);
        let nodes = computed.nodes.iter().flat_map(|nodes| nodes.iter());
        let states = nodes.flat_map(|&node| self.node_atlases.list_atlases(node));
        let node_atlases: Vec<_> =
            states.filter(|&(kind, _)| kind == computed.node_kind).map(|(_, atlas)| atlas).collect();
        let mut atlases = AtlasSet::from_ids(node_atlases.iter().filter_map(|atlas| atlas.id()));
        // On a node of another kind the attribute is the game's own, which may pass it on to a sprite.
        if node_atlases.is_empty() {
            atlases = self.find_nearby_atlases(computed.script).unite(&self.find_nearby_atlases(value.host.file));
        }
        let (atlases, is_written) = self.add_written_atlases(atlases, &computed.nodes, computed.script);
        let defines_name = |&id: &FileId| {
            interfaces::get_atlas_frames(db, id).is_some_and(|frames| name.find_matches(frames, kind).next().is_some())
        };
        let mut error = None;
        if !node_atlases.is_empty()
            && !node_atlases.contains(&NodeAtlas::Invalid)
            && !value.text.is_empty()
            && let Some(ids) = atlases.ids()
        {
            let is_defined = ids.iter().any(defines_name);
            if !value.is_constant() {
                output.flowed_names.extend((!ids.is_empty()).then(|| (Arc::clone(computed), is_defined)));
            } else if !is_defined && !is_written && !value.is_open() {
                let atlas = ids.iter().copied().min_by_key(|&id| files::get_path(db, id));
                error = Some(atlas.map_or(NameError::NoAtlas, NameError::UndefinedIn));
            }
        }
        let literal = value
            .find_whole_literal()
            .filter(|origin| origin.syntax != OriginSyntax::Derived)
            .map(|origin| origin.location);
        // An error belongs where the name is set, since the constant may be right for other nodes.
        let location = if error.is_some() { value.sink } else { literal.unwrap_or(value.host) };
        let is_explicit = literal == Some(location);
        let reference = NameReference { span: location.span, is_explicit, kind, name, atlases, error };
        output.references.entry(location.file).or_default().push(reference);
    }
}
