//! Python across files: modules, imports, and the values that scripts compute.

mod analysis;
mod computed;
mod flows;
mod imports;
mod load_order;
mod modules;
mod search_path;

pub use analysis::{ForwardSlicer, binds_module_name};
pub use computed::{
    AtlasWrite, ComputedName, ComputedPath, ComputedText, FileSpan, NodeId, Origin, OriginSyntax, Segment, TargetNodes,
};
pub use flows::{
    collect_computed_names, collect_computed_paths, get_script_flows, list_hosted_paths, list_scripts_with_sinks,
};
pub use imports::get_imports;
pub use load_order::find_early_imports;
pub use modules::ModuleIndex;
pub use search_path::list_attached_scripts;
