//! Checks, before a scene is expanded, that it can be drawn without a guess.

use std::cell::LazyCell;
use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::{Code, Diagnostic, Error, RawDiagnostic, Result, Severity, names};
use crate::db::paths::{self, PathReference, Target};
use crate::db::{Database, Db, FileId, diagnostics, files};
use crate::formats::path_literal::Role;
use crate::formats::source::Body;

/// A few scenes that each instance the next twice describe billions of nodes.
const MAX_NODE_COUNT: usize = 2_000_000;

fn list_drawn_references(db: &dyn Db, id: FileId) -> impl Iterator<Item = &PathReference> {
    let is_drawn = |role| matches!(role, Role::Instance | Role::Texture | Role::Atlas | Role::TileMap | Role::Sheet);
    paths::get_path_references(db, id).iter().filter(move |reference| is_drawn(reference.role))
}

fn list_drawn_sources(db: &dyn Db, id: FileId) -> impl Iterator<Item = FileId> {
    list_drawn_references(db, id).filter_map(|reference| match reference.target {
        Target::File(target) if files::get_kind(db, target).is_source() => Some(target),
        _ => None,
    })
}

/// Returns the errors that `check` gives in the file `id` and that affect what is drawn.
pub fn list_drawing_errors(db: &dyn Db, id: FileId) -> Vec<Diagnostic> {
    let drawn_spans: LazyCell<FxHashSet<_>, _> = LazyCell::new(|| {
        list_drawn_references(db, id).map(|reference| files::resolve_span(db, id, reference.span)).collect()
    });
    let mut errors = diagnostics::check_file(db, id);
    errors.retain(|diagnostic| match diagnostic.code {
        Code::MissingAsset | Code::MovedAsset | Code::WrongAssetKind | Code::InvalidPath => {
            diagnostic.position.is_some_and(|position| drawn_spans.contains(&position.span))
        }
        code => diagnostic.severity == Severity::Error && code != Code::MissingClass,
    });
    errors
}

/// The project file gives the main scene and the window size.
pub fn validate_project_file(db: &dyn Db) -> Result<()> {
    let mut errors = files::find_file(db, names::PROJECT).map_or_default(|id| diagnostics::check_file(db, id));
    errors.retain(|diagnostic| matches!(diagnostic.code, Code::InvalidProject | Code::TooLarge));
    if errors.is_empty() { Ok(()) } else { Err(Error::Diagnostics(errors)) }
}

/// Returns the scenes, maps and sidecars that drawing `scene` needs.
pub fn validate_scene(db: &Database, scene: FileId) -> Result<Vec<FileId>> {
    let node_counts = count_expanded_nodes(db, scene);
    let ids: Vec<_> = node_counts.keys().copied().collect();
    let mut errors = db.map_in_parallel(&ids, |db, &id| list_drawing_errors(db, id)).concat();
    if !errors.is_empty() {
        errors.sort();
        return Err(Error::Diagnostics(errors));
    }
    if node_counts[&scene] > Some(MAX_NODE_COUNT) {
        let message = format!("the scene expands to more than {MAX_NODE_COUNT} nodes and tiles");
        let diagnostic =
            RawDiagnostic::new(Code::TooLarge, None, message).with_note("draw one of the scenes that it instances");
        return Err(diagnostic.into_error(files::get_path(db, scene).clone()));
    }
    Ok(ids)
}

/// Returns the number of nodes and tiles that each file beneath `scene` expands to.
fn count_expanded_nodes(db: &dyn Db, scene: FileId) -> FxHashMap<FileId, Option<usize>> {
    // A count is `None` while its file is on the stack, so a cycle adds nothing.
    let mut node_counts: FxHashMap<FileId, Option<usize>> = FxHashMap::default();
    let mut stack = vec![(scene, false)];
    while let Some((id, are_children_counted)) = stack.pop() {
        if are_children_counted {
            let own_count = match files::get_body(db, id) {
                Body::Scene(scene) => scene.interface.nodes.len().max(1),
                Body::TileMap(map) => map.tiles.len(),
                _ => 0,
            };
            let count = list_drawn_sources(db, id)
                .filter_map(|child| node_counts[&child])
                .fold(own_count, usize::saturating_add);
            node_counts.insert(id, Some(count));
        } else if let Entry::Vacant(entry) = node_counts.entry(id) {
            entry.insert(None);
            stack.push((id, true));
            stack.extend(list_drawn_sources(db, id).map(|child| (child, false)));
        }
    }
    node_counts
}
