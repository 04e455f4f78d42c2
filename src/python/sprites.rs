//! Sprites, scenes and batches as Python objects.

use std::sync::Arc;

use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;

use super::handle::{Project, with_ambient_project};
use crate::base::{Error, FileKind, ResPath, Result};
use crate::draw::{self, Sprite, Stage};

/// A plain texture, or one frame of an atlas. Its props are validated when it is resolved or drawn.
#[pyclass(module = "pite", subclass)]
pub struct Sprite2D {
    sprite: Sprite,
    /// The scene that it came from, without its sprites.
    stage: Option<Arc<Stage>>,
}

fn filter_empty(value: &str) -> Option<&str> {
    Some(value).filter(|value| !value.is_empty())
}

#[pymethods]
impl Sprite2D {
    #[new]
    #[pyo3(signature = (*, texture = None, atlas = None, frame = None, position = (0.0, 0.0)))]
    fn new(texture: Option<&str>, atlas: Option<&str>, frame: Option<&str>, position: (f32, f32)) -> Self {
        let mut sprite = Self { sprite: Sprite::default(), stage: None };
        sprite.set_texture(texture);
        sprite.set_atlas(atlas);
        sprite.set_frame(frame);
        sprite.set_position(position.into());
        sprite
    }

    /// The id of the sprite's node, with the prefixes of its instances.
    #[getter]
    fn id(&self) -> Option<String> {
        Some(self.stage.as_ref()?.id_of(&self.sprite))
    }

    #[getter]
    fn texture(&self) -> Option<&str> {
        filter_empty(&self.sprite.texture)
    }

    #[setter]
    fn set_texture(&mut self, value: Option<&str>) {
        self.sprite.texture = value.unwrap_or("").into();
    }

    #[getter]
    fn atlas(&self) -> Option<&str> {
        filter_empty(&self.sprite.atlas)
    }

    #[setter]
    fn set_atlas(&mut self, value: Option<&str>) {
        self.sprite.atlas = value.unwrap_or("").into();
    }

    #[getter]
    fn frame(&self) -> Option<&str> {
        filter_empty(&self.sprite.frame)
    }

    #[setter]
    fn set_frame(&mut self, value: Option<&str>) {
        self.sprite.frame = value.unwrap_or("").into();
    }

    #[getter]
    fn position(&self) -> (f32, f32) {
        self.sprite.position.into()
    }

    #[setter]
    fn set_position(&mut self, value: [f32; 2]) {
        self.sprite.position = value;
    }

    #[getter]
    fn z_index(&self) -> i32 {
        self.sprite.z_index
    }

    #[setter]
    fn set_z_index(&mut self, value: i32) {
        self.sprite.z_index = value;
    }

    /// Returns the quad that the sprite draws, in `project` or the one that contains the working directory.
    #[pyo3(signature = (project = None))]
    fn resolve(&self, py: Python<'_>, project: Option<&Project>) -> Result<Quad> {
        let sprite = &self.sprite;
        let file = self.stage.as_ref().map_or_else(|| ResPath::new("Sprite2D"), |stage| stage.scene.clone());
        let resolve = |project: &mut crate::Project| project.batches(std::slice::from_ref(sprite), &file);
        let sheet = FileKind::get_sheet_path(&sprite.atlas).unwrap_or_default();
        let batches = match project {
            Some(project) => project.run_detached(py, resolve),
            None => with_ambient_project(py, &[&sprite.texture, &sprite.atlas, &sheet], resolve),
        };
        let quad = batches?.into_iter().flat_map(|batch| Batch(batch).quads()).next();
        quad.ok_or(Error::EmptySprite)
    }

    fn __repr__(&self) -> String {
        let props = [("texture", self.texture()), ("atlas", self.atlas()), ("frame", self.frame())];
        let arguments: Vec<_> =
            props.iter().filter_map(|(name, value)| Some(format!("{name}={:?}", (*value)?))).collect();
        format!("Sprite2D({})", arguments.join(", "))
    }
}

/// A scene with its instances and overrides applied.
#[pyclass(module = "pite", frozen)]
pub struct Scene {
    stage: Arc<Stage>,
    /// In file order. Changes to them show in the next draw list.
    #[pyo3(get)]
    sprites: Py<pyo3::types::PyTuple>,
}

impl Scene {
    pub fn new(py: Python<'_>, mut stage: Stage) -> PyResult<Self> {
        let sprites = std::mem::take(&mut stage.sprites);
        let stage = Arc::new(stage);
        let sprites = sprites.into_iter().map(|sprite| Sprite2D { sprite, stage: Some(Arc::clone(&stage)) });
        Ok(Self { sprites: pyo3::types::PyTuple::new(py, sprites)?.unbind(), stage })
    }

    pub fn path(&self) -> &ResPath {
        &self.stage.scene
    }

    fn list_sprites<'py>(&self, py: Python<'py>) -> impl Iterator<Item = Bound<'py, Sprite2D>> + use<'py> {
        self.sprites.bind(py).iter().filter_map(|sprite| sprite.cast_into().ok())
    }

    pub fn clone_sprites(&self, py: Python<'_>) -> Vec<Sprite> {
        self.list_sprites(py).map(|sprite| sprite.borrow().sprite.clone()).collect()
    }
}

#[pymethods]
impl Scene {
    /// Returns the first sprite with `id`.
    fn sprite<'py>(&self, py: Python<'py>, id: &str) -> PyResult<Bound<'py, Sprite2D>> {
        self.list_sprites(py)
            .find(|sprite| sprite.borrow().id().as_deref() == Some(id))
            .ok_or_else(|| PyKeyError::new_err(id.to_owned()))
    }
}

/// Quads that share a texture and a `z_index`.
#[pyclass(module = "pite", frozen)]
pub struct Batch(pub draw::Batch);

#[pymethods]
impl Batch {
    #[getter]
    fn texture(&self) -> String {
        self.0.texture.to_string()
    }

    #[getter]
    fn z_index(&self) -> i32 {
        self.0.z_index
    }

    #[getter]
    fn quads(&self) -> Vec<Quad> {
        self.0.quads.iter().map(|&quad| Quad { texture: self.0.texture.clone(), quad }).collect()
    }

    fn __repr__(&self) -> String {
        format!("<Batch of {} from {}>", self.0.quads.len(), self.0.texture)
    }
}

/// One sprite as it is drawn.
#[pyclass(module = "pite", frozen, eq)]
#[derive(PartialEq)]
pub struct Quad {
    texture: ResPath,
    quad: draw::Quad,
}

#[pymethods]
impl Quad {
    #[getter]
    fn texture(&self) -> String {
        self.texture.to_string()
    }

    #[getter]
    fn position(&self) -> (f32, f32) {
        self.quad.position.into()
    }

    /// The source rectangle in pixels: x, y, width, height.
    #[getter]
    fn source(&self) -> (u32, u32, u32, u32) {
        (self.quad.source.x, self.quad.source.y, self.quad.source.w, self.quad.source.h)
    }

    /// The source rectangle from 0 to 1: left, top, right, bottom.
    #[getter]
    fn uv(&self) -> (f32, f32, f32, f32) {
        self.quad.uv.into()
    }

    #[getter]
    fn rotation(&self) -> f32 {
        self.quad.rotation
    }

    #[getter]
    fn modulate(&self) -> (f32, f32, f32, f32) {
        self.quad.modulate.into()
    }

    fn __repr__(&self) -> String {
        format!("<Quad {:?} of {} at {:?}>", self.source(), self.texture, self.position())
    }
}
