//! Which frames and animations nothing uses.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::reference::{AtlasSet, NameMatcher};
use super::resolver::resolve_name_references;
use super::scripts::resolve_script_names;
use crate::base::FileKind;
use crate::db::files::{self, Db, FileId, Shard};
use crate::db::interfaces;
use crate::formats::atlas::{AtlasFrames, NameKind};

/// A shard's name references without their spans.
#[derive(Default, PartialEq)]
struct ShardUses {
    /// An atlas, and the index of one of its names.
    resolved: Vec<(FileId, NameKind, u32)>,
    unresolved: Vec<(NameKind, NameMatcher)>,
}

#[salsa::tracked]
fn collect_used_names(db: &dyn Db, shard: Shard) -> ShardUses {
    let mut uses = ShardUses::default();
    for reference in resolve_name_references(db, shard).values().flatten() {
        let (kind, name) = (reference.kind, &reference.name);
        let Some(atlases) = reference.atlases.ids() else {
            uses.unresolved.push((kind, name.clone()));
            continue;
        };
        for &atlas in atlases {
            if let Some(frames) = interfaces::get_atlas_frames(db, atlas) {
                uses.resolved.extend(name.find_matches(frames, kind).map(|index| (atlas, kind, index as u32)));
            }
        }
    }
    uses
}

/// Returns the kind and index of each unused name of each valid atlas, whether the atlas is reachable or not.
#[salsa::tracked]
pub fn find_unused_names(db: &dyn Db) -> BTreeMap<FileId, Vec<(NameKind, usize)>> {
    let mut usage = NameUsage::new(db);
    for &shard in files::list_shards(db) {
        let uses = collect_used_names(db, shard);
        for &(atlas, kind, index) in &uses.resolved {
            usage.mark_index(atlas, kind, index as usize);
        }
        for (kind, name) in &uses.unresolved {
            usage.mark_name(&AtlasSet::Any, *kind, name);
        }
    }
    let script_names = resolve_script_names(db);
    for reference in script_names.references.values().flatten() {
        usage.mark_name(&reference.atlases, reference.kind, &reference.name);
    }
    let swapped_names: Vec<_> =
        script_names.atlas_swaps.iter().map(|swap| usage.list_used_names(&swap.old_atlases)).collect();
    for (swap, names) in script_names.atlas_swaps.iter().zip(&swapped_names) {
        for (kind, name) in names {
            usage.mark_name(&swap.new_atlases, *kind, name);
        }
    }
    let mut unused_names = BTreeMap::new();
    for (atlas, (_, used_indexes)) in usage.atlases {
        let list_unused = |kind: NameKind| used_indexes[kind as usize].zeroes().map(move |index| (kind, index));
        let names: Vec<_> = NameKind::ALL.into_iter().flat_map(list_unused).collect();
        if !names.is_empty() {
            unused_names.insert(atlas, names);
        }
    }
    unused_names
}

struct NameUsage<'db> {
    /// For each valid atlas, the indexes of its used names, by kind.
    atlases: FxHashMap<FileId, (&'db AtlasFrames, [FixedBitSet; 2])>,
    /// What has been marked, since many references are equal.
    marked_names: FxHashSet<(AtlasSet, NameKind, NameMatcher)>,
}

impl<'db> NameUsage<'db> {
    fn new(db: &'db dyn Db) -> Self {
        let mut atlases = FxHashMap::default();
        for id in files::list_source_files(db).filter(|&id| files::get_kind(db, id) == FileKind::Atlas) {
            if let Some(frames) = interfaces::get_atlas_frames(db, id) {
                atlases.insert(
                    id,
                    (frames, NameKind::ALL.map(|kind| FixedBitSet::with_capacity(frames.names(kind).len()))),
                );
            }
        }
        Self { atlases, marked_names: FxHashSet::default() }
    }

    fn mark_index(&mut self, atlas: FileId, kind: NameKind, index: usize) {
        if let Some((_, used_indexes)) = self.atlases.get_mut(&atlas) {
            used_indexes[kind as usize].insert(index);
        }
    }

    fn mark_name(&mut self, atlases: &AtlasSet, kind: NameKind, name: &NameMatcher) {
        if !self.marked_names.insert((atlases.clone(), kind, name.clone())) {
            return;
        }
        let mark = |(frames, used_indexes): &mut (&AtlasFrames, [FixedBitSet; 2])| {
            let used_indexes = &mut used_indexes[kind as usize];
            if !used_indexes.is_full() {
                used_indexes.extend(name.find_matches(frames, kind));
            }
        };
        let Some(ids) = atlases.ids() else { return self.atlases.values_mut().for_each(mark) };
        for id in ids {
            if let Some(atlas) = self.atlases.get_mut(id) {
                mark(atlas);
            }
        }
    }

    fn list_used_names(&self, atlases: &AtlasSet) -> Vec<(NameKind, NameMatcher)> {
        let mut names = Vec::new();
        for (frames, used_indexes) in atlases.ids().into_iter().flatten().filter_map(|id| self.atlases.get(id)) {
            for kind in NameKind::ALL {
                for index in used_indexes[kind as usize].ones() {
                    names.push((kind, NameMatcher::Exact(frames.names(kind)[index].clone())));
                }
            }
        }
        names
    }
}
