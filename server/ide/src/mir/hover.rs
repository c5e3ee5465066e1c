//! Builds the hover for a name or an opcode in a machine function.

use passlens_syntax::ir::NameTarget;
use passlens_syntax::mir::{Name, NameKind, Role};

use super::cursor::Cursor;
use super::{register, target_hover};
use crate::wording::{counted, cut_to};
use crate::{Hover, Markdown, ir};

const MAX_DEFINITIONS: usize = 5;
const MAX_CHARACTERS: usize = 600;

pub(super) fn hover(cursor: Cursor) -> Option<Hover> {
    let Some(name) = cursor.name() else {
        let span = cursor.function.instruction_at(cursor.offset)?.opcode;
        let target = cursor.target.filter(|_| span.touches(cursor.offset))?;
        let content = target_hover::opcode(target, span.text(cursor.text))?;
        return Some(Hover { span, content });
    };
    let id = name.id.text(cursor.text);
    let content = match name.kind {
        NameKind::VirtualRegister => virtual_register(cursor, name),
        NameKind::PhysicalRegister => target_hover::register(cursor.target?, id)?,
        NameKind::RegisterClass => target_hover::class_or_bank(cursor.target?, id)?,
        NameKind::SubregisterIndex => target_hover::subregister_index(cursor.target?, id)?,
        NameKind::StackSlot
        | NameKind::FixedStackSlot
        | NameKind::Constant
        | NameKind::JumpTable => declaration(cursor, name)?,
        _ => ir_definition(cursor)?,
    };
    let span = name.span;
    Some(Hover { span, content })
}

fn virtual_register(cursor: Cursor, name: Name) -> Markdown {
    let Cursor { function, text, .. } = cursor;
    let with_role = |role| cursor.occurrences(name).filter(move |it| it.role == role);
    let definitions =
        with_role(Role::Definition).filter_map(|it| function.instruction_at(it.span.start));
    let mut definitions = Vec::from_iter(definitions);
    definitions.dedup();
    let mut content = Markdown::new();
    if !definitions.is_empty() {
        let shown = definitions.iter().take(MAX_DEFINITIONS);
        let lines = Vec::from_iter(shown.map(|it| cut_to(it.span.text(text), MAX_CHARACTERS)));
        content.code_block("llvm-mir", &lines.join("\n"));
    }
    content.text("Virtual register");
    let (class, low_level_type) = register::class_and_type(cursor, name);
    if let Some(low_level_type) = low_level_type {
        content.text(" of type ").code(low_level_type);
    }
    if let Some(class) = class {
        let known = cursor.target.and_then(|it| it.class(class));
        let is_bank = known.is_none() && cursor.target.is_some_and(|it| it.bank(class).is_some());
        let noun = match known {
            Some(_) => "class ",
            None if is_bank => "bank ",
            None => "",
        };
        content.text(&format!(" in {noun}")).code(class);
        if let Some(known) = known {
            content.text(&format!(" ({})", counted(known.bits as usize, "bit")));
        }
    }
    let uses = with_role(Role::Use).filter(|it| function.is_in_body(it.span));
    content.text(&format!(
        ", with {} and {}.",
        counted(definitions.len(), "definition"),
        counted(uses.count(), "use")
    ));
    content
}

/// Shows the YAML entry, since the size of a slot or the value of a constant is written only there.
fn declaration(cursor: Cursor, name: Name) -> Option<Markdown> {
    let entry = cursor.function.declaration(name, cursor.text)?;
    let lines = Vec::from_iter(entry.span.text(cursor.text).lines().map(str::trim));
    let mut content = Markdown::new();
    content.code_block("yaml", &cut_to(&lines.join("\n"), MAX_CHARACTERS));
    Some(content)
}

fn ir_definition(cursor: Cursor) -> Option<Markdown> {
    let definition = match cursor.ir_target()? {
        NameTarget::Item(item) => ir::excerpt(item),
        NameTarget::Local(local) => ir::definition_text(local)?,
    };
    let mut content = Markdown::new();
    content.code_block("llvm", &definition);
    Some(content)
}
