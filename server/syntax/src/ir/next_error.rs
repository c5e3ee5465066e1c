//! Lets LLVM's parser, which stops at its first error, go on to the next broken item.

use super::{ItemKind, Module};
use crate::Span;

impl Module {
    /// Returns a text with the same offsets in which LLVM finds the parse error after this one.
    /// Returns `None` if nothing follows, or if later errors would only be caused by this one.
    ///
    /// The broken item and those before it are blanked, so a chain of such texts costs
    /// about one parse. It ends in an error for which [`is_unresolved_at_end`] holds, if at all.
    pub fn text_for_next_error(&self, offset: u32, message: &str) -> Option<String> {
        let broken = self.items_in(Span::new(0, offset as usize)).next_back()?;
        if is_needed_later(broken.kind())
            || is_unresolved_at_end(message)
            || self.item(broken.index() + 1).is_none()
        {
            return None;
        }
        let mut bytes = self.text().as_bytes().to_vec();
        for item in self.items().take(broken.index() as usize + 1) {
            if !is_needed_later(item.kind()) {
                bytes[item.span().range()].fill(b' ');
            }
        }
        String::from_utf8(bytes).ok()
    }
}

/// Returns whether LLVM gives this error only at the end of the text, for an undefined name.
pub fn is_unresolved_at_end(message: &str) -> bool {
    let about_a_local = message.starts_with("use of undefined value '%");
    (message.starts_with("use of undefined") && !about_a_local)
        || message.ends_with("in blockaddress")
        || message.ends_with("dso_local_equivalent")
        || message.starts_with("Reference to undefined global")
        || message.starts_with("invalid function forward reference in uselistorder_bb")
}

/// LLVM accepts forward references to all other kinds of item.
fn is_needed_later(kind: ItemKind) -> bool {
    matches!(kind, ItemKind::Type | ItemKind::Header)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_read_is_blanked_but_for_types() {
        let text = "%t = type {}\ndefine void @f() { é }\ndefine void @g() { b }\n";
        let module = Module::parse(text.to_owned());
        let past = |needle, message| {
            module.text_for_next_error(text.find(needle).unwrap() as u32, message)
        };
        let blank = " ".repeat("define void @f() { é }".len());
        assert_eq!(
            past("é", "expected instruction opcode"),
            Some(format!(
                "%t = type {{}}\n{blank}\ndefine void @g() {{ b }}\n"
            ))
        );
        assert_eq!(past("é", "use of undefined value '@h'"), None);
        assert_eq!(past("b }", "expected instruction opcode"), None);
        assert_eq!(past("{}", "expected type"), None);
    }
}
