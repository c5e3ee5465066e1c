//! Turns the module that passes made into edits of the user's text, and has LLVM check them.

use std::sync::Arc;

use passlens_ide::TextEdit;
use passlens_ide::ir::{self, MergeMode};
use passlens_syntax::ir::Module;

use super::Session;
use crate::error::Error;

impl Session {
    /// Returns the edits after which LLVM reads `buffer` as the module `after`, under this
    /// session's flags. `before` is how LLVM prints `buffer`. LLVM checks the edits before they are
    /// returned.
    pub async fn verified_edits(
        &self,
        buffer: Arc<Module>,
        before: String,
        after: String,
    ) -> Result<Vec<TextEdit>, Error> {
        if before == after {
            return Ok(Vec::new());
        }
        let texts = Arc::new((buffer, before, after));
        let mut problem = String::new();
        // Old syntax that LLVM upgrades cannot always stand beside the pass's new text. The second
        // round therefore takes LLVM's spelling everywhere.
        for mode in [MergeMode::KeepSpelling, MergeMode::KeepComments] {
            let shared = texts.clone();
            let (edits, merged) = off_thread(move || {
                let (buffer, before, after) = &*shared;
                let edits = ir::merge(buffer, before, after, mode);
                let merged = TextEdit::apply(&edits, buffer.text());
                (edits, merged)
            })
            .await?;
            problem = match self.reads_as(merged, &texts.2).await {
                Ok(true) => return Ok(edits),
                Ok(false) => "read a module that differs from the passes' output".to_owned(),
                Err(Error::InvalidIr(reason)) => format!("reject it ({reason})"),
                Err(error) => return Err(error),
            };
            tracing::debug!("with {mode:?}, LLVM would {problem}");
        }
        Err(Error::Unsupported(format!(
            "the file was not changed, because after the edit LLVM would {problem}. \
             `passlens run` prints the result of the passes"
        )))
    }

    async fn reads_as(&self, text: String, printed: &str) -> Result<bool, Error> {
        let read = self.print(text).await?;
        if is_same(read.clone(), printed.to_owned()).await? {
            return Ok(true);
        }
        // Reading changes some modules: LLVM gives each intrinsic its own attributes, for example.
        is_same(read, self.print(printed.to_owned()).await?).await
    }

    pub(super) async fn print(&self, text: String) -> Result<String, Error> {
        Box::pin(self.with_text(text).uncached().transform("", None)).await
    }
}

async fn is_same(left: String, right: String) -> Result<bool, Error> {
    off_thread(|| ir::is_same_module(&Module::parse(left), &Module::parse(right))).await
}

pub(super) async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Error> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|error| Error::Unsupported(error.to_string()))
}
