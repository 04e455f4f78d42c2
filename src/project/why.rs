//! How a file comes to be used.

use serde::Serialize;

use super::state::Project;
use crate::base::{Error, Location, ResPath, Result};
use crate::db::paths::{self, Target};
use crate::db::{Db, FileId, diagnostics, files};

/// How a file comes to be used, or not.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Why {
    /// The file in question.
    pub path: ResPath,
    /// Whether it is used.
    pub standing: Standing,
    /// The shortest chain to it: each location references the next one's file, and the last references this file.
    pub chain: Vec<Location>,
    /// The details of each location in `chain`.
    pub steps: Vec<WhyStep>,
    /// Every reference to it.
    pub references: Vec<Location>,
}

/// One reference of a [`Why`] chain.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WhyStep {
    /// The source line of the reference, trimmed, and cut after 160 characters.
    pub source: String,
    /// Whether the reference is a pattern, which may never form this path.
    pub is_possible: bool,
    /// The expression that builds the path, if that is elsewhere.
    pub built_at: Option<Location>,
}

const MAX_SOURCE_LENGTH: usize = 160;

/// The states of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    /// The main scene or another entry point leads to it.
    Reachable,
    /// It counts as used by the `keep` setting, or because a string or a broken reference may mean it.
    Kept,
    /// Only files that are not reachable name it.
    Unreachable,
    /// Nothing names it.
    Unused,
}

impl Project {
    /// Returns the shortest chain from the main scene to `file`, and every reference to it.
    pub fn why(&mut self, file: &str) -> Result<Why> {
        let path = self.res_path(file)?;
        let db = self.host.get_database_with(Some(&path));
        let references = paths::find_references_to(db, &path);
        let Some(id) = files::find_file(db, path.as_str()) else {
            return Err(Error::FileNotFound { path, reference: references.into_iter().next() });
        };
        let reachability = paths::compute_reachability(db);
        let is_exempt = || reachability.is_incomplete || diagnostics::collect_exemptions(db).contains(path.as_str());
        let standing = if reachability.reachable.contains(id) {
            Standing::Reachable
        } else if reachability.used.contains(id) || is_exempt() {
            Standing::Kept
        } else if reachability.referenced.contains(id) && !references.is_empty() {
            Standing::Unreachable
        } else {
            Standing::Unused
        };
        let files = paths::find_shortest_chain(db, id);
        let (chain, steps) =
            files.array_windows().filter_map(|&[parent, child]| locate_edge(db, parent, child)).collect();
        Ok(Why { path, standing, chain, steps, references })
    }
}

/// Returns where `parent` references `child`, preferring a certain reference to a pattern.
fn locate_edge(db: &dyn Db, parent: FileId, child: FileId) -> Option<(Location, WhyStep)> {
    let references = paths::list_effective_references(db, parent);
    let references = references.filter(|reference| paths::list_target_files(db, &reference.target).contains(&child));
    let reference = references.min_by_key(|reference| matches!(reference.target, Target::Pattern(..)))?;
    let location = files::locate_span(db, parent, reference.span);
    let line =
        crate::base::split_lines_inclusive(files::get_content(db, parent).text()).nth(location.line as usize - 1);
    let source = line.unwrap_or("").trim().chars().take(MAX_SOURCE_LENGTH).collect();
    let sink =
        reference.computed.as_ref().map(|path| files::locate_span(db, path.value.sink.file, path.value.sink.span));
    let built_at = sink.filter(|sink| (&sink.file, sink.line) != (&location.file, location.line));
    Some((location, WhyStep { source, is_possible: matches!(reference.target, Target::Pattern(..)), built_at }))
}
