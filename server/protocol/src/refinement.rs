//! What the worker's interpreter finds when it compares or runs functions.
//!
//! Values are text in the syntax of the IR, without their type. An object of the made-up input is
//! called `@object1`, `@object2` and so on.

use serde::{Deserialize, Serialize};

use crate::RunId;

/// Asks a job to compare the functions before and after its passes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct MiscompileSearch {
    /// These are the [`Refinement::suspects`] of an earlier job.
    pub suspects: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Refinement {
    pub checks: Vec<RefinementCheck>,
    /// In a large module, only the pipeline's input and output are compared at first. If they
    /// differ, these functions ran, and a second job that names them finds the pass at fault.
    #[serde(default)]
    pub suspects: Vec<String>,
}

/// The comparison of one function before and after a pass run, or of a written pair.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct RefinementCheck {
    /// For a written pair, this is the target.
    pub function: String,
    /// This is `None` for a written pair, and where the whole pipeline was compared.
    pub run: Option<RunId>,
    /// Both sides could be compared on this many inputs.
    pub inputs: u32,
    pub witness: Option<Box<Witness>>,
    /// This says why no input could be compared.
    pub obstacle: Option<Obstacle>,
    /// For [`Obstacle::Unsupported`], this names the construct.
    pub unsupported: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    UndefinedBehavior,
    OutOfSteps,
    Unsupported,
    /// What the source does depends on a choice that the IR leaves open.
    Unspecified,
    /// The pass changes behavior on purpose.
    NotJudged,
    /// An interprocedural pass changed an internal function, and no input of a caller reached it.
    Internal,
    Interposable,
    Signature,
    /// The pipeline's output differs from its input, but no single pass run does.
    NoPassAtFault,
}

/// An input on which the target does something that the source could not have done.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Witness {
    /// For a written pair, this is the source.
    pub function: String,
    pub arguments: Vec<Argument>,
    /// Each clause describes a part of the input that is not an argument.
    pub circumstances: Vec<String>,
    pub difference: Difference,
    pub before: String,
    pub after: String,
    pub values_before: Vec<InstructionValues>,
    pub values_after: Vec<InstructionValues>,
    /// This is the index of the target's instruction at which the two sides part.
    pub divergence: u32,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Argument {
    pub name: String,
    pub value: String,
    /// This is the value with its type, as LLVM's parser reads it.
    pub constant: String,
}

/// This says what a witness's `before` and `after` are. Arguments and calls count from zero.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Difference {
    Result,
    Argument {
        callee: String,
        argument: u32,
    },
    /// They are bytes, at the end or at the time of a call of `callee`.
    Memory {
        object: String,
        offset: i64,
        callee: Option<String>,
    },
    /// They are the callees of one call of a function outside the module, or "nothing".
    Call {
        number: u32,
    },
    /// `reason` is a phrase whose subject is `function`, such as "divides by zero".
    UndefinedBehavior {
        function: String,
        reason: String,
    },
}

/// The values that one instruction took.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct InstructionValues {
    /// This is its index in its function, in which debug records do not count.
    pub instruction: u32,
    pub count: u32,
    /// These are the first few of the `count` values.
    pub first: Vec<String>,
    pub last: String,
}

/// Asks for one execution of a function.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Evaluate {
    /// This is the function's position among the definitions.
    pub function: u32,
    /// These are constants with commas between them. Their types are optional, and `_` stands for
    /// a made-up value.
    pub arguments: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Evaluation {
    pub ending: Ending,
    /// This is the returned value, or else how the function ended.
    pub result: Option<String>,
    /// This names the undefined behavior, or the unsupported construct.
    pub reason: String,
    #[serde(default)]
    pub arguments: Vec<Argument>,
    pub circumstances: Vec<String>,
    pub values: Vec<InstructionValues>,
    /// This is the index of the function's instruction that ran last.
    pub last: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Returned,
    Unwound,
    /// A call did not return.
    Exited,
    UndefinedBehavior,
    OutOfSteps,
    Unsupported,
    Unspecified,
}
