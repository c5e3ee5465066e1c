//! Parses pipeline text. After an error, the parser goes on as if the error had been fixed.

use std::ops::Range;

use super::{Brackets, Element, MAX_DEPTH, Parameter, Pipeline, PipelineError, PipelineErrorKind};
use crate::Span;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    /// The text is the value of `-passes=`.
    Opt,
    /// The text is the body of a `.pipeline` file, which allows white space and trailing commas.
    File,
}

/// `locate` maps a range of `text` to its span in the file.
pub(crate) fn parse(
    text: &str,
    locate: &dyn Fn(Range<usize>) -> Span,
    dialect: Dialect,
) -> Pipeline {
    let mut parser = Parser {
        text,
        locate,
        dialect,
        at: 0,
        token_end: 0,
        pipeline: Pipeline::default(),
        open: Vec::new(),
        previous: Previous::Opening,
    };
    parser.run();
    let mut pipeline = parser.pipeline;
    pipeline.errors.sort_by_key(|error| error.span.start);
    pipeline.text = pipeline.text_with(|_| true);
    pipeline
}

struct Parser<'a> {
    text: &'a str,
    locate: &'a dyn Fn(Range<usize>) -> Span,
    dialect: Dialect,
    at: usize,
    /// The last token ended here, before any white space.
    token_end: usize,
    pipeline: Pipeline,
    open: Vec<u32>,
    previous: Previous,
}

#[derive(Clone, Copy)]
enum Previous {
    /// The parser is at the start of the text, or after a `(`.
    Opening,
    Element(u32),
    Comma(Span),
}

impl Parser<'_> {
    fn run(&mut self) {
        loop {
            let space = self.skip_space();
            let next = self.peek();
            let starts_element = next.is_some_and(|it| !b",()>".contains(&it));
            if starts_element && let Previous::Element(id) = self.previous {
                let after = Span::empty(self.pipeline[id].full_span.end);
                let gap = space.filter(|_| self.dialect == Dialect::Opt);
                let close = self.pipeline[id].brackets.and_then(|it| it.close);
                let span = gap.or(close).unwrap_or(self.pipeline[id].span);
                self.error(PipelineErrorKind::MissingComma, span, gap.unwrap_or(after));
            } else {
                self.reject_space(space);
            }
            match next {
                None => break,
                Some(b',') => self.comma(),
                Some(b'(') if self.open.len() == MAX_DEPTH => {
                    let span = self.bump();
                    self.error(PipelineErrorKind::TooDeep, span, span);
                    self.open.drain(..).for_each(|id| {
                        let end = self.pipeline.ids().end;
                        self.pipeline.elements[id as usize].end = end;
                    });
                    return;
                }
                Some(b'(') => self.open_bracket(),
                Some(b')') => self.close_bracket(),
                Some(b'>') => self.stray(PipelineErrorKind::StrayAngle),
                Some(_) => self.element(),
            }
        }
        self.end_list();
        let end = Span::empty((self.locate)(self.token_end..self.token_end).end);
        while let Some(id) = self.open.pop() {
            let open = self.finish(id, None, end);
            self.error(PipelineErrorKind::UnclosedBracket, open, end);
        }
    }

    fn comma(&mut self) {
        let Previous::Element(id) = self.previous else {
            return self.stray(PipelineErrorKind::StrayComma);
        };
        let span = self.bump();
        self.pipeline.elements[id as usize].comma = Some(span);
        self.previous = Previous::Comma(span);
    }

    fn open_bracket(&mut self) {
        match self.previous {
            Previous::Element(id) if self.pipeline[id].brackets.is_none() => {
                let open = self.bump();
                self.pipeline.elements[id as usize].brackets = Some(Brackets { open, close: None });
                self.open.push(id);
                self.previous = Previous::Opening;
            }
            _ => self.stray(PipelineErrorKind::StrayBracket),
        }
    }

    fn close_bracket(&mut self) {
        let Some(id) = self.open.pop() else {
            return self.stray(PipelineErrorKind::StrayBracket);
        };
        self.end_list();
        let close = self.bump();
        self.finish(id, Some(close), close);
        self.previous = Previous::Element(id);
    }

    fn end_list(&mut self) {
        if let (Previous::Comma(span), Dialect::Opt) = (self.previous, self.dialect) {
            self.error(PipelineErrorKind::StrayComma, span, span);
        }
    }

    /// Ends an adaptor, and returns its opening bracket.
    fn finish(&mut self, id: u32, close: Option<Span>, last: Span) -> Span {
        let end = self.pipeline.ids().end;
        let element = &mut self.pipeline.elements[id as usize];
        let open = element.brackets.map_or(element.span, |it| it.open);
        element.brackets = Some(Brackets { open, close });
        element.full_span = element.span.cover(last);
        element.end = end;
        open
    }

    fn element(&mut self) {
        let start = self.at;
        self.take_while(|byte| !b",()<>".contains(&byte));
        let mut text = self.text[start..self.at].to_owned();
        let name_span = (self.locate)(start..self.at);
        let mut parameters = Vec::new();
        // `print<da><normalized-results>` has two groups.
        while self.text[self.at..].trim_ascii_start().starts_with('<') {
            let space = self.skip_space();
            self.reject_space(space);
            let group = self.parameters();
            let texts: Vec<_> = group.iter().map(|it| it.text.as_str()).collect();
            text += &format!("<{}>", texts.join(";"));
            parameters.extend(group.into_iter().filter(|it| !it.text.is_empty()));
        }
        let id = self.pipeline.ids().end;
        let span = (self.locate)(start..self.token_end);
        self.pipeline.elements.push(Element {
            text,
            span,
            name_span,
            parameters,
            brackets: None,
            full_span: span,
            comma: None,
            parent: self.open.last().copied(),
            end: id + 1,
        });
        self.previous = Previous::Element(id);
    }

    fn parameters(&mut self) -> Vec<Parameter> {
        let open = self.bump();
        let rest = &self.text[self.at..];
        let closed = rest.find(['<', '>', '(', ')']);
        let closed = closed.is_some_and(|at| rest[at..].starts_with('>'));
        let mut parameters = Vec::new();
        loop {
            parameters.push(self.parameter(closed));
            match self.peek() {
                Some(b';') => _ = self.bump(),
                Some(b',') if closed => {
                    let span = self.bump();
                    self.error(PipelineErrorKind::CommaInParameters, span, span);
                }
                Some(b'>') => {
                    self.bump();
                    return parameters;
                }
                _ => {
                    let end = Span::empty((self.locate)(self.at..self.at).end);
                    self.error(PipelineErrorKind::UnclosedAngle, open, end);
                    return parameters;
                }
            }
        }
    }

    /// White space ends the parameter only if the list is not `closed` by a `>`.
    fn parameter(&mut self, closed: bool) -> Parameter {
        let mut text = String::new();
        let mut start = self.at;
        let mut end = self.at;
        let mut depth = 0usize;
        loop {
            let from = self.at;
            match self.peek() {
                Some(b'<') => depth += 1,
                Some(b'>') if depth > 0 => depth -= 1,
                Some(byte) if byte.is_ascii_whitespace() && closed => {
                    let space = self.skip_space();
                    self.reject_space(space);
                    if text.is_empty() {
                        (start, end) = (self.at, self.at);
                    }
                    continue;
                }
                Some(byte) if !byte.is_ascii_whitespace() && !b",();>".contains(&byte) => {}
                _ => break,
            }
            self.at += 1;
            self.take_while(|byte| !b",();<>".contains(&byte));
            text.push_str(&self.text[from..self.at]);
            end = self.at;
        }
        let span = (self.locate)(start..end);
        Parameter { text, span }
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn bump(&mut self) -> Span {
        self.at += 1;
        self.token_end = self.at;
        (self.locate)(self.at - 1..self.at)
    }

    /// Advances over `wanted` bytes, and always stops at white space.
    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) {
        let is_taken = |byte: u8| !byte.is_ascii_whitespace() && wanted(byte);
        while self.peek().is_some_and(is_taken) {
            self.at += 1;
        }
        self.token_end = self.at;
    }

    fn skip_space(&mut self) -> Option<Span> {
        let start = self.at;
        while self.peek().is_some_and(|byte| byte.is_ascii_whitespace()) {
            self.at += 1;
        }
        (start < self.at).then(|| (self.locate)(start..self.at))
    }

    fn reject_space(&mut self, space: Option<Span>) {
        if let (Some(span), Dialect::Opt) = (space, self.dialect) {
            self.error(PipelineErrorKind::Space, span, span);
        }
    }

    fn stray(&mut self, kind: PipelineErrorKind) {
        let span = self.bump();
        self.error(kind, span, span);
    }

    fn error(&mut self, kind: PipelineErrorKind, span: Span, fix_at: Span) {
        self.pipeline
            .errors
            .push(PipelineError { kind, span, fix_at });
    }
}
