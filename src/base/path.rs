//! Paths from the project root. They always use `/` and hold no `.`, `..` or empty segment.

use std::borrow::{Borrow, Cow};
use std::fmt;

use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;

pub const SCHEME: &str = "res://";

/// A normalised path under the project root. Its one string form is `res://a/b.png`, in `Display` and in serde.
/// It never converts to the file system path implicitly: that is [`as_str`](Self::as_str).
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ResPath(Arc<str>);

/// Why a string names nothing under the project root.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PathError {
    /// More `..` segments than directories.
    #[error("leaves the project root")]
    LeavesRoot,
    /// It starts with `/` or a drive letter.
    #[error("is absolute")]
    Absolute,
    /// It works on Windows only.
    #[error("holds a backslash")]
    Backslash,
}

impl ResPath {
    /// Reads a path from the root, with or without `res://`.
    pub fn parse(text: &str) -> Result<Self, PathError> {
        resolve(text, "").map(|path| Self::new(&path))
    }

    pub(crate) fn new(normalized_path: &str) -> Self {
        Self(normalized_path.into())
    }

    /// Returns the path without `res://`.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for ResPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for ResPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{SCHEME}{}", self.0)
    }
}

impl fmt::Debug for ResPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl serde::Serialize for ResPath {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for ResPath {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&Cow::<str>::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

/// Returns the normal form of the reference `text`. One without `res://` starts from the directory `base`.
pub fn resolve<'a>(text: &'a str, base: &str) -> Result<Cow<'a, str>, PathError> {
    let (path, base) = text.strip_prefix(SCHEME).map_or((text, base), |path| (path, ""));
    let bytes = path.as_bytes();
    let has_drive = matches!(bytes, [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic());
    if path.starts_with('/') || has_drive {
        return Err(PathError::Absolute);
    }
    if memchr::memchr(b'\\', bytes).is_some() {
        return Err(PathError::Backslash);
    }
    let is_special_segment = |start: usize| matches!(bytes.get(start), None | Some(b'.' | b'/'));
    if base.is_empty()
        && !is_special_segment(0)
        && !memchr::memchr_iter(b'/', bytes).any(|offset| is_special_segment(offset + 1))
    {
        return Ok(Cow::Borrowed(path));
    }
    let mut segments = Vec::new();
    for segment in base.split('/').chain(path.split('/')) {
        match segment {
            "" | "." => {}
            ".." => _ = segments.pop().ok_or(PathError::LeavesRoot)?,
            _ => segments.push(segment),
        }
    }
    Ok(Cow::Owned(segments.join("/")))
}

/// Returns the directory and the file name of `path`.
pub fn split(path: &str) -> (&str, &str) {
    memchr::memrchr(b'/', path.as_bytes()).map_or(("", path), |offset| (&path[..offset], &path[offset + 1..]))
}

pub fn directory(path: &str) -> &str {
    split(path).0
}

pub fn file_name(path: &str) -> &str {
    split(path).1
}

pub fn extension(path: &str) -> Option<&str> {
    let offset = path.bytes().rposition(|byte| matches!(byte, b'.' | b'/'))?;
    path[offset..].strip_prefix('.')
}

pub fn join(directory: &str, name: &str) -> String {
    if directory.is_empty() || name.is_empty() { [directory, name].concat() } else { [directory, "/", name].concat() }
}

/// Returns the directories above `path`, nearest first, without the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(offset, _)| &path[..offset])
}

/// Returns `path` itself, then the directories above it.
pub fn self_and_ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::once(path).chain(ancestors(path))
}

/// Returns `path` relative to `directory`: empty if they are equal, `None` if it is outside.
pub fn strip_directory<'a>(path: &'a str, directory: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(directory)?;
    if directory.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// Returns `path` relative to `directory`, with `..` where needed.
pub fn make_relative(path: &str, directory: &str) -> String {
    self_and_ancestors(directory)
        .filter(|ancestor| !ancestor.is_empty())
        .chain([""])
        .enumerate()
        .find_map(|(parent_count, ancestor)| Some("../".repeat(parent_count) + strip_directory(path, ancestor)?))
        .unwrap_or_else(|| path.to_owned())
}

/// Returns the number of trailing segments that `a` and `b` share.
pub fn count_common_suffix_segments(a: &str, b: &str) -> usize {
    a.rsplit('/').zip(b.rsplit('/')).take_while(|(a, b)| a == b).count()
}

/// Returns the form of `path` in which paths that Windows and macOS treat as equal compare equal.
pub fn fold_case(path: &str) -> Cow<'_, str> {
    if !path.is_ascii() {
        Cow::Owned(path.to_lowercase().nfc().collect())
    } else if path.bytes().any(|byte| byte.is_ascii_uppercase()) {
        Cow::Owned(path.to_ascii_lowercase())
    } else {
        Cow::Borrowed(path)
    }
}

pub fn strip_suffix_ignore_case<'a>(path: &'a str, suffix: &str) -> Option<&'a str> {
    let (stem, tail) = path.split_at_checked(path.len().checked_sub(suffix.len())?)?;
    tail.eq_ignore_ascii_case(suffix).then_some(stem)
}

/// Returns `path` as one argument of a shell command.
pub fn quote_argument(path: &ResPath) -> String {
    let text = path.to_string();
    shlex::try_quote(&text).map_or_else(|_| text.clone(), Cow::into_owned)
}

pub fn is_json(path: &str) -> bool {
    strip_suffix_ignore_case(path, ".json").is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resolve_normalizes_or_rejects_references() {
        assert_eq!(resolve("res://a//b/./../c.png", "x").unwrap(), "a/c.png");
        assert_eq!(resolve("../c.ptscn", "a/b").unwrap(), "a/c.ptscn");
        assert_eq!(resolve("res://sfx/", "").unwrap(), "sfx");
        assert_eq!(resolve("res://a/../../b", ""), Err(PathError::LeavesRoot));
        assert_eq!(resolve("C:\\art\\a.png", ""), Err(PathError::Absolute));
        assert_eq!(resolve("res:///etc/a.png", ""), Err(PathError::Absolute));
        assert_eq!(resolve("res://art\\a.png", ""), Err(PathError::Backslash));
    }

    #[test]
    fn make_relative_round_trips_through_resolve() {
        for (path, from) in [("a/b/c", "a/b"), ("a/c", "a/b/d"), ("c", "a"), ("a/c", ""), ("ab/c", "a")] {
            assert_eq!(resolve(&make_relative(path, from), from).unwrap(), path);
        }
    }
}
