//! Models the Python and lit functions that configurations call, without looking at the machine.

use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use super::UNKNOWN;
use super::statement::Evaluator;
use super::value::{Arguments, Value, argument};

impl Evaluator<'_> {
    /// Calls the function with this dotted name.
    pub(super) fn call_named(&mut self, name: &str, arguments: &Arguments) -> Value {
        let given = |position, keyword| argument(arguments, position, keyword).cloned();
        let first = given(0, "").unwrap_or_default();
        let second = given(1, "").unwrap_or_default();
        // How much of its module path a name has depends on how it was imported.
        let (object, function) = name.rsplit_once('.').unwrap_or(("", name));
        match (object, function) {
            ("config.substitutions", "append") => self.config.add_substitution(usize::MAX, &first),
            ("config.substitutions", "insert") => match first {
                Value::Number(position) => self.config.add_substitution(position as usize, &second),
                _ => self.config.add_substitution(usize::MAX, &second),
            },
            ("config.substitutions", "extend") => {
                (first.items().iter()).for_each(|it| self.config.add_substitution(usize::MAX, it));
            }
            ("config.available_features", "add" | "append") => self.config.add_feature(&first),
            ("config.available_features", "update" | "extend") => {
                (first.items().iter()).for_each(|it| self.config.add_feature(it));
            }
            (_, "add_tool_substitutions") => {
                let tools = given(0, "tools").unwrap_or_default().items();
                tools
                    .iter()
                    .for_each(|it| self.config.add_tool_substitution(it));
            }
            (_, "load_config") => {
                let path = second.known_text().map(Path::new);
                if let Some(file) = path.and_then(self.open) {
                    self.spend(file.text.len() / 4);
                    self.read(&file);
                }
            }
            (_, "ToolSubst") => return tool(arguments).unwrap_or_default(),
            // A program is known by its name, wherever it would be found.
            (_, "FindTool" | "which" | "use_llvm_tool") => return first,
            ("", "str" | "Path" | "path") | ("pathlib", "Path") | ("lit_config", "substitute") => {
                return Value::text(first.to_text());
            }
            ("", "set" | "frozenset" | "list" | "tuple") if arguments.is_empty() => {
                return Value::list([]);
            }
            ("", "set" | "frozenset" | "list" | "tuple") => return Value::list(first.items()),
            ("", "int") => {
                let number = first.to_text().trim().parse();
                return number.map_or(Value::Unknown, Value::Number);
            }
            ("", "getattr") => {
                if let (Value::Named(object), Some(name)) = (&first, second.known_text()) {
                    return self.look_up(&format!("{object}.{name}"));
                }
            }
            ("os.path", "join") => return join_paths(arguments.iter().map(|it| &it.1)),
            ("os.path", "dirname") => return parent(&first),
            ("os.path", "abspath" | "realpath" | "normpath") => return normalized(&first),
            // The environment is never read, and lit is given no `--param`, so the default holds.
            ("os.environ" | "lit_config.params", "get") | ("os", "getenv") => {
                return Some(second)
                    .filter(|it| it.truth() == Some(true))
                    .unwrap_or_default();
            }
            ("platform", "system") if cfg!(target_os = "linux") => return Value::text("Linux"),
            _ => {}
        }
        Value::Unknown
    }
}

pub(super) fn text_method(text: &str, method: &str, arguments: &Arguments) -> Option<Value> {
    let first = argument(arguments, 0, "");
    let known = |position| argument(arguments, position, "")?.known_text();
    let whole = Some(text).filter(|it| !it.contains(UNKNOWN));
    let has_any = |test: fn(&str, &str) -> bool| {
        let parts = first.map(|it| it.known_text().map_or(it.items(), |_| vec![it.clone()]))?;
        let parts: Option<Vec<_>> = parts.iter().map(Value::known_text).collect();
        let (parts, whole) = parts.zip(whole)?;
        Some(Value::Number(parts.iter().any(|it| test(whole, it)).into()))
    };
    Some(match method {
        "format" => brace_format(text, arguments)?,
        "join" => {
            let items = Vec::from_iter(first?.items().iter().map(Value::to_text));
            Value::text(items.join(text))
        }
        "split" if arguments.is_empty() => Value::list(whole?.split_whitespace().map(Value::text)),
        "split" if arguments.len() == 1 => Value::list(whole?.split(known(0)?).map(Value::text)),
        "strip" if arguments.is_empty() => Value::text(text.trim()),
        "lower" => Value::text(text.to_lowercase()),
        "upper" => Value::text(text.to_uppercase()),
        "replace" if arguments.len() == 2 && known(1)?.len() < 256 => {
            Value::text(text.replace(known(0)?, known(1)?))
        }
        "startswith" => has_any(|text, part| text.starts_with(part))?,
        "endswith" => has_any(|text, part| text.ends_with(part))?,
        "resolve" | "absolute" | "as_posix" => normalized(&Value::text(text)),
        _ => return None,
    })
}

/// Returns the list as it is after a call of one of its methods.
pub(super) fn changed_list(items: &[Value], method: &str, arguments: &Arguments) -> Value {
    let last = arguments.last().map(|it| it.1.clone()).unwrap_or_default();
    match (method, arguments.first()) {
        ("append" | "add", _) => Value::list([items, &[last]].concat()),
        ("extend" | "update", _) => Value::list([items, &last.items()].concat()),
        ("insert", Some((_, Value::Number(0)))) => Value::list([&[last], items].concat()),
        ("copy" | "count" | "index", _) => Value::list(items.to_vec()),
        _ => Value::Unknown,
    }
}

/// Evaluates `"%s" % value`.
pub(super) fn percent_format(format: &str, values: &Value) -> Option<Value> {
    let mut values = match values {
        Value::List(items) => items.iter(),
        value => std::slice::from_ref(value).iter(),
    };
    let (mut text, mut chars) = (String::new(), format.chars());
    while let Some(char) = chars.next() {
        match (char == '%').then(|| chars.next()).flatten() {
            None | Some('%') => text.push(char),
            Some('s' | 'd') => text += &values.next().unwrap_or(&Value::Unknown).to_text(),
            Some(_) => return None,
        }
    }
    Some(Value::text(text))
}

pub(super) fn join_paths<'a>(parts: impl IntoIterator<Item = &'a Value>) -> Value {
    let path = PathBuf::from_iter(parts.into_iter().map(Value::to_text));
    Value::text(path.to_string_lossy())
}

pub(super) fn parent(path: &Value) -> Value {
    let parent = path.known_text().and_then(|it| Path::new(it).parent());
    parent.map_or(Value::Unknown, |it| Value::text(it.to_string_lossy()))
}

fn normalized(path: &Value) -> Value {
    let Some(path) = path.known_text() else {
        return Value::text(path.to_text());
    };
    let mut plain = PathBuf::new();
    for component in Path::new(path).components() {
        match component {
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            component => plain.push(component),
        }
    }
    Value::text(plain.to_string_lossy())
}

/// Evaluates `"{} {name}".format(…)`.
fn brace_format(format: &str, arguments: &Arguments) -> Option<Value> {
    let (mut text, mut rest, mut positions) = (String::new(), format, 0..);
    while let Some(at) = rest.find(['{', '}']) {
        text += &rest[..at];
        rest = &rest[at..];
        if rest.starts_with("{{") || rest.starts_with("}}") {
            text += &rest[..1];
            rest = &rest[2..];
            continue;
        }
        let (field, after) = rest.strip_prefix('{')?.split_once('}')?;
        let position = match field {
            "" => positions.next()?,
            _ => field.parse().unwrap_or(usize::MAX),
        };
        text += &argument(arguments, position, field)
            .unwrap_or(&Value::Unknown)
            .to_text();
        rest = after;
    }
    Some(Value::text(text + rest))
}

/// Evaluates `ToolSubst(key, command, extra_args=…)`.
fn tool(arguments: &Arguments) -> Option<Value> {
    let key = argument(arguments, 0, "key")?.known_text()?;
    let mut command = match argument(arguments, 1, "command") {
        None | Some(Value::None) => key.trim_start_matches('%').to_owned(),
        Some(command) => command.to_text(),
    };
    let extra = argument(arguments, 6, "extra_args").filter(|it| **it != Value::None);
    for argument in extra.map(Value::items).unwrap_or_default() {
        command.push(' ');
        command += &argument.to_text();
    }
    let command = Value::text(command).to_text();
    Some(Value::Tool(Rc::new((key.to_owned(), command))))
}
