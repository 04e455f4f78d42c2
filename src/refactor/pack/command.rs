//! `pack`: one source, to one sheet.

use camino::Utf8Path;

use super::build::{BuildRequest, Outputs, Overwrite};
use super::source::{LoadedSource, load_directory, load_file};
use crate::base::{Error, PackError, ResPath, Result, WriteError, names, path};
use crate::change::{Plan, SourceChange};
use crate::db::Db;
use crate::db::engine::get_engine_version;
use crate::db::sheet_sources::{list_sprite_files, walk_sprite_files};
use crate::formats::engine::EngineFeature;
use crate::fs::{Tree, read};
use crate::project::Project;
use crate::sheets::PackOptions;

impl Plan {
    /// Builds the sheet `output` and its sidecar from `source`: a directory of PNGs, an image with a grid, an export
    /// in JSON or XML, or an Aseprite file. A source in the project is recorded, so that `reimport` can rebuild the
    /// sheet.
    pub fn pack(
        project: &mut Project,
        source: &str,
        output: &str,
        options: PackOptions,
        overwrite: Overwrite,
    ) -> Result<Self> {
        let sheet_path = project.res_path(output)?;
        let Some(stem) = sheet_path.as_str().strip_suffix(".png").filter(|stem| !path::file_name(stem).is_empty())
        else {
            return Err(Error::WriteDenied { path: sheet_path.as_str().to_owned(), source: WriteError::NotPng });
        };
        let mut source_path = match project.res_path(source) {
            Err(Error::OutsideProject { .. }) => None,
            result => Some(result?),
        };
        let db = project.host.get_database();
        let sidecar_path = choose_sidecar_path(db, stem);
        let outputs = Outputs::read(db, &sheet_path, &sidecar_path)?;
        let source_name = source_path.as_ref().map_or(source, ResPath::as_str).to_owned();
        let report = |source| Error::Pack { path: source_name.clone(), source };
        let loaded_source = match &source_path {
            Some(path) => load_project_source(db, path, &outputs)?,
            None => load_external_source(source.into())?,
        };
        let mut inputs = source_path.iter().flat_map(|path| std::iter::once(path).chain(&loaded_source.image_path));
        if let Some(path) = inputs.find(|&path| [&sheet_path, &sidecar_path].contains(&path)) {
            if overwrite == Overwrite::Never {
                return Err(report(PackError::OutputIsSource(path.as_str().to_owned())));
            }
            // A conversion in place leaves no source to record.
            source_path = None;
        }
        let request = BuildRequest { source_path, sidecar_path, sheet_path: sheet_path.clone(), options, overwrite };
        let built_sheet = outputs.build(db, loaded_source, request).map_err(report)?;
        let mut change = SourceChange::default();
        outputs.sheet.add_content(&mut change, built_sheet.png);
        outputs.sidecar.add_content(&mut change, built_sheet.sidecar_text.into_bytes());
        let mut plan = Self::validate_change(db, change)?;
        plan.outcome.packed.push(built_sheet.summary);
        Ok(plan)
    }
}

/// An existing sidecar keeps its format. A new one gets the format that the project's engine reads.
fn choose_sidecar_path(db: &dyn Db, stem: &str) -> ResPath {
    let [json_path, toml_path] = names::SIDECAR_SUFFIXES.map(|suffix| ResPath::new(&format!("{stem}{suffix}")));
    let reads_toml = get_engine_version(db).has_feature(EngineFeature::TomlAtlases);
    let candidates = if reads_toml { [toml_path, json_path] } else { [json_path, toml_path] };
    let existing_path = candidates.iter().find(|path| db.context().tree.get_entry(path.as_str()).is_some());
    existing_path.unwrap_or(&candidates[0]).clone()
}

fn load_project_source(db: &dyn Db, source_path: &ResPath, outputs: &Outputs) -> Result<LoadedSource> {
    let tree = &db.context().tree;
    if let Some(mut sprite_paths) = list_sprite_files(db, source_path.as_str()) {
        sprite_paths.retain(|path| *path != outputs.sheet.path);
        return load_directory(tree, source_path, &sprite_paths);
    }
    let record = outputs.previous.as_ref().map(|sidecar| &sidecar.record);
    let known_image =
        record.filter(|record| record.source.as_ref() == Some(source_path)).and_then(|record| record.image.as_ref());
    load_file(tree, source_path, known_image)
}

fn load_external_source(location: &Utf8Path) -> Result<LoadedSource> {
    let location = location.canonicalize_utf8().map_err(Error::io("read", location))?;
    // From the file system's root, an export can name an image in any directory.
    let root = location.ancestors().last().unwrap_or(&location);
    let path = read::strip_root(root, &location).unwrap_or_else(|| ResPath::new(""));
    let tree = Tree::disk(root);
    match walk_sprite_files(&tree, path.as_str(), |_| {}) {
        Some(sprite_paths) => load_directory(&tree, &path, &sprite_paths),
        None => load_file(&tree, &path, None),
    }
}
