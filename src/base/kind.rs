//! File kinds, which are determined by the path.

use super::path;

/// Files and directories with a fixed name under the root.
pub mod names {
    pub const PROJECT: &str = "pite.toml";
    pub const SETTINGS: &str = "pite-check.toml";
    pub const MANIFEST: &str = "assets.pite.toml";
    pub const INPUT_MAP: &str = "input.pite.toml";
    pub const PLUGINS: &str = "plugins";
    pub const VENDOR: &str = "vendor";
    pub const STATE_DIRECTORY: &str = ".pite";
    pub const UNUSED_DIRECTORY: &str = ".unused";
    pub const SOURCES: &str = ".pite/sources";
    pub const SIGNATURES: &str = ".pite/signatures";
    pub const JOURNAL: &str = ".pite/journal";
    pub const SIDECAR_SUFFIXES: [&str; 2] = [".atlas.json", ".ptatlas"];
}

/// What an asset can be used as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MediaKind {
    /// It can be a `texture`.
    Image,
    /// It can be given to `pite.play`.
    Sound,
    /// Neither: data that only the game's scripts understand.
    Data,
}

/// The kind of a file, determined by its path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FileKind {
    /// `pite.toml`.
    Project,
    /// `pite-check.toml`.
    Settings,
    /// `plugins/<id>/plugin.toml`.
    Plugin,
    /// An `.atlas.json` or `.ptatlas` sidecar.
    Atlas,
    /// A `.ptmap`.
    TileMap,
    /// A `.ptscn`.
    Scene,
    /// A `.py`.
    Script,
    /// One of the game's own data files: JSON, TOML, CSV, YAML, XML, INI or plain text.
    Data,
    /// A file that an importer matches.
    Asset(MediaKind),
    /// Anything else.
    Other,
}

impl FileKind {
    /// Returns the kind of the file at `path`, if it is read as text.
    pub(crate) fn from_source_path(path: &str) -> Option<Self> {
        let extension = path::extension(path)?;
        let has_extension = |expected: &str| extension.eq_ignore_ascii_case(expected);
        Some(match path {
            _ if has_extension("ptscn") => Self::Scene,
            _ if has_extension("py") => Self::Script,
            _ if has_extension("ptmap") => Self::TileMap,
            _ if Self::get_sidecar_stem(path).is_some() => Self::Atlas,
            names::PROJECT => Self::Project,
            names::SETTINGS => Self::Settings,
            _ if path.ends_with("/plugin.toml") && path::directory(path::directory(path)) == names::PLUGINS => {
                Self::Plugin
            }
            _ => return None,
        })
    }

    pub(crate) fn get_sidecar_stem(path: &str) -> Option<&str> {
        names::SIDECAR_SUFFIXES.iter().find_map(|suffix| path::strip_suffix_ignore_case(path, suffix))
    }

    /// Returns the path of the image that the engine draws for `sidecar`.
    pub(crate) fn get_sheet_path(sidecar: &str) -> Option<String> {
        Self::get_sidecar_stem(sidecar).map(|stem| format!("{stem}.png"))
    }

    pub(crate) fn is_asset(self) -> bool {
        matches!(self, Self::Asset(_))
    }

    pub(crate) fn is_source(self) -> bool {
        !matches!(self, Self::Asset(_) | Self::Other)
    }

    /// Whether the file is made to be named by a `res://` path.
    pub(crate) fn is_resource(self) -> bool {
        matches!(self, Self::Asset(_) | Self::Atlas | Self::TileMap | Self::Scene)
    }

    /// Whether only the game's scripts give it a meaning.
    pub(crate) fn is_untyped(self) -> bool {
        matches!(self, Self::Data | Self::Other)
    }

    /// Whether `reimport` follows it when it moves.
    pub(crate) fn is_movable(self) -> bool {
        self.is_resource() || self == Self::Script
    }

    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::Project | Self::Settings | Self::Plugin => "a settings file",
            Self::Atlas => "an atlas sidecar",
            Self::TileMap => "a tile map",
            Self::Scene => "a scene",
            Self::Script => "a script",
            Self::Asset(MediaKind::Image) => "an image",
            Self::Asset(MediaKind::Sound) => "a sound",
            Self::Asset(MediaKind::Data) | Self::Data => "a data file",
            Self::Other => "a file of no known type",
        }
    }
}
