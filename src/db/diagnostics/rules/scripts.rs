//! Code that fails only in the engine, or in an exported game.

use crate::base::{Code, RawDiagnostic};
use crate::db::diagnostics::context::FileContext;
use crate::db::diagnostics::script_hazards::ScriptHazard;
use crate::db::files;

pub fn check_script_hazards(context: &mut FileContext<'_>) {
    for (span, hazard) in &context.project_facts.script_hazards {
        let span = context.resolve_span(*span);
        let create_diagnostic =
            |code, message: &str, advice: &str| RawDiagnostic::new(code, span, message).with_note(advice);
        let diagnostic = match hazard {
            ScriptHazard::OwnPath => create_diagnostic(
                Code::NoScriptPath,
                "in an attached script, `__file__` is only the file name, without its directory",
                "build the path in a module that this script imports, where `__file__` is absolute",
            ),
            ScriptHazard::OpenedResource => create_diagnostic(
                Code::RelativeOpen,
                "Python cannot open a res:// path: only the engine's own functions resolve it",
                "build the path from `__file__` in an imported module",
            ),
            ScriptHazard::RelativeOpen => create_diagnostic(
                Code::RelativeOpen,
                "this path starts at the working directory, where an exported game does not have its files",
                "build each such path from `__file__` in an imported module; only the project's first is reported",
            ),
            ScriptHazard::TextureOverAtlas => create_diagnostic(
                Code::SpriteSource,
                "this sets `texture` on a sprite that has an `atlas`",
                "set `atlas` and `frame` to \"\" first, or change `frame` instead",
            ),
            &ScriptHazard::EarlyImport { later_script } => {
                let script_path = files::get_path(context.db, later_script);
                create_diagnostic(
                    Code::ImportOrder,
                    &format!("this import resolves only once \"{script_path}\" has loaded, which happens later"),
                    "import inside a function, or move the module beside the importing script or into vendor/",
                )
            }
        };
        context.report(diagnostic);
    }
}
