//! Finds the imports that close a circle between siblings or go against a declared layer order.

use std::collections::{BTreeMap, BTreeSet};

/// Names a Rust module or a C++ folder by its path from the root, such as `["xtask", "bench"]`.
pub type Name = Vec<String>;

pub struct Import {
    pub from: Name,
    pub to: Name,
    /// The file and line of the import.
    pub place: String,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: BTreeSet<Name>,
    pub imports: Vec<Import>,
}

impl Graph {
    /// Returns a line for each offending import. An order is a parent and its children, lowest
    /// first, as in `a < b c < d`. Children in one layer may import each other, but not in a
    /// circle.
    pub fn violations(&self, orders: &[(&str, &str)]) -> BTreeSet<String> {
        let mut found = BTreeSet::new();
        let mut layers = BTreeMap::new();
        for (parent, order) in orders {
            for (layer, names) in order.split('<').enumerate() {
                let names = names.split_whitespace();
                layers.extend(names.map(|it| (format!("{parent}::{it}"), layer)));
            }
        }
        let nodes = BTreeSet::from_iter(self.nodes.iter().map(|it| it.join("::")));
        for name in layers.keys().filter(|it| !nodes.contains(*it)) {
            found.insert(format!("{name} has a layer, but does not exist"));
        }
        for name in nodes.iter().filter(|it| !layers.contains_key(*it)) {
            let parent = name.rsplit_once("::").map(|it| it.0);
            if orders.iter().any(|it| parent == Some(it.0)) {
                found.insert(format!("{name} has no layer"));
            }
        }

        let edges = Vec::from_iter(self.imports.iter().filter_map(|it| self.siblings(it)));
        let mut successors: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for (from, to, _) in &edges {
            successors.entry(from).or_default().insert(to);
        }
        let mut reported = BTreeSet::new();
        for (from, to, place) in &edges {
            let fault = match layers.get(from).zip(layers.get(to)) {
                Some((from, to)) if from < to => "which is in a higher layer",
                // In a circle across layers, the import that goes up is the one to remove.
                Some((from, to)) if from > to => continue,
                _ if reaches(&successors, to, from) => "which closes a circle",
                _ => continue,
            };
            // One line for each file is enough to find the others.
            if reported.insert((place.split(':').next(), to)) {
                found.insert(format!("{place}: {from} imports {to}, {fault}"));
            }
        }
        found
    }

    /// Returns the two siblings that contain the ends of an import. There are none if the import is
    /// between a module and its own descendant, or leaves the crate.
    fn siblings<'a>(
        &self,
        Import { from, to, place }: &'a Import,
    ) -> Option<(String, String, &'a str)> {
        let depth = from.iter().zip(to).position(|(from, to)| from != to)?;
        let (from, to) = (&from[..=depth], &to[..=depth]);
        (depth > 0 && self.nodes.contains(to)).then(|| (from.join("::"), to.join("::"), &**place))
    }
}

fn reaches(successors: &BTreeMap<&str, BTreeSet<&str>>, start: &str, goal: &str) -> bool {
    let (mut seen, mut pending) = (BTreeSet::new(), vec![start]);
    while let Some(node) = pending.pop() {
        let next = successors.get(node).into_iter().flatten();
        pending.extend(next.filter(|it| seen.insert(**it)));
    }
    seen.contains(goal)
}
