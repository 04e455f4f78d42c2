//! The placeholders of `%` and `.format` templates, and format specs.

use std::ops::Range;

use crate::base::Pattern;

/// Longer fields are taken as text, which keeps a long run of braces linear.
const MAX_FIELD_LENGTH: usize = 100;
const MAX_WIDTH: usize = 255;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Percent,
    Braces,
}

#[derive(Debug)]
pub enum Placeholder<'a> {
    /// A doubled character that stands for itself.
    Escape,
    /// It takes the next argument if `key` is empty. `spec` is `None` if the field is not modelled.
    Field { key: &'a str, spec: Option<&'a str> },
}

impl Style {
    /// The characters that a template of this style doubles to mean themselves.
    pub fn doubled_characters(self) -> &'static str {
        match self {
            Self::Percent => "%",
            Self::Braces => "{}",
        }
    }

    pub fn find_placeholders(self, template: &str) -> impl Iterator<Item = (Range<usize>, Placeholder<'_>)> {
        let mut offset = 0;
        std::iter::from_fn(move || {
            loop {
                let start = offset + template[offset..].find(|c| self.doubled_characters().contains(c))?;
                let rest = &template[start..template.floor_char_boundary(start + MAX_FIELD_LENGTH)];
                let placeholder = match rest.as_bytes() {
                    [first, second, ..] if first == second => Some((2, Placeholder::Escape)),
                    [b'%', ..] => parse_percent_field(rest),
                    [b'{', ..] => parse_brace_field(rest),
                    _ => None,
                };
                offset = start + placeholder.as_ref().map_or(1, |&(length, _)| length);
                if let Some((_, placeholder)) = placeholder {
                    return Some((start..offset, placeholder));
                }
            }
        })
    }

    /// Returns the placeholders that a string may have been given on purpose: `%20c` from a URL is not one.
    fn find_likely_placeholders(self, text: &str) -> impl Iterator<Item = (Range<usize>, Placeholder<'_>)> {
        self.find_placeholders(text).filter(|(range, placeholder)| {
            matches!(placeholder, Placeholder::Escape) || text[range.clone()].ends_with(['}', 's', 'd', 'i'])
        })
    }

    fn has_field(self, text: &str) -> bool {
        self.find_likely_placeholders(text).any(|(_, placeholder)| matches!(placeholder, Placeholder::Field { .. }))
    }
}

/// Returns the style of template that `text` appears to be.
pub fn find_style(text: &str) -> Option<Style> {
    [Style::Braces, Style::Percent].into_iter().find(|style| style.has_field(text))
}

fn parse_percent_field(text: &str) -> Option<(usize, Placeholder<'_>)> {
    let (key, rest) = text[1..].strip_prefix('(').map_or(Some(("", &text[1..])), |named| named.split_once(')'))?;
    let conversion = rest.trim_start_matches(|c: char| c.is_ascii_digit() || "#-+.".contains(c));
    let after = conversion.strip_prefix(|c| "sdiuxXofrgeac".contains(c))?;
    let spec = &rest[..rest.len() - after.len()];
    // A padded `%s` aligns to the right, unlike the same spec in braces.
    Some((
        text.len() - after.len(),
        Placeholder::Field { key, spec: (spec == "s" || !spec.ends_with('s')).then_some(spec) },
    ))
}

fn parse_brace_field(text: &str) -> Option<(usize, Placeholder<'_>)> {
    let mut depth = 0;
    let end = text.find(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0
    })?;
    let field = &text[1..end];
    let key = field.split(['!', ':', '.', '[']).next().unwrap_or(field);
    let suffix = field[key.len()..].trim_prefix("!s");
    Some((
        end + 1,
        Placeholder::Field { key, spec: if suffix.is_empty() { Some(suffix) } else { suffix.strip_prefix(':') } },
    ))
}

/// Returns `None` for a spec that is not modelled.
pub fn format_integer(value: i64, spec: &str) -> Option<String> {
    let spec = spec.strip_suffix(['d', 'i', 's']).unwrap_or(spec);
    let (is_zero_padded, width) = match spec.strip_prefix("0>") {
        Some(width) if value >= 0 => (true, width),
        _ => (spec.starts_with('0'), spec),
    };
    if !width.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let width = if width.is_empty() { 0 } else { width.parse().ok().filter(|&width| width <= MAX_WIDTH)? };
    Some(if is_zero_padded { format!("{value:0width$}") } else { format!("{value:width$}") })
}

/// Returns `text` with a wildcard for each `{…}`, `%s`, `%d`, `$name` and `*`,
/// and the characters that it must double to mean themselves.
pub fn replace_placeholders(text: &str) -> (String, String) {
    if !text.contains(['{', '%', '*', '$']) {
        return (text.to_owned(), String::new());
    }
    let text = text.replace("**/", "*").replace('*', "\0").replace("${", "{");
    let mut pieces = text.split('$');
    let mut text = pieces.next().unwrap_or("").to_owned();
    for piece in pieces {
        if piece.starts_with(char::is_alphabetic) {
            text.push(Pattern::WILDCARD);
            text.push_str(piece.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_'));
        } else {
            text.extend(["$", piece]);
        }
    }
    let mut doubled_characters = String::new();
    for style in [Style::Braces, Style::Percent] {
        if !style.has_field(&text) {
            continue;
        }
        let (mut result, mut offset) = (String::new(), 0);
        for (range, placeholder) in style.find_likely_placeholders(&text) {
            result.push_str(&text[offset..range.start]);
            match placeholder {
                Placeholder::Escape => result.push_str(&text[range.start..range.start + 1]),
                Placeholder::Field { .. } => result.push(Pattern::WILDCARD),
            }
            offset = range.end;
        }
        text = result + &text[offset..];
        doubled_characters.push_str(style.doubled_characters());
    }
    (text, doubled_characters)
}
