//! The props of a scene that only drawing needs. A check never reads them.

use crate::base::{Code, Name};
use crate::formats::document::{Toml, Value, parse_toml};
use crate::formats::node_type::ArtProp;

#[derive(Clone, Debug, PartialEq)]
pub enum DrawProp {
    Art(ArtProp, Name),
    /// An animation's frame.
    FrameIndex(u32),
    Position([f32; 2]),
    Rotation(f32),
    ZIndex(i32),
    Modulate([f32; 4]),
    Zoom(f32),
}

/// In the order of the scene's nodes and instances.
#[derive(Debug, Default, PartialEq)]
pub struct DrawProps {
    pub nodes: Vec<Vec<DrawProp>>,
    /// Each override with the id of its node.
    pub instances: Vec<Vec<(Name, DrawProp)>>,
}

impl DrawProps {
    pub fn read(text: &str) -> Self {
        let Ok(document) = parse_toml(text, Code::InvalidScene) else { return Self::default() };
        let tables = |key| document.root().get(key).and_then(Value::items).into_iter().flatten();
        let props = |node| list_entries(node, "props").filter_map(|(key, value)| DrawProp::read(&key, value)).collect();
        let overrides = |instance| {
            let read = |(key, value): (Name, _)| {
                let (node, prop) = key.split_once('.')?;
                Some((node.into(), DrawProp::read(prop, value)?))
            };
            list_entries(instance, "overrides").filter_map(read).collect()
        };
        Self { nodes: tables("node").map(props).collect(), instances: tables("instance").map(overrides).collect() }
    }
}

fn list_entries<'a>(table: Toml<'a>, key: &str) -> impl Iterator<Item = (Name, Toml<'a>)> {
    table.get(key).and_then(Value::entries).into_iter().flatten().map(|entry| (entry.key.into(), entry.value))
}

impl DrawProp {
    fn read(key: &str, value: Toml<'_>) -> Option<Self> {
        let read_float =
            |value: Toml<'_>| value.number().map(|number| number as f32).filter(|number| number.is_finite());
        Some(match key {
            "position" => Self::Position(value.read_array(read_float)?),
            "rotation" => Self::Rotation(read_float(value)?),
            "z_index" => Self::ZIndex(value.integer()?.clamp(i32::MIN.into(), i32::MAX.into()) as i32),
            "zoom" => Self::Zoom(read_float(value).filter(|&zoom| zoom > 0.0)?),
            "modulate" => Self::Modulate(
                value
                    .read_array(read_float)
                    .or_else(|| value.read_array(read_float).map(|[r, g, b]| [r, g, b, 1.0]))?,
            ),
            "frame" if value.integer().is_some() => Self::FrameIndex(value.unsigned()?),
            _ => Self::Art(ArtProp::parse(key)?, value.string().unwrap_or_default().into()),
        })
    }
}
