//! Lowers statements and the headers of blocks.

use tree_sitter::Node;

use super::builder::Builder;
use super::expressions::parse_operator;
use crate::base::Name;
use crate::formats::python::ir::{Expr, ImportClause, Level, Parameter, ParameterKind, Statement, TestKind};
use crate::formats::python::lines::{flatten_line, get_first_word};
use crate::formats::python::module_name::{ImportBase, QualifiedName};
use crate::formats::python::syntax::{list_children, parse_python};

/// `code` is one logical line without its indentation, comment and line break.
pub fn lower_line(code: &str, opens_block: bool) -> Statement {
    // tree-sitter parses whole statements, so a clause gets the rest of its statement around it.
    let body = if opens_block { " pass" } else { "" };
    let (prefix, suffixes) = match get_first_word(code) {
        "elif" | "else" => ("if 0: pass\n", [body, ""]),
        "except" | "finally" => ("try: pass\n", [body, ""]),
        "try" => ("", [body, "\nfinally: pass"]),
        "match" if opens_block => ("", ["\n case 0: pass", ""]),
        "case" if opens_block || is_inline_case(code) => ("match 0:\n ", [body, ""]),
        _ if code.starts_with('@') => ("", ["\ndef _(): pass", ""]),
        _ => ("", [body, ""]),
    };
    let source = [prefix, &flatten_line(code), suffixes[0], suffixes[1], "\n"].concat();
    let Some(tree) = parse_python(&source).filter(|tree| !tree.root_node().has_error()) else {
        return Statement { has_syntax_error: true, ..Statement::default() };
    };
    let statement = Statement::default();
    let mut builder = Builder {
        source: &source,
        prefix_length: prefix.len(),
        statement,
        level: Level::Outer,
        local_names: Vec::new(),
        depth: 0,
    };
    builder.lower_statement(tree.root_node());
    builder.statement.uses.sort_unstable();
    builder.statement.uses.dedup();
    builder.statement
}

/// `case` is also a valid name, as in `case = 1`.
fn is_inline_case(code: &str) -> bool {
    code["case".len()..].starts_with(' ')
        && code.contains(':')
        && !code["case".len()..].trim_start().starts_with(['=', ':'])
}

impl<'a> Builder<'a> {
    fn lower_statement(&mut self, node: Node<'a>) -> Option<()> {
        match node.kind() {
            "pass_statement" | "type_alias_statement" | "future_import_statement" => {}
            "expression_statement" => {
                for child in list_children(node) {
                    self.lower_expression_statement(child);
                }
            }
            "return_statement" => {
                let value = self.lower_expr(node.named_child(0)?);
                self.add(node, Expr::Return(value));
            }
            "import_statement" | "import_from_statement" => self.lower_import(node),
            "global_statement" | "nonlocal_statement" => {
                for name in list_children(node) {
                    self.add(
                        name,
                        Expr::Declare {
                            name: self.get_text(name).into(),
                            is_global: node.kind() == "global_statement",
                        },
                    );
                }
            }
            "decorated_definition" => {
                self.statement.decorator = Some(self.lower_expr(node.named_child(0)?.named_child(0)?))
            }
            "function_definition" | "class_definition" => self.lower_definition(node)?,
            "for_statement" => {
                let iterable = self.lower_field(node, "right")?;
                let element = self.add(node, Expr::Element(iterable));
                self.lower_target(node.child_by_field_name("left")?, element);
                self.lower_statement(node.child_by_field_name("body")?);
            }
            "as_pattern" => {
                let object = self.lower_expr(node.named_child(0)?);
                let method = self.add(node, Expr::Attribute(object, "__enter__".into()));
                let value = self.add(node, Expr::Call(method, Vec::new()));
                self.lower_target(node.child_by_field_name("alias")?, value);
            }
            "case_pattern" => self.lower_case_pattern(node),
            "match_statement" => {
                // A pattern may capture any part of the subject.
                let subject = self.lower_field(node, "subject")?;
                self.add(node, Expr::Unknown(vec![subject]));
                self.add(node, Expr::Test(TestKind::Equality, vec![subject]));
                self.lower_statement(node.child_by_field_name("body")?);
            }
            kind if matches!(kind, "module" | "block" | "with_item")
                || kind.ends_with("_statement")
                || kind.ends_with("_clause") =>
            {
                for child in list_children(node) {
                    self.lower_statement(child);
                }
            }
            // A condition, or an operand of `assert`, `raise`, `del` or `with`.
            _ => {
                let operand = self.lower_expr(node);
                self.add(node, Expr::Test(TestKind::Truth, vec![operand]));
            }
        }
        Some(())
    }

    fn lower_expression_statement(&mut self, mut node: Node<'a>) -> Option<()> {
        match node.kind() {
            "assignment" => {
                let mut targets = Vec::new();
                while node.kind() == "assignment" {
                    let target = node.child_by_field_name("left")?;
                    if node
                        .child_by_field_name("type")
                        .is_some_and(|annotation| !self.get_text(annotation).contains("ClassVar"))
                    {
                        self.add(target, Expr::Annotate(self.get_text(target).into()));
                    }
                    targets.push(target);
                    node = node.child_by_field_name("right")?;
                }
                let value = self.lower_expr(node);
                for target in targets {
                    self.lower_target(target, value);
                }
            }
            "augmented_assignment" => {
                let (left, right) = (self.lower_field(node, "left")?, self.lower_field(node, "right")?);
                let value = match parse_operator(node.child_by_field_name("operator")?.kind()) {
                    Some(operator) => self.add(node, Expr::Binary(operator, left, right)),
                    None => self.add(node, Expr::Unknown(vec![left, right])),
                };
                self.lower_target(node.child_by_field_name("left")?, value);
            }
            // A docstring holds no references.
            "string" | "concatenated_string" if !self.get_text(node).starts_with(['f', 'F']) => {}
            _ => _ = self.lower_expr(node),
        }
        Some(())
    }

    /// Binds each captured name to an unknown value, and reads the dotted names.
    fn lower_case_pattern(&mut self, pattern: Node<'a>) {
        let mut pending = vec![pattern];
        while let Some(node) = pending.pop() {
            let is_class_name = || node.parent().is_some_and(|parent| parent.kind() == "class_pattern");
            match node.kind() {
                "dotted_name" if node.named_child_count() > 1 || is_class_name() => {}
                "identifier" => {
                    let value = self.add_unknown(node);
                    self.lower_target(node, value);
                }
                // `case Item(icon=name)` reads the attribute.
                "keyword_pattern" => {
                    let children = list_children(node);
                    let object = self.add_unknown(node);
                    let attribute = self.add(node, Expr::Attribute(object, self.get_text(children[0]).into()));
                    self.add(node, Expr::Unknown(vec![attribute]));
                    pending.extend(&children[1..]);
                }
                "string" => {
                    let operand = self.lower_expr(node);
                    self.add(node, Expr::Test(TestKind::Equality, vec![operand]));
                }
                _ => pending.extend(list_children(node)),
            }
        }
    }

    fn lower_definition(&mut self, node: Node<'a>) -> Option<()> {
        let definition = match node.child_by_field_name("parameters") {
            Some(parameters) => Expr::Function(self.lower_parameters(parameters)),
            None => {
                let mut bases = node.child_by_field_name("superclasses").map(list_children).unwrap_or_default();
                bases.retain(|base| !self.get_text(*base).ends_with("ABCMeta"));
                Expr::Class(bases.into_iter().map(|base| self.lower_expr(base)).collect())
            }
        };
        let name = node.child_by_field_name("name")?;
        let value = self.add(name, definition);
        self.lower_target(name, value);
        self.level = Level::Body;
        self.lower_statement(node.child_by_field_name("body")?)
    }

    fn lower_parameters(&mut self, list: Node<'a>) -> Vec<Parameter> {
        let (mut parameters, mut plain_kind) = (Vec::new(), ParameterKind::Positional);
        for node in list_children(list) {
            let is_wrapped = node.kind().ends_with("_parameter");
            let pattern = self.get_text(if is_wrapped { node.named_child(0).unwrap_or(node) } else { node });
            let name = Name::from(pattern.trim_start_matches('*').trim());
            let kind = match pattern.bytes().take_while(|&byte| byte == b'*').count() {
                0 => plain_kind,
                1 => ParameterKind::Starred,
                _ => ParameterKind::DoubleStarred,
            };
            if kind == ParameterKind::Starred {
                plain_kind = ParameterKind::KeywordOnly;
            }
            if !node.kind().ends_with("_separator") {
                let default = self.lower_field(node, "value");
                let value = self.add(node, Expr::Parameter(parameters.len()));
                self.add(node, Expr::Bind(name.clone(), Level::Body, value));
                parameters.push(Parameter { name, kind, default });
            }
        }
        parameters
    }

    fn parse_module_name(&self, node: Node<'_>) -> QualifiedName {
        let text = self.get_text(node);
        let dotted_name = text.trim_start_matches(['.', ' ']);
        let dot_count = text[..text.len() - dotted_name.len()].matches('.').count();
        let base = if dot_count == 0 { ImportBase::SearchPath } else { ImportBase::Relative(dot_count) };
        QualifiedName { base, names: dotted_name.split_terminator('.').map(|name| name.trim().into()).collect() }
    }

    fn lower_import(&mut self, node: Node<'a>) {
        let create_clause = |builder: &Self, module: Node<'_>| ImportClause {
            module: builder.parse_module_name(module),
            members: Vec::new(),
            is_star: false,
            span: builder.to_span(module.byte_range()),
        };
        let from_node = node.child_by_field_name("module_name");
        let mut from_clause = from_node.map(|module| create_clause(self, module));
        for item in list_children(node).into_iter().filter(|&item| Some(item) != from_node) {
            let (path, alias) = (item.child_by_field_name("name").unwrap_or(item), item.child_by_field_name("alias"));
            let value = match &mut from_clause {
                Some(clause) if item.kind() == "wildcard_import" => {
                    clause.is_star = true;
                    continue;
                }
                Some(clause) => {
                    clause.members.push(self.get_text(path).into());
                    clause.module.with_member(self.get_text(path))
                }
                None => {
                    let mut module = self.parse_module_name(path);
                    self.statement.imports.push(create_clause(self, path));
                    // `import a.b` binds `a`.
                    if alias.is_none() {
                        module.names.truncate(1);
                    }
                    module
                }
            };
            if let Some(target) = alias.or(path.named_child(0)) {
                let value = self.add(item, Expr::Imported(value));
                self.lower_target(target, value);
            }
        }
        self.statement.imports.extend(from_clause);
    }
}
