//! Finds the sinks of a script, and evaluates each.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::evaluator::Evaluator;
use super::program::{Line, Node};
use super::strings::Piece;
use super::value::{Env, Value, Values};
use crate::base::path::{self, SCHEME};
use crate::base::{FileKind, Pattern};
use crate::db::files::{self, Db, FileId};
use crate::db::python::computed::{
    AtlasWrite, ComputedName, ComputedPath, ComputedText, FileSpan, Flows, NodeId, OriginSyntax, Segment, TargetNodes,
};
use crate::db::{config, interfaces};
use crate::formats::atlas::NameKind;
use crate::formats::node_type::{ArtProp, NodeKind};
use crate::formats::path_literal::{Role, has_extension};
use crate::formats::python::find_played_literal;
use crate::formats::python::ir::{ArgumentKind, Expr};
use crate::formats::python::path_syntax::{
    find_enclosing_builder, find_outermost_builder, is_builder, is_complete_path, is_path_fragment,
};
use crate::formats::python::template::find_style;

/// A longer chain of constants that extend each other counts as a use of its directory.
const MAX_BUILDER_DEPTH: usize = 24;

struct SinkFinder<'db> {
    evaluator: Evaluator<'db>,
    script: FileId,
    flows: Flows,
    /// For each builder that has been evaluated, the literals that its paths account for.
    builder_origins: FxHashMap<Node<'db>, Rc<FxHashSet<FileSpan>>>,
    engine_calls: FxHashSet<Node<'db>>,
}

pub fn evaluate_sinks(db: &dyn Db, id: FileId) -> Flows {
    let (flows, builder_origins, engine_calls) = Default::default();
    let mut finder = SinkFinder { evaluator: Evaluator::new(db), script: id, flows, builder_origins, engine_calls };
    if let Some(script) = finder.evaluator.get_script(id) {
        for node in script.index.seeds().iter().flat_map(|&number| Line { script, number }.list_nodes()) {
            finder.evaluator.reset_budget();
            finder.visit_node(node);
        }
    }
    let mut flows = finder.flows;
    flows.names.sort();
    flows.names.dedup();
    flows.atlas_writes.sort();
    flows.atlas_writes.dedup();
    flows
}

fn get_name_kind(attribute: &str) -> Option<(NameKind, NodeKind)> {
    match attribute {
        "frame" => Some((NameKind::Frame, NodeKind::Sprite)),
        "animation" | "autoplay" => Some((NameKind::Animation, NodeKind::Animated)),
        _ => None,
    }
}

/// Whether a text that is not known to be a path looks like one: it ends like a file, or names a directory.
fn looks_like_path(text: &str) -> bool {
    let is_name = |segment: &str| !segment.is_empty() && !segment.contains([Pattern::WILDCARD, '{', '%', '*', '.']);
    let has_directory = text.rsplit_once('/').is_some_and(|(directory, _)| directory.split('/').any(is_name));
    text.starts_with(SCHEME)
        || has_extension(text)
        || (has_directory && !text.starts_with('/') && !text.contains("://"))
}

/// Whether the outermost builder around `node` has a literal operand that makes it a sink.
fn has_path_fragment(node: Node<'_>) -> bool {
    let statement = node.line.statement();
    let root = find_outermost_builder(statement, node.id);
    node.line.list_nodes().any(|other| {
        other.as_literal().is_some_and(is_path_fragment) && find_outermost_builder(statement, other.id) == root
    })
}

/// One text of a sink.
struct SinkText {
    piece: Piece,
    text: String,
    /// The expression that built it.
    builder: FileSpan,
    is_path: bool,
}

impl<'db> SinkFinder<'db> {
    fn visit_node(&mut self, node: Node<'db>) {
        let statement = node.line.statement();
        match node.expr() {
            Expr::Text(text, _) if is_path_fragment(text) => {
                let is_operand = find_enclosing_builder(statement, node.id).is_some();
                // The script's facts have the literals that are whole paths.
                let is_known = is_complete_path(text) || text.rfind(SCHEME).is_some_and(|offset| offset > 0);
                if is_operand || (!is_known && self.may_start_path(text)) {
                    self.visit_builder(node, 0);
                }
            }
            Expr::Name(name, _) if name == "__file__" => {
                self.visit_builder(node, 0);
                let code = node.line.script.index.get_code(node.line.number);
                let is_name_only =
                    ["basename(__file__", "__file__).name", "__file__).stem"].iter().any(|text| code.contains(text));
                if !is_name_only && find_enclosing_builder(statement, node.id).is_some() {
                    self.flows.own_path_span.get_or_insert(node.location());
                }
            }
            Expr::Binary(crate::formats::python::ir::Operator::Divide, _, right)
                if matches!(node.with_id(*right).expr(), Expr::Text(..) | Expr::Concat(_)) =>
            {
                self.visit_builder(node, 0);
            }
            Expr::Call(..) => self.visit_call(node),
            Expr::Name(name, _) | Expr::Attribute(_, name) if matches!(name.as_str(), "play" | "frames") => {
                self.visit_engine_function(node)
            }
            Expr::Imported(name) if name.is_engine() && name.names.len() == 2 => self.visit_engine_function(node),
            &Expr::WriteAttribute { object, ref name, value } => {
                self.visit_write(node.with_id(object), name, node.with_id(value))
            }
            // A class attribute that is named like a prop is a use, and never an error.
            &Expr::Bind(ref name, _, value)
                if node.line.get_owner_class().is_some() && node.with_id(value).as_literal().is_some() =>
            {
                if let Some(kinds) = get_name_kind(name) {
                    self.add_name_sink(None, node.with_id(value), kinds);
                }
            }
            _ => {}
        }
    }

    /// Whether a fragment can be the start of a path. One that cannot is found from the expression that extends it,
    /// and tracing each forward would take quadratic time where thousands of scripts feed one helper.
    fn may_start_path(&self, text: &str) -> bool {
        let db = self.evaluator.db;
        let main_scene = &config::get_project_file(db).main_scene;
        let bases =
            ["", files::get_path(db, self.script).as_str(), main_scene.trim_prefix(SCHEME)].map(path::directory);
        text.ends_with(['/', '_', '-'])
            || has_extension(text)
            || text.contains([':', '{', '%', '*', '$', '\\'])
            || bases
                .iter()
                .filter_map(|base| path::resolve(text, base).ok())
                .any(|path| files::has_directory(db, &path) || files::find_file(db, &path).is_some())
    }

    fn visit_call(&mut self, call: Node<'db>) {
        for argument in call.arguments() {
            if let ArgumentKind::Keyword(keyword) = &argument.kind
                && let Some(kinds) =
                    get_name_kind(keyword).filter(|_| call.with_id(argument.value).as_literal().is_some())
            {
                self.add_name_sink(None, call.with_id(argument.value), kinds);
            }
        }
        let (receiver, name) = (call.receiver(), call.callee_name().unwrap_or(""));
        let (index, keyword, kinds) = match name {
            "play" if receiver.is_some() => (0, "animation", (NameKind::Animation, NodeKind::Animated)),
            "set_cell" => (2, "frame", (NameKind::Frame, NodeKind::TileMap)),
            "open" if receiver.is_none() => return self.add_path_sink(call.find_argument(0, &["file"]), Role::Opened),
            "open" | "read_text" | "read_bytes" => return self.add_path_sink(receiver, Role::Opened),
            "draw_sprite" => return self.add_path_sink(call.find_argument(0, &["texture"]), Role::Texture),
            _ if is_builder(call.line.statement(), call.id) || name == "walk" => {
                self.visit_builder(call, 0);
                return;
            }
            _ => return,
        };
        let Expr::Call(callee, _) = *call.expr() else { return };
        // A method that the project defines decides for itself what its argument means.
        let is_engine_method = |callee: &Value<'_>| match callee {
            Value::External(name) => name != "pite.play",
            callee => callee.is_unknown(),
        };
        if self.evaluator.evaluate_cached(call.with_id(callee)).iter().any(is_engine_method) {
            let has_double_star = call.arguments().iter().any(|argument| argument.kind == ArgumentKind::DoubleStarred);
            if let Some(argument) = call.find_argument(index, &[keyword]).or(has_double_star.then_some(call)) {
                self.add_name_sink(receiver, argument, kinds);
            }
        }
    }

    /// `node` may be `pite.play` or `pite.frames`, called here or under another name.
    fn visit_engine_function(&mut self, node: Node<'db>) {
        for value in self.evaluator.evaluate_cached(node) {
            let (role, keywords): (_, &[_]) = match value {
                Value::External(name) if name == "pite.play" => (Role::Sound, &["path"]),
                Value::External(name) if name == "pite.frames" => (Role::Frames, &["atlas_ref", "atlas"]),
                _ => continue,
            };
            for call in self.evaluator.find_uses(node).calls.clone() {
                if find_played_literal(call.line.statement(), call.id).is_none() && self.engine_calls.insert(call) {
                    self.evaluator.reset_budget();
                    self.add_path_sink(call.find_argument(0, keywords), role);
                }
            }
        }
    }

    fn visit_write(&mut self, object: Node<'db>, attribute: &str, value: Node<'db>) {
        if let Some(kinds) = get_name_kind(attribute) {
            return self.add_name_sink(Some(object), value, kinds);
        }
        let role = match attribute {
            "texture" => Role::Texture,
            "atlas" => Role::Atlas,
            "tilemap" => Role::TileMap,
            _ => return,
        };
        for (nodes, texts) in self.evaluate_on_nodes(Some(object), value) {
            for text in texts {
                let may_be_unset = matches!(text.text.trim_matches(Pattern::WILDCARD), "" | "None");
                match (role, &nodes) {
                    (Role::Atlas, _) if may_be_unset => self.flows.atlas_clears.push(nodes.clone()),
                    (Role::Texture, Some(nodes)) if !may_be_unset => {
                        self.flows.texture_writes.push((value.location(), Arc::clone(nodes)));
                    }
                    _ => {}
                }
                if role != Role::Texture && !text.text.is_empty() {
                    self.flows.atlas_writes.push(AtlasWrite {
                        path: text.text.as_str().into(),
                        script: self.script,
                        nodes: nodes.clone(),
                    });
                }
                // The object may be the game's own, whose `texture` is any word.
                let is_engine_path = || {
                    has_extension(&text.text) && !text.text.contains(Pattern::WILDCARD) && self.loads_prop(&nodes, role)
                };
                if text.text.starts_with(SCHEME) || is_engine_path() {
                    self.add_path(text, value, role);
                } else if looks_like_path(&text.text) || (nodes.is_some() && text.text.contains(Pattern::WILDCARD)) {
                    self.add_path(text, value, Role::Weak);
                }
            }
        }
    }

    /// Whether the engine loads a path in `role` on each of `nodes`.
    fn loads_prop(&self, nodes: &TargetNodes, role: Role) -> bool {
        let db = self.evaluator.db;
        let loads_prop = |id: &NodeId| {
            let interface = interfaces::get_scene_interface(db, id.scene);
            let kind = interface.and_then(|interface| config::get_node_kind(db, &interface.nodes[id.index as usize]));
            let props = [ArtProp::Texture, ArtProp::Atlas, ArtProp::TileMap];
            kind.is_some_and(|kind| props.into_iter().any(|prop| kind.get_prop_role(prop) == Some(role)))
        };
        nodes.as_ref().is_some_and(|nodes| !nodes.is_empty() && nodes.iter().all(loads_prop))
    }

    fn convert_values(evaluator: &mut Evaluator<'db>, values: Values<'db>, sink: Node<'db>) -> Vec<SinkText> {
        let convert = |value| {
            let (piece, builder, is_path) = match value {
                Value::Text(template, flow) => (Piece::from_template(&template, flow), template.sink, template.is_path),
                _ => (Piece::open(), sink.location(), false),
            };
            SinkText { text: piece.to_text(), piece, builder, is_path }
        };
        evaluator.format_values(values, Some("")).into_iter().map(convert).collect()
    }

    /// Evaluates `value`, and the nodes that `object` is, for each way to reach them.
    fn evaluate_on_nodes(&mut self, object: Option<Node<'db>>, value: Node<'db>) -> Vec<(TargetNodes, Vec<SinkText>)> {
        self.evaluator.evaluate_in_contexts(value, &|evaluator, env: &Env<'db>| {
            let mut objects = object.map_or_default(|object| evaluator.evaluate_operand(object, env));
            for object in &mut objects {
                if let Value::Super(_, receiver) = object {
                    *object = Value::clone(receiver);
                }
            }
            let mut values = evaluator.evaluate_operand(value, env);
            // An animated sprite's `frame` is an index.
            values.retain(|value| !matches!(value, Value::Integer(..)));
            (evaluator.find_target_nodes(&objects), Self::convert_values(evaluator, values, value))
        })
    }

    fn add_name_sink(&mut self, object: Option<Node<'db>>, value: Node<'db>, (kind, node_kind): (NameKind, NodeKind)) {
        for (nodes, texts) in self.evaluate_on_nodes(object, value) {
            for text in texts {
                let value = self.to_computed_text(text, value, true);
                self.flows.names.push(Arc::new(ComputedName {
                    value,
                    script: self.script,
                    kind,
                    node_kind,
                    nodes: nodes.clone(),
                }));
            }
        }
    }

    fn add_path_sink(&mut self, argument: Option<Node<'db>>, role: Role) {
        let Some(argument) = argument else { return };
        for text in self.evaluate_on_nodes(None, argument).into_iter().flat_map(|(_, texts)| texts) {
            if role == Role::Frames && text.piece.segments == [Segment::Open] {
                let value = self.to_computed_text(text, argument, true);
                let (kind, node_kind) = (NameKind::Frame, NodeKind::Sprite);
                self.flows.names.push(Arc::new(ComputedName {
                    value,
                    script: self.script,
                    kind,
                    node_kind,
                    nodes: None,
                }));
            } else {
                self.add_path(text, argument, role);
            }
        }
    }

    fn add_path(&mut self, text: SinkText, sink: Node<'db>, role: Role) {
        // The root, or a value with no known part, uses nothing: the literals that feed it count where they stand.
        let is_root = role != Role::Opened && path::resolve(&text.text, "").is_ok_and(|path| path.is_empty());
        if !is_root && text.text.contains(|c| c != Pattern::WILDCARD && c != '/') {
            let value = self.to_computed_text(text, sink, false);
            self.flows.paths.push(Arc::new(ComputedPath { value, role }));
        }
    }

    fn to_computed_text(&self, text: SinkText, sink: Node<'db>, is_name: bool) -> ComputedText {
        let SinkText { piece: Piece { mut segments, mut flow }, text, builder, .. } = text;
        // An empty string that flowed here leaves no segment, but the text is no constant.
        if flow.is_flowed && !segments.iter().any(|segment| matches!(segment, Segment::Known { is_flowed: true, .. })) {
            flow.is_unchecked = true;
            segments.push(Segment::Known { text: "".into(), origin: None, is_flowed: true });
        }
        let is_flowed_origin =
            |segment: &&Segment| matches!(segment, Segment::Known { is_flowed: true, origin: Some(_), .. });
        let origin = segments.iter().rfind(is_flowed_origin).and_then(Segment::origin);
        // Whether a data file is reachable says nothing of the script that reads it.
        let origin =
            origin.filter(|origin| !matches!(origin.syntax, OriginSyntax::Data(_))).map(|origin| origin.location);
        let host = match (origin, flow.argument) {
            (Some(origin), Some(argument))
                if origin.file != argument.file
                    && files::get_kind(self.evaluator.db, origin.file) == FileKind::Script =>
            {
                argument
            }
            (Some(origin), _) => origin,
            (None, Some(argument)) => argument,
            (None, None) if files::get_kind(self.evaluator.db, builder.file) == FileKind::Script => builder,
            (None, None) => sink.location(),
        };
        // A literal that flows whole has no builder of its own, and is checked together with the others at its sink.
        let is_whole_literal =
            segments.len() == 1 && segments[0].origin().is_some_and(|origin| origin.location == builder);
        let is_flowed = segments.iter().any(|segment| is_flowed_origin(&segment));
        let sink_span = if is_whole_literal && (is_flowed || is_name) { sink.location() } else { builder };
        let is_checked = !flow.is_unchecked && !sink.line.is_in_try();
        ComputedText { sink: sink_span, text: text.into(), segments: segments.into(), host, is_checked }
    }

    /// Evaluates the outermost builder around `node`, and returns the literals that its paths account for.
    fn visit_builder(&mut self, node: Node<'db>, depth: usize) -> Rc<FxHashSet<FileSpan>> {
        let root = node.with_id(find_outermost_builder(node.line.statement(), node.id));
        if let Some(origins) = self.builder_origins.get(&root) {
            return Rc::clone(origins);
        }
        self.builder_origins.insert(root, Rc::default());
        self.evaluator.reset_budget();
        let results = self.evaluator.evaluate_in_contexts(root, &|evaluator, env: &Env<'db>| {
            let listing = evaluator.evaluate_listing(root, env);
            let is_listing = listing.is_some();
            let mut values = listing.unwrap_or_else(|| evaluator.evaluate_operand(root, env));
            values.retain(|value| matches!(value, Value::Text(..)));
            (is_listing, Self::convert_values(evaluator, values, root))
        });
        let is_listing = results.iter().any(|&(is_listing, _)| is_listing);
        let mut texts: Vec<_> = results.into_iter().flat_map(|(_, texts)| texts).collect();
        texts.retain(|text| text.is_path || looks_like_path(&text.text) || text.text.contains(SCHEME));
        if texts.is_empty() {
            return Rc::default();
        }
        let is_finished =
            |text: &SinkText| is_listing || (has_extension(&text.text) && find_style(&text.text).is_none());
        let list_origins = |text: &SinkText| {
            text.piece.segments.iter().filter_map(Segment::origin).map(|origin| origin.location).collect::<Vec<_>>()
        };
        let origins: Rc<FxHashSet<_>> = Rc::new(texts.iter().flat_map(list_origins).collect());
        self.builder_origins.insert(root, Rc::clone(&origins));

        self.evaluator.reset_budget();
        let uses = self.evaluator.find_text_uses(root, &FxHashSet::default());
        // A directory or a template counts only through the longer paths that are built from it, if that is all its use.
        let mut extended_origins = Vec::new();
        if !texts.iter().all(is_finished) && depth < MAX_BUILDER_DEPTH {
            for &builder in &uses.builders {
                // Another script evaluates its own path builders, once for all that feeds them.
                let is_evaluated = builder.line.file() != self.script && has_path_fragment(builder);
                extended_origins.push(if is_evaluated {
                    Rc::clone(&origins)
                } else {
                    self.visit_builder(builder, depth + 1)
                });
            }
        }
        for mut text in texts {
            let is_extended =
                |origins: &Rc<FxHashSet<FileSpan>>| list_origins(&text).iter().any(|origin| origins.contains(origin));
            if !is_finished(&text)
                && !uses.escapes
                && !extended_origins.is_empty()
                && extended_origins.iter().all(is_extended)
            {
                continue;
            }
            text.piece.flow.is_unchecked |= uses.is_tested;
            let role = match text.text.find(SCHEME) {
                _ if is_listing => Role::Opened,
                Some(0) if !text.is_path => Role::Literal,
                Some(offset @ 1..) => {
                    // A path inside a sentence.
                    let end = text.text[offset..].find(' ').map_or(text.text.len(), |length| offset + length);
                    text.piece = text.piece.extract(offset..end);
                    text.text = text.piece.to_text();
                    Role::Weak
                }
                _ => Role::Weak,
            };
            self.add_path(text, root, role);
        }
        origins
    }
}
