//! Checks with `opt` the IR that passlens writes: a rename, an applied pass and an extracted
//! function.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use passlens_ide::{IrFile, Source, TextEdit, ir};
use passlens_syntax::Span;
use passlens_syntax::ir::{Ident, Item, ItemKind, Module, NameKind, Token, TokenKind, tokens};
use xxhash_rust::xxh3::xxh3_64;

use super::agreement::Agreement;
use super::tools::Tools;
use crate::lit;

const INVALID: Agreement = Agreement::OutOfScope("`opt` fails");

/// Renames one name, picked by the file's hash.
pub fn rename(tools: &Tools, file: &Path) -> Result<Agreement> {
    const NEW: &str = "passlens.renamed";
    let module = parse(file)?;
    if opt(tools, "", module.text())?.is_none() {
        return Ok(INVALID);
    }
    let names = module.items().flat_map(Item::names);
    let names = names.filter(|it| !it.is_unresolved() && !it.ident().starts_with("llvm."));
    let Some(name) = pick(names.collect(), &module) else {
        return Ok(Agreement::OutOfScope("nothing has a name"));
    };
    let is_numbered = name.ident().number().is_some();
    let takes_number = is_numbered && name.text().starts_with(['#', '!']);
    let new = if takes_number { "987654" } else { NEW };
    let edits = match ir::rename(&module, name.span().start + 1, new) {
        Some(Ok(edits)) if !edits.is_empty() => edits,
        _ => return Ok(Agreement::Declined("the rename was refused".into())),
    };

    // Renaming a numbered value renumbers the others, so then all names are stripped. Otherwise the
    // old name is put back into LLVM's output, which does not depend on where passlens found it.
    let renumbers = is_numbered && !takes_number;
    let flags = if renumbers { "-passes=strip" } else { "" };
    let renamed = opt(tools, flags, &TextEdit::apply(&edits, module.text()))?;
    let restored = renamed.map(|it| it.replace(NEW, &name.ident().to_string()));
    let expected = opt(tools, flags, module.text())?;
    Ok(match are_same(tools, restored, expected)? {
        true => Agreement::Same,
        false => Agreement::Differs(format!("other IR after renaming a {:?}", name.kind())),
    })
}

/// Applies the passes of the first RUN line, or `default<O2>` if that has none. The edit is made
/// and checked as it is for an editor, and `opt` then judges it again.
pub fn apply(tools: &Tools, file: &Path) -> Result<Agreement> {
    let module = Arc::new(parse(file)?);
    let lines = lit::run_lines(file)?;
    let words = lines.first().and_then(|it| shlex::split(&it.text));
    let mut words = words.into_iter().flatten();
    let passes = words.find(|it| it.contains("-passes="));
    let flag = passes.unwrap_or("-passes=default<O2>".into());
    let before = opt(tools, "", module.text())?;
    let after = opt(tools, &shlex::try_quote(&flag)?, module.text())?;
    let Some((before, after)) = before.zip(after) else {
        return Ok(INVALID);
    };
    if before == after {
        return Ok(Agreement::OutOfScope("the passes change nothing"));
    }
    if opt(tools, "", &after)?.is_none() {
        return Ok(Agreement::OutOfScope("`opt` cannot read its own output"));
    }
    let edits = tools.runtime.block_on(async {
        // The module has the name that it had for `opt`.
        let source = Source::new("<stdin>", None, module.text().to_owned());
        let input = IrFile::new(source, module.clone());
        let session = tools.engine.session_without_flags(&input).await?;
        session
            .verified_edits(module.clone(), before.clone(), after.clone())
            .await
    });
    let Ok(edits) = edits else {
        return Ok(Agreement::Declined("the edit was refused".into()));
    };
    let merged = TextEdit::apply(&edits, module.text());

    let mut kept = comments(&merged);
    let is_kept = |comment: &&str| {
        let at = kept.iter().position(|it| it == comment);
        at.map(|at| kept.remove(at)).is_some()
    };
    let has_comments = comments(module.text()).iter().all(is_kept);
    let (earlier, later) = (Module::parse(before), Module::parse(after.clone()));
    // LLVM drops invalid debug info from every function as it reads the file.
    let has_debug_info = |it: &Module| {
        it.lookup(NameKind::Metadata, &Ident::bare("llvm.dbg.cu"))
            .is_some()
    };
    let is_stripped = has_debug_info(&module) && !has_debug_info(&earlier);
    let mut untouched = module.functions().map(|it| it.item()).filter(|item| {
        let before = spelled_out(&earlier, *item);
        !is_stripped && before.is_some() && before == spelled_out(&later, *item)
    });
    let unnumbered = without_nodes(&merged);
    let difference = if !are_same(tools, Some(merged.clone()), Some(after))? {
        "other IR"
    } else if !has_comments {
        "a comment is lost"
    } else if !untouched.all(|item| unnumbered.contains(&without_nodes(item.text()))) {
        "an untouched function is rewritten"
    } else {
        return Ok(Agreement::Same);
    };
    Ok(Agreement::Differs(difference.into()))
}

/// Extracts one function, picked by the file's hash. It must be valid and survive `globaldce`.
pub fn cut(tools: &Tools, file: &Path) -> Result<Agreement> {
    let module = parse(file)?;
    let Some(function) = pick(module.functions().collect(), &module) else {
        return Ok(Agreement::OutOfScope("no function"));
    };
    let alone = opt(tools, "-passes=globaldce", &function.extract())?.map(Module::parse);
    Ok(match alone {
        Some(it) if it.items().any(|item| item.kind() == ItemKind::Definition) => Agreement::Same,
        Some(_) => Agreement::Differs("the function is deleted".into()),
        None if opt(tools, "", module.text())?.is_none() => INVALID,
        None => Agreement::Differs("the cut is invalid".into()),
    })
}

/// Returns the tokens of `function` in `printed`, with each attribute group and metadata node
/// replaced by its definition.
fn spelled_out<'m>(printed: &'m Module, function: Item<'_>) -> Option<Vec<&'m str>> {
    let item = printed.lookup(NameKind::Global, &function.name()?.ident())?;
    let spelling = |token: Token| match token.kind {
        TokenKind::Attributes | TokenKind::Metadata => {
            let name = printed.name_at(token.span.end)?;
            let definition = printed.lookup(name.kind(), &name.ident())?;
            Some(definition.text().split_once('=')?.1)
        }
        _ => Some(token.text(printed.text())),
    };
    item.tokens().map(spelling).collect()
}

fn parse(file: &Path) -> Result<Module> {
    Ok(Module::parse(
        String::from_utf8_lossy(&fs::read(file)?).into_owned(),
    ))
}

fn pick<T: Copy>(all: Vec<T>, module: &Module) -> Option<T> {
    let index = (xxh3_64(module.text().as_bytes()) as usize).checked_rem(all.len())?;
    Some(all[index])
}

fn opt(tools: &Tools, flags: &str, ir: &str) -> Result<Option<String>> {
    let script = format!("opt -S {flags} -o module >/dev/null 2>&1 && cat module");
    let answer = tools.filter(&script, ir)?;
    Ok(answer.succeeded.then_some(answer.stdout))
}

/// Tells whether both are valid, and LLVM prints them alike except for comments. The order of the
/// declarations of intrinsics does not count, nor does an unused one, since LLVM adds and moves
/// some each time it upgrades an old call.
fn are_same(tools: &Tools, left: Option<String>, right: Option<String>) -> Result<bool> {
    let print = |ir: Option<String>| ir.map_or(Ok(None), |ir| opt(tools, "", &ir));
    let agree = |both: &[Option<String>; 2]| {
        let [left, right] = both.clone().map(|it| Some(Module::parse(it?).token_hash()));
        left.is_some() && left == right
    };
    let printed = [print(left)?, print(right)?];
    if agree(&printed) {
        return Ok(true);
    }
    let [left, right] = printed.map(|it| print(it.as_deref().map(with_intrinsics_sorted)));
    Ok(agree(&[left?, right?]))
}

fn with_intrinsics_sorted(printed: &str) -> String {
    fn intrinsic(line: &str) -> Option<&str> {
        let name = &line[line.find("@llvm.")?..];
        Some(&name[..name.find('(')?]).filter(|_| line.starts_with("declare "))
    }
    let lines = printed.split_inclusive('\n');
    let (mut declarations, others): (Vec<_>, Vec<_>) =
        lines.partition(|it| intrinsic(it).is_some());
    let rest = others.concat();
    let globals = tokens(&rest, Span::new(0, rest.len())).filter(|it| it.kind == TokenKind::Global);
    let used: HashSet<_> = globals.map(|it| it.text(&rest)).collect();
    declarations.retain(|line| intrinsic(line).is_some_and(|name| used.contains(name)));
    declarations.sort_by_key(|line| intrinsic(line));
    format!("{rest}{}", declarations.concat())
}

/// Returns the comments of a text, except LLVM's lists of predecessors.
fn comments(text: &str) -> Vec<&str> {
    let all = tokens(text, Span::new(0, text.len())).filter(|it| it.kind == TokenKind::Comment);
    let all = all.map(|token| token.text(text));
    all.filter(|it| !it.starts_with("; preds = ") && !it.starts_with("; No pred"))
        .collect()
}

/// Removes the references to metadata, whose renumbering may change an untouched function.
fn without_nodes(text: &str) -> String {
    let all = tokens(text, Span::new(0, text.len())).filter(|it| it.kind != TokenKind::Metadata);
    all.map(|token| token.text(text)).collect()
}
