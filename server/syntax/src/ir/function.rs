//! Reads a function and its blocks, instructions and local values.

use super::data::{BlockData, FunctionData, LocalData, NONE, StatementData};
use super::{
    Block, Function, Ident, Instruction, Item, Local, LocalKind, Name, NameKind, StatementKind,
    Token, tokens,
};
use crate::Span;

impl<'m> Function<'m> {
    pub fn item(self) -> Item<'m> {
        self.item
    }

    pub fn span(self) -> Span {
        self.item.span()
    }

    /// Returns the function's index among the module's definitions.
    pub fn position(self) -> u32 {
        self.item.module().position_of(self.item)
    }

    /// Returns the name as written, with its `@`, or "" if the function has none.
    pub fn name(self) -> &'m str {
        self.item.name().map_or("", Name::text)
    }

    /// Returns the span of the name, or of the header if there is no name.
    pub fn name_span(self) -> Span {
        self.item.name().map_or(self.header(), Name::span)
    }

    /// Returns the span of everything before the body's opening brace.
    pub fn header(self) -> Span {
        self.item
            .absolute(Span::new(0, self.data().header_len as usize))
    }

    /// The span includes the braces.
    pub fn body(self) -> Option<Span> {
        Some(self.item.absolute(self.data().body?))
    }

    /// Each span covers a parameter's type, attributes and name. `...` is not a parameter.
    pub fn parameters(self) -> impl ExactSizeIterator<Item = Span> + use<'m> {
        let spans = self.data().parameters.iter();
        spans.map(move |&span| self.item.absolute(span))
    }

    pub fn locals(self) -> impl ExactSizeIterator<Item = Local<'m>> + Clone {
        (0..self.data().locals.len() as u32).map(move |index| Local::new(self, index))
    }

    pub fn local(self, ident: &Ident<'_>) -> Option<Local<'m>> {
        self.locals().find(|local| local.ident() == *ident)
    }

    pub fn blocks(self) -> impl DoubleEndedIterator<Item = Block<'m>> + ExactSizeIterator + Clone {
        (0..self.data().blocks.len() as u32).map(move |index| self.block_view(index))
    }

    pub fn nth_block(self, index: u32) -> Option<Block<'m>> {
        ((index as usize) < self.data().blocks.len()).then(|| self.block_view(index))
    }

    pub fn block(self, ident: &Ident<'_>) -> Option<Block<'m>> {
        self.blocks().find(|block| block.local().ident() == *ident)
    }

    /// Returns the last block that starts at or before `offset`.
    pub fn block_at(self, offset: u32) -> Option<Block<'m>> {
        let starts_by = |block: &BlockData| self.item.absolute(block.span).start <= offset;
        let after = self.data().blocks.partition_point(starts_by) as u32;
        Some(self.block_view(after.checked_sub(1)?))
    }

    /// The statements include debug records.
    pub fn statements(self) -> impl DoubleEndedIterator<Item = Instruction<'m>> + Clone {
        (0..self.data().statements.len() as u32).map(move |index| self.statement_view(index))
    }

    /// Returns the last statement that starts at or before `offset`.
    pub fn statement_before(self, offset: u32) -> Option<Instruction<'m>> {
        let starts_by = |it: &StatementData| self.item.absolute(it.span).start <= offset;
        let after = self.data().statements.partition_point(starts_by) as u32;
        Some(self.statement_view(after.checked_sub(1)?))
    }

    pub fn statement_at(self, offset: u32) -> Option<Instruction<'m>> {
        self.statement_before(offset)
            .filter(|it| it.span().touches(offset))
    }

    pub(super) fn new(item: Item<'m>) -> Self {
        Self { item }
    }

    fn block_view(self, index: u32) -> Block<'m> {
        let function = self;
        Block { function, index }
    }

    fn statement_view(self, index: u32) -> Instruction<'m> {
        let function = self;
        Instruction { function, index }
    }

    fn data(self) -> &'m FunctionData {
        let data = self.item.data().function.as_deref();
        data.expect("only a function's item is viewed as a function")
    }
}

impl<'m> Block<'m> {
    pub fn function(self) -> Function<'m> {
        self.function
    }

    pub fn index(self) -> u32 {
        self.index
    }

    pub fn span(self) -> Span {
        self.function.item.absolute(self.data().span)
    }

    pub fn local(self) -> Local<'m> {
        Local::new(self.function, self.data().local)
    }

    /// Returns the span of the label or, without one, the first instruction's `head`.
    pub fn head(self) -> Span {
        match self.statements().next() {
            Some(first) if self.local().is_implicit() => first.head(),
            _ => self.local().span(),
        }
    }

    /// The statements include debug records.
    pub fn statements(self) -> impl DoubleEndedIterator<Item = Instruction<'m>> + Clone {
        let function = self.function.data();
        let next = function.blocks.get(self.index as usize + 1);
        let end = next.map_or(function.statements.len() as u32, |next| {
            next.first_statement
        });
        (self.data().first_statement..end).map(move |index| self.function.statement_view(index))
    }

    /// Returns the statements that are instructions, except calls of `llvm.dbg.*`.
    pub fn instructions(self) -> impl DoubleEndedIterator<Item = Instruction<'m>> + Clone {
        self.statements().filter(|it| it.is_counted())
    }

    pub fn terminator(self) -> Option<Instruction<'m>> {
        let last = self.instructions().next_back();
        last.filter(|last| last.kind() == StatementKind::Terminator)
    }

    /// A successor is listed once for each edge to it.
    pub fn successors(self) -> impl Iterator<Item = Block<'m>> {
        let names = self
            .terminator()
            .into_iter()
            .flat_map(Instruction::operands);
        names
            .filter(|name| name.kind() == NameKind::Label)
            .filter_map(|name| name.local()?.block())
    }

    fn data(self) -> &'m BlockData {
        &self.function.data().blocks[self.index as usize]
    }
}

impl<'m> Instruction<'m> {
    pub fn function(self) -> Function<'m> {
        self.function
    }

    pub fn block(self) -> Option<Block<'m>> {
        self.function.block_at(self.span().start)
    }

    /// Returns the index among the block's [`instructions`](Block::instructions).
    pub fn position(self) -> Option<u32> {
        let position = self.block()?.instructions().position(|it| it == self)?;
        Some(position as u32)
    }

    pub fn kind(self) -> StatementKind {
        self.data().kind
    }

    pub fn span(self) -> Span {
        self.function.item.absolute(self.data().span)
    }

    pub fn text(self) -> &'m str {
        self.span().text(self.source())
    }

    /// Comments and white space are left out.
    pub fn tokens(self) -> impl Iterator<Item = Token> + Clone + use<'m> {
        tokens(self.source(), self.span()).code()
    }

    pub fn opcode(self) -> &'m str {
        self.opcode_span().text(self.source())
    }

    pub fn opcode_span(self) -> Span {
        self.function.item.absolute(self.data().opcode)
    }

    pub fn result(self) -> Option<Local<'m>> {
        let index = self.data().result;
        (index != NONE).then(|| Local::new(self.function, index))
    }

    /// Returns the span of the result's name or, without one, of the opcode.
    pub fn head(self) -> Span {
        let named = self.result().filter(|result| !result.is_implicit());
        named.map_or(self.opcode_span(), Local::span)
    }

    /// Returns all names that the instruction uses, including types and metadata.
    pub fn operands(self) -> impl DoubleEndedIterator<Item = Name<'m>> + Clone {
        let span = self.span();
        let names = self.function.item.names_in(span);
        names.filter(move |name| !name.is_definition() && span.contains(name.span()))
    }

    fn is_counted(self) -> bool {
        matches!(
            self.kind(),
            StatementKind::Instruction | StatementKind::Terminator
        )
    }

    fn source(self) -> &'m str {
        self.function.item.module().text()
    }

    fn data(self) -> &'m StatementData {
        &self.function.data().statements[self.index as usize]
    }
}

impl<'m> Local<'m> {
    pub fn function(self) -> Function<'m> {
        self.function
    }

    /// Returns the index among the function's locals. For an argument, that is its argument number.
    pub fn index(self) -> u32 {
        self.index
    }

    pub fn kind(self) -> LocalKind {
        self.data().kind
    }

    /// Returns the span of the defining name, which is empty for an implicit number.
    pub fn span(self) -> Span {
        self.function.item.absolute(self.data().span)
    }

    pub fn is_implicit(self) -> bool {
        self.data().span.is_empty()
    }

    pub fn ident(self) -> Ident<'m> {
        let spelling = self.span().text(self.function.item.module().text());
        match self.data().number {
            NONE if self.kind() == LocalKind::Block => Ident::bare(spelling),
            NONE => Ident::parse(spelling),
            number => Ident::Number(number),
        }
    }

    /// Spells the local as an operand: `%x`, `%7`.
    pub fn operand(self) -> String {
        format!("%{}", self.ident())
    }

    pub fn block(self) -> Option<Block<'m>> {
        (self.kind() == LocalKind::Block).then(|| self.function.block_view(self.data().owner))
    }

    pub fn instruction(self) -> Option<Instruction<'m>> {
        (self.kind() == LocalKind::Result).then(|| self.function.statement_view(self.data().owner))
    }

    /// Returns the local's uses, and its definition unless that is implicit.
    pub fn occurrences(self) -> impl Iterator<Item = Name<'m>> {
        self.function
            .item
            .names()
            .filter(move |name| name.local() == Some(self))
    }

    pub(super) fn new(function: Function<'m>, index: u32) -> Self {
        Self { function, index }
    }

    fn data(self) -> &'m LocalData {
        &self.function.data().locals[self.index as usize]
    }
}
