//! The engine's releases, and the one table of what each of them changed.

use std::fmt;

use crate::base::Severity;

/// The engine crashes on a texture with a longer side, in pixels.
pub const MAX_TEXTURE_SIDE: u32 = 8192;

/// The node types of [`EngineFeature::ExtendedNodeTypes`].
pub const EXTENDED_TYPES: [&str; 5] =
    ["AnimatedSprite2D", "TileMap2D", "Control", "CollisionObject2D", "PhysicsBody2D"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EngineVersion {
    V0_3,
    V0_4,
    V0_5,
}

/// A behaviour that some release introduced, and that later ones keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EngineFeature {
    /// [`EXTENDED_TYPES`].
    ExtendedNodeTypes,
    /// `animations` in a sidecar.
    Animations,
    /// `.ptmap` files.
    TileMaps,
    /// `[props]` in `pite.toml`.
    CustomProps,
    /// A prop string of 3, 6 or 8 hex digits is a colour.
    HexColors,
    /// Sidecars are `.ptatlas` files, and no longer `.atlas.json`.
    TomlAtlases,
    /// `[plugins]` in `pite.toml`.
    Plugins,
    /// `input.pite.toml`.
    InputMap,
    /// `..` in a `res://` path and a link out of the project are rejected.
    ConfinedPaths,
    /// The export looks for an instance's `scene` without `res://` from the root, instead of aborting.
    RootRelativeInstanceExport,
}

impl EngineFeature {
    pub fn get_first_version(self) -> EngineVersion {
        match self {
            Self::ExtendedNodeTypes | Self::Animations | Self::TileMaps | Self::CustomProps | Self::HexColors => {
                EngineVersion::V0_4
            }
            Self::TomlAtlases
            | Self::Plugins
            | Self::InputMap
            | Self::ConfinedPaths
            | Self::RootRelativeInstanceExport => EngineVersion::V0_5,
        }
    }

    /// Returns the severity of input that this feature breaks, given the `engine` setting; `None` if it is harmless.
    pub fn get_severity(self, setting: Option<EngineVersion>) -> Option<Severity> {
        match setting {
            None => Some(Severity::Warning),
            Some(version) => version.has_feature(self).then_some(Severity::Error),
        }
    }
}

impl EngineVersion {
    pub const ALL: [Self; 3] = [Self::V0_3, Self::V0_4, Self::V0_5];

    /// Parses `0.4` or `0.4.1`.
    pub fn parse(text: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|version| match text.strip_prefix(version.as_str()) {
            Some("") => true,
            Some(rest) => rest.strip_prefix('.').is_some_and(|patch| patch.parse::<u32>().is_ok()),
            None => false,
        })
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::V0_3 => "0.3",
            Self::V0_4 => "0.4",
            Self::V0_5 => "0.5",
        }
    }

    pub fn has_feature(self, feature: EngineFeature) -> bool {
        self >= feature.get_first_version()
    }
}

impl fmt::Display for EngineVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// Whether [`EngineFeature::HexColors`] reads the prop string `text` as a colour.
pub fn is_hex_color(text: &str) -> bool {
    let digits = text.strip_prefix('#').unwrap_or(text);
    matches!(digits.len(), 3 | 6 | 8) && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}
