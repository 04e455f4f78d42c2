//! The engine release that a project is for.

use super::state::Project;
use crate::db::engine::get_engine_version;

impl Project {
    /// Returns the `engine` setting, such as `0.4`, or else the earliest release that can load the project's files.
    pub fn get_engine_version(&mut self) -> &'static str {
        get_engine_version(self.host.get_database()).as_str()
    }
}
