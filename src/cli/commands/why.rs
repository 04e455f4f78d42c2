//! `pite why`.

use crate::base::Result;
use crate::cli::session::{Session, Status, Subcommand, resolve_file_argument};
use crate::report::why::write_why;

/// Show the shortest chain from the main scene to a file, and every reference to it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  PROGRAM why res://sfx/hit.wav")]
pub struct Why {
    /// A res:// path or an ordinary one
    file: String,
}

impl Subcommand for Why {
    fn run(&self, session: &mut Session) -> Result<Status> {
        let root = session.find_root_for_file(&self.file)?;
        let why = session.open_lazy_project(&root)?.why(&resolve_file_argument(&root, &self.file)?)?;
        session.print_result(&why, |output, style| write_why(output, style, &why))?;
        Ok(Status::Passed)
    }
}
