//! Expands lit's substitutions: built-in ones such as `%s`, the suite's, `DEFINE:` and `%if`.

use std::path::Path;

use super::condition::AvailableFeatures;
use crate::lit::{Substitution, UNKNOWN};
use crate::{Span, Unsupported, Word};

pub(super) struct Substitutions<'a> {
    features: AvailableFeatures<'a>,
    /// These substitutions come from the test suite and from the user.
    configured: &'a [Substitution],
    /// These indices into `configured` are being expanded. No substitution applies to its own text.
    active: Vec<usize>,
    built_in: Vec<(&'static str, String)>,
    defined: Vec<(String, Word)>,
    /// Substitutions may still produce this many bytes in this file.
    budget: usize,
}

/// A line after substitution.
#[derive(Default)]
pub(super) struct Expansion {
    pub line: Word,
    /// The text of these substitutions is not fully known. `line` has [`UNKNOWN`] for the gaps.
    pub unknown: Vec<Word>,
    /// The lit configuration, not the user or the file, supplied the text at these spans.
    pub from_suite: Vec<Span>,
    /// Each pair is a false `%if` condition without an `%else`, and the text that it guards.
    pub skipped: Vec<(Word, Word)>,
}

impl<'a> Substitutions<'a> {
    pub fn new(
        path: &Path,
        features: AvailableFeatures<'a>,
        configured: &'a [Substitution],
    ) -> Self {
        let folder = path.parent().filter(|it| *it != Path::new(""));
        let folder = folder.unwrap_or(Path::new("."));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let output = folder.join("Output");
        let temporary = output.join(format!("{name}.tmp"));
        let [path, folder, output, temporary] =
            [path, folder, &output, &temporary].map(|it| it.to_string_lossy().into_owned());
        let polly = format!(
            "-polly-process-unprofitable -polly-remarks-minimal -polly-use-llvm-names \
             -polly-import-jscop-dir={} -polly-codegen-verify",
            protect(&folder)
        );
        let built_in = vec![
            ("%loadNPMPolly", polly.clone()),
            ("%loadPolly", polly),
            ("%basename_t", protect(&name)),
            ("%{s:basename}", protect(&name)),
            ("%{t:stem}", protect(&name)),
            ("%{pathsep}", ":".to_owned()),
            ("%{fs-sep}", "/".to_owned()),
            ("%s", protect(&path)),
            ("%/s", protect(&path)),
            ("%S", protect(&folder)),
            ("%/S", protect(&folder)),
            ("%p", protect(&folder)),
            ("%/p", protect(&folder)),
            ("%t", protect(&temporary)),
            ("%/t", protect(&temporary)),
            ("%T", protect(&output)),
        ];
        Self {
            features,
            configured,
            active: Vec::new(),
            built_in,
            defined: Vec::new(),
            budget: MAX_EXPANDED_BYTES,
        }
    }

    /// Records a `DEFINE:` or `REDEFINE:` of the form `%{name} = text`.
    pub fn define(&mut self, body: &Word) {
        if let Some((name, _)) = body.text.split_once('=') {
            let value = body.slice(name.len() + 1..body.text.len()).trimmed();
            let name = name.trim();
            if name.starts_with("%{") {
                self.defined.retain(|it| it.0 != name);
                self.defined.push((name.to_owned(), value));
            }
        }
    }

    pub fn apply(&mut self, line: &Word) -> Result<Expansion, Unsupported> {
        let mut expansion = Expansion::default();
        self.expand(line, 0, &mut expansion)?;
        Ok(expansion)
    }

    fn expand(
        &mut self,
        line: &Word,
        depth: usize,
        out: &mut Expansion,
    ) -> Result<(), Unsupported> {
        if depth > MAX_DEPTH || (depth > 0 && line.text.len() >= self.budget) {
            let reason = "its substitutions are recursive, or expand to too much text";
            return Err(Unsupported::new(line.span, reason));
        }
        self.budget -= if depth > 0 { line.text.len() + 1 } else { 0 };
        let mut at = 0;
        while let Some(next) = self.next_start(&line.text, at) {
            out.line.push(line, at..next);
            at = next + self.expand_one(line, next, depth, out)?;
        }
        out.line.push(line, at..line.text.len());
        Ok(())
    }

    /// Finds the next `%`, or the next program name that the suite replaces, such as `FileCheck`.
    fn next_start(&self, line: &str, from: usize) -> Option<usize> {
        let percent = line[from..].find('%').map(|it| from + it);
        let before = &line[from..percent.unwrap_or(line.len())];
        let programs = self.applicable().filter(|it| !it.1.name.starts_with('%'));
        let starts = programs.filter_map(|(_, program)| {
            let mut starts = before.match_indices(&program.name).map(|it| from + it.0);
            starts.find(|&at| program.is_at(line, at))
        });
        starts.min().or(percent)
    }

    fn applicable(&self) -> impl Iterator<Item = (usize, &'a Substitution)> {
        let all = self.configured.iter().enumerate();
        all.filter(|(index, it)| {
            // Polly is linked into the worker, however the suite's own `opt` gets it.
            let loads_polly = it.name.ends_with("Polly") && it.text.contains("LLVMPolly");
            let is_unknown = it.text.trim_matches([UNKNOWN, ' ', '"', '\'']).is_empty();
            let has_default = || {
                !it.name.starts_with('%')
                    || conventional(&it.name).is_some()
                    || self.built_in.iter().any(|own| own.0 == it.name)
            };
            let is_overridden =
                loads_polly || is_unknown && it.text.contains(UNKNOWN) && has_default();
            (it.is_from_user || !is_overridden) && !self.active.contains(index)
        })
    }

    /// Expands what starts at `at`, and returns its length.
    fn expand_one(
        &mut self,
        line: &Word,
        at: usize,
        depth: usize,
        out: &mut Expansion,
    ) -> Result<usize, Unsupported> {
        let rest = &line.text[at..];
        if rest.starts_with("%%") {
            out.line.push(line, at..at + 1);
            return Ok(2);
        }
        if rest.starts_with("%if ") {
            return self.conditional(line, at, depth, out);
        }
        if let Some((name, value)) = self.defined.iter().find(|it| rest.starts_with(&it.0)) {
            let (length, value) = (name.len(), value.clone());
            self.expand(&value, depth + 1, out)?;
            return Ok(length);
        }
        let configured = self.applicable().find(|it| it.1.is_at(&line.text, at));
        if let Some((index, substitution)) = configured {
            let name = line.slice(at..at + substitution.name.len());
            let text = with_program(substitution);
            self.active.push(index);
            let result = self.expand(&Word::synthetic(&text, name.span), depth + 1, out);
            self.active.pop();
            out.from_suite
                .extend((!substitution.is_from_user).then_some(name.span));
            out.unknown.extend(text.contains(UNKNOWN).then_some(name));
            return result.map(|()| substitution.name.len());
        }
        let name = name_at_start(rest);
        // A project's own substitutions, such as `%shlibext`, come before `%s`. `%t1` is `%t`.
        let built_in = self.built_in.iter().find(|it| rest.starts_with(it.0));
        let built_in = built_in.filter(|it| it.0.len() >= name.len() || it.0.ends_with('t'));
        let (length, text) = match (conventional(name), built_in) {
            (Some(text), _) => (name.len(), text.to_owned()),
            (None, Some((name, text))) => (name.len(), text.clone()),
            _ if name[1..].starts_with(|it: char| it.is_alphabetic() || it == '{') => {
                out.unknown.push(line.slice(at..at + name.len()));
                (name.len(), UNKNOWN.to_string())
            }
            _ => {
                out.line.push(line, at..at + 1);
                return Ok(1);
            }
        };
        let span = line.span_of(at..at + length);
        out.line.append(&Word::synthetic(&text, span));
        Ok(length)
    }

    fn conditional(
        &mut self,
        line: &Word,
        at: usize,
        depth: usize,
        out: &mut Expansion,
    ) -> Result<usize, Unsupported> {
        let malformed = || Unsupported::new(line.span_of(at..at + 3), "its `%if` is malformed");
        let open = at + line.text[at..].find("%{").ok_or_else(malformed)?;
        let condition = line.slice(at + 3..open).trimmed();
        let holds = self
            .features
            .evaluate(&condition.text)
            .ok_or_else(malformed)?;
        let (then, mut end) = block(line, open).ok_or_else(malformed)?;
        let mut otherwise = None;
        if let Some(rest) = line.text[end..].trim_start().strip_prefix("%else") {
            let open = line.text.len() - rest.trim_start().len();
            let found = block(line, open).ok_or_else(malformed)?;
            (otherwise, end) = (Some(found.0), found.1);
        }
        match (holds, otherwise) {
            (true, _) => self.expand(&then, depth + 1, out)?,
            (false, Some(otherwise)) => self.expand(&otherwise, depth + 1, out)?,
            (false, None) => out.skipped.push((condition, then)),
        }
        Ok(end - at)
    }
}

/// Returns what a name means in every suite that has it, for use when the suite does not define it.
fn conventional(name: &str) -> Option<&'static str> {
    match name[1..].trim_matches(['{', '}']) {
        "opt" => Some("opt"),
        "llc" => Some("llc"),
        "FileCheck" | "filecheck" => Some("FileCheck"),
        "not" => Some("not"),
        "shlibext" | "pluginext" => Some(std::env::consts::DLL_SUFFIX),
        "exeext" => Some(""),
        _ => None,
    }
}

/// Returns a substitution's text. If `%opt` starts with an unknown program, `opt` is assumed.
fn with_program(substitution: &Substitution) -> String {
    let Substitution { name, text, .. } = substitution;
    let (first, rest) = text.trim_start().split_once(' ').unwrap_or((text, ""));
    let program = match name.starts_with('%') {
        true => conventional(name),
        false => Some(name.as_str()),
    };
    match program.filter(|_| first.trim_matches(['"', '\'']).chars().eq([UNKNOWN])) {
        Some(program) => format!("{program} {rest}"),
        None => text.clone(),
    }
}

/// Returns the `%name` or `%{name}` that `text` starts with.
fn name_at_start(text: &str) -> &str {
    let is_plain = |it: char| it.is_alphanumeric() || it == '_';
    let length = match text.strip_prefix("%{") {
        Some(rest) => {
            let after = rest.trim_start_matches(|it| is_plain(it) || "-:/".contains(it));
            text.len() - after.strip_prefix('}').unwrap_or(after).len()
        }
        None => text.len() - text[1..].trim_start_matches(is_plain).len(),
    };
    &text[..length]
}

/// Undoes [`protect`] in a word that has been split off its line.
pub(super) fn restore(word: &mut Word) {
    if word.text.contains(|it: char| it < PLACEHOLDERS_END) {
        let original = |it: char| SPECIAL.get(it as usize).map_or(it, |&byte| byte.into());
        word.text = word.text.chars().map(original).collect();
    }
}

const MAX_DEPTH: usize = 20;
const MAX_EXPANDED_BYTES: usize = 4 << 20;

/// While a line is split, each of these shell characters in a path is replaced by the control
/// character whose code is its index. So a path stays one word whether or not its `%s` is quoted.
/// Tab to carriage return map to themselves.
const SPECIAL: &[u8] = b"\0 '\"\\|&;<\t\n\x0b\x0c\r>#$`";
const PLACEHOLDERS_END: char = SPECIAL.len() as u8 as char;

fn protect(path: &str) -> String {
    let placeholder = |it: char| SPECIAL.iter().position(|&byte| char::from(byte) == it);
    path.chars()
        .map(|it| placeholder(it).map_or(it, |index| char::from(index as u8)))
        .collect()
}

/// Returns the text inside the `%{ … %}` at `open`, and the offset after it.
fn block(line: &Word, open: usize) -> Option<(Word, usize)> {
    let inside = line.text[open..].strip_prefix("%{")?;
    let mut depth = 0;
    for (offset, _) in inside.match_indices('%') {
        let rest = &inside[offset..];
        if rest.starts_with("%if ") || rest.starts_with("%else") {
            depth += 1;
        } else if rest.starts_with("%}") {
            let end = open + 2 + offset;
            if depth == 0 {
                return Some((line.slice(open + 2..end), end + 2));
            }
            depth -= 1;
        }
    }
    None
}
