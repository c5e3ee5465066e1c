//! Extracts one function from a module's text into a module of its own, as `llvm-extract` does.

use std::collections::BTreeMap;

use super::{Function, Item, ItemKind, NameKind, NameTarget, Token, TokenKind};
use crate::Span;

impl Function<'_> {
    /// Returns the text of a module that holds this function, with its callees as declarations.
    /// Only the target of an alias or of a `blockaddress` also keeps its body.
    ///
    /// The rest of the module may call the function and write to variables, so their linkage
    /// becomes one that forbids a pass to delete them or to think that it sees all their uses.
    pub fn extract(self) -> String {
        let mut cut = String::new();
        for (index, part) in self.needed_items() {
            let item = Item::new(self.item().module(), index);
            match item.definition() {
                Some(function) if part == Part::Declaration => cut += &function.declaration(),
                None if !is_writable(item) => cut += item.text(),
                _ => push_exported(&mut cut, item),
            }
            cut.push('\n');
        }
        // A global has fewer uses here, so its order of uses would no longer fit. Blanks keep the
        // offsets.
        let blank = |line: &'_ str| match line.starts_with("  uselistorder ") {
            true => line.replace(|it| it != '\n', " "),
            false => line.to_owned(),
        };
        cut.split_inclusive('\n').map(blank).collect()
    }

    /// Returns the `declare` that corresponds to this definition.
    fn declaration(self) -> String {
        let text = self.item().module().text();
        let mut declaration = String::from("declare");
        let mut tokens = self.declared_tokens().skip(1).peekable();
        let mut copied = self.header().start + "define".len() as u32;
        while let Some(token) = tokens.next() {
            let mut end = token.span.end;
            match token.text(text) {
                "comdat" if tokens.peek().is_some_and(|next| next.text(text) == "(") => {
                    end = tokens.nth(2).map_or(end, |close| close.span.end);
                }
                word if word == "comdat" || exported_linkage(word).is_some() => {}
                _ => declaration += &text[copied as usize..end as usize],
            }
            copied = end;
        }
        declaration
    }

    /// Returns the header's tokens up to the first that only a definition may have.
    fn declared_tokens(self) -> impl Iterator<Item = Token> {
        let text = self.item().module().text();
        let tokens = super::tokens(text, self.header()).code();
        tokens.take_while(move |token| {
            token.kind != TokenKind::MetadataName
                && !matches!(token.text(text), "personality" | "prefix" | "prologue")
        })
    }

    /// Returns the indices of the items that the extracted module needs.
    fn needed_items(self) -> BTreeMap<u32, Part> {
        let module = self.item().module();
        let everywhere = module
            .items()
            .filter(|item| matches!(item.kind(), ItemKind::Header | ItemKind::NamedMetadata));
        let mut pending: Vec<_> = everywhere.map(|item| (item, Part::Whole)).collect();
        pending.push((self.item(), Part::Whole));

        let mut needs = BTreeMap::new();
        while let Some((item, part)) = pending.pop() {
            if needs.get(&item.index()) >= Some(&part) {
                continue;
            }
            needs.insert(item.index(), part);
            let declared = item.definition().filter(|_| part == Part::Declaration);
            let last = declared.and_then(|function| function.declared_tokens().last());
            let span = last.map_or(item.span(), |last| Span {
                end: last.span.end,
                ..item.span()
            });
            let used = item.names_in(span).filter(|name| match name.kind() {
                NameKind::Value | NameKind::Label => false,
                NameKind::Comdat => declared.is_none(),
                _ => !name.is_definition(),
            });
            pending.extend(used.filter_map(|name| {
                Some(match name.resolve()? {
                    NameTarget::Local(block) => (block.function().item(), Part::Whole),
                    NameTarget::Item(target) if item.kind() == ItemKind::Alias => {
                        (target, Part::Whole)
                    }
                    NameTarget::Item(target) => (target, Part::Declaration),
                })
            }));
        }
        needs
    }
}

/// How much of a function's definition is needed. Other items are always whole.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Declaration,
    Whole,
}

fn is_writable(item: Item<'_>) -> bool {
    let text = item.module().text();
    let mut words = item.tokens().map(|token| token.text(text));
    item.kind() == ItemKind::Variable
        && words.find(|word| matches!(*word, "global" | "constant")) == Some("global")
}

fn push_exported(out: &mut String, item: Item<'_>) {
    let text = item.module().text();
    // The linkage follows `define`, or `@g =`.
    let position = if item.definition().is_some() { 1 } else { 2 };
    let linkage = item.tokens().nth(position);
    match linkage.and_then(|token| Some((token.span, exported_linkage(token.text(text))?))) {
        Some((span, exported)) => {
            *out += &text[item.span().start as usize..span.start as usize];
            *out += exported;
            *out += &text[span.end as usize..item.span().end as usize];
        }
        None => *out += item.text(),
    }
}

/// Maps a linkage that only a definition can have to the nearest one that cannot be discarded.
fn exported_linkage(word: &str) -> Option<&'static str> {
    match word {
        "private" | "internal" => Some(""),
        "linkonce" | "weak" => Some("weak"),
        "linkonce_odr" | "weak_odr" | "available_externally" => Some("weak_odr"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::ir::Module;

    #[test]
    fn an_extracted_module_holds_what_the_function_reaches() {
        let module = Module::parse(String::from(
            r#"target datalayout = "e"
%pair = type { %half, i8 }
%half = type { i8 }
%unused = type { i8 }
$callee = comdat any
@table = internal constant [1 x ptr] [ptr @callee]
@count = internal global i32 0
@other = global i32 0
@alias = alias void (), ptr @aliased
define linkonce_odr i32 @callee(i32 %x) #0 comdat($callee) align 2 personality ptr @other !a !1 {
  ret i32 %x
}
define internal void @aliased() { ret void }
define internal void @f() {
  %p = alloca %pair, !a !0
  store ptr @table, ptr @count
  call void @alias()
  ret void
}
attributes #0 = { nounwind }
!0 = !{}
!1 = !{i32 1}
"#,
        ));
        let cut = module.function_named("@f").unwrap().extract();
        expect![[r#"
            target datalayout = "e"
            %pair = type { %half, i8 }
            %half = type { i8 }
            @table = internal constant [1 x ptr] [ptr @callee]
            @count =  global i32 0
            @alias = alias void (), ptr @aliased
            declare i32 @callee(i32 %x) #0 align 2
            define  void @aliased() { ret void }
            define  void @f() {
              %p = alloca %pair, !a !0
              store ptr @table, ptr @count
              call void @alias()
              ret void
            }
            attributes #0 = { nounwind }
            !0 = !{}
        "#]]
        .assert_eq(&cut);
    }
}
