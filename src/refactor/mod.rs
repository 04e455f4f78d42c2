//! Refactorings. Each computes a [`SourceChange`](crate::SourceChange), and writes nothing.

mod broken_imports;
mod carry;
mod data_files;
mod destinations;
mod fix;
mod import;
mod pack;
mod picture;
mod records;
mod refresh;
mod reimport;
mod rename;
mod rename_name;
mod repair;
mod request;
mod scope;
#[cfg(test)]
mod tests;
mod unresolved;

pub use self::pack::Overwrite;
pub(crate) use self::picture::save_picture;
pub(crate) use crate::fs::write::Lock;
