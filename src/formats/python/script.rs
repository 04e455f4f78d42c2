//! The facts of a script that need no other file: its imports, its classes, and the paths that it spells whole.

use std::sync::Arc;

use super::index::{LineKind, ScriptIndex};
use super::ir::{ArgumentKind, Expr, ExprId, Statement};
use super::module_name::{ENGINE_MODULE, ImportBase, QualifiedName};
use super::path_syntax::{find_enclosing_builder, get_callee_name, is_complete_path};
use super::strings::decode_string;
use crate::base::path::SCHEME;
use crate::base::{Code, Name, RawDiagnostic, Span};
use crate::formats::anchor::{Anchor, AnchoredSpan};
use crate::formats::loose;
use crate::formats::path_literal::{PathLiteral, Role, find_embedded_paths};
use crate::formats::text::Text;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Script {
    pub imports: Vec<Import>,
    /// Whether it imports a module whose name is computed.
    pub has_computed_import: bool,
    /// The classes that it defines at module level, sorted.
    pub classes: Arc<[Name]>,
    /// Whether it has expressions for the value analysis to evaluate.
    pub has_sinks: bool,
    /// Whether a syntax error was detected, so that it may do more than was read.
    pub has_syntax_error: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Import {
    pub module: QualifiedName,
    /// The names after `from module import`, each of which may be a submodule.
    pub members: Vec<Name>,
    pub is_star: bool,
    pub span: AnchoredSpan,
    /// Whether the script handles its absence.
    pub is_optional: bool,
    /// Whether it is outside every function and class.
    pub is_module_level: bool,
}

pub fn read_script(text: &Text) -> Result<(Script, Vec<PathLiteral>), RawDiagnostic> {
    let index = ScriptIndex::new(text).map_err(|span| {
        RawDiagnostic::new(Code::TooLarge, span, "nested deeper than Python's parser can take")
            .with_note("Python allows 100 levels of indentation and 200 of brackets")
    })?;
    let script = Script { has_syntax_error: index.has_lex_error, ..Script::default() };
    let mut reader = ScriptReader { index: &index, script, literals: Vec::new() };
    for &line in index.seeds() {
        reader.read_line(line);
    }
    let ScriptReader { mut script, mut literals, .. } = reader;
    let is_module_class = |&line: &u32| {
        index.get_code(line).starts_with("class")
            && index.get_kind(line) == LineKind::Class
            && index.get_scope(line).is_none()
    };
    let mut classes: Vec<Name> =
        index.list_lines().filter(is_module_class).map(|line| index.get_defined_name(line).into()).collect();
    classes.sort_unstable();
    script.classes = classes.into();
    if script.has_syntax_error {
        // Its scopes are unreliable, so its strings count where they stand.
        script.has_sinks = false;
        let known_ends: rustc_hash::FxHashSet<_> =
            literals.iter().filter_map(|literal| get_end_offset(&index, literal.span)).collect();
        let recovered_literals = loose::recover_path_literals(index.text(), decode_string).into_iter();
        literals.extend(recovered_literals.filter(|literal| !known_ends.contains(&literal.span.relative.end)));
    }
    Ok((script, literals))
}

fn get_end_offset(index: &ScriptIndex, span: AnchoredSpan) -> Option<u32> {
    let Anchor::Statement(key) = span.anchor else { return None };
    Some(index.get_offset(index.find_line_by_key(key)?) + span.relative.end)
}

/// Returns the literal of `call`, if it is `pite.play("…")`. That is the one sink that needs no analysis.
pub fn find_played_literal(statement: &Statement, call: ExprId) -> Option<ExprId> {
    let Expr::Call(callee, arguments) = statement.get_expr(call) else { return None };
    let Expr::Attribute(module, method) = statement.get_expr(*callee) else { return None };
    let argument = arguments.first().filter(|argument| argument.kind == ArgumentKind::Positional)?;
    let is_engine = matches!(statement.get_expr(*module), Expr::Name(name, _) if name == ENGINE_MODULE);
    (is_engine && method == "play" && matches!(statement.get_expr(argument.value), Expr::Text(..)))
        .then_some(argument.value)
}

struct ScriptReader<'a> {
    index: &'a ScriptIndex,
    script: Script,
    literals: Vec<PathLiteral>,
}

impl ScriptReader<'_> {
    fn anchor_span(&self, line: u32, span: Span) -> AnchoredSpan {
        AnchoredSpan { anchor: Anchor::Statement(self.index.get_key(line)), relative: span }
    }

    fn read_line(&mut self, line: u32) {
        let statement = self.index.get_statement(line);
        self.script.has_syntax_error |= statement.has_syntax_error;
        for clause in &statement.imports {
            self.script.imports.push(Import {
                module: clause.module.clone(),
                members: clause.members.clone(),
                is_star: clause.is_star,
                span: self.anchor_span(line, clause.span),
                is_optional: self.is_import_guarded(line),
                is_module_level: self.index.get_scope(line).is_none(),
            });
        }
        let mut is_fully_read = !statement.imports.is_empty() && !self.index.get_code(line).contains('(');
        for (id, expr) in (0..).zip(&statement.exprs) {
            match expr {
                Expr::Text(text, segment) => self.read_text(line, id, text, segment.literal),
                Expr::Call(callee, arguments)
                    if matches!(get_callee_name(statement, *callee), Some("import_module" | "__import__")) =>
                {
                    self.read_dynamic_import(line, arguments.first().map(|argument| argument.value));
                }
                // The call is the whole statement, and has no other operand that could be a path.
                Expr::Call(..)
                    if id as usize + 1 == statement.exprs.len() && find_played_literal(statement, id).is_some() =>
                {
                    let count =
                        |is_counted: fn(&Expr) -> bool| statement.exprs.iter().filter(|&expr| is_counted(expr)).count();
                    is_fully_read = count(|expr| matches!(expr, Expr::Text(..))) == 1
                        && count(|expr| matches!(expr, Expr::Call(..))) == 1;
                }
                _ => {}
            }
        }
        self.script.has_sinks |= !is_fully_read;
    }

    fn read_text(&mut self, line: u32, id: ExprId, text: &str, literal_span: Span) {
        let (statement, span) = (self.index.get_statement(line), self.anchor_span(line, literal_span));
        if statement.list_users(id).any(|user| find_played_literal(statement, user) == Some(id)) {
            if !text.is_empty() {
                self.literals.push(PathLiteral::whole(span, Role::Sound, text));
            }
            return;
        }
        // The name of a frame or an animation is never a path, whatever it looks like.
        let is_name = |user| matches!(statement.get_expr(user), Expr::WriteAttribute { name, .. } if matches!(name.as_str(), "frame" | "animation" | "autoplay"));
        if statement.list_users(id).any(is_name) && !text.starts_with(SCHEME) {
            return;
        }
        let embedded_paths = find_embedded_paths(text, &self.index.get_code(line)[literal_span.range()], span);
        if !embedded_paths.is_empty() {
            return self.literals.extend(embedded_paths);
        }
        // An operand is evaluated with its expression. The receiver of a method is a path in its own right.
        let is_receiver = statement.list_users(id).any(|user| matches!(statement.get_expr(user), Expr::Attribute(..)));
        if is_complete_path(text) && (find_enclosing_builder(statement, id).is_none() || is_receiver) {
            let role = if text.starts_with(SCHEME) && !is_receiver { Role::Literal } else { Role::Weak };
            self.literals.push(PathLiteral::whole(span, role, text));
        }
    }

    fn read_dynamic_import(&mut self, line: u32, argument: Option<ExprId>) {
        let statement = self.index.get_statement(line);
        match argument.map(|id| statement.get_expr(id)) {
            Some(Expr::Text(name, segment)) if !name.starts_with('.') => {
                let module =
                    QualifiedName { base: ImportBase::SearchPath, names: name.split('.').map(Name::from).collect() };
                let span = self.anchor_span(line, segment.literal);
                self.script.imports.push(Import {
                    module,
                    members: Vec::new(),
                    is_star: false,
                    span,
                    is_optional: true,
                    is_module_level: self.index.get_scope(line).is_none(),
                });
            }
            _ => self.script.has_computed_import = true,
        }
    }

    /// Whether `line` is under `try`, `if TYPE_CHECKING` or `with suppress(…)`.
    fn is_import_guarded(&self, line: u32) -> bool {
        let index = self.index;
        [line].into_iter().chain(index.list_ancestors(line)).any(|line| match index.get_keyword(line) {
            "try" | "except" | "finally" => true,
            "else" => index.get_previous_sibling(line).is_some_and(|previous| index.get_keyword(previous) == "except"),
            "if" => index.get_code(line).contains("TYPE_CHECKING"),
            "with" => index.get_code(line).contains("suppress"),
            _ => false,
        })
    }
}
