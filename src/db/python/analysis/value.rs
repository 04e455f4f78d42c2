//! Abstract values.

use std::cell::Cell;
use std::rc::Rc;

use super::program::{Line, Node};
use crate::base::Name;
use crate::db::files::FileId;
use crate::db::python::computed::{FileSpan, NodeId, Origin, OriginSyntax, Segment, join_segments};
use crate::formats::python::QualifiedName;

/// The values that an expression may have.
pub type Values<'db> = Vec<Value<'db>>;

#[derive(Clone)]
pub enum Value<'db> {
    Unknown,
    /// The value of a query that is in progress at this depth. Copying it adds nothing; any other use makes it unknown.
    Cycle(usize),
    None,
    Text(Rc<Template>, Flow),
    Integer(i64, FileSpan, Flow),
    Container(Rc<Container<'db>>),
    /// With the object that it is bound to.
    Function(Line<'db>, Option<Rc<Value<'db>>>),
    Class(Line<'db>),
    Instance(Instance<'db>),
    /// With the binding that defines it.
    EnumMember(Line<'db>, Node<'db>),
    /// What `super()` returns in a method of this class, with that method's `self`.
    Super(Line<'db>, Rc<Value<'db>>),
    Module(Rc<Module>),
    /// A dotted name in the standard library or the engine, or a built-in.
    External(Name),
    /// A scene's node that has no script.
    EngineNode(NodeId),
    /// These data files, opened or parsed, or any part of them; under `key` if that is known.
    Data {
        files: Rc<[FileId]>,
        key: Option<Name>,
    },
}

pub struct Template {
    pub segments: Vec<Segment>,
    /// The expression that built it.
    pub sink: FileSpan,
    /// Whether it is a `pathlib` path.
    pub is_path: bool,
}

/// How a string or a number reached an expression.
#[derive(Clone, Copy, Default)]
pub struct Flow {
    /// Whether it came through a parameter, an attribute or a table.
    pub is_flowed: bool,
    /// Whether a test guards it, or it may not flow here at all.
    pub is_unchecked: bool,
    /// The outermost argument that passed it.
    pub argument: Option<FileSpan>,
}

pub struct Container<'db> {
    /// The expression that creates it, if it is mutable.
    pub site: Option<Node<'db>>,
    pub content: Content<'db>,
}

pub enum Content<'db> {
    /// A display or a comprehension, whose operands are evaluated on demand.
    Literal(Node<'db>, Env<'db>),
    Elements(Values<'db>),
    Positions(Vec<Values<'db>>),
}

#[derive(Clone)]
pub struct Instance<'db> {
    pub class: Line<'db>,
    pub identity: Identity<'db>,
}

#[derive(Clone)]
pub enum Identity<'db> {
    /// Any instance of the class or of a subclass.
    Any,
    /// The result of this call of the class.
    Constructed(Node<'db>, Env<'db>),
    Attached(NodeId),
}

pub struct Module {
    /// `None` for a package without `__init__.py`.
    pub file: Option<FileId>,
    pub name: QualifiedName,
    pub importer: FileId,
}

/// What the parameters of one function are bound to. Those of any other take every value that is passed to them.
pub type Env<'db> = Option<Rc<Frame<'db>>>;

pub struct Frame<'db> {
    pub function: Line<'db>,
    pub receiver: Option<Value<'db>>,
    pub arguments: Arguments<'db>,
}

pub enum Arguments<'db> {
    /// Those of every call site.
    Any,
    /// Those of one call, in its own environment.
    Call { call: Node<'db>, env: Env<'db>, is_certain: bool },
    /// Unknown ones.
    Unknown,
    /// Unknown ones, recording whether any was read.
    Probe(Cell<bool>),
}

impl Template {
    pub fn to_text(&self) -> String {
        join_segments(&self.segments)
    }

    /// Returns the text if it has no open segment.
    pub fn to_closed_text(&self) -> Option<String> {
        (!self.segments.contains(&Segment::Open)).then(|| self.to_text())
    }
}

impl<'db> Value<'db> {
    pub fn from_text(text: &str, location: FileSpan, syntax: OriginSyntax) -> Self {
        let segment = Segment::Known { text: text.into(), origin: Some(Origin { location, syntax }), is_flowed: false };
        Self::Text(Rc::new(Template { segments: vec![segment], sink: location, is_path: false }), Flow::default())
    }

    pub fn from_elements(site: Option<Node<'db>>, elements: Values<'db>) -> Self {
        Self::Container(Rc::new(Container { site, content: Content::Elements(elements) }))
    }

    pub fn from_positions(positions: Vec<Values<'db>>) -> Self {
        Self::Container(Rc::new(Container { site: None, content: Content::Positions(positions) }))
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown | Self::Cycle(_))
    }
}

/// Updates the flow of each string and number in `values`.
pub fn update_flows<'db>(mut values: Values<'db>, update: impl Fn(&mut Flow)) -> Values<'db> {
    for value in &mut values {
        if let Value::Text(_, flow) | Value::Integer(_, _, flow) = value {
            update(flow);
        }
    }
    values
}

pub fn mark_as_flowed(values: Values<'_>) -> Values<'_> {
    update_flows(values, |flow| flow.is_flowed = true)
}

pub fn mark_as_unchecked(values: Values<'_>) -> Values<'_> {
    update_flows(values, |flow| flow.is_unchecked = true)
}

impl Flow {
    pub fn combine(self, other: Self) -> Self {
        Self {
            is_flowed: self.is_flowed || other.is_flowed,
            is_unchecked: self.is_unchecked || other.is_unchecked,
            argument: other.argument.or(self.argument),
        }
    }
}

/// Makes `values` safe for operations other than copying.
pub fn to_operand(mut values: Values<'_>) -> Values<'_> {
    for value in values.iter_mut().filter(|value| value.is_unknown()) {
        *value = Value::Unknown;
    }
    values
}
