//! How long a request waits for LLVM. Each wait gives up when the text changes, since the request
//! was about the old one.

use std::time::Duration;

use passlens_engine::Work;
use passlens_ide::{Llvm, Snapshot};
use tokio::time::timeout;

use super::convert::View;

/// After this, an answer that says it is out of date is better than none.
const PATIENCE: Duration = Duration::from_secs(3);

impl View {
    /// With all results for this text, unless they are known to be slow or turn out to be.
    pub async fn soon_settled(self) -> View {
        let run = Work::Run(self.snapshot.source.path.to_path_buf());
        if self.snapshot.settled || self.is_slow(&run) || self.is_slow(&Work::Build) {
            return self;
        }
        let _ = timeout(
            PATIENCE,
            self.server.engine.settled(&self.snapshot.source.path),
        )
        .await;
        self.refreshed().unwrap_or(self)
    }

    /// With the catalogue of each of its LLVMs, unless a worker has to be built first.
    pub async fn soon_with_llvm(self) -> View {
        let mut llvms = self.snapshot.programs.values().map(|it| &it.llvm);
        if !llvms.any(|it| matches!(it, Llvm::Pending)) || self.is_slow(&Work::Build) {
            return self;
        }
        let mut snapshot = self.snapshot.clone();
        let _ = timeout(PATIENCE, self.server.engine.describe_llvms(&mut snapshot)).await;
        self.refreshed().unwrap_or(self)
    }

    /// With all results for this text, however long they take.
    pub async fn settled(&self) -> Option<View> {
        self.with(
            self.server
                .engine
                .settled(&self.snapshot.source.path)
                .await?,
        )
    }

    /// With what has been learnt meanwhile. None if the text has changed.
    pub fn refreshed(&self) -> Option<View> {
        self.with(self.server.engine.snapshot(&self.snapshot.source.path)?)
    }

    /// None if `snapshot` is of another text.
    pub fn with(&self, snapshot: Snapshot) -> Option<View> {
        // A document that is opened anew counts its versions anew.
        let (new, old) = (&snapshot.source, &self.snapshot.source);
        let is_same = new.version == old.version && new.text == old.text;
        is_same.then(|| View {
            snapshot,
            ..self.clone()
        })
    }

    fn is_slow(&self, work: &Work) -> bool {
        self.server.bars.lock().of_engine.contains_key(work)
    }
}
