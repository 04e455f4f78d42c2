//! The values that flow into a path or a name for which nothing exists.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::path::{self, SCHEME};
use crate::base::{FileKind, Pattern};
use crate::db::files::{self, Db, FileId};
use crate::db::python::{self, ComputedText, FileSpan, Origin, OriginSyntax, Segment};
use crate::db::{names, paths};
use crate::formats::atlas::NameKind;
use crate::formats::path_literal::Role;

/// A missing combination of parts is reported if at least this share of the combinations exists.
const MIN_EXISTING_SHARE: f64 = 0.8;

#[derive(Clone, PartialEq)]
pub struct LikelyMissing {
    pub origin: Origin,
    pub value: ComputedText,
    /// `None` for a path.
    pub name_kind: Option<NameKind>,
}

struct Candidate<'db> {
    value: &'db ComputedText,
    name_kind: Option<NameKind>,
    exists: bool,
}

/// Returns the findings by the file in which the value is written.
#[salsa::tracked]
pub fn find_likely_missing(db: &dyn Db) -> BTreeMap<FileId, Vec<LikelyMissing>> {
    let mut candidates_by_sink: FxHashMap<FileSpan, Vec<Candidate<'_>>> = FxHashMap::default();
    for path in python::collect_computed_paths(db).iter().filter(|path| !path.value.is_constant()) {
        if let Some(exists) = check_path(db, &path.value, path.role) {
            candidates_by_sink.entry(path.value.sink).or_default().push(Candidate {
                value: &path.value,
                name_kind: None,
                exists,
            });
        }
    }
    for (name, exists) in &names::resolve_script_names(db).flowed_names {
        let candidate = Candidate { value: &name.value, name_kind: Some(name.kind), exists: *exists };
        candidates_by_sink.entry(name.value.sink).or_default().push(candidate);
    }
    let mut findings: BTreeMap<_, Vec<LikelyMissing>> = BTreeMap::new();
    for (sink, candidates) in &candidates_by_sink {
        let is_checked = |id| paths::compute_reachability(db).is_checked(db.context().checks_all, id);
        for finding in check_sink(candidates)
            .into_iter()
            .filter(|finding| is_checked(sink.file) && is_checked(finding.value.host.file))
        {
            findings.entry(finding.origin.location.file).or_default().push(finding);
        }
    }
    for findings in findings.values_mut() {
        findings.sort_by(|a, b| {
            (a.origin, &a.value.text, a.value.sink.span).cmp(&(b.origin, &b.value.text, b.value.sink.span))
        });
        findings.dedup_by(|a, b| (a.origin, &a.value.text) == (b.origin, &b.value.text));
    }
    findings
}

/// Returns whether a file exists for `value`; `None` if its absence would mean nothing here.
fn check_path(db: &dyn Db, value: &ComputedText, role: Role) -> Option<bool> {
    let text = &*value.text;
    let is_resource = db.context().importers.classify_path(text).is_resource();
    if role.get_expected_kind().is_none() && !(is_resource && text.starts_with(SCHEME) && role != Role::Opened) {
        return None;
    }
    // A literal that is a whole path has its own diagnostic.
    if value.find_whole_literal().is_some() && text.starts_with(SCHEME) && is_resource {
        return None;
    }
    if files::get_scan_limits(db).has_limit_in(path::directory(&path::resolve(text, "").ok()?)) && value.is_open() {
        return None;
    }
    if let Some(pattern) = paths::to_pattern(text, role, |directory| files::has_directory(db, directory)) {
        return paths::match_patterns(db).get(&pattern.ok()?).map(|ids| !ids.is_empty());
    }
    Some(
        files::find_file(db, &path::resolve(text, "").ok()?)
            .is_some_and(|id| files::get_kind(db, id) != FileKind::Settings),
    )
}

fn list_flowed_parts(value: &ComputedText) -> impl DoubleEndedIterator<Item = (Origin, &str)> {
    value.segments.iter().filter_map(|segment| match segment {
        Segment::Known { text, origin: Some(origin), is_flowed: true } => Some((*origin, text.as_str())),
        _ => None,
    })
}

fn check_sink(candidates: &[Candidate<'_>]) -> Vec<LikelyMissing> {
    if candidates.iter().all(|candidate| candidate.exists) {
        return Vec::new();
    }
    let existing = candidates.iter().filter(|candidate| candidate.exists);
    let existing_parts: FxHashSet<_> =
        existing.clone().flat_map(|candidate| list_flowed_parts(candidate.value)).collect();
    let existing_texts: FxHashSet<_> = existing.map(|candidate| &candidate.value.text).collect();
    let all_texts: FxHashSet<_> = candidates
        .iter()
        .map(|candidate| &candidate.value.text)
        .filter(|text| !text.contains(Pattern::WILDCARD))
        .collect();
    let is_mostly_complete = all_texts.iter().filter(|text| existing_texts.contains(*text)).count() as f64
        >= MIN_EXISTING_SHARE * all_texts.len() as f64;
    // For each data file, how many more of its strings resolve than do not.
    let mut margins: FxHashMap<FileId, isize> = FxHashMap::default();
    for part in candidates.iter().flat_map(|candidate| list_flowed_parts(candidate.value)).collect::<FxHashSet<_>>() {
        *margins.entry(part.0.location.file).or_default() += if existing_parts.contains(&part) { 1 } else { -1 };
    }

    let (mut findings, mut reported_parts) = (Vec::new(), FxHashSet::default());
    let mut missing: Vec<_> =
        candidates.iter().filter(|candidate| !candidate.exists && candidate.value.is_checked).collect();
    missing.sort_by_key(|candidate| (candidate.value.is_open(), &candidate.value.text));
    for &Candidate { value, name_kind, .. } in missing {
        let parts: Vec<_> = list_flowed_parts(value).collect();
        if parts.iter().any(|(_, text)| text.is_empty()) || existing_texts.contains(&value.text) {
            continue;
        }
        let has_language_tag = parts.iter().any(|(_, text)| is_language_tag(text));
        let part = match parts.iter().rfind(|part| !existing_parts.contains(part)) {
            Some(part) if reported_parts.insert(*part) => part,
            None if parts.len() > 1 && !value.is_open() && (is_mostly_complete || has_language_tag) => {
                parts.iter().rfind(|(_, text)| !is_language_tag(text)).unwrap_or(&parts[0])
            }
            _ => continue,
        };
        let origin = part.0;
        if !matches!(origin.syntax, OriginSyntax::Data(_)) || margins[&origin.location.file] > 0 {
            findings.push(LikelyMissing { origin, value: value.clone(), name_kind });
        }
    }
    findings
}

/// Whether `text` is a common language code, with or without a region.
fn is_language_tag(text: &str) -> bool {
    const LANGUAGES: &str = "ar cs da de el en es fi fr he hu id it ja ko nl no pl pt ro ru sv th tr uk vi zh";
    let (language, region) = text.split_once(['-', '_']).unwrap_or((text, ""));
    LANGUAGES.split(' ').any(|known| known == language) && region.len() <= 4
}
