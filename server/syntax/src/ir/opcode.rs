//! Classifies opcodes by what the parser must know: their operand layout and their result.

pub fn is_opcode(word: &str) -> bool {
    OperandLayout::of(word).is_some()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum OperandLayout {
    /// The instruction has a result, and a type before each operand.
    Value,
    /// The instruction has a result, and one type for both operands.
    Binary,
    Phi,
    /// The instruction has a result unless it returns `void`.
    Call,
    /// The instruction has no result.
    Effect,
}

impl OperandLayout {
    pub(super) fn of(word: &str) -> Option<OperandLayout> {
        Some(match word {
            "load" | "getelementptr" | "alloca" | "select" | "fneg" | "freeze" | "trunc"
            | "zext" | "sext" | "fptrunc" | "fpext" | "fptoui" | "fptosi" | "uitofp" | "sitofp"
            | "ptrtoint" | "ptrtoaddr" | "inttoptr" | "bitcast" | "addrspacecast"
            | "extractelement" | "insertelement" | "shufflevector" | "extractvalue"
            | "insertvalue" | "cmpxchg" | "atomicrmw" | "va_arg" | "landingpad" | "catchpad"
            | "cleanuppad" | "catchswitch" => OperandLayout::Value,
            "add" | "sub" | "mul" | "udiv" | "sdiv" | "urem" | "srem" | "shl" | "lshr" | "ashr"
            | "and" | "or" | "xor" | "fadd" | "fsub" | "fmul" | "fdiv" | "frem" | "icmp"
            | "fcmp" => OperandLayout::Binary,
            "phi" => OperandLayout::Phi,
            "call" | "invoke" | "callbr" => OperandLayout::Call,
            "store" | "fence" | "ret" | "br" | "switch" | "indirectbr" | "resume"
            | "unreachable" | "catchret" | "cleanupret" => OperandLayout::Effect,
            _ => return None,
        })
    }
}

pub(super) fn is_terminator(opcode: &str) -> bool {
    matches!(
        opcode,
        "ret"
            | "br"
            | "switch"
            | "indirectbr"
            | "invoke"
            | "callbr"
            | "resume"
            | "unreachable"
            | "catchswitch"
            | "catchret"
            | "cleanupret"
    )
}

pub(super) fn is_tail_marker(word: &str) -> bool {
    matches!(word, "tail" | "musttail" | "notail")
}
