//! A plan as a unified diff.

use std::time::Duration;

use similar::TextDiff;

use super::escape::escape_text;
use crate::base::{apply_edits, split_lines_inclusive};
use crate::change::{Plan, Rewrite};

/// After this timeout the diff is still correct, but not minimal.
const DIFF_TIMEOUT: Duration = Duration::from_millis(200);

impl Plan {
    /// The renames and rewrites, as a unified diff. The manifest is omitted, and control characters are escaped.
    pub fn diff(&self) -> String {
        let mut diff = String::new();
        for moved in &self.renames {
            let (from, to) = (escape_text(moved.from.as_str()), escape_text(moved.to.as_str()));
            diff += &format!("rename from {from}\nrename to {to}\n");
        }
        for rewrite in &self.rewrites {
            append_rewrite(&mut diff, rewrite);
        }
        diff
    }
}

fn append_rewrite(diff: &mut String, Rewrite { old, edits, write, .. }: &Rewrite) {
    let new_text = String::from_utf8_lossy_owned(apply_edits(old.as_str().as_bytes(), edits));
    let line_diff = TextDiff::configure().timeout(DIFF_TIMEOUT).diff_lines(old.as_str(), &new_text);
    *diff += &format!("--- a/{}\n+++ b/{}\n", escape_text(write.origin.as_str()), escape_text(write.path.as_str()));
    for line in split_lines_inclusive(&line_diff.unified_diff().context_radius(2).to_string()) {
        let content = line.trim_end_matches(['\r', '\n']).split('\t').map(escape_text).collect::<Vec<_>>().join("\t");
        // CI runners read a line that starts with `::` as a command, even after whitespace.
        *diff += &if content.trim_start().starts_with("::") { content.replacen("::", "\\::", 1) } else { content };
        // On a terminal, the next line would overwrite one that ends in a lone CR.
        *diff += if line.ends_with("\r\n") { "\r\n" } else { "\n" };
    }
}
