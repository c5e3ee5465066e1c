//! Locates in IR text the functions, blocks, instructions and metadata that the worker reports.

use passlens_protocol::{IrEntity, IrEntityKind, IrPosition};
use passlens_syntax::Span;
use passlens_syntax::ir::{
    Block, Function, Ident, Instruction, Item, ItemKind, Local, LocalKind, Module, NameKind,
    TokenKind, tokens,
};

/// The version of the IR in which a value is looked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IrVersion {
    /// The module as the user wrote it.
    Input,
    /// The IR just before the pass run that caused the problem.
    Before,
    /// The IR just after that pass run.
    After,
}

/// Returns the token that represents a place in the input: a name, a label or an opcode.
pub fn place_span(module: &Module, place: IrPosition) -> Option<Span> {
    Some(Entity::at(module.function(place.function)?, place)?.head())
}

/// Returns the innermost function, block or instruction around `offset`.
pub fn place_at(module: &Module, offset: u32) -> Option<IrPosition> {
    let function = module.function_at(offset)?;
    let statement = function.statement_at(offset);
    Some(IrPosition {
        function: function.position(),
        block: function.block_at(offset).map(Block::index),
        instruction: statement.and_then(Instruction::position),
    })
}

/// The part of the text that corresponds to a value which the worker reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Entity<'m> {
    Item(Item<'m>),
    Argument(Local<'m>),
    Block(Block<'m>),
    Instruction(Instruction<'m>),
}

impl<'m> Entity<'m> {
    pub fn of(module: &'m Module, value: &IrEntity, version: IrVersion) -> Option<Self> {
        let place = match version {
            IrVersion::Input => value.origin,
            IrVersion::Before => value.before,
            IrVersion::After => value.now,
        };
        let named = || module.function_named(value.function.as_ref()?);
        let placed = || module.function(place?.function);
        let function = || match version {
            IrVersion::Input => placed().or_else(named),
            _ => named(),
        };
        match value.kind {
            IrEntityKind::Instruction | IrEntityKind::Block => {
                let (function, place) = (function()?, place?);
                let entity = Self::at(function, place);
                let shifted = version == IrVersion::Input
                    && !entity.is_some_and(|it| it.has_opcode_of(value));
                let renamed = shifted.then(|| Self::nearest(function, place, value));
                renamed.flatten().or(entity)
            }
            IrEntityKind::Argument => {
                let local = function()?.local(&Ident::parse(&value.name))?;
                (local.kind() == LocalKind::Argument).then_some(Self::Argument(local))
            }
            IrEntityKind::Global => {
                let defined = placed().filter(|_| version == IrVersion::Input);
                let named = || module.lookup(NameKind::Global, &Ident::parse(&value.name));
                defined.map(Function::item).or_else(named).map(Self::Item)
            }
            IrEntityKind::Metadata => match value.written_number {
                Some(number) => module.lookup(NameKind::Metadata, &Ident::Number(number)),
                None => find_metadata(module, &value.text),
            }
            .map(Self::Item),
            IrEntityKind::DebugRecord => {
                let next = Self::at(function()?, place?)?.instruction()?;
                debug_record_before(module, next, value).map(Self::Instruction)
            }
            IrEntityKind::MachineInstruction | IrEntityKind::MachineBlock => None,
            IrEntityKind::Other => find_debug_record(named()?, &value.text).map(Self::Instruction),
        }
    }

    pub fn of_local(local: Local<'m>) -> Self {
        let instruction = local.instruction().map(Self::Instruction);
        (instruction.or(local.block().map(Self::Block))).unwrap_or(Self::Argument(local))
    }

    pub fn head(self) -> Span {
        match self {
            Self::Item(item) => item.name().map_or(item.span(), |name| name.span()),
            Self::Argument(local) if local.is_implicit() => self.span(),
            Self::Argument(local) => local.span(),
            Self::Block(block) => block.head(),
            Self::Instruction(instruction) => instruction.head(),
        }
    }

    /// For a function, the span covers only the header.
    pub fn span(self) -> Span {
        match self {
            Self::Item(item) => item.function().map_or(item.span(), Function::header),
            Self::Argument(local) => {
                let parameter = local.function().parameters().nth(local.index() as usize);
                parameter.unwrap_or(local.span())
            }
            Self::Block(block) => block.head(),
            Self::Instruction(instruction) => instruction.span(),
        }
    }

    pub fn local(self) -> Option<Local<'m>> {
        match self {
            Self::Item(_) => None,
            Self::Argument(local) => Some(local),
            Self::Block(block) => Some(block.local()),
            Self::Instruction(instruction) => instruction.result(),
        }
    }

    pub fn instruction(self) -> Option<Instruction<'m>> {
        match self {
            Self::Instruction(instruction) => Some(instruction),
            _ => None,
        }
    }

    fn at(function: Function<'m>, place: IrPosition) -> Option<Self> {
        let Some(block) = place.block else {
            return Some(Self::Item(function.item()));
        };
        let block = function.nth_block(block)?;
        match place.instruction {
            Some(index) => block
                .instructions()
                .nth(index as usize)
                .map(Self::Instruction),
            None => Some(Self::Block(block)),
        }
    }

    /// Opcodes are compared instead of names, since passes rename values.
    fn has_opcode_of(self, value: &IrEntity) -> bool {
        let printed = || normalized_tokens(&value.text).take(4);
        (self.instruction()).is_none_or(|it| printed().any(|word| word == it.opcode()))
    }

    /// Positions in a block shift when LLVM upgrades an old intrinsic to several instructions. This
    /// finds the instruction with the value's name, or else the nearest one with its opcode.
    fn nearest(function: Function<'m>, place: IrPosition, value: &IrEntity) -> Option<Self> {
        let ident = Ident::parse(&value.name);
        let is_named = |it: &Instruction<'_>| it.result().is_some_and(|it| it.ident() == ident);
        let instructions = function
            .nth_block(place.block?)?
            .instructions()
            .zip(0_u32..);
        let fitting = instructions.filter(|(it, _)| Self::Instruction(*it).has_opcode_of(value));
        let wanted = place.instruction?;
        let best = fitting.min_by_key(|(it, index)| (!is_named(it), index.abs_diff(wanted)))?;
        Some(Self::Instruction(best.0))
    }
}

/// LLVM renumbers metadata, so a node is found by its contents. A tuple must match exactly. For
/// debug info the node with the most equal fields wins, since LLVM reorders fields and omits
/// defaults.
fn find_metadata<'m>(module: &'m Module, printed: &str) -> Option<Item<'m>> {
    let (name, node) = printed.trim_end().split_once(" = ")?;
    let same_name = module.lookup(NameKind::Metadata, &Ident::parse(name));
    if Ident::parse(name).number().is_none() {
        return same_name;
    }
    let wanted: Vec<_> = normalized_tokens(node).collect();
    let opening = wanted.iter().position(|word| matches!(*word, "(" | "{"))?;
    let similarity = |item: Item<'m>| {
        let found = || normalized_tokens(item.text()).skip(2);
        found()
            .take(opening + 1)
            .eq(wanted[..=opening].iter().copied())
            .then_some(())?;
        let found: Vec<_> = found().collect();
        let own = fields(&found);
        let shared = fields(&wanted).iter().filter(|it| own.contains(it)).count();
        let is_equal = found == wanted;
        let rank = (
            is_equal,
            shared,
            item.text().ends_with(node),
            Some(item) == same_name,
        );
        (is_equal || shared > 0).then_some((rank, item))
    };
    let nodes = module
        .items()
        .filter(|item| item.kind() == ItemKind::Metadata);
    let mut alike: Vec<_> = nodes.filter_map(similarity).collect();
    alike.sort_by_key(|(rank, _)| std::cmp::Reverse(*rank));
    match alike[..] {
        [(best, _), (next, _), ..] if best == next => None,
        _ => alike.first().map(|(_, item)| *item),
    }
}

/// Splits a node into its `name: value` fields.
fn fields<'w>(words: &'w [&'w str]) -> Vec<&'w [&'w str]> {
    let parts = words.split(|word| matches!(*word, "," | "(" | ")"));
    Vec::from_iter(parts.filter(|part| part.first().is_some_and(|it| it.ends_with(':'))))
}

/// Finds a debug record among those before `next`. An earlier pass may have deleted some, so the
/// variable's name must match as well as the position.
fn debug_record_before<'m>(
    module: &'m Module,
    next: Instruction<'m>,
    value: &IrEntity,
) -> Option<Instruction<'m>> {
    let earlier = next.function().statements().take_while(|it| *it != next);
    let earlier = Vec::from_iter(earlier);
    let records = earlier.rsplit(|it| it.position().is_some()).next()?;
    let field = format!("\"{}\"", value.name);
    let is_about_it = |record: &&Instruction<'m>| {
        let numbers = tokens(module.text(), record.span());
        let mut nodes = numbers
            .filter(|it| it.kind == TokenKind::Metadata)
            .filter_map(|it| {
                module.lookup(NameKind::Metadata, &Ident::parse(it.text(module.text())))
            });
        value.name.is_empty() || nodes.any(|it| it.text().contains(&field))
    };
    let candidates = records.get(value.record as usize).into_iter();
    candidates.chain(records).find(is_about_it).copied()
}

fn find_debug_record<'m>(function: Function<'m>, printed: &str) -> Option<Instruction<'m>> {
    let mut alike = (function.statements())
        .filter(|it| normalized_tokens(it.text()).eq(normalized_tokens(printed)));
    alike.next().filter(|_| alike.next().is_none())
}

/// Yields the tokens of `text`, with every metadata number replaced by `!`.
fn normalized_tokens(text: &str) -> impl Iterator<Item = &str> {
    let tokens = tokens(text, Span::new(0, text.len())).code();
    tokens.map(|token| match token.kind {
        TokenKind::Metadata => "!",
        _ => token.text(text),
    })
}
