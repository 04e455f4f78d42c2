//! Resolves each script's imports.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::modules::get_relative_base;
use super::search_path::{build_module_index, collect_packaged_modules, compute_search_path};
use crate::base::{ResPath, names, path};
use crate::db::config;
use crate::db::files::{self, Db, FileId, PerFile, Shard};
use crate::formats::python::{Import, ImportBase, is_standard_module_in};
use crate::formats::settings::Globs;
use crate::formats::source::Body;
use crate::fs::scan;

#[derive(Debug, Default, PartialEq)]
pub struct ResolvedImports {
    /// Each file that an import runs, with the index of that import.
    pub files: Vec<(usize, FileId)>,
    /// The indexes of the imports that would fail, one for each module.
    pub unresolved_indexes: Vec<usize>,
    /// The paths outside the scan at which an imported module could be.
    pub unscanned_paths: Vec<ResPath>,
}

pub fn get_imports(db: &dyn Db, id: FileId) -> Option<&ResolvedImports> {
    files::get_file_result(db, id, resolve_imports)
}

#[salsa::tracked]
fn resolve_imports(db: &dyn Db, shard: Shard) -> PerFile<ResolvedImports> {
    PerFile::compute(db, shard, |id| match files::get_body(db, id) {
        Body::Script(script) => resolve_script_imports(db, id, &script.imports),
        _ => ResolvedImports::default(),
    })
}

fn resolve_script_imports(db: &dyn Db, id: FileId, imports: &[Import]) -> ResolvedImports {
    let importer_path = files::get_path(db, id).as_str();
    let mut resolved = ResolvedImports::default();
    let mut reported_modules = FxHashSet::default();
    for (index, import) in imports.iter().enumerate() {
        if import.module.is_engine() {
            continue;
        }
        let (files, is_found) = build_module_index(db).resolve_import(importer_path, &import.module, &import.members);
        resolved.files.extend(files.into_iter().filter(|&file| file != id).map(|file| (index, file)));
        let top_name = import.module.get_top_name();
        if top_name.is_some_and(|name| is_standard_module_in(name, config::get_project_file(db).python_minor_version)) {
            continue;
        }
        resolved.unscanned_paths.extend(list_unscanned_modules(db, importer_path, import));
        let is_packaged = || top_name.is_some_and(|name| collect_packaged_modules(db).contains(&name.to_lowercase()));
        // The imports of a vendored package are not the game's to fix.
        let is_vendored = path::strip_directory(importer_path, names::VENDOR).is_some();
        if !is_found && !import.is_optional && !is_vendored && !is_packaged() && reported_modules.insert(&import.module)
        {
            resolved.unresolved_indexes.push(index);
        }
    }
    resolved
}

/// Returns the directories of the search path that the scan does not cover in full.
#[salsa::tracked]
fn list_partly_scanned_directories(db: &dyn Db) -> BTreeSet<ResPath> {
    let limits = files::get_scan_limits(db);
    compute_search_path(db).iter().filter(|directory| limits.has_limit_in(directory.as_str())).cloned().collect()
}

/// Returns the files outside the scan that `import` could run: behind a link, excluded, or in a package named `target`.
fn list_unscanned_modules(db: &dyn Db, importer_path: &str, import: &Import) -> Vec<ResPath> {
    let (limits, names) = (files::get_scan_limits(db), &import.module.names);
    let importer_directory = path::directory(importer_path);
    let has_skipped_name =
        names.iter().chain(&import.members).any(|name| scan::is_skipped(name, true, &Globs::default()));
    let directories = if has_skipped_name { compute_search_path(db) } else { list_partly_scanned_directories(db) };
    if directories.is_empty() && !limits.has_limit_in(importer_directory) {
        return Vec::new();
    }
    let bases = match import.module.base {
        ImportBase::Relative(dot_count) => Vec::from_iter(get_relative_base(importer_path, dot_count)),
        _ => directories.iter().map(ResPath::as_str).chain([importer_directory]).collect(),
    };
    let mut module_paths: Vec<_> = (1..=names.len()).map(|depth| names[..depth].join("/")).collect();
    module_paths.extend(import.members.iter().map(|member| path::join(&names.join("/"), member)));
    let mut paths = Vec::new();
    for base in bases {
        for module_path in &module_paths {
            for suffix in [".py", "/__init__.py"] {
                let path = path::join(base, module_path) + suffix;
                if limits.skips_file(&path) {
                    paths.extend(ResPath::parse(&path));
                }
            }
        }
    }
    paths
}
