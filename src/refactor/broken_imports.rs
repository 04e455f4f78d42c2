//! Imports and plugins that a move breaks. They go by names, not paths, so they are listed and not rewritten.

use crate::base::{FileKind, Name, ResPath, Span, names, path};
use crate::db::files::{self, FileId};
use crate::db::moves::Moves;
use crate::db::python::{self, ModuleIndex};
use crate::db::{Db, config};
use crate::formats::source::Body;

/// A plugin's directory is its id.
pub fn plugins_lost_by(db: &dyn Db, moves: &Moves) -> Vec<(FileId, Span, String)> {
    let Some(project) = files::get_file_table(db).find_file(names::PROJECT) else { return Vec::new() };
    let lost = |id: &Name| {
        let to = moves.directory(&path::join(names::PLUGINS, id))?;
        let at = files::get_content(db, project).text().rfind(id.as_str()).unwrap_or(0);
        Some((
            project,
            Span::from(at..at),
            format!("the plugin \"{id}\" is now in \"{to}\", where this no longer enables it"),
        ))
    };
    config::get_project_file(db).enabled_plugins.iter().filter_map(lost).collect()
}

pub fn broken_by(db: &dyn Db, moves: &Moves) -> Vec<(FileId, Span, String)> {
    if !moves.files.keys().any(|path| FileKind::from_source_path(path.as_str()) == Some(FileKind::Script)) {
        return Vec::new();
    }
    let paths = files::get_file_table(db);
    let scripts: Vec<_> = files::list_source_files(db)
        .filter(|&id| paths.kind(id) == FileKind::Script && files::get_file_table(db).is_present(id))
        .collect();
    let attached: Vec<_> = python::list_attached_scripts(db).collect();
    let old_path = |path| moves.origin(path);
    let new_path = |path| moves.files.get(path).unwrap_or(path);
    let (before, after) = (modules(db, &scripts, &attached, &old_path), modules(db, &scripts, &attached, &new_path));
    let mut broken = Vec::new();
    for &id in &scripts {
        let Body::Script(script) = files::get_body(db, id) else { continue };
        for import in &script.imports {
            let (was, _) = before.resolve_import(old_path(paths.path(id)).as_str(), &import.module, &import.members);
            let (is, _) = after.resolve_import(new_path(paths.path(id)).as_str(), &import.module, &import.members);
            if let Some(&lost) = was.iter().rev().find(|&file| !is.contains(file) && *file != id) {
                broken.push((
                    id,
                    files::resolve_span(db, id, import.span),
                    format!("this import no longer finds \"{}\"", new_path(paths.path(lost))),
                ));
            }
        }
    }
    broken
}

/// Python's view of the project with each script at `place`.
fn modules<'a>(
    db: &'a dyn Db,
    scripts: &[FileId],
    attached: &[&'a ResPath],
    place: &dyn Fn(&'a ResPath) -> &'a ResPath,
) -> ModuleIndex {
    let search =
        attached.iter().map(|script| path::directory(place(script).as_str())).chain([names::VENDOR, names::PLUGINS]);
    ModuleIndex::new(scripts.iter().map(|&id| (place(files::get_path(db, id)), id)), search)
}
