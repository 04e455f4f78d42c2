//! Follows the steps of the engine's export. Where that would abort, it records a blocker and goes on.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use super::play_calls::scan_play_calls;
use crate::base::path::{self, SCHEME};
use crate::base::{FileKind, Name, ResPath, Span, names};
use crate::db::files::{self, Db, FileId, FileTable};
use crate::db::{config, engine, moves, scenes};
use crate::formats::anchor::AnchoredSpan;
use crate::formats::engine::EngineFeature;
use crate::formats::path_literal::{PathLiteral, Role};
use crate::formats::scene::Scene;
use crate::formats::source::Body;

/// A location at which the export aborts.
#[derive(Clone, Debug, PartialEq)]
pub struct Blocker {
    /// `None` for the whole file.
    pub span: Option<AnchoredSpan>,
    pub cause: BlockCause,
}

#[derive(Clone, Debug, PartialEq)]
pub enum BlockCause {
    /// The export cannot read or parse the file.
    InvalidFile,
    /// A prop, an attachment, an instance or a sidecar's sheet is not a file.
    NotAFile(Name),
    /// An entry of `export.include` is not a file.
    Include { text: Name, is_generated: bool },
    /// The text after `play(` is not a file.
    PlayCall(Name),
    /// The export does not find a path without `res://`, which leads to `target` at run time.
    RelativePath { text: Name, target: ResPath },
}

/// Files under the paths that the export copies them to.
#[derive(Clone, Default, PartialEq)]
pub struct ShippedFiles {
    scanned_ids: FixedBitSet,
    /// A path through a link ships the file only under that path.
    unscanned_paths: FxHashSet<ResPath>,
}

impl ShippedFiles {
    /// Adds the file at `path`, if there is one.
    pub(super) fn insert(&mut self, table: &FileTable, path: &str) -> Option<FileId> {
        if let Some(id) = table.find_scanned_file(path) {
            self.scanned_ids.grow_and_insert(id.index());
            return Some(id);
        }
        let id = table.find_file(path).or_else(|| table.get_id(path).filter(|&id| table.is_present(id)))?;
        self.unscanned_paths.insert(ResPath::new(path));
        Some(id)
    }

    pub(super) fn contains_scanned(&self, id: FileId) -> bool {
        self.scanned_ids.contains(id.index())
    }

    pub(super) fn contains_unscanned(&self, path: &ResPath) -> bool {
        self.unscanned_paths.contains(path)
    }
}

#[derive(Default, PartialEq)]
pub struct Export {
    /// What ships without the generated entries of `export.include`.
    pub(super) shipped_files: ShippedFiles,
    pub blockers: BTreeMap<FileId, Vec<Blocker>>,
    /// Whether a file that decides what ships does not parse.
    pub is_incomplete: bool,
}

#[salsa::tracked]
pub fn simulate_export(db: &dyn Db) -> Export {
    let table = files::get_file_table(db);
    let mut exporter = Exporter {
        db,
        table,
        export: Export::default(),
        pending_scenes: Vec::new(),
        visited_scenes: FxHashSet::default(),
        scanned_scripts: FxHashSet::default(),
    };
    exporter.export.shipped_files.scanned_ids.grow(table.len());
    match exporter.export.shipped_files.insert(table, names::PROJECT) {
        Some(id) => exporter.ship_project(id),
        None => exporter.export.is_incomplete = true,
    }
    while let Some(id) = exporter.pending_scenes.pop() {
        exporter.ship_scene(id);
    }
    exporter.export
}

/// Returns the files that the entry `text` of `export.include` was meant to ship; none if they are not all known.
pub fn expand_include_entry(db: &dyn Db, text: &str) -> Vec<ResPath> {
    let table = files::get_file_table(db);
    let Some(path) = ResPath::parse(text).ok().filter(|path| !path.as_str().is_empty()) else { return Vec::new() };
    if table.find_file(path.as_str()).is_some() {
        return vec![path];
    }
    let limits = files::get_scan_limits(db);
    if limits.skips_directory(path.as_str()) || limits.list_boundaries_in(path.as_str()).next().is_some() {
        return Vec::new();
    }
    let mut paths: Vec<_> =
        table.list_beneath_through_links(path.as_str()).into_iter().map(|(path, _)| path.clone()).collect();
    // A file that has left the directory since the last reimport was meant too.
    for (old_path, new_path) in &moves::detect_moves(db).moves.files {
        if path::strip_directory(old_path.as_str(), path.as_str()).is_some() {
            paths.push(new_path.clone());
        }
    }
    paths.sort_unstable();
    paths.dedup();
    paths
}

struct Exporter<'db> {
    db: &'db dyn Db,
    table: &'db FileTable,
    export: Export,
    pending_scenes: Vec<FileId>,
    visited_scenes: FxHashSet<FileId>,
    /// Each script with the directory of a scene that attaches it, from which its relative paths start.
    scanned_scripts: FxHashSet<(FileId, &'db str)>,
}

impl<'db> Exporter<'db> {
    fn block(&mut self, id: FileId, span: impl Into<Option<AnchoredSpan>>, cause: BlockCause) {
        self.export.blockers.entry(id).or_default().push(Blocker { span: span.into(), cause });
    }

    fn block_invalid_file(&mut self, id: FileId) {
        self.export.is_incomplete = true;
        self.block(id, None, BlockCause::InvalidFile);
    }

    /// Ships the file that `text` leads to from the directory `base`.
    fn ship_file(&mut self, text: &str, base: &str) -> Option<FileId> {
        let path = path::resolve(text, base).ok().filter(|_| !text.ends_with('/'))?;
        self.export.shipped_files.insert(self.table, &path)
    }

    /// Whether `text` leads outside the scan and was never looked up, so that a file may be there.
    fn is_unknown(&self, text: &str, base: &str) -> bool {
        path::resolve(text, base).is_ok_and(|path| {
            files::get_scan_limits(self.db).skips_file(&path) && files::get_unscanned_entry(self.db, &path).is_none()
        })
    }

    fn ship_project(&mut self, id: FileId) {
        let db = self.db;
        let (Body::Project(project_file), Some(facts)) = (files::get_body(db, id), files::get_facts(db, id)) else {
            return self.block_invalid_file(id);
        };
        if let Some(literal) = facts.path_literals.iter().find(|literal| literal.role == Role::Scene) {
            self.follow_scene(id, literal.span, &project_file.main_scene, config::find_main_scene(db));
        }
        for entry in &project_file.include_entries {
            let path = path::resolve(&entry.path, "").ok();
            let path = path.filter(|_| !entry.path.starts_with(SCHEME) && !entry.path.ends_with('/'));
            let file = match path {
                Some(path) if entry.is_generated => self.table.find_file(&path),
                Some(path) => self.export.shipped_files.insert(self.table, &path),
                None => None,
            };
            if file.is_none() && !(entry.is_generated && self.is_unknown(&entry.path, "")) {
                let cause = BlockCause::Include { text: entry.path.clone(), is_generated: entry.is_generated };
                self.block(id, entry.span, cause);
                if !entry.is_generated {
                    for path in expand_include_entry(db, &entry.path) {
                        self.ship_file(path.as_str(), "");
                    }
                }
            }
        }
        let mut directories = vec![names::VENDOR.to_owned()];
        if !project_file.enabled_plugins.is_empty()
            && engine::get_engine_version(db).has_feature(EngineFeature::Plugins)
        {
            directories.extend(project_file.enabled_plugins.iter().map(|id| format!("{}/{id}", names::PLUGINS)));
        }
        for directory in directories {
            for (path, _) in self.table.list_beneath_through_links(&directory) {
                self.export.shipped_files.insert(self.table, path.as_str());
            }
        }
    }

    /// Ships and queues the scene that `text` in the file `host` names. `target` is what the running game loads.
    fn follow_scene(&mut self, host: FileId, span: AnchoredSpan, text: &str, target: Option<FileId>) {
        let starts_at_root = text.starts_with(SCHEME)
            || engine::get_engine_version(self.db).has_feature(EngineFeature::RootRelativeInstanceExport);
        let shipped_scene = starts_at_root.then(|| self.ship_file(text, "")).flatten();
        if let Some(scene) = self.ensure_shipped(host, span, text, shipped_scene, target)
            && self.visited_scenes.insert(scene)
        {
            self.pending_scenes.push(scene);
        }
    }

    /// Returns `shipped_file`. If the export found none, blocks and goes on with `target`, as it will after the fix.
    fn ensure_shipped(
        &mut self,
        host: FileId,
        span: AnchoredSpan,
        text: &str,
        shipped_file: Option<FileId>,
        target: Option<FileId>,
    ) -> Option<FileId> {
        if shipped_file.is_some() {
            return shipped_file;
        }
        let Some(target) = target.filter(|&id| self.table.is_present(id) && !text.starts_with(SCHEME)) else {
            self.block(host, span, BlockCause::NotAFile(text.into()));
            return None;
        };
        let target = self.table.path(target);
        self.block(host, span, BlockCause::RelativePath { text: text.into(), target: target.clone() });
        self.ship_file(target.as_str(), "")
    }

    fn ship_scene(&mut self, id: FileId) {
        let db = self.db;
        let (Body::Scene(scene), Some(facts)) = (files::get_body(db, id), files::get_facts(db, id)) else {
            return self.block_invalid_file(id);
        };
        self.ship_node_files(id, scene, &facts.path_literals);
        let mut previous_path = None;
        for instance in &scene.instances {
            // Runs of one scene are common, and need one lookup.
            if previous_path == Some(&instance.scene_path) {
                continue;
            }
            let blocker_count = self.export.blockers.get(&id).map(Vec::len);
            let target = scenes::find_instanced_scene(db, id, instance);
            self.follow_scene(id, instance.scene_span, &instance.scene_path, target);
            let is_blocked = self.export.blockers.get(&id).map(Vec::len) != blocker_count;
            previous_path = (!is_blocked).then_some(&instance.scene_path);
        }
    }

    fn ship_node_files(&mut self, id: FileId, scene: &Scene, literals: &[PathLiteral]) {
        let directory = path::directory(self.table.path(id).as_str());
        for literal in scene.list_top_level_literals(literals) {
            let text = &*literal.text;
            if literal.role == Role::Script {
                let shipped_script = self.ship_file(text, directory);
                let target = shipped_script.or_else(|| scenes::find_attached_script(self.db, text));
                if let Some(script) = self.ensure_shipped(id, literal.span, text, shipped_script, target) {
                    self.ship_played_files(script, directory);
                }
            } else if let Some(prop_path) = text.strip_prefix(path::SCHEME) {
                match self.ship_file(text, "") {
                    None => self.block(id, literal.span, BlockCause::NotAFile(text.into())),
                    Some(file) if self.table.kind(file) == FileKind::Atlas => {
                        let sheet_path = FileKind::get_sheet_path(prop_path).unwrap_or_default();
                        if self.ship_file(&sheet_path, "").is_none() {
                            self.block(file, None, BlockCause::NotAFile(format!("{SCHEME}{sheet_path}").into()));
                        }
                    }
                    Some(_) => {}
                }
            }
        }
    }

    fn ship_played_files(&mut self, script: FileId, scene_directory: &'db str) {
        if !self.scanned_scripts.insert((script, scene_directory)) {
            return;
        }
        let content = files::get_content(self.db, script);
        let facts = files::get_facts(self.db, script);
        if facts.is_some_and(|facts| facts.has_invalid_bytes || facts.body == Body::Unreadable) {
            self.block(script, None, BlockCause::InvalidFile);
        }
        for span in scan_play_calls(content.text()) {
            let text = &content.text()[Span { start: span.start + 1, end: span.end - 1 }.range()];
            if self.ship_file(text, scene_directory).is_none() && !self.is_unknown(text, scene_directory) {
                self.block(script, AnchoredSpan::from(span), BlockCause::PlayCall(text.into()));
            }
        }
    }
}
