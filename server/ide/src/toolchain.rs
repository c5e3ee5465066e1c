//! Reports when a file or a RUN line runs on a different LLVM than it asks for, and offers to
//! switch.

use std::path::{Path, PathBuf};

use passlens_protocol::JobEnd;
use passlens_syntax::{Invocation, Span, major_version_of};

use crate::pipeline::shell_quote;
use crate::{
    ActionKind, Code, CodeAction, Command, Diagnostic, Freshness, Llvm, LlvmSelection, OptProgram,
    PipelineSnapshot, Provider, Severity, Snapshot, ir,
};

pub(crate) struct ToolchainProvider;

impl Provider for ToolchainProvider {
    fn diagnostics(&self, snapshot: &Snapshot) -> Vec<Diagnostic> {
        let mut all = fallback_diagnostics(snapshot);
        for pipeline in &snapshot.pipelines {
            all.extend(error_on_other_llvm(snapshot, pipeline));
            all.extend(unloadable_plugins(snapshot, pipeline));
        }
        all
    }

    fn code_actions(&self, snapshot: &Snapshot, span: Span) -> Vec<CodeAction> {
        let stop = |(name, program): (_, &OptProgram)| match &program.selection {
            LlvmSelection::Allowed(config)
                if command_spans(snapshot, name).any(|it| it.overlaps_or_abuts(span)) =>
            {
                Some(allow("Stop using", config, false))
            }
            _ => None,
        };
        snapshot.programs.iter().filter_map(stop).collect()
    }
}

/// Warns about each line that runs on a different LLVM than it names, and about a file that does
/// not run on the build of its LLVM checkout.
pub fn fallback_diagnostics(snapshot: &Snapshot) -> Vec<Diagnostic> {
    let mut all = Vec::new();
    for (name, program) in snapshot.programs.iter() {
        let Some(message) = fallback_message(name.as_deref(), program) else {
            continue;
        };
        let (severity, configs) = match &program.selection {
            LlvmSelection::NotAllowed {
                configs,
                was_declined: true,
            } => (Severity::Information, &configs[..]),
            LlvmSelection::NotAllowed { configs, .. } => (Severity::Warning, &configs[..]),
            _ => (Severity::Warning, &[][..]),
        };
        let count = if name.is_some() { usize::MAX } else { 1 };
        all.extend(
            command_spans(snapshot, name)
                .take(count)
                .map(|span| Diagnostic {
                    fixes: configs.iter().map(|it| allow("Use", it, true)).collect(),
                    ..Diagnostic::new(severity, Code::Toolchain, span, &message)
                }),
        );
    }
    all
}

/// Says which LLVM is used in place of the program `name`, why, and what to do. Returns None if the
/// LLVM that was asked for is used.
pub fn fallback_message(name: Option<&str>, program: &OptProgram) -> Option<String> {
    // `opt-22` asks for a version, and any build of that will do.
    let version = name.filter(|it| !it.contains('/'));
    let fits = version
        .and_then(major_version_of)
        .zip(program.llvm.major())
        .map(|(named, actual)| named == actual);
    let (asked, who) = match name {
        Some(name) => (format!("`{name}`"), "This line"),
        None => ("the build of its LLVM checkout".to_owned(), "This file"),
    };
    let is_llc = name
        .and_then(|it| it.rsplit('/').next())
        .is_some_and(|it| it.starts_with("llc"));
    let tool = if is_llc { "llc" } else { "opt" };
    let cause = match &program.selection {
        _ if fits == Some(true) => return None,
        LlvmSelection::AsAsked | LlvmSelection::Allowed(_) if fits.is_none() => return None,
        LlvmSelection::AsAsked | LlvmSelection::Allowed(_) => {
            format!("The `llvm-config` beside {asked} belongs to another version.")
        }
        LlvmSelection::NotAllowed { configs, .. } => {
            let flags = configs.iter().map(|it| it.to_string_lossy());
            let flags = flags.map(|it| format!("`--llvm-config {}`", shell_quote(&it)));
            format!(
                "Opening a file never runs a program that the file chooses. To use that LLVM, \
                 apply the quick fix in an editor, or pass {} on the command line.",
                Vec::from_iter(flags).join(" or ")
            )
        }
        LlvmSelection::Missing if version.is_some() => format!(
            "There is no {asked} on PATH. Install that LLVM with its development files, or write \
             `{tool}` to use the default LLVM."
        ),
        LlvmSelection::Missing => {
            format!(
                "There is no such file. Correct the path, or write `{tool}` to use the default LLVM."
            )
        }
        LlvmSelection::NoLlvmConfig(folder) => format!(
            "passlens needs the `llvm-config` of that LLVM, and {} has none. In a build tree, run \
             `ninja llvm-config`. Otherwise install that LLVM's development files.",
            folder.display()
        ),
        LlvmSelection::Unusable(reason) => format!("That LLVM cannot be used: {reason}"),
    };
    let headline = match &program.llvm {
        Llvm::Pending => return None,
        Llvm::Ready { .. } => format!(
            "{who} gets its results from {}, not from {asked}",
            describe(&program.llvm)
        ),
        Llvm::Unavailable(_) => format!("{who} is not run on {asked}"),
    };
    Some(format!("{headline}\n{cause}"))
}

/// Returns the folder of the build or installation that has this `llvm-config`.
pub fn install_folder(config: &Path) -> &Path {
    let bin = config.parent().unwrap_or(config);
    bin.parent().filter(|_| bin.ends_with("bin")).unwrap_or(bin)
}

/// The action lets passlens run programs, so its kind is one that no editor applies automatically.
fn allow(verb: &str, config: &Path, allowed: bool) -> CodeAction {
    let title = format!("{verb} the LLVM in {}", install_folder(config).display());
    let path = PathBuf::from(config);
    let command = Command::AllowLlvm { path, allowed };
    CodeAction::command(ActionKind::Show, title, command)
}

/// Returns the spans of the commands that use a program, or the start of a file without commands.
fn command_spans<'s>(
    snapshot: &'s Snapshot,
    name: &'s Option<String>,
) -> impl Iterator<Item = Span> {
    let supported = snapshot.pipelines.iter().map(|it| &*it.invocation);
    let supported = Vec::from_iter(supported.filter(|it| it.unsupported.is_none()));
    let is_written = supported.iter().any(|it| it.program == *name);
    let depends = move |it: &&Invocation| match is_written {
        true => it.program == *name,
        // `run` and `trace` keep only the last command of a pipe.
        false => it.upstream.iter().any(|it| it.program == *name),
    };
    let start = supported.is_empty().then(Span::default);
    (supported.into_iter().filter(depends).map(|it| it.anchor)).chain(start)
}

/// Names an LLVM, as in "LLVM 22.1.8 (/usr/bin/llvm-config-22)".
fn describe(llvm: &Llvm) -> String {
    match llvm {
        Llvm::Ready { ready, origin, .. } => match origin {
            Some(origin) => format!("LLVM {} ({})", ready.version, origin.display()),
            None => format!("the bundled LLVM {}", ready.version),
        },
        _ => "its LLVM".to_owned(),
    }
}

/// The file's own diagnostics come from the LLVM of its first command. This reports an error in the
/// IR that only the LLVM of a later command finds.
fn error_on_other_llvm(snapshot: &Snapshot, pipeline: &PipelineSnapshot) -> Option<Diagnostic> {
    let (own, invocation) = (snapshot.ir()?, &pipeline.invocation);
    let file = pipeline.runs.first()?.input.as_ref().ok()?;
    let is_refused_only_here = file.source.path == own.source.path
        && file.freshness == Freshness::Current
        && own.loaded.as_ref()?.is_runnable()
        && !file.loaded.as_ref()?.is_runnable();
    let llvm = snapshot.llvm_of(invocation);
    if !is_refused_only_here || describe(llvm) == describe(&snapshot.llvm) {
        return None;
    }
    let errors = ir::diagnostics(file, llvm).into_iter();
    let errors = errors.filter(|it| it.severity == Severity::Error);
    let first = errors.min_by_key(|it| it.span)?;
    let message = format!(
        "This line runs on {}, which finds an error on line {}: {}",
        describe(llvm),
        file.source.line(first.span.start) + 1,
        first.message
    );
    let severity = match invocation.expects_failure {
        true => Severity::Information,
        false => Severity::Error,
    };
    let diagnostic = Diagnostic::new(severity, first.code, invocation.anchor, message);
    Some(diagnostic.with_related(file.source.location(first.span), first.message))
}

/// A plugin that was left out matters only if LLVM refuses the command.
fn unloadable_plugins(snapshot: &Snapshot, pipeline: &PipelineSnapshot) -> Vec<Diagnostic> {
    let llvm = snapshot.llvm_of(&pipeline.invocation);
    let mut outcomes = pipeline.runs.iter().flat_map(|it| &it.outcome);
    let is_refused = outcomes.any(|it| matches!(it.end, Some(JobEnd::Rejected(_))));
    let (
        Llvm::Ready {
            unloadable_plugins, ..
        },
        true,
    ) = (llvm, is_refused)
    else {
        return Vec::new();
    };
    let each = unloadable_plugins.iter().map(|plugin| {
        let message = format!(
            "This line runs on {}, without the plugin {}\n{}. Build it for this LLVM too, and name \
             both builds with `--plugin` or in the `plugins` setting.",
            describe(llvm),
            plugin.path.display(),
            plugin.reason.lines().next().unwrap_or_default()
        );
        let anchor = pipeline.invocation.anchor;
        Diagnostic::new(Severity::Warning, Code::Toolchain, anchor, message)
    });
    each.collect()
}
