//! `plugins/<id>/plugin.toml`.

use super::document::{Reader, Toml};
use super::path_literal::Role;
use crate::base::Name;

#[derive(Debug, Default, PartialEq)]
pub struct Plugin {
    pub id: Option<Name>,
    /// Each node type that the plugin defines, with its base type.
    pub node_types: Vec<(Name, Name)>,
}

impl Plugin {
    pub(super) fn read(document: Toml<'_>, reader: &mut Reader) -> Self {
        reader.collect_path_literals(document, Role::Literal);
        let mut node_types = Vec::new();
        for node in reader.read_tables(document, "nodes") {
            let base_type = reader.read_optional_name(node, "inherits").unwrap_or_default().0;
            if let Some((name, _)) = reader.read_required_name(node, "type_name") {
                node_types.push((name, base_type));
            }
        }
        Self { id: reader.read_optional_name(document, "id").map(|(id, _)| id), node_types }
    }
}
