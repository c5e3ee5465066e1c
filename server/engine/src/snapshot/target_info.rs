//! Gives a MIR document the opcodes and registers of its target.

use std::sync::Arc;

use passlens_ide::IrFile;
use passlens_ide::mir::target_request;
use passlens_protocol::TargetInfo;
use passlens_syntax::ir::Module;

use super::builder::SnapshotBuilder;

impl SnapshotBuilder<'_> {
    /// Returns `None` on the command line, since no diagnostic depends on the answer.
    pub fn target_info(&mut self, file: &IrFile) -> Option<Arc<TargetInfo>> {
        if file.mir.is_none() || !self.programs.settings.for_editor {
            return None;
        }
        let request = target_request(&self.plan.invocations, &file.tree);
        let no_module = IrFile::new(file.source.clone(), Arc::new(Module::parse(String::new())));
        let session = self
            .programs
            .session_without_flags(&no_module, false)?
            .ok()?;
        let status = self.jobs.target_info(&session, request);
        self.depend_on(status)?
    }
}
