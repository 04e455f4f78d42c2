//! One file for each subcommand, with its arguments, its help and its [`Subcommand`] implementation.

mod check;
mod completions;
mod fix;
mod frames;
mod lsp;
mod mv;
mod pack;
mod reimport;
mod rename;
mod render;
mod unused;
mod why;

use super::session::Subcommand;

macro_rules! define_commands {
    ($($module:ident::$name:ident,)*) => {
        #[derive(clap::Subcommand)]
        pub enum Command {
            $($name($module::$name),)*
        }

        impl Command {
            pub fn as_subcommand(&self) -> &dyn Subcommand {
                match self {
                    $(Self::$name(arguments) => arguments,)*
                }
            }
        }
    };
}

// In the order of `--help`.
define_commands! {
    check::Check,
    fix::Fix,
    reimport::Reimport,
    pack::Pack,
    mv::Mv,
    rename::Rename,
    why::Why,
    unused::Unused,
    frames::Frames,
    render::Render,
    lsp::Lsp,
    completions::Completions,
}
