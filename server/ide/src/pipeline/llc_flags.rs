//! Derives from an `llc` command the flags of the related commands that passlens runs or writes.

use passlens_syntax::{Invocation, PASS_FLAGS_OF_LLC, Word};

/// Returns the flags with which the command writes text, and not an object file.
pub fn for_text(llc: &Invocation) -> Vec<String> {
    texts(groups(llc).filter(|it| name(it) != "filetype"))
}

/// Returns the flags without those that choose the passes, the pass manager or the kind of output.
pub fn without_passes(llc: &Invocation) -> Vec<String> {
    texts(groups(llc).filter(|it| !chooses_passes(name(it))))
}

/// Returns the flags for a test of one pass. It leaves out those that name a file under `%t`, or
/// only decide what is printed.
pub fn for_test(llc: &Invocation) -> Vec<String> {
    let is_temporary = |word: &Word| {
        let prefix = llc.temp_prefix.as_ref();
        prefix.is_some_and(|it| word.text.contains(it))
    };
    let prints = |name: &str| {
        let starts = [
            "print-",
            "debug-pass",
            "debug-only",
            "pass-remarks",
            "time-",
        ];
        let whole = ["debug", "stats", "asm-verbose", "show-mc-encoding", "x"];
        whole.contains(&name) || starts.iter().any(|it| name.starts_with(it))
    };
    let is_needed = |group: &&[Word]| {
        !(chooses_passes(name(group)) || prints(name(group)) || group.iter().any(is_temporary))
    };
    texts(groups(llc).filter(is_needed))
}

/// Returns the flags that make MIR short, by leaving out the default values.
pub fn simplified(mut flags: Vec<String>) -> Vec<String> {
    flags.push("-simplify-mir".to_owned());
    flags
}

/// Returns the command with the flags in `typed`, each in place of any of the same name. A text
/// that does not start with a flag is a pipeline for `-passes`.
pub(super) fn varied(llc: &Invocation, typed: &str) -> Result<Invocation, String> {
    let mut added = Invocation {
        tool: llc.tool,
        ..Invocation::default()
    };
    match typed.trim_start().starts_with('-') {
        true => added.add_flags(&shlex::split(typed).ok_or("A quote is not closed.")?),
        false if llc.reads_mir => added.replace_pipeline(typed),
        false => return Err("To compare with this `llc` line, type flags, such as `-O0`.".into()),
    }
    if !added.plugins.is_empty() {
        return Err("To compare with a plugin, write a RUN line that loads it.".into());
    }
    let replaces_passes = !added.pipeline.is_empty() || added.flag("run-pass").is_some();
    let is_level = |name: &str| name.len() <= 2 && name.starts_with('O');
    let is_replaced = |own: &str| {
        let mut names = groups(&added).map(name);
        names.any(|it| it == own || is_level(it) && is_level(own))
            || replaces_passes && chooses_passes(own)
    };
    let kept = groups(llc).filter(|it| !is_replaced(name(it)));
    let mut varied = llc.clone();
    varied.flags = kept.flatten().chain(&added.flags).cloned().collect();
    if replaces_passes {
        varied.pipeline = added.pipeline;
    }
    Ok(varied)
}

/// Returns the flags of `llc` that `other` lacks, with its pipeline if that differs.
pub fn not_in(llc: &Invocation, other: &Invocation) -> Vec<String> {
    let theirs = Vec::from_iter(groups(other).map(|it| texts([it].into_iter())));
    let mut own = texts(groups(llc).filter(|&it| !theirs.contains(&texts([it].into_iter()))));
    if !llc.pipeline.is_empty() && llc.pipeline.text != other.pipeline.text {
        own.push(format!("-passes={}", llc.pipeline.text));
    }
    own
}

fn chooses_passes(name: &str) -> bool {
    PASS_FLAGS_OF_LLC.contains(&name) || matches!(name, "enable-new-pm" | "filetype")
}

/// Yields each flag together with its value, where that is the next word.
fn groups(llc: &Invocation) -> impl Iterator<Item = &[Word]> {
    llc.flags.chunk_by(|_, next| next.flag_name().is_none())
}

fn name(group: &[Word]) -> &str {
    group[0].flag_name().unwrap_or_default()
}

fn texts<'a>(groups: impl Iterator<Item = &'a [Word]>) -> Vec<String> {
    groups.flatten().map(|it| it.text.clone()).collect()
}
