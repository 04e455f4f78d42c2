//! Owns the database, and keeps its inputs equal to the disk and to unsaved text.

mod database;
mod open;
mod state;
mod sync;
mod unscanned;

pub use database::Database;
pub use state::DatabaseHost;
