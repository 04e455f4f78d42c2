//! Runs the rules, and turns what they report into diagnostics with lines, fixes and severities.

use std::sync::Arc;

use super::context::{FileContext, ProjectContext};
use super::project_facts::{ProjectFacts, compute_project_facts};
use super::rules::{FILE_RULES, PROJECT_RULES};
use super::unused_assets::{UnusedGroup, group_unused_assets, report_unused_asset};
use crate::base::{Applicability, Code, Cursor, Diagnostic, FileKind, Fix, Position, RawDiagnostic, ResPath};
use crate::db::files::{self, Db, FileId, Shard};
use crate::db::{config, paths};
use crate::formats::literal::LiteralEditor;

/// Returns all diagnostics, in lists that remain the same `Arc` while they are unchanged.
pub fn list_diagnostics(db: &dyn Db) -> Vec<Arc<Vec<Diagnostic>>> {
    let shard_lists = files::list_shards(db).iter().map(|&shard| collect_diagnostics(db, shard));
    let unused_lists = group_unused_assets(db).iter().map(|&group| collect_unused_diagnostics(db, group));
    let lists = shard_lists.chain(unused_lists).chain([collect_project_diagnostics(db)]);
    lists.filter(|list| !list.is_empty()).cloned().collect()
}

#[salsa::tracked]
pub fn collect_diagnostics(db: &dyn Db, shard: Shard) -> Arc<Vec<Diagnostic>> {
    let shard_facts = compute_project_facts(db)[shard.get_index(db)];
    let (unchecked_files, project_facts) = (shard_facts.unchecked_files(db), shard_facts.project_facts(db));
    let empty_facts = ProjectFacts::default();
    let mut diagnostics = Vec::new();
    for &id in shard.file_ids(db).iter().filter(|id| !unchecked_files.contains(id)) {
        let facts = project_facts.iter().find(|(other, _)| *other == id).map_or(&empty_facts, |(_, facts)| facts);
        for diagnostic in run_file_rules(db, id, facts) {
            let is_suppressed = diagnostic
                .position
                .zip(files::get_parsed_file(db, id))
                .is_some_and(|(position, file)| file.suppressions.suppresses(position.line - 1, diagnostic.code));
            if !is_suppressed {
                diagnostics.extend(apply_settings(db, diagnostic));
            }
        }
    }
    Arc::new(diagnostics)
}

/// Returns a file's diagnostics whether or not it is reachable, and whatever the settings say.
pub fn check_file(db: &dyn Db, id: FileId) -> Vec<Diagnostic> {
    let cycles = paths::find_instance_cycles(db);
    let cycles = cycles[cycles.partition_point(|cycle| cycle.host < id)..].iter().take_while(|cycle| cycle.host == id);
    run_file_rules(db, id, &ProjectFacts { cycles: cycles.cloned().collect(), ..ProjectFacts::default() })
}

fn run_file_rules(db: &dyn Db, id: FileId, project_facts: &ProjectFacts) -> Vec<Diagnostic> {
    let Some((facts, shard)) = files::get_facts(db, id).zip(files::get_shard(db, id)) else { return Vec::new() };
    let mut context = FileContext { db, id, shard, facts, project_facts, diagnostics: Vec::new() };
    for rule in FILE_RULES {
        rule(&mut context);
    }
    locate_diagnostics(db, id, context.diagnostics)
}

/// Gives each diagnostic its line and column, and turns its suggestions into fixes.
fn locate_diagnostics(db: &dyn Db, id: FileId, mut raw_diagnostics: Vec<RawDiagnostic>) -> Vec<Diagnostic> {
    if raw_diagnostics.is_empty() {
        return Vec::new();
    }
    raw_diagnostics.sort();
    raw_diagnostics.dedup();
    let (path, content) = (files::get_path(db, id), files::get_content(db, id));
    let editor = LiteralEditor::new(path.as_str(), content);
    let mut cursor = Cursor::with_char_columns(content.text());
    let mut diagnostics = Vec::with_capacity(raw_diagnostics.len());
    for mut diagnostic in raw_diagnostics {
        let safe_value = diagnostic.safe_value.as_ref();
        let guesses = diagnostic.suggestions.iter().filter(|&value| Some(value) != safe_value);
        for value in safe_value.into_iter().chain(guesses).filter(|_| files::get_kind(db, id) != FileKind::Data) {
            let applicability = if Some(value) == safe_value { Applicability::Safe } else { Applicability::Suggested };
            if let Some(edits) = diagnostic.span.and_then(|span| editor.replace_name(span, value)) {
                let (title, edits) = (format!("Change to \"{value}\""), [(path.clone(), edits)].into());
                diagnostic.fixes.push(Fix { title, edits, applicability });
            }
        }
        let position = diagnostic.span.map(|span| Position::new(&mut cursor, span));
        let severity = diagnostic.severity;
        diagnostics.push(diagnostic.into_diagnostic(path.clone(), position, severity));
    }
    diagnostics
}

#[salsa::tracked]
fn collect_unused_diagnostics<'db>(db: &'db dyn Db, group: UnusedGroup<'db>) -> Arc<Vec<Diagnostic>> {
    let paths = group.ids(db).iter().map(|&id| files::get_path(db, id));
    Arc::new(paths.filter_map(|path| finalize_diagnostic(db, path.clone(), report_unused_asset(path))).collect())
}

#[salsa::tracked(returns(copy))]
fn has_missing_reference(db: &dyn Db) -> bool {
    let mut diagnostics = files::list_shards(db).iter().flat_map(|&shard| collect_diagnostics(db, shard).iter());
    diagnostics.any(|diagnostic| matches!(diagnostic.code, Code::MissingAsset | Code::MovedAsset | Code::MissingScript))
}

#[salsa::tracked]
fn collect_project_diagnostics(db: &dyn Db) -> Arc<Vec<Diagnostic>> {
    let mut context = ProjectContext { db, has_missing_reference: has_missing_reference(db), diagnostics: Vec::new() };
    for rule in PROJECT_RULES {
        rule(&mut context);
    }
    let diagnostics = context.diagnostics.into_iter();
    Arc::new(diagnostics.filter_map(|(path, diagnostic)| finalize_diagnostic(db, path, diagnostic)).collect())
}

/// Converts a diagnostic about a whole file. Returns `None` if its rule is off.
fn finalize_diagnostic(db: &dyn Db, path: ResPath, diagnostic: RawDiagnostic) -> Option<Diagnostic> {
    let severity = diagnostic.severity;
    apply_settings(db, diagnostic.into_diagnostic(path, None, severity))
}

fn apply_settings(db: &dyn Db, diagnostic: Diagnostic) -> Option<Diagnostic> {
    let severity = config::get_settings(db).get_severity(diagnostic.code, diagnostic.severity)?;
    Some(Diagnostic { severity, ..diagnostic })
}
