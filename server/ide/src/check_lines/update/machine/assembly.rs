//! Cuts assembly into functions, and turns their lines into patterns.

use std::sync::LazyLock;

use passlens_syntax::lit::target;
use regex_lite::Regex;

use super::FunctionPatterns;
use crate::check_lines::update::options::UpdateOptions;

/// The targets whose assembly passlens can cut as LLVM's script does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    X86,
    AArch64,
    Arm,
    RiscV,
    Amdgpu,
    Nvptx,
    PowerPc,
    WebAssembly,
    /// These targets put nothing but `.cfi_startproc` before a body.
    Plain,
}

impl Target {
    pub fn of_triple(triple: &str) -> Option<Target> {
        Some(match target::of_triple(triple)? {
            "X86" => Target::X86,
            "AArch64" => Target::AArch64,
            "ARM" => Target::Arm,
            "RISCV" | "LoongArch" => Target::RiscV,
            "AMDGPU" => Target::Amdgpu,
            "NVPTX" => Target::Nvptx,
            "PowerPC" => Target::PowerPc,
            "WebAssembly" => Target::WebAssembly,
            "BPF" | "SystemZ" => Target::Plain,
            _ => return None,
        })
    }

    /// Returns the function's name and the number of lines of its head, if a function starts here.
    fn head<'a>(self, lines: &[&'a str]) -> Option<(&'a str, usize)> {
        let line = lines.first()?;
        if self == Target::Nvptx {
            let is_function = line.starts_with('.')
                && (line.split(' ')).any(|it| matches!(it, ".func" | ".entry"));
            let code = line.split("//").next().filter(|_| is_function)?;
            let name = code.rsplit_once('(')?.0.rsplit([' ', ')']).next()?;
            let brace = lines
                .iter()
                .position(|it| *it == "{" || it.ends_with(';'))?;
            return (lines[brace] == "{").then_some((name, brace));
        }
        let (label, comment) = line.split_once(':')?;
        let comment = comment
            .trim_start()
            .trim_start_matches(['#', '/', ';', '@']);
        let name = match comment.trim_start() {
            // On AIX, the entry point of `f` is `.f`, and has no comment.
            "" if self == Target::PowerPc && !label.starts_with(".L") => label.strip_prefix('.')?,
            comment => comment.strip_prefix('@')?.trim_matches('"'),
        };
        let symbols = [
            Some(label.trim_matches('"')),
            label.strip_prefix(['_', '.']),
        ];
        symbols.contains(&Some(name)).then_some((name, 1))
    }

    /// Returns how many lines between the head and the body go unchecked.
    fn preamble(self, lines: &[&str]) -> usize {
        let count_while = |is_skipped: fn(&str) -> bool| {
            lines.iter().take_while(|it| is_skipped(it.trim())).count()
        };
        let after = |wanted: &str| {
            let aliases = count_while(|it| it.contains("$local"));
            let is_next = lines.get(aliases).is_some_and(|it| it.trim() == wanted);
            if is_next { aliases + 1 } else { 0 }
        };
        match self {
            Target::X86 | Target::RiscV | Target::PowerPc => {
                let is_body = |it: &&str| match self {
                    Target::PowerPc => it.contains('#'),
                    _ => it.starts_with('#'),
                };
                lines.iter().position(is_body).unwrap_or(0)
            }
            Target::Arm => after(".fnstart"),
            Target::AArch64 | Target::Plain => count_while(|it| it == ".cfi_startproc"),
            Target::Amdgpu | Target::Nvptx | Target::WebAssembly => 0,
        }
    }

    fn ends_body(self, name: &str, lines: &[&str]) -> bool {
        let line = lines[0].trim_start();
        let starts = |all: &[&str]| all.iter().any(|it| line.starts_with(it));
        let is_sized = || lines.get(1).is_some_and(|it| it.starts_with("\t.size"));
        line.contains("-- End function")
            || match self {
                Target::X86 => {
                    starts(&[".cfi_endproc", ".globl", ".comm", ".section", ".subsection"])
                        || line.ends_with(':') && is_sized()
                }
                Target::AArch64 => starts(&[".Lfunc_end", ".cfi_endproc"]),
                Target::Amdgpu => starts(&[".Lfunc_end", ".section"]),
                Target::PowerPc => {
                    let end = line
                        .strip_prefix("L..")
                        .and_then(|it| it.strip_prefix(name));
                    starts(&[".Lfunc_end"]) || end == Some("0:")
                }
                Target::WebAssembly => starts(&[".Lfunc_end", "end_function"]),
                _ => starts(&[".Lfunc_end"]),
            }
    }

    /// Whether a line at the end of a body goes unchecked, as PowerPC's traceback table does.
    fn is_trailer(self, line: &str) -> bool {
        let directive = line.split_whitespace().next();
        match self {
            Target::PowerPc => matches!(directive, Some(".long" | ".quad" | ".byte" | ".vbyte")),
            _ => directive.is_none(),
        }
    }
}

pub(super) fn functions<'a>(
    output: &'a str,
    target: Target,
    options: &UpdateOptions,
) -> Vec<FunctionPatterns<'a>> {
    let lines = Vec::from_iter(output.lines());
    let mut functions = Vec::new();
    let mut rest = &lines[..];
    while !rest.is_empty() {
        let Some((name, head)) = target.head(rest) else {
            rest = &rest[1..];
            continue;
        };
        let label = match target {
            Target::Nvptx => format!("{name}("),
            _ if rest[0].starts_with('"') => format!("\"{name}\":"),
            _ => format!("{name}:"),
        };
        rest = &rest[head..];
        let end = (0..rest.len()).find(|&it| target.ends_body(name, &rest[it..]));
        let (all, after) = rest.split_at(end.unwrap_or(0));
        // A variable can have a label like a function's, and ends where the next label starts.
        if all.is_empty() || all.iter().any(|it| it.contains("-- Begin function")) {
            continue;
        }
        rest = after;
        let body = &all[target.preamble(all)..];
        let length = body.iter().rposition(|it| !target.is_trailer(it));
        let body = options.filtered(body[..length.map_or(0, |it| it + 1)].iter().copied());
        let mut lines = Vec::from_iter(body.iter().map(|it| pattern(it, target, options)));
        // By LLVM's convention, a stress test checks only that the function is compiled.
        if name.starts_with("stress") {
            lines.drain(..lines.len().saturating_sub(1));
        }
        functions.push(FunctionPatterns { name, label, lines });
    }
    functions
}

/// Makes a pattern match the returns of both 32-bit and 64-bit x86, so that RUN lines can share it.
pub(super) fn with_any_return(pattern: &str) -> String {
    static RETURN: LazyLock<Regex> = LazyLock::new(|| regex("ret[lq]"));
    RETURN.replace_all(pattern, "ret{{[l|q]}}").into_owned()
}

fn pattern(line: &str, target: Target, options: &UpdateOptions) -> String {
    let code = line.trim_start();
    let indentation = match &line[..line.len() - code.len()] {
        short @ ("" | " ") => short,
        blanks if blanks.len() > 1 && blanks.starts_with('\t') => "   ",
        _ => "  ",
    };
    let words = Vec::from_iter(code.split_whitespace()).join(" ");
    let line = format!("{indentation}{words}");
    match target {
        Target::X86 => generalize_x86(line, options),
        Target::PowerPc => without_loop_comment(&line),
        _ => line,
    }
}

/// Hides what changes with register allocation and with the layout of the stack and the constants.
fn generalize_x86(mut line: String, options: &UpdateOptions) -> String {
    static SHUFFLE: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"^(\s*\w+) [^#]+#+ ((?:[xyz]mm\d+|mem)(?: \{%k\d+\}(?: \{z\})?)? = (.*))$")
    });
    static OPERANDS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        let spill = r"-?\d+\(%([er])[sb]p\)(.*(?:Spill|Reload))$";
        [
            spill,
            r"\d+\(%([er]sp)\)",
            r"[.\w]+\(%rip\)",
            r"\.?LCPI\d+_\d+",
        ]
        .map(regex)
    });
    if let Some(found) = line
        .contains(" = ")
        .then(|| SHUFFLE.captures(&line))
        .flatten()
        && !(options.keeps_memory_shuffles && found[3].contains("mem"))
    {
        line = [&found[1], "{{.*#+}}", &found[2]].join(" ");
    }
    let replacements = [
        Some("{{[-0-9]+}}(%${1}{{[sb]}}p)${2}"),
        (!options.keeps_stack_offsets).then_some("{{[0-9]+}}(%${1})"),
        options.hides_rip_symbols.then_some("{{.*}}(%rip)"),
        Some(r"{{\.?LCPI[0-9]+_[0-9]+}}"),
    ];
    if line.contains('(') || line.contains("LCPI") {
        for (operand, replacement) in OPERANDS.iter().zip(replacements) {
            if let Some(replacement) = replacement {
                line = operand.replace_all(&line, replacement).into_owned();
            }
        }
    }
    line
}

fn without_loop_comment(line: &str) -> String {
    let starts = ["# =>This Inner Loop Header:", "# in Loop:"];
    let comment = starts.iter().find_map(|it| line.find(it));
    let line = comment.map_or(line, |it| &line[..=it]);
    let code = line.strip_suffix('#').map(str::trim_end);
    code.filter(|it| !it.is_empty()).unwrap_or(line).to_owned()
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("it is valid")
}
