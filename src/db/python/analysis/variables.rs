//! Resolves names to variables, and evaluates variables and modules.

use std::rc::Rc;

use super::evaluator::{Evaluator, Query, Variable};
use super::program::{Line, Node};
use super::value::{Env, Module, Value, Values, mark_as_flowed, mark_as_unchecked, to_operand};
use crate::base::Name;
use crate::db::files::{self, Db, FileId};
use crate::db::python::computed::OriginSyntax;
use crate::db::python::search_path::build_module_index;
use crate::formats::python::ir::{Expr, Level};
use crate::formats::python::{LineKind, QualifiedName, is_standard_module};
use crate::formats::source::Body;

/// Whether the script `id` may define, assign or import `name` at module level.
pub fn binds_module_name(db: &dyn Db, id: FileId, name: &str) -> bool {
    let mut evaluator = Evaluator::new(db);
    let is_project_star = |module: &&QualifiedName| {
        !module.is_engine() && !module.get_top_name().is_some_and(|name| is_standard_module(name))
    };
    let is_class_like = |binding: &Node<'_>| match binding.expr() {
        &Expr::Bind(_, _, value) => {
            !matches!(binding.with_id(value).expr(), Expr::Integer(_) | Expr::Collection(..) | Expr::Mapping(_))
        }
        _ => false,
    };
    evaluator.get_script(id).is_some_and(|script| script.index.has_lex_error)
        || evaluator.find_lines(id, name).iter().any(|line| line.is_unreadable())
        || evaluator.list_bindings(&Variable { file: id, scope: None, name: name.into() }).iter().any(is_class_like)
        || list_star_imports(db, id).iter().any(is_project_star)
}

pub fn list_star_imports(db: &dyn Db, id: FileId) -> Vec<&QualifiedName> {
    let Body::Script(script) = files::get_body(db, id) else { return Vec::new() };
    script.imports.iter().filter(|import| import.is_star).map(|import| &import.module).collect()
}

impl<'db> Evaluator<'db> {
    /// Returns the `Bind` expressions of `variable`.
    pub fn list_bindings(&mut self, variable: &Variable<'db>) -> Rc<[Node<'db>]> {
        if let Some(bindings) = self.bindings.get(variable) {
            return Rc::clone(bindings);
        }
        let name = &variable.name;
        let lines = match variable.scope {
            Some(scope) => scope.find_word_in_block(name).collect(),
            None => self.find_lines(variable.file, name),
        };
        // A line in a nested scope binds the variable only under a declaration, so the others are not lowered.
        let mut declaring_scopes = Vec::new();
        for &line in lines
            .iter()
            .filter(|line| line.index().get_code(line.number).contains("global ") || line.keyword() == "nonlocal")
        {
            let is_matching = |node: Node<'_>| matches!(node.expr(), Expr::Declare { name: other, is_global } if other == name && *is_global == variable.scope.is_none());
            if line.list_nodes().any(is_matching) {
                declaring_scopes.push(if line.kind() == LineKind::Function { Some(line) } else { line.get_scope() });
            }
        }
        let is_binding_scope = |scope| scope == variable.scope || declaring_scopes.contains(&scope);
        let mut bindings = Vec::new();
        for line in lines.into_iter().filter(|&line| is_binding_scope(line.get_scope()) || is_binding_scope(Some(line)))
        {
            for node in line.list_nodes() {
                match node.expr() {
                    Expr::Bind(other, level, _) if other == name && is_binding_scope(line.get_scope_at(*level)) => {
                        bindings.push(node)
                    }
                    // The name belongs to an outer scope.
                    Expr::Declare { name: other, .. }
                        if other == name && variable.scope.is_some() && line.get_scope() == variable.scope =>
                    {
                        return Rc::clone(self.bindings.entry(variable.clone()).or_default());
                    }
                    _ => {}
                }
            }
        }
        Rc::clone(self.bindings.entry(variable.clone()).or_insert(bindings.into()))
    }

    /// Returns the variable that `name` means in `scope`. It is the module's if no scope binds it.
    pub fn resolve_variable(&mut self, file: FileId, scope: Option<Line<'db>>, name: &Name) -> Variable<'db> {
        // The scope of a class is visible only to its own body.
        let scopes = std::iter::successors(scope, |scope| scope.get_scope());
        for outer in scopes.filter(|&outer| outer.kind() == LineKind::Function || Some(outer) == scope) {
            let variable = Variable { file, scope: Some(outer), name: name.clone() };
            if !self.list_bindings(&variable).is_empty() {
                return variable;
            }
        }
        Variable { file, scope: None, name: name.clone() }
    }

    /// Returns the method whose `self` or `cls` parameter `name` is, without lowering its lines.
    pub fn find_receiver_method(&self, line: Line<'db>, name: &str) -> Option<Line<'db>> {
        if !matches!(name, "self" | "cls") {
            return None;
        }
        let scopes = std::iter::successors(Some(line), |line| line.get_scope());
        let mut functions = scopes.filter(|scope| scope.kind() == LineKind::Function);
        let function = functions
            .find(|function| crate::formats::python::contains_word(function.index().get_code(function.number), name))?;
        let (_, parameters) = function.index().get_code(function.number).split_once('(')?;
        (parameters.trim_start().starts_with(name) && function.get_owner_class().is_some()).then_some(function)
    }

    pub fn evaluate_name(&mut self, node: Node<'db>, name: &Name, level: Level, env: &Env<'db>) -> Values<'db> {
        if let Some(method) = self.find_receiver_method(node.line, name) {
            return self.evaluate_receiver(method, env);
        }
        let (file, scope) = (node.line.file(), node.line.get_scope_at(level));
        if name == "__file__" {
            return vec![Value::from_text(
                &files::get_path(self.db, file).to_string(),
                node.location(),
                OriginSyntax::Derived,
            )];
        }
        let variable = self.resolve_variable(file, scope, name);
        let mut values = self.evaluate_variable(&variable, env);
        // A class body reads the outer name until it has bound its own.
        if let Some(class) = variable.scope.filter(|scope| scope.kind() == LineKind::Class) {
            let outer_variable = self.resolve_variable(file, class.get_scope(), name);
            if !self.list_bindings(&outer_variable).is_empty() {
                values.retain(|value| !matches!(value, Value::Cycle(_)) || self.list_bindings(&variable).len() > 1);
                values.extend(self.evaluate_variable(&outer_variable, &None));
            }
        }
        if values.iter().any(|value| matches!(value, Value::Text(..) | Value::Integer(..)))
            && self.is_guarded(node, name)
        {
            return mark_as_unchecked(values);
        }
        values
    }

    pub fn evaluate_variable(&mut self, variable: &Variable<'db>, env: &Env<'db>) -> Values<'db> {
        if env.as_ref().is_none_or(|frame| Some(frame.function) != variable.scope) {
            return self.run_query(Query::Variable(variable.clone()), |this| this.evaluate_bindings(variable, &None));
        }
        // The values depend on the frame, so they are not cached. A cycle through them is unknown.
        let key = (variable.clone(), env.as_ref().map(Rc::as_ptr));
        let entry_count = self.active_variables.iter().filter(|&active| *active == key).count();
        self.active_variables.push(key);
        let values = match entry_count {
            0 => self.evaluate_bindings(variable, env),
            1 => self.evaluate_initial_bindings(variable, env),
            _ => vec![Value::Unknown],
        };
        self.active_variables.pop();
        values
    }

    /// Returns the values that a local variable has before the one statement that updates it, such as `name += suffix`.
    fn evaluate_initial_bindings(&mut self, variable: &Variable<'db>, env: &Env<'db>) -> Values<'db> {
        let (updates, bindings): (Vec<_>, Vec<_>) =
            self.list_bindings(variable).iter().copied().partition(|&binding| is_update(binding));
        let is_repeated = |update: &Node<'_>| {
            let (index, number) = (update.line.index(), update.line.number);
            update.line.get_scope() != variable.scope
                || index
                    .list_ancestors(number)
                    .chain([number])
                    .any(|line| matches!(index.get_keyword(line), "for" | "while"))
        };
        let mut values = Vec::new();
        if updates.len() != 1 || updates.iter().any(is_repeated) {
            return vec![Value::Unknown];
        }
        for binding in bindings {
            if let Expr::Bind(_, _, value) = *binding.expr() {
                values.extend(self.evaluate(binding.with_id(value), env));
            }
        }
        values
    }

    fn evaluate_bindings(&mut self, variable: &Variable<'db>, env: &Env<'db>) -> Values<'db> {
        let bindings = self.list_bindings(variable);
        let mut values = Vec::new();
        let is_updated = bindings.iter().any(|&binding| is_update(binding));
        for &binding in bindings.iter() {
            if let Expr::Bind(_, _, value) = binding.expr() {
                // A value that is updated later may never be read as it was bound.
                let bound_values = self.evaluate(binding.with_id(*value), env);
                values.extend(if is_updated && !is_update(binding) {
                    mark_as_unchecked(bound_values)
                } else {
                    bound_values
                });
            }
        }
        if variable.scope.is_none() && bindings.is_empty() {
            values = self.evaluate_unbound_name(variable.file, &variable.name);
        }
        let is_definition = |value: &Value<'_>| {
            matches!(value, Value::Function(..) | Value::Class(_) | Value::Module(_) | Value::External(_))
        };
        if !values.is_empty() && values.iter().all(is_definition) {
            // Another module may replace a function.
            if variable.scope.is_none() && matches!(values[0], Value::Function(..)) {
                values.extend(self.evaluate_explicit_writes(variable));
            }
            return values;
        }
        let value_count = values.len();
        if variable.scope.is_none() {
            values.extend(self.evaluate_module_writes(variable));
        }
        let has_unreadable_line = self
            .find_lines(variable.file, &variable.name)
            .iter()
            .any(|line| line.index().has_lex_error || (line.get_scope() == variable.scope && line.is_unreadable()));
        if has_unreadable_line {
            values.push(Value::Unknown);
        }
        if bindings.len() > 1 || values.len() > value_count { mark_as_flowed(values) } else { values }
    }

    /// Evaluates a name that its module does not bind: it is from a star import, or a built-in.
    fn evaluate_unbound_name(&mut self, file: FileId, name: &Name) -> Values<'db> {
        let mut values = Vec::new();
        for module in list_star_imports(self.db, file) {
            values.extend(self.evaluate_import(file, &module.with_member(name)).into_iter().filter(
                |value| match value {
                    Value::External(dotted_name) => {
                        module.is_engine() && matches!(name.as_str(), "play" | "frames")
                            || dotted_name == "pathlib.Path"
                    }
                    _ => true,
                },
            ));
        }
        if values.is_empty() {
            values.push(Value::External(name.clone()));
        }
        values
    }

    /// Returns what other code may assign to a module's variable.
    fn evaluate_module_writes(&mut self, variable: &Variable<'db>) -> Values<'db> {
        let is_module = |value: &Value<'_>| may_be_module(value, variable.file);
        let (mut values, reflection, is_imported) =
            (Vec::new(), self.find_reflection(), self.is_imported(variable.file));
        if reflection.has_exec
            || reflection.scripts.contains(&variable.file)
            || (is_imported && reflection.written_objects.iter().any(is_module))
        {
            values.push(Value::Unknown);
        }
        values.extend(self.evaluate_explicit_writes(variable));
        values
    }

    /// Returns what other scripts assign to the module's variable as `module.name = value`.
    fn evaluate_explicit_writes(&mut self, variable: &Variable<'db>) -> Values<'db> {
        let is_module = |value: &Value<'_>| may_be_module(value, variable.file);
        let mut values = Vec::new();
        if self.is_imported(variable.file) {
            let occurrences = self.find_occurrences(&variable.name);
            if occurrences.has_unreadable_line {
                values.push(Value::Unknown);
            }
            for &write in &occurrences.attribute_writes {
                if let Expr::WriteAttribute { object, value, .. } = *write.expr()
                    && self.evaluate_cached(write.with_id(object)).iter().any(is_module)
                {
                    values.extend(self.evaluate(write.with_id(value), &None));
                }
            }
        }
        values
    }

    /// Evaluates the module, or the attribute of a module, that `name` means in the script `importer`.
    pub fn evaluate_import(&mut self, importer: FileId, name: &QualifiedName) -> Values<'db> {
        let is_external = name.is_engine() || name.get_top_name().is_some_and(|name| is_standard_module(name));
        let importer_path = files::get_path(self.db, importer).as_str();
        let resolutions =
            if name.is_engine() { Vec::new() } else { build_module_index(self.db).resolve_name(importer_path, name) };
        let mut values = Vec::new();
        for resolution in &resolutions {
            // A package's `__init__.py` may bind the name of a submodule to something else.
            if let ([.., package, _], [_, .., last_name]) = (&resolution.files[..], &name.names[..])
                && resolution.depth == name.names.len()
                && *package != importer
            {
                let variable = Variable { file: *package, scope: None, name: last_name.clone() };
                if !self.list_bindings(&variable).is_empty() {
                    values.extend(to_operand(self.evaluate_variable(&variable, &None)));
                    continue;
                }
            }
            let module_name = QualifiedName { base: name.base, names: name.names[..resolution.depth].to_vec() };
            let mut objects =
                vec![Value::Module(Rc::new(Module { file: resolution.module, name: module_name, importer }))];
            for attribute in &name.names[resolution.depth..] {
                objects = objects.iter().flat_map(|object| self.evaluate_attribute(object, attribute)).collect();
            }
            values.extend(objects);
        }
        if is_external {
            values.push(Value::External(name.names.join(".").into()));
        } else if resolutions.is_empty() {
            values.push(Value::Unknown);
        }
        values
    }

    pub fn evaluate_module_attribute(&mut self, module: &Module, name: &Name) -> Values<'db> {
        let (submodule, importer_path) =
            (module.name.with_member(name), files::get_path(self.db, module.importer).as_str());
        let resolutions = build_module_index(self.db).resolve_name(importer_path, &submodule);
        let mut values = Vec::new();
        if resolutions.iter().any(|resolution| resolution.depth == submodule.names.len()) {
            values = self.evaluate_import(module.importer, &submodule);
        }
        if let Some(file) = module.file {
            if self.get_script(file).is_none() {
                return vec![Value::Unknown];
            }
            // An unbound name would be a built-in inside the module, but is no attribute of it.
            let variable_values = self.evaluate_variable(&Variable { file, scope: None, name: name.clone() }, &None);
            values.extend(variable_values.into_iter().filter(
                |value| !matches!(value, Value::External(other) if other == name && !is_standard_module(name)),
            ));
        }
        if values.is_empty() { vec![Value::Unknown] } else { values }
    }
}

/// Whether `binding` builds a string from the variable that it binds.
fn is_update(binding: Node<'_>) -> bool {
    let &Expr::Bind(ref name, _, value) = binding.expr() else { return false };
    crate::formats::python::path_syntax::is_builder(binding.line.statement(), value)
        && binding.line.list_nodes().any(|node| matches!(node.expr(), Expr::Name(other, _) if other == name))
}

fn may_be_module(value: &Value<'_>, file: FileId) -> bool {
    value.is_unknown() || matches!(value, Value::Module(module) if module.file == Some(file))
}
