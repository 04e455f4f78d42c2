//! An atlas's frames.

use serde::Serialize;

use super::state::Project;
use crate::base::{Error, Result};
use crate::db::{Db, FileId, diagnostics, files, names};
use crate::formats::atlas::{AtlasFrames, NameKind, Rect};
use crate::formats::path_literal::Role;
use crate::formats::source::Body;

/// A frame of an atlas.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Frame {
    /// Its key in the sidecar.
    pub name: String,
    /// Its rectangle in the sheet.
    #[serde(flatten)]
    pub rect: Rect,
}

impl Project {
    /// Returns an atlas's frames, sorted by name. It fails with the diagnostics if the sidecar is missing or invalid.
    pub fn frames(&mut self, atlas: &str) -> Result<Vec<Frame>> {
        let (_, id) = self.find_file_as(atlas, Role::Atlas)?;
        let frames = get_valid_frames(self.host.get_partial_database(), id)?;
        let entries = frames.names(NameKind::Frame).iter().zip(&frames.rects);
        Ok(entries.map(|(name, &rect)| Frame { name: name.to_string(), rect }).collect())
    }
}

/// It reads the sidecar's own facts, so that no other file is parsed.
pub fn get_valid_frames(db: &dyn Db, atlas: FileId) -> Result<&AtlasFrames> {
    match files::get_body(db, atlas) {
        Body::Atlas(sidecar) if let Some(frames) = &sidecar.frames => Ok(frames),
        _ => Err(Error::Diagnostics(diagnostics::check_file(db, atlas))),
    }
}

pub fn list_unused_frames(db: &dyn Db, atlas: FileId) -> Vec<&str> {
    let (Some(unused_names), Ok(frames)) = (names::find_unused_names(db).get(&atlas), get_valid_frames(db, atlas))
    else {
        return Vec::new();
    };
    let unused_frames = unused_names.iter().filter(|&&(kind, _)| kind == NameKind::Frame);
    unused_frames.map(|&(kind, index)| frames.names(kind)[index].as_str()).collect()
}
