//! Parses the library, and resolves each path in it to the module that defines the item.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, Item, ItemMod, ItemUse, Meta, Token, UseTree, Visibility};

/// A module of this crate, starting with `crate`, or any path into another crate.
pub type ItemPath = Vec<String>;

#[derive(Default)]
struct Module {
    defined_names: BTreeSet<String>,
    /// The target of each name that a `use` declares, as written.
    imports: BTreeMap<String, ItemPath>,
    glob_imports: Vec<ItemPath>,
    /// The paths in code and in private `use` declarations, as written. A re-export is not a use.
    used_paths: Vec<ItemPath>,
}

enum Target {
    Module(ItemPath),
    /// An item, by the module that defines it.
    Item(ItemPath),
    External(ItemPath),
}

#[derive(Default)]
struct Library {
    modules: BTreeMap<ItemPath, Module>,
}

/// Returns what each module uses outside tests.
pub fn build_import_graph() -> BTreeMap<ItemPath, BTreeSet<ItemPath>> {
    let mut library = Library::default();
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    library.add_module(vec!["crate".to_owned()], &parse_items(&directory.join("lib.rs")), &directory);
    let mut graph = BTreeMap::new();
    for (module_path, module) in &library.modules {
        let mut targets = BTreeSet::new();
        for path in &module.used_paths {
            if let Some(Target::Item(target) | Target::External(target)) = library.resolve_path(module_path, path) {
                targets.insert(target);
            }
        }
        graph.insert(module_path.clone(), targets);
    }
    graph
}

fn parse_items(path: &Path) -> Vec<Item> {
    syn::parse_file(&std::fs::read_to_string(path).unwrap()).unwrap().items
}

fn is_test_only(attributes: &[Attribute]) -> bool {
    let is_test_condition = |meta: &Meta| meta.require_list().is_ok_and(|list| list.tokens.to_string() == "test");
    attributes.iter().any(|attribute| attribute.path().is_ident("cfg") && is_test_condition(&attribute.meta))
}

fn append_segment(path: &[String], name: impl ToString) -> ItemPath {
    [path, &[name.to_string()]].concat()
}

impl Library {
    fn add_module(&mut self, module_path: ItemPath, items: &[Item], directory: &Path) {
        let mut module = Module::default();
        for item in items {
            module.defined_names.extend(get_item_name(item));
            match item {
                Item::Mod(ItemMod { attrs, .. }) if is_test_only(attrs) => {}
                Item::Mod(ItemMod { ident, content, .. }) => {
                    let (path, directory) = (append_segment(&module_path, ident), directory.join(ident.to_string()));
                    let file = Some(directory.with_extension("rs")).filter(|file| file.exists());
                    match content {
                        Some((_, items)) => self.add_module(path, items, &directory),
                        None => {
                            self.add_module(path, &parse_items(&file.unwrap_or(directory.join("mod.rs"))), &directory)
                        }
                    }
                }
                _ => module.visit_item(item),
            }
        }
        self.modules.insert(module_path, module);
    }

    /// Returns `None` for a name that no module declares, such as a local variable.
    fn resolve_path(&self, scope: &[String], path: &[String]) -> Option<Target> {
        let mut module_path = scope.to_vec();
        for (index, name) in path.iter().enumerate() {
            let rest = &path[index + 1..];
            let target = match name.as_str() {
                "crate" => Some(Target::Module(module_path[..1].to_vec())),
                "self" => continue,
                "super" => Some(Target::Module(module_path[..module_path.len() - 1].to_vec())),
                _ => self.resolve_name(&module_path, name, !rest.is_empty()),
            };
            match target {
                Some(Target::Module(target)) => module_path = target,
                Some(Target::External(target)) => return Some(Target::External([&target, rest].concat())),
                Some(item) => return Some(item),
                // A macro defines the item.
                None if index > 0 => return Some(Target::Item(module_path)),
                None => return (!rest.is_empty()).then(|| Target::External(path.to_vec())),
            }
        }
        Some(Target::Module(module_path))
    }

    /// A function may have the name of a module, which `prefers_module` then selects.
    fn resolve_name(&self, module_path: &[String], name: &str, prefers_module: bool) -> Option<Target> {
        let (module, child_path) = (&self.modules[module_path], append_segment(module_path, name));
        let import = module.imports.get(name);
        let is_item = import.is_some() || module.defined_names.contains(name);
        if self.modules.contains_key(&child_path) && (prefers_module || !is_item) {
            return Some(Target::Module(child_path));
        }
        match import {
            Some(path) if path[0] == name && !self.modules.contains_key(&child_path) => {
                Some(Target::External(path.clone()))
            }
            Some(path) => self.resolve_path(module_path, path),
            None if is_item => Some(Target::Item(module_path.to_vec())),
            None => module.glob_imports.iter().filter(|path| path[0] != name).find_map(|path| {
                let Target::Module(source) = self.resolve_path(module_path, path)? else { return None };
                self.resolve_name(&source, name, prefers_module)
            }),
        }
    }
}

fn get_item_name(item: &Item) -> Option<String> {
    let name = match item {
        Item::Const(item) => &item.ident,
        Item::Enum(item) => &item.ident,
        Item::Fn(item) => &item.sig.ident,
        Item::Static(item) => &item.ident,
        Item::Struct(item) => &item.ident,
        Item::Trait(item) => &item.ident,
        Item::Type(item) => &item.ident,
        _ => return None,
    };
    Some(name.to_string())
}

impl Module {
    fn add_use_tree(&mut self, prefix: &[String], tree: &UseTree, is_reexport: bool) {
        let (name, path) = match tree {
            UseTree::Path(tree) => {
                return self.add_use_tree(&append_segment(prefix, &tree.ident), &tree.tree, is_reexport);
            }
            UseTree::Glob(_) => return self.glob_imports.push(prefix.to_vec()),
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.add_use_tree(prefix, tree, is_reexport);
                }
                return;
            }
            UseTree::Name(tree) if tree.ident == "self" => (prefix[prefix.len() - 1].clone(), prefix.to_vec()),
            UseTree::Name(tree) => (tree.ident.to_string(), append_segment(prefix, &tree.ident)),
            UseTree::Rename(tree) => (tree.rename.to_string(), append_segment(prefix, &tree.ident)),
        };
        if !is_reexport {
            self.used_paths.push(path.clone());
        }
        self.imports.insert(name, path);
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.add_use_tree(&[], &item.tree, !matches!(item.vis, Visibility::Inherited));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.used_paths.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        for argument in call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).unwrap_or_default() {
            self.visit_expr(&argument);
        }
    }
}
