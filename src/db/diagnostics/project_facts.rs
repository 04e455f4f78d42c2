//! Hands the results of whole-project queries to the shards, so that a change invalidates only the shards concerned.

use rustc_hash::FxHashMap;

use super::likely_missing::{LikelyMissing, find_likely_missing};
use super::script_hazards::{ScriptHazard, find_script_hazards};
use crate::db::export::{self, Blocker};
use crate::db::files::{self, Db, FileId, Shard};
use crate::db::names::{self, NameReference};
use crate::db::paths::{self, InstanceCycle};
use crate::formats::anchor::AnchoredSpan;
use crate::formats::atlas::NameKind;

/// What whole-project queries say about one file.
#[derive(Clone, Default, PartialEq)]
pub struct ProjectFacts {
    /// The cycles that the scene closes.
    pub cycles: Vec<InstanceCycle>,
    /// The kind and index of each unused name of the atlas.
    pub unused_names: Vec<(NameKind, usize)>,
    /// The script's name references that are errors.
    pub invalid_names: Vec<NameReference>,
    /// Whether the scene has the first nested instance of the project.
    pub has_first_nested_instance: bool,
    pub script_hazards: Vec<(AnchoredSpan, ScriptHazard)>,
    /// Empty unless the export is checked.
    pub export_blockers: Vec<Blocker>,
    pub likely_missing: Vec<LikelyMissing>,
}

#[salsa::tracked]
pub struct ShardFacts<'db> {
    shard: Shard,
    /// The files whose diagnostics are not reported. Most shards have none.
    #[tracked]
    pub unchecked_files: Vec<FileId>,
    /// The files that have any facts.
    #[tracked]
    pub project_facts: Vec<(FileId, ProjectFacts)>,
}

#[salsa::tracked]
pub fn compute_project_facts(db: &dyn Db) -> Vec<ShardFacts<'_>> {
    let reachability = paths::compute_reachability(db);
    let mut facts: FxHashMap<FileId, ProjectFacts> = FxHashMap::default();
    for cycle in paths::find_instance_cycles(db) {
        facts.entry(cycle.host).or_default().cycles.push(cycle.clone());
    }
    if !reachability.is_incomplete {
        for (&atlas, unused_names) in names::find_unused_names(db) {
            facts.entry(atlas).or_default().unused_names.clone_from(unused_names);
        }
    }
    for (&script, references) in &names::resolve_script_names(db).references {
        for reference in references.iter().filter(|reference| reference.error.is_some()) {
            facts.entry(script).or_default().invalid_names.push(reference.clone());
        }
    }
    if let Some(scene) = paths::find_first_nesting_scene(db) {
        facts.entry(scene).or_default().has_first_nested_instance = true;
    }
    for (location, hazard) in find_script_hazards(db) {
        facts.entry(location.file).or_default().script_hazards.push((location.span, hazard.clone()));
    }
    if db.context().checks_export {
        for (&id, blockers) in &export::simulate_export(db).blockers {
            facts.entry(id).or_default().export_blockers.clone_from(blockers);
        }
    }
    for (&id, findings) in find_likely_missing(db) {
        facts.entry(id).or_default().likely_missing.clone_from(findings);
    }
    let entry_files: Vec<_> =
        files::get_entry_paths(db).iter().filter_map(|path| files::find_file(db, path.as_str())).collect();
    let checks_all = db.context().checks_all;
    let mut shard_facts = Vec::new();
    for &shard in files::list_shards(db) {
        let (mut unchecked_files, mut project_facts) = (Vec::new(), Vec::new());
        for &id in shard.file_ids(db) {
            if !reachability.is_checked(checks_all, id) && !entry_files.contains(&id) {
                unchecked_files.push(id);
            } else if !facts.is_empty() {
                project_facts.extend(facts.remove_entry(&id));
            }
        }
        shard_facts.push(ShardFacts::new(db, shard, unchecked_files, project_facts));
    }
    shard_facts
}
