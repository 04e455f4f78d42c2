//! What a transaction holds, and where its contents are staged.

use crate::base::ResPath;
use crate::formats::digest::Digest;
use crate::formats::state::Move;

pub const STAGE_DIRECTORY: &str = ".pite/stage";

#[derive(Debug, Default)]
pub struct Transaction {
    /// The moved files. They stay in the journal until every reference to them is repaired.
    pub moves: Vec<Move>,
    /// A directory whose destination is an existing directory is merged into it.
    pub renames: Vec<Move>,
    pub writes: Vec<Write>,
}

#[derive(Debug)]
pub struct Write {
    /// The path of the file before the renames.
    pub origin: ResPath,
    pub path: ResPath,
    /// The digest that the file must still have, or `None` to create it.
    pub expected: Option<Digest>,
    pub bytes: Vec<u8>,
    /// Whether the file records that the work is done, and so is written last.
    pub is_record: bool,
}

/// Returns the path at which the new content of the write with `index` is staged.
pub fn get_staged_path(index: usize) -> String {
    format!("{STAGE_DIRECTORY}/{index}")
}
