//! Splits a command line into words and operators, as lit's shell does. Nothing is run.
//!
//! `shlex` cannot serve here: it keeps no positions and knows no operators.

use crate::Word;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Token {
    Word(Word),
    /// `|`, `&&`, `;`, `2>&`, `<` and the like.
    Operator(Word),
}

/// Returns `None` if a quote is not closed.
pub(crate) fn tokens(line: &Word) -> Option<Vec<Token>> {
    split(line, true)
}

/// Splits at white space alone, so that `<` and `;` need no quotes.
pub(crate) fn words(line: &Word) -> Option<Vec<Word>> {
    let word = |(Token::Word(it) | Token::Operator(it))| it;
    Some(split(line, false)?.into_iter().map(word).collect())
}

/// Finds the first unquoted `#` that starts a word.
pub(crate) fn comment_start(line: &str) -> Option<usize> {
    let mut quote = None;
    let mut previous = ' ';
    for (at, char) in line.char_indices() {
        match (quote, char) {
            (None, '#') if previous.is_whitespace() => return Some(at),
            (None, '"' | '\'') if line[at + 1..].contains(char) => quote = Some(char),
            (Some(open), _) if open == char => quote = None,
            _ => {}
        }
        previous = char;
    }
    None
}

fn split(line: &Word, operators: bool) -> Option<Vec<Token>> {
    let mut tokens = Vec::new();
    let mut at = 0;
    loop {
        let rest = line.text[at..].trim_ascii_start();
        at = line.text.len() - rest.len();
        if rest.is_empty() || rest.starts_with('#') {
            return Some(tokens);
        }
        if operators && let Some(length) = operator_length(rest) {
            tokens.push(Token::Operator(line.slice(at..at + length)));
            at += length;
        } else {
            tokens.push(Token::Word(word(line, &mut at, operators)?));
        }
    }
}

fn operator_length(text: &str) -> Option<usize> {
    const OPERATORS: [&str; 17] = [
        "2>>", "2>&", "1>&", "&&", "||", "|&", "&>", ">&", ">>", "<<", "2>", "1>", "|", "&", ";",
        "<", ">",
    ];
    let operator = OPERATORS.iter().find(|it| text.starts_with(**it))?;
    Some(operator.len())
}

fn word(line: &Word, at: &mut usize, operators: bool) -> Option<Word> {
    let start = *at;
    let mut word = Word::default();
    let mut quote = None;
    let mut chars = line.text[start..].char_indices().peekable();
    *at = line.text.len();
    while let Some((offset, char)) = chars.next() {
        let here = start + offset;
        let escapes = |next: char| quote.is_none() || "\"\\$`".contains(next);
        match (quote, char) {
            (None, _) if char.is_ascii_whitespace() || (operators && "|&;<>".contains(char)) => {
                *at = here;
                break;
            }
            (None, '"' | '\'') => quote = Some(char),
            (Some(open), _) if open == char => quote = None,
            (None | Some('"'), '\\') if chars.peek().is_some_and(|it| escapes(it.1)) => {
                let (_, next) = chars.next()?;
                word.push(line, here + 1..here + 1 + next.len_utf8());
            }
            _ => word.push(line, here..here + char.len_utf8()),
        }
    }
    word.span = line.span_of(start..*at);
    quote.is_none().then_some(word)
}
