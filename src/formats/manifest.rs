//! `assets.pite.toml`, in our dialect and the engine's.

use std::fmt::Write as _;

use super::digest::{Digest, HashAlgorithm};
use super::document::{Toml, Value, parse_toml};
use super::literal::quote_toml_string;
use crate::base::{Code, Name, ResPath};

const ROW_HEADER: &str = "[[asset]]";
/// All that the engine writes for a project without assets.
const EMPTY_MANIFEST: &str = "asset = []";

/// The state of a file at the last reimport.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ManifestRow {
    pub path: ResPath,
    /// Empty if it has none.
    pub uid: Name,
    pub digest: Digest,
    pub size: u64,
}

#[derive(Debug, Default)]
pub struct Manifest {
    /// Sorted by path, each path once.
    pub rows: Vec<ManifestRow>,
    /// The line, from 1, of the first row that could not be read.
    pub damage: Option<usize>,
    /// The algorithm for new rows, so that the tool that wrote the file can still read it.
    pub algorithm: HashAlgorithm,
}

impl Manifest {
    /// Reads row by row, so that a syntax error affects only its own row.
    pub fn read(text: &str) -> Self {
        let mut manifest = Self::default();
        let mut offset = 0;
        while offset < text.len() {
            let rest = &text[offset..];
            if let Some((row, remaining_text)) = read_canonical_row(rest) {
                manifest.rows.push(row);
                offset = text.len() - remaining_text.len();
                continue;
            }
            let length = memchr::memmem::find(&rest.as_bytes()[1..], b"\n[[").map_or(rest.len(), |length| length + 2);
            if !manifest.read_toml(&rest[..length]) {
                manifest.damage.get_or_insert_with(|| text[..offset].lines().count() + 1);
                manifest.rows.extend(recover_row(&rest[..length]));
            }
            offset += length;
        }
        if !manifest.rows.is_sorted_by(|a, b| a.path < b.path) {
            let row_count = manifest.rows.len();
            manifest.rows.sort_by(|a, b| a.path.cmp(&b.path));
            manifest.rows.dedup_by(|a, b| a.path == b.path);
            if manifest.rows.len() < row_count {
                manifest.damage.get_or_insert(1);
            }
        }
        let default_algorithm = if text.trim() == EMPTY_MANIFEST { HashAlgorithm::Fnv } else { HashAlgorithm::Xxh3 };
        manifest.algorithm = manifest
            .rows
            .iter()
            .find(|row| row.digest != Digest::UNKNOWN)
            .map_or(default_algorithm, |row| row.digest.algorithm);
        manifest
    }

    /// Adds the rows of the TOML `fragment`. Returns `false` if it has anything but valid rows.
    fn read_toml(&mut self, fragment: &str) -> bool {
        let Ok(document) = parse_toml(fragment, Code::InvalidManifest) else { return false };
        let Some(rows) = document.root().get("asset") else { return true };
        let rows: Option<Vec<ManifestRow>> = rows.items().and_then(|rows| rows.map(read_row).collect());
        let Some(rows) = rows else { return false };
        self.rows.extend(rows);
        true
    }

    pub fn render(rows: &[ManifestRow], algorithm: HashAlgorithm) -> String {
        let mut text = String::with_capacity(rows.len() * 160);
        for ManifestRow { path, uid, digest, size } in rows {
            let separator = if text.is_empty() { "" } else { "\n" };
            let (path, uid) = (quote_toml_string(&path.to_string()), quote_toml_string(uid));
            let _ = write!(
                text,
                "{separator}{ROW_HEADER}\npath = {path}\nuid = {uid}\nhash = \"{digest}\"\nsize = {size}\n"
            );
        }
        if rows.is_empty() {
            let _ =
                writeln!(text, "{EMPTY_MANIFEST}{}", if algorithm == HashAlgorithm::Xxh3 { " # XXH3-128" } else { "" });
        }
        text
    }
}

/// Returns the index of `path` in the sorted `rows`.
pub fn find_row_index(rows: &[ManifestRow], path: &str) -> Option<usize> {
    rows.binary_search_by(|row| row.path.as_str().cmp(path)).ok()
}

/// Reads a row in the exact layout that both tools write. This is many times faster than a TOML parser.
fn read_canonical_row(text: &str) -> Option<(ManifestRow, &str)> {
    fn split_string(text: &str) -> Option<(&str, &str)> {
        let (value, rest) = text.split_at(memchr::memchr3(b'"', b'\\', b'\n', text.as_bytes())?);
        Some((value, rest.strip_prefix("\"\n")?))
    }
    let (path, rest) = split_string(text.strip_prefix("[[asset]]\npath = \"")?)?;
    let (uid, rest) = rest.strip_prefix("uid = \"").map_or(Some(("", rest)), split_string)?;
    let (hash, rest) = split_string(rest.strip_prefix("hash = \"")?)?;
    let (size, rest) = rest.strip_prefix("size = ")?.split_once('\n')?;
    let row = ManifestRow {
        path: ResPath::parse(path).ok()?,
        uid: uid.into(),
        digest: Digest::parse(hash)?,
        size: size.parse().ok()?,
    };
    Some((row, rest.trim_start_matches('\n')))
}

fn read_row(row: Toml<'_>) -> Option<ManifestRow> {
    Some(ManifestRow {
        path: ResPath::parse(&row.get("path")?.string()?).ok()?,
        uid: row.get("uid").and_then(Value::string).unwrap_or_default().into(),
        digest: Digest::parse(&row.get("hash")?.string()?)?,
        size: row.get("size")?.integer()?.try_into().ok()?,
    })
}

/// Takes the first readable line for each key. A row without its hash still keeps its uid.
fn recover_row(fragment: &str) -> Option<ManifestRow> {
    let lines: Vec<_> =
        fragment.lines().take(64).filter_map(|line| parse_toml(line, Code::InvalidManifest).ok()).collect();
    let find_value = |key| lines.iter().find_map(|line| line.root().get(key));
    Some(ManifestRow {
        path: ResPath::parse(&find_value("path")?.string()?).ok()?,
        uid: find_value("uid").and_then(Value::string).unwrap_or_default().into(),
        digest: find_value("hash").and_then(|hash| Digest::parse(&hash.string()?)).unwrap_or(Digest::UNKNOWN),
        size: find_value("size").and_then(|size| size.integer()?.try_into().ok()).unwrap_or(0),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fast_path_and_parser_read_equal_rows() {
        let create_row = |path, uid: &str, hash| ManifestRow {
            path: ResPath::new(path),
            uid: uid.into(),
            digest: Digest::parse(hash).unwrap(),
            size: 7,
        };
        let rows = [
            create_row("a  'é'.png", "1", "00000000000000ff"),
            create_row("b\"\t.png", "", &"a1".repeat(16)),
            create_row("c.wav", "x", &"0f".repeat(16)),
        ];
        let rendered = Manifest::render(&rows, HashAlgorithm::Xxh3);
        let reformatted = rendered.replace(" = ", "=");
        assert!(read_canonical_row(&rendered).is_some() && read_canonical_row(&reformatted).is_none());
        for text in [rendered, reformatted] {
            let manifest = Manifest::read(&text);
            assert_eq!((&manifest.rows[..], manifest.damage), (&rows[..], None));
        }
    }
}
