//! The interface of an asset format.

use std::io::{self, BufRead, Seek};

use crate::base::MediaKind;
use crate::formats::engine::MAX_TEXTURE_SIDE;

/// Reads one format of asset. Register it with [`Options::importer`](crate::Options::importer).
pub trait Importer: Send + Sync {
    /// Whether files with this extension, given in lower case without its dot, are this format.
    fn match_ext(&self, extension: &str) -> bool;

    /// Returns what its assets can be used as.
    fn kind(&self) -> MediaKind {
        MediaKind::Data
    }

    /// Validates a file, reading no more of it than `depth` asks for.
    fn import(&self, source: &mut dyn Source, depth: Depth) -> Result<Media, ImportError>;
}

/// The bytes of an asset.
pub trait Source: BufRead + Seek + Send + Sync {}

impl<T: BufRead + Seek + Send + Sync> Source for T {}

/// How much of a file an [`Importer`] looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// Its header, for `check`.
    Head,
    /// Also what is cheap to verify beyond the header, for `reimport`.
    Import,
    /// All of it, decoded, for `check --deep`.
    Full,
}

/// The result of importing an asset.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Media {
    /// An image.
    Image {
        /// In pixels.
        width: u32,
        /// In pixels.
        height: u32,
    },
    /// A sound.
    Sound {
        /// The duration, if it is known at the requested depth.
        seconds: Option<f32>,
    },
    /// Anything else.
    Data,
}

/// Why a file is not a usable asset.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ImportError {
    /// Its content is damaged or unsupported, for this reason.
    #[error("{0}")]
    Invalid(String),
    /// Git LFS has not fetched its content.
    #[error("the file is a Git LFS pointer")]
    LfsPointer,
    /// It is a sound that the engine plays, in another format than its extension names.
    #[error("the file is really {format}, which its extension does not name")]
    WrongExtension {
        /// The name of the content's format.
        format: &'static str,
        /// That format's extension, without the dot.
        extension: &'static str,
    },
}

impl From<&str> for ImportError {
    fn from(cause: &str) -> Self {
        Self::Invalid(cause.to_owned())
    }
}

impl From<io::Error> for ImportError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => "the file is cut short".into(),
            _ => Self::Invalid(format!("cannot read it: {error}")),
        }
    }
}

/// Whether an asset with this import `result` needs no diagnostic, however it is used.
pub fn is_loadable(result: &Result<Media, ImportError>) -> bool {
    match *result {
        Ok(Media::Image { width, height }) => width.max(height) <= MAX_TEXTURE_SIDE,
        Ok(Media::Sound { .. } | Media::Data) => true,
        Err(_) => false,
    }
}
