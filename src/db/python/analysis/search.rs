//! Finds the occurrences of an identifier in the whole project.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::evaluator::{Evaluator, Occurrences, Reflection};
use super::program::{Line, Node};
use super::value::Value;
use crate::base::{FileKind, Name, parallel};
use crate::db::files::{self, Db, FileId, Shard};
use crate::db::python::imports::get_imports;
use crate::formats::python::ir::Expr;
use crate::formats::source::Body;

/// With fewer lines than this, starting threads costs more than lowering them.
const MIN_LINES_FOR_THREADS: usize = 200;

#[salsa::tracked]
fn find_word_in_shard(db: &dyn Db, shard: Shard, kind: FileKind, word: Name) -> Vec<FileId> {
    files::find_files_with_word(db, shard, kind, &word)
}

#[salsa::tracked]
fn list_shards_of_kind(db: &dyn Db, _unit: (), kind: FileKind) -> Vec<Shard> {
    let has_kind = |shard: &Shard| shard.file_ids(db).iter().any(|&id| files::get_kind(db, id) == kind);
    files::list_shards(db).iter().copied().filter(has_kind).collect()
}

/// Returns the files of `kind` that contain `word`, in order of path.
#[salsa::tracked]
pub fn find_files_with_word(db: &dyn Db, kind: FileKind, word: Name) -> Vec<FileId> {
    let shards = list_shards_of_kind(db, (), kind).iter();
    let mut ids: Vec<_> =
        shards.flat_map(|&shard| find_word_in_shard(db, shard, kind, word.clone())).copied().collect();
    ids.sort_by_key(|&id| files::get_path(db, id));
    ids
}

#[derive(Default, PartialEq)]
pub struct ImportSummary {
    pub imported_modules: FxHashSet<FileId>,
    pub has_computed_import: bool,
    /// The scripts with a star import, in order of path.
    star_importers: Vec<FileId>,
}

#[salsa::tracked]
fn summarize_shard_imports(db: &dyn Db, shard: Shard) -> ImportSummary {
    let mut summary = ImportSummary::default();
    for &id in shard.file_ids(db) {
        if let Body::Script(script) = files::get_body(db, id) {
            summary
                .imported_modules
                .extend(get_imports(db, id).into_iter().flat_map(|imports| &imports.files).map(|&(_, id)| id));
            summary.has_computed_import |= script.has_computed_import;
            if script.imports.iter().any(|import| import.is_star) {
                summary.star_importers.push(id);
            }
        }
    }
    summary
}

#[salsa::tracked]
pub fn summarize_imports(db: &dyn Db) -> ImportSummary {
    let mut summary = ImportSummary::default();
    for &shard in list_shards_of_kind(db, (), FileKind::Script) {
        let shard_summary = summarize_shard_imports(db, shard);
        summary.imported_modules.extend(&shard_summary.imported_modules);
        summary.has_computed_import |= shard_summary.has_computed_import;
        summary.star_importers.extend(&shard_summary.star_importers);
    }
    summary.star_importers.sort_by_key(|&id| files::get_path(db, id));
    summary
}

pub fn list_star_importers(db: &dyn Db) -> &[FileId] {
    &summarize_imports(db).star_importers
}

impl<'db> Evaluator<'db> {
    /// Whether another script may reach the variables of the module `id`.
    pub fn is_imported(&self, id: FileId) -> bool {
        let summary = summarize_imports(self.db);
        summary.has_computed_import || summary.imported_modules.contains(&id)
    }

    pub fn find_lines(&mut self, id: FileId, word: &str) -> Vec<Line<'db>> {
        let Some(script) = self.get_script(id) else { return Vec::new() };
        script.find_word(word, script.index.list_lines()).into_iter().map(|number| Line { script, number }).collect()
    }

    pub fn find_occurrences(&mut self, name: &str) -> Rc<Occurrences<'db>> {
        if let Some(occurrences) = self.occurrences.get(name) {
            return Rc::clone(occurrences);
        }
        let mut occurrences = Occurrences::default();
        for &id in find_files_with_word(self.db, FileKind::Script, name.into()) {
            occurrences.has_unreadable_line |= self.get_script(id).is_none();
            occurrences.lines.extend(self.find_lines(id, name));
        }
        let unlowered_lines: Vec<_> =
            occurrences.lines.iter().filter(|line| !line.index().is_lowered(line.number)).collect();
        if unlowered_lines.len() >= MIN_LINES_FOR_THREADS {
            parallel::map(&unlowered_lines, rayon::current_num_threads(), |line| _ = line.statement());
        }
        for &line in &occurrences.lines {
            occurrences.has_unreadable_line |= line.is_unreadable();
            for node in line.list_nodes() {
                match node.expr() {
                    Expr::Attribute(_, attribute) if attribute == name => occurrences.attribute_reads.push(node),
                    Expr::WriteAttribute { name: attribute, .. } if attribute == name => {
                        occurrences.attribute_writes.push(node)
                    }
                    Expr::Call(..) if matches!(node.callee_name(), Some("replace" | "_replace")) => {
                        occurrences.replace_calls.push(node)
                    }
                    _ => {}
                }
            }
        }
        Rc::clone(self.occurrences.entry(name.into()).or_insert(Rc::new(occurrences)))
    }

    pub fn find_reflection(&mut self) -> Rc<Reflection<'db>> {
        if let Some(reflection) = &self.reflection {
            return Rc::clone(reflection);
        }
        let mut reflection = Reflection::default();
        let (mut read_objects, mut written_objects): (Vec<Node<'db>>, Vec<Node<'db>>) = Default::default();
        for word in
            ["exec", "eval", "globals", "locals", "vars", "getattr", "setattr", "__setattr__", "__dict__", "modules"]
        {
            for node in self.find_occurrences(word).lines.iter().flat_map(|line| line.list_nodes()) {
                let is_call = node.callee_name() == Some(word) && (node.receiver().is_none() || word == "__setattr__");
                match (word, node.expr(), node.find_argument(0, &[]).filter(|_| is_call)) {
                    ("exec" | "eval", _, Some(_)) => reflection.has_exec = true,
                    ("globals" | "locals" | "vars", _, None) if is_call => reflection.scripts.push(node.line.file()),
                    ("modules", Expr::Attribute(_, name), _) if name == word => {
                        reflection.scripts.push(node.line.file())
                    }
                    ("getattr", _, Some(object)) => read_objects.push(object),
                    ("setattr" | "__setattr__", _, Some(object)) => written_objects.push(object),
                    ("vars", _, Some(object)) => {
                        read_objects.push(object);
                        written_objects.push(object);
                    }
                    ("__dict__", Expr::Attribute(object, name), _) if name == word => {
                        read_objects.push(node.with_id(*object));
                        written_objects.push(node.with_id(*object));
                    }
                    _ => {}
                }
            }
        }
        // A separate evaluator finds the objects, so that answers that ignore reflection are not cached here.
        let mut evaluator = Self::new(self.db);
        evaluator.reflection = Some(Rc::default());
        let mut evaluate_all = |objects: Vec<Node<'db>>| -> Vec<Value<'db>> {
            objects.into_iter().flat_map(|object| evaluator.evaluate_operand(object, &None)).collect()
        };
        (reflection.read_objects, reflection.written_objects) =
            (evaluate_all(read_objects), evaluate_all(written_objects));
        Rc::clone(self.reflection.insert(Rc::new(reflection)))
    }
}
