//! `reimport`: imports what is new or changed, and repairs the references to what has moved.

use super::pack::{Overwrite, has_stale_sheets, rebuild_sheets};
use super::repair::repair_references;
use super::scope::list_unscanned_sources;
use super::{data_files, refresh, unresolved};
use crate::base::{FileKind, Result, Span};
use crate::change::{Plan, SourceChange};
use crate::db::moves::{DetectedMoves, Moves, detect_moves, load_import_state};
use crate::db::paths::{self, Target};
use crate::db::{Database, FileId, files};
use crate::formats::loose;
use crate::formats::path_literal::Role;
use crate::project::Project;

impl Plan {
    /// Imports new and changed assets, updates the manifest, and repairs references to files that have moved.
    /// It also rebuilds each packed sheet whose source has changed, unless the sheet was edited by hand.
    pub fn reimport(project: &mut Project) -> Result<Self> {
        Self::reimport_with(project, Overwrite::Never)
    }

    /// Like [`reimport`](Self::reimport), with a choice about sheets that were edited by hand.
    pub fn reimport_with(project: &mut Project, overwrite: Overwrite) -> Result<Self> {
        let host = &mut project.host;
        // Most runs find no move, and then no scene or script needs parsing.
        let has_moves = *detect_moves(host.get_partial_database()) != DetectedMoves::default();
        let db = if !has_moves && !has_stale_sheets(host.get_partial_database()) {
            host.get_partial_database()
        } else {
            let unscanned_sources = list_unscanned_sources(host.get_partial_database(), &[]);
            host.get_database_with_paths(&unscanned_sources)
        };
        let detected = detect_moves(db);
        let mut change = build_change(db, detected);
        let rebuilds = rebuild_sheets(db, &detected.moves, overwrite, &mut change);
        let mut plan = Self::validate_change(db, change)?;
        if !detected.moves.is_empty() {
            plan.outcome.in_data_files = data_files::stale_paths(db, &detected.moves);
        }
        let deferred = unresolved::report_unresolved_moves(db, detected, &mut plan.outcome);
        let validated_assets = refresh::refresh_records(db, &mut plan, &deferred, rebuilds)?;
        host.mark_as_validated(&validated_assets);
        Ok(plan)
    }
}

/// Returns the change that completes the `detected` moves. It rewrites no reference that still works.
pub(super) fn build_change(db: &Database, detected: &DetectedMoves) -> SourceChange {
    let mut change = repair_references(db, &detected.moves);
    change.moves.clone_from(&detected.partner_moves);
    change.repaired_files.clone_from(&load_import_state(db).repaired_files);
    let mut is_repair_needed = !change.moves.is_empty();
    for (path, edits) in &mut change.edits {
        let Some(host) = files::find_file(db, path.as_str()) else { continue };
        let working_spans = list_working_references(db, host, &detected.moves, change.repaired_files.contains(path));
        edits.retain(|edit| !is_in_any_span(&working_spans, edit.span));
        is_repair_needed = is_repair_needed || edits_code(db, host, edits.iter().map(|edit| edit.span));
    }
    // A checkout can move files whose old paths remain only in comments.
    if !is_repair_needed {
        change.edits.clear();
    }
    change
}

/// Returns the spans, sorted, of the references in `host` that already reach the right file.
fn list_working_references(db: &Database, host: FileId, moves: &Moves, is_repaired: bool) -> Vec<Span> {
    let table = files::get_file_table(db);
    let (mut working_spans, mut broken_spans) = (Vec::new(), Vec::new());
    // A sidecar reaches its sheet by its own name, so its `texture` may be stale although that works.
    for reference in paths::get_path_references(db, host).iter().filter(|reference| reference.role != Role::Sheet) {
        let is_working = matches!(reference.target, Target::File(id) if table.is_present(id) && {
            let path = table.path(id);
            !moves.files.contains_key(path) || (is_repaired && moves.has_destination(path.as_str()))
        });
        let spans = if is_working { &mut working_spans } else { &mut broken_spans };
        spans.push(files::resolve_span(db, host, reference.span));
    }
    // One expression can form several paths.
    broken_spans.sort_unstable();
    working_spans.retain(|span| broken_spans.binary_search(span).is_err());
    working_spans.sort_unstable();
    working_spans
}

/// Whether any of `edited_spans` lies outside the comments of `host`.
fn edits_code(db: &Database, host: FileId, mut edited_spans: impl Iterator<Item = Span>) -> bool {
    if !matches!(files::get_kind(db, host), FileKind::Scene | FileKind::Script) {
        return edited_spans.next().is_some();
    }
    let comment_spans =
        loose::tokenize(files::get_content(db, host).text()).filter(|(token, _)| *token == loose::Token::Comment);
    let comment_spans: Vec<_> = comment_spans.map(|(_, span)| span).collect();
    edited_spans.any(|span| !is_in_any_span(&comment_spans, span))
}

fn is_in_any_span(sorted_spans: &[Span], span: Span) -> bool {
    let count = sorted_spans.partition_point(|other| other.start <= span.start);
    sorted_spans[..count].last().is_some_and(|other| other.contains_span(span))
}
