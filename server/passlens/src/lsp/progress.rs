//! Shows progress bars in the editor, and handles their cancel buttons.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use anyhow::Context;
use lsp_types::notification::Progress;
use lsp_types::request::WorkDoneProgressCreate;
use lsp_types::*;
use parking_lot::Mutex;
use passlens_engine::ProgressKind;
use tokio::sync::{oneshot, watch};

use super::editor::{Editor, without_links};

/// A command that finishes within this time shows no bar.
const BAR_DELAY: Duration = Duration::from_millis(400);

pub type OnCancel = Box<dyn FnOnce() + Send>;

pub struct ProgressBars {
    /// Holds a bar for each piece of the engine's work that has turned out to be slow.
    pub slow_work: Mutex<HashMap<ProgressKind, Bar>>,
    editor: Arc<Editor>,
    on_cancel: Arc<Mutex<HashMap<ProgressToken, OnCancel>>>,
    count: AtomicU32,
}

/// The bar is shown until this is dropped.
pub struct Bar(watch::Sender<WorkDoneProgressReport>);

impl Bar {
    pub fn report(&self, message: Option<String>, percentage: Option<u32>) {
        let report = WorkDoneProgressReport {
            cancellable: None,
            message,
            percentage,
        };
        self.0
            .send_if_modified(|last| std::mem::replace(last, report.clone()) != report);
    }
}

impl ProgressBars {
    pub fn new(editor: Arc<Editor>) -> Self {
        Self {
            slow_work: Mutex::default(),
            editor,
            on_cancel: Arc::default(),
            count: AtomicU32::new(1),
        }
    }

    pub fn is_slow(&self, work: &ProgressKind) -> bool {
        self.slow_work.lock().contains_key(work)
    }

    pub fn show(&self, title: &str, on_cancel: Option<OnCancel>) -> Bar {
        self.start_bar(title, on_cancel, Duration::ZERO)
    }

    /// Runs `work`, and shows a bar if it is slow. Returns `None` if the user cancels it.
    pub async fn with_bar<T, F>(&self, title: &str, work: impl FnOnce(Bar) -> F) -> Option<T>
    where
        F: Future<Output = T>,
    {
        let (cancel, cancelled) = oneshot::channel();
        let bar = self.start_bar(title, Some(Box::new(|| _ = cancel.send(()))), BAR_DELAY);
        tokio::select! {
            result = work(bar) => Some(result),
            Ok(()) = cancelled => None,
        }
    }

    /// Does the same for work that reports no steps, and makes cancelling an error.
    pub async fn cancellable<T>(
        &self,
        title: &str,
        work: impl Future<Output = anyhow::Result<T>>,
    ) -> anyhow::Result<T> {
        let result = self.with_bar(title, async |_bar| work.await).await;
        result.context("Cancelled.")?
    }

    pub fn cancel(&self, token: &ProgressToken) {
        let on_cancel = self.on_cancel.lock().remove(token);
        if let Some(on_cancel) = on_cancel {
            on_cancel();
        }
    }

    fn start_bar(&self, title: &str, on_cancel: Option<OnCancel>, delay: Duration) -> Bar {
        let (sender, reports) = watch::channel(WorkDoneProgressReport::default());
        if self.editor.support().progress {
            let begin = WorkDoneProgressBegin {
                title: without_links(title),
                cancellable: Some(on_cancel.is_some()),
                message: None,
                // A command reports only text, which VS Code hides on a bar that has a percentage.
                percentage: delay.is_zero().then_some(0),
            };
            let count = self.count.fetch_add(1, Ordering::Relaxed);
            let token = ProgressToken::String(format!("passlens/{count}"));
            let (editor, callbacks) = (self.editor.clone(), self.on_cancel.clone());
            callbacks
                .lock()
                .extend(on_cancel.map(|it| (token.clone(), it)));
            tokio::spawn(async move {
                tokio::time::sleep(delay).await;
                draw(&editor, &token, begin, reports).await;
                callbacks.lock().remove(&token);
            });
        }
        Bar(sender)
    }
}

async fn draw(
    editor: &Editor,
    token: &ProgressToken,
    begin: WorkDoneProgressBegin,
    mut reports: watch::Receiver<WorkDoneProgressReport>,
) {
    let is_over = reports.has_changed().is_err();
    let create = WorkDoneProgressCreateParams {
        token: token.clone(),
    };
    let create = || editor.request::<WorkDoneProgressCreate>(create);
    if is_over || create().await.is_err() {
        return;
    }
    let send = |progress| {
        let value = ProgressParamsValue::WorkDone(progress);
        editor.notify::<Progress>(ProgressParams {
            token: token.clone(),
            value,
        })
    };
    send(WorkDoneProgress::Begin(begin)).await;
    while reports.changed().await.is_ok() {
        let report = reports.borrow_and_update().clone();
        send(WorkDoneProgress::Report(report)).await;
    }
    send(WorkDoneProgress::End(Default::default())).await;
}
