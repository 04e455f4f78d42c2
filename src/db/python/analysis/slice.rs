//! The forward slice of a literal, which decides whether a move may edit it.

use rustc_hash::FxHashSet;

use super::evaluator::Evaluator;
use super::program::{Line, Node};
use crate::base::Name;
use crate::db::files::{self, Db};
use crate::db::python::computed::{FileSpan, Origin, OriginSyntax};
use crate::formats::anchor::Anchor;
use crate::formats::python::ir::Expr;
use crate::formats::python::path_syntax::find_enclosing_builder;

pub struct ForwardSlicer<'db>(Evaluator<'db>);

impl<'db> ForwardSlicer<'db> {
    pub fn new(db: &'db dyn Db) -> Self {
        Self(Evaluator::new(db))
    }

    /// Whether the literal at `origin` reaches only the `sinks`: no comparison, key, label or other string.
    pub fn flows_only_to(&mut self, origin: Origin, sinks: &FxHashSet<FileSpan>) -> bool {
        self.0.reset_budget();
        let Some(mut pending) = self.find_entries(origin) else { return false };
        let mut visited = FxHashSet::default();
        while let Some(node) = pending.pop() {
            if sinks.contains(&node.location()) && node.as_literal().is_none() || !visited.insert(node) {
                continue;
            }
            if let Some(builder) = find_enclosing_builder(node.line.statement(), node.id) {
                pending.push(node.with_id(builder));
                continue;
            }
            let uses = self.0.find_text_uses(node, sinks);
            if uses.escapes || uses.is_observed {
                return false;
            }
            pending.extend(uses.builders);
        }
        true
    }

    /// Returns the expressions at which the literal's value enters the scripts.
    fn find_entries(&mut self, origin: Origin) -> Option<Vec<Node<'db>>> {
        let FileSpan { file, span } = origin.location;
        let key: Name = match (origin.syntax, span.anchor) {
            (OriginSyntax::Python(segment), Anchor::Statement(key)) => {
                let script = self.0.get_script(file)?;
                let line = Line { script, number: script.index.find_line_by_key(key)? };
                let is_literal = |node: &Node<'_>| matches!(node.expr(), Expr::Text(_, other) if other.content.contains_span(segment.content));
                return Some(line.list_nodes().filter(is_literal).collect());
            }
            (OriginSyntax::Data(index), _) => {
                files::get_data_strings(self.0.db, file)[index as usize].key.as_deref()?.into()
            }
            (OriginSyntax::SceneProp, _) => {
                let mut props = files::get_script_props(self.0.db, file)?.props.iter();
                props.find(|prop| prop.span.contains_span(span.relative))?.key.clone()
            }
            _ => return None,
        };
        // A column or a prop is read by its key: as an attribute, as a subscript, or with `get`.
        let occurrences = self.0.find_occurrences(&key);
        let mut entries = occurrences.attribute_reads.clone();
        for node in occurrences.lines.iter().flat_map(|line| line.list_nodes()) {
            match node.expr() {
                Expr::Text(text, _) if *text == key => {
                    entries.extend(
                        node.list_users().filter(|user| matches!(user.expr(), Expr::Subscript(..) | Expr::Call(..))),
                    );
                }
                Expr::Name(name, _) if *name == key && origin.syntax != OriginSyntax::SceneProp => entries.push(node),
                _ => {}
            }
        }
        (!occurrences.has_unreadable_line).then_some(entries)
    }
}
