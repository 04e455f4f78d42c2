//! Reads a scene's TOML into its model.

use std::sync::Arc;

use super::model::{
    ArtValue, Attachment, Instance, MisspeltProp, Node, NodeDetails, NodeType, Override, PropOwner, Scene,
    SceneInterface,
};
use super::tree::{NodeLinks, link_nodes};
use crate::base::{Code, Name, RawDiagnostic, Span};
use crate::formats::document::{Reader, Toml, Value};
use crate::formats::engine::EXTENDED_TYPES;
use crate::formats::node_type::{ArtProp, NodeKind};
use crate::formats::path_literal::{PathLiteral, Role};

struct SceneReader<'a> {
    reader: &'a mut Reader,
    scene: Scene,
    nodes: Vec<Node>,
    art: Vec<ArtValue>,
}

pub fn read_scene(document: Toml<'_>, reader: &mut Reader) -> Scene {
    match document.get("format_version") {
        Some(version) => reader.check_format_version(version),
        None => reader.report_invalid(
            document.span(),
            "`format_version` is missing",
            "start the file with `format_version = 1`",
        ),
    }
    let node_tables = reader.read_tables(document, "node");
    let instance_tables = reader.read_tables(document, "instance");
    let scene = Scene {
        node_details: Vec::with_capacity(node_tables.len()),
        instances: Vec::with_capacity(instance_tables.len()),
        ..Scene::default()
    };
    let mut scene_reader = SceneReader { reader, scene, nodes: Vec::with_capacity(node_tables.len()), art: Vec::new() };
    let links: Vec<_> = node_tables.into_iter().map(|table| scene_reader.read_node(table)).collect();
    scene_reader.scene.node_literal_count = scene_reader.reader.path_literals.len();
    for table in instance_tables {
        scene_reader.read_instance(table);
    }
    let SceneReader { mut scene, nodes, art, .. } = scene_reader;
    scene.interface = Arc::new(SceneInterface::new(nodes, art));
    let root = reader.read_required_name(document, "root");
    link_nodes(&mut scene, root, &links, reader);
    scene
}

impl SceneReader<'_> {
    fn read_node(&mut self, table: Toml<'_>) -> NodeLinks {
        let (id, id_span) = self.reader.read_required_name(table, "id").unzip();
        let (mut kind, mut type_span) = (Some(NodeKind::Plain), None);
        let mut node_type = NodeType::Engine(NodeKind::Plain);
        if let Some((name, span)) = self.reader.read_required_name(table, "type") {
            kind = NodeKind::from_engine_type(&name);
            if EXTENDED_TYPES.contains(&&*name) {
                self.scene.extended_type_spans.push(self.reader.anchors.add_token(span));
            }
            node_type = kind.map_or_else(|| NodeType::Custom(Box::new(name)), NodeType::Engine);
            type_span = kind.is_none().then(|| self.reader.anchors.add_token(span));
        }
        self.reader.read_required(table, "name", "a string", Value::string);

        let art_start = self.art.len() as u32;
        for entry in self.reader.read_table(table, "props").and_then(Value::entries).into_iter().flatten() {
            let literal_count = self.reader.path_literals.len();
            let owner = PropOwner::Node(self.nodes.len());
            if let Some(art) = self.read_prop(&entry.key, entry.value, kind, owner) {
                self.art.push(art);
                self.scene.art_spans.push(self.reader.anchors.add_token(entry.value.span()));
            } else if kind != Some(NodeKind::Plain) {
                self.record_near_miss(&entry.key, entry.key_span, entry.value, owner);
            }
            if self.reader.path_literals.len() > literal_count && entry.value.string().is_none() {
                self.scene.nested_literals.push(literal_count..self.reader.path_literals.len());
            }
        }
        let (script, class_span) = self.read_attachment(table).unzip();
        let class_span = class_span.map(|span| self.reader.anchors.add_token(span));

        let art_range = art_start..self.art.len() as u32;
        self.nodes.push(Node { id: id.unwrap_or_default(), node_type, art_range, script });
        self.scene.node_details.push(NodeDetails { type_span, class_span, parent_index: None });
        NodeLinks { id_span, parent: self.reader.read_optional_name(table, "parent") }
    }

    /// Returns the attachment with the span of its class.
    fn read_attachment(&mut self, node: Toml<'_>) -> Option<(Box<Attachment>, Span)> {
        let table = self.reader.read_table(node, "script")?;
        let path = self.reader.read_required(table, "path", "a string", Value::string);
        let class = self.reader.read_required_name(table, "class");
        let (path, path_span) = path?;
        self.reader.add_path_literal(path_span, Role::Script, &path);
        let (class, class_span) = class?;
        Some((Box::new(Attachment { path: path.into(), class }), class_span))
    }

    fn read_instance(&mut self, table: Toml<'_>) {
        let path = self.reader.read_required_name(table, "scene");
        if let Some((path, span)) = &path {
            self.reader.add_path_literal(*span, Role::Instance, path);
        }
        let (scene_path, scene_span) = path.unwrap_or((Name::default(), table.span()));
        let (prefix, prefix_span) =
            self.reader.read_optional_name(table, "prefix").unwrap_or((Name::default(), scene_span));
        let mut overrides = Vec::new();
        for entry in self.reader.read_table(table, "overrides").and_then(Value::entries).into_iter().flatten() {
            let Some((node_id, prop)) =
                entry.key.split_once('.').filter(|(node_id, prop)| !node_id.is_empty() && !prop.is_empty())
            else {
                self.reader.problems.push(report_malformed_override(&entry.key, entry.key_span, entry.value));
                self.reader.collect_path_literals(entry.value, Role::Weak);
                continue;
            };
            let owner =
                PropOwner::Override { instance_index: self.scene.instances.len(), override_index: overrides.len() };
            let art = self.read_prop(prop, entry.value, None, owner);
            if art.is_none() {
                self.record_near_miss(prop, entry.key_span, entry.value, owner);
            }
            let anchors = &mut self.reader.anchors;
            let art = art.map(|art| (art, anchors.add_token(entry.value.span())));
            overrides.push(Override { node_id: node_id.into(), key_span: anchors.add_token(entry.key_span), art });
        }
        overrides.shrink_to_fit();
        let parent = self.reader.read_optional_name(table, "parent");
        let anchors = &mut self.reader.anchors;
        self.scene.instances.push(Instance {
            scene_path,
            scene_span: anchors.add_token(scene_span),
            prefix,
            prefix_span: anchors.add_token(prefix_span),
            parent: parent.map(|(id, span)| (id, anchors.add_token(span))),
            overrides,
        });
    }

    fn record_near_miss(&mut self, key: &str, key_span: Span, value: Toml<'_>, owner: PropOwner) {
        if let Some(prop) = value.string().and_then(|text| ArtProp::find_near_miss(key, &text)) {
            let key_span = self.reader.anchors.add_token(key_span);
            self.scene.misspelt_props.push(MisspeltProp { owner, key: key.into(), key_span, prop });
        }
    }

    /// Collects the prop's path literals. `kind` is `None` if another file defines the node's type.
    fn read_prop(&mut self, key: &str, value: Toml<'_>, kind: Option<NodeKind>, owner: PropOwner) -> Option<ArtValue> {
        let Some(prop) = ArtProp::parse(key) else {
            self.reader.collect_path_literals(value, Role::Prop);
            return None;
        };
        let text = value.string().unwrap_or_default();
        match kind.and_then(|kind| kind.get_prop_role(prop)) {
            Some(role) if !text.is_empty() => self.reader.add_path_literal(value.span(), role, &text),
            None if kind.is_none() && prop.is_path() && !text.is_empty() => {
                self.scene.untyped_literals.push((self.reader.path_literals.len(), owner, prop));
                let role = PathLiteral::infer_role(&text, Role::Prop).unwrap_or(Role::Weak);
                self.reader.add_path_literal(value.span(), role, &text);
            }
            // The name of a frame or an animation is never a path. On other nodes the prop is the game's own.
            _ if !prop.is_path() && matches!(kind, Some(NodeKind::Sprite | NodeKind::Animated)) => {}
            _ if !prop.is_path() && kind.is_none() && !text.is_empty() => {
                if let Some(role) = PathLiteral::infer_role(&text, Role::Prop) {
                    self.scene.untyped_literals.push((self.reader.path_literals.len(), owner, prop));
                    self.reader.add_path_literal(value.span(), role, &text);
                }
            }
            _ => self.reader.collect_path_literals(value, Role::Prop),
        }
        Some(match prop {
            ArtProp::Texture => ArtValue::Texture { is_set: !text.is_empty() },
            _ => ArtValue::Other(prop, text.into()),
        })
    }
}

fn report_malformed_override(key: &str, span: Span, value: Toml<'_>) -> RawDiagnostic {
    let prop = value.entries().and_then(|mut entries| entries.next()).map_or("prop".into(), |entry| entry.key);
    RawDiagnostic::new(Code::BadOverride, span, format!("override key \"{key}\" is not of the form \"node.prop\""))
        .with_note(format!("write the whole key in quotes, as in \"{}.{prop}\"", key.trim_matches('.')))
}
