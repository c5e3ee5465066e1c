//! Tests what RUN lines mean under a lit configuration that is read and never run.

use std::path::Path;
use std::sync::Arc;

use expect_test::expect;
use passlens_syntax::lit::{ConfigFile, Evaluator, LlvmFeatures, SuiteConfig};
use passlens_syntax::run_line::LitScript;

fn llvm() -> LlvmFeatures {
    LlvmFeatures {
        assertions: true,
        targets: ["x86-64", "arm64"].map(str::to_owned).into(),
        default_triple: "x86_64-pc-linux-gnu".to_owned(),
        major: Some(22),
    }
}

/// Each pair is the name of a file in `/suite` and its text.
fn suite(files: &[(&str, &str)]) -> SuiteConfig {
    let llvm = llvm();
    let mut reader = Evaluator::new(&llvm, &|_| None);
    for (name, text) in files {
        reader.read(&ConfigFile {
            path: Path::new("/suite").join(name),
            text: (*text).to_owned(),
        });
    }
    reader.finish()
}

fn script(suite: SuiteConfig, test: &str) -> LitScript {
    LitScript::parse_in_suite(&Arc::new(suite), test, Path::new("/suite/t.ll"), &llvm())
}

/// Returns what `%x` expands to after these statements.
fn text_of_x(statements: &str) -> String {
    let python = format!("{statements}\nconfig.substitutions.append(('%x', x))");
    let mut suite = suite(&[("lit.cfg.py.in", &python)]);
    suite.substitutions.pop().expect(statements).text
}

#[test]
fn texts_are_put_together_as_python_would() {
    for (statements, expected) in [
        (r#"x = "a" 'b' + r"\n" + "\"""#, r#"ab\n""#),
        ("x = '%s/%d%%' % ('a', 1)", "a/1%"),
        ("x = '{}{{}}{b}{0}'.format('a', b='c')", "a{}ca"),
        ("a = 'b'\nx = f'{a}{{c}}'", "b{c}"),
        ("x = 'a' \\\n  + ('b' # c\n  )\nx += 'd'", "abd"),
        (
            "l = ['a']\nl.append('b')\nl += ['c']\nx = ' '.join(l)",
            "a b c",
        ),
        (
            "x = os.path.join(os.path.dirname(__file__), 'lib')",
            "/suite/lib",
        ),
        (
            "x = str((Path(__file__).parent / '../lib').resolve())",
            "/lib",
        ),
        (
            "def f(a, b='c'):\n  return a + b\nx = f('a') + f('d', b='e')",
            "acde",
        ),
        (
            "x = ','.join(f'{a}!' for a in ['a', '', 'b'] if a)",
            "a!,b!",
        ),
        ("x = 'a'\ndef f():\n  x = 'b'\nf()", "a"),
        (
            "x = ''\nfor a, b in [('a', 'b'), ('c', 'd')]:\n  x += b + a",
            "badc",
        ),
        (
            "v = int('@LLVM_VERSION_MAJOR@')\nx = 'old' if v < 16 else 'new'",
            "new",
        ),
        (
            "if 0:\n  x = 'a'\nelif 'X86' in config.targets:\n  x = 'b'\nelse:\n  x = 'c'",
            "b",
        ),
        (
            "if not sys.platform == 'linux':\n  x = 'a'\nelse:\n  x = 'b'",
            "b",
        ),
        ("@HEADER@\nconfig.on = @ON@\nx = 'a'\r\nx += 'b'", "ab"),
        ("print 'from Python 2'\nx = 'a'", "a"),
    ] {
        assert_eq!(text_of_x(statements), expected, "{statements}");
    }
}

#[test]
fn what_only_running_it_would_tell_is_unknown() {
    for (statements, expected) in [
        ("x = '@BINARY_DIR@/lib/libA@SHLIBEXT@'", "…/lib/libA.so"),
        ("x = config.dir + '/opt'", "…/opt"),
        ("x = subprocess.check_output(['date'])", "…"),
        ("x = os.environ['HOME'] + os.getenv('HOME')", "…"),
        ("x = open('/etc/hostname').read()", "…"),
        ("x = 'a'\nif config.on:\n  x = 'b'", "…"),
        ("x = 'a'\nwhile config.on:\n  x = 'b'", "…"),
        ("x = 'a'\ntry:\n  x = f()\nexcept E:\n  x = 'b'", "…"),
        (
            "l = ['a']\nif config.on:\n  l.append('b')\nx = ' '.join(l)",
            "a …",
        ),
        ("x = ''\nfor a in config.list:\n  x = 'a'", "…"),
        (
            "def f():\n  if config.on:\n    return 'a'\n  return 'b'\nx = f()",
            "…",
        ),
        (
            "def f():\n  return f() + f()\nx = 'a'\ndef g():\n  return g()\nx = g()",
            "…",
        ),
        (
            "x = 'a'\nfor a in '1 2 3 4 5 6 7'.split():\n  x = ''.join([x, x, x, x])",
            "…",
        ),
    ] {
        assert_eq!(text_of_x(statements), expected, "{statements}");
    }
}

#[test]
fn a_configuration_without_end_is_cut_short() {
    let deep = format!("x = {}1{}", "(".repeat(50_000), ")".repeat(50_000));
    let endless = "def f():\n  f()\n  f()\nf()";
    for text in [&deep, endless] {
        let first = "config.substitutions.append(('%x', 'a'))";
        let suite = suite(&[("lit.cfg", first), ("lit.local.cfg", text)]);
        assert_eq!(suite.substitutions.len(), 1);
    }
}

#[test]
fn run_lines_follow_the_suites_substitutions() {
    let config = r#"
from lit.llvm.subst import ToolSubst
tools = [ToolSubst("%myopt", FindTool("opt"), extra_args=["-S"]), ToolSubst("%clang", "clang"), "opt"]
llvm_config.add_tool_substitutions(tools, config.llvm_tools_dir)
check = ToolSubst("FileCheck", unresolved="fatal")
config.substitutions.insert(0, (check.regex, "FileCheck --allow-unused-prefixes"))
config.substitutions += [("%opt", config.tools + "/opt -stats"), ("%loop", "%loop"), ("%flag", config.flag)]
if config.is_linked_in:
    config.substitutions.append(("%load", ""))
else:
    config.substitutions.append(("%load", "-load-pass-plugin={}/Bye{}".format(config.dir, config.ext)))
"#;
    let test = "\
        ; RUN: %myopt %s | FileCheck %s\n\
        ; RUN: %opt %load %s | %FileCheck %s\n\
        ; RUN: opt -load-pass-plugin %shlibdir/libA%shlibext %s\n\
        ; RUN: opt -load-pass-plugin %shlibdir/%plugin %s\n\
        ; RUN: opt %flag %s\n\
        ; RUN: opt %loop %s\n\
        ; RUN: %driver -passes=dce %s\n\
        ; RUN: if [ 1 -lt 2 ]; then %opt %s; fi\n\
        ; RUN: %myopt-viewer %s\n\
        ; RUN: %clang -emit-llvm %S/a.c -o - | opt\n\
        ; RUN: %cc -emit-llvm %S/a.c -o - | opt\n";
    let mut listing = String::new();
    for it in script(suite(&[("lit.cfg.py", config)]), test).invocations {
        listing += &match &it.unsupported {
            Some(why) => why.reason.lines().next().unwrap().to_owned(),
            None => {
                let plugins = Vec::from_iter(it.plugins.iter().map(|it| &it.path));
                let is_lenient = it
                    .check
                    .as_ref()
                    .map(|it| it.switches == ["allow-unused-prefixes"]);
                format!("{:?} {plugins:?} {is_lenient:?}", it.flag_texts())
            }
        };
        listing.push('\n');
    }
    expect![[r#"
        ["-S"] [] Some(true)
        ["-stats"] ["…/Bye…"] Some(false)
        [] ["…/libA.so"] None
        passlens cannot tell what `%shlibdir` stands for
        passlens cannot tell what `%flag` stands for
        passlens cannot tell what `%loop` stands for
        passlens cannot tell what `%driver` stands for
        it is inside a shell's `if` or loop
        its input comes from `clang`
        its input comes from `%cc`
    "#]]
    .assert_eq(&listing);
}

#[test]
fn a_folder_is_excluded_only_if_that_is_certain() {
    for (condition, expected) in [
        ("not 'X86' in config.root.targets", None),
        ("'ARM' not in config.root.targets", Some(Some("ARM"))),
        (
            "not ('AArch64' in targets and 'RISCV' in targets)",
            Some(Some("RISCV")),
        ),
        ("not ('RISCV' in targets) | ('X86' in targets)", None),
        (
            "'mips-registered-target' not in config.available_features",
            Some(Some("Mips")),
        ),
        ("'asserts' not in config.available_features", None),
        ("'linux' in config.root.target_triple", Some(None)),
        ("not config.have_model", None),
        (
            "not config.have_model or 'VE' not in targets",
            Some(Some("VE")),
        ),
    ] {
        let site = "config.targets_to_build = 'ARM RISCV Mips VE'";
        let local = format!(
            "targets = set(config.root.targets_to_build.split())\n\
             if {condition}:\n    config.unsupported = True\n"
        );
        let suite = suite(&[("lit.site.cfg.py", site), ("lit.local.cfg", &local)]);
        assert_eq!(
            suite.exclusion.map(|it| it.missing_target),
            expected,
            "{condition}"
        );
    }
    let outer = ("lit.local.cfg", "config.unsupported = True");
    let inner = ("a/lit.local.cfg", "config.unsupported = False");
    assert_eq!(suite(&[outer, inner]).exclusion, None);
}

#[test]
fn requirements_are_met_by_the_llvm_in_use_and_by_the_suite() {
    let config = "config.available_features.add('ours')\n\
                  config.available_features.add('arm-registered-target')\n\
                  if config.on:\n  config.available_features.add('maybe')";
    let test = "; REQUIRES: asserts, ours, maybe, aarch64-registered-target, arm-registered-target";
    let unmet = script(suite(&[("lit.cfg", config)]), test).unmet_conditions;
    assert_eq!(
        Vec::from_iter(
            unmet
                .iter()
                .map(|it| (&*it.condition.text, it.missing_target))
        ),
        [("maybe", None), ("arm-registered-target", Some("ARM"))]
    );
}
