//! Failures of packing a sheet.

/// Why a source cannot become a sheet.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum PackError {
    #[error("a source must be a directory, or a .png, .json, .xml, .aseprite or .ase file")]
    UnknownFormat,
    #[error("a single image needs --grid WxH")]
    MissingGrid,
    #[error("--grid applies only to a .png source")]
    UnexpectedGrid,
    #[error("the grid's width and height must be above 0")]
    InvalidGrid,
    #[error("fps must be a number above 0")]
    InvalidFrameRate,
    #[error("it has no frames")]
    NoFrames,
    #[error("it is not a valid {format}: {cause}")]
    Malformed { format: &'static str, cause: String },
    #[error("image {name} is broken: {cause}")]
    BrokenImage { name: String, cause: String },
    #[error("its image {0} does not exist")]
    MissingImage(String),
    #[error("{subject} cannot be drawn exactly: {cause}")]
    Inexact { subject: String, cause: &'static str },
    #[error("tag \"{tag}\" covers frames {from} to {to}, but there are {frame_count}; export all frames, unsplit")]
    TagOutOfRange { tag: String, from: usize, to: usize, frame_count: usize },
    #[error("animation \"{name}\" needs more than {limit} steps; lower its repeat count, or round its durations")]
    AnimationTooLong { name: String, limit: usize },
    #[error("frame \"{name}\" is {width}x{height} pixels, but each side must be from 1 to {limit}")]
    InvalidFrameSize { name: String, width: u32, height: u32, limit: u32 },
    #[error("its frames do not fit one sheet of {limit}x{limit} pixels; split the source")]
    SheetTooLarge { limit: u32 },
    #[error("it has more than {limit} frames; split the source")]
    TooManyFrames { limit: usize },

    #[error("{0} is both the source and the output; choose another output, or add --force to convert it in place")]
    OutputIsSource(String),
    #[error("{0} was not made by pack; choose another output, or add --force to overwrite it")]
    ForeignOutput(String),
    #[error("{0} was edited after it was packed; move the edit into the source, or add --force to overwrite it")]
    EditedOutput(String),
    #[error("it no longer has {kind} \"{name}\", which {user} uses; restore or rename it, or add --force")]
    RemovedName { kind: &'static str, name: String, user: String },
}
