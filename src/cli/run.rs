//! Parses the command line, runs the subcommand and reports its failure.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::FromArgMatches;

use super::args::{Cli, build_command};
use super::commands::Command;
use super::console::Console;
use super::session::Session;
use super::tuning;
use crate::report::check::{CheckJson, Format};
use crate::report::json::{ErrorJson, write_json};

/// Runs the program.
pub fn main() -> ExitCode {
    tuning::start_threads();
    let arguments: Vec<OsString> = std::env::args_os().collect();
    let program = arguments.first().and_then(|path| Path::new(path).file_stem()?.to_str()).unwrap_or("pite");
    let mut parser = build_command(program);
    let cli = match parser.try_get_matches_from_mut(&arguments).and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        Err(error) => return report_usage_error(&error, &arguments),
    };
    let is_json = cli.json || matches!(&cli.command, Command::Check(check) if check.format == Format::Json);
    let mut session = Session::new(Console::new(cli.color), parser, is_json, cli.start_path);
    let subcommand = cli.command.as_subcommand();
    if !subcommand.is_long_running() {
        tuning::limit_huge_pages();
    }
    let result = subcommand.run(&mut session).and_then(|status| session.console.flush().map(|()| status));
    let status = result.unwrap_or_else(|error| match cli.command {
        Command::Check(_) => session.print_error(&error, &CheckJson::from_error(&error.to_string())),
        _ => session.print_error(&error, &ErrorJson::new(&error)),
    });
    // Freeing a large project would only delay the exit.
    std::mem::forget(session);
    ExitCode::from(status as u8)
}

fn report_usage_error(error: &clap::Error, arguments: &[OsString]) -> ExitCode {
    let _ = error.print();
    let is_json = arguments.array_windows().any(|[previous, argument]| {
        argument == "--json" || argument == "--format=json" || (previous == "--format" && argument == "json")
    });
    if error.use_stderr() && is_json {
        let message = error.to_string();
        let words: Vec<_> = message.split("\n\n").next().unwrap_or("").split_whitespace().skip(1).collect();
        let _ = write_json(&mut std::io::stdout(), &CheckJson::from_error(&words.join(" ")));
    }
    ExitCode::from(error.exit_code() as u8)
}
