//! A sheet against its source, and its frames against its pixels.

use crate::base::{Code, FileKind, RawDiagnostic};
use crate::db::diagnostics::context::FileContext;
use crate::db::files;
use crate::db::sheet_sources::{SourceStatus, inspect_sheet_sources};
use crate::formats::atlas::NameKind;
use crate::formats::source::Body;

pub fn check_sheet_source(context: &mut FileContext<'_>) {
    let Body::Atlas(atlas) = &context.facts.body else { return };
    let Some((path, span)) = atlas.source.as_ref().map(|source| &source.path) else { return };
    let Some(state) = inspect_sheet_sources(context.db).get(&context.id) else { return };
    let program = &context.db.context().program;
    let (message, note) = match state.status {
        SourceStatus::Current => return,
        SourceStatus::Changed => (
            format!("source \"{path}\" has changed since it was packed"),
            format!("run '{program} reimport' to rebuild the sheet"),
        ),
        SourceStatus::Moved => (
            format!("source \"{path}\" is now at \"{}\"", state.path),
            format!("run '{program} reimport' to record that"),
        ),
        SourceStatus::Missing => (
            format!("source \"{path}\" is missing or incomplete, so the sheet cannot be rebuilt"),
            "restore it, correct this path, or delete `packed_from` to maintain the sheet by hand".to_owned(),
        ),
    };
    context.report(RawDiagnostic::new(Code::StaleAtlas, context.resolve_span(*span), message).with_note(note));
}

pub fn check_empty_frames(context: &mut FileContext<'_>) {
    let db = context.db;
    if db.context().checks_deep
        && let Body::Atlas(atlas) = &context.facts.body
        && let Some(frames) = &atlas.frames
        && let Some(sheet_path) = FileKind::get_sheet_path(files::get_path(db, context.id).as_str())
        && let Some(sheet) = files::find_file(db, &sheet_path).and_then(|id| files::decode_image(db, id))
    {
        for (index, &rect) in frames.rects.iter().enumerate() {
            let is_used = context.project_facts.unused_names.binary_search(&(NameKind::Frame, index)).is_err();
            if is_used && sheet.contains(rect) && sheet.is_transparent(rect) {
                let message = format!("frame \"{}\" has no visible pixel", frames.names(NameKind::Frame)[index]);
                let span = context.resolve_span(atlas.get_name_span(NameKind::Frame, index));
                let note = "correct its rectangle, or draw it";
                context.report(RawDiagnostic::new(Code::EmptyFrame, span, message).with_note(note));
            }
        }
    }
}
