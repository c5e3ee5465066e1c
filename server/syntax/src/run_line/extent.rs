//! Tracks where a file's last lit directive ends, so that an edit need not rescan a large module.

use super::directive;

#[derive(Clone, Copy, Debug)]
pub struct ScriptExtent {
    end: usize,
    text_length: usize,
}

impl ScriptExtent {
    pub fn of(text: &str) -> Self {
        Self {
            end: directive::last_line_end(text, 0..text.len()).unwrap_or(0),
            text_length: text.len(),
        }
    }

    /// Updates the end after an edit that kept the first `head` and the last `tail` bytes.
    pub fn after_edit(self, text: &str, (head, tail): (u32, u32)) -> Self {
        let (head, tail) = (head as usize, tail as usize);
        let from_end = self.text_length - self.end;
        let end = match directive::last_line_end(text, head..text.len() - tail) {
            _ if from_end < tail && self.end > 0 => text.len() - from_end,
            Some(end) => end,
            None if self.end < head || self.end == 0 => self.end,
            None => directive::last_line_end(text, 0..head).unwrap_or(0),
        };
        let text_length = text.len();
        Self { end, text_length }
    }

    /// Returns the start of `text` that holds all its directives.
    pub fn prefix_of(self, text: &str) -> &str {
        &text[..self.end]
    }
}
