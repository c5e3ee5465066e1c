//! Parses a whole `.mir` file, and separates the embedded IR from the rest.

use super::tree::last_touching;
use super::{MachineFunction, Property, body, properties, yaml};
use crate::Span;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MirFile {
    /// The lines of the embedded IR, below `--- |`.
    pub ir: Option<Span>,
    pub functions: Vec<MachineFunction>,
}

impl MirFile {
    pub fn parse(text: &str) -> MirFile {
        let mut file = MirFile::default();
        for document in yaml::documents(text) {
            match document.block_scalar(text) {
                Some(ir) if file == MirFile::default() => file.ir = Some(ir),
                Some(_) => {}
                None => file.functions.extend(function(text, &document)),
            }
        }
        file
    }

    /// Returns a copy of `text` in which every byte outside the embedded IR is a space, except for
    /// the line breaks. The IR therefore has the same offsets in both.
    pub fn only_ir(&self, text: &str) -> String {
        let ir = self.ir.unwrap_or_default().range();
        let blank = |byte: u8| match byte {
            b'\n' | b'\r' => char::from(byte),
            _ => ' ',
        };
        let mut copy = String::with_capacity(text.len());
        copy.extend(text[..ir.start].bytes().map(blank));
        copy.push_str(&text[ir.clone()]);
        copy.extend(text[ir.end..].bytes().map(blank));
        copy
    }

    pub fn is_in_ir(&self, offset: u32) -> bool {
        self.ir.is_some_and(|it| it.touches(offset))
    }

    pub fn function_at(&self, offset: u32) -> Option<&MachineFunction> {
        last_touching(&self.functions, offset, |it| it.span)
    }

    /// `name` has no `@` and no quotes.
    pub fn function_named(&self, name: &str) -> Option<&MachineFunction> {
        self.functions.iter().find(|it| it.name == name)
    }
}

/// Returns `None` for a document without any key.
fn function(text: &str, document: &yaml::Document) -> Option<MachineFunction> {
    let mut function = MachineFunction {
        span: document.span,
        ..MachineFunction::default()
    };
    function.name_span = Span::empty(document.span.start);
    for entry in document.entries(text) {
        function.properties.push(Property {
            key: entry.key,
            span: entry.key.cover(entry.value),
        });
        match entry.key.text(text) {
            "body" if function.body.is_some() => {}
            "body" => body::parse(text, entry.lines_below(text), &mut function),
            _ => properties::parse(text, &entry, &mut function),
        }
    }
    (!function.properties.is_empty()).then_some(function)
}
