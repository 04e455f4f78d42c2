//! The project's own files and directories.

use crate::base::{Code, RawDiagnostic, ResPath, names};
use crate::db::diagnostics::context::ProjectContext;
use crate::db::files;
use crate::db::moves::load_import_state;
use crate::fs::scan::ScanBoundary;

pub fn check_project(context: &mut ProjectContext<'_>) {
    for (path, boundary) in &files::get_scan_limits(context.db).boundaries {
        if let ScanBoundary::Unreadable(reason) = boundary {
            let diagnostic =
                RawDiagnostic::new(Code::InvalidProject, None, format!("cannot read this directory: {reason}"))
                    .with_note(
                        "check its permissions, or exclude it in pite-check.toml; until then nothing is called unused",
                    );
            context.report(path.clone(), diagnostic);
        }
    }
    if files::find_file(context.db, names::PROJECT).is_none() {
        let diagnostic = RawDiagnostic::new(Code::InvalidProject, None, "the project file is gone");
        context.report(ResPath::new(names::PROJECT), diagnostic.with_note("restore it; an empty one is valid"));
    }
    // The manifest is needed only to explain a missing file.
    if context.has_missing_reference {
        check_manifest(context);
    }
}

fn check_manifest(context: &mut ProjectContext<'_>) {
    let state = load_import_state(context.db);
    let message = match (&state.manifest_error, state.manifest.damage) {
        (Some(reason), _) => format!("cannot read the manifest: {reason}"),
        (None, Some(line)) => format!("the manifest is damaged at line {line}, so some moves may be missed"),
        (None, None) => return,
    };
    let note = format!("'{} reimport' rebuilds it, and keeps every uid that can be read", context.db.context().program);
    context.report(
        ResPath::new(names::MANIFEST),
        RawDiagnostic::new(Code::InvalidManifest, None, message).with_note(note),
    );
}
