//! Writes diagnostics as a log of SARIF 2.1.0, one result at a time.

use std::path::Path;
use std::sync::LazyLock;

use passlens_ide::Code;
use serde_json::{Value, json};
use url::Url;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/os/schemas/sarif-schema-2.1.0.json";
/// Paths below the current folder are relative to this.
const ROOT: &str = "SRCROOT";

#[derive(Default)]
pub struct SarifLog {
    has_results: bool,
    failures: Vec<String>,
}

impl SarifLog {
    /// Returns the text before the first result.
    pub fn start() -> String {
        let driver = json!({
            "name": "passlens",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": Vec::from_iter(Code::ALL.iter().map(|it| rule(*it))),
        });
        let bases =
            Value::from_iter(current_folder().map(|it| (ROOT, json!({"uri": it.as_str()}))));
        format!(
            r#"{{"$schema":"{SCHEMA}","version":"2.1.0","runs":[{{"tool":{{"driver":{driver}}},"originalUriBaseIds":{bases},"columnKind":"utf16CodeUnits","results":["#
        )
    }

    /// Returns the text before the next result.
    pub fn separator(&mut self) -> &'static str {
        match std::mem::replace(&mut self.has_results, true) {
            true => ",\n",
            false => "\n",
        }
    }

    /// Notes something that could not be checked.
    pub fn add_failure(&mut self, message: String) {
        self.failures.push(message);
    }

    pub fn end(&self) -> String {
        let notifications = self
            .failures
            .iter()
            .map(|it| json!({"level": "error", "message": message(it)}));
        let invocation = json!({
            "executionSuccessful": self.failures.is_empty(),
            "toolExecutionNotifications": Vec::from_iter(notifications),
        });
        format!("\n],\"invocations\":[{invocation}]}}]}}\n")
    }
}

/// Converts a diagnostic from the form that `--format json` prints.
pub fn result(diagnostic: &Value) -> String {
    let related = diagnostic["related"].as_array().into_iter().flatten();
    let related = related.enumerate().map(|(id, it)| {
        json!({"id": id, "physicalLocation": location(it), "message": message(text(&it["message"]))})
    });
    let mut properties = json!({"severity": diagnostic["severity"]});
    for name in ["pass", "witness"]
        .into_iter()
        .filter(|it| !diagnostic[it].is_null())
    {
        properties[name] = diagnostic[name].clone();
    }
    let result = json!({
        "ruleId": diagnostic["code"],
        "ruleIndex": Code::ALL.iter().position(|it| diagnostic["code"] == it.as_str()),
        "level": match text(&diagnostic["severity"]) {
            level @ ("error" | "warning") => level,
            _ => "note",
        },
        "message": message(text(&diagnostic["message"])),
        "locations": [{"physicalLocation": location(diagnostic)}],
        "relatedLocations": Vec::from_iter(related),
        "properties": properties,
    });
    result.to_string()
}

fn rule(code: Code) -> Value {
    /// `cargo xtask docs` generates this file from `docs/diagnostics`.
    static HELP: LazyLock<Value> = LazyLock::new(|| {
        serde_json::from_str(include_str!("help.json")).expect("the generated help is JSON")
    });
    let page = HELP[code.as_str()].as_str().unwrap_or_default();
    let paragraph = page
        .split("\n\n")
        .next()
        .unwrap_or_default()
        .replace('\n', " ");
    let sentence = paragraph
        .split_inclusive(". ")
        .next()
        .unwrap_or_default()
        .trim_end();
    json!({
        "id": code.as_str(),
        "shortDescription": {"text": sentence},
        "fullDescription": {"text": paragraph},
        "help": {"text": page, "markdown": page},
    })
}

/// SARIF would take `[a](b)` for a link, and a name in the IR can look like one.
fn message(text: &str) -> Value {
    match text.contains("](") {
        true => json!({"text": text.replace('[', "\\[").replace(']', "\\]")}),
        false => json!({"text": text}),
    }
}

fn location(at: &Value) -> Value {
    let path = std::path::absolute(Path::new(text(&at["file"]))).unwrap_or_default();
    let uri = Url::from_file_path(path)
        .map(String::from)
        .unwrap_or_default();
    let artifact = match current_folder().and_then(|it| uri.strip_prefix(it.as_str())) {
        Some(relative) => json!({"uri": relative.replace(':', "%3A"), "uriBaseId": ROOT}),
        None => json!({"uri": uri}),
    };
    let from_one = |end: &str, field: &str| at["range"][end][field].as_u64().unwrap_or(0) + 1;
    json!({
        "artifactLocation": artifact,
        "region": {
            "startLine": from_one("start", "line"),
            "startColumn": from_one("start", "character"),
            "endLine": from_one("end", "line"),
            "endColumn": from_one("end", "character"),
        },
    })
}

fn current_folder() -> Option<Url> {
    Url::from_directory_path(std::env::current_dir().ok()?).ok()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
