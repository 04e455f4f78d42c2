//! Paths that fail on another operating system, or in a later release of the engine.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::base::path::{self, SCHEME};
use crate::base::portability::{find_unportable_segment, validate_name};
use crate::base::{Code, RawDiagnostic, ResPath};
use crate::db::diagnostics::context::{FileContext, ProjectContext};
use crate::db::files::{self, Db, FileId, Status};
use crate::db::{config, paths};
use crate::formats::engine::EngineFeature;
use crate::formats::path_literal::Role;
use crate::fs::scan::ScanBoundary;

const FEATURE: EngineFeature = EngineFeature::ConfinedPaths;

pub fn check_parent_segments(context: &mut FileContext<'_>) {
    let (db, finder) = (context.db, memchr::memmem::Finder::new("/../"));
    for literal in paths::list_path_literals(db, context.id).iter().filter(|literal| literal.role > Role::Glob) {
        let text = &*literal.text;
        // A path that leaves the root is `invalid-path`.
        if finder.find(text.as_bytes()).is_some()
            && text.starts_with(SCHEME)
            && let Ok(normal_path) = ResPath::parse(text)
            && let Some(severity) = FEATURE.get_severity(config::get_settings(db).engine)
        {
            let message = format!("from engine {}, `..` in a res:// path is rejected", FEATURE.get_first_version());
            let mut diagnostic = RawDiagnostic::new(Code::UnportablePath, context.resolve_span(literal.span), message)
                .with_note("write the path from the project root, without `..`");
            diagnostic.suggestions.extend(text.strip_prefix(path::SCHEME).map(|_| normal_path.to_string()));
            context.report(diagnostic.with_severity(severity));
        }
    }
}

pub fn check_file_paths(context: &mut ProjectContext<'_>) {
    let db = context.db;
    for (id, diagnostic) in find_unportable_files(db) {
        if paths::compute_reachability(db).used.contains(*id) {
            context.report(files::get_path(db, *id).clone(), diagnostic.clone());
        }
    }
    let Some(severity) = FEATURE.get_severity(config::get_settings(db).engine) else { return };
    for link_path in find_external_links(db) {
        let message = format!("from engine {}, a link out of the project is rejected", FEATURE.get_first_version());
        let diagnostic =
            RawDiagnostic::new(Code::UnportablePath, None, message).with_note("copy what it leads to into the project");
        context.report(link_path.clone(), diagnostic.with_severity(severity));
    }
}

/// Returns the links through which the engine would load a file outside the root.
#[salsa::tracked]
fn find_external_links(db: &dyn Db) -> BTreeSet<ResPath> {
    let (boundaries, mut link_paths) = (&files::get_scan_limits(db).boundaries, BTreeSet::new());
    if boundaries.is_empty() {
        return link_paths;
    }
    let (table, used_files) = (files::get_file_table(db), &paths::compute_reachability(db).used);
    for (id, _, status) in table.list_entries() {
        if status == Status::Linked && used_files.contains(id) {
            let mut ancestors = path::self_and_ancestors(table.path(id).as_str());
            link_paths
                .extend(ancestors.find(|&path| boundaries.get(path) == Some(&ScanBoundary::Link)).map(ResPath::new));
        }
    }
    link_paths
}

/// Returns the files that cannot be checked out on every system, whether or not they are used.
#[salsa::tracked]
pub fn find_unportable_files(db: &dyn Db) -> Vec<(FileId, RawDiagnostic)> {
    let (table, mut diagnostics) = (files::get_file_table(db), Vec::new());
    let has_unportable_directory =
        table.scanned_directories().iter().any(|path| validate_name(path::file_name(path.as_str())).is_err());
    // A path that folding leaves unchanged can collide only with one that it changes.
    let mut ids_by_folded_path: FxHashMap<String, Vec<FileId>> = FxHashMap::default();
    for (id, ..) in table.list_entries().filter(|&(.., status)| status == Status::Scanned) {
        let path = table.path(id).as_str();
        let checked_part = if has_unportable_directory { path } else { path::file_name(path) };
        if let Some((name, error)) = find_unportable_segment(checked_part) {
            let message = format!("the name \"{name}\" is not portable: {error}");
            let diagnostic = RawDiagnostic::new(Code::UnportablePath, None, message);
            diagnostics.push((id, diagnostic.with_note(format!("rename it with '{} mv'", db.context().program))));
        }
        let folded_path = path::fold_case(path);
        if folded_path != path {
            ids_by_folded_path.entry(folded_path.into_owned()).or_default().push(id);
        }
    }
    for (folded_path, mut ids) in ids_by_folded_path {
        ids.extend(table.find_scanned_file(&folded_path));
        ids.sort_by_key(|&id| table.path(id));
        for (index, &id) in ids.iter().enumerate().filter(|_| ids.len() > 1) {
            let other_path = table.path(ids[usize::from(index == 0)]);
            let message = format!("this path differs from \"{other_path}\" only in letter case or Unicode form");
            let diagnostic = RawDiagnostic::new(Code::UnportablePath, None, message)
                .with_note("Windows or macOS keeps only one of the two files; rename one");
            diagnostics.push((id, diagnostic));
        }
    }
    diagnostics.sort_by_key(|&(id, _)| id);
    diagnostics
}
