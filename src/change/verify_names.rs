//! Resolves every frame and animation again after a rename. Each reference must mean what it meant before.

use rustc_hash::FxHashMap;

use super::planned_tree::PlannedTree;
use super::source_change::NameRename;
use super::verify::{Breakage, OffsetMap};
use crate::base::ResPath;
use crate::db::names::{self, NameMatcher, NameReference};
use crate::db::{Db, files, interfaces};

/// Returns the references that `rename` and the edits that come with it would break.
pub fn find_broken_names(planned: &PlannedTree<'_>, rename: &NameRename) -> Vec<Breakage> {
    let (old_db, new_db, kind) = (planned.old_db, planned.new_db, rename.kind);
    let mut breakages = Vec::new();
    for &(old_host, new_host) in &planned.hosts {
        let mut new_matchers: FxHashMap<u32, Vec<&NameMatcher>> = FxHashMap::default();
        for reference in names::list_name_references(new_db, new_host).filter(|reference| reference.kind == kind) {
            let offset = files::resolve_span(new_db, new_host, reference.span).start;
            new_matchers.entry(offset).or_default().push(&reference.name);
        }
        let host_path = files::get_path(old_db, old_host);
        let offsets = OffsetMap::new(planned.get_edits(host_path));
        for reference in names::list_name_references(old_db, old_host).filter(|reference| reference.kind == kind) {
            let span = files::resolve_span(old_db, old_host, reference.span);
            let matchers = new_matchers.get(&offsets.map_offset(span.start)).map_or(&[][..], Vec::as_slice);
            for (name, atlas) in list_expected_names(old_db, reference, rename) {
                if !matchers.iter().any(|matcher| matcher.matches(name)) {
                    let reason = format!("this would no longer name the {} \"{name}\" of {atlas}", kind.as_str());
                    breakages.push((host_path.clone(), span, reason));
                }
            }
        }
    }
    breakages
}

/// Returns the names that `reference` must match after `rename`, each with its atlas.
fn list_expected_names<'a>(
    db: &'a dyn Db,
    reference: &'a NameReference,
    rename: &'a NameRename,
) -> Vec<(&'a str, &'a ResPath)> {
    let mut expected_names = Vec::new();
    let matches_old_name = reference.name.matches(&rename.old_name);
    for &atlas in reference.atlases.ids().unwrap_or(&[rename.atlas]) {
        let name = match &reference.name {
            _ if matches_old_name => rename.old_name.as_str(),
            // A sprite without `animation` plays the first by name, which a rename can change.
            NameMatcher::Exact(name) if atlas == rename.atlas => name,
            _ => continue,
        };
        if interfaces::has_name(db, atlas, rename.kind, name) {
            let is_renamed = matches_old_name && atlas == rename.atlas;
            expected_names.push((if is_renamed { rename.new_name.as_str() } else { name }, files::get_path(db, atlas)));
        }
    }
    expected_names
}
