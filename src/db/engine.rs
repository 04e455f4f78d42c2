//! Which release of the engine a project is for.

use super::config;
use super::files::{self, Db, Shard};
use crate::base::path::is_json;
use crate::base::{names, path};
use crate::formats::atlas::NameKind;
use crate::formats::engine::{EngineFeature, EngineVersion};
use crate::formats::source::Body;

/// Returns the `engine` setting, or else the earliest release that has every feature that the project's files use.
#[salsa::tracked(returns(copy))]
pub fn get_engine_version(db: &dyn Db) -> EngineVersion {
    if let Some(version) = config::get_settings(db).engine {
        return version;
    }
    let mut features = config::get_project_file(db).features.clone();
    features.extend(files::find_file(db, names::INPUT_MAP).map(|_| EngineFeature::InputMap));
    let shard_versions = files::list_shards(db).iter().map(|&shard| infer_shard_version(db, shard));
    features.into_iter().map(EngineFeature::get_first_version).chain(shard_versions).fold(EngineVersion::V0_3, Ord::max)
}

#[salsa::tracked(returns(copy))]
fn infer_shard_version(db: &dyn Db, shard: Shard) -> EngineVersion {
    let mut version = EngineVersion::V0_3;
    for &id in shard.file_ids(db) {
        let file_name = path::file_name(files::get_path(db, id).as_str());
        let feature = match files::get_body(db, id) {
            Body::Atlas(_) if !is_json(file_name) => EngineFeature::TomlAtlases,
            Body::Atlas(atlas)
                if atlas.frames.as_ref().is_some_and(|frames| !frames.names(NameKind::Animation).is_empty()) =>
            {
                EngineFeature::Animations
            }
            Body::TileMap(_) => EngineFeature::TileMaps,
            Body::Scene(scene) if !scene.extended_type_spans.is_empty() => EngineFeature::ExtendedNodeTypes,
            _ => continue,
        };
        version = version.max(feature.get_first_version());
    }
    version
}
