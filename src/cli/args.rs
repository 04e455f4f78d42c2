//! The options that all subcommands share.

use camino::Utf8PathBuf;
use clap::{ColorChoice, CommandFactory, Parser};

use super::commands::Command;

/// Finds broken, moved and unused references in a Pite project, and repairs them when files move.
#[derive(Parser)]
#[command(
    version,
    after_help = "\
Examples:
  PROGRAM check                      report what is broken, moved or unused
  PROGRAM reimport                   repair references after files were moved
  PROGRAM mv art/bat.png foes/       move a file and repair its references
  PROGRAM why sfx/hit.wav            show what uses a file

Exit status: 0 passed, 1 problems found, 2 the command could not do its job."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// A file or directory in the project [default: the working directory]
    #[arg(long = "path", global = true, value_name = "PATH")]
    pub start_path: Option<Utf8PathBuf>,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
}

/// Builds the parser, with `program` in place of `PROGRAM` in every example.
pub fn build_command(program: &str) -> clap::Command {
    let insert_program = |command: clap::Command| match command.get_after_help().map(ToString::to_string) {
        Some(examples) => command.after_help(examples.replace("PROGRAM", program)),
        None => command,
    };
    insert_program(Cli::command()).bin_name(program).mut_subcommands(insert_program)
}
