//! A validated change, and its transaction.

use super::outcome::{Outcome, UnrepairedReference};
use super::planned_tree::PlannedTree;
use super::rewrite::{Rewrite, rewrite_file};
use super::source_change::{Renames, SourceChange};
use super::verify::{Breakage, find_broken_references};
use super::verify_layout::find_layout_breakages;
use super::verify_names::find_broken_names;
use crate::base::{Cursor, Error, Location, ResPath, Result, names};
use crate::db::moves::load_import_state;
use crate::db::{Database, Db, files};
use crate::formats::digest::Digest;
use crate::formats::state::{self, Move};
use crate::fs::write::{self, Lock, Transaction, Write};
use crate::project::Project;

/// A change to a project that has been computed and validated in full, and not yet applied.
///
/// ```no_run
/// use pite_assets::{Lock, Plan, Project};
///
/// let lock = Lock::acquire("my-game")?;
/// let mut project = Project::open("my-game")?;
/// let plan = Plan::rename(&mut project, &[("res://art/bat.png", "res://foes/bat.png")])?;
/// let outcome = plan.apply(&lock, &mut project)?;
/// println!("rewrote {:?}", outcome.rewritten);
/// # Ok::<(), pite_assets::Error>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct Plan {
    pub(crate) outcome: Outcome,
    pub(crate) renames: Vec<Move>,
    pub(crate) rewrites: Vec<Rewrite>,
    creates: Vec<Write>,
    /// The manifest and the private state, which are written last.
    pub(crate) records: Vec<Write>,
    /// Each signature with the change time of its file. `None` leaves the stored ones as they are.
    pub(crate) signatures: Option<Vec<(u64, i64)>>,
}

impl Plan {
    /// Validates `change`. A file that would no longer parse is left as it is. The outcome lists it, and each
    /// reference that would no longer reach its file.
    pub fn new(project: &mut Project, change: SourceChange) -> Result<Self> {
        Self::validate_change(project.host.get_database(), change)
    }

    pub(crate) fn validate_change(db: &Database, mut change: SourceChange) -> Result<Self> {
        let mut plan = Self::default();
        let file_edits: Vec<_> =
            std::mem::take(&mut change.edits).into_iter().filter(|(_, edits)| !edits.is_empty()).collect();
        let renames = Renames::new(&change.moves);
        let rewrites = db.map_in_parallel(&file_edits, |db, (path, edits)| {
            rewrite_file(db, path, renames.get_new_path(path), edits.clone())
        });
        for ((path, edits), rewrite) in file_edits.into_iter().zip(rewrites) {
            match rewrite? {
                Some(rewrite) => plan.rewrites.push(rewrite),
                None => {
                    let reason = "this file would no longer parse with the new names, so it was left as it is";
                    change.unrepaired.push((path, edits[0].span, reason.to_owned()));
                }
            }
        }
        plan.rewrites.sort_by(|a, b| a.write.path.cmp(&b.write.path));
        plan.outcome.rewritten = plan.rewrites.iter().map(|rewrite| rewrite.write.path.clone()).collect();
        if !change.moves.is_empty() || !change.moved_files.is_empty() || !change.renamed_names.is_empty() {
            let breakages = find_breakages(db, &change, &plan.rewrites);
            change.unrepaired.extend(breakages);
        }
        plan.outcome.unrepaired = locate_unrepaired(db, &mut change);
        let renames = Renames::new(&change.moves);
        for (origin, (digest, bytes)) in std::mem::take(&mut change.replacements) {
            let path = renames.get_new_path(&origin);
            plan.creates.push(Write { origin, path, expected: Some(digest), bytes, is_record: false });
        }
        plan.outcome.moved = change.moved_files.into_iter().map(|(from, to)| Move { from, to }).collect();
        for (path, bytes) in change.creates {
            plan.creates.push(Write { origin: path.clone(), path, expected: None, bytes, is_record: false });
        }
        plan.renames = change.moves;
        plan.outcome.warnings = change.warnings;
        Ok(plan)
    }

    /// What applying the plan will do.
    pub fn outcome(&self) -> &Outcome {
        &self.outcome
    }

    pub(crate) fn list_writes(&self) -> impl Iterator<Item = &Write> {
        self.rewrites.iter().map(|rewrite| &rewrite.write).chain(&self.creates).chain(&self.records)
    }

    /// Fails as [`apply`](Self::apply) would for a read-only file or an occupied path, but writes nothing.
    pub fn dry_run(&self, project: &Project) -> Result<()> {
        write::dry_run(project.root(), &self.renames, self.list_writes())
    }

    /// Applies the change as one transaction, and brings `project` up to date.
    pub fn apply(self, lock: &Lock, project: &mut Project) -> Result<Outcome> {
        let renamed_paths = self.renames.iter().flat_map(|moved| [&moved.from, &moved.to]);
        let written_paths = self.list_writes().map(|write| &write.path);
        let mut changed_paths: Vec<_> = renamed_paths.chain(written_paths).cloned().map(Some).collect();
        let has_pending_moves = !load_import_state(project.host.get_partial_database()).pending.is_empty();
        let result = self.apply_and_close(lock, project);
        if has_pending_moves || !changed_paths.is_empty() {
            changed_paths.push(Some(ResPath::new(names::JOURNAL)));
            project.host.refresh_paths(&changed_paths);
        }
        result
    }

    /// Like [`apply`](Self::apply), for a caller that will not query `project` again.
    pub(crate) fn apply_and_close(self, lock: &Lock, project: &Project) -> Result<Outcome> {
        if lock.root() != project.root() {
            return Err(Error::LockMismatch {
                lock_root: lock.root().to_owned(),
                project_root: project.root().to_owned(),
            });
        }
        let context = project.host.context();
        let mut writes: Vec<_> = self.rewrites.into_iter().map(|rewrite| rewrite.write).chain(self.creates).collect();
        if let Some(mut signatures) = self.signatures {
            // A file that is as new as this run could change again within the same clock tick.
            signatures.retain(|&(_, change_time)| change_time < lock.taken_at());
            let bytes = state::render_signatures(signatures.into_iter().map(|(signature, _)| signature));
            let stored_bytes =
                context.tree.read_bytes(names::SIGNATURES).map_err(Error::io("read", names::SIGNATURES))?;
            writes.extend(build_record(names::SIGNATURES, stored_bytes.as_deref().map(Digest::from_bytes), bytes));
        }
        writes.extend(self.records);
        let transaction = Transaction { moves: self.outcome.moved.clone(), renames: self.renames, writes };
        lock.commit(transaction, &context.progress)?;
        Ok(self.outcome)
    }
}

/// Returns the write that stores `bytes` at `path`; `None` if `current_digest` shows that it already holds them.
pub fn build_record(path: &str, current_digest: Option<Digest>, bytes: Vec<u8>) -> Option<Write> {
    let path = ResPath::new(path);
    let is_changed = current_digest != Some(Digest::from_bytes(&bytes));
    is_changed.then(|| Write { origin: path.clone(), path, expected: current_digest, bytes, is_record: true })
}

/// Returns what would be broken in the tree that `change` and its `rewrites` leave.
fn find_breakages(db: &Database, change: &SourceChange, rewrites: &[Rewrite]) -> Vec<Breakage> {
    db.context().progress.begin("verifying", 0);
    let mut host = PlannedTree::open_host(db, change, rewrites);
    let planned = PlannedTree::new(db, &mut host, change, rewrites);
    let mut breakages = [find_broken_references(&planned), find_layout_breakages(&planned)].concat();
    for rename in &change.renamed_names {
        breakages.extend(find_broken_names(&planned, rename));
    }
    breakages
}

/// Returns the unrepaired references of `change`, one for each span, under their files' new paths.
fn locate_unrepaired(db: &dyn Db, change: &mut SourceChange) -> Vec<UnrepairedReference> {
    // The sort is stable, so the reason that the refactoring gave precedes the general one.
    change.unrepaired.sort_by(|a, b| (&a.0, a.1.start).cmp(&(&b.0, b.1.start)));
    change.unrepaired.dedup_by(|a, b| (&a.0, a.1.start) == (&b.0, b.1.start));
    let renames = Renames::new(&change.moves);
    let mut references = Vec::new();
    for entries in change.unrepaired.chunk_by(|a, b| a.0 == b.0) {
        let (path, new_path) = (&entries[0].0, renames.get_new_path(&entries[0].0));
        let text = files::find_file(db, path.as_str()).map_or("", |id| files::get_content(db, id).text());
        let mut cursor = Cursor::with_char_columns(text);
        for (_, span, reason) in entries {
            let location = Location::new(new_path.clone(), &mut cursor, *span);
            references.push(UnrepairedReference { location, reason: reason.clone() });
        }
    }
    references.sort();
    references
}
