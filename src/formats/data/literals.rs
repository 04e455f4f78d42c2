//! The strings of a data file that may name other files.

use super::{DataRole, DataString};
use crate::base::path::SCHEME;
use crate::formats::path_literal::{Role, has_extension};

/// Keys that together identify the JSON output of one of our commands, which lists paths without using them.
const REPORT_KEYS: [&[&str]; 5] = [
    &["code", "severity", "message", "file"],
    &["unused", "unreachable", "frames"],
    &["path", "chain", "references"],
    &["check_name", "fingerprint", "location"],
    &["moved", "in_data_files"],
];

/// Returns each string that could be a path, with its role.
pub fn list_path_strings(strings: &[DataString]) -> Vec<(&DataString, Role)> {
    let has_key = |key: &&str| strings.iter().any(|string| string.role == DataRole::Key && string.value == *key);
    let mut paths = Vec::new();
    for (index, string) in strings.iter().enumerate() {
        let text = string.value.as_str();
        // A value that lists several paths, or goes on after one, is no path itself.
        let has_tokens = strings.get(index + 1).is_some_and(|next| next.role == DataRole::Token);
        if text.starts_with(SCHEME) && string.role != DataRole::Token && !has_tokens {
            paths.push((string, Role::Literal));
        } else if (has_extension(text) || text.contains('/')) && !text.starts_with("http") && !text.contains('\n') {
            paths.push((string, Role::Weak));
        }
    }
    if !paths.is_empty() && REPORT_KEYS.iter().any(|keys| keys.iter().all(has_key)) {
        paths.clear();
    }
    paths
}
