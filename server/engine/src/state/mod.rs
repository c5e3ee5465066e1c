//! Holds all of the engine's mutable state: the open documents, the settings and the LLVMs.

mod document;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use passlens_ide::{Code, Content, Llvm, Snapshot};
use rustc_hash::FxHashMap;
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::{Notify, watch};

use crate::event::EngineEvent;
use crate::jobs::scheduler::Scheduler;
use crate::llvm::registry::{LlvmId, LlvmRegistry};
use crate::llvm::supervisor::{LlvmUpdate, POLL, SetupLevel};
use crate::settings::Settings;
use crate::snapshot::buffer::{Buffer, IrText};
use crate::snapshot::builder::{Dependencies, LastAction, SnapshotBuilder};
use crate::snapshot::inputs::{InputReader, OpenTexts, canonical_path};
use crate::snapshot::plan::Plan;
use crate::snapshot::programs::{BuildCandidates, ProgramName, Programs, names};
use document::Document;

/// How often to check whether a progress report or a delayed snapshot is due.
const TICK: Duration = Duration::from_millis(50);

pub(crate) struct EngineState {
    documents: FxHashMap<PathBuf, Document>,
    services: Services,
    polled: Instant,
}

/// The state that all documents share.
struct Services {
    settings: Arc<Settings>,
    registry: LlvmRegistry,
    open: OpenTexts,
    jobs: Scheduler,
    reader: InputReader,
    events: UnboundedSender<EngineEvent>,
    wake: Arc<Notify>,
}

impl EngineState {
    pub fn new(
        settings: Settings,
        registry: LlvmRegistry,
        events: UnboundedSender<EngineEvent>,
        wake: Arc<Notify>,
    ) -> Self {
        Self {
            documents: FxHashMap::default(),
            services: Services {
                settings: Arc::new(settings),
                registry,
                open: OpenTexts::default(),
                jobs: Scheduler::new(&wake),
                reader: InputReader::new(wake.clone()),
                events,
                wake,
            },
            polled: Instant::now(),
        }
    }

    pub fn settings(&self) -> Arc<Settings> {
        self.services.settings.clone()
    }

    pub fn registry(&mut self) -> &mut LlvmRegistry {
        &mut self.services.registry
    }

    /// Selects the LLVMs of these programs, and has them set up to `level`.
    pub fn programs(
        &mut self,
        names: &[ProgramName],
        level: SetupLevel,
        candidates: &mut BuildCandidates,
    ) -> Programs {
        let (registry, settings) = (&mut self.services.registry, &self.services.settings);
        Programs::demand(names, level, candidates, registry, settings)
    }

    pub fn buffer(&self, path: &Path) -> Option<Buffer> {
        Some(self.documents.get(path)?.buffer.clone())
    }

    pub fn subscribe(&self, path: &Path) -> Option<watch::Receiver<Snapshot>> {
        self.documents.get(path)?.subscribe()
    }

    pub fn set_buffer(&mut self, path: &Path, buffer: Buffer) {
        let text = buffer.ir().cloned();
        let entry = self.documents.entry(path.to_owned());
        let document = entry.and_modify(Document::note_edit);
        let document = document.or_insert_with(|| Document::new(buffer.clone()));
        (document.buffer, document.plan) = (buffer, None);
        self.services.refresh(document);
        self.share_text(path, text);
    }

    pub fn close(&mut self, path: &Path) {
        if let Some(mut document) = self.documents.remove(path) {
            document.end_progress(path, |event| self.services.send(event));
            document.close();
        }
        self.share_text(path, None);
    }

    pub fn cancel(&mut self, path: &Path) {
        if let Some(document) = self.documents.get_mut(path) {
            document.last_action = LastAction::Cancelled;
            self.services.refresh(document);
        }
    }

    /// Builds a snapshot without running a job, once the text's LLVMs are set up to `level`.
    pub fn snapshot_without_jobs(
        &mut self,
        buffer: &Buffer,
        level: SetupLevel,
    ) -> Option<Snapshot> {
        let mut document = Document::new(buffer.clone());
        document.last_action = LastAction::Cancelled;
        let programs = self.services.prepare(&mut document, level);
        // The warning about a substitute LLVM names its version, which is known only at this level.
        if level < SetupLevel::Info && programs.has_fallback() {
            return self.snapshot_without_jobs(buffer, SetupLevel::Info);
        }
        (programs.has_reached(level))
            .then(|| self.services.assemble(&mut document, &programs, false).0)
    }

    pub fn set_settings(&mut self, settings: Settings) {
        let old = std::mem::replace(&mut self.services.settings, Arc::new(settings));
        (self.services.registry).reconfigure(&old, &self.services.settings);
        self.refresh_all();
    }

    pub fn apply_update(&mut self, id: &LlvmId, serial: u64, update: LlvmUpdate) {
        self.services.registry.apply_update(id, serial, update);
        self.refresh_all();
    }

    /// Applies new job results and changes on disk, sends the events that are due, and returns the
    /// longest that the caller may wait before calling again.
    pub fn advance(&mut self) -> Duration {
        let polls = self.polled.elapsed() >= POLL;
        if polls {
            self.polled = Instant::now();
        }
        for (path, document) in &mut self.documents {
            let is_outdated = polls && !document.files_are_current();
            if is_outdated {
                document.note_edit();
                (document.candidates, document.plan) = (BuildCandidates::new(path), None);
            }
            if is_outdated || document.has_update() {
                self.services.refresh(document);
            }
            document.send_events(path, |event| self.services.send(event));
        }
        match self.documents.values().any(Document::is_waiting) {
            true => TICK,
            false => POLL,
        }
    }

    /// Makes the pipelines that name this file use `text` or, given None, the file on disk.
    fn share_text(&mut self, path: &Path, text: Option<Arc<IrText>>) {
        let canonical = canonical_path(path);
        self.services.open.retain(|_, it| *it.source.path != *path);
        let text = text.map(|it| (canonical.clone(), it));
        self.services.open.extend(text);
        let documents = self.documents.values_mut();
        for document in documents.filter(|it| it.deps.inputs.include(&canonical)) {
            document.note_edit();
            self.services.refresh(document);
        }
    }

    fn refresh_all(&mut self) {
        for document in self.documents.values_mut() {
            document.plan = None;
            self.services.refresh(document);
        }
    }
}

impl Services {
    fn refresh(&mut self, document: &mut Document) {
        let assembled = catch_unwind(AssertUnwindSafe(|| {
            let programs = self.prepare(document, SetupLevel::Info);
            self.assemble(document, &programs, true)
        }));
        let (snapshot, deps) = assembled.unwrap_or_else(|_| self.panic_snapshot(&document.buffer));
        document.set_snapshot(snapshot, deps);
        self.wake.notify_one();
    }

    /// Makes the document's plan if it has none, and requests the LLVMs that the plan needs.
    fn prepare(&mut self, document: &mut Document, level: SetupLevel) -> Programs {
        // `%if` and `REQUIRES:` depend on the LLVM, which in turn depends on the commands. So the
        // text is read for the LLVM of a plain `opt`, and again if its first command names another.
        let is_new = document.plan.is_none();
        let plain = (document.candidates).choose(&None, &mut self.registry, &self.settings);
        let plain = plain.map_or(Llvm::Pending, |(id, _)| self.registry.get(&id).llvm());
        let plan = |llvm: &Llvm| Plan::new(&document.buffer, &self.settings, llvm);
        let mut demand = |plan: &Plan| {
            let names = names(plan.invocations.iter().map(Arc::as_ref));
            let (candidates, registry) = (&mut document.candidates, &mut self.registry);
            let programs = Programs::demand(&names, level, candidates, registry, &self.settings);
            (programs, names[0].is_some())
        };
        match demand(document.plan.get_or_insert_with(|| plan(&plain))) {
            (programs, true) if is_new => {
                demand(document.plan.insert(plan(&programs.own_llvm()))).0
            }
            (programs, _) => programs,
        }
    }

    fn assemble(
        &mut self,
        document: &mut Document,
        programs: &Programs,
        is_open: bool,
    ) -> (Snapshot, Dependencies) {
        let previous = document.subscribe().map(|it| it.borrow().clone());
        let builder = SnapshotBuilder {
            plan: document.plan.get_or_insert_default(),
            jobs: &mut self.jobs,
            open: &self.open,
            // A text that is not open gets no later snapshot, so its inputs must be read now.
            reader: is_open.then_some(&mut self.reader),
            programs,
            buffer: &document.buffer,
            previous: previous.as_ref(),
            previous_inputs: &document.deps.inputs,
            last_action: document.last_action,
            deps: Dependencies::default(),
        };
        builder.snapshot()
    }

    /// Returns the snapshot for a text that made passlens panic. Other documents are not affected.
    fn panic_snapshot(&self, buffer: &Buffer) -> (Snapshot, Dependencies) {
        let message = "passlens panicked on this text: please report this bug with the log";
        let snapshot = Snapshot {
            source: buffer.source().clone(),
            content: match buffer.ir() {
                Some(text) => Content::Ir(text.file()),
                None => Content::Pipeline(Arc::default()),
            },
            script: Arc::default(),
            pipelines: Vec::new(),
            llvm: self.registry.get(&LlvmId::Default).llvm(),
            programs: Arc::default(),
            not_analysed: Some((Code::Toolchain, message.to_owned())),
            pairs: passlens_ide::SearchState::Off,
            disabled_audits: Default::default(),
            settled: true,
        };
        (snapshot, Dependencies::default())
    }

    fn send(&self, event: EngineEvent) {
        // It is no error if the receiver has been dropped.
        let _ = self.events.send(event);
    }
}
