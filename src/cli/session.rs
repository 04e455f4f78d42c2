//! The state and the steps that subcommands share.

use std::io::{self, Write};

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use super::console::Console;
use crate::base::path::SCHEME;
use crate::base::{Error, Result};
use crate::change::{Outcome, Plan};
use crate::fs::read;
use crate::project::{Options, Project, Watcher};
use crate::refactor::Lock;
use crate::report::escape_text;
use crate::report::human::write_diagnostics;
use crate::report::json::write_json;
use crate::report::outcome::{OutcomeJson, write_outcome};
use crate::report::style::{ERROR, Style, WARNING};

/// The exit status.
#[derive(Clone, Copy)]
pub enum Status {
    Passed = 0,
    ProblemsFound = 1,
    Aborted = 2,
}

impl Status {
    pub fn from_passed(has_passed: bool) -> Self {
        if has_passed { Self::Passed } else { Self::ProblemsFound }
    }
}

/// The parsed arguments of a subcommand.
pub trait Subcommand {
    fn run(&self, session: &mut Session) -> Result<Status>;

    /// Whether it runs until it is stopped.
    fn is_long_running(&self) -> bool {
        false
    }
}

pub struct Session {
    pub console: Console,
    pub parser: clap::Command,
    pub is_json: bool,
    /// It outlives the subcommand, so that an error can show source lines and the exit need not free it.
    pub project: Option<Project>,
    /// `PATH` or `--path`.
    start_path: Option<Utf8PathBuf>,
}

impl Session {
    pub fn new(console: Console, parser: clap::Command, is_json: bool, start_path: Option<Utf8PathBuf>) -> Self {
        Self { console, parser, is_json, project: None, start_path }
    }

    /// The name that the program was started under.
    pub fn program(&self) -> &str {
        self.parser.get_bin_name().unwrap_or("pite")
    }

    pub fn create_options(&self) -> Options {
        Options::default().program(self.program()).progress(self.console.progress.clone())
    }

    /// Returns the root of the project around the `PATH` argument, `--path` or the working directory.
    pub fn find_root(&mut self, path_argument: Option<&Utf8Path>) -> Result<Utf8PathBuf> {
        if let Some(path) = path_argument {
            let path = match path.as_str().strip_prefix(SCHEME) {
                Some(relative_path) => {
                    let root = self.find_root(None)?;
                    self.start_path = None;
                    root.join(relative_path.trim_start_matches('/'))
                }
                None => path.to_owned(),
            };
            if *self.start_path.get_or_insert_with(|| path.clone()) != path {
                return Err(Error::Usage("give PATH or --path, not both"));
            }
        }
        let root = read::find_root(self.start_path.as_deref().unwrap_or(Utf8Path::new(".")))?;
        self.console.set_base_directory(Utf8Path::new("."), &root);
        Ok(root)
    }

    /// Like [`Self::find_root`], but without `--path` it prefers the project around `file`, which need not exist.
    pub fn find_root_for_file(&mut self, file: &str) -> Result<Utf8PathBuf> {
        if self.start_path.is_none()
            && !file.starts_with(SCHEME)
            && let Ok(path) = read::make_absolute(Utf8Path::new(file))
            && let Some(directory) = path.ancestors().skip(1).find(|directory| read::get_entry(directory).is_some())
        {
            self.start_path = read::find_root(directory).ok();
        }
        self.find_root(None)
    }

    /// Returns the file that `PATH` names, if it is no directory. It is checked even when it is unreachable.
    pub fn get_entry_file(&self) -> Option<Utf8PathBuf> {
        let (path, entry) = read::resolve_links(self.start_path.as_ref()?)?;
        (entry == read::Entry::File).then_some(path)
    }

    pub fn open_project(&mut self, root: &Utf8Path, options: Options) -> Result<&mut Project> {
        Ok(self.project.insert(Project::open_with(root, options)?))
    }

    /// Opens the project for a subcommand that does not check it.
    pub fn open_lazy_project(&mut self, root: &Utf8Path) -> Result<&mut Project> {
        self.open_project(root, self.create_options().lazy_assets(true))
    }

    pub fn acquire_lock(&mut self, root: &Utf8Path) -> Result<Lock> {
        self.console.progress.begin("waiting for another run", 0);
        let lock = Lock::acquire(root)?;
        if let Some(recovery) = lock.recovery() {
            self.console.write_stderr(|output, _| writeln!(output, "{}", escape_text(&recovery.to_string())));
        }
        Ok(lock)
    }

    /// Applies the plan that `create_plan` returns, or only validates it, and prints the outcome.
    pub fn run_plan(
        &mut self,
        root: &Utf8Path,
        is_dry_run: bool,
        create_plan: impl FnOnce(&mut Project) -> Result<Plan>,
    ) -> Result<Status> {
        let lock = if is_dry_run { None } else { Some(self.acquire_lock(root)?) };
        let project = self.open_lazy_project(root)?;
        let plan = create_plan(project)?;
        match lock {
            Some(lock) => {
                let outcome = plan.apply_and_close(&lock, project)?;
                drop(lock);
                self.print_outcome(&outcome, None)
            }
            None => {
                plan.dry_run(project)?;
                self.print_outcome(plan.outcome(), Some(&plan.diff()))
            }
        }
    }

    pub fn print_outcome(&mut self, outcome: &Outcome, diff: Option<&str>) -> Result<Status> {
        self.print_result(&OutcomeJson::new(outcome, diff), |output, style| {
            write_outcome(output, style, outcome, diff)
        })?;
        Ok(Status::from_passed(outcome.is_ok()))
    }

    /// Prints `json_value` under `--json`, and otherwise calls `write_human`.
    pub fn print_result(
        &mut self,
        json_value: &impl Serialize,
        write_human: impl FnOnce(&mut dyn Write, &Style) -> io::Result<()>,
    ) -> Result<()> {
        if self.is_json {
            self.console.write_stdout(|output, _| write_json(output, json_value))
        } else {
            self.console.write_stdout(write_human)
        }
    }

    /// Prints `error`, also as `json_value` under `--json`, and returns its exit status.
    pub fn print_error(&mut self, error: &Error, json_value: &impl Serialize) -> Status {
        // If standard output fails too, standard error still gets the original error.
        let _ = self.print_result(json_value, |_, _| Ok(())).and_then(|()| self.console.flush());
        let Error::Diagnostics(diagnostics) = error else {
            self.console.write_stderr(|output, style| {
                writeln!(output, "{}: {}", style.apply_color(ERROR, "error"), escape_text(&error.to_string()))
            });
            return Status::Aborted;
        };
        if !self.is_json {
            let project = self.project.as_ref();
            self.console.write_stderr(|output, style| write_diagnostics(output, style, project, diagnostics));
        }
        Status::ProblemsFound
    }

    pub fn print_watcher_warning(&mut self, watcher: &Watcher) {
        if let Some(warning) = watcher.take_warning() {
            self.console.write_stderr(|output, style| {
                writeln!(output, "{}: {}", style.apply_color(WARNING, "warning"), escape_text(&warning.to_string()))
            });
        }
    }
}

/// Converts a file argument to the form that the library takes. A relative path starts at the working
/// directory, or at `root` if neither the working directory nor the result is in the project.
pub fn resolve_file_argument(root: &Utf8Path, file: &str) -> Result<String> {
    if file.starts_with(SCHEME) {
        return Ok(file.to_owned());
    }
    let make_absolute = |path| read::make_absolute(Utf8Path::new(path)).map_err(Error::io("find", path));
    let (working_directory, mut path) = (make_absolute(".")?, make_absolute(file)?);
    if !working_directory.starts_with(root) && !path.starts_with(root) {
        path = root.join(file);
    }
    Ok(format!("{}{}", path.as_str().trim_end_matches('/'), if file.ends_with('/') { "/" } else { "" }))
}
