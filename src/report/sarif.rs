//! SARIF 2.1.0.

use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::escape::{encode_uri_path, escape_text};
use super::json::write_json;
use super::style::Style;
use crate::base::{Code, Diagnostic, Location, ResPath};

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'a str,
    version: &'a str,
    runs: [Run<'a>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<'a> {
    tool: Value,
    column_kind: &'a str,
    results: Results<'a>,
}

/// Serializes one result at a time, so that they are never all in memory as JSON.
struct Results<'a> {
    style: &'a Style,
    diagnostics: &'a [Diagnostic],
}

impl Serialize for Results<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.diagnostics.iter().map(|diagnostic| build_result(self.style, diagnostic)))
    }
}

pub fn write_log(output: &mut dyn Write, style: &Style, diagnostics: &[Diagnostic]) -> io::Result<()> {
    let rules: Vec<_> = Code::ALL.iter().copied().map(build_rule).collect();
    let tool =
        json!({"driver": {"name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION"), "rules": rules}});
    let run = Run { tool, column_kind: "unicodeCodePoints", results: Results { style, diagnostics } };
    write_json(output, &Log { schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] })
}

fn build_rule(code: Code) -> Value {
    json!({
        "id": code.as_str(),
        "shortDescription": {"text": code.summary()},
        "defaultConfiguration": {"level": code.default_severity().as_str()},
    })
}

fn build_result(style: &Style, diagnostic: &Diagnostic) -> Value {
    let mut result = json!({
        "ruleId": diagnostic.code.as_str(),
        "level": diagnostic.severity.as_str(),
        "message": build_message([&diagnostic.message].into_iter().chain(&diagnostic.notes)),
        "locations": [build_location(style, &diagnostic.file, diagnostic.get_location().as_ref())],
    });
    let mut related_locations = Vec::new();
    for (index, label) in diagnostic.labels.iter().enumerate() {
        let mut location = build_location(style, &label.location.file, Some(&label.location));
        location["id"] = index.into();
        location["message"] = build_message([&label.message]);
        related_locations.push(location);
    }
    if !related_locations.is_empty() {
        result["relatedLocations"] = related_locations.into();
    }
    result
}

fn build_location(style: &Style, file: &ResPath, start: Option<&Location>) -> Value {
    let uri = encode_uri_path(&[&style.path_prefix, file.as_str()].concat());
    let mut location = json!({"artifactLocation": {"uri": uri}});
    if let Some(start) = start {
        location["region"] = json!({"startLine": start.line, "startColumn": start.column});
    }
    json!({"physicalLocation": location})
}

fn build_message<'a>(lines: impl IntoIterator<Item = &'a String>) -> Value {
    let text = lines.into_iter().map(|line| escape_text(line)).collect::<Vec<_>>().join("\n");
    // In a SARIF message, braces are placeholders and brackets are links.
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace("](", "\\](")})
}
