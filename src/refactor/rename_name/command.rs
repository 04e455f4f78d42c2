//! Validates the new name, and edits the definition.

use super::references::rename_references;
use crate::base::{Error, RenameError, Result};
use crate::change::{NameRename, Plan, SourceChange};

use crate::db::{Db, files};
use crate::formats::atlas::{AtlasFrames, NameKind};
use crate::formats::engine::is_hex_color;
use crate::formats::literal::LiteralEditor;
use crate::formats::path_literal::Role;
use crate::formats::source::Body;
use crate::project::{Project, get_valid_frames};
use crate::sheets::Sidecar;

impl Plan {
    /// Renames the frame or the animation `old_name` of `atlas`, and repairs its references. Without a `kind`, it
    /// renames both if both exist.
    pub fn rename_name(
        project: &mut Project,
        atlas: &str,
        kind: Option<NameKind>,
        old_name: &str,
        new_name: &str,
    ) -> Result<Self> {
        let (atlas_path, atlas) = project.find_file_as(atlas, Role::Atlas)?;
        let db = project.host.get_database_with(Some(&atlas_path));
        let frames = get_valid_frames(db, atlas)?;
        let report = |source| Error::InvalidRename { from: old_name.to_owned(), to: new_name.to_owned(), source };
        let mut kinds = kind.map_or(NameKind::ALL.to_vec(), |kind| vec![kind]);
        kinds.retain(|&kind| frames.find_name(kind, old_name).is_some());
        validate_names(frames, &kinds, new_name).map_err(report)?;
        let mut change = SourceChange::default();
        for kind in kinds {
            let rename = NameRename { atlas, kind, old_name: old_name.to_owned(), new_name: new_name.to_owned() };
            rename_definition(db, &rename, &mut change).map_err(report)?;
            rename_references(db, &rename, &mut change);
            change.renamed_names.push(rename);
        }
        Self::validate_change(db, change)
    }
}

fn validate_names(frames: &AtlasFrames, kinds: &[NameKind], new_name: &str) -> Result<(), RenameError> {
    if kinds.is_empty() {
        Err(RenameError::UnknownName)
    } else if new_name.trim().is_empty() || new_name.contains(char::is_control) {
        Err(RenameError::InvalidName)
    } else if is_hex_color(new_name) {
        Err(RenameError::ColorName)
    } else if kinds.iter().any(|&kind| frames.find_name(kind, new_name).is_some()) {
        Err(RenameError::NameExists)
    } else {
        Ok(())
    }
}

fn rename_definition(db: &dyn Db, rename: &NameRename, change: &mut SourceChange) -> Result<(), RenameError> {
    let NameRename { atlas: id, kind, old_name, new_name } = rename;
    let (path, content) = (files::get_path(db, *id), files::get_content(db, *id));
    let Body::Atlas(atlas) = files::get_body(db, *id) else { return Err(RenameError::UnknownName) };
    let index = atlas.frames.as_ref().and_then(|frames| frames.find_name(*kind, old_name));
    let span = files::resolve_span(db, *id, atlas.get_name_span(*kind, index.ok_or(RenameError::UnknownName)?));
    let edits = LiteralEditor::new(path.as_str(), content).replace_key(span, new_name);
    change.add_edits(path, edits.ok_or(RenameError::UnsupportedLayout)?);
    if let Some(sidecar) = Sidecar::parse(path.as_str(), content.text()) {
        change.add_edits(path, sidecar.record.record_rename(path.as_str(), content.text(), *kind, old_name, new_name)?);
    }
    Ok(())
}
