//! The examples on the page of each diagnostic code are what passlens prints.

use std::fs;

use expect_test::expect_file;
use passlens_ide::Code;

use crate::harness::{Llvm, Project, repository};

const CONSOLE: &str = "```console\n$ passlens check ";

/// `UPDATE_EXPECT=1` rewrites the pages.
#[test]
fn each_code_has_a_page_with_true_examples() {
    for code in Code::ALL {
        let path = repository(&format!("docs/diagnostics/{code}.md"));
        let page = fs::read_to_string(&path).unwrap();
        let example = page
            .split("```llvm\n")
            .nth(1)
            .and_then(|it| it.split("```").next());
        let mut parts = page.split(CONSOLE);
        let mut actual = parts.next().unwrap().to_owned();
        for part in parts {
            let (arguments, rest) = part.split_once('\n').unwrap();
            let printed = check(*code, arguments, example.unwrap_or_default());
            actual += &format!(
                "{CONSOLE}{arguments}\n{printed}{}",
                &rest[rest.find("```").unwrap()..]
            );
        }
        expect_file![path].assert_eq(&actual);
    }
}

/// Returns the first line of the first diagnostic with this code.
fn check(code: Code, arguments: &str, example: &str) -> String {
    let (llvm, arguments) = match arguments.strip_suffix(" --llvm-config llvm-config-19") {
        Some(others) => (Llvm::V19, others),
        None => (Llvm::V22, arguments),
    };
    let project = Project::with(llvm);
    project.write("example.ll", example);
    // A plugin is untrusted only if it exists.
    project.write("passes.so", "");
    let mut words = Vec::from_iter(arguments.split(' '));
    let file = repository(words[0]);
    if words[0] != "example.ll" {
        words[0] = file.to_str().unwrap();
    }
    let diagnostics = project.check(&words);
    let found = diagnostics.iter().find(|it| it["code"] == code.as_str());
    let found = found.unwrap_or_else(|| panic!("no {code} in {diagnostics:#?}"));
    let headline = found["message"].as_str().unwrap().lines().next().unwrap();
    format!(
        "{}[{code}]: {headline}\n",
        found["severity"].as_str().unwrap()
    )
}
