//! Builds the overlay that holds what git's index holds.

use std::io;
use std::sync::Arc;

use camino::Utf8Path;

use super::overlay::{Blob, Node};
use crate::fs::git::{IndexEntry, IndexEntryKind, ObjectReader, Repository};

pub fn build_index_overlay(root: &Utf8Path) -> io::Result<Node> {
    let repository = Repository::open(root)?;
    let reader = Arc::new(ObjectReader::new(&repository)?);
    let mut overlay = Node::new_directory();
    for IndexEntry { path, object_id, kind } in repository.list_index_entries()? {
        let disk_path = root.join(path.as_str());
        let node = match kind {
            IndexEntryKind::WorkTree => Node::Disk(disk_path),
            IndexEntryKind::File => Node::Blob(Blob { reader: Arc::clone(&reader), object_id, disk_path }),
            IndexEntryKind::Link => Node::Link(String::from_utf8_lossy_owned(reader.read_blob(&object_id)?).into()),
        };
        overlay.attach(path.as_str(), node);
    }
    Ok(overlay)
}
