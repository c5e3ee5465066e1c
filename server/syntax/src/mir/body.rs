//! Parses the blocks and instructions of a machine function's `body:`.

use super::lexer::{Token, TokenKind, lex};
use super::{MachineBlock, MachineFunction, MachineInstruction, NameKind, Role, yaml};
use crate::Span;

/// The keywords that can come before a register.
pub const REGISTER_FLAGS: [&str; 10] = [
    "implicit",
    "implicit-def",
    "def",
    "dead",
    "killed",
    "undef",
    "internal",
    "early-clobber",
    "debug-use",
    "renamable",
];

/// The keywords that can come before an opcode.
pub const INSTRUCTION_FLAGS: [&str; 20] = [
    "frame-setup",
    "frame-destroy",
    "nnan",
    "ninf",
    "nsz",
    "arcp",
    "contract",
    "afn",
    "reassoc",
    "nuw",
    "nsw",
    "exact",
    "nofpexcept",
    "unpredictable",
    "noconvergent",
    "nneg",
    "disjoint",
    "nusw",
    "samesign",
    "inbounds",
];

pub(super) fn parse(text: &str, body: Span, function: &mut MachineFunction) {
    function.body = Some(body);
    let mut parser = Parser {
        text,
        function,
        is_in_bundle: false,
    };
    let mut tokens = Vec::new();
    for line in yaml::lines(text, body) {
        lex(text, line, false, &mut tokens);
        if tokens.first().is_some_and(|it| !it.is(b'#')) {
            parser.line(&tokens);
        }
    }
}

struct Parser<'a> {
    text: &'a str,
    function: &'a mut MachineFunction,
    is_in_bundle: bool,
}

impl Parser<'_> {
    fn line(&mut self, line: &[Token]) {
        let rest = self.label(line);
        match rest {
            [key, colon, list @ ..] if key.kind == TokenKind::Word && colon.is(b':') => {
                self.add_names(list);
                if key.span.text(self.text) == "successors" {
                    self.add_successors(list, true);
                }
            }
            _ => {
                let is_brace = |it: &Token| it.is(b'{') || it.is(b'}');
                let mut depth = 0u32;
                let pieces = rest.split_inclusive(|it| {
                    depth = (depth + u32::from(it.is(b'('))).saturating_sub(it.is(b')').into());
                    depth == 0 && is_brace(it)
                });
                for piece in pieces {
                    match piece {
                        [instruction @ .., brace] if is_brace(brace) => {
                            self.instruction(instruction);
                            self.is_in_bundle = brace.is(b'{');
                        }
                        _ => self.instruction(piece),
                    }
                }
            }
        }
        if let (Some(block), Some(last)) = (self.function.blocks.last_mut(), line.last()) {
            block.span.end = last.span.end;
        }
    }

    /// Starts a block if `line` starts with a label, and returns the tokens after the label.
    fn label<'t>(&mut self, line: &'t [Token]) -> &'t [Token] {
        let name = line[0].name();
        let Some(name) = name.filter(|it| it.kind == NameKind::Block && self.is_label(it.span))
        else {
            return line;
        };
        let colon = line.iter().position(|it| it.is(b':'));
        let (header, rest) = line.split_at(colon.map_or(line.len(), |it| it + 1));
        let first = self.function.names.len();
        self.add_names(header);
        self.function.names[first].role = Role::Definition;
        let suffix = header
            .get(1)
            .and_then(Token::name)
            .filter(|it| it.is_bare());
        self.function.blocks.push(MachineBlock {
            number: name.id.text(self.text).parse().unwrap_or(u32::MAX),
            label: suffix.map_or(name.span, |it| name.span.cover(it.span)),
            span: name.span,
            instructions: Vec::new(),
            successors: Vec::new(),
            lists_successors: false,
        });
        self.is_in_bundle = false;
        rest
    }

    fn is_label(&self, block: Span) -> bool {
        !block.text(self.text).starts_with('%')
    }

    fn instruction(&mut self, tokens: &[Token]) {
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else {
            return;
        };
        let span = first.span.cover(last.span);
        let opcode = self.opcode_index(tokens);
        // The registers before the opcode are results, even before the `=` is typed.
        let mut is_defined = false;
        for (index, token) in tokens.iter().enumerate() {
            match token.kind {
                TokenKind::Word => {
                    is_defined |= matches!(token.span.text(self.text), "def" | "implicit-def");
                }
                TokenKind::Punctuation(b',') => is_defined = false,
                TokenKind::Name(mut name) => {
                    let is_register = matches!(
                        name.kind,
                        NameKind::VirtualRegister | NameKind::PhysicalRegister
                    );
                    if is_register && (is_defined || opcode.is_none_or(|it| index < it)) {
                        name.role = Role::Definition;
                    }
                    self.function.names.push(name);
                }
                _ => {}
            }
        }
        let opcode = opcode.map_or(Span::empty(span.end), |it| tokens[it].span);
        if !matches!(opcode.text(self.text), "PHI" | "G_PHI") {
            self.add_successors(tokens, false);
        }
        if let Some(block) = self.function.blocks.last_mut() {
            block.instructions.push(MachineInstruction {
                span,
                opcode,
                is_bundled: self.is_in_bundle,
            });
        }
    }

    /// Finds the first word that is neither a flag nor part of a result's type.
    fn opcode_index(&self, tokens: &[Token]) -> Option<usize> {
        let mut depth = 0u32;
        tokens.iter().position(|token| {
            depth = (depth + u32::from(token.is(b'('))).saturating_sub(token.is(b')').into());
            let word = token.span.text(self.text);
            token.kind == TokenKind::Word
                && depth == 0
                && word != "_"
                && !REGISTER_FLAGS.contains(&word)
                && !INSTRUCTION_FLAGS.contains(&word)
        })
    }

    fn add_names(&mut self, tokens: &[Token]) {
        let names = tokens.iter().filter_map(Token::name);
        self.function.names.extend(names);
    }

    fn add_successors(&mut self, tokens: &[Token], is_list: bool) {
        let Some(block) = self.function.blocks.last_mut() else {
            return;
        };
        block.lists_successors |= is_list;
        if block.lists_successors && !is_list {
            return;
        }
        let names = tokens.iter().filter_map(Token::name);
        let blocks = names.filter(|it| it.kind == NameKind::Block);
        for number in blocks.filter_map(|it| it.id.text(self.text).parse().ok()) {
            if is_list || !block.successors.contains(&number) {
                block.successors.push(number);
            }
        }
    }
}
