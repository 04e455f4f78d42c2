//! Checks, in the tree that a plan would leave, what depends on a file's location without referencing its path.

use rustc_hash::FxHashSet;

use super::planned_tree::PlannedTree;
use super::verify::Breakage;
use crate::base::{FileKind, ResPath, Span, names, path};
use crate::db::{Db, config, files, paths, python};
use crate::formats::python::is_standard_module;
use crate::formats::source::Body;
use crate::fs::read;
use crate::fs::scan::ScanBoundary;

pub fn find_layout_breakages(planned: &PlannedTree<'_>) -> Vec<Breakage> {
    let mut breakages = Vec::new();
    check_boundaries(planned, &mut breakages);
    check_packages(planned, &mut breakages);
    check_kept_files(planned, &mut breakages);
    let is_script = |path: &ResPath| FileKind::from_source_path(path.as_str()) == Some(FileKind::Script);
    if planned.change.moved_files.values().any(is_script) {
        check_module_names(planned, &mut breakages);
        check_import_targets(planned, &mut breakages);
    }
    breakages
}

fn check_boundaries(planned: &PlannedTree<'_>, breakages: &mut Vec<Breakage>) {
    let (old_tree, new_tree) = (&planned.old_db.context().tree, &planned.new_db.context().tree);
    for (path, boundary) in &files::get_scan_limits(planned.old_db).boundaries {
        let reason = match boundary {
            ScanBoundary::Unreadable(cause) => {
                format!("this directory cannot be read ({cause}), so no reference in it was repaired")
            }
            ScanBoundary::Link if let Some((mut target, _)) = old_tree.resolve_links(path.as_str()) => {
                if let Some(target_path) = read::strip_root(old_tree.root(), &target) {
                    target = old_tree.root().join(planned.renames.get_new_path(&target_path).as_str());
                }
                let new_target = new_tree.resolve_links(planned.renames.get_new_path(path).as_str());
                if new_target.is_some_and(|(new_target, _)| new_target == target) {
                    continue;
                }
                format!("this symbolic link would no longer lead to {target}")
            }
            _ => continue,
        };
        breakages.push((path.clone(), Span::START, reason));
    }
}

/// The engine finds wheels and plugin manifests by their location.
fn check_packages(planned: &PlannedTree<'_>, breakages: &mut Vec<Breakage>) {
    let enabled_plugins = &config::get_project_file(planned.old_db).enabled_plugins;
    for (from, to) in &planned.change.moved_files {
        let is_vendored_wheel = |path: &ResPath| {
            path::directory(path.as_str()) == names::VENDOR && path::extension(path.as_str()) == Some("whl")
        };
        let plugin_id = path::file_name(path::directory(from.as_str()));
        let reason = if is_vendored_wheel(from) && !is_vendored_wheel(to) {
            format!("the engine loads a wheel only from {}/", names::VENDOR)
        } else if FileKind::from_source_path(from.as_str()) == Some(FileKind::Plugin)
            && enabled_plugins.iter().any(|id| id == plugin_id)
            // A plugin whose whole directory moves is reported where it is enabled.
            && files::has_directory(planned.new_db, path::directory(from.as_str()))
        {
            format!("the engine reads the enabled plugin \"{plugin_id}\" only from \"{from}\"")
        } else {
            continue;
        };
        breakages.push((to.clone(), Span::START, reason));
    }
}

/// A file that only `keep` marks as used must not become unused.
fn check_kept_files(planned: &PlannedTree<'_>, breakages: &mut Vec<Breakage>) {
    let (old_keep, new_keep) = (&config::get_settings(planned.old_db).keep, &config::get_settings(planned.new_db).keep);
    if old_keep.is_empty() {
        return;
    }
    let (old_table, new_table) = (files::get_file_table(planned.old_db), files::get_file_table(planned.new_db));
    let settings_path = ResPath::new(names::SETTINGS);
    let present_paths = old_table.list_with_prefix("").iter().map(|&id| old_table.path(id));
    for old_path in present_paths.chain(planned.change.moved_files.keys()) {
        if !old_keep.matches_self_or_ancestor(old_path.as_str()) {
            continue;
        }
        let new_path = planned.get_expected_path(&settings_path, old_path);
        if !new_keep.matches_self_or_ancestor(new_path.as_str())
            && let Some(id) = new_table.find_file(new_path.as_str())
            && new_table.kind(id).is_resource()
            && !paths::compute_reachability(planned.new_db).used.contains(id)
        {
            breakages.push((settings_path, Span::START, format!("`keep` would no longer match \"{new_path}\"")));
            return;
        }
    }
}

/// A module on the search path hides the standard module of its name, also from the standard library itself.
fn check_module_names(planned: &PlannedTree<'_>, breakages: &mut Vec<Breakage>) {
    let attached_scripts = python::list_attached_scripts(planned.new_db);
    let search_path: FxHashSet<_> = attached_scripts.map(|path| path::directory(path.as_str())).collect();
    let get_module = |path: &'_ ResPath| {
        let module_path = path.as_str().strip_suffix(".py")?;
        let (directory, name) = path::split(module_path.strip_suffix("/__init__").unwrap_or(module_path));
        Some((directory.to_owned(), name.to_owned()))
    };
    for (from, to) in &planned.change.moved_files {
        if let Some((directory, name)) = get_module(to)
            && (is_standard_module(&name) || name == "pite")
            && search_path.contains(directory.as_str())
            && get_module(from).is_none_or(|(_, old_name)| old_name != name)
        {
            breakages.push((to.clone(), Span::START, format!("this module would shadow the module \"{name}\"")));
        }
    }
}

/// An import that works must not start to run another file.
fn check_import_targets(planned: &PlannedTree<'_>, breakages: &mut Vec<Breakage>) {
    let (old_db, new_db) = (planned.old_db, planned.new_db);
    // After a move by hand, the old database no longer shows what the imports ran.
    if planned.change.moved_files.keys().any(|path| files::find_file(old_db, path.as_str()).is_none()) {
        return;
    }
    for &(old_host, new_host) in &planned.hosts {
        let Body::Script(script) = files::get_body(old_db, old_host) else { continue };
        let (Some(old_imports), Some(new_imports)) =
            (python::get_imports(old_db, old_host), python::get_imports(new_db, new_host))
        else {
            continue;
        };
        let get_new_path = |id| planned.renames.get_new_path(files::get_path(old_db, id));
        let old_targets: FxHashSet<_> =
            old_imports.files.iter().map(|&(index, id)| (index, get_new_path(id))).collect();
        for &(index, id) in &new_imports.files {
            let new_path = files::get_path(new_db, id);
            if !old_targets.contains(&(index, new_path.clone()))
                && !old_imports.unresolved_indexes.contains(&index)
                && let Some(import) = script.imports.get(index)
            {
                let span = files::resolve_span(old_db, old_host, import.span);
                let reason = format!("this import could run \"{new_path}\" instead");
                breakages.push((files::get_path(old_db, old_host).clone(), span, reason));
            }
        }
    }
}
