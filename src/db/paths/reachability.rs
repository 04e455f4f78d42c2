//! Reachability. It is one query with a loop, since instancing has cycles and chains thousands deep.

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::edges::{Graph, build_edges, list_shard_summaries};
use super::patterns::match_patterns;
use crate::base::{FileKind, Pattern, names};
use crate::db::config;
use crate::db::files::{self, Db, FileId};
use crate::fs::scan::ScanBoundary;

#[derive(PartialEq)]
struct Roots {
    /// The files that the game ships whatever its scenes reference.
    shipped_files: Vec<FileId>,
    /// What the `keep` setting matches.
    kept_files: Vec<FileId>,
}

#[salsa::tracked]
fn collect_roots(db: &dyn Db) -> Roots {
    let table = files::get_file_table(db);
    let mut shipped_files: Vec<_> =
        [names::PROJECT, names::SETTINGS].iter().filter_map(|path| table.find_file(path)).collect();
    let plugins = config::get_project_file(db).enabled_plugins.iter().map(|id| format!("{}/{id}", names::PLUGINS));
    for directory in [names::VENDOR.to_owned()].into_iter().chain(plugins) {
        shipped_files.extend(table.list_beneath_through_links(&directory).into_iter().map(|(_, id)| id));
    }
    let keep = &config::get_settings(db).keep;
    let mut prefixes: Vec<_> = keep.prefixes().collect();
    prefixes.sort_unstable();
    prefixes.dedup_by(|prefix, previous| prefix.starts_with(*previous));
    let mut kept_files = Vec::new();
    for &id in prefixes.into_iter().flat_map(|prefix| table.list_with_prefix(prefix)) {
        if keep.matches_self_or_ancestor(table.path(id).as_str()) {
            kept_files.push(id);
        }
    }
    Roots { shipped_files, kept_files }
}

/// A set of files. Equal sets compare equal, whatever the number of ids in the project.
#[derive(Clone, PartialEq)]
pub struct FileSet(FixedBitSet);

impl FileSet {
    pub fn contains(&self, id: FileId) -> bool {
        self.0.contains(id.index())
    }

    pub fn bits(&self) -> &FixedBitSet {
        &self.0
    }
}

/// Each set includes the one before it.
#[derive(PartialEq)]
pub struct Reachability {
    pub reachable: FileSet,
    /// Also what is kept, or possibly referenced by a reachable file.
    pub used: FileSet,
    /// Also the unreachable scenes, scripts and maps, and what they reference.
    pub referenced: FileSet,
    /// Whether a file or directory could not be read, so that nothing can be called unused.
    pub is_incomplete: bool,
    /// Sorted.
    unreadable_files: Vec<FileId>,
}

impl Reachability {
    /// Whether the diagnostics of the file `id` are reported.
    pub fn is_checked(&self, checks_all: bool, id: FileId) -> bool {
        let checked_files = if checks_all { &self.referenced } else { &self.reachable };
        checked_files.contains(id) || self.unreadable_files.binary_search(&id).is_ok()
    }
}

#[salsa::tracked]
pub fn compute_reachability(db: &dyn Db) -> Reachability {
    let (roots, mut traversal) = (collect_roots(db), Traversal::new(db, match_patterns(db), |_, _| {}));
    traversal.visit(&roots.shipped_files);
    let reachable = traversal.get_visited_files();
    traversal.follow_weak_edges();
    traversal.visit(&roots.kept_files);
    let used = traversal.get_visited_files();
    let mut unreachable_sources = Vec::new();
    for (id, edges) in traversal.graph.iter() {
        // A sidecar that nothing references is not a use of its sheet.
        if !used.contains(id) && edges.is_present && files::get_kind(db, id) != FileKind::Atlas {
            unreachable_sources.push(id);
        }
    }
    traversal.visit(&unreachable_sources);

    let mut unreadable_files: Vec<_> =
        list_shard_summaries(db).flat_map(|summary| &summary.unreadable_files).copied().collect();
    unreadable_files.sort_unstable();
    let mut boundaries = files::get_scan_limits(db).boundaries.values();
    let is_incomplete =
        !unreadable_files.is_empty() || boundaries.any(|boundary| matches!(boundary, ScanBoundary::Unreadable(_)));
    Reachability { reachable, used, referenced: traversal.get_visited_files(), is_incomplete, unreadable_files }
}

/// Returns the used files if patterns have these `matches`, with those that any data file names: the game may load
/// one in a way that cannot be seen.
pub fn find_used_files(db: &dyn Db, matches: &FxHashMap<Pattern, Vec<FileId>>) -> FileSet {
    let (roots, mut traversal) = (collect_roots(db), Traversal::new(db, matches, |_, _| {}));
    traversal.follow_weak_edges();
    traversal.visit(&roots.shipped_files);
    traversal.visit(&roots.kept_files);
    let data_files: Vec<_> =
        files::list_source_files(db).filter(|&id| files::get_kind(db, id) == FileKind::Data).collect();
    traversal.visit(&data_files);
    traversal.get_visited_files()
}

/// Returns the files of a shortest chain of references from the main scene, or else from another root, to `goal`.
pub fn find_shortest_chain(db: &dyn Db, goal: FileId) -> Vec<FileId> {
    let mut parents = FxHashMap::default();
    let (roots, main_scene) = (collect_roots(db), config::find_main_scene(db).filter(|&id| id != goal));
    let mut traversal = Traversal::new(db, match_patterns(db), |parent, child| _ = parents.insert(child, parent));
    traversal.visit(main_scene.as_slice());
    traversal.visit(&roots.shipped_files);
    traversal.follow_weak_edges();
    traversal.visit(&roots.kept_files);
    let mut chain: Vec<_> = std::iter::successors(Some(goal), |id| parents.get(id).copied()).collect();
    chain.reverse();
    chain
}

/// A breadth-first walk that calls `on_edge` for the first edge into each file.
struct Traversal<'db, F> {
    graph: Graph<'db>,
    matches: &'db FxHashMap<Pattern, Vec<FileId>>,
    visited_files: FixedBitSet,
    visited_patterns: FxHashSet<&'db Pattern>,
    queue: Vec<FileId>,
    /// The weak edges that have been met; `None` once they are followed like any other.
    deferred_edges: Option<Vec<(FileId, &'db Pattern)>>,
    on_edge: F,
}

impl<'db, F: FnMut(FileId, FileId)> Traversal<'db, F> {
    fn new(db: &'db dyn Db, matches: &'db FxHashMap<Pattern, Vec<FileId>>, on_edge: F) -> Self {
        Self {
            graph: Graph::new(db, build_edges),
            matches,
            visited_files: FixedBitSet::new(),
            visited_patterns: FxHashSet::default(),
            queue: Vec::new(),
            deferred_edges: Some(Vec::new()),
            on_edge,
        }
    }

    fn get_visited_files(&self) -> FileSet {
        let length = self.visited_files.maximum().map_or(0, |index| index + 1);
        FileSet(FixedBitSet::with_capacity_and_blocks(length, self.visited_files.as_slice().iter().copied()))
    }

    /// Returns whether `id` is new.
    fn mark_visited(&mut self, id: FileId) -> bool {
        if id.index() >= self.visited_files.len() {
            self.visited_files.grow(2 * (id.index() + 1));
        }
        !self.visited_files.put(id.index())
    }

    fn visit(&mut self, roots: &[FileId]) {
        for &id in roots {
            if self.mark_visited(id) {
                self.queue.push(id);
            }
        }
        while !self.queue.is_empty() {
            for id in std::mem::take(&mut self.queue) {
                let Some(edges) = self.graph.get(id) else { continue };
                self.follow_edges(id, &edges.files);
                for edge in &edges.patterns {
                    match &mut self.deferred_edges {
                        Some(deferred_edges) if edge.is_weak => deferred_edges.push((id, &edge.pattern)),
                        _ => self.follow_pattern(id, &edge.pattern),
                    }
                }
            }
        }
    }

    fn follow_weak_edges(&mut self) {
        for (id, pattern) in self.deferred_edges.take().unwrap_or_default() {
            self.follow_pattern(id, pattern);
        }
        self.visit(&[]);
    }

    fn follow_pattern(&mut self, parent: FileId, pattern: &'db Pattern) {
        if self.visited_patterns.insert(pattern) {
            self.follow_edges(parent, &self.matches[pattern]);
        }
    }

    fn follow_edges(&mut self, parent: FileId, children: &[FileId]) {
        for &child in children {
            if self.mark_visited(child) {
                (self.on_edge)(parent, child);
                if self.graph.has_file(child) {
                    self.queue.push(child);
                }
            }
        }
    }
}
