//! The node names and props of a scene that only the value analysis needs.

use crate::base::{Code, Name, Span};
use crate::formats::document::{Toml, Value, parse_toml};

#[derive(Debug, Default, PartialEq)]
pub struct ScriptProps {
    /// In the order of the scene's nodes.
    pub node_names: Vec<Name>,
    pub props: Vec<ScriptProp>,
}

#[derive(Debug, PartialEq)]
pub struct ScriptProp {
    pub key: Name,
    /// The span of the value.
    pub span: Span,
    pub value: PropValue,
    /// The index of its node, or for an override that of its instance.
    pub owner_index: u32,
    pub overridden_node: Option<Name>,
}

#[derive(Debug, PartialEq)]
pub enum PropValue {
    Text(Name, Span),
    Integer(i64, Span),
    Array(Vec<PropValue>),
    Other,
}

impl ScriptProps {
    pub fn read(text: &str) -> Option<Self> {
        let document = parse_toml(text, Code::InvalidScene).ok()?;
        let list_tables = |key| (0..).zip(document.root().get(key).and_then(Value::items).into_iter().flatten());
        let mut output = Self::default();
        for (index, node) in list_tables("node") {
            output.node_names.push(node.get("name").and_then(Value::string).unwrap_or_default().into());
            for entry in node.get("props").and_then(Value::entries).into_iter().flatten() {
                output.add_prop(&entry.key, entry.value, index, None);
            }
        }
        for (index, instance) in list_tables("instance") {
            for entry in instance.get("overrides").and_then(Value::entries).into_iter().flatten() {
                if let Some((node_id, key)) = entry.key.split_once('.') {
                    output.add_prop(key, entry.value, index, Some(node_id.into()));
                }
            }
        }
        Some(output)
    }

    fn add_prop(&mut self, key: &str, value: Toml<'_>, owner_index: u32, overridden_node: Option<Name>) {
        let (span, value) = (value.span(), PropValue::read(value));
        self.props.push(ScriptProp { key: key.into(), span, value, owner_index, overridden_node });
    }
}

impl PropValue {
    fn read(value: Toml<'_>) -> Self {
        if let Some(text) = value.string() {
            Self::Text(text.into(), value.span())
        } else if let Some(number) = value.integer() {
            Self::Integer(number, value.span())
        } else {
            value.items().map_or(Self::Other, |items| Self::Array(items.map(Self::read).collect()))
        }
    }
}
