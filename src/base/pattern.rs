//! Paths and names with unknown parts.

use std::fmt;
use std::sync::Arc;

use super::Name;
use super::path::{self, PathError};

/// Literal segments with a wildcard between each two. There are at least two segments.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pattern(Arc<[Name]>);

impl Pattern {
    /// Marks a wildcard in a string. No file name can hold it.
    pub const WILDCARD: char = '\0';

    /// Reads a string that has at least one [`Self::WILDCARD`].
    pub fn new(text: &str) -> Self {
        let last_index = text.matches(Self::WILDCARD).count();
        let mut segments = Vec::new();
        for (index, segment) in text.split(Self::WILDCARD).enumerate() {
            if !segment.is_empty() || index == 0 || index == last_index {
                segments.push(segment.into());
            }
        }
        Self(segments.into())
    }

    pub fn from_path(text: &str) -> Result<Self, PathError> {
        let mut normalized_path = path::resolve(text, "")?.into_owned();
        // `..` may have removed the wildcard, and a directory matches every path beneath it.
        if text.ends_with('/') || !normalized_path.contains(Self::WILDCARD) {
            normalized_path = path::join(&normalized_path, "\0");
        }
        Ok(Self::new(&normalized_path))
    }

    pub fn segments(&self) -> &[Name] {
        &self.0
    }

    pub fn prefix(&self) -> &str {
        &self.0[0]
    }

    pub fn suffix(&self) -> &str {
        &self.0[self.0.len() - 1]
    }

    pub fn matches(&self, text: &str) -> bool {
        // A leading wildcard before a slash may be the project's own directory.
        let may_start_at_root = self.prefix().is_empty() && self.0[1].starts_with('/');
        self.matches_exactly(text) || (may_start_at_root && self.matches_exactly(&Name::from_iter(["/", text])))
    }

    /// Returns the text of each unknown part, if `text` matches.
    pub fn capture<'a>(&self, text: &'a str) -> Option<Vec<&'a str>> {
        let is_at_root = self.prefix().is_empty() && self.suffix().strip_prefix('/') == Some(text);
        let mut rest = if is_at_root { "" } else { text.strip_suffix(self.suffix())?.strip_prefix(self.prefix())? };
        let mut parts = Vec::new();
        for piece in &self.0[1..self.0.len() - 1] {
            let at_root =
                || Some(("", rest.strip_prefix(piece.strip_prefix('/')?).filter(|_| self.prefix().is_empty())?));
            let (part, after) = rest.split_once(piece.as_str()).or_else(at_root)?;
            parts.push(part);
            rest = after;
        }
        parts.push(rest);
        Some(parts)
    }

    /// Returns the pattern for paths that [`path::fold_case`] has converted.
    pub fn fold_case(&self) -> Self {
        Self(self.0.iter().map(|segment| path::fold_case(segment).into()).collect())
    }

    fn matches_exactly(&self, text: &str) -> bool {
        let Some(middle) = text.strip_suffix(self.suffix()).and_then(|text| text.strip_prefix(self.prefix())) else {
            return false;
        };
        let inner_segments = &self.0[1..self.0.len() - 1];
        inner_segments.iter().try_fold(middle, |rest, segment| Some(rest.split_once(segment.as_str())?.1)).is_some()
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", path::SCHEME, self.0.join("*"))
    }
}
