//! Describes a target's opcodes, registers, register classes and banks, and subregister indices.

use passlens_protocol::{
    InstrDesc, OperandInfo, OperandKind, RegisterClass, SubregisterIndex, TargetInfo,
};

use crate::Markdown;
use crate::wording::counted;

/// A list of registers or classes shows at most this many.
const MAX_LISTED: usize = 32;

pub(super) fn opcode(target: &TargetInfo, name: &str) -> Option<Markdown> {
    let description = target.opcode(name)?;
    let mut content = Markdown::new();
    content.code_block("llvm-mir", &signature(target, name, description));
    content.codes(&description.flags);
    Some(content)
}

/// Writes an instruction with the class or the kind of each operand in its place.
pub(super) fn signature(target: &TargetInfo, name: &str, description: &InstrDesc) -> String {
    let mut results = Vec::from_iter(description.operands.iter().map(|it| operand(target, it)));
    let mut operands = results.split_off(results.len().min(description.defs));
    operands.extend(description.is_variadic.then(|| "...".to_owned()));
    for (flag, registers) in [
        ("implicit-def", &description.implicit_defs),
        ("implicit", &description.implicit_uses),
    ] {
        let registers = register_names(target, registers).into_iter();
        operands.extend(registers.map(|it| format!("{flag} {it}")));
    }
    let equals = if results.is_empty() { "" } else { " = " };
    let all = format!(
        "{}{equals}{name} {}",
        results.join(", "),
        operands.join(", ")
    );
    all.trim_end().to_owned()
}

pub(super) fn register(target: &TargetInfo, name: &str) -> Option<Markdown> {
    let number = target.registers.iter().position(|it| it.name == name)?;
    let mut content = Markdown::new();
    if number == 0 {
        content.prose("`$noreg` stands for no register.");
        return Some(content);
    }
    let number = number as u32;
    let mut classes = Vec::from_iter(
        target
            .classes
            .iter()
            .filter(|it| it.members.contains(&number)),
    );
    // TableGen derives many small classes, so the large ones tell the reader more.
    classes.sort_by_key(|it| std::cmp::Reverse(it.members.len()));
    content.text("Physical register ").code(&format!("${name}"));
    let subregisters = register_names(target, &target.registers[number as usize].subregisters);
    let containing = target
        .registers
        .iter()
        .filter(|it| it.subregisters.contains(&number));
    list(&mut content, "Subregisters", &subregisters);
    list(
        &mut content,
        "Part of",
        &Vec::from_iter(containing.map(|it| format!("${}", it.name))),
    );
    list(
        &mut content,
        "Classes",
        &Vec::from_iter(classes.iter().map(|it| &it.name)),
    );
    Some(content)
}

/// A name that is both means the class, as it does to LLVM's parser.
pub(super) fn class_or_bank(target: &TargetInfo, name: &str) -> Option<Markdown> {
    let mut content = Markdown::new();
    if let Some(class) = target.class(name) {
        content.text("Register class ").code(name);
        content.text(&format!(": {}", class_summary(class)));
        list(
            &mut content,
            "Members",
            &register_names(target, &class.members),
        );
    } else {
        let classes = target.bank(name)?.classes.iter();
        let classes = classes.filter_map(|&it| Some(&target.classes.get(it as usize)?.name));
        content.text("Register bank ").code(name);
        list(&mut content, "Classes", &Vec::from_iter(classes));
    }
    Some(content)
}

pub(super) fn class_summary(class: &RegisterClass) -> String {
    let allocatable = if class.is_allocatable {
        ""
    } else {
        ", not allocatable"
    };
    let (registers, bits) = (
        counted(class.members.len(), "register"),
        counted(class.bits as usize, "bit"),
    );
    format!("{registers} of {bits}{allocatable}")
}

pub(super) fn subregister_index(target: &TargetInfo, name: &str) -> Option<Markdown> {
    let index = target
        .subregister_indices
        .iter()
        .find(|it| it.name == name)?;
    let mut content = Markdown::new();
    content.text("Subregister index ").code(name);
    if let Some(summary) = index_summary(index) {
        content.text(&format!(": {summary}"));
    }
    Some(content)
}

pub(super) fn index_summary(index: &SubregisterIndex) -> Option<String> {
    let bits = counted(index.bits? as usize, "bit");
    Some(match index.offset {
        Some(offset) => format!("{bits} from bit {offset}"),
        None => bits,
    })
}

fn operand(target: &TargetInfo, operand: &OperandInfo) -> String {
    let class = operand.class.and_then(|it| target.classes.get(it as usize));
    let mut text = match (class, operand.kind) {
        (Some(class), _) => class.name.clone(),
        (None, OperandKind::Generic(index)) => format!("type{index}"),
        (None, OperandKind::Register) => "register".into(),
        (None, OperandKind::Immediate) => "imm".into(),
        (None, OperandKind::Memory) => "mem".into(),
        (None, OperandKind::PcRelative) => "pcrel".into(),
        (None, OperandKind::Predicate) => "predicate".into(),
        (None, OperandKind::Other) => "operand".into(),
    };
    if operand.is_early_clobber {
        text.insert_str(0, "early-clobber ");
    }
    text.extend(operand.tied_to.map(|it| format!("(tied-def {it})")));
    text
}

fn register_names(target: &TargetInfo, numbers: &[u32]) -> Vec<String> {
    let registers = numbers
        .iter()
        .filter_map(|&it| target.registers.get(it as usize));
    registers.map(|it| format!("${}", it.name)).collect()
}

fn list(content: &mut Markdown, heading: &str, names: &[impl AsRef<str>]) {
    if !names.is_empty() {
        content
            .paragraph()
            .text(&format!("{heading}: "))
            .codes_up_to(names, MAX_LISTED);
    }
}
