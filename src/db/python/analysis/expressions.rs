//! Evaluates an expression, by its kind.

use std::rc::Rc;

use super::evaluator::{Evaluator, MAX_VALUE_COUNT, Query};
use super::program::Node;
use super::value::{Container, Content, Env, Flow, Value, Values, to_operand};
use crate::base::Name;
use crate::db::python::computed::OriginSyntax;
use crate::formats::python::ir::{CollectionKind, Expr, Operator};

impl<'db> Evaluator<'db> {
    /// The result may hold [`Value::Cycle`], so it must only be copied.
    pub fn evaluate(&mut self, node: Node<'db>, env: &Env<'db>) -> Values<'db> {
        // A literal costs no budget, so that an expression keeps its own text when the budget is spent.
        if node.as_literal().is_some() {
            return self.evaluate_literal(node);
        }
        let values = self.descend(|this| this.evaluate_expr(node, env));
        values.filter(|values| values.len() <= MAX_VALUE_COUNT).unwrap_or_else(|| match node.expr() {
            Expr::Concat(parts) => {
                self.concatenate(node, parts.iter().map(|&id| self.evaluate_literal(node.with_id(id))).collect())
            }
            _ => vec![Value::Unknown],
        })
    }

    fn evaluate_literal(&self, node: Node<'db>) -> Values<'db> {
        let Expr::Text(text, segment) = node.expr() else { return vec![Value::Unknown] };
        vec![Value::from_text(text, node.location(), OriginSyntax::Python(*segment))]
    }

    /// Evaluates `node` for an operation other than copying.
    pub fn evaluate_operand(&mut self, node: Node<'db>, env: &Env<'db>) -> Values<'db> {
        to_operand(self.evaluate(node, env))
    }

    /// Like [`Self::evaluate_operand`] with no environment, memoized.
    pub fn evaluate_cached(&mut self, node: Node<'db>) -> Values<'db> {
        to_operand(self.run_query(Query::Expression(node), |this| this.evaluate(node, &None)))
    }

    fn evaluate_expr(&mut self, node: Node<'db>, env: &Env<'db>) -> Values<'db> {
        match *node.expr() {
            Expr::Integer(value) => vec![Value::Integer(value, node.location(), Flow::default())],
            Expr::None => vec![Value::None],
            Expr::Name(ref name, level) => self.evaluate_name(node, name, level, env),
            Expr::Imported(ref name) => self.evaluate_import(node.line.file(), name),
            Expr::Choice(ref options) => options.iter().flat_map(|&id| self.evaluate(node.with_id(id), env)).collect(),
            Expr::Attribute(object, ref name) => {
                let objects = self.evaluate_operand(node.with_id(object), env);
                let evaluate_one = |object: &Value<'db>| match object {
                    Value::Text(template, flow) => self.evaluate_path_attribute(node, template, *flow, name),
                    _ => self.evaluate_attribute(object, name),
                };
                objects.iter().flat_map(evaluate_one).collect()
            }
            Expr::Call(..) => self.evaluate_call(node, env),
            Expr::Concat(ref parts) => {
                let parts = parts.iter().map(|&id| self.evaluate_operand(node.with_id(id), env)).collect();
                self.concatenate(node, parts)
            }
            Expr::Format(operand, ref spec) => {
                let values = self.evaluate_operand(node.with_id(operand), env);
                self.format_values(values, spec.as_deref())
            }
            Expr::Binary(operator, left, right) => {
                self.evaluate_binary(node, operator, node.with_id(left), node.with_id(right), env)
            }
            Expr::Collection(CollectionKind::Tuple, _) => {
                vec![Value::Container(Rc::new(Container { site: None, content: Content::Literal(node, env.clone()) }))]
            }
            Expr::Collection(..) | Expr::Mapping(_) => {
                vec![Value::Container(Rc::new(Container {
                    site: Some(node),
                    content: Content::Literal(node, env.clone()),
                }))]
            }
            Expr::Element(iterable) => {
                let iterables = self.evaluate_operand(node.with_id(iterable), env);
                self.iterate(&iterables)
            }
            Expr::Unpack(iterable, index) => {
                let iterables = self.evaluate_operand(node.with_id(iterable), env);
                iterables.iter().flat_map(|iterable| self.unpack(iterable, index)).collect()
            }
            Expr::Subscript(object, key) => {
                let objects = self.evaluate_operand(node.with_id(object), env);
                objects.iter().flat_map(|object| self.get_item(node, object, node.with_id(key), env)).collect()
            }
            Expr::Slice(object, bounds) => {
                let objects = self.evaluate_operand(node.with_id(object), env);
                objects.iter().map(|object| self.slice(node, object, bounds)).collect()
            }
            Expr::Parameter(index) => self.evaluate_parameter(node.line, index, env),
            Expr::Function(_) if node.line.has_unknown_decorator() => vec![Value::Unknown],
            Expr::Function(_) => vec![Value::Function(node.line, None)],
            Expr::Class(_) => vec![Value::Class(node.line)],
            _ => vec![Value::Unknown],
        }
    }

    pub fn evaluate_attribute(&mut self, object: &Value<'db>, name: &Name) -> Values<'db> {
        match object {
            Value::None => Vec::new(),

            Value::External(dotted_name) => vec![Value::External([dotted_name, ".", name].concat().into())],
            Value::Module(module) => self.evaluate_module_attribute(module, name),
            Value::Class(class) => self.evaluate_class_attribute(*class, name),
            Value::Instance(instance) => self.evaluate_instance_attribute(instance, name),
            Value::EnumMember(class, binding) => self.evaluate_member_attribute(*class, *binding, name),
            Value::Super(class, receiver) => self.evaluate_super_attribute(*class, receiver, name),
            _ => vec![Value::Unknown],
        }
    }

    fn evaluate_binary(
        &mut self,
        node: Node<'db>,
        operator: Operator,
        left: Node<'db>,
        right: Node<'db>,
        env: &Env<'db>,
    ) -> Values<'db> {
        let left_values = self.evaluate_operand(left, env);
        let is_text = |value: &Value<'_>| matches!(value, Value::Text(..) | Value::EnumMember(..));
        if operator == Operator::Modulo && left_values.iter().any(is_text) {
            return self.apply_percent_format(node, left_values, right, env);
        }
        let right_values = self.evaluate_operand(right, env);
        let operands = || left_values.iter().chain(&right_values);
        match operator {
            Operator::Add | Operator::AddInPlace if operands().any(|value| matches!(value, Value::Container(_))) => {
                let elements = self.iterate(&[left_values, right_values].concat());
                vec![Value::from_elements(Some(node), to_operand(elements))]
            }
            Operator::Add | Operator::AddInPlace if operands().any(is_text) => {
                self.concatenate(node, vec![left_values, right_values])
            }
            Operator::Divide if operands().any(is_text) => self.join_paths(node, vec![left_values, right_values], true),
            _ => self.compute_arithmetic(operator, &left_values, &right_values),
        }
    }

    fn compute_arithmetic(
        &mut self,
        operator: Operator,
        left_values: &[Value<'db>],
        right_values: &[Value<'db>],
    ) -> Values<'db> {
        let count = left_values.len() * right_values.len();
        if count > MAX_VALUE_COUNT || !self.spend_steps(count) {
            return vec![Value::Unknown];
        }
        let mut values = Vec::new();
        let mut seen = rustc_hash::FxHashSet::default();
        for (left, right) in left_values.iter().flat_map(|left| right_values.iter().map(move |right| (left, right))) {
            let (&Value::Integer(a, location, left_flow), &Value::Integer(b, _, right_flow)) = (left, right) else {
                return vec![Value::Unknown];
            };
            let result = match operator {
                Operator::Add | Operator::AddInPlace => a.checked_add(b),
                Operator::Subtract => a.checked_sub(b),
                Operator::Multiply => a.checked_mul(b),
                Operator::FloorDivide if b > 0 => Some(a.div_euclid(b)),
                Operator::Modulo if b > 0 => Some(a.rem_euclid(b)),
                _ => None,
            };
            let Some(result) = result else { return vec![Value::Unknown] };
            if seen.insert(result) {
                values.push(Value::Integer(result, location, left_flow.combine(right_flow)));
            }
        }
        values
    }
}
