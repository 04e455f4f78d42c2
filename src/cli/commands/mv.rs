//! `pite mv`.

use crate::base::Result;
use crate::change::Plan;
use crate::cli::session::{Session, Status, Subcommand, resolve_file_argument};

/// Move a file or directory and repair every reference
#[derive(clap::Args)]
#[command(after_help = "\
If OLD is gone and NEW exists, only the references are repaired.

Examples:
  PROGRAM mv art/bat.png art/foes/bat.png
  PROGRAM mv res://sfx res://audio/sfx --dry-run")]
pub struct Mv {
    /// The files or directories to move, as res:// paths or ordinary ones
    #[arg(required = true)]
    old: Vec<String>,
    /// The new path; with a trailing / or several sources, a directory to move them into
    new: String,
    /// Print a diff and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Subcommand for Mv {
    fn run(&self, session: &mut Session) -> Result<Status> {
        let root = session.find_root_for_file(self.old.first().unwrap_or(&self.new))?;
        let sources = self.old.iter().map(|source| resolve_file_argument(&root, source)).collect::<Result<Vec<_>>>()?;
        let destination = resolve_file_argument(&root, &self.new)?;
        session.run_plan(&root, self.dry_run, |project| Plan::move_paths(project, &sources, &destination))
    }
}
