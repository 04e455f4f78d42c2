//! Sidecars: `.atlas.json` and `.ptatlas`.

use std::sync::Arc;

use super::anchor::AnchoredSpan;
use super::document::{Entry, Reader, Value};
use super::path_literal::{PathLiteral, Role};
use super::sheet_source::SheetSource;
use crate::base::{Code, FileKind, Name, RawDiagnostic, ResPath, Span, estimate_distance, path};

/// Bounds the frames that are compared with one unknown name in an animation.
const MAX_SUGGESTION_CANDIDATES: usize = 500;

/// A frame's rectangle in its sheet, in pixels from the top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Rect {
    /// The left edge.
    pub x: u32,
    /// The top edge.
    pub y: u32,
    /// The width.
    pub w: u32,
    /// The height.
    pub h: u32,
}

/// The two kinds of name that an atlas defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum NameKind {
    /// A rectangle of the sheet.
    Frame,
    /// A sequence of frames.
    Animation,
}

#[derive(Debug, Default, PartialEq)]
pub struct Atlas {
    /// `None` if the sidecar is invalid.
    pub frames: Option<Arc<AtlasFrames>>,
    /// The spans of the keys of `frames`' names, by kind.
    name_spans: [Vec<AnchoredSpan>; 2],
    /// Each frame name in an animation's list.
    pub played_frames: Vec<(Name, AnchoredSpan)>,
    /// The frame names of an invalid sidecar, for completion while an animation is being typed.
    pub draft_names: Vec<Name>,
    pub size: Option<([u32; 2], AnchoredSpan)>,
    pub texture: Option<(Name, AnchoredSpan)>,
    pub source: Option<Box<SheetSource>>,
}

/// A valid atlas, without spans.
#[derive(Debug, PartialEq, Eq)]
pub struct AtlasFrames {
    pub size: [u32; 2],
    /// Sorted names, by kind.
    names: [Vec<Name>; 2],
    /// The indexes of `names`, ordered by reversed name.
    indexes_by_suffix: [Vec<u32>; 2],
    pub rects: Vec<Rect>,
    /// The frame indexes of each animation.
    pub animations: Vec<Vec<usize>>,
}

impl NameKind {
    pub(crate) const ALL: [Self; 2] = [Self::Frame, Self::Animation];

    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Frame => "frame",
            Self::Animation => "animation",
        }
    }
}

impl AtlasFrames {
    pub fn names(&self, kind: NameKind) -> &[Name] {
        &self.names[kind as usize]
    }

    /// Returns up to `limit` names, the most similar to `name` first. A typo leaves the prefix or the
    /// suffix of a name intact, so only its neighbours in those two orders are compared.
    pub fn find_nearest_names(&self, kind: NameKind, name: &str, limit: usize) -> Vec<&str> {
        let (names, indexes_by_suffix) = (self.names(kind), &self.indexes_by_suffix[kind as usize]);
        let get_window = |rank: usize| rank.saturating_sub(limit)..names.len().min(rank + limit);
        let prefix_rank = names.partition_point(|known_name| known_name.as_str() < name);
        let suffix_rank =
            indexes_by_suffix.partition_point(|&index| names[index as usize].bytes().rev().lt(name.bytes().rev()));
        let suffix_neighbours = indexes_by_suffix[get_window(suffix_rank)].iter().map(|&index| index as usize);
        let mut candidates: Vec<_> = get_window(prefix_rank)
            .chain(suffix_neighbours)
            .map(|index| (estimate_distance(name, &names[index]), index))
            .collect();
        candidates.sort_unstable();
        candidates.dedup();
        candidates.into_iter().take(limit).map(|(_, index)| names[index].as_str()).collect()
    }

    pub fn find_name(&self, kind: NameKind, name: &str) -> Option<usize> {
        self.names(kind).binary_search_by(|known_name| known_name.as_str().cmp(name)).ok()
    }
}

impl Atlas {
    /// Returns the span of the key that defines the name at `index` of [`AtlasFrames::names`].
    pub fn get_name_span(&self, kind: NameKind, index: usize) -> AnchoredSpan {
        self.name_spans[kind as usize][index]
    }

    pub(super) fn read<'a, V: Value<'a>>(sidecar_path: &str, document: V, reader: &mut Reader) -> Self {
        let mut atlas = Self::default();
        let start_span = Span { end: document.span().start, ..document.span() };
        if !document.is_table() {
            let advice = "write `texture`, `size` and `frames` between braces";
            reader.report_invalid(start_span, "a sidecar must be an object", advice);
        } else if is_foreign_export(document) {
            let advice = format_conversion_advice(sidecar_path);
            reader.report_invalid(start_span, "this is an Aseprite or TexturePacker export, not a Pite atlas", advice);
        } else {
            atlas.read_fields(document, reader);
            atlas.source = SheetSource::read(document, reader).map(Box::new);
        }
        let sheet_path = FileKind::get_sheet_path(sidecar_path).unwrap_or_default();
        let sheet_span = atlas.texture.as_ref().map_or(start_span.into(), |&(_, span)| span);
        reader.path_literals.push(PathLiteral::implicit(sheet_span, Role::Sheet, &sheet_path));
        if let Some((texture, span)) = &atlas.texture
            && !is_sheet_reference(texture, sidecar_path)
        {
            // The image that it names may be the only copy of the intended art.
            if let Ok(named_path) = path::resolve(texture, path::directory(sidecar_path)) {
                reader.path_literals.push(PathLiteral::implicit(*span, Role::Weak, &named_path));
            }
        }
        atlas
    }

    fn read_fields<'a, V: Value<'a>>(&mut self, document: V, reader: &mut Reader) {
        if let Some(version) = document.get("format_version") {
            reader.check_format_version(version);
        }
        let read_file_name = |value: V| value.string().filter(|text| !text.trim().is_empty()).map(Name::from);
        let texture = reader.read_required(document, "texture", "the sheet's file name", read_file_name);
        self.texture = texture.map(|(texture, span)| (texture, reader.anchors.add_token(span)));
        let size =
            reader.read_required(document, "size", "two positive integers", |value| value.read_array(V::positive));
        self.size = size.map(|(size, span)| (size, reader.anchors.add_token(span)));
        let size = size.map(|(size, _)| size);

        let Some((entries, span)) = reader.read_required(document, "frames", "a table of frames by name", V::entries)
        else {
            return;
        };
        let frames = sort_entries(entries, NameKind::Frame, reader);
        if frames.is_empty() {
            reader.report_invalid(span, "the atlas has no frames", "add at least one frame");
        }
        let rects = frames.iter().filter_map(|frame| read_rect(frame, size, reader)).collect();
        let animation_entries = reader.read_table(document, "animations").and_then(V::entries);
        let animation_entries = sort_entries(animation_entries.into_iter().flatten(), NameKind::Animation, reader);
        let animations = animation_entries.iter().map(|entry| self.read_animation(entry, &frames, reader)).collect();

        let entries_by_kind = [&frames, &animation_entries];
        let [frame_names, animation_names]: [Vec<Name>; 2] =
            entries_by_kind.map(|entries| entries.iter().map(|entry| Name::from(&*entry.key)).collect());
        let Some(size) = size.filter(|_| reader.problems.is_empty()) else {
            self.draft_names = frame_names;
            return;
        };
        self.name_spans = entries_by_kind
            .map(|entries| entries.iter().map(|entry| reader.anchors.add_token(entry.key_span)).collect());
        let names = [frame_names, animation_names];
        let indexes_by_suffix = names.each_ref().map(|names| {
            let mut indexes: Vec<u32> = (0..names.len() as u32).collect();
            indexes.sort_by(|&a, &b| names[a as usize].bytes().rev().cmp(names[b as usize].bytes().rev()));
            indexes
        });
        self.frames = Some(Arc::new(AtlasFrames { size, names, indexes_by_suffix, rects, animations }));
    }

    /// Returns the indexes in `frames` of the frames that `animation` plays.
    fn read_animation<'a, V: Value<'a>>(
        &mut self,
        animation: &Entry<'a, V>,
        frames: &[Entry<'a, V>],
        reader: &mut Reader,
    ) -> Vec<usize> {
        let (name, table) = (&animation.key, animation.value);
        let problem_count = reader.problems.len();
        let frame_names = reader.read_names(table, "frames");
        if frame_names.is_empty() && reader.problems.len() == problem_count {
            let message = format!("animation \"{name}\" has no frames");
            reader.report_invalid(animation.key_span, message, "list at least one frame name in its `frames`");
        }
        let read_rate = |value: V| value.number().filter(|fps| *fps > 0.0 && fps.is_finite());
        reader.read_optional(table, "fps", "a number above 0", read_rate);
        for key in ["loop", "looping"] {
            reader.read_optional(table, key, "true or false", V::boolean);
        }
        let mut indexes = Vec::with_capacity(frame_names.len());
        for (frame_name, span) in frame_names {
            match frames.binary_search_by(|frame| frame.key.as_ref().cmp(&frame_name)) {
                Ok(index) => indexes.push(index),
                Err(_) => {
                    let message =
                        format!("animation \"{name}\" plays \"{frame_name}\", which is no frame of this atlas");
                    let known_names = frames.iter().take(MAX_SUGGESTION_CANDIDATES).map(|frame| &*frame.key);
                    let problem = RawDiagnostic::new(Code::InvalidAtlas, span, message)
                        .with_note("correct the name, or add the frame")
                        .with_suggestion(&frame_name, known_names);
                    reader.problems.push(problem);
                }
            }
            self.played_frames.push((frame_name, reader.anchors.add_token(span)));
        }
        indexes
    }
}

/// Whether a sidecar's `texture` names its sheet, from the sidecar's directory or from the root.
pub fn is_sheet_reference(texture: &str, sidecar_path: &str) -> bool {
    let sheet_path = FileKind::get_sheet_path(sidecar_path);
    let bases = [path::directory(sidecar_path), ""];
    bases.iter().any(|base| path::resolve(texture, base).ok().as_deref() == sheet_path.as_deref())
}

fn format_conversion_advice(sidecar_path: &str) -> String {
    let sheet_path = FileKind::get_sheet_path(sidecar_path).unwrap_or_default();
    let [source, output] = [sidecar_path, &sheet_path].map(|path| path::quote_argument(&ResPath::new(path)));
    format!("convert it in place with 'pite pack {source} -o {output} --force'")
}

fn is_foreign_export<'a, V: Value<'a>>(document: V) -> bool {
    let Some(frames) = document.get("frames") else { return false };
    let first_frame =
        frames.items().and_then(|mut items| items.next()).or_else(|| Some(frames.entries()?.next()?.value));
    first_frame.is_some_and(|frame| frame.get("frame").is_some_and(V::is_table) && frame.get("x").is_none())
        || (document.get("meta").is_some() && document.get("size").is_none())
}

/// Sorts `entries` by key, and reports duplicate keys.
fn sort_entries<'a, V>(
    entries: impl Iterator<Item = Entry<'a, V>>,
    kind: NameKind,
    reader: &mut Reader,
) -> Vec<Entry<'a, V>> {
    let mut entries: Vec<_> = entries.collect();
    entries.sort_by(|a, b| a.key.cmp(&b.key));
    for [previous, entry] in entries.array_windows() {
        if previous.key == entry.key {
            let message = format!("duplicate {} name \"{}\"", kind.as_str(), entry.key);
            reader.report_invalid(entry.key_span, message, "rename or remove one; the engine silently keeps the last");
        }
    }
    entries
}

fn read_rect<'a, V: Value<'a>>(frame: &Entry<'a, V>, size: Option<[u32; 2]>, reader: &mut Reader) -> Option<Rect> {
    let numbers = frame.value.read_array(V::unsigned).or_else(|| {
        let mut numbers = [None; 4];
        for entry in frame.value.entries()? {
            if let Some(index) = ["x", "y", "w", "h"].iter().position(|key| *key == entry.key) {
                numbers[index] = entry.value.unsigned();
            }
        }
        Some([numbers[0]?, numbers[1]?, numbers[2]?, numbers[3]?])
    });
    let name = &frame.key;
    let Some([x, y, w, h]) = numbers.filter(|&[_, _, w, h]| w > 0 && h > 0) else {
        let advice = "give `x`, `y`, `w` and `h` as whole numbers (32, not 32.0), none negative, `w` and `h` above 0";
        reader.report_invalid(frame.key_span, format!("frame \"{name}\" is not a rectangle of integers"), advice);
        return None;
    };
    let [width, height] = size?;
    if x.saturating_add(w) > width || y.saturating_add(h) > height {
        let message = format!("frame \"{name}\" ({w}x{h} at {x},{y}) does not fit the size {width}x{height}");
        reader.report_invalid(frame.key_span, message, "move or shrink the frame, or correct `size`");
    }
    Some(Rect { x, y, w, h })
}
