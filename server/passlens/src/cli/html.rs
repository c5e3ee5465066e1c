//! Writes `passlens trace --format html`: one page that needs no other file.

use anyhow::Context;
use passlens_engine::Session;
use passlens_ide::Snapshot;
use passlens_ide::trace::RunView;
use passlens_ide::views::HtmlReport;
use passlens_webview::{STYLES, script};

/// Renders the first pipeline of a settled `snapshot` on its first input, which `session` replays.
pub async fn page(snapshot: &Snapshot, session: &Session) -> anyhow::Result<String> {
    let view = RunView::of_whole_module(snapshot, 0, 0).context("the pipeline did not run")?;
    let mut report = HtmlReport::new(view);
    let runs = std::mem::take(&mut report.runs_to_replay);
    if !runs.is_empty() {
        let replayed = session
            .replay(&view.invocation().pipeline.text, runs, false)
            .await?;
        replayed.snapshots.iter().for_each(|it| report.add_diff(it));
    }
    // With `<` escaped, no name from the IR can close the `<script>` element that holds the data.
    let data = serde_json::to_string(&report)?.replace('<', "\\u003c");
    let script = script();
    Ok(format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>passlens</title>
<style>{STYLES}</style>
<body>
<noscript>This page draws its timeline with JavaScript.</noscript>
<script id="report" type="application/json">{data}</script>
<script type="module">{script}</script>
"#
    ))
}
