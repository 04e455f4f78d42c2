//! Files that need a later release of the engine than the `engine` setting, and plugins that fail to load.

use crate::base::path::is_json;
use crate::base::{Code, RawDiagnostic, names};
use crate::db::diagnostics::context::FileContext;
use crate::db::{config, files};
use crate::formats::anchor::AnchoredSpan;
use crate::formats::engine::EngineFeature;
use crate::formats::project_file::ProjectFile;
use crate::formats::source::Body;

pub fn check_engine_features(context: &mut FileContext<'_>) {
    match &context.facts.body {
        Body::Scene(scene) => {
            for &span in &scene.extended_type_spans {
                require_feature(
                    context,
                    EngineFeature::ExtendedNodeTypes,
                    Code::UnknownNodeType,
                    Some(span),
                    "node type",
                );
            }
        }
        Body::Atlas(_) if !is_json(files::get_path(context.db, context.id).as_str()) => {
            require_feature(context, EngineFeature::TomlAtlases, Code::InvalidAtlas, None, "sidecar format");
        }
        Body::Project(project_file) => check_plugins(context, project_file),
        _ => {}
    }
}

fn require_feature(
    context: &mut FileContext<'_>,
    feature: EngineFeature,
    code: Code,
    span: Option<AnchoredSpan>,
    subject: &str,
) {
    let Some(version) = config::get_settings(context.db).engine.filter(|version| !version.has_feature(feature)) else {
        return;
    };
    let message = format!("engine {version} lacks this {subject}, which came in {}", feature.get_first_version());
    let diagnostic = RawDiagnostic::new(code, span.map(|span| context.resolve_span(span)), message);
    context.report(
        diagnostic.with_note(format!("if the game uses a later engine, change `engine` in {}", names::SETTINGS)),
    );
}

fn check_plugins(context: &mut FileContext<'_>, project_file: &ProjectFile) {
    let db = context.db;
    for (plugin_id, &span) in project_file.enabled_plugins.iter().zip(&project_file.plugin_spans) {
        if config::get_settings(db).engine.is_some_and(|version| !version.has_feature(EngineFeature::Plugins)) {
            return;
        }
        let path = format!("{}/{plugin_id}/plugin.toml", names::PLUGINS);
        let (message, advice) = match files::find_file(db, &path).map(|id| files::get_body(db, id)) {
            // Its manifest may be there, outside the scan.
            None if files::get_scan_limits(db).skips_file(&path) => continue,
            None => (
                format!("plugin \"{plugin_id}\" is enabled, but \"{path}\" is missing"),
                "install the plugin, or disable it",
            ),
            Some(Body::Plugin(plugin)) => {
                let Some(declared_id) = plugin.id.as_ref().filter(|&id| id != plugin_id) else { continue };
                (
                    format!("plugin \"{plugin_id}\" is enabled, but \"{path}\" has the id \"{declared_id}\""),
                    "give the plugin's directory, its `id` and this key one name",
                )
            }
            Some(_) => continue,
        };
        context.report(RawDiagnostic::new(Code::InvalidProject, context.resolve_span(span), message).with_note(advice));
    }
}
