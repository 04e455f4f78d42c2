//! `pite-check.toml`.

use globset::{Glob, GlobBuilder, GlobSet};

use super::comments::report_unknown_code;
use super::document::{Reader, Toml, Value};
use super::engine::EngineVersion;
use super::path_literal::Role;
use crate::base::path::{self, SCHEME};
use crate::base::{Code, RawDiagnostic, Severity};

const SETTING_KEYS: [&str; 5] = ["keep", "exclude", "roots", "engine", "rules"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub keep: Globs,
    pub exclude: Globs,
    pub engine: Option<EngineVersion>,
    /// The severity of each configured code. `None` disables the code.
    rules: Vec<(Code, Option<Severity>)>,
}

#[derive(Clone, Debug, Default)]
pub struct Globs {
    globs: Vec<Glob>,
    set: GlobSet,
}

impl PartialEq for Globs {
    fn eq(&self, other: &Self) -> bool {
        self.globs == other.globs
    }
}

impl Globs {
    pub fn is_empty(&self) -> bool {
        self.globs.is_empty()
    }

    pub fn matches(&self, path: &str) -> bool {
        !self.is_empty() && self.set.is_match(path)
    }

    /// Returns the literal prefix of each glob.
    pub fn prefixes(&self) -> impl Iterator<Item = &str> {
        self.globs.iter().map(|glob| get_literal_prefix(glob.glob()))
    }

    /// Whether `path` or a directory above it matches.
    pub fn matches_self_or_ancestor(&self, path: &str) -> bool {
        !self.is_empty() && path::self_and_ancestors(path).any(|path| self.set.is_match(path))
    }

    fn read(document: Toml<'_>, key: &str, reader: &mut Reader) -> Self {
        let mut globs = Vec::new();
        for (text, span) in reader.read_names(document, key) {
            let glob_text = text.trim_start_matches(SCHEME).trim_start_matches("./").trim_matches('/');
            // A whole directory is matched as itself, so that the scan need not enter it.
            let glob_text = glob_text.strip_suffix("/**").unwrap_or(glob_text);
            match GlobBuilder::new(glob_text).literal_separator(true).backslash_escape(false).build() {
                Ok(_) if glob_text.contains('\\') => {
                    reader.report_invalid(span, "a glob holds a backslash", "separate directories with /")
                }
                Ok(glob) => {
                    globs.push(glob);
                    reader.add_path_literal(span, Role::Glob, &text);
                }
                Err(error) => reader.report_invalid(
                    span,
                    format!("not a glob: {}", error.kind()),
                    "use *, **, ?, [a-z] and {a,b}",
                ),
            }
        }
        let set = GlobSet::new(&globs).unwrap_or_else(|error| {
            reader.report_invalid(
                document.span(),
                format!("cannot use `{key}`: {error}"),
                "use fewer or simpler globs",
            );
            GlobSet::empty()
        });
        Self { globs, set }
    }
}

pub fn get_literal_prefix(glob: &str) -> &str {
    glob.split(['*', '?', '[', '{']).next().unwrap_or(glob)
}

impl Settings {
    /// Returns `None` if `code` is turned off, and `default_severity` if it has no rule.
    pub fn get_severity(&self, code: Code, default_severity: Severity) -> Option<Severity> {
        let rule = self.rules.iter().find(|&&(rule_code, _)| rule_code == code);
        rule.map_or(Some(default_severity), |&(_, severity)| severity)
    }

    pub(super) fn read(document: Toml<'_>, reader: &mut Reader) -> Self {
        for entry in document.entries().into_iter().flatten().filter(|entry| !SETTING_KEYS.contains(&&*entry.key)) {
            let problem =
                RawDiagnostic::new(Code::InvalidProject, entry.key_span, format!("unknown setting \"{}\"", entry.key));
            reader.problems.push(
                problem
                    .with_note(format!("the settings are {}", SETTING_KEYS.join(", ")))
                    .with_suggestion(&entry.key, SETTING_KEYS),
            );
        }
        for (root, span) in reader.read_names(document, "roots") {
            reader.add_path_literal(span, Role::Scene, &root);
        }
        let mut rules = Vec::new();
        for rule in reader.read_table(document, "rules").and_then(Value::entries).into_iter().flatten() {
            let read_severity = |value: Toml<'_>| match &*value.string()? {
                "off" => Some(None),
                "warning" => Some(Some(Severity::Warning)),
                "error" => Some(Some(Severity::Error)),
                _ => None,
            };
            match Code::parse(&rule.key) {
                Some(code) => {
                    let severity =
                        reader.read_value(rule.value, &rule.key, "\"off\", \"warning\" or \"error\"", read_severity);
                    rules.extend(severity.map(|severity| (code, severity)));
                }
                None => reader.problems.push(report_unknown_code(Code::InvalidProject, rule.key_span, &rule.key)),
            }
        }
        let versions = EngineVersion::ALL.map(|version| format!("\"{version}\"")).join(", ");
        let read_version = |value: Toml<'_>| EngineVersion::parse(&value.string()?);
        let engine = reader.read_optional(document, "engine", &format!("one of {versions}"), read_version).unzip().0;
        let (keep, exclude) = (Globs::read(document, "keep", reader), Globs::read(document, "exclude", reader));
        Self { keep, exclude, engine, rules }
    }
}
