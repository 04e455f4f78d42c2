//! The state of an analysis: its budget and its caches.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::program::{Line, Node};
use super::value::{Frame, Value, Values};
use crate::base::Name;
use crate::db::files::{self, Db, FileId, ScriptView};
use crate::db::python::computed::NodeId;

// Budgets are counts, never time, so that results do not depend on the machine. A spent budget opens the value.
const STEPS_PER_SINK: usize = 400_000;
pub const MAX_VALUE_COUNT: usize = 20_000;
const MAX_DEPTH: usize = 64;

/// A name in one scope: a function, a class, or with `None` the module.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Variable<'db> {
    pub file: FileId,
    pub scope: Option<Line<'db>>,
    pub name: Name,
}

/// A question whose answer is a set of values that no environment affects.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Query<'db> {
    Variable(Variable<'db>),
    Expression(Node<'db>),
    Parameter(Line<'db>, usize),
    /// Of any instance of a class, or of the one that a call or a node identifies.
    Attribute(Line<'db>, Option<Node<'db>>, Option<NodeId>, Name),
    /// The elements that are added to a container after it is created.
    Mutations(Node<'db>),
}

/// Where a value flows to.
#[derive(Default)]
pub struct Uses<'db> {
    /// Whether it reaches something that is not modelled.
    pub escapes: bool,
    /// Whether it is compared, printed or used as a key.
    pub is_observed: bool,
    /// Whether it is compared for equality, checked for existence, or used under `try`.
    pub is_tested: bool,
    pub is_reordered: bool,
    /// Whether its elements are read, by iteration or by key.
    pub is_iterated: bool,
    /// The calls that have it as their callee.
    pub calls: Vec<Node<'db>>,
    /// The expressions that are stored into it, each with whether its elements are stored rather than itself.
    pub insertions: Vec<(Node<'db>, bool)>,
    /// The expressions that build a string from it.
    pub builders: Vec<Node<'db>>,
    /// The classes that inherit from it.
    pub subclasses: Vec<Line<'db>>,
}

#[derive(Clone)]
pub struct CallSite<'db> {
    pub call: Node<'db>,
    /// Whether the callee is known to be this function, rather than an unknown value of its name.
    pub is_certain: bool,
}

pub struct CallSites<'db> {
    pub sites: Vec<CallSite<'db>>,
    /// Whether there may be calls that were not found.
    pub is_open: bool,
}

/// The occurrences of one identifier in the whole project.
#[derive(Default)]
pub struct Occurrences<'db> {
    pub lines: Vec<Line<'db>>,
    pub attribute_reads: Vec<Node<'db>>,
    pub attribute_writes: Vec<Node<'db>>,
    /// The calls of `replace` and `_replace`, which may have it as a keyword.
    pub replace_calls: Vec<Node<'db>>,
    /// Whether it occurs in a line that cannot be understood.
    pub has_unreadable_line: bool,
}

pub struct Evaluator<'db> {
    pub db: &'db dyn Db,
    remaining_steps: usize,
    depth: usize,
    active_queries: Vec<Query<'db>>,
    query_results: FxHashMap<Query<'db>, Rc<Values<'db>>>,
    scripts: FxHashMap<FileId, Option<ScriptView<'db>>>,
    /// The functions that are being called, to stop recursion.
    pub active_functions: Vec<Line<'db>>,
    /// The local variables that are being evaluated, each in one frame.
    pub active_variables: Vec<(Variable<'db>, Option<*const Frame<'db>>)>,
    /// The attributes that are being evaluated, each of the object that one call constructs.
    pub active_attributes: Vec<(Node<'db>, Name)>,
    pub bindings: FxHashMap<Variable<'db>, Rc<[Node<'db>]>>,
    pub occurrences: FxHashMap<Name, Rc<Occurrences<'db>>>,
    pub uses: FxHashMap<Node<'db>, Rc<Uses<'db>>>,
    pub call_sites: FxHashMap<Line<'db>, Rc<CallSites<'db>>>,
    pub ancestors: FxHashMap<Line<'db>, Rc<Ancestors<'db>>>,
    pub guarded_reads: FxHashMap<Node<'db>, bool>,
    pub reflection: Option<Rc<Reflection<'db>>>,
}

/// A class and all that it inherits from.
#[derive(Default)]
pub struct Ancestors<'db> {
    /// The class itself first, then depth first.
    pub classes: Vec<Line<'db>>,
    /// The dotted names of bases from the standard library and the engine.
    pub external_bases: Vec<Name>,
    pub has_unknown_base: bool,
}

/// The project's uses of `exec`, `getattr` and the like.
#[derive(Default)]
pub struct Reflection<'db> {
    /// Whether some script runs code from a string.
    pub has_exec: bool,
    /// The scripts that reach their own variables by name.
    pub scripts: Vec<FileId>,
    /// The objects whose attributes are read, and written, by a computed name.
    pub read_objects: Values<'db>,
    pub written_objects: Values<'db>,
}

impl<'db> Evaluator<'db> {
    pub fn new(db: &'db dyn Db) -> Self {
        Self {
            db,
            remaining_steps: STEPS_PER_SINK,
            depth: 0,
            active_queries: Vec::new(),
            query_results: FxHashMap::default(),
            scripts: FxHashMap::default(),
            active_functions: Vec::new(),
            active_variables: Vec::new(),
            active_attributes: Vec::new(),
            bindings: FxHashMap::default(),
            occurrences: FxHashMap::default(),
            uses: FxHashMap::default(),
            call_sites: FxHashMap::default(),
            ancestors: FxHashMap::default(),
            guarded_reads: FxHashMap::default(),
            reflection: None,
        }
    }

    pub fn reset_budget(&mut self) {
        self.remaining_steps = STEPS_PER_SINK;
    }

    /// Returns whether the budget allowed `count` more steps.
    pub fn spend_steps(&mut self, count: usize) -> bool {
        self.remaining_steps = self.remaining_steps.saturating_sub(count);
        self.remaining_steps > 0
    }

    pub fn get_script(&mut self, id: FileId) -> Option<ScriptView<'db>> {
        *self.scripts.entry(id).or_insert_with(|| files::get_script_view(self.db, id))
    }

    /// Runs `compute` one level deeper; `None` if the budget or the depth is exhausted.
    pub fn descend<T>(&mut self, compute: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth == MAX_DEPTH || !self.spend_steps(1) {
            return None;
        }
        self.depth += 1;
        let result = compute(self);
        self.depth -= 1;
        Some(result)
    }

    /// Returns the memoized answer to `query`, which `compute` gives.
    pub fn run_query(&mut self, query: Query<'db>, compute: impl FnOnce(&mut Self) -> Values<'db>) -> Values<'db> {
        if let Some(values) = self.query_results.get(&query).cloned() {
            return if self.spend_steps(values.len()) { values.to_vec() } else { vec![Value::Unknown] };
        }
        if let Some(depth) = self.active_queries.iter().position(|active| *active == query) {
            return vec![Value::Cycle(depth)];
        }
        let depth = self.active_queries.len();
        self.active_queries.push(query.clone());
        let mut values = self.descend(compute).unwrap_or_else(|| vec![Value::Unknown]);
        self.active_queries.pop();
        let mut has_unknown = false;
        values.retain(|value| match value {
            Value::Cycle(cycle_depth) => *cycle_depth != depth,
            Value::Unknown => !std::mem::replace(&mut has_unknown, true),
            _ => true,
        });
        if values.len() > MAX_VALUE_COUNT || values.is_empty() && !matches!(query, Query::Mutations(_)) {
            values = vec![Value::Unknown];
        }
        // An answer that refers to an outer query is incomplete until that one ends.
        if !values.iter().any(|value| matches!(value, Value::Cycle(_))) {
            self.query_results.insert(query, Rc::new(values.clone()));
        }
        values
    }
}
