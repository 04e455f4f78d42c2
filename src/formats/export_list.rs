//! `export.include`, and the block of it that `fix --export` maintains between two marker comments.

use super::anchor::AnchoredSpan;
use super::document::{Value, parse_toml};
use super::literal::quote_toml_string;
use super::loose::{self, Token};
use super::text::detect_line_style;
use crate::base::{Code, Edit, Name, Span, bom_len};

const BEGIN_MARKER: &str = "# pite: begin generated";
const BEGIN_COMMENT: &str = "(`pite fix --export` rewrites these entries)";
const END_MARKER: &str = "# pite: end generated";
const INDENT: &str = "    ";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IncludeEntry {
    pub path: Name,
    pub span: AnchoredSpan,
    /// Whether it is between the markers, where it is not a use of its file.
    pub is_generated: bool,
}

/// Returns the span from the begin marker to the end marker, inside the array at `array_span`.
pub fn find_generated_block(text: &str, array_span: Span) -> Option<Span> {
    let mut start = None;
    for span in list_comments(text, array_span) {
        if text[span.range()].starts_with(BEGIN_MARKER) {
            start = Some(span.start);
        } else if text[span.range()].starts_with(END_MARKER) && start.is_some() {
            return start.map(|start| Span { start, end: span.end });
        }
    }
    None
}

/// Returns the spans of the comments in `outer`, without their line breaks.
fn list_comments(text: &str, outer: Span) -> impl Iterator<Item = Span> {
    let inner_text = &text[outer.range()];
    loose::tokenize(inner_text).filter(|&(token, _)| token == Token::Comment).map(move |(_, span)| {
        let start = (outer.start + span.start) as usize;
        Span::from(start..start + inner_text[span.range()].trim_end_matches('\r').len())
    })
}

/// Returns the edits to the `pite.toml` in `text` that make `paths` its generated entries.
/// Returns `None` if the file does not parse, or `export.include` is not an array.
pub fn set_generated_entries(text: &str, paths: &[&str]) -> Option<Vec<Edit>> {
    let document = parse_toml(text, Code::InvalidProject).ok()?;
    let (line_break, export) = (detect_line_style(text).0, document.root().get("export"));
    if export.is_some_and(|export| !export.is_table()) {
        return None;
    }
    let Some(array) = export.and_then(|export| export.get("include")) else {
        if paths.is_empty() {
            return Some(Vec::new());
        }
        let block = format_block(&[], paths, line_break);
        return insert_entry(text, "export", &format!("include = [{line_break}{INDENT}{block}{line_break}]"));
    };
    let (old_block, items) = (find_generated_block(text, array.span()), array.items()?.collect::<Vec<_>>());
    let mut edits = Vec::new();
    let (span, block) = if let Some(old_block) = old_block {
        let old_items = items.iter().filter(|item| old_block.contains_span(item.span()));
        if old_items.map(|item| item.string().unwrap_or_default()).eq(paths.iter().copied()) && !paths.is_empty() {
            return Some(edits);
        }
        let comments: Vec<_> = list_comments(text, old_block).map(|span| &text[span.range()]).collect();
        let user_comments = &comments[1..comments.len() - 1];
        if paths.is_empty() && user_comments.is_empty() {
            let start = text[..old_block.start as usize].trim_end().len();
            return Some(vec![Edit { span: Span::from(start..old_block.end as usize), text: String::new() }]);
        }
        (old_block, format_block(user_comments, paths, line_break))
    } else if paths.is_empty() {
        return Some(edits);
    } else {
        let bracket_offset = array.span().end as usize - 1;
        let offset = text[..bracket_offset].trim_end().len();
        let closing_break = if text[offset..bracket_offset].contains('\n') { "" } else { line_break };
        let block = format_block(&[], paths, line_break);
        (Span::from(offset..offset), format!("{line_break}{INDENT}{block}{closing_break}"))
    };
    let mut block_prefix = "";
    if let Some(item_end) = items.iter().map(|item| item.span().end).rfind(|&end| end <= span.start) {
        let mut lines = text[item_end as usize..span.start as usize].lines();
        if item_end == span.start {
            block_prefix = ",";
        } else if !lines.any(|line| line.trim_start().starts_with(',')) {
            edits.push(Edit { span: Span { start: item_end, end: item_end }, text: ",".to_owned() });
        }
    }
    edits.push(Edit { span, text: format!("{block_prefix}{block}") });
    Some(edits)
}

fn format_block(comments: &[&str], paths: &[&str], line_break: &str) -> String {
    let mut lines = vec![format!("{BEGIN_MARKER} {BEGIN_COMMENT}")];
    lines.extend(comments.iter().map(|&comment| comment.to_owned()));
    lines.extend(paths.iter().map(|path| quote_toml_string(path) + ","));
    lines.push(END_MARKER.to_owned());
    lines.join(&format!("{line_break}{INDENT}"))
}

/// Returns the edit that adds `entry`, of the form `key = value`, to the top-level table `table_name`.
pub(super) fn insert_entry(text: &str, table_name: &str, entry: &str) -> Option<Vec<Edit>> {
    let file = parse_toml(text, Code::InvalidProject).ok()?;
    let (line_break, separator) = detect_line_style(text);
    let (offset, text) = match file.root().get(table_name).map(|table| table.span().range()) {
        Some(header) if text[header.clone()].starts_with('[') => {
            let line = text[header.end..].lines().next().unwrap_or("");
            (header.end + line.len(), format!("{line_break}{entry}"))
        }
        Some(table) if text[table.clone()].starts_with('{') => (table.start + 1, format!(" {entry},")),
        Some(_) => (bom_len(text), format!("{table_name}.{entry}{line_break}")),
        None => (text.len(), format!("{separator}[{table_name}]{line_break}{entry}{line_break}")),
    };
    Some(vec![Edit { span: Span::from(offset..offset), text }])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::apply_edits;

    fn rewrite_entries(text: &str, paths: &[&str]) -> String {
        String::from_utf8(apply_edits(text.as_bytes(), &set_generated_entries(text, paths).unwrap())).unwrap()
    }

    fn list_entries(text: &str) -> Vec<String> {
        let document = parse_toml(text, Code::InvalidProject).unwrap();
        let array = document.root().get("export").unwrap().get("include").unwrap();
        array.items().unwrap().map(|item| item.string().unwrap().into_owned()).collect()
    }

    #[test]
    fn generated_block_fits_every_layout() {
        let layouts: [(&str, &[&str]); 10] = [
            ("", &[]),
            ("\u{feff}[project]\r\nname = 'a'", &[]),
            ("[export] # mine\nbinary_name = 'a'\n[project]\n", &[]),
            ("export.binary_name = 'a'\n", &[]),
            ("export = { binary_name = 'a' }\n", &[]),
            ("[export]\ninclude = [ ]", &[]),
            ("[export]\ninclude = ['u']  # mine\n", &["u"]),
            ("[export]\r\ninclude = [\r\n  'u' # mine, with a comma\r\n]\r\n", &["u"]),
            ("[export]\ninclude = [ # mine\n  'u', '# pite: begin generated',\n]\n", &["u", "# pite: begin generated"]),
            ("[export]\ninclude = [\n  # pite: begin generated\n  'u',\n]\n", &["u"]),
        ];
        for (layout, user_entries) in layouts {
            let mut text = layout.to_owned();
            for paths in [&["a", "b\"#"][..], &["c"], &[], &["d"]] {
                text = rewrite_entries(&text, paths);
                assert_eq!(list_entries(&text), [user_entries, paths].concat(), "{text}");
                assert_eq!(text.matches("# mine").count(), layout.matches("# mine").count(), "{text}");
                assert_eq!(rewrite_entries(&text, paths), text);
                assert!(!layout.contains('\r') || text.matches('\n').count() == text.matches("\r\n").count());
            }
        }
    }

    #[test]
    fn comment_inside_generated_block_is_kept() {
        let text = rewrite_entries("", &["a"]).replace("\"a\",", "\"a\", # mine");
        assert!(rewrite_entries(&text, &["b"]).contains("# mine"));
        assert!(rewrite_entries(&text, &[]).contains("# mine"));
    }
}
