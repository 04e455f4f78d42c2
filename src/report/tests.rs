//! Secondary labels in each output format.

use serde_json::{Value, json};

use super::check::{CheckResult, Format, write_check_result};
use super::style::Style;
use crate::base::{Cursor, Label, Location, ResPath};
use crate::support::*;

/// Formats a diagnostic of the main scene that has one label in a script and one in an image.
fn format_labelled_diagnostic(format: Format) -> String {
    let (game, script) = (Game::new(), "pass\nNAME = 'gone'\n");
    game.write("names.py", script).write_main_scene(&[format_textured_sprite("s", "gone.png")]);
    let mut project = game.open();
    let mut diagnostics = project.check();
    let location = Location::new(ResPath::new("names.py"), &mut Cursor::with_char_columns(script), (12..18).into());
    diagnostics[0].labels = vec![
        Label { location, message: "written {here}\x1b".to_owned() },
        Label { location: Location::at_start(ResPath::new("a b.png")), message: "similar".to_owned() },
    ];
    let (mut output, result) = (Vec::new(), CheckResult { diagnostics: &diagnostics, ..CheckResult::default() });
    write_check_result(&mut output, &Style::default(), format, &project, result).unwrap();
    String::from_utf8(output).unwrap()
}

#[test]
fn human_output_shows_source_line_of_label() {
    let output = format_labelled_diagnostic(Format::Human);
    for expected in
        ["names.py:2:8", "│ NAME = 'gone'", "│        ------ written {here}\\u{1b}", "= a b.png:1:1: similar"]
    {
        assert!(output.contains(expected), "{expected} is not in {output}");
    }
}

#[test]
fn github_annotation_lists_labels() {
    let output = format_labelled_diagnostic(Format::Github);
    assert!(output.ends_with("%0Anames.py:2:8: written {here}\\u{1b}%0Aa b.png:1:1: similar\n"), "{output}");
}

#[test]
fn json_output_lists_labels() {
    let report: Value = serde_json::from_str(&format_labelled_diagnostic(Format::Json)).unwrap();
    let expected = json!({"message": "written {here}\x1b", "file": "names.py", "line": 2, "column": 8});
    assert_eq!(report["diagnostics"][0]["labels"][0], expected);
}

#[test]
fn sarif_output_lists_related_locations() {
    let log: Value = serde_json::from_str(&format_labelled_diagnostic(Format::Sarif)).unwrap();
    let locations = &log["runs"][0]["results"][0]["relatedLocations"];
    assert_eq!(locations[0]["message"]["text"], "written {{here}}\\u{{1b}}");
    assert_eq!(locations[0]["physicalLocation"]["region"], json!({"startLine": 2, "startColumn": 8}));
    assert_eq!(locations[1]["physicalLocation"]["artifactLocation"]["uri"], "a%20b.png");
}
