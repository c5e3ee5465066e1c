//! Puts Polly's reasons for rejecting a region into words.

use passlens_protocol::RejectReason;

use crate::wording::listed;

/// Returns a clause such as "the subscript of %a is not affine".
pub fn reason(reject_reason: &RejectReason) -> String {
    let arrays = listed(&reject_reason.arrays, 4);
    let plain = match reject_reason.kind.as_str() {
        "NonAffineAccess" => return format!("the subscript of {arrays} is not affine"),
        "VariantBasePtr" => return format!("the base pointer {arrays} varies inside the region"),
        "DifferentArrayElementSize" => {
            return format!("{arrays} is accessed with elements of different sizes");
        }
        "Alias" => return format!("{arrays} may alias, and no run-time check can rule that out"),
        "Alloca" => "it allocates on the stack",
        "Entry" => "its region starts at the function's entry block",
        "Excluded" => "Polly leaves this function out",
        "FuncCall" => "it has a call whose effects Polly cannot model",
        "IndirectPredecessor" => "an indirect branch leads into its region",
        "IntToPtr" => "a base pointer is made from an integer",
        "InvalidCond" => "a branch condition is neither a comparison of integers nor a constant",
        "InvalidTerminator" => "a block ends in neither a branch nor a switch",
        "IrreducibleRegion" => "its region has irreducible control flow",
        "LoopBound" => "a loop's trip count is not affine",
        "ReportLoopHasMultipleExits" => "a loop has more than one exit block",
        "LoopHasNoExit" => "a loop has no exit",
        "LoopOnlySomeLatches" => "only some of a loop's latches are in its region",
        "NoBasePtr" => "an access has no base pointer",
        "NoRegion" => "it lies in no region with a single entry and a single exit",
        "NonAffBranch" => "a branch condition is not affine",
        "NonSimpleMemoryAccess" => "an access is volatile or atomic",
        "UndefBasePtr" => "a base pointer is undef",
        "UndefCond" | "UndefOperand" => "a branch depends on undef",
        "UnknownInst" => "it has an instruction that Polly cannot model",
        "Unprofitable" => "Polly does not expect optimising it to pay off",
        "UnreachableInExit" => "its region leads to `unreachable`",
        _ if reject_reason.message.is_empty() => "Polly rejects its region and gives no reason",
        _ => return first_line(&reject_reason.message).to_owned(),
    };
    plain.to_owned()
}

/// Returns a line that says what would help, or else quotes Polly.
pub fn detail(reject_reason: &RejectReason) -> Option<String> {
    let advice = match reject_reason.kind.as_str() {
        "Entry" => "`polly-prepare`, or the phase `prepare`, splits that block.",
        "Excluded" => "See `-polly-only-func`, `-polly-ignore-func` and \"polly.skip.fn\".",
        "FuncCall" => "Inline it, or tell LLVM that it touches no memory.",
        "Unprofitable" => "`-polly-process-unprofitable` makes Polly accept it anyway.",
        "LoopBound" if reject_reason.message.contains("COULDNOTCOMPUTE") => {
            "Scalar evolution cannot compute it."
        }
        "LoopBound" | "NonAffBranch" | "NonAffineAccess" => {
            return Some(format!(
                "Polly says: {}",
                first_line(&reject_reason.message)
            ));
        }
        _ => return None,
    };
    Some(advice.to_owned())
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default().trim()
}
