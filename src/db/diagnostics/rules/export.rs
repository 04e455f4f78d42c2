//! What the engine's export leaves out, and where it aborts.

use crate::base::path::SCHEME;
use crate::base::{Code, Edit, Fix, RawDiagnostic, Span};
use crate::db::diagnostics::context::{FileContext, ProjectContext};
use crate::db::export::{self, BlockCause};
use crate::db::files;
use crate::formats::literal::quote_toml_string;
use crate::formats::loose::{self, Token};
use crate::formats::path_literal::has_extension;

pub fn check_exported_files(context: &mut ProjectContext<'_>) {
    let db = context.db;
    if !db.context().checks_export {
        return;
    }
    let note = format!("'{} fix --export' adds it to `export.include`", db.context().program);
    for path in export::list_unexported_files(db) {
        let message = format!("the game uses \"{path}\", but the engine's export leaves it out");
        context.report(path.clone(), RawDiagnostic::new(Code::NotExported, None, message).with_note(note.clone()));
    }
}

pub fn check_export_blockers(context: &mut FileContext<'_>) {
    let mut string_starts = None;
    for blocker in &context.project_facts.export_blockers {
        let span = blocker.span.map(|span| context.resolve_span(span));
        let report =
            |cause: String| RawDiagnostic::new(Code::ExportBlocked, span, format!("the export aborts: {cause}"));
        let diagnostic = match &blocker.cause {
            BlockCause::InvalidFile => {
                report("it cannot read this file".to_owned()).with_note("correct the file's other diagnostics")
            }
            BlockCause::NotAFile(text) => report(format!("\"{text}\" is not a file")).with_note(
                "restore the file or correct the path; a directory or a template can go in a script, or in an array",
            ),
            BlockCause::Include { text, is_generated: true } => report(format!("\"{text}\" is not a file"))
                .with_note(format!("'{} fix --export' updates these entries", context.db.context().program)),
            BlockCause::Include { text, is_generated: false } => {
                let mut diagnostic = report(format!("\"{text}\" is not the plain path of a file"))
                    .with_note("`export.include` lists each file by its path from the root, without res://");
                diagnostic.fixes.extend(span.and_then(|span| build_include_fix(context, span, text)));
                diagnostic
            }
            BlockCause::RelativePath { text, target } => {
                report(format!("it does not find \"{text}\", which lacks res://"))
                    .with_note(format!("write \"{target}\""))
                    .with_safe_value(target.to_string())
            }
            BlockCause::PlayCall(text) => {
                let mut diagnostic = report(format!("it takes \"{text}\" after `play(` for a file, and there is none"))
                    .with_note("the export searches the script's text; a space after `play(` hides the call from it");
                let source = files::get_content(context.db, context.id).text();
                let string_starts = string_starts.get_or_insert_with(|| list_string_starts(source));
                // Inside a longer string, the space would change that string's value.
                if let Some(span) = span.filter(|span| string_starts.binary_search(&span.start).is_ok())
                    && !is_whole_file_path(text, &source[span.end as usize..])
                {
                    let edit = Edit { span: Span { start: span.start, end: span.start }, text: " ".to_owned() };
                    diagnostic.fixes.push(context.create_safe_fix("Add a space after `play(`", edit));
                }
                diagnostic
            }
        };
        context.report(diagnostic);
    }
}

fn list_string_starts(source: &str) -> Vec<u32> {
    loose::tokenize(source).filter(|&(token, _)| token == Token::String).map(|(_, span)| span.start).collect()
}

/// Whether the literal `text`, before `rest`, is a whole argument that names a file: then the file is what is wrong.
fn is_whole_file_path(text: &str, rest: &str) -> bool {
    text.starts_with(SCHEME) && has_extension(text) && rest.trim_start().starts_with([')', ','])
}

/// Replaces the entry `text` with the plain paths of the files that it stands for.
fn build_include_fix(context: &FileContext<'_>, span: Span, text: &str) -> Option<Fix> {
    let paths = export::expand_include_entry(context.db, text);
    let entries: Vec<_> = paths.iter().map(|path| quote_toml_string(path.as_str())).collect();
    let edit = Edit { span, text: entries.join(", ") };
    (!entries.is_empty()).then(|| context.create_safe_fix("List the files by their plain paths", edit))
}
