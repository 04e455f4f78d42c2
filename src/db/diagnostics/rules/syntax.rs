//! What a file's reader found, and its encoding.

use crate::base::{Code, RawDiagnostic, Span};
use crate::db::diagnostics::context::FileContext;
use crate::db::files;
use crate::db::python::list_attached_scripts;
use crate::formats::python;
use crate::formats::source::Body;
use crate::formats::syntax_cause::identify_stray_text;
use crate::formats::text::Encoding;

pub fn check_syntax(context: &mut FileContext<'_>) {
    let (db, id, facts) = (context.db, context.id, context.facts);
    if facts.has_problems
        && let Some(file) = files::get_parsed_file(db, id)
    {
        for problem in &file.problems {
            context.report(problem.clone());
        }
    }
    if db.context().checks_deep
        && matches!(facts.body, Body::Script(_))
        && let Some(error) = files::get_source(db, id).and_then(|source| source.find_syntax_error(&db.context().tree))
    {
        let text = files::get_content(db, id).text();
        context.report(identify_stray_text(error, text, true).unwrap_or_else(|| error.clone()));
    }
    if facts.has_invalid_bytes && !matches!(facts.body, Body::Malformed) {
        check_encoding(context);
    }
}

fn check_encoding(context: &mut FileContext<'_>) {
    let (db, content) = (context.db, files::get_content(context.db, context.id));
    let Some(Encoding::Lossy(offset)) = content.encoding() else { return };
    // Python honours a coding line in a module that it imports; the engine does not in an attached script.
    let is_declared = matches!(context.facts.body, Body::Script(_)) && python::declares_other_encoding(content.text());
    if is_declared && !list_attached_scripts(db).any(|path| path == files::get_path(db, context.id)) {
        return;
    }
    let message = "this byte is not UTF-8 (Latin-1, perhaps), so the engine cannot read the file";
    let span = Span { start: offset, end: offset + 1 };
    context.report(RawDiagnostic::new(Code::Encoding, span, message).with_note("save it as UTF-8"));
}
