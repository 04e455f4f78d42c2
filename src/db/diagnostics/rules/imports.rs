//! Imports that would fail.

use crate::base::{Code, RawDiagnostic};
use crate::db::diagnostics::context::FileContext;
use crate::db::python::get_imports;
use crate::formats::python::ImportBase;
use crate::formats::source::Body;

pub fn check_imports(context: &mut FileContext<'_>) {
    let Body::Script(script) = &context.facts.body else { return };
    for &index in get_imports(context.db, context.id).into_iter().flat_map(|imports| &imports.unresolved_indexes) {
        let import = &script.imports[index];
        let dot_count = if let ImportBase::Relative(dot_count) = import.module.base { dot_count } else { 0 };
        let module = ".".repeat(dot_count) + &import.module.names.join(".");
        let message =
            format!("imports \"{module}\", which is not in the project, in vendor/ or in the standard library");
        let diagnostic = RawDiagnostic::new(Code::UnresolvedImport, context.resolve_span(import.span), message)
            .with_note("Python looks in the directories of attached scripts, in vendor/ and in enabled plugins")
            .with_note("an import that may fail goes under `try`");
        context.report(diagnostic);
    }
}
