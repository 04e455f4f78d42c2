//! Evaluates the attributes of classes, instances and enum members.

use std::rc::Rc;

use super::calls::find_definition;
use super::evaluator::{Ancestors, Evaluator, Query, Variable};
use super::program::{Line, Node};
use super::value::{
    Arguments, Flow, Frame, Identity, Instance, Value, Values, mark_as_flowed, mark_as_unchecked, to_operand,
};
use crate::base::Name;
use crate::db::python::computed::OriginSyntax;
use crate::formats::python::LineKind;
use crate::formats::python::ir::Expr;

/// The attributes of the engine's nodes, which the engine and the scene set too.
pub const ENGINE_ATTRIBUTES: [&str; 9] =
    ["name", "id", "text", "texture", "atlas", "frame", "animation", "autoplay", "tilemap"];

/// Returns the expression that `binding` binds.
fn get_bound_value(binding: Node<'_>) -> Node<'_> {
    if let Expr::Bind(_, _, value) = *binding.expr() { binding.with_id(value) } else { binding }
}

fn has_base(ancestors: &Ancestors<'_>, is_match: impl Fn(&str) -> bool) -> bool {
    ancestors.external_bases.iter().any(|base| is_match(base))
}

impl<'db> Evaluator<'db> {
    pub fn list_ancestors(&mut self, class: Line<'db>) -> Rc<Ancestors<'db>> {
        if let Some(ancestors) = self.ancestors.get(&class) {
            return Rc::clone(ancestors);
        }
        let mut ancestors = Ancestors { classes: vec![class], ..Ancestors::default() };
        self.ancestors.insert(
            class,
            Rc::new(Ancestors { classes: vec![class], has_unknown_base: true, external_bases: Vec::new() }),
        );
        for base in self.evaluate_bases(class) {
            match base {
                Value::Class(base) if let Some(inherited) = self.descend(|this| this.list_ancestors(base)) => {
                    for &ancestor in &inherited.classes {
                        if !ancestors.classes.contains(&ancestor) {
                            ancestors.classes.push(ancestor);
                        }
                    }
                    ancestors.external_bases.extend(inherited.external_bases.iter().cloned());
                    ancestors.has_unknown_base |= inherited.has_unknown_base;
                }
                Value::External(name) => ancestors.external_bases.push(name),
                _ => ancestors.has_unknown_base = true,
            }
        }
        let ancestors = Rc::new(ancestors);
        self.ancestors.insert(class, Rc::clone(&ancestors));
        ancestors
    }

    fn evaluate_bases(&mut self, class: Line<'db>) -> Values<'db> {
        let Some((node, Expr::Class(bases))) = find_definition(class).map(|node| (node, node.expr())) else {
            return vec![Value::Unknown];
        };
        let mut values = Vec::new();
        for &base in bases {
            // `Generic[T]` is `Generic`.
            let base = if let Expr::Subscript(object, _) = *node.with_id(base).expr() { object } else { base };
            values.extend(self.evaluate_cached(node.with_id(base)));
        }
        values
    }

    /// Returns `class` and its subclasses.
    pub fn list_descendants(&mut self, class: Line<'db>) -> Vec<Line<'db>> {
        let (mut classes, mut index) = (vec![class], 0);
        while let Some(&class) = classes.get(index) {
            // Most classes are named nowhere else, which a text search shows without lowering anything.
            if self.is_imported(class.file()) || self.find_lines(class.file(), class.name()).len() > 1 {
                for subclass in self.find_subclasses(class) {
                    if !classes.contains(&subclass) {
                        classes.push(subclass);
                    }
                }
            }
            index += 1;
        }
        classes
    }

    fn find_subclasses(&mut self, class: Line<'db>) -> Vec<Line<'db>> {
        find_definition(class).map_or_default(|node| self.find_uses(node).subclasses.clone())
    }

    /// Whether nothing is seen to create an instance of exactly `class`.
    fn is_abstract(&mut self, class: Line<'db>) -> bool {
        find_definition(class).is_some_and(|node| self.find_uses(node).calls.is_empty())
            && self.list_attached_nodes(class).is_empty()
    }

    pub fn is_enum(&mut self, class: Line<'db>) -> bool {
        has_base(&self.list_ancestors(class), |base| base.starts_with("enum."))
    }

    /// Whether the members of the enum `class` are strings or integers themselves.
    pub fn is_value_enum(&mut self, class: Line<'db>) -> bool {
        has_base(&self.list_ancestors(class), |base| matches!(base, "str" | "int" | "enum.StrEnum" | "enum.IntEnum"))
    }

    pub fn is_named_tuple(&mut self, class: Line<'db>) -> bool {
        has_base(&self.list_ancestors(class), |base| base == "typing.NamedTuple")
    }

    /// Whether a base class from a library may call the methods of `class`.
    pub fn may_be_called_by_base(&mut self, class: Line<'db>) -> bool {
        let ancestors = self.list_ancestors(class);
        let is_passive = |base: &str| {
            matches!(base.split('.').next(), Some("pite" | "object" | "typing" | "abc" | "enum" | "str" | "int"))
        };
        ancestors.has_unknown_base || has_base(&ancestors, |base| !is_passive(base))
    }

    /// Whether an object can be an instance of both classes.
    pub fn may_overlap(&mut self, first: Line<'db>, second: Line<'db>) -> bool {
        self.list_ancestors(second).classes.contains(&first)
            || self
                .list_descendants(second)
                .into_iter()
                .any(|class| self.list_ancestors(class).classes.contains(&first))
    }

    /// Whether `object` may be `class`, a class related to it, or one of their instances.
    pub fn may_belong_to(&mut self, object: &Value<'db>, class: Line<'db>) -> bool {
        match object {
            Value::Instance(Instance { class: other, identity: Identity::Any }) | Value::Super(other, _) => {
                self.may_overlap(class, *other)
            }
            Value::Instance(Instance { class: other, .. }) | Value::Class(other) | Value::EnumMember(other, _) => {
                self.list_ancestors(*other).classes.contains(&class)
                    || self.list_ancestors(class).classes.contains(other)
            }
            object => object.is_unknown(),
        }
    }

    /// Returns the bindings of `name` that `class` defines or inherits. With several bases, it has those of each.
    fn find_members(&mut self, classes: &[Line<'db>], name: &Name) -> Vec<Node<'db>> {
        let (mut members, mut owners): (Vec<_>, Vec<Line<'db>>) = Default::default();
        for &class in classes {
            let bindings = self.list_bindings(&Variable { file: class.file(), scope: Some(class), name: name.clone() });
            let is_overridden =
                owners.clone().into_iter().any(|owner| self.list_ancestors(owner).classes.contains(&class));
            if !bindings.is_empty() && !is_overridden {
                owners.push(class);
                members.extend(bindings.iter());
            }
        }
        members
    }

    pub fn find_constructors(&mut self, class: Line<'db>) -> Vec<Line<'db>> {
        let ancestors = self.list_ancestors(class);
        self.find_members(&ancestors.classes, &"__init__".into()).into_iter().map(|binding| binding.line).collect()
    }

    /// Evaluates class-level `bindings`, with functions bound to `receiver` and properties called.
    fn evaluate_members(&mut self, bindings: &[Node<'db>], receiver: &Value<'db>) -> Values<'db> {
        let mut values = Vec::new();
        for &binding in bindings {
            let node = get_bound_value(binding);
            if matches!(node.callee_name(), Some("child" | "node"))
                && let Value::Instance(_) = receiver
            {
                values.extend(self.get_scene_nodes(receiver, node, &None));
                continue;
            }
            for value in self.evaluate(node, &None) {
                let Value::Function(function, None) = value else {
                    values.push(value);
                    continue;
                };
                let is_class = matches!(receiver, Value::Class(_));
                if function.has_decorator(&["property", "cached_property"]) && !is_class {
                    values.extend(self.call_function(function, Some(receiver.clone()), Arguments::Any));
                } else if function.has_decorator(&["classmethod"]) {
                    let class = match receiver {
                        Value::Instance(Instance { class, .. }) | Value::Class(class) | Value::EnumMember(class, _) => {
                            Value::Class(*class)
                        }
                        _ => Value::Unknown,
                    };
                    values.push(Value::Function(function, Some(Rc::new(class))));
                } else if !function.has_decorator(&["setter"]) {
                    let is_bound = !is_class && !function.has_decorator(&["staticmethod"]);
                    values.push(Value::Function(function, is_bound.then(|| Rc::new(receiver.clone()))));
                }
            }
        }
        values
    }

    pub fn evaluate_super_attribute(&mut self, class: Line<'db>, receiver: &Value<'db>, name: &Name) -> Values<'db> {
        // With multiple inheritance, the next class may be a sibling that only a subclass brings in.
        let mut members = Vec::new();
        for descendant in self.list_descendants(class) {
            let mut classes = self.list_ancestors(descendant).classes.clone();
            classes.retain(|&other| !self.list_ancestors(other).classes.contains(&class));
            for member in self.find_members(&classes, name) {
                if !members.contains(&member) {
                    members.push(member);
                }
            }
        }
        if members.is_empty() {
            vec![self.evaluate_inherited_attribute(class, name)]
        } else {
            self.evaluate_members(&members, receiver)
        }
    }

    /// Evaluates an attribute that the project does not define.
    fn evaluate_inherited_attribute(&mut self, class: Line<'db>, name: &str) -> Value<'db> {
        let is_method =
            matches!(name, "__init__" | "play" | "set_cell" | "get_node") && !self.may_be_called_by_base(class);
        if is_method { Value::External(["pite.Node.", name].concat().into()) } else { Value::Unknown }
    }

    pub fn evaluate_class_attribute(&mut self, class: Line<'db>, name: &Name) -> Values<'db> {
        let ancestors = self.list_ancestors(class);
        let members = self.find_members(&ancestors.classes, name);
        let are_definitions =
            members.iter().all(|member| member.line.kind() != LineKind::Other && member.line != class);
        if self.is_enum(class) && !are_definitions {
            return members.into_iter().map(|member| Value::EnumMember(class, member)).collect();
        }
        let mut values = self.evaluate_members(&members, &Value::Class(class));
        if members.is_empty() || !are_definitions {
            let value_count = values.len();
            values.extend(self.evaluate_writes(&Value::Class(class), class, name));
            if values.len() > value_count {
                values = mark_as_flowed(values);
            }
        }
        if values.is_empty() { vec![Value::Unknown] } else { values }
    }

    pub fn evaluate_instance_attribute(&mut self, instance: &Instance<'db>, name: &Name) -> Values<'db> {
        let (call, node) = match &instance.identity {
            Identity::Any => (None, None),
            Identity::Attached(node) => (None, Some(*node)),
            Identity::Constructed(call, None) => (Some(*call), None),
            // The arguments of its constructor depend on a frame, so the answer is not cached.
            Identity::Constructed(call, Some(_)) => {
                if self.active_attributes.contains(&(*call, name.clone())) {
                    return vec![Value::Unknown];
                }
                self.active_attributes.push((*call, name.clone()));
                let values = self.compute_instance_attribute(instance, name);
                self.active_attributes.pop();
                return values;
            }
        };
        self.run_query(Query::Attribute(instance.class, call, node, name.clone()), |this| {
            this.compute_instance_attribute(instance, name)
        })
    }

    fn compute_instance_attribute(&mut self, instance: &Instance<'db>, name: &Name) -> Values<'db> {
        let object = Value::Instance(instance.clone());
        let classes = if matches!(instance.identity, Identity::Any) {
            self.list_descendants(instance.class)
        } else {
            vec![instance.class]
        };
        let (mut values, mut members, mut is_field) = (Vec::new(), Vec::new(), false);
        let mut abstract_members = Vec::new();
        for &class in &classes {
            if let Some(field_values) = self.evaluate_field(class, &instance.identity, name) {
                values.extend(field_values);
                is_field = true;
                continue;
            }
            let ancestors = self.list_ancestors(class);
            for member in self.find_members(&ancestors.classes, name) {
                let is_abstract = classes.len() > 1 && member.line.kind() == LineKind::Other && self.is_abstract(class);
                let list = if is_abstract { &mut abstract_members } else { &mut members };
                if !list.contains(&member) {
                    list.push(member);
                }
            }
        }
        values.extend(self.evaluate_members(&members, &object));
        // The default of a base class that every subclass overrides is probably never read.
        abstract_members.retain(|member| !members.contains(member));
        values.extend(mark_as_unchecked(self.evaluate_members(&abstract_members, &object)));
        members.extend(abstract_members);
        if !is_field && !members.is_empty() && members.iter().all(|member| member.line.kind() == LineKind::Function) {
            return values;
        }
        values.extend(self.evaluate_writes(&object, instance.class, name));
        values.extend(self.evaluate_scene_props(instance, name));
        let is_node = has_base(&self.list_ancestors(instance.class), |base| base.starts_with("pite."))
            || !self.list_instance_nodes(instance).is_empty();
        if values.is_empty() {
            values.push(self.evaluate_inherited_attribute(instance.class, name));
        } else if (is_node && ENGINE_ATTRIBUTES.contains(&name.as_str())) || self.may_be_called_by_base(instance.class)
        {
            values.push(Value::Unknown);
        }
        mark_as_flowed(values)
    }

    /// Returns what the project assigns to the attribute `name` of `object`, which is `class` or one of its instances.
    fn evaluate_writes(&mut self, object: &Value<'db>, class: Line<'db>, name: &Name) -> Values<'db> {
        let (mut values, occurrences, reflection) = (Vec::new(), self.find_occurrences(name), self.find_reflection());
        let is_reflected = reflection.written_objects.iter().any(|other| self.may_alias(object, class, other));
        if occurrences.has_unreadable_line || reflection.has_exec || is_reflected {
            values.push(Value::Unknown);
        }
        for &write in &occurrences.attribute_writes {
            let Expr::WriteAttribute { object: target, value, .. } = *write.expr() else { continue };
            let targets = self.evaluate_cached(write.with_id(target));
            let aliases: Vec<_> = targets.iter().filter(|target| self.may_alias(object, class, target)).collect();
            if aliases.is_empty() {
                continue;
            }
            // In a method, `self` is this very object, and in its constructor so are the arguments.
            let method = match write.with_id(target).expr() {
                Expr::Name(target_name, _) if matches!(object, Value::Instance(_) | Value::EnumMember(..)) => {
                    self.find_receiver_method(write.line, target_name).filter(|_| target_name == "self")
                }
                _ => None,
            };
            let env = method.map(|function| {
                let arguments = match object {
                    Value::Instance(Instance { identity: Identity::Constructed(call, env), .. })
                        if self.find_constructors(class) == [function] =>
                    {
                        Arguments::Call { call: *call, env: env.clone(), is_certain: true }
                    }
                    Value::EnumMember(..) => Arguments::Unknown,
                    _ => Arguments::Any,
                };
                let is_narrower =
                    function.get_owner_class().is_some_and(|owner| self.list_ancestors(class).classes.contains(&owner));
                Rc::new(Frame { function, receiver: is_narrower.then(|| object.clone()), arguments })
            });
            let written = self.evaluate(write.with_id(value), &env);
            values.extend(if aliases.iter().all(|alias| alias.is_unknown()) {
                mark_as_unchecked(written)
            } else {
                written
            });
        }
        // `dataclasses.replace` and `_replace` set fields by keyword.
        for call in occurrences.replace_calls.clone() {
            values.extend(
                call.find_argument(usize::MAX, &[name])
                    .map_or_default(|argument| mark_as_unchecked(self.evaluate(argument, &None))),
            );
        }
        values
    }

    /// Whether an assignment through `other` can change an attribute of `object`.
    fn may_alias(&mut self, object: &Value<'db>, class: Line<'db>, other: &Value<'db>) -> bool {
        match (object, other) {
            (Value::Class(_), Value::Instance(_)) => false,
            (Value::Instance(first), Value::Instance(second)) => match (&first.identity, &second.identity) {
                (Identity::Constructed(first_call, _), Identity::Constructed(second_call, _)) => {
                    first_call == second_call
                }
                (Identity::Attached(first_node), Identity::Attached(second_node)) => first_node == second_node,
                (Identity::Any, Identity::Any) => self.may_overlap(second.class, class),
                (Identity::Any, _) => self.list_ancestors(second.class).classes.contains(&class),
                (_, Identity::Any) => self.list_ancestors(class).classes.contains(&second.class),
                _ => false,
            },
            _ => self.may_belong_to(other, class),
        }
    }

    /// Returns the fields of a dataclass or a named tuple, in the order of its constructor's parameters.
    pub fn list_fields(&mut self, class: Line<'db>) -> Vec<&'db Name> {
        let (mut fields, is_named_tuple) = (Vec::new(), self.is_named_tuple(class));
        for &ancestor in self.list_ancestors(class).classes.iter().rev() {
            if !is_named_tuple && !ancestor.has_decorator(&["dataclass"]) {
                continue;
            }
            for node in list_member_lines(ancestor).flat_map(Line::list_nodes) {
                if let Expr::Annotate(name) = node.expr()
                    && !fields.contains(&name)
                {
                    fields.push(name);
                }
            }
        }
        fields
    }

    /// Returns what the generated constructor of `class` stores in the field `name`; `None` if there is no such field.
    fn evaluate_field(&mut self, class: Line<'db>, identity: &Identity<'db>, name: &Name) -> Option<Values<'db>> {
        let position = self.list_fields(class).iter().position(|field| *field == name)?;
        let ancestors = self.list_ancestors(class);
        let mut values = Vec::new();
        let mut default = self.find_members(&ancestors.classes, name).first().copied().map(get_bound_value);
        if let Some(field_call) = default.filter(|default| default.callee_name() == Some("field")) {
            default = field_call.find_argument(usize::MAX, &["default"]);
            if let Some(factory) = field_call.find_argument(usize::MAX, &["default_factory"]) {
                let is_empty_collection =
                    matches!(factory.expr(), Expr::Name(name, _) if matches!(name.as_str(), "list" | "set" | "tuple"));
                values.push(if is_empty_collection {
                    Value::from_elements(Some(field_call), Vec::new())
                } else {
                    Value::Unknown
                });
            }
        }
        // `init=False`, `kw_only` and `InitVar` change which argument a field takes.
        let is_reordered = ancestors.classes.iter().any(|class| {
            ["init", "kw_only", "KW_ONLY", "InitVar"].iter().any(|word| class.find_word_in_block(word).next().is_some())
        });
        if is_reordered || !self.find_constructors(class).is_empty() {
            values.push(Value::Unknown);
        }
        if let Identity::Constructed(call, env) = identity {
            values.extend(self.bind_argument(*call, env, Some(position), name, default));
            return Some(values);
        }
        let call_sites = self.find_call_sites(class);
        for site in &call_sites.sites {
            let bound_values = self.bind_argument(site.call, &None, Some(position), name, default);
            values.extend(if site.is_certain { bound_values } else { mark_as_unchecked(bound_values) });
        }
        if call_sites.is_open {
            values.extend(default.map_or_default(|default| self.evaluate(default, &None)));
            values.push(Value::Unknown);
        }
        Some(values)
    }

    pub fn list_enum_members(&mut self, class: Line<'db>) -> Values<'db> {
        let is_member = |node: &Node<'db>| matches!(node.expr(), Expr::Bind(name, ..) if !name.starts_with('_') && name != class.name());
        list_member_lines(class)
            .flat_map(Line::list_nodes)
            .filter(is_member)
            .map(|binding| Value::EnumMember(class, binding))
            .collect()
    }

    pub fn evaluate_member_attribute(&mut self, class: Line<'db>, binding: Node<'db>, name: &Name) -> Values<'db> {
        let Expr::Bind(member_name, ..) = binding.expr() else { return vec![Value::Unknown] };
        let (member, node) = (Value::EnumMember(class, binding), get_bound_value(binding));
        let has_hook = |word| class.find_word_in_block(word).next().is_some();
        mark_as_flowed(match name.as_str() {
            "name" => vec![Value::from_text(member_name, binding.location(), OriginSyntax::Derived)],
            "value" if has_hook("__new__") || has_hook("_generate_next_value_") => vec![Value::Unknown],
            "value" if node.callee_name() != Some("auto") => to_operand(self.evaluate(node, &None)),
            "value" if has_base(&self.list_ancestors(class), |base| base == "enum.StrEnum") => {
                vec![Value::from_text(&member_name.to_lowercase(), binding.location(), OriginSyntax::Derived)]
            }
            "value" => {
                // Without explicit values among them, members count from 1.
                let members = self.list_enum_members(class);
                let bindings = members.iter().filter_map(|member| {
                    if let Value::EnumMember(_, binding) = member { Some(*binding) } else { None }
                });
                let is_counted = bindings.clone().all(|other| get_bound_value(other).callee_name() == Some("auto"))
                    && has_base(&self.list_ancestors(class), |base| matches!(base, "enum.Enum" | "enum.IntEnum"));
                let number = bindings.take_while(|&other| other != binding).count() as i64 + 1;
                vec![if is_counted {
                    Value::Integer(number, binding.location(), Flow::default())
                } else {
                    Value::Unknown
                }]
            }
            _ => {
                let ancestors = self.list_ancestors(class);
                let members = self.find_members(&ancestors.classes, name);
                if members.is_empty() || members.iter().any(|member| member.line.kind() != LineKind::Function) {
                    return vec![Value::Unknown];
                }
                self.evaluate_members(&members, &member)
            }
        })
    }
}

/// Returns the lines of the body of `class` that are not definitions, and its header, which may hold the body.
fn list_member_lines(class: Line<'_>) -> impl Iterator<Item = Line<'_>> {
    let lines = class.index().list_block(class.number).map(move |number| class.with_number(number));
    lines.filter(move |&line| line == class || (line.kind() == LineKind::Other && line.get_scope() == Some(class)))
}
