//! Fills a new database from a scan of the whole project.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::database::Database;
use crate::base::{FileKind, ResPath, names};
use crate::db::files::{self, Batch, Context, Db, FileId, ScanLimits, Source, Status};
use crate::db::paths;
use crate::db::python;
use crate::formats::importers::Depth;
use crate::formats::settings::Globs;
use crate::formats::source::{Body, parse_file};
use crate::formats::text::{Content, Text};
use crate::fs::FileOpener;
use crate::fs::scan::{ScannedFile, Scanner};

/// Returns a version of a file that need not be read and parsed again.
pub type SourceLookup<'a> = &'a (dyn Fn(&ResPath) -> Option<Arc<Source>> + Sync);

pub fn open_database(
    context: Arc<Context>,
    unsaved_texts: BTreeMap<ResPath, Text>,
    find_source: SourceLookup<'_>,
) -> Database {
    context.progress.begin("scanning", 0);
    watch_state_directory(&context);
    let exclude = read_exclude_setting(&context, unsaved_texts.get(names::SETTINGS));
    // Each text is read right before it is parsed, while it is still in the processor's cache.
    let scan = Scanner { keeps_texts: false, ..context.create_scanner(&exclude) }.scan("");
    let mut assets = Vec::new();
    if context.is_eager {
        let files = scan.files.iter().enumerate().filter(|(_, file)| file.kind.is_asset());
        assets.extend(files.map(|(index, file)| (FileId::from_index(index), file.path.clone())));
    }
    let mut db =
        Database::new(Arc::clone(&context), ScanLimits { boundaries: scan.boundaries.into_iter().collect(), exclude });
    let read_header = |opener: &mut FileOpener<'_>, (id, path): (FileId, ResPath)| {
        (id, context.import_asset(opener, path.as_str(), Depth::Head))
    };
    // The headers depend on nothing, so they fill the time in which parsing cannot use every core.
    let (headers, ()) = rayon::join(
        || {
            assets
                .into_par_iter()
                .with_max_len(256)
                .map_init(|| FileOpener::new(&context.tree), read_header)
                .collect::<Vec<_>>()
        },
        || {
            Batch::new(&mut db).insert_initial_scan(scan.files, scan.directories, find_source);
            for (path, text) in unsaved_texts {
                insert_unsaved_text(&mut db, path, text);
            }
            if context.is_eager {
                prefetch_references(&db);
            }
        },
    );
    Batch::new(&mut db).insert_headers(headers.into_iter());
    db
}

/// Parses the sources and resolves their references on all cores.
pub fn prefetch_references(db: &Database) {
    let ids: Vec<_> = files::list_source_files(db).collect();
    db.context().progress.begin("parsing", ids.len());
    db.map_in_parallel(&ids, |db, &id| {
        files::get_facts(db, id);
        db.context().progress.advance(1);
    });
    let scripts: Vec<_> = python::list_scripts_with_sinks(db).collect();
    db.map_in_parallel(&scripts, |db, &id| _ = python::get_script_flows(db, id));
    db.run_for_each_shard(|db, shard| _ = paths::resolve_path_references(db, shard));
}

pub fn insert_unsaved_text(db: &mut Database, path: ResPath, text: Text) {
    let Some(kind) = Some(db.context().importers.classify_path(path.as_str())).filter(|kind| kind.is_source()) else {
        return;
    };
    let mut batch = Batch::new(db);
    batch.set_unsaved_text(&path, Some(text));
    let status = match batch.table().get_id(path.as_str()).map(|id| batch.table().status(id)) {
        None | Some(Status::Absent) if batch.limits().skips_file(path.as_str()) => return,
        None | Some(Status::Absent) => Status::Scanned,
        Some(status) => status,
    };
    batch.insert_file(ScannedFile { path, kind, content: None }, status);
}

pub fn watch_state_directory(context: &Context) {
    if let Some(hook) = &context.before_directory {
        hook(&context.tree.root().join(names::STATE_DIRECTORY));
    }
}

/// The scan needs this setting before there is a database to query.
fn read_exclude_setting(context: &Context, unsaved_text: Option<&Text>) -> Globs {
    let content = unsaved_text.cloned().map_or_else(|| context.tree.read_content(names::SETTINGS), Content::Text);
    match parse_file(names::SETTINGS, FileKind::Settings, &content).facts.body {
        Body::Settings(settings) => settings.exclude,
        _ => Globs::default(),
    }
}
