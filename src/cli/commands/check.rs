//! `pite check`, once or on each change.

use std::io::IsTerminal;
use std::time::Instant;

use camino::{Utf8Path, Utf8PathBuf};

use crate::base::{Error, Result};
use crate::change::{Outcome, Plan};
use crate::cli::session::{Session, Status, Subcommand};
use crate::project::{Options, Project, Watcher};
use crate::report::check::{CheckResult, Format, write_check_result};
use crate::report::escape_text;
use crate::report::json::{DeltaJson, write_json};
use crate::report::outcome::write_outcome;
use crate::report::style::DIMMED;

const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

/// Report broken, moved and unused references; write nothing
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  PROGRAM check --strict --format github    fail CI on warnings too, with annotations
  PROGRAM check --watch                     keep the diagnostics current")]
pub struct Check {
    /// A directory in the project, or a scene or script to check even if it is unreachable
    path: Option<Utf8PathBuf>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Also check scenes and scripts that are not reachable
    #[arg(long)]
    all: bool,
    /// Decode every reachable image and sound, and parse every reachable script for syntax errors
    #[arg(long)]
    deep: bool,
    /// Also report used files that the engine's export leaves out, and what aborts it
    #[arg(long)]
    export: bool,
    /// Print the project's root and the engine release that it is checked for
    #[arg(long, short)]
    verbose: bool,
    /// Print nothing if there is no diagnostic
    #[arg(long, short, conflicts_with = "watch")]
    quiet: bool,
    /// Run `reimport` first
    #[arg(long, conflicts_with = "watch")]
    reimport_assets: bool,
    /// Check what git's index holds, not the working tree
    #[arg(long, conflicts_with_all = ["watch", "reimport_assets"])]
    staged: bool,
    /// Check again on each change
    #[arg(long, short)]
    watch: bool,
    /// How to print the diagnostics
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

impl Subcommand for Check {
    fn run(&self, session: &mut Session) -> Result<Status> {
        let format = if session.is_json { Format::Json } else { self.format };
        let root = session.find_root(self.path.as_deref())?;
        let options = session.create_options().all(self.all).deep(self.deep).export(self.export).staged(self.staged);
        if self.watch {
            check_on_each_change(session, &root, options, format)
        } else {
            self.check_once(session, &root, options, format)
        }
    }

    fn is_long_running(&self) -> bool {
        self.watch
    }
}

impl Check {
    fn check_once(&self, session: &mut Session, root: &Utf8Path, options: Options, format: Format) -> Result<Status> {
        if let (Format::Github | Format::Sarif, Ok(repository)) = (format, std::env::var("GITHUB_WORKSPACE")) {
            session.console.set_base_directory(Utf8Path::new(&repository), root);
        }
        let lock = if self.reimport_assets { Some(session.acquire_lock(root)?) } else { None };
        let entry_file = session.get_entry_file();
        // A reimport validates most assets, so the check need not open them.
        let project = session.project.insert(Project::open_with(root, options.lazy_assets(self.reimport_assets))?);
        project.set_entry_files(entry_file);
        let outcome = lock.map(|lock| Plan::reimport(project)?.apply(&lock, project)).transpose()?;
        let diagnostics = project.check();
        if self.verbose {
            let line = format!("Checked {root} for engine {}.", project.get_engine_version());
            session.console.write_stderr(|output, _| writeln!(output, "{}", escape_text(&line)));
        }
        // A program that reads another format needs its document, even an empty one.
        let is_for_people = matches!(format, Format::Human | Format::Short);
        if self.quiet && is_for_people && diagnostics.is_empty() && outcome.as_ref().is_none_or(Outcome::is_ok) {
            return Ok(Status::Passed);
        }
        if let Some(outcome) = &outcome
            && format != Format::Json
        {
            session.console.write_stderr(|output, style| write_outcome(output, style, outcome, None));
        }
        let result = CheckResult { diagnostics: &diagnostics, is_strict: self.strict, reimport: outcome.as_ref() };
        session.console.write_stdout(|output, style| write_check_result(output, style, format, project, result))?;
        Ok(Status::from_passed(result.has_passed()))
    }
}

fn check_on_each_change(session: &mut Session, root: &Utf8Path, options: Options, format: Format) -> Result<Status> {
    if matches!(format, Format::Github | Format::Sarif) {
        return Err(Error::Usage("--watch prints the human, short or json format"));
    }
    let mut start_time = Instant::now();
    let mut watcher = Watcher::open(root, options)?;
    watcher.project().set_entry_files(session.get_entry_file());
    let redraws_screen = std::io::stdout().is_terminal() && format != Format::Json;
    let mut is_first_check = true;
    loop {
        let project = watcher.project();
        let delta = project.recheck();
        let duration = start_time.elapsed();
        if is_first_check || redraws_screen || !delta.is_empty() {
            session.console.write_stdout(|output, style| {
                if format == Format::Json {
                    return write_json(output, &DeltaJson::new(&delta, duration));
                }
                if redraws_screen {
                    write!(output, "{CLEAR_SCREEN}")?;
                }
                let diagnostics = project.check();
                let result = CheckResult { diagnostics: &diagnostics, ..CheckResult::default() };
                write_check_result(output, style, format, project, result)?;
                let footer = format!("Checked in {duration:.1?}. Watching for changes; press Ctrl-C to stop.");
                writeln!(output, "{}", style.apply_color(DIMMED, footer))
            })?;
            session.console.flush()?;
        }
        if session.console.is_closed {
            return Ok(Status::from_passed(delta.error_count == 0));
        }
        session.print_watcher_warning(&watcher);
        let changed_paths = watcher.wait_for_changes()?;
        (start_time, is_first_check) = (Instant::now(), false);
        watcher.project().refresh(changed_paths);
    }
}
