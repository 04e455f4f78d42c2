//! The graph's edges: references without their spans, so that more edits leave them equal.

use std::collections::BTreeMap;

use super::reference::Target;
use super::resolver::resolve_path_references;
use crate::base::{FileKind, Pattern, ResPath};
use crate::db::files::{self, Db, FileId, PerFile, ProjectMap, Shard};

use crate::formats::path_literal::Role;
use crate::formats::source::Body;

#[derive(Debug, PartialEq)]
pub struct FileEdges {
    /// The certain targets.
    pub files: Box<[FileId]>,
    pub patterns: Box<[PatternEdge]>,
    pub is_present: bool,
}

#[derive(Debug, PartialEq)]
pub struct PatternEdge {
    pub pattern: Pattern,
    /// Whether its matches only count as used, and are not reachable through it.
    pub is_weak: bool,
}

/// The outgoing edges of every source file.
pub type Graph<'db> = ProjectMap<'db, FileEdges>;

/// Returns the outgoing edges of each file in `shard`.
#[salsa::tracked]
pub fn build_edges(db: &dyn Db, shard: Shard) -> PerFile<FileEdges> {
    resolve_path_references(db, shard).map(|id, file| {
        let (mut targets, mut patterns) = (Vec::with_capacity(file.references.len()), Vec::new());
        for reference in &file.references {
            match &reference.target {
                &Target::File(target) => targets.push(target),
                Target::Pattern(pattern, _) => {
                    // A path of which not even the type is known is no evidence that a scene runs.
                    let is_weak = reference.role == Role::Weak
                        || (reference.is_open() && pattern.prefix().is_empty() && pattern.suffix().is_empty());
                    patterns.push(PatternEdge { pattern: pattern.clone(), is_weak });
                }
                Target::Absent(_) | Target::Invalid(..) => {}
            }
        }
        let is_present = !matches!(files::get_body(db, id), Body::Absent);
        FileEdges { files: targets.into(), patterns: patterns.into(), is_present }
    })
}

/// The uncommon parts of a shard's references. Whole-project queries read these without visiting each file.
#[derive(Default, PartialEq)]
pub(super) struct ShardSummary {
    pub patterns: Vec<Pattern>,
    /// The files that could not be read, and so may reference anything.
    pub unreadable_files: Vec<FileId>,
    unscanned_paths: Vec<(FileId, Vec<ResPath>)>,
}

#[salsa::tracked]
fn summarize_shard(db: &dyn Db, shard: Shard) -> ShardSummary {
    let mut summary = ShardSummary::default();
    for (id, file) in resolve_path_references(db, shard).iter() {
        for reference in &file.references {
            if let Target::Pattern(pattern, _) = &reference.target {
                summary.patterns.push(pattern.clone());
            }
        }
        if !file.unscanned_paths.is_empty() {
            summary.unscanned_paths.push((id, file.unscanned_paths.clone()));
        }
        match (files::get_body(db, id), files::get_kind(db, id)) {
            // A sidecar references only its sheet, which its path gives.
            (_, FileKind::Atlas) => {}
            (Body::Unreadable, _) | (Body::Malformed, FileKind::Settings) => summary.unreadable_files.push(id),
            _ => {}
        }
    }
    summary
}

pub(super) fn list_shard_summaries(db: &dyn Db) -> impl Iterator<Item = &ShardSummary> {
    files::list_shards(db).iter().map(move |&shard| summarize_shard(db, shard))
}

/// Returns the paths outside the scan that each file references.
#[salsa::tracked]
pub fn collect_unscanned_paths(db: &dyn Db) -> BTreeMap<FileId, Vec<ResPath>> {
    list_shard_summaries(db).flat_map(|summary| &summary.unscanned_paths).cloned().collect()
}
