//! The project's configuration: `pite.toml`, `pite-check.toml`, and the node types of its plugins.

use rustc_hash::FxHashMap;

use super::files::{self, Db, FileId};
use crate::base::{FileKind, Name, ResPath, names, path};
use crate::formats::node_type::NodeKind;
use crate::formats::project_file::ProjectFile;
use crate::formats::scene::{Node, NodeType};
use crate::formats::settings::Settings;
use crate::formats::source::Body;

#[salsa::tracked]
pub fn get_project_file(db: &dyn Db) -> ProjectFile {
    if let Body::Project(project_file) = find_body(db, names::PROJECT) {
        return ProjectFile::clone(project_file);
    }
    // Without a readable project file, any plugin may be enabled.
    let mut enabled_plugins = Vec::new();
    for (path, id) in files::get_file_table(db).list_beneath_through_links(names::PLUGINS) {
        if files::get_kind(db, id) == FileKind::Plugin {
            enabled_plugins.push(path::file_name(path::directory(path.as_str())).into());
        }
    }
    ProjectFile { enabled_plugins, ..ProjectFile::default() }
}

#[salsa::tracked]
pub fn get_settings(db: &dyn Db) -> Settings {
    match find_body(db, names::SETTINGS) {
        Body::Settings(settings) => Settings::clone(settings),
        _ => Settings::default(),
    }
}

pub fn find_main_scene(db: &dyn Db) -> Option<FileId> {
    files::find_source(db, &get_project_file(db).main_scene, "", FileKind::Scene)
}

#[salsa::tracked]
pub fn get_main_scene_directory(db: &dyn Db) -> ResPath {
    ResPath::new(path::directory(&path::resolve(&get_project_file(db).main_scene, "").unwrap_or_default()))
}

/// Returns the directory from which the engine resolves `reference` in an art prop or a script's `path`.
pub fn get_prop_base<'db>(db: &'db dyn Db, reference: &str) -> &'db str {
    // A res:// path must not depend on the project file.
    if reference.starts_with(path::SCHEME) { "" } else { get_main_scene_directory(db).as_str() }
}

/// Returns the source file of `kind` that `reference` in an art prop or a script's `path` leads to. A path that was
/// written from the root has a diagnostic, and here counts as its file, so that one mistake gives one diagnostic.
pub fn find_prop_source(db: &dyn Db, reference: &str, kind: FileKind) -> Option<FileId> {
    if reference.starts_with(path::SCHEME) {
        return files::find_source(db, reference, "", kind);
    }
    let find_present = |base| {
        files::find_source(db, reference, base, kind).filter(|&id| files::get_status(db, id) != files::Status::Absent)
    };
    find_present(get_prop_base(db, reference)).or_else(|| find_present(""))
}

#[derive(Default, PartialEq)]
pub struct PluginTypes {
    pub kinds: FxHashMap<Name, NodeKind>,
    /// Whether some plugin's manifest could not be read, so that any type may exist.
    pub is_incomplete: bool,
}

#[salsa::tracked]
pub fn collect_plugin_types(db: &dyn Db) -> PluginTypes {
    let mut types = PluginTypes::default();
    let mut base_types: FxHashMap<&Name, &Name> = FxHashMap::default();
    for plugin_id in &get_project_file(db).enabled_plugins {
        match find_body(db, &format!("{}/{plugin_id}/plugin.toml", names::PLUGINS)) {
            Body::Plugin(plugin) => base_types.extend(plugin.node_types.iter().map(|(name, base)| (name, base))),
            Body::Malformed | Body::Unreadable => types.is_incomplete = true,
            _ => {}
        }
    }
    for &name in base_types.keys() {
        let ancestors = std::iter::successors(Some(name), |name| base_types.get(name).copied());
        let kind = ancestors.take(base_types.len() + 1).find_map(|name| NodeKind::from_engine_type(name));
        types.kinds.insert(name.clone(), kind.unwrap_or(NodeKind::Plain));
    }
    types
}

/// Returns `None` if neither the engine nor an enabled plugin defines the type of `node`.
pub fn get_node_kind(db: &dyn Db, node: &Node) -> Option<NodeKind> {
    match &node.node_type {
        NodeType::Engine(kind) => Some(*kind),
        NodeType::Custom(name) => collect_plugin_types(db).kinds.get(&**name).copied(),
    }
}

fn find_body<'db>(db: &'db dyn Db, path: &str) -> &'db Body {
    files::find_file(db, path).map_or(&Body::Absent, |id| files::get_body(db, id))
}
