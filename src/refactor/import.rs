//! Brings one file's row up to date. The file is read only if it may have changed.

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use crate::base::{ResPath, path};
use crate::db::Context;
use crate::formats::digest::{Digest, HashAlgorithm};
use crate::formats::importers::{Depth, ImportError, is_loadable};
use crate::formats::manifest::ManifestRow;
use crate::fs::{FileOpener, Stat};

pub struct ImportedFile {
    pub digest: Digest,
    pub size: u64,
    pub is_changed: bool,
    /// Whether this program's importer has accepted this content. A row that the engine wrote does not show that.
    pub is_validated: bool,
    /// The signature, with the change time of the file.
    pub signature: (u64, i64),
}

pub struct FileImporter<'a> {
    pub context: &'a Context,
    pub algorithm: HashAlgorithm,
    pub signatures: &'a FxHashSet<u64>,
}

impl FileImporter<'_> {
    /// `old_row` is the row that the file had, under this path or an earlier one. Only an asset is validated.
    pub fn import_file(
        &self,
        opener: &mut FileOpener<'_>,
        path: &ResPath,
        old_row: Option<&ManifestRow>,
    ) -> Result<ImportedFile, ImportError> {
        if let Some(row) = old_row.filter(|row| row.digest.algorithm == self.algorithm && !self.signatures.is_empty()) {
            let stat = opener.stat(path.as_str())?;
            for is_validated in [true, false] {
                let signature = compute_signature(stat, row.digest, row.size, is_validated);
                if self.signatures.contains(&signature.0) {
                    let (digest, size) = (row.digest, row.size);
                    return Ok(ImportedFile { digest, size, is_changed: false, is_validated, signature });
                }
            }
        }
        let (stat, mut source) = opener.snapshot(path.as_str())?;
        let mut compute_digest = |algorithm| source.rewind().and_then(|()| Digest::from_reader(algorithm, &mut source));
        let (digest, size) = compute_digest(self.algorithm)?;
        let is_changed = match old_row {
            None => true,
            Some(row) if row.digest.algorithm == self.algorithm => (row.digest, row.size) != (digest, size),
            Some(row) => (row.digest, row.size) != compute_digest(row.digest.algorithm)?,
        };
        let get_extension = |path| path::extension(path).map(path::fold_case);
        let has_new_extension =
            old_row.is_some_and(|row| get_extension(row.path.as_str()) != get_extension(path.as_str()));
        let importers = &self.context.importers;
        let mut is_validated = (is_changed || has_new_extension) && importers.classify_path(path.as_str()).is_asset();
        if is_validated {
            source.rewind()?;
            // A check must still read the header of an image that is too large.
            is_validated = is_loadable(&Ok(importers.import(path.as_str(), &mut source, Depth::Import)?));
        }
        let signature = compute_signature(stat, digest, size, is_validated);
        Ok(ImportedFile { digest, size, is_changed, is_validated, signature })
    }
}

/// It covers the row too, so a manifest that another tool or a checkout changed is verified again.
fn compute_signature(stat: Stat, digest: Digest, size: u64, is_validated: bool) -> (u64, i64) {
    let [high, low] = digest.to_words();
    let words =
        [stat.size, stat.inode, stat.modified as u64, stat.changed as u64, high, low, size, is_validated.into()];
    (xxh3_64(words.map(u64::to_le_bytes).as_flattened()), stat.changed)
}
