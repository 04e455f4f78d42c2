//! Reads the files of a source.

use rayon::prelude::*;

use crate::base::{Error, FileKind, PackError, ResPath, Result, path};
use crate::db::sheet_sources::combine_digests;
use crate::formats::digest::Digest;
use crate::formats::text::Text;
use crate::fs::Tree;
use crate::fs::read::Entry;
use crate::sheets::{SourceData, SourceFormat};

pub struct LoadedSource {
    pub data: SourceData,
    pub digest: Digest,
    /// The image of an export.
    pub image_path: Option<ResPath>,
}

pub fn load_directory(tree: &Tree, directory: &ResPath, sprite_paths: &[ResPath]) -> Result<LoadedSource> {
    let results: Vec<_> = sprite_paths.par_iter().map(|path| read_input(tree, path)).collect();
    let contents = results.into_iter().collect::<Result<Vec<_>>>()?;
    let digests = contents.iter().map(|bytes| Digest::from_bytes(bytes));
    let digest = combine_digests(directory.as_str(), sprite_paths.iter().zip(digests));
    let names = sprite_paths.iter().filter_map(|path| path::strip_directory(path.as_str(), directory.as_str()));
    Ok(LoadedSource {
        data: SourceData::Directory(names.map(str::to_owned).zip(contents).collect()),
        digest,
        image_path: None,
    })
}

/// `known_image` is where the image of an export was last seen. It is used if the export names one that is absent.
pub fn load_file(tree: &Tree, source_path: &ResPath, known_image: Option<&ResPath>) -> Result<LoadedSource> {
    let report = |source| Error::Pack { path: source_path.as_str().to_owned(), source };
    let bytes = read_input(tree, source_path)?;
    let (mut digests, mut image_path) = (vec![Digest::from_bytes(&bytes)], None);
    let data = match SourceFormat::from_path(source_path.as_str()).map_err(report)? {
        SourceFormat::Image => SourceData::Image(bytes),
        SourceFormat::Aseprite => SourceData::Aseprite(bytes),
        SourceFormat::Export(parse_export) => {
            let export = parse_export(Text::decode(bytes).as_str().trim_prefix('\u{feff}')).map_err(report)?;
            let path =
                find_image(tree, source_path.as_str(), export.image_path.as_deref(), known_image).map_err(report)?;
            let (image, image_name) = (read_input(tree, &path)?, path.as_str().to_owned());
            digests.push(Digest::from_bytes(&image));
            image_path = Some(path);
            SourceData::Export { export, image_name, image }
        }
    };
    let inputs = std::iter::once(source_path).chain(&image_path).zip(digests);
    Ok(LoadedSource { data, digest: combine_digests(source_path.as_str(), inputs), image_path })
}

fn find_image(
    tree: &Tree,
    export_path: &str,
    named_image: Option<&str>,
    known_image: Option<&ResPath>,
) -> Result<ResPath, PackError> {
    let directory = path::directory(export_path);
    let named_image = named_image.filter(|name| !name.is_empty()).map(|name| name.replace('\\', "/"));
    let mut candidates = Vec::new();
    if let Some(name) = &named_image {
        candidates.extend(path::resolve(name, directory).ok().map(String::from));
    }
    candidates.extend(known_image.map(|path| path.as_str().to_owned()));
    // Some exports hold an absolute path from the artist's machine.
    candidates.extend(named_image.iter().map(|name| path::join(directory, path::file_name(name))));
    let stem = FileKind::get_sidecar_stem(export_path).or_else(|| Some(export_path.rsplit_once('.')?.0));
    candidates.push(format!("{}.png", stem.unwrap_or(export_path)));
    match candidates.iter().find(|path| matches!(tree.resolve_links(path), Some((_, Entry::File)))) {
        Some(path) => Ok(ResPath::new(path)),
        None => Err(PackError::MissingImage(candidates.swap_remove(0))),
    }
}

fn read_input(tree: &Tree, path: &ResPath) -> Result<Vec<u8>> {
    let bytes = tree.read_bytes(path.as_str()).and_then(|bytes| bytes.ok_or(std::io::ErrorKind::NotFound.into()));
    bytes.map_err(Error::io("read", tree.root().join(path.as_str())))
}
