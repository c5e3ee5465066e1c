//! Encodes a command of a lens or a code action as an LSP command named `passlens.…`, and decodes
//! it.

use lsp_types::{ExecuteCommandParams, Url};
use passlens_ide::Command;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tower_lsp::jsonrpc;

const PREFIX: &str = "passlens.";

/// Every command takes this as its only argument.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct CommandArgument {
    pub uri: Url,
    /// The command is refused for any other version of the document. `None` accepts all.
    pub version: Option<i32>,
    #[serde(flatten)]
    pub command: Command,
}

impl CommandArgument {
    pub fn encode(self, title: String) -> lsp_types::Command {
        let mut argument = serde_json::to_value(self).unwrap_or_default();
        let name = argument.as_object_mut().and_then(|it| it.remove("command"));
        let name = name.as_ref().and_then(Value::as_str).unwrap_or_default();
        lsp_types::Command::new(title, format!("{PREFIX}{name}"), Some(vec![argument]))
    }

    pub fn decode(params: ExecuteCommandParams) -> jsonrpc::Result<Self> {
        let malformed =
            |cause: String| jsonrpc::Error::invalid_params(format!("{}: {cause}", params.command));
        let Some(Value::Object(mut fields)) = params.arguments.into_iter().next() else {
            return Err(malformed("its argument must be an object".into()));
        };
        let name = params.command.strip_prefix(PREFIX).unwrap_or_default();
        fields.insert("command".into(), name.into());
        serde_json::from_value(fields.into()).map_err(|error| malformed(error.to_string()))
    }
}

pub fn names() -> Vec<String> {
    Vec::from_iter(Command::NAMES.iter().map(|name| format!("{PREFIX}{name}")))
}
