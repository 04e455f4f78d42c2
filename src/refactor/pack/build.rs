//! Builds a sheet and its sidecar in place of what exists, without losing manual work.

use super::source::LoadedSource;
use crate::base::{Error, PackError, ResPath, Result, path};
use crate::change::{PackedSheet, SourceChange};
use crate::db::names::{self, NameMatcher};
use crate::db::{Db, files, interfaces};
use crate::formats::atlas::NameKind;
use crate::formats::digest::Digest;
use crate::formats::text::Text;
use crate::sheets::{PackOptions, PackRecord, Sidecar, build_sheet, read_sprites};

/// Whether packing may destroy manual work, or drop a frame or an animation that is in use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Overwrite {
    /// It fails instead.
    #[default]
    Never,
    /// It may, as with `--force`.
    Always,
}

impl Overwrite {
    pub(crate) fn from_flag(force: bool) -> Self {
        if force { Self::Always } else { Self::Never }
    }
}

/// The sheet or the sidecar, as it is before packing.
pub struct OutputFile {
    pub path: ResPath,
    /// `None` if it does not exist.
    pub bytes: Option<Vec<u8>>,
}

pub struct Outputs {
    pub sheet: OutputFile,
    pub sidecar: OutputFile,
    /// The existing sidecar, if `pack` wrote it.
    pub previous: Option<Sidecar>,
}

pub struct BuildRequest {
    /// `None` if the source is not recorded.
    pub source_path: Option<ResPath>,
    /// The path that the sidecar will have, which differs if it is being moved.
    pub sidecar_path: ResPath,
    pub sheet_path: ResPath,
    pub options: PackOptions,
    pub overwrite: Overwrite,
}

pub struct BuiltSheet {
    pub png: Vec<u8>,
    pub sidecar_text: String,
    pub summary: PackedSheet,
}

impl OutputFile {
    /// Makes `change` give the file the content `new_bytes`.
    pub fn add_content(&self, change: &mut SourceChange, new_bytes: Vec<u8>) {
        match &self.bytes {
            Some(bytes) if *bytes == new_bytes => {}
            Some(bytes) => _ = change.replacements.insert(self.path.clone(), (Digest::from_bytes(bytes), new_bytes)),
            None => _ = change.creates.insert(self.path.clone(), new_bytes),
        }
    }
}

impl Outputs {
    pub fn read(db: &dyn Db, sheet_path: &ResPath, sidecar_path: &ResPath) -> Result<Self> {
        let read_file = |path: &ResPath| {
            let bytes = db.context().tree.read_bytes(path.as_str()).map_err(Error::io("read", path.as_str()))?;
            Ok::<_, Error>(OutputFile { path: path.clone(), bytes })
        };
        let (sheet, sidecar) = (read_file(sheet_path)?, read_file(sidecar_path)?);
        let text = sidecar.bytes.clone().map(Text::decode);
        let previous = text.and_then(|text| Sidecar::parse(sidecar_path.as_str(), text.as_str()));
        Ok(Self { sheet, sidecar, previous })
    }

    fn check_for_manual_work(&self) -> Result<(), PackError> {
        let get_name = |file: &OutputFile| file.path.as_str().to_owned();
        let Some(previous) = &self.previous else {
            let existing_file = [&self.sheet, &self.sidecar].into_iter().find(|file| file.bytes.is_some());
            return existing_file.map_or(Ok(()), |file| Err(PackError::ForeignOutput(get_name(file))));
        };
        if self.sheet.bytes.as_deref().is_some_and(|bytes| !previous.is_packed_sheet(Digest::from_bytes(bytes))) {
            return Err(PackError::EditedOutput(get_name(&self.sheet)));
        }
        if previous.has_edited_frames() {
            return Err(PackError::EditedOutput(get_name(&self.sidecar)));
        }
        Ok(())
    }

    pub fn build(&self, db: &dyn Db, source: LoadedSource, request: BuildRequest) -> Result<BuiltSheet, PackError> {
        let is_forced = request.overwrite == Overwrite::Always;
        if !is_forced {
            self.check_for_manual_work()?;
        }
        let texture = path::file_name(request.sheet_path.as_str());
        let new_record = || PackRecord::new(path::strip_suffix_ignore_case(texture, ".png").unwrap_or(texture));
        let mut record = self.previous.as_ref().map_or_else(new_record, |previous| previous.record.clone());
        record.image = request.source_path.as_ref().and(source.image_path);
        record.source = request.source_path;
        record.options = request.options;
        record.source_digest = source.digest.to_string();
        let sprites = read_sprites(source.data, record.options, &record.prefix)?;
        let sheet = build_sheet(&sprites)?;
        let mut sidecar = Sidecar::new(texture, &sprites, &sheet, record);
        if let Some(previous) = &self.previous {
            sidecar.merge_manual_edits(previous, is_forced)?;
        }
        if !is_forced {
            check_for_removed_names(db, &self.sidecar.path, &sidecar)?;
        }
        let sidecar_text = sidecar.render(request.sidecar_path.as_str());
        let summary = PackedSheet {
            sheet: request.sheet_path,
            atlas: request.sidecar_path,
            size: sidecar.size(),
            frame_count: sidecar.count_names(NameKind::Frame),
            animation_count: sidecar.count_names(NameKind::Animation),
        };
        Ok(BuiltSheet { png: sheet.png, sidecar_text, summary })
    }
}

/// Fails if another file uses a name that the atlas at `sidecar_path` has and `new_sidecar` lacks.
fn check_for_removed_names(db: &dyn Db, sidecar_path: &ResPath, new_sidecar: &Sidecar) -> Result<(), PackError> {
    let Some(atlas) = files::find_file(db, sidecar_path.as_str()) else { return Ok(()) };
    let Some(frames) = interfaces::get_atlas_frames(db, atlas) else { return Ok(()) };
    let is_removed = |kind, name: &str| frames.find_name(kind, name).is_some() && !new_sidecar.has_name(kind, name);
    if !NameKind::ALL.into_iter().any(|kind| frames.names(kind).iter().any(|name| is_removed(kind, name))) {
        return Ok(());
    }
    for id in files::list_source_files(db).filter(|&id| id != atlas) {
        for reference in names::list_name_references(db, id) {
            if let NameMatcher::Exact(name) = &reference.name
                && reference.atlases.ids().is_none_or(|ids| ids.contains(&atlas))
                && is_removed(reference.kind, name)
            {
                let location = files::locate_span(db, id, reference.span);
                let user = format!("{}:{}", location.file.as_str(), location.line);
                return Err(PackError::RemovedName { kind: reference.kind.as_str(), name: name.to_string(), user });
            }
        }
    }
    Ok(())
}
