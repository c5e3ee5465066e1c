//! Splits a `call`, `invoke` or `callbr` into its parts, even while it is being typed.

use passlens_syntax::ir::{Function, Instruction, Name, NameKind, NameTarget, Token};

use super::brackets::{depth_change, find_type, group, span_of, split_list, type_at};

pub(super) struct Call<'m> {
    text: &'m str,
    /// The tokens between the opcode and the callee.
    prefix: Vec<Token>,
    pub callee: Name<'m>,
    /// The argument list with its parentheses. The closing one may be missing.
    pub arguments: Vec<Token>,
}

impl<'m> Call<'m> {
    /// Returns `None` unless the statement calls a global or a local by name.
    pub fn of(statement: Instruction<'m>) -> Option<Self> {
        if !matches!(statement.opcode(), "call" | "invoke" | "callbr") {
            return None;
        }
        let text = statement.function().item().module().text();
        let tokens = statement
            .tokens()
            .filter(|it| it.span > statement.opcode_span());
        let tokens: Vec<_> = tokens.collect();
        let callee = statement
            .operands()
            .find(|name| matches!(name.kind(), NameKind::Global | NameKind::Value))?;
        let at = tokens
            .iter()
            .position(|token| token.span == callee.span())?;
        let rest = &tokens[at + 1..];
        let depth = |tokens: &[Token]| tokens.iter().map(depth_change).sum::<i32>();
        if rest.first()?.text(text) != "(" || depth(&tokens[..at]) != 0 {
            return None;
        }
        Some(Self {
            text,
            prefix: tokens[..at].to_vec(),
            callee,
            arguments: group(rest).to_vec(),
        })
    }

    /// Returns the called function, if the call is direct and the module has that function.
    pub fn function(&self) -> Option<Function<'m>> {
        match self.callee.resolve()? {
            NameTarget::Item(item) => item.function(),
            NameTarget::Local(_) => None,
        }
    }

    /// Returns the call in which `callee` is the called function.
    pub fn with_callee(callee: Name<'m>) -> Option<Self> {
        let statement = callee
            .item()
            .definition()?
            .statement_at(callee.span().start)?;
        Self::of(statement).filter(|call| call.callee == callee)
    }

    /// Builds a `declare` line from the types that are written in the call.
    pub fn declaration(&self) -> Option<String> {
        let text = self.text;
        let (start, return_type) = find_type(&self.prefix, text)?;
        let after_type = &self.prefix[start + return_type.len()..];
        let parameters = match after_type.first().filter(|it| it.text(text) == "(") {
            Some(_) => span_of(group(after_type))?.text(text).to_owned(),
            None => {
                let types = split_list(&self.arguments).into_iter();
                let types =
                    types.map(|argument| Some(span_of(type_at(argument, text)?)?.text(text)));
                format!("({})", types.collect::<Option<Vec<_>>>()?.join(", "))
            }
        };
        let is_convention = |it: &&Token| it.text(text).ends_with("cc");
        let convention = self.prefix[..start].iter().find(is_convention);
        Some(format!(
            "declare {}{} {}{parameters}",
            convention.map_or(String::new(), |it| format!("{} ", it.text(text))),
            span_of(return_type)?.text(text),
            self.callee.text()
        ))
    }
}
