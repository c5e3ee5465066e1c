//! The one place where state changes: the open documents, the settings and the LLVMs.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use passlens_ide::{Code, Content, Llvm, Snapshot};
use rustc_hash::FxHashMap;
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::{Notify, watch};

use super::assemble::{Assembly, Needs, Pace};
use super::buffer::IrText;
use super::document::Document;
use super::inputs::{OpenTexts, Reader, identity};
use super::jobs::Jobs;
use super::plan::Plan;
use super::programs::{Name, names};
use super::{Buffer, Located, Programs};
use crate::supervisor::{Need, News, POLL};
use crate::toolchains::{LlvmId, Toolchains};
use crate::{Event, Settings};

/// How often progress and held-back snapshots are looked at.
const TICK: Duration = Duration::from_millis(50);

pub(crate) struct State {
    documents: FxHashMap<PathBuf, Document>,
    world: World,
    polled: Instant,
}

/// What all documents share.
struct World {
    settings: Arc<Settings>,
    toolchains: Toolchains,
    open: OpenTexts,
    jobs: Jobs,
    reader: Reader,
    events: UnboundedSender<Event>,
    wake: Arc<Notify>,
}

impl State {
    pub fn new(
        settings: Settings,
        toolchains: Toolchains,
        events: UnboundedSender<Event>,
        wake: Arc<Notify>,
    ) -> Self {
        Self {
            documents: FxHashMap::default(),
            world: World {
                settings: Arc::new(settings),
                toolchains,
                open: OpenTexts::default(),
                jobs: Jobs::new(&wake),
                reader: Reader::new(wake.clone()),
                events,
                wake,
            },
            polled: Instant::now(),
        }
    }

    pub fn settings(&self) -> Arc<Settings> {
        self.world.settings.clone()
    }

    pub fn toolchains(&mut self) -> &mut Toolchains {
        &mut self.world.toolchains
    }

    /// The LLVMs of these programs, which from now on provide what is needed.
    pub fn programs(&mut self, names: &[Name], need: Need, located: &mut Located) -> Programs {
        let world = &mut self.world;
        Programs::demand(names, need, located, &mut world.toolchains, &world.settings)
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
        self.world.refresh(document);
        self.offer(path, text);
    }

    pub fn close(&mut self, path: &Path) {
        if let Some(mut document) = self.documents.remove(path) {
            document.end_progress(path, |event| self.world.send(event));
            document.close();
        }
        self.offer(path, None);
    }

    pub fn cancel(&mut self, path: &Path) {
        if let Some(document) = self.documents.get_mut(path) {
            document.pace = Pace::Cancelled;
            self.world.refresh(document);
        }
    }

    /// None until the LLVMs of the text provide what is needed.
    pub fn survey(&mut self, buffer: &Buffer, need: Need) -> Option<Snapshot> {
        let mut document = Document::new(buffer.clone());
        document.pace = Pace::Cancelled;
        let programs = self.world.prepare(&mut document, need);
        // The user is to be told which LLVM stands in, and the catalogue comes with its version.
        if need < Need::Catalogue && programs.has_substitute() {
            return self.survey(buffer, Need::Catalogue);
        }
        (programs.provide(need)).then(|| self.world.assemble(&mut document, &programs, false).0)
    }

    pub fn set_settings(&mut self, settings: Settings) {
        let old = std::mem::replace(&mut self.world.settings, Arc::new(settings));
        (self.world.toolchains).reconfigure(&old, &self.world.settings);
        self.refresh_all();
    }

    pub fn take_news(&mut self, id: &LlvmId, serial: u64, news: News) {
        self.world.toolchains.take(id, serial, news);
        self.refresh_all();
    }

    /// Takes in what jobs have found and what changed on disk, announces it, and returns how long
    /// to wait for a job before the next call.
    pub fn advance(&mut self) -> Duration {
        let polls = self.polled.elapsed() >= POLL;
        if polls {
            self.polled = Instant::now();
        }
        for (path, document) in &mut self.documents {
            let is_outdated = polls && !document.files_are_current();
            if is_outdated {
                document.note_edit();
                (document.located, document.plan) = (Located::new(path), None);
            }
            if is_outdated || document.has_news() {
                self.world.refresh(document);
            }
            document.announce(path, |event| self.world.send(event));
        }
        match self.documents.values().any(Document::is_waiting) {
            true => TICK,
            false => POLL,
        }
    }

    /// Gives a buffer's text to the pipelines that name its file, or sends them back to the disk.
    fn offer(&mut self, path: &Path, text: Option<Arc<IrText>>) {
        let identity = identity(path);
        self.world.open.retain(|_, it| *it.source.path != *path);
        self.world
            .open
            .extend(text.map(|it| (identity.clone(), it)));
        let documents = self.documents.values_mut();
        for document in documents.filter(|it| it.needs.inputs.include(&identity)) {
            document.note_edit();
            self.world.refresh(document);
        }
    }

    fn refresh_all(&mut self) {
        for document in self.documents.values_mut() {
            document.plan = None;
            self.world.refresh(document);
        }
    }
}

impl World {
    fn refresh(&mut self, document: &mut Document) {
        let assembled = catch_unwind(AssertUnwindSafe(|| {
            let programs = self.prepare(document, Need::Catalogue);
            self.assemble(document, &programs, true)
        }));
        let (snapshot, needs) = assembled.unwrap_or_else(|_| self.excuse(&document.buffer));
        document.set_snapshot(snapshot, needs);
        self.wake.notify_one();
    }

    /// Makes the document's plan if it has none, and asks for the LLVMs of that.
    fn prepare(&mut self, document: &mut Document, need: Need) -> Programs {
        // `%if` and `REQUIRES:` depend on the LLVM, which in turn depends on the commands. So the
        // text is read for the LLVM of a plain `opt`, and again if its first command names another.
        let is_new = document.plan.is_none();
        let plain = (document.located).choose(&None, &mut self.toolchains, &self.settings);
        let plain = plain.map_or(Llvm::Pending, |(id, _)| self.toolchains.get(&id).llvm());
        let plan = |llvm: &Llvm| Plan::new(&document.buffer, &self.settings, llvm);
        let mut demand = |plan: &Plan| {
            let names = names(plan.steps.iter().map(|it| &*it.invocation));
            let (located, toolchains) = (&mut document.located, &mut self.toolchains);
            let programs = Programs::demand(&names, need, located, toolchains, &self.settings);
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
    ) -> (Snapshot, Needs) {
        let earlier = document.subscribe().map(|it| it.borrow().clone());
        let assembly = Assembly {
            plan: document.plan.get_or_insert_default(),
            jobs: &mut self.jobs,
            open: &self.open,
            // A survey has no later snapshot in which an input could arrive.
            reader: is_open.then_some(&mut self.reader),
            programs,
            buffer: &document.buffer,
            earlier: earlier.as_ref(),
            earlier_inputs: &document.needs.inputs,
            pace: document.pace,
            needs: Needs::default(),
        };
        assembly.snapshot()
    }

    /// The snapshot of a text that made passlens panic. Other documents go on as before.
    fn excuse(&self, buffer: &Buffer) -> (Snapshot, Needs) {
        let message = "passlens failed on this text. That is a bug in it, and its log has more";
        let snapshot = Snapshot {
            source: buffer.source().clone(),
            content: match buffer.ir() {
                Some(text) => Content::Ir(text.file()),
                None => Content::Pipeline(Arc::default()),
            },
            script: Arc::default(),
            pipelines: Vec::new(),
            llvm: self.toolchains.get(&LlvmId::Default).llvm(),
            programs: Arc::default(),
            notice: Some((Code::Toolchain, message.to_owned())),
            settled: true,
        };
        (snapshot, Needs::default())
    }

    fn send(&self, event: Event) {
        // Nobody need listen.
        let _ = self.events.send(event);
    }
}
