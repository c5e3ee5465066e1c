//! Names and compares the IR units that passes run on.

use passlens_protocol::{Level, Outcome, Place, Unit, UnitId};

use crate::IrFile;
use crate::wording::listed;

/// The name of the module, which is the only unit that is named in words and not as code.
pub const MODULE: &str = "the module";

/// Names a unit as the IR does: "@f", "%body in @f", "(@f, @g)".
pub fn name(unit: &Unit, input: &IrFile) -> String {
    match (unit.level, &unit.functions[..]) {
        (Level::Module, _) => MODULE.into(),
        (Level::Loop | Level::LoopNest, [function]) => {
            format!("{} in {function}", loop_header(unit, input))
        }
        (Level::Other, [function]) => format!("{} in {function}", unit.name),
        (_, [function]) => function.clone(),
        (_, []) => unit.name.clone(),
        (_, functions) => format!("({})", listed(functions, 3)),
    }
}

/// Names a unit for a view that already shows the function of each loop and region.
pub fn label(unit: &Unit, input: &IrFile) -> String {
    match (unit.level, &unit.functions[..]) {
        (Level::Loop | Level::LoopNest, _) => format!("loop {}", loop_header(unit, input)),
        (Level::Cgscc, [only]) => format!("({only})"),
        (Level::Other, _) => unit.name.clone(),
        _ => name(unit, input),
    }
}

/// LLVM gives no name to a loop whose header is numbered, so the number comes from the text.
pub fn loop_header(unit: &Unit, input: &IrFile) -> String {
    let name = unit.name.strip_prefix("loop ").unwrap_or(&unit.name);
    let name = name.rsplit_once(" in function ").map_or(name, |it| it.0);
    let written = |place: Place| {
        let function = input.tree.function(place.function)?;
        Some(function.nth_block(place.block?)?.local().operand())
    };
    let origin = unit.origin.filter(|_| name.contains("<unnamed"));
    origin.and_then(written).unwrap_or_else(|| name.to_owned())
}

/// Whether a unit is a loop, a loop nest or a SCoP.
pub fn is_inside_function(unit: &Unit) -> bool {
    matches!(unit.level, Level::Loop | Level::LoopNest | Level::Other)
}

/// Whether a pass that runs on `unit` can change `function`.
pub fn covers(unit: &Unit, function: &str) -> bool {
    unit.level == Level::Module || unit.functions.iter().any(|it| it == function)
}

/// A loop stays the same unit when a pass gives it another header.
pub fn is_same_unit(outcome: &Outcome, a: UnitId, b: UnitId) -> bool {
    let (first, second) = (&outcome[a], &outcome[b]);
    let is_same_loop = first.loop_id.is_some() && first.loop_id == second.loop_id;
    a == b || is_same_loop && first.functions == second.functions
}
