//! The private files in `.pite/`. Each starts with its name and version; any other is read as empty.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::digest::Digest;
use super::manifest::ManifestRow;
use crate::base::ResPath;

const SOURCES_HEADER: &str = "pite sources 1\n";
/// An asset with a matching signature is not imported again, so a stricter importer needs a new version here.
const SIGNATURES_HEADER: &[u8] = b"pite signatures 1\n";

/// A file or directory that moves from one path to another.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Move {
    /// The old path.
    pub from: ResPath,
    /// The new path.
    pub to: ResPath,
}

/// Returns those of `moves` that the file system shows: the source is gone, or is the destination of such a move.
pub fn list_completed_moves(moves: &[Move], exists: impl Fn(&str) -> bool) -> Vec<Move> {
    let mut remaining: FxHashMap<_, _> = moves.iter().map(|moved| (&moved.from, moved)).collect();
    let mut completed = Vec::new();
    for first in moves.iter().filter(|moved| !exists(moved.from.as_str())) {
        let mut from = &first.from;
        while let Some(moved) = remaining.remove(from).filter(|moved| exists(moved.to.as_str())) {
            completed.push(moved.clone());
            from = &moved.to;
        }
    }
    completed
}

/// The rows of the files that the manifest does not list, and past moves.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Sources {
    /// Sorted by path.
    pub rows: Vec<ManifestRow>,
    /// Sorted by the old path.
    pub history: Vec<Move>,
}

impl Sources {
    /// Lines of tab-separated fields: `file`, hash, size, path; or `moved`, old path, new path.
    pub fn read(text: &str) -> Self {
        let mut sources = Self::default();
        for line in text.strip_prefix(SOURCES_HEADER).unwrap_or("").lines() {
            sources.read_line(line);
        }
        sources.rows.sort_by(|a, b| a.path.cmp(&b.path));
        sources.history.sort();
        sources
    }

    fn read_line(&mut self, line: &str) -> Option<()> {
        let mut fields = line.split('\t');
        let parse_path =
            |field: &str| ResPath::parse(&percent_encoding::percent_decode_str(field).decode_utf8().ok()?).ok();
        match fields.next()? {
            "file" => {
                let (digest, size) = (Digest::parse(fields.next()?)?, fields.next()?.parse().ok()?);
                self.rows.push(ManifestRow { path: parse_path(fields.next()?)?, uid: "".into(), digest, size });
            }
            "moved" => self.history.push(Move { from: parse_path(fields.next()?)?, to: parse_path(fields.next()?)? }),
            _ => {}
        }
        Some(())
    }

    pub fn render(&self) -> String {
        const ESCAPED: &percent_encoding::AsciiSet = &percent_encoding::CONTROLS.add(b'%');
        let escape = |path| percent_encoding::utf8_percent_encode(path, ESCAPED);
        let mut text = SOURCES_HEADER.to_owned();
        for row in &self.rows {
            let _ = writeln!(text, "file\t{}\t{}\t{}", row.digest, row.size, escape(row.path.as_str()));
        }
        for Move { from, to } in &self.history {
            let _ = writeln!(text, "moved\t{}\t{}", escape(from.as_str()), escape(to.as_str()));
        }
        text
    }
}

/// A transaction that has begun. Its renames precede its writes.
#[derive(Debug, Serialize, Deserialize)]
pub struct Journal {
    pub version: u32,
    /// The files whose references are being repaired.
    pub moves: Vec<Move>,
    pub renames: Vec<Move>,
    /// The new content of each write is staged under its index.
    pub writes: Vec<StagedWrite>,
    /// The directories that the steps create, each before its parent.
    #[serde(default)]
    pub created_directories: Vec<ResPath>,
    /// The directories that the renames empty by merging them into others, each before its parent.
    #[serde(default)]
    pub merged_directories: Vec<ResPath>,
    /// After the steps were abandoned: the files whose references already follow `moves`.
    #[serde(default)]
    pub rewritten: Vec<ResPath>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct StagedWrite {
    pub path: ResPath,
    /// The digest that the file must still have, or `None` if it must not exist.
    pub expected: Option<Digest>,
    /// The digest of the new content.
    #[serde(default)]
    pub result: Option<Digest>,
    /// Whether the file records that the work is done, and so is written only after all other files.
    pub is_record: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum JournalError {
    Damaged,
    UnknownVersion,
}

impl Journal {
    const VERSION: u32 = 1;

    pub fn read(bytes: &[u8]) -> Result<Self, JournalError> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        match serde_json::from_slice(bytes) {
            Ok(Header { version: Self::VERSION }) => serde_json::from_slice(bytes).map_err(|_| JournalError::Damaged),
            Ok(_) => Err(JournalError::UnknownVersion),
            Err(_) => Err(JournalError::Damaged),
        }
    }
}

impl Default for Journal {
    fn default() -> Self {
        Self {
            version: Self::VERSION,
            moves: Vec::new(),
            renames: Vec::new(),
            writes: Vec::new(),
            created_directories: Vec::new(),
            merged_directories: Vec::new(),
            rewritten: Vec::new(),
        }
    }
}

/// Each signature is a hash of an asset's manifest row and of its metadata when that row was computed.
pub fn read_signatures(bytes: &[u8]) -> FxHashSet<u64> {
    let (words, _) = bytes.strip_prefix(SIGNATURES_HEADER).unwrap_or_default().as_chunks();
    words.iter().map(|&word| u64::from_le_bytes(word)).collect()
}

pub fn render_signatures(signatures: impl Iterator<Item = u64>) -> Vec<u8> {
    SIGNATURES_HEADER.iter().copied().chain(signatures.flat_map(u64::to_le_bytes)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Users have these on their disks, so the texts here must never be edited.
    #[test]
    fn version_1_files_are_read_without_loss() {
        let text = "pite sources 1\nfile\t000000000000000100000000000000ff\t7\ta%25%09.py\nmoved\told.png\tnew.png\n";
        let sources = Sources::read(text);
        assert_eq!(
            (sources.rows[0].path.as_str(), sources.rows[0].size, sources.rows[0].digest.to_words()),
            ("a%\t.py", 7, [1, 255])
        );
        assert_eq!(sources.render(), text);

        let journal = br#"{"version": 1, "moves": [{"from": "res://a", "to": "res://b"}], "renames": [],
            "writes": [{"path": "res://c.py", "expected": null, "is_record": false}]}"#;
        let journal = Journal::read(journal).unwrap();
        assert_eq!((journal.moves[0].to.as_str(), journal.writes[0].path.as_str()), ("b", "c.py"));

        assert_eq!(read_signatures(b"pite signatures 1\n\x02\x01\0\0\0\0\0\0"), FxHashSet::from_iter([0x102]));
    }
}
