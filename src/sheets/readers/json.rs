//! The JSON of Aseprite and TexturePacker, with the frames as a hash or as an array.

use std::fmt;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::export::{Export, ExportedFrame, convert_coordinate, report_inexact_frame};
use crate::base::PackError;
use crate::formats::atlas::Rect;
use crate::sheets::animations::{Direction, Tag};

#[derive(Deserialize)]
struct Document {
    #[serde(deserialize_with = "deserialize_frames")]
    frames: Vec<Frame>,
    #[serde(default)]
    animations: IndexMap<String, Vec<String>>,
    #[serde(default)]
    meta: Meta,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Meta {
    image: Option<String>,
    frame_tags: Vec<FrameTag>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Frame {
    #[serde(default, alias = "name")]
    filename: String,
    frame: Bounds,
    #[serde(default)]
    rotated: bool,
    sprite_source_size: Option<Offset>,
    source_size: Option<Size>,
    duration: Option<f64>,
    /// A polygon, whose bounding rectangle may hold parts of other frames.
    vertices: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Bounds {
    x: f64,
    y: f64,
    w: f64,
    h: f64,
}

#[derive(Default, Deserialize)]
struct Offset {
    x: f64,
    y: f64,
}

#[derive(Deserialize)]
struct Size {
    w: f64,
    h: f64,
}

#[derive(Deserialize)]
struct FrameTag {
    name: String,
    from: usize,
    to: usize,
    #[serde(default)]
    direction: Direction,
    /// A number, which Aseprite writes as a string.
    repeat: Option<serde_json::Value>,
}

pub fn parse_export(text: &str) -> Result<Export, PackError> {
    let document: Document = serde_json::from_str(text).map_err(report_malformed)?;
    let mut export = Export { image_path: document.meta.image, ..Export::default() };
    for frame in document.frames {
        export.frames.push(convert_frame(frame)?);
    }
    for FrameTag { name, from, to, direction, repeat } in document.meta.frame_tags {
        let pass_count = repeat.map(|value| value.to_string().trim_matches('"').parse::<usize>()).transpose();
        let pass_count =
            pass_count.map_err(|_| report_malformed(format!("`repeat` of tag \"{name}\" is not a count")))?;
        export.tags.push(Tag { name, from, to, direction, pass_count: pass_count.filter(|&count| count > 0) });
    }
    let indexes: FxHashMap<_, _> = export.frames.iter().map(|frame| &frame.name).zip(0..).collect();
    for (name, frame_names) in document.animations.into_iter().filter(|(_, frame_names)| !frame_names.is_empty()) {
        let frames: Option<_> = frame_names.iter().map(|frame_name| indexes.get(frame_name).copied()).collect();
        let frames = frames.ok_or_else(|| report_malformed(format!("animation \"{name}\" plays an unknown frame")))?;
        export.sequences.push((name, frames));
    }
    Ok(export)
}

fn report_malformed(cause: impl ToString) -> PackError {
    PackError::Malformed { format: "Aseprite or TexturePacker export", cause: cause.to_string() }
}

fn convert_frame(frame: Frame) -> Result<ExportedFrame, PackError> {
    let name = frame.filename;
    if frame.vertices.is_some() {
        return Err(report_inexact_frame(&name, "it is trimmed to a polygon; export it with rectangles"));
    }
    let convert = |value| convert_coordinate::<u32>(&name, value);
    // `w` and `h` are those of the upright sprite.
    let Bounds { x, y, w, h } = frame.frame;
    let untrimmed_size = frame.source_size.unwrap_or(Size { w, h });
    let offset = frame.sprite_source_size.unwrap_or_default();
    let (w, h) = if frame.rotated { (h, w) } else { (w, h) };
    Ok(ExportedFrame {
        rect: Rect { x: convert(x)?, y: convert(y)?, w: convert(w)?, h: convert(h)? },
        is_rotated: frame.rotated,
        offset: [convert_coordinate(&name, offset.x)?, convert_coordinate(&name, offset.y)?],
        untrimmed_size: [convert(untrimmed_size.w)?, convert(untrimmed_size.h)?],
        duration: frame.duration.map(|milliseconds| milliseconds.round() as u32),
        name,
    })
}

/// Keeps the order and the repeated keys of a hash, since tags refer to frames by index.
fn deserialize_frames<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Frame>, D::Error> {
    struct FramesVisitor;

    impl<'de> Visitor<'de> for FramesVisitor {
        type Value = Vec<Frame>;

        fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("a hash or an array of frames")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
            Vec::deserialize(serde::de::value::SeqAccessDeserializer::new(items))
        }

        fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
            let mut frames = Vec::new();
            while let Some((filename, frame)) = entries.next_entry()? {
                frames.push(Frame { filename, ..frame });
            }
            Ok(frames)
        }
    }

    deserializer.deserialize_any(FramesVisitor)
}
