//! Evaluates the elements of lists, tuples, sets and dictionaries, and the strings of data files.

use std::rc::Rc;

use super::evaluator::{Evaluator, Query};
use super::program::Node;
use super::value::{Container, Content, Env, Value, Values, mark_as_flowed, mark_as_unchecked, to_operand};
use crate::formats::python::ir::{CollectionKind, Expr};

/// Which entries of a container an access selects.
#[derive(Clone, Copy)]
enum Selector<'a> {
    /// The elements, or the keys of a dictionary.
    Iteration,
    /// The elements, or the values of a dictionary.
    AnyItem,
    Index(i64),
    Key(&'a str),
}

impl<'db> Evaluator<'db> {
    /// Returns every element of `iterables`.
    pub fn iterate(&mut self, iterables: &[Value<'db>]) -> Values<'db> {
        let mut values = Vec::new();
        for iterable in iterables {
            values.extend(match iterable {
                Value::None => Vec::new(),
                Value::Container(container) => self.select(container, Selector::Iteration),
                Value::Class(class) if self.is_enum(*class) => self.list_enum_members(*class),
                Value::Text(template, flow) => self.list_characters(template, *flow),
                Value::Data { .. } => vec![iterable.clone()],
                _ => vec![Value::Unknown],
            });
        }
        values
    }

    /// Returns the element that unpacking takes from `index`.
    pub fn unpack(&mut self, iterable: &Value<'db>, index: usize) -> Values<'db> {
        match iterable {
            Value::Container(container) if !is_mapping(container) => {
                self.select(container, Selector::Index(index as i64))
            }
            Value::Instance(instance) if self.is_named_tuple(instance.class) => {
                let field = self.list_fields(instance.class).get(index).copied();
                field.map_or_default(|field| self.evaluate_instance_attribute(instance, field))
            }
            // The columns of a row cannot be told apart by position.
            Value::Data { files, .. } => vec![Value::Data { files: Rc::clone(files), key: None }],
            _ => self.iterate(std::slice::from_ref(iterable)),
        }
    }

    pub fn get_item(&mut self, node: Node<'db>, object: &Value<'db>, key: Node<'db>, env: &Env<'db>) -> Values<'db> {
        match (object, key.expr()) {
            (Value::None, _) => Vec::new(),
            (Value::Container(_) | Value::Data { .. }, Expr::Text(name, _)) => self.get_named_item(object, name),
            (Value::Container(container), &Expr::Integer(index)) => self.select(container, Selector::Index(index)),
            (Value::Container(container), _) => self.select(container, Selector::AnyItem),
            (Value::Data { files, .. }, Expr::Name(..) | Expr::Attribute(..)) => {
                // A key that is a constant names a column; any other leaves the column as it was.
                let key_values = self.evaluate_operand(key, env);
                let to_column = |value: &Value<'db>| match value {
                    Value::Text(template, flow) if !flow.is_flowed => {
                        Some(Value::Data { files: Rc::clone(files), key: Some(template.to_closed_text()?.into()) })
                    }
                    _ => None,
                };
                key_values.iter().map(to_column).collect::<Option<_>>().unwrap_or_else(|| vec![object.clone()])
            }
            (Value::Data { .. }, _) => vec![object.clone()],
            (Value::Class(class), _) if self.is_enum(*class) => self.list_enum_members(*class),
            (Value::Instance(_), &Expr::Integer(index @ 0..)) => self.unpack(object, index as usize),
            (Value::Text(..), &Expr::Integer(index)) => {
                vec![self.slice(node, object, Some([Some(index), (index != -1).then_some(index + 1)]))]
            }
            (Value::Text(template, flow), _) => self.list_characters(template, *flow),
            _ => vec![Value::Unknown],
        }
    }

    pub fn get_named_item(&mut self, object: &Value<'db>, name: &str) -> Values<'db> {
        match object {
            Value::Container(container) => self.select(container, Selector::Key(name)),
            Value::Data { files, .. } => vec![Value::Data { files: Rc::clone(files), key: Some(name.into()) }],
            _ => vec![Value::Unknown],
        }
    }

    pub fn slice(&mut self, node: Node<'db>, object: &Value<'db>, bounds: Option<[Option<i64>; 2]>) -> Value<'db> {
        match (object, bounds) {
            (Value::Text(template, flow), Some(bounds)) => self.slice_text(node, template, *flow, bounds),
            (Value::Container(container), _) => {
                let elements = self.select(container, Selector::AnyItem);
                Value::from_elements(Some(node), mark_as_unchecked(to_operand(elements)))
            }
            (Value::Data { files, .. }, _) => Value::Data { files: Rc::clone(files), key: None },
            _ => Value::Unknown,
        }
    }

    /// Returns `None` if `object` is neither a container nor data.
    pub fn call_container_method(
        &mut self,
        call: Node<'db>,
        object: &Value<'db>,
        method: &str,
        env: &Env<'db>,
    ) -> Option<Values<'db>> {
        let is_data = match object {
            Value::Data { .. } => true,
            Value::Container(_) => false,
            _ => return None,
        };
        let list_items = |this: &mut Self| match object {
            Value::Container(container) => to_operand(this.select(container, Selector::AnyItem)),
            _ => vec![object.clone()],
        };
        let list_keys = |this: &mut Self| {
            if is_data { vec![Value::Unknown] } else { to_operand(this.iterate(std::slice::from_ref(object))) }
        };
        Some(match (method, call.find_argument(0, &[])) {
            ("get" | "pop" | "setdefault", Some(key)) => {
                let mut values = self.get_item(call, object, key, env);
                values.extend(
                    call.find_argument(1, &["default"])
                        .map_or_default(|default| mark_as_flowed(self.evaluate(default, env))),
                );
                values
            }
            ("pop" | "popleft", None) => list_items(self),
            ("values", _) => vec![Value::from_elements(None, list_items(self))],
            ("keys", _) => vec![Value::from_elements(None, list_keys(self))],
            ("items", _) => {
                vec![Value::from_elements(None, vec![Value::from_positions(vec![list_keys(self), list_items(self)])])]
            }
            ("read" | "readlines" | "splitlines" | "decode" | "strip" | "copy" | "__enter__", _) if is_data => {
                vec![object.clone()]
            }
            _ => vec![Value::Unknown],
        })
    }

    fn select(&mut self, container: &Container<'db>, mut selector: Selector<'_>) -> Values<'db> {
        let mut values = Vec::new();
        if let Some(site) = container.site {
            let uses = self.find_uses(site);
            if !is_mapping(container) && (uses.escapes || uses.is_reordered || !uses.insertions.is_empty()) {
                selector = Selector::AnyItem;
            }
            values = self.run_query(Query::Mutations(site), |this| this.evaluate_insertions(site));
            // The keys that are added to a dictionary are not tracked.
            if is_mapping(container) && matches!(selector, Selector::Iteration) && !values.is_empty() {
                values = vec![Value::Unknown];
            }
        }
        let get_position = |length: usize| match selector {
            Selector::Index(index) => Some(if index < 0 { length as i64 + index } else { index }),
            _ => None,
        };
        match &container.content {
            Content::Elements(elements) => values.extend(elements.iter().cloned()),
            Content::Positions(positions) => {
                let position = get_position(positions.len());
                for (_, elements) in
                    (0..).zip(positions).filter(|&(index, _)| position.is_none_or(|position| position == index))
                {
                    values.extend(elements.iter().cloned());
                }
            }
            Content::Literal(node, env) => match node.expr() {
                Expr::Collection(kind, items) => {
                    let position = get_position(items.len()).filter(|_| *kind != CollectionKind::Unordered);
                    for (_, &item) in
                        (0..).zip(items).filter(|&(index, _)| position.is_none_or(|position| position == index))
                    {
                        values.extend(self.evaluate(node.with_id(item), env));
                    }
                }
                Expr::Mapping(entries) => {
                    for &[key, value] in entries {
                        let selected = match (selector, node.with_id(key).expr()) {
                            (Selector::Iteration, _) => key,
                            (Selector::Key(name), Expr::Text(other, _)) if name != other => continue,
                            (Selector::Index(index), &Expr::Integer(other)) if index != other => continue,
                            _ => value,
                        };
                        values.extend(self.evaluate(node.with_id(selected), env));
                    }
                }
                _ => values.push(Value::Unknown),
            },
        }
        if !self.spend_steps(values.len()) {
            return vec![Value::Unknown];
        }
        mark_as_flowed(values)
    }

    /// Returns what is stored into the container that `site` creates.
    fn evaluate_insertions(&mut self, site: Node<'db>) -> Values<'db> {
        let uses = self.find_uses(site);
        let mut values = if uses.escapes { vec![Value::Unknown] } else { Vec::new() };
        for &(node, is_iterable) in &uses.insertions {
            if is_iterable {
                let iterables = self.evaluate_operand(node, &None);
                values.extend(self.iterate(&iterables));
            } else {
                values.extend(self.evaluate(node, &None));
            }
        }
        values
    }
}

fn is_mapping(container: &Container<'_>) -> bool {
    matches!(&container.content, Content::Literal(node, _) if matches!(node.expr(), Expr::Mapping(_)))
}
