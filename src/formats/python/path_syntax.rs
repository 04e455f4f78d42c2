//! Which expressions of a statement build strings, and which literals are paths on their own.

use super::ir::{Expr, ExprId, Operator, Statement};
use crate::base::path::SCHEME;
use crate::formats::path_literal::has_extension;

/// Functions and methods that return a string or a path made of their receiver and arguments.
const BUILDER_FUNCTIONS: [&str; 37] = [
    "str",
    "format",
    "join",
    "replace",
    "lower",
    "upper",
    "casefold",
    "title",
    "capitalize",
    "strip",
    "lstrip",
    "rstrip",
    "removeprefix",
    "removesuffix",
    "zfill",
    "Path",
    "PurePath",
    "PurePosixPath",
    "joinpath",
    "resolve",
    "absolute",
    "as_posix",
    "with_name",
    "with_suffix",
    "with_stem",
    "dirname",
    "basename",
    "abspath",
    "realpath",
    "normpath",
    "fspath",
    "glob",
    "iglob",
    "rglob",
    "iterdir",
    "listdir",
    "scandir",
];

/// Returns the last name of a callee: `join` for `os.path.join`.
pub fn get_callee_name(statement: &Statement, callee: ExprId) -> Option<&str> {
    match statement.get_expr(callee) {
        Expr::Name(name, _) | Expr::Attribute(_, name) => Some(name),
        _ => None,
    }
}

/// Whether `id` computes a string or a path from its operands.
pub fn is_builder(statement: &Statement, id: ExprId) -> bool {
    match statement.get_expr(id) {
        Expr::Concat(_) | Expr::Format(..) => true,
        Expr::Binary(operator, ..) => {
            matches!(operator, Operator::Add | Operator::AddInPlace | Operator::Divide | Operator::Modulo)
        }
        Expr::Call(callee, _) => {
            get_callee_name(statement, *callee).is_some_and(|name| BUILDER_FUNCTIONS.contains(&name))
        }
        Expr::Attribute(_, name) => name == "parent",
        Expr::Subscript(object, _) => {
            matches!(statement.get_expr(*object), Expr::Attribute(_, name) if name == "parents")
        }
        _ => false,
    }
}

/// Returns the builder that has `id` as an operand, a receiver, or an item of a list that it joins or formats.
pub fn find_enclosing_builder(statement: &Statement, id: ExprId) -> Option<ExprId> {
    let mut users = statement.list_users(id);
    let (user, None) = (users.next()?, users.next()) else { return None };
    if is_builder(statement, user) {
        return Some(user);
    }
    match statement.get_expr(user) {
        Expr::Attribute(..) => statement.list_users(user).find(|&outer| match statement.get_expr(outer) {
            Expr::Call(object, _) | Expr::Subscript(object, _) => *object == user && is_builder(statement, outer),
            _ => false,
        }),
        Expr::Choice(_) => find_enclosing_builder(statement, user),
        Expr::Collection(..) => statement.list_users(user).find(|&outer| match statement.get_expr(outer) {
            Expr::Binary(Operator::Modulo, _, right) => *right == user,
            Expr::Call(callee, _) => get_callee_name(statement, *callee) == Some("join"),
            _ => false,
        }),
        _ => None,
    }
}

/// Returns the outermost builder around `id`, or `id` itself.
pub fn find_outermost_builder(statement: &Statement, mut id: ExprId) -> ExprId {
    while let Some(builder) = find_enclosing_builder(statement, id) {
        id = builder;
    }
    id
}

/// Whether `text` names one file, or a glob of files, without being formatted or extended.
pub fn is_complete_path(text: &str) -> bool {
    let stem = text.rsplit_once('.').map_or("", |(stem, _)| stem);
    has_extension(text) && !stem.is_empty() && !stem.ends_with('/') && super::template::find_style(text).is_none()
}

/// Whether `text` could be a path, or a part of one.
pub fn is_path_fragment(text: &str) -> bool {
    text.contains(SCHEME)
        || has_extension(text)
        || text.match_indices(['/', '\\']).any(|(offset, _)| offset > 0 && !text[..offset].ends_with('.'))
}
