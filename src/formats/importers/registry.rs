//! The importers of a project, by extension.

use std::sync::Arc;

use super::importer::{Depth, ImportError, Importer, Media, Source};
use super::png::Png;
use super::sound_format::SoundFormat::{Flac, Mp3, Ogg, Wav};
use crate::base::{FileKind, names, path};
use crate::formats::data::DataFormat;

#[derive(Clone)]
pub struct Importers(Vec<Arc<dyn Importer>>);

impl Default for Importers {
    fn default() -> Self {
        Self(vec![Arc::new(Png), Arc::new(Wav), Arc::new(Ogg), Arc::new(Mp3), Arc::new(Flac)])
    }
}

impl Importers {
    /// Adds `importer`, with priority over those already registered.
    pub fn register(&mut self, importer: impl Importer + 'static) {
        self.0.insert(0, Arc::new(importer));
    }

    fn find(&self, path: &str) -> Option<&dyn Importer> {
        let extension = path::fold_case(path::extension(path)?);
        self.0.iter().find(|importer| importer.match_ext(&extension)).map(|importer| &**importer)
    }

    pub fn classify_path(&self, path: &str) -> FileKind {
        let find_asset_kind = || self.find(path).map(|importer| FileKind::Asset(importer.kind()));
        let find_data_kind = || DataFormat::from_path(path).filter(|_| path != names::MANIFEST).map(|_| FileKind::Data);
        FileKind::from_source_path(path).or_else(find_asset_kind).or_else(find_data_kind).unwrap_or(FileKind::Other)
    }

    pub fn import(&self, path: &str, source: &mut dyn Source, depth: Depth) -> Result<Media, ImportError> {
        self.find(path).ok_or("no importer reads this kind of file")?.import(source, depth)
    }
}
