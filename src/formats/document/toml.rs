//! TOML values, from the flat tree.

use std::borrow::Cow;

use toml::de::{DeTable, DeValue};

use super::toml_tree::{Kind, Tree};
use super::value::{Entry, Value, report_syntax_error};
use crate::base::{Code, RawDiagnostic, Span};

pub fn parse_toml(text: &str, error_code: Code) -> Result<Tree<'_>, RawDiagnostic> {
    let tree = Tree::build(text);
    if !tree.is_known_valid()
        && let Err(error) = DeTable::parse(text)
    {
        return Err(report_syntax_error(error_code, error.span().unwrap_or(0..0).into(), "TOML", error.message()));
    }
    Ok(tree)
}

pub fn decode_toml_string(literal: &str) -> Option<String> {
    Some(DeValue::parse(literal).ok()?.get_ref().as_str()?.to_owned())
}

#[derive(Clone, Copy)]
pub struct Toml<'a> {
    tree: &'a Tree<'a>,
    index: u32,
}

impl Tree<'_> {
    pub fn root(&self) -> Toml<'_> {
        Toml { tree: self, index: 0 }
    }
}

impl<'a> Toml<'a> {
    fn kind(self) -> Kind {
        self.tree.node(self.index).kind
    }

    fn text(self) -> &'a str {
        self.tree.text(self.tree.node(self.index).text)
    }

    fn children(self) -> impl ExactSizeIterator<Item = Self> {
        self.tree.children(self.index).map(move |index| Self { index, ..self })
    }
}

impl<'a> Value<'a> for Toml<'a> {
    fn span(self) -> Span {
        self.tree.node(self.index).span
    }

    fn string(self) -> Option<Cow<'a, str>> {
        (self.kind() == Kind::String).then(|| Cow::Borrowed(self.text()))
    }

    fn integer(self) -> Option<i64> {
        let Kind::Integer { radix } = self.kind() else { return None };
        i64::from_str_radix(self.text(), radix.into()).ok()
    }

    fn number(self) -> Option<f64> {
        if self.kind() == Kind::Float { self.text().parse().ok() } else { self.integer().map(|integer| integer as f64) }
    }

    fn boolean(self) -> Option<bool> {
        if let Kind::Boolean(value) = self.kind() { Some(value) } else { None }
    }

    fn items(self) -> Option<impl ExactSizeIterator<Item = Self>> {
        matches!(self.kind(), Kind::Array | Kind::ArrayOfTables).then(|| self.children())
    }

    fn entries(self) -> Option<impl Iterator<Item = Entry<'a, Self>>> {
        let entry = move |value: Self| {
            let key = self.tree.node(value.index).key;
            Entry { key: Cow::Borrowed(self.tree.text(key.text)), key_span: key.span, value }
        };
        self.is_table().then(|| self.children().map(entry))
    }

    fn is_table(self) -> bool {
        matches!(self.kind(), Kind::Table | Kind::DottedTable | Kind::InlineTable)
    }

    fn get(self, key: &str) -> Option<Self> {
        Some(Self { index: self.is_table().then(|| self.tree.find_child(self.index, key))??, ..self })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_equal_values(actual: Toml<'_>, expected: &DeValue<'_>) {
        match expected {
            DeValue::Table(table) => {
                assert_eq!(actual.entries().unwrap().count(), table.len());
                for (key, value) in table.iter() {
                    assert_equal_values(actual.get(key.get_ref()).unwrap(), value.get_ref());
                }
            }
            DeValue::Array(array) => {
                assert_eq!(actual.items().unwrap().len(), array.len());
                for (actual, expected) in actual.items().unwrap().zip(array.iter()) {
                    assert_equal_values(actual, expected.get_ref());
                }
            }
            _ => {
                assert_eq!((actual.string().as_deref(), actual.boolean()), (expected.as_str(), expected.as_bool()));
                assert_eq!(actual.kind() == Kind::Float, expected.is_float());
                assert_eq!(
                    actual.integer(),
                    expected.as_integer().map(|number| i64::from_str_radix(number.as_str(), number.radix()).unwrap())
                );
            }
        }
    }

    #[test]
    fn tree_matches_toml_crate() {
        const KEYS: [&str; 9] = ["a", "b", "c", "'a'", "\"\\u0062\"", "a.b", "a . c", "b.c.a", "c.d"];
        const VALUES: [&str; 24] = [
            "0",
            "01",
            "1.",
            "0.50",
            "1.2.3",
            "1e3",
            "\"x y\"",
            "\"\"\"x\"\"\"",
            "\"\u{7f}\"",
            "\"x",
            "1",
            "0x1_0",
            "1.5",
            "true",
            "'x'",
            "\"\\n\"",
            "'''\ny'''",
            "[]",
            "[1, [2, { a.b = 3, c = 4 }],\n]",
            "{}",
            "{ a = 1, a = 2 }",
            "{ a = {}, a.b = 1 }",
            "2020-13-45",
            "[1 2]",
        ];
        let (mut rng, mut valid_count) = (fastrand::Rng::with_seed(3), 0);
        for _ in 0..30_000 {
            let filler_keys: String =
                (0..if rng.usize(..8) == 0 { 40 } else { 0 }).map(|index| format!("k{index} = 1\n")).collect();
            let generate_line = |_| match (rng.usize(..4), KEYS[rng.usize(..KEYS.len())]) {
                (0, key) => format!("[{key}]\n"),
                (1, key) => format!("[[{key}]] # note\r\n{filler_keys}"),
                (_, key) => format!("{key} = {}\n", VALUES[rng.usize(..VALUES.len())]),
            };
            let text: String = (0..5).map(generate_line).collect();
            match (parse_toml(&text, Code::InvalidScene), DeTable::parse(&text)) {
                (Ok(actual), Ok(expected)) => {
                    assert_equal_values(actual.root(), &DeValue::Table(expected.into_inner()))
                }
                (actual, expected) => {
                    assert!(actual.is_err() && expected.is_err(), "{text}");
                    continue;
                }
            }
            valid_count += 1;
        }
        assert!(valid_count > 2000, "{valid_count}");
    }
}
