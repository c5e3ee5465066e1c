//! Holds one version of a document's text, which is parsed incrementally from the version before.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use passlens_ide::{IrFile, Source};
use passlens_syntax::ir::{Function, Item, ItemKind, Module};
use passlens_syntax::mir::MirFile;
use passlens_syntax::run_line::ScriptExtent;

use crate::limits;
use crate::session::is_large;
use crate::settings::Language;

/// How many edited functions are run ahead of their module.
const MAX_EDITED_FUNCTIONS: usize = 8;

#[derive(Clone)]
pub(crate) enum Buffer {
    Ir(Arc<IrText>),
    ReadOnlyIr(Arc<IrText>),
    Pipeline(Source),
    /// The text is larger than this limit, in bytes.
    TooLarge(Source, usize),
}

/// The parsed text of an IR file or a MIR file.
pub(crate) struct IrText {
    pub source: Source,
    /// For a MIR file, this is the tree of [`MirFile::only_ir`], whose offsets are those of `source`.
    pub tree: Arc<Module>,
    /// The machine functions, if the text is MIR.
    pub mir: Option<Arc<MirFile>>,
    pub script: ScriptExtent,
    /// The functions of a large module that were edited since it was last run, the latest first.
    pub(crate) edited_functions: Vec<Arc<EditedFunction>>,
    was_run: AtomicBool,
    target: OnceLock<Arc<Module>>,
}

/// An edited function, extracted into a module of its own.
pub(crate) struct EditedFunction {
    pub function: String,
    pub tree: Arc<Module>,
}

impl Buffer {
    pub fn new(source: Source, language: Language, previous: Option<&Buffer>) -> Buffer {
        let limit = match language {
            Language::Pipeline => limits::PIPELINE_FILE_SIZE,
            _ => limits::FILE_SIZE,
        };
        match language {
            _ if source.text.len() > limit => Buffer::TooLarge(source, limit),
            Language::Pipeline => Buffer::Pipeline(source),
            Language::Ir => Buffer::Ir(IrText::new(source, previous.and_then(Buffer::ir))),
            Language::ReadOnlyIr => Buffer::ReadOnlyIr(IrText::new(source, None)),
            Language::Mir => Buffer::Ir(IrText::of_mir(source)),
            Language::ReadOnlyMir => Buffer::ReadOnlyIr(IrText::of_mir(source)),
        }
    }

    pub fn source(&self) -> &Source {
        match self {
            Buffer::Ir(text) | Buffer::ReadOnlyIr(text) => &text.source,
            Buffer::Pipeline(source) | Buffer::TooLarge(source, _) => source,
        }
    }

    /// Returns the IR if pipelines can run on it.
    pub fn ir(&self) -> Option<&Arc<IrText>> {
        match self {
            Buffer::Ir(text) => Some(text),
            _ => None,
        }
    }
}

impl IrText {
    pub fn new(source: Source, previous: Option<&Arc<IrText>>) -> Arc<IrText> {
        let text = source.text.clone();
        let previous = previous.filter(|it| it.mir.is_none());
        let (tree, script) = match previous {
            Some(previous) => {
                let tree = (previous.tree).reparse(text, source.unchanged_ends(&previous.source));
                let script = previous
                    .script
                    .after_edit(tree.text(), tree.unchanged_ends());
                (Arc::new(tree), script)
            }
            None => (
                Arc::new(Module::parse(text)),
                ScriptExtent::of(&source.text),
            ),
        };
        let previous = previous.filter(|_| is_large(&tree) && source.bitcode.is_none());
        Arc::new(IrText {
            edited_functions: previous
                .map(|it| it.edited_functions_in(&tree))
                .unwrap_or_default(),
            source,
            tree,
            mir: None,
            script,
            was_run: AtomicBool::new(false),
            target: OnceLock::new(),
        })
    }

    pub fn of_mir(source: Source) -> Arc<IrText> {
        IrText::of_file(IrFile::of_mir(source))
    }

    pub fn of_file(file: IrFile) -> Arc<IrText> {
        Arc::new(IrText {
            script: ScriptExtent::of(file.text()),
            source: file.source,
            tree: file.tree,
            mir: file.mir,
            edited_functions: Vec::new(),
            was_run: AtomicBool::new(false),
            target: OnceLock::new(),
        })
    }

    pub fn file(&self) -> IrFile {
        IrFile {
            mir: self.mir.clone(),
            ..IrFile::new(self.source.clone(), self.tree.clone())
        }
    }

    /// Records that the whole text has been run, so its edited functions need no runs of their own.
    pub fn mark_run(&self) {
        self.was_run.store(true, Ordering::Relaxed);
    }

    /// Returns an empty module with the same target triple and data layout.
    pub fn target(&self) -> Arc<Module> {
        let lines = || {
            let headers = self.tree.items().filter(|it| it.kind() == ItemKind::Header);
            let is_target = |it: &&str| it.starts_with("target");
            let targets = headers.map(Item::text).filter(is_target);
            Arc::new(Module::parse(targets.collect::<Vec<_>>().join("\n")))
        };
        self.target.get_or_init(lines).clone()
    }

    /// Returns the edited functions of the next version, whose tree is `next`.
    fn edited_functions_in(&self, next: &Module) -> Vec<Arc<EditedFunction>> {
        let pending = match self.was_run.load(Ordering::Relaxed) {
            true => &[][..],
            false => &self.edited_functions,
        };
        let pairs = self.tree.items().zip(next.items());
        let head = pairs.take_while(|(a, b)| a.is_shared_with(*b)).count();
        let pairs = self.tree.items().rev().zip(next.items().skip(head).rev());
        let tail = pairs.take_while(|(a, b)| a.is_shared_with(*b)).count();
        let parsed = (head..next.items().len() - tail).filter_map(|it| next.item(it as u32));

        let is_edited = |function: &Function<'_>| {
            let before = self.tree.function_named(function.name());
            match pending.iter().any(|it| it.function == function.name()) {
                true => before.is_none_or(|it| it.item().text() != function.item().text()),
                false => {
                    before.is_none_or(|it| it.item().token_hash() != function.item().token_hash())
                }
            }
        };
        let edited = parsed.filter_map(Item::definition).filter(is_edited);
        let edited: Vec<_> = edited.take(MAX_EDITED_FUNCTIONS + 1).collect();
        // If many functions changed, or there is only one, running them first would save no time.
        if edited.len() > MAX_EDITED_FUNCTIONS || next.functions().len() == 1 {
            return Vec::new();
        }
        let untouched = pending.iter().filter(|previous| {
            let function = next.function_named(&previous.function);
            function.is_some_and(|it| edited.iter().all(|other| other.item() != it.item()))
        });
        let fresh = edited.iter().map(|&it| Arc::new(EditedFunction::of(it)));
        fresh
            .chain(untouched.cloned())
            .take(MAX_EDITED_FUNCTIONS)
            .collect()
    }
}

impl EditedFunction {
    fn of(function: Function<'_>) -> EditedFunction {
        EditedFunction {
            function: function.name().to_owned(),
            tree: Arc::new(Module::parse(function.extract())),
        }
    }

    /// Maps an offset in the extracted function to one in `whole`. It counts from the function's
    /// end, because extraction changes the linkage at its start.
    pub fn offset_in(&self, whole: &Module, offset: u32) -> Option<u32> {
        let here = self.tree.function_named(&self.function)?.span();
        let there = whole.function_named(&self.function)?.span();
        let from_end = here.touches(offset).then(|| here.end - offset)?;
        Some(there.end.saturating_sub(from_end).max(there.start))
    }

    /// Maps the index of a function in the extracted module to its index in `whole`.
    pub fn position_in(&self, whole: &Module, position: u32) -> Option<u32> {
        let name = self.tree.function(position)?.name();
        Some(whole.function_named(name)?.position())
    }
}
