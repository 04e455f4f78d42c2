//! The kinds of diagnostic.

use std::fmt;

/// Whether a diagnostic fails a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// It fails every check.
    Error,
    /// It fails a strict check.
    Warning,
}

impl Severity {
    /// Returns `error` or `warning`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

macro_rules! codes {
    ($($code:ident $name:literal $severity:ident $summary:literal)*) => {
        /// The kind of a diagnostic.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = $summary] $code,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$code),*];

            /// Returns the name that output and settings use.
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$code => $name,)* }
            }

            /// Returns the severity that the code has unless the settings give another.
            pub fn default_severity(self) -> Severity {
                match self { $(Self::$code => Severity::$severity,)* }
            }

            /// Returns a one-sentence description of the code.
            pub fn summary(self) -> &'static str {
                match self { $(Self::$code => $summary,)* }
            }
        }
    };
}

codes! {
    MissingAsset "missing-asset" Error "A reference names a file that is not there."
    MovedAsset "moved-asset" Error "A reference names a file that has moved, and reimport can repair it."
    UnusedAsset "unused-asset" Warning "Nothing names this asset."
    BrokenAsset "broken-asset" Error "An asset is not what its extension promises."
    WrongAssetKind "wrong-asset-kind" Error "A reference names a file of the wrong kind."
    InvalidPath "invalid-path" Error "A path leaves the root, is absolute or holds a backslash."
    SpriteSource "sprite-source" Error "A sprite's props do not add up to one thing to draw."
    UnknownFrame "unknown-frame" Error "The atlas does not define this frame."
    UnusedFrame "unused-frame" Warning "Nothing names this frame."
    InvalidAtlas "invalid-atlas" Error "A sidecar does not parse or describes impossible frames."
    AtlasSize "atlas-size" Error "A sidecar's size differs from its sheet's pixels."
    AtlasTexture "atlas-texture" Warning "A sidecar's texture is not the sheet that the engine draws."
    StaleAtlas "stale-atlas" Warning "The source of a packed sheet has changed or is missing."
    EmptyFrame "empty-frame" Warning "In a deep check, a used frame has no visible pixel."
    UnknownAnimation "unknown-animation" Error "The atlas does not define this animation."
    UnusedAnimation "unused-animation" Warning "Nothing names this animation."
    InvalidScene "invalid-scene" Error "A scene does not parse or its nodes do not form a tree."
    UnknownNodeType "unknown-node-type" Error "Neither the engine nor an enabled plugin defines this node type."
    InstanceCycle "instance-cycle" Error "Scenes instance each other in a cycle."
    BadOverride "bad-override" Error "An override names no node of the instanced scene."
    InvalidTilemap "invalid-tilemap" Error "A tile map does not parse or holds an impossible value."
    InvalidProject "invalid-project" Error "A project, plugin or settings file is wrong, or a directory cannot be read."
    MissingScript "missing-script" Warning "An attached script is not there."
    MissingClass "missing-class" Error "An attached script does not have the class."
    InvalidScript "invalid-script" Error "A script cannot be read or, in a deep check, has a syntax error."
    UnresolvedImport "unresolved-import" Warning "A script imports a module that the game does not ship."
    LikelyMissing "likely-missing" Warning "A value flows into a path or a name for which nothing exists."
    UnmatchedPattern "unmatched-pattern" Warning "A computed path can match no file."
    InvalidManifest "invalid-manifest" Warning "The manifest was needed and is damaged."
    UnknownKey "unknown-key" Warning "The engine does not know this key of pite.toml."
    Encoding "encoding" Warning "The engine cannot read a file as it is encoded."
    TextureTooLarge "texture-too-large" Error "A drawn image is larger than the engine can load."
    WrongExtension "wrong-extension" Warning "The engine plays this sound, but its extension names another format."
    NestedInstance "nested-instance" Warning "The engine does not create the instances of an instanced scene."
    HexName "hex-name" Warning "The engine reads this frame or animation name as a colour."
    UnportablePath "unportable-path" Warning "A path fails on another operating system or engine release."
    UnknownProp "unknown-prop" Warning "A prop is probably a misspelling of one that names art."
    NoScriptPath "no-script-path" Warning "An attached script builds a path from __file__, which has no directory there."
    RelativeOpen "relative-open" Warning "A script opens a file by a path that the running game cannot resolve."
    ImportOrder "import-order" Warning "An import resolves only after a later script has loaded."
    NotExported "not-exported" Error "The engine's export leaves out this used file."
    ExportBlocked "export-blocked" Error "The engine's export aborts here."
    TooLarge "too-large" Error "A file is past a limit of size or nesting."
}

impl Code {
    /// Returns the code called `name`.
    pub fn parse(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.as_str() == name)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
