//! Reads values of the types that a schema expects, and reports those of another type.

use super::value::Value;
use crate::base::{Code, Name, RawDiagnostic, Span};
use crate::formats::anchor::AnchorTable;
use crate::formats::path_literal::{PathLiteral, Role};

/// Collects a file's path literals and problems while its schema is read.
pub struct Reader {
    error_code: Code,
    pub path_literals: Vec<PathLiteral>,
    pub problems: Vec<RawDiagnostic>,
    pub anchors: AnchorTable,
}

impl Reader {
    /// Schema violations are reported with `error_code`.
    pub fn new(error_code: Code) -> Self {
        Self { error_code, path_literals: Vec::new(), problems: Vec::new(), anchors: AnchorTable::default() }
    }

    pub fn report_invalid(&mut self, span: Span, message: impl Into<String>, advice: impl Into<String>) {
        self.problems.push(RawDiagnostic::new(self.error_code, span, message).with_note(advice));
    }

    /// Reads `value` or reports that `subject` should have been `expected`.
    pub fn read_value<'a, V: Value<'a>, T>(
        &mut self,
        value: V,
        subject: &str,
        expected: &str,
        read: impl FnOnce(V) -> Option<T>,
    ) -> Option<T> {
        let result = read(value);
        if result.is_none() {
            self.report_invalid(
                value.span(),
                format!("`{subject}` must be {expected}"),
                format!("write {expected} here"),
            );
        }
        result
    }

    pub fn read_optional<'a, V: Value<'a>, T>(
        &mut self,
        table: V,
        key: &str,
        expected: &str,
        read: impl FnOnce(V) -> Option<T>,
    ) -> Option<(T, Span)> {
        let value = table.get(key)?;
        Some((self.read_value(value, key, expected, read)?, value.span()))
    }

    pub fn read_required<'a, V: Value<'a>, T>(
        &mut self,
        table: V,
        key: &str,
        expected: &str,
        read: impl FnOnce(V) -> Option<T>,
    ) -> Option<(T, Span)> {
        let result = self.read_optional(table, key, expected, read);
        if result.is_none() && table.get(key).is_none() {
            self.report_invalid(table.span(), format!("`{key}` is missing"), format!("add `{key}`, as {expected}"));
        }
        result
    }

    pub fn read_required_name<'a>(&mut self, table: impl Value<'a>, key: &str) -> Option<(Name, Span)> {
        self.read_required(table, key, "a string", |value| value.string().map(Name::from))
    }

    pub fn read_optional_name<'a>(&mut self, table: impl Value<'a>, key: &str) -> Option<(Name, Span)> {
        self.read_optional(table, key, "a string", |value| value.string().map(Name::from))
    }

    pub fn read_table<'a, V: Value<'a>>(&mut self, parent: V, key: &str) -> Option<V> {
        Some(self.read_optional(parent, key, "a table", |value| value.is_table().then_some(value))?.0)
    }

    pub fn read_tables<'a, V: Value<'a>>(&mut self, parent: V, key: &str) -> Vec<V> {
        let read = |value: V| value.items()?.map(|item| item.is_table().then_some(item)).collect();
        self.read_optional(parent, key, "an array of tables", read).unwrap_or_default().0
    }

    pub fn read_names<'a, V: Value<'a>>(&mut self, parent: V, key: &str) -> Vec<(Name, Span)> {
        let read = |value: V| value.items()?.map(|item| Some((item.string()?.into(), item.span()))).collect();
        self.read_optional(parent, key, "an array of strings", read).unwrap_or_default().0
    }

    pub fn check_format_version<'a>(&mut self, value: impl Value<'a>) {
        if value.integer() != Some(1) {
            let advice = "set it to 1; a file from a newer engine needs a newer pite-assets";
            self.report_invalid(value.span(), "unsupported `format_version`: only 1 is known", advice);
        }
    }

    pub fn add_path_literal(&mut self, span: Span, role: Role, text: &str) {
        self.path_literals.push(PathLiteral::whole(self.anchors.add_token(span), role, text));
    }

    /// Adds a path literal for each string in `value` that looks like a path, at any depth, keys included.
    pub fn collect_path_literals<'a, V: Value<'a>>(&mut self, value: V, role: Role) {
        if let Some(text) = value.string() {
            if let Some(role) = PathLiteral::infer_role(&text, role) {
                self.add_path_literal(value.span(), role, &text);
            }
        } else if let Some(items) = value.items() {
            for item in items {
                self.collect_path_literals(item, role);
            }
        } else if let Some(entries) = value.entries() {
            for entry in entries {
                if entry.key.starts_with(crate::base::path::SCHEME) {
                    self.add_path_literal(entry.key_span, role, &entry.key);
                }
                self.collect_path_literals(entry.value, role);
            }
        }
    }
}
