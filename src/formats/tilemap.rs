//! `.ptmap` files.

use std::borrow::Cow;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::anchor::AnchoredSpan;
use super::document::{Reader, Toml, Value};
use super::path_literal::Role;
use crate::base::{Name, Span};

#[derive(Debug, Default, PartialEq)]
pub struct TileMap {
    pub atlas_path: Name,
    pub tile_size: [f32; 2],
    /// Each frame name once, with one of its spans. The anchor table has the others.
    pub frames: IndexMap<Name, AnchoredSpan, FxBuildHasher>,
    /// The tiles of the visible layers, in drawing order.
    pub tiles: Vec<Tile>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tile {
    pub cell: [i32; 2],
    /// An index into [`TileMap::frames`].
    pub frame_index: u32,
}

impl TileMap {
    pub(super) fn read(document: Toml<'_>, reader: &mut Reader) -> Self {
        let mut map = Self::default();
        if let Some(version) = document.get("format_version") {
            reader.check_format_version(version);
        }
        let read_path = |value: Toml<'_>| value.string().filter(|text| !text.is_empty()).map(Name::from);
        if let Some((path, span)) = reader.read_required(document, "atlas", "the path of a sidecar", read_path) {
            reader.add_path_literal(span, Role::Atlas, &path);
            map.atlas_path = path;
        }
        let read_length = |value: Toml<'_>| {
            value.number().filter(|length| *length > 0.0 && length.is_finite()).map(|length| length as f32)
        };
        let tile_size =
            reader.read_required(document, "tile_size", "two positive numbers", |value| value.read_array(read_length));
        map.tile_size = tile_size.unwrap_or_default().0;
        for layer in reader.read_tables(document, "layer") {
            map.read_layer(layer, reader);
        }
        map
    }

    fn read_layer(&mut self, layer: Toml<'_>, reader: &mut Reader) {
        reader.read_required_name(layer, "name");
        let visible = reader.read_optional(layer, "visible", "true or false", Value::boolean);
        let is_visible = visible.is_none_or(|(is_visible, _)| is_visible);
        reader.read_optional(layer, "collision_enabled", "true or false", Value::boolean);
        for key in ["collision_layer", "collision_mask"] {
            reader.read_optional(layer, key, "an integer, 0 or above", Value::unsigned);
        }
        for (name, span) in reader.read_names(layer, "solid_frames") {
            self.add_frame(&name, span, reader);
        }
        let Some((tiles, _)) = reader.read_optional(layer, "tiles", "an array of tiles", Value::items) else { return };
        let mut first_invalid_span = None;
        for tile in tiles {
            let Some((cell, name, span)) = read_tile(tile) else {
                first_invalid_span.get_or_insert(tile.span());
                continue;
            };
            let frame_index = self.add_frame(&name, span, reader);
            if is_visible {
                self.tiles.push(Tile { cell, frame_index });
            }
        }
        if let Some(span) = first_invalid_span {
            let message = "a tile must be [column, row, \"frame\"]";
            reader.report_invalid(span, message, "write two integers and a frame name");
        }
    }

    /// Records an occurrence of the frame `name`, and returns its index.
    fn add_frame(&mut self, name: &str, span: Span, reader: &mut Reader) -> u32 {
        if let Some((index, _, &first)) = self.frames.get_full(name) {
            reader.anchors.add_repetition(first, span);
            return index as u32;
        }
        self.frames.insert_full(name.into(), reader.anchors.add_token(span)).0 as u32
    }
}

fn read_tile(tile: Toml<'_>) -> Option<([i32; 2], Cow<'_, str>, Span)> {
    let mut items = tile.items().filter(|items| items.len() == 3)?;
    let mut read_coordinate = || items.next()?.integer()?.try_into().ok();
    let cell = [read_coordinate()?, read_coordinate()?];
    let frame = items.next()?;
    Some((cell, frame.string()?, frame.span()))
}
