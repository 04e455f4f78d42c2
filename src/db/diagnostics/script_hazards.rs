//! Finds the code that Python accepts, and that fails in the engine or in an exported game.

use rustc_hash::FxHashSet;

use crate::base::path::SCHEME;
use crate::base::{FileKind, Pattern, ResPath};
use crate::db::files::{self, Db, FileId};
use crate::db::names::NodeAtlases;
use crate::db::paths;
use crate::db::python::{self, ComputedText, FileSpan, NodeId, OriginSyntax};
use crate::db::scenes::NodeAtlas;
use crate::formats::node_type::NodeKind;
use crate::formats::path_literal::Role;
use crate::formats::source::Body;

#[derive(Clone, Debug, PartialEq)]
pub enum ScriptHazard {
    /// An attached script builds a path from `__file__`.
    OwnPath,
    /// Python's file functions get a `res://` path.
    OpenedResource,
    /// A project file is opened by its path from the working directory.
    RelativeOpen,
    /// `texture` is set on a sprite that keeps its atlas.
    TextureOverAtlas,
    EarlyImport {
        later_script: FileId,
    },
}

#[salsa::tracked]
pub fn find_script_hazards(db: &dyn Db) -> Vec<(FileSpan, ScriptHazard)> {
    let mut hazards = Vec::new();
    let (mut attached_scripts, mut texture_writes, mut atlas_clears) = (None, Vec::new(), Vec::new());
    for id in python::list_scripts_with_sinks(db) {
        let Some(flows) = python::get_script_flows(db, id) else { continue };
        if let Some(span) = flows.own_path_span {
            let scripts: &FxHashSet<&ResPath> =
                attached_scripts.get_or_insert_with(|| python::list_attached_scripts(db).collect());
            hazards.extend(scripts.contains(files::get_path(db, id)).then_some((span, ScriptHazard::OwnPath)));
        }
        texture_writes.extend(&flows.texture_writes);
        atlas_clears.extend(&flows.atlas_clears);
    }
    // A write to an unknown object may clear any node's atlas.
    if !texture_writes.is_empty() && atlas_clears.iter().all(|nodes| nodes.is_some()) {
        let cleared_nodes: FxHashSet<&NodeId> = atlas_clears.into_iter().flatten().flat_map(|nodes| &**nodes).collect();
        let node_atlases = NodeAtlases::new(db);
        let keeps_atlas = |node: &NodeId| {
            let is_atlas_sprite =
                |&(kind, atlas): &(NodeKind, NodeAtlas)| kind == NodeKind::Sprite && atlas != NodeAtlas::Unset;
            !cleared_nodes.contains(node) && node_atlases.list_atlases(*node).iter().all(is_atlas_sprite)
        };
        for (span, nodes) in texture_writes {
            if !nodes.is_empty() && nodes.iter().all(keeps_atlas) {
                hazards.push((*span, ScriptHazard::TextureOverAtlas));
            }
        }
    }
    hazards.extend(find_open_hazards(db));
    for import in python::find_early_imports(db) {
        if let Body::Script(script) = files::get_body(db, import.importer) {
            let span = FileSpan { file: import.importer, span: script.imports[import.import_index].span };
            hazards.push((span, ScriptHazard::EarlyImport { later_script: import.later_script }));
        }
    }
    hazards
}

fn find_open_hazards(db: &dyn Db) -> Vec<(FileSpan, ScriptHazard)> {
    let (mut hazards, mut relative_opens) = (Vec::new(), Vec::new());
    for path in python::collect_computed_paths(db).iter().filter(|path| path.role == Role::Opened) {
        let value = &path.value;
        // The analysis spells `__file__` as a res:// path, with a derived origin.
        let first_origin = value.segments.first().and_then(|segment| segment.origin());
        if first_origin.is_none_or(|origin| origin.syntax == OriginSyntax::Derived) {
            continue;
        }
        let span = if files::get_kind(db, value.sink.file) == FileKind::Script { value.sink } else { value.host };
        if value.text.starts_with(SCHEME) {
            hazards.push((span, ScriptHazard::OpenedResource));
        } else if db.context().checks_export
            && paths::compute_reachability(db).reachable.contains(span.file)
            && names_project_file(db, value)
        {
            relative_opens.push(span);
        }
    }
    let get_order = |span: &FileSpan| (files::get_path(db, span.file), files::resolve_span(db, span.file, span.span));
    hazards.extend(relative_opens.into_iter().min_by_key(get_order).map(|span| (span, ScriptHazard::RelativeOpen)));
    hazards
}

fn names_project_file(db: &dyn Db, value: &ComputedText) -> bool {
    let Ok(pattern) = Pattern::from_path(&value.text.replace('*', "\0")) else { return false };
    let table = files::get_file_table(db);
    ResPath::parse(&value.text).is_ok_and(|path| table.find_file(path.as_str()).is_some())
        || table.list_with_prefix(pattern.prefix()).iter().any(|&id| pattern.matches(table.path(id).as_str()))
}
