//! Collects the completions for the word at the cursor.

use passlens_protocol::LlvmInfo;
use passlens_syntax::Span;
use passlens_syntax::ir::{Item, ItemKind, Module, NameKind, Token, TokenKind};

use crate::ir::brackets::depth_change;
use crate::ir::glossary::keyword::{self, Keyword};
use crate::ir::hover::excerpt;
use crate::ir::signature;
use crate::{Completion, CompletionKind};

/// If a module has more items of one kind, only those that contain the typed text are listed.
const MAX_ITEMS: usize = 5_000;

/// The completions found so far, and the word at the cursor that they replace.
pub(super) struct CompletionList<'m> {
    pub module: &'m Module,
    pub llvm: Option<&'m LlvmInfo>,
    /// The major version of the LLVM in use. Keywords that it lacks are not offered.
    major: Option<u32>,
    pub span: Span,
    /// The part of the word that is before the cursor.
    typed: &'m str,
    /// The tokens of the top-level item that come before the word.
    pub before: Vec<Token>,
    pub completions: Vec<Completion>,
}

impl<'m> CompletionList<'m> {
    /// Returns `None` in a comment, a string or a number.
    pub fn at(
        module: &'m Module,
        offset: u32,
        llvm: Option<&'m LlvmInfo>,
        major: Option<u32>,
    ) -> Option<Self> {
        let text = module.text();
        let from = Span::new(offset.saturating_sub(1) as usize, text.len());
        let tokens = module
            .tokens_around(from)
            .take_while(|token| token.span.start < offset);
        let mut before: Vec<_> = tokens.collect();
        let mut span = Span::empty(offset);
        if let Some(last) = before.last().copied() {
            let word = last.text(text);
            match last.kind {
                TokenKind::Comment | TokenKind::Number => return None,
                TokenKind::String if offset < last.span.end => return None,
                TokenKind::Unclosed if word.starts_with('"') => return None,
                TokenKind::Unclosed | TokenKind::Label => span.start = last.span.start,
                TokenKind::Space | TokenKind::Open | TokenKind::Close | TokenKind::String => {}
                TokenKind::Comma | TokenKind::Equals => {}
                TokenKind::Punctuation if word != "!" => {}
                _ => span = last.span,
            }
        }
        before.retain(|token| !token.is_trivia() && token.span.end <= span.start);
        let typed = text.get(span.start as usize..offset as usize)?;
        let is_one_line = !span.text(text).contains(['\n', '\r']);
        is_one_line.then_some(Self {
            module,
            llvm,
            major,
            span,
            typed,
            before,
            completions: Vec::new(),
        })
    }

    pub fn previous(&self) -> &'m str {
        self.before
            .last()
            .map_or("", |token| token.text(self.module.text()))
    }

    pub fn starts_line(&self) -> bool {
        let before = self.module.text()[..self.span.start as usize].trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with(['\n', '\r'])
    }

    /// Counts the brackets that were opened at or after `start` and are still open at the cursor.
    pub fn depth_from(&self, start: u32) -> i32 {
        self.before
            .iter()
            .filter(|token| token.span.start >= start)
            .map(depth_change)
            .sum()
    }

    /// Adds a completion, unless its sigil is not the one that was typed.
    pub fn add(
        &mut self,
        kind: CompletionKind,
        label: impl Into<String>,
    ) -> Option<&mut Completion> {
        let label = label.into();
        let sigil = |word: &str| word.chars().next().filter(|it| "%@$#![".contains(*it));
        let fits = self.typed.is_empty() || sigil(self.typed) == sigil(&label);
        fits.then(|| {
            self.completions
                .push(Completion::new(kind, self.span, label))
        })?;
        self.completions.last_mut()
    }

    pub fn keywords(&mut self, context: &str) {
        let major = self.major.unwrap_or(u32::MAX);
        for keyword in Keyword::all_in(context).filter(|it| it.first_version(context) <= major) {
            let kind = match keyword.kind {
                "attribute" => CompletionKind::Attribute,
                "type" => CompletionKind::Type,
                "metadata" => CompletionKind::Metadata,
                _ => CompletionKind::Keyword,
            };
            let is_listed = self.completions.iter().any(|it| it.label == keyword.word);
            if let Some(completion) = (!is_listed).then(|| self.add(kind, keyword.word)).flatten() {
                completion.detail = Some(keyword.kind.into());
                completion.documentation = Some(keyword.describe(context));
            }
        }
    }

    pub fn items(&mut self, kind: NameKind) {
        let names = self.module.items().filter_map(Item::name);
        let is_usable = |item: Item<'_>| item.kind() != ItemKind::NamedMetadata;
        let mut names: Vec<_> = names
            .filter(|it| it.kind() == kind && is_usable(it.item()))
            .collect();
        if names.len() > MAX_ITEMS {
            names.retain(|name| name.text().contains(self.typed.get(1..).unwrap_or("")));
        }
        for name in names.into_iter().take(MAX_ITEMS) {
            let function = name.item().function();
            let kind = match kind {
                NameKind::Type => CompletionKind::Type,
                NameKind::Attributes => CompletionKind::Attribute,
                NameKind::Metadata => CompletionKind::Metadata,
                _ if function.is_some() => CompletionKind::Function,
                _ => CompletionKind::Global,
            };
            if let Some(completion) = self.add(kind, name.text()) {
                let definition = || Some(excerpt(name.item()).split_once('=')?.1.trim().to_owned());
                completion.detail = function.map_or_else(definition, signature::function_type);
            }
        }
    }

    pub fn types(&mut self) {
        self.keywords(keyword::TYPE);
        self.items(NameKind::Type);
    }

    /// Completes a word whose sigil decides what it can be. Returns false if it has no such sigil.
    pub fn after_sigil(&mut self, takes_attachment: bool) -> bool {
        match self.typed.chars().next() {
            Some('@') => self.items(NameKind::Global),
            Some('$') => self.items(NameKind::Comdat),
            Some('#') => self.items(NameKind::Attributes),
            Some('!') if takes_attachment => self.keywords(keyword::ATTACHMENT),
            Some('!') => self.items(NameKind::Metadata),
            _ => return false,
        }
        true
    }
}
