//! `pite reimport`, once or on each change.

use camino::{Utf8Path, Utf8PathBuf};

use crate::base::Result;
use crate::change::{Outcome, Plan};
use crate::cli::session::{Session, Status, Subcommand};
use crate::project::Watcher;
use crate::refactor::Overwrite;
use crate::report::json::ErrorJson;

/// Import new and changed assets, and repair references to moved files
#[derive(clap::Args)]
#[command(after_help = "Example:\n  PROGRAM reimport --dry-run    see the repairs as a diff first")]
pub struct Reimport {
    /// A directory in the project [default: the working directory]
    path: Option<Utf8PathBuf>,
    /// Print a diff and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Import again on each change
    #[arg(long, short, conflicts_with_all = ["dry_run", "force"])]
    watch: bool,
    /// Rebuild a stale sheet even if it was edited by hand, or loses a name that is in use
    #[arg(long)]
    force: bool,
}

impl Subcommand for Reimport {
    fn run(&self, session: &mut Session) -> Result<Status> {
        let root = session.find_root(self.path.as_deref())?;
        if self.watch {
            return reimport_on_each_change(session, &root);
        }
        session.run_plan(&root, self.dry_run, |project| Plan::reimport_with(project, Overwrite::from_flag(self.force)))
    }

    fn is_long_running(&self) -> bool {
        self.watch
    }
}

fn reimport_on_each_change(session: &mut Session, root: &Utf8Path) -> Result<Status> {
    let mut watcher = Watcher::open(root, session.create_options().lazy_assets(true))?;
    let mut previous_result: Option<Result<Outcome, String>> = None;
    loop {
        // The lock is held only while importing, so that other commands can run in between.
        let result = session.acquire_lock(root).and_then(|lock| {
            watcher.apply_pending_changes();
            Plan::reimport(watcher.project())?.apply(&lock, watcher.project())
        });
        // The run's own writes cause one more run, which must not print the same problems again.
        match (&result, &previous_result) {
            (Ok(outcome), Some(Ok(previous))) if !outcome.has_news_since(previous) => {}
            (Err(error), Some(Err(previous))) if error.to_string() == *previous => {}
            (Ok(outcome), _) => _ = session.print_outcome(outcome, None)?,
            (Err(error), _) => _ = session.print_error(error, &ErrorJson::new(error)),
        }
        session.console.flush()?;
        if session.console.is_closed {
            return Ok(Status::from_passed(result?.is_ok()));
        }
        previous_result = Some(result.map_err(|error| error.to_string()));
        session.print_watcher_warning(&watcher);
        watcher.wait_until_idle()?;
    }
}
