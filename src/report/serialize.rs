//! The JSON form of a diagnostic.

use serde::{Serialize, Serializer};

use crate::base::{Diagnostic, Label};

#[derive(Serialize)]
struct DiagnosticFields<'a> {
    code: &'a str,
    severity: &'a str,
    message: &'a str,
    file: &'a str,
    line: Option<u32>,
    column: Option<u32>,
    notes: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    labels: &'a [Label],
}

#[derive(Serialize)]
struct LabelFields<'a> {
    message: &'a str,
    file: &'a str,
    line: u32,
    column: u32,
}

impl Serialize for Diagnostic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let fields = DiagnosticFields {
            code: self.code.as_str(),
            severity: self.severity.as_str(),
            message: &self.message,
            file: self.file.as_str(),
            line: self.position.map(|position| position.line),
            column: self.position.map(|position| position.column),
            notes: &self.notes,
            labels: &self.labels,
        };
        fields.serialize(serializer)
    }
}

impl Serialize for Label {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { location, message } = self;
        LabelFields { message, file: location.file.as_str(), line: location.line, column: location.column }
            .serialize(serializer)
    }
}
