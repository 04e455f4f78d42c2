//! Sorts sprites into batches: all frames of one sheet share one texture and one batch.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::stage::{Camera, Sprite, Stage};
use super::validation::list_drawing_errors;
use crate::base::{Code, Error, FileKind, RawDiagnostic, ResPath, Result, path};
use crate::db::scenes::ArtProps;
use crate::db::{Db, FileId, config, diagnostics, files};
use crate::formats::atlas::{AtlasFrames, NameKind, Rect};
use crate::formats::importers::{ImportError, Media};
use crate::formats::node_type::NodeKind;
use crate::formats::path_literal::Role;
use crate::project::{Project, get_valid_frames};

/// What a renderer submits, in order.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DrawList {
    /// By `z_index`, then by their texture's first use.
    pub batches: Vec<Batch>,
    /// What the screen shows.
    pub camera: Camera,
    /// The window's width and height.
    pub screen: [u32; 2],
}

/// Quads that share a texture and a `z_index`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Batch {
    /// The image to bind.
    pub texture: ResPath,
    /// Its width and height.
    pub texture_size: [u32; 2],
    /// Higher is drawn later.
    pub z_index: i32,
    /// In file order.
    pub quads: Vec<Quad>,
}

/// One sprite.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quad {
    /// Its centre in the world.
    pub position: [f32; 2],
    /// Its part of the texture in pixels, which is also its size in the world.
    pub source: Rect,
    /// The same from 0 to 1: left, top, right, bottom.
    pub uv: [f32; 4],
    /// In radians, clockwise about its centre.
    pub rotation: f32,
    /// Multiplies its red, green, blue and alpha.
    pub modulate: [f32; 4],
}

impl Project {
    /// Returns the batches for a stage's sprites as they are now. An invalid sprite fails with its diagnostic.
    pub fn draw_list(&mut self, stage: &Stage) -> Result<DrawList> {
        Ok(DrawList {
            batches: self.batches(&stage.sprites, &stage.scene)?,
            camera: stage.camera,
            screen: stage.screen,
        })
    }

    /// Errors in the sprites themselves are reported in `file`.
    pub(crate) fn batches(&self, sprites: &[Sprite], file: &ResPath) -> Result<Vec<Batch>> {
        let db = self.host.get_partial_database();
        let mut cache = TextureCache { db, file, textures: Default::default(), sizes: IndexMap::default() };
        // Counting first lets each batch allocate once.
        let mut quad_counts: IndexMap<(i32, u32), usize, FxBuildHasher> = IndexMap::default();
        let mut quads = Vec::with_capacity(sprites.len());
        for sprite in sprites {
            let Some((texture_index, source)) = cache.resolve_sprite(sprite)? else { continue };
            let entry = quad_counts.entry((sprite.z_index, texture_index));
            quads.push((sprite, entry.index() as u32, source));
            *entry.or_default() += 1;
        }
        let mut batches = Vec::with_capacity(quad_counts.len());
        for ((z_index, texture_index), quad_count) in quad_counts {
            let (&image, &texture_size) =
                cache.sizes.get_index(texture_index as usize).expect("the index is from `sizes`");
            let texture = files::get_path(db, image).clone();
            batches
                .push((texture_index, Batch { texture, texture_size, z_index, quads: Vec::with_capacity(quad_count) }));
        }
        for (sprite, batch_index, source) in quads {
            let (_, batch) = &mut batches[batch_index as usize];
            batch.quads.push(Quad::new(sprite, source, batch.texture_size));
        }
        batches.sort_by_key(|(texture_index, batch)| (batch.z_index, *texture_index));
        Ok(batches.into_iter().map(|(_, batch)| batch).collect())
    }
}

impl Quad {
    fn new(sprite: &Sprite, source: Rect, texture_size: [u32; 2]) -> Self {
        let ([width, height], Rect { x, y, w, h }) = (texture_size.map(|length| length as f32), source);
        let uv = [x as f32 / width, y as f32 / height, (x + w) as f32 / width, (y + h) as f32 / height];
        Self { position: sprite.position, source, uv, rotation: sprite.rotation, modulate: sprite.modulate }
    }
}

#[derive(Clone, Copy)]
struct Texture<'a> {
    size: [u32; 2],
    /// Its index in the order of first use.
    index: u32,
    atlas: Option<(FileId, &'a AtlasFrames)>,
}

struct TextureCache<'a> {
    db: &'a dyn Db,
    file: &'a ResPath,
    /// By `texture` prop, then by `atlas` prop.
    textures: [FxHashMap<&'a str, Texture<'a>>; 2],
    /// The size of each image, in the order of first use.
    sizes: IndexMap<FileId, [u32; 2], FxBuildHasher>,
}

impl<'a> TextureCache<'a> {
    /// Returns the index of the sprite's texture, and its rectangle there; `None` if it draws nothing.
    fn resolve_sprite(&mut self, sprite: &'a Sprite) -> Result<Option<(u32, Rect)>> {
        let has_texture = !sprite.texture.is_empty();
        let props = ArtProps { has_texture, atlas: &sprite.atlas, frame: &sprite.frame, ..ArtProps::default() };
        if let Some(error) = props.find_source_error(NodeKind::Sprite) {
            return Err(error.to_diagnostic(None).into_error(self.file.clone()));
        }
        let (reference, role) =
            if has_texture { (&*sprite.texture, Role::Texture) } else { (props.atlas, Role::Atlas) };
        if reference.is_empty() {
            return Ok(None);
        }
        let texture = match self.textures[usize::from(!has_texture)].get(reference) {
            Some(&texture) => texture,
            None => {
                let texture = self.load_texture(reference, role)?;
                self.textures[usize::from(!has_texture)].insert(reference, texture);
                texture
            }
        };
        let Some((atlas, frames)) = texture.atlas else {
            return Ok(Some((texture.index, Rect { x: 0, y: 0, w: texture.size[0], h: texture.size[1] })));
        };
        let Some(frame_index) = frames.find_name(NameKind::Frame, props.frame) else {
            let atlas_path = files::get_path(self.db, atlas);
            let diagnostic = diagnostics::report_unknown_name(None, NameKind::Frame, props.frame, atlas_path, frames);
            return Err(diagnostic.into_error(self.file.clone()));
        };
        Ok(Some((texture.index, frames.rects[frame_index])))
    }

    fn load_texture(&mut self, reference: &str, role: Role) -> Result<Texture<'a>> {
        let db = self.db;
        let id = path::resolve(reference, config::get_prop_base(db, reference))
            .map_err(|error| RawDiagnostic::new(Code::InvalidPath, None, format!("path \"{reference}\" {error}")))
            .and_then(|path| diagnostics::resolve_path_as(db, &ResPath::new(&path), role))
            .map_err(|diagnostic| diagnostic.into_error(self.file.clone()))?;
        let (image, atlas) = match role {
            Role::Atlas => (find_sheet(db, id)?, Some((id, get_valid_frames(db, id)?))),
            _ => (id, None),
        };
        let size = match files::get_header(db, image) {
            &Ok(Media::Image { width, height }) => [width, height],
            Ok(_) => return Err(to_broken_asset_error(files::get_path(db, image), &"it is not an image".into())),
            Err(cause) => return Err(to_broken_asset_error(files::get_path(db, image), cause)),
        };
        Ok(Texture { size, index: self.sizes.insert_full(image, size).0 as u32, atlas })
    }
}

/// Returns the image of a sidecar, or the sidecar's errors.
pub(super) fn find_sheet(db: &dyn Db, atlas: FileId) -> Result<FileId> {
    let errors = list_drawing_errors(db, atlas);
    let sheet_path = FileKind::get_sheet_path(files::get_path(db, atlas).as_str());
    match sheet_path.and_then(|path| files::find_file(db, &path)) {
        Some(sheet) if errors.is_empty() => Ok(sheet),
        _ => Err(Error::Diagnostics(errors)),
    }
}

pub(super) fn to_broken_asset_error(path: &ResPath, cause: &ImportError) -> Error {
    diagnostics::report_broken_asset(path, cause).into_error(path.clone())
}
