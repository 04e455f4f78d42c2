//! Evaluates calls and parameters, and finds call sites.

use std::cell::Cell;
use std::rc::Rc;

use super::evaluator::{CallSite, CallSites, Evaluator, Query};
use super::program::{Line, Node};
use super::value::{
    Arguments, Env, Frame, Identity, Instance, Value, Values, mark_as_flowed, mark_as_unchecked, to_operand,
    update_flows,
};
use crate::formats::python::ir::{ArgumentKind, Expr, Parameter, ParameterKind};

/// How many callers deep the arguments of a helper are kept together.
const MAX_CONTEXT_DEPTH: usize = 6;
const ENGINE_CALLBACKS: [&str; 7] =
    ["_ready", "_process", "_physics_process", "_input", "_draw", "_enter_tree", "_exit_tree"];

pub fn list_parameters(function: Line<'_>) -> &[Parameter] {
    let mut exprs = function.statement().exprs.iter();
    exprs
        .find_map(|expr| if let Expr::Function(parameters) = expr { Some(&parameters[..]) } else { None })
        .unwrap_or(&[])
}

/// Returns the expression that defines the function or class at `line`.
pub fn find_definition(line: Line<'_>) -> Option<Node<'_>> {
    line.list_nodes().find(|node| matches!(node.expr(), Expr::Function(_) | Expr::Class(_)))
}

fn create_env<'db>(function: Line<'db>, receiver: Option<Value<'db>>, arguments: Arguments<'db>) -> Env<'db> {
    Some(Rc::new(Frame { function, receiver, arguments }))
}

impl<'db> Evaluator<'db> {
    pub fn evaluate_call(&mut self, call: Node<'db>, env: &Env<'db>) -> Values<'db> {
        let Expr::Call(callee, _) = *call.expr() else { return vec![Value::Unknown] };
        let mut values = Vec::new();
        let callees = match (call.receiver(), call.callee_name()) {
            (Some(receiver), Some(method)) => {
                let mut callees = Vec::new();
                for object in self.evaluate_operand(receiver, env) {
                    match self.call_builtin_method(call, &object, method, env) {
                        Some(results) => values.extend(results),
                        None => callees.extend(to_operand(self.evaluate_attribute(&object, &method.into()))),
                    }
                }
                callees
            }
            _ => self.evaluate_operand(call.with_id(callee), env),
        };
        for callee in callees {
            values.extend(match callee {
                Value::Function(function, receiver) => {
                    let arguments = Arguments::Call { call, env: env.clone(), is_certain: true };
                    self.call_function(function, receiver.as_deref().cloned(), arguments)
                }
                Value::Class(class) if self.is_enum(class) => self.list_enum_members(class),
                Value::Class(class) => {
                    vec![Value::Instance(Instance { class, identity: Identity::Constructed(call, env.clone()) })]
                }
                Value::External(name) => self.call_external(call, &name, env),
                Value::None => Vec::new(),
                _ => vec![Value::Unknown],
            });
        }
        values
    }

    /// Returns what `function` returns, or a container of what it yields.
    pub fn call_function(
        &mut self,
        function: Line<'db>,
        receiver: Option<Value<'db>>,
        arguments: Arguments<'db>,
    ) -> Values<'db> {
        if self.active_functions.iter().filter(|&&active| active == function).count() > 1
            || function.index().get_code(function.number).starts_with("async")
        {
            return vec![Value::Unknown];
        }
        self.active_functions.push(function);
        let env = create_env(function, receiver, arguments);
        let (mut returned, mut yielded) = (Vec::new(), None);
        for line in function.find_word_in_block("return").chain(function.find_word_in_block("yield")) {
            if line.find_function() != Some(function) {
                continue;
            }
            if line.is_unreadable() {
                returned.push(Value::Unknown);
            }
            for node in line.list_nodes() {
                match *node.expr() {
                    Expr::Return(value) => returned.extend(self.evaluate(node.with_id(value), &env)),
                    Expr::Yield(value) => {
                        yielded.get_or_insert_with(Vec::new).extend(self.evaluate_operand(node.with_id(value), &env))
                    }
                    _ => {}
                }
            }
        }
        self.active_functions.pop();
        match yielded {
            Some(elements) => vec![Value::from_elements(None, elements)],
            None if returned.is_empty() => vec![Value::None],
            None => mark_as_flowed(returned),
        }
    }

    /// Evaluates the `self` or `cls` of `method`.
    pub fn evaluate_receiver(&mut self, method: Line<'db>, env: &Env<'db>) -> Values<'db> {
        if let Some(receiver) =
            env.as_ref().filter(|frame| frame.function == method).and_then(|frame| frame.receiver.clone())
        {
            return vec![receiver];
        }
        let Some(class) = method.get_owner_class() else { return vec![Value::Unknown] };
        if method.has_decorator(&["classmethod"]) {
            self.list_descendants(class).into_iter().map(Value::Class).collect()
        } else if self.is_enum(class) {
            self.list_descendants(class).into_iter().flat_map(|class| self.list_enum_members(class)).collect()
        } else {
            vec![Value::Instance(Instance { class, identity: Identity::Any })]
        }
    }

    pub fn evaluate_parameter(&mut self, function: Line<'db>, index: usize, env: &Env<'db>) -> Values<'db> {
        if index == 0 && function.get_owner_class().is_some() && !function.has_decorator(&["staticmethod"]) {
            return self.evaluate_receiver(function, env);
        }
        let frame = env.as_ref().filter(|frame| frame.function == function);
        match frame.map(|frame| (&frame.arguments, &frame.receiver)) {
            Some((Arguments::Call { call, env, is_certain }, receiver)) => {
                self.bind_parameter(function, index, *call, env, receiver.is_some(), *is_certain)
            }
            Some((Arguments::Probe(was_read), _)) => {
                was_read.set(true);
                vec![Value::Unknown]
            }
            Some((Arguments::Unknown, _)) => self.evaluate_unseen_argument(function, index),
            Some((Arguments::Any, _)) | None => self.run_query(Query::Parameter(function, index), |this| {
                let call_sites = this.find_call_sites(function);
                let mut values =
                    if call_sites.is_open { this.evaluate_unseen_argument(function, index) } else { Vec::new() };
                for site in &call_sites.sites {
                    let is_bound = this.list_receivers(function, site, &None).iter().any(Option::is_some);
                    values.extend(this.bind_parameter(function, index, site.call, &None, is_bound, site.is_certain));
                }
                values
            }),
        }
    }

    /// A call that was not seen passes any value, or leaves the default.
    fn evaluate_unseen_argument(&mut self, function: Line<'db>, index: usize) -> Values<'db> {
        let default = list_parameters(function)[index].default.map(|id| Node { line: function, id });
        let mut values = default.map_or_default(|default| mark_as_flowed(self.evaluate(default, &None)));
        values.push(Value::Unknown);
        values
    }

    fn bind_parameter(
        &mut self,
        function: Line<'db>,
        index: usize,
        call: Node<'db>,
        env: &Env<'db>,
        is_bound: bool,
        is_certain: bool,
    ) -> Values<'db> {
        let parameter = &list_parameters(function)[index];
        let position = index.checked_sub(usize::from(is_bound));
        let mut values = match parameter.kind {
            ParameterKind::DoubleStarred => return vec![Value::Unknown],
            ParameterKind::Starred => {
                let mut elements = Vec::new();
                for (argument_index, argument) in call.arguments().iter().enumerate() {
                    let is_extra = argument.kind == ArgumentKind::Positional && Some(argument_index) >= position;
                    if is_extra || argument.kind == ArgumentKind::Starred {
                        elements.extend(to_operand(self.evaluate_argument(call.with_id(argument.value), env)));
                    }
                }
                return vec![Value::from_elements(
                    None,
                    if is_certain { elements } else { mark_as_unchecked(elements) },
                )];
            }
            kind => {
                let default = parameter.default.map(|id| Node { line: function, id });
                self.bind_argument(
                    call,
                    env,
                    position.filter(|_| kind == ParameterKind::Positional),
                    &parameter.name,
                    default,
                )
            }
        };
        if !is_certain {
            values = mark_as_unchecked(values);
            values.push(Value::Unknown);
        }
        values
    }

    /// Returns what `call` passes at `position` or as the keyword `name`, or else the value of `default`.
    pub fn bind_argument(
        &mut self,
        call: Node<'db>,
        env: &Env<'db>,
        position: Option<usize>,
        name: &str,
        default: Option<Node<'db>>,
    ) -> Values<'db> {
        let (mut values, mut is_shifted) = (Vec::new(), false);
        for (index, argument) in call.arguments().iter().enumerate() {
            let node = call.with_id(argument.value);
            match &argument.kind {
                ArgumentKind::Keyword(keyword) if keyword == name => return self.evaluate_argument(node, env),
                ArgumentKind::Positional if !is_shifted && position == Some(index) => {
                    return self.evaluate_argument(node, env);
                }
                ArgumentKind::Starred if !is_shifted && position.is_some_and(|position| index <= position) => {
                    is_shifted = true;
                    let Expr::Element(iterable) = *node.expr() else { continue };
                    for iterable in self.evaluate_operand(node.with_id(iterable), env) {
                        values.extend(self.unpack(&iterable, position.unwrap_or(index) - index));
                    }
                }
                // After a starred argument, any later one may take the position.
                ArgumentKind::Positional | ArgumentKind::Starred if is_shifted => {
                    values.extend(mark_as_unchecked(self.evaluate_argument(node, env)))
                }
                ArgumentKind::DoubleStarred => {
                    for mapping in self.evaluate_operand(node, env) {
                        values.extend(self.get_named_item(&mapping, name));
                    }
                }
                _ => {}
            }
        }
        values.extend(default.map_or_default(|default| self.evaluate(default, &None)));
        mark_as_flowed(values)
    }

    fn evaluate_argument(&mut self, argument: Node<'db>, env: &Env<'db>) -> Values<'db> {
        let values = self.evaluate(argument, env);
        let (location, is_in_try) = (argument.location(), argument.line.is_in_try());
        update_flows(values, |flow| {
            flow.is_flowed = true;
            flow.is_unchecked |= is_in_try;
            flow.argument.get_or_insert(location);
        })
    }

    /// Returns each object that `function` may be bound to at `site`; `None` where it is not bound.
    fn list_receivers(&mut self, function: Line<'db>, site: &CallSite<'db>, env: &Env<'db>) -> Vec<Option<Value<'db>>> {
        let (Expr::Call(callee, _), Some(class)) = (site.call.expr(), function.get_owner_class()) else {
            return vec![None];
        };
        let callee = site.call.with_id(*callee);
        let mut receivers = Vec::new();
        for value in if env.is_some() { self.evaluate_operand(callee, env) } else { self.evaluate_cached(callee) } {
            match value {
                Value::Function(other, receiver) if other == function => receivers.push(receiver.as_deref().cloned()),
                Value::Class(class) if function.name() == "__init__" => {
                    receivers.push(Some(Value::Instance(Instance {
                        class,
                        identity: Identity::Constructed(site.call, env.clone()),
                    })));
                }
                value if value.is_unknown() && function.has_decorator(&["staticmethod"]) => receivers.push(None),
                value if value.is_unknown() && function.has_decorator(&["classmethod"]) => {
                    receivers.push(Some(Value::Class(class)))
                }
                value if value.is_unknown() => {
                    receivers.push(Some(Value::Instance(Instance { class, identity: Identity::Any })))
                }
                _ => {}
            }
        }
        receivers
    }

    /// Returns the calls of a function, or of a class.
    pub fn find_call_sites(&mut self, definition: Line<'db>) -> Rc<CallSites<'db>> {
        if let Some(call_sites) = self.call_sites.get(&definition) {
            return Rc::clone(call_sites);
        }
        self.call_sites.insert(definition, Rc::new(CallSites { sites: Vec::new(), is_open: true }));
        let (mut calls, mut is_open) = (Vec::new(), false);
        let mut definitions = vec![definition];
        let is_constructor = definition.name() == "__init__";
        if let Some(class) = definition.get_owner_class().filter(|_| is_constructor) {
            let descendants = self.list_descendants(class).into_iter();
            definitions.extend(descendants.filter(|&class| self.find_constructors(class).contains(&definition)));
        }
        for &line in &definitions {
            let Some(node) = find_definition(line) else { continue };
            let uses = self.find_uses(node);
            calls.extend(&uses.calls);
            is_open |= uses.escapes || self.has_unseen_callers(line);
        }
        let mut sites = Vec::new();
        let mut seen_calls = rustc_hash::FxHashSet::default();
        for call in calls.into_iter().filter(|&call| seen_calls.insert(call)) {
            let Node { line, .. } = call;
            let Expr::Call(id, _) = *call.expr() else { continue };
            let callees = self.evaluate_cached(Node { line, id });
            let is_callee = |value: &Value<'db>| matches!(value, Value::Function(line, _) | Value::Class(line) if definitions.contains(line));
            let is_certain = callees.iter().any(is_callee);
            if is_certain || callees.iter().any(Value::is_unknown) {
                sites.push(CallSite { call, is_certain });
            }
        }
        let call_sites = Rc::new(CallSites { is_open: is_open || sites.is_empty(), sites });
        self.call_sites.insert(definition, Rc::clone(&call_sites));
        call_sites
    }

    /// Whether the engine, the interpreter or a library may call `definition`.
    fn has_unseen_callers(&mut self, definition: Line<'db>) -> bool {
        let name = definition.name();
        if definition.kind() == crate::formats::python::LineKind::Class {
            let creates_own_type = |word| definition.find_word_in_block(word).next().is_some();
            return creates_own_type("__class__")
                || creates_own_type("type")
                || !self.list_attached_nodes(definition).is_empty();
        }
        let is_hook = ENGINE_CALLBACKS.contains(&name)
            || name.starts_with("_on_")
            || (name.starts_with("__") && name.ends_with("__") && name != "__init__");
        definition.has_unknown_decorator()
            || definition.has_decorator(&["setter"])
            || definition.get_owner_class().is_some_and(|class| is_hook || self.may_be_called_by_base(class))
    }

    /// Calls `evaluate` once for each way to reach `node`, so that the arguments of one call stay together.
    pub fn evaluate_in_contexts<T>(&mut self, node: Node<'db>, evaluate: &dyn Fn(&mut Self, &Env<'db>) -> T) -> Vec<T> {
        let mut results = Vec::new();
        match node.line.find_function() {
            Some(function) => self.expand_contexts(function, &mut Vec::new(), evaluate, &mut results),
            None => results.push(evaluate(self, &None)),
        }
        results
    }

    /// `chain` leads from the innermost function out to a call in `function`, whose parameters are not bound yet.
    fn expand_contexts<T>(
        &mut self,
        function: Line<'db>,
        chain: &mut Vec<(Line<'db>, CallSite<'db>)>,
        evaluate: &dyn Fn(&mut Self, &Env<'db>) -> T,
        results: &mut Vec<T>,
    ) {
        let is_recursive = chain.iter().any(|&(callee, _)| callee == function);
        if is_recursive || chain.len() == MAX_CONTEXT_DEPTH || !self.spend_steps(1) {
            return self.evaluate_chain(chain, None, evaluate, results);
        }
        let (probe, result_count) = (create_env(function, None, Arguments::Probe(Cell::new(false))), results.len());
        self.evaluate_chain(chain, probe.clone(), evaluate, results);
        if !matches!(probe.as_deref(), Some(Frame { arguments: Arguments::Probe(was_read), .. }) if was_read.get()) {
            return;
        }
        results.truncate(result_count);
        let call_sites = self.find_call_sites(function);
        let mut is_open = call_sites.is_open;
        for site in &call_sites.sites {
            if !self.spend_steps(1) {
                is_open = true;
                break;
            }
            chain.push((function, site.clone()));
            match site.call.line.find_function() {
                Some(caller) => self.expand_contexts(caller, chain, evaluate, results),
                None => self.evaluate_chain(chain, None, evaluate, results),
            }
            chain.pop();
        }
        if is_open {
            self.evaluate_chain(chain, create_env(function, None, Arguments::Unknown), evaluate, results);
        }
    }

    /// Binds the calls of `chain` from the outermost inward, and evaluates in the innermost frame.
    fn evaluate_chain<T>(
        &mut self,
        chain: &[(Line<'db>, CallSite<'db>)],
        env: Env<'db>,
        evaluate: &dyn Fn(&mut Self, &Env<'db>) -> T,
        results: &mut Vec<T>,
    ) {
        let Some(((function, site), inner_chain)) = chain.split_last() else {
            return results.push(evaluate(self, &env));
        };
        for receiver in self.list_receivers(*function, site, &env) {
            let arguments = Arguments::Call { call: site.call, env: env.clone(), is_certain: site.is_certain };
            self.evaluate_chain(inner_chain, create_env(*function, receiver, arguments), evaluate, results);
        }
    }
}
