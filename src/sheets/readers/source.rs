//! Chooses the reader for a source.

use super::export::{Export, cut_frames};
use super::raw_sprites::RawSprites;
use super::{aseprite, images, json, xml};
use crate::base::{PackError, path};
use crate::sheets::animations::{DEFAULT_FPS, group_numbered_frames};
use crate::sheets::options::PackOptions;
use crate::sheets::sprites::{Sprites, assign_names};

/// The format of a source that is one file.
#[derive(Clone, Copy)]
pub enum SourceFormat {
    Image,
    Aseprite,
    /// A description of frames in a separate image, with its parser.
    Export(fn(&str) -> Result<Export, PackError>),
}

/// The content of a source.
pub enum SourceData {
    /// Each PNG, under its path beneath the directory.
    Directory(Vec<(String, Vec<u8>)>),
    Image(Vec<u8>),
    Aseprite(Vec<u8>),
    Export {
        export: Export,
        image_name: String,
        image: Vec<u8>,
    },
}

impl SourceFormat {
    pub fn from_path(source_path: &str) -> Result<Self, PackError> {
        match path::extension(source_path).unwrap_or_default().to_ascii_lowercase().as_str() {
            "png" => Ok(Self::Image),
            "aseprite" | "ase" => Ok(Self::Aseprite),
            "json" => Ok(Self::Export(json::parse_export)),
            "xml" => Ok(Self::Export(xml::parse_export)),
            _ => Err(PackError::UnknownFormat),
        }
    }
}

/// Decodes `source`. Frames that have no name in it are named `prefix` and their index.
pub fn read_sprites(source: SourceData, options: PackOptions, prefix: &str) -> Result<Sprites, PackError> {
    if options.fps.is_some_and(|fps| !(fps > 0.0 && fps.is_finite())) {
        return Err(PackError::InvalidFrameRate);
    }
    let default_fps = options.fps.unwrap_or(DEFAULT_FPS);
    let RawSprites { frames, mut animations } = match (source, options.grid) {
        (SourceData::Image(bytes), Some(grid)) => images::read_grid(&bytes, grid, prefix)?,
        (SourceData::Image(_), None) => return Err(PackError::MissingGrid),
        (_, Some(_)) => return Err(PackError::UnexpectedGrid),
        (SourceData::Directory(files), None) => images::read_directory(files)?,
        (SourceData::Aseprite(bytes), None) => aseprite::read_file(&bytes, prefix)?,
        (SourceData::Export { export, image_name, image }, None) => {
            cut_frames(export, &images::decode_image(&image_name, &image)?, default_fps)?
        }
    };
    if frames.is_empty() {
        return Err(PackError::NoFrames);
    }
    if animations.is_empty()
        && let Some(fps) = options.fps
    {
        animations = group_numbered_frames(frames.iter().map(|(name, _)| name.as_str()), fps);
    }
    Ok(Sprites { frames: assign_names(frames, prefix), animations: assign_names(animations, prefix) })
}
