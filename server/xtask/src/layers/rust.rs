//! Reads the imports of a Rust crate, and resolves each name to the module that defines it.
//!
//! An import is a `use` or a path in code or in a macro call. A method call has no path, so an
//! `impl` block that is far from its type goes unseen. Modules under `#[cfg(test)]` are left out.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Expr, ExprLit, Item, Lit, UseTree};

use super::graph::{Graph, Import, Name};

#[derive(Default)]
struct Module {
    file: PathBuf,
    defined: BTreeSet<String>,
    /// Maps each name that a `use` brings in to the path as it is written.
    used: BTreeMap<String, Name>,
    globs: Vec<Name>,
    /// Holds every path as it is written, with its line.
    paths: BTreeSet<(Name, usize)>,
}

#[derive(Default)]
struct Crate(BTreeMap<Name, Module>);

pub fn add_crate(graph: &mut Graph, name: &str, root: &Path) {
    let mut modules = Crate::default();
    modules.add(
        vec![name.into()],
        root,
        root.parent().unwrap(),
        &parse(root),
    );
    for (name, module) in &modules.0 {
        graph.nodes.insert(name.clone());
        for (path, line) in &module.paths {
            let to = modules.resolve(name, path, &mut Vec::new());
            let (from, place) = (name.clone(), format!("{}:{line}", module.file.display()));
            graph.imports.push(Import { from, to, place });
        }
    }
}

fn parse(file: &Path) -> Vec<Item> {
    let text = std::fs::read_to_string(file).unwrap();
    syn::parse_file(&text).unwrap().items
}

fn child(parent: &[String], name: &str) -> Name {
    [parent, &[name.to_owned()]].concat()
}

impl Crate {
    /// Adds a module and its descendants, whose files are in `folder`.
    fn add(&mut self, name: Name, file: &Path, folder: &Path, items: &[Item]) {
        let mut module = Module {
            file: file.to_owned(),
            ..Module::default()
        };
        for item in items {
            let Item::Mod(inner) = item else {
                module.defined.extend(name_of(item).map(Ident::to_string));
                module.visit_item(item);
                continue;
            };
            let attribute =
                |name| Some(&inner.attrs.iter().find(|it| it.path().is_ident(name))?.meta);
            let condition = attribute("cfg").and_then(|it| it.require_list().ok());
            if condition.is_some_and(|it| it.tokens.to_string() == "test") {
                continue;
            }
            let ident = inner.ident.to_string();
            let (name, folder) = (child(&name, &ident), folder.join(ident));
            if let Some((_, items)) = &inner.content {
                self.add(name, file, &folder, items);
                continue;
            }
            let file = match attribute("path").map(|it| &it.require_name_value().unwrap().value) {
                Some(Expr::Lit(ExprLit {
                    lit: Lit::Str(path),
                    ..
                })) => file.with_file_name(path.value()),
                _ if folder.join("mod.rs").exists() => folder.join("mod.rs"),
                _ => folder.with_extension("rs"),
            };
            self.add(name, &file, &folder, &parse(&file));
        }
        self.0.insert(name, module);
    }

    /// Returns the full path of the definition. A path into another crate stays as it is written.
    fn resolve(&self, scope: &[String], path: &[String], active: &mut Vec<Name>) -> Name {
        let mut current = scope.to_vec();
        for (index, segment) in path.iter().enumerate() {
            match &**segment {
                "crate" => current.truncate(1),
                "super" => drop(current.pop()),
                "self" => {}
                name => match self.look_up(&current, name, active) {
                    Some(definition) => current = definition,
                    None if index == 0 => return path.to_vec(),
                    None => current.push(name.to_owned()),
                },
            }
        }
        current
    }

    /// `active` holds the look-ups that are under way, since globs may import each other.
    fn look_up(&self, scope: &[String], name: &str, active: &mut Vec<Name>) -> Option<Name> {
        let (module, own) = (self.0.get(scope)?, child(scope, name));
        if self.0.contains_key(&own) || module.defined.contains(name) {
            return Some(own);
        } else if active.contains(&own) {
            return None;
        }
        active.push(own);
        let found = match module.used.get(name) {
            Some(path) => Some(self.resolve(scope, path, active)),
            None => module.globs.iter().find_map(|glob| {
                // Looking for the glob's own path among the globs would take exponential time.
                let is_local = ["crate", "super", "self"].contains(&&*glob[0])
                    || module.used.contains_key(&glob[0])
                    || self.0.contains_key(&child(scope, &glob[0]));
                let source = is_local.then(|| self.resolve(scope, glob, active))?;
                self.look_up(&source, name, active)
            }),
        };
        active.pop();
        found
    }
}

fn name_of(item: &Item) -> Option<&Ident> {
    Some(match item {
        Item::Const(it) => &it.ident,
        Item::Enum(it) => &it.ident,
        Item::Fn(it) => &it.sig.ident,
        Item::Macro(it) => it.ident.as_ref()?,
        Item::Static(it) => &it.ident,
        Item::Struct(it) => &it.ident,
        Item::Trait(it) => &it.ident,
        Item::Type(it) => &it.ident,
        _ => return None,
    })
}

impl Module {
    fn add_use(&mut self, prefix: Name, tree: &UseTree) {
        let (ident, alias) = match tree {
            UseTree::Path(it) => {
                return self.add_use(child(&prefix, &it.ident.to_string()), &it.tree);
            }
            UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .for_each(|it| self.add_use(prefix.clone(), it));
            }
            UseTree::Glob(it) => {
                self.globs.push(prefix.clone());
                self.paths.insert((prefix, it.star_token.span.start().line));
                return;
            }
            UseTree::Name(it) => (&it.ident, None),
            UseTree::Rename(it) => (&it.ident, Some(it.rename.to_string())),
        };
        let mut path = child(&prefix, &ident.to_string());
        path.pop_if(|it| it == "self");
        self.paths.insert((path.clone(), ident.span().start().line));
        self.used
            .insert(alias.or(path.last().cloned()).unwrap(), path);
    }

    fn add_path<'a>(&mut self, segments: impl IntoIterator<Item = &'a Ident>) {
        let segments = Vec::from_iter(segments);
        let path = Name::from_iter(segments.iter().map(|it| it.to_string()));
        // A single word in lower case is most often a local variable.
        if path.len() > 1 || path.iter().any(|it| it.starts_with(char::is_uppercase)) {
            self.paths.insert((path, segments[0].span().start().line));
        }
    }
}

impl Visit<'_> for Module {
    fn visit_use_tree(&mut self, tree: &UseTree) {
        self.add_use(Name::new(), tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.add_path(path.segments.iter().map(|it| &it.ident));
        visit::visit_path(self, path);
    }

    /// `pub(in path)` imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    /// Takes every `a::b::c` among the arguments of a macro as a path.
    fn visit_token_stream(&mut self, tokens: &TokenStream) {
        let (mut path, mut colons) = (Vec::new(), 0);
        for token in tokens.clone() {
            if matches!(&token, TokenTree::Punct(it) if it.as_char() == ':') {
                colons += 1;
                continue;
            } else if std::mem::take(&mut colons) != 2 {
                self.add_path(&std::mem::take(&mut path));
            }
            match token {
                TokenTree::Ident(ident) => path.push(ident),
                TokenTree::Group(group) => self.visit_token_stream(&group.stream()),
                _ => self.add_path(&std::mem::take(&mut path)),
            }
        }
        self.add_path(&path);
    }
}
