//! Has LLVM print a module without running a pass on it.

use std::path::Path;
use std::sync::Arc;

use passlens_ide::Source;
use passlens_protocol::{Canonicalize, Request};
use passlens_syntax::ir::Module;

use super::Session;
use super::module_spec::ModuleInput;
use crate::error::Error;

impl Session {
    /// Returns the text of a file of bitcode, even if the module does not verify.
    pub(crate) async fn disassemble(
        &self,
        path: &Path,
        bitcode: &Arc<Vec<u8>>,
    ) -> Result<Source, Error> {
        let input = ModuleInput::Bitcode(bitcode.clone(), Arc::new(Module::parse(String::new())));
        let session = self
            .on_empty_ir()
            .as_plain_opt()
            .with_flags(vec!["-disable-verify".to_owned()]);
        let session = session
            .with_module(path.to_string_lossy().into_owned(), input)
            .uncached();
        match session.transform("", None).await {
            Ok(text) => Ok(Source::new(path, None, text).with_bitcode(bitcode.clone())),
            Err(Error::InvalidIr(why)) => Err(Error::Unsupported(format!(
                "LLVM cannot read its bitcode: {why}"
            ))),
            Err(error) => Err(error),
        }
    }

    pub(crate) fn reads_bitcode(&self) -> bool {
        matches!(self.spec.input, ModuleInput::Bitcode(..))
    }

    /// Parses IR with this session's LLVM, which upgrades what an older one wrote. Equal IR then
    /// has equal tokens.
    pub(crate) async fn canonical(
        &self,
        ir: impl Into<Vec<u8>>,
        options: Canonicalize,
    ) -> Result<Module, Error> {
        let session = self.with_text(ir).as_plain_opt().uncached();
        let text: String = session
            .request(&Request::Canonicalize(options), None)
            .await?;
        Ok(Module::parse(text))
    }
}
