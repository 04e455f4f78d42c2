//! The queries of the value analysis. A project without computed paths or names pays nothing for it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::analysis::evaluate_sinks;
use super::computed::{AtlasWrite, ComputedName, ComputedPath, Flows};
use crate::db::files::{self, Db, FileId, Shard};
use crate::formats::source::Body;

#[salsa::tracked]
fn list_shard_scripts_with_sinks(db: &dyn Db, shard: Shard) -> Vec<FileId> {
    let has_sinks = |&id: &FileId| matches!(files::get_body(db, id), Body::Script(script) if script.has_sinks);
    shard.file_ids(db).iter().copied().filter(has_sinks).collect()
}

pub fn list_scripts_with_sinks(db: &dyn Db) -> impl Iterator<Item = FileId> {
    files::list_shards(db).iter().flat_map(move |&shard| list_shard_scripts_with_sinks(db, shard)).copied()
}

/// Each script has an evaluator of its own, so its results do not depend on the order of evaluation.
#[salsa::tracked]
fn evaluate_script(db: &dyn Db, _shard: Shard, id: FileId) -> Flows {
    evaluate_sinks(db, id)
}

/// Returns what the sinks of the script `id` compute, and the sinks that its paths flow on to.
pub fn get_script_flows(db: &dyn Db, id: FileId) -> Option<&Flows> {
    Some(evaluate_script(db, files::get_shard(db, id)?, id))
}

fn list_script_flows(db: &dyn Db) -> impl Iterator<Item = &Flows> {
    list_scripts_with_sinks(db).filter_map(|id| get_script_flows(db, id))
}

/// Returns every computed path once, in its most specific role.
#[salsa::tracked]
pub fn collect_computed_paths(db: &dyn Db) -> Vec<Arc<ComputedPath>> {
    let mut paths: Vec<Arc<ComputedPath>> = Vec::new();
    let mut indexes = FxHashMap::default();
    for path in list_script_flows(db).flat_map(|flows| &flows.paths) {
        let value = &path.value;
        let index = *indexes.entry((value.sink, &value.segments, value.host)).or_insert(paths.len());
        match paths.get_mut(index) {
            None => paths.push(Arc::clone(path)),
            Some(known) if path.role > known.role || (known.value.is_checked && !value.is_checked) => {
                let known = Arc::make_mut(known);
                known.role = known.role.max(path.role);
                known.value.is_checked &= value.is_checked;
            }
            Some(_) => {}
        }
    }
    paths
}

#[salsa::tracked]
pub fn collect_computed_names(db: &dyn Db) -> (Vec<Arc<ComputedName>>, Vec<AtlasWrite>) {
    let names = list_script_flows(db).flat_map(|flows| &flows.names).cloned().collect();
    (names, list_script_flows(db).flat_map(|flows| &flows.atlas_writes).cloned().collect())
}

/// The computed paths that one shard's files host. As a tracked struct, it invalidates only that shard.
#[salsa::tracked]
struct HostedPaths<'db> {
    shard: Shard,
    /// Sorted by host.
    #[tracked]
    paths: Vec<Arc<ComputedPath>>,
}

#[salsa::tracked]
fn distribute_computed_paths(db: &dyn Db) -> Vec<HostedPaths<'_>> {
    let mut paths_by_shard: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for path in collect_computed_paths(db) {
        paths_by_shard.entry(files::get_shard(db, path.value.host.file)).or_default().push(Arc::clone(path));
    }
    let create_entry = |&shard: &Shard| {
        let mut paths = paths_by_shard.remove(&Some(shard)).unwrap_or_default();
        paths.sort_by(|a, b| a.value.host.cmp(&b.value.host).then_with(|| a.value.text.cmp(&b.value.text)));
        HostedPaths::new(db, shard, paths)
    };
    files::list_shards(db).iter().map(create_entry).collect()
}

/// Returns the computed paths that the files of `shard` host, sorted by host.
pub fn list_hosted_paths(db: &dyn Db, shard: Shard) -> &[Arc<ComputedPath>] {
    distribute_computed_paths(db)[shard.get_index(db)].paths(db)
}
