//! Lowers one logical line, through tree-sitter, to a [`Statement`](super::ir::Statement).

mod builder;
mod expressions;
mod statements;

pub use statements::lower_line;
