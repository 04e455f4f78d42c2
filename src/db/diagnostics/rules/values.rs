//! Values that flow into a path or a name for which nothing exists.

use super::references::report_moved_asset;
use crate::base::path::SCHEME;
use crate::base::{Code, Label, Pattern, RawDiagnostic, ResPath};
use crate::db::diagnostics::context::FileContext;
use crate::db::diagnostics::hints::compute_hint;
use crate::db::diagnostics::likely_missing::LikelyMissing;
use crate::db::files;
use crate::db::moves::{Repair, repair_detected_moves};
use crate::db::python::OriginSyntax;

pub fn check_values(context: &mut FileContext<'_>) {
    let db = context.db;
    for LikelyMissing { origin, value, name_kind } in &context.project_facts.likely_missing {
        let (span, text) = (context.resolve_span(origin.location.span), value.text.replace(Pattern::WILDCARD, "*"));
        let mut diagnostic = match name_kind {
            Some(kind) => {
                let message = format!(
                    "this value forms the {} \"{text}\", which the node's atlas does not define",
                    kind.as_str()
                );
                RawDiagnostic::new(Code::LikelyMissing, span, message)
                    .with_note(format!("correct the value, or add the {} to the atlas", kind.as_str()))
            }
            None => {
                let path = if text.starts_with(SCHEME) { text } else { format!("{SCHEME}{text}") };
                let mut diagnostic = RawDiagnostic::new(
                    Code::LikelyMissing,
                    span,
                    format!("this value forms the path \"{path}\", which does not exist"),
                );
                if let Some(missing_path) = ResPath::parse(&path).ok().filter(|_| !value.is_open()) {
                    let hint = compute_hint(db, &missing_path);
                    diagnostic.notes = hint.notes;
                    let values =
                        hint.candidates.iter().filter_map(|candidate| value.solve_for(*origin, &candidate.to_string()));
                    diagnostic.suggestions.extend(values.filter(|_| {
                        matches!(origin.syntax, OriginSyntax::SceneProp) || is_whole_literal(origin.syntax)
                    }));
                }
                match repair_detected_moves(db).get_repair(value) {
                    Repair::Rewritten { new_path, .. } => report_moved_asset(db, Some(span), &path, &new_path),
                    Repair::Impossible(reason) => diagnostic.with_note(format!("{reason}; change it by hand")),
                    Repair::Unaffected => diagnostic.with_note("correct the value, or add the file"),
                }
            }
        };
        let message = format!("the {} is built here", name_kind.map_or("path", |kind| kind.as_str()));
        diagnostic.labels.push(Label { location: files::locate_span(db, value.sink.file, value.sink.span), message });
        context.report(diagnostic);
    }
}

fn is_whole_literal(syntax: OriginSyntax) -> bool {
    matches!(syntax, OriginSyntax::Python(segment) if segment.content.range().len() + 2 == segment.literal.range().len())
}
