//! Describes the opcodes and registers of one target. All names are spelt as in MIR.

use serde::{Deserialize, Serialize};

/// The fields are the values of `llc`'s `-mtriple`, `-march` and `-mcpu`. An empty one means the
/// default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct TargetRequest {
    pub triple: String,
    pub arch: String,
    /// On some targets, the CPU decides the register classes of operands.
    pub cpu: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct TargetInfo {
    /// Each opcode has a name and an index into `descriptions`, which many opcodes share.
    pub opcodes: Vec<(String, usize)>,
    pub descriptions: Vec<InstrDesc>,
    /// A register's number is its index here. The first is `noreg`.
    pub registers: Vec<PhysicalRegister>,
    pub classes: Vec<RegisterClass>,
    /// A target without GlobalISel has no banks.
    pub banks: Vec<RegisterBank>,
    pub subregister_indices: Vec<SubregisterIndex>,
}

/// The facts in an opcode's `MCInstrDesc`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct InstrDesc {
    pub operands: Vec<OperandInfo>,
    /// This many of the first operands are results.
    pub defs: usize,
    pub is_variadic: bool,
    pub implicit_defs: Vec<u32>,
    pub implicit_uses: Vec<u32>,
    /// The flags that are set, by their names in TableGen: `mayLoad`, `isTerminator`.
    pub flags: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct OperandInfo {
    pub kind: OperandKind,
    /// This is an index into [`TargetInfo::classes`].
    pub class: Option<u32>,
    /// The operand must get the same register as the operand with this index.
    pub tied_to: Option<u32>,
    pub is_early_clobber: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OperandKind {
    Register,
    Immediate,
    /// The operand is one part of an address.
    Memory,
    PcRelative,
    Predicate,
    /// The operand of a generic opcode has this type index.
    Generic(u32),
    /// The kind is unknown, or one of the target's own.
    #[default]
    Other,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct PhysicalRegister {
    /// The name has no `$`.
    pub name: String,
    pub subregisters: Vec<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct RegisterClass {
    pub name: String,
    /// The size of each register.
    pub bits: u32,
    pub is_allocatable: bool,
    pub members: Vec<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct RegisterBank {
    pub name: String,
    /// These are the indices of the classes that the bank covers.
    pub classes: Vec<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct SubregisterIndex {
    pub name: String,
    /// This is `None` if the target does not state the size.
    pub bits: Option<u32>,
    /// The first bit is `None` if it varies, or if the bits are not contiguous.
    pub offset: Option<u32>,
}

impl TargetInfo {
    pub fn opcode(&self, name: &str) -> Option<&InstrDesc> {
        let (_, index) = self.opcodes.iter().find(|it| it.0 == name)?;
        self.descriptions.get(*index)
    }

    pub fn class(&self, name: &str) -> Option<&RegisterClass> {
        self.classes.iter().find(|it| it.name == name)
    }

    pub fn bank(&self, name: &str) -> Option<&RegisterBank> {
        self.banks.iter().find(|it| it.name == name)
    }
}
