//! What a plan does, for the user to read.

use serde::Serialize;

use crate::base::{Location, ResPath};
use crate::formats::state::Move;

/// What a [`Plan`](crate::Plan) does. Every list is sorted.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// Assets that are new to the manifest.
    pub added: Vec<ResPath>,
    /// Assets with new content.
    pub changed: Vec<ResPath>,
    /// Assets that left the manifest.
    pub removed: Vec<ResPath>,
    /// Files of any kind that moved.
    pub moved: Vec<Move>,
    /// Assets that could not be imported.
    pub failed: Vec<Failure>,
    /// Files whose references were repaired, under their new paths.
    pub rewritten: Vec<ResPath>,
    /// Sheets that were packed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub packed: Vec<PackedSheet>,
    /// Moves that could not be resolved, by old path.
    pub unresolved: Vec<Failure>,
    /// References that must be changed by hand.
    pub unrepaired: Vec<UnrepairedReference>,
    /// Facts that the user should know, but that are no failure.
    pub warnings: Vec<Failure>,
    /// Old paths in the text files of unknown format that scripts name. They must be changed by hand.
    pub in_data_files: Vec<UnrepairedReference>,
}

/// A sheet that was built from its source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PackedSheet {
    /// The image.
    pub sheet: ResPath,
    /// Its sidecar.
    pub atlas: ResPath,
    /// The image's width and height in pixels.
    pub size: [u32; 2],
    /// The number of frames.
    pub frame_count: usize,
    /// The number of animations.
    pub animation_count: usize,
}

/// A file that could not be processed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Failure {
    /// The file.
    pub path: ResPath,
    /// Why it failed.
    pub reason: String,
}

/// A reference that a move affects and that cannot be rewritten.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct UnrepairedReference {
    /// The reference.
    #[serde(flatten)]
    pub location: Location,
    /// What became of the file that it names.
    pub reason: String,
}

impl Outcome {
    /// Whether a file was changed, or the problems differ from those of `previous`.
    pub(crate) fn has_news_since(&self, previous: &Self) -> bool {
        [&self.added, &self.changed, &self.removed, &self.rewritten].iter().any(|paths| !paths.is_empty())
            || !self.moved.is_empty()
            || (&self.failed, &self.unresolved) != (&previous.failed, &previous.unresolved)
    }

    /// Whether nothing is left for the user to do.
    pub fn is_ok(&self) -> bool {
        self.failed.is_empty()
            && self.unresolved.is_empty()
            && self.unrepaired.is_empty()
            && self.in_data_files.is_empty()
    }
}
