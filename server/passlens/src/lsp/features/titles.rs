//! Gives the code actions of one menu titles that differ.

use std::collections::{HashMap, HashSet};

use lsp_types::CodeAction;

/// At most this many words of a diagnostic's message go into a title.
const WORDS: usize = 6;

/// Actions with one title get the words in which their diagnostics differ, or else a number.
pub fn disambiguate(actions: &mut [CodeAction]) {
    let mut by_title: HashMap<String, Vec<&mut CodeAction>> = HashMap::new();
    for action in actions {
        let title = action.title.clone();
        by_title.entry(title).or_default().push(action);
    }
    for same_title in by_title.into_values().filter(|it| it.len() > 1) {
        let count = same_title.len();
        let numbers = || Vec::from_iter((1..=count).map(|at| format!("{at} of {count}")));
        let notes = differences(&same_title).unwrap_or_else(numbers);
        for (action, note) in same_title.into_iter().zip(notes) {
            action.title += &format!(" ({note})");
        }
    }
}

/// Returns each message from the first word in which they differ, if that makes them all distinct.
fn differences(actions: &[&mut CodeAction]) -> Option<Vec<String>> {
    let messages = actions.iter().map(|action| {
        let message = &action.diagnostics.as_ref()?.first()?.message;
        Some(Vec::from_iter(message.split_whitespace()))
    });
    let messages: Vec<_> = messages.collect::<Option<_>>()?;
    let differs = |&at: &usize| messages.iter().any(|it| it.get(at) != messages[0].get(at));
    let start = (0..messages[0].len()).find(differs)?;
    let notes = messages.iter().map(|words| {
        let rest = words.get(start..).filter(|it| !it.is_empty())?;
        let ellipsis = if rest.len() > WORDS { "…" } else { "" };
        Some(rest[..rest.len().min(WORDS)].join(" ") + ellipsis)
    });
    let notes: Vec<_> = notes.collect::<Option<_>>()?;
    (HashSet::<_>::from_iter(&notes).len() == notes.len()).then_some(notes)
}
