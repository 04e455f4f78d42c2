//! The options that a sidecar records with its source.

use serde::{Deserialize, Serialize};

/// How a source is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PackOptions {
    /// The cells of a source that is one image.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grid: Option<Grid>,
    /// If the source has no tags, numbered frames become animations at this rate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fps: Option<f64>,
}

/// Equal cells in rows, measured in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grid {
    /// The width of a cell.
    pub width: u32,
    /// The height of a cell.
    pub height: u32,
    /// The distance from the image's top and left edges to the first cell.
    pub margin: u32,
    /// The distance between two cells.
    pub spacing: u32,
}
