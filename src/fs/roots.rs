//! Finds the projects in a directory tree.

use camino::Utf8Path;

use super::read::{self, Entry};
use super::scan::is_skipped_name;
use crate::base::{names, path};

pub fn is_project_root(directory: &Utf8Path) -> bool {
    directory.join(names::PROJECT).is_file()
}

pub fn is_virtual_environment(directory: &Utf8Path) -> bool {
    directory.join("pyvenv.cfg").is_file()
}

/// Returns the project roots beneath `base_directory`, relative to it. A link can be a root, but is not entered.
pub fn find_roots_beneath(base_directory: &Utf8Path) -> Vec<String> {
    let (mut roots, mut links, mut pending) = (Vec::new(), Vec::new(), vec![String::new()]);
    while let Some(directory) = pending.pop() {
        let absolute_directory = base_directory.join(&directory);
        if is_virtual_environment(&absolute_directory) {
            continue;
        }
        // An unreadable directory holds no project that could be opened.
        let _ = read::visit_entries(&absolute_directory, |name, entry| match entry {
            _ if name == names::PROJECT => roots.push(directory.clone()),
            _ if is_skipped_name(name, true) || name == "node_modules" => {}
            Entry::Directory => pending.push(path::join(&directory, name)),
            Entry::Link => links.push(path::join(&directory, name)),
            Entry::File | Entry::Special => {}
        });
    }
    roots.append(&mut links);
    roots.retain(|root| is_project_root(&base_directory.join(root)));
    roots
}
