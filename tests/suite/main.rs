//! Tests through the public library and the real program. One binary, so that it links once.

#[path = "../support/mod.rs"]
mod support;

mod assets;
mod cli;
mod drawing;
mod engine;
mod export;
mod fix;
mod incremental;
mod layers;
mod lsp;
mod lsp_client;
mod move_detection;
mod move_validation;
mod moves;
mod random_moves;
mod references;
mod rename_names;
mod scripts;
mod sheets;
mod watch;

use std::process::Command;

fn pite(game: &support::Game, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pite"));
    command.args(arguments).current_dir(&game.root).env_remove("GITHUB_WORKSPACE");
    command
}
mod values;
