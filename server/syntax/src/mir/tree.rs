//! Defines the parts of a machine function, and finds them by offset or by name.

use crate::Span;

/// The YAML document of one machine function.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MachineFunction {
    /// The value of `name:`, without quotes and without `@`. It is empty if there is none.
    pub name: String,
    pub name_span: Span,
    /// The whole document, including its `---` and `...`, but not the last line break.
    pub span: Span,
    /// The lines below `body: |`.
    pub body: Option<Span>,
    pub properties: Vec<Property>,
    pub declarations: Vec<Declaration>,
    /// The blocks in the order of the text, which is LLVM's layout order.
    pub blocks: Vec<MachineBlock>,
    /// Every occurrence of a name in the document, in the order of the text.
    pub names: Vec<Name>,
}

/// A top-level key of a function's document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Property {
    pub key: Span,
    /// The key and its value.
    pub span: Span,
}

/// An entry of `registers:`, `stack:`, `fixedStack:`, `constants:` or `jumpTable:`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    /// The value of the field `id`, which is also one of the function's names.
    pub id: Span,
    /// The entry, without the dash before it.
    pub span: Span,
    /// The key and the unquoted value of each field.
    pub fields: Vec<(Span, Span)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MachineBlock {
    /// The `N` of `bb.N`, which need not be the block's position.
    pub number: u32,
    /// The label, such as `bb.1.loop`, without its attributes and its colon.
    pub label: Span,
    /// From the label to the end of the last line that is neither blank nor a comment.
    pub span: Span,
    /// The instructions of a bundle count singly, as in `MachineBasicBlock::instrs`.
    pub instructions: Vec<MachineInstruction>,
    /// The numbers in the `successors:` lines. Without such a line, they are those of the blocks
    /// that the instructions other than phis name, and LLVM may add the next block to them.
    pub successors: Vec<u32>,
    pub lists_successors: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MachineInstruction {
    /// The span excludes a trailing comment, and the brace that opens a bundle.
    pub span: Span,
    /// This is empty, and at the end of `span`, if the opcode is not written yet.
    pub opcode: Span,
    /// Whether the instruction is between the braces of a bundle.
    pub is_bundled: bool,
}

/// One occurrence of a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name {
    pub kind: NameKind,
    pub role: Role,
    /// The name with its prefix, such as `%bb.1`. In `%bb.1.loop`, `loop` is a name of its own.
    pub span: Span,
    /// The part after the prefix, such as the `1` of `%bb.1`, including any quotes.
    pub id: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NameKind {
    /// `%0` or `%sum`.
    VirtualRegister,
    /// `$eax`.
    PhysicalRegister,
    /// The register class or bank in `%0:gr32` or `class: gr32`.
    RegisterClass,
    /// The index in `%0.sub_8bit` or `%subreg.sub_8bit`.
    SubregisterIndex,
    /// `%bb.0`, or the label `bb.0`.
    Block,
    /// `%stack.0`.
    StackSlot,
    /// `%fixed-stack.0`.
    FixedStackSlot,
    /// `%const.0`.
    Constant,
    /// `%jump-table.0`.
    JumpTable,
    /// `@f`, or the value of a function's `name:`.
    Global,
    /// `%ir.x`, or the name of the alloca in `%stack.0.x` or in an entry of `stack:`.
    IrValue,
    /// `%ir-block.x`, or the name in `%bb.0.x`.
    IrBlock,
    /// `%struct.s`, in a constant or in IR between backticks.
    IrType,
    /// `!0`.
    Metadata,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Use,
    /// A register that an instruction writes, a block's label, a function's `name:`, or a node
    /// of `machineMetadataNodes:`.
    Definition,
    /// The `id` of a [`Declaration`].
    Declaration,
}

impl MachineFunction {
    pub fn instructions(&self) -> impl Iterator<Item = &MachineInstruction> {
        self.blocks.iter().flat_map(|it| &it.instructions)
    }

    pub fn block(&self, number: u32) -> Option<&MachineBlock> {
        self.blocks.iter().find(|it| it.number == number)
    }

    pub fn block_at(&self, offset: u32) -> Option<&MachineBlock> {
        last_touching(&self.blocks, offset, |it| it.span)
    }

    pub fn instruction_at(&self, offset: u32) -> Option<&MachineInstruction> {
        last_touching(&self.block_at(offset)?.instructions, offset, |it| it.span)
    }

    pub fn name_at(&self, offset: u32) -> Option<Name> {
        last_touching(&self.names, offset, |it| it.span).copied()
    }

    /// Returns the names that start inside `span`.
    pub fn names_in(&self, span: Span) -> &[Name] {
        let index = |offset| self.names.partition_point(|it| it.span.start < offset);
        &self.names[index(span.start)..index(span.end)]
    }

    /// Returns the names of this function that are of the same kind as `name` and have its id.
    pub fn occurrences<'a>(&'a self, name: Name, text: &'a str) -> impl Iterator<Item = Name> + 'a {
        let names = self.names.iter().copied();
        names.filter(move |it| it.kind == name.kind && it.key(text) == name.key(text))
    }

    /// Returns the entry that declares `name`.
    pub fn declaration(&self, name: Name, text: &str) -> Option<&Declaration> {
        let mut occurrences = self.occurrences(name, text);
        let declared = occurrences.find(|it| it.role == Role::Declaration)?;
        self.declarations.iter().find(|it| it.id == declared.id)
    }

    pub fn is_in_body(&self, span: Span) -> bool {
        self.body.is_some_and(|it| it.contains(span))
    }
}

impl Declaration {
    /// Returns the value of a field.
    pub fn field(&self, key: &str, text: &str) -> Option<Span> {
        let mut fields = self.fields.iter();
        fields.find(|it| it.0.text(text) == key).map(|it| it.1)
    }
}

impl NameKind {
    /// Returns the prefix of a use, for the kinds that a machine function defines for itself.
    pub fn local_prefix(self) -> Option<&'static str> {
        match self {
            NameKind::VirtualRegister => Some("%"),
            NameKind::Block => Some("%bb."),
            NameKind::StackSlot => Some("%stack."),
            NameKind::FixedStackSlot => Some("%fixed-stack."),
            NameKind::Constant => Some("%const."),
            NameKind::JumpTable => Some("%jump-table."),
            _ => None,
        }
    }
}

impl Name {
    /// Returns the id, which for a number has no leading zeros.
    pub fn key(self, text: &str) -> &str {
        let id = self.id.text(text);
        match id.len() > 1 && id.bytes().all(|it| it.is_ascii_digit()) {
            true => {
                &id[id
                    .bytes()
                    .take(id.len() - 1)
                    .take_while(|&it| it == b'0')
                    .count()..]
            }
            false => id,
        }
    }

    /// Returns whether the name is written without a prefix such as `%ir.` or `@`.
    pub fn is_bare(self) -> bool {
        self.span == self.id
    }

    pub(super) fn bare(kind: NameKind, role: Role, span: Span) -> Name {
        Name {
            kind,
            role,
            span,
            id: span,
        }
    }
}

/// Returns the last of `items`, which are in the order of the text, that a cursor at `offset` is on.
pub(super) fn last_touching<T>(items: &[T], offset: u32, span: impl Fn(&T) -> Span) -> Option<&T> {
    let started = items.partition_point(|it| span(it).start <= offset);
    items[..started]
        .last()
        .filter(|it| span(it).touches(offset))
}
