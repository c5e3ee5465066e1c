//! Renames a virtual register, or renumbers a block, a stack slot or a jump table.

use passlens_syntax::Span;
use passlens_syntax::mir::{Declaration, Name, NameKind, Role, is_register_name};

use super::cursor::Cursor;
use super::register::RegisterOperand;
use crate::TextEdit;

/// LLVM's parser takes the number in `%const.N` for a position in the pool, whatever the ids are.
pub(super) fn is_renamable(name: Name) -> bool {
    name.kind.local_prefix().is_some() && name.kind != NameKind::Constant
}

/// The new name `typed` may have its prefix, with or without the `%`.
pub(super) fn rename(cursor: Cursor, typed: &str) -> Option<Result<Vec<TextEdit>, String>> {
    let name = cursor.name().filter(|it| is_renamable(*it))?;
    let prefix = name.kind.local_prefix()?;
    let typed = typed.trim();
    let typed = typed.strip_prefix('%').unwrap_or(typed);
    Some(edits(
        cursor,
        name,
        prefix,
        typed.strip_prefix(&prefix[1..]).unwrap_or(typed),
    ))
}

fn edits(cursor: Cursor, name: Name, prefix: &str, typed: &str) -> Result<Vec<TextEdit>, String> {
    let Cursor { function, text, .. } = cursor;
    let is_number = !typed.is_empty() && typed.bytes().all(|it| it.is_ascii_digit());
    let new = match typed.parse::<u32>() {
        // LLVM's hash tables reserve the largest numbers.
        Ok(number) if is_number && number <= i32::MAX as u32 => number.to_string(),
        _ if is_number => return Err(format!("{typed} is too large a number.")),
        _ if name.kind != NameKind::VirtualRegister => {
            return Err(format!(
                "{prefix}{} can only be given another number.",
                name.key(text)
            ));
        }
        _ if is_register_name(typed) => typed.to_owned(),
        _ if matches!(typed, "bb" | "ir" | "ir-block" | "subreg") => {
            return Err(format!(
                "%{typed} is reserved, since MIR uses it as a prefix."
            ));
        }
        _ => {
            return Err(
                "A virtual register is a number, or a name of letters, digits, `_`, `-` \
                        and `$` that does not start with a digit."
                    .into(),
            );
        }
    };
    if new == name.key(text) {
        return Ok(Vec::new());
    }
    if (function.names.iter()).any(|it| it.kind == name.kind && it.key(text) == new) {
        return Err(format!("{prefix}{new} is already used in this function."));
    }
    let replace = |it: Name| TextEdit::replace(it.id, &new);
    if is_number {
        return Ok(cursor.occurrences(name).map(replace).collect());
    }
    let uses = cursor
        .occurrences(name)
        .filter(|it| it.role != Role::Declaration);
    let uses = Vec::from_iter(uses);
    let cannot = |reason: String| {
        format!(
            "%{} can only be given another number, because {reason}.",
            name.key(text)
        )
    };
    if let Some(outside) = uses.iter().find(|it| !function.is_in_body(it.span)) {
        let mut properties = function.properties.iter();
        let property = properties.find(|it| it.span.contains(outside.span));
        let key = property.map_or("", |it| it.key.text(text));
        return Err(cannot(format!("LLVM reads no named register in `{key}:`")));
    }
    let mut edits = Vec::from_iter(uses.iter().copied().map(replace));
    if let Some(declaration) = function.declaration(name, text) {
        edits.extend(undeclare(cursor, declaration, &uses).map_err(cannot)?);
    }
    Ok(edits)
}

/// `registers:` can list only numbered registers, so this removes the entry of one that gets a
/// name, and writes its class where it is defined. The error is a clause.
fn undeclare(
    cursor: Cursor,
    declaration: &Declaration,
    uses: &[Name],
) -> Result<Vec<TextEdit>, String> {
    let Cursor { function, text, .. } = cursor;
    let is_movable =
        |it: &&(Span, Span)| matches!(it.0.text(text), "id" | "class") || it.1.is_empty();
    if let Some((key, _)) = declaration.fields.iter().find(|it| !is_movable(it)) {
        return Err(format!("a named register cannot have `{}`", key.text(text)));
    }
    let source = &cursor.file.source;
    let first = source.line_span(source.line(declaration.span.start));
    let last = source.line(declaration.span.end);
    if text[first.start as usize..declaration.span.start as usize].trim() != "-" {
        return Err("its entry in `registers:` does not start a line".into());
    }
    let mut edits = vec![TextEdit::delete(Span {
        start: first.start,
        end: source.line_span(last + 1).start,
    })];
    let definition = uses.iter().find(|it| it.role == Role::Definition);
    let &definition = definition
        .or(uses.first())
        .ok_or("no instruction uses it")?;
    let operand = RegisterOperand::of(function, definition, text);
    if let Some(class) = declaration
        .field("class", text)
        .filter(|_| operand.class.is_none())
    {
        edits.push(TextEdit::insert(
            operand.class_offset,
            format!(":{}", class.text(text)),
        ));
    }
    Ok(edits)
}
