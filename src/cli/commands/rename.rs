//! `pite rename`.

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::base::Result;
use crate::change::Plan;
use crate::cli::session::{Session, Status, Subcommand, resolve_file_argument};
use crate::formats::atlas::NameKind;

/// Rename a frame or an animation and repair every reference
#[derive(clap::Args)]
#[command(after_help = "Example:\n  PROGRAM rename art/cast.atlas.json keeper_idle keeper_stand --dry-run")]
pub struct Rename {
    /// An .atlas.json or .ptatlas file
    atlas: String,
    /// The current name
    old: String,
    /// The new name
    new: String,
    /// Which to rename, if a frame and an animation are both called OLD [default: both]
    #[arg(long, value_name = "KIND", value_parser = create_kind_parser())]
    only: Option<NameKind>,
    /// Print a diff and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Subcommand for Rename {
    fn run(&self, session: &mut Session) -> Result<Status> {
        let root = session.find_root_for_file(&self.atlas)?;
        let atlas = resolve_file_argument(&root, &self.atlas)?;
        session.run_plan(&root, self.dry_run, |project| {
            Plan::rename_name(project, &atlas, self.only, &self.old, &self.new)
        })
    }
}

fn create_kind_parser() -> impl TypedValueParser<Value = NameKind> {
    let parse_kind =
        |text: String| if text == NameKind::Frame.as_str() { NameKind::Frame } else { NameKind::Animation };
    PossibleValuesParser::new(NameKind::ALL.map(NameKind::as_str)).map(parse_kind)
}
