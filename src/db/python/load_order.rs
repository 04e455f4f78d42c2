//! Imports that run before the directory that holds their module has joined `sys.path`.

use rustc_hash::FxHashSet;

use super::imports::get_imports;
use super::search_path::compute_search_path;
use crate::base::{ResPath, names, path};
use crate::db::files::{self, Db, FileId};
use crate::db::{config, interfaces, scenes};
use crate::formats::python::is_standard_module;
use crate::formats::source::Body;

#[derive(Clone, Debug, PartialEq)]
pub struct EarlyImport {
    pub importer: FileId,
    pub import_index: usize,
    /// The attached script whose directory makes the import resolve, once it has loaded.
    pub later_script: FileId,
}

/// Returns the attached scripts in the order in which the engine loads them: those of the main scene come first.
#[salsa::tracked]
fn list_loaded_scripts(db: &dyn Db) -> Vec<FileId> {
    let Some(main_scene) = config::find_main_scene(db) else { return Vec::new() };
    let Body::Scene(scene) = files::get_body(db, main_scene) else { return Vec::new() };
    let instanced_scenes =
        scene.instances.iter().filter_map(|instance| scenes::find_instanced_scene(db, main_scene, instance));
    let (mut scripts, mut visited) = (Vec::new(), FxHashSet::default());
    for id in [main_scene].into_iter().chain(instanced_scenes) {
        let Some(interface) = interfaces::get_scene_interface(db, id).filter(|_| visited.insert(id)) else { continue };
        for attachment in interface.nodes.iter().filter_map(|node| node.script.as_ref()) {
            scripts.extend(scenes::find_attached_script(db, &attachment.path).filter(|&script| visited.insert(script)));
        }
    }
    scripts
}

#[salsa::tracked]
pub fn find_early_imports(db: &dyn Db) -> Vec<EarlyImport> {
    let mut loaded_directories = FxHashSet::from_iter([names::VENDOR, names::PLUGINS]);
    let (mut early_imports, mut visited) = (Vec::new(), FxHashSet::default());
    let search_path: Vec<_> = compute_search_path(db).iter().map(ResPath::as_str).collect();
    if search_path.len() <= loaded_directories.len() + 1 {
        return early_imports;
    }
    let scripts = list_loaded_scripts(db);
    for (script_index, &script) in scripts.iter().enumerate() {
        loaded_directories.insert(path::directory(files::get_path(db, script).as_str()));
        if loaded_directories.len() >= search_path.len() {
            break;
        }
        let mut pending = Vec::from_iter(visited.insert(script).then_some(script));
        while let Some(importer) = pending.pop() {
            let (Body::Script(facts), Some(imports)) = (files::get_body(db, importer), get_imports(db, importer))
            else {
                continue;
            };
            for modules in imports.files.chunk_by(|a, b| a.0 == b.0) {
                let (import_index, import) = (modules[0].0, &facts.imports[modules[0].0]);
                if !import.is_module_level {
                    continue;
                }
                pending.extend(modules.iter().map(|&(_, module)| module).filter(|&module| visited.insert(module)));
                let Some(top_name) = import.module.get_top_name() else { continue };
                let mut directories = Vec::new();
                for &(_, module) in modules {
                    directories.extend(list_import_roots(files::get_path(db, module).as_str(), top_name));
                }
                let is_loaded = directories.iter().any(|directory| loaded_directories.contains(directory));
                if import.is_optional || is_loaded || is_standard_module(top_name) {
                    continue;
                }
                let is_provider =
                    |&&id: &&FileId| directories.contains(&path::directory(files::get_path(db, id).as_str()));
                if let Some(&later_script) = scripts[script_index..].iter().find(is_provider) {
                    early_imports.push(EarlyImport { importer, import_index, later_script });
                }
            }
        }
    }
    // A game that extends the search path itself may have added any directory.
    if !early_imports.is_empty() && visited.iter().any(|&id| files::get_content(db, id).text().contains("sys.path")) {
        early_imports.clear();
    }
    early_imports
}

/// Returns the directories from which `module_path` is the module `top_name`, or is in the package of that name.
fn list_import_roots<'a>(module_path: &'a str, top_name: &'a str) -> impl Iterator<Item = &'a str> {
    let paths = path::self_and_ancestors(module_path.strip_suffix(".py").unwrap_or(module_path));
    paths.filter(move |path| path::file_name(path) == top_name).map(path::directory)
}
