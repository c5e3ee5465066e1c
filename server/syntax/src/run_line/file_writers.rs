//! Remembers which `opt` or `llc` command wrote each file, for a FileCheck that reads the file later.

use super::LitScript;
use super::command::{Destination, ShellCommand};
use crate::{FileCheckCommand, Invocation, OutputStream, Tool, Unsupported, Word};

/// These programs do not modify the files that they are given.
const READERS: [&str; 10] = [
    "FileCheck",
    "cat",
    "cmp",
    "count",
    "diff",
    "echo",
    "grep",
    "ls",
    "test",
    "wc",
];

/// The writes of the script so far, in order.
#[derive(Default)]
pub(super) struct FileWriters(Vec<FileWriter>);

struct FileWriter {
    /// For `OutputStream::File`, this may also be a folder, or the start of the file's name.
    path: String,
    /// This is the index of the `opt` invocation and what it wrote. Another program has `None`.
    source: Option<(usize, OutputStream)>,
}

impl FileWriters {
    /// Attaches a FileCheck that reads a file to the `opt` command that wrote the file.
    pub fn attach(&self, mut check: FileCheckCommand, script: &mut LitScript) {
        let Some((index, stream)) = check.file.as_ref().and_then(|it| self.writer_of(&it.text))
        else {
            return script.other_checks.push(check);
        };
        let invocation = &mut script.invocations[index];
        if stream == OutputStream::Module && !invocation.writes_text() {
            let reason = match invocation.tool {
                Tool::Opt => {
                    "`opt` writes no textual IR to the file that it checks\n\
                              Give `opt` the flag `-S`, and no `-disable-output`."
                }
                Tool::Llc => "`llc` writes no text to the file that it checks",
            };
            check
                .unsupported
                .get_or_insert(Unsupported::new(check.anchor, reason));
        }
        invocation
            .file_checks
            .push(FileCheckCommand { stream, ..check });
    }

    /// Finds the `opt` command whose output is the whole content of `path`.
    fn writer_of(&self, path: &str) -> Option<(usize, OutputStream)> {
        let covers = |it: &&FileWriter| match it.source {
            Some((_, OutputStream::File)) => path.starts_with(&it.path),
            _ => path == it.path,
        };
        self.0.iter().rev().take(MAX_SEARCHED).find(covers)?.source
    }

    /// Forgets all writes, after a line that cannot be parsed and so may have written anything.
    pub fn forget(&mut self) {
        self.0.clear();
    }

    /// Records what `command` writes. If it runs `opt`, `opt` is its index and its invocation.
    pub fn record(&mut self, command: &ShellCommand, opt: Option<(usize, &Invocation)>) {
        match opt {
            Some((index, invocation)) => {
                for path in invocation.temporary_files() {
                    self.add(&path.text, Some((index, OutputStream::File)));
                }
                if let Some(path) = output_file(&command.words) {
                    self.add(&path.text, Some((index, OutputStream::Module)));
                }
            }
            None if READERS.contains(&command.tool()) => {}
            None => {
                for word in &command.words[1..] {
                    self.add(&word.flag_value().as_ref().unwrap_or(word).text, None);
                }
            }
        }
        let index = opt.map(|it| it.0).filter(|_| !command.appends);
        let is_merged = command.stdout == command.stderr;
        for (sink, stream) in [
            (&command.stdout, OutputStream::Stdout),
            (&command.stderr, OutputStream::Stderr),
        ] {
            if let Destination::File(path) = sink {
                let stream = if is_merged {
                    OutputStream::Merged
                } else {
                    stream
                };
                self.add(path, index.map(|it| (it, stream)));
            }
        }
    }

    fn add(&mut self, path: &str, source: Option<(usize, OutputStream)>) {
        let path = path.to_owned();
        self.0.push(FileWriter { path, source });
    }
}

/// Only this many recent writes are searched, so that a huge script is still read in linear time.
const MAX_SEARCHED: usize = 1000;

fn output_file(words: &[Word]) -> Option<Word> {
    let at = words.iter().rposition(|it| it.flag_name() == Some("o"))?;
    words[at].flag_value().or(words.get(at + 1).cloned())
}
