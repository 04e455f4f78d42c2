//! `pite render`.

use camino::Utf8PathBuf;
use serde_json::json;

use crate::base::Result;
use crate::cli::session::{Session, Status, Subcommand, resolve_file_argument};
use crate::refactor::save_picture;
use crate::report::escape_text;
use crate::report::style::{BOLD, format_count};

/// Draw a scene, and report its batches
#[derive(clap::Args)]
#[command(after_help = "Example:\n  PROGRAM render scenes/cave.ptscn -o cave.png")]
pub struct Render {
    /// A .ptscn file [default: the main scene]
    scene: Option<String>,
    /// The image to write
    #[arg(short, long, value_name = "OUT.png")]
    output: Utf8PathBuf,
    /// Overwrite OUT.png even if this program did not write it
    #[arg(long)]
    force: bool,
}

impl Subcommand for Render {
    fn run(&self, session: &mut Session) -> Result<Status> {
        let root = match &self.scene {
            Some(scene) => session.find_root_for_file(scene)?,
            None => session.find_root(None)?,
        };
        let scene = self.scene.as_ref().map(|scene| resolve_file_argument(&root, scene)).transpose()?;
        let project = session.open_project(&root, session.create_options())?;
        let stage = project.stage(scene.as_deref())?;
        let draw_list = project.draw_list(&stage)?;
        save_picture(project.render(&draw_list)?, &self.output, self.force)?;
        let batches = &draw_list.batches;
        let json_batches: Vec<_> = batches
            .iter()
            .map(|batch| json!({"texture": batch.texture, "sprites": batch.quads.len(), "z_index": batch.z_index}))
            .collect();
        session.print_result(&json!({"batches": json_batches}), |output, style| {
            for batch in batches {
                writeln!(output, "{:>7}  {}", batch.quads.len(), style.format_path(batch.texture.as_str()))?;
            }
            let summary = format!(
                "Drew {} in {} to {}.",
                format_count(batches.iter().map(|batch| batch.quads.len()).sum(), "sprite"),
                format_count(batches.len(), "batch"),
                escape_text(self.output.as_str())
            );
            writeln!(output, "{}", style.apply_color(BOLD, summary))
        })?;
        Ok(Status::Passed)
    }
}
