//! Evaluates string operations on templates, keeping the origin of each segment.

use std::rc::Rc;

use super::evaluator::{Evaluator, MAX_VALUE_COUNT};
use super::program::Node;
use super::value::{Env, Flow, Template, Value, Values, mark_as_flowed, to_operand};
use crate::base::path::SCHEME;
use crate::base::{Pattern, Span};
use crate::db::files;
use crate::db::python::computed::{FileSpan, Origin, OriginSyntax, Segment};
use crate::formats::data::DataRole;
use crate::formats::python::LiteralSegment;
use crate::formats::python::ir::{CollectionKind, Expr};
use crate::formats::python::template::{Placeholder, Style, format_integer};

// No path is longer, and bounds on one text keep doubling constants cheap.
const MAX_SEGMENT_COUNT: usize = 64;
const MAX_TEXT_LENGTH: usize = 4096;

/// A text under construction.
#[derive(Clone, Default)]
pub struct Piece {
    pub segments: Vec<Segment>,
    pub flow: Flow,
}

impl Piece {
    pub fn open() -> Self {
        Self { segments: vec![Segment::Open], flow: Flow::default() }
    }

    pub fn from_template(template: &Template, flow: Flow) -> Self {
        let mut segments = template.segments.clone();
        for segment in &mut segments {
            if let Segment::Known { is_flowed, .. } = segment {
                // The parts of a text that flowed as a whole stay as they were when it was built.
                *is_flowed |= flow.is_flowed && template.segments.len() == 1;
            }
        }
        Self { segments, flow }
    }

    pub fn to_text(&self) -> String {
        crate::db::python::computed::join_segments(&self.segments)
    }

    pub fn append(&mut self, other: &Self) {
        self.flow = self.flow.combine(other.flow);
        let length = |segments: &[Segment]| segments.iter().map(|segment| segment.as_str().len()).sum::<usize>();
        let is_too_long = self.segments.len() + other.segments.len() > MAX_SEGMENT_COUNT
            || length(&self.segments) + length(&other.segments) > MAX_TEXT_LENGTH;
        for segment in if is_too_long { &[Segment::Open][..] } else { &other.segments } {
            if *segment != Segment::Open || self.segments.last() != Some(&Segment::Open) {
                self.segments.push(segment.clone());
            }
        }
    }

    /// Returns the bytes `range` of the text. A segment that is cut can no longer be edited, unless it is a plain literal.
    pub fn extract(&self, range: std::ops::Range<usize>) -> Self {
        let (mut segments, mut offset) = (Vec::new(), 0);
        for segment in &self.segments {
            let length = segment.as_str().len();
            let (start, end) = (
                range.start.clamp(offset, offset + length) - offset,
                range.end.clamp(offset, offset + length) - offset,
            );
            offset += length;
            match segment {
                // An empty string that flowed here is what keeps the text from being a constant.
                Segment::Known { is_flowed: true, .. } if length == 0 => segments.push(segment.clone()),
                _ if start >= end => {}
                Segment::Known { text, origin, is_flowed } if end - start < length => {
                    let origin = origin
                        .map(|origin| Origin { syntax: narrow_syntax(origin.syntax, length, start..end), ..origin });
                    segments.push(Segment::Known { text: text[start..end].into(), origin, is_flowed: *is_flowed });
                }
                _ => segments.push(segment.clone()),
            }
        }
        Self { segments, flow: self.flow }
    }

    /// Replaces the text of each known segment, which can then no longer be edited.
    pub fn transform(mut self, mut transform: impl FnMut(&str) -> String) -> Self {
        for segment in &mut self.segments {
            if let Segment::Known { text, origin, .. } = segment {
                *text = transform(text).into();
                *origin = origin.map(|origin| Origin { syntax: OriginSyntax::Derived, ..origin });
            }
        }
        self
    }

    pub fn into_value<'db>(self, sink: FileSpan, is_path: bool) -> Value<'db> {
        if self.segments == [Segment::Open] {
            return Value::Unknown;
        }
        // Its segments now say which of them flowed.
        Value::Text(
            Rc::new(Template { segments: self.segments, sink, is_path }),
            Flow { is_flowed: false, ..self.flow },
        )
    }
}

fn narrow_syntax(syntax: OriginSyntax, length: usize, range: std::ops::Range<usize>) -> OriginSyntax {
    match syntax {
        // Without escapes, offsets in the value are offsets in the source.
        OriginSyntax::Python(segment) if segment.content.range().len() == length => {
            let start = segment.content.start as usize;
            OriginSyntax::Python(LiteralSegment {
                content: Span::from(start + range.start..start + range.end),
                ..segment
            })
        }
        _ => OriginSyntax::Derived,
    }
}

/// Returns a segment that no literal spells.
pub fn create_fixed_piece(text: &str) -> Piece {
    Piece {
        segments: vec![Segment::Known { text: text.into(), origin: None, is_flowed: false }],
        flow: Flow::default(),
    }
}

impl<'db> Evaluator<'db> {
    /// Converts each value as `str` does.
    pub fn format_pieces(&mut self, values: Values<'db>) -> Vec<Piece> {
        let (mut pieces, mut is_open) = (Vec::with_capacity(values.len()), false);
        for value in self.format_values(values, Some("")) {
            match value {
                Value::Text(template, flow) => pieces.push(Piece::from_template(&template, flow)),
                _ => is_open = true,
            }
        }
        pieces.extend(is_open.then(Piece::open));
        pieces
    }

    /// Converts each value to a text, or to unknown. `spec` is `None` if it is not modelled.
    pub fn format_values(&mut self, values: Values<'db>, spec: Option<&str>) -> Values<'db> {
        let Some(spec) = spec else { return vec![Value::Unknown] };
        let mut texts = Vec::with_capacity(values.len());
        for value in values {
            match value {
                // Code that formats `None` into a path tests for it first.
                Value::None => {}
                Value::Text(..) if matches!(spec, "" | "s") => texts.push(value),
                Value::Integer(number, location, flow) if let Some(text) = format_integer(number, spec) => {
                    let text = Value::from_text(&text, location, OriginSyntax::Derived);
                    texts.extend(super::value::update_flows(vec![text], |text_flow| *text_flow = flow));
                }
                Value::EnumMember(class, binding)
                    if self.is_value_enum(class) && class.find_word_in_block("__str__").next().is_none() =>
                {
                    let member_values = self.evaluate_member_attribute(class, binding, &"value".into());
                    texts.extend(
                        self.descend(|this| this.format_values(member_values, Some(spec)))
                            .unwrap_or_else(|| vec![Value::Unknown]),
                    );
                }
                Value::Data { files, key: Some(key) } if matches!(spec, "" | "s") => {
                    for &file in files.iter() {
                        texts.extend(self.list_column_strings(file, &key));
                    }
                    texts.push(Value::Unknown);
                }
                _ => texts.push(Value::Unknown),
            }
        }
        texts
    }

    fn list_column_strings(&mut self, file: files::FileId, key: &str) -> Values<'db> {
        let mut values = Vec::new();
        for (index, string) in (0..).zip(files::get_data_strings(self.db, file)) {
            if string.role == DataRole::Value && string.key.as_deref() == Some(key) {
                values.push(Value::from_text(
                    &string.value,
                    FileSpan { file, span: string.span.into() },
                    OriginSyntax::Data(index),
                ));
            }
        }
        if values.len() > MAX_VALUE_COUNT || !self.spend_steps(values.len()) {
            Vec::new()
        } else {
            mark_as_flowed(values)
        }
    }

    /// Returns every combination of one piece from each part. The largest parts are opened until the budget allows that.
    fn combine_pieces(&mut self, mut parts: Vec<Vec<Piece>>, append: impl Fn(&mut Piece, &Piece)) -> Vec<Piece> {
        loop {
            let count = parts.iter().fold(1_usize, |count, part| count.saturating_mul(part.len()));
            if count <= 1 || (count <= MAX_VALUE_COUNT && self.spend_steps(count)) {
                break;
            }
            if let Some(largest_part) = parts.iter_mut().max_by_key(|part| part.len()) {
                *largest_part = vec![Piece::open()];
            }
        }
        let mut results = vec![Piece::default()];
        for part in parts {
            if let [piece] = &part[..] {
                for result in &mut results {
                    append(result, piece);
                }
                continue;
            }
            let prefixes = std::mem::take(&mut results);
            for (prefix, piece) in prefixes.iter().flat_map(|prefix| part.iter().map(move |piece| (prefix, piece))) {
                append(results.push_mut(prefix.clone()), piece);
            }
        }
        results
    }

    pub fn concatenate(&mut self, node: Node<'db>, parts: Vec<Values<'db>>) -> Values<'db> {
        let parts = parts.into_iter().map(|values| self.format_pieces(values)).collect();
        self.concatenate_pieces(node, parts)
    }

    fn concatenate_pieces(&mut self, node: Node<'db>, parts: Vec<Vec<Piece>>) -> Values<'db> {
        let location = node.location();
        self.combine_pieces(parts, Piece::append).into_iter().map(|piece| piece.into_value(location, false)).collect()
    }

    /// Joins `parts` as `os.path.join` does. `is_path` says that the result is a `pathlib` path.
    pub fn join_paths(&mut self, node: Node<'db>, parts: Vec<Values<'db>>, is_path: bool) -> Values<'db> {
        let parts = parts.into_iter().map(|values| self.format_pieces(values)).collect();
        let append = |path: &mut Piece, piece: &Piece| {
            let (prefix, text) = (path.to_text(), piece.to_text());
            if text.starts_with(SCHEME) || text.starts_with('/') {
                path.segments.clear();
            } else if !prefix.is_empty() && !prefix.ends_with('/') {
                path.append(&create_fixed_piece("/"));
            }
            path.append(piece);
        };
        let location = node.location();
        self.combine_pieces(parts, append).into_iter().map(|piece| piece.into_value(location, is_path)).collect()
    }

    pub fn apply_percent_format(
        &mut self,
        node: Node<'db>,
        templates: Values<'db>,
        operand: Node<'db>,
        env: &Env<'db>,
    ) -> Values<'db> {
        let operands = self.evaluate_operand(operand, env);
        let is_tuple = matches!(operand.expr(), Expr::Collection(CollectionKind::Tuple, _));
        let mut find_argument = |this: &mut Self, index: usize, key: &str| -> Values<'db> {
            let select = |operand: &Value<'db>| match operand {
                _ if !key.is_empty() => this.get_named_item(operand, key),
                Value::Container(_) => this.unpack(operand, index),
                _ if index == 0 && !is_tuple => vec![operand.clone()],
                _ => vec![Value::Unknown],
            };
            let values = to_operand(operands.iter().flat_map(select).collect());
            // The items of a tuple that is written in place are operands, not entries of a table.
            match operand.expr() {
                Expr::Collection(CollectionKind::Tuple, items) if let Some(&item) = items.get(index) => {
                    this.evaluate_operand(operand.with_id(item), env)
                }
                _ => values,
            }
        };
        let templates = self.format_pieces(templates);
        templates
            .iter()
            .flat_map(|template| self.fill_template(node, template, Style::Percent, &mut find_argument))
            .collect()
    }

    /// `find_argument` gets the index of a field, and its key if it has one.
    fn fill_template(
        &mut self,
        node: Node<'db>,
        template: &Piece,
        style: Style,
        find_argument: &mut dyn FnMut(&mut Self, usize, &str) -> Values<'db>,
    ) -> Values<'db> {
        let (text, mut parts) = (template.to_text(), Vec::new());
        let extract = |range| {
            let mut piece = template.extract(range);
            for segment in &mut piece.segments {
                if let Segment::Known { text, origin: Some(Origin { syntax, .. }), .. } = segment {
                    for character in style.doubled_characters().chars() {
                        *text = text.replace(&format!("{character}{character}"), &character.to_string()).into();
                    }
                    *syntax = match *syntax {
                        OriginSyntax::Python(literal) => {
                            OriginSyntax::Python(LiteralSegment { doubled: style.doubled_characters(), ..literal })
                        }
                        _ => OriginSyntax::Derived,
                    };
                }
            }
            piece
        };
        let (mut offset, mut next_index) = (0, 0);
        for (range, placeholder) in style.find_placeholders(&text) {
            let Placeholder::Field { key, spec } = placeholder else { continue };
            parts.push(vec![extract(offset..range.start)]);
            offset = range.end;
            // An open part may hold placeholders, which would shift the arguments.
            let values = match key.parse() {
                _ if key.is_empty() && text[..range.start].contains(Pattern::WILDCARD) => vec![Value::Unknown],
                Ok(index) => find_argument(self, index, ""),
                Err(_) => find_argument(self, next_index, key),
            };
            next_index += usize::from(key.is_empty());
            let values = self.format_values(values, spec);
            parts.push(self.format_pieces(values));
        }
        parts.push(vec![extract(offset..text.len())]);
        self.concatenate_pieces(node, parts)
    }

    /// Evaluates a method of `str`.
    pub fn call_string_method(
        &mut self,
        call: Node<'db>,
        receiver: Piece,
        method: &str,
        env: &Env<'db>,
    ) -> Values<'db> {
        let (text, location) = (receiver.to_text(), call.location());
        let result = match method {
            "format" | "format_map" => {
                let mut find_argument = |this: &mut Self, index: usize, key: &str| match call
                    .find_argument(if key.is_empty() { index } else { usize::MAX }, &[key])
                {
                    Some(argument) if method == "format" => this.evaluate_operand(argument, env),
                    _ => vec![Value::Unknown],
                };
                return self.fill_template(call, &receiver, Style::Braces, &mut find_argument);
            }
            "join" => return self.join_items(call, receiver, env),
            "replace" => return self.replace_text(call, receiver, env),
            "lower" | "casefold" => receiver.transform(str::to_lowercase),
            "upper" => receiver.transform(str::to_uppercase),
            "title" | "capitalize" if !text.contains(Pattern::WILDCARD) => {
                let mut is_word_start = true;
                receiver.transform(|text| {
                    let convert = |c: char| {
                        let converted =
                            if is_word_start { c.to_uppercase().to_string() } else { c.to_lowercase().to_string() };
                        is_word_start = method == "title" && !c.is_alphabetic();
                        converted
                    };
                    text.chars().map(convert).collect()
                })
            }
            _ => {
                let argument = call.find_argument(0, &[]);
                let argument_text = match argument.map(|argument| self.evaluate_operand(argument, env)).as_deref() {
                    None => None,
                    Some([Value::Text(template, _)]) if let Some(text) = template.to_closed_text() => Some(text),
                    Some([Value::Integer(width @ 0..256, ..)])
                        if method == "zfill" && !text.contains([Pattern::WILDCARD, '-']) =>
                    {
                        let mut padded =
                            create_fixed_piece(&"0".repeat((*width as usize).saturating_sub(text.chars().count())));
                        padded.append(&receiver);
                        return vec![padded.into_value(location, false)];
                    }
                    Some(_) => return vec![Value::Unknown],
                };
                return vec![cut_text(call, &receiver, method, argument_text.as_deref()).unwrap_or(Value::Unknown)];
            }
        };
        vec![result.into_value(location, false)]
    }

    fn join_items(&mut self, call: Node<'db>, separator: Piece, env: &Env<'db>) -> Values<'db> {
        let Some(list) = call.find_argument(0, &[]) else { return vec![Value::Unknown] };
        let Expr::Collection(CollectionKind::List | CollectionKind::Tuple, items) = list.expr() else {
            return vec![Value::Unknown];
        };
        // The separator is written once, so it cannot be edited for one of its occurrences.
        let (separator, mut parts) = (separator.transform(str::to_owned), Vec::new());
        for &item in items {
            if !parts.is_empty() {
                parts.push(vec![separator.clone()]);
            }
            let values = self.evaluate_operand(list.with_id(item), env);
            parts.push(self.format_pieces(values));
        }
        self.concatenate_pieces(call, parts)
    }

    fn replace_text(&mut self, call: Node<'db>, receiver: Piece, env: &Env<'db>) -> Values<'db> {
        let (Some(old), Some(new), 2) =
            (call.find_argument(0, &[]), call.find_argument(1, &[]), call.arguments().len())
        else {
            return vec![Value::Unknown];
        };
        let (old_values, new_values) = (self.evaluate_operand(old, env), self.evaluate_operand(new, env));
        let (text, new_pieces, mut values) = (receiver.to_text(), self.format_pieces(new_values), Vec::new());
        for old_piece in self.format_pieces(old_values) {
            let old_text = old_piece.to_text();
            if old_text.is_empty() || old_text.contains(Pattern::WILDCARD) {
                values.push(Value::Unknown);
                continue;
            }
            let (mut parts, mut offset) = (Vec::new(), 0);
            for (start, _) in text.match_indices(&old_text) {
                parts.extend([vec![receiver.extract(offset..start)], new_pieces.clone()]);
                offset = start + old_text.len();
            }
            parts.push(vec![receiver.extract(offset..text.len())]);
            values.extend(self.concatenate_pieces(call, parts));
            // Whatever an unknown text was, the result may now hold the replacement.
            if receiver.segments == [Segment::Open] && !matches!(old_text.as_str(), " " | "\\" | "/" | SCHEME) {
                let mut parts = vec![vec![Piece::open()], new_pieces.clone(), vec![Piece::open()]];
                parts.truncate(if crate::formats::path_literal::has_extension(&old_text) { 2 } else { 3 });
                values.extend(super::value::mark_as_unchecked(self.concatenate_pieces(call, parts)));
            }
        }
        values
    }

    pub fn slice_text(
        &mut self,
        node: Node<'db>,
        template: &Template,
        flow: Flow,
        bounds: [Option<i64>; 2],
    ) -> Value<'db> {
        let Some(text) = template.to_closed_text().filter(|text| text.is_ascii()) else { return Value::Unknown };
        let length = text.len() as i64;
        let to_offset = |bound: i64| (if bound < 0 { length + bound } else { bound }).clamp(0, length) as usize;
        let range = to_offset(bounds[0].unwrap_or(0))..to_offset(bounds[1].unwrap_or(length));
        Piece::from_template(template, flow).extract(range).into_value(node.location(), false)
    }

    pub fn list_characters(&mut self, template: &Template, flow: Flow) -> Values<'db> {
        let Some(text) = template.to_closed_text() else { return vec![Value::Unknown] };
        let piece = Piece::from_template(template, flow);
        let extract = |(offset, c): (usize, char)| {
            piece.extract(offset..offset + c.len_utf8()).transform(str::to_owned).into_value(template.sink, false)
        };
        mark_as_flowed(text.char_indices().map(extract).collect())
    }
}

/// Evaluates the methods that return parts of `receiver`.
fn cut_text<'db>(call: Node<'db>, receiver: &Piece, method: &str, argument: Option<&str>) -> Option<Value<'db>> {
    let text = receiver.to_text();
    let is_stripped = |c: char| argument.map_or(c.is_whitespace(), |characters| characters.contains(c));
    let extract =
        |part: &str| Some(receiver.extract(text.substr_range(part)?.into()).into_value(call.location(), false));
    let part = match method {
        "strip" => text.trim_matches(is_stripped),
        "lstrip" => text.trim_start_matches(is_stripped),
        "rstrip" => text.trim_end_matches(is_stripped),
        "removeprefix" => text.trim_prefix(argument?),
        "removesuffix" => text.trim_suffix(argument?),
        "split" | "splitlines" if call.arguments().len() <= 1 && !text.contains(Pattern::WILDCARD) => {
            let parts: Vec<_> = match argument {
                _ if method == "splitlines" => text.lines().collect(),
                Some(separator) => text.split(separator).collect(),
                None => text.split_whitespace().collect(),
            };
            let positions = parts.into_iter().map(|part| Some(vec![extract(part)?])).collect::<Option<_>>()?;
            return Some(Value::Container(Rc::new(super::value::Container {
                site: Some(call),
                content: super::value::Content::Positions(positions),
            })));
        }
        _ => return None,
    };
    // An open part next to the cut may be empty, and then more would be removed.
    let is_exact =
        !text.contains(Pattern::WILDCARD) || argument.is_none_or(|characters| matches!(characters, "/" | SCHEME));
    extract(part).filter(|_| is_exact)
}
