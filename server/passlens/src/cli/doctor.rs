//! `passlens doctor` shows which LLVM is in use, and checks that a pipeline runs on it.

use std::io::Write;

use anyhow::Context;
use passlens_engine::{Engine, Language, Settings};
use passlens_ide::Llvm;
use passlens_worker::WorkerSource;

use super::exit::Status;
use super::progress::Progress;

const PROBE: &str = "define i32 @f(i32 %x) {\n  %y = add i32 %x, 0\n  ret i32 %y\n}\n";

const SELF_TEST_PASSED: &str = "passed: the trace is right, and a planted fault is found";

pub async fn execute(settings: Settings) -> anyhow::Result<Status> {
    let (engine, events) = Engine::new(settings.clone());
    let progress = Progress::show(events);
    engine.verify_setup().await?;
    let toolchain = engine.toolchain().await?;
    let Llvm::Ready {
        ready, llvm_info, ..
    } = engine.llvm()
    else {
        anyhow::bail!("the LLVM changed while it was being checked, so run this again");
    };
    let probe = (engine.snapshot_without_jobs(
        passlens_ide::Source::new("probe.ll", None, PROBE.to_owned()),
        Language::Ir,
    ))
    .await;
    let session = engine
        .session_without_flags(probe.ir().context("the test module is not IR")?)
        .await?;
    let ran = session.transform("default<O2>", None).await;
    ran.context("the worker starts, but cannot run a pipeline")?;
    let name = format!("LLVM {}", ready.version);
    passlens_worker::self_test(&toolchain.worker, &name).await?;
    drop(progress);

    let with = |it: bool| if it { "with" } else { "without" };
    let llvm = format!(
        "{}, {} assertions, {} Polly{}",
        ready.version,
        with(ready.assertions),
        with(ready.polly),
        match ready.polly && !ready.sees_scops {
            true => " but without its headers, so no SCoP is shown",
            false => "",
        }
    );
    let source = match &toolchain.origin {
        WorkerSource::Llvm(llvm) => llvm.config.display().to_string(),
        WorkerSource::Prebuilt(_) => "PASSLENS_WORKER".to_owned(),
        WorkerSource::Bundled(_) => "the bundled worker".to_owned(),
    };
    let contents = format!(
        "{} passes, {} analyses, {} targets",
        llvm_info.passes.len(),
        llvm_info.analyses.len(),
        llvm_info.targets.len()
    );
    let confinement = match ready.confinement.join(", ") {
        none if none.is_empty() => "nothing, so open only files that you trust".to_owned(),
        means => means,
    };
    let mut rows = vec![
        ("passlens", env!("CARGO_PKG_VERSION").to_owned()),
        ("LLVM", llvm),
        ("from", source),
        ("knows", contents),
        ("worker", toolchain.worker.display().to_string()),
        ("self-test", SELF_TEST_PASSED.to_owned()),
        ("confined by", confinement),
    ];
    rows.extend((settings.plugins.iter()).map(|it| ("plugin", it.display().to_string())));
    let reducer = (engine.llvm().major()).and_then(|it| toolchain.origin.llvm_reduce(it));
    let symbolizer = toolchain.origin.tool("llvm-symbolizer");
    for (tool, found, purpose) in [
        ("llvm-reduce", reducer, "`passlens reduce`"),
        ("llvm-symbolizer", symbolizer, "the source lines of a crash"),
    ] {
        let found = found.map(|it| it.display().to_string());
        let missing = format!("not found; needed for {purpose}");
        rows.push((tool, found.unwrap_or(missing)));
    }
    let in_use = toolchain.origin.llvm().map(|it| &it.bindir);
    let others = passlens_worker::LlvmInstall::all_on_path().into_iter();
    for other in others.filter(|it| Some(&it.bindir) != in_use) {
        let name = format!("{} ({})", other.config.display(), other.version);
        rows.push(("also on PATH", name));
    }

    let mut out = std::io::stdout().lock();
    for (label, value) in rows {
        writeln!(out, "{label:<16}{value}")?;
    }
    Ok(Status::Success)
}
