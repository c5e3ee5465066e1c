//! Moves LLVM's diagnostics for a previous text or an extracted function onto the current text.

use std::sync::Arc;

use passlens_ide::{Freshness, IrFile};
use passlens_protocol::{LoadResult, ParseError, Problem};
use passlens_syntax::ir::{Function, Item, Module};

use super::buffer::EditedFunction;
use crate::jobs::audit::{ParseResult, relocate_place};

/// Applies the parse result of a text that differs from `file` at most in comments and white space.
pub(crate) fn apply_current(file: &mut IrFile, parsed: &ParseResult) {
    file.freshness = Freshness::Current;
    file.loaded = Some(parsed.loaded.clone());
    file.more_parse_errors = parsed.more_parse_errors.clone();
    if let Some(read) = (parsed.tree.as_ref()).filter(|it| !Arc::ptr_eq(it, &file.tree)) {
        let tree = file.tree.clone();
        edit(file, |_, errors| {
            for offset in errors.iter_mut().filter_map(|it| it.offset.as_mut()) {
                *offset = read.map_offset(*offset, &tree);
            }
        });
    }
}

/// Keeps the diagnostics of the items that an edit did not touch, until the new text is parsed.
pub(crate) fn carry_over(file: &mut IrFile, previous: &IrFile) {
    file.loaded = previous.loaded.clone();
    file.more_parse_errors = previous.more_parse_errors.clone();
    if Arc::ptr_eq(&file.tree, &previous.tree) || file.loaded.is_none() {
        return;
    }
    let (old, new) = (&previous.tree, file.tree.clone());
    let unchanged = |function: Function<'_>| {
        let now = new.function_named(function.name())?;
        (now.item().token_hash() == function.item().token_hash()).then(|| now.position())
    };
    edit(file, |loaded, errors| {
        errors.retain_mut(|error| {
            error.offset = error.offset.and_then(|it| moved(it, old, &new));
            error.offset.is_some()
        });
        loaded.problems.retain_mut(|problem| {
            relocate(problem, |position| unchanged(old.function(position)?));
            let function = (problem.function.as_ref()).and_then(|it| old.function_named(it));
            function.is_none_or(|it| unchanged(it).is_some())
        });
    });
}

/// Replaces the diagnostics of one function by those that LLVM gave for that function alone.
pub(crate) fn apply_edited_function(
    file: &mut IrFile,
    edited: &EditedFunction,
    parsed: &ParseResult,
) {
    let tree = file.tree.clone();
    let Some(function) = tree.function_named(&edited.function) else {
        return;
    };
    let is_about_it = |problem: &Problem| {
        let named = (problem.function.as_ref()).and_then(|it| tree.function_named(it));
        named.is_some_and(|it| it.item() == function.item())
    };
    // An error outside the function may be caused by the extraction, so it is ignored.
    let error = parsed.loaded.parse_error.as_ref().and_then(|error| {
        let offset = (parsed.tree.as_ref()?).map_offset(error.offset?, &edited.tree);
        Some(ParseError {
            offset: Some(edited.offset_in(&tree, offset)?),
            message: error.message.clone(),
        })
    });
    file.freshness = Freshness::Provisional;
    edit(file, |loaded, errors| {
        errors.retain(|it| !it.offset.is_some_and(|at| function.span().touches(at)));
        errors.extend(error);
        loaded.verifies = parsed.loaded.verifies || loaded.verifies;
        loaded.problems.retain(|it| !is_about_it(it));
        for problem in parsed.loaded.problems.iter().filter(|it| is_about_it(it)) {
            let mut problem = problem.clone();
            relocate(&mut problem, |it| edited.position_in(&tree, it));
            loaded.problems.push(problem);
        }
    });
}

/// Maps the function indices in a problem of the input, where `origin` and `now` are the same.
fn relocate(problem: &mut Problem, position: impl Fn(u32) -> Option<u32>) {
    for value in &mut problem.values {
        relocate_place(&mut value.origin, &position);
        relocate_place(&mut value.now, &position);
    }
}

/// Maps an offset in `old` to one in `new`, if its item has not changed.
fn moved(offset: u32, old: &Module, new: &Module) -> Option<u32> {
    let item = old.item_at(offset)?;
    let is_same = |it: &Item<'_>| it.token_hash() == item.token_hash() && it.text() == item.text();
    let now = new.items().find(is_same)?;
    Some(now.span().start + (offset - item.span().start))
}

/// Lets `change` edit the file's own copy of LLVM's diagnostics, with all parse errors in one list.
fn edit(file: &mut IrFile, change: impl FnOnce(&mut LoadResult, &mut Vec<ParseError>)) {
    let loaded = Arc::make_mut(file.loaded.get_or_insert_default());
    let errors = &mut file.more_parse_errors;
    errors.extend(loaded.parse_error.take());
    change(loaded, errors);
    errors.sort_by_key(|it| it.offset);
    loaded.parse_error = (!errors.is_empty()).then(|| errors.remove(0));
}

#[cfg(test)]
mod tests {
    use passlens_ide::Source;

    use super::super::buffer::IrText;
    use super::*;

    fn text(body: &str, previous: Option<&Arc<IrText>>) -> Arc<IrText> {
        let padding = "-".repeat(crate::limits::LARGE_MODULE);
        let source = Source::new("a.ll", None, format!("{body}\n; {padding}"));
        IrText::new(source, previous)
    }

    /// Returns a parse error at the word `oops`.
    fn parsed(tree: &Arc<Module>) -> ParseResult {
        let error = ParseError {
            offset: tree.text().find("oops").map(|it| it as u32),
            message: String::new(),
        };
        let loaded = LoadResult {
            parse_error: Some(error),
            ..LoadResult::default()
        };
        ParseResult {
            loaded: Arc::new(loaded),
            more_parse_errors: Vec::new(),
            tree: Some(tree.clone()),
        }
    }

    fn marked(file: &IrFile) -> Vec<&str> {
        let first = file.loaded.iter().flat_map(|it| &it.parse_error);
        let offsets = first
            .chain(&file.more_parse_errors)
            .flat_map(|it| it.offset);
        offsets.map(|it| &file.text()[it as usize..][..6]).collect()
    }

    #[test]
    fn an_error_stays_on_its_word_and_is_joined_by_that_of_the_edited_function() {
        let g = "define void @g() { oops.g }";
        let old = text(
            &format!("define internal void @f() {{ ret void }}\n{g}"),
            None,
        );
        let mut previous = old.file();
        apply_current(&mut previous, &parsed(&old.tree));

        let new = text(
            &format!("define internal void @f() {{ oops.f }}\n{g}"),
            Some(&old),
        );
        let mut file = new.file();
        carry_over(&mut file, &previous);
        assert_eq!(marked(&file), ["oops.g"]);
        let [edited] = &new.edited_functions[..] else {
            panic!("one function was edited")
        };
        for _twice in 0..2 {
            apply_edited_function(&mut file, edited, &parsed(&edited.tree));
            assert_eq!(marked(&file), ["oops.f", "oops.g"]);
        }
    }

    #[test]
    fn an_error_goes_with_an_edit_of_its_function() {
        let old = text("define void @g() { oops.g }", None);
        let mut previous = old.file();
        apply_current(&mut previous, &parsed(&old.tree));
        let mut file = text("define void @g() { ret void }", Some(&old)).file();
        carry_over(&mut file, &previous);
        assert!(marked(&file).is_empty());
    }
}
