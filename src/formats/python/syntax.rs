//! Runs tree-sitter.

use std::cell::RefCell;
use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::lines::{LexError, flatten_line, split_lines};
use crate::base::{Code, RawDiagnostic, Span};
use crate::formats::text::normalize_line_breaks;

thread_local! {
    static PARSER: RefCell<Parser> = {
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_python::LANGUAGE.into()).expect("the grammar fits the library");
        RefCell::new(parser)
    };
}

/// Returns `None` if error recovery takes far more steps than any real script of this length.
///
/// `text` must have passed the lexer, since the grammar's scanner aborts past about 500 levels of indentation.
pub fn parse_python(text: &str) -> Option<Tree> {
    let mut remaining_steps = 1000 + text.len() / 10;
    let mut count_step = |_: &ParseState| {
        remaining_steps = remaining_steps.saturating_sub(1);
        if remaining_steps == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    PARSER.with_borrow_mut(|parser| {
        parser.reset();
        let mut read_bytes = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
        parser.parse_with_options(&mut read_bytes, None, Some(ParseOptions::new().progress_callback(&mut count_step)))
    })
}

/// Returns a node's named children, without comments and line continuations.
pub fn list_children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

/// Parses all of `text`, and returns its first syntax error.
pub fn find_syntax_error(text: &str) -> Option<RawDiagnostic> {
    let text = &*normalize_line_breaks(text);
    let (span, message) = match split_lines(text) {
        Err(LexError::Syntax(span, message)) => (span, message),
        Err(LexError::TooDeep(_)) => return None,
        Ok(_) => match parse_python(&flatten_line(text)) {
            Some(tree) => (find_invalid_node(&tree)?.byte_range().into(), "invalid syntax"),
            None => (Span::START, "this is not Python"),
        },
    };
    Some(
        RawDiagnostic::new(Code::InvalidScript, span, format!("syntax error: {message}"))
            .with_note("scripts must be valid Python 3.12"),
    )
}

fn find_invalid_node(tree: &Tree) -> Option<Node<'_>> {
    let mut cursor = tree.walk();
    loop {
        let node = cursor.node();
        // The grammar also accepts Python 2, of which only `print >> file` is valid Python 3.
        let is_python_2 = match node.kind() {
            "print_statement" => node.named_child(0).is_none_or(|first| first.kind() != "chevron"),
            kind => kind == "exec_statement",
        };
        if node.is_error() || node.is_missing() || is_python_2 {
            return Some(node);
        }
        let may_contain_error = node.has_error() || !matches!(node.kind(), "expression_statement" | "return_statement");
        if !(may_contain_error && cursor.goto_first_child()) {
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return Some(tree.root_node()).filter(Node::has_error);
                }
            }
        }
    }
}
