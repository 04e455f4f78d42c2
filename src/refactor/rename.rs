//! `mv`: moves files and directories, or repairs the references after a move that was already made.

use std::collections::BTreeMap;

use camino::Utf8Path;

use super::carry::{carry_records, carry_rows};
use super::destinations::validate_destinations;
use super::repair::repair_references;
use super::request::Request;
use super::scope::list_unscanned_sources;
use super::{data_files, records};
use crate::base::{Error, MoveError, ResPath, Result, path};
use crate::change::{Failure, Plan};
use crate::db::moves::{Moves, complete_pairs, detect_moves, find_broken_references, load_import_state};
use crate::db::{Database, Db, files};
use crate::formats::state::Move;
use crate::fs::git::Repository;
use crate::project::Project;

impl Plan {
    /// Like [`rename`](Self::rename) with the arguments of `mv`: several `sources` move into the directory `destination`.
    pub fn move_paths(project: &mut Project, sources: &[impl AsRef<str>], destination: &str) -> Result<Self> {
        let separator = if sources.len() > 1 && !destination.ends_with('/') { "/" } else { "" };
        let destination = format!("{destination}{separator}");
        let moves: Vec<_> = sources.iter().map(|source| (source.as_ref(), destination.as_str())).collect();
        Self::rename(project, &moves)
    }

    /// Moves each file or directory from the first path to the second, and repairs every reference.
    ///
    /// A sheet and its sidecar move together, and a directory merges into an existing one. If the old path is
    /// gone and the new one exists, only the references are repaired. It never overwrites a file.
    pub fn rename(project: &mut Project, moves: &[(&str, &str)]) -> Result<Self> {
        let mut arguments = Vec::new();
        for &(from, to) in moves {
            arguments.push((project.res_path(from)?, project.res_path(to)?, to.ends_with('/')));
        }
        arguments.sort();
        arguments.dedup();
        let source_paths: Vec<_> = arguments.iter().map(|(from, ..)| from).collect();
        let unscanned_sources = list_unscanned_sources(project.host.get_partial_database(), &source_paths);
        let db = project.host.get_database_with_paths(&unscanned_sources);
        if !load_import_state(db).pending.is_empty() {
            return Err(Error::PendingMove { program: db.context().program.clone() });
        }
        let requests = arguments.into_iter().map(|(from, to, is_into)| Request::new(db, from, to, is_into));
        let requests = requests.collect::<Result<Vec<_>>>()?;
        let (moves, renames) = resolve_requests(db, &requests)?;

        let root = db.context().tree.root();
        let (plan, warnings) = std::thread::scope(|scope| {
            let git_query = scope.spawn(|| find_ignored_destinations(root, &moves.files));
            let mut change = repair_references(db, &moves);
            change.moves = renames;
            (Self::validate_change(db, change), git_query.join().unwrap_or_default())
        });
        let mut plan = plan?;
        plan.outcome.warnings.extend(warnings);
        plan.outcome.in_data_files = data_files::stale_paths(db, &moves);
        reject_unknown_source(db, &requests, &moves, &plan)?;
        carry_records(db, &mut plan, &moves)?;
        Ok(plan)
    }

    /// Updates the records before another program, such as an editor, renames files to `destinations`.
    /// Otherwise the next `reimport` could take a destination for the file that had its path earlier.
    /// Returns `None` if no record has one of those paths.
    pub fn release_paths(project: &mut Project, destinations: &[&str]) -> Result<Option<Self>> {
        let destinations = destinations.iter().map(|path| project.res_path(path)).collect::<Result<Vec<_>>>()?;
        let db = project.host.get_database();
        let (state, table) = (load_import_state(db), files::get_file_table(db));
        let is_reused = |path: &ResPath| {
            let is_beneath = |to: &ResPath| path::strip_directory(path.as_str(), to.as_str()).is_some();
            table.find_file(path.as_str()).is_none() && destinations.iter().any(is_beneath)
        };
        let (old_assets, old_sources, no_moves) = (&state.manifest.rows, &state.sources.rows, Moves::default());
        if !state.pending.is_empty() || !old_assets.iter().chain(old_sources).any(|row| is_reused(&row.path)) {
            return Ok(None);
        }
        let mut plan = Self::default();
        plan.records.extend(records::build_sources_write(
            db,
            carry_rows(db, old_sources, &no_moves, is_reused),
            &no_moves,
        ));
        plan.records.extend(records::build_manifest_writes(db, carry_rows(db, old_assets, &no_moves, is_reused))?);
        Ok(Some(plan))
    }
}

/// Returns the moves of all files, with the partners of sheets and sidecars, and the renames that make them.
fn resolve_requests(db: &Database, requests: &[Request]) -> Result<(Moves, Vec<Move>)> {
    let (mut moved_files, mut directories, mut renames) = (BTreeMap::new(), Vec::new(), Vec::new());
    for request in requests {
        moved_files.extend(request.list_files(db));
        if request.is_directory {
            directories.push(request.moved.clone());
        }
        if !request.is_done {
            renames.push(request.moved.clone());
        }
    }
    // A clash is reported as that, not as the split of a pair that it causes.
    validate_destinations(&db.context().tree, &renames)?;
    let is_done = renames.is_empty();
    let pairing = complete_pairs(&mut moved_files, files::get_file_table(db), |_, _| is_done);
    // A move that was already made is accepted even if a partner cannot follow it.
    if !is_done && let Some((Move { from, to }, reason)) = pairing.conflicts.into_iter().next() {
        return Err(Error::InvalidMove { from, to, source: MoveError::SplitAtlas(reason) });
    }
    if !pairing.partner_moves.is_empty() {
        renames.extend(pairing.partner_moves);
        validate_destinations(&db.context().tree, &renames)?;
    }
    reject_unrepaired_paths(db, &moved_files)?;
    Ok((Moves::new(db, moved_files, directories), renames))
}

/// Rejects a move from or to a path whose references still mean a file that was moved by hand.
fn reject_unrepaired_paths(db: &Database, moved_files: &BTreeMap<ResPath, ResPath>) -> Result<()> {
    let detected = detect_moves(db);
    if detected.moves.is_empty() && detected.ambiguous.is_empty() {
        return Ok(());
    }
    let is_referenced = find_broken_references(db).build_matcher();
    for (from, to) in moved_files {
        let has_left = match detected.moves.files.get(to) {
            Some(current_path) => current_path != from,
            None => detected.ambiguous.contains_key(to),
        };
        let is_in_chain =
            |path: &ResPath| detected.moves.files.contains_key(path) && detected.moves.has_destination(path.as_str());
        let source = if is_in_chain(from) || is_in_chain(to) {
            MoveError::UnrepairedChain { program: db.context().program.clone() }
        } else if has_left && is_referenced(to.as_str()) {
            MoveError::DestinationStillReferenced { program: db.context().program.clone() }
        } else {
            continue;
        };
        return Err(Error::InvalidMove { from: from.clone(), to: to.clone(), source });
    }
    Ok(())
}

/// Rejects a move that was supposedly made already if nothing knows its source, which is then probably mistyped.
fn reject_unknown_source(db: &Database, requests: &[Request], moves: &Moves, plan: &Plan) -> Result<()> {
    let state = load_import_state(db);
    let is_recorded =
        |path: &ResPath| state.find_row(path.as_str()).is_some() || state.find_past_move(path.as_str()).is_some();
    let is_known = requests.iter().any(|request| !request.is_done)
        || !plan.rewrites.is_empty()
        || !plan.outcome.unrepaired.is_empty()
        || moves.files.keys().any(is_recorded);
    match requests.first().map(|request| request.moved.clone()) {
        Some(Move { from, to }) if !is_known => Err(Error::InvalidMove { from, to, source: MoveError::UnknownSource }),
        _ => Ok(()),
    }
}

/// Returns a warning for each tracked file that moves to a path that git ignores.
fn find_ignored_destinations(root: &Utf8Path, moved_files: &BTreeMap<ResPath, ResPath>) -> Vec<Failure> {
    if !Repository::may_exist(root) {
        return Vec::new();
    }
    let moves: Vec<_> = moved_files.iter().map(|(from, to)| Move { from: from.clone(), to: to.clone() }).collect();
    let ignored_moves = Repository::open(root).and_then(|repository| repository.find_moves_to_ignored_paths(&moves));
    let build_warning = |Move { from, to }| Failure {
        path: to,
        reason: format!("git tracks \"{from}\" but ignores this path, so other clones would lack the file"),
    };
    ignored_moves.unwrap_or_default().into_iter().map(build_warning).collect()
}
