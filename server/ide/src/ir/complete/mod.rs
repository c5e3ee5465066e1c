//! Completion of names and words that fit the cursor's place.

mod body;
mod locals;

use passlens_protocol::Catalogue;
use passlens_syntax::Span;
use passlens_syntax::ir::{Item, ItemKind, Module, NameKind, Token, TokenKind};

use super::hover::excerpt;
use super::types::nesting;
use super::vocabulary::{self as place, Term};
use crate::{Completion, CompletionKind};

/// The most items of one kind in a list. Past it, only those that hold what was typed are listed.
const MOST_ITEMS: usize = 5_000;

pub(super) fn completions(
    module: &Module,
    offset: u32,
    llvm: Option<&Catalogue>,
    major: Option<u32>,
) -> Vec<Completion> {
    let Some(mut list) = List::at(module, offset, llvm) else {
        return Vec::new();
    };
    list.major = major;
    let item = module
        .items_in(Span::new(0, list.span.start as usize))
        .next_back();
    let function = item.and_then(Item::definition).filter(|function| {
        let is_open = function.item().flaw().is_some() && !function.item().text().ends_with('}');
        function
            .body()
            .is_some_and(|body| body.start < offset && (offset < body.end || is_open))
    });
    match function {
        Some(function) => body::complete(&mut list, function),
        None => outside_a_body(&mut list, item),
    }
    list.found
}

/// The completions so far, and the word that they replace.
struct List<'m> {
    module: &'m Module,
    llvm: Option<&'m Catalogue>,
    /// The version of the LLVM in use, which is offered no word that it lacks.
    major: Option<u32>,
    span: Span,
    /// The word up to the cursor.
    typed: &'m str,
    /// The item's tokens before the word.
    before: Vec<Token>,
    found: Vec<Completion>,
}

impl<'m> List<'m> {
    /// None in a comment, a string or a number.
    fn at(module: &'m Module, offset: u32, llvm: Option<&'m Catalogue>) -> Option<Self> {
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
        let found = Vec::new();
        let is_one_line = !span.text(text).contains(['\n', '\r']);
        is_one_line.then_some(Self {
            module,
            llvm,
            major: None,
            span,
            typed,
            before,
            found,
        })
    }

    fn previous(&self) -> &'m str {
        self.before
            .last()
            .map_or("", |token| token.text(self.module.text()))
    }

    fn starts_line(&self) -> bool {
        let before = self.module.text()[..self.span.start as usize].trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with(['\n', '\r'])
    }

    /// How many brackets are open that opened at or after `start`.
    fn depth_from(&self, start: u32) -> i32 {
        self.before
            .iter()
            .filter(|token| token.span.start >= start)
            .map(nesting)
            .sum()
    }

    /// Adds a completion, unless its sigil is not the one that was typed.
    fn add(&mut self, kind: CompletionKind, label: impl Into<String>) -> Option<&mut Completion> {
        let label = label.into();
        let sigil = |word: &str| word.chars().next().filter(|it| "%@$#![".contains(*it));
        let fits = self.typed.is_empty() || sigil(self.typed) == sigil(&label);
        fits.then(|| self.found.push(Completion::new(kind, self.span, label)))?;
        self.found.last_mut()
    }

    fn terms(&mut self, place: &str) {
        let major = self.major.unwrap_or(u32::MAX);
        for term in Term::all_in(place).filter(|it| it.first_version(place) <= major) {
            let kind = match term.kind {
                "attribute" => CompletionKind::Attribute,
                "type" => CompletionKind::Type,
                "metadata" => CompletionKind::Metadata,
                _ => CompletionKind::Keyword,
            };
            let is_listed = self.found.iter().any(|it| it.label == term.word);
            if let Some(completion) = (!is_listed).then(|| self.add(kind, term.word)).flatten() {
                completion.detail = Some(term.kind.into());
                completion.documentation = Some(term.describe(place));
            }
        }
    }

    fn items(&mut self, kind: NameKind) {
        let names = self.module.items().filter_map(Item::name);
        let is_usable = |item: Item<'_>| item.kind() != ItemKind::NamedMetadata;
        let mut names: Vec<_> = names
            .filter(|it| it.kind() == kind && is_usable(it.item()))
            .collect();
        if names.len() > MOST_ITEMS {
            names.retain(|name| name.text().contains(self.typed.get(1..).unwrap_or("")));
        }
        for name in names.into_iter().take(MOST_ITEMS) {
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
                completion.detail = function.map_or_else(definition, super::signature::short);
            }
        }
    }

    fn types(&mut self) {
        self.terms(place::TYPE);
        self.items(NameKind::Type);
    }

    /// Completes after a sigil that means the same everywhere. False if there is none.
    fn by_sigil(&mut self, takes_attachment: bool) -> bool {
        match self.typed.chars().next() {
            Some('@') => self.items(NameKind::Global),
            Some('$') => self.items(NameKind::Comdat),
            Some('#') => self.items(NameKind::Attributes),
            Some('!') if takes_attachment => self.terms(place::ATTACHMENT),
            Some('!') => self.items(NameKind::Metadata),
            _ => return false,
        }
        true
    }
}

fn outside_a_body(list: &mut List<'_>, item: Option<Item<'_>>) {
    let depth = list.depth_from(0);
    let Some(item) = item.filter(|_| !list.starts_line() || depth > 0) else {
        return list.terms(place::TOP);
    };
    if list.by_sigil(depth == 0 && !list.previous().starts_with(['!', '='])) {
        return;
    }
    let is_named = item
        .name()
        .is_some_and(|name| name.span().end <= list.span.start);
    match item.kind() {
        ItemKind::Definition | ItemKind::Declaration if !is_named => {
            list.types();
            list.terms(place::HEADER);
            list.terms(place::RETURN);
        }
        ItemKind::Definition | ItemKind::Declaration if depth == 0 => {
            list.terms(place::FUNCTION);
            list.items(NameKind::Attributes);
        }
        ItemKind::Definition | ItemKind::Declaration if matches!(list.previous(), "(" | ",") => {
            list.types();
        }
        ItemKind::Definition | ItemKind::Declaration => list.terms(place::PARAMETER),
        ItemKind::Attributes => list.terms(place::FUNCTION),
        ItemKind::Variable | ItemKind::Alias => {
            list.terms(place::HEADER);
            list.types();
            list.terms(place::CONSTANT);
        }
        ItemKind::Type | ItemKind::Metadata => list.types(),
        _ if list.previous() == "target" => list.terms(place::SETTING),
        _ => {}
    }
}
