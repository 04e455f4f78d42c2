//! The facts that a hover shows.

use super::navigation::Subject;
use crate::base::{FileKind, ResPath};
use crate::db::{Db, files, interfaces};
use crate::formats::atlas::{NameKind, Rect};
use crate::formats::importers::Media;
use crate::project::state::Project;

pub struct Preview {
    pub path: ResPath,
    pub kind: FileKind,
    pub bytes: Option<u64>,
    pub media: Option<Result<Media, String>>,
    /// For a sidecar, the number of its frames and of its animations.
    pub counts: Option<[usize; 2]>,
    pub image: Option<ResPath>,
    pub frame: Option<Rect>,
}

impl Project {
    /// Returns a preview of each of the first `limit` definitions of `subject`.
    pub(crate) fn build_previews(&self, subject: &Subject, limit: usize) -> Vec<Preview> {
        let db = self.host.get_partial_database();
        let definitions = self.find_definitions(subject).into_iter();
        definitions.filter_map(|(path, _)| build_preview(db, path, subject)).take(limit).collect()
    }
}

fn build_preview(db: &dyn Db, path: ResPath, subject: &Subject) -> Option<Preview> {
    let id = files::find_file(db, path.as_str())?;
    let (kind, frames) = (files::get_kind(db, id), interfaces::get_atlas_frames(db, id));
    let media = kind.is_asset().then(|| match files::get_header(db, id) {
        // The duration of a compressed sound is known only once it is decoded.
        Ok(Media::Sound { seconds: None }) => files::import_fully(db, &[id]).remove(0),
        header => header.clone(),
    });
    let image = match &media {
        Some(Ok(Media::Image { .. })) => Some(path.clone()),
        _ => FileKind::get_sheet_path(path.as_str()).map(|sheet_path| ResPath::new(&sheet_path)),
    };
    let mut frame = None;
    if let Subject::Name { kind, name, .. } = subject {
        let (frames, index) = (frames?, frames?.find_name(*kind, name)?);
        frame = Some(frames.rects[if *kind == NameKind::Frame { index } else { frames.animations[index][0] }]);
    }
    let counts = frames.map(|frames| NameKind::ALL.map(|kind| frames.names(kind).len()));
    let media = media.map(|media| media.map_err(|error| error.to_string()));
    Some(Preview { path, kind, bytes: files::get_sizes(db, &[id])[0], media, counts, image, frame })
}
