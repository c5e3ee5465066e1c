//! Tells whether two prints of MIR differ in more than their numbering.

use passlens_syntax::Span;
use passlens_syntax::ir::Module;
use passlens_syntax::mir::{NameKind, Role};
use rustc_hash::FxHashMap;

use super::parsed::{Function, Parsed, on_one_line};
use crate::{TextEdit, ir};

/// Whether `read`, a print of the merged text, is what a pass `made`. Reading MIR infers
/// properties, so functions are compared with `reread`, a print of `made`. Reading also appends the
/// features of `-mattr` once more, so the IR may be that of either.
pub fn is_same_mir(read: &str, made: &str, reread: &str) -> bool {
    let [left, made, right] = [read, made, reread].map(|it| Parsed::new(it.to_owned()));
    let ir = Module::parse(left.ir());
    let has_same_ir = |other: &Parsed| ir::is_same_module(&ir, &Module::parse(other.ir()));
    (has_same_ir(&made) || has_same_ir(&right))
        && (left.functions().map(normal_form)).eq(right.functions().map(normal_form))
}

/// Returns a function's words and its sorted declarations, with each name numbered by its first
/// use. A virtual register that is declared and never used is left out.
fn normal_form(function: Function) -> (Vec<String>, Vec<(String, String)>) {
    let Function { text, tree } = function;
    let local = |name| {
        function
            .numbered(name)
            .filter(|it| it.0 != NameKind::Metadata)
    };
    let mut numbers = FxHashMap::default();
    let body = tree.names_in(tree.body.unwrap_or_default());
    for name in body.iter().chain(&tree.names) {
        let next = numbers.len();
        if let Some(key) = local(name).filter(|_| name.role != Role::Declaration) {
            numbers.entry(key).or_insert(next);
        }
    }
    let renumbered = |span: Span| {
        let edit = |name| {
            let number = numbers.get(&local(name)?).map(usize::to_string);
            let id = Span {
                start: name.id.start - span.start,
                end: name.id.end - span.start,
            };
            Some(TextEdit::replace(id, number.unwrap_or("unused".into())))
        };
        let names = tree.names_in(span).iter().filter(|it| span.contains(it.id));
        TextEdit::apply(&Vec::from_iter(names.filter_map(edit)), span.text(text))
    };

    let (mut rest, mut declarations) = (String::new(), Vec::new());
    let mut start = tree.span.start;
    for declaration in &tree.declarations {
        let end = declaration.span.start.max(start);
        rest += &renumbered(Span { start, end });
        start = declaration.span.end.max(end);
        let name = tree.name_at(declaration.id.start);
        let key = name.as_ref().and_then(|it| function.numbered(it));
        if key.is_none_or(|it| it.0 != NameKind::VirtualRegister || numbers.contains_key(&it)) {
            let prefix = key.and_then(|it| it.0.local_prefix()).unwrap_or_default();
            declarations.push((
                prefix.to_owned(),
                on_one_line(&renumbered(declaration.span)),
            ));
        }
    }
    rest += &renumbered(Span { start, ..tree.span });
    declarations.sort();
    let words = rest.split_whitespace();
    let words = words.filter(|it| !matches!(*it, "-" | "registers:"));
    (words.map(str::to_owned).collect(), declarations)
}
