//! `pite frames`.

use camino::Utf8PathBuf;
use serde_json::json;

use crate::base::Result;
use crate::cli::session::{Session, Status, Subcommand, resolve_file_argument};
use crate::refactor::save_picture;
use crate::report::style::Style;

/// List an atlas's frames
#[derive(clap::Args)]
#[command(after_help = "Example:\n  PROGRAM frames art/cast.atlas.json -o cast.png")]
pub struct Frames {
    /// An .atlas.json or .ptatlas file
    atlas: String,
    /// Also draw the sheet, with used frames outlined in green and unused ones crossed out in red
    #[arg(short, long, value_name = "OUT.png")]
    output: Option<Utf8PathBuf>,
    /// Overwrite OUT.png even if this program did not write it
    #[arg(long)]
    force: bool,
}

impl Subcommand for Frames {
    fn run(&self, session: &mut Session) -> Result<Status> {
        let root = session.find_root_for_file(&self.atlas)?;
        let atlas = resolve_file_argument(&root, &self.atlas)?;
        let project = session.open_lazy_project(&root)?;
        let frames = project.frames(&atlas)?;
        if let Some(output_path) = &self.output {
            save_picture(project.render_frames(&atlas)?, output_path, self.force)?;
        }
        let json_value = json!({"atlas": project.res_path(&atlas)?, "frames": frames});
        session.print_result(&json_value, |output, _| {
            for frame in &frames {
                // A name starts its line, so it needs the escapes of a path, without the prefix.
                writeln!(output, "{}", Style::default().format_path(&frame.name))?;
            }
            Ok(())
        })?;
        Ok(Status::Passed)
    }
}
