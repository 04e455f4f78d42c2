//! `pite completions`.

use crate::base::Result;
use crate::cli::session::{Session, Status, Subcommand};

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Example:\n  PROGRAM completions bash > ~/.local/share/bash-completion/completions/PROGRAM")]
pub struct Completions {
    shell: clap_complete::Shell,
}

impl Subcommand for Completions {
    fn run(&self, session: &mut Session) -> Result<Status> {
        // clap_complete panics on a write error, so it writes to memory.
        let (mut script, program) = (Vec::new(), session.program().to_owned());
        clap_complete::generate(self.shell, &mut session.parser, program, &mut script);
        session.console.write_stdout(|output, _| output.write_all(&script))?;
        Ok(Status::Passed)
    }
}
