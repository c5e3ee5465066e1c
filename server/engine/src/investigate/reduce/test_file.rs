//! Writes a reduced case as one file that lit and passlens can run from anywhere.

use std::path::Path;

use passlens_ide::pipeline::{passes_flag, shell_quote};
use passlens_syntax::Tool;

use super::reproducer::OptReproducer;
use crate::investigate::case::TestCase;
use crate::session::Session;

/// `program` is the command for the case's tool.
pub(super) fn write(
    case: &TestCase,
    heading: &str,
    reproducer: Option<&OptReproducer>,
    program: &str,
    session: &Session,
) -> String {
    let comment = if case.is_mir { '#' } else { ';' };
    let run = |case: &TestCase, rest: &str| {
        format!(
            "{comment} RUN: {} {rest}\n",
            command(case, program, session)
        )
    };
    let mut text = match case.tool {
        Tool::Llc => run(case, "%s -o -"),
        Tool::Opt if case.flags.iter().any(|it| it == "-S") => run(case, "%s"),
        Tool::Opt => run(case, "-S %s"),
    };
    let heading = heading.replace(char::is_control, " ");
    text += &format!("{comment} {}\n", heading.replace("RUN:", "RUN"));
    match reproducer {
        None => {}
        Some(OptReproducer::Verifier(case)) => {
            text += ";\n; This makes opt itself fail on the fault:\n";
            text += &run(case, "-disable-output %s");
        }
        Some(OptReproducer::Printer { cached, recomputed }) => {
            text += ";\n; In opt itself, the cached analysis differs from a recomputed one:\n";
            for (case, name) in [(cached, "cached"), (recomputed, "recomputed")] {
                let without_addresses = "sed 's/0x[0-9a-f]*//g'";
                let rest = format!("-disable-output %s 2>&1 | {without_addresses} > %t.{name}");
                text += &run(case, &rest);
            }
            text += "; RUN: diff %t.cached %t.recomputed\n";
        }
    }
    let ir = String::from_utf8_lossy(&case.ir);
    let code = ir
        .lines()
        .filter(|it| !it.trim_start().starts_with([';', comment]));
    format!("{text}\n{}\n", Vec::from_iter(code).join("\n").trim())
}

/// Returns the command without its input and output arguments.
fn command(case: &TestCase, program: &str, session: &Session) -> String {
    let plugins = session.plugins().iter();
    let plugins = plugins.map(|it| format!("-load-pass-plugin={}", it.display()));
    let directory = Path::new(
        session
            .load_request()
            .directory
            .as_deref()
            .unwrap_or_default(),
    );
    let flags = case.flags.iter();
    let flags = flags.map(|it| with_absolute_path(it, directory));
    let passes = (!case.pipeline.is_empty()).then(|| passes_flag(&case.pipeline));
    let quoted = |word: String| shell_quote(&word).into_owned();
    let words = [program.to_owned()].into_iter().chain(plugins).map(quoted);
    let words = words.chain(passes).chain(flags.map(quoted));
    Vec::from_iter(words).join(" ").replace('%', "%%")
}

/// Makes the path in a flag absolute, since the reduced file may be saved in another folder.
fn with_absolute_path(flag: &str, directory: &Path) -> String {
    let value = flag.split_once('=').map_or(flag, |it| it.1);
    match std::path::absolute(directory.join(value)) {
        Ok(path) if value.contains(['/', '.']) && path.exists() => {
            format!("{}{}", &flag[..flag.len() - value.len()], path.display())
        }
        _ => flag.to_owned(),
    }
}
