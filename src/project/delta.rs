//! How the diagnostics changed between two checks.

use std::cmp::Ordering;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::base::{Diagnostic, count_errors};

type DiagnosticList = Arc<Vec<Diagnostic>>;

/// How the diagnostics changed. One that only moved within its file is removed and added.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Delta {
    /// The new diagnostics, in order of file and position.
    pub added: Vec<Diagnostic>,
    /// The diagnostics that are gone, in order of file and position.
    pub removed: Vec<Diagnostic>,
    /// The number of errors in the whole project now.
    pub error_count: usize,
    /// The number of warnings in the whole project now.
    pub warning_count: usize,
}

impl Delta {
    /// Whether the diagnostics are unchanged.
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty()
    }
}

/// The diagnostics as last reported.
#[derive(Default)]
pub struct Baseline {
    lists: Vec<DiagnosticList>,
    error_count: usize,
}

impl Baseline {
    /// Replaces the baseline with `lists`, and returns their diagnostics sorted.
    pub fn reset(&mut self, lists: Vec<DiagnosticList>) -> Vec<Diagnostic> {
        let diagnostics: Vec<_> = list_unshared_diagnostics(&lists, &[]).into_iter().cloned().collect();
        *self = Self { lists, error_count: count_errors(&diagnostics) };
        diagnostics
    }

    /// Replaces the baseline with `lists`, comparing only the lists that were recomputed.
    pub fn advance(&mut self, lists: Vec<DiagnosticList>) -> Delta {
        let mut delta = Delta::default();
        let mut old_diagnostics = list_unshared_diagnostics(&self.lists, &lists).into_iter().peekable();
        let mut new_diagnostics = list_unshared_diagnostics(&lists, &self.lists).into_iter().peekable();
        while let (Some(old), Some(new)) = (old_diagnostics.peek(), new_diagnostics.peek()) {
            match old.cmp(new) {
                Ordering::Less => delta.removed.extend(old_diagnostics.next().cloned()),
                Ordering::Greater => delta.added.extend(new_diagnostics.next().cloned()),
                Ordering::Equal => _ = (old_diagnostics.next(), new_diagnostics.next()),
            }
        }
        delta.removed.extend(old_diagnostics.cloned());
        delta.added.extend(new_diagnostics.cloned());
        delta.error_count = self.error_count + count_errors(&delta.added) - count_errors(&delta.removed);
        delta.warning_count = lists.iter().map(|list| list.len()).sum::<usize>() - delta.error_count;
        *self = Self { lists, error_count: delta.error_count };
        delta
    }
}

/// Returns the diagnostics of those `lists` that are not also in `other_lists`, sorted.
fn list_unshared_diagnostics<'a>(lists: &'a [DiagnosticList], other_lists: &[DiagnosticList]) -> Vec<&'a Diagnostic> {
    let other_pointers: FxHashSet<_> = other_lists.iter().map(Arc::as_ptr).collect();
    let unshared_lists = lists.iter().filter(|&list| !other_pointers.contains(&Arc::as_ptr(list)));
    let mut diagnostics: Vec<_> = unshared_lists.flat_map(|list| list.iter()).collect();
    diagnostics.sort();
    diagnostics
}
