//! Scenes that instance each other.

use crate::base::{Code, RawDiagnostic};
use crate::db::diagnostics::context::FileContext;
use crate::db::{files, scenes};
use crate::formats::source::Body;

pub fn check_cycles(context: &mut FileContext<'_>) {
    let (db, Body::Scene(scene)) = (context.db, &context.facts.body) else { return };
    for cycle in &context.project_facts.cycles {
        let mut instances = scene.instances.iter();
        let instance =
            instances.find(|instance| scenes::find_instanced_scene(db, context.id, instance) == Some(cycle.chain[0]));
        let mut chain: Vec<_> = cycle.chain.iter().map(|&id| files::get_path(db, id).to_string()).collect();
        if cycle.length > chain.len() {
            chain.push(format!("({} more)", cycle.length - chain.len()));
        }
        let message = format!("scenes instance each other in a cycle: {} -> {}", chain.join(" -> "), chain[0]);
        let span = instance.map(|instance| context.resolve_span(instance.scene_span));
        let diagnostic = RawDiagnostic::new(Code::InstanceCycle, span, message);
        context.report(diagnostic.with_note("remove one of these instances, or spawn it from a script"));
    }
}
