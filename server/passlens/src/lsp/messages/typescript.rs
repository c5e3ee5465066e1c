//! Generates the extension's `protocol.ts` from the types of the messages.

use std::collections::BTreeMap;

use expect_test::expect_file;
use passlens_ide::views::{Costs, Graph, Node, Timeline};
use ts_rs::{Config, TS, TypeVisitor};

use super::*;

/// The types of `lsp_types` cannot derive `TS`, so the two that the messages use are written here.
const HEADER: &str = "\
// The data of the `passlens/…` messages, which docs/requests.md describes.
//
// This file is generated from the server's Rust types. To update it, run
// `UPDATE_EXPECT=1 cargo test typescript`.

export type Position = { line: number; character: number };

export type Range = { start: Position; end: Position };
";

/// Holds, by name, the declaration of each visited type and of every type that it refers to.
#[derive(Default)]
struct Declarations(BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + ?Sized + 'static>(&mut self) {
        let config = Config::new().with_large_int("number");
        // A built-in type has no output path, and needs no declaration.
        if T::output_path().is_none() || self.0.contains_key(&T::ident(&config)) {
            return;
        }
        let text = format!(
            "{}export {}",
            T::docs().unwrap_or_default(),
            T::decl(&config)
        );
        self.0.insert(T::ident(&config), one_field_per_line(&text));
        T::visit_dependencies(self);
    }
}

/// ts-rs breaks a line only around a doc comment.
fn one_field_per_line(declaration: &str) -> String {
    let mut text = String::new();
    let mut indent = "";
    for line in declaration.lines() {
        let parts = match line.starts_with("/**") || line.starts_with(" *") {
            true => line.replace("`None`", "null"),
            false => line.replace("{ ", "{\n").replace(", ", ",\n"),
        };
        for part in parts.lines() {
            if part.starts_with('}') {
                indent = "";
            }
            text += &format!("{indent}{}\n", part.trim_end());
            if part.ends_with('{') {
                indent = "  ";
            }
        }
    }
    text
}

#[test]
fn the_extension_has_the_types_of_the_server() {
    let mut declarations = Declarations::default();
    macro_rules! declare {
        ($($root:ty),*) => { $(declarations.visit::<$root>();)* };
    }
    // These are the parameters and results of the extension's requests.
    declare! {
        NoParams, DocumentParams, OpenPipeline, ClosedPipeline, FunctionsParams, FunctionAtParams,
        TreeParams, Node, LocateParams, StepParams, LocatedStep, TimelineParams, Timeline,
        DiffParams, CompareParams, Diff, GraphParams, Graph<()>, LlvmParams, DocumentLlvm,
        InstalledLlvm, CostsParams, Costs, DemangleParams, CaptureParams, CapturedIr,
        IrLocationParams, IrLocation, SourceRemark, CompareRunsParams, ComparedRuns, DifferenceParams
    }
    // These are the parameters of the server's requests and notifications.
    declare! { LlvmStatus, PickParams, InputParams, CopyParams, DebugParams }

    let mut parts = vec![HEADER.to_owned()];
    parts.extend(declarations.0.into_values());
    expect_file!["../../../../../vscode-extension/src/protocol.ts"].assert_eq(&parts.join("\n"));
}
