//! Assets that the engine cannot load, or whose content is not what their extension promises.

use rustc_hash::FxHashSet;

use crate::base::{Code, FileKind, RawDiagnostic, ResPath};
use crate::db::diagnostics::context::ProjectContext;
use crate::db::files::{self, Db, FileId, ImportResult};
use crate::db::paths;
use crate::formats::engine::MAX_TEXTURE_SIDE;
use crate::formats::importers::{ImportError, Media, is_loadable};
use crate::formats::path_literal::Role;

pub fn check_assets(context: &mut ProjectContext<'_>) {
    let (db, mut pointer_paths) = (context.db, Vec::new());
    for (id, result) in find_unloadable_assets(db) {
        let path = files::get_path(db, *id);
        match result {
            Err(ImportError::LfsPointer) => pointer_paths.push(path),
            Err(cause) => context.report(path.clone(), report_broken_asset(path, cause)),
            &Ok(Media::Image { width, height }) if collect_drawn_images(db).contains(id) => {
                let message = format!(
                    "image \"{path}\" is {width}x{height} pixels, and the engine crashes past {MAX_TEXTURE_SIDE} a side"
                );
                let diagnostic = RawDiagnostic::new(Code::TextureTooLarge, None, message);
                context.report(path.clone(), diagnostic.with_note("scale it down, or split it into several images"));
            }
            Ok(_) => {}
        }
    }
    // All pointers have one cause.
    if let Some(&path) = pointer_paths.iter().min() {
        let mut diagnostic = report_broken_asset(path, &ImportError::LfsPointer);
        match pointer_paths.len() - 1 {
            0 => {}
            1 => diagnostic.message.push_str(", and so is 1 other asset"),
            other_count => diagnostic.message.push_str(&format!(", and so are {other_count} other assets")),
        }
        context.report(path.clone(), diagnostic);
    }
}

pub fn report_broken_asset(path: &ResPath, cause: &ImportError) -> RawDiagnostic {
    let diagnostic = RawDiagnostic::new(Code::BrokenAsset, None, format!("asset \"{path}\" is broken: {cause}"));
    match cause {
        ImportError::WrongExtension { extension, .. } => {
            RawDiagnostic::new(Code::WrongExtension, None, format!("the engine plays \"{path}\", but {cause}"))
                .with_note(format!("give it the extension .{extension}, or convert it"))
        }
        ImportError::LfsPointer => diagnostic.with_note("run `git lfs pull`"),
        ImportError::Invalid(_) => diagnostic.with_note("export it again, in the format that its extension names"),
    }
}

#[salsa::tracked]
fn find_unloadable_headers(db: &dyn Db) -> Vec<(FileId, ImportResult)> {
    files::list_unloadable_headers(db)
}

#[salsa::tracked]
fn find_unloadable_assets(db: &dyn Db) -> Vec<(FileId, ImportResult)> {
    let is_checked = |id| paths::compute_reachability(db).is_checked(db.context().checks_all, id);
    if !db.context().checks_deep {
        return find_unloadable_headers(db).iter().filter(|&&(id, _)| is_checked(id)).cloned().collect();
    }
    let table = files::get_file_table(db);
    let assets =
        table.list_entries().filter(|&(id, kind, _)| kind.is_asset() && table.is_present(id) && is_checked(id));
    let ids: Vec<_> = assets.map(|(id, ..)| id).collect();
    ids.iter().copied().zip(files::import_fully(db, &ids)).filter(|(_, result)| !is_loadable(result)).collect()
}

/// Returns the files that checked files use as a texture or a sheet. It runs only if some image is too large.
#[salsa::tracked]
fn collect_drawn_images(db: &dyn Db) -> FxHashSet<FileId> {
    let (reachability, mut images) = (paths::compute_reachability(db), FxHashSet::default());
    for id in files::list_source_files(db).filter(|&id| reachability.is_checked(db.context().checks_all, id)) {
        for reference in paths::list_effective_references(db, id) {
            // The project's icon is not drawn.
            if matches!(reference.role, Role::Texture | Role::Sheet) && files::get_kind(db, id) != FileKind::Project {
                images.extend(paths::list_target_files(db, &reference.target));
            }
        }
    }
    images
}
