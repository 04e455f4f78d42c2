//! Computes the edits that make every reference follow a set of moves.

use std::cell::LazyCell;

use super::broken_imports;
use crate::base::path::{self, SCHEME};
use crate::base::{Edit, FileKind, Span};
use crate::change::SourceChange;
use crate::db::moves::{ComputedRepairs, Moves, Repair, Repairer, repair_computed_paths};
use crate::db::{Database, Db, FileId, files, paths};
use crate::formats::atlas::is_sheet_reference;
use crate::formats::loose;
use crate::formats::path_literal::{LiteralForm, Role};
use crate::formats::source::Body;
use crate::formats::text::normalize_line_breaks;

/// Returns a change that has the edits for `moves`, but moves nothing itself.
pub fn repair_references(db: &Database, moves: &Moves) -> SourceChange {
    let mut change = SourceChange { moved_files: moves.files.clone(), ..SourceChange::default() };
    if moves.is_empty() {
        return change;
    }
    let ids: Vec<_> = files::list_source_files(db).filter(|&id| files::get_file_table(db).is_present(id)).collect();
    db.context().progress.begin("repairing", ids.len());
    change.are_open_patterns_checked = true;
    let computed = repair_computed_paths(db, moves);
    for (id, span, reason) in &computed.unrepaired {
        change.unrepaired.push((files::get_path(db, *id).clone(), *span, reason.clone()));
    }
    for (id, span, reason) in &computed.unconfirmed {
        let location = files::locate_span(db, *id, (*span).into());
        change.warnings.push(crate::change::Failure {
            reason: format!("line {}: {reason}, although nothing spells it", location.line),
            path: location.file,
        });
    }
    for (&id, repair) in ids.iter().zip(db.map_in_parallel(&ids, |db, &id| repair_file(db, moves, &computed, id))) {
        let path = files::get_path(db, id);
        change.add_edits(path, repair.edits);
        change.unrepaired.extend(repair.unrepaired.into_iter().map(|(span, reason)| (path.clone(), span, reason)));
    }
    for (id, span, reason) in
        [broken_imports::broken_by(db, moves), broken_imports::plugins_lost_by(db, moves)].concat()
    {
        change.unrepaired.push((files::get_path(db, id).clone(), span, reason));
    }
    change
}

#[derive(Default)]
struct FileRepair {
    edits: Vec<Edit>,
    unrepaired: Vec<(Span, String)>,
}

fn repair_file(db: &dyn Db, moves: &Moves, computed: &ComputedRepairs, id: FileId) -> FileRepair {
    db.context().progress.advance(1);
    let mut repair = FileRepair::default();
    let is_data = files::get_kind(db, id) == FileKind::Data;
    if files::get_content(db, id).encoding().is_none() {
        let reason = "this file cannot be read, so none of its references were repaired";
        repair.unrepaired.push((Span::START, reason.to_owned()));
        return repair;
    }
    let repairer = Repairer::new(db, moves, id);
    let literals = paths::list_path_literals(db, id);
    let computed_edits = computed.edits.get(&id).map_or(&[][..], Vec::as_slice);
    for literal in literals.iter() {
        let is_operand = || computed.operand_spans.contains(&(id, files::resolve_span(db, id, literal.span)));
        match repairer.repair_literal(literal) {
            Repair::Unaffected => {}
            _ if !literal.text.starts_with(SCHEME) && is_operand() => {}
            Repair::Rewritten { edits, .. } => repair.edits.extend(edits),
            Repair::Impossible(reason) => repair.unrepaired.push((files::resolve_span(db, id, literal.span), reason)),
        }
    }
    if repairer.can_write() && !is_data {
        repair.edits.extend(repair_sidecar_texture(db, id, &repairer).into_iter().flatten());
        repair.edits.extend(repair_quoted_paths(&repairer, || {
            let written_literals = literals.iter().filter(|literal| literal.form != LiteralForm::Implicit);
            let literal_spans = written_literals.map(|literal| files::resolve_span(db, id, literal.span));
            literal_spans.chain(computed.origin_spans.get(&id).into_iter().flatten().copied()).collect()
        }));
    }
    repair.edits.extend_from_slice(computed_edits);
    repair
}

/// A sidecar's `texture` keeps naming its sheet, in the style that it had.
fn repair_sidecar_texture(db: &dyn Db, id: FileId, repairer: &Repairer<'_>) -> Option<Vec<Edit>> {
    let Body::Atlas(atlas) = files::get_body(db, id) else { return None };
    let (texture, span) = atlas.texture.as_ref()?;
    if !is_sheet_reference(texture, repairer.old_path.as_str())
        || is_sheet_reference(texture, repairer.new_path.as_str())
    {
        return None;
    }
    let sheet_path = FileKind::get_sheet_path(repairer.new_path.as_str())?;
    let value = if texture.starts_with(SCHEME) {
        format!("{SCHEME}{sheet_path}")
    } else if texture.trim_start_matches("./").contains('/') {
        sheet_path
    } else {
        path::file_name(&sheet_path).to_owned()
    };
    repairer.host.replace_value(files::resolve_span(db, id, *span), &value)
}

/// Repairs the quoted paths outside the literals, such as those in comments and docstrings.
fn repair_quoted_paths(repairer: &Repairer<'_>, list_literal_spans: impl Fn() -> Vec<Span>) -> Vec<Edit> {
    let text = repairer.host.text;
    let literal_spans = LazyCell::new(|| {
        let mut spans = list_literal_spans();
        spans.sort_unstable();
        spans
    });
    let tokens = LazyCell::new(|| loose::tokenize(&normalize_line_breaks(text)).collect::<Vec<_>>());
    let mut edits = Vec::new();
    for span in loose::find_quoted_paths(text) {
        let old_text = &text[span.range()];
        let Ok(Some(new_text)) = repairer.follow(old_text, Role::Weak) else { continue };
        let previous_spans =
            &literal_spans[..literal_spans.partition_point(|literal_span| literal_span.start <= span.start)];
        if previous_spans.last().is_some_and(|literal_span| literal_span.end > span.start) {
            continue;
        }
        let added_characters: Vec<_> = new_text.chars().filter(|&c| !old_text.contains(c)).collect();
        let is_encodable = added_characters.iter().all(|c| !c.is_control() && (c.is_ascii() || !repairer.host.lossy));
        // Outside a comment it is unknown which characters would need escaping.
        let may_need_escape = added_characters.iter().any(|c| matches!(c, '"' | '\'' | '{' | '}' | '%'));
        let is_in_comment = || {
            let token = tokens.get(tokens.partition_point(|(_, token_span)| token_span.end < span.end));
            matches!(token, Some((loose::Token::Comment, token_span)) if token_span.contains_span(span))
        };
        if is_encodable && (!may_need_escape || is_in_comment()) {
            edits.push(Edit { span, text: new_text });
        }
    }
    edits
}
