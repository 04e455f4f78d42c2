//! `pite fix`.

use camino::Utf8PathBuf;
use serde::Serialize;

use crate::base::{ResPath, Result};
use crate::change::{Plan, UnrepairedReference};
use crate::cli::session::{Session, Status, Subcommand};
use crate::project::Project;
use crate::report::check::{CheckJson, CheckResult, Format, write_check_result};
use crate::report::json::write_json;
use crate::report::outcome::write_outcome;

/// Apply the fixes that cannot change what you meant, and report what is left
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  PROGRAM fix --dry-run    see the fixes as a diff first
  PROGRAM fix --export     also make the engine's export complete")]
pub struct Fix {
    /// A directory in the project, or a scene or script to fix even if it is unreachable
    path: Option<Utf8PathBuf>,
    /// Also update `export.include`, and clear what aborts the engine's export
    #[arg(long)]
    export: bool,
    /// Also fix scenes and scripts that are not reachable
    #[arg(long)]
    all: bool,
    /// Fail on remaining warnings too
    #[arg(long)]
    strict: bool,
    /// Print a diff and write nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Serialize)]
struct FixJson<'a> {
    #[serde(flatten)]
    check: CheckJson<'a>,
    rewritten: &'a [ResPath],
    unrepaired: &'a [UnrepairedReference],
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<&'a str>,
}

impl Subcommand for Fix {
    fn run(&self, session: &mut Session) -> Result<Status> {
        let root = session.find_root(self.path.as_deref())?;
        let lock = if self.dry_run { None } else { Some(session.acquire_lock(&root)?) };
        let (options, entry_file) =
            (session.create_options().all(self.all).export(self.export), session.get_entry_file());
        let project = session.project.insert(Project::open_with(&root, options)?);
        project.set_entry_files(entry_file);
        let plan = Plan::fix(project)?;
        let (outcome, diff) = match lock {
            Some(lock) => (plan.apply(&lock, project)?, None),
            None => {
                plan.dry_run(project)?;
                plan.apply_edits_in_memory(project);
                (plan.outcome().clone(), Some(plan.diff()))
            }
        };
        let diagnostics = project.check();
        let result = CheckResult { diagnostics: &diagnostics, is_strict: self.strict, ..CheckResult::default() };
        let is_json = session.is_json;
        session.console.write_stdout(|output, style| {
            if is_json {
                let (rewritten, unrepaired) = (&outcome.rewritten, &outcome.unrepaired);
                let json = FixJson { check: CheckJson::new(result), rewritten, unrepaired, diff: diff.as_deref() };
                return write_json(output, &json);
            }
            if outcome.rewritten.is_empty() && outcome.is_ok() {
                writeln!(output, "Nothing can be fixed automatically.")?;
            } else {
                write_outcome(output, style, &outcome, diff.as_deref())?;
            }
            write_check_result(output, style, Format::Human, project, result)
        })?;
        Ok(Status::from_passed(result.has_passed()))
    }
}
