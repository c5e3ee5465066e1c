//! Asks LLVM for the opcodes and registers of a target.

use std::sync::Arc;

use passlens_protocol::{InstrDesc, OperandInfo, Request, TargetInfo, TargetRequest};

use super::cache::JobValue;
use crate::session::Session;

impl JobValue for Option<Arc<TargetInfo>> {
    fn cache_size(&self) -> Option<usize> {
        let target = self.as_ref()?;
        let opcodes = target.opcodes.iter().map(|it| size_of_val(it) + it.0.len());
        let descriptions = (target.descriptions.iter())
            .map(|it| size_of::<InstrDesc>() + it.operands.len() * size_of::<OperandInfo>());
        let classes = target.classes.iter().map(|it| size_of_val(&*it.members));
        Some(opcodes.chain(descriptions).chain(classes).sum())
    }
}

/// Returns `None` if this LLVM lacks the target. Loading the file reports that.
pub(crate) async fn run(session: &Session, target: TargetRequest) -> Option<Arc<TargetInfo>> {
    tracing::debug!("listing the opcodes of {target:?}");
    let answer = session.request(&Request::TargetInfo(target), None).await;
    let answer = answer.inspect_err(|error| tracing::debug!("no opcodes: {error}"));
    answer.ok().map(Arc::new)
}
