//! What a script can import: the directories on `sys.path`, and the modules in them.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::computed::NodeId;
use super::modules::ModuleIndex;
use crate::base::{FileKind, Name, ResPath, names, path};
use crate::db::files::{self, Db, FileId, Shard};
use crate::db::{config, interfaces};
use crate::formats::path_literal::Role;
use crate::formats::source::Body;

/// Returns the scripts that the scenes of `shard` attach, sorted. A malformed scene may attach any that it names.
#[salsa::tracked]
fn collect_attached_scripts(db: &dyn Db, shard: Shard) -> Vec<ResPath> {
    let mut script_paths = Vec::new();
    for &id in shard.file_ids(db).iter().filter(|&&id| files::get_kind(db, id) == FileKind::Scene) {
        let Some(facts) = files::get_facts(db, id) else { continue };
        for literal in &facts.path_literals {
            if literal.role != Role::Script && !matches!(facts.body, Body::Malformed) {
                continue;
            }
            let text = &literal.text;
            if let Some(script) = config::find_prop_source(db, text, FileKind::Script) {
                script_paths.push(files::get_path(db, script).clone());
            } else if FileKind::from_source_path(text) == Some(FileKind::Script) {
                script_paths.extend(ResPath::parse(text));
            }
        }
    }
    script_paths.sort_unstable();
    script_paths.dedup();
    script_paths
}

pub fn list_attached_scripts(db: &dyn Db) -> impl Iterator<Item = &ResPath> {
    files::list_shards(db).iter().flat_map(move |&shard| collect_attached_scripts(db, shard))
}

#[salsa::tracked]
pub fn compute_search_path(db: &dyn Db) -> BTreeSet<ResPath> {
    let script_directories = list_attached_scripts(db).map(|script_path| path::directory(script_path.as_str()));
    let directories: FxHashSet<&str> = script_directories.chain([names::VENDOR, names::PLUGINS]).collect();
    directories.into_iter().map(ResPath::new).collect()
}

#[salsa::tracked(no_eq)]
pub fn build_module_index(db: &dyn Db) -> ModuleIndex {
    let (enabled_plugins, search_path) = (&config::get_project_file(db).enabled_plugins, compute_search_path(db));
    let is_in_disabled_plugin = |script_path: &str| {
        let plugin_path = path::strip_directory(script_path, names::PLUGINS);
        plugin_path.and_then(|rest| rest.split_once('/')).is_some_and(|(plugin_id, _)| {
            !enabled_plugins.iter().any(|id| id == plugin_id) && !search_path.contains(path::directory(script_path))
        })
    };
    let scripts = files::list_scripts(db).into_iter().filter(|(path, _)| !is_in_disabled_plugin(path.as_str()));
    ModuleIndex::new(scripts, search_path.iter().map(ResPath::as_str))
}

/// Returns the normalised top-level names that can be imported although no script defines them.
#[salsa::tracked]
pub fn collect_packaged_modules(db: &dyn Db) -> FxHashSet<Name> {
    let (project_file, table) = (config::get_project_file(db), files::get_file_table(db));
    let mut modules: Vec<Name> = project_file.vendored.iter().chain(&project_file.enabled_plugins).cloned().collect();
    for (path, id) in table.list_beneath_through_links(names::VENDOR) {
        let path = path.as_str();
        modules.extend(path[names::VENDOR.len() + 1..].split(['/', '.', '-']).next().map(Name::from));
        if path.ends_with(".whl") {
            modules.extend(files::list_wheel_modules(db, id));
        }
    }
    for directory in compute_search_path(db) {
        for &id in table.list_beneath(directory.as_str()) {
            let (parent, file_name) = path::split(table.path(id).as_str());
            if parent == directory.as_str() && matches!(path::extension(file_name), Some("whl" | "so" | "pyd")) {
                modules.extend(file_name.split('.').next().map(Name::from));
            }
        }
    }
    modules.into_iter().map(|name| name.to_lowercase().replace('-', "_").into()).collect()
}

#[salsa::tracked]
fn collect_attachments(db: &dyn Db, shard: Shard) -> Vec<(Name, FileId, NodeId)> {
    let mut attachments = Vec::new();
    for &scene in shard.file_ids(db).iter().filter(|&&id| files::get_kind(db, id) == FileKind::Scene) {
        for (index, node) in
            (0..).zip(interfaces::get_scene_interface(db, scene).iter().flat_map(|interface| &interface.nodes))
        {
            if let Some(attachment) = &node.script
                && let Some(script) = config::find_prop_source(db, &attachment.path, FileKind::Script)
            {
                attachments.push((attachment.class.clone(), script, NodeId { scene, index }));
            }
        }
    }
    attachments
}

#[salsa::tracked]
fn index_attachments(db: &dyn Db) -> FxHashMap<Name, Vec<(FileId, NodeId)>> {
    let mut index: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (class, script, node) in files::list_shards(db).iter().flat_map(|&shard| collect_attachments(db, shard)) {
        index.entry(class.clone()).or_default().push((*script, *node));
    }
    index
}

/// Returns the nodes that attach a class named `class`, each with its script.
pub fn find_attached_nodes<'db>(db: &'db dyn Db, class: &str) -> &'db [(FileId, NodeId)] {
    index_attachments(db).get(class).map_or(&[], Vec::as_slice)
}
