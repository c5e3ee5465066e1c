//! Plans the merge of one item. An unchanged item is kept whole, and the pieces of a changed one
//! are aligned with the printed pieces.

use std::hash::BuildHasher;
use std::ops::Range;

use passlens_syntax::ir::{
    Ident, Instruction, Item, Local, Name, NameKind, StatementKind, TokenKind,
};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::matching;
use super::piece::{Piece, PieceKind};
use super::step::MergeStep;
use crate::ir::call::Call;
use crate::ir::preds_comment;

pub(super) fn plan<'m>(
    buffer: Item<'m>,
    before: Option<Item<'m>>,
    after: Item<'m>,
    steps: &mut Vec<MergeStep<'m>>,
) {
    let printed = Piece::whole(before.unwrap_or(buffer));
    if let Some(step) = MergeStep::keep(Piece::whole(buffer), printed, Piece::whole(after)) {
        return steps.push(step);
    }
    let old = Piece::split(buffer);
    // LLVM may have upgraded one old intrinsic to several instructions. The buffer's pieces then do
    // not correspond to the printed ones, and are compared as they are written.
    let before = before.map(Piece::split).filter(|printed| {
        let outline = |piece: &Piece<'m>| (piece.kind, opcode(*piece), result(*piece));
        printed.iter().map(outline).eq(old.iter().map(outline))
    });
    let (before, new) = (before.unwrap_or_else(|| old.clone()), Piece::split(after));
    let (all_old, all_new) = (0..old.len(), 0..new.len());
    let mut aligner = Aligner {
        keys: [keys(&before), keys(&new)],
        before,
        old,
        new,
        steps,
    };
    aligner.align(all_old, all_new, ROUNDS);
}

/// The keys by which pieces are matched, from the most specific to the least.
#[derive(Clone, Copy)]
enum MatchKey {
    /// The piece's name or, if it has none, its shape and the shapes of its operands and users.
    Identity,
    Shape,
    /// The piece's opcode and the function that it calls.
    Operation,
}

#[derive(Clone, Copy, PartialEq)]
enum Pairing {
    Certain,
    /// The two sides have different numbers of pieces with this key, so the pairs may be wrong.
    Guessed,
}

/// A round is repeated because a key that is ambiguous in the whole function is often unique
/// between two pairs.
const ROUNDS: &[(MatchKey, Pairing)] = &[
    (MatchKey::Identity, Pairing::Certain),
    (MatchKey::Identity, Pairing::Certain),
    (MatchKey::Shape, Pairing::Certain),
    (MatchKey::Shape, Pairing::Certain),
    (MatchKey::Operation, Pairing::Certain),
    (MatchKey::Shape, Pairing::Guessed),
    (MatchKey::Operation, Pairing::Guessed),
];

struct Aligner<'m, 's> {
    old: Vec<Piece<'m>>,
    before: Vec<Piece<'m>>,
    new: Vec<Piece<'m>>,
    /// The keys of the `before` and the `new` pieces, each indexed by [`MatchKey`].
    keys: [Vec<[u64; 3]>; 2],
    steps: &'s mut Vec<MergeStep<'m>>,
}

impl Aligner<'_, '_> {
    /// Pairs pieces in the first round, and what lies between the pairs in the next.
    fn align(&mut self, old: Range<usize>, new: Range<usize>, rounds: &[(MatchKey, Pairing)]) {
        let Some((&(key, pairing), rest)) = rounds
            .split_first()
            .filter(|_| !old.is_empty() && !new.is_empty())
        else {
            self.steps
                .extend(self.old[old].iter().copied().map(MergeStep::Delete));
            self.steps
                .extend(self.new[new].iter().copied().map(MergeStep::Insert));
            return;
        };
        let [old_keys, new_keys] = [&self.keys[0][old.clone()], &self.keys[1][new.clone()]]
            .map(|keys| Vec::from_iter(keys.iter().map(|it| it[key as usize])));
        let found = match pairing {
            Pairing::Certain => matching::certain(&old_keys, &new_keys),
            Pairing::Guessed => matching::possible(&old_keys, &new_keys),
        };
        let (mut old_from, mut new_from) = (old.start, new.start);
        for (left, right) in found {
            let (left, right) = (old.start + left, new.start + right);
            self.align(old_from..left, new_from..right, rest);
            self.pair(left, right, key, pairing);
            (old_from, new_from) = (left + 1, right + 1);
        }
        self.align(old_from..old.end, new_from..new.end, rest);
    }

    fn pair(&mut self, left: usize, right: usize, key: MatchKey, pairing: Pairing) {
        let (old, before, new) = (self.old[left], self.before[left], self.new[right]);
        let is_same = || match key {
            _ if pairing == Pairing::Guessed => false,
            MatchKey::Identity | MatchKey::Shape => true,
            MatchKey::Operation => is_rewritten_as(before, new),
        };
        // A comment at the end of a line must not come to stand beside another instruction.
        if old.span.is_empty() || new.span.is_empty() || (has_comment(old) && !is_same()) {
            return self
                .steps
                .extend([MergeStep::Delete(old), MergeStep::Insert(new)]);
        }
        let kept = MergeStep::keep(old, before, new);
        self.steps
            .push(kept.unwrap_or(MergeStep::Replace { old, new }));
    }
}

fn keys(pieces: &[Piece<'_>]) -> Vec<[u64; 3]> {
    let shapes: Vec<u64> = pieces.iter().map(|piece| piece.shape()).collect();
    let locals = |piece: Piece<'_>, defined: bool| {
        let names = piece.names().filter(|it| it.is_definition() == defined);
        Vec::from_iter(names.filter_map(Name::local).map(Local::index))
    };
    // For each local, these hold the shape of its definition and the sum of its users' shapes.
    let mut definitions: FxHashMap<u32, u64> = FxHashMap::default();
    let mut users: FxHashMap<u32, u64> = FxHashMap::default();
    for (&piece, &shape) in pieces.iter().zip(&shapes) {
        for local in locals(piece, true) {
            let is_argument = piece.kind == PieceKind::Header;
            definitions.insert(local, if is_argument { local.into() } else { shape });
        }
        for local in locals(piece, false) {
            let sum = users.entry(local).or_default();
            *sum = sum.wrapping_add(shape);
        }
    }
    let keys = pieces.iter().zip(shapes).map(|(&piece, shape)| {
        let identity = match (piece.kind, result(piece)) {
            (PieceKind::Item | PieceKind::Header, _) => 0,
            (kind, Some(name)) => FxBuildHasher.hash_one((kind, name)),
            _ => {
                let (own, operands) = (locals(piece, true), locals(piece, false));
                let users = own.first().and_then(|it| users.get(it));
                let operands = Vec::from_iter(operands.iter().map(|it| definitions.get(it)));
                FxBuildHasher.hash_one((shape, users, operands))
            }
        };
        let operation = FxBuildHasher.hash_one((piece.kind, opcode(piece), callee(piece)));
        [identity, shape, operation]
    });
    keys.collect()
}

/// Whether `new`, which has the operation and the position of `old`, is a rewritten form of it.
fn is_rewritten_as(old: Piece<'_>, new: Piece<'_>) -> bool {
    // A value or block that stays keeps its name, and was paired by that.
    if result(old).is_some() {
        return false;
    }
    let is_terminator = statement(old).is_some_and(|it| it.kind() == StatementKind::Terminator);
    // The last named operand of a store is its address.
    let last = operands(old).last();
    is_terminator
        || callee(old).is_some()
        || last.is_none_or(|last| operands(new).any(|it| it == last))
}

/// Yields the named values and globals that the piece uses.
fn operands(piece: Piece<'_>) -> impl Iterator<Item = &str> {
    let uses = piece.names().filter(|name| !name.is_definition());
    uses.filter(|name| matches!(name.kind(), NameKind::Value | NameKind::Global))
        .filter(|name| name.ident().number().is_none())
        .map(Name::text)
}

/// Whether one of the user's comments follows the piece on its line.
fn has_comment(piece: Piece<'_>) -> bool {
    let rest = piece.source()[piece.span.end as usize..].trim_start_matches([' ', '\t']);
    (rest.starts_with(';') || rest.starts_with("/*")) && !rest.starts_with(preds_comment::START)
}

fn statement(piece: Piece<'_>) -> Option<Instruction<'_>> {
    let function = piece.item.function()?;
    (piece.kind == PieceKind::Statement).then(|| function.statement_at(piece.span.start))?
}

/// Returns the function that the piece calls directly. A call of `llvm.dbg.*` counts as a debug
/// record, which has no callee.
fn callee(piece: Piece<'_>) -> Option<Ident<'_>> {
    let call = statement(piece).filter(|it| it.kind() != StatementKind::Debug)?;
    let callee = Call::of(call)?.callee;
    (callee.kind() == NameKind::Global).then(|| callee.ident())
}

/// Returns the name that the piece defines, unless that is a number.
pub(super) fn result(piece: Piece<'_>) -> Option<Ident<'_>> {
    let first = piece.names().next().filter(|name| name.is_definition());
    first
        .map(Name::ident)
        .filter(|ident| ident.number().is_none())
}

fn opcode(piece: Piece<'_>) -> &str {
    // A debug record may be written as a call.
    let is_record = piece
        .tokens()
        .next()
        .is_some_and(|it| it.kind == TokenKind::DebugRecord);
    statement(piece).map_or("", |it| if is_record { "call" } else { it.opcode() })
}
