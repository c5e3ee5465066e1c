//! The result of one comparison, and the report that counts the results and fails if too few agree.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

/// The result for one file or RUN line. Each text names a kind of case, and the report counts by
/// kind.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agreement {
    Same,
    /// The two agree, except for something that does not matter.
    Alike(&'static str),
    Differs(String),
    /// passlens gave no answer, and said so.
    Declined(String),
    /// The comparison does not apply to this file.
    OutOfScope(&'static str),
}

pub fn report(files: usize, results: &[Agreement], at_least: f64) -> Result<()> {
    let mut counts = BTreeMap::new();
    results
        .iter()
        .for_each(|it| *counts.entry(it).or_insert(0usize) += 1);
    println!("\n{files} files");
    let (mut same, mut differing, mut declined) = (0, 0, 0);
    for (result, count) in counts {
        let (total, label) = match result {
            Agreement::Same => (&mut same, "same".to_owned()),
            Agreement::Alike(kind) => (&mut same, format!("same, {kind}")),
            Agreement::Differs(kind) => (&mut differing, format!("differs: {kind}")),
            Agreement::Declined(kind) => (&mut declined, format!("declined: {kind}")),
            Agreement::OutOfScope(kind) => (&mut 0, format!("not counted: {kind}")),
        };
        *total += count;
        println!("{count:7}  {label}");
    }
    let answered = same + differing;
    ensure!(answered > 0, "nothing was compared");
    let share = |part: usize, whole: usize| 100.0 * part as f64 / whole as f64;
    let (agreeing, covered) = (share(same, answered), share(answered, answered + declined));
    println!("{same} of {answered} agree ({agreeing:.2}%)");
    if declined > 0 {
        println!(
            "{answered} of {} were answered ({covered:.2}%)",
            answered + declined
        );
    }
    ensure!(agreeing >= at_least, "less than {at_least}% agree");
    ensure!(
        covered >= MIN_ANSWERED,
        "less than {MIN_ANSWERED}% were answered"
    );
    Ok(())
}

/// At least this percentage must be answered, or declining every hard case would pass.
const MIN_ANSWERED: f64 = 95.0;
