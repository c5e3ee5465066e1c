//! The kinds of job, their keys, and when each may start.

use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use passlens_ide::Checked;
use passlens_protocol::{Catalogue, FileCheckRequest, Request};
use passlens_syntax::Invocation;
use tokio::sync::{Notify, Semaphore};

use super::check::{self, Subject};
use super::memo::{Memo, Sighting};
use super::report::{Order, Report};
use super::verdicts::{self, Verdicts};
use crate::Session;
use crate::key::Key;

pub(super) struct Jobs {
    reports: Memo<Report>,
    verdicts: Memo<Option<Verdicts>>,
    catalogues: Memo<Option<Arc<Catalogue>>>,
    checks: Memo<Option<Arc<Checked>>>,
    /// Small modules have a queue of their own, so that they never wait for a large one.
    small: Arc<Semaphore>,
    large: Arc<Semaphore>,
}

#[derive(Clone, Copy)]
pub(super) enum Start {
    /// Ahead of every queue.
    AtOnce,
    /// When this long has passed without another edit, and a core is free.
    After(Duration),
    /// Only a result that is there already will do.
    Never,
}

impl Jobs {
    pub fn new(wake: &Arc<Notify>) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self {
            reports: Memo::new(wake.clone()),
            verdicts: Memo::new(wake.clone()),
            catalogues: Memo::new(wake.clone()),
            checks: Memo::new(wake.clone()),
            small: Arc::new(Semaphore::new(2 * cores + 2)),
            large: Arc::new(Semaphore::new(cores.max(2))),
        }
    }

    pub fn report(&mut self, order: &Order, start: Start) -> Option<Sighting<Report>> {
        let queue = match order.session.is_large() {
            true => &self.large,
            false => &self.small,
        };
        let wait = match start {
            Start::AtOnce => None,
            Start::After(delay) => Some((delay, queue.clone())),
            Start::Never => return self.reports.finished(key(order)),
        };
        Some(self.reports.demand(key(order), |slot| {
            let order = order.clone();
            async move {
                let mut _turn = None;
                if let Some((delay, queue)) = wait {
                    // Even a sleep of no length lasts until the timer's next tick.
                    if !delay.is_zero() {
                        tokio::time::sleep(delay).await;
                    }
                    _turn = queue.acquire_owned().await.ok();
                }
                let job = order.job.as_ref().map_or("nothing", |it| &it.pipeline);
                tracing::debug!("running {job} on {}", order.session.load().name);
                order.fill(&slot).await;
            }
        }))
    }

    /// What LLVM offers with the session's plugins loaded. None if they do not load.
    pub fn catalogue(&mut self, session: &Session) -> Sighting<Option<Arc<Catalogue>>> {
        let session = session.with_flags(Vec::new()).with_text("");
        self.catalogues.demand(session.key(), |slot| async move {
            let catalogue = session.ask(&Request::Catalogue {}, None).await;
            slot.update(|it| *it = catalogue.ok().map(Arc::new));
        })
    }

    pub fn verdicts(
        &mut self,
        session: Session,
        invocation: &Arc<Invocation>,
        catalogue: &Arc<Catalogue>,
    ) -> Sighting<Option<Verdicts>> {
        let pipeline = &invocation.pipeline;
        let conflicts: Vec<_> = invocation.conflicts.iter().map(|it| &it.pipeline).collect();
        let key = Key::of((
            session.key(),
            &pipeline.text,
            pipeline.errors.len(),
            conflicts,
        ));
        self.verdicts.demand(key, |slot| {
            let (invocation, catalogue) = (invocation.clone(), catalogue.clone());
            let queue = self.small.clone();
            async move {
                let _turn = queue.acquire().await;
                let verdicts = verdicts::gather(session, &invocation, &catalogue).await;
                slot.update(|it| *it = verdicts.ok());
            }
        })
    }

    /// The request has the whole text, so its key also covers the comments that `opt` may quote.
    pub fn check(
        &mut self,
        order: &Order,
        subject: Subject,
        (request, request_key): &(Arc<FileCheckRequest>, Key),
    ) -> Sighting<Option<Arc<Checked>>> {
        // A job that ran out of time or memory may well end otherwise the next time.
        let death = match &subject {
            Subject::Ran(outcome) => outcome.death().map(|it| it.cause as u8),
            Subject::ToRun { .. } => None,
        };
        self.checks
            .demand(Key::of((key(order), request_key, death)), |slot| {
                let (session, request) = (order.session.clone(), FileCheckRequest::clone(request));
                let queue = self.small.clone();
                async move {
                    let _turn = queue.acquire().await;
                    let checked = check::check(session, subject, request).await;
                    slot.update(|it| *it = checked.ok().map(Arc::new));
                }
            })
    }
}

fn key(order: &Order) -> Key {
    Key::of((order.session.key(), &order.job))
}
