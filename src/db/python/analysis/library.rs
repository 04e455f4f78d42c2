//! Models of the built-ins, the standard library and the engine's functions.

use std::rc::Rc;

use super::evaluator::{Evaluator, MAX_VALUE_COUNT};
use super::program::Node;
use super::strings::{Piece, create_fixed_piece};
use super::value::{Env, Flow, Template, Value, Values, mark_as_flowed, to_operand};
use crate::base::path::{self, SCHEME};
use crate::base::{FileKind, Pattern};
use crate::db::files;
use crate::formats::python::ir::ArgumentKind;

/// What a library function does with the collections that it is given.
#[derive(Clone, Copy, PartialEq)]
pub enum Model {
    /// It returns a new collection or an iterator of their elements.
    Copy,
    /// It returns one of their elements.
    Pick,
    /// It returns tuples of an index and an element.
    Enumerate,
    /// It returns tuples of their elements.
    Zip,
    /// It only reads them.
    Inspect,
    Reorder,
}

pub fn find_model(function: &str) -> Option<Model> {
    Some(match function {
        "list" | "tuple" | "set" | "frozenset" | "sorted" | "reversed" | "iter" | "itertools.cycle"
        | "itertools.chain" | "collections.deque" | "random.sample" | "random.choices" => Model::Copy,
        "random.choice" | "next" => Model::Pick,
        "enumerate" => Model::Enumerate,
        "zip" | "itertools.product" => Model::Zip,
        "len" | "print" | "isinstance" | "issubclass" | "bool" | "int" | "float" | "any" | "all" | "sum"
        | "hasattr" | "callable" | "id" | "hash" | "range" | "super" | "os.path.exists" | "os.path.isfile"
        | "os.path.isdir" | "os.makedirs" => Model::Inspect,
        "random.shuffle" => Model::Reorder,
        _ => return None,
    })
}

impl<'db> Evaluator<'db> {
    fn evaluate_positional_arguments(&mut self, call: Node<'db>, env: &Env<'db>) -> Vec<Values<'db>> {
        let mut arguments = Vec::new();
        for argument in call.arguments() {
            match argument.kind {
                ArgumentKind::Positional => arguments.push(self.evaluate_operand(call.with_id(argument.value), env)),
                ArgumentKind::Starred => arguments.push(vec![Value::Unknown]),
                ArgumentKind::Keyword(_) | ArgumentKind::DoubleStarred => {}
            }
        }
        arguments
    }

    /// Evaluates a call of the built-in or library function `name`.
    pub fn call_external(&mut self, call: Node<'db>, name: &str, env: &Env<'db>) -> Values<'db> {
        let name = name.trim_prefix("os.path.").trim_prefix("posixpath.").trim_prefix("pathlib.");
        let get_argument = |this: &mut Self, index| {
            call.find_argument(index, &[]).map_or_else(|| vec![Value::Unknown], |node| this.evaluate_operand(node, env))
        };
        match name {
            "super"
                if let Some(method) = call.line.find_function()
                    && let Some(class) = method.get_owner_class() =>
            {
                self.evaluate_receiver(method, env)
                    .into_iter()
                    .map(|receiver| Value::Super(class, Rc::new(receiver)))
                    .collect()
            }
            "str" | "os.fspath" | "abspath" | "realpath" | "normpath" => {
                let values = get_argument(self, 0);
                self.format_values(values, Some(""))
            }
            "join" | "Path" | "PurePath" | "PurePosixPath" => {
                let parts = self.evaluate_positional_arguments(call, env);
                self.join_paths(call, parts, name != "join")
            }
            "dirname" | "basename" => {
                let paths = get_argument(self, 0);
                let paths = self.format_pieces(paths).into_iter();
                paths.map(|path| cut_path(call, &path, if name == "dirname" { "parent" } else { "name" })).collect()
            }
            "range" | "random.randint" | "random.randrange" => {
                let numbers =
                    self.enumerate_range(call, name == "random.randint", env).unwrap_or_else(|| vec![Value::Unknown]);
                if name == "range" { vec![Value::from_elements(None, numbers)] } else { numbers }
            }
            "open" | "io.open" => {
                let paths = get_argument(self, 0);
                self.open_data_files(paths)
            }
            "json.load" | "json.loads" | "tomllib.load" | "tomllib.loads" | "csv.DictReader" | "csv.reader" => {
                to_data(get_argument(self, 0))
            }
            "typing.cast" => get_argument(self, 1),
            _ => match find_model(name) {
                Some(model) => self.apply_model(call, name, model, env),
                None => vec![Value::Unknown],
            },
        }
    }

    fn apply_model(&mut self, call: Node<'db>, name: &str, model: Model, env: &Env<'db>) -> Values<'db> {
        if matches!(model, Model::Inspect | Model::Reorder) {
            return vec![Value::Unknown];
        }
        let mut arguments = self.evaluate_positional_arguments(call, env);
        let extra_arguments = if model == Model::Zip || name == "itertools.chain" {
            Vec::new()
        } else {
            arguments.split_off(arguments.len().min(1))
        };
        let mut elements: Vec<_> = arguments.iter().map(|iterables| to_operand(self.iterate(iterables))).collect();
        match model {
            Model::Pick => mark_as_flowed([elements.concat(), extra_arguments.concat()].concat()),
            Model::Enumerate | Model::Zip => {
                if model == Model::Enumerate {
                    elements.insert(0, vec![Value::Unknown]);
                } else if call.find_argument(usize::MAX, &["repeat"]).is_some()
                    || call.arguments().iter().any(|argument| argument.kind == ArgumentKind::Starred)
                {
                    return vec![Value::Unknown];
                }
                vec![Value::from_elements(None, vec![Value::from_positions(elements)])]
            }
            _ => {
                let is_mutable = !matches!(
                    name,
                    "tuple" | "frozenset" | "reversed" | "iter" | "itertools.cycle" | "itertools.chain"
                );
                vec![Value::from_elements(is_mutable.then_some(call), elements.concat())]
            }
        }
    }

    /// Returns every number between the least start and the greatest end; `None` if a bound is not known.
    fn enumerate_range(&mut self, call: Node<'db>, is_inclusive: bool, env: &Env<'db>) -> Option<Values<'db>> {
        let mut flow = Flow { is_flowed: true, ..Flow::default() };
        let mut bounds = Vec::new();
        for values in self.evaluate_positional_arguments(call, env) {
            let numbers = values.iter().map(|value| match value {
                Value::Integer(number, _, number_flow) => {
                    flow = flow.combine(*number_flow);
                    Some(*number)
                }
                _ => None,
            });
            bounds.push(numbers.collect::<Option<Vec<_>>>()?);
        }
        let (starts, ends, step) = match &bounds[..] {
            [ends] => (&[0][..], ends, 1),
            [starts, ends] => (&starts[..], ends, 1),
            [starts, ends, steps] if starts.len() == 1 && steps.len() == 1 && steps[0] > 0 => {
                (&starts[..], ends, steps[0] as usize)
            }
            _ => return None,
        };
        // With several bounds, a number may belong to another call than the one that it is checked for.
        flow.is_unchecked |= starts.len() * ends.len() > 1;
        let range = *starts.iter().min()?..ends.iter().max()?.checked_add(is_inclusive.into())?;
        let count = usize::try_from(range.end.checked_sub(range.start)?).unwrap_or(0) / step;
        let location = call.location();
        (count <= MAX_VALUE_COUNT && self.spend_steps(count))
            .then(|| range.step_by(step).map(|number| Value::Integer(number, location, flow)).collect())
    }

    fn open_data_files(&mut self, paths: Values<'db>) -> Values<'db> {
        let mut ids = Vec::new();
        for text in
            self.format_pieces(paths).iter().map(Piece::to_text).filter(|text| !text.contains(Pattern::WILDCARD))
        {
            ids.extend(files::find_source(self.db, &text, "", FileKind::Data));
        }
        ids.dedup();
        vec![Value::Data { files: ids.into(), key: None }]
    }

    /// Returns `None` if `object` is not a built-in type that has `method`, so that its class decides.
    pub fn call_builtin_method(
        &mut self,
        call: Node<'db>,
        object: &Value<'db>,
        method: &str,
        env: &Env<'db>,
    ) -> Option<Values<'db>> {
        if let Value::Data { key: Some(_), .. } | Value::EnumMember(..) = object
            && matches!(
                method,
                "lower" | "upper" | "replace" | "lstrip" | "rstrip" | "removeprefix" | "removesuffix" | "format"
            )
        {
            let pieces = self.format_pieces(vec![object.clone()]);
            return Some(
                pieces.into_iter().flat_map(|piece| self.call_string_method(call, piece, method, env)).collect(),
            );
        }
        match object {
            Value::Text(template, flow) if template.is_path => {
                Some(self.call_path_method(call, object, Piece::from_template(template, *flow), method, env))
            }
            Value::Text(template, flow) => {
                Some(self.call_string_method(call, Piece::from_template(template, *flow), method, env))
            }
            Value::Unknown if method == "replace" => Some(self.call_string_method(call, Piece::open(), method, env)),
            Value::Unknown if matches!(method, "joinpath" | "with_name") => {
                Some(self.call_path_method(call, object, Piece::open(), method, env))
            }
            Value::Instance(_) | Value::EngineNode(_) if method == "get_node" => {
                Some(self.get_scene_nodes(object, call, env))
            }
            _ => self.call_container_method(call, object, method, env),
        }
    }

    fn call_path_method(
        &mut self,
        call: Node<'db>,
        object: &Value<'db>,
        path: Piece,
        method: &str,
        env: &Env<'db>,
    ) -> Values<'db> {
        let mut parts = self.evaluate_positional_arguments(call, env);
        match method {
            "resolve" | "absolute" | "expanduser" => vec![object.clone()],
            "as_posix" => vec![path.into_value(call.location(), false)],
            "open" | "read_text" | "read_bytes" => self.open_data_files(vec![object.clone()]),
            "joinpath" | "with_name" => {
                parts.insert(
                    0,
                    vec![if method == "joinpath" { object.clone() } else { cut_path(call, &path, "parent") }],
                );
                self.join_paths(call, parts, true)
            }
            "with_suffix" => {
                let text = path.to_text();
                let stem_end = path::extension(&text).map_or(text.len(), |extension| text.len() - extension.len() - 1);
                parts.insert(0, vec![path.extract(0..stem_end).into_value(call.location(), true)]);
                let values = self.concatenate(call, parts);
                self.join_paths(call, vec![values], true)
            }
            _ => vec![Value::Unknown],
        }
    }

    pub fn evaluate_path_attribute(
        &mut self,
        node: Node<'db>,
        template: &Template,
        flow: Flow,
        name: &str,
    ) -> Values<'db> {
        let path = Piece::from_template(template, flow);
        if name != "parents" {
            return vec![cut_path(node, &path, name)];
        }
        let mut parents = vec![vec![cut_path(node, &path, "parent")]];
        while let Some([Value::Text(parent, flow)]) = parents.last().map(Vec::as_slice)
            && !matches!(parent.to_text().as_str(), "" | "/")
        {
            parents.push(vec![cut_path(node, &Piece::from_template(parent, *flow), "parent")]);
        }
        // Every later parent lies above the project.
        parents.resize(parents.len() + 8, vec![Value::Unknown]);
        vec![Value::from_positions(parents)]
    }

    /// Returns the pattern of the files that `call` lists; `None` if it lists none.
    pub fn evaluate_listing(&mut self, call: Node<'db>, env: &Env<'db>) -> Option<Values<'db>> {
        let method = call
            .callee_name()
            .filter(|name| matches!(*name, "listdir" | "scandir" | "walk" | "iterdir" | "glob" | "iglob" | "rglob"))?;
        let mut parts = self.evaluate_positional_arguments(call, env);
        let receivers = call.receiver().map_or_default(|receiver| self.evaluate_operand(receiver, env));
        let is_method = receivers.iter().any(|value| !matches!(value, Value::External(_)));
        if is_method {
            parts.insert(0, receivers);
        } else if let Some(root) = call.find_argument(usize::MAX, &["root_dir"]) {
            parts.insert(0, self.evaluate_operand(root, env));
        }
        let create_fixed = |text| vec![create_fixed_piece(text).into_value(call.location(), false)];
        match method {
            "glob" | "iglob" => {}
            "rglob" => parts.insert(1.min(parts.len()), create_fixed("**")),
            _ => {
                parts.truncate(1);
                parts.push(create_fixed("*"));
            }
        }
        Some(self.join_paths(call, parts, true))
    }
}

/// What a parser returns is data only if it was given data.
fn to_data(values: Values<'_>) -> Values<'_> {
    values.into_iter().map(|value| if matches!(value, Value::Data { .. }) { value } else { Value::Unknown }).collect()
}

/// Evaluates `parent`, `name`, `stem` or `suffix`.
fn cut_path<'db>(node: Node<'db>, path: &Piece, part: &str) -> Value<'db> {
    let text = path.to_text();
    let root_length = if text.starts_with(SCHEME) { SCHEME.len() } else { 0 };
    let end = text.trim_end_matches('/').len().max(root_length);
    let name_start = text[root_length..end].rfind('/').map_or(root_length, |offset| root_length + offset + 1);
    let name = &text[name_start..end];
    // An open name may hold separators, and above the root there is nothing to fold to.
    if name.contains(Pattern::WILDCARD) || matches!(name, "" | "..") {
        return Value::Unknown;
    }
    let stem_end = name.rfind('.').filter(|&offset| offset > 0).map_or(end, |offset| name_start + offset);
    let range = match part {
        "parent" => 0..name_start.saturating_sub(1).max(root_length),
        "name" => name_start..end,
        "stem" => name_start..stem_end,
        "suffix" => stem_end..end,
        _ => return Value::Unknown,
    };
    path.extract(range).into_value(node.location(), part == "parent")
}
