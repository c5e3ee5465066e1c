//! Has LLVM parse a pipeline's text, and each variant of it that the editor features ask about.

use std::sync::Arc;

use passlens_protocol::{LlvmInfo, ParsedPipeline, Request};
use passlens_syntax::Invocation;
use rustc_hash::FxHashMap;

use super::cache::JobValue;
use crate::error::Error;
use crate::session::Session;

/// Each round of answers may lead to new texts to parse, as when a quick fix is validated.
const ROUNDS: usize = 8;

pub(crate) type ParsedPipelines = Arc<FxHashMap<String, ParsedPipeline>>;

impl JobValue for Option<ParsedPipelines> {
    fn cache_size(&self) -> Option<usize> {
        let size_in_bytes = |(text, parsed): (&String, &ParsedPipeline)| {
            let (ParsedPipeline::Expanded(answer) | ParsedPipeline::Error(answer)) = parsed;
            text.len() + answer.len()
        };
        Some(self.as_ref()?.iter().map(size_in_bytes).sum())
    }
}

impl JobValue for Option<Arc<LlvmInfo>> {
    fn cache_size(&self) -> Option<usize> {
        let llvm_info = self.as_ref()?;
        let flags = llvm_info.flags.iter();
        let flags: usize = flags.map(|it| it.name.len() + it.help.len()).sum();
        Some(flags + llvm_info.intrinsics.default_target.len())
    }
}

pub(crate) async fn run(
    mut session: Session,
    invocation: &Invocation,
    llvm_info: &LlvmInfo,
) -> Result<ParsedPipelines, Error> {
    let mut parsed = FxHashMap::default();
    for _ in 0..ROUNDS {
        let texts = passlens_ide::pipeline::texts_to_parse(invocation, llvm_info, &parsed);
        if texts.is_empty() {
            break;
        }
        let answers = match ask(&session, &texts).await {
            // A wrong flag or target is reported by the run, and must not hide a wrong pass.
            Err(Error::Rejected(_) | Error::InvalidIr(_) | Error::Unsupported(_)) => {
                session = session.with_flags(Vec::new()).with_text("");
                ask(&session, &texts).await?
            }
            answers => answers?,
        };
        parsed.extend(texts.into_iter().zip(answers));
    }
    Ok(Arc::new(parsed))
}

/// Parses the texts in one process. If parsing a pass ends that process, each text gets its own.
async fn ask(session: &Session, texts: &[String]) -> Result<Vec<ParsedPipeline>, Error> {
    let parse = async |texts: &[String]| {
        let texts = texts.to_vec();
        session
            .request(&Request::ParsePipelines { texts }, None)
            .await
    };
    match parse(texts).await {
        Err(Error::Terminated(_)) => {}
        answers => return answers,
    }
    let mut answers = Vec::new();
    for text in texts.chunks(1) {
        match parse(text).await {
            Err(error @ Error::Terminated(_)) => {
                answers.push(ParsedPipeline::Error(error.to_string()))
            }
            answer => answers.extend::<Vec<_>>(answer?),
        }
    }
    Ok(answers)
}
