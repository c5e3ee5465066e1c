//! Names and compares the IR units that passes run on.

use passlens_protocol::{IrLevel, IrPosition, IrUnit, Outcome, UnitId};

use crate::wording::listed;
use crate::{IrFile, demangle};

/// The name of the module, which is the only unit that is named in words and not as code.
pub const MODULE: &str = "the module";

/// Names a unit as the IR does: "@f", "%body in @f", "(@f, @g)". Mangled names are demangled.
pub fn name(unit: &IrUnit, input: &IrFile) -> String {
    let functions = Vec::from_iter(unit.functions.iter().map(|it| demangle::short(it)));
    match (unit.level, &functions[..]) {
        (IrLevel::Module, _) => MODULE.into(),
        (IrLevel::Loop | IrLevel::LoopNest, [function]) => {
            format!("{} in {function}", loop_header(unit, input))
        }
        (IrLevel::Other, [function]) => format!("{} in {function}", unit.name),
        (_, [function]) => function.clone(),
        (_, []) => unit.name.clone(),
        (_, functions) => format!("({})", listed(functions, 3)),
    }
}

/// Names a unit for a view that already shows the function of each loop and region.
pub fn label(unit: &IrUnit, input: &IrFile) -> String {
    match (unit.level, &unit.functions[..]) {
        (IrLevel::Loop | IrLevel::LoopNest, _) => format!("loop {}", loop_header(unit, input)),
        (IrLevel::MachineFunction, [only]) => format!("machine function {}", demangle::short(only)),
        (IrLevel::Cgscc, [only]) => format!("({})", demangle::short(only)),
        (IrLevel::Other, _) => unit.name.clone(),
        _ => name(unit, input),
    }
}

/// LLVM gives no name to a loop whose header is numbered, so the number comes from the text.
pub fn loop_header(unit: &IrUnit, input: &IrFile) -> String {
    let name = unit.name.strip_prefix("loop ").unwrap_or(&unit.name);
    let name = name.rsplit_once(" in function ").map_or(name, |it| it.0);
    let written = |place: IrPosition| {
        let function = input.tree.function(place.function)?;
        Some(function.nth_block(place.block?)?.local().operand())
    };
    let origin = unit.origin.filter(|_| name.contains("<unnamed"));
    origin.and_then(written).unwrap_or_else(|| name.to_owned())
}

/// Whether a unit is a loop, a loop nest or a SCoP.
pub fn is_inside_function(unit: &IrUnit) -> bool {
    matches!(
        unit.level,
        IrLevel::Loop | IrLevel::LoopNest | IrLevel::Other
    )
}

/// Whether a pass that runs on `unit` can change `function`.
pub fn covers(unit: &IrUnit, function: &str) -> bool {
    unit.level == IrLevel::Module || unit.functions.iter().any(|it| it == function)
}

/// A loop stays the same unit when a pass gives it another header.
pub fn is_same_unit(outcome: &Outcome, a: UnitId, b: UnitId) -> bool {
    let (first, second) = (&outcome[a], &outcome[b]);
    let is_same_loop = first.loop_id.is_some() && first.loop_id == second.loop_id;
    a == b || is_same_loop && first.functions == second.functions
}
