//! Words a problem that LLVM found in some IR, and marks the tokens that it is about.

use passlens_protocol::{Problem, ProblemKind, Value, ValueKind};
use passlens_syntax::Span;
use passlens_syntax::ir::{
    Block, Ident, Instruction, Item, Module, Name, NameKind, TokenKind, tokens,
};

use super::cfg::Flow;
use super::phi::entries;
use super::place::{Moment, Site};
use crate::Mark;

/// What is wrong, in the user's names: "%a does not dominate its use in %exit".
pub fn problem_sentence(problem: &Problem) -> String {
    let place = |user: &Value| match &user.block {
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

/// The problem with its numbered values as `module` spells them, which may leave gaps where LLVM
/// does not.
pub(super) fn respelled(module: &Module, problem: &Problem, moment: Moment) -> Problem {
    let mut problem = problem.clone();
    let is_number = |name: &str| Ident::parse(name).number().is_some();
    for value in problem.values.iter_mut().filter(|it| it.function.is_some()) {
        let site = Site::of(module, value, moment);
        if let Some(local) = site
            .and_then(Site::local)
            .filter(|_| is_number(&value.name))
        {
            value.name = local.operand();
        }
        let block = site
            .and_then(Site::instruction)
            .and_then(Instruction::block);
        if let Some((block, name)) = block.zip(value.block.as_mut().filter(|it| is_number(it))) {
            *name = block.local().operand();
        }
    }
    problem
}

/// The token at fault comes first. Values that are not in this text get no mark.
pub fn problem_marks(module: &Module, problem: &Problem, moment: Moment) -> Vec<Mark> {
    let site = |index: usize| {
        let value = problem.values.get(index)?;
        Some((Site::of(module, value, moment)?, value))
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
        let definition = site(0).map(|(site, _)| site);
        if let Some((user, _)) = site(1) {
            let operand = definition.and_then(|definition| misused(definition, user));
            mark(
                operand.unwrap_or(user.head()),
                format!("{} is used here", value.name),
            );
        }
        if let Some(definition) = definition {
            mark(definition.head(), format!("{} is defined here", value.name));
        }
        if let Some((header, value)) = site(2) {
            mark(header.head(), format!("the loop's header, {}", value.name));
        }
        return marks;
    }

    let mut sites: Vec<_> = (0..problem.values.len()).filter_map(site).collect();
    sites.sort_by_key(|(site, _)| site.instruction().is_none());
    if let Some((operand, value)) = listed_operand(&sites) {
        mark(operand, format!("{} is used here", value.name));
    }
    for (index, &(site, value)) in sites.iter().enumerate() {
        let exact = (index == 0).then(|| token_at_fault(module, site, &problem.detail));
        mark(exact.flatten().unwrap_or(site.head()), label(value));
    }
    marks
}

/// Where the verifier lists a value and an instruction that uses it, the fault is in that operand.
fn listed_operand<'v>(sites: &[(Site<'_>, &'v Value)]) -> Option<(Span, &'v Value)> {
    let users = sites.iter().filter_map(|(site, _)| site.instruction());
    let operands = users
        .filter(|it| it.opcode() != "phi")
        .flat_map(Instruction::operands);
    operands
        .filter(|name| name.kind() == NameKind::Value)
        .find_map(|name| {
            let local = name.local()?;
            let (_, value) = sites.iter().find(|(site, _)| site.local() == Some(local))?;
            Some((name.span(), *value))
        })
}

fn label(value: &Value) -> String {
    match value.kind {
        ValueKind::Metadata => "this metadata".into(),
        ValueKind::DebugRecord => "this debug record".into(),
        ValueKind::Block => format!("the block {}", value.name),
        _ if value.name.is_empty() => "this instruction".into(),
        _ => format!("{} is defined here", value.name),
    }
}

/// The operand of `user` that names `definition`. A phi can have several: then the one whose block
/// the definition does not dominate.
fn misused(definition: Site<'_>, user: Site<'_>) -> Option<Span> {
    let (local, user) = (definition.local()?, user.instruction()?);
    let names = user.operands().filter(|name| name.local() == Some(local));
    let uses: Vec<_> = names.map(Name::span).collect();
    if uses.len() > 1
        && let Some(home) = definition.instruction().and_then(Instruction::block)
    {
        let flow = Flow::of(user.function());
        let is_wrong = |block: Block<'_>| !flow.dominates(home, block);
        let mut wrong = entries(user).into_iter();
        let wrong = wrong.find(|it| uses.contains(&it.value) && it.block().is_some_and(is_wrong));
        return wrong.map(|entry| entry.value).or(uses.first().copied());
    }
    uses.first().copied()
}

/// The part of `site` that the verifier's sentence points at, where it points at one.
fn token_at_fault(module: &Module, site: Site<'_>, sentence: &str) -> Option<Span> {
    if let Some(phi) = site.instruction().filter(|_| sentence.starts_with("PHI")) {
        let flow = Flow::of(phi.function());
        let predecessors: Vec<_> = flow.predecessors(phi.block()?).collect();
        let is_stranger = |block| !predecessors.contains(&block);
        let stranger = entries(phi)
            .into_iter()
            .find(|it| it.block().is_some_and(is_stranger));
        return stranger.map(|entry| entry.label.span());
    }
    let groups = module.item_at(site.span().start)?.names_in(site.span());
    let groups = groups.filter(|name| name.kind() == NameKind::Attributes);
    let groups = groups.filter_map(|name| module.lookup(name.kind(), &name.ident()));
    let mut spans = std::iter::once(site.span()).chain(groups.map(Item::span));
    spans.find_map(|span| quoted_token(module, span, sentence))
}

/// The attribute or kind of metadata in `span` that a sentence of the verifier quotes.
pub(super) fn quoted_token(module: &Module, span: Span, sentence: &str) -> Option<Span> {
    let attachment = sentence
        .split(' ')
        .find(|word| word.len() > 1 && word.starts_with('!'));
    let quoted = sentence.split(['\'', '"', '`']).nth(1);
    let keyword = attachment.or(quoted)?.split(['(', ' ']).next()?;
    let mut tokens = tokens(module.text(), span).filter(|token| {
        use TokenKind::{MetadataName, String, Word};
        matches!(token.kind, Word | String | MetadataName)
    });
    let found = tokens.find(|token| token.text(module.text()).trim_matches('"') == keyword);
    found.map(|token| token.span)
}
