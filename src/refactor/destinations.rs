//! Rejects new names that would break a checkout on Windows or macOS.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::{Error, MoveError, ResPath, Result, path, portability};
use crate::formats::state::Move;
use crate::fs::{Tree, write};

/// Fails unless every name that `renames` create is portable and unique in its directory in any letter case.
pub fn validate_destinations(tree: &Tree, renames: &[Move]) -> Result<()> {
    let renames = write::expand_merges(tree.root(), renames)?;
    let sources: FxHashSet<_> = renames.iter().map(|rename| &rename.from).collect();
    let mut listed_directories = FxHashSet::default();
    // The entries that will exist, by case-folded path.
    let mut entries = FxHashMap::<String, ResPath>::default();
    let mut destinations = FxHashSet::default();
    for Move { from, to } in &renames {
        let reject = |source| Err(Error::InvalidMove { from: from.clone(), to: to.clone(), source });
        if !destinations.insert(to) {
            return reject(MoveError::DuplicateDestination);
        }
        for new_path in path::self_and_ancestors(to.as_str()).take_while(|path| tree.get_entry(path).is_none()) {
            let (directory, name) = path::split(new_path);
            if let Err(cause) = portability::validate_name(name) {
                return reject(MoveError::UnportableName { name: name.to_owned(), cause });
            }
            if listed_directories.insert(directory) {
                let siblings = tree.list_directory(directory).unwrap_or_default().into_iter().map(|(path, _)| path);
                let remaining_siblings = siblings.filter(|path| !sources.contains(path));
                entries.extend(remaining_siblings.map(|path| (path::fold_case(path.as_str()).into_owned(), path)));
            }
            match entries.entry(path::fold_case(new_path).into_owned()) {
                Entry::Occupied(other) if other.get().as_str() != new_path => {
                    return reject(MoveError::CaseCollision(other.get().clone()));
                }
                entry => _ = entry.or_insert_with(|| ResPath::new(new_path)),
            }
        }
    }
    Ok(())
}
