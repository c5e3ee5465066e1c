//! Finds the lines of each function of a test, and the directives among them.

use std::ops::Range;

use passlens_syntax::mir::MirFile;

use crate::check_lines::directive::SUFFIXES;
use crate::check_lines::update::CheckForm;

pub(super) struct TestFile<'a> {
    pub lines: Vec<&'a str>,
    /// These are the functions that checks are written into.
    pub functions: Vec<TestFunction<'a>>,
    pub is_mir: bool,
}

pub(super) struct TestFunction<'a> {
    pub name: &'a str,
    pub lines: Range<usize>,
}

pub(super) struct Directive<'a> {
    pub prefix: &'a str,
    pub is_label: bool,
    pub pattern: &'a str,
}

impl<'a> TestFile<'a> {
    /// The lines of `text` must end in `\n`. In a MIR file, checks of assembly go into the IR.
    pub fn parse(text: &'a str, form: CheckForm, is_mir: bool) -> Self {
        let lines = Vec::from_iter(text.lines());
        let functions = match is_mir && form == CheckForm::Mir {
            true => machine_functions(text),
            false => definitions(&lines),
        };
        Self {
            lines,
            functions,
            is_mir,
        }
    }

    /// Returns, for each line, the function that it is in or is a check of. A check outside any
    /// function belongs to the one that its label, or a label just above it, names.
    pub fn owners(&self) -> Vec<Option<&'a str>> {
        let mut owners = vec![None; self.lines.len()];
        for function in &self.functions {
            owners[function.lines.clone()].fill(Some(function.name));
        }
        let mut labelled = None;
        for (line, owner) in self.lines.iter().zip(&mut owners) {
            match directive(line) {
                _ if owner.is_some() || is_code(line) => labelled = None,
                Some(it) if it.is_label => labelled = self.named_by(it.pattern),
                _ => {}
            }
            *owner = owner.or(labelled);
        }
        owners
    }

    /// Reads labels such as `f:`, `_f:`, `name: f` and `{{^}}f:`.
    fn named_by(&self, pattern: &str) -> Option<&'a str> {
        let pattern = pattern.trim_start_matches("{{^}}");
        let pattern = pattern.strip_prefix("name:").unwrap_or(pattern).trim();
        let symbol = pattern.trim_end_matches([':', '(']).trim_matches('"');
        let names = [Some(symbol), symbol.strip_prefix(['_', '@'])];
        names.into_iter().flatten().find_map(|name| {
            let function = self.functions.iter().find(|it| it.name == name);
            function.map(|it| it.name)
        })
    }
}

/// Parses a line that is only a comment. Any word counts as a prefix, since tests of `llc` have
/// prefixes such as `64BIT` and `-O0`.
pub(super) fn directive(line: &str) -> Option<Directive<'_>> {
    let comment = line.trim_start().strip_prefix([';', '#'])?;
    let (word, pattern) = comment.trim_start_matches([';', '#']).split_once(':')?;
    let name = word.trim_start().trim_end_matches("{LITERAL}");
    let prefix = SUFFIXES.iter().find_map(|it| name.strip_suffix(it));
    let prefix = prefix.or(name.rsplit_once("-COUNT-").map(|it| it.0));
    Some(Directive {
        prefix: prefix.unwrap_or(name),
        is_label: name.ends_with("-LABEL"),
        pattern: pattern.trim(),
    })
}

pub(super) fn is_code(line: &str) -> bool {
    let line = line.trim_start();
    !line.is_empty() && !line.starts_with([';', '#'])
}

fn definitions<'a>(lines: &[&'a str]) -> Vec<TestFunction<'a>> {
    let mut functions = Vec::new();
    let mut open = None;
    for (index, line) in lines.iter().enumerate() {
        let code = line.split(';').next().unwrap_or_default().trim();
        // A function on a single line has no place for checks.
        if code.starts_with("define ") && !code.ends_with('}') {
            let name = code.split_once('@').and_then(|it| it.1.split('(').next());
            open = name.map(|it| (it.trim().trim_matches('"'), index));
        } else if let Some((name, start)) = open.take_if(|_| ends_function(line, code)) {
            let lines = start..index + 1;
            functions.push(TestFunction { name, lines });
        }
    }
    functions
}

/// An instruction can end in the brace of a constant or a type, but is indented.
fn ends_function(line: &str, code: &str) -> bool {
    code == "}" || line.starts_with('}')
}

fn machine_functions(text: &str) -> Vec<TestFunction<'_>> {
    let ends = Vec::from_iter(text.match_indices('\n').map(|it| it.0));
    let line = |offset: u32| ends.partition_point(|it| *it < offset as usize);
    let functions = MirFile::parse(text).functions.into_iter();
    let functions = functions.map(|it| TestFunction {
        name: it.name_span.text(text).trim_matches(['\'', '"']),
        lines: line(it.span.start)..ends.len().min(line(it.span.end) + 1),
    });
    functions.collect()
}
