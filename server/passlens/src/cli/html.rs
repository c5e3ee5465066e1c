//! Writes `passlens trace --format html`: one page that needs no other file.
//!
//! It embeds the extension's timeline, which is plain JavaScript so that this crate builds without
//! Node.

use anyhow::Context;
use passlens_engine::Session;
use passlens_ide::Snapshot;
use passlens_ide::trace::RunView;
use passlens_ide::views::HtmlReport;

/// Concatenates files of the extension. They are reached through links in this crate's folder, so
/// that `cargo package` includes them.
macro_rules! embed {
    ($($path:literal),+) => {
        concat!($(include_str!(concat!("../../extension/", $path))),+)
    };
}

const STYLES: &str = embed!(
    "webview/theme.css",
    "webview/timeline/chart.css",
    "webview/timeline/standalone.css"
);

/// Each file follows those that it imports, so that without their `import` lines they form one
/// module.
const SCRIPTS: &str = embed!(
    "src/format.js",
    "webview/dom.js",
    "webview/timeline/glyphs.js",
    "webview/timeline/captions.js",
    "webview/timeline/plot.js",
    "webview/timeline/chart.js",
    "webview/timeline/standalone.js"
);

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
    let script: String = SCRIPTS
        .split_inclusive('\n')
        .filter(|it| !it.starts_with("import "))
        .collect();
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
