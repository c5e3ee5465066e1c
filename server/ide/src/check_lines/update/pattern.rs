//! Turns lines of IR into FileCheck patterns, with a variable for each name that may change.

use passlens_syntax::ir::TokenKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::options::UpdateOptions;
use super::printed_ir::tokens_of;

/// FileCheck can refer back to at most this many definitions on the same line.
const MAX_BACK_REFERENCES: usize = 9;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum PatternPiece<'a> {
    Text(&'a str),
    Variable {
        /// The value, block or global, with its sigil if it is not local.
        key: &'a str,
        /// What the variable matches here.
        text: &'a str,
        regex: &'static str,
        /// What goes before a number to make the variable's name, such as `TMP`.
        stem: &'static str,
    },
}

/// The variables that the checks of one prefix have defined so far.
#[derive(Default)]
pub struct DefinedVariables<'a> {
    names: FxHashMap<&'a str, String>,
    taken: FxHashSet<String>,
    defined: FxHashSet<&'a str>,
}

/// How each block of a function is mentioned in the checked lines.
#[derive(Default)]
pub struct BlockMentions<'a>(FxHashMap<&'a str, Mentions>);

#[derive(Clone, Copy, Default)]
struct Mentions {
    as_heading: bool,
    after_label: bool,
    otherwise: bool,
}

impl<'a> BlockMentions<'a> {
    pub fn of(lines: &[&'a str]) -> Self {
        let mut blocks = Self::default();
        for line in lines {
            for token in tokens_of(line) {
                let (text, start) = (token.text(line), token.span.start as usize);
                match token.kind {
                    TokenKind::Label if start == 0 => {
                        blocks.entry(&text[..text.len() - 1]).as_heading = true;
                    }
                    TokenKind::Local if line[..start].ends_with(" label ") => {
                        blocks.entry(&text[1..]).after_label = true;
                    }
                    TokenKind::Local => blocks.entry(&text[1..]).otherwise = true,
                    _ => {}
                }
            }
        }
        blocks.0.retain(|_, it| it.as_heading || it.after_label);
        blocks
    }

    fn entry(&mut self, name: &'a str) -> &mut Mentions {
        self.0.entry(name).or_default()
    }
}

pub fn pieces<'a>(
    line: &'a str,
    blocks: &BlockMentions,
    options: &UpdateOptions,
) -> Vec<PatternPiece<'a>> {
    let mut pieces = Vec::new();
    let (mut done, mut attachment) = (0, "");
    for token in tokens_of(line).filter(|it| !it.is_trivia()) {
        let (start, end) = (token.span.start as usize, token.span.end as usize);
        let text = token.text(line);
        let is_numbered = text.len() > 1 && text.bytes().skip(1).all(|it| it.is_ascii_digit());
        let before = std::mem::replace(&mut attachment, text);
        // `range` is the text that the variable stands for.
        let (key, range, regex, stem) = match token.kind {
            _ if options.preserve_names => continue,
            TokenKind::Local if is_plain(&text[1..]) && !line[end..].starts_with([']', '>']) => {
                let key = &text[1..];
                match blocks.0.get(key) {
                    Some(it) if it.as_heading => (key, start + 1..end, ".*", "BB"),
                    Some(it) if it.otherwise => (key, start..end, "%.*", "BB"),
                    Some(_) => (key, start - "label ".len()..end, "label %.*", "BB"),
                    None => (key, start..end, "%.*", "TMP"),
                }
            }
            TokenKind::Label if start == 0 && is_plain(&text[..text.len() - 1]) => {
                let key = &text[..text.len() - 1];
                match blocks.0.get(key) {
                    Some(it) if it.after_label || it.otherwise => (key, 0..end - 1, ".*", "BB"),
                    Some(_) => (key, 0..end, ".*:", "BB"),
                    None => continue,
                }
            }
            TokenKind::Global if is_numbered => (text, start + 1..end, "[0-9]+", "GLOB"),
            TokenKind::Attributes => (text, start + 1..end, "[0-9]+", "ATTR"),
            TokenKind::Metadata => (text, start..end, "![0-9]+", metadata_stem(before)),
            _ => continue,
        };
        pieces.push(PatternPiece::Text(&line[done..range.start]));
        done = range.end;
        let text = &line[range];
        pieces.push(PatternPiece::Variable {
            key,
            text,
            regex,
            stem,
        });
    }
    pieces.push(PatternPiece::Text(&line[done..]));
    pieces
}

impl<'a> DefinedVariables<'a> {
    /// Forgets the values and blocks, whose names count within one function.
    pub fn enter_function(&mut self) {
        self.names.retain(|key, _| !is_local(key));
        self.defined.retain(|key| !is_local(key));
        self.taken = self.names.values().cloned().collect();
    }

    /// Gives a value or block this name, unless it has a name or the name is taken.
    pub fn prefer(&mut self, key: &'a str, name: &str) {
        if is_local(key) && !self.names.contains_key(key) && self.taken.insert(name.to_owned()) {
            self.names.insert(key, name.to_owned());
        }
    }

    /// Returns the globals that have a variable.
    pub fn globals(&self) -> impl Iterator<Item = &'a str> {
        self.defined.iter().copied().filter(|it| !is_local(it))
    }

    /// Takes over the variables for globals that another prefix of the same RUN line defines.
    pub fn inherit(&mut self, other: &Self) {
        for key in other.globals() {
            if self.defined.insert(key) {
                self.names.insert(key, other.names[key].clone());
                self.taken.insert(other.names[key].clone());
            }
        }
    }

    /// Returns the pattern for a line. The first mention of each variable defines it.
    pub fn pattern(&mut self, pieces: &[PatternPiece<'a>], options: &UpdateOptions) -> String {
        let mut pattern = String::new();
        let mut defined_here = Vec::new();
        for piece in pieces {
            match *piece {
                PatternPiece::Text(text) => pattern += &escape(text),
                PatternPiece::Variable {
                    key,
                    text,
                    regex,
                    stem,
                } => {
                    let name = self.name(key, stem, options);
                    let place = defined_here.iter().position(|it| *it == key);
                    if self.defined.insert(key) {
                        defined_here.push(key);
                        pattern += &format!("[[{name}:{regex}]]");
                    } else if place.is_some_and(|it| it >= MAX_BACK_REFERENCES) {
                        pattern += text;
                    } else {
                        pattern += &format!("[[{name}]]");
                    }
                }
            }
        }
        pattern
    }

    fn name(&mut self, key: &'a str, stem: &str, options: &UpdateOptions) -> String {
        if let Some(name) = self.names.get(key) {
            return name.clone();
        }
        let mut name = natural_name(key, stem, options);
        let base = name.trim_end_matches(|it: char| it.is_ascii_digit());
        let base = base.to_owned();
        let mut number = name[base.len()..].parse::<u64>().unwrap_or(0);
        while !self.taken.insert(name.clone()) {
            number = number.wrapping_add(1);
            name = format!("{base}{number}");
        }
        self.names.insert(key, name.clone());
        name
    }
}

/// Derives a variable name: `LOOP_EXIT` for `%loop.exit`, `DOTPRE` for `%.pre`, `TMP3` for `%3`.
pub fn natural_name(key: &str, stem: &str, options: &UpdateOptions) -> String {
    let bare = key.trim_start_matches(['@', '#', '!']);
    let is_number = |text: &str| text.parse::<u64>().is_ok();
    let name = match (bare.strip_prefix('.'), bare.strip_prefix("tmp")) {
        _ if bare.starts_with(|it: char| it.is_ascii_digit()) => format!("{stem}{bare}"),
        (Some(rest), _) => format!("dot{rest}"),
        (_, Some(rest)) if is_number(rest) => format!("{}{bare}", options.name_prefix),
        _ => bare.to_owned(),
    };
    name.replace(['.', '-'], "_").to_uppercase()
}

fn metadata_stem(attachment: &str) -> &'static str {
    match attachment {
        "!dbg" => "DBG",
        "!DIAssignID" => "DIASSIGNID",
        "!llvm.access.group" => "ACC_GRP",
        "!llvm.loop" => "LOOP",
        "!prof" => "PROF",
        "!range" => "RNG",
        "!tbaa" => "TBAA",
        "!tbaa.struct" => "TBAA_STRUCT",
        _ => "META",
    }
}

fn is_local(key: &str) -> bool {
    !key.starts_with(['@', '#', '!'])
}

/// A quoted name may hold any character, so it gets no variable and is matched literally.
fn is_plain(name: &str) -> bool {
    let is_allowed = |it: u8| it.is_ascii_alphanumeric() || b"._-".contains(&it);
    !name.is_empty() && name.bytes().all(is_allowed)
}

/// Escapes `{{` and `[[`, which would start a regular expression and a variable.
fn escape(text: &str) -> String {
    let is_bracket = |it: char| it == '{' || it == '[';
    let mut escaped = String::new();
    let mut rest = text;
    while let Some(start) = rest.find(is_bracket) {
        let after = rest[start..].trim_start_matches(is_bracket);
        let brackets = &rest[start..rest.len() - after.len()];
        escaped += &rest[..start];
        match brackets.contains("{{") || brackets.contains("[[") {
            true => {
                let regex = brackets.replace('[', "\\[").replace('{', "\\{");
                escaped += &["{{", &regex, "}}"].concat();
            }
            false => escaped += brackets,
        }
        rest = after;
    }
    escaped + rest
}
