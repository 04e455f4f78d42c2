//! `workspace/willRenameFiles`, through the same plan as `mv`.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use gen_lsp_types::{RenameFilesParams, WorkspaceEdit};

use crate::base::Error;
use crate::change::Plan;
use crate::formats::state::Move;
use crate::fs::read;
use crate::fs::write::Lock;
use crate::lsp::client::Client;
use crate::lsp::edits::EditBuilder;
use crate::lsp::session::{OpenProject, PartnerRename, Session};
use crate::lsp::uri::FileUri;
use crate::lsp::workspace::Workspace;
use crate::project::Project;
use crate::report::outcome::{list_errors, list_warnings};
use crate::report::style::Style;

#[derive(Debug, thiserror::Error)]
enum RenameError {
    #[error(transparent)]
    Rejected(#[from] Error),
    #[error("{} must move too, which this editor cannot do; use the mv command", .0.from)]
    UnsupportedPartner(Move),
}

pub fn build_rename_edit(session: &mut Session<'_>, params: RenameFilesParams) -> Option<WorkspaceEdit> {
    let mut renames_by_root: BTreeMap<Utf8PathBuf, Vec<_>> = BTreeMap::new();
    for file in params.files {
        // The parent decides the project, because renaming a whole project changes none of its references.
        if let (Some(old_uri), Some(new_uri)) =
            (FileUri::parse(file.old_uri.as_ref()), FileUri::parse(file.new_uri.as_ref()))
            && !take_partner_rename(session, &old_uri, &new_uri)
            && let Some(root) = old_uri.get_parent().and_then(|parent| session.open_project(&parent))
        {
            renames_by_root.entry(root).or_default().push([old_uri.path, new_uri.path]);
        }
    }
    let mut builder = EditBuilder::default();
    for (root, renames) in renames_by_root {
        let Some(OpenProject { workspace, .. }) = session.projects.get_mut(&root) else { continue };
        let Some((plan, partners)) = plan_accepted_renames(&mut session.client, workspace, &renames) else { continue };
        for list_lines in [list_errors, list_warnings] {
            for line in list_lines(plan.outcome(), &Style::default()) {
                session.client.show_warning(line);
            }
        }
        builder.add_rewrites(workspace, &plan);
        for Move { from, to } in partners {
            builder.add_rename(workspace.get_uri(&from), workspace.get_uri(&to));
            let [old_uri, new_uri] = [from, to].map(|path| workspace.root_uri.join(path.as_str()));
            session.partner_renames.push(PartnerRename { old_uri, new_uri, trigger_path: renames[0][0].clone() });
        }
    }
    builder.build(session.client.support)
}

/// Returns whether the server itself asked for this rename. Clients announce such a rename too, and its edits
/// were already sent with those of its partner.
fn take_partner_rename(session: &mut Session<'_>, old_uri: &FileUri, new_uri: &FileUri) -> bool {
    let is_same_entry =
        |a: &FileUri, b: &FileUri| read::make_absolute(&a.path).ok() == read::make_absolute(&b.path).ok();
    session.partner_renames.retain(|rename| read::get_entry(&rename.trigger_path).is_some());
    let is_match =
        |rename: &mut PartnerRename| is_same_entry(&rename.old_uri, old_uri) && is_same_entry(&rename.new_uri, new_uri);
    session.partner_renames.extract_if(.., is_match).count() > 0
}

fn release_destinations(project: &mut Project, moves: &[(&str, &str)]) -> Result<(), Error> {
    let destinations: Vec<_> = moves.iter().map(|&(_, new)| new).filter(|new| project.res_path(new).is_ok()).collect();
    if let Some(plan) = Plan::release_paths(project, &destinations)? {
        plan.apply(&Lock::acquire(project.root())?, project)?;
    }
    Ok(())
}

/// The editor renames regardless of the response, so a rejected rename must not cost the others their edits.
fn plan_accepted_renames(
    client: &mut Client<'_>,
    workspace: &mut Workspace,
    renames: &[[Utf8PathBuf; 2]],
) -> Option<(Plan, Vec<Move>)> {
    let to_argument =
        |path: &Utf8PathBuf| workspace.find_entry_path(path).map_or_else(|| path.to_string(), |path| path.to_string());
    let arguments: Vec<_> = renames.iter().map(|paths| paths.each_ref().map(to_argument)).collect();
    let mut moves: Vec<_> = arguments.iter().map(|[old, new]| (old.as_str(), new.as_str())).collect();
    let (project, can_rename_files) = (workspace.project_mut(), client.support.file_renames);
    // The watcher may not have reported these files yet.
    project.refresh(arguments.iter().flatten());
    if let Err(error) = release_destinations(project, &moves) {
        client.show_warning(format_args!("cannot update the records of moved files: {error}"));
    }
    if let Ok(result) = plan_renames(project, &moves, can_rename_files) {
        return Some(result);
    }
    moves.retain(|&(old, new)| {
        let Err(error) = plan_renames(project, &[(old, new)], can_rename_files) else { return true };
        if project.is_referenced(old) {
            client.show_warning(format_args!("references to {old} are not repaired: {error}"));
        }
        false
    });
    plan_renames(project, &moves, can_rename_files)
        .inspect_err(|error| client.show_warning(format_args!("references are not repaired: {error}")))
        .ok()
}

/// Also returns the sheets and sidecars that must follow `moves`.
fn plan_renames(
    project: &mut Project,
    moves: &[(&str, &str)],
    can_rename_files: bool,
) -> Result<(Plan, Vec<Move>), RenameError> {
    let plan = Plan::rename(project, moves)?;
    let is_requested = |moved: &Move| moves.iter().any(|&(old, _)| old == moved.from.to_string());
    let partners: Vec<_> = plan.renames.iter().filter(|moved| !is_requested(moved)).cloned().collect();
    match partners.first() {
        Some(partner) if !can_rename_files => Err(RenameError::UnsupportedPartner(partner.clone())),
        _ => Ok((plan, partners)),
    }
}
