//! Defines the values of Python expressions, which may be unknown in whole or in part.

use std::rc::Rc;

use super::UNKNOWN;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Value {
    #[default]
    Unknown,
    /// Only the dotted name of the value is known, such as `os.path`.
    Named(Rc<str>),
    None,
    /// `True` and `False` are numbers too.
    Number(i64),
    /// The text may contain [`UNKNOWN`].
    Text(Rc<str>),
    /// This is a list, a tuple or a set. An unknown item may stand for any number of items.
    List(Rc<[Value]>),
    /// This is lit's `ToolSubst`, with its key and the command that replaces the key.
    Tool(Rc<(String, String)>),
}

/// Past these limits a value is unknown, so that a loop cannot double it without end.
const MAX_TEXT: usize = 8 << 10;
const MAX_ITEMS: usize = 1 << 10;

impl Value {
    pub fn text(text: impl AsRef<str>) -> Value {
        match text.as_ref() {
            text if text.len() > MAX_TEXT => Value::Unknown,
            text => Value::Text(text.into()),
        }
    }

    pub fn list(items: impl IntoIterator<Item = Value>) -> Value {
        let list = Value::List(items.into_iter().collect());
        match list.size() > MAX_ITEMS {
            true => Value::Unknown,
            false => list,
        }
    }

    pub fn from_truth(truth: Option<bool>) -> Value {
        truth.map_or(Value::Unknown, |it| Value::Number(it.into()))
    }

    /// Counts this value and the values nested in it.
    pub fn size(&self) -> usize {
        match self {
            Value::List(items) => 1 + items.iter().map(Value::size).sum::<usize>(),
            _ => 1,
        }
    }

    pub fn is_known(&self) -> bool {
        match self {
            Value::Unknown | Value::Named(_) => false,
            Value::Text(text) => !text.contains(UNKNOWN),
            Value::List(items) => items.iter().all(Value::is_known),
            Value::None | Value::Number(_) | Value::Tool(_) => true,
        }
    }

    pub fn known_text(&self) -> Option<&str> {
        match self {
            Value::Text(text) if self.is_known() => Some(text),
            _ => None,
        }
    }

    /// Returns what Python's `str` makes of the value.
    pub fn to_text(&self) -> String {
        match self {
            Value::Text(text) => text.to_string(),
            Value::Number(number) => number.to_string(),
            _ => UNKNOWN.to_string(),
        }
    }

    /// Returns the items that a loop over the value visits.
    pub fn items(&self) -> Vec<Value> {
        match self {
            Value::List(items) => items.to_vec(),
            _ => vec![Value::Unknown],
        }
    }

    pub fn truth(&self) -> Option<bool> {
        match self {
            Value::None => Some(false),
            Value::Number(number) => Some(*number != 0),
            Value::Text(text) if text.contains(|it| it != UNKNOWN) => Some(true),
            Value::List(items) if items.iter().any(Value::is_known) => Some(true),
            Value::Tool(_) => Some(true),
            _ => self.is_known().then_some(false),
        }
    }

    /// Returns what is known of a value that is either this one or `other`.
    pub fn or(&self, other: &Value) -> Value {
        match (self, other) {
            _ if self == other => self.clone(),
            (Value::List(one), Value::List(other)) => {
                let common = one.iter().zip(other.iter()).take_while(|it| it.0 == it.1);
                Value::list(common.map(|it| it.0.clone()).chain([Value::Unknown]))
            }
            _ => Value::Unknown,
        }
    }
}

/// Each argument has its keyword, which is empty for a positional one.
pub(super) type Arguments<'a> = [(&'a str, Value)];

pub(super) fn argument<'a>(
    all: &'a Arguments,
    position: usize,
    keyword: &str,
) -> Option<&'a Value> {
    let named = all.iter().find(|it| !keyword.is_empty() && it.0 == keyword);
    let found = named.or(all.get(position).filter(|it| it.0.is_empty()));
    found.map(|it| &it.1)
}
