//! What a rule is given, and where it reports.

use super::project_facts::ProjectFacts;
use crate::base::{Applicability, Edit, Fix, RawDiagnostic, ResPath, Span};
use crate::db::files::{self, Db, FileId, Shard};
use crate::formats::anchor::AnchoredSpan;
use crate::formats::source::FileFacts;

/// The context of a rule about one source file.
pub struct FileContext<'a> {
    pub db: &'a dyn Db,
    pub id: FileId,
    pub shard: Shard,
    pub facts: &'a FileFacts,
    pub project_facts: &'a ProjectFacts,
    pub(super) diagnostics: Vec<RawDiagnostic>,
}

impl FileContext<'_> {
    /// Call it only to report: it makes the shard's diagnostics depend on the text, which every keystroke changes.
    pub fn resolve_span(&self, span: AnchoredSpan) -> Span {
        files::resolve_span(self.db, self.id, span)
    }

    /// Returns a fix that makes `edit` in this file, and cannot change what the user meant.
    pub fn create_safe_fix(&self, title: &str, edit: Edit) -> Fix {
        let edits = [(files::get_path(self.db, self.id).clone(), vec![edit])].into();
        Fix { title: title.to_owned(), edits, applicability: Applicability::Safe }
    }

    pub fn report(&mut self, diagnostic: RawDiagnostic) {
        self.diagnostics.push(diagnostic);
    }
}

/// The context of a rule about files that are not sources, or about the project as a whole.
pub struct ProjectContext<'a> {
    pub db: &'a dyn Db,
    /// Whether some file has a diagnostic about a missing or moved file.
    pub has_missing_reference: bool,
    pub(super) diagnostics: Vec<(ResPath, RawDiagnostic)>,
}

impl ProjectContext<'_> {
    pub fn report(&mut self, path: ResPath, diagnostic: RawDiagnostic) {
        self.diagnostics.push((path, diagnostic));
    }
}
