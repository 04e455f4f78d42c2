//! One move as the user requests it: what it means, and when it is rejected.

use crate::base::path::is_json;
use crate::base::{Error, FileKind, MoveError, ResPath, Result, names, path};
use crate::db::moves::load_import_state;
use crate::db::{Database, Db, files};
use crate::formats::state::Move;
use crate::fs::read::Entry;
use crate::fs::scan::{ScanBoundary, is_foreign_marker};

pub struct Request {
    pub moved: Move,
    pub is_directory: bool,
    /// Whether the user has already made the move, so that only the references must follow.
    pub is_done: bool,
}

impl Request {
    /// With `is_into`, `to` is a directory to move `from` into.
    pub fn new(db: &Database, from: ResPath, mut to: ResPath, is_into: bool) -> Result<Self> {
        let (context, table) = (db.context(), files::get_file_table(db));
        let get_entry = |path: &ResPath| context.tree.get_entry(path.as_str());
        // Moving all files out of a directory leaves the directory behind.
        let is_emptied = table.has_directory(from.as_str())
            && table.list_beneath(from.as_str()).is_empty()
            && !table.list_beneath(to.as_str()).is_empty()
            && load_import_state(db).has_rows_beneath(from.as_str());
        let source = get_entry(&from).filter(|_| !is_emptied);
        let inner_path = ResPath::new(&path::join(to.as_str(), path::file_name(from.as_str())));
        let is_file = match source {
            Some(entry) => entry != Entry::Directory,
            None => !context.importers.classify_path(from.as_str()).is_untyped(),
        };
        if (is_into && source.or(get_entry(&inner_path)).is_some())
            || (is_file && get_entry(&to) == Some(Entry::Directory))
        {
            to = inner_path;
        }
        let destination = get_entry(&to);
        let is_directory = source.or(destination) == Some(Entry::Directory);
        let request = Self { moved: Move { from, to }, is_directory, is_done: source.is_none() };
        match request.validate(db, source, destination) {
            Ok(()) => Ok(request),
            Err(source) => Err(Error::InvalidMove { from: request.moved.from, to: request.moved.to, source }),
        }
    }

    fn validate(&self, db: &Database, source: Option<Entry>, destination: Option<Entry>) -> Result<(), MoveError> {
        let (context, limits) = (db.context(), files::get_scan_limits(db));
        let (from, to) = (self.moved.from.as_str(), self.moved.to.as_str());
        if is_reserved(from) || (is_reserved(to) && !(self.is_done && to.is_empty())) {
            return Err(MoveError::ReservedPath);
        }
        let is_merge = source == Some(Entry::Directory) && destination == source && from != to;
        match (source, destination) {
            (None, None) => return Err(MoveError::SourceNotFound),
            (Some(_), Some(_)) if !is_merge => return Err(MoveError::DestinationExists),
            _ => {}
        }
        let is_link = |path| context.tree.get_entry(path) == Some(Entry::Link);
        if source == Some(Entry::Special) || path::self_and_ancestors(from).any(is_link) {
            return Err(MoveError::SpecialSource);
        }
        let is_foreign = |path: &str| limits.boundaries.get(path) == Some(&ScanBoundary::Foreign);
        if !self.is_done && (path::ancestors(from).any(is_foreign) || (is_merge && is_foreign(from))) {
            return Err(MoveError::SourceInNestedProject);
        }
        let is_skipped = if self.is_directory { limits.skips_directory(to) } else { limits.skips_file(to) };
        if is_skipped || is_foreign_marker(to) {
            return Err(MoveError::UnscannedDestination);
        }
        if !self.is_done && path::strip_directory(to, from).is_some() {
            return Err(MoveError::DestinationInsideSource);
        }
        let kind = context.importers.classify_path(from);
        if !self.is_done && kind == FileKind::Atlas && is_json(from) != is_json(to) {
            return Err(MoveError::FormatChange);
        }
        if !self.is_directory && kind.is_movable() && context.importers.classify_path(to) != kind {
            return Err(MoveError::KindChange);
        }
        Ok(())
    }

    /// Returns the old and new path of each known file that moves.
    pub fn list_files(&self, db: &Database) -> Vec<(ResPath, ResPath)> {
        let Move { from, to } = &self.moved;
        if !self.is_directory {
            return vec![(from.clone(), to.clone())];
        }
        let (table, directory) = (files::get_file_table(db), if self.is_done { to } else { from });
        let mut moved_files = Vec::new();
        for (file_path, id) in table.list_beneath_through_links(directory.as_str()) {
            if table.path(id) == file_path
                && let Some(suffix) = path::strip_directory(file_path.as_str(), directory.as_str())
            {
                let [old_path, new_path] = [from, to].map(|base| ResPath::new(&path::join(base.as_str(), suffix)));
                moved_files.push((old_path, new_path));
            }
        }
        moved_files
    }
}

fn is_reserved(path: &str) -> bool {
    ["", names::PROJECT, names::SETTINGS, names::MANIFEST].contains(&path)
        || path::strip_directory(path, names::STATE_DIRECTORY).is_some()
}
