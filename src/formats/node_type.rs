//! The engine's node types, and which of their props are references.

use super::path_literal::{Role, has_extension};

/// How a node type draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum NodeKind {
    Plain,
    Camera,
    Sprite,
    Animated,
    TileMap,
}

pub const ENGINE_TYPES: [(&str, NodeKind); 17] = [
    ("Sprite2D", NodeKind::Sprite),
    ("Node2D", NodeKind::Plain),
    ("Node", NodeKind::Plain),
    ("AnimatedSprite2D", NodeKind::Animated),
    ("TileMap2D", NodeKind::TileMap),
    ("Camera2D", NodeKind::Camera),
    ("Timer", NodeKind::Plain),
    ("Label", NodeKind::Plain),
    ("Button", NodeKind::Plain),
    ("StaticBody2D", NodeKind::Plain),
    ("CharacterBody2D", NodeKind::Plain),
    ("RigidBody2D", NodeKind::Plain),
    ("Area2D", NodeKind::Plain),
    ("CollisionShape2D", NodeKind::Plain),
    ("Control", NodeKind::Plain),
    ("CollisionObject2D", NodeKind::Plain),
    ("PhysicsBody2D", NodeKind::Plain),
];

/// A prop that can name a file, a frame or an animation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ArtProp {
    Texture,
    Atlas,
    Frame,
    Animation,
    Autoplay,
    TileMap,
}

impl ArtProp {
    const ALL: [Self; 6] = [Self::Texture, Self::Atlas, Self::Frame, Self::Animation, Self::Autoplay, Self::TileMap];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Texture => "texture",
            Self::Atlas => "atlas",
            Self::Frame => "frame",
            Self::Animation => "animation",
            Self::Autoplay => "autoplay",
            Self::TileMap => "tilemap",
        }
    }

    pub fn parse(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|prop| prop.as_str() == key)
    }

    /// Returns the prop that `key`, whose value is the string `text`, is probably a misspelling of.
    pub fn find_near_miss(key: &str, text: &str) -> Option<Self> {
        let is_path = has_extension(text);
        // A path is further evidence, which allows one more typo. `gesture` is two away from `texture`.
        let max_distance = if is_path && key.len() > 5 { 2 } else { 1 };
        Self::ALL.into_iter().find(|prop| {
            prop.is_path() == is_path
                && prop.as_str().len().abs_diff(key.len()) <= max_distance
                && key.bytes().filter(|byte| !prop.as_str().as_bytes().contains(&byte.to_ascii_lowercase())).count()
                    <= max_distance
                && strsim::osa_distance(&key.to_ascii_lowercase(), prop.as_str()) <= max_distance
        })
    }

    pub fn is_path(self) -> bool {
        matches!(self, Self::Texture | Self::Atlas | Self::TileMap)
    }
}

impl NodeKind {
    pub fn from_engine_type(name: &str) -> Option<Self> {
        ENGINE_TYPES.iter().find(|(type_name, _)| *type_name == name).map(|&(_, kind)| kind)
    }

    /// Whether the engine reads `prop` on this kind of node as the name of art.
    pub fn has_art_prop(self, prop: ArtProp) -> bool {
        self.get_prop_role(prop).is_some()
            || matches!(
                (self, prop),
                (Self::Sprite, ArtProp::Frame) | (Self::Animated, ArtProp::Animation | ArtProp::Autoplay)
            )
    }

    /// Returns the role of the path in `prop`, if the engine loads it for this kind of node.
    pub fn get_prop_role(self, prop: ArtProp) -> Option<Role> {
        match (self, prop) {
            (Self::Sprite, ArtProp::Texture) => Some(Role::Texture),
            (Self::Sprite | Self::Animated, ArtProp::Atlas) => Some(Role::Atlas),
            (Self::TileMap, ArtProp::TileMap) => Some(Role::TileMap),
            _ => None,
        }
    }
}
