//! The language server. It serves every project in or around a workspace folder or an open document.

mod capabilities;
mod client;
mod diagnostics;
mod discovery;
mod edits;
mod main_loop;
mod notifications;
mod positions;
mod requests;
mod session;
#[cfg(test)]
mod tests;
mod transport;
mod uri;
mod workspace;

pub use self::main_loop::serve;
