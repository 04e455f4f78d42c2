//! What must change in one string for it to name the same files after a set of moves.

use super::map::Moves;
use crate::base::path::{self, SCHEME};
use crate::base::{Edit, FileKind, Pattern, ResPath, Span};
use crate::db::files::{self, FileId, Status};
use crate::db::paths::{list_plain_paths, match_patterns, to_pattern};
use crate::db::python::{Origin, OriginSyntax};
use crate::db::{Db, config};
use crate::formats::data::{DataFormat, replace_data_string};
use crate::formats::literal::LiteralEditor;
use crate::formats::path_literal::{LiteralForm, PathLiteral, Role, has_extension};
use crate::formats::project_file;
use crate::formats::python::template::replace_placeholders;
use crate::formats::settings::get_literal_prefix;
use crate::formats::text::Encoding;

pub enum Repair {
    Unaffected,
    /// `new_path` is the new path or pattern, in full. There are no edits if they are all made elsewhere.
    Rewritten {
        edits: Vec<Edit>,
        new_path: String,
    },
    Impossible(String),
}

/// The new text of a string; `None` if it stays. The error says why no text would do.
type NewText = Result<Option<String>, String>;

/// Repairs the strings of one file.
pub struct Repairer<'a> {
    db: &'a dyn Db,
    moves: &'a Moves,
    id: FileId,
    pub host: LiteralEditor<'a>,
    pub old_path: ResPath,
    pub new_path: ResPath,
    /// Why the file must not be written.
    obstacle: Option<&'static str>,
}

/// Returns a path or pattern as messages show it.
pub(super) fn format_path(text: &str) -> String {
    format!("{SCHEME}{}", path::resolve(text, "").unwrap_or(text.into()).replace(Pattern::WILDCARD, "*"))
}

impl<'a> Repairer<'a> {
    pub fn new(db: &'a dyn Db, moves: &'a Moves, id: FileId) -> Self {
        let (path, content) = (files::get_path(db, id), files::get_content(db, id));
        let is_outside = files::get_file_table(db).status(id) == Status::Linked;
        let obstacle = match content.encoding() {
            _ if is_outside => Some("this file lies outside the project, behind a link"),
            Some(Encoding::Utf16) if files::get_kind(db, id) != FileKind::Data => Some("this file is saved as UTF-16"),
            _ => None,
        };
        let host = LiteralEditor::new(path.as_str(), content);
        let new_path = moves.get_host_path(db, path);
        Self { db, moves, id, host, old_path: moves.origin(path).clone(), new_path, obstacle }
    }

    pub fn can_write(&self) -> bool {
        self.obstacle.is_none()
    }

    pub fn repair_literal(&self, literal: &PathLiteral) -> Repair {
        let new_text = match self.follow(&literal.text, literal.role) {
            Ok(Some(new_text)) if *new_text != *literal.text => new_text,
            Ok(_) => return Repair::Unaffected,
            Err(reason) => return Repair::Impossible(reason),
        };
        let [_, base] = self.get_bases(literal.role);
        let new_path = format_path(&path::resolve(&new_text, &base).unwrap_or(new_text.as_str().into()));
        let span = files::resolve_span(self.db, self.id, literal.span);
        let edits = match literal.form {
            // The sidecar follows its sheet; no string does.
            _ if literal.role == Role::Sheet => Some(Vec::new()),
            LiteralForm::Implicit if literal.role == Role::Scene => {
                project_file::add_main_scene(self.host.text, &new_text)
            }
            // A path that was only sighted in a broken file is left to the sweep for quoted paths.
            LiteralForm::Implicit
                if span.range().is_empty() || files::get_kind(self.db, self.id) == FileKind::Atlas =>
            {
                return Repair::Unaffected;
            }
            LiteralForm::Whole if !literal.text.contains(Pattern::WILDCARD) => self.replace_string(span, &new_text),
            LiteralForm::Embedded => {
                let is_safe = |c: char| literal.text.contains(c) || c.is_ascii_alphanumeric() || "/._-".contains(c);
                new_text.chars().all(is_safe).then(|| vec![Edit { span, text: new_text.clone() }])
            }
            _ => None,
        };
        match (edits, self.obstacle) {
            (Some(edits), Some(obstacle)) if !edits.is_empty() => {
                Repair::Impossible(format!("it is now \"{new_path}\", but {obstacle}"))
            }
            (Some(edits), _) => Repair::Rewritten { edits, new_path },
            (None, _) => Repair::Impossible(format!(
                "it is now \"{new_path}\", which this expression cannot be rewritten to say"
            )),
        }
    }

    fn replace_string(&self, span: Span, value: &str) -> Option<Vec<Edit>> {
        let strings = files::get_data_strings(self.db, self.id);
        if strings.is_empty() {
            return self.host.replace_value(span, value);
        }
        let candidates = &strings[strings.partition_point(|string| string.span.start < span.start)..];
        let string = candidates.iter().find(|string| string.span == span)?;
        replace_data_string(DataFormat::from_path(self.host.path)?, self.host.text, string, value)
    }

    /// Returns the edits that give the segment at `origin`, which is in this file, a new value.
    pub fn replace_origin(&self, origin: Origin, value: &str) -> Option<Vec<Edit>> {
        let (anchored_span, span) = (origin.location.span, files::resolve_span(self.db, self.id, origin.location.span));
        let edits = match origin.syntax {
            OriginSyntax::Python(mut segment) => {
                let offset = span.start - anchored_span.relative.start;
                for span in [&mut segment.literal, &mut segment.content] {
                    *span = Span { start: span.start + offset, end: span.end + offset };
                }
                self.host.replace_segment(segment, value)
            }
            OriginSyntax::SceneProp | OriginSyntax::Data(_) => self.replace_string(span, value),
            OriginSyntax::Derived => None,
        };
        edits.filter(|_| self.can_write())
    }

    /// Returns the new value of a string, in the style of the old one.
    pub fn follow(&self, text: &str, role: Role) -> NewText {
        match text.strip_prefix(SCHEME) {
            Some(rest) => Ok(self.follow_from_root(rest, role, false)?.map(|new_text| [SCHEME, &new_text].concat())),
            None if role == Role::Instance || role.starts_at_main_scene() => Ok(self.follow_relative(text, role)),
            None if role.has_unknown_base() => self.follow_plain(text, role),
            None => self.follow_from_root(text, role, false),
        }
    }

    /// Whether a file or a directory was at `path` before the moves.
    fn had_entry(&self, path: &str) -> bool {
        let table = files::get_file_table(self.db);
        self.moves.file(self.db, path).is_some()
            || self.moves.starting_with(&format!("{path}/")).next().is_some()
            || (table.find_file(path).is_some() && !self.moves.has_destination(path))
            || table.has_directory(path)
    }

    fn follow_plain(&self, text: &str, role: Role) -> NewText {
        let normal_text = text.replace('\\', "/");
        for (base, path) in list_plain_paths(self.db, self.old_path.as_str(), &normal_text) {
            let known_path = match path.find([Pattern::WILDCARD, '*', '{', '%']).filter(|_| !self.had_entry(&path)) {
                Some(offset) => path::directory(&path[..offset]),
                None => &path,
            };
            if !self.had_entry(known_path) || known_path.is_empty() {
                continue;
            }
            let path = if normal_text.ends_with('/') { format!("{path}/") } else { path };
            let is_own_directory = !base.is_empty() && base == path::directory(self.old_path.as_str());
            let new_base = if is_own_directory { path::directory(self.new_path.as_str()) } else { base };
            let new_path = self.follow_from_root(&path, role, true)?;
            if new_path.is_none() && new_base == base {
                return Ok(None);
            }
            let mut new_text = path::make_relative(new_path.as_ref().unwrap_or(&path).trim_end_matches('/'), new_base);
            new_text.extend(normal_text.ends_with('/').then_some('/'));
            if text.contains('\\') && !text.contains('/') {
                new_text = new_text.replace('/', "\\");
            }
            return Ok(Some(new_text).filter(|new_text| *new_text != normal_text.trim_prefix("./")));
        }
        self.follow_suffix(&normal_text)
    }

    /// Follows a string that is only the end of a path, or starts with an unknown directory.
    fn follow_suffix(&self, text: &str) -> NewText {
        let suffix = text.trim_start_matches([Pattern::WILDCARD, '/']);
        if suffix.contains(Pattern::WILDCARD) || !self.db.context().importers.classify_path(suffix).is_resource() {
            return Ok(None);
        }
        let pattern = Pattern::new(&format!("\0/{suffix}"));
        let Some(&(from, _)) =
            self.moves.matching(self.db, &pattern).iter().find(|(_, to)| !pattern.matches(to.as_str()))
        else {
            return Ok(None);
        };
        let (head, to) = (&from.as_str()[..from.as_str().len() - suffix.len()], &self.moves.files[from]);
        match to.as_str().strip_prefix(head) {
            Some(new_suffix)
                if self.moves.matching(self.db, &pattern).len() == 1 && !self.has_remaining_match(&pattern) =>
            {
                Ok(Some([&text[..text.len() - suffix.len()], new_suffix].concat()))
            }
            _ => Err(format!("if this names \"{from}\", that is now \"{to}\"")),
        }
    }

    /// Follows a path from the root. `is_plain` if it was written without `res://`, and so may be no path at all.
    fn follow_from_root(&self, text: &str, role: Role, is_plain: bool) -> NewText {
        let Ok(path) = path::resolve(text, "") else { return Ok(None) };
        let is_glob = role == Role::Glob;
        let (template, doubled) = if is_glob {
            (get_literal_prefix(text).to_owned() + "\0", String::new())
        } else {
            replace_placeholders(text)
        };
        let is_template = !doubled.is_empty() && !self.moves.files.contains_key(&*path);
        let is_directory_string =
            role.get_expected_kind().is_none() && !has_extension(text) && !text.contains(Pattern::WILDCARD);
        let with_slash =
            |to: &str| if text.ends_with('/') && !to.is_empty() { format!("{to}/") } else { to.to_owned() };
        let escape = |to: &str| -> String {
            let to = if is_glob { &globset::escape(to) } else { to };
            to.chars().flat_map(|c| std::iter::repeat_n(c, 1 + usize::from(doubled.contains(c)))).collect()
        };
        let new_path = self.follow_file(&path).filter(|_| !is_template).map(|to| to.as_str().to_owned());
        let is_literal = !is_glob || get_literal_prefix(text) == text;
        if let Some(to) =
            new_path.or_else(|| self.moves.directory(&path).filter(|_| is_directory_string)).filter(|_| is_literal)
        {
            return Ok(Some(with_slash(&if is_glob { escape(&to) } else { to })));
        }
        if is_glob && let Some(result) = self.follow_alternatives(text) {
            return result;
        }
        let known_text = template.split(Pattern::WILDCARD).next().unwrap_or("");
        let Ok(directory) = path::resolve(path::directory(known_text), "") else { return Ok(None) };
        let replace_directory =
            |to: &str| Some(path::join(&escape(to), text.splitn(known_text.split('/').count(), '/').last()?));
        let has_moves = |path: &str| self.moves.starting_with(&format!("{path}/")).next().is_some();
        let pattern_role = if is_plain { role } else { role.max(Role::Literal) };
        let pattern = match (to_pattern(text, pattern_role, has_moves), self.moves.directory(&directory)) {
            (pattern, Some(to)) if is_glob || pattern.is_some() => return Ok(replace_directory(&to)),
            (Some(Ok(pattern)), None) if !is_glob => pattern,
            _ => return Ok(None),
        };
        let result = if is_directory_string && has_moves(&path) {
            self.follow_matches(&pattern, &path, true).map(|to| to.map(with_slash))
        } else {
            self.follow_matches(&pattern, &directory, false).map(|to| replace_directory(to?))
        };
        // A string that is only possibly a path is not worth stopping for.
        result.or_else(
            |reason| if role == Role::Weak && !text.contains(Pattern::WILDCARD) { Ok(None) } else { Err(reason) },
        )
    }

    /// Follows each alternative of a glob with one `{a,b}`; `None` if it has none, or none of them is affected.
    fn follow_alternatives(&self, glob: &str) -> Option<NewText> {
        let ((prefix, rest), mut is_changed) = (glob.split_once('{')?, false);
        let (alternatives, suffix) =
            rest.split_once('}').filter(|_| self.moves.directory(path::directory(prefix)).is_none())?;
        let mut new_globs = Vec::new();
        for alternative in alternatives.split(',') {
            let old_glob = [prefix, alternative, suffix].concat();
            let new_glob = self.follow_from_root(&old_glob, Role::Glob, false).ok()?;
            is_changed |= new_glob.is_some();
            new_globs.push(new_glob.unwrap_or(old_glob));
        }
        let new_alternatives: Option<Vec<_>> =
            new_globs.iter().map(|glob| glob.strip_prefix(prefix)?.strip_suffix(suffix)).collect();
        is_changed.then(|| match new_alternatives {
            _ if new_globs.iter().any(|glob| glob.contains([',', '{'])) => {
                Err("a path that this glob lists has moved".to_owned())
            }
            Some(alternatives) => Ok(Some(format!("{prefix}{{{}}}{suffix}", alternatives.join(",")))),
            None => Ok(Some(format!("{{{}}}", new_globs.join(",")))),
        })
    }

    fn follow_file(&self, path: &str) -> Option<ResPath> {
        let through_link =
            || self.moves.file(self.db, files::get_file_table(self.db).get_canonical_path(path)?.as_str());
        self.moves.file(self.db, path).or_else(through_link)
    }

    /// Returns the directory that a path in `role` without `res://` starts at, before and after the moves.
    fn get_bases(&self, role: Role) -> [String; 2] {
        let paths = if role == Role::Instance {
            [self.old_path.clone(), self.new_path.clone()]
        } else if role.starts_at_main_scene()
            && let Ok(main_scene) = ResPath::parse(&config::get_project_file(self.db).main_scene)
        {
            [main_scene.clone(), self.follow_file(main_scene.as_str()).unwrap_or(main_scene)]
        } else {
            return Default::default();
        };
        paths.map(|path| path::directory(path.as_str()).to_owned())
    }

    /// A relative path changes when either end moves.
    fn follow_relative(&self, text: &str, role: Role) -> Option<String> {
        let [old_base, new_base] = self.get_bases(role);
        let target = path::resolve(text, &old_base).ok()?;
        let target = self
            .follow_file(&target)
            .or_else(|| files::get_file_table(self.db).find_file(&target).map(|_| ResPath::new(&target)))?;
        (path::resolve(text, &new_base).ok().as_deref() != Some(target.as_str()))
            .then(|| path::make_relative(target.as_str(), &new_base))
    }

    /// Whether `pattern` matches a file that the moves do not touch.
    fn has_remaining_match(&self, pattern: &Pattern) -> bool {
        let known_ids = match_patterns(self.db).get(pattern).map(Vec::as_slice);
        let ids = known_ids.unwrap_or_else(|| files::get_file_table(self.db).list_with_prefix(pattern.prefix()));
        ids.iter().map(|&id| files::get_path(self.db, id)).any(|path| {
            pattern.matches(path.as_str())
                && !self.moves.files.contains_key(path)
                && !self.moves.has_destination(path.as_str())
        })
    }

    /// Returns the directory that all of a pattern's files went to from `directory`; `None` if it may stay as it is.
    fn follow_matches(
        &self,
        pattern: &Pattern,
        directory: &str,
        is_directory_string: bool,
    ) -> Result<Option<&'a str>, String> {
        let moved = self.moves.matching(self.db, pattern);
        let find_destination = |&(from, to): &(&'a ResPath, &'a ResPath)| {
            let head = to.as_str().strip_suffix(path::strip_directory(from.as_str(), directory)?)?;
            (head.is_empty() || head.ends_with('/')).then(|| head.trim_end_matches('/'))
        };
        // A directory string may also be where the game saves, so it follows only what amounts to a rename.
        let is_rename = |to: &str| {
            let ids = files::get_file_table(self.db).list_beneath(to);
            ids.len() == moved.len()
                && ids.iter().all(|&id| self.moves.has_destination(files::get_path(self.db, id).as_str()))
        };
        if let Some(to) = moved.first().and_then(find_destination)
            && moved.iter().all(|pair| find_destination(pair) == Some(to))
            && (!is_directory_string || is_rename(to))
            && !self.has_remaining_match(pattern)
            && !self.moves.has_lost_match(pattern)
        {
            return Ok(Some(to));
        }
        match moved.iter().find(|(_, to)| !pattern.matches(to.as_str())) {
            Some((from, to)) => Err(format!("\"{from}\" is now \"{to}\", which \"{pattern}\" does not match")),
            None => Ok(None),
        }
    }
}
