//! Path references that do not lead to a file of the expected kind.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use crate::base::{Applicability, Code, FileKind, Fix, Pattern, RawDiagnostic, ResPath, Span, path};
use crate::db::diagnostics::certain_paths::add_certain_fix;
use crate::db::diagnostics::context::FileContext;
use crate::db::diagnostics::hints::{Hint, collect_hints, compute_hint, format_move_command};
use crate::db::files::{self, Db, FileId, Shard, Status};
use crate::db::moves::{Repair, Repairer, detect_moves, load_import_state, repair_detected_moves};
use crate::db::paths::{self, NoMatch, PathReference, Target};
use crate::formats::path_literal::{LiteralForm, PathLiteral, Role};

pub fn check_references(context: &mut FileContext<'_>) {
    let (db, id, shard) = (context.db, context.id, context.shard);
    let checker = ReferenceChecker {
        db,
        id,
        hints: collect_hints(db, shard),
        unmatched_patterns: find_unmatched_patterns(db, shard),
        subdirectory_patterns: list_patterns_matching_subdirectories(db),
        replaced_paths: list_replaced_paths(db),
        literals: OnceCell::new(),
    };
    for reference in paths::get_path_references(db, id).iter().filter(|reference| reference.role != Role::Weak) {
        if let Some(diagnostic) = checker.check_reference(reference) {
            context.report(diagnostic);
        }
    }
}

/// Returns the file at `path`, or the diagnostic that a reference to it in `role` would get.
pub fn resolve_path_as(db: &dyn Db, path: &ResPath, role: Role) -> Result<FileId, RawDiagnostic> {
    let Some(id) = files::find_file(db, path.as_str()) else {
        return Err(report_missing_file(db, None, role, path, &compute_hint(db, path)));
    };
    check_kind(db, role, id, || None).map_or(Ok(id), Err)
}

/// Returns the patterns in `shard` that must match a file and do not, sorted.
#[salsa::tracked]
fn find_unmatched_patterns(db: &dyn Db, shard: Shard) -> Vec<Pattern> {
    let mut patterns = Vec::new();
    for reference in paths::resolve_path_references(db, shard).values().flat_map(|file| &file.references) {
        if let Target::Pattern(pattern, NoMatch::UnmatchedPattern | NoMatch::MissingFile) = &reference.target
            && paths::match_patterns(db)[pattern].is_empty()
        {
            patterns.push(pattern.clone());
        }
    }
    patterns.sort_unstable();
    patterns
}

/// Returns the paths in the middle of a chain of moves. Each exists, but its references mean the file that left it.
#[salsa::tracked]
fn list_replaced_paths(db: &dyn Db) -> BTreeSet<ResPath> {
    let has_broken_reference = |&shard: &Shard| {
        !paths::find_missing_paths(db, shard).required.is_empty() || !find_unmatched_patterns(db, shard).is_empty()
    };
    if !files::list_shards(db).iter().any(has_broken_reference) {
        return BTreeSet::new();
    }
    let moves = &detect_moves(db).moves;
    moves.files.keys().filter(|path| moves.has_destination(path.as_str())).cloned().collect()
}

/// Returns the patterns that match only files in subdirectories, sorted. Their files may have been moved there.
#[salsa::tracked]
fn list_patterns_matching_subdirectories(db: &dyn Db) -> Vec<Pattern> {
    let mut patterns = Vec::new();
    for pattern in paths::list_patterns(db) {
        let depth: usize = pattern.segments().iter().map(|segment| segment.matches('/').count()).sum();
        let is_deeper = |&id: &FileId| files::get_path(db, id).as_str().matches('/').count() > depth;
        let ids = &paths::match_patterns(db)[pattern];
        if !ids.is_empty() && ids.iter().all(is_deeper) && !detect_moves(db).moves.matching(db, pattern).is_empty() {
            patterns.push(pattern.clone());
        }
    }
    patterns
}

struct ReferenceChecker<'db> {
    db: &'db dyn Db,
    id: FileId,
    hints: &'db BTreeMap<ResPath, Hint>,
    unmatched_patterns: &'db [Pattern],
    subdirectory_patterns: &'db [Pattern],
    replaced_paths: &'db BTreeSet<ResPath>,
    literals: OnceCell<Cow<'db, [PathLiteral]>>,
}

impl ReferenceChecker<'_> {
    fn get_literal(&self, reference: &PathReference) -> Option<&PathLiteral> {
        self.literals.get_or_init(|| paths::list_path_literals(self.db, self.id)).get(reference.literal_index? as usize)
    }

    fn get_text<'a>(&'a self, reference: &'a PathReference) -> &'a str {
        match &reference.computed {
            Some(path) => &path.value.text,
            None => self.get_literal(reference).map_or("", |literal| &literal.text),
        }
    }

    fn resolve_span(&self, reference: &PathReference) -> Span {
        files::resolve_span(self.db, self.id, reference.span)
    }

    fn check_reference(&self, reference: &PathReference) -> Option<RawDiagnostic> {
        let db = self.db;
        match &reference.target {
            &Target::File(id) => {
                let path = files::get_path(db, id);
                if self.hints.contains_key(path) && files::get_status(db, id) == Status::Absent {
                    return self.check_missing_path(reference, path);
                }
                if self.replaced_paths.contains(path)
                    && reference.role != Role::Sheet
                    && !load_import_state(db).repaired_files.contains(files::get_path(db, self.id))
                {
                    return self.report_if_rewritten(reference, path);
                }
                let is_certain = reference.computed.as_ref().is_none_or(|path| path.value.is_constant());
                check_kind(db, reference.role, id, || Some(self.resolve_span(reference))).filter(|_| is_certain)
            }
            Target::Absent(path) => self.check_missing_path(reference, path),
            Target::Invalid(..) if !reference.must_resolve => None,
            Target::Invalid(error, intended_path) => {
                let text = self.get_text(reference).replace(Pattern::WILDCARD, "*");
                let mut diagnostic = RawDiagnostic::new(
                    Code::InvalidPath,
                    self.resolve_span(reference),
                    format!("path \"{text}\" {error}"),
                )
                .with_note("write res:// and the path from the project root, with /");
                if let Some(hint) = self.hints.get(intended_path) {
                    add_hint(&mut diagnostic, hint);
                }
                Some(diagnostic)
            }
            Target::Pattern(pattern, _) if self.subdirectory_patterns.binary_search(pattern).is_ok() => {
                self.report_if_rewritten(reference, pattern)
            }
            Target::Pattern(_, NoMatch::Allowed) => None,
            Target::Pattern(pattern, _) if self.unmatched_patterns.binary_search(pattern).is_err() => None,
            Target::Pattern(pattern, no_match) => self.report_unmatched_pattern(reference, pattern, *no_match),
        }
    }

    fn check_missing_path(&self, reference: &PathReference, path: &ResPath) -> Option<RawDiagnostic> {
        let hint = self.hints.get(path).filter(|_| reference.must_resolve)?;
        let mut diagnostic =
            report_missing_file(self.db, Some(self.resolve_span(reference)), reference.role, path, hint);
        if reference.role == Role::Scene
            && self.get_literal(reference).is_some_and(|literal| literal.form == LiteralForm::Implicit)
        {
            diagnostic.notes.clone_from(&hint.notes);
            diagnostic
                .notes
                .push("that is the default main scene; create it, or set `main_scene` under [project]".to_owned());
        }
        if let Some(literal) = self.get_literal(reference).filter(|literal| literal.form == LiteralForm::Whole) {
            add_certain_fix(self.db, &mut diagnostic, &literal.text, reference.role, path);
        }
        // A hint must not give a command that would leave this expression as it is.
        if let (Some(computed), Some(candidate)) = (&reference.computed, hint.candidates.first())
            && !computed
                .value
                .list_origins()
                .filter(|origin| origin.location.span.anchor == computed.value.sink.span.anchor)
                .any(|origin| computed.value.solve_for(origin, &candidate.to_string()).is_some())
        {
            diagnostic.notes = vec![format!("if \"{candidate}\" is meant, change this expression by hand")];
        }
        Some(self.explain_by_move(reference, path, diagnostic))
    }

    fn report_unmatched_pattern(
        &self,
        reference: &PathReference,
        pattern: &Pattern,
        no_match: NoMatch,
    ) -> Option<RawDiagnostic> {
        let (db, text, span) = (self.db, self.get_text(reference), self.resolve_span(reference));
        if !text.contains(Pattern::WILDCARD)
            && let Ok(path) = ResPath::parse(text)
            && (no_match == NoMatch::MissingFile || load_import_state(db).find_row(path.as_str()).is_some())
        {
            let diagnostic = report_missing_file(db, Some(span), reference.role, &path, &compute_hint(db, &path));
            return Some(self.explain_by_move(reference, &path, diagnostic));
        }
        let diagnostic = RawDiagnostic::new(
            Code::UnmatchedPattern,
            span,
            format!("no file matches the computed path \"{pattern}\""),
        )
        .with_note("check its directory, and the text around the parts that vary");
        Some(self.explain_by_move(reference, pattern, diagnostic))
    }

    /// Returns `moved-asset` for a reference that resolves, if `reimport` would repair it nevertheless.
    fn report_if_rewritten(&self, reference: &PathReference, old_path: &dyn Display) -> Option<RawDiagnostic> {
        let fallback = RawDiagnostic::new(Code::MissingAsset, self.resolve_span(reference), String::new());
        let diagnostic = self.explain_by_move(reference, old_path, fallback);
        (diagnostic.code == Code::MovedAsset).then_some(diagnostic)
    }

    /// Returns `moved-asset` if `reimport` would repair `reference`, and otherwise `diagnostic`.
    fn explain_by_move(
        &self,
        reference: &PathReference,
        old_path: &dyn Display,
        mut diagnostic: RawDiagnostic,
    ) -> RawDiagnostic {
        let (db, moves) = (self.db, &detect_moves(self.db).moves);
        let literal = self.get_literal(reference);
        if literal.is_none_or(|literal| literal.form != LiteralForm::Whole) {
            diagnostic.suggestions.clear();
        }
        if moves.is_empty() {
            return diagnostic;
        }
        let repair = match (literal, &reference.computed) {
            (Some(literal), _) => Repairer::new(db, moves, self.id).repair_literal(literal),
            (None, Some(path)) => repair_detected_moves(db).get_repair(&path.value),
            (None, None) => Repair::Unaffected,
        };
        match repair {
            Repair::Unaffected => {}
            Repair::Impossible(reason) => diagnostic.notes = vec![format!("{reason}; change it by hand")],
            Repair::Rewritten { edits, new_path } => {
                diagnostic = report_moved_asset(db, diagnostic.span, old_path, &new_path);
                if !edits.is_empty() {
                    let edits = [(files::get_path(db, self.id).clone(), edits)].into();
                    diagnostic.fixes.push(Fix {
                        title: format!("Change to \"{new_path}\""),
                        edits,
                        applicability: Applicability::Safe,
                    });
                }
            }
        }
        diagnostic
    }
}

pub(super) fn report_moved_asset(
    db: &dyn Db,
    span: Option<Span>,
    old_path: &dyn Display,
    new_path: &str,
) -> RawDiagnostic {
    let program = &db.context().program;
    let message = format!("references moved asset \"{old_path}\" (now at \"{new_path}\"); run '{program} reimport'");
    RawDiagnostic::new(Code::MovedAsset, span, message)
        .with_note("it repairs every reference; add --dry-run to see the changes first")
}

fn report_missing_file(db: &dyn Db, span: Option<Span>, role: Role, path: &ResPath, hint: &Hint) -> RawDiagnostic {
    let mut diagnostic = match role {
        Role::Script => RawDiagnostic::new(Code::MissingScript, span, format!("references missing script \"{path}\"")),
        _ => RawDiagnostic::new(Code::MissingAsset, span, format!("references missing asset \"{path}\"")),
    };
    add_hint(&mut diagnostic, hint);
    if role == Role::Sheet {
        let sheet_name = path::file_name(path.as_str());
        diagnostic.notes.push(format!("the engine looks for a sidecar's sheet beside it, as \"{sheet_name}\""));
    } else if diagnostic.notes.is_empty() {
        diagnostic.notes.push("restore the file, or correct or remove the reference".to_owned());
        diagnostic.notes.push(format!("if it was renamed, run {}", format_move_command(db, path, "NEW")));
    }
    diagnostic
}

fn add_hint(diagnostic: &mut RawDiagnostic, hint: &Hint) {
    diagnostic.notes.extend(hint.notes.iter().cloned());
    diagnostic.suggestions.extend(hint.candidates.iter().map(ResPath::to_string));
}

fn check_kind(db: &dyn Db, role: Role, id: FileId, get_span: impl FnOnce() -> Option<Span>) -> Option<RawDiagnostic> {
    let kind = files::get_kind(db, id);
    let expected_kind = role.get_expected_kind().filter(|&expected_kind| expected_kind != kind)?;
    let advice = match (expected_kind, kind) {
        (FileKind::Atlas, _) => "name the sheet's .atlas.json or .ptatlas file",
        (FileKind::Asset(_), FileKind::Atlas) => "a sidecar goes in `atlas`, together with a `frame`",
        (FileKind::Asset(_), FileKind::Data | FileKind::Other) => {
            "convert it: the engine draws png, and plays wav, ogg, mp3 and flac"
        }
        _ => "name another file",
    };
    let path = files::get_path(db, id);
    let message = format!("\"{path}\" is {}, but {} is needed here", kind.describe(), expected_kind.describe());
    Some(RawDiagnostic::new(Code::WrongAssetKind, get_span(), message).with_note(advice))
}
