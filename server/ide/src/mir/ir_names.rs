//! Links the names in machine functions, such as `@f` and `%ir.x`, to the embedded IR.

use passlens_syntax::ir::{self, Function, Ident, Local, Module, NameTarget};
use passlens_syntax::mir::{MachineFunction, Name, NameKind, Role};

use crate::IrFile;

pub(super) fn resolve<'f>(
    file: &'f IrFile,
    function: &MachineFunction,
    name: Name,
) -> Option<NameTarget<'f>> {
    let (module, text) = (&*file.tree, file.text());
    let ident = match (name.is_bare(), name.role) {
        (true, Role::Definition) => Ident::Named(function.name.as_bytes().into()),
        (true, _) => Ident::Named(name.id.text(text).as_bytes().into()),
        (false, _) => Ident::bare(name.id.text(text)),
    };
    let item = |kind| module.lookup(kind, &ident).map(NameTarget::Item);
    match name.kind {
        NameKind::Global => item(ir::NameKind::Global),
        NameKind::Metadata => item(ir::NameKind::Metadata),
        NameKind::IrType => item(ir::NameKind::Type),
        NameKind::IrValue | NameKind::IrBlock => {
            let owner = match addressed_function(function, name, text) {
                Some(global) => module.function_named(global.span.text(text))?,
                None => ir_function(module, function)?,
            };
            let local = match ident.number() {
                Some(slot) => unnamed(owner).nth(slot as usize)?,
                None => owner.local(&ident)?,
            };
            Some(NameTarget::Local(local))
        }
        _ => None,
    }
}

/// Returns each name in a machine function that refers to the IR, with its function and its target.
pub(super) fn all(file: &IrFile) -> impl Iterator<Item = (&MachineFunction, Name, NameTarget<'_>)> {
    let functions = file.mir.iter().flat_map(|it| &it.functions);
    functions.flat_map(move |function| {
        let names = function.names.iter();
        names.filter_map(move |&it| Some((function, it, resolve(file, function, it)?)))
    })
}

pub(super) fn ir_function<'m>(
    module: &'m Module,
    function: &MachineFunction,
) -> Option<Function<'m>> {
    let ident = Ident::Named(function.name.as_bytes().into());
    module.lookup(ir::NameKind::Global, &ident)?.definition()
}

/// MIR refers to an unnamed local by its position in this sequence, even if the IR skips numbers.
pub(super) fn unnamed(function: Function<'_>) -> impl Iterator<Item = Local<'_>> {
    function.locals().filter(|it| it.ident().number().is_some())
}

/// Returns the `@f` of `blockaddress(@f, %ir-block.x)`, if `block` is in such an operand.
fn addressed_function(function: &MachineFunction, block: Name, text: &str) -> Option<Name> {
    let index = function.names.partition_point(|it| it.span < block.span);
    let global = function.names[index.checked_sub(1)?];
    let before = text[..global.span.start as usize].trim_end();
    (block.kind == NameKind::IrBlock && before.ends_with("blockaddress(")).then_some(global)
}
