//! The `pite` program: arguments in, text and an exit status out.

mod args;
mod commands;
mod console;
mod progress_bar;
mod run;
mod session;
mod tuning;

pub use self::run::main;
