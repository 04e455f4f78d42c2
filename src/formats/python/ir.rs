//! The intermediate representation of one logical line.
//!
//! Syntax that is not modelled becomes [`Expr::Unknown`], whose operands escape. So the analysis is sound by
//! default, and each construct that is added only gains precision.

use super::module_name::QualifiedName;
use super::strings::LiteralSegment;
use crate::base::{Name, Span};

/// An index into the expressions of a [`Statement`]. Operands have lower ids than their users.
pub type ExprId = u32;

#[derive(Debug, PartialEq)]
pub enum Expr {
    /// A string literal, or one run of text in an f-string.
    Text(Name, LiteralSegment),
    Integer(i64),
    None,
    /// A name that is read.
    Name(Name, Level),
    Attribute(ExprId, Name),
    Subscript(ExprId, ExprId),
    /// With its bounds, if they are literals.
    Slice(ExprId, Option<[Option<i64>; 2]>),
    Call(ExprId, Vec<Argument>),
    /// An f-string, or adjacent literals.
    Concat(Vec<ExprId>),
    /// A field of an f-string, with its format spec if that is a literal.
    Format(ExprId, Option<Name>),
    Binary(Operator, ExprId, ExprId),
    /// Any one of the operands: a conditional expression, `and` or `or`.
    Choice(Vec<ExprId>),
    Collection(CollectionKind, Vec<ExprId>),
    Mapping(Vec<[ExprId; 2]>),
    /// Any element of an iterable.
    Element(ExprId),
    /// The element that an unpacking assignment takes from this index.
    Unpack(ExprId, usize),
    /// Only a truth value depends on the operands.
    Test(TestKind, Vec<ExprId>),
    Unknown(Vec<ExprId>),

    /// The parameter at this index of the function that the statement defines.
    Parameter(usize),
    Function(Vec<Parameter>),
    /// With its bases.
    Class(Vec<ExprId>),
    /// What an import binds.
    Imported(QualifiedName),

    Bind(Name, Level, ExprId),
    WriteAttribute {
        object: ExprId,
        name: Name,
        value: ExprId,
    },
    WriteItem {
        object: ExprId,
        key: ExprId,
        value: ExprId,
    },
    Return(ExprId),
    Yield(ExprId),
    /// A `global` or `nonlocal` declaration.
    Declare {
        name: Name,
        is_global: bool,
    },
    /// A name with a type annotation, which in a dataclass is a field.
    Annotate(Name),
}

/// Which scope a name belongs to, since one line can be both the header and the body of a definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// The scope around the statement.
    Outer,
    /// The scope that the statement defines.
    Body,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    /// `+=`, which changes a list in place.
    AddInPlace,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CollectionKind {
    Tuple,
    List,
    /// A set, a comprehension, or a display with `*`: an operand's index is not its position.
    Unordered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestKind {
    /// `==`, `!=`, `in` or `not in`.
    Equality,
    /// A condition, `is`, or `not`.
    Truth,
    Ordering,
}

#[derive(Debug, PartialEq)]
pub struct Argument {
    pub kind: ArgumentKind,
    pub value: ExprId,
}

#[derive(Debug, PartialEq)]
pub enum ArgumentKind {
    Positional,
    Keyword(Name),
    /// `*arguments`. The value is any one of them.
    Starred,
    /// `**arguments`.
    DoubleStarred,
}

#[derive(Debug, PartialEq)]
pub struct Parameter {
    pub name: Name,
    pub kind: ParameterKind,
    pub default: Option<ExprId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    Positional,
    KeywordOnly,
    Starred,
    DoubleStarred,
}

#[derive(Debug, PartialEq)]
pub struct ImportClause {
    pub module: QualifiedName,
    /// The names after `from module import`.
    pub members: Vec<Name>,
    pub is_star: bool,
    pub span: Span,
}

/// Spans are relative to the line's first character of code.
#[derive(Debug, Default, PartialEq)]
pub struct Statement {
    pub exprs: Vec<Expr>,
    pub spans: Vec<Span>,
    /// Each operand with an expression that uses it, sorted.
    pub(super) uses: Vec<(ExprId, ExprId)>,
    pub imports: Vec<ImportClause>,
    /// The expression of a decorator line.
    pub decorator: Option<ExprId>,
    pub has_syntax_error: bool,
}

impl Statement {
    /// Returns the expressions that have `id` as an operand.
    pub fn list_users(&self, id: ExprId) -> impl Iterator<Item = ExprId> {
        let uses = &self.uses[self.uses.partition_point(|&(operand, _)| operand < id)..];
        uses.iter().take_while(move |&&(operand, _)| operand == id).map(|&(_, user)| user)
    }

    pub fn get_expr(&self, id: ExprId) -> &Expr {
        &self.exprs[id as usize]
    }
}

impl Expr {
    pub fn visit_operands(&self, mut visit: impl FnMut(ExprId)) {
        let operands: &[ExprId] = match *self {
            Self::Text(..)
            | Self::Integer(_)
            | Self::None
            | Self::Name(..)
            | Self::Parameter(_)
            | Self::Imported(_)
            | Self::Declare { .. }
            | Self::Annotate(_) => &[],
            Self::Attribute(id, _)
            | Self::Slice(id, _)
            | Self::Format(id, _)
            | Self::Element(id)
            | Self::Unpack(id, _)
            | Self::Bind(_, _, id)
            | Self::Return(id)
            | Self::Yield(id) => &[id],
            Self::Subscript(first, second)
            | Self::Binary(_, first, second)
            | Self::WriteAttribute { object: first, value: second, .. } => &[first, second],
            Self::WriteItem { object, key, value } => &[object, key, value],
            Self::Concat(ref ids)
            | Self::Choice(ref ids)
            | Self::Collection(_, ref ids)
            | Self::Test(_, ref ids)
            | Self::Unknown(ref ids)
            | Self::Class(ref ids) => ids,
            Self::Mapping(ref entries) => entries.as_flattened(),
            Self::Call(callee, ref arguments) => {
                return [callee].into_iter().chain(arguments.iter().map(|argument| argument.value)).for_each(visit);
            }
            Self::Function(ref parameters) => {
                return parameters.iter().filter_map(|parameter| parameter.default).for_each(visit);
            }
        };
        for &id in operands {
            visit(id);
        }
    }
}
