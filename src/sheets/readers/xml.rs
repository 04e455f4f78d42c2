//! Starling's XML. The parser is lenient, since real files have comments before the declaration.

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::export::{Export, ExportedFrame, convert_coordinate};
use crate::base::PackError;
use crate::formats::atlas::Rect;

pub fn parse_export(text: &str) -> Result<Export, PackError> {
    let (mut reader, mut export) = (Reader::from_str(text), Export::default());
    loop {
        match reader.read_event().map_err(report_malformed)? {
            Event::Start(element) | Event::Empty(element) => match element.name().0 {
                "TextureAtlas" => export.image_path = read_attribute(&element, "imagePath")?,
                "SubTexture" => export.frames.push(read_frame(&element)?),
                _ => {}
            },
            Event::End(element) if element.name().0 == "TextureAtlas" => return Ok(export),
            Event::Eof => return Err(report_malformed("it has no complete <TextureAtlas> element")),
            _ => {}
        }
    }
}

fn report_malformed(cause: impl ToString) -> PackError {
    PackError::Malformed { format: "Starling atlas", cause: cause.to_string() }
}

fn read_attribute(element: &BytesStart<'_>, key: &str) -> Result<Option<String>, PackError> {
    let Some(attribute) = element.try_get_attribute(key).map_err(report_malformed)? else { return Ok(None) };
    Ok(Some(unescape(&attribute.value).map_err(report_malformed)?.into_owned()))
}

fn read_frame(element: &BytesStart<'_>) -> Result<ExportedFrame, PackError> {
    let name = read_attribute(element, "name")?.unwrap_or_default();
    let read_number = |key: &str, default: Option<f64>| {
        let number = read_attribute(element, key)?.map_or(default, |text| text.trim().parse().ok());
        number.ok_or_else(|| report_malformed(format!("`{key}` of frame \"{name}\" is not a number")))
    };
    let read_length = |key, default| convert_coordinate::<u32>(&name, read_number(key, default)?);
    let read_offset = |key| convert_coordinate::<i64>(&name, -read_number(key, Some(0.0))?);
    // `width` and `height` are those on the image.
    let (w, h) = (read_length("width", None)?, read_length("height", None)?);
    let rect = Rect { x: read_length("x", None)?, y: read_length("y", None)?, w, h };
    let is_rotated = read_attribute(element, "rotated")?.is_some_and(|text| text.eq_ignore_ascii_case("true"));
    let mut untrimmed_size = [read_length("frameWidth", Some(0.0))?, read_length("frameHeight", Some(0.0))?];
    let mut offset = [read_offset("frameX")?, read_offset("frameY")?];
    // Starling takes a frame without a positive size as untrimmed.
    if untrimmed_size.contains(&0) {
        (untrimmed_size, offset) = (if is_rotated { [h, w] } else { [w, h] }, [0, 0]);
    }
    Ok(ExportedFrame { name, rect, is_rotated, offset, untrimmed_size, duration: None })
}
