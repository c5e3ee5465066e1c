//! Completes the opcodes, registers, classes and other names in a machine function.

use passlens_syntax::Span;
use passlens_syntax::ir::NameKind as IrNameKind;
use passlens_syntax::mir::{INSTRUCTION_FLAGS, NameKind, REGISTER_FLAGS, is_register_name};
use rustc_hash::FxHashSet;

use super::cursor::Cursor;
use super::{ir_names, target_hover};
use crate::{Completion, CompletionKind};

/// A target can have tens of thousands of opcodes. A list of this length may have been cut, so the
/// editor must ask again as the user types.
pub const MAX_COMPLETIONS: usize = 1000;

pub(super) fn completions(cursor: Cursor) -> Vec<Completion> {
    let Cursor { text, offset, .. } = cursor;
    let source = &cursor.file.source;
    let line = source.line_span(source.line(offset));
    let Some(before) = text
        .get(line.start as usize..offset as usize)
        .filter(|it| is_code(it))
    else {
        return Vec::new();
    };
    let is_part = |it: char| it.is_ascii_alphanumeric() || "_-.$".contains(it);
    let head = before.trim_end_matches(is_part);
    let head = head.strip_suffix(['%', '@']).unwrap_or(head);
    let after = text[offset as usize..].trim_start_matches(|it| is_part(it) && it != '.');
    let mut list = CompletionList {
        cursor,
        span: Span::new(line.start as usize + head.len(), text.len() - after.len()),
        typed: &before[head.len()..],
        completions: Vec::new(),
    };
    let register = list
        .typed
        .strip_prefix('%')
        .and_then(|it| it.split_once('.'));
    match (list.typed.bytes().next(), register) {
        (_, Some(("ir", _))) => list.ir_locals(false),
        (_, Some(("ir-block", _))) => list.ir_locals(true),
        (_, Some((name, _))) if has_subregister_index(name) => {
            list.subregister_indices(name.len() + 2)
        }
        (Some(b'%'), _) => list.local_names(),
        (Some(b'@'), _) => list.globals(),
        (Some(b'$'), _) => list.physical_registers(),
        _ if expects_class(head) => list.classes(),
        _ if cursor.function.is_in_body(list.span) => list.words(head),
        _ => {}
    }
    list.completions
}

/// Returns whether the start of a line ends outside any comment and any string.
fn is_code(before: &str) -> bool {
    let pieces = Vec::from_iter(before.split('"'));
    let is_in_block_comment = before.rfind("/*") > before.rfind("*/");
    pieces.len() % 2 == 1
        && !is_in_block_comment
        && !pieces.iter().step_by(2).any(|it| it.contains([';', '#']))
}

/// `name` is what stands between a `%` and the next dot.
fn has_subregister_index(name: &str) -> bool {
    let is_prefix = matches!(name, "stack" | "fixed-stack" | "const" | "jump-table");
    name == "subreg" || name.parse::<u32>().is_ok() || is_register_name(name) && !is_prefix
}

fn expects_class(head: &str) -> bool {
    let Some(before) = head.trim_end().strip_suffix(':') else {
        return false;
    };
    let word = before.rsplit([' ', '\t', ',', '{']).next().unwrap_or("");
    word == "class" || word.starts_with('%')
}

struct CompletionList<'s> {
    cursor: Cursor<'s>,
    span: Span,
    /// The part of `span` that is before the cursor.
    typed: &'s str,
    completions: Vec<Completion>,
}

impl CompletionList<'_> {
    /// `head` is the line up to the word.
    fn words(&mut self, head: &str) {
        let previous = head.split_whitespace().next_back().unwrap_or("");
        let is_separated = head.ends_with([' ', '\t']);
        let expects_opcode = matches!(previous, "" | "=") || INSTRUCTION_FLAGS.contains(&previous);
        let instruction = self.cursor.function.instruction_at(self.span.start);
        if is_separated && expects_opcode {
            self.add(
                CompletionKind::Keyword,
                "",
                INSTRUCTION_FLAGS.map(|it| (it, ())),
                |()| None,
            );
            let Some(target) = self.cursor.target else {
                return;
            };
            let opcodes = target.opcodes.iter().map(|it| (&*it.0, it));
            self.add(CompletionKind::Function, "", opcodes, |(name, index)| {
                Some(target_hover::signature(
                    target,
                    name,
                    target.descriptions.get(*index)?,
                ))
            });
        } else if !self.typed.is_empty() && instruction.is_some() && !head.contains("::") {
            self.add(
                CompletionKind::Keyword,
                "",
                REGISTER_FLAGS.map(|it| (it, ())),
                |()| None,
            );
        }
    }

    fn local_names(&mut self) {
        let Cursor {
            function,
            text,
            offset,
            ..
        } = self.cursor;
        let mut seen = FxHashSet::default();
        let others = function.names.iter().filter(|it| !it.span.touches(offset));
        let names = others
            .filter_map(|it| Some((it.kind, [it.kind.local_prefix()?, it.key(text)].concat())));
        let names = Vec::from_iter(names.filter(|it| seen.insert(it.1.clone())));
        for (kind, is_block) in [
            (CompletionKind::Value, false),
            (CompletionKind::Label, true),
        ] {
            let of_kind = names
                .iter()
                .filter(|it| (it.0 == NameKind::Block) == is_block);
            self.add(kind, "", of_kind.map(|it| (&*it.1, ())), |()| None);
        }
        // An editor may keep this list while the rest of the word is typed.
        self.ir_locals(false);
        self.ir_locals(true);
    }

    fn ir_locals(&mut self, blocks: bool) {
        let function = ir_names::ir_function(&self.cursor.file.tree, self.cursor.function);
        let locals = function.into_iter().flat_map(|it| it.locals());
        let named =
            locals.filter(|it| it.block().is_some() == blocks && it.ident().number().is_none());
        let names = Vec::from_iter(named.map(|it| it.ident().to_string()));
        let (kind, prefix) = match blocks {
            true => (CompletionKind::Label, "%ir-block."),
            false => (CompletionKind::Value, "%ir."),
        };
        self.add(kind, prefix, names.iter().map(|it| (&**it, ())), |()| None);
    }

    fn globals(&mut self) {
        let names = self.cursor.file.tree.items().filter_map(|it| it.name());
        let globals = names.filter(|it| it.kind() == IrNameKind::Global);
        self.add(
            CompletionKind::Global,
            "",
            globals.map(|it| (it.text(), ())),
            |()| None,
        );
    }

    fn physical_registers(&mut self) {
        let registers = self.cursor.target.into_iter().flat_map(|it| &it.registers);
        self.add(
            CompletionKind::Value,
            "$",
            registers.map(|it| (&*it.name, ())),
            |()| None,
        );
    }

    fn classes(&mut self) {
        let Some(target) = self.cursor.target else {
            return;
        };
        let banks = target
            .banks
            .iter()
            .filter(|it| target.class(&it.name).is_none());
        self.add(
            CompletionKind::Type,
            "",
            banks.map(|it| (&*it.name, ())),
            |()| Some("register bank".into()),
        );
        // LLVM refuses a virtual register of any other class.
        let classes = target.classes.iter().filter(|it| it.is_allocatable);
        self.add(
            CompletionKind::Type,
            "",
            classes.map(|it| (&*it.name, it)),
            |it| Some(target_hover::class_summary(it)),
        );
    }

    /// The index starts `skipped` bytes into the word.
    fn subregister_indices(&mut self, skipped: usize) {
        self.span.start += skipped as u32;
        self.typed = &self.typed[skipped..];
        let indices = self
            .cursor
            .target
            .into_iter()
            .flat_map(|it| &it.subregister_indices);
        let indices = indices.map(|it| (&*it.name, it));
        self.add(
            CompletionKind::Parameter,
            "",
            indices,
            target_hover::index_summary,
        );
    }

    /// Adds the candidates that contain the typed text, first an exact match, and then those that
    /// start with it.
    fn add<'n, T>(
        &mut self,
        kind: CompletionKind,
        prefix: &str,
        candidates: impl IntoIterator<Item = (&'n str, T)>,
        detail: impl Fn(T) -> Option<String>,
    ) {
        let typed = self
            .typed
            .trim_start_matches(['%', '$', '@'])
            .to_lowercase();
        let matching = candidates.into_iter().filter_map(|(name, item)| {
            let label = [prefix, name].concat();
            let position = label.to_lowercase().find(&typed)?;
            Some((position, label, item))
        });
        let mut matching = Vec::from_iter(matching);
        matching.sort_by_key(|(position, label, _)| (*position, label.len() != self.typed.len()));
        matching.truncate(MAX_COMPLETIONS - self.completions.len());
        self.completions
            .extend(matching.into_iter().map(|(_, label, item)| Completion {
                detail: detail(item),
                ..Completion::new(kind, self.span, label)
            }));
    }
}
