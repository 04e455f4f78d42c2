//! `pite lsp`.

use crate::base::Result;
use crate::cli::session::{Session, Status, Subcommand};

/// Run the language server on standard input and output
#[derive(clap::Args)]
pub struct Lsp {
    /// Accepted because many editors pass it
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Subcommand for Lsp {
    fn run(&self, session: &mut Session) -> Result<Status> {
        session.console.stop_progress_bar();
        Ok(Status::from_passed(crate::lsp::serve(session.create_options())))
    }

    fn is_long_running(&self) -> bool {
        true
    }
}
