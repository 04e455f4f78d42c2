//! Connects objects to scenes: the nodes that attach a class, their props, and `get_node`.

use super::evaluator::Evaluator;
use super::program::{Line, Node};
use super::search::find_files_with_word;
use super::value::{Env, Flow, Identity, Instance, Value, Values, mark_as_unchecked};
use crate::base::{FileKind, Name, Pattern};
use crate::db::config;
use crate::db::files::{self, FileId};
use crate::db::interfaces;
use crate::db::python::computed::{FileSpan, NodeId, OriginSyntax, TargetNodes};
use crate::db::python::search_path::find_attached_nodes;
use crate::db::scenes::find_instanced_scene;
use crate::formats::scene::{PropValue, Scene};
use crate::formats::source::Body;

impl<'db> Evaluator<'db> {
    fn get_scene(&self, id: FileId) -> Option<&'db Scene> {
        if let Body::Scene(scene) = files::get_body(self.db, id) { Some(scene) } else { None }
    }

    /// Returns the nodes that attach exactly `class`, from its own script or from one that imports it.
    pub fn list_attached_nodes(&mut self, class: Line<'db>) -> Vec<NodeId> {
        let mut nodes = Vec::new();
        for &(script, node) in find_attached_nodes(self.db, class.name()) {
            let is_class = |value: &Value<'db>| matches!(value, Value::Class(other) if *other == class);
            if script == class.file()
                || (self.is_imported(class.file())
                    && self.evaluate_attached_class(script, class.name()).iter().any(is_class))
            {
                nodes.push(node);
            }
        }
        nodes
    }

    fn evaluate_attached_class(&mut self, script: FileId, name: &str) -> Values<'db> {
        let variable = super::evaluator::Variable { file: script, scope: None, name: name.into() };
        super::value::to_operand(self.evaluate_variable(&variable, &None))
    }

    pub fn list_instance_nodes(&mut self, instance: &Instance<'db>) -> Vec<NodeId> {
        match instance.identity {
            Identity::Attached(node) => vec![node],
            Identity::Constructed(..) => Vec::new(),
            Identity::Any => self
                .list_descendants(instance.class)
                .into_iter()
                .flat_map(|class| self.list_attached_nodes(class))
                .collect(),
        }
    }

    /// Returns the scene nodes that `objects` are, if all of them are certain.
    pub fn find_target_nodes(&mut self, objects: &[Value<'db>]) -> TargetNodes {
        let mut nodes = Vec::new();
        for object in objects {
            match object {
                Value::None => {}
                Value::EngineNode(node) => nodes.push(*node),
                Value::Instance(instance) => {
                    nodes.extend(Some(self.list_instance_nodes(instance)).filter(|nodes| !nodes.is_empty())?)
                }
                _ => return None,
            }
        }
        nodes.sort_unstable();
        nodes.dedup();
        (!nodes.is_empty()).then(|| nodes.into())
    }

    /// Evaluates `call`, whose argument is a path of node names from `origin`.
    pub fn get_scene_nodes(&mut self, origin: &Value<'db>, call: Node<'db>, env: &Env<'db>) -> Values<'db> {
        let (Some(origins), Some(argument)) =
            (self.find_target_nodes(std::slice::from_ref(origin)), call.find_argument(0, &["path"]))
        else {
            return vec![Value::Unknown];
        };
        let paths = self.evaluate_operand(argument, env);
        let mut nodes = Vec::new();
        for path in self.format_pieces(paths) {
            let path = path.to_text();
            for &origin in origins.iter() {
                match self.follow_node_path(origin, &path) {
                    Some(targets) if self.spend_steps(1) => nodes.extend(targets),
                    _ => return vec![Value::Unknown],
                }
            }
        }
        nodes.sort_unstable();
        nodes.dedup();
        if nodes.is_empty() {
            vec![Value::Unknown]
        } else {
            nodes.into_iter().flat_map(|node| self.evaluate_scene_node(node)).collect()
        }
    }

    /// Returns `None` if the path leaves the scene, or may lead to a node that the game creates.
    fn follow_node_path(&mut self, origin: NodeId, path: &str) -> Option<Vec<NodeId>> {
        if path.starts_with(['/', Pattern::WILDCARD]) {
            return None;
        }
        let mut nodes = vec![origin];
        for name in path.split('/').filter(|name| !matches!(*name, "" | ".")) {
            for node in std::mem::take(&mut nodes) {
                if name == ".." {
                    nodes.push(NodeId {
                        index: self.get_scene(node.scene)?.node_details[node.index as usize].parent_index?,
                        ..node
                    });
                } else {
                    nodes.extend(Some(self.find_children(node, name)?).filter(|children| !children.is_empty())?);
                }
            }
        }
        Some(nodes)
    }

    fn find_children(&mut self, parent: NodeId, name: &str) -> Option<Vec<NodeId>> {
        let scene = self.get_scene(parent.scene)?;
        let mut children = Vec::new();
        for (index, details) in (0..).zip(&scene.node_details) {
            if details.parent_index == Some(parent.index) {
                children.push(NodeId { index, ..parent });
            }
        }
        for instance in &scene.instances {
            let parent_index = instance
                .parent
                .as_ref()
                .map_or(scene.root_index, |(id, _)| Some(scene.interface.find_node(id)? as u32));
            if parent_index == Some(parent.index) {
                let instanced_scene = find_instanced_scene(self.db, parent.scene, instance)?;
                children.push(NodeId { scene: instanced_scene, index: self.get_scene(instanced_scene)?.root_index? });
            }
        }
        let pattern = name.contains(Pattern::WILDCARD).then(|| Pattern::new(name));
        children.retain(|child| {
            let child_name = files::get_script_props(self.db, child.scene)
                .and_then(|props| props.node_names.get(child.index as usize));
            child_name.is_some_and(|child_name| {
                pattern.as_ref().map_or(child_name == name, |pattern| pattern.matches(child_name))
            })
        });
        // The engine takes the first node of a name.
        children.truncate(if pattern.is_some() { children.len() } else { 1 });
        self.spend_steps(scene.node_details.len()).then_some(children)
    }

    fn evaluate_scene_node(&mut self, node: NodeId) -> Values<'db> {
        let attachment =
            self.get_scene(node.scene).and_then(|scene| scene.interface.nodes[node.index as usize].script.as_ref());
        let Some(attachment) = attachment else { return vec![Value::EngineNode(node)] };
        let Some(script) = config::find_prop_source(self.db, &attachment.path, FileKind::Script) else {
            return vec![Value::Unknown];
        };
        let to_instance = |class| match class {
            Value::Class(class) => Value::Instance(Instance { class, identity: Identity::Attached(node) }),
            _ => Value::Unknown,
        };
        self.evaluate_attached_class(script, &attachment.class).into_iter().map(to_instance).collect()
    }

    /// Returns the values that scenes give to the prop `name` of the nodes that `instance` may be.
    pub fn evaluate_scene_props(&mut self, instance: &Instance<'db>, name: &Name) -> Values<'db> {
        let (db, mut values) = (self.db, Vec::new());
        let scenes = find_files_with_word(db, FileKind::Scene, name.clone());
        let is_in_plugin = !find_files_with_word(db, FileKind::Plugin, name.clone()).is_empty();
        if matches!(instance.identity, Identity::Constructed(..)) || (scenes.is_empty() && !is_in_plugin) {
            return values;
        }
        if is_in_plugin {
            values.push(Value::Unknown);
        }
        let nodes = self.list_instance_nodes(instance);
        for &id in scenes {
            let (Some(scene), Some(props)) = (self.get_scene(id), files::get_script_props(db, id)) else {
                values.push(Value::Unknown);
                continue;
            };
            for prop in props.props.iter().filter(|prop| prop.key == name) {
                let node = match &prop.overridden_node {
                    None => Some(NodeId { scene: id, index: prop.owner_index }),
                    Some(node_id) => scene.instances.get(prop.owner_index as usize).and_then(|instance| {
                        let instanced_scene = find_instanced_scene(db, id, instance)?;
                        let index = interfaces::get_scene_interface(db, instanced_scene)?.find_node(node_id)? as u32;
                        Some(NodeId { scene: instanced_scene, index })
                    }),
                };
                // A node whose class cannot be found may be meant to have this one.
                let is_unresolved =
                    node.is_none_or(|node| self.evaluate_scene_node(node).iter().any(Value::is_unknown));
                if is_unresolved {
                    values.extend(mark_as_unchecked(vec![convert_prop(id, &prop.value)]));
                } else if node.is_some_and(|node| nodes.contains(&node)) {
                    values.push(convert_prop(id, &prop.value));
                }
            }
        }
        values
    }
}

fn convert_prop<'db>(file: FileId, value: &PropValue) -> Value<'db> {
    match value {
        PropValue::Text(text, span) => {
            Value::from_text(text, FileSpan { file, span: (*span).into() }, OriginSyntax::SceneProp)
        }
        &PropValue::Integer(number, span) => {
            Value::Integer(number, FileSpan { file, span: span.into() }, Flow::default())
        }
        PropValue::Array(items) => {
            // The script may change the list, and there is no expression to trace that from.
            Value::from_elements(
                None,
                items.iter().map(|item| convert_prop(file, item)).chain([Value::Unknown]).collect(),
            )
        }
        PropValue::Other => Value::Unknown,
    }
}
