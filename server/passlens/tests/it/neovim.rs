//! Tests the server with a real Neovim, set up as `docs/editors.md` says.

use std::path::{Path, PathBuf};
use std::{env, fs};

use expect_test::expect;

use crate::harness::{ProgramOutput, Project, repository};
use crate::inputs::{TWO_FUNCTIONS, with_run_line};

#[test]
fn neovim_gets_a_diagnostic_a_hover_and_a_lens_edit() {
    let manual = fs::read_to_string(repository("docs/editors.md")).unwrap();
    let (configuration, _) = manual
        .split_once("```lua\n")
        .unwrap()
        .1
        .split_once("```")
        .unwrap();
    let project = Project::new();
    project.write("init.lua", configuration);
    project.write("test.lua", include_str!("neovim.lua"));
    project.write("a.ir", with_run_line("-passes=mem2reg", TWO_FUNCTIONS));
    project.write("a.pipeline", "# Mine.\n");

    let installed = || dirs::home_dir().unwrap().join(".cache/passlens-ci/editors");
    let editors = env::var_os("PASSLENS_EDITORS").map_or_else(installed, PathBuf::from);
    let server = Path::new(env!("CARGO_BIN_EXE_passlens")).parent().unwrap();
    let mut neovim = project.program(editors.join("bin/nvim"));
    neovim.env(
        "PATH",
        format!("{}:{}", server.display(), env::var("PATH").unwrap()),
    );
    neovim.env("XDG_STATE_HOME", project.path("state"));
    ProgramOutput::of(neovim.args([
        "--headless",
        "-n",
        "-i",
        "NONE",
        "-u",
        "init.lua",
        "-l",
        "test.lua",
    ]))
    .success();

    let applied = project.read("applied.ir");
    expect![[r#"
        ; RUN: opt -passes=mem2reg -S %s

        ; The first function.
        define i32 @slot(i32 %x) {
        entry:
          ; Read it back.
          %sum = add i32 %x, 0 ; CHECK: nothing
          br label %exit

        exit:
          ret i32 %sum
        }

        define   i32 @plain(i32 %y)   {
            ret i32   %y
        }
    "#]]
    .assert_eq(&applied);
    assert_eq!(project.read("a.ir"), applied.split_once('\n').unwrap().1);
    assert_eq!(project.read("a.pipeline"), "# Mine.\n");
    assert_eq!(project.read("a-2.pipeline"), "@input a.ir\n\nmem2reg\n");
}
