//! Extracts the functions and the globals from the output of `opt -S`.

use passlens_syntax::Span;
use passlens_syntax::ir::{Token, TokenKind, tokens};

/// All other lines of the output, such as those that passes print, are ignored.
#[derive(Default)]
pub struct PrintedModule<'a> {
    pub functions: Vec<PrintedFunction<'a>>,
    pub variables: Vec<&'a str>,
    pub attributes: Vec<&'a str>,
    pub metadata: Vec<&'a str>,
}

#[derive(PartialEq, Eq)]
pub struct PrintedFunction<'a> {
    /// The name includes its `@`.
    pub name: &'a str,
    /// The comment `Function Attrs: …` above the function.
    pub attributes: Option<&'a str>,
    /// The text from `define` up to the name.
    pub head: &'a str,
    /// The text from the `(` after the name to the `{`.
    pub signature: &'a str,
    /// The lines of the body without comments. An empty line precedes each block but the first.
    pub body: Vec<&'a str>,
}

impl<'a> PrintedModule<'a> {
    pub fn parse(output: &'a str) -> Self {
        let mut module = Self::default();
        let mut lines = output.lines();
        let mut previous = "";
        while let Some(line) = lines.next() {
            let mut code = tokens_of(line).filter(|it| !it.is_trivia());
            let first = code.next().filter(|it| it.span.start == 0);
            let is_assigned = code.next().is_some_and(|it| it.kind == TokenKind::Equals);
            match first.map(|it| (it.kind, it.text(line))) {
                Some((_, "define")) if line.ends_with('{') => {
                    let body = lines.by_ref().take_while(|it| *it != "}");
                    let function = PrintedFunction::new(previous, line, body);
                    module.functions.extend(function);
                }
                Some((_, "attributes")) => module.attributes.push(line),
                Some((TokenKind::Global, _)) if is_assigned => module.variables.push(line),
                Some((TokenKind::Metadata, _)) if is_assigned => module.metadata.push(line),
                _ => {}
            }
            previous = line;
        }
        module
    }
}

impl<'a> PrintedFunction<'a> {
    fn new(above: &'a str, header: &'a str, body: impl Iterator<Item = &'a str>) -> Option<Self> {
        let name = tokens_of(header).find(|it| it.kind == TokenKind::Global)?;
        let comment = above.strip_prefix("; ");
        Some(Self {
            name: name.text(header),
            attributes: comment.filter(|it| it.starts_with("Function Attrs: ")),
            head: &header[..name.span.start as usize],
            signature: &header[name.span.end as usize..],
            body: body.map(without_comment).collect(),
        })
    }
}

pub fn tokens_of(line: &str) -> impl Iterator<Item = Token> + Clone {
    tokens(line, Span::new(0, line.len()))
}

fn without_comment(line: &str) -> &str {
    let comment = tokens_of(line).find(|it| it.kind == TokenKind::Comment);
    line[..comment.map_or(line.len(), |it| it.span.start as usize)].trim_end()
}
