//! Groups a line's tokens into pipes of commands, with their redirections resolved.

use super::substitute::restore;
use crate::shell::Token;
use crate::{OutputStream, Span, Word};

/// This is why a command with a [`ShellCommand::variable`] is unsupported.
pub(super) const NEEDS_SHELL: &str = "it uses `$` or a backquote, which only a shell can expand";

#[derive(Clone, Default)]
pub(super) struct ShellCommand {
    /// The words start at the program, so `not` and `env` are left out.
    pub words: Vec<Word>,
    pub span: Span,
    pub negated: bool,
    /// The command is run by `not --crash`.
    pub crashes: bool,
    pub stdin: Option<Word>,
    pub stdout: Destination,
    pub stderr: Destination,
    /// A stream is appended to a file, by `>>`.
    pub appends: bool,
    /// This word has a variable or a command substitution, which only a shell can expand.
    pub variable: Option<Span>,
    /// This `-passes=` value keeps an unquoted `<`, `>` or `;`, unlike in a shell.
    pub unquoted: Option<Span>,
}

#[derive(Clone, Default, PartialEq)]
pub(super) enum Destination {
    #[default]
    Pipe,
    Terminal,
    File(String),
}

pub(super) fn pipes(tokens: Vec<Token>) -> Vec<Vec<ShellCommand>> {
    let mut pipes = vec![Vec::new()];
    let mut tokens = tokens.into_iter().peekable();
    while tokens.peek().is_some() {
        let mut command = ShellCommand {
            stderr: Destination::Terminal,
            ..ShellCommand::default()
        };
        let mut ends_pipe = true;
        while let Some(token) = tokens.next() {
            let (Token::Word(Word { mut span, .. }) | Token::Operator(Word { mut span, .. })) =
                token;
            match token {
                Token::Word(word) => command.push(word),
                Token::Operator(operator)
                    if command.continues_pipeline(&operator, tokens.peek()) =>
                {
                    command.push_to_pipeline(operator);
                }
                Token::Operator(operator) if operator.text.contains(['<', '>']) => {
                    let is_word = |it: &Token| matches!(it, Token::Word(_));
                    if let Some(Token::Word(target)) = tokens.next_if(is_word) {
                        span = target.span;
                        command.redirect(&operator.text, target);
                    }
                }
                Token::Operator(operator) => {
                    if operator.text == "|&" {
                        command.stderr = command.stdout.clone();
                    }
                    ends_pipe = !matches!(operator.text.as_str(), "|" | "|&");
                    break;
                }
            }
            if let Some(program) = command.words.first() {
                command.span = program.span.cover(span);
            }
        }
        if let Some(pipe) = pipes.last_mut().filter(|_| !command.words.is_empty()) {
            pipe.push(command);
        }
        if ends_pipe {
            pipes.push(Vec::new());
        }
    }
    pipes
}

/// Returns the program without its folder, its version and `.exe`.
pub(super) fn tool_of(program: &Word) -> &str {
    let program = program.text.as_str();
    let name = program.rsplit('/').next().unwrap_or(program);
    let name = name.strip_suffix(".exe").unwrap_or(name);
    match name.rsplit_once('-') {
        Some((tool, version)) if version.starts_with(|it: char| it.is_ascii_digit()) => tool,
        _ => name,
    }
}

impl ShellCommand {
    pub fn tool(&self) -> &str {
        self.words.first().map_or("", tool_of)
    }

    /// Returns the stream that the next command of the pipe reads.
    pub fn piped(&self) -> Option<OutputStream> {
        match (&self.stdout, &self.stderr) {
            (Destination::Pipe, Destination::Pipe) => Some(OutputStream::Merged),
            (Destination::Pipe, _) => Some(OutputStream::Stdout),
            (_, Destination::Pipe) => Some(OutputStream::Stderr),
            _ => None,
        }
    }

    fn push(&mut self, mut word: Word) {
        if word.text.contains('`') || word.text.contains("$(") || word.text.starts_with('$') {
            self.variable = Some(word.span);
        }
        restore(&mut word);
        if self.unquoted.is_some_and(|it| it.end == word.span.start) {
            return self.push_to_pipeline(word);
        }
        if self.words.is_empty() {
            match word.text.as_str() {
                "not" => return self.negated = !self.negated,
                "--crash" => return self.crashes = true,
                "env" => return,
                text if text.contains('=') => return,
                _ => {}
            }
        }
        self.words.push(word);
    }

    /// Returns whether the operator is part of a pass pipeline, as in `-passes=default<O2>`.
    fn continues_pipeline(&self, operator: &Word, next: Option<&Token>) -> bool {
        let is_adjacent = |it: &&Word| it.span.end == operator.span.start;
        let Some(last) = self.words.last().filter(is_adjacent) else {
            return false;
        };
        let before = self.words.iter().rev().nth(1);
        let is_passes = |word: &Word| matches!(word.flag_name(), Some("passes" | "p"));
        let is_pipeline =
            is_passes(last) || before.is_some_and(|it| is_passes(it) && it.flag_value().is_none());
        let is_open = last.text.matches('<').count() > last.text.matches('>').count();
        let starts_parameter = |token: &Token| match token {
            Token::Word(word) => {
                word.span.start == operator.span.end && word.is_verbatim(0..word.text.len())
            }
            Token::Operator(_) => false,
        };
        is_pipeline
            && match operator.text.as_str() {
                "<" => next.is_some_and(starts_parameter),
                ">" | ";" | "2>" | "1>" => is_open,
                _ => false,
            }
    }

    fn push_to_pipeline(&mut self, piece: Word) {
        if let Some(last) = self.words.last_mut() {
            last.append(&piece);
            last.span = last.span.cover(piece.span);
            self.unquoted = Some(last.flag_value().map_or(last.span, |it| it.span));
        }
    }

    fn redirect(&mut self, operator: &str, mut target: Word) {
        restore(&mut target);
        let file = Destination::File(target.text.clone());
        self.appends |= operator.ends_with(">>");
        match (operator, target.text.as_str()) {
            ("<" | "<<", _) => self.stdin = Some(target),
            ("2>&", "1") => self.stderr = self.stdout.clone(),
            (">&" | "1>&", "2") => self.stdout = self.stderr.clone(),
            ("&>" | ">&", _) => (self.stdout, self.stderr) = (file.clone(), file),
            ("2>" | "2>>" | "2>&", _) => self.stderr = file,
            _ => self.stdout = file,
        }
    }
}
