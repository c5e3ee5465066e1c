//! The job that asks LLVM about a pipeline's text, until the editor features have no more to ask.

use std::sync::Arc;

use passlens_protocol::{Catalogue, ParsedPipeline, Request};
use passlens_syntax::Invocation;
use rustc_hash::FxHashMap;

use super::memo::Value;
use crate::{Error, Session};

/// Each round may lead to new questions, as when a fix is tried.
const ROUNDS: usize = 8;

pub(super) type Verdicts = Arc<FxHashMap<String, ParsedPipeline>>;

impl Value for Option<Verdicts> {
    fn weight(&self) -> Option<usize> {
        let weigh = |(text, verdict): (&String, &ParsedPipeline)| {
            let (ParsedPipeline::Expanded(answer) | ParsedPipeline::Error(answer)) = verdict;
            text.len() + answer.len()
        };
        Some(self.as_ref()?.iter().map(weigh).sum())
    }
}

impl Value for Option<Arc<Catalogue>> {
    fn weight(&self) -> Option<usize> {
        let catalogue = self.as_ref()?;
        let flags = catalogue
            .flags
            .iter()
            .map(|it| it.name.len() + it.help.len());
        Some(flags.sum::<usize>() + catalogue.intrinsics.default_target.len())
    }
}

pub(super) async fn gather(
    mut session: Session,
    invocation: &Invocation,
    catalogue: &Catalogue,
) -> Result<Verdicts, Error> {
    let mut verdicts = FxHashMap::default();
    for _ in 0..ROUNDS {
        let texts = passlens_ide::pipeline::questions(invocation, catalogue, &verdicts);
        if texts.is_empty() {
            break;
        }
        let answers = match ask(&session, &texts).await {
            // A wrong flag or target is reported by the run, and must not hide a wrong pass.
            Err(Error::Rejected(_) | Error::Invalid(_) | Error::Unsupported(_)) => {
                session = session.with_flags(Vec::new()).with_text("");
                ask(&session, &texts).await?
            }
            answers => answers?,
        };
        verdicts.extend(texts.into_iter().zip(answers));
    }
    Ok(Arc::new(verdicts))
}

/// Some passes end the process as they are parsed. Then each text gets a process of its own.
async fn ask(session: &Session, texts: &[String]) -> Result<Vec<ParsedPipeline>, Error> {
    let parse = async |texts: &[String]| {
        let texts = texts.to_vec();
        session.ask(&Request::ParsePipelines { texts }, None).await
    };
    match parse(texts).await {
        Err(Error::Died(_)) => {}
        answers => return answers,
    }
    let mut answers = Vec::new();
    for text in texts.chunks(1) {
        match parse(text).await {
            Err(error @ Error::Died(_)) => answers.push(ParsedPipeline::Error(error.to_string())),
            answer => answers.extend::<Vec<_>>(answer?),
        }
    }
    Ok(answers)
}
