//! Parses a `.pipeline` file: pipeline text with free white space, `#` comments and `@` directives.

use std::path::Path;

use crate::invocation::arguments;
use crate::pipeline::{self, Dialect};
use crate::{
    InputSource, Invocation, InvocationKind, OptInput, PipelineSpelling, PluginArgument, Span,
    Word, shell,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PipelineFile {
    pub invocation: Invocation,
    pub directives: Vec<Directive>,
    /// Each comment runs from its `#` to the end of the line.
    pub comments: Vec<Span>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Directive {
    /// The kind is `None` for an unknown directive.
    pub kind: Option<DirectiveKind>,
    /// The name includes the `@`.
    pub name: Span,
    /// The argument is the rest of the line, without a comment. It can be empty.
    pub argument: Span,
    pub unclosed_quote: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DirectiveKind {
    Input,
    Option,
    Plugin,
}

impl PipelineFile {
    /// Relative paths in the text start at the folder of `path`.
    pub fn parse(text: &str, path: &Path) -> Self {
        let mut file = Self::default();
        let body = file.take_lines(text);
        let mut pipeline = pipeline::parse(&body, &|it| Span::new(it.start, it.end), Dialect::File);
        let end = body.trim_ascii_end().len();
        pipeline.span = Span::new(end - body[..end].trim_ascii_start().len(), end);
        pipeline.contiguous = pipeline.span.text(&body) == pipeline.span.text(text);
        let first = pipeline.elements.first();
        file.invocation = Invocation {
            kind: InvocationKind::PipelineFile,
            span: Span::new(0, text.len()),
            anchor: first.map_or(Span::default(), |it| it.span),
            pipeline,
            spelling: PipelineSpelling::PipelineFile,
            ..Invocation::default()
        };
        file.apply_directives(text, path);
        file
    }

    /// Collects comments and directives, and returns the text with blanks in their place.
    fn take_lines(&mut self, text: &str) -> String {
        let mut body = String::with_capacity(text.len());
        for line in text.split_inclusive(['\n', '\r']) {
            let start = body.len();
            let content = line.trim_ascii_end();
            let indent = content.len() - content.trim_start_matches([' ', '\t', '\u{feff}']).len();
            let is_directive = content[indent..].starts_with('@');
            let code = match is_directive {
                true => shell::comment_start(content),
                false => content.find('#'),
            };
            let code = code.unwrap_or(content.len());
            if code < content.len() {
                self.comments
                    .push(Span::new(start + code, start + content.len()));
            }
            body.push_str(&" ".repeat(indent));
            if is_directive {
                let written = content[indent..code].trim_ascii_end();
                self.directives.push(directive(written, start + indent));
            } else {
                body.push_str(&content[indent..code]);
            }
            body.push_str(&" ".repeat(start + line.len() - body.len()));
        }
        body
    }

    fn apply_directives(&mut self, text: &str, path: &Path) {
        let folder = path.parent().unwrap_or(Path::new(""));
        let invocation = &mut self.invocation;
        let directives = self.directives.iter_mut();
        for directive in directives.filter(|it| !it.argument.is_empty()) {
            let argument = Word::verbatim(text, directive.argument.range());
            let words = shell::words(&argument);
            // A path may hold spaces and apostrophes without quotes.
            let quoted = argument.text.starts_with(['"', '\'']);
            let is_option = directive.kind == Some(DirectiveKind::Option);
            directive.unclosed_quote = words.is_none() && (quoted || is_option);
            let words = words.unwrap_or_default();
            let span = argument.span;
            let path = folder.join(match &words[..] {
                [word] if quoted => &word.text,
                _ => &argument.text,
            });
            match directive.kind {
                _ if directive.unclosed_quote => {}
                Some(DirectiveKind::Input) => invocation.inputs.push(OptInput {
                    assembled_name: None,
                    span,
                    name: path.to_string_lossy().into_owned(),
                    source: InputSource::File(path),
                }),
                Some(DirectiveKind::Plugin) => invocation.plugins.push(PluginArgument {
                    span,
                    legacy_load_flag: None,
                    path,
                    is_from_suite: false,
                }),
                Some(DirectiveKind::Option) => _ = arguments::add(invocation, words, folder),
                None => {}
            }
        }
        if invocation.inputs.is_empty() {
            invocation.inputs.push(OptInput {
                assembled_name: None,
                span: invocation.anchor,
                name: String::new(),
                source: InputSource::Sibling(["ir", "ll"].map(|it| path.with_extension(it))),
            });
        }
    }
}

impl DirectiveKind {
    pub const ALL: [Self; 3] = [Self::Input, Self::Option, Self::Plugin];

    pub fn name(self) -> &'static str {
        match self {
            Self::Input => "@input",
            Self::Option => "@option",
            Self::Plugin => "@plugin",
        }
    }
}

fn directive(line: &str, start: usize) -> Directive {
    let (name, rest) = line.split_at(line.find([' ', '\t']).unwrap_or(line.len()));
    let end = start + line.len();
    Directive {
        kind: DirectiveKind::ALL.into_iter().find(|it| it.name() == name),
        name: Span::new(start, start + name.len()),
        argument: Span::new(end - rest.trim_ascii_start().len(), end),
        unclosed_quote: false,
    }
}
