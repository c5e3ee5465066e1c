//! A case as one file that lit, `opt` and passlens can run from anywhere.

use std::path::Path;

use passlens_ide::pipeline::{passes_flag, quote};

use super::demonstration::Demonstration;
use super::reducer::Case;
use crate::Session;

pub(super) fn write(
    case: &Case,
    heading: &str,
    shown: Option<&Demonstration>,
    opt: &str,
    session: &Session,
) -> String {
    let run = |case: &Case, rest: &str| format!("; RUN: {} {rest}\n", command(case, opt, session));
    let mut text = match case.flags.iter().any(|it| it == "-S") {
        true => run(case, "%s"),
        false => run(case, "-S %s"),
    };
    let heading = heading.replace(char::is_control, " ");
    text += &format!("; {}\n", heading.replace("RUN:", "RUN"));
    match shown {
        None => {}
        Some(Demonstration::Verifier(case)) => {
            text += ";\n; This makes opt itself fail on the fault:\n";
            text += &run(case, "-disable-output %s");
        }
        Some(Demonstration::Printer { kept, fresh }) => {
            text += ";\n; In opt itself, the result that was kept differs from a fresh one:\n";
            for (case, name) in [(kept, "kept"), (fresh, "fresh")] {
                let without_addresses = "sed 's/0x[0-9a-f]*//g'";
                let rest = format!("-disable-output %s 2>&1 | {without_addresses} > %t.{name}");
                text += &run(case, &rest);
            }
            text += "; RUN: diff %t.kept %t.fresh\n";
        }
    }
    let ir = String::from_utf8_lossy(&case.ir);
    let code = ir.lines().filter(|it| !it.trim_start().starts_with(';'));
    format!("{text}\n{}\n", Vec::from_iter(code).join("\n").trim())
}

/// Without the input and the output.
fn command(case: &Case, opt: &str, session: &Session) -> String {
    let plugins = session.plugins().iter();
    let plugins = plugins.map(|it| format!("-load-pass-plugin={}", it.display()));
    let directory = Path::new(session.load().directory.as_deref().unwrap_or_default());
    let flags = case
        .flags
        .iter()
        .map(|it| with_absolute_path(it, directory));
    let passes = (!case.pipeline.is_empty()).then(|| passes_flag(&case.pipeline));
    let quoted = |word: String| quote(&word).into_owned();
    let words = [opt.to_owned()].into_iter().chain(plugins).map(quoted);
    let words = words.chain(passes).chain(flags.map(quoted));
    Vec::from_iter(words).join(" ").replace('%', "%%")
}

/// The file will lie elsewhere than the profile or script that a flag names.
fn with_absolute_path(flag: &str, directory: &Path) -> String {
    let value = flag.split_once('=').map_or(flag, |it| it.1);
    match std::path::absolute(directory.join(value)) {
        Ok(path) if value.contains(['/', '.']) && path.exists() => {
            format!("{}{}", &flag[..flag.len() - value.len()], path.display())
        }
        _ => flag.to_owned(),
    }
}
