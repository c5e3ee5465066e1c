//! What makes two faults the same, in cases that share no names.

use passlens_protocol::{Death, DeathCause, Finding, Outcome, ProblemKind, RunId};

/// A fault, and those that may come before it because they did in the original.
pub(super) struct Fault {
    own: Mark,
    earlier: Vec<Mark>,
    crash: Crash,
}

/// What more is known of a death by a signal.
#[derive(PartialEq)]
enum Crash {
    Unseen,
    /// In the function of this symbol. It is a trial's, which knows fewer than the original does.
    In(Option<String>),
    /// The pass corrupts memory, so the signal and the place change with the heap.
    Erratic,
}

#[derive(Clone, Debug, PartialEq)]
struct Mark {
    pass: Option<String>,
    way: Way,
    /// LLVM's sentence, or the analysis that went stale.
    detail: String,
}

#[derive(Clone, Debug, PartialEq)]
enum Way {
    Finding(ProblemKind),
    Death { cause: DeathCause, status: String },
}

impl Fault {
    /// One of the findings, or else the death. Also gives the run at fault, if there is one.
    pub fn pick(outcome: &Outcome, finding: Option<usize>) -> Option<(Fault, Option<RunId>)> {
        let index = finding.unwrap_or(outcome.findings.len());
        let mut earlier = Vec::from_iter(marks(outcome).take(index + 1));
        let own = earlier.pop().filter(|_| earlier.len() == index)?;
        let crash = Crash::Unseen;
        Some((
            Fault {
                own,
                earlier,
                crash,
            },
            outcome.run_at_fault(finding),
        ))
    }

    /// Whether it happens, and not as the victim of a new error.
    pub fn is_in(&self, outcome: &Outcome) -> bool {
        let is_own = |it: &Mark| match self.crash {
            Crash::Erratic => it.pass == self.own.pass && it.is_signal(),
            _ => *it == self.own,
        };
        let matters = |it: &Mark| is_own(it) || it.is_harmful() && !self.earlier.contains(it);
        let is_in_place = !matches!(self.crash, Crash::In(_)) || self.crash == Crash::of(outcome);
        is_in_place && marks(outcome).find(matters).is_some_and(|it| is_own(&it))
    }

    pub fn is_signal(&self) -> bool {
        self.own.is_signal()
    }

    /// Learns how steady a crash is, from the outcome of a case that means the same as the original.
    pub fn calibrate(&mut self, outcome: &Outcome) {
        let death = outcome.death().map(Mark::of_death);
        if let Some(death) = death.filter(|it| it.is_signal() && it.pass == self.own.pass) {
            let seen = Crash::of(outcome);
            let is_steady =
                death == self.own && (self.crash == Crash::Unseen || self.crash == seen);
            self.crash = if is_steady { seen } else { Crash::Erratic };
        }
    }

    /// The analysis that has to be cached for it to show.
    pub fn analysis(&self) -> Option<&str> {
        (self.own.way == Way::Finding(ProblemKind::StaleAnalysis)).then_some(&self.own.detail)
    }

    /// Whether it is about what the pass reported as preserved, which `opt` takes on trust.
    pub fn is_false_report(&self) -> bool {
        use ProblemKind::{FalseClaim, StaleAnalysis, UnreportedChange, UnreportedDetail};
        matches!(
            self.own.way,
            Way::Finding(StaleAnalysis | FalseClaim | UnreportedChange | UnreportedDetail)
        )
    }

    /// A clause.
    pub fn describe(&self) -> String {
        let Mark { pass, way, detail } = &self.own;
        let deed = match way {
            Way::Finding(ProblemKind::Dominance) => "breaks dominance",
            Way::Finding(ProblemKind::Verifier) => "makes the IR invalid",
            Way::Finding(ProblemKind::DebugInfo) => "breaks the debug info",
            Way::Finding(ProblemKind::Lcssa) => "breaks LCSSA form",
            Way::Finding(ProblemKind::LoopForm | ProblemKind::OtherLoopForm) => {
                "breaks loop-simplify form"
            }
            Way::Finding(ProblemKind::StaleAnalysis) => "keeps a stale analysis",
            Way::Finding(ProblemKind::FalseClaim) => "wrongly claims the CFG analyses",
            Way::Finding(ProblemKind::UnreportedChange | ProblemKind::UnreportedDetail) => {
                "changes the IR and reports no change"
            }
            Way::Finding(ProblemKind::MemoryssaNotPreserved) => "does not preserve MemorySSA",
            Way::Death { cause, status } => match cause {
                DeathCause::Timeout | DeathCause::JobTimeout => "does not end in time",
                DeathCause::Memory => "runs out of memory",
                DeathCause::Signal | DeathCause::StackOverflow => &format!("crashes with {status}"),
                _ => "fails",
            },
        };
        let pass = pass.as_ref();
        let pass = pass.map_or("the pipeline".to_owned(), |it| format!("`{it}`"));
        match (self.analysis(), way) {
            (Some(_), _) | (_, Way::Finding(ProblemKind::Verifier)) => {
                format!("{pass} {deed} ({detail})")
            }
            _ => format!("{pass} {deed}"),
        }
    }
}

impl Crash {
    fn of(outcome: &Outcome) -> Crash {
        let mut frames = outcome.death().into_iter().flat_map(|it| &it.frames);
        Crash::In(frames.find_map(|it| it.symbol.clone()))
    }
}

impl Mark {
    fn of_finding(outcome: &Outcome, Finding { run, problem }: &Finding) -> Mark {
        let detail = match problem.kind {
            ProblemKind::Verifier | ProblemKind::DebugInfo => without_names(&problem.detail),
            ProblemKind::StaleAnalysis => problem.analyses.first().cloned().unwrap_or_default(),
            _ => String::new(),
        };
        Mark {
            pass: Some(outcome[outcome[*run].slot].pass.clone()),
            way: Way::Finding(problem.kind),
            detail,
        }
    }

    fn of_death(death: &Death) -> Mark {
        let message = match &death.unit {
            Some(unit) if !unit.is_empty() => without_word(&death.message, unit),
            _ => death.message.clone(),
        };
        Mark {
            pass: death.pass.clone(),
            way: Way::Death {
                cause: death.cause,
                status: death.status.clone(),
            },
            detail: without_names(&message),
        }
    }

    fn is_signal(&self) -> bool {
        matches!(&self.way, Way::Death { cause, .. } if *cause == DeathCause::Signal)
    }

    /// Whether a later pass can suffer from it.
    fn is_harmful(&self) -> bool {
        use ProblemKind::{FalseClaim, UnreportedChange, UnreportedDetail};
        !matches!(
            self.way,
            Way::Finding(FalseClaim | UnreportedChange | UnreportedDetail)
        )
    }
}

fn marks(outcome: &Outcome) -> impl Iterator<Item = Mark> {
    let findings = outcome.findings.iter();
    let findings = findings.map(|it| Mark::of_finding(outcome, it));
    findings.chain(outcome.death().map(Mark::of_death))
}

fn without_word(text: &str, word: &str) -> String {
    let words = text.split(' ');
    Vec::from_iter(words.filter(|it| it.trim_matches(['\'', '"', ':']) != word)).join(" ")
}

/// The first line, without the words that name a value or hold a number.
fn without_names(message: &str) -> String {
    let is_name = |word: &str| word.contains(|it: char| it.is_ascii_digit() || "%@".contains(it));
    let words = message
        .lines()
        .next()
        .unwrap_or_default()
        .split_whitespace();
    Vec::from_iter(words.filter(|it| !is_name(it))).join(" ")
}

#[cfg(test)]
mod tests {
    use passlens_protocol::{Ending, Frame};

    use super::*;

    fn died(message: &str, unit: &str) -> Outcome {
        let mut outcome = Outcome::default();
        outcome.ending = Some(Ending::Died(Death {
            cause: DeathCause::FatalError,
            message: message.to_owned(),
            pass: Some("p".to_owned()),
            unit: Some(unit.to_owned()),
            ..Death::default()
        }));
        outcome
    }

    #[test]
    fn a_message_stays_the_same_when_its_names_change() {
        let (fault, _) = Fault::pick(&died("cannot split %a in 'f' (3 uses)", "f"), None).unwrap();
        assert!(fault.is_in(&died("cannot split %0 in 'g' (1 uses)", "g")));
        assert!(!fault.is_in(&died("cannot merge %a in 'f' (3 uses)", "f")));
        assert!(!fault.is_in(&Outcome::default()));
    }

    #[test]
    fn a_crash_must_stay_in_its_function_unless_it_never_does() {
        let crashed = |status: &str, symbol: &str| {
            let frame = Frame {
                symbol: Some(symbol.to_owned()),
                ..Frame::default()
            };
            let mut outcome = Outcome::default();
            outcome.ending = Some(Ending::Died(Death {
                status: status.to_owned(),
                frames: vec![frame],
                ..Death::default()
            }));
            outcome
        };
        let original = crashed("SIGSEGV", "f");
        let (mut fault, _) = Fault::pick(&original, None).unwrap();
        fault.calibrate(&original);
        assert!(fault.is_in(&original));
        assert!(!fault.is_in(&crashed("SIGSEGV", "g")));
        assert!(!fault.is_in(&crashed("SIGBUS", "f")));

        fault.calibrate(&crashed("SIGSEGV", "g"));
        fault.calibrate(&original);
        assert!(fault.is_in(&crashed("SIGBUS", "h")));
    }

    #[test]
    fn a_sound_run_has_no_fault_to_pick() {
        assert!(Fault::pick(&Outcome::default(), None).is_none());
    }
}
