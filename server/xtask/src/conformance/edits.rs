//! What passlens makes of a text, read back by `opt`: a rename, an applied pass, a cut function.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use passlens_ide::{IrFile, Source, TextEdit, ir};
use passlens_syntax::Span;
use passlens_syntax::ir::{Item, ItemKind, Module, NameKind, Token, TokenKind, tokens};
use xxhash_rust::xxh3::xxh3_64;

use super::tools::Tools;
use super::{Verdict, lit};

const INVALID: Verdict = Verdict::OutOfScope("`opt` fails");

/// Renames one name, picked by the file's hash.
pub fn rename(tools: &Tools, file: &Path) -> Result<Verdict> {
    const NEW: &str = "passlens.renamed";
    let module = parse(file)?;
    if opt(tools, "", module.text())?.is_none() {
        return Ok(INVALID);
    }
    let names = module.items().flat_map(Item::names);
    let names = names.filter(|it| !it.is_unresolved() && !it.ident().starts_with("llvm."));
    let Some(name) = pick(names.collect(), &module) else {
        return Ok(Verdict::OutOfScope("nothing has a name"));
    };
    let is_numbered = name.ident().number().is_some();
    let takes_number = is_numbered && name.text().starts_with(['#', '!']);
    let new = if takes_number { "987654" } else { NEW };
    let edits = match ir::rename(&module, name.span().start + 1, new) {
        Some(Ok(edits)) if !edits.is_empty() => edits,
        _ => return Ok(Verdict::Declined("the rename was refused".into())),
    };

    // A number that goes shifts the others, so then all names are stripped. Else the old name is
    // put back into what LLVM prints, which has no trace of our idea of where it occurs.
    let flags = if is_numbered && !takes_number {
        "-passes=strip"
    } else {
        ""
    };
    let renamed = opt(tools, flags, &TextEdit::apply(&edits, module.text()))?;
    let restored = renamed.map(|it| it.replace(NEW, &name.ident().to_string()));
    let expected = opt(tools, flags, module.text())?;
    Ok(match are_same(tools, restored, expected)? {
        true => Verdict::Same,
        false => Verdict::Differs(format!("other IR after renaming a {:?}", name.kind())),
    })
}

/// Applies the passes of the first RUN line, or `default<O2>` if that has none. The edit is made
/// and checked as it is for an editor, and `opt` then judges it again.
pub fn apply(tools: &Tools, file: &Path) -> Result<Verdict> {
    let module = Arc::new(parse(file)?);
    let words = lit::run_lines(file)?
        .first()
        .and_then(|it| shlex::split(&it.text));
    let passes = words
        .into_iter()
        .flatten()
        .find(|it| it.contains("-passes="));
    let flag = passes.unwrap_or("-passes=default<O2>".into());
    let before = opt(tools, "", module.text())?;
    let after = opt(tools, &shlex::try_quote(&flag)?, module.text())?;
    let Some((before, after)) = before.zip(after) else {
        return Ok(INVALID);
    };
    if before == after {
        return Ok(Verdict::OutOfScope("the passes change nothing"));
    }
    if opt(tools, "", &after)?.is_none() {
        return Ok(Verdict::OutOfScope("`opt` cannot read its own output"));
    }
    let edits = tools.runtime.block_on(async {
        // The module has the name that it had for `opt`.
        let source = Source::new("<stdin>", None, module.text().to_owned());
        let input = IrFile::new(source, module.clone());
        let session = tools.engine.plain_session(&input).await?;
        session
            .edits_towards(module.clone(), before.clone(), after.clone())
            .await
    });
    let Ok(edits) = edits else {
        return Ok(Verdict::Declined("the edit was refused".into()));
    };
    let merged = TextEdit::apply(&edits, module.text());

    let mut kept = comments(&merged);
    let is_kept = |comment: &&str| {
        kept.iter()
            .position(|it| it == comment)
            .map(|at| kept.remove(at))
            .is_some()
    };
    let has_comments = comments(module.text()).iter().all(is_kept);
    let (earlier, later) = (Module::parse(before), Module::parse(after.clone()));
    let mut untouched = module.functions().map(|it| it.item()).filter(|item| {
        let before = spelled_out(&earlier, *item);
        before.is_some() && before == spelled_out(&later, *item)
    });
    let unnumbered = without_nodes(&merged);
    let difference = if !are_same(tools, Some(merged.clone()), Some(after))? {
        "other IR"
    } else if !has_comments {
        "a comment is lost"
    } else if !untouched.all(|item| unnumbered.contains(&without_nodes(item.text()))) {
        "an untouched function is rewritten"
    } else {
        return Ok(Verdict::Same);
    };
    Ok(Verdict::Differs(difference.into()))
}

/// Cuts out one function, picked by the file's hash. It must be valid and outlive `globaldce`.
pub fn cut(tools: &Tools, file: &Path) -> Result<Verdict> {
    let module = parse(file)?;
    let Some(function) = pick(module.functions().collect(), &module) else {
        return Ok(Verdict::OutOfScope("no function"));
    };
    let alone = opt(tools, "-passes=globaldce", &function.cut())?.map(Module::parse);
    Ok(match alone {
        Some(it) if it.items().any(|item| item.kind() == ItemKind::Definition) => Verdict::Same,
        Some(_) => Verdict::Differs("the function is deleted".into()),
        None if opt(tools, "", module.text())?.is_none() => INVALID,
        None => Verdict::Differs("the cut is invalid".into()),
    })
}

/// The tokens of `function` in `printed`, with each attribute group and node by its definition.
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

/// Whether both are valid, and LLVM prints them alike but for its comments. The declarations of
/// `llvm.lifetime.*` do not count: LLVM adds and moves some each time it upgrades an old call.
fn are_same(tools: &Tools, left: Option<String>, right: Option<String>) -> Result<bool> {
    let meaning = |ir: Option<String>| -> Result<_> {
        let print = |ir: Option<String>| ir.map_or(Ok(None), |ir| opt(tools, "", &ir));
        let mut printed = print(ir)?;
        if let Some(text) = printed.as_ref().filter(|it| it.contains("@llvm.lifetime.")) {
            let is_lifetime = |line: &&str| line.starts_with("declare void @llvm.lifetime.");
            let lines = text.split_inclusive('\n').filter(|line| !is_lifetime(line));
            printed = print(Some(lines.collect()))?;
        }
        Ok(printed.map(|it| Module::parse(it).meaning()))
    };
    let left = meaning(left)?;
    Ok(left.is_some() && left == meaning(right)?)
}

/// Without the lists of predecessors, which are LLVM's.
fn comments(text: &str) -> Vec<&str> {
    let all = tokens(text, Span::new(0, text.len())).filter(|it| it.kind == TokenKind::Comment);
    let all = all.map(|token| token.text(text));
    all.filter(|it| !it.starts_with("; preds = ") && !it.starts_with("; No pred"))
        .collect()
}

/// Renumbered metadata may force a change.
fn without_nodes(text: &str) -> String {
    let all = tokens(text, Span::new(0, text.len())).filter(|it| it.kind != TokenKind::Metadata);
    all.map(|token| token.text(text)).collect()
}
