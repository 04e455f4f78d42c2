//! Dotted names of modules and their attributes.

use crate::base::Name;

/// The engine's module.
pub const ENGINE_MODULE: &str = "pite";

/// A module, or an attribute of one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct QualifiedName {
    pub base: ImportBase,
    pub names: Vec<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ImportBase {
    SearchPath,
    /// With the number of leading dots.
    Relative(usize),
}

impl QualifiedName {
    /// Returns the top-level module of an absolute name.
    pub fn get_top_name(&self) -> Option<&Name> {
        self.names.first().filter(|_| self.base == ImportBase::SearchPath)
    }

    pub fn is_engine(&self) -> bool {
        self.get_top_name().is_some_and(|name| name == ENGINE_MODULE)
    }

    pub fn with_member(&self, member: &str) -> Self {
        Self { base: self.base, names: self.names.iter().cloned().chain([member.into()]).collect() }
    }
}
