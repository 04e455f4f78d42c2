//! `pite.toml`.

use super::anchor::AnchoredSpan;
use super::document::{Reader, Toml, Value};
use super::engine::EngineFeature;
use super::export_list::{IncludeEntry, find_generated_block, insert_entry};
use super::literal::quote_toml_string;
use super::path_literal::{PathLiteral, Role};
use crate::base::Edit;
use crate::base::path::SCHEME;
use crate::base::{Code, Name, RawDiagnostic, Span};

const DEFAULT_MAIN_SCENE: &str = "res://scenes/main.ptscn";
const TOP_KEYS: &[&str] = &["project", "export", "vendor", "props", "plugins"];
const EXPORT_KEYS: &[&str] = &["include", "binary_name"];
const PROJECT_KEYS: &[&str] =
    &["name", "author", "pite_version", "main_scene", "icon", "python", "window_width", "window_height"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProjectFile {
    pub main_scene: Name,
    pub window_size: [u32; 2],
    /// The minor version of Python 3 that `project.python` names.
    pub python_minor_version: u32,
    pub enabled_plugins: Vec<Name>,
    /// The key of each enabled plugin.
    pub plugin_spans: Vec<AnchoredSpan>,
    /// The packages that `[vendor]` pins.
    pub vendored: Vec<Name>,
    pub include_entries: Vec<IncludeEntry>,
    /// The features of the engine that the file's tables need.
    pub features: Vec<EngineFeature>,
}

impl Default for ProjectFile {
    fn default() -> Self {
        Self {
            main_scene: DEFAULT_MAIN_SCENE.into(),
            window_size: [1280, 720],
            python_minor_version: 12,
            enabled_plugins: Vec::new(),
            plugin_spans: Vec::new(),
            vendored: Vec::new(),
            include_entries: Vec::new(),
            features: Vec::new(),
        }
    }
}

impl ProjectFile {
    pub(super) fn read(document: Toml<'_>, text: &str, reader: &mut Reader) -> Self {
        let mut file = Self::default();
        report_unknown_keys(document, TOP_KEYS, reader);
        let project = reader.read_table(document, "project");
        let main_scene = project.and_then(|project| reader.read_optional_name(project, "main_scene"));
        match main_scene {
            Some((path, span)) => {
                reader.add_path_literal(span, Role::Scene, &path);
                file.main_scene = path;
            }
            None => reader.path_literals.push(PathLiteral::implicit(Span::START, Role::Scene, DEFAULT_MAIN_SCENE)),
        }
        if let Some(project) = project {
            file.read_project(project, reader);
        }
        if let Some(export) = reader.read_table(document, "export") {
            file.include_entries = read_export(export, text, reader);
        }
        for (key, feature) in [("props", EngineFeature::CustomProps), ("plugins", EngineFeature::Plugins)] {
            file.features.extend(document.get(key).map(|_| feature));
        }
        for prop in reader.read_table(document, "props").and_then(Value::entries).into_iter().flatten() {
            reader.read_value(prop.value, &prop.key, "the name of a type", Value::string);
        }
        for package in reader.read_table(document, "vendor").and_then(Value::entries).into_iter().flatten() {
            reader.read_value(package.value, &package.key, "a table with the strings `version` and `sha256`", read_pin);
            file.vendored.push(package.key.into());
        }
        for plugin in reader.read_table(document, "plugins").and_then(Value::entries).into_iter().flatten() {
            let enabled = |value: Toml<'_>| match value.get("enabled") {
                Some(flag) => flag.boolean(),
                None => value.boolean().or(value.is_table().then_some(false)),
            };
            if reader.read_value(plugin.value, &plugin.key, "true, false or a table with `enabled`", enabled)
                == Some(true)
            {
                file.plugin_spans.push(reader.anchors.add_token(plugin.key_span));
                file.enabled_plugins.push(plugin.key.into());
                reader.collect_path_literals(plugin.value, Role::Literal);
            }
        }
        file
    }

    fn read_project(&mut self, project: Toml<'_>, reader: &mut Reader) {
        report_unknown_keys(project, PROJECT_KEYS, reader);
        for key in ["name", "author", "pite_version"] {
            reader.read_optional_name(project, key);
        }
        let read_version = |value: Toml<'_>| value.string().filter(|text| !text.trim().is_empty()).map(Name::from);
        if let Some((version, _)) = reader.read_optional(project, "python", "a version such as \"3.12\"", read_version)
            && let Some((_, minor)) = version.split_once("3.")
            && let Some(Ok(minor)) = minor.split(|c: char| !c.is_ascii_digit()).next().map(str::parse)
        {
            self.python_minor_version = minor;
        }
        for (length, key) in self.window_size.iter_mut().zip(["window_width", "window_height"]) {
            *length = reader
                .read_optional(project, key, "an integer above 0", Value::positive)
                .map_or(*length, |(read, _)| read);
        }
        match reader.read_optional_name(project, "icon") {
            Some((icon, span)) if icon.starts_with(SCHEME) => reader.add_path_literal(span, Role::Texture, &icon),
            Some((icon, span)) if !icon.is_empty() => {
                reader.report_invalid(
                    span,
                    "`icon` must be empty or a res:// path",
                    format!("write \"{SCHEME}{icon}\""),
                );
                reader.add_path_literal(span, Role::Weak, &icon);
            }
            _ => {}
        }
    }
}

/// Returns the edit that writes `main_scene` into a file that relies on the default.
pub fn add_main_scene(text: &str, main_scene: &str) -> Option<Vec<Edit>> {
    insert_entry(text, "project", &format!("main_scene = {}", quote_toml_string(main_scene)))
}

/// Accepts what the engine's deserializer does, which includes the two fields as an array.
fn read_pin(value: Toml<'_>) -> Option<()> {
    if value.is_table() {
        value.get("version")?.string().and(value.get("sha256")?.string()).map(drop)
    } else {
        value.read_array::<(), 2>(|item| item.string().map(drop)).map(drop)
    }
}

fn read_export(export: Toml<'_>, text: &str, reader: &mut Reader) -> Vec<IncludeEntry> {
    report_unknown_keys(export, EXPORT_KEYS, reader);
    reader.read_optional_name(export, "binary_name");
    let generated_block = export.get("include").and_then(|array| find_generated_block(text, array.span()));
    let mut entries = Vec::new();
    for (path, span) in reader.read_names(export, "include") {
        let is_generated = generated_block.is_some_and(|block| block.contains_span(span));
        if is_generated {
            reader.add_path_literal(span, Role::Recorded, &path);
        } else if path.starts_with(SCHEME) || path.contains('*') {
            let message = format!("`include` takes plain paths from the root, not \"{path}\"");
            reader.report_invalid(span, message, "name a file, without res:// and without wildcards");
            reader.add_path_literal(span, Role::Weak, &format!("{SCHEME}{}", path.trim_start_matches(SCHEME)));
        } else {
            reader.add_path_literal(span, Role::Include, &path);
        }
        entries.push(IncludeEntry { path, span: reader.anchors.add_token(span), is_generated });
    }
    entries
}

fn report_unknown_keys(table: Toml<'_>, known_keys: &[&str], reader: &mut Reader) {
    for entry in table.entries().into_iter().flatten().filter(|entry| !known_keys.contains(&&*entry.key)) {
        let problem = RawDiagnostic::new(Code::UnknownKey, entry.key_span, format!("unknown key \"{}\"", entry.key))
            .with_note(format!("the engine ignores it; here it knows {}", known_keys.join(", ")));
        reader.problems.push(problem.with_suggestion(&entry.key, known_keys.iter().copied()));
        reader.collect_path_literals(entry.value, Role::Weak);
    }
}
