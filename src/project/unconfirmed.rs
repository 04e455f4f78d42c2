//! The files and frames that only open patterns keep, although nothing spells the text that would form them.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::base::{FileKind, Location, Pattern, ResPath};
use crate::db::names::{self, NameMatcher};
use crate::db::paths::{self, SpellingIndex, Target, is_number};
use crate::db::{Db, FileId, files, interfaces};

use crate::formats::atlas::NameKind;

/// A file that is probably dead, but that a computed path could name.
#[derive(Clone, Debug, Serialize)]
pub struct UnconfirmedFile {
    /// Its path.
    pub path: ResPath,
    /// In bytes.
    pub size: u64,
    /// The expression that keeps it.
    pub by: Location,
}

/// A frame that is probably dead, but that a computed name could be.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct UnconfirmedFrame {
    /// Its sidecar.
    pub atlas: ResPath,
    /// Its name.
    pub frame: String,
    /// The expression that keeps it.
    pub by: Location,
}

/// Whether every one of `parts` is a number, or is spelt in a file that `is_witness` accepts.
fn is_spelt(index: &SpellingIndex, parts: &[&str], is_witness: impl Fn(FileId) -> bool) -> bool {
    parts.iter().all(|part| is_number(part) || index.find_spellings(part).any(|spelling| is_witness(spelling.file)))
}

pub(super) fn find_unconfirmed_files(db: &dyn Db) -> Vec<UnconfirmedFile> {
    let reachability = paths::compute_reachability(db);
    let (mut open_patterns, mut closed_patterns) = (BTreeMap::<&Pattern, Location>::new(), FxHashSet::default());
    for id in files::list_source_files(db).filter(|&id| reachability.used.contains(id)) {
        for reference in paths::get_path_references(db, id) {
            match (&reference.target, &reference.computed) {
                (Target::Pattern(pattern, _), Some(path)) if reference.is_open() => {
                    let location = files::locate_span(db, path.value.sink.file, path.value.sink.span);
                    open_patterns
                        .entry(pattern)
                        .and_modify(|known| *known = location.clone().min(known.clone()))
                        .or_insert(location);
                }
                (Target::Pattern(pattern, _), _) => _ = closed_patterns.insert(pattern),
                _ => {}
            }
        }
    }
    open_patterns.retain(|pattern, _| !closed_patterns.contains(pattern));
    let all_matches = paths::match_patterns(db);
    let capture = |pattern: &Pattern, id| {
        let mut parts = pattern.capture(files::get_path(db, id).as_str()).unwrap_or_default();
        // An unknown start is the directory of the game.
        parts.drain(
            ..usize::from(pattern.prefix().is_empty() && pattern.segments()[1].starts_with('/')).min(parts.len()),
        );
        parts
    };
    let parts =
        open_patterns.keys().flat_map(|&pattern| all_matches[pattern].iter().flat_map(move |&id| capture(pattern, id)));
    let index = SpellingIndex::new(db, parts);
    let (mut confirmed_matches, mut pending) = (all_matches.clone(), Vec::new());
    for (&pattern, location) in &open_patterns {
        pending
            .extend(confirmed_matches.entry(pattern.clone()).or_default().drain(..).map(|id| (id, pattern, location)));
    }
    // A file that is itself unconfirmed confirms nothing, or a dead scene and its script would keep each other.
    let confirmed_files = loop {
        let confirmed_files = paths::find_used_files(db, &confirmed_matches);
        let pending_count = pending.len();
        let is_confirmed = |&mut (id, pattern, _): &mut (FileId, &Pattern, _)| {
            is_spelt(&index, &capture(pattern, id), |file| {
                file != id && (confirmed_files.contains(file) || !reachability.used.contains(file))
            })
        };
        for (id, pattern, _) in pending.extract_if(.., is_confirmed) {
            confirmed_matches.entry(pattern.clone()).or_default().push(id);
        }
        if pending.len() == pending_count {
            break confirmed_files;
        }
    };
    let mut pending: Vec<_> = pending.into_iter().map(|(id, _, location)| (id, location)).collect();
    let mut keepers = FxHashMap::default();
    pending.reverse();
    while let Some((id, location)) = pending.pop() {
        if !confirmed_files.contains(id) && !keepers.contains_key(&id) {
            keepers.insert(id, location);
            let targets = paths::get_path_references(db, id)
                .iter()
                .flat_map(|reference| paths::list_target_files(db, &reference.target));
            pending.extend(targets.map(|&target| (target, location)));
        }
    }
    let is_listed =
        |&id: &FileId| files::get_kind(db, id).is_movable() && files::get_status(db, id) == files::Status::Scanned;
    let mut ids: Vec<_> = keepers.keys().copied().filter(is_listed).collect();
    ids.sort_by_key(|&id| files::get_path(db, id));
    let describe = |(id, size): (&FileId, Option<u64>)| UnconfirmedFile {
        path: files::get_path(db, *id).clone(),
        size: size.unwrap_or_default(),
        by: keepers[id].clone(),
    };
    ids.iter().zip(files::get_sizes(db, &ids)).map(describe).collect()
}

pub(super) fn find_unconfirmed_frames(db: &dyn Db) -> Vec<UnconfirmedFrame> {
    let reachability = paths::compute_reachability(db);
    let is_atlas = |&id: &FileId| files::get_kind(db, id) == FileKind::Atlas && reachability.reachable.contains(id);
    let all_atlases: Vec<_> = files::list_source_files(db).filter(is_atlas).collect();
    let mut confirmed_frames = FxHashSet::default();
    let mut candidates = Vec::new();
    let mut visited_patterns = FxHashSet::default();
    for id in files::list_source_files(db) {
        for reference in names::list_name_references(db, id).filter(|reference| reference.kind == NameKind::Frame) {
            if !visited_patterns.insert((&reference.name, &reference.atlases)) {
                continue;
            }
            for &atlas in reference.atlases.ids().unwrap_or(&all_atlases) {
                let Some(frames) = interfaces::get_atlas_frames(db, atlas) else { continue };
                for name in reference
                    .name
                    .find_matches(frames, NameKind::Frame)
                    .map(|index| frames.names(NameKind::Frame)[index].as_str())
                {
                    match &reference.name {
                        NameMatcher::Pattern(pattern) => candidates.push((
                            atlas,
                            name,
                            pattern.capture(name).unwrap_or_default(),
                            (id, reference.span),
                        )),
                        _ => _ = confirmed_frames.insert((atlas, name)),
                    }
                }
            }
        }
    }
    // A node keeps its frame when a script replaces its atlas.
    for swap in &names::resolve_script_names(db).atlas_swaps {
        let is_old = |atlas: FileId| swap.old_atlases.ids().is_none_or(|ids| ids.contains(&atlas));
        let names: Vec<_> =
            confirmed_frames.iter().filter(|&&(atlas, _)| is_old(atlas)).map(|&(_, name)| name).collect();
        for &atlas in swap.new_atlases.ids().unwrap_or(&all_atlases) {
            confirmed_frames.extend(names.iter().map(|&name| (atlas, name)));
        }
    }
    let index =
        SpellingIndex::new(db, candidates.iter().flat_map(|(_, name, parts, _)| parts.iter().chain([name])).copied());
    for (atlas, name, parts, _) in &candidates {
        if is_spelt(&index, parts, |id| id != *atlas) || is_spelt(&index, &[name], |id| id != *atlas) {
            confirmed_frames.insert((*atlas, name));
        }
    }
    let mut frames = Vec::new();
    for (atlas, name, _, (id, span)) in candidates {
        if reachability.reachable.contains(atlas) && !confirmed_frames.contains(&(atlas, name)) {
            frames.push(UnconfirmedFrame {
                atlas: files::get_path(db, atlas).clone(),
                frame: name.to_owned(),
                by: files::locate_span(db, id, span),
            });
        }
    }
    frames.sort();
    frames.dedup_by(|a, b| (&a.atlas, &a.frame) == (&b.atlas, &b.frame));
    frames
}
