//! Finds the substrings that could be paths, in text of unknown structure.

use crate::formats::path_literal::has_extension;

const QUOTES: [char; 3] = ['"', '\'', '`'];
const FIELD_SEPARATORS: [char; 8] = [',', ';', '|', '=', '\t', '"', '<', '>'];
const BRACKETS: [char; 6] = ['(', ')', '[', ']', '{', '}'];

/// Returns the distinct slices of `text` that could be paths, in source order.
///
/// A path may contain spaces, commas or brackets, so each line is split in several ways, and tokens may overlap.
pub fn find_path_tokens<'a>(text: &'a str) -> Vec<&'a str> {
    let mut tokens = Vec::new();
    if !text.contains(['.', '/']) {
        return tokens;
    }
    let mut add_candidate = |candidate: &'a str| {
        let candidate = candidate.trim();
        if could_be_path(candidate) {
            tokens.push(candidate);
        }
    };
    for line in text.split(['\n', '\r']) {
        add_candidate(line);
        // Text outside quotes is a candidate too, because a lost quote inverts inside and outside.
        for quote in QUOTES {
            line.split(quote).for_each(&mut add_candidate);
        }
        for field in line.split(FIELD_SEPARATORS) {
            add_candidate(strip_label(field));
            add_candidate(field.trim_start().trim_prefix("- "));
            for word in field.split(|c: char| c.is_whitespace() || QUOTES.contains(&c) || BRACKETS.contains(&c)) {
                add_candidate(strip_label(word.trim_end_matches(['.', ':', '!', '?'])));
            }
        }
    }
    tokens.sort_unstable_by_key(|token| (token.as_ptr(), std::cmp::Reverse(token.len())));
    tokens.dedup_by(|left, right| std::ptr::eq(*left, *right));
    tokens
}

/// Removes a prefix such as `icon:`, but not a scheme such as `res://`.
fn strip_label(field: &str) -> &str {
    match field.split_once(':') {
        Some((_, remainder)) if !remainder.starts_with("//") => remainder,
        _ => field,
    }
}

fn could_be_path(text: &str) -> bool {
    has_extension(text) || (text.contains('/') && text.contains(char::is_alphabetic) && !text.contains(QUOTES))
}
