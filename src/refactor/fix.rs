//! `pite fix`: the safe fixes of all diagnostics, as one change.

use std::collections::BTreeMap;

use super::reimport::build_change;
use crate::base::{Applicability, Code, Edit, Error, FileEdits, ResPath, Result, compose_edits, names};
use crate::change::{Plan, SourceChange};
use crate::db::{Db, config, export, files, moves, paths};
use crate::formats::export_list::set_generated_entries;
use crate::formats::text::{Content, Text};
use crate::project::Project;

impl Plan {
    /// Plans every fix that cannot change what the user meant, including those that the first fixes uncover.
    ///
    /// If `project` was opened with [`Options::export`](crate::Options::export), it also clears what blocks the
    /// export, and brings the generated entries of `export.include` up to date.
    pub fn fix(project: &mut Project) -> Result<Self> {
        let mut fixer = Fixer { project, drafts: BTreeMap::new() };
        let move_edits = fixer.collect_move_edits();
        fixer.apply_in_memory(move_edits.as_ref().unwrap_or(&FileEdits::new()));
        // A repaired reference can make more files reachable. Each round removes its diagnostics, so this ends.
        let mut applied_rounds = Vec::new();
        loop {
            let edits = fixer.collect_safe_edits(move_edits.is_some());
            if applied_rounds.contains(&edits) || !fixer.apply_in_memory(&edits) {
                break;
            }
            applied_rounds.push(edits);
        }
        if let Some(edits) = fixer.update_export_list() {
            fixer.apply_in_memory(&[(ResPath::new(names::PROJECT), edits)].into());
        }
        let change = fixer.finish()?;
        Self::new(project, change)
    }

    /// Gives `project` the rewritten texts as unsaved ones, so that a check shows what the plan would leave.
    pub fn apply_edits_in_memory(&self, project: &mut Project) {
        for rewrite in &self.rewrites {
            project
                .host
                .set_unsaved_text(rewrite.write.origin.clone(), Some(Text::decode(rewrite.write.bytes.clone())));
        }
    }
}

/// A file that has been edited in memory.
struct Draft {
    original_text: Text,
    /// The unsaved text to put back.
    unsaved_text: Option<Text>,
    /// The edits of all rounds, against `original_text`.
    edits: Vec<Edit>,
}

struct Fixer<'a> {
    project: &'a mut Project,
    drafts: BTreeMap<ResPath, Draft>,
}

impl Fixer<'_> {
    /// Returns the edits that follow moved files, in unreachable files too; `None` if only a reimport can follow them.
    fn collect_move_edits(&mut self) -> Option<FileEdits> {
        let db = self.project.host.get_database();
        let detected = moves::detect_moves(db);
        if detected.moves.is_empty() {
            return Some(FileEdits::new());
        }
        // The manifest stays as it is, so a reimport would repair a reference to a reused path a second time.
        let reuses_path = detected.moves.files.values().any(|path| detected.moves.files.contains_key(path));
        if reuses_path || !detected.partner_moves.is_empty() {
            return None;
        }
        let mut file_edits = build_change(db, detected).edits;
        for edits in file_edits.values_mut() {
            edits.sort();
            edits.dedup();
        }
        Some(file_edits)
    }

    /// Returns the edits of each diagnostic's safe fix. One that touches an earlier one waits for the next round.
    fn collect_safe_edits(&mut self, follows_moves: bool) -> FileEdits {
        let lists = self.project.host.list_diagnostics();
        let mut diagnostics: Vec<_> =
            lists.iter().flat_map(|list| list.iter()).filter(|diagnostic| !diagnostic.fixes.is_empty()).collect();
        diagnostics.retain(|diagnostic| follows_moves || diagnostic.code != Code::MovedAsset);
        diagnostics.sort();
        let mut accepted_edits: BTreeMap<&ResPath, BTreeMap<u32, &Edit>> = BTreeMap::new();
        for diagnostic in diagnostics {
            let Some(fix) = diagnostic.fixes.iter().find(|fix| fix.applicability == Applicability::Safe) else {
                continue;
            };
            let list_edits = || fix.edits.iter().flat_map(|(path, edits)| edits.iter().map(move |edit| (path, edit)));
            let has_conflict = list_edits().any(|(path, edit)| {
                let nearest = accepted_edits.get(path).and_then(|edits| edits.range(..=edit.span.end).next_back());
                nearest.is_some_and(|(_, &other)| other.span.end >= edit.span.start && other != edit)
            });
            if !has_conflict {
                for (path, edit) in list_edits() {
                    accepted_edits.entry(path).or_default().insert(edit.span.start, edit);
                }
            }
        }
        accepted_edits.into_iter().map(|(path, edits)| (path.clone(), edits.into_values().cloned().collect())).collect()
    }

    /// Returns whether any text changed.
    fn apply_in_memory(&mut self, file_edits: &FileEdits) -> bool {
        let mut is_changed = false;
        for (path, edits) in file_edits {
            let Some(text) = self.get_writable_text(path) else { continue };
            let Some(bytes) = text.encode_with_edits(edits).filter(|bytes| bytes != text.original_bytes()) else {
                continue;
            };
            let unsaved_text = self.project.host.set_unsaved_text(path.clone(), Some(Text::decode(bytes)));
            let create_draft = || Draft { original_text: text.clone(), unsaved_text, edits: Vec::new() };
            let draft = self.drafts.entry(path.clone()).or_insert_with(create_draft);
            draft.edits = compose_edits(&draft.edits, text.as_str(), edits);
            is_changed = true;
        }
        is_changed
    }

    fn get_writable_text(&self, path: &ResPath) -> Option<Text> {
        let db = self.project.host.get_partial_database();
        let id = files::get_file_table(db).get_id(path.as_str())?;
        match files::get_content(db, id) {
            Content::Text(text) if files::get_status(db, id) != files::Status::Linked => Some(text.clone()),
            _ => None,
        }
    }

    /// Returns the edits to `pite.toml`; `None` if the export is not checked, or its content is not known.
    fn update_export_list(&mut self) -> Option<Vec<Edit>> {
        let text = self.get_writable_text(&ResPath::new(names::PROJECT))?;
        let db = self.project.host.get_database();
        if !db.context().checks_export || export::simulate_export(db).is_incomplete {
            return None;
        }
        let mut entries: Vec<_> = export::list_required_entries(db).iter().map(ResPath::as_str).collect();
        // A file that cannot be read may use any of the old entries.
        if paths::compute_reachability(db).is_incomplete {
            let old_entries = config::get_project_file(db).include_entries.iter();
            let old_paths = old_entries.filter(|entry| entry.is_generated).map(|entry| entry.path.as_str());
            entries.extend(old_paths.filter(|path| files::find_file(db, path).is_some()));
            entries.sort_unstable();
            entries.dedup();
        }
        set_generated_entries(text.as_str(), &entries)
    }

    /// Puts the project's texts back, and returns the edits.
    fn finish(mut self) -> Result<SourceChange> {
        let (mut change, mut modified_path) = (SourceChange::default(), None);
        for (path, draft) in std::mem::take(&mut self.drafts) {
            self.project.host.set_unsaved_text(path.clone(), draft.unsaved_text);
            if self.get_writable_text(&path) != Some(draft.original_text) {
                modified_path = Some(path.clone());
            }
            change.add_edits(&path, draft.edits);
        }
        modified_path.map_or(Ok(change), |path| Err(Error::ConcurrentModification(path)))
    }
}
