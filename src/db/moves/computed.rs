//! Repairs computed paths, by editing the literals that they are built from.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::detect::detect_moves;
use super::map::Moves;
use super::repair::{Repair, Repairer, format_path};
use crate::base::{Edit, Pattern, Span, path};
use crate::db::files::{self, Db, FileId};
use crate::db::paths::{self, SpellingIndex, is_number};
use crate::db::python::{self, ComputedPath, ComputedText, FileSpan, ForwardSlicer, Origin, OriginSyntax};
use crate::formats::path_literal::Role;

#[derive(Default, PartialEq)]
pub struct ComputedRepairs {
    pub edits: BTreeMap<FileId, Vec<Edit>>,
    /// The locations that would break, each with the reason.
    pub unrepaired: Vec<(FileId, Span, String)>,
    /// The open patterns that matched a moved file whose name is spelt nowhere.
    pub unconfirmed: Vec<(FileId, Span, String)>,
    /// The literals that are only a part of a path, so that they must not be repaired as whole ones.
    pub operand_spans: FxHashSet<(FileId, Span)>,
    /// All literals that paths are built from.
    pub origin_spans: FxHashMap<FileId, Vec<Span>>,
    /// The new path or the reason for failure, by sink and text.
    results: FxHashMap<(FileSpan, Box<str>), Result<String, String>>,
}

impl ComputedRepairs {
    pub fn get_repair(&self, value: &ComputedText) -> Repair {
        match self.results.get(&(value.sink, value.text.clone())).cloned() {
            Some(Ok(new_path)) => Repair::Rewritten { edits: Vec::new(), new_path },
            Some(Err(reason)) => Repair::Impossible(reason),
            None => Repair::Unaffected,
        }
    }
}

/// Returns what `reimport` would do.
#[salsa::tracked]
pub fn repair_detected_moves(db: &dyn Db) -> ComputedRepairs {
    repair_computed_paths(db, &detect_moves(db).moves)
}

pub fn repair_computed_paths(db: &dyn Db, moves: &Moves) -> ComputedRepairs {
    let mut repairs = ComputedRepairs::default();
    if moves.is_empty() {
        return repairs;
    }
    let mut solver = Solver::new(db, moves);
    for index in 0..solver.goals.len() {
        solver.solve_goal(index);
    }
    for (origin, (_, edits)) in &solver.new_values {
        repairs.edits.entry(origin.location.file).or_default().extend(edits.iter().cloned());
    }
    for edits in repairs.edits.values_mut() {
        edits.sort();
    }
    for goal in &solver.goals {
        let value = &goal.path.value;
        for (file, span) in value.list_origins().map(|origin| locate(db, origin.location)) {
            repairs.origin_spans.entry(file).or_default().push(span);
            repairs.operand_spans.extend((value.segments.len() > 1).then_some((file, span)));
        }
        let result = match &goal.expected_text {
            Err(reason) => Err(reason.clone()),
            Ok(Some(text)) if **text == *value.text => continue,
            Ok(Some(text)) if solver.is_satisfied(goal) => Ok(format_path(text)),
            Ok(Some(text)) => {
                Err(format!("it is now \"{}\", which this expression cannot be rewritten to say", format_path(text)))
            }
            Ok(None) => continue,
        };
        // Which files of an open pattern the game loads is not known: see `check_open_paths`.
        if let Err(reason) = &result
            && (!is_open(goal.path) || goal.expected_text.is_ok())
        {
            let (file, span) = locate(db, value.host);
            repairs.unrepaired.push((file, span, reason.clone()));
        }
        repairs.results.insert((value.sink, value.text.clone()), result);
    }
    check_open_paths(&solver, &mut repairs);
    for locations in [&mut repairs.unrepaired, &mut repairs.unconfirmed] {
        locations.sort();
        locations.dedup_by_key(|&mut (file, span, _)| (file, span));
    }
    repairs
}

fn locate(db: &dyn Db, location: FileSpan) -> (FileId, Span) {
    (location.file, files::resolve_span(db, location.file, location.span))
}

fn is_open(path: &ComputedPath) -> bool {
    path.value.is_open() && path.role != Role::Opened
}

/// Reports each moved file that an open pattern formed from a text from which it no longer forms it.
fn check_open_paths(solver: &Solver<'_>, repairs: &mut ComputedRepairs) {
    let (db, mut losses) = (solver.db, Vec::new());
    for goal @ Goal { path, .. } in solver.goals.iter().filter(|goal| is_open(goal.path)) {
        // The whole pattern follows its directory.
        if matches!(&goal.expected_text, Ok(Some(text)) if **text != *path.value.text) && solver.is_satisfied(goal) {
            continue;
        }
        let to_pattern = |text: &str| paths::to_pattern(text, path.role, |_| false)?.ok();
        let Some((old_pattern, new_pattern)) = to_pattern(&path.value.text).zip(to_pattern(&solver.render_path(path)))
        else {
            continue;
        };
        // An unknown start stands for the file's directory, which only its own literal can follow.
        let skipped_count = usize::from(
            old_pattern.prefix().is_empty()
                && !path.value.text.starts_with(path::SCHEME)
                && old_pattern.segments()[1].contains('/'),
        );
        for (from, to) in solver.moves.matching(db, &old_pattern) {
            let old_parts = old_pattern.capture(from.as_str()).unwrap_or_default();
            let new_parts = new_pattern.capture(to.as_str());
            if new_parts.as_ref().is_none_or(|new_parts| new_parts[skipped_count..] != old_parts[skipped_count..]) {
                let is_changed = |&(index, part): &(usize, &str)| {
                    new_parts.as_ref().is_none_or(|new_parts| new_parts.get(index) != Some(&part))
                };
                let parts: Vec<_> = old_parts
                    .iter()
                    .copied()
                    .enumerate()
                    .skip(skipped_count)
                    .filter(is_changed)
                    .map(|(_, part)| part)
                    .collect();
                losses.push((path, format!("\"{from}\" is now \"{to}\""), old_pattern.clone(), parts));
            }
        }
    }
    let index = SpellingIndex::new(db, losses.iter().flat_map(|(.., parts)| parts).copied());
    for (path, change, pattern, parts) in losses {
        let (sink_file, sink_span) = locate(db, path.value.sink);
        let is_edited = |file: FileId, span: Span| {
            repairs
                .edits
                .get(&file)
                .is_some_and(|edits| edits.iter().any(|edit| edit.span.start < span.end && span.start < edit.span.end))
        };
        let spellings: Vec<_> = parts.iter().flat_map(|part| index.find_spellings(part)).collect();
        let is_repaired = spellings.iter().any(|spelling| is_edited(spelling.file, spelling.span));
        let remaining: Vec<_> = spellings.iter().filter(|spelling| !is_edited(spelling.file, spelling.span)).collect();
        let reason = format!("{change}, and the computed path \"{pattern}\" may form its old name");
        if parts.iter().all(|part| is_number(part)) || !remaining.is_empty() {
            repairs.unrepaired.extend(
                remaining.iter().map(|spelling| (spelling.file, spelling.span, format!("{reason} from this text"))),
            );
            repairs.unrepaired.push((sink_file, sink_span, reason));
        } else if !is_repaired {
            repairs.unconfirmed.push((sink_file, sink_span, reason));
        }
    }
}

struct Goal<'db> {
    path: &'db ComputedPath,
    /// `None` if the path names nothing, so that it may become any text.
    expected_text: Result<Option<String>, String>,
}

/// Finds a new value for each literal such that every path that is built from it reaches its goal.
struct Solver<'db> {
    db: &'db dyn Db,
    moves: &'db Moves,
    goals: Vec<Goal<'db>>,
    goal_indexes: FxHashMap<Origin, Vec<usize>>,
    new_values: FxHashMap<Origin, (String, Vec<Edit>)>,
    /// The literals that also feed a frame or animation name.
    name_origins: FxHashSet<FileSpan>,
    rejected_values: FxHashSet<Vec<(Origin, String)>>,
    slicer: ForwardSlicer<'db>,
}

fn is_same_path(text: &str, other: &str) -> bool {
    text == other || path::resolve(text, "").is_ok_and(|path| path::resolve(other, "").is_ok_and(|other| path == other))
}

impl<'db> Solver<'db> {
    fn new(db: &'db dyn Db, moves: &'db Moves) -> Self {
        let (mut goals, mut goal_indexes) = (Vec::new(), FxHashMap::<_, Vec<_>>::default());
        for path in python::collect_computed_paths(db) {
            let (value, repairer) = (&path.value, Repairer::new(db, moves, path.value.sink.file));
            let is_missing = || {
                !value.is_open()
                    && path.role.get_expected_kind().is_some()
                    && path::resolve(&value.text, "").is_ok_and(|path| files::find_file(db, &path).is_none())
            };
            let new_text = repairer.follow(&value.text, path.role);
            let expected_text = new_text.map(|text| text.or_else(|| (!is_missing()).then(|| value.text.to_string())));
            for origin in value.list_origins() {
                goal_indexes.entry(origin).or_default().push(goals.len());
            }
            goals.push(Goal { path, expected_text });
        }
        let names = python::collect_computed_names(db).0.iter();
        let name_origins = names.flat_map(|name| name.value.list_origins()).map(|origin| origin.location).collect();
        let (new_values, rejected_values) = Default::default();
        Self {
            db,
            moves,
            goals,
            goal_indexes,
            new_values,
            name_origins,
            rejected_values,
            slicer: ForwardSlicer::new(db),
        }
    }

    fn render_path(&self, path: &ComputedPath) -> String {
        let segments = path.value.segments.iter();
        segments
            .map(|segment| {
                segment
                    .origin()
                    .and_then(|origin| self.new_values.get(&origin))
                    .map_or(segment.as_str(), |(text, _)| text)
            })
            .collect()
    }

    fn is_satisfied(&self, goal: &Goal<'_>) -> bool {
        match &goal.expected_text {
            Ok(None) => true,
            Ok(Some(text)) => is_same_path(&self.render_path(goal.path), text),
            Err(_) => self.render_path(goal.path) == *goal.path.value.text,
        }
    }

    fn solve_goal(&mut self, index: usize) {
        let goal = &self.goals[index];
        let (value, Ok(Some(new_text)), false) =
            (&goal.path.value, goal.expected_text.clone(), self.is_satisfied(goal))
        else {
            return;
        };
        let list_solutions = |text: &str| -> Vec<(Origin, String)> {
            value.list_origins().filter_map(|origin| Some((origin, value.solve_for(origin, text)?))).collect()
        };
        let mut attempts: Vec<_> = list_solutions(&new_text).into_iter().map(|solution| vec![solution]).collect();
        // One literal may hold the directory, and another the file name.
        let ((old_directory, old_name), (new_directory, new_name)) = (path::split(&value.text), path::split(&new_text));
        for directory in list_solutions(&path::join(new_directory, old_name)) {
            let names = list_solutions(&path::join(old_directory, new_name)).into_iter();
            attempts.extend(names.filter(|name| name.0 != directory.0).map(|name| vec![directory.clone(), name]));
        }
        for attempt in attempts {
            if !self.rejected_values.contains(&attempt) {
                if self.try_values(&attempt) {
                    return;
                }
                self.rejected_values.insert(attempt);
            }
        }
    }

    /// Keeps `values` if they can be written, and break nothing else.
    fn try_values(&mut self, values: &[(Origin, String)]) -> bool {
        let mut added_origins = Vec::new();
        let mut is_valid = true;
        for (origin, text) in values {
            if let Some((known_text, _)) = self.new_values.get(origin) {
                is_valid &= known_text == text;
            } else if let Some(edits) =
                Repairer::new(self.db, self.moves, origin.location.file).replace_origin(*origin, text)
            {
                self.new_values.insert(*origin, (text.clone(), edits));
                added_origins.push(*origin);
            } else {
                is_valid = false;
            }
        }
        is_valid = is_valid
            && added_origins
                .iter()
                .flat_map(|origin| &self.goal_indexes[origin])
                .all(|&index| self.is_satisfied(&self.goals[index]))
            && added_origins.iter().all(|&origin| self.is_exclusive(origin));
        if !is_valid {
            self.new_values.retain(|origin, _| !added_origins.contains(origin));
        }
        is_valid
    }

    /// Whether the literal at `origin` means nothing to the game but a part of these paths.
    fn is_exclusive(&mut self, origin: Origin) -> bool {
        let values = self.goal_indexes[&origin].iter().map(|&index| &self.goals[index].path.value);
        let segment = values.clone().flat_map(|value| &value.segments).find(|segment| segment.origin() == Some(origin));
        let is_path = segment.is_some_and(|segment| segment.as_str().contains('/'));
        let is_template_text = matches!(origin.syntax, OriginSyntax::Python(segment) if segment.content.range().len() + 6 < segment.literal.range().len());
        let sinks = values.map(|value| value.sink).collect();
        !self.name_origins.contains(&origin.location)
            && !self.new_values[&origin].0.contains(Pattern::WILDCARD)
            && (is_path || is_template_text || self.slicer.flows_only_to(origin, &sinks))
    }
}
