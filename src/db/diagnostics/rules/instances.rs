//! A scene against the scenes that it instances: overrides, parents and prefixed ids.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::{Code, Name, RawDiagnostic};
use crate::db::diagnostics::context::FileContext;
use crate::db::interfaces;
use crate::db::scenes::{self, NestedNode};
use crate::formats::scene::{Instance, Scene, SceneInterface};
use crate::formats::source::Body;

/// Longer prefixes are not searched for a `parent`, which keeps long ids linear.
const MAX_PREFIX_LENGTH: usize = 256;

pub fn check_instances(context: &mut FileContext<'_>) {
    let (db, Body::Scene(scene)) = (context.db, &context.facts.body) else { return };
    if scene.instances.is_empty() {
        return;
    }
    let mut instanced_interfaces = Vec::with_capacity(scene.instances.len());
    for instance in &scene.instances {
        let instanced_scene = scenes::find_instanced_scene(db, context.id, instance);
        let interface = instanced_scene.and_then(|id| interfaces::get_scene_interface(db, id));
        if let Some(interface) = interface {
            check_overrides(context, instance, interface);
        }
        // A scene that instances itself repeats its ids too, but the cycle is the one mistake.
        instanced_interfaces.push(interface.filter(|_| instanced_scene != Some(context.id)));
    }
    if context.project_facts.has_first_nested_instance {
        let message = "this scene is instanced, and the engine does not create an instanced scene's instances";
        let diagnostic =
            RawDiagnostic::new(Code::NestedInstance, context.resolve_span(scene.instances[0].scene_span), message);
        context.report(diagnostic.with_note("move them to the outermost scene; only the project's first is reported"));
    }
    check_parents(context, scene);
    check_prefixed_ids(context, scene, &instanced_interfaces);
}

fn check_overrides(context: &mut FileContext<'_>, instance: &Instance, interface: &SceneInterface) {
    for change in instance.overrides.iter().filter(|change| interface.find_node(&change.node_id).is_none()) {
        let id = &change.node_id;
        let advice = if id.strip_prefix(&*instance.prefix).is_some_and(|id| interface.find_node(id).is_some()) {
            "write the id without the instance's prefix"
        } else {
            "an override reaches only the instanced scene's own nodes"
        };
        let message = format!("override names \"{id}\", which is no node of \"{}\"", instance.scene_path);
        let mut diagnostic = RawDiagnostic::new(Code::BadOverride, context.resolve_span(change.key_span), message)
            .with_note(advice)
            .with_suggestion(id, interface.list_suggestable_ids());
        // The span is the whole key, of which the suggestion is only the node id.
        diagnostic.suggestions.clear();
        context.report(diagnostic);
    }
}

fn check_parents(context: &mut FileContext<'_>, scene: &Scene) {
    let has_nested_parent =
        |instance: &Instance| instance.parent.as_ref().is_some_and(|(id, _)| scene.interface.find_node(id).is_none());
    let Some(last_index) = scene.instances.iter().rposition(has_nested_parent) else { return };
    let mut indexes_by_prefix: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (index, instance) in scene.instances[..=last_index].iter().enumerate() {
        if has_nested_parent(instance)
            && let Some((id, span)) = &instance.parent
        {
            let prefixes = (0..=id.len().min(MAX_PREFIX_LENGTH)).filter_map(|length| id.get(..length));
            let indexes = prefixes.filter_map(|prefix| indexes_by_prefix.get(prefix)).flatten();
            let candidates = indexes.map(|&index| (index, &scene.instances[index]));
            match scenes::find_nested_node(context.db, context.id, candidates, id) {
                NestedNode::NotFound => {
                    let diagnostic = scene.interface.report_unknown_node("parent", id, context.resolve_span(*span));
                    let advice = "a node of an instance needs its prefix, and that instance must come first";
                    context.report(diagnostic.with_note(advice));
                }
                NestedNode::Found { instance_indexes, .. } if instance_indexes.len() > 1 => {
                    let message = format!("`parent` names \"{id}\" in a nested instance, so the engine fails to load");
                    let diagnostic = RawDiagnostic::new(Code::InvalidScene, context.resolve_span(*span), message);
                    context
                        .report(diagnostic.with_note("name a node of this scene, or of one that it instances itself"));
                }
                NestedNode::Found { .. } | NestedNode::Unknown => {}
            }
        }
        indexes_by_prefix.entry(&instance.prefix).or_default().push(index);
    }
}

fn check_prefixed_ids(context: &mut FileContext<'_>, scene: &Scene, instanced_interfaces: &[Option<&SceneInterface>]) {
    let overlapping_prefixes = find_overlapping_prefixes(scene);
    let mut used_ids: FxHashSet<Name> = FxHashSet::default();
    for (instance, interface) in scene.instances.iter().zip(instanced_interfaces) {
        let Some(interface) = interface.filter(|_| overlapping_prefixes.contains(&*instance.prefix)) else { continue };
        let list_prefixed_ids = || interface.ids().map(|id| instance.prefix.clone() + id);
        match list_prefixed_ids().find(|id| used_ids.contains(id) || scene.interface.find_node(id).is_some()) {
            Some(id) => {
                let message = format!("duplicate node id \"{id}\", from this instance of \"{}\"", instance.scene_path);
                let diagnostic =
                    RawDiagnostic::new(Code::InvalidScene, context.resolve_span(instance.prefix_span), message);
                context.report(diagnostic.with_note("give the instance a `prefix` of its own"));
            }
            None => used_ids.extend(list_prefixed_ids()),
        }
    }
}

/// Ids can collide only where one prefix starts another prefix or an id, so only those instances are expanded.
fn find_overlapping_prefixes(scene: &Scene) -> FxHashSet<&str> {
    let prefixes: FxHashSet<&str> = scene.instances.iter().map(|instance| instance.prefix.as_str()).collect();
    let mut names: Vec<&str> =
        scene.instances.iter().map(|instance| instance.prefix.as_str()).chain(scene.interface.ids()).collect();
    names.sort_unstable();
    let (mut overlapping_prefixes, mut outer_prefix) = (FxHashSet::default(), None);
    for name in names {
        match outer_prefix {
            Some(prefix) if name.starts_with(prefix) => overlapping_prefixes.extend([prefix, name]),
            _ => outer_prefix = prefixes.contains(name).then_some(name),
        }
    }
    overlapping_prefixes
}
