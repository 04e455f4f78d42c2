//! Handles to the lines and expressions of scripts.

use std::hash::{Hash, Hasher};

use crate::base::Span;
use crate::db::files::{FileId, ScriptView};
use crate::db::python::computed::FileSpan;
use crate::formats::anchor::{Anchor, AnchoredSpan};
use crate::formats::python::ir::{Argument, ArgumentKind, Expr, ExprId, Level, Statement};
use crate::formats::python::path_syntax::get_callee_name;
use crate::formats::python::{LineKind, ScriptIndex};

/// A logical line. A function or a class is identified by its header line.
#[derive(Clone, Copy)]
pub struct Line<'db> {
    pub script: ScriptView<'db>,
    pub number: u32,
}

/// An expression in a line.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node<'db> {
    pub line: Line<'db>,
    pub id: ExprId,
}

impl PartialEq for Line<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.file(), self.number) == (other.file(), other.number)
    }
}

impl Eq for Line<'_> {}

impl Hash for Line<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.file(), self.number).hash(state);
    }
}

impl<'db> Line<'db> {
    pub fn file(self) -> FileId {
        self.script.id
    }

    pub fn index(self) -> &'db ScriptIndex {
        self.script.index
    }

    pub fn statement(self) -> &'db Statement {
        self.index().get_statement(self.number)
    }

    pub fn kind(self) -> LineKind {
        self.index().get_kind(self.number)
    }

    pub fn keyword(self) -> &'db str {
        self.index().get_keyword(self.number)
    }

    /// The name of the function or class that the line defines.
    pub fn name(self) -> &'db str {
        self.index().get_defined_name(self.number)
    }

    pub fn with_number(self, number: u32) -> Self {
        Self { number, ..self }
    }

    /// Returns the function or class around the line; `None` at module level.
    pub fn get_scope(self) -> Option<Self> {
        self.index().get_scope(self.number).map(|number| self.with_number(number))
    }

    pub fn get_scope_at(self, level: Level) -> Option<Self> {
        if level == Level::Body { Some(self) } else { self.get_scope() }
    }

    /// Returns the class whose method this function is.
    pub fn get_owner_class(self) -> Option<Self> {
        self.get_scope().filter(|scope| scope.kind() == LineKind::Class)
    }

    /// Returns the line itself if it is a function, or else the innermost function around it.
    pub fn find_function(self) -> Option<Self> {
        std::iter::successors(Some(self), |line| line.get_scope()).find(|line| line.kind() == LineKind::Function)
    }

    /// Returns the lines of this definition that contain `word`, its header included.
    pub fn find_word_in_block(self, word: &str) -> impl Iterator<Item = Self> + use<'db> {
        let numbers = self.script.find_word(word, self.index().list_block(self.number));
        numbers.into_iter().map(move |number| self.with_number(number))
    }

    /// Returns the last name of each decorator of this definition: `cache` for `@functools.cache()`.
    pub fn list_decorators(self) -> impl Iterator<Item = &'db str> {
        let index = self.index();
        let previous_lines =
            std::iter::successors(index.get_previous_sibling(self.number), |&line| index.get_previous_sibling(line));
        previous_lines.take_while(|&line| index.get_kind(line) == LineKind::Decorator).map(|line| {
            let dotted_name = index.get_code(line).split('(').next().unwrap_or("");
            dotted_name.rsplit(['.', '@']).next().unwrap_or("").trim()
        })
    }

    pub fn has_decorator(self, names: &[&str]) -> bool {
        self.list_decorators().any(|name| names.contains(&name))
    }

    /// Whether a decorator may replace this function, or call it with other arguments.
    pub fn has_unknown_decorator(self) -> bool {
        const TRANSPARENT_DECORATORS: [&str; 12] = [
            "staticmethod",
            "classmethod",
            "property",
            "cached_property",
            "setter",
            "cache",
            "lru_cache",
            "abstractmethod",
            "override",
            "overload",
            "final",
            "wraps",
        ];
        self.list_decorators().any(|name| !TRANSPARENT_DECORATORS.contains(&name))
    }

    /// Whether the line cannot be understood, so that it may do anything with the words in it.
    pub fn is_unreadable(self) -> bool {
        self.index().has_lex_error || self.statement().has_syntax_error
    }

    pub fn list_nodes(self) -> impl Iterator<Item = Node<'db>> {
        (0..self.statement().exprs.len() as ExprId).map(move |id| Node { line: self, id })
    }

    pub fn anchor_span(self, relative: Span) -> FileSpan {
        FileSpan {
            file: self.file(),
            span: AnchoredSpan { anchor: Anchor::Statement(self.index().get_key(self.number)), relative },
        }
    }
}

impl<'db> Node<'db> {
    pub fn expr(self) -> &'db Expr {
        self.line.statement().get_expr(self.id)
    }

    /// Returns another expression of the same line.
    pub fn with_id(self, id: ExprId) -> Self {
        Self { id, ..self }
    }

    pub fn list_users(self) -> impl Iterator<Item = Self> {
        self.line.statement().list_users(self.id).map(move |id| self.with_id(id))
    }

    pub fn location(self) -> FileSpan {
        self.line.anchor_span(self.line.statement().spans[self.id as usize])
    }

    pub fn as_literal(self) -> Option<&'db str> {
        if let Expr::Text(text, _) = self.expr() { Some(text) } else { None }
    }

    /// The arguments of a call.
    pub fn arguments(self) -> &'db [Argument] {
        if let Expr::Call(_, arguments) = self.expr() { arguments } else { &[] }
    }

    /// The last name of a call's callee.
    pub fn callee_name(self) -> Option<&'db str> {
        let Expr::Call(callee, _) = self.expr() else { return None };
        get_callee_name(self.line.statement(), *callee)
    }

    /// The object whose method a call invokes.
    pub fn receiver(self) -> Option<Self> {
        let Expr::Call(callee, _) = self.expr() else { return None };
        let Expr::Attribute(object, _) = self.with_id(*callee).expr() else { return None };
        Some(self.with_id(*object))
    }

    /// Returns the argument of a call that is at `index` or has one of `keywords`. A starred argument covers every later index.
    pub fn find_argument(self, index: usize, keywords: &[&str]) -> Option<Self> {
        let arguments = self.arguments();
        let has_keyword = |argument: &&Argument| matches!(&argument.kind, ArgumentKind::Keyword(name) if keywords.contains(&name.as_str()));
        let mut positional = arguments
            .iter()
            .take_while(|argument| matches!(argument.kind, ArgumentKind::Positional | ArgumentKind::Starred));
        let starred = positional.clone().take(index).find(|argument| argument.kind == ArgumentKind::Starred);
        let argument = arguments.iter().find(has_keyword).or(starred).or_else(|| positional.nth(index))?;
        Some(self.with_id(argument.value))
    }

    /// Returns the calls that have this expression as their callee.
    pub fn list_calls(self) -> impl Iterator<Item = Self> {
        self.list_users().filter(move |user| matches!(user.expr(), Expr::Call(callee, _) if *callee == self.id))
    }
}
