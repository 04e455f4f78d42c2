//! The referenced paths at which there is no file.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use super::edges::build_edges;
use super::patterns::list_patterns;
use super::reference::Target;
use super::resolver::resolve_path_references;
use crate::base::{PatternSet, ResPath};
use crate::db::files::{self, Db, FileId, Shard, Status};
use crate::formats::path_literal::Role;

/// Both lists are sorted.
#[derive(Default, PartialEq)]
pub struct MissingPaths {
    pub required: Vec<ResPath>,
    /// The paths whose files would only count as used.
    pub optional: Vec<ResPath>,
}

/// The deleted files that one shard references. As a tracked struct, it invalidates only that shard when it changes.
#[salsa::tracked]
struct DeletedTargets<'db> {
    shard: Shard,
    #[tracked]
    ids: Vec<FileId>,
}

#[salsa::tracked]
fn list_deleted_files(db: &dyn Db) -> FixedBitSet {
    let entries = files::get_file_table(db).list_entries();
    entries.filter(|&(_, _, status)| status == Status::Absent).map(|(id, ..)| id.index()).collect()
}

#[salsa::tracked]
fn find_deleted_targets(db: &dyn Db) -> Vec<DeletedTargets<'_>> {
    let deleted_files = list_deleted_files(db);
    let find_in_shard = |&shard: &Shard| {
        // Read even if nothing is deleted: salsa treats a tracked struct as changed when its durability drops.
        let edges = build_edges(db, shard);
        let mut ids = Vec::new();
        if !deleted_files.is_empty() {
            let targets = edges.values().flat_map(|edges| &edges.files);
            ids.extend(targets.filter(|id| deleted_files.contains(id.index())));
            ids.sort_unstable();
        }
        DeletedTargets::new(db, shard, ids)
    };
    files::list_shards(db).iter().map(find_in_shard).collect()
}

#[salsa::tracked]
pub fn find_missing_paths(db: &dyn Db, shard: Shard) -> MissingPaths {
    let deleted_ids = find_deleted_targets(db)[shard.get_index(db)].ids(db);
    let mut missing = MissingPaths::default();
    for reference in resolve_path_references(db, shard).values().flat_map(|file| &file.references) {
        let path = match &reference.target {
            Target::File(id) if deleted_ids.binary_search(id).is_ok() => files::get_path(db, *id),
            Target::Absent(path) | Target::Invalid(_, path) => path,
            _ => continue,
        };
        if reference.must_resolve
            || reference.role.get_expected_kind().is_some()
            || reference.computed.as_ref().is_some_and(|path| path.role == Role::Literal && path.value.is_checked)
        {
            missing.required.push(path.clone());
        } else if db.context().importers.classify_path(path.as_str()).is_movable() {
            missing.optional.push(path.clone());
        }
    }
    for paths in [&mut missing.required, &mut missing.optional] {
        paths.sort_unstable();
        paths.dedup();
    }
    missing
}

/// The paths that a reference would lead to if a file were there.
pub struct ReferencedPaths<'db> {
    missing_paths: FxHashSet<&'db str>,
    patterns: PatternSet<'db>,
}

impl<'db> ReferencedPaths<'db> {
    pub fn new(db: &'db dyn Db) -> Self {
        let mut missing_paths = FxHashSet::default();
        for &shard in files::list_shards(db) {
            let missing = find_missing_paths(db, shard);
            missing_paths.extend(missing.required.iter().chain(&missing.optional).map(ResPath::as_str));
        }
        Self { missing_paths, patterns: PatternSet::new(list_patterns(db).iter()) }
    }

    pub fn has_missing_paths(&self) -> bool {
        !self.missing_paths.is_empty()
    }

    pub fn contains(&self, path: &str) -> bool {
        self.missing_paths.contains(path) || self.patterns.find_matches(path).next().is_some()
    }
}
