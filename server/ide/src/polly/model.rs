//! Lays out a SCoP's polyhedral model for a hover.

use std::fmt::Write;

use passlens_protocol::{AccessKind, ScopModel, ScopStatement, ScopStructure};

use crate::Markdown;
use crate::wording::counted;

/// Each section is folded if the SCoP has more statements than this.
const MAX_UNFOLDED: usize = 4;

pub fn write(content: &mut Markdown, model: &ScopModel) {
    let Some(shape) = &model.shape else {
        let lines = pairs(&model.assumptions);
        return part(content, "Assumptions", "text", &lines, false);
    };
    let fold = shape.size > MAX_UNFOLDED;
    let dependences = match &model.dependences {
        Some(all) if all.is_empty() => "none".to_owned(),
        Some(all) => pairs(all),
        None => "unknown: isl gave up on them".to_owned(),
    };
    part(content, "Statements", "text", &statements(shape), fold);
    part(content, "Arrays", "c", &shape.arrays.join("\n"), true);
    let assumptions = assumptions(model, shape);
    part(content, "Assumptions", "text", &assumptions, true);
    part(content, "Dependences", "text", &dependences, fold);
    part(content, "AST", "c", &tidy(&model.ast), fold);
}

pub fn part(content: &mut Markdown, title: &str, language: &'static str, text: &str, fold: bool) {
    match fold {
        _ if text.is_empty() => content,
        true => content.fold(title, Markdown::new().code_block(language, text)),
        false => content.paragraph().bold(title).code_block(language, text),
    };
}

/// Removes the many empty lines that Polly's AST printer leaves.
pub fn tidy(ast: &str) -> String {
    let lines = ast.lines().filter(|it| !it.trim().is_empty());
    Vec::from_iter(lines).join("\n")
}

fn statements(shape: &ScopStructure) -> String {
    let mut text: String = shape.statements.iter().map(statement).collect();
    if shape.size > shape.statements.len() {
        let rest = shape.size - shape.statements.len();
        let _ = write!(text, "and {}", counted(rest, "more statement"));
    }
    text
}

fn statement(statement: &ScopStatement) -> String {
    let mut text = format!(
        "{} ({})\n  Domain     {}\n  Schedule   {}\n",
        statement.name, statement.block, statement.domain, statement.schedule
    );
    for (index, access) in statement.accesses.iter().enumerate() {
        let label = if index == 0 { "Accesses" } else { "" };
        let kind = match access.kind {
            AccessKind::Read => "read ",
            AccessKind::Write => "write",
            AccessKind::MayWrite => "may write",
        };
        let _ = write!(text, "  {label:11}{kind} {}", access.relation);
        if access.scalar {
            text += " (scalar)";
        }
        if !access.reduction.is_empty() {
            let _ = write!(text, " (reduction with {})", access.reduction);
        }
        text.push('\n');
    }
    text
}

fn assumptions(model: &ScopModel, shape: &ScopStructure) -> String {
    let mut lines = Vec::from_iter(shape.parameters.iter().cloned());
    let contexts = [
        ("Context", &shape.context),
        ("Assumed context", &shape.assumed),
        ("Invalid context", &shape.invalid),
    ];
    lines.extend(contexts.map(|(name, set)| (name.to_owned(), set.clone())));
    lines.extend(model.assumptions.iter().cloned());
    let groups = shape.alias_groups.iter();
    lines.extend(groups.map(|it| ("No overlap of".to_owned(), it.join(", "))));
    pairs(&lines)
}

fn pairs(pairs: &[(String, String)]) -> String {
    let lines = pairs.iter().map(|(name, value)| format!("{name}: {value}"));
    Vec::from_iter(lines).join("\n")
}
