//! A sidecar against its sheet.

use rustc_hash::FxHashSet;

use crate::base::{Code, FileKind, RawDiagnostic, path};
use crate::db::diagnostics::context::FileContext;
use crate::db::files::{self, Db, FileId};
use crate::db::paths;
use crate::formats::atlas::is_sheet_reference;
use crate::formats::importers::Media;
use crate::formats::path_literal::Role;
use crate::formats::source::Body;

pub fn check_atlas_size(context: &mut FileContext<'_>) {
    let db = context.db;
    if let Body::Atlas(atlas) = &context.facts.body
        && let Some(([declared_width, declared_height], span)) = atlas.size
        && let Some(sheet_path) = FileKind::get_sheet_path(files::get_path(db, context.id).as_str())
        && let Some(sheet) = files::find_file(db, &sheet_path).filter(|&id| files::get_kind(db, id).is_asset())
        && let Ok(Media::Image { width, height }) = *files::get_header(db, sheet)
        && (width, height) != (declared_width, declared_height)
    {
        let sheet_name = path::file_name(&sheet_path);
        let message =
            format!("`size` is {declared_width}x{declared_height}, but \"{sheet_name}\" is {width}x{height} pixels");
        let note = format!("write [{width}, {height}], and check that the frames still fit the art");
        context.report(RawDiagnostic::new(Code::AtlasSize, context.resolve_span(span), message).with_note(note));
    }
}

pub fn check_atlas_texture(context: &mut FileContext<'_>) {
    let (db, Body::Atlas(atlas)) = (context.db, &context.facts.body) else { return };
    let sidecar_path = files::get_path(db, context.id).as_str();
    let Some((texture, span)) =
        atlas.texture.as_ref().filter(|(texture, _)| !is_sheet_reference(texture, sidecar_path))
    else {
        return;
    };
    let sheet_path = FileKind::get_sheet_path(sidecar_path).unwrap_or_default();
    let sheet_name = path::file_name(&sheet_path);
    let message = format!("`texture` is \"{texture}\", but the engine draws \"{sheet_name}\"");
    let mut diagnostic = RawDiagnostic::new(Code::AtlasTexture, context.resolve_span(*span), message)
        .with_note("the engine finds the sheet from the sidecar's file name: change `texture`, or rename the sidecar");
    // An image that nothing else uses may be the intended art.
    let named_image =
        path::resolve(texture, path::directory(sidecar_path)).ok().and_then(|path| files::find_file(db, &path));
    if files::find_file(db, &sheet_path).is_some() && named_image.is_none_or(|id| collect_named_files(db).contains(&id))
    {
        diagnostic.safe_value = Some(sheet_name.to_owned());
    }
    diagnostic.suggestions.push(sheet_name.to_owned());
    context.report(diagnostic);
}

/// Returns the files that are referenced other than by a sidecar's `texture`.
#[salsa::tracked]
fn collect_named_files(db: &dyn Db) -> FxHashSet<FileId> {
    let (referenced_files, mut named_files) = (&paths::compute_reachability(db).referenced, FxHashSet::default());
    for id in files::list_source_files(db).filter(|&id| referenced_files.contains(id)) {
        for reference in paths::list_effective_references(db, id) {
            if files::get_kind(db, id) != FileKind::Atlas || reference.role == Role::Sheet {
                named_files.extend(paths::list_target_files(db, &reference.target));
            }
        }
    }
    named_files
}
