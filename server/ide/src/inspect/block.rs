//! Describes a block's neighbours, dominators and frequency, and the loop that it heads.

use passlens_protocol::{BlockFacts, LoopFacts};

use super::linked_markdown::LinkedMarkdown;

pub(super) fn describe(out: &mut LinkedMarkdown, facts: &BlockFacts) {
    out.paragraph().bold("Block");
    match facts.headers.first() {
        _ if !facts.reachable => out.prose(" that is unreachable"),
        Some(header) => {
            let depth = format!(", at depth {}", facts.headers.len());
            out.prose(" in loop ").name(*header).prose(&depth)
        }
        None => out.prose(" in no loop"),
    };
    out.paragraph();
    out.fact("Predecessors").names(&facts.predecessors);
    out.fact("Successors")
        .list(&facts.successors, |out, (block, chance)| {
            out.name(*block);
            if facts.successors.len() > 1 && facts.reachable {
                out.prose(&format!(" ({}%)", rounded(chance * 100.0)));
            }
        });
    if !facts.reachable {
        return;
    }
    out.fact("Immediate dominator")
        .names(facts.dominator.as_slice());
    out.fact("Immediate post-dominator")
        .names(facts.post_dominator.as_slice());
    let source = match facts.count {
        Some(count) => format!("and a count of {count} in the profile"),
        None => "as LLVM estimates it".to_owned(),
    };
    let frequency = rounded(facts.frequency);
    out.fact("Frequency")
        .prose(&format!("{frequency} per call of the function, {source}"));
    if let Some(phi) = &facts.memory_phi {
        out.fact("MemorySSA").printed(phi);
    }
}

pub(super) fn describe_loop(out: &mut LinkedMarkdown, facts: &LoopFacts) {
    out.paragraph().bold("Loop header");
    out.text(", in the IR as written, before any pass runs")
        .paragraph();
    out.fact("Trip count");
    match &facts.trip_count {
        Some(count) => out.printed(count),
        None => out.prose("not computable"),
    };
    let most = facts.max_trip_count.as_ref();
    if let Some(most) = most.filter(|_| facts.max_trip_count != facts.trip_count) {
        out.prose(", at most ").printed(most);
    }
    if let Some(count) = &facts.backedge_count {
        out.prose(" (backedge-taken count ")
            .printed(count)
            .prose(")");
    }
    if facts.trip_count.is_none() {
        out.prose(". ScalarEvolution may find it after passes such as `mem2reg` or `loop-rotate`");
    }
    out.fact("Preheader").names(facts.preheader.as_slice());
    out.fact("Latches").names(&facts.latches);
    out.fact("Exits").list(&facts.exits, |out, (from, to)| {
        out.name(*from).prose(" → ").name(*to);
    });
    simplified_form(out, facts);
    rotated_form(out, facts);
    out.fact("LCSSA form");
    if facts.escapes.is_empty() {
        out.prose("yes");
        return;
    }
    out.prose("no, since ")
        .list(&facts.escapes, |out, (value, user)| {
            out.name(*value).prose(" is used by ").name(*user);
        });
    out.prose(" outside the loop, without a phi at the exit");
}

fn simplified_form(out: &mut LinkedMarkdown, facts: &LoopFacts) {
    out.fact("Loop-simplify form");
    out.prose(if facts.simplified { "yes" } else { "no" });
    let mut joint = std::iter::once(", since ").chain(std::iter::repeat("; and "));
    let mut reason = |out: &mut LinkedMarkdown| _ = out.prose(joint.next().unwrap_or_default());
    if facts.preheader.is_none() {
        reason(out);
        out.prose("it has no preheader: ");
        match facts.entries[..] {
            [only] => out
                .name(only)
                .prose(" does not simply branch to the header"),
            _ => out.prose("it is entered from ").names(&facts.entries),
        };
    }
    let has_one_backedge = facts.latches.len() == 1
        && (facts.simplified || facts.preheader.is_none() || !facts.shared_exits.is_empty());
    if !has_one_backedge {
        reason(out);
        out.prose("it has more than one backedge");
    }
    if let Some((exit, other)) = facts.shared_exits.first() {
        reason(out);
        out.prose("its exit ").name(*exit);
        out.prose(" is also reached from ").name(*other);
    }
}

fn rotated_form(out: &mut LinkedMarkdown, facts: &LoopFacts) {
    out.fact("Rotated form");
    match facts.latches[..] {
        _ if facts.rotated => out.prose("yes"),
        [latch] if facts.exits.iter().all(|it| it.0 != latch) => {
            out.prose("no, since its latch ").name(latch);
            out.prose(" does not exit the loop")
        }
        _ => out.prose("no, since it has more than one backedge"),
    };
}

/// Rounds to three significant digits, but never to less than a whole number.
fn rounded(number: f64) -> String {
    let decimals = (2.0 - number.log10().floor()).clamp(0.0, 9.0) as usize;
    match format!("{number:.decimals$}") {
        whole if decimals == 0 => whole,
        text => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frequencies_keep_their_significant_digits() {
        let all = [0.0, 0.000_123_4, 0.625, 1.0, 31.97, 100.0, 20_480.4].map(rounded);
        assert_eq!(all, ["0", "0.000123", "0.625", "1", "32", "100", "20480"]);
    }
}
