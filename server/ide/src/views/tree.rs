//! Presents the pass runs of a pipeline as a tree, which is built one level at a time.
//!
//! The children of an adaptor are IR units, and those of a unit are the passes that ran on it. A
//! node's id is made of names and not of run numbers, so that it stays valid after an edit.

use std::hash::BuildHasher;
use std::ops::Range;

use passlens_protocol::{IrLevel, Outcome, PassRunState, RunId, SkipReason};
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use super::faults::{Fault, faults};
use crate::demangle::is_named;
use crate::trace::units::{covers, is_same_unit, label};
use crate::trace::{RunView, is_added};

/// Unfolding stops at about this many rows, since an editor is slow to draw more.
const MAX_UNFOLDED: usize = 3000;

pub struct Tree<'a> {
    view: RunView<'a>,
    outcome: &'a Outcome,
    faults: Vec<Fault>,
    /// For each pass instance and each unit, whether the filter lets it through.
    instances: Vec<bool>,
    units: Vec<bool>,
    filter: &'a Filter,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(default, rename_all = "camelCase")]
pub struct Filter {
    /// The function may be named as in the IR or as in the source.
    pub function: Option<String>,
    /// Only passes whose name contains this are shown.
    pub name: Option<String>,
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>"))]
    pub changed_only: bool,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TreeNode"))]
#[serde(rename_all = "camelCase")]
pub struct Node {
    /// The id survives edits. It begins with the parent's id and a slash.
    id: String,
    #[cfg_attr(
        feature = "typescript",
        ts(type = "'adaptor' | 'pass' | 'scc' | 'function' | 'loop' | 'region'")
    )]
    kind: &'static str,
    label: String,
    unit: String,
    /// This is `None` for a unit's node.
    #[cfg_attr(feature = "typescript", ts(as = "Option<u32>"))]
    run: Option<RunId>,
    implicit: bool,
    /// The node is a run of a machine pass, from which a MIR test can be made.
    machine: bool,
    changed: bool,
    skipped: Option<&'static str>,
    faults: Vec<String>,
    fault_inside: bool,
    nanos: u64,
    growth: i64,
    has_children: bool,
    /// Only an unfolded tree has these.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    children: Vec<Node>,
    /// The node's own run, or all the runs on its unit. There is always at least one.
    #[serde(skip)]
    runs: Vec<RunId>,
}

/// A node with its ancestors.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Step {
    ancestors: Vec<Node>,
    pub node: Node,
    function: Option<String>,
}

impl Node {
    /// Returns the runs whose snapshots show the IR before and after this node.
    pub fn ends(&self) -> [RunId; 2] {
        [self.runs[0], self.runs[self.runs.len() - 1]]
    }
}

impl<'a> Tree<'a> {
    pub fn new(view: RunView<'a>, filter: &'a Filter) -> Self {
        let outcome = view.outcome;
        let name = filter.name.as_deref().unwrap_or("").to_lowercase();
        let instances = outcome.pass_instances.iter().map(|it| {
            // An adaptor is shown only if a pass inside it matches.
            !it.adaptor && it.pass.to_lowercase().contains(&name)
        });
        let mut names = FxHashMap::default();
        let units = outcome.units.iter().map(|unit| {
            let Some(typed) = &filter.function else {
                return true;
            };
            let is_meant = |it| {
                *names
                    .entry(it)
                    .or_insert_with_key(|it: &&String| is_named(it, typed))
            };
            unit.level == IrLevel::Module || unit.functions.iter().any(is_meant)
        });
        Self {
            view,
            outcome,
            faults: faults(outcome),
            instances: instances.collect(),
            units: units.collect(),
            filter,
        }
    }

    /// Returns the nodes that the filter shows under the node with this id, or at the top.
    pub fn children(&self, id: Option<&str>) -> Vec<Node> {
        let parent = id.and_then(|id| self.step_with_id(id));
        if id.is_some() && parent.is_none() {
            return Vec::new();
        }
        self.shown_below(parent.as_ref().map(|it| &it.node))
    }

    /// Fills in the descendants of these nodes that the filter shows, in order and up to a limit.
    pub fn unfold(&self, nodes: &mut [Node]) {
        self.unfold_counting(nodes, &mut 0);
    }

    /// Whether the passes of this node can change `function`.
    pub fn can_change(&self, node: &Node, function: &str) -> bool {
        covers(self.view.unit(node.runs[0]), function)
    }

    pub fn step_with_id(&self, id: &str) -> Option<Step> {
        let leads_there = |node: &Node| {
            let rest = id.strip_prefix(&node.id);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        self.descend(leads_there, |node| node.id == id)
    }

    pub fn step_of_run(&self, run: RunId) -> Option<Step> {
        let holds = |node: &Node| self.extent(&node.runs).contains(&run.0);
        self.descend(holds, |node| node.run == Some(run))
    }

    /// Returns the runs that the filter shows and that changed the IR or are at fault.
    pub fn changes(&self) -> impl DoubleEndedIterator<Item = RunId> {
        let outcome = self.outcome;
        outcome.run_ids().filter(move |&run| {
            let changed = outcome[run].changed();
            let is_cause = changed && !outcome.children(Some(run)).any(|it| outcome[it].changed());
            self.matches(run) && (is_cause || self.is_at_fault(run))
        })
    }

    /// Returns the changes to single functions that are a few steps away from `run`. Taking more
    /// would slow down the replay that fetches their snapshots in advance.
    pub fn changes_near(&self, run: RunId) -> Vec<RunId> {
        let is_small = |it: &RunId| {
            let run = &self.outcome[*it];
            run.end().is_some() && self.outcome[run.unit].functions.len() == 1
        };
        let earlier = self.changes().rev().skip_while(|it| *it >= run).take(4);
        let later = self.changes().skip_while(|it| *it <= run).take(12);
        earlier.chain(later).filter(is_small).collect()
    }

    /// Finds the nearest change after or before the node `from`, or else the first or last change.
    pub fn next_change(&self, from: Option<&str>, backwards: bool) -> Option<Step> {
        let from = from.and_then(|id| self.step_with_id(id)).map(|it| it.node);
        let start = from.as_ref().map(|it| it.runs[0]);
        let own = from.and_then(|it| it.run);
        let mut changes = self.changes().filter(|&run| Some(run) != own);
        let run = match backwards {
            true => changes.rfind(|run| start.is_none_or(|it| *run < it)),
            false => changes.find(|run| start.is_none_or(|it| *run >= it)),
        };
        self.step_of_run(run?)
    }

    fn descend(
        &self,
        leads: impl Fn(&Node) -> bool,
        is_goal: impl Fn(&Node) -> bool,
    ) -> Option<Step> {
        let mut ancestors = Vec::new();
        loop {
            let node = self.below(ancestors.last()).into_iter().find(&leads)?;
            if is_goal(&node) {
                let unit = self.view.unit(node.runs[0]);
                let function = unit.functions.first().cloned();
                return Some(Step {
                    ancestors,
                    node,
                    function,
                });
            }
            ancestors.push(node);
        }
    }

    fn unfold_counting(&self, nodes: &mut [Node], rows: &mut usize) {
        for node in nodes {
            *rows += 1;
            if *rows > MAX_UNFOLDED {
                return;
            }
            if node.has_children {
                node.children = self.shown_below(Some(node));
                self.unfold_counting(&mut node.children, rows);
            }
        }
    }

    fn shown_below(&self, parent: Option<&Node>) -> Vec<Node> {
        let mut nodes = self.below(parent);
        nodes.retain(|node| self.shows_any(self.extent(&node.runs)));
        nodes
    }

    fn below(&self, parent: Option<&Node>) -> Vec<Node> {
        let outcome = self.outcome;
        let mut nodes: Vec<_> = match parent {
            Some(unit) if unit.run.is_none() => unit.runs.iter().map(|&it| self.pass(it)).collect(),
            _ => {
                let outer = parent.and_then(|it| it.run);
                let is_direct = |run: RunId| match outer {
                    Some(outer) => outcome[outer].unit == outcome[run].unit,
                    None => outcome[outcome[run].unit].level == IrLevel::Module,
                };
                let runs: Vec<_> = outcome.children(outer).collect();
                let together = |&a: &RunId, &b: &RunId| {
                    !is_direct(a) && is_same_unit(outcome, outcome[a].unit, outcome[b].unit)
                };
                let node = |runs: &[RunId]| match is_direct(runs[0]) {
                    true => self.pass(runs[0]),
                    false => self.unit(runs),
                };
                runs.chunk_by(together).map(node).collect()
            }
        };
        let prefix = parent.map_or(String::new(), |it| format!("{}/", it.id));
        let mut seen = FxHashMap::default();
        for node in &mut nodes {
            let name = FxBuildHasher.hash_one(&node.label) as u32;
            let repeat: &mut u32 = seen.entry(name).or_default();
            node.id = format!("{prefix}{name:x}.{repeat}");
            *repeat += 1;
        }
        nodes
    }

    fn pass(&self, run: RunId) -> Node {
        let instance = self.view.instance(run);
        let inside = self.extent(&[run]);
        let inside = inside.start + 1..inside.end;
        let own = self.faults.iter().filter(|it| it.run == run);
        Node {
            kind: if instance.adaptor { "adaptor" } else { "pass" },
            label: instance.pass.clone(),
            run: Some(run),
            implicit: is_added(instance),
            machine: self.view.is_machine_pass(run),
            skipped: match self.outcome[run].state {
                PassRunState::Skipped(SkipReason::Optnone) => Some("optnone"),
                PassRunState::Skipped(SkipReason::Gate) => {
                    Some("-opt-bisect-limit or -opt-disable")
                }
                PassRunState::Skipped(SkipReason::OtherFunction) => Some("another function"),
                _ => None,
            },
            faults: own.map(|it| it.sentence.clone()).collect(),
            fault_inside: self.faults.iter().any(|it| inside.contains(&it.run.0)),
            has_children: self.shows_any(inside),
            ..self.unit(&[run])
        }
    }

    fn unit(&self, runs: &[RunId]) -> Node {
        let unit = self.outcome[runs[0]].unit;
        let ends = || runs.iter().filter_map(|&it| self.outcome[it].end());
        let extent = self.extent(runs);
        Node {
            id: String::new(),
            kind: match self.outcome[unit].level {
                IrLevel::Cgscc => "scc",
                IrLevel::Function | IrLevel::MachineFunction => "function",
                IrLevel::Loop | IrLevel::LoopNest => "loop",
                IrLevel::Module | IrLevel::Other => "region",
            },
            label: label(&self.outcome[unit], self.view.input),
            unit: self.view.unit_name(unit),
            run: None,
            implicit: false,
            machine: false,
            changed: ends().any(|it| it.changed),
            skipped: None,
            faults: Vec::new(),
            fault_inside: self.faults.iter().any(|it| extent.contains(&it.run.0)),
            nanos: ends().map(|it| it.nanos).sum(),
            growth: ends().map(|it| i64::from(it.instruction_delta)).sum(),
            has_children: true,
            children: Vec::new(),
            runs: runs.to_vec(),
        }
    }

    /// Returns the ids of these consecutive runs and of all the runs inside them.
    fn extent(&self, runs: &[RunId]) -> Range<u32> {
        let last = runs[runs.len() - 1];
        runs[0].0..last.0 + 1 + self.outcome.descendants(last).count() as u32
    }

    fn shows_any(&self, mut runs: Range<u32>) -> bool {
        let shows_all = *self.filter == Filter::default();
        runs.any(|run| shows_all || self.matches(RunId(run)))
    }

    /// Whether the filter lets a run through. It lets no adaptor through.
    pub fn matches(&self, id: RunId) -> bool {
        let run = &self.outcome[id];
        let is_named = self.instances[run.pass.index()] && self.units[run.unit.index()];
        is_named && (!self.filter.changed_only || run.changed() || self.is_at_fault(id))
    }

    fn is_at_fault(&self, run: RunId) -> bool {
        self.faults.iter().any(|it| it.run == run)
    }
}
