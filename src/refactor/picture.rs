//! Saves a rendered image without overwriting the user's files.

use camino::Utf8Path;

use crate::base::{Error, Result, WriteError, path};
use crate::formats::importers::{Pixels, encode_render, is_unedited_render};
use crate::fs::read::{self, Entry};
use crate::fs::write::write_output;

/// Writes `pixels` to `output` as a PNG. Unless `force` is set, it replaces only a file that it wrote itself.
pub fn save_picture(pixels: Pixels, output: &Utf8Path, force: bool) -> Result<()> {
    let deny = |source| Err(Error::WriteDenied { path: output.to_string(), source });
    let entry = read::resolve_links(output).map(|(_, entry)| entry);
    // A device, such as /dev/stdout, may have any name.
    if entry != Some(Entry::Special) && path::strip_suffix_ignore_case(output.as_str(), ".png").is_none() {
        return deny(WriteError::NotPng);
    }
    if entry == Some(Entry::File) && !force {
        let old_bytes = read::read_bytes(output).map_err(Error::io("read", output))?.unwrap_or_default();
        // An empty file, as `mktemp` creates, has nothing to lose.
        if !old_bytes.is_empty() && !is_unedited_render(&old_bytes) {
            return deny(WriteError::ForeignImage);
        }
    }
    write_output(output, &encode_render(&pixels).map_err(Error::io("encode", output))?)
}
