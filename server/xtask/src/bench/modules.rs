//! The inputs of the benchmark: the corpus's modules, and smaller and larger ones.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use passlens_syntax::ir::{Function, Item, ItemKind, Module, NameKind, NameTarget};
use tempfile::TempDir;

use crate::programs::output;

pub struct Modules {
    corpus: PathBuf,
    scratch: TempDir,
}

/// A module, and the file that holds it.
pub struct Input {
    pub path: PathBuf,
    pub tree: Module,
}

impl Modules {
    pub fn new(corpus: PathBuf) -> Result<Self> {
        let scratch = TempDir::new()?;
        Ok(Self { corpus, scratch })
    }

    pub fn named(&self, name: &str) -> Result<Input> {
        let plain = self.corpus.join(format!("{name}.ll"));
        let packed = plain.with_extension("ll.xz");
        let text = match plain.exists() {
            true => fs::read_to_string(plain)?,
            false => output(Command::new("xz").arg("-dc").arg(packed))?,
        };
        self.store(name, text)
    }

    /// Makes a module of 160 lines from the first function of sqlite3 that has a loop and fits.
    pub fn small(&self) -> Result<Input> {
        let sqlite = self.named("sqlite3")?;
        let has_loop = |it: &Function<'_>| it.item().text().contains("!llvm.loop");
        let mut cuts = sqlite
            .tree
            .functions()
            .filter(has_loop)
            .map(|it| it.extract());
        let small = cuts.find(|it| it.lines().count() == 160);
        self.store("small", small.context("no function has the right size")?)
    }

    /// Makes a module that has each function and variable ten times, under new names.
    pub fn tenfold(&self, name: &str) -> Result<Input> {
        // A copy would need a comdat of its own.
        let text = self.named(name)?.tree.text().replace(", comdat", "");
        let tree = Module::parse(
            text.replace(" comdat ", " ")
                .replace("= any", "= comdat any"),
        );
        let mut text = tree.text().to_owned();
        for copy in 1..10 {
            for item in tree.items().filter(|&it| is_copied(it)) {
                push_renamed(&mut text, item, copy);
            }
        }
        self.store(&format!("{name}-x10"), text)
    }

    /// Makes one function of loops in a row, each with an invariant multiplication and a store.
    pub fn sibling_loops(&self, count: usize) -> Result<Input> {
        let one = |n| {
            format!(
                "  br label %before{n}
before{n}:
  br label %loop{n}
loop{n}:
  %i{n} = phi i32 [ 0, %before{n} ], [ %next{n}, %loop{n} ]
  %product{n} = mul i32 %x, {n}1
  %cell{n} = getelementptr i32, ptr %p, i32 %i{n}
  store i32 %product{n}, ptr %cell{n}
  %next{n} = add nuw nsw i32 %i{n}, 1
  %more{n} = icmp ult i32 %next{n}, 1000
  br i1 %more{n}, label %loop{n}, label %exit{n}
exit{n}:
"
            )
        };
        let loops = String::from_iter((1..=count).map(one));
        let text = format!("define ptr @f(ptr %p, i32 %x) {{\nentry:\n{loops}  ret ptr %p\n}}\n");
        self.store(&format!("loops{count}"), text)
    }

    /// Unpacks LLVM's regression tests, and returns their folder.
    pub fn tests(&self) -> Result<PathBuf> {
        let (packed, folder) = (self.corpus.join("llvm-tests.tar.xz"), self.path("tests"));
        fs::create_dir_all(&folder)?;
        output(
            Command::new("tar")
                .arg("-xf")
                .arg(packed)
                .arg("-C")
                .arg(&folder),
        )?;
        Ok(folder.join("llvm"))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    fn store(&self, name: &str, text: String) -> Result<Input> {
        let path = self.path(&format!("{name}.ll"));
        fs::write(&path, &text)?;
        let tree = Module::parse(text);
        Ok(Input { path, tree })
    }
}

impl Input {
    /// Returns the `count` functions nearest to the median size, in reverse order of the text.
    pub fn median_functions(&self, count: usize) -> Vec<Function<'_>> {
        let mut functions: Vec<_> = self.tree.functions().collect();
        functions.sort_by_cached_key(|it| it.statements().count());
        let first = functions.len().saturating_sub(count) / 2;
        let mut middle: Vec<_> = functions.into_iter().skip(first).take(count).collect();
        middle.sort_by_key(|it| std::cmp::Reverse(it.position()));
        middle
    }
}

fn is_copied(item: Item<'_>) -> bool {
    matches!(item.kind(), ItemKind::Definition | ItemKind::Variable)
}

fn push_renamed(text: &mut String, item: Item<'_>, copy: u32) {
    let source = item.module().text();
    let mut copied = item.span().start as usize;
    for name in item.names().filter(|it| it.kind() == NameKind::Global) {
        if matches!(name.resolve(), Some(NameTarget::Item(target)) if is_copied(target)) {
            let end = name.span().end as usize;
            *text += &format!("{}.copy{copy}", &source[copied..end]);
            copied = end;
        }
    }
    *text += &source[copied..item.span().end as usize];
    text.push('\n');
}
