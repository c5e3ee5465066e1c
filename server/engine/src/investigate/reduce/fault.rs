//! Decides whether a reduced test case still has the original fault, whatever its names now are.

use passlens_protocol::{
    CANNOT_SELECT, Finding, Outcome, ProblemKind, RunId, Termination, TerminationCause,
};

/// A fault to keep, with the faults that came before it in the original and so may still do so.
pub(super) struct OriginalFault {
    signature: FaultSignature,
    earlier: Vec<FaultSignature>,
    crash: CrashSite,
}

/// Where a pass crashes with a signal.
#[derive(PartialEq)]
enum CrashSite {
    Unknown,
    /// The crash is in the function with this symbol, as an unsymbolized run reports it.
    In(Option<String>),
    /// The pass corrupts memory, so the signal and the place change with the heap.
    Unstable,
}

#[derive(Clone, Debug, PartialEq)]
struct FaultSignature {
    pass: Option<String>,
    kind: FaultKind,
    /// LLVM's sentence, or the analysis that went stale.
    detail: String,
}

#[derive(Clone, Debug, PartialEq)]
enum FaultKind {
    Finding(ProblemKind),
    Termination {
        cause: TerminationCause,
        status: String,
    },
}

impl OriginalFault {
    /// Picks the finding with this index, or else the crash, and returns it with its pass run.
    pub fn pick(
        outcome: &Outcome,
        finding: Option<usize>,
    ) -> Option<(OriginalFault, Option<RunId>)> {
        let index = finding.unwrap_or(outcome.findings.len());
        let mut earlier = Vec::from_iter(signatures(outcome).take(index + 1));
        let signature = earlier.pop().filter(|_| earlier.len() == index)?;
        let fault = OriginalFault {
            signature,
            earlier,
            crash: CrashSite::Unknown,
        };
        Some((fault, outcome.run_at_fault(finding)))
    }

    /// Whether the fault occurs in `outcome`, with no new fault before it that could be its cause.
    pub fn occurs_in(&self, outcome: &Outcome) -> bool {
        let is_same = |it: &FaultSignature| match self.crash {
            CrashSite::Unstable => it.pass == self.signature.pass && it.is_signal(),
            _ => *it == self.signature,
        };
        let matters =
            |it: &FaultSignature| is_same(it) || it.is_harmful() && !self.earlier.contains(it);
        let is_in_place =
            !matches!(self.crash, CrashSite::In(_)) || self.crash == CrashSite::of(outcome);
        is_in_place
            && signatures(outcome)
                .find(matters)
                .is_some_and(|it| is_same(&it))
    }

    /// Returns the pass run in which the fault occurs.
    pub fn run_in(&self, outcome: &Outcome) -> Option<RunId> {
        let mut findings = outcome.findings.iter();
        let finding =
            findings.position(|it| FaultSignature::of_finding(outcome, it) == self.signature);
        outcome.run_at_fault(finding)
    }

    pub fn is_machine_verifier_error(&self) -> bool {
        self.signature.kind == FaultKind::Finding(ProblemKind::MachineVerifier)
    }

    /// Whether an instruction cannot be selected or legalized. The same error is no bug on a
    /// subtarget that lacks the instruction.
    pub fn depends_on_features(&self) -> bool {
        let detail = self.signature.detail.to_lowercase();
        let starts = ["cannot select", "unable to legalize"];
        starts.iter().any(|it| detail.starts_with(it))
    }

    pub fn is_miscompile(&self) -> bool {
        self.signature.kind == FaultKind::Finding(ProblemKind::Miscompile)
    }

    pub fn is_signal(&self) -> bool {
        self.signature.is_signal()
    }

    /// Learns whether the crash site is stable, from the outcome of an equivalent case.
    pub fn calibrate(&mut self, outcome: &Outcome) {
        let termination = outcome.termination().map(FaultSignature::of_termination);
        if let Some(termination) =
            termination.filter(|it| it.is_signal() && it.pass == self.signature.pass)
        {
            let seen = CrashSite::of(outcome);
            let is_steady = termination == self.signature
                && (self.crash == CrashSite::Unknown || self.crash == seen);
            self.crash = if is_steady { seen } else { CrashSite::Unstable };
        }
    }

    /// Returns the analysis that must be cached for the fault to occur.
    pub fn analysis(&self) -> Option<&str> {
        (self.signature.kind == FaultKind::Finding(ProblemKind::StaleAnalysis))
            .then_some(&self.signature.detail)
    }

    /// Whether the fault is in the pass's `PreservedAnalyses`, which `opt` trusts by default.
    pub fn is_preservation_fault(&self) -> bool {
        use ProblemKind::{CfgWronglyPreserved, StaleAnalysis, UnreportedChange, UnreportedDetail};
        matches!(
            self.signature.kind,
            FaultKind::Finding(
                StaleAnalysis | CfgWronglyPreserved | UnreportedChange | UnreportedDetail
            )
        )
    }

    /// Describes the fault in a clause.
    pub fn describe(&self) -> String {
        let FaultSignature { pass, kind, detail } = &self.signature;
        let effect = match kind {
            FaultKind::Finding(ProblemKind::Dominance) => "breaks dominance",
            FaultKind::Finding(ProblemKind::Verifier) => "makes the IR invalid",
            FaultKind::Finding(ProblemKind::MachineVerifier) => "makes the machine code invalid",
            FaultKind::Finding(ProblemKind::DebugInfo) => "breaks the debug info",
            FaultKind::Finding(ProblemKind::Lcssa) => "breaks LCSSA form",
            FaultKind::Finding(ProblemKind::LoopForm | ProblemKind::OtherLoopForm) => {
                "breaks loop-simplify form"
            }
            FaultKind::Finding(ProblemKind::StaleAnalysis) => "leaves a stale analysis cached",
            FaultKind::Finding(ProblemKind::CfgWronglyPreserved) => {
                "changes the CFG but reports CFGAnalyses as preserved"
            }
            FaultKind::Finding(ProblemKind::UnreportedChange | ProblemKind::UnreportedDetail) => {
                "changes the IR but reports all analyses as preserved"
            }
            FaultKind::Finding(ProblemKind::MemoryssaNotPreserved) => "does not preserve MemorySSA",
            FaultKind::Finding(ProblemKind::Miscompile) => "changes what a function does",
            FaultKind::Finding(ProblemKind::DroppedLocation | ProblemKind::MissingLocation) => {
                "drops a debug location"
            }
            FaultKind::Finding(
                ProblemKind::DroppedWeights
                | ProblemKind::MissingWeights
                | ProblemKind::WrongWeights,
            ) => "loses branch weights",
            FaultKind::Termination { cause, status } => match cause {
                TerminationCause::Timeout | TerminationCause::JobTimeout => "does not end in time",
                TerminationCause::Memory => "runs out of memory",
                TerminationCause::Signal | TerminationCause::StackOverflow => {
                    &format!("crashes with {status}")
                }
                _ if detail.starts_with(CANNOT_SELECT) => {
                    &format!("cannot select `{}`", &detail[CANNOT_SELECT.len()..])
                }
                _ if self.depends_on_features() => "cannot select or legalize an instruction",
                _ => "fails",
            },
        };
        let pass = pass.as_ref();
        let pass = pass.map_or("the pipeline".to_owned(), |it| format!("`{it}`"));
        match (self.analysis(), kind) {
            (Some(_), _)
            | (_, FaultKind::Finding(ProblemKind::Verifier | ProblemKind::MachineVerifier)) => {
                format!("{pass} {effect} ({detail})")
            }
            _ => format!("{pass} {effect}"),
        }
    }
}

impl CrashSite {
    fn of(outcome: &Outcome) -> CrashSite {
        let mut frames = outcome.termination().into_iter().flat_map(|it| &it.frames);
        CrashSite::In(frames.find_map(|it| it.symbol.clone()))
    }
}

impl FaultSignature {
    fn of_finding(outcome: &Outcome, Finding { run, problem }: &Finding) -> FaultSignature {
        let detail = match problem.kind {
            ProblemKind::Verifier | ProblemKind::MachineVerifier | ProblemKind::DebugInfo => {
                without_names(&problem.detail)
            }
            ProblemKind::StaleAnalysis => problem.analyses.first().cloned().unwrap_or_default(),
            _ => String::new(),
        };
        FaultSignature {
            pass: Some(outcome[outcome[*run].pass].pass.clone()),
            kind: FaultKind::Finding(problem.kind),
            detail,
        }
    }

    fn of_termination(termination: &Termination) -> FaultSignature {
        let message = match &termination.unit {
            Some(unit) if !unit.is_empty() => without_word(&termination.message, unit),
            _ => termination.message.clone(),
        };
        FaultSignature {
            pass: termination.pass.clone(),
            kind: FaultKind::Termination {
                cause: termination.cause,
                status: termination.status.clone(),
            },
            detail: unselected_node(&message).unwrap_or_else(|| without_names(&message)),
        }
    }

    fn is_signal(&self) -> bool {
        matches!(&self.kind, FaultKind::Termination { cause, .. } if *cause == TerminationCause::Signal)
    }

    /// Whether a later pass can suffer from it.
    fn is_harmful(&self) -> bool {
        use ProblemKind::{CfgWronglyPreserved, UnreportedChange, UnreportedDetail};
        !matches!(
            self.kind,
            FaultKind::Finding(CfgWronglyPreserved | UnreportedChange | UnreportedDetail)
        )
    }
}

fn signatures(outcome: &Outcome) -> impl Iterator<Item = FaultSignature> {
    let findings = outcome.findings.iter();
    let findings = findings.map(|it| FaultSignature::of_finding(outcome, it));
    findings.chain(outcome.termination().map(FaultSignature::of_termination))
}

fn without_word(text: &str, word: &str) -> String {
    let words = text.split(' ');
    Vec::from_iter(words.filter(|it| it.trim_matches(['\'', '"', ':', ')']) != word)).join(" ")
}

/// Shortens `Cannot select: t5: v4i32 = X86ISD::PSHUFD t2, t4` to the node's type and opcode, which
/// have digits and are no names. An intrinsic keeps its name.
fn unselected_node(message: &str) -> Option<String> {
    let node = message.strip_prefix(CANNOT_SELECT)?.lines().next()?.trim();
    let Some((result, operation)) = node.split_once(" = ") else {
        return Some(format!("{CANNOT_SELECT}{node}"));
    };
    let types = result.rsplit(' ').next()?;
    let opcode = operation.split([' ', '<']).next()?;
    Some(format!("{CANNOT_SELECT}{types} = {opcode}"))
}

/// Returns the first line, without the words that name a value or hold a number.
fn without_names(message: &str) -> String {
    let is_name = |word: &str| word.contains(|it: char| it.is_ascii_digit() || "%@".contains(it));
    let line = message.lines().next().unwrap_or_default();
    let words = line.split_whitespace();
    Vec::from_iter(words.filter(|it| !is_name(it))).join(" ")
}

#[cfg(test)]
mod tests {
    use passlens_protocol::{JobEnd, StackFrame};

    use super::*;

    fn terminated(message: &str, unit: &str) -> Outcome {
        let mut outcome = Outcome::default();
        outcome.end = Some(JobEnd::Terminated(Termination {
            cause: TerminationCause::FatalError,
            message: message.to_owned(),
            pass: Some("p".to_owned()),
            unit: Some(unit.to_owned()),
            ..Termination::default()
        }));
        outcome
    }

    #[test]
    fn a_message_stays_the_same_when_its_names_change() {
        let (fault, _) =
            OriginalFault::pick(&terminated("cannot split %a in 'f' (3 uses)", "f"), None).unwrap();
        assert!(fault.occurs_in(&terminated("cannot split %0 in 'g' (1 uses)", "g")));
        assert!(!fault.occurs_in(&terminated("cannot merge %a in 'f' (3 uses)", "f")));
        assert!(!fault.occurs_in(&Outcome::default()));
    }

    #[test]
    fn the_node_that_cannot_be_selected_must_stay_the_same() {
        let unselected = |node: &str| terminated(&format!("Cannot select: {node}\n  t2"), "f");
        let original = unselected("0x1f: v4i32 = AArch64ISD::VSLI 0x2a, 0x3b");
        let (fault, _) = OriginalFault::pick(&original, None).unwrap();
        assert!(fault.occurs_in(&unselected("t9: v4i32 = AArch64ISD::VSLI undef:v4i32, t1")));
        assert!(!fault.occurs_in(&unselected("t9: v4i32 = AArch64ISD::VSRI t2, t1")));

        let (fault, _) = OriginalFault::pick(&unselected("intrinsic %llvm.a"), None).unwrap();
        assert!(!fault.occurs_in(&unselected("intrinsic %llvm.b")));
    }

    #[test]
    fn a_crash_must_stay_in_its_function_unless_it_never_does() {
        let crashed = |status: &str, symbol: &str| {
            let frame = StackFrame {
                symbol: Some(symbol.to_owned()),
                ..StackFrame::default()
            };
            let mut outcome = Outcome::default();
            outcome.end = Some(JobEnd::Terminated(Termination {
                status: status.to_owned(),
                frames: vec![frame],
                ..Termination::default()
            }));
            outcome
        };
        let original = crashed("SIGSEGV", "f");
        let (mut fault, _) = OriginalFault::pick(&original, None).unwrap();
        fault.calibrate(&original);
        assert!(fault.occurs_in(&original));
        assert!(!fault.occurs_in(&crashed("SIGSEGV", "g")));
        assert!(!fault.occurs_in(&crashed("SIGBUS", "f")));

        fault.calibrate(&crashed("SIGSEGV", "g"));
        fault.calibrate(&original);
        assert!(fault.occurs_in(&crashed("SIGBUS", "h")));
    }

    #[test]
    fn a_sound_run_has_no_fault_to_pick() {
        assert!(OriginalFault::pick(&Outcome::default(), None).is_none());
    }
}
