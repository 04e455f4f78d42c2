//! Opens a project, edits a scene in memory, and prints what the edit changed.
//!
//! `cargo run --example recheck`

use pite_assets::{Project, Result};

fn main() -> Result<()> {
    let mut project = Project::open(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/lantern"))?;
    println!("{} diagnostics at first", project.check().len());

    let scene = project.res_path("scenes/garden.ptscn")?;
    let edited_text =
        project.text(&scene).replace("keeper_idle", "keeper_sleep").replace("garden.ptmap", "gardne.ptmap");
    project.set_text(scene.as_str(), edited_text);

    let delta = project.recheck();
    for (sign, diagnostics) in [('-', &delta.removed), ('+', &delta.added)] {
        for diagnostic in diagnostics {
            println!("{sign} {}: {} {:?}", diagnostic.file, diagnostic.message, diagnostic.notes);
        }
    }
    Ok(())
}
