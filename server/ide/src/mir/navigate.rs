//! Finds the definition and the uses of a name in a machine function.

use passlens_syntax::Span;
use passlens_syntax::ir::NameTarget;
use passlens_syntax::mir::{Name, NameKind, Role};

use super::cursor::Cursor;
use super::ir_names;
use crate::{IrFile, Reference};

pub(super) fn definition(cursor: Cursor) -> Option<Span> {
    if let Some(target) = cursor.ir_target() {
        return Some(target.span());
    }
    let name = cursor.name()?;
    if matches!(name.kind, NameKind::PhysicalRegister | NameKind::Global) {
        return None;
    }
    let with_role = |role| cursor.occurrences(name).filter(move |it| it.role == role);
    let found = definition_in_block(cursor, name)
        .or_else(|| with_role(Role::Definition).next())
        .or_else(|| with_role(Role::Declaration).next());
    Some(found?.span)
}

/// After SSA form, a register may have several definitions. A use then means the last one before it.
fn definition_in_block(cursor: Cursor, name: Name) -> Option<Name> {
    if name.role == Role::Definition {
        return Some(name);
    }
    let earlier = Span {
        start: cursor.function.block_at(cursor.offset)?.span.start,
        end: cursor.function.instruction_at(cursor.offset)?.span.start,
    };
    let occurrences = cursor.occurrences(name);
    occurrences
        .filter(|it| it.role == Role::Definition && earlier.contains(it.span))
        .last()
}

pub(super) fn references(cursor: Cursor) -> Option<Vec<Reference>> {
    let Some(target) = cursor.ir_target() else {
        let reference = |it: Name| Reference {
            span: it.span,
            is_definition: it.role != Role::Use,
        };
        return Some(cursor.occurrences(cursor.name()?).map(reference).collect());
    };
    let in_ir = target.occurrences().into_iter().map(|it| Reference {
        span: it.span(),
        is_definition: it.is_definition(),
    });
    Some(in_ir.chain(uses_of(cursor.file, target)).collect())
}

/// Returns the uses in machine functions of the name at `offset` in the embedded IR.
pub(super) fn references_from_ir(file: &IrFile, offset: u32) -> Option<Vec<Reference>> {
    file.mir.as_ref()?;
    Some(uses_of(file, file.tree.name_at(offset)?.resolve()?).collect())
}

fn uses_of<'f>(file: &'f IrFile, target: NameTarget<'f>) -> impl Iterator<Item = Reference> + 'f {
    let uses = ir_names::all(file).filter(move |it| it.2 == target);
    uses.map(|(_, name, _)| Reference {
        span: name.span,
        is_definition: false,
    })
}
