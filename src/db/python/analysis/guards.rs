//! Whether the code tests a value before it uses it. A tested value is not reported as missing.

use super::evaluator::Evaluator;
use super::program::{Line, Node};
use crate::formats::python::LineKind;
use crate::formats::python::ir::{Expr, TestKind};

pub const EXISTENCE_TESTS: [&str; 7] = ["exists", "isfile", "is_file", "isdir", "is_dir", "startswith", "endswith"];

impl Line<'_> {
    /// Whether the line is in a `try` block, or under `with suppress(…)`, of its own function.
    pub fn is_in_try(self) -> bool {
        let index = self.index();
        let ancestors = index.list_ancestors(self.number).take_while(|&line| index.get_kind(line) == LineKind::Other);
        [self.number].into_iter().chain(ancestors).any(|line| match index.get_keyword(line) {
            "try" => true,
            "with" => index.get_code(line).contains("suppress"),
            _ => false,
        })
    }

    /// Whether this header, or an earlier clause of its statement, decides if `line` runs.
    fn governs(self, line: Self) -> bool {
        let index = self.index();
        let is_clause = |&number: &u32| matches!(index.get_keyword(number), "elif" | "else");
        [line.number].into_iter().chain(index.list_ancestors(line.number)).any(|header| {
            let mut clauses = std::iter::successors(Some(header), |number| {
                index.get_previous_sibling(*number).filter(|_| is_clause(number))
            });
            clauses.any(|clause| clause == self.number)
        })
    }

    /// Whether this header can end the function or the iteration, or replace the value of `name`.
    fn can_divert(self, name: &str) -> bool {
        let rebinds_name =
            |line: Self| line.list_nodes().any(|node| matches!(node.expr(), Expr::Bind(other, ..) if other == name));
        self.keyword() == "assert"
            || ["return", "continue", "break", "raise"]
                .iter()
                .any(|word| self.find_word_in_block(word).next().is_some())
            || self.find_word_in_block(name).any(rebinds_name)
    }
}

/// Whether the value of `node` is compared for equality, or is a part of something that is checked for existence.
fn is_tested(node: Node<'_>, is_part: bool) -> bool {
    node.list_users().any(|user| match user.expr() {
        Expr::Test(TestKind::Equality, _) => true,
        Expr::Call(..) if user.callee_name().is_some_and(|name| EXISTENCE_TESTS.contains(&name)) => true,
        Expr::Call(..)
            if !is_part && !crate::formats::python::path_syntax::is_builder(user.line.statement(), user.id) =>
        {
            false
        }
        Expr::Concat(_) | Expr::Format(..) | Expr::Binary(..) | Expr::Attribute(..) | Expr::Call(..) => {
            is_tested(user, true)
        }
        _ => false,
    })
}

impl<'db> Evaluator<'db> {
    /// Whether a test of the variable `name` guards `read`.
    pub fn is_guarded(&mut self, read: Node<'db>, name: &str) -> bool {
        *self.guarded_reads.entry(read).or_insert_with(|| {
            let tests_name = |line: &Line<'db>| {
                line.list_nodes().any(|node| {
                    matches!(node.expr(), Expr::Name(other, _) | Expr::Attribute(_, other) if other == name)
                        && is_tested(node, false)
                })
            };
            let Some(function) = read.line.find_function() else { return tests_name(&read.line) };
            let is_condition = |line: &Line<'db>| {
                *line == read.line || matches!(line.keyword(), "if" | "elif" | "while" | "assert" | "match")
            };
            let mut tests = function.find_word_in_block(name).filter(is_condition).filter(tests_name);
            tests.any(|test| test.governs(read.line) || test.can_divert(name))
        })
    }
}
