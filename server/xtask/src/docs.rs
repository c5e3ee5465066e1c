//! Generates `docs/reference.md` from the code, so that the two cannot drift apart.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::Value;

use crate::programs::{build_server, output, root};

const SARIF_HELP: &str = "server/passlens/src/cli/check/help.json";
const REFERENCE: &str = "docs/reference.md";
const SETTINGS: &str = "server/passlens/src/lsp/settings.rs";
const COMMANDS: &str = "server/ide/src/model/action.rs";
const MANIFEST: &str = "vscode-extension/package.json";

/// Generate the reference of settings, commands and diagnostics
#[derive(Args)]
pub struct Docs {
    /// Write nothing, and fail if the reference is out of date
    #[arg(long)]
    check: bool,
    /// The program to describe. By default, a debug build of this checkout
    #[arg(long, value_name = "PATH")]
    passlens: Option<PathBuf>,
}

/// A field or variant, with its doc comment.
struct Member {
    name: String,
    /// Holds the rest of the member's first line, which has its type.
    rest: String,
    doc: String,
}

impl Docs {
    pub fn run(self) -> Result<()> {
        let manifest: Value = serde_json::from_str(&read(MANIFEST)?)?;
        let mut page = String::from("# Reference\n\n`cargo xtask docs` generates this page.\n");
        diagnostics(&mut page)?;
        settings(&mut page, &manifest["contributes"])?;
        commands(&mut page, &manifest["contributes"])?;
        let passlens = self.passlens.map_or_else(|| build_server(false), Ok)?;
        command_line(&mut page, &passlens)?;
        for (path, text) in [(REFERENCE, page), (SARIF_HELP, sarif_help()?)] {
            match self.check {
                true => ensure!(
                    read(path)? == text,
                    "{path} is out of date: run `cargo xtask docs`"
                ),
                false => fs::write(root().join(path), text)?,
            }
        }
        Ok(())
    }
}

/// Copies each code's page without its title, since a packaged crate cannot read `docs/`.
fn sarif_help() -> Result<String> {
    let mut pages = serde_json::Map::new();
    for code in passlens_ide::Code::ALL {
        let page = read(&format!("docs/diagnostics/{code}.md"))?;
        let (_, body) = page.split_once("\n\n").unwrap_or_default();
        pages.insert(code.to_string(), body.into());
    }
    Ok(serde_json::to_string_pretty(&pages)? + "\n")
}

/// Lists the first paragraph of each diagnostic code's page.
fn diagnostics(page: &mut String) -> Result<()> {
    *page += "\n## Diagnostics\n\n| Code | Meaning |\n|---|---|\n";
    for code in passlens_ide::Code::ALL {
        let path = format!("diagnostics/{code}.md");
        let text = read(&format!("docs/{path}"))?;
        let summary = text.split("\n\n").nth(1);
        let summary = summary.with_context(|| format!("{path} has no summary"))?;
        let summary = summary.trim().replace('\n', " ");
        writeln!(page, "| [`{code}`]({path}) | {summary} |")?;
    }
    Ok(())
}

fn settings(page: &mut String, extension: &Value) -> Result<()> {
    *page += "\n## Settings\n\nIn the section `passlens`.\n\n| Setting | Type | Meaning |\n|---|---|---|\n";
    let source = read(SETTINGS)?;
    let mut all = members(&source, "pub struct EditorSettings")?;
    all.retain(|it| it.name != "inlayHints");
    for hint in members(&source, "pub struct InlayHints")? {
        let name = format!("inlayHints.{}", hint.name);
        all.push(Member { name, ..hint });
    }
    let declared = &extension["configuration"]["properties"];
    for Member { name, rest, doc } in &all {
        ensure!(
            declared.get(format!("passlens.{name}")).is_some(),
            "{MANIFEST} lacks the setting {name}"
        );
        let kinds = [
            ("Map<", "object"),
            ("Vec<", "list of paths"),
            ("PathBuf", "path"),
            ("f64", "number"),
            ("bool", "boolean"),
        ];
        let kind = kinds.iter().find(|(rust, _)| rest.contains(rust));
        let kind = kind.map_or("text", |it| it.1);
        writeln!(page, "| `{name}` | {kind} | {doc} |")?;
    }

    *page += "\nVS Code has more:\n\n| Setting | Meaning |\n|---|---|\n";
    for (name, setting) in declared.as_object().into_iter().flatten() {
        let name = name.trim_start_matches("passlens.");
        let meaning = setting["markdownDescription"]
            .as_str()
            .or(setting["description"].as_str());
        if all.iter().all(|it| it.name != name) {
            writeln!(page, "| `{name}` | {} |", meaning.unwrap_or_default())?;
        }
    }
    Ok(())
}

fn commands(page: &mut String, extension: &Value) -> Result<()> {
    *page += "\n## Commands of the server\n\n\
        Lenses and code actions send these through `workspace/executeCommand`. Each takes one object, \
        with the document's `uri` and, to refuse any other text, its `version`. A pass is named by \
        `pipeline`, `input` and `element`, which count from zero, the last in pre-order.\n\n\
        | Command | What it does |\n|---|---|\n";
    let commands = members(&read(COMMANDS)?, "pub enum Command")?;
    for Member { name, doc, .. } in &commands {
        ensure!(
            passlens_ide::Command::NAMES.contains(&&**name),
            "Command::NAMES lacks {name}"
        );
        writeln!(page, "| `passlens.{name}` | {doc} |")?;
    }
    *page += "\n## Commands of the VS Code extension\n\n| Command | Title |\n|---|---|\n";
    for command in extension["commands"].as_array().into_iter().flatten() {
        let field = |name: &str| command[name].as_str().unwrap_or_default();
        writeln!(page, "| `{}` | {} |", field("command"), field("title"))?;
    }
    Ok(())
}

/// Adds the help of each subcommand. The shared options are listed once, at the top.
fn command_line(page: &mut String, server: &Path) -> Result<()> {
    let overview = output(Command::new(server).arg("-h"))?;
    let text = overview.trim_end();
    write!(page, "\n## Command line\n\n```text\n{text}\n```\n")?;
    let listed = overview.lines().skip_while(|it| *it != "Commands:").skip(1);
    let names = listed.map_while(|it| it.split_whitespace().next());
    for name in names.filter(|it| *it != "help") {
        let help = output(Command::new(server).args([name, "-h"]))?;
        let own = help.split("\nOptions of all commands:").next();
        let own = own.unwrap_or_default().trim_end();
        write!(page, "\n### `passlens {name}`\n\n```text\n{own}\n```\n")?;
    }
    Ok(())
}

/// Returns the members of the item that starts with `head`, named in camel case as serde does.
fn members(source: &str, head: &str) -> Result<Vec<Member>> {
    let (_, body) = source
        .split_once(&format!("{head} {{\n"))
        .with_context(|| format!("no {head}"))?;
    let lines = body.lines().take_while(|it| *it != "}");
    let lines = lines.filter_map(|it| it.strip_prefix("    "));
    let (mut members, mut doc) = (Vec::new(), Vec::new());
    for line in lines.map(|it| it.trim_start_matches("pub ")) {
        if let Some(comment) = line.strip_prefix("/// ") {
            doc.push(comment);
        } else if line.starts_with(char::is_alphabetic) {
            let (name, rest) = line.split_at(line.find([':', ' ', '(', ',']).unwrap_or(line.len()));
            ensure!(!doc.is_empty(), "{name} in {head} has no doc comment");
            let doc = std::mem::take(&mut doc).join(" ");
            let (name, rest) = (camel_case(name), rest.to_owned());
            members.push(Member { name, rest, doc });
        }
    }
    Ok(members)
}

fn camel_case(name: &str) -> String {
    let word = |(index, word): (usize, &str)| match index {
        0 => word[..1].to_lowercase() + &word[1..],
        _ => word[..1].to_uppercase() + &word[1..],
    };
    name.split('_').enumerate().map(word).collect()
}

fn read(path: &str) -> Result<String> {
    fs::read_to_string(root().join(path)).with_context(|| format!("cannot read {path}"))
}
