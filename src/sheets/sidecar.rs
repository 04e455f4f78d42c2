//! The sidecar of a packed sheet, as a whole document that can be read, updated and written.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::options::PackOptions;
use super::sheet::Sheet;
use super::sprites::{Sprites, assign_names};
use super::syntax::{Syntax, format_entry, format_value};
use crate::base::{Edit, PackError, RenameError, ResPath, Span, apply_edits};
use crate::formats::atlas::{NameKind, Rect};
use crate::formats::digest::Digest;
use crate::formats::sheet_source::{RECORD_KEY, find_record_entry};
use crate::formats::text::detect_line_style;

#[derive(Debug, Deserialize)]
pub struct Sidecar {
    texture: String,
    size: [u32; 2],
    frames: IndexMap<String, Rect>,
    #[serde(default)]
    animations: IndexMap<String, AnimationEntry>,
    #[serde(rename = "packed_from")]
    pub record: PackRecord,
    /// What the user added.
    #[serde(flatten)]
    other_fields: BTreeMap<String, Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct AnimationEntry {
    frames: Vec<String>,
    #[serde(flatten)]
    other_fields: BTreeMap<String, Value>,
}

/// What a sheet was packed from, and digests that show what has changed since.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PackRecord {
    /// `None` for a source outside the project.
    pub source: Option<ResPath>,
    /// The image of an export.
    pub image: Option<ResPath>,
    #[serde(flatten)]
    pub options: PackOptions,
    /// The sheet's first stem. Generated names keep it when the sheet is renamed.
    pub prefix: String,
    /// The name in the sidecar, by the name in the source.
    renamed_frames: BTreeMap<String, String>,
    renamed_animations: BTreeMap<String, String>,
    pub source_digest: String,
    sheet_digest: String,
    frames_digest: String,
    /// By the name in the source. An animation that has no matching digest is the user's.
    animation_digests: BTreeMap<String, String>,
}

impl PackRecord {
    /// Returns the edit of the sidecar's `text` that makes a rename survive rebuilds; `None` if none is needed.
    pub fn record_rename(
        &self,
        sidecar_path: &str,
        text: &str,
        kind: NameKind,
        old_name: &String,
        new_name: &str,
    ) -> Result<Option<Edit>, RenameError> {
        let (key, old_renames) = self.get_renames(kind);
        let source_name = invert_renames(old_renames)(old_name);
        if kind == NameKind::Animation && !self.animation_digests.contains_key(source_name) {
            return Ok(None);
        }
        let mut renames = old_renames.clone();
        renames.insert(source_name.clone(), new_name.to_owned());
        renames.retain(|source_name, name| source_name != name);
        let syntax = Syntax::from_path(sidecar_path);
        let find_entry = |key| find_record_entry(text, syntax == Syntax::Json, key);
        let edit = if let Some((_, span)) = find_entry(key) {
            Edit { span, text: format_value(syntax, &json!(renames)) }
        } else {
            let (next_key, _) = find_entry("source_digest").ok_or(RenameError::UnsupportedLayout)?;
            let line_break = detect_line_style(text).0;
            let separator = if syntax == Syntax::Json { format!(",{line_break}    ") } else { line_break.to_owned() };
            Edit {
                span: Span { end: next_key.start, ..next_key },
                text: format_entry(syntax, key, &json!(renames)) + &separator,
            }
        };
        // Another tool may have rewritten the record in a layout where the edit means something else.
        let new_text = String::from_utf8_lossy_owned(apply_edits(text.as_bytes(), std::slice::from_ref(&edit)));
        match Sidecar::parse(sidecar_path, &new_text) {
            Some(sidecar) if *sidecar.record.get_renames(kind).1 == renames => Ok(Some(edit)),
            _ => Err(RenameError::UnsupportedLayout),
        }
    }

    /// Returns the key and the content of the table of renames for `kind`.
    fn get_renames(&self, kind: NameKind) -> (&'static str, &BTreeMap<String, String>) {
        match kind {
            NameKind::Frame => ("renamed_frames", &self.renamed_frames),
            NameKind::Animation => ("renamed_animations", &self.renamed_animations),
        }
    }

    /// Returns the record of a first build, with `prefix` as the stem of generated names.
    pub fn new(prefix: &str) -> Self {
        Self { prefix: prefix.to_owned(), ..Self::default() }
    }
}

impl Sidecar {
    /// Returns `None` unless `text` is a sidecar that `pack` wrote.
    pub fn parse(sidecar_path: &str, text: &str) -> Option<Self> {
        let text = text.trim_prefix('\u{feff}');
        match Syntax::from_path(sidecar_path) {
            Syntax::Json => serde_json::from_str(text).ok(),
            Syntax::Toml => toml::from_str(text).ok(),
        }
    }

    /// Describes `sheet`, whose file name is `texture`. It fills in the digests of the output in `record`.
    pub fn new(texture: &str, sprites: &Sprites, sheet: &Sheet, record: PackRecord) -> Self {
        let frames = apply_renames(
            sprites.frames.keys().zip(sheet.rects.iter().copied()),
            &record.renamed_frames,
            &record.prefix,
        );
        let frame_names: Vec<_> = frames.keys().collect();
        let entries = sprites.animations.iter().map(|(name, animation)| {
            let frames = animation.frames.iter().map(|&index| frame_names[index].clone()).collect();
            let other_fields = [("fps".into(), json!(animation.fps)), ("loop".into(), json!(animation.is_looping))];
            (name, AnimationEntry { frames, other_fields: other_fields.into() })
        });
        let animations = apply_renames(entries, &record.renamed_animations, &record.prefix);
        let mut sidecar = Self {
            texture: texture.to_owned(),
            size: sheet.size,
            frames,
            animations,
            record,
            other_fields: BTreeMap::new(),
        };
        sidecar.record.sheet_digest = Digest::from_bytes(&sheet.png).to_string();
        sidecar.record.frames_digest = sidecar.compute_frames_digest();
        sidecar.record.animation_digests = sidecar.compute_animation_digests();
        sidecar
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    pub fn count_names(&self, kind: NameKind) -> usize {
        match kind {
            NameKind::Frame => self.frames.len(),
            NameKind::Animation => self.animations.len(),
        }
    }

    pub fn has_name(&self, kind: NameKind, name: &str) -> bool {
        match kind {
            NameKind::Frame => self.frames.contains_key(name),
            NameKind::Animation => self.animations.contains_key(name),
        }
    }

    pub fn has_edited_frames(&self) -> bool {
        self.record.frames_digest != self.compute_frames_digest()
    }

    pub fn is_packed_sheet(&self, sheet_digest: Digest) -> bool {
        self.record.sheet_digest == sheet_digest.to_string()
    }

    /// Takes over the animations that the user added to, changed in or deleted from `previous`, and its unknown keys.
    /// A frame that is gone is an error, or with `force` is left out.
    pub fn merge_manual_edits(&mut self, previous: &Self, force: bool) -> Result<(), PackError> {
        let (record, current_digests) = (&previous.record, previous.compute_animation_digests());
        for source_name in record.animation_digests.keys().filter(|name| !current_digests.contains_key(*name)) {
            self.animations.shift_remove(record.renamed_animations.get(source_name).unwrap_or(source_name));
        }
        let get_source_name = invert_renames(&record.renamed_animations);
        for (name, animation) in &previous.animations {
            let source_name = get_source_name(name);
            if record.animation_digests.get(source_name) == current_digests.get(source_name) {
                continue;
            }
            let (frames, mut missing_frames): (Vec<_>, Vec<_>) =
                animation.frames.iter().cloned().partition(|frame| self.frames.contains_key(frame));
            if !force && let Some(frame) = missing_frames.pop() {
                return Err(PackError::RemovedName {
                    kind: "frame",
                    name: frame,
                    user: format!("animation \"{name}\""),
                });
            }
            if !frames.is_empty() {
                self.animations.insert(name.clone(), AnimationEntry { frames, ..animation.clone() });
            }
        }
        self.other_fields = previous.other_fields.clone();
        Ok(())
    }

    /// The digests use the names in the source, so that a recorded rename does not count as a manual edit.
    fn compute_frames_digest(&self) -> String {
        let get_source_name = invert_renames(&self.record.renamed_frames);
        let frames: BTreeMap<_, _> = self.frames.iter().map(|(name, rect)| (get_source_name(name), rect)).collect();
        compute_digest(&frames)
    }

    fn compute_animation_digests(&self) -> BTreeMap<String, String> {
        let get_frame_name = invert_renames(&self.record.renamed_frames);
        let get_animation_name = invert_renames(&self.record.renamed_animations);
        let mut digests = BTreeMap::new();
        for (name, AnimationEntry { frames, other_fields }) in &self.animations {
            let frames: Vec<_> = frames.iter().map(&get_frame_name).collect();
            // A formatter may write 8.0 as 8.
            let fields: Vec<_> = other_fields.iter().map(|(key, value)| (key, value.as_f64().ok_or(value))).collect();
            digests.insert(get_animation_name(name).clone(), compute_digest(&(frames, fields))[..8].to_owned());
        }
        digests
    }

    /// Returns the text of the sidecar in the syntax that `sidecar_path` implies, with a line for each frame.
    pub fn render(&self, sidecar_path: &str) -> String {
        let syntax = Syntax::from_path(sidecar_path);
        let mut fields = vec![
            format_entry(syntax, "texture", &json!(self.texture)),
            format_entry(syntax, "size", &json!(self.size)),
        ];
        if syntax == Syntax::Toml && !self.other_fields.contains_key("format_version") {
            fields.insert(0, format_entry(syntax, "format_version", &json!(1)));
        }
        fields.extend(self.other_fields.iter().map(|(key, value)| format_entry(syntax, key, value)));
        let mut record_fields = json!(self.record).as_object().cloned().unwrap_or_default();
        record_fields.retain(|_, value| !value.is_null() && *value != json!({}));
        let tables: [(_, Vec<_>); 3] = [
            ("frames", self.frames.iter().map(|(name, rect)| format_entry(syntax, name, &json!(rect))).collect()),
            (
                "animations",
                self.animations.iter().map(|(name, entry)| format_entry(syntax, name, &json!(entry))).collect(),
            ),
            (RECORD_KEY, record_fields.iter().map(|(key, value)| format_entry(syntax, key, value)).collect()),
        ];
        for (key, entries) in tables.into_iter().filter(|(_, entries)| !entries.is_empty()) {
            fields.push(match syntax {
                Syntax::Json => format!("\"{key}\": {{\n    {}\n  }}", entries.join(",\n    ")),
                Syntax::Toml => format!("\n[{key}]\n{}", entries.join("\n")),
            });
        }
        match syntax {
            Syntax::Json => format!("{{\n  {}\n}}\n", fields.join(",\n  ")),
            Syntax::Toml => fields.join("\n") + "\n",
        }
    }
}

fn apply_renames<'a, T>(
    entries: impl Iterator<Item = (&'a String, T)>,
    renames: &BTreeMap<String, String>,
    prefix: &str,
) -> IndexMap<String, T> {
    assign_names(entries.map(|(name, value)| (renames.get(name).unwrap_or(name).clone(), value)).collect(), prefix)
}

/// Returns the function from a name in the sidecar to the name in the source.
fn invert_renames<'a>(renames: &'a BTreeMap<String, String>) -> impl Fn(&'a String) -> &'a String {
    let source_names: BTreeMap<_, _> = renames.iter().map(|(source_name, name)| (name, source_name)).collect();
    move |name| source_names.get(name).copied().unwrap_or(name)
}

fn compute_digest(value: &impl Serialize) -> String {
    Digest::from_bytes(&serde_json::to_vec(value).expect("its keys are strings")).to_string()
}
