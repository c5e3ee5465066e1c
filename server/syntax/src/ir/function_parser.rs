//! Parses a function's header, blocks and statements, and numbers its unnamed values as LLVM does.

use super::data::{
    BlockData, FunctionData, LocalData, LocalKind, NONE, NameKind, StatementData, StatementKind,
    SyntaxError,
};
use super::ident::Ident;
use super::lexer::TokenKind;
use super::opcode::{OperandLayout, is_tail_marker, is_terminator};
use super::parser::Parser;
use crate::Span;

impl Parser<'_> {
    pub(super) fn function(&mut self, has_body: bool) -> FunctionData {
        self.function.next_number = 0;
        self.header(has_body);
        let header_len = self.consumed_len();
        let body = if has_body { self.body() } else { None };
        self.resolve_locals();
        let function = &mut self.function;
        FunctionData {
            header_len,
            body,
            parameters: function.parameters.drain(..).collect(),
            locals: function.locals.drain(..).collect(),
            blocks: function.blocks.drain(..).collect(),
            statements: function.statements.drain(..).collect(),
        }
    }

    fn header(&mut self, has_body: bool) {
        self.advance();
        let mut named = false;
        // The type and the value after `prefix` may both be in braces.
        let mut operands_due = 0_u8;
        while !self.at_header_end(has_body) {
            if self.operands.depth() == 0 {
                if !named && self.cursor.kind(0) == TokenKind::Global {
                    named = true;
                    self.define(NameKind::Global);
                    self.parameters(has_body);
                    continue;
                }
                match self.cursor.word(0) {
                    "{" if has_body && named && operands_due == 0 => break,
                    "prefix" | "prologue" | "personality" => operands_due = 2,
                    "!" => operands_due = 1,
                    _ => operands_due = operands_due.saturating_sub(1),
                }
                self.record_implicit_comdat();
            }
            self.advance();
        }
        self.end_operands();
    }

    fn at_header_end(&self, has_body: bool) -> bool {
        self.cursor.at_item_end()
            || self.cursor.at_use_list_order()
            || (has_body && self.cursor.at_statement(self.operands.depth() > 0))
    }

    fn parameters(&mut self, has_body: bool) {
        if self.cursor.word(0) != "(" {
            return;
        }
        self.advance();
        while self.operands.depth() > 0 && !self.at_header_end(has_body) {
            if self.at_parameter_end() || self.cursor.word(0) == "..." {
                self.advance();
                continue;
            }
            let start = self.cursor.token().span;
            let mut name = None;
            while !self.at_parameter_end() && !self.at_header_end(has_body) {
                let count = self.names.len();
                self.advance();
                if self.names.get(count).map(|it| it.kind) == Some(NameKind::Value) {
                    name = Some(count);
                }
            }
            let span = self.relative(start.cover(self.cursor.previous.span));
            let owner = self.function.parameters.len();
            self.function.parameters.push(span);
            self.local(LocalKind::Argument, owner, name, span.end);
        }
    }

    fn at_parameter_end(&self) -> bool {
        self.operands.depth() == 1
            && matches!(self.cursor.kind(0), TokenKind::Comma | TokenKind::Close)
    }

    fn body(&mut self) -> Option<Span> {
        let first = self.cursor.token().span;
        if self.cursor.word(0) == "{" {
            self.cursor.bump();
        } else {
            self.syntax_error(self.cursor.previous.span, SyntaxError::MissingBody);
            if self.cursor.at_item_end() {
                return None;
            }
        }
        let mut in_block = false;
        while self.cursor.word(0) != "}" && !self.cursor.at_item_end() {
            if self.cursor.kind(0) == TokenKind::Label {
                self.block(true);
                in_block = true;
            } else {
                if !in_block && !self.cursor.at_use_list_order() {
                    self.block(false);
                    in_block = true;
                }
                in_block &= self.statement() != StatementKind::Terminator;
            }
            let end = self.consumed_len();
            if let Some(block) = self.function.blocks.last_mut() {
                block.span.end = end;
            }
        }
        if self.cursor.word(0) == "}" {
            self.cursor.bump();
        } else {
            self.syntax_error(first, SyntaxError::UnclosedBody);
        }
        Some(self.relative(first.cover(self.cursor.previous.span)))
    }

    fn block(&mut self, labelled: bool) {
        let span = self.relative(self.cursor.token().span);
        let name = labelled.then_some(self.names.len());
        if labelled {
            self.define(NameKind::Label);
        }
        let owner = self.function.blocks.len();
        let local = self.local(LocalKind::Block, owner, name, span.start);
        self.function.blocks.push(BlockData {
            span,
            local,
            first_statement: self.function.statements.len() as u32,
        });
    }

    fn statement(&mut self) -> StatementKind {
        let first = self.cursor.token().span;
        let mut name = None;
        if self.cursor.kind(0) == TokenKind::Local && self.cursor.kind(1) == TokenKind::Equals {
            name = Some(self.names.len());
            self.define(NameKind::Value);
            self.cursor.bump();
        }
        if is_tail_marker(self.cursor.word(0)) {
            self.cursor.bump();
        }
        let (opcode, layout, mut kind) = self.opcode(name.is_some());
        let call = self.operand_list(layout);
        if call.is_debug && kind == StatementKind::Instruction {
            kind = StatementKind::Debug;
        }

        let span = self.relative(first.cover(self.cursor.previous.span));
        let has_result = match layout {
            Some(OperandLayout::Call) => !call.is_void,
            Some(OperandLayout::Effect) | None => false,
            Some(_) => true,
        };
        let result = if name.is_some() || has_result {
            let owner = self.function.statements.len();
            self.local(LocalKind::Result, owner, name, span.start)
        } else {
            NONE
        };
        self.function.statements.push(StatementData {
            span,
            opcode: self.relative(opcode),
            kind,
            result,
        });
        kind
    }

    fn opcode(&mut self, has_name: bool) -> (Span, Option<OperandLayout>, StatementKind) {
        let (token, word) = (self.cursor.token(), self.cursor.word(0));
        let layout = OperandLayout::of(word);
        self.operands.start(layout);
        let kind = match token.kind {
            _ if is_terminator(word) => StatementKind::Terminator,
            _ if layout.is_some() => StatementKind::Instruction,
            TokenKind::DebugRecord => StatementKind::Debug,
            TokenKind::Word if word == "uselistorder" => StatementKind::UseListOrder,
            // It may be an opcode of a later LLVM.
            TokenKind::Word if has_name && !self.cursor.at_item_end() => StatementKind::Instruction,
            _ if self.at_statement_end() => {
                let last = self.cursor.previous.span;
                self.syntax_error(last, SyntaxError::ExpectedInstruction);
                return (Span::empty(last.end), None, StatementKind::Unknown);
            }
            _ => {
                self.syntax_error(token.span, SyntaxError::ExpectedInstruction);
                StatementKind::Unknown
            }
        };
        self.advance();
        if word == "atomicrmw" {
            // Its operation is spelled like an opcode.
            while matches!(self.cursor.word(0), "volatile" | "elementwise") {
                self.advance();
            }
            if self.cursor.kind(0) == TokenKind::Word && !self.cursor.at_item_end() {
                self.advance();
            }
        }
        (token.span, layout, kind)
    }

    fn operand_list(&mut self, layout: Option<OperandLayout>) -> Call {
        let mut call = Call::default();
        while !self.at_statement_end() {
            if layout == Some(OperandLayout::Call) && self.operands.depth() == 0 {
                match self.cursor.word(0) {
                    "void" => call.is_void = true,
                    // With typed pointers, `void ()*` is a pointer.
                    "*" => call.is_void = false,
                    word => call.is_debug |= word.starts_with("@llvm.dbg."),
                }
            }
            self.advance();
        }
        self.end_operands();
        call
    }

    #[inline]
    fn at_statement_end(&self) -> bool {
        match self.cursor.kind(0) {
            TokenKind::Comma | TokenKind::Type | TokenKind::Number | TokenKind::Open => false,
            TokenKind::Close => self.cursor.word(0) == "}" && !self.operands.in_braces(),
            _ => self.cursor.at_statement(self.operands.depth() > 0) || self.cursor.at_item_end(),
        }
    }

    /// Defines a local with the name at index `name`, or else with the next number, at `at`.
    fn local(&mut self, kind: LocalKind, owner: usize, name: Option<usize>, at: u32) -> u32 {
        let function = &mut self.function;
        let index = function.locals.len() as u32;
        let mut span = Span::empty(at);
        let mut ident = Ident::Number(function.next_number);
        if let Some(name) = name.map(|name| &mut self.names[name]) {
            (name.defines, name.local, span) = (true, index, name.span);
            let spelling = span.shifted(self.base).text(self.cursor.text);
            let sigil = usize::from(kind != LocalKind::Block);
            if &spelling[sigil..] != "\"\"" {
                ident = Ident::bare(&spelling[sigil..]);
            }
        }
        if let Some(number) = ident.number() {
            function.next_number = number.saturating_add(1);
        }
        function.locals.push(LocalData {
            span,
            kind,
            number: ident.number().unwrap_or(NONE),
            owner: owner as u32,
        });
        function.scope.entry(ident).or_insert(index);
        index
    }

    fn resolve_locals(&mut self) {
        let scope = &mut self.function.scope;
        for name in &mut self.names {
            if !name.defines && matches!(name.kind, NameKind::Value | NameKind::Label) {
                let ident = Ident::parse(name.span.shifted(self.base).text(self.cursor.text));
                name.local = scope.get(&ident).copied().unwrap_or(NONE);
            }
        }
        // Clearing costs time for the whole capacity, so a huge function must not leave it high.
        let used = scope.len();
        scope.clear();
        scope.shrink_to(4 * used.max(256));
    }
}

#[derive(Default)]
struct Call {
    is_void: bool,
    is_debug: bool,
}
