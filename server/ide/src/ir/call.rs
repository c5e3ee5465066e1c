//! The parts of a `call`, `invoke` or `callbr`, even one that is still being typed.

use passlens_syntax::ir::{Function, Instruction, Name, NameKind, Symbol, Token};

use super::brackets::{cover, first_type, group, nesting, split_list, type_at};

pub(super) struct Call<'m> {
    text: &'m str,
    /// What stands between the opcode and the callee.
    prefix: Vec<Token>,
    pub callee: Name<'m>,
    /// From the opening parenthesis, and with the closing one if that is there.
    pub arguments: Vec<Token>,
}

impl<'m> Call<'m> {
    /// None unless the callee is a name.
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
        let depth = |tokens: &[Token]| tokens.iter().map(nesting).sum::<i32>();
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

    /// The function that it calls directly.
    pub fn function(&self) -> Option<Function<'m>> {
        match self.callee.resolve()? {
            Symbol::Item(item) => item.function(),
            Symbol::Local(_) => None,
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

    /// The `declare` that fits it.
    pub fn declaration(&self) -> Option<String> {
        let text = self.text;
        let (start, returned) = first_type(&self.prefix, text)?;
        let spelled = &self.prefix[start + returned.len()..];
        let parameters = match spelled.first().filter(|it| it.text(text) == "(") {
            Some(_) => cover(group(spelled))?.text(text).to_owned(),
            None => {
                let types = split_list(&self.arguments).into_iter();
                let types = types.map(|argument| Some(cover(type_at(argument, text)?)?.text(text)));
                format!("({})", types.collect::<Option<Vec<_>>>()?.join(", "))
            }
        };
        let is_convention = |it: &&Token| it.text(text).ends_with("cc");
        let convention = self.prefix[..start].iter().find(is_convention);
        Some(format!(
            "declare {}{} {}{parameters}",
            convention.map_or(String::new(), |it| format!("{} ", it.text(text))),
            cover(returned)?.text(text),
            self.callee.text()
        ))
    }
}
