//! Lowers expressions and assignment targets.

use tree_sitter::Node;

use super::builder::Builder;
use crate::base::Name;
use crate::formats::python::ir::{Argument, ArgumentKind, CollectionKind, Expr, ExprId, Operator, TestKind};
use crate::formats::python::strings::{LiteralSegment, Quoting};
use crate::formats::python::syntax::list_children;

/// Below this depth an expression is flattened into one [`Expr::Unknown`], which bounds the recursion.
const MAX_DEPTH: usize = 64;

impl<'a> Builder<'a> {
    pub fn lower_expr(&mut self, node: Node<'a>) -> ExprId {
        if self.depth >= MAX_DEPTH {
            return self.lower_leaves(node);
        }
        self.depth += 1;
        let id = self.lower_known_expr(node).unwrap_or_else(|| {
            let operands = self.lower_children(node);
            self.add(node, Expr::Unknown(operands))
        });
        self.depth -= 1;
        id
    }

    pub fn lower_field(&mut self, node: Node<'a>, field: &str) -> Option<ExprId> {
        Some(self.lower_expr(node.child_by_field_name(field)?))
    }

    pub fn lower_children(&mut self, node: Node<'a>) -> Vec<ExprId> {
        list_children(node).into_iter().map(|child| self.lower_expr(child)).collect()
    }

    /// Lowers the names, attributes and strings beneath `node` as escaping operands, without recursion.
    fn lower_leaves(&mut self, node: Node<'a>) -> ExprId {
        let (mut operands, mut pending) = (Vec::new(), vec![node]);
        while let Some(node) = pending.pop() {
            let text = self.get_text(node);
            if node.kind() == "identifier" {
                let object = self.add_unknown(node);
                operands.extend([self.lower_name(node), self.add(node, Expr::Attribute(object, text.into()))]);
            } else if let Some(quoting) = Quoting::from_literal(text).filter(|_| node.kind() == "string") {
                let content = quoting.get_content_span(node.byte_range().into());
                operands.extend(content.map(|content| self.add_text(node, quoting, content.range())));
            }
            pending.extend(list_children(node));
        }
        self.add(node, Expr::Unknown(operands))
    }

    fn lower_name(&mut self, node: Node<'a>) -> ExprId {
        let name = self.get_text(node);
        let expr = match self.local_names.iter().rfind(|(local_name, _)| *local_name == name) {
            Some(&(_, value)) => Expr::Choice(vec![value]),
            None => Expr::Name(name.into(), self.level),
        };
        self.add(node, expr)
    }

    fn lower_known_expr(&mut self, node: Node<'a>) -> Option<ExprId> {
        let expr = match node.kind() {
            "identifier" => return Some(self.lower_name(node)),
            "string" => return self.lower_string(node),
            "call" => return self.lower_call(node),
            "parenthesized_expression" => return Some(self.lower_expr(*list_children(node).first()?)),
            "lambda"
            | "list_comprehension"
            | "set_comprehension"
            | "dictionary_comprehension"
            | "generator_expression" => {
                let local_count = self.local_names.len();
                let id = if node.kind() == "lambda" { self.lower_lambda(node) } else { self.lower_comprehension(node) };
                self.local_names.truncate(local_count);
                return id;
            }
            "named_expression" => {
                let value = self.lower_field(node, "value")?;
                self.lower_target(node.child_by_field_name("name")?, value);
                Expr::Choice(vec![value])
            }
            "integer" | "unary_operator" => Expr::Integer(self.parse_integer(node)?),
            "none" => Expr::None,
            "attribute" => {
                let name = self.get_text(node.child_by_field_name("attribute")?);
                Expr::Attribute(self.lower_field(node, "object")?, name.into())
            }
            "subscript" => self.lower_subscript(node)?,
            "concatenated_string" => Expr::Concat(self.lower_children(node)),
            "binary_operator" => {
                let operator = parse_operator(node.child_by_field_name("operator")?.kind())?;
                Expr::Binary(operator, self.lower_field(node, "left")?, self.lower_field(node, "right")?)
            }
            "boolean_operator" => Expr::Choice(self.lower_children(node)),
            "conditional_expression" => {
                let [consequence, condition, alternative] = self.lower_children(node)[..] else { return None };
                self.add(node, Expr::Test(TestKind::Truth, vec![condition]));
                Expr::Choice(vec![consequence, alternative])
            }
            "not_operator" => Expr::Test(TestKind::Truth, self.lower_children(node)),
            "comparison_operator" => {
                let kind = match node.child_by_field_name("operators")?.kind() {
                    "==" | "!=" | "in" | "not in" => TestKind::Equality,
                    "is" | "is not" => TestKind::Truth,
                    _ => TestKind::Ordering,
                };
                Expr::Test(kind, self.lower_children(node))
            }
            "tuple" | "expression_list" => self.lower_collection(node, CollectionKind::Tuple),
            "list" => self.lower_collection(node, CollectionKind::List),
            "set" => self.lower_collection(node, CollectionKind::Unordered),
            "list_splat" => Expr::Element(self.lower_expr(node.named_child(0)?)),
            "dictionary" => {
                Expr::Mapping(list_children(node).into_iter().filter_map(|entry| self.lower_entry(entry)).collect())
            }
            "yield" => {
                let mut value = self.lower_expr(node.named_child(0)?);
                if node.child(1).is_some_and(|keyword| keyword.kind() == "from") {
                    value = self.add(node, Expr::Element(value));
                }
                Expr::Yield(value)
            }
            _ => return None,
        };
        Some(self.add(node, expr))
    }

    fn parse_integer(&self, node: Node<'_>) -> Option<i64> {
        self.get_text(node).replace('_', "").parse().ok()
    }

    fn lower_subscript(&mut self, node: Node<'a>) -> Option<Expr> {
        let [object, index] = list_children(node)[..] else { return None };
        let object = self.lower_expr(object);
        if index.kind() != "slice" {
            return Some(Expr::Subscript(object, self.lower_expr(index)));
        }
        self.lower_expr(index);
        let parse_bound =
            |text: &str| if text.trim().is_empty() { Some(None) } else { text.trim().parse().ok().map(Some) };
        let bounds = self.get_text(index).split_once(':');
        Some(Expr::Slice(object, bounds.and_then(|(start, end)| Some([parse_bound(start)?, parse_bound(end)?]))))
    }

    fn lower_collection(&mut self, node: Node<'a>, kind: CollectionKind) -> Expr {
        let has_splat = list_children(node).iter().any(|item| item.kind() == "list_splat");
        Expr::Collection(if has_splat { CollectionKind::Unordered } else { kind }, self.lower_children(node))
    }

    fn lower_entry(&mut self, entry: Node<'a>) -> Option<[ExprId; 2]> {
        if entry.kind() == "pair" {
            return Some([self.lower_field(entry, "key")?, self.lower_field(entry, "value")?]);
        }
        let mapping = self.lower_expr(entry.named_child(0)?);
        let key = self.add(entry, Expr::Element(mapping));
        Some([key, self.add(entry, Expr::Subscript(mapping, key))])
    }

    fn lower_lambda(&mut self, node: Node<'a>) -> Option<ExprId> {
        let (mut operands, mut names) = (Vec::new(), Vec::new());
        for parameter in node.child_by_field_name("parameters").map(list_children).unwrap_or_default() {
            operands.extend(self.lower_field(parameter, "value"));
            names.push((self.get_text(parameter.named_child(0).unwrap_or(parameter)), self.add_unknown(parameter)));
        }
        self.local_names.extend(names);
        operands.extend(self.lower_field(node, "body"));
        Some(self.add(node, Expr::Unknown(operands)))
    }

    fn lower_comprehension(&mut self, node: Node<'a>) -> Option<ExprId> {
        for clause in list_children(node).into_iter().skip(1) {
            if clause.kind() == "for_in_clause" {
                let iterable = self.lower_field(clause, "right")?;
                let element = self.add(clause, Expr::Element(iterable));
                self.bind_pattern(clause.child_by_field_name("left")?, element, true);
            } else {
                let operands = self.lower_children(clause);
                self.add(clause, Expr::Test(TestKind::Truth, operands));
            }
        }
        let body = node.child_by_field_name("body")?;
        let expr = match body.kind() {
            "pair" => Expr::Mapping(vec![self.lower_entry(body)?]),
            _ => Expr::Collection(CollectionKind::Unordered, vec![self.lower_expr(body)]),
        };
        Some(self.add(node, expr))
    }

    fn lower_call(&mut self, node: Node<'a>) -> Option<ExprId> {
        let (callee, list) = (node.child_by_field_name("function")?, node.child_by_field_name("arguments")?);
        let callee_text = self.get_text(callee);
        let callee = self.lower_expr(callee);
        let mut arguments = Vec::new();
        for item in if list.kind() == "argument_list" { list_children(list) } else { vec![list] } {
            let (kind, value) = match item.kind() {
                "keyword_argument" => {
                    let name = self.get_text(item.child_by_field_name("name")?);
                    (ArgumentKind::Keyword(name.into()), item.child_by_field_name("value")?)
                }
                "dictionary_splat" => (ArgumentKind::DoubleStarred, item.named_child(0)?),
                "list_splat" => (ArgumentKind::Starred, item),
                _ => (ArgumentKind::Positional, item),
            };
            arguments.push(Argument { kind, value: self.lower_expr(value) });
        }
        // With a literal name, reflection is a plain attribute access.
        if let [object, name, rest @ ..] = &arguments[..]
            && let Expr::Text(name, _) = self.statement.get_expr(name.value)
            && matches!(callee_text, "getattr" | "setattr")
        {
            let (object, name) = (object.value, name.clone());
            let expr = match (callee_text, rest) {
                ("setattr", [value]) => Expr::WriteAttribute { object, name, value: value.value },
                _ => {
                    let attribute = self.add(node, Expr::Attribute(object, name));
                    Expr::Choice([attribute].into_iter().chain(rest.iter().map(|default| default.value)).collect())
                }
            };
            return Some(self.add(node, expr));
        }
        Some(self.add(node, Expr::Call(callee, arguments)))
    }

    fn add_text(&mut self, literal: Node<'_>, quoting: Quoting, content: std::ops::Range<usize>) -> ExprId {
        let value = quoting.decode(self.source.get(content.clone()).unwrap_or("")).into();
        let segment =
            LiteralSegment { literal: self.to_span(literal.byte_range()), content: self.to_span(content), doubled: "" };
        self.add(literal, Expr::Text(value, segment))
    }

    fn lower_string(&mut self, node: Node<'a>) -> Option<ExprId> {
        let quoting = Quoting::from_literal(self.get_text(node))?;
        let content = quoting.get_content_span(node.byte_range().into())?.range();
        let mut fields = if quoting.is_formatted { list_children(node) } else { Vec::new() };
        fields.retain(|child| child.kind() == "interpolation");
        if fields.is_empty() {
            return Some(self.add_text(node, quoting, content));
        }
        let (mut parts, mut offset) = (Vec::new(), content.start);
        for field in fields {
            if offset < field.start_byte() {
                parts.push(self.add_text(node, quoting, offset..field.start_byte()));
            }
            let value = self.lower_field(field, "expression")?;
            let spec = self.lower_format_spec(field);
            parts.push(self.add(field, Expr::Format(value, spec)));
            offset = field.end_byte();
        }
        if offset < content.end {
            parts.push(self.add_text(node, quoting, offset..content.end));
        }
        Some(self.add(node, Expr::Concat(parts)))
    }

    /// Returns `None` if the field has a nested field, `=`, or a conversion other than `!s`.
    fn lower_format_spec(&mut self, field: Node<'a>) -> Option<Name> {
        let specifier = field.child_by_field_name("format_specifier");
        let nested_fields = specifier.map(|specifier| self.lower_children(specifier)).unwrap_or_default();
        let suffix =
            self.source[field.child_by_field_name("expression")?.end_byte()..field.end_byte() - 1].trim_start();
        let suffix = suffix.trim_prefix("!s");
        let spec = if suffix.is_empty() { suffix } else { suffix.strip_prefix(':')? };
        nested_fields.is_empty().then(|| spec.into())
    }

    pub fn lower_target(&mut self, target: Node<'a>, value: ExprId) {
        self.bind_pattern(target, value, false);
    }

    /// `is_local` says that the names are variables of a comprehension.
    fn bind_pattern(&mut self, target: Node<'a>, value: ExprId, is_local: bool) -> Option<()> {
        let expr = match target.kind() {
            "identifier" if is_local => {
                self.local_names.push((self.get_text(target), value));
                return Some(());
            }
            "identifier" => Expr::Bind(self.get_text(target).into(), self.level, value),
            "attribute" => {
                let name = self.get_text(target.child_by_field_name("attribute")?).into();
                Expr::WriteAttribute { object: self.lower_field(target, "object")?, name, value }
            }
            "subscript" => {
                let (object, index) = (self.lower_field(target, "value")?, target.child_by_field_name("subscript")?);
                let value = if index.kind() == "slice" { self.add(target, Expr::Element(value)) } else { value };
                Expr::WriteItem { object, key: self.lower_expr(index), value }
            }
            "as_pattern_target" | "parenthesized_expression" => {
                return self.bind_pattern(target.named_child(0)?, value, is_local);
            }
            "list_splat_pattern" | "list_splat" => {
                let list = self.add(target, Expr::Collection(CollectionKind::Unordered, vec![value]));
                return self.bind_pattern(target.named_child(0)?, list, is_local);
            }
            _ => {
                let items = list_children(target);
                // `(name) = value` parses as a tuple pattern without a comma.
                if items.len() == 1 && target.kind() == "tuple_pattern" && !self.get_text(target).contains(',') {
                    return self.bind_pattern(items[0], value, is_local);
                }
                let mut is_position_known = true;
                for (index, item) in items.into_iter().enumerate() {
                    is_position_known &= !item.kind().starts_with("list_splat");
                    let element = self
                        .add(item, if is_position_known { Expr::Unpack(value, index) } else { Expr::Element(value) });
                    self.bind_pattern(item, element, is_local);
                }
                return Some(());
            }
        };
        self.add(target, expr);
        Some(())
    }
}

pub fn parse_operator(token: &str) -> Option<Operator> {
    Some(match token {
        "+" => Operator::Add,
        "+=" => Operator::AddInPlace,
        "-" | "-=" => Operator::Subtract,
        "*" => Operator::Multiply,
        "/" | "/=" => Operator::Divide,
        "//" | "//=" => Operator::FloorDivide,
        "%" | "%=" => Operator::Modulo,
        _ => return None,
    })
}
