//! The state of one lowering.

use tree_sitter::Node;

use crate::base::Span;
use crate::formats::python::ir::{Expr, ExprId, Level, Statement};

pub struct Builder<'a> {
    /// The line, between whatever tree-sitter needs around it to parse it.
    pub source: &'a str,
    pub prefix_length: usize,
    pub statement: Statement,
    pub level: Level,
    /// The variables of the enclosing lambdas and comprehensions, innermost last.
    pub local_names: Vec<(&'a str, ExprId)>,
    pub depth: usize,
}

impl<'a> Builder<'a> {
    pub fn get_text(&self, node: Node<'_>) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or("")
    }

    pub fn to_span(&self, range: std::ops::Range<usize>) -> Span {
        Span::from(range.start.saturating_sub(self.prefix_length)..range.end.saturating_sub(self.prefix_length))
    }

    pub fn add(&mut self, node: Node<'_>, expr: Expr) -> ExprId {
        let id = self.statement.exprs.len() as ExprId;
        expr.visit_operands(|operand| self.statement.uses.push((operand, id)));
        self.statement.exprs.push(expr);
        self.statement.spans.push(self.to_span(node.byte_range()));
        id
    }

    pub fn add_unknown(&mut self, node: Node<'_>) -> ExprId {
        self.add(node, Expr::Unknown(Vec::new()))
    }
}
