//! One file for each family of diagnostics. A new family is a new file and a line in one of these lists.

mod art_props;
pub mod assets;
mod atlases;
mod cycles;
mod export;
mod imports;
mod instances;
pub mod names;
mod nodes;
pub mod portability;
mod project;
pub mod references;
mod releases;
mod scripts;
mod sheets;
mod syntax;
mod values;

use super::context::{FileContext, ProjectContext};

/// They run for each checked source file.
pub const FILE_RULES: &[fn(&mut FileContext<'_>)] = &[
    syntax::check_syntax,
    references::check_references,
    names::check_names,
    values::check_values,
    nodes::check_nodes,
    instances::check_instances,
    cycles::check_cycles,
    atlases::check_atlas_size,
    sheets::check_sheet_source,
    sheets::check_empty_frames,
    imports::check_imports,
    scripts::check_script_hazards,
    atlases::check_atlas_texture,
    releases::check_engine_features,
    portability::check_parent_segments,
    export::check_export_blockers,
];

/// They run once for the project.
pub const PROJECT_RULES: &[fn(&mut ProjectContext<'_>)] =
    &[assets::check_assets, project::check_project, portability::check_file_paths, export::check_exported_files];
