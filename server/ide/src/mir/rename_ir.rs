//! Renames a name of the embedded IR, both there and in the machine functions.

use passlens_syntax::ir::{self as syntax, Ident, NameTarget};
use passlens_syntax::mir::{NameKind, Role};

use super::cursor::Cursor;
use super::ir_names;
use crate::{IrFile, TextEdit, ir};

/// Returns where the IR has the name that is at the cursor in a machine function.
pub(super) fn offset_in_ir(cursor: Cursor) -> Option<u32> {
    Some(cursor.ir_target()?.occurrences().first()?.span().start)
}

/// `offset` is in the embedded IR.
pub(super) fn rename(
    file: &IrFile,
    offset: u32,
    typed: &str,
) -> Option<Result<Vec<TextEdit>, String>> {
    let name = file.tree.name_at(offset)?;
    let renamed = name.resolve()?;
    let typed = typed.trim();
    let new = Ident::bare(typed.strip_prefix(name.kind().sigil()).unwrap_or(typed));
    Some(
        ir::rename(&file.tree, offset, typed)?.and_then(|mut edits| {
            if !edits.is_empty() {
                refuse_taken_metadata(file, name.kind(), &new)?;
                ir::embedded::indent(file, &mut edits);
                edits.extend(edits_of_uses(file, renamed, &new.to_string())?);
            }
            Ok(edits)
        }),
    )
}

/// The nodes in `machineMetadataNodes:` share their numbers with those of the IR.
fn refuse_taken_metadata(file: &IrFile, kind: syntax::NameKind, new: &Ident) -> Result<(), String> {
    let functions = file.mir.iter().flat_map(|it| &it.functions);
    let mut names = functions.flat_map(|it| &it.names);
    let is_taken = kind == syntax::NameKind::Metadata
        && names.any(|it| {
            (it.kind, it.role) == (NameKind::Metadata, Role::Definition)
                && Ident::bare(it.id.text(file.text())) == *new
        });
    match is_taken {
        true => Err(format!("!{new} is already defined.")),
        false => Ok(()),
    }
}

fn edits_of_uses(file: &IrFile, renamed: NameTarget, new: &str) -> Result<Vec<TextEdit>, String> {
    let mut edits = Vec::new();
    for (function, name, target) in ir_names::all(file) {
        if target == renamed {
            if new.starts_with('"') && (name.is_bare() || !function.is_in_body(name.span)) {
                let line = file.source.line(name.span.start) + 1;
                return Err(format!(
                    "{new} needs quotes, which the name on line {line} cannot be given."
                ));
            }
            edits.push(TextEdit::replace(name.id, new));
        } else if let (NameTarget::Local(named), NameTarget::Local(local)) = (renamed, target)
            && named.ident().number().is_some()
            && named.function() == local.function()
            && named.index() < local.index()
            && !name.is_bare()
            && let Some(slot) = Ident::bare(name.id.text(file.text())).number()
        {
            // Naming a local leaves one unnamed local fewer before this one.
            edits.push(TextEdit::replace(name.id, (slot - 1).to_string()));
        }
    }
    Ok(edits)
}
