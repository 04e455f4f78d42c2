//! Asset formats. Each is one [`Importer`].

mod compressed;
mod importer;
mod png;
mod registry;
mod render_mark;
mod sniff;
mod sound;
mod sound_format;
mod sound_start;
mod wav;

pub use self::importer::{Depth, ImportError, Importer, Media, Source, is_loadable};
pub use self::png::{decode_pixels, encode_pixels, read_png_size};
pub use self::registry::Importers;
pub use self::render_mark::{encode_render, is_unedited_render};
pub use self::sniff::LFS_POINTER;
pub use super::pixels::Pixels;
