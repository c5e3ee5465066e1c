//! The LLVMs behind a snapshot, and how each was chosen.

use std::path::PathBuf;
use std::sync::Arc;

use passlens_protocol::{Catalogue, Ready};

#[derive(Clone, Debug, Default)]
pub enum Llvm {
    /// It is being looked for, or the worker is being built.
    #[default]
    Pending,
    Ready {
        ready: Arc<Ready>,
        catalogue: Arc<Catalogue>,
        /// Its `llvm-config` or its prebuilt worker. None for the bundled LLVM.
        origin: Option<PathBuf>,
        /// The command that runs this LLVM's `opt`, for commands that the user copies.
        opt: String,
        /// The plugins of the settings that every pipeline on this LLVM gets.
        plugins: Vec<PathBuf>,
        /// The other plugins of the settings.
        unfit_plugins: Vec<UnfitPlugin>,
    },
    /// What is wrong, and what to install.
    Unavailable(String),
}

/// A plugin of the settings that is left out, because it does not load in this LLVM.
#[derive(Clone, Debug)]
pub struct UnfitPlugin {
    pub path: PathBuf,
    pub reason: String,
}

/// The LLVM that stands behind one way to write `opt` in a document.
#[derive(Clone, Debug)]
pub struct Program {
    pub llvm: Llvm,
    pub selection: Selection,
}

/// What became of the LLVM that a RUN line or a checkout asks for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Selection {
    /// It is in use, or the file asks for none.
    #[default]
    AsAsked,
    /// It is in use because the user allowed this `llvm-config`.
    Allowed(PathBuf),
    /// The user has allowed none of these, which are the `llvm-config` of each build.
    NotAllowed {
        configs: Vec<PathBuf>,
        was_declined: bool,
    },
    /// The program that the line names does not exist.
    Missing,
    /// This folder has its `opt`, but no `llvm-config`.
    NoLlvmConfig(PathBuf),
    /// It has no worker, for this reason.
    Unusable(String),
}

impl Llvm {
    /// The first number of its version.
    pub fn major(&self) -> Option<u32> {
        match self {
            Llvm::Ready { ready, .. } => ready.version.split('.').next()?.parse().ok(),
            _ => None,
        }
    }

    pub fn catalogue(&self) -> Option<&Catalogue> {
        match self {
            Llvm::Ready { catalogue, .. } => Some(catalogue),
            _ => None,
        }
    }
}

impl Selection {
    /// Whether the default LLVM stands in for the one that the file asks for.
    pub fn is_substitute(&self) -> bool {
        !matches!(self, Selection::AsAsked | Selection::Allowed(_))
    }
}
