//! Turns the MIR that passes made into edits of the user's text, and has LLVM check them.

use std::sync::Arc;

use passlens_ide::TextEdit;
use passlens_ide::mir::{self, MirMergeMode};

use super::Session;
use super::text_edits::off_thread;
use crate::error::Error;

impl Session {
    /// Returns the edits after which LLVM reads `buffer` as the MIR `after`. `before` is how LLVM
    /// prints `buffer`. This session's flags must include `-run-pass=none` and `-simplify-mir`.
    pub async fn verified_mir_edits(
        &self,
        buffer: Arc<String>,
        before: String,
        after: String,
    ) -> Result<Vec<TextEdit>, Error> {
        if before == after {
            return Ok(Vec::new());
        }
        let reread = match self.print(after.clone()).await {
            Err(Error::InvalidIr(reason)) => {
                let problem = format!("LLVM rejects the MIR that the passes made ({reason})");
                return Err(not_changed(&problem));
            }
            printed => printed?,
        };
        let texts = Arc::new((buffer, before, after, reread));
        let mut problem = String::new();
        for mode in MirMergeMode::ALL {
            let shared = texts.clone();
            let (edits, merged) = off_thread(move || {
                let (buffer, before, after, _) = &*shared;
                let edits = mir::merge(buffer, before, after, mode);
                let merged = TextEdit::apply(&edits, buffer);
                (edits, merged)
            })
            .await?;
            problem = match self.print(merged).await {
                Ok(read) => {
                    let texts = texts.clone();
                    if off_thread(move || mir::is_same_mir(&read, &texts.2, &texts.3)).await? {
                        return Ok(edits);
                    }
                    "read MIR that differs from the passes' output".to_owned()
                }
                Err(Error::InvalidIr(reason)) => format!("reject it ({reason})"),
                Err(error) => return Err(error),
            };
            tracing::debug!("with {mode:?}, LLVM would {problem}");
        }
        Err(not_changed(&format!("after the edit LLVM would {problem}")))
    }
}

fn not_changed(because: &str) -> Error {
    Error::Unsupported(format!(
        "the file was not changed, because {because}. `passlens run` prints the result of the passes"
    ))
}
