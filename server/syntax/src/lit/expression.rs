//! Evaluates the expressions of a configuration.

use super::python::Expression;
use super::statement::{Evaluator, MAX_STEPS};
use super::value::Value;
use super::{builtins, target};

impl Evaluator<'_> {
    pub(super) fn evaluate(&mut self, expression: &Expression) -> Value {
        let value = self.step(|it| it.value_of(expression)).unwrap_or_default();
        self.spend(match &value {
            Value::Text(text) => text.len() / 16,
            other => other.size() - 1,
        });
        value
    }

    pub(super) fn operate(&mut self, operator: &str, left: &Value, right: &Value) -> Value {
        use Value::{List, Named, Number, Text};
        let are_known = left.is_known() && right.is_known();
        match (operator, left, right) {
            ("in", ..) => Value::from_truth(self.contains(right, left)),
            ("not in", ..) => Value::from_truth(self.contains(right, left).map(|it| !it)),
            ("==" | "is", ..) => Value::from_truth(are_known.then_some(left == right)),
            ("!=" | "is not", ..) => Value::from_truth(are_known.then_some(left != right)),
            ("<", Number(left), Number(right)) => Number((left < right).into()),
            ("<=", Number(left), Number(right)) => Number((left <= right).into()),
            (">", Number(left), Number(right)) => Number((left > right).into()),
            (">=", Number(left), Number(right)) => Number((left >= right).into()),
            ("|", Number(left), Number(right)) => Number(left | right),
            ("&", Number(left), Number(right)) => Number(left & right),
            ("+" | "|", List(_), _) | ("+" | "|", _, List(_)) => {
                Value::list([left.items(), right.items()].concat())
            }
            ("+", Text(_), _) | ("+", _, Text(_)) | ("+", Named(_), Named(_)) => {
                Value::text(left.to_text() + &right.to_text())
            }
            ("/", Text(_), _) | ("/", _, Text(_)) => builtins::join_paths([left, right]),
            ("%", Text(format), _) => self.formatted(builtins::percent_format(format, right)),
            _ => Value::Unknown,
        }
    }

    /// Returns the value of a dotted name. Facts about the LLVM in use override what a
    /// configuration says about its own LLVM.
    pub(super) fn look_up(&self, name: &str) -> Value {
        let triple = &self.llvm.default_triple;
        match name {
            "__file__" => Value::text(self.file.to_string_lossy()),
            "config.root" | "llvm_config.config" => Value::Named("config".into()),
            "config.targets" => Value::list(self.llvm.built_targets().map(Value::text)),
            "config.targets_to_build" => {
                Value::text(Vec::from_iter(self.llvm.built_targets()).join(" "))
            }
            "config.enable_assertions" => Value::Number(self.llvm.assertions.into()),
            "config.target_triple" if !triple.is_empty() => Value::text(triple),
            "sys.platform" => Value::text(std::env::consts::OS),
            "os.name" => Value::text("posix"),
            "os.sep" | "os.path.sep" => Value::text("/"),
            "os.pathsep" | "os.path.pathsep" => Value::text(":"),
            _ => (self.config.variables.get(name).cloned()).unwrap_or(Value::Named(name.into())),
        }
    }

    fn value_of(&mut self, expression: &Expression) -> Value {
        match expression {
            Expression::Constant(value) => value.clone(),
            Expression::Joined(pieces) => {
                let pieces = pieces.iter().map(|it| self.evaluate(it).to_text());
                Value::text(String::from_iter(pieces))
            }
            Expression::List(items) => Value::list(items.iter().map(|it| self.evaluate(it))),
            Expression::Name(name) => self.look_up(name),
            Expression::Attribute(object, name) => match (self.evaluate(object), name.as_str()) {
                (Value::Named(object), _) if object.len() < MAX_NAME => {
                    self.look_up(&format!("{object}.{name}"))
                }
                (tool @ Value::Tool(_), "regex") => tool,
                (path, "parent") => builtins::parent(&path),
                _ => Value::Unknown,
            },
            Expression::Index(operands) => match operands.each_ref().map(|it| self.evaluate(it)) {
                [Value::List(items), Value::Number(at)] if !items.contains(&Value::Unknown) => {
                    items.get(at as usize).cloned().unwrap_or_default()
                }
                _ => Value::Unknown,
            },
            Expression::Call(callee, arguments) => {
                let arguments = arguments.iter().map(|it| (&*it.0, self.evaluate(&it.1)));
                let arguments = Vec::from_iter(arguments);
                self.call(callee, &arguments)
            }
            Expression::Not(operand) => {
                Value::from_truth(self.evaluate(operand).truth().map(|it| !it))
            }
            Expression::Binary(operator, operands) if operator == "and" || operator == "or" => {
                let (left, decisive) = (self.evaluate(&operands[0]), operator == "or");
                if left.truth() == Some(decisive) {
                    return left;
                }
                match self.evaluate(&operands[1]) {
                    right if left.truth().is_some() => right,
                    Value::Number(right) if (right != 0) == decisive => Value::Number(right),
                    _ => Value::Unknown,
                }
            }
            Expression::Binary(operator, operands) => {
                let [left, right] = operands.each_ref().map(|it| self.evaluate(it));
                self.operate(operator, &left, &right)
            }
            Expression::Comprehension(parts) => {
                let [item, target, items, condition] = &**parts;
                let items = self.evaluate(items).items();
                let values = items.into_iter().filter_map(|value| {
                    let is_certain = value != Value::Unknown;
                    self.assign(target, value);
                    match self.evaluate(condition).truth().filter(|_| is_certain) {
                        Some(holds) => holds.then(|| self.evaluate(item)),
                        None => Some(Value::Unknown),
                    }
                });
                Value::list(values)
            }
            Expression::Conditional(operands) => {
                let [condition, then, otherwise] = &**operands;
                match self.evaluate(condition).truth() {
                    Some(true) => self.evaluate(then),
                    Some(false) => self.evaluate(otherwise),
                    None => self.evaluate(then).or(&self.evaluate(otherwise)),
                }
            }
        }
    }

    fn call(&mut self, callee: &Expression, arguments: &[(&str, Value)]) -> Value {
        let Expression::Attribute(object, method) = callee else {
            let Value::Named(name) = self.evaluate(callee) else {
                return Value::Unknown;
            };
            return match self.functions.get(&*name).cloned() {
                Some(function) => self.call_function(&function, arguments),
                None => self.call_named(&name, arguments),
            };
        };
        match self.evaluate(object) {
            Value::Named(name) => self.call_named(&format!("{name}.{method}"), arguments),
            Value::Text(text) => self.formatted(builtins::text_method(&text, method, arguments)),
            Value::List(items) => {
                self.assign(object, builtins::changed_list(&items, method, arguments));
                Value::Unknown
            }
            _ => Value::Unknown,
        }
    }

    /// Charges for a text that came out too long to keep, since making it took much work.
    fn formatted(&mut self, result: Option<Value>) -> Value {
        if result == Some(Value::Unknown) {
            self.spend(MAX_STEPS / 8);
        }
        result.unwrap_or_default()
    }

    fn contains(&mut self, container: &Value, item: &Value) -> Option<bool> {
        let name = item.known_text()?;
        let is_there = match container {
            Value::Named(it) if &**it == "config.available_features" => {
                let is_declared = self.config.suite.features.iter().any(|it| it == name);
                self.llvm.has(name).or(is_declared.then_some(true))?
            }
            Value::Text(text) => text.contains(name),
            Value::List(items) => items.contains(item),
            _ => return None,
        };
        if !is_there {
            let asked = target::named(name).or(target::of_feature(name));
            let missing = asked.filter(|it| !self.llvm.has_target(it));
            self.missing_target = missing.or(self.missing_target);
        }
        let is_partly_known = matches!(container, Value::Text(_) | Value::List(_));
        (is_there || !is_partly_known || container.is_known()).then_some(is_there)
    }
}

const MAX_NAME: usize = 100;
