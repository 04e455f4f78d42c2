//! The parts of a file that other files read. Most edits leave them equal, which stops the invalidation there.

use std::sync::Arc;

use super::config;
use super::files::{self, Db, FileId, PerFile, Shard};
use crate::base::{FileKind, Name};
use crate::formats::atlas::{AtlasFrames, NameKind};
use crate::formats::scene::SceneInterface;
use crate::formats::source::Body;

#[derive(PartialEq)]
enum Interface {
    None,
    Scene(Arc<SceneInterface>),
    Script(Arc<[Name]>),
    Atlas(Arc<AtlasFrames>),
    TileMap { atlas_path: Name },
}

#[salsa::tracked]
fn collect_interfaces(db: &dyn Db, shard: Shard) -> PerFile<Interface> {
    PerFile::compute(db, shard, |id| match files::get_body(db, id) {
        Body::Scene(scene) => Interface::Scene(Arc::clone(&scene.interface)),
        Body::Script(script) => Interface::Script(Arc::clone(&script.classes)),
        Body::Atlas(atlas) => atlas.frames.clone().map_or(Interface::None, Interface::Atlas),
        Body::TileMap(map) => Interface::TileMap { atlas_path: map.atlas_path.clone() },
        _ => Interface::None,
    })
}

fn get_interface(db: &dyn Db, id: FileId) -> &Interface {
    files::get_file_result(db, id, collect_interfaces).unwrap_or(&Interface::None)
}

/// Returns `None` if the scene is deleted or does not parse.
pub fn get_scene_interface(db: &dyn Db, id: FileId) -> Option<&SceneInterface> {
    if let Interface::Scene(interface) = get_interface(db, id) { Some(interface) } else { None }
}

/// Returns the classes that a script defines, sorted; `None` if it is deleted or cannot be read.
pub fn get_script_classes(db: &dyn Db, id: FileId) -> Option<&[Name]> {
    if let Interface::Script(classes) = get_interface(db, id) { Some(classes) } else { None }
}

/// Returns `None` if the sidecar is deleted or invalid.
pub fn get_atlas_frames(db: &dyn Db, id: FileId) -> Option<&AtlasFrames> {
    if let Interface::Atlas(frames) = get_interface(db, id) { Some(frames) } else { None }
}

pub fn has_name(db: &dyn Db, atlas: FileId, kind: NameKind, name: &str) -> bool {
    get_atlas_frames(db, atlas).is_some_and(|frames| frames.find_name(kind, name).is_some())
}

pub fn get_tile_map_atlas_path(db: &dyn Db, id: FileId) -> Option<&str> {
    if let Interface::TileMap { atlas_path } = get_interface(db, id) { Some(atlas_path) } else { None }
}

/// Returns the valid atlas that `reference` leads to.
pub fn find_atlas<'db>(db: &'db dyn Db, reference: &str) -> Option<(FileId, &'db AtlasFrames)> {
    let id = config::find_prop_source(db, reference, FileKind::Atlas)?;
    Some((id, get_atlas_frames(db, id)?))
}
