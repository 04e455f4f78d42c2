//! Art props that the engine ignores or misreads.

use crate::base::{Code, RawDiagnostic};
use crate::db::diagnostics::context::FileContext;
use crate::db::{config, scenes};
use crate::formats::engine::{EngineFeature, is_hex_color};
use crate::formats::node_type::ArtProp;
use crate::formats::scene::{PropOwner, Scene};

/// Reports the names that this scene gives the node, and that the engine reads as colours.
pub fn check_hex_names(context: &mut FileContext<'_>, state: &scenes::NodeState<'_, '_>) {
    for (prop, name_kind, name) in state.props.list_names(state.kind).filter(|&(.., name)| is_hex_color(name)) {
        let feature = EngineFeature::HexColors;
        if let Some(span) = state.get_span(prop)
            && let Some(severity) = feature.get_severity(config::get_settings(context.db).engine)
        {
            let (name_kind, version) = (name_kind.as_str(), feature.get_first_version());
            let message = format!("from engine {version}, the {name_kind} name \"{name}\" is read as a colour");
            let diagnostic = RawDiagnostic::new(Code::HexName, context.resolve_span(span), message)
                .with_note(format!("rename the {name_kind}, so that it is not 3, 6 or 8 hex digits"));
            context.report(diagnostic.with_severity(severity));
        }
    }
}

pub fn check_misspelt_props(context: &mut FileContext<'_>, scene: &Scene) {
    let db = context.db;
    for misspelling in &scene.misspelt_props {
        let Some((node, props)) = scenes::resolve_prop_owner(db, context.id, scene, misspelling.owner) else {
            continue;
        };
        let has_source = props.has_texture || !props.atlas.is_empty();
        let is_lacking = match misspelling.prop {
            ArtProp::Texture | ArtProp::Atlas => !has_source,
            ArtProp::Frame => props.frame.is_empty() && !props.has_texture,
            ArtProp::Animation => props.animation.is_empty(),
            ArtProp::Autoplay => props.autoplay.is_empty(),
            ArtProp::TileMap => props.tile_map.is_empty(),
        };
        if !is_lacking || !config::get_node_kind(db, node).is_some_and(|kind| kind.has_art_prop(misspelling.prop)) {
            continue;
        }
        let (key, prop_name) = (&misspelling.key, misspelling.prop.as_str());
        let message = format!("the engine ignores the prop \"{key}\", and this node has no `{prop_name}`");
        let mut diagnostic = RawDiagnostic::new(Code::UnknownProp, context.resolve_span(misspelling.key_span), message)
            .with_note(format!("did you mean \"{prop_name}\"?"));
        diagnostic.suggestions.push(match misspelling.owner {
            PropOwner::Node(_) => prop_name.to_owned(),
            PropOwner::Override { .. } => format!("{}.{prop_name}", node.id),
        });
        context.report(diagnostic);
    }
}
