//! Describes a value's type, uses, known bits, range and SCEV, and an instruction's memory access.

use passlens_protocol::{ClobberingAccess as Clobber, MemoryFacts, ValueFacts};

use super::linked_markdown::LinkedMarkdown;
use crate::wording::counted;

/// A longer run of equal bits is written as a count.
const MAX_RUN_LENGTH: usize = 8;

pub(super) fn describe(out: &mut LinkedMarkdown, facts: &ValueFacts, at_use: bool) {
    out.paragraph().bold("Value").text(" of type ");
    out.code(&facts.type_name);
    match facts.users.len() {
        0 => out.prose(", with no uses"),
        count => {
            let mut users = facts.users.clone();
            users.dedup();
            out.prose(&format!(", with {}: ", counted(count, "use")));
            out.names(&users)
        }
    };
    out.paragraph();
    let here = if at_use { " at this use" } else { "" };
    if let Some(bits) = &facts.known_bits {
        out.fact(&format!("Known bits{here}"))
            .code(&spell_bits(bits));
    }
    let ranges = match (&facts.unsigned_range, &facts.signed_range) {
        (Some(unsigned), Some(signed)) if unsigned == signed => vec![(unsigned, "")],
        (unsigned, signed) => {
            let both = [(unsigned, " unsigned"), (signed, " signed")].into_iter();
            Vec::from_iter(both.filter_map(|(range, kind)| Some((range.as_ref()?, kind))))
        }
    };
    if !ranges.is_empty() {
        let out = out.fact(&format!("Range{here}"));
        out.list(&ranges, |out, ([least, most], kind)| {
            out.prose(&match least == most {
                true => format!("exactly `{least}`{kind}"),
                false => format!("`[{least}, {most}]`{kind}"),
            });
        });
    }
    if let Some(evolution) = &facts.evolution {
        out.fact("SCEV").printed(evolution);
    }
    if let Some(exit) = &facts.exit {
        out.item().text("Value at the exit of loop ");
        out.name(exit.header).prose(": ");
        match &exit.value {
            Some(value) => out.printed(value),
            None => out.prose("not computable from the IR as written"),
        };
    }
}

pub(super) fn describe_memory(out: &mut LinkedMarkdown, facts: &MemoryFacts) {
    out.paragraph().bold("MemorySSA").text(": ");
    let Some((access, clobber)) = facts.access.as_ref().zip(facts.clobber) else {
        out.prose("no access, since it touches no memory");
        return;
    };
    out.printed(access).paragraph();
    out.fact("Nearest earlier write that may alias (its clobber)");
    write_clobber(out, clobber);
    if !facts.incoming.is_empty() {
        out.fact("That phi merges")
            .list(&facts.incoming, |out, (block, clobber)| {
                write_clobber(out, *clobber);
                out.prose(" from ").name(*block);
            });
    }
}

fn write_clobber(out: &mut LinkedMarkdown, clobber: Clobber) {
    match clobber {
        Clobber::Caller => out.prose("none in this function (`liveOnEntry`)"),
        Clobber::Instruction(place) => out.quote(place),
        Clobber::Phi(block) => out.prose("the MemoryPhi of ").name(block),
    };
}

/// Shortens long runs of equal bits, as in `0×24 ??????00`.
fn spell_bits(bits: &str) -> String {
    let mut spelt = String::new();
    for run in bits.as_bytes().chunk_by(|one, other| one == other) {
        let bit = char::from(run[0]);
        match run.len() {
            count @ ..=MAX_RUN_LENGTH => spelt.extend(std::iter::repeat_n(bit, count)),
            count => spelt = format!("{} {bit}×{count} ", spelt.trim_end()),
        }
    }
    spelt.trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_runs_of_bits_are_counted() {
        assert_eq!(spell_bits("0000??10"), "0000??10");
        let wide = ["1", &"0".repeat(20), &"?".repeat(9), "00"].concat();
        assert_eq!(spell_bits(&wide), "1 0×20 ?×9 00");
    }
}
