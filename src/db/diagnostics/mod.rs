//! The rules that give diagnostics. Each is written once, for every command and front end.

mod certain_paths;
mod collect;
mod context;
mod hints;
mod likely_missing;
mod project_facts;
mod rules;
mod script_hazards;
mod unused_assets;

pub use collect::{check_file, collect_diagnostics, list_diagnostics};
pub use project_facts::compute_project_facts;
pub use rules::assets::report_broken_asset;
pub use rules::names::report_unknown_name;
pub use rules::portability::find_unportable_files;
pub use rules::references::resolve_path_as;
pub use unused_assets::{collect_exemptions, find_unused_assets};
