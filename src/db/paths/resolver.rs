//! Resolves a file's path literals and imports to files and patterns.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::literals::list_path_literals;
use super::named_texts::{list_other_matches, list_text_paths};
use super::plain::list_plain_paths;
use super::reference::{FileReferences, NoMatch, PathReference, Target};
use crate::base::path::{self, PathError, SCHEME};
use crate::base::{FileKind, Pattern, ResPath, names};
use crate::db::config;
use crate::db::files::{self, Db, FileId, PerFile, Shard, UnscannedEntry};
use crate::db::python::{self, ComputedPath};
use crate::formats::anchor::AnchoredSpan;
use crate::formats::path_literal::{PathLiteral, Role, has_extension};
use crate::formats::python::template::replace_placeholders;
use crate::formats::source::Body;
use crate::formats::text::INVALID_BYTE_PLACEHOLDER;

const WILDCARD: &str = "\0";

pub fn get_path_references(db: &dyn Db, id: FileId) -> &[PathReference] {
    files::get_file_result(db, id, resolve_path_references).map_or(&[], |file| &file.references)
}

#[salsa::tracked(no_eq)]
pub fn resolve_path_references(db: &dyn Db, shard: Shard) -> PerFile<FileReferences> {
    let hosted_paths = python::list_hosted_paths(db, shard);
    PerFile::compute(db, shard, |id| {
        let host_path = files::get_path(db, id).as_str();
        let mut resolver = Resolver { db, host_path, base_path: host_path, output: FileReferences::default() };
        let Some(facts) = files::get_facts(db, id) else { return resolver.output };
        let literals = list_path_literals(db, id);
        resolver.output.references.reserve_exact(literals.len());
        let paths: Vec<_> = literals.iter().map(|literal| literal.text.strip_prefix(SCHEME).unwrap_or("")).collect();
        for (index, initial_id) in files::get_initial_ids(db, &paths).into_iter().enumerate() {
            resolver.add_literal(index as u32, &literals[index], initial_id, facts.has_invalid_bytes);
        }
        let hosted_paths = &hosted_paths[hosted_paths.partition_point(|path| path.value.host.file < id)..];
        resolver.add_computed_paths(
            &hosted_paths[..hosted_paths.partition_point(|path| path.value.host.file == id)],
            &literals,
        );
        if let Body::Script(script) = &facts.body
            && let Some(imports) = python::get_imports(db, id)
        {
            for &(import_index, module) in &imports.files {
                resolver.add_use(script.imports[import_index].span, Target::File(module));
            }
            if script.has_computed_import {
                resolver.add_use(AnchoredSpan::default(), Target::Pattern(Pattern::new("\0.py"), NoMatch::Allowed));
            }
            resolver.output.unscanned_paths.extend(imports.unscanned_paths.iter().cloned());
            resolver.add_named_texts();
        }
        resolver.output
    })
}

/// Returns the pattern that `text` stands for if it names no file: it has wildcards or placeholders,
/// or is a prefix of longer paths.
pub fn to_pattern(
    text: &str,
    role: Role,
    is_directory: impl FnOnce(&str) -> bool,
) -> Option<Result<Pattern, PathError>> {
    let mut pattern_text = replace_placeholders(text).0;
    let is_plain = role.has_unknown_base() && !text.starts_with(SCHEME);
    // A plain string may be passed to `glob`.
    if is_plain && let (Some(start), Some(end)) = (pattern_text.find(['?', '[']), pattern_text.rfind(['?', ']'])) {
        pattern_text.replace_range(start..=end.max(start), WILDCARD);
    }
    let may_be_prefix = matches!(role, Role::Weak | Role::Literal) && !has_extension(&pattern_text);
    if pattern_text.contains(WILDCARD) {
        if may_be_prefix {
            pattern_text.push_str(WILDCARD);
        }
    } else if role.get_expected_kind().is_some() {
        return None;
    } else if path::resolve(text, "").is_ok_and(|path| is_directory(&path)) {
        pattern_text = if text.ends_with('/') { text.to_owned() } else { format!("{text}/") };
    } else if !may_be_prefix || is_plain {
        return None;
    } else if !pattern_text.ends_with('/') {
        pattern_text.push_str(WILDCARD);
    }
    Some(Pattern::from_path(&pattern_text))
}

/// It runs on every reference, and without an early exit it compiles to vector instructions.
fn has_placeholder_character(text: &str) -> bool {
    text.bytes().fold(false, |is_found, byte| is_found | matches!(byte, b'\0' | b'{' | b'%' | b'*' | b'$'))
}

/// Whether it is a diagnostic if a path in `role`, which names a file of `kind`, does not resolve.
fn must_resolve(role: Role, kind: FileKind) -> bool {
    match role {
        Role::Weak | Role::Opened => false,
        Role::Literal => kind.is_resource(),
        _ => true,
    }
}

struct Resolver<'a> {
    db: &'a dyn Db,
    host_path: &'a str,
    /// The file whose directory a plain path may start from.
    base_path: &'a str,
    output: FileReferences,
}

impl<'a> Resolver<'a> {
    /// Adds a reference that has no literal of its own, and is never an error.
    fn add_use(&mut self, span: AnchoredSpan, target: Target) {
        let reference =
            PathReference { span, literal_index: None, computed: None, role: Role::Weak, must_resolve: false, target };
        self.output.references.push(reference);
    }

    fn add_literal(&mut self, index: u32, literal: &PathLiteral, initial_id: Option<FileId>, has_invalid_bytes: bool) {
        let text = &*literal.text;
        let Some((target, must_resolve)) = self.resolve_text(text, literal, initial_id) else { return };
        // An undecodable byte may be any character of a file's name.
        if has_invalid_bytes
            && text.contains(INVALID_BYTE_PLACEHOLDER)
            && let Ok(pattern) = Pattern::from_path(&text.replace(INVALID_BYTE_PLACEHOLDER, WILDCARD))
        {
            self.add_use(literal.span, Target::Pattern(pattern, NoMatch::Allowed));
        }
        let (span, role) = (literal.span, literal.role);
        self.output.references.push(PathReference {
            span,
            literal_index: Some(index),
            computed: None,
            role,
            must_resolve,
            target,
        });
    }

    fn add_computed_paths(&mut self, paths: &[Arc<ComputedPath>], literals: &[PathLiteral]) {
        let mut literal_references = FxHashMap::default();
        for (index, reference) in self.output.references.iter().enumerate().filter(|_| !paths.is_empty()) {
            if let Some(literal_index) = reference.literal_index {
                literal_references.insert((reference.span, &*literals[literal_index as usize].text), index);
            }
        }
        for path in paths {
            let (value, span) = (&path.value, path.value.host.span);
            self.base_path = files::get_path(self.db, value.sink.file).as_str();
            let first_index = self.output.references.len();
            let Some((mut target, must_resolve)) =
                self.resolve_text(&value.text, &PathLiteral::implicit(span, path.role, ""), None)
            else {
                continue;
            };
            for reference in &mut self.output.references[first_index..] {
                reference.computed = Some(Arc::clone(path));
            }
            // What is missing for a value that flows here is only likely to be an error.
            if let (Target::Pattern(_, no_match), false) = (&mut target, value.is_constant()) {
                *no_match = NoMatch::Allowed;
            }
            let (computed, must_resolve) = (Some(Arc::clone(path)), must_resolve && value.is_constant());
            let mut reference =
                PathReference { span, literal_index: None, computed, role: path.role, must_resolve, target };
            match literal_references.get(&(span, &*value.text)).map(|&index| &mut self.output.references[index]) {
                // The sink says more about a literal than the literal alone does.
                Some(known) if value.is_constant() && path.role > known.role => {
                    (reference.literal_index, reference.computed) = (known.literal_index, None);
                    *known = reference;
                }
                Some(_) if path.role != Role::Frames => {}
                _ => self.output.references.push(reference),
            }
        }
    }

    /// Adds the paths in the text files of no known type that the script names.
    fn add_named_texts(&mut self) {
        let (db, mut visited_files) = (self.db, FxHashSet::default());
        let mut index = 0;
        while let Some(&PathReference { span, ref target, .. }) = self.output.references.get(index) {
            index += 1;
            let ids = match target {
                Target::File(id) if files::get_kind(db, *id) == FileKind::Other => vec![*id],
                Target::Pattern(pattern, _)
                    if !pattern.prefix().is_empty()
                        && db.context().importers.classify_path(pattern.suffix()) == FileKind::Other =>
                {
                    list_other_matches(db, (), pattern.clone()).clone()
                }
                _ => continue,
            };
            for id in ids.into_iter().filter(|&id| visited_files.insert(id)) {
                self.base_path = files::get_path(db, id).as_str();
                for text in list_text_paths(db, (), id) {
                    if let Some((target, _)) =
                        self.resolve_text(text, &PathLiteral::implicit(span, Role::Weak, ""), None)
                    {
                        self.add_use(span, target);
                    }
                }
            }
        }
    }

    /// Resolves a path without `res://` from every directory that it may start from, or else as the end of a path.
    fn resolve_plain_path(&mut self, text: &str, literal: &PathLiteral) -> Option<(Target, bool)> {
        let (db, text) = (self.db, &*text.replace('\\', "/"));
        let (mut targets, mut absent_target) = (Vec::new(), None);
        let is_pattern = has_placeholder_character(text) || text.contains(['?', '[']);
        for (base, path) in list_plain_paths(db, self.base_path, text) {
            if !base.is_empty() && text.starts_with(Pattern::WILDCARD) {
                continue;
            }
            match self.resolve_path(
                &path,
                if text.ends_with('/') { [&path, "/"].concat() } else { path.clone() }.as_str(),
                literal,
                None,
            ) {
                Some((Target::File(id), _)) if !is_pattern && files::find_file(db, &path).is_none() => {
                    absent_target = Some(Target::File(id))
                }
                Some((target @ Target::Absent(_), _)) => _ = absent_target.get_or_insert(target),
                Some((target, _)) => targets.push(target),
                None => {}
            }
        }
        let suffix = text.trim_start_matches(['.', '/']);
        if (targets.is_empty() || is_pattern)
            && db.context().importers.classify_path(text).is_resource()
            && !text.starts_with(Pattern::WILDCARD)
            && let Some(Ok(pattern)) = to_pattern(&format!("{WILDCARD}/{suffix}"), Role::Weak, |_| false)
            && literal.role == Role::Weak
        {
            self.add_use(literal.span, Target::Pattern(pattern, NoMatch::Allowed));
        }
        let mut targets = targets.into_iter();
        let target = targets.next().or(absent_target)?;
        targets.for_each(|target| self.add_use(literal.span, target));
        Some((target, false))
    }

    /// Returns the target, and whether it must resolve. `initial_id` is the file at exactly this path, if known.
    fn resolve_text(
        &mut self,
        text: &str,
        literal: &PathLiteral,
        initial_id: Option<FileId>,
    ) -> Option<(Target, bool)> {
        let role = literal.role;
        if matches!(role, Role::Glob | Role::Recorded) {
            return None;
        }
        if role.has_unknown_base() && !text.starts_with(SCHEME) {
            return self.resolve_plain_path(text, literal);
        }
        let base = match role {
            Role::Instance => path::directory(self.host_path),
            _ if role.starts_at_main_scene() => config::get_prop_base(self.db, text),
            _ => "",
        };
        match path::resolve(text, base) {
            Ok(path) => self.resolve_path(&path, text, literal, initial_id),
            Err(error) => self.resolve_invalid_path(text, literal, error),
        }
    }

    /// `path` is the normal form of `text`.
    fn resolve_path(
        &mut self,
        path: &str,
        text: &str,
        literal: &PathLiteral,
        initial_id: Option<FileId>,
    ) -> Option<(Target, bool)> {
        let (db, role) = (self.db, literal.role);
        let is_plain = role.has_unknown_base() && !text.starts_with(SCHEME);
        let has_wildcards = !matches!(role, Role::Sheet | Role::Instance | Role::Scene | Role::Script)
            && (has_placeholder_character(text) || (is_plain && text.contains(['?', '['])));
        let is_file_path = !has_wildcards && !text.ends_with('/');
        let initial_id = initial_id.or_else(|| files::get_initial_id(db, path));
        let kind = initial_id.map_or_else(|| db.context().importers.classify_path(path), |id| files::get_kind(db, id));
        let must_resolve = must_resolve(literal.role, kind);
        // The common case records no dependency, which keeps the shard's list of dependencies short.
        if let Some(id) = initial_id.filter(|_| is_file_path && !kind.is_untyped()) {
            return Some((Target::File(id), must_resolve));
        }
        let limits = files::get_scan_limits(db);
        if !path.contains(WILDCARD)
            && (limits.skips_file(path) || (kind == FileKind::Other && limits.skips_directory(path)))
        {
            self.output.unscanned_paths.push(ResPath::new(path));
        }
        if !text.ends_with('/')
            && let Some(id) = files::find_file(db, path)
        {
            return Some((Target::File(id), must_resolve));
        }
        if (!is_file_path || kind == FileKind::Other)
            && let Some(pattern) = to_pattern(text, role, |directory| files::has_directory(db, directory))
        {
            return Some((self.resolve_pattern(pattern.ok()?, text, literal, has_wildcards)?, false));
        }
        Some((Target::Absent(ResPath::new(path)), must_resolve))
    }

    fn resolve_invalid_path(&mut self, text: &str, literal: &PathLiteral, error: PathError) -> Option<(Target, bool)> {
        let normalized = text.replace('\\', "/");
        let is_outside_root = |segment: &&str| matches!(*segment, "" | "..") || segment.ends_with(':');
        let segments: Vec<_> = normalized.split('/').skip_while(is_outside_root).collect();
        let intended_path = ResPath::parse(&segments.join("/")).ok()?;
        let is_regex = literal.role == Role::Literal && text.contains(['(', '*', '^', '$', '[']);
        let kind = self.db.context().importers.classify_path(intended_path.as_str());
        if must_resolve(literal.role, kind) && !is_regex {
            return Some((Target::Invalid(error, intended_path), true));
        }
        if error != PathError::Backslash || intended_path.as_str() == text {
            return None;
        }
        self.resolve_text(intended_path.as_str(), &PathLiteral::whole(literal.span, Role::Weak, ""), None)
    }

    fn resolve_pattern(
        &mut self,
        mut pattern: Pattern,
        text: &str,
        literal: &PathLiteral,
        has_wildcards: bool,
    ) -> Option<Target> {
        let suffix_kind = self.db.context().importers.classify_path(pattern.suffix());
        let mut no_match = match literal.role {
            _ if !has_wildcards => NoMatch::Allowed,
            Role::Weak if path::strip_directory(self.host_path, names::VENDOR).is_some() => return None,
            Role::Weak | Role::Opened => NoMatch::Allowed,
            // It may name files that the game creates, or be a sentence that starts with a path.
            Role::Literal
                if !suffix_kind.is_resource()
                    && (has_extension(pattern.suffix()) || path::file_name(text).contains(' ')) =>
            {
                NoMatch::Allowed
            }
            _ if FileKind::from_source_path(self.host_path) == Some(FileKind::Script) => NoMatch::UnmatchedPattern,
            _ => NoMatch::MissingFile,
        };
        let directory = ResPath::new(path::directory(pattern.prefix()));
        if files::get_scan_limits(self.db).skips_directory(directory.as_str()) {
            let entry = files::get_unscanned_entry(self.db, directory.as_str());
            if let Some(UnscannedEntry::Directory { canonical_path, .. }) = entry {
                if let Some(canonical_path) = canonical_path {
                    let rest = pattern.segments().join(WILDCARD).split_off(directory.as_str().len() + 1);
                    pattern = Pattern::new(&path::join(canonical_path.as_str(), &rest));
                }
                no_match = NoMatch::Allowed;
            }
            self.output.unscanned_paths.push(directory);
        }
        if self.add_linked_matches(&pattern, literal.span) {
            no_match = NoMatch::Allowed;
        }
        Some(Target::Pattern(pattern, no_match))
    }

    /// Adds what `pattern` can reach through the links beneath its prefix, and returns whether there is any.
    fn add_linked_matches(&mut self, pattern: &Pattern, span: AnchoredSpan) -> bool {
        let (db, reference_count) = (self.db, self.output.references.len());
        for link in files::get_scan_limits(db).list_links(pattern.prefix()) {
            self.output.unscanned_paths.push(link.clone());
            if let Some(UnscannedEntry::Directory { canonical_path, .. }) =
                files::get_unscanned_entry(db, link.as_str())
            {
                let directory = canonical_path.as_ref().unwrap_or(link).as_str();
                let file_name = [WILDCARD, path::file_name(pattern.suffix())].concat();
                self.add_use(span, Target::Pattern(Pattern::new(&path::join(directory, &file_name)), NoMatch::Allowed));
            } else if let Some(id) = files::find_file(db, link.as_str()).filter(|_| pattern.matches(link.as_str())) {
                self.add_use(span, Target::File(id));
            }
        }
        self.output.references.len() > reference_count
    }
}
