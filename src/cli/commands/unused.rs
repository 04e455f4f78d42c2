//! `pite unused`.

use camino::Utf8PathBuf;

use crate::base::Result;
use crate::cli::session::{Session, Status, Subcommand};
use crate::report::unused::write_unused;

/// List what could be deleted, with sizes
#[derive(clap::Args)]
#[command(after_help = "Example:\n  PROGRAM unused --json")]
pub struct Unused {
    /// A directory in the project [default: the working directory]
    path: Option<Utf8PathBuf>,
}

impl Subcommand for Unused {
    fn run(&self, session: &mut Session) -> Result<Status> {
        let root = session.find_root(self.path.as_deref())?;
        let unused = session.open_lazy_project(&root)?.unused()?;
        session.print_result(&unused, |output, style| write_unused(output, style, &unused))?;
        Ok(Status::Passed)
    }
}
