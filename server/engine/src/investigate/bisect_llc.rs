//! Finds the first optional pass run of `llc` that makes the user's command fail on the output.

use super::bisect_limit::{FirstFailing, LimitSearch, OptionalRun, Verdict};
use super::investigation::{Investigation, ProgressCallback};
use super::user_test::{Failure, UserTest};
use crate::error::Error;

impl Investigation {
    /// Returns None if the command passes. It is an error if no optional pass is to blame, or if
    /// `llc` fails. With `in_order`, it also finds a failure that a later pass hides.
    pub(super) async fn first_bad_limit(
        &self,
        test: &mut UserTest,
        in_order: bool,
        report: ProgressCallback<'_>,
    ) -> Result<Option<(LimitSearch, FirstFailing)>, Error> {
        report("running llc".to_owned());
        let search = LimitSearch::new(&self.session, self.traced_job()).await?;
        report(format!(
            "testing without optional passes: {}",
            test.script()
        ));
        let without_optional = search.verdict(0, test).await?;
        let failure = search.failure(test).await?;
        let command = &test.command;
        match (without_optional, &failure) {
            (Verdict::Passes, None) if in_order => {}
            (_, None) => return Ok(None),
            (_, Some(failure)) if search.optional_runs.is_empty() => {
                let sentence = format!(
                    "`{command}` fails on llc's output ({}), but this line runs only required \
                     passes, which -opt-bisect-limit cannot switch off. There is nothing to bisect.",
                    failure.kind
                );
                return Err(refusal(&sentence, failure));
            }
            (Verdict::Fails(failure), _) => {
                let sentence = format!(
                    "`{command}` fails even with every optional pass off (-opt-bisect-limit=0: \
                     {}). The cause is a required pass, the input or the command, which must exit \
                     with status 0 on good output.",
                    failure.kind
                );
                return Err(refusal(&sentence, &failure));
            }
            (Verdict::NoOutput(error), _) => {
                return Err(Error::Unsupported(format!(
                    "there is no good output to start from, because llc itself fails with every \
                     optional pass off (-opt-bisect-limit=0): {error}"
                )));
            }
            (Verdict::Passes, Some(_)) => {}
        }

        let all = &search.optional_runs;
        let last = all.last().map(|it| it.limit);
        let mut changes = all.clone();
        changes.retain(|it| search.outcome[it.run].changed() || Some(it.limit) == last);
        let found = search.first_failing(changes, 0, in_order, test, report);
        let Some(mut found) = found.await? else {
            let unexplained = "the command passes under every -opt-bisect-limit that was tried, \
                               and fails without one. Either llc is not deterministic, or the \
                               module has too many pass runs to list: extract some of its functions";
            return failure.map_or(Ok(None), |_| Err(Error::unsupported(unexplained)));
        };
        // A run that changes no instruction can still change what later passes do.
        let is_between =
            |it: &&OptionalRun| (found.passing_limit + 1..found.at.limit).contains(&it.limit);
        let between = all.iter().filter(is_between).copied().chain([found.at]);
        let sooner =
            search.first_failing(between.collect(), found.passing_limit, false, test, report);
        found = sooner.await?.unwrap_or(found);
        Ok(Some((search, found)))
    }
}

fn refusal(sentence: &str, failure: &Failure) -> Error {
    let hint = failure.kind.shell_hint().map(|it| format!(" {it}"));
    let message = format!(
        "{sentence}{}\n{}",
        hint.unwrap_or_default(),
        failure.printed
    );
    Error::Unsupported(message.trim_end().to_owned())
}
