//! The entries of the index.

use std::sync::Arc;

use crate::base::{Name, Pattern};
use crate::db::files::FileId;
use crate::formats::anchor::AnchoredSpan;
use crate::formats::atlas::{AtlasFrames, NameKind};

/// One use of a frame or an animation.
#[derive(Clone, Debug, PartialEq)]
pub struct NameReference {
    pub span: AnchoredSpan,
    /// Whether `span` holds the name. Otherwise it holds what implies the use, such as an overridden `atlas`.
    pub is_explicit: bool,
    pub kind: NameKind,
    pub name: NameMatcher,
    /// The atlases in which the name counts as used.
    pub atlases: AtlasSet,
    pub error: Option<NameError>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum NameMatcher {
    Exact(Name),
    Pattern(Pattern),
    Any,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AtlasSet {
    Certain(FileId),
    /// Sorted by id.
    Possible(Arc<[FileId]>),
    /// The atlas cannot be determined.
    Any,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NameError {
    UndefinedIn(FileId),
    /// No node that the name is set on has an atlas.
    NoAtlas,
}

impl NameReference {
    /// Returns a use that has no name in the source.
    pub fn implicit(span: AnchoredSpan, kind: NameKind, name: NameMatcher, atlases: AtlasSet) -> Self {
        Self { span, is_explicit: false, kind, name, atlases, error: None }
    }
}

impl NameMatcher {
    /// `text` may hold [`Pattern::WILDCARD`].
    pub fn new(text: &str) -> Self {
        if text.contains(Pattern::WILDCARD) { Self::Pattern(Pattern::new(text)) } else { Self::Exact(text.into()) }
    }

    pub fn matches(&self, name: &str) -> bool {
        match self {
            Self::Exact(expected_name) => expected_name == name,
            Self::Pattern(pattern) => pattern.matches(name),
            Self::Any => true,
        }
    }

    /// Returns the indexes of the matching names of `kind` in `frames`.
    pub fn find_matches(&self, frames: &AtlasFrames, kind: NameKind) -> impl Iterator<Item = usize> {
        let names = frames.names(kind);
        let candidates = match self {
            Self::Exact(name) => frames.find_name(kind, name).map_or(0..0, |index| index..index + 1),
            Self::Pattern(pattern) => {
                let start = names.partition_point(|name| name.as_str() < pattern.prefix());
                start..start + names[start..].partition_point(|name| name.starts_with(pattern.prefix()))
            }
            Self::Any => 0..names.len(),
        };
        candidates.filter(move |&index| !matches!(self, Self::Pattern(pattern) if !pattern.matches(&names[index])))
    }
}

impl AtlasSet {
    pub fn from_ids(ids: impl IntoIterator<Item = FileId>) -> Self {
        let mut ids: Vec<_> = ids.into_iter().collect();
        ids.sort_unstable();
        ids.dedup();
        Self::Possible(ids.into())
    }

    pub fn unite(&self, other: &Self) -> Self {
        self.ids().zip(other.ids()).map_or(Self::Any, |(ids, other_ids)| Self::from_ids([ids, other_ids].concat()))
    }

    /// Returns `None` for [`Self::Any`].
    pub fn ids(&self) -> Option<&[FileId]> {
        match self {
            Self::Certain(id) => Some(std::slice::from_ref(id)),
            Self::Possible(ids) => Some(ids),
            Self::Any => None,
        }
    }
}
