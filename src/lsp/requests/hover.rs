//! `textDocument/hover`.

use base64::prelude::{BASE64_STANDARD, Engine};
use gen_lsp_types::{Hover, HoverParams, MarkupContent, MarkupKind};
use humansize::{DECIMAL, format_size};

use crate::formats::importers::{Media, encode_pixels};
use crate::lsp::session::Session;
use crate::project::Project;
use crate::project::editor::Preview;
use crate::report::escape_text;
use crate::report::style::format_count;

const MAX_PREVIEWS: usize = 6;
const THUMBNAIL_SIZE: u32 = 96;

pub fn build_hover(session: &mut Session<'_>, params: HoverParams) -> Option<Hover> {
    let is_markdown = session.client.support.markdown_hover;
    let (workspace, path, offset) = session.find_position(&params.text_document_position_params)?;
    let project = workspace.project_mut();
    let (span, subject) = project.find_symbol_at(&path, offset)?;
    let mut paragraphs = Vec::new();
    for preview in project.build_previews(&subject, MAX_PREVIEWS) {
        paragraphs.push(describe_preview(&preview, is_markdown));
        if is_markdown {
            paragraphs.extend(format_thumbnail(project, &preview));
        }
    }
    if paragraphs.is_empty() {
        return None;
    }
    let kind = if is_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
    let contents = MarkupContent { kind, value: paragraphs.join("\n\n") }.into();
    Some(Hover { contents, range: Some(workspace.create_position_map(&path).convert_span(span)) })
}

fn describe_preview(preview: &Preview, is_markdown: bool) -> String {
    // In a code span that holds no backtick, users' text cannot become Markdown.
    let quote_text = |text: &str| {
        if is_markdown { format!("`{}`", escape_text(text).replace('`', "'")) } else { escape_text(text).into_owned() }
    };
    let mut description = match (&preview.media, preview.frame, preview.counts) {
        (Some(Ok(Media::Image { width, height })), ..) => format!("{width}×{height} pixels"),
        (Some(Ok(Media::Sound { seconds: Some(seconds) })), ..) => format!("{seconds:.2} s"),
        (Some(Err(cause)), ..) => format!("broken: {}", quote_text(cause)),
        (_, Some(frame), _) => format!("{}×{} pixels at {}, {}", frame.w, frame.h, frame.x, frame.y),
        (_, _, Some([frame_count, animation_count])) => {
            format!("{}, {}", format_count(frame_count, "frame"), format_count(animation_count, "animation"))
        }
        _ => preview.kind.describe().to_owned(),
    };
    if let (Some(byte_count), None) = (preview.bytes, preview.frame) {
        description += &format!(", {}", format_size(byte_count, DECIMAL));
    }
    format!("{}: {description}", quote_text(&preview.path.to_string()))
}

fn format_thumbnail(project: &Project, preview: &Preview) -> Option<String> {
    let pixels = project.thumbnail(preview.image.as_ref()?, preview.frame, THUMBNAIL_SIZE).ok()?;
    Some(format!("![preview](data:image/png;base64,{})", BASE64_STANDARD.encode(encode_pixels(&pixels).ok()?)))
}
