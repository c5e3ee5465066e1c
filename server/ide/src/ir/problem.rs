//! Turns a problem that LLVM found in IR into a message, and finds the tokens that it concerns.

use passlens_protocol::{IrEntity, IrEntityKind, Problem, ProblemKind};
use passlens_syntax::Span;
use passlens_syntax::ir::{
    Block, Ident, Instruction, Item, Module, Name, NameKind, TokenKind, tokens,
};

use super::cfg::Cfg;
use super::phi::entries;
use super::place::{Entity, IrVersion};
use crate::Mark;

/// Says what is wrong in the user's own names: "%a does not dominate its use in %exit".
pub fn problem_message(problem: &Problem) -> String {
    let place = |user: &IrEntity| match &user.block {
        Some(block) => format!(" in {block}"),
        None => String::new(),
    };
    match (problem.kind, &problem.values[..]) {
        (ProblemKind::Dominance, [value, user, ..]) => {
            format!("{} does not dominate its use{}", value.name, place(user))
        }
        (ProblemKind::Lcssa, [value, user, header, ..]) => format!(
            "{} is used{}, outside its loop {}, without an LCSSA phi",
            value.name,
            place(user),
            header.name
        ),
        _ => problem.detail.trim_end_matches(['!', '.']).to_owned(),
    }
}

/// Gives the problem's unnamed values the numbers that they have in `module`. The text may leave
/// gaps between numbers, and LLVM does not.
pub(super) fn with_written_numbers(
    module: &Module,
    problem: &Problem,
    version: IrVersion,
) -> Problem {
    let mut problem = problem.clone();
    let is_number = |name: &str| Ident::parse(name).number().is_some();
    for value in problem.values.iter_mut().filter(|it| it.function.is_some()) {
        let entity = Entity::of(module, value, version);
        if let Some(local) = entity
            .and_then(Entity::local)
            .filter(|_| is_number(&value.name))
        {
            value.name = local.operand();
        }
        let block = entity
            .and_then(Entity::instruction)
            .and_then(Instruction::block);
        if let Some((block, name)) = block.zip(value.block.as_mut().filter(|it| is_number(it))) {
            *name = block.local().operand();
        }
    }
    problem
}

/// Marks the problem's values in `module`, with the offending token first. A value that is not in
/// this text gets no mark.
pub fn problem_marks(module: &Module, problem: &Problem, version: IrVersion) -> Vec<Mark> {
    let entity = |index: usize| {
        let value = problem.values.get(index)?;
        Some((Entity::of(module, value, version)?, value))
    };
    let mut marks = Vec::new();
    let mut mark = |span, label: String| {
        if !marks.iter().any(|mark: &Mark| mark.span == span) {
            marks.push(Mark { span, label });
        }
    };
    if let (ProblemKind::Dominance | ProblemKind::Lcssa, [value, ..]) =
        (problem.kind, &problem.values[..])
    {
        let definition = entity(0).map(|(entity, _)| entity);
        if let Some((user, _)) = entity(1) {
            let operand = definition.and_then(|definition| offending_operand(definition, user));
            mark(
                operand.unwrap_or(user.head()),
                format!("{} is used here", value.name),
            );
        }
        if let Some(definition) = definition {
            mark(definition.head(), format!("{} is defined here", value.name));
        }
        if let Some((header, value)) = entity(2) {
            mark(header.head(), format!("the loop's header, {}", value.name));
        }
        return marks;
    }

    let mut entities: Vec<_> = (0..problem.values.len()).filter_map(entity).collect();
    entities.sort_by_key(|(entity, _)| entity.instruction().is_none());
    if let Some((operand, value)) = listed_operand(&entities) {
        mark(operand, format!("{} is used here", value.name));
    }
    for (index, &(entity, value)) in entities.iter().enumerate() {
        let exact = (index == 0).then(|| token_at_fault(module, entity, &problem.detail));
        mark(exact.flatten().unwrap_or(entity.head()), label(value));
    }
    marks
}

/// Where the verifier lists a value and an instruction that uses it, the fault is in that operand.
fn listed_operand<'v>(entities: &[(Entity<'_>, &'v IrEntity)]) -> Option<(Span, &'v IrEntity)> {
    let users = entities
        .iter()
        .filter_map(|(entity, _)| entity.instruction());
    let operands = users
        .filter(|it| it.opcode() != "phi")
        .flat_map(Instruction::operands);
    operands
        .filter(|name| name.kind() == NameKind::Value)
        .find_map(|name| {
            let local = name.local()?;
            let (_, value) = entities
                .iter()
                .find(|(entity, _)| entity.local() == Some(local))?;
            Some((name.span(), *value))
        })
}

fn label(value: &IrEntity) -> String {
    match value.kind {
        IrEntityKind::Metadata => "this metadata".into(),
        IrEntityKind::DebugRecord => "this debug record".into(),
        IrEntityKind::Block => format!("the block {}", value.name),
        _ if value.name.is_empty() => "this instruction".into(),
        _ => format!("{} is defined here", value.name),
    }
}

/// Finds the operand of `user` that names `definition`. If a phi has several, this is the one whose
/// incoming block the definition does not dominate.
fn offending_operand(definition: Entity<'_>, user: Entity<'_>) -> Option<Span> {
    let (local, user) = (definition.local()?, user.instruction()?);
    let names = user.operands().filter(|name| name.local() == Some(local));
    let uses: Vec<_> = names.map(Name::span).collect();
    if uses.len() > 1
        && let Some(defining_block) = definition.instruction().and_then(Instruction::block)
    {
        let cfg = Cfg::of(user.function());
        let is_wrong = |block: Block<'_>| !cfg.dominates(defining_block, block);
        let mut wrong = entries(user).into_iter();
        let wrong = wrong.find(|it| uses.contains(&it.value) && it.block().is_some_and(is_wrong));
        return wrong.map(|entry| entry.value).or(uses.first().copied());
    }
    uses.first().copied()
}

/// Finds the token of `entity` that the verifier's message refers to, if there is one.
fn token_at_fault(module: &Module, entity: Entity<'_>, message: &str) -> Option<Span> {
    if let Some(phi) = entity.instruction().filter(|_| message.starts_with("PHI")) {
        let cfg = Cfg::of(phi.function());
        let predecessors: Vec<_> = cfg.predecessors(phi.block()?).collect();
        let is_no_predecessor = |block| !predecessors.contains(&block);
        let wrong = entries(phi)
            .into_iter()
            .find(|it| it.block().is_some_and(is_no_predecessor));
        return wrong.map(|entry| entry.label.span());
    }
    let groups = module.item_at(entity.span().start)?.names_in(entity.span());
    let groups = groups.filter(|name| name.kind() == NameKind::Attributes);
    let groups = groups.filter_map(|name| module.lookup(name.kind(), &name.ident()));
    let mut spans = std::iter::once(entity.span()).chain(groups.map(Item::span));
    spans.find_map(|span| quoted_token(module, span, message))
}

/// Finds the attribute or metadata kind in `span` that the verifier's message quotes.
pub(super) fn quoted_token(module: &Module, span: Span, message: &str) -> Option<Span> {
    let attachment = message
        .split(' ')
        .find(|word| word.len() > 1 && word.starts_with('!'));
    let quoted = message.split(['\'', '"', '`']).nth(1);
    let keyword = attachment.or(quoted)?.split(['(', ' ']).next()?;
    let mut tokens = tokens(module.text(), span).filter(|token| {
        use TokenKind::{MetadataName, String, Word};
        matches!(token.kind, Word | String | MetadataName)
    });
    let found = tokens.find(|token| token.text(module.text()).trim_matches('"') == keyword);
    found.map(|token| token.span)
}
