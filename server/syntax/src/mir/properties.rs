//! Finds the declarations and the names in the YAML properties of a machine function.

use super::lexer::{Token, lex};
use super::yaml::{self, Entry, Event};
use super::{Declaration, MachineFunction, Name, NameKind, Role};
use crate::Span;

pub(super) fn parse(text: &str, entry: &Entry, function: &mut MachineFunction) {
    let property = entry.key.text(text);
    let events = entry.events(text);
    if property == "name" {
        if let [Event::Scalar(span), ..] = events[..] {
            function.name = yaml::unquoted(text, span);
            function.name_span = span;
            let name = Name::bare(NameKind::Global, Role::Definition, span);
            function.names.push(name);
        }
        return;
    }
    let mut key = "";
    let mut tokens = Vec::new();
    for &event in &events {
        match event {
            Event::Key(span) => key = span.text(text),
            Event::Scalar(span) if !span.is_empty() => match bare_name(property, key) {
                Some((kind, role)) => function.names.push(Name::bare(kind, role, span)),
                None => {
                    lex(text, span, property == "constants", &mut tokens);
                    let mut names = tokens.iter().filter_map(Token::name);
                    if property == "machineMetadataNodes" {
                        let role = Role::Definition;
                        function
                            .names
                            .extend(names.next().map(|it| Name { role, ..it }));
                    }
                    function.names.extend(names);
                }
            },
            _ => {}
        }
    }
    if bare_name(property, "id").is_some() {
        let elements = events.chunk_by(|_, next| !matches!(next, Event::Start(_)));
        let declarations = elements.filter_map(|it| declaration(text, it));
        function.declarations.extend(declarations);
    }
}

/// Returns what a field's value is, if it is a name without a prefix.
fn bare_name(property: &str, key: &str) -> Option<(NameKind, Role)> {
    Some(match (property, key) {
        ("registers", "id") => (NameKind::VirtualRegister, Role::Declaration),
        ("stack", "id") => (NameKind::StackSlot, Role::Declaration),
        ("fixedStack", "id") => (NameKind::FixedStackSlot, Role::Declaration),
        ("constants", "id") => (NameKind::Constant, Role::Declaration),
        ("jumpTable", "id") => (NameKind::JumpTable, Role::Declaration),
        ("registers", "class") => (NameKind::RegisterClass, Role::Use),
        ("stack", "name") => (NameKind::IrValue, Role::Use),
        ("calledGlobals", "callee") => (NameKind::Global, Role::Use),
        _ => return None,
    })
}

/// `events` are those of one element of a sequence.
fn declaration(text: &str, events: &[Event]) -> Option<Declaration> {
    let mut fields = Vec::new();
    for pair in events.windows(2) {
        if let [Event::Key(key), Event::Scalar(value)] = *pair {
            fields.push((key, value));
        }
    }
    let id = fields.iter().find(|it| it.0.text(text) == "id")?.1;
    let extent = events.iter().filter_map(|it| match *it {
        Event::Start(at) => text[at as usize..]
            .starts_with('{')
            .then_some(Span::empty(at)),
        Event::End(at) => Some(Span::empty(at)),
        Event::Key(span) => Some(span),
        Event::Scalar(span) => {
            let is_quoted = text[span.end as usize..].starts_with(['\'', '"']);
            Some(Span::empty(span.end + u32::from(is_quoted)))
        }
    });
    let span = extent.reduce(Span::cover)?;
    Some(Declaration { id, span, fields })
}
