//! Holds what is known about a position inside a machine function.

use passlens_protocol::TargetInfo;
use passlens_syntax::ir::NameTarget;
use passlens_syntax::mir::{MachineFunction, Name};

use super::ir_names;
use crate::{IrFile, Snapshot};

#[derive(Clone, Copy)]
pub(super) struct Cursor<'s> {
    pub file: &'s IrFile,
    pub text: &'s str,
    pub function: &'s MachineFunction,
    pub target: Option<&'s TargetInfo>,
    pub offset: u32,
}

impl<'s> Cursor<'s> {
    pub fn at(snapshot: &'s Snapshot, offset: u32) -> Option<Self> {
        let file = snapshot.ir()?;
        Some(Self {
            file,
            text: file.text(),
            function: snapshot.mir()?.function_at(offset)?,
            target: file.target.as_deref(),
            offset,
        })
    }

    pub fn name(self) -> Option<Name> {
        self.function.name_at(self.offset)
    }

    /// Returns what the name at the cursor refers to in the embedded IR.
    pub fn ir_target(self) -> Option<NameTarget<'s>> {
        ir_names::resolve(self.file, self.function, self.name()?)
    }

    pub fn occurrences(self, name: Name) -> impl Iterator<Item = Name> + 's {
        self.function.occurrences(name, self.text)
    }
}
