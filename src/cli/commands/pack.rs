//! `pite pack`.

use crate::base::Result;
use crate::change::Plan;
use crate::cli::session::{Session, Status, Subcommand, resolve_file_argument};
use crate::refactor::Overwrite;
use crate::sheets::{Grid, PackOptions};

/// Build a sheet and its sidecar from PNGs, a grid, another packer's export or an Aseprite file
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  PROGRAM pack raw/hero -o art/hero.png --fps 8
  PROGRAM pack raw/hero.aseprite -o art/hero.png
  PROGRAM pack raw/tiles.png -o art/tiles.png --grid 16x16 --spacing 1")]
pub struct Pack {
    /// A directory of PNGs, or a .png, .json, .xml, .aseprite or .ase file
    source: String,
    /// The sheet to write; its sidecar goes beside it
    #[arg(short, long, value_name = "SHEET.png")]
    output: String,
    /// Cut the image into cells of this size
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    grid: Option<[u32; 2]>,
    /// Pixels before the first cell
    #[arg(long, value_name = "N", default_value_t, requires = "grid")]
    margin: u32,
    /// Pixels between cells
    #[arg(long, value_name = "N", default_value_t, requires = "grid")]
    spacing: u32,
    /// Turn numbered frames into animations with this rate
    #[arg(long, value_name = "N")]
    fps: Option<f64>,
    /// Overwrite files that were made or edited by hand, and drop names that are in use
    #[arg(long)]
    force: bool,
    /// Write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Subcommand for Pack {
    fn run(&self, session: &mut Session) -> Result<Status> {
        let Self { margin, spacing, fps, .. } = *self;
        let grid = self.grid.map(|[width, height]| Grid { width, height, margin, spacing });
        let root = session.find_root_for_file(&self.output)?;
        let source = resolve_file_argument(&root, &self.source)?;
        let output = resolve_file_argument(&root, &self.output)?;
        session.run_plan(&root, self.dry_run, |project| {
            Plan::pack(project, &source, &output, PackOptions { grid, fps }, Overwrite::from_flag(self.force))
        })
    }
}

fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    let parse_sides = |(width, height): (&str, &str)| Some([width.parse().ok()?, height.parse().ok()?]);
    text.split_once(['x', 'X']).and_then(parse_sides).ok_or("expected a width and a height, such as 16x16")
}
