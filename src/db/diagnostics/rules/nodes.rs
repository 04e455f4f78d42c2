//! A node's type, its class, and what it draws.

use super::art_props::{check_hex_names, check_misspelt_props};
use crate::base::{Code, FileKind, Name, RawDiagnostic};
use crate::db::diagnostics::context::FileContext;
use crate::db::{config, files, interfaces, scenes};
use crate::formats::anchor::AnchoredSpan;
use crate::formats::node_type::ENGINE_TYPES;
use crate::formats::scene::{Attachment, NodeType};
use crate::formats::source::Body;

pub fn check_nodes(context: &mut FileContext<'_>) {
    let Body::Scene(scene) = &context.facts.body else { return };
    for (node, details) in scene.interface.nodes.iter().zip(&scene.node_details) {
        if let (NodeType::Custom(name), Some(span)) = (&node.node_type, details.type_span) {
            check_custom_type(context, name, span);
        }
        if let (Some(attachment), Some(span)) = (&node.script, details.class_span) {
            check_class(context, attachment, span);
        }
    }
    check_misspelt_props(context, scene);
    scenes::visit_nodes(context.db, context.id, scene, |state| {
        check_hex_names(context, &state);
        // An error that the instanced scene has without the overrides is reported there.
        if let Some(error) = state.props.find_source_error(state.kind)
            && state.inherited_props.and_then(|props| props.find_source_error(state.kind)) != Some(error)
        {
            context.report(error.to_diagnostic(Some(context.resolve_span(state.get_error_span(error.prop)))));
        }
    });
}

fn check_custom_type(context: &mut FileContext<'_>, name: &Name, span: AnchoredSpan) {
    let plugin_types = config::collect_plugin_types(context.db);
    if plugin_types.is_incomplete || plugin_types.kinds.contains_key(name) {
        return;
    }
    let known_names = ENGINE_TYPES.iter().map(|&(name, _)| name).chain(plugin_types.kinds.keys().map(Name::as_str));
    let diagnostic =
        RawDiagnostic::new(Code::UnknownNodeType, context.resolve_span(span), format!("unknown node type \"{name}\""))
            .with_note("use one of the engine's types, or enable the plugin that defines it in pite.toml")
            .with_suggestion(name, known_names);
    context.report(diagnostic);
}

fn check_class(context: &mut FileContext<'_>, attachment: &Attachment, span: AnchoredSpan) {
    let (db, class) = (context.db, &attachment.class);
    if let Some(script) = config::find_prop_source(db, &attachment.path, FileKind::Script)
        && let Some(classes) = interfaces::get_script_classes(db, script)
        && classes.binary_search(class).is_err()
        && !crate::db::python::binds_module_name(db, script, class)
    {
        let message = format!("script \"{}\" has no class \"{class}\"", files::get_path(db, script));
        let diagnostic = RawDiagnostic::new(Code::MissingClass, context.resolve_span(span), message)
            .with_note("define or import it at the top level of the script")
            .with_suggestion(class, classes.iter().map(Name::as_str));
        context.report(diagnostic);
    }
}
