//! Reports parse errors: LLVM's, and our parser's for the items that LLVM did not reach.

use passlens_protocol::ParseError;
use passlens_syntax::Span;
use passlens_syntax::ir::{Item, Module, SyntaxError, TokenKind, is_unresolved_at_end};

use super::{stray_characters, undefined, unreadable};
use crate::ir::fix;
use crate::{Code, Diagnostic, Freshness, IrFile, Llvm};

pub(super) fn errors(file: &IrFile, first: Option<&ParseError>, llvm: &Llvm) -> Vec<Diagnostic> {
    let module = &*file.tree;
    let own_errors = module.items().filter_map(Item::syntax_error);
    let own_errors = own_errors.map(|(span, _)| span.start);
    if let Some(diagnostic) = stray_characters::colour_codes(module.text(), own_errors) {
        return vec![diagnostic];
    }
    let first_span = first.map(|error| token_at(module, error.offset.unwrap_or(0)));
    if let Some(message) = unreadable::other_language(module, first.is_some()) {
        let first_error = || {
            module
                .items()
                .find_map(Item::syntax_error)
                .map(|(span, _)| span)
        };
        let span = first_span.or_else(first_error).unwrap_or(Span::empty(0));
        return vec![Diagnostic::error(Code::Syntax, span, message)];
    }
    let invisible = |offset| stray_characters::invisible_character(module.text(), offset);
    if let Some(diagnostic) = first.and_then(|it| invisible(it.offset?)) {
        return vec![diagnostic];
    }

    let more = file.more_parse_errors.iter();
    let more = more.filter(|it| first.is_some() && !is_unresolved_at_end(&it.message));
    let mut found = undefined::errors(file);
    let mut reported_items = Vec::new();
    for error in first.into_iter().chain(more) {
        let diagnostic = from_llvm(file, error, llvm);
        let span = diagnostic.span;
        reported_items.extend(item_before(module, span.start).map(Item::index));
        // An item that lacks its end is noticed at the start of the next.
        reported_items.extend(item_before(module, span.start.saturating_sub(1)).map(Item::index));
        let is_ours = |it: &Diagnostic| it.span == span;
        if !undefined::explains(module, span.start, &error.message)
            && (diagnostic.code == Code::Syntax || !found.iter().any(is_ours))
        {
            found.retain(|it| !is_ours(it));
            found.push(diagnostic);
        }
    }

    let reached = match first {
        _ if file.freshness != Freshness::Current => 0,
        Some(error) if is_unresolved_at_end(&error.message) => u32::MAX,
        _ => reported_items.iter().max().map_or(0, |last| last + 1),
    };
    let syntax_errors = module.items().skip(reached as usize);
    let syntax_errors = syntax_errors
        .filter(|item| !reported_items.contains(&item.index()))
        .filter_map(Item::syntax_error);
    found.extend(syntax_errors.map(|(span, syntax_error)| {
        Diagnostic::error(
            Code::Syntax,
            span,
            describe(syntax_error, span.text(module.text())),
        )
    }));
    found
}

fn from_llvm(file: &IrFile, error: &ParseError, llvm: &Llvm) -> Diagnostic {
    let module = &*file.tree;
    let span = token_at(module, error.offset.unwrap_or(0));
    let code = match error.message.starts_with("use of undefined") {
        true => Code::UndefinedName,
        false => Code::Syntax,
    };
    let mut message = error.message.clone();
    if let Some(cause) = unreadable::version_mismatch(file, span, &error.message, llvm) {
        message = format!("{message}: {cause}");
    }
    let mut diagnostic = Diagnostic::error(code, span, message);
    if let Some((span, note)) = related_location(module, span, &error.message) {
        diagnostic = diagnostic.with_related(file.source.location(span), note);
    }
    if error.message.contains("expected to be numbered") || is_number_reused(module, span) {
        diagnostic
            .fixes
            .extend(module.function_at(span.start).and_then(fix::renumber));
    }
    diagnostic
}

/// Finds the earlier definition or line that LLVM's message implies and does not point to.
fn related_location(module: &Module, span: Span, message: &str) -> Option<(Span, &'static str)> {
    if let Some(name) = module
        .name_at(span.start)
        .filter(|name| name.span().start == span.start)
    {
        let first = match name.item().function().filter(|_| name.kind().is_local()) {
            Some(function) => function.local(&name.ident()).map(|local| local.span()),
            None => (module.lookup(name.kind(), &name.ident()))
                .and_then(|item| Some(item.name()?.span())),
        };
        match first.filter(|first| *first != name.span()) {
            Some(first) if name.is_definition() => return Some((first, "first defined here")),
            Some(first) if message.contains("defined with type") => {
                return Some((first, "defined here"));
            }
            _ => {}
        }
    }
    // LLVM reads on past the end of a line, and complains of the next line's first token.
    let before = Span::empty(span.start.checked_sub(1)?);
    let previous = module.tokens_around(before).code().last()?.span;
    let between = module
        .text()
        .get(previous.end as usize..span.start as usize)?;
    (message.starts_with("expected") && !message.contains("top-level") && between.contains('\n'))
        .then_some((
            previous,
            "the previous line ends here, and may be incomplete",
        ))
}

fn is_number_reused(module: &Module, span: Span) -> bool {
    module.name_at(span.start).is_some_and(|name| {
        let first = || name.item().function()?.local(&name.ident());
        name.is_definition() && name.ident().number().is_some() && first() != name.local()
    })
}

/// Returns the span from `offset` to the end of its token, but no further than the end of the line.
fn token_at(module: &Module, offset: u32) -> Span {
    let text = module.text();
    let offset = offset.min(text.len() as u32);
    let mut tokens = module.tokens_around(Span::new(offset as usize, text.len()));
    match tokens.find(|token| offset < token.span.end) {
        Some(token) if !token.is_trivia() => {
            let rest = text
                .get(offset as usize..token.span.end as usize)
                .unwrap_or("");
            let line = rest.lines().next().unwrap_or("");
            let colon = usize::from(token.kind == TokenKind::Label && line.ends_with(':'));
            Span::new(offset as usize, offset as usize + line.len() - colon)
        }
        _ => Span::empty(offset),
    }
}

fn item_before(module: &Module, offset: u32) -> Option<Item<'_>> {
    module.items_in(Span::new(0, offset as usize)).next_back()
}

fn describe(syntax_error: SyntaxError, token: &str) -> String {
    let token: String = token
        .lines()
        .next()
        .unwrap_or("")
        .chars()
        .take(40)
        .collect();
    match syntax_error {
        SyntaxError::UnclosedString => "this string has no closing quote".into(),
        SyntaxError::UnclosedBracket => format!("this `{token}` is never closed"),
        SyntaxError::UnopenedBracket => format!("this `{token}` has no matching opening bracket"),
        SyntaxError::UnexpectedCharacter => format!("unexpected `{token}`"),
        SyntaxError::MissingBody => "expected `{` and the function's body".into(),
        SyntaxError::UnclosedBody => "this function's body has no closing `}`".into(),
        SyntaxError::ExpectedItem => {
            format!("expected a top-level entity, such as `define`, not `{token}`")
        }
        SyntaxError::ExpectedInstruction => format!("expected an instruction at `{token}`"),
    }
}
