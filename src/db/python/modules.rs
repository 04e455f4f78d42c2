//! Python's import rules over a set of script paths.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::{Name, ResPath, path};
use crate::db::files::FileId;
use crate::formats::python::{ImportBase, QualifiedName};

/// Returns the directory that an import with `dot_count` leading dots starts from, unless that is above the root.
pub fn get_relative_base(importer_path: &str, dot_count: usize) -> Option<&str> {
    path::ancestors(importer_path).chain([""]).nth(dot_count - 1)
}

pub struct ModuleIndex {
    /// By path without `.py`.
    files: FxHashMap<Box<str>, FileId>,
    /// Every directory with a script beneath it.
    packages: FxHashSet<Box<str>>,
    search_path: FxHashSet<Box<str>>,
    /// For each top-level name, the directories of the search path that have it, sorted.
    directories_by_name: FxHashMap<Name, Vec<Box<str>>>,
}

/// One way in which an import may resolve.
pub struct ModuleResolution {
    /// The `__init__.py` of each package on the way, then the module.
    pub files: Vec<FileId>,
    /// The last module that was found, unless it is a package without `__init__.py`.
    pub module: Option<FileId>,
    /// How many of the names were found as modules.
    pub depth: usize,
}

impl ModuleIndex {
    pub fn new<'a>(
        scripts: impl Iterator<Item = (&'a ResPath, FileId)>,
        search_path: impl Iterator<Item = &'a str>,
    ) -> Self {
        let mut index = Self {
            files: FxHashMap::default(),
            packages: FxHashSet::default(),
            search_path: search_path.map(Box::from).collect(),
            directories_by_name: FxHashMap::default(),
        };
        for (script_path, id) in scripts {
            let Some(module_path) = script_path.as_str().strip_suffix(".py") else { continue };
            index.files.insert(module_path.into(), id);
            index.add_top_level_name(module_path);
            for directory in path::ancestors(module_path) {
                if index.packages.contains(directory) {
                    break;
                }
                index.packages.insert(directory.into());
                index.add_top_level_name(directory);
            }
        }
        for directories in index.directories_by_name.values_mut() {
            directories.sort_unstable();
            directories.dedup();
        }
        index
    }

    fn add_top_level_name(&mut self, module_path: &str) {
        let (directory, name) = path::split(module_path);
        if self.search_path.contains(directory) {
            self.directories_by_name.entry(name.into()).or_default().push(directory.into());
        }
    }

    fn has_module(&self, module_path: &str) -> bool {
        self.files.contains_key(module_path) || self.packages.contains(module_path)
    }

    fn find_package_file(&self, package_path: &str) -> Option<FileId> {
        self.files.get(&*path::join(package_path, "__init__")).copied()
    }

    /// Returns every resolution of `name`, since the order of `sys.path` depends on the running game.
    pub fn resolve_name(&self, importer_path: &str, name: &QualifiedName) -> Vec<ModuleResolution> {
        let bases = match (name.base, name.names.first()) {
            (ImportBase::Relative(dot_count), _) => Vec::from_iter(get_relative_base(importer_path, dot_count)),
            (ImportBase::SearchPath, Some(top_name)) => self.list_bases(path::directory(importer_path), top_name),
            _ => Vec::new(),
        };
        bases.into_iter().map(|base| self.resolve_from(base, name)).collect()
    }

    fn list_bases<'a>(&'a self, importer_directory: &'a str, top_name: &str) -> Vec<&'a str> {
        let sibling_path = path::join(importer_directory, top_name);
        let is_regular_module =
            || self.files.contains_key(&*sibling_path) || self.find_package_file(&sibling_path).is_some();
        if self.search_path.contains(importer_directory) && is_regular_module() {
            return vec![importer_directory];
        }
        match self.directories_by_name.get(top_name) {
            Some(directories) => directories.iter().map(|directory| &**directory).collect(),
            // A tool that is run directly finds the modules beside it.
            None if self.has_module(&sibling_path) => vec![importer_directory],
            None => Vec::new(),
        }
    }

    fn resolve_from(&self, base: &str, name: &QualifiedName) -> ModuleResolution {
        let module = if name.base == ImportBase::SearchPath { None } else { self.find_package_file(base) };
        let mut resolution = ModuleResolution { files: Vec::from_iter(module), module, depth: 0 };
        let mut module_path = base.to_owned();
        for segment in &name.names {
            module_path = path::join(&module_path, segment);
            if !self.has_module(&module_path) {
                break;
            }
            resolution.module = self.find_package_file(&module_path).or_else(|| self.files.get(&*module_path).copied());
            resolution.files.extend(resolution.module);
            resolution.depth += 1;
        }
        resolution
    }

    /// Returns the files that `from module import members` runs, and whether `module` was found.
    pub fn resolve_import(&self, importer_path: &str, module: &QualifiedName, members: &[Name]) -> (Vec<FileId>, bool) {
        let resolutions = self.resolve_name(importer_path, module);
        let is_found = resolutions.iter().any(|resolution| resolution.depth == module.names.len());
        let mut files: Vec<_> = resolutions.into_iter().flat_map(|resolution| resolution.files).collect();
        if !is_found {
            return (files, false);
        }
        for member in members {
            let submodule = module.with_member(member);
            for resolution in self.resolve_name(importer_path, &submodule) {
                if resolution.depth == submodule.names.len() {
                    files.extend(resolution.module);
                }
            }
        }
        (files, true)
    }
}
