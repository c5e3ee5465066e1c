//! Cuts printed MIR into functions, and gives their virtual registers FileCheck variables.

use std::sync::LazyLock;

use passlens_syntax::mir::INSTRUCTION_FLAGS;
use regex_lite::{Captures, Regex};
use rustc_hash::FxHashMap;

use super::FunctionPatterns;

/// LLVM's script shortens these opcodes in the names of variables.
const ABBREVIATIONS: [(&str, &str); 11] = [
    ("CONSTANT", "C"),
    ("EXTRACT_VECTOR_ELT", "EVEC"),
    ("FCONSTANT", "C"),
    ("GLOBAL_VALUE", "GV"),
    ("IMPLICIT_DEF", "DEF"),
    ("INSERT_VECTOR_ELT", "IVEC"),
    ("INTRINSIC", "INT"),
    ("INTRINSIC_W_SIDE_EFFECTS", "INT"),
    ("MERGE_VALUES", "MV"),
    ("SHUFFLE_VECTOR", "SHUF"),
    ("UNMERGE_VALUES", "UV"),
];

pub(super) fn functions(output: &str) -> Vec<FunctionPatterns<'_>> {
    let functions = output.split("---\nname:").skip(1).filter_map(|document| {
        let name = document.lines().next()?.trim();
        let (_, body) = document.split_once("\nbody:")?;
        let body = body.split_once('\n')?.1.split_once("\n...")?.0;
        let mut variables = Variables::default();
        Some(FunctionPatterns {
            name: name.trim_matches(['\'', '"']),
            label: format!("name: {name}"),
            lines: body.lines().map(|it| variables.pattern(it)).collect(),
        })
    });
    functions.collect()
}

/// The variables of one function. Each is named after the opcode that defines its register.
#[derive(Default)]
struct Variables {
    of_register: FxHashMap<String, String>,
    counts: FxHashMap<String, u32>,
}

impl Variables {
    fn pattern(&mut self, line: &str) -> String {
        static REGISTER: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"%\d+\b").expect("it is valid"));
        let mut pattern = String::new();
        let mut rest = line;
        if let Some((results, opcode)) = definition(line) {
            let define = |found: &Captures| format!("[[{}:%[0-9]+]]", self.name(&found[0], opcode));
            pattern += &REGISTER.replace_all(results, define);
            rest = &line[results.len()..];
        }
        let refer = |found: &Captures| match self.of_register.get(&found[0]) {
            Some(name) => format!("[[{name}]]"),
            None => found[0].to_owned(),
        };
        pattern + &REGISTER.replace_all(rest, refer)
    }

    fn name(&mut self, register: &str, opcode: &str) -> &str {
        let known = self.of_register.entry(register.to_owned());
        known.or_insert_with(|| {
            let stem = stem(opcode);
            let count = self.counts.entry(stem.clone()).or_default();
            *count += 1;
            match *count - 1 {
                0 => stem,
                index => format!("{stem}{index}"),
            }
        })
    }
}

/// Returns the text before ` = ` and the opcode, if the results are all plain virtual registers.
fn definition(line: &str) -> Option<(&str, &str)> {
    let (results, operation) = line.split_once(" = ")?;
    let is_virtual = |result: &str| {
        let mut words = result.split_whitespace();
        let register = words.find(|it| !matches!(*it, "dead" | "undef"));
        let number = register.and_then(|it| it.strip_prefix('%'));
        number.is_some_and(|it| it.starts_with(|it: char| it.is_ascii_digit()))
    };
    let mut words = operation.split(' ');
    let opcode = words.find(|it| !INSTRUCTION_FLAGS.contains(it))?;
    let is_opcode = opcode.starts_with(|it: char| it.is_ascii_uppercase() || it == 't');
    (is_opcode && results.split(", ").all(is_virtual)).then_some((results, opcode))
}

fn stem(opcode: &str) -> String {
    let mut stem = opcode.strip_prefix("G_").unwrap_or(opcode);
    // The script keeps seven letters of such an opcode, and existing tests have those names.
    if stem.ends_with("_PSEUDO") {
        stem = stem.get(..7).unwrap_or(stem);
    }
    let short = ABBREVIATIONS.iter().find(|it| it.0 == stem);
    let stem = short.map_or(stem, |it| it.1);
    // The count that follows must not run into a digit of the opcode.
    match stem.ends_with(|it: char| it.is_ascii_digit()) {
        true => format!("{stem}_"),
        false => stem.to_owned(),
    }
}
