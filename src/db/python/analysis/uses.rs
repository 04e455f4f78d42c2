//! Follows a value forward, through variables, attributes, containers and calls, to all that uses it.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::calls::list_parameters;
use super::classes::ENGINE_ATTRIBUTES;
use super::evaluator::{Evaluator, Uses, Variable};
use super::guards::EXISTENCE_TESTS;
use super::library::{Model, find_model};
use super::program::{Line, Node};
use super::value::Value;
use super::variables::list_star_imports;
use crate::base::Name;
use crate::db::python::computed::FileSpan;
use crate::formats::python::LineKind;
use crate::formats::python::ir::{ArgumentKind, CollectionKind, Expr, ExprId, Operator, ParameterKind, TestKind};
use crate::formats::python::path_syntax::{find_enclosing_builder, is_builder};

const MAX_NESTING: usize = 5;

/// Where in a container the traced value is.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Slot {
    Element,
    /// An index of a tuple.
    Position(usize),
    MappingKey,
    /// With its key, if that is a literal.
    MappingValue(Option<Name>),
}

/// The slots that lead from an expression's value to the traced value, outermost last.
type Nesting = Vec<Slot>;

fn nest(nesting: &Nesting, slot: Slot) -> Nesting {
    nesting.iter().cloned().chain([slot]).collect()
}

/// What the traced value is, which decides what an operation does to it.
#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Function,
    Class,
    Container,
    Text,
}

struct Tracer<'a, 'db> {
    evaluator: &'a mut Evaluator<'db>,
    subject: Subject,
    /// The expressions at which tracing stops.
    sinks: &'a FxHashSet<FileSpan>,
    uses: Uses<'db>,
    pending: Vec<(Node<'db>, Nesting)>,
    visited_nodes: FxHashSet<(Node<'db>, Nesting)>,
    visited_variables: FxHashSet<(Variable<'db>, Nesting)>,
}

impl<'db> Evaluator<'db> {
    /// Returns the uses of the function, class or container that `node` creates.
    pub fn find_uses(&mut self, node: Node<'db>) -> Rc<Uses<'db>> {
        if let Some(uses) = self.uses.get(&node) {
            return Rc::clone(uses);
        }
        self.uses.insert(node, Rc::new(Uses { escapes: true, ..Uses::default() }));
        let subject = match node.expr() {
            Expr::Class(_) => Subject::Class,
            Expr::Function(_) | Expr::Imported(_) | Expr::Attribute(..) | Expr::Name(..) => Subject::Function,
            _ => Subject::Container,
        };
        let uses = Rc::new(self.trace(node, subject, &FxHashSet::default()));
        self.uses.insert(node, Rc::clone(&uses));
        uses
    }

    /// Returns the uses of the string or path that is the value of `node`, up to `sinks`.
    pub fn find_text_uses(&mut self, node: Node<'db>, sinks: &FxHashSet<FileSpan>) -> Uses<'db> {
        self.trace(node, Subject::Text, sinks)
    }

    fn trace(&mut self, node: Node<'db>, subject: Subject, sinks: &FxHashSet<FileSpan>) -> Uses<'db> {
        let trace = |evaluator: &mut Self| {
            let (uses, pending, visited_nodes, visited_variables) = Default::default();
            let mut tracer = Tracer { evaluator, subject, sinks, uses, pending, visited_nodes, visited_variables };
            tracer.push(node, Vec::new());
            if subject == Subject::Class {
                tracer.push_class_parameters(node.line);
            }
            tracer.run()
        };
        self.descend(trace).unwrap_or(Uses { escapes: true, ..Uses::default() })
    }
}

impl<'db> Tracer<'_, 'db> {
    fn run(mut self) -> Uses<'db> {
        while let Some((node, nesting)) = self.pending.pop() {
            if nesting.len() > MAX_NESTING || !self.evaluator.spend_steps(1) {
                self.uses.escapes = true;
                continue;
            }
            if !self.sinks.is_empty()
                && nesting.is_empty()
                && node.as_literal().is_none()
                && self.sinks.contains(&node.location())
            {
                continue;
            }
            self.uses.is_tested |= self.subject == Subject::Text && node.line.is_in_try();
            self.uses.escapes |= node.line.statement().decorator == Some(node.id);
            for user in node.list_users() {
                self.visit_user(node.id, user, &nesting);
            }
        }
        self.uses
    }

    fn push(&mut self, node: Node<'db>, nesting: Nesting) {
        if self.visited_nodes.insert((node, nesting.clone())) {
            self.pending.push((node, nesting));
        }
    }

    /// A class reaches the `cls` of the class methods that it defines or inherits.
    fn push_class_parameters(&mut self, class: Line<'db>) {
        for line in class.find_word_in_block("cls") {
            for node in line.list_nodes().filter(|node| matches!(node.expr(), Expr::Name(name, _) if name == "cls")) {
                self.push(node, Vec::new());
            }
        }
        self.uses.escapes |=
            class.list_decorators().any(|name| !matches!(name, "dataclass" | "unique" | "final" | "total_ordering"));
    }

    /// `operand` holds the traced value at `nesting`, and `user` uses `operand`.
    fn visit_user(&mut self, operand: ExprId, user: Node<'db>, nesting: &Nesting) {
        let (statement, is_direct) = (user.line.statement(), nesting.is_empty());
        if self.subject == Subject::Text && is_direct && !matches!(user.expr(), Expr::Choice(_) | Expr::Bind(..)) {
            let is_operand =
                is_builder(statement, user.id) && !matches!(user.expr(), Expr::Call(callee, _) if *callee == operand);
            if let Some(builder) = find_enclosing_builder(statement, operand).or(is_operand.then_some(user.id)) {
                return self.uses.builders.push(user.with_id(builder));
            }
        }
        match *user.expr() {
            Expr::Choice(_) => self.push(user, nesting.clone()),
            Expr::Test(kind, _) => {
                self.uses.is_observed |= kind != TestKind::Truth;
                self.uses.is_tested |= kind == TestKind::Equality && is_direct;
            }
            Expr::Bind(ref name, level, _) => {
                let variable = self.evaluator.resolve_variable(user.line.file(), user.line.get_scope_at(level), name);
                self.push_variable(variable, nesting);
            }
            Expr::Function(ref parameters) => {
                for parameter in parameters.iter().filter(|parameter| parameter.default == Some(operand)) {
                    self.push_parameter(user.line, &parameter.name, nesting);
                }
            }
            Expr::Class(_) => self.uses.subclasses.push(user.line),
            Expr::Return(_) => self.push_result(user.line, nesting.clone()),
            Expr::Yield(_) => self.push_result(user.line, nest(nesting, Slot::Element)),
            Expr::Collection(kind, ref items) => {
                let position = items.iter().position(|&item| item == operand).filter(|_| kind == CollectionKind::Tuple);
                self.push(user, nest(nesting, position.map_or(Slot::Element, Slot::Position)));
            }
            Expr::Mapping(ref entries) => {
                // Operands are lowered in order, which finds one in a large table quickly.
                let index = entries.binary_search_by(|entry| entry[1].cmp(&operand)).ok();
                match index.or_else(|| entries.iter().position(|entry| entry[1] == operand)) {
                    Some(index) => self.push(
                        user,
                        nest(nesting, Slot::MappingValue(user.with_id(entries[index][0]).as_literal().map(Name::from))),
                    ),
                    None => {
                        self.uses.is_observed = true;
                        self.push(user, nest(nesting, Slot::MappingKey));
                    }
                }
            }
            Expr::WriteAttribute { object, ref name, value } if value == operand => {
                self.push_attribute(user.with_id(object), name, nesting)
            }
            Expr::WriteAttribute { .. } => {}
            Expr::WriteItem { object, value, .. } if object == operand => {
                if is_direct {
                    self.uses.insertions.push((user.with_id(value), false));
                }
            }
            Expr::WriteItem { value, .. } if value == operand => self.uses.escapes = true,
            Expr::WriteItem { .. } => self.uses.is_observed = true,
            Expr::Subscript(object, _) if object != operand => self.uses.is_observed = true,
            Expr::Subscript(_, key) => self.push_item(user, Some(user.with_id(key)), nesting),
            Expr::Element(_) => self.push_element(user, None, nesting),
            Expr::Unpack(_, index) => self.push_element(user, Some(index), nesting),
            Expr::Slice(..) => self.push_copy(user, nesting),
            Expr::Binary(Operator::AddInPlace, left, right) if left == operand && is_direct => {
                self.uses.insertions.push((user.with_id(right), true));
                self.push(user, Vec::new());
            }
            Expr::Binary(Operator::Add | Operator::AddInPlace | Operator::Multiply, ..) => {
                self.push_copy(user, nesting)
            }
            Expr::Attribute(_, ref name) => self.visit_attribute(user, name, nesting),
            Expr::Call(callee, _) if callee == operand => {
                if is_direct {
                    self.uses.calls.push(user);
                }
            }
            Expr::Call(..) => self.visit_argument(operand, user, nesting),
            Expr::Format(..) | Expr::Binary(Operator::Modulo, ..) if self.subject != Subject::Text => {}
            _ => self.uses.escapes = true,
        }
    }

    fn read_elements(&mut self) {
        self.uses.is_iterated = true;
        self.uses.escapes |= self.subject == Subject::Text;
    }

    /// `user` is an element of a container, at `index` if that is known.
    fn push_element(&mut self, user: Node<'db>, index: Option<usize>, nesting: &Nesting) {
        match nesting.split_last() {
            None => self.read_elements(),
            Some((Slot::MappingValue(_), _)) => {}
            Some((Slot::Position(position), _)) if index.is_some_and(|index| index != *position) => {}
            Some((_, inner)) => self.push(user, inner.to_vec()),
        }
    }

    /// `user` is an item of a container, under `key` if there is one.
    fn push_item(&mut self, user: Node<'db>, key: Option<Node<'db>>, nesting: &Nesting) {
        match (nesting.split_last(), key.map(Node::expr)) {
            (None, _) => self.read_elements(),
            (Some((Slot::MappingKey, _)), _) => {}
            (Some((Slot::MappingValue(Some(name)), _)), Some(Expr::Text(other, _))) if name != other => {}
            (Some((&Slot::Position(position), _)), Some(&Expr::Integer(index @ 0..))) if position as i64 != index => {}
            (Some((_, inner)), _) => self.push(user, inner.to_vec()),
        }
    }

    /// `user` is a new collection with the elements of a container.
    fn push_copy(&mut self, user: Node<'db>, nesting: &Nesting) {
        match nesting.split_last() {
            None => self.read_elements(),
            Some((Slot::MappingValue(_), _)) => {}
            Some((_, inner)) => self.push(user, nest(&inner.to_vec(), Slot::Element)),
        }
    }

    fn visit_attribute(&mut self, attribute: Node<'db>, name: &str, nesting: &Nesting) {
        let call = attribute.list_calls().next();
        let Some((slot, inner)) = nesting.split_last() else {
            return match self.subject {
                Subject::Class => {}
                Subject::Function => self.uses.escapes |= !matches!(name, "__name__" | "cache_clear"),
                Subject::Text if EXISTENCE_TESTS.contains(&name) || name == "mkdir" => {
                    self.uses.is_observed = true;
                    self.uses.is_tested = true;
                }
                Subject::Text => self.uses.escapes = true,
                Subject::Container => self.visit_container_method(call, name),
            };
        };
        // A named tuple's fields are traced by their names.
        let Some(call) = call else { return self.uses.escapes |= !matches!(slot, Slot::Position(_)) };
        let inner = inner.to_vec();
        match (name, slot) {
            ("get" | "pop" | "popleft" | "setdefault", _) => self.push_item(call, call.find_argument(0, &[]), nesting),
            ("keys", Slot::MappingKey) | ("values", Slot::MappingValue(_)) => {
                self.push(call, nest(&inner, Slot::Element))
            }
            ("items", _) => self
                .push(call, nest(&nest(&inner, Slot::Position(usize::from(*slot != Slot::MappingKey))), Slot::Element)),
            ("copy", _) => self.push(call, nesting.clone()),
            ("index" | "count" | "remove" | "discard" | "sort", _) => self.uses.is_observed = true,
            ("keys" | "values" | "append" | "add" | "extend" | "insert" | "update" | "clear" | "reverse", _) => {}
            _ => self.uses.escapes = true,
        }
    }

    fn visit_container_method(&mut self, call: Option<Node<'db>>, name: &str) {
        let Some(call) = call else { return self.uses.escapes = true };
        let inserted = match name {
            "append" | "appendleft" | "add" => call.find_argument(0, &[]).map(|node| (node, false)),
            "insert" | "setdefault" => call.find_argument(1, &[]).map(|node| (node, false)),
            "extend" => call.find_argument(0, &[]).map(|node| (node, true)),
            "pop" | "popleft" | "remove" | "discard" | "clear" | "sort" | "reverse" | "rotate" => {
                return self.uses.is_reordered = true;
            }
            "get" | "keys" | "values" | "items" | "index" | "count" | "copy" => return,
            _ => None,
        };
        self.uses.escapes |= inserted.is_none();
        self.uses.insertions.extend(inserted);
    }

    fn visit_argument(&mut self, operand: ExprId, call: Node<'db>, nesting: &Nesting) {
        let Expr::Call(callee, arguments) = call.expr() else { return };
        let Some(index) = arguments.iter().position(|argument| argument.value == operand) else { return };
        let is_shifted = arguments[..=index].iter().any(|argument| argument.kind == ArgumentKind::Starred);
        let (kind, position) = (&arguments[index].kind, (!is_shifted).then_some(index));
        let mut nesting = nesting.clone();
        let keyword = match kind {
            ArgumentKind::Keyword(keyword) => Some(keyword.clone()),
            ArgumentKind::DoubleStarred => match nesting.pop() {
                Some(Slot::MappingValue(Some(keyword))) => Some(keyword),
                Some(_) => return self.uses.escapes = true,
                None => return,
            },
            _ => None,
        };
        if let Some((receiver, method)) = call.receiver().zip(call.callee_name())
            && self
                .evaluator
                .evaluate_cached(receiver)
                .iter()
                .all(|value| matches!(value, Value::Container(_) | Value::Text(..) | Value::Data { .. }))
        {
            return match (method, index) {
                ("get" | "pop", 1) => self.push(call, nesting),
                ("get" | "pop" | "index" | "count" | "remove" | "discard" | "startswith" | "endswith", _) => {
                    self.uses.is_observed = true
                }
                ("join" | "extend" | "update", _) if nesting.is_empty() && self.subject == Subject::Container => {}
                _ => self.uses.escapes = true,
            };
        }
        for callee in self.evaluator.evaluate_cached(call.with_id(*callee)) {
            match callee {
                Value::Function(function, receiver) => {
                    self.push_argument(
                        function,
                        position.map(|index| index + usize::from(receiver.is_some())),
                        keyword.as_ref(),
                        &nesting,
                    );
                }
                Value::Class(class) => {
                    self.push_constructor_argument(class, call, position, keyword.as_ref(), &nesting)
                }
                Value::External(name) => self.visit_library_argument(call, &name, index, &nesting),
                Value::None => {}
                _ => self.uses.escapes = true,
            }
        }
    }

    fn visit_library_argument(&mut self, call: Node<'db>, function: &str, index: usize, nesting: &Nesting) {
        let inner = match nesting.split_last() {
            Some((Slot::MappingValue(_), _)) | None => None,
            Some((_, inner)) => Some(inner.to_vec()),
        };
        let is_collection = nesting.last().is_some() || matches!(self.subject, Subject::Container | Subject::Class);
        match find_model(function) {
            Some(Model::Inspect) => {
                self.uses.is_observed = true;
                self.uses.is_tested |= function.starts_with("os.path.");
            }
            Some(Model::Reorder) => self.uses.is_reordered = true,
            Some(Model::Pick) if index > 0 => self.push(call, nesting.clone()),
            Some(_) if !is_collection => self.uses.escapes = true,
            Some(Model::Copy) => self.push_copy(call, nesting),
            Some(Model::Pick) => self.push_element(call, None, nesting),
            Some(model) => {
                self.uses.is_iterated = true;
                if let Some(inner) = inner {
                    let position = if model == Model::Enumerate { 1 } else { index };
                    self.push(call, nest(&nest(&inner, Slot::Position(position)), Slot::Element));
                }
            }
            None if function == "dataclasses.field" => self.push(call, nesting.clone()),
            None => self.uses.escapes = true,
        }
    }

    /// `position` is `None` after a starred argument, where any position is possible.
    fn push_argument(
        &mut self,
        function: Line<'db>,
        position: Option<usize>,
        keyword: Option<&Name>,
        nesting: &Nesting,
    ) {
        let mut is_bound = false;
        for (index, parameter) in list_parameters(function).iter().enumerate() {
            match (parameter.kind, keyword) {
                (ParameterKind::Positional | ParameterKind::KeywordOnly, Some(keyword))
                    if *keyword == parameter.name => {}
                (ParameterKind::Positional, None) if position.is_none_or(|position| position == index) => {}
                (ParameterKind::Starred, None) if position.is_none_or(|position| position >= index) => {
                    self.push_parameter(function, &parameter.name, &nest(nesting, Slot::Element));
                    is_bound = true;
                    continue;
                }
                _ => continue,
            }
            self.push_parameter(function, &parameter.name, nesting);
            is_bound = true;
        }
        self.uses.escapes |= !is_bound;
    }

    fn push_parameter(&mut self, function: Line<'db>, name: &Name, nesting: &Nesting) {
        self.push_variable(Variable { file: function.file(), scope: Some(function), name: name.clone() }, nesting);
    }

    fn push_constructor_argument(
        &mut self,
        class: Line<'db>,
        call: Node<'db>,
        position: Option<usize>,
        keyword: Option<&Name>,
        nesting: &Nesting,
    ) {
        let constructors = self.evaluator.find_constructors(class);
        for &constructor in &constructors {
            self.push_argument(constructor, position.map(|position| position + 1), keyword, nesting);
        }
        if !constructors.is_empty() {
            return;
        }
        let fields = self.evaluator.list_fields(class);
        let is_field =
            |(index, field): &(usize, &&Name)| keyword.map_or(position == Some(*index), |keyword| keyword == **field);
        let Some((index, field)) = fields.iter().enumerate().find(is_field) else { return self.uses.escapes = true };
        self.push_attribute_reads(Some(class), field, nesting);
        if self.evaluator.is_named_tuple(class) {
            self.push(call, nest(nesting, Slot::Position(index)));
        }
    }

    /// The value is what the function around `line` returns.
    fn push_result(&mut self, line: Line<'db>, nesting: Nesting) {
        let Some(function) = line.find_function() else { return };
        if function.has_decorator(&["property", "cached_property"]) {
            return self.push_attribute_reads(function.get_owner_class(), &function.name().into(), &nesting);
        }
        let call_sites = self.evaluator.find_call_sites(function);
        self.uses.escapes |= call_sites.is_open;
        for site in &call_sites.sites {
            self.push(site.call, nesting.clone());
        }
    }

    /// The value is assigned to the attribute `name` of `object`.
    fn push_attribute(&mut self, object: Node<'db>, name: &Name, nesting: &Nesting) {
        self.uses.escapes |= ENGINE_ATTRIBUTES.contains(&name.as_str());
        for object in self.evaluator.evaluate_cached(object) {
            match object {
                Value::Instance(instance) => self.push_attribute_reads(Some(instance.class), name, nesting),
                Value::Class(class) => self.push_attribute_reads(Some(class), name, nesting),
                Value::Module(module) if let Some(file) = module.file => {
                    self.push_variable(Variable { file, scope: None, name: name.clone() }, nesting)
                }
                Value::None => {}
                _ => self.uses.escapes = true,
            }
        }
    }

    /// Follows the reads of the attribute `name` on anything that may be `class` or its instance.
    fn push_attribute_reads(&mut self, class: Option<Line<'db>>, name: &Name, nesting: &Nesting) {
        let Some(class) = class else { return self.uses.escapes = true };
        // A distinct key from the class-level variable, which is also read by its bare name.
        if !self.visited_variables.insert((
            Variable { file: class.file(), scope: Some(class), name: [".", name].concat().into() },
            nesting.clone(),
        )) {
            return;
        }
        let (occurrences, reflection) = (self.evaluator.find_occurrences(name), self.evaluator.find_reflection());
        let is_reflected = reflection.read_objects.iter().any(|object| self.evaluator.may_belong_to(object, class));
        self.uses.escapes |= occurrences.has_unreadable_line || reflection.has_exec || is_reflected;
        // A method's name in a string may be given to the engine, as in `connect("hit", "on_hit")`.
        if self.subject == Subject::Function && nesting.is_empty() {
            let is_argument = |node: Node<'_>| {
                node.as_literal() == Some(name) && node.list_users().any(|user| matches!(user.expr(), Expr::Call(..)))
            };
            self.uses.escapes |= occurrences.lines.iter().any(|line| line.list_nodes().any(is_argument));
        }
        for &read in &occurrences.attribute_reads {
            if let Expr::Attribute(object, _) = *read.expr()
                && self
                    .evaluator
                    .evaluate_cached(read.with_id(object))
                    .iter()
                    .any(|object| self.evaluator.may_belong_to(object, class))
            {
                self.push(read, nesting.clone());
            }
        }
    }

    fn push_variable(&mut self, variable: Variable<'db>, nesting: &Nesting) {
        if !self.visited_variables.insert((variable.clone(), nesting.clone())) {
            return;
        }
        let name = &variable.name;
        let lines = match variable.scope {
            Some(scope) => scope.find_word_in_block(name).collect(),
            None => self.evaluator.find_lines(variable.file, name),
        };
        self.push_name_reads(&variable, lines, nesting);
        let reflection = self.evaluator.find_reflection();
        self.uses.escapes |= reflection.scripts.contains(&variable.file) || reflection.has_exec;
        match variable.scope {
            Some(class) if class.kind() == LineKind::Class => {
                self.push_attribute_reads(Some(class), name, nesting);
                // An enum's member stands for its value, or holds it.
                if self.subject != Subject::Function && self.evaluator.is_enum(class) {
                    self.push_enum_values(class, nesting);
                }
            }
            None if self.evaluator.is_imported(variable.file) => self.push_importers(&variable, nesting),
            _ => {}
        }
    }

    fn push_name_reads(&mut self, variable: &Variable<'db>, lines: Vec<Line<'db>>, nesting: &Nesting) {
        for line in lines {
            self.uses.escapes |= line.is_unreadable();
            for node in line.list_nodes() {
                if let Expr::Name(name, level) = node.expr()
                    && *name == variable.name
                {
                    let read_variable = self.evaluator.resolve_variable(line.file(), line.get_scope_at(*level), name);
                    let is_in_class_body = read_variable.scope.is_some_and(|scope| scope.kind() == LineKind::Class);
                    if read_variable == *variable || (is_in_class_body && variable.scope.is_none()) {
                        self.push(node, nesting.clone());
                    }
                }
            }
        }
    }

    fn push_enum_values(&mut self, class: Line<'db>, nesting: &Nesting) {
        self.push_attribute_reads(Some(class), &"value".into(), nesting);
        // Iterating over the class or calling it reaches every member without naming it.
        if let Some(definition) = super::calls::find_definition(class).filter(|_| self.evaluator.is_value_enum(class)) {
            let uses = self.evaluator.find_uses(definition);
            self.uses.escapes |= uses.escapes || uses.is_iterated;
            self.uses.is_observed |= !uses.calls.is_empty();
        }
    }

    /// Follows a module's variable into other scripts.
    fn push_importers(&mut self, variable: &Variable<'db>, nesting: &Nesting) {
        let is_module = |value: &Value<'_>| {
            value.is_unknown() || matches!(value, Value::Module(module) if module.file == Some(variable.file))
        };
        let name = &variable.name;
        let (occurrences, reflection) = (self.evaluator.find_occurrences(name), self.evaluator.find_reflection());
        self.uses.escapes |= occurrences.has_unreadable_line || reflection.read_objects.iter().any(is_module);
        for &read in &occurrences.attribute_reads {
            if let Expr::Attribute(object, _) = *read.expr()
                && self.evaluator.evaluate_cached(read.with_id(object)).iter().any(is_module)
            {
                self.push(read, nesting.clone());
            }
        }
        for lines in occurrences.lines.chunk_by(|a, b| a.file() == b.file()) {
            let importer = lines[0].file();
            for node in lines.iter().flat_map(|line| line.list_nodes()) {
                if let Expr::Imported(imported) = node.expr()
                    && let Some((member, module_names)) = imported.names.split_last()
                    && member == name
                    && !node.line.statement().imports.iter().all(|clause| clause.members.is_empty())
                {
                    let module =
                        crate::formats::python::QualifiedName { base: imported.base, names: module_names.to_vec() };
                    if self.evaluator.evaluate_import(importer, &module).iter().any(is_module) {
                        self.push(node, nesting.clone());
                    }
                }
            }
        }
        // A star import makes it a variable of the importer, which may export it again.
        for &importer in super::search::list_star_importers(self.evaluator.db) {
            for module in list_star_imports(self.evaluator.db, importer) {
                if self
                    .evaluator
                    .evaluate_import(importer, module)
                    .iter()
                    .any(|value| !value.is_unknown() && is_module(value))
                {
                    self.push_variable(Variable { file: importer, scope: None, name: name.clone() }, nesting);
                }
            }
        }
    }
}
