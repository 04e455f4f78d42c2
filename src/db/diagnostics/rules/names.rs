//! Unknown and unused frames and animations.

use crate::base::{Code, RawDiagnostic, ResPath, Span, format_quoted_list};
use crate::db::diagnostics::context::FileContext;
use crate::db::names::{self, NameError, NameMatcher, NameReference};
use crate::db::{files, interfaces};
use crate::formats::atlas::{AtlasFrames, NameKind};
use crate::formats::source::Body;

const MAX_LISTED_NAMES: usize = 50;

pub fn check_names(context: &mut FileContext<'_>) {
    let project_facts = context.project_facts;
    for reference in names::get_local_name_references(context.db, context.id).iter().chain(&project_facts.invalid_names)
    {
        if let Some(diagnostic) = reference.error.and_then(|error| report_name_error(context, reference, error)) {
            context.report(diagnostic);
        }
    }
    if let Body::Atlas(atlas) = &context.facts.body
        && let Some(frames) = &atlas.frames
    {
        for &(kind, index) in &project_facts.unused_names {
            let code = if kind == NameKind::Frame { Code::UnusedFrame } else { Code::UnusedAnimation };
            let message = format!("{} \"{}\" is never referenced", kind.as_str(), frames.names(kind)[index]);
            let diagnostic = RawDiagnostic::new(code, context.resolve_span(atlas.get_name_span(kind, index)), message);
            context.report(diagnostic.with_note("use it, or remove it from the atlas"));
        }
    }
}

fn report_name_error(context: &FileContext<'_>, reference: &NameReference, error: NameError) -> Option<RawDiagnostic> {
    let (db, kind, NameMatcher::Exact(name)) = (context.db, reference.kind, &reference.name) else { return None };
    let span = files::list_occurrences(db, context.id, reference.span)[0];
    let NameError::UndefinedIn(atlas) = error else {
        let message =
            format!("sets the {} \"{name}\", but no node that attaches this class has an atlas", kind.as_str());
        return Some(
            RawDiagnostic::new(get_unknown_name_code(kind), span, message).with_note("give the node an `atlas`"),
        );
    };
    let frames = interfaces::get_atlas_frames(db, atlas)?;
    let mut diagnostic = report_unknown_name(Some(span), kind, name, files::get_path(db, atlas), frames);
    if !reference.is_explicit {
        diagnostic.suggestions.clear();
    }
    Some(diagnostic)
}

pub fn report_unknown_name(
    span: Option<Span>,
    kind: NameKind,
    name: &str,
    atlas_path: &ResPath,
    frames: &AtlasFrames,
) -> RawDiagnostic {
    let nearest_names = frames.find_nearest_names(kind, name, MAX_LISTED_NAMES);
    let mut sorted_names = nearest_names.clone();
    sorted_names.sort_unstable();
    let list = if sorted_names.is_empty() {
        "none".to_owned()
    } else {
        format_quoted_list(sorted_names, frames.names(kind).len())
    };
    let message = format!("atlas \"{atlas_path}\" has no {} \"{name}\"; it has {list}", kind.as_str());
    RawDiagnostic::new(get_unknown_name_code(kind), span, message)
        .with_note(format!("correct the name, or add the {} to the atlas", kind.as_str()))
        .with_suggestion(name, nearest_names)
}

fn get_unknown_name_code(kind: NameKind) -> Code {
    if kind == NameKind::Frame { Code::UnknownFrame } else { Code::UnknownAnimation }
}
