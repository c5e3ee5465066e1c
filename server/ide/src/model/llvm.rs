//! The LLVM installations that a snapshot uses, and how each was chosen.

use std::path::PathBuf;
use std::sync::Arc;

use passlens_protocol::{LlvmInfo, WorkerInfo};

#[derive(Clone, Debug, Default)]
pub enum Llvm {
    /// LLVM is being looked for, or the worker is being built.
    #[default]
    Pending,
    Ready {
        ready: Arc<WorkerInfo>,
        llvm_info: Arc<LlvmInfo>,
        /// The path of `llvm-config` or of the prebuilt worker. The bundled LLVM has none.
        origin: Option<PathBuf>,
        /// The command that runs this LLVM's `opt`, for commands that the user copies.
        opt: String,
        /// The plugins from the settings that every pipeline on this LLVM loads.
        plugins: Vec<PathBuf>,
        /// The plugins from the settings that do not load in this LLVM.
        unloadable_plugins: Vec<UnloadablePlugin>,
    },
    /// No LLVM can be used. The message says what is wrong and what to install.
    Unavailable(String),
}

/// A plugin from the settings that is left out, because it does not load in this LLVM.
#[derive(Clone, Debug)]
pub struct UnloadablePlugin {
    pub path: PathBuf,
    pub reason: String,
}

/// The LLVM used for one spelling of `opt` in a document, such as `opt` or `opt-19`.
#[derive(Clone, Debug)]
pub struct OptProgram {
    pub llvm: Llvm,
    pub selection: LlvmSelection,
}

/// Whether the LLVM that a RUN line or a checkout asks for is in use, and if not, why.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum LlvmSelection {
    /// That LLVM is in use, or the file asks for none.
    #[default]
    AsAsked,
    /// That LLVM is in use because the user allowed this `llvm-config`.
    Allowed(PathBuf),
    /// The user has allowed none of the candidate builds, which `configs` names by `llvm-config`.
    NotAllowed {
        configs: Vec<PathBuf>,
        was_declined: bool,
    },
    /// The program that the line names does not exist.
    Missing,
    /// This folder has the `opt` that the line names, but no `llvm-config`.
    NoLlvmConfig(PathBuf),
    /// No worker could be built or started for that LLVM, for this reason.
    Unusable(String),
}

impl Llvm {
    /// Returns the major version.
    pub fn major(&self) -> Option<u32> {
        match self {
            Llvm::Ready { ready, .. } => ready.version.split('.').next()?.parse().ok(),
            _ => None,
        }
    }

    pub fn llvm_info(&self) -> Option<&LlvmInfo> {
        match self {
            Llvm::Ready { llvm_info, .. } => Some(llvm_info),
            _ => None,
        }
    }
}

impl LlvmSelection {
    /// Whether the default LLVM is used in place of the one that the file asks for.
    pub fn is_fallback(&self) -> bool {
        !matches!(self, LlvmSelection::AsAsked | LlvmSelection::Allowed(_))
    }
}
