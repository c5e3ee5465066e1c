//! Finds the IR entity under the cursor, and puts its hover together.

use passlens_protocol::{InspectRequest, InspectResult, IrPosition};
use passlens_syntax::Span;
use passlens_syntax::ir::{Local, NameKind};

use super::linked_markdown::LinkedMarkdown;
use super::position::{place_of, place_of_instruction};
use super::{block, history, value};
use crate::trace::RunView;
use crate::{Hover, IrFile};

/// The argument, instruction, block or function under the cursor.
#[derive(Clone, Debug, PartialEq)]
pub struct InspectTarget {
    span: Span,
    pub question: InspectRequest,
}

impl InspectTarget {
    pub fn at(file: &IrFile, offset: u32) -> Option<Self> {
        let function = file.tree.function_at(offset)?;
        let statement = function.statement_at(offset);
        let (span, question) = match file.tree.name_at(offset) {
            Some(name) if name.span() == function.name_span() => {
                (name.span(), about(place_of(function)))
            }
            // Hovering over a callee inspects the call.
            Some(name) if name.kind() == NameKind::Global => {
                let call = statement.filter(|it| matches!(it.opcode(), "call" | "invoke"))?;
                (name.span(), about(place_of_instruction(call)?))
            }
            Some(name) => {
                let local = name.local()?;
                let user = statement.filter(|_| !name.is_definition() && local.block().is_none());
                let user = user.and_then(place_of_instruction);
                let question = about_local(local)?;
                (name.span(), InspectRequest { user, ..question })
            }
            None => {
                let statement = statement.filter(|it| it.opcode_span().touches(offset))?;
                let place = place_of_instruction(statement)?;
                (statement.opcode_span(), about(place))
            }
        };
        Some(Self { span, question })
    }

    /// Whether LLVM has analyses to show. A function as a whole has only remarks.
    pub fn has_analyses(&self) -> bool {
        self.question.argument.is_some() || self.question.place.block.is_some()
    }

    /// Whether a pipeline can change the target or remark on it, which is not so for an argument.
    pub fn has_history(&self) -> bool {
        self.question.argument.is_none()
    }

    /// Builds the hover. Each of `followed` comes from a job that tracked the target's function.
    pub fn hover(
        &self,
        file: &IrFile,
        facts: &InspectResult,
        followed: &[RunView],
    ) -> Option<Hover> {
        let InspectRequest { place, user, .. } = self.question;
        let mut out = LinkedMarkdown::new(file, place.function, &facts.sizes)?;
        if !out.is_in_text(place) || user.is_some_and(|it| !out.is_in_text(it)) {
            return None;
        }
        if let Some(facts) = &facts.value {
            value::describe(&mut out, facts, user.is_some());
        }
        if let Some(facts) = &facts.memory {
            value::describe_memory(&mut out, facts);
        }
        if let Some(block) = &facts.block {
            block::describe(&mut out, block);
            for facts in &facts.loops {
                block::describe_loop(&mut out, facts);
            }
        }
        for view in followed {
            history::write(&mut out, *view, place);
        }
        let (span, content) = (self.span, out.finish());
        (!content.is_empty()).then_some(Hover { span, content })
    }
}

pub(super) fn about(place: IrPosition) -> InspectRequest {
    InspectRequest {
        place,
        argument: None,
        headers: None,
        user: None,
    }
}

fn about_local(local: Local<'_>) -> Option<InspectRequest> {
    let function = place_of(local.function());
    Some(match (local.instruction(), local.block()) {
        (Some(instruction), _) => about(place_of_instruction(instruction)?),
        (_, Some(block)) => about(IrPosition {
            block: Some(block.index()),
            ..function
        }),
        _ => InspectRequest {
            argument: Some(local.index()),
            ..about(function)
        },
    })
}
