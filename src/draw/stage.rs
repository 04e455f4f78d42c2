//! A scene as a flat list of sprites.

use std::sync::Arc;

use crate::base::{Name, ResPath};

/// A scene with its instances and overrides applied.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stage {
    /// The scene that it was made from.
    pub scene: ResPath,
    /// In file order: a scene's own nodes, then its instances. Animations and tiles are sprites here too.
    pub sprites: Vec<Sprite>,
    /// The first camera, or one at the origin.
    pub camera: Camera,
    /// The window's width and height.
    pub screen: [u32; 2],
    /// For each instance: the index of its host, and its own prefix.
    pub(super) prefixes: Vec<(usize, Name)>,
}

/// Something to draw: a plain texture, or one frame of an atlas. An empty string is unset.
#[derive(Clone, Debug, PartialEq)]
pub struct Sprite {
    /// The path of an image.
    pub texture: Arc<str>,
    /// The path of a sidecar.
    pub atlas: Arc<str>,
    /// A name in that sidecar.
    pub frame: Arc<str>,
    /// Its centre in the world; y points down.
    pub position: [f32; 2],
    /// In radians, clockwise.
    pub rotation: f32,
    /// Higher is drawn later.
    pub z_index: i32,
    /// Multiplies its red, green, blue and alpha.
    pub modulate: [f32; 4],
    /// The index of its instance in the stage, and its node id there.
    pub(super) node: (usize, Name),
}

/// What the screen shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The point of the world at the centre of the screen.
    pub position: [f32; 2],
    /// Pixels on the screen for each unit of the world.
    pub zoom: f32,
}

impl Default for Sprite {
    fn default() -> Self {
        let (texture, atlas, frame) = Default::default();
        Self {
            texture,
            atlas,
            frame,
            position: [0.0; 2],
            rotation: 0.0,
            z_index: 0,
            modulate: [1.0; 4],
            node: (0, Name::default()),
        }
    }
}

impl Default for Camera {
    fn default() -> Self {
        Self { position: [0.0; 2], zoom: 1.0 }
    }
}

impl Stage {
    /// Returns the node id of one of this stage's sprites, with the prefixes of its instances.
    pub fn id_of(&self, sprite: &Sprite) -> String {
        let (mut instance_index, mut id) = (sprite.node.0, sprite.node.1.to_string());
        while let Some((host_index, prefix)) = self.prefixes.get(instance_index).filter(|_| instance_index > 0) {
            id.insert_str(0, prefix);
            instance_index = *host_index;
        }
        id
    }
}
