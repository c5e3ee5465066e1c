//! Evaluates the statements of a configuration, taking both branches of an unknown condition.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::config::Config;
use super::python::{self, Expression, Function, Statement};
use super::value::{Value, argument};
use super::{ConfigFile, Exclusion, LlvmFeatures, MAX_FILE_SIZE, SuiteConfig, cmake};

/// Evaluates the files of one suite, which must be given in the order in which lit loads them.
pub struct Evaluator<'a> {
    pub(super) llvm: &'a LlvmFeatures,
    pub(super) open: &'a dyn Fn(&Path) -> Option<ConfigFile>,
    pub(super) config: Config,
    pub(super) functions: FxHashMap<String, Rc<Function>>,
    loaded: Vec<PathBuf>,
    /// This file is being evaluated.
    pub(super) file: PathBuf,
    /// This is the last target that the file asked for and that the LLVM in use lacks.
    pub(super) missing_target: Option<&'static str>,
    steps_left: usize,
    depth: usize,
    /// This many calls of the configuration's own functions are in progress.
    calls: usize,
}

/// How a block ends.
#[derive(PartialEq)]
enum Flow {
    Next,
    Break,
    Continue,
    Return(Value),
    /// The block may have been left early, so what follows it may or may not run.
    Uncertain,
}

/// This bounds the work on one suite, whatever loops and calls its configuration has.
pub(super) const MAX_STEPS: usize = 1_000_000;
const MAX_DEPTH: usize = 100;
const MAX_FILES: usize = 32;

impl<'a> Evaluator<'a> {
    /// `open` returns the file that a `lit_config.load_config` names, if it may be read.
    pub fn new(llvm: &'a LlvmFeatures, open: &'a dyn Fn(&Path) -> Option<ConfigFile>) -> Self {
        Self {
            llvm,
            open,
            config: Config::default(),
            functions: FxHashMap::default(),
            loaded: Vec::new(),
            file: PathBuf::new(),
            missing_target: None,
            steps_left: MAX_STEPS,
            depth: 0,
            calls: 0,
        }
    }

    /// Evaluates a file, unless an earlier file has loaded it.
    pub fn read(&mut self, file: &ConfigFile) {
        let is_too_much = file.text.len() > MAX_FILE_SIZE || self.loaded.len() >= MAX_FILES;
        if is_too_much || self.has_read(&file.path) {
            return;
        }
        self.loaded.push(file.path.clone());
        let mut text = file.text.replace("\r\n", "\n").replace('\r', "\n");
        if file.path.extension().is_some_and(|it| it == "in") {
            let folder = file.path.parent().unwrap_or(Path::new(""));
            text = cmake::configure(&text, folder, self.llvm);
        }
        let outer = std::mem::replace(&mut self.file, file.path.clone());
        self.missing_target = None;
        self.block(&python::parse(&text));
        self.file = outer;
    }

    pub fn has_read(&self, path: &Path) -> bool {
        self.loaded.iter().any(|it| it == path)
    }

    pub fn finish(self) -> SuiteConfig {
        self.config.suite
    }

    /// Calls a function that the configuration defines.
    pub(super) fn call_function(
        &mut self,
        function: &Function,
        arguments: &[(&str, Value)],
    ) -> Value {
        self.spend(self.config.variables.len());
        let outer = self.config.variables.clone();
        for (position, (name, default)) in function.parameters.iter().enumerate() {
            let given = argument(arguments, position, name).cloned();
            let value = given.unwrap_or_else(|| self.evaluate(default));
            self.config.variables.insert(name.as_str().into(), value);
        }
        self.calls += 1;
        let flow = self.block(&function.body);
        self.calls -= 1;
        // Assignments to plain names are local, but the function may have added to an outer list.
        self.config.variables.retain(|name, value| {
            let is_parameter = function.parameters.iter().any(|it| *it.0 == **name);
            match outer.get(name) {
                _ if name.contains('.') => {}
                Some(Value::List(_)) if !is_parameter => {}
                Some(old) => *value = old.clone(),
                None => return false,
            }
            true
        });
        match flow {
            Flow::Return(value) => value,
            Flow::Next => Value::None,
            _ => Value::Unknown,
        }
    }

    /// Does one step of work, unless the configuration has taken too many or is nested too deeply.
    pub(super) fn step<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.steps_left == 0 || self.depth >= MAX_DEPTH {
            return None;
        }
        self.spend(1);
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        Some(result)
    }

    pub(super) fn spend(&mut self, steps: usize) {
        self.steps_left = self.steps_left.saturating_sub(steps);
    }

    pub(super) fn assign(&mut self, target: &Expression, value: Value) {
        let name = match target {
            Expression::Name(name) => name.clone(),
            Expression::Attribute(object, name) => match self.evaluate(object) {
                Value::Named(object) => format!("{object}.{name}"),
                _ => return,
            },
            Expression::List(targets) => {
                let values = Some(value.items()).filter(|it| it.len() == targets.len());
                for (at, target) in targets.iter().enumerate() {
                    let value = values.as_ref().map(|it| it[at].clone());
                    self.assign(target, value.unwrap_or_default());
                }
                return;
            }
            _ => return,
        };
        match name.as_str() {
            "config.unsupported" => {
                self.config.suite.exclusion = (value.truth() == Some(true)).then(|| Exclusion {
                    file: self.file.clone(),
                    missing_target: self.missing_target,
                });
            }
            "config.substitutions" | "config.available_features" => {
                self.call_named(&format!("{name}.extend"), &[("", value)]);
            }
            _ => _ = self.config.variables.insert(name.into(), value),
        }
    }

    fn block(&mut self, statements: &[Statement]) -> Flow {
        for statement in statements {
            match self.step(|it| it.statement(statement)) {
                Some(Flow::Next) => {}
                flow => return flow.unwrap_or(Flow::Uncertain),
            }
        }
        Flow::Next
    }

    fn statement(&mut self, statement: &Statement) -> Flow {
        match statement {
            Statement::Assign(target, value) => {
                let value = self.evaluate(value);
                self.assign(target, value);
            }
            Statement::Update(target, operator, value) => {
                let (old, value) = (self.evaluate(target), self.evaluate(value));
                let new = self.operate(operator, &old, &value);
                self.assign(target, new);
            }
            Statement::Evaluate(call) => _ = self.evaluate(call),
            Statement::If(condition, then, otherwise) => {
                return match self.evaluate(condition).truth() {
                    Some(true) => self.block(then),
                    Some(false) => self.block(otherwise),
                    None => self.both_branches(then, otherwise),
                };
            }
            Statement::For(target, items, body) => {
                for item in self.evaluate(items).items() {
                    let is_certain = item != Value::Unknown;
                    self.assign(target, item);
                    let flow = match is_certain {
                        true => self.block(body),
                        false => self.both_branches(body, &[]),
                    };
                    match flow {
                        Flow::Next | Flow::Continue => {}
                        Flow::Break => break,
                        Flow::Uncertain if self.calls == 0 => break,
                        Flow::Return(_) | Flow::Uncertain => return flow,
                    }
                }
            }
            Statement::Define(name, function) => {
                self.functions.insert(name.clone(), function.clone());
            }
            Statement::Return(value) => return Flow::Return(self.evaluate(value)),
            Statement::Break => return Flow::Break,
            Statement::Continue => return Flow::Continue,
        }
        Flow::Next
    }

    fn both_branches(&mut self, one: &[Statement], other: &[Statement]) -> Flow {
        self.spend(self.config.size());
        let before = self.config.clone();
        let flow = self.block(one);
        let after = std::mem::replace(&mut self.config, before);
        let other_flow = self.block(other);
        self.config.merge(after);
        match flow == other_flow {
            true => flow,
            false => Flow::Uncertain,
        }
    }
}
