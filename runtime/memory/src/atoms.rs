//! Atoms as small numbers, and tuples as one word of them.

use algal_contract::Value;

use crate::{HashMap, limits};

/// The limits on facts, rules and arity leave room for about 21,000 distinct atoms.
pub(crate) type Atom = u16;

/// The atoms of a tuple, from the low bits up. Positions past its arity are 0.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Tuple(u128);

impl Tuple {
    pub(crate) fn at(self, position: usize) -> Atom {
        (self.0 >> (position as u32 * Atom::BITS)) as Atom
    }

    /// With a position that was 0 filled in.
    pub(crate) fn with(self, position: usize, atom: Atom) -> Tuple {
        Tuple(self.0 | u128::from(atom) << (position as u32 * Atom::BITS))
    }

    /// Only the positions at which `mask` has [`Atom::MAX`].
    pub(crate) fn masked(self, mask: Tuple) -> Tuple {
        Tuple(self.0 & mask.0)
    }
}

impl FromIterator<Atom> for Tuple {
    fn from_iter<I: IntoIterator<Item = Atom>>(atoms: I) -> Tuple {
        atoms
            .into_iter()
            .enumerate()
            .fold(Tuple::default(), |tuple, (position, atom)| tuple.with(position, atom))
    }
}

/// Equal exactly when the canonical forms are.
#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Null,
    Bool(bool),
    Number(u64),
    Text(&'a str),
}

/// Numbers atoms in the order in which they are met.
#[derive(Default)]
pub(crate) struct Interner<'a> {
    numbers: HashMap<Key<'a>, Atom>,
    values: Vec<Value>,
}

impl<'a> Interner<'a> {
    pub(crate) fn atom(&mut self, value: &'a Value) -> Atom {
        let key = match value {
            Value::Bool(value) => Key::Bool(*value),
            // Adding 0 turns -0 into the 0 that it is spelt as.
            Value::Number(number) => Key::Number((number + 0.0).to_bits()),
            Value::Text(text) => Key::Text(text),
            Value::Null | Value::List(_) | Value::Map(_) => Key::Null,
        };
        *self.numbers.entry(key).or_insert_with(|| {
            self.values.push(value.clone());
            (self.values.len() - 1) as Atom
        })
    }

    pub(crate) fn finish(self) -> Atoms {
        let mut texts: Vec<_> = self.values.iter().map(Value::canonical).zip(0..).collect();
        let inner_ranks = ranks(&mut texts, ',');
        Atoms { inner_ranks, last_ranks: ranks(&mut texts, ']'), values: self.values }
    }
}

/// The place of each atom among them all, when `follower` comes after each.
fn ranks(texts: &mut [(String, usize)], follower: char) -> Vec<Atom> {
    texts.sort_by(|(a, _), (b, _)| {
        let shared = a.len().min(b.len());
        let next = |text: &str| text.as_bytes().get(shared).copied().unwrap_or(follower as u8);
        a.as_bytes()[..shared].cmp(&b.as_bytes()[..shared]).then_with(|| next(a).cmp(&next(b)))
    });
    let mut ranks = vec![0; texts.len()];
    for (rank, (_, atom)) in texts.iter().enumerate() {
        ranks[*atom] = rank as Atom;
    }
    ranks
}

/// Every atom of a snapshot and a program. Rules make no new ones.
pub(crate) struct Atoms {
    values: Vec<Value>,
    // Tuples are ordered by their text, in which `[1,0]` is before `[10,0]` and yet `[10]` is before `[1]`.
    inner_ranks: Vec<Atom>,
    last_ranks: Vec<Atom>,
}

impl Atoms {
    pub(crate) fn values(&self, tuple: Tuple, arity: usize) -> impl Iterator<Item = &Value> {
        (0..arity).map(move |position| &self.values[usize::from(tuple.at(position))])
    }

    /// A number that sorts as the tuple's canonical text does, among tuples of its arity.
    pub(crate) fn order(&self, tuple: Tuple, arity: usize) -> u128 {
        const _: () = assert!(limits::ARITY as u32 * Atom::BITS <= u128::BITS);
        (0..arity).fold(0, |order, position| {
            let ranks = if position + 1 == arity { &self.last_ranks } else { &self.inner_ranks };
            order << Atom::BITS | u128::from(ranks[usize::from(tuple.at(position))])
        })
    }
}
