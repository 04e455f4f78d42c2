//! The functions through which queries read the bytes of files.

use super::access::{get_path, get_source};
use super::asset_cache::ImportResult;
use super::context::{BLOCK_BYTES, Context};
use super::id::FileId;
use super::inputs::{Db, Inputs, get_revisions, record_path_read};
use crate::base::{Name, parallel};
use crate::formats::digest::{Digest, HashAlgorithm};
use crate::formats::importers::{Depth, Pixels, decode_pixels, is_loadable};
use crate::fs::FileOpener;

pub fn get_header(db: &dyn Db, id: FileId) -> &ImportResult {
    record_path_read(db, get_path(db, id).as_str());
    load_header(db.context(), db.inputs(), &mut FileOpener::new(&db.context().tree), id)
}

/// Returns the assets whose header is invalid, or describes an image that is too large.
pub fn list_unloadable_headers(db: &dyn Db) -> Vec<(FileId, ImportResult)> {
    get_revisions(db).assets.record_read(db);
    let (context, inputs) = (db.context(), db.inputs());
    let (table, cache) = (&inputs.table, &inputs.asset_cache);
    let mut ids = Vec::new();
    for (id, kind, _) in table.list_entries() {
        if kind.is_asset() && !cache.validated.contains(id.index()) && table.is_present(id) {
            ids.push(id);
        }
    }
    let unread_ids: Vec<_> = ids.iter().copied().filter(|id| cache.headers[id.index()].get().is_none()).collect();
    read_in_parallel(context, &unread_ids, |opener, &id| _ = load_header(context, inputs, opener, id));
    let find_unloadable = |id: FileId| cache.headers[id.index()].get().filter(|header| !is_loadable(header));
    ids.into_iter().filter_map(|id| Some((id, find_unloadable(id)?.clone()))).collect()
}

/// Decodes each asset in full.
pub fn import_fully(db: &dyn Db, ids: &[FileId]) -> Vec<ImportResult> {
    record_content_reads(db, ids);
    let (context, table) = (db.context(), &db.inputs().table);
    context.progress.begin("decoding", ids.len());
    db.inputs().asset_cache.full_imports.get_or_compute(ids, |ids| {
        read_in_parallel(context, ids, |opener, &id| {
            context.progress.advance(1);
            context.import_asset(opener, table.path(id).as_str(), Depth::Full)
        })
    })
}

/// Returns the pixels of the PNG `id`, or `None` if it is broken. They are not cached.
pub fn decode_image(db: &dyn Db, id: FileId) -> Option<Pixels> {
    let path = get_path(db, id).as_str();
    record_path_read(db, path);
    record_content_reads(db, &[id]);
    decode_pixels(&mut FileOpener::new(&db.context().tree).stream(path, BLOCK_BYTES).ok()?).ok()
}

/// Returns each file's size on the disk.
pub fn get_sizes(db: &dyn Db, ids: &[FileId]) -> Vec<Option<u64>> {
    record_content_reads(db, ids);
    let (context, table) = (db.context(), &db.inputs().table);
    db.inputs().asset_cache.sizes.get_or_compute(ids, |ids| {
        read_in_parallel(context, ids, |opener, &id| Some(opener.stat(table.path(id).as_str()).ok()?.size))
    })
}

/// Returns the hash of each file's bytes on the disk.
pub fn compute_digests(db: &dyn Db, ids: &[FileId], algorithm: HashAlgorithm) -> Vec<Option<Digest>> {
    record_content_reads(db, ids);
    let (context, table) = (db.context(), &db.inputs().table);
    let keys: Vec<_> = ids.iter().map(|&id| (id, algorithm)).collect();
    db.inputs().asset_cache.digests.get_or_compute(&keys, |keys| {
        read_in_parallel(context, keys, |opener, &(id, _)| {
            let mut reader = opener.stream(table.path(id).as_str(), BLOCK_BYTES).ok()?;
            Some(Digest::from_reader(algorithm, &mut reader).ok()?.0)
        })
    })
}

fn record_content_reads(db: &dyn Db, ids: &[FileId]) {
    get_revisions(db).assets.record_read(db);
    for &id in ids {
        get_source(db, id);
    }
}

fn load_header<'a>(context: &Context, inputs: &'a Inputs, opener: &mut FileOpener<'_>, id: FileId) -> &'a ImportResult {
    let path = inputs.table.path(id).as_str();
    inputs.asset_cache.headers[id.index()].get_or_init(|| context.import_asset(opener, path, Depth::Head))
}

/// It runs inside queries, so it uses threads of its own: a waiting rayon thread would start another query.
fn read_in_parallel<T: Sync, R: Send>(
    context: &Context,
    items: &[T],
    read_item: impl Fn(&mut FileOpener<'_>, &T) -> R + Sync,
) -> Vec<R> {
    let thread_count = rayon::current_num_threads();
    let chunks: Vec<_> = items.chunks((items.len() / thread_count / 8).clamp(1, 64)).collect();
    let read_chunk = |chunk: &&[T]| {
        let mut opener = FileOpener::new(&context.tree);
        chunk.iter().map(|item| read_item(&mut opener, item)).collect::<Vec<_>>()
    };
    parallel::map(&chunks, thread_count, read_chunk).into_iter().flatten().collect()
}

/// Returns the top-level modules in the Python wheel `id`.
pub fn list_wheel_modules(db: &dyn Db, id: FileId) -> Vec<Name> {
    let path = get_path(db, id).as_str();
    record_path_read(db, path);
    db.context().tree.list_wheel_modules(path)
}
