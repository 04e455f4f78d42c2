//! `textDocument/codeAction`.

use std::borrow::Cow;

use gen_lsp_types::{CodeAction, CodeActionKind, CodeActionParams, CodeActionResponse, Command, Range, WorkspaceEdit};

use super::execute_command::APPLY_EDIT_COMMAND;
use crate::base::{Applicability, Code, Fix, ResPath};
use crate::change::{Plan, SourceChange};
use crate::lsp::capabilities::ClientSupport;
use crate::lsp::diagnostics::convert_diagnostic;
use crate::lsp::edits::EditBuilder;
use crate::lsp::session::{OpenProject, Session};
use crate::lsp::workspace::Workspace;
use crate::report::escape_text;

pub const QUICK_FIX: CodeActionKind = CodeActionKind::QuickFix;
pub const FIX_ALL: CodeActionKind = CodeActionKind::Custom(Cow::Borrowed("source.fixAll.pite"));

pub fn list_code_actions(session: &mut Session<'_>, params: CodeActionParams) -> Option<Vec<CodeActionResponse>> {
    let support = session.client.support;
    let (project, path) = session.find_file(&params.text_document.uri)?;
    let requested_kinds = params.context.only.as_deref();
    let mut actions = Vec::new();
    if requested_kinds.is_none_or(|kinds| includes_kind(kinds, &QUICK_FIX)) {
        actions = list_quick_fixes(support, project, &path, params.range);
    }
    if requested_kinds.is_some_and(|kinds| includes_kind(kinds, &FIX_ALL)) {
        actions.extend(build_fix_all(support, project, &path));
    }
    Some(actions.into_iter().filter_map(|action| convert_action(support, action)).collect())
}

/// Kinds are hierarchical: `source` includes `source.fixAll`.
fn includes_kind(requested_kinds: &[CodeActionKind], kind: &CodeActionKind) -> bool {
    requested_kinds.iter().map(CodeActionKind::as_str).any(|prefix| {
        prefix.is_empty()
            || kind.as_str().strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    })
}

/// Returns the fixes of the diagnostics on the lines of `range`.
fn list_quick_fixes(
    support: ClientSupport,
    project: &mut OpenProject,
    path: &ResPath,
    range: Range,
) -> Vec<CodeAction> {
    let OpenProject { workspace, published } = project;
    let mut positions = workspace.create_position_map(path);
    let (mut actions, mut has_moved_asset) = (Vec::new(), false);
    for diagnostic in published.list_in_file(path) {
        let Range { start, end } = diagnostic.position.map_or_default(|position| positions.convert_span(position.span));
        if end.line < range.start.line || start.line > range.end.line {
            continue;
        }
        has_moved_asset |= diagnostic.code == Code::MovedAsset;
        for fix in diagnostic.fixes.iter().filter(|fix| is_expressible(workspace, fix)) {
            let mut builder = EditBuilder::default();
            for (path, edits) in &fix.edits {
                builder.add_edits(workspace, path, edits);
            }
            actions.push(CodeAction {
                diagnostics: Some(vec![convert_diagnostic(support, workspace, &mut positions, diagnostic)]),
                is_preferred: support.preferred_actions.then_some(fix.applicability == Applicability::Safe),
                ..create_action(&escape_text(&fix.title), QUICK_FIX, builder.build(support))
            });
        }
    }
    // A sheet or sidecar that must follow its partner takes more than text edits.
    if has_moved_asset
        && let Ok(plan) = Plan::reimport(workspace.project_mut())
        && plan.renames.is_empty()
    {
        actions.extend(convert_plan(support, workspace, &plan, "Repair all moved references", QUICK_FIX));
    }
    actions
}

fn build_fix_all(support: ClientSupport, project: &mut OpenProject, path: &ResPath) -> Option<CodeAction> {
    let OpenProject { workspace, published } = project;
    let mut change = SourceChange::default();
    for diagnostic in published.list_in_file(path) {
        if let Some(fix) = diagnostic.fixes.iter().find(|fix| fix.applicability == Applicability::Safe)
            && is_expressible(workspace, fix)
        {
            change.add_fix(fix);
        }
    }
    let plan = Plan::new(workspace.project_mut(), change).ok()?;
    convert_plan(support, workspace, &plan, "Apply all safe fixes in this file", FIX_ALL)
}

/// No text edit can reach a BOM that the editor hides.
fn is_expressible(workspace: &Workspace, fix: &Fix) -> bool {
    fix.edits.iter().all(|(path, edits)| {
        let start_offset = workspace.create_position_map(path).get_start_offset();
        edits.iter().all(|edit| edit.span.start as usize >= start_offset)
    })
}

fn convert_plan(
    support: ClientSupport,
    workspace: &Workspace,
    plan: &Plan,
    title: &str,
    kind: CodeActionKind,
) -> Option<CodeAction> {
    let mut builder = EditBuilder::default();
    builder.add_rewrites(workspace, plan);
    Some(create_action(title, kind, Some(builder.build(support)?)))
}

fn create_action(title: &str, kind: CodeActionKind, edit: Option<WorkspaceEdit>) -> CodeAction {
    CodeAction { title: title.to_owned(), kind: Some(kind), edit, ..CodeAction::default() }
}

/// A client without literals gets a command, if it can apply the edit that the command sends.
fn convert_action(support: ClientSupport, action: CodeAction) -> Option<CodeActionResponse> {
    if support.code_action_literals {
        return Some(action.into());
    }
    let arguments = Some(vec![serde_json::to_value(action.edit?).ok()?]);
    let command = Command { title: action.title, command: APPLY_EDIT_COMMAND.to_owned(), arguments, tooltip: None };
    support.apply_edit.then(|| command.into())
}
