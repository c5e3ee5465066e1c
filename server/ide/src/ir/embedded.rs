//! Fits the IR's fixes and edits to IR that is embedded in a MIR file.

use crate::{ActionKind, CodeAction, IrFile, TextEdit};

/// Keeps only the quick fixes that edit the text directly. A pass or a rewrite could remove or
/// rename what the machine functions refer to.
pub(super) fn adapt_actions(file: &IrFile, actions: &mut Vec<CodeAction>) {
    if file.mir.is_some() {
        actions.retain(|it| it.kind == ActionKind::QuickFix && it.command.is_none());
        actions
            .iter_mut()
            .for_each(|it| indent(file, &mut it.edits));
    }
}

/// Indents each line that the edits start, since a line with less indentation ends the IR.
pub(crate) fn indent(file: &IrFile, edits: &mut [TextEdit]) {
    let Some(ir) = file.mir.as_ref().and_then(|it| it.ir) else {
        return;
    };
    let text = file.text();
    let first = ir
        .text(text)
        .lines()
        .find(|it| !it.trim().is_empty())
        .unwrap_or("");
    let indentation = &first[..first.len() - first.trim_start().len()];
    for edit in edits.iter_mut().filter(|it| ir.contains(it.span)) {
        let starts_line = |offset: u32| text[..offset as usize].ends_with('\n');
        let mut indented = String::new();
        for (index, line) in edit.text.split_inclusive('\n').enumerate() {
            if (index > 0 || starts_line(edit.span.start)) && !line.trim().is_empty() {
                indented += indentation;
            }
            indented += line;
        }
        if edit.text.ends_with('\n') && !starts_line(edit.span.end) {
            indented += indentation;
        }
        edit.text = indented;
    }
}
