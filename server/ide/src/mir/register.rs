//! Reads the class and the type of a virtual register from the places that state them.

use passlens_syntax::Span;
use passlens_syntax::mir::{MachineFunction, Name, NameKind};

use super::cursor::Cursor;

/// One occurrence of a virtual register with what is written after it, as in `%0.sub:gpr(s32)`.
pub(super) struct RegisterOperand<'t> {
    /// A class goes here, after the register and its subregister index.
    pub class_offset: u32,
    pub class: Option<&'t str>,
    pub low_level_type: Option<&'t str>,
}

impl<'t> RegisterOperand<'t> {
    pub fn of(function: &MachineFunction, register: Name, text: &'t str) -> Self {
        let suffix = |start: u32, separator: &str, kind| {
            let rest = function.names_in(Span::new(start as usize, text.len()));
            let next = rest.first().filter(|it| it.kind == kind)?;
            let between = text[start as usize..next.span.start as usize].trim();
            (between == separator).then_some(next.span)
        };
        let index = suffix(register.span.end, ".", NameKind::SubregisterIndex);
        let class_offset = index.unwrap_or(register.span).end;
        let class = suffix(class_offset, ":", NameKind::RegisterClass);
        let rest = &text[class.map_or(class_offset, |it| it.end) as usize..];
        let line = rest.strip_prefix('(').and_then(|it| it.lines().next());
        let bracketed = line.and_then(|it| Some(it.split_once(')')?.0));
        Self {
            class_offset,
            class: class.map(|it| it.text(text)),
            low_level_type: bracketed.filter(|it| !it.starts_with("tied-def")),
        }
    }
}

/// Returns the register's class or bank, and its type.
pub(super) fn class_and_type<'s>(
    cursor: Cursor<'s>,
    register: Name,
) -> (Option<&'s str>, Option<&'s str>) {
    let Cursor { function, text, .. } = cursor;
    let operands = || {
        let occurrences = cursor.occurrences(register);
        occurrences.map(|it| RegisterOperand::of(function, it, text))
    };
    let declaration = function.declaration(register, text);
    let declared = declaration.and_then(|it| Some(it.field("class", text)?.text(text)));
    let mut classes = operands().filter_map(|it| it.class).chain(declared);
    let class = classes.find(|it| *it != "_");
    (class, operands().find_map(|it| it.low_level_type))
}
