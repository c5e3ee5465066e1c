//! Lists the comments of a test, each with its directive and its enclosing function.

use passlens_syntax::Span;
use passlens_syntax::ir::{Function, Module, TokenKind, tokens};

use crate::check_lines::directive::CheckDirective;

#[derive(Clone, Copy)]
pub struct Comment<'a> {
    /// The text starts at the `;` and has no trailing blanks.
    pub text: &'a str,
    pub span: Span,
    /// The span to delete to remove the comment, which is its whole line unless code precedes it.
    pub extent: Span,
    /// Whether the line above is a comment too.
    pub continues: bool,
    pub directive: Option<CheckDirective<'a>>,
    pub inside: Option<Function<'a>>,
}

/// The module's lines must end in `\n`.
pub fn all(module: &Module) -> Vec<Comment<'_>> {
    let text = module.text();
    let mut comments: Vec<Comment> = Vec::new();
    for token in tokens(text, Span::new(0, text.len())) {
        if token.kind != TokenKind::Comment {
            continue;
        }
        let (start, end) = (token.span.start as usize, token.span.end as usize);
        let code_end = text[..start].trim_end_matches([' ', '\t']).len();
        let is_alone = code_end == 0 || text[..code_end].ends_with('\n');
        let extent = Span::new(code_end, text.len().min(end + usize::from(is_alone)));
        let holds = |it: &Function| it.body().is_some_and(|it| it.contains(token.span));
        comments.push(Comment {
            text: token.text(text).trim_end(),
            span: token.span,
            extent,
            continues: (comments.last()).is_some_and(|it| it.extent.end == extent.start),
            directive: CheckDirective::in_span(text, token.span),
            inside: module.function_at(token.span.start).filter(holds),
        });
    }
    comments
}

impl<'a> Comment<'a> {
    /// Returns the function whose checks start with this directive.
    pub fn heading(&self, text: &'a str) -> Option<&'a str> {
        let directive = self.directive.filter(|it| it.suffix != "-NOT")?;
        let is_heading =
            directive.suffix == "-LABEL" || directive.pattern.text(text).starts_with("define");
        self.global(text).filter(|_| is_heading)
    }
    /// Returns the first function or other global that the pattern names, including its `@`.
    pub fn global(&self, text: &'a str) -> Option<&'a str> {
        let pattern = self.directive?.pattern.text(text);
        let pattern = pattern.rsplit("[^@]").next().unwrap_or(pattern);
        let name = &pattern[pattern.find('@')?..];
        Some(tokens(name, Span::new(0, name.len())).next()?.text(name))
    }
}
