//! What could be deleted.

use serde::Serialize;

use super::atlases::list_unused_frames;
use super::state::Project;
use super::unconfirmed::{UnconfirmedFile, UnconfirmedFrame, find_unconfirmed_files, find_unconfirmed_frames};
use crate::base::{Code, Error, FileKind, ResPath, Result};
use crate::db::files::{self, Status};
use crate::db::{Db, FileId, diagnostics, names, paths};

/// The codes that explain why a file could not be read.
const UNREADABLE_CODES: [Code; 5] =
    [Code::TooLarge, Code::InvalidProject, Code::InvalidScene, Code::InvalidScript, Code::InvalidTilemap];

/// What could be deleted.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Unused {
    /// Assets that nothing names.
    pub unused: Vec<UnusedFile>,
    /// Scenes, scripts, maps and sidecars that the game does not reach, and the assets that only they name.
    pub unreachable: Vec<UnusedFile>,
    /// Frames of reachable atlases that nothing names.
    pub frames: Vec<UnusedFrame>,
    /// Files that only a path with an unknown part keeps, although nothing spells the text of that part.
    pub unconfirmed: Vec<UnconfirmedFile>,
    /// Frames that only a name with an unknown part keeps, although nothing spells the text of that part.
    pub unconfirmed_frames: Vec<UnconfirmedFrame>,
}

/// A file that could be deleted.
#[derive(Clone, Debug, Serialize)]
pub struct UnusedFile {
    /// Its path.
    pub path: ResPath,
    /// In bytes.
    pub size: u64,
}

/// A frame that could be deleted.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct UnusedFrame {
    /// Its sidecar.
    pub atlas: ResPath,
    /// Its name.
    pub frame: String,
}

impl Project {
    /// Returns what could be deleted. It fails if some file cannot be read, since that file may reference anything.
    pub fn unused(&mut self) -> Result<Unused> {
        if paths::compute_reachability(self.host.get_database()).is_incomplete {
            let mut causes: Vec<_> =
                self.host.list_diagnostics().iter().flat_map(|list| list.iter()).cloned().collect();
            causes.retain(|diagnostic| UNREADABLE_CODES.contains(&diagnostic.code));
            return Err(Error::Diagnostics(causes));
        }
        let db = self.host.get_database();
        let (reachability, exemptions) = (paths::compute_reachability(db), diagnostics::collect_exemptions(db));
        let used_files = paths::find_used_files(db, paths::match_patterns(db));
        let mut unreachable_files = Vec::new();
        for (id, kind, status) in files::get_file_table(db).list_entries() {
            if status == Status::Scanned
                && kind.is_movable()
                && (reachability.referenced.contains(id) || kind == FileKind::Atlas)
                && !used_files.contains(id)
                && !exemptions.contains(files::get_path(db, id).as_str())
            {
                unreachable_files.push(id);
            }
        }
        let mut frames = Vec::new();
        for &atlas in names::find_unused_names(db).keys().filter(|&&atlas| reachability.reachable.contains(atlas)) {
            for frame in list_unused_frames(db, atlas) {
                frames.push(UnusedFrame { atlas: files::get_path(db, atlas).clone(), frame: frame.to_owned() });
            }
        }
        frames.sort();
        let unused = describe_files(db, diagnostics::find_unused_assets(db).clone());
        let (unconfirmed, unconfirmed_frames) = (find_unconfirmed_files(db), find_unconfirmed_frames(db));
        Ok(Unused {
            unused,
            unreachable: describe_files(db, unreachable_files),
            frames,
            unconfirmed,
            unconfirmed_frames,
        })
    }
}

fn describe_files(db: &dyn Db, mut ids: Vec<FileId>) -> Vec<UnusedFile> {
    ids.sort_by_key(|&id| files::get_path(db, id));
    let sizes = files::get_sizes(db, &ids).into_iter().map(Option::unwrap_or_default);
    ids.iter().zip(sizes).map(|(&id, size)| UnusedFile { path: files::get_path(db, id).clone(), size }).collect()
}
