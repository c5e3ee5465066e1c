//! Puts counts, durations and lists into words.

/// Returns "1 run" or "2 runs".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn times(count: usize) -> String {
    match count {
        1 => "once".into(),
        2 => "twice".into(),
        _ => format!("{count} times"),
    }
}

pub fn duration(nanos: u64) -> String {
    match nanos as f64 {
        it if it < 1e6 => format!("{:.0} µs", (it / 1e3).ceil()),
        it if it < 1e9 => format!("{:.1} ms", it / 1e6),
        it => format!("{:.1} s", it / 1e9),
    }
}

/// Returns "a, b and c", or "a, b and 7 more" if there are more than `most` items.
pub fn listed(items: &[impl AsRef<str>], most: usize) -> String {
    let mut shown = Vec::from_iter(items.iter().take(most).map(|it| it.as_ref().to_owned()));
    if items.len() > most {
        shown.push(format!("{} more", items.len() - most));
    }
    match shown.pop() {
        Some(last) if !shown.is_empty() => format!("{} and {last}", shown.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// Cuts `text` after so many characters, and marks the cut with an ellipsis.
pub fn cut_to(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
