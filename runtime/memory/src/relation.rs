//! The tuples that are known, by relation, with the indexes that joins ask for.

use crate::atoms::Tuple;
use crate::{HashMap, HashSet};

/// A tuple that holds. Ids grow in the order in which tuples become known, so premises come before conclusions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TupleId(pub(crate) u32);

impl TupleId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

pub(crate) struct Known {
    pub(crate) tuple: Tuple,
    /// Its place in text order.
    pub(crate) order: u128,
    pub(crate) relation: usize,
}

#[derive(Default)]
pub(crate) struct Relation {
    pub(crate) arity: usize,
    /// In the order in which they became known.
    pub(crate) members: Vec<TupleId>,
    /// How many of them were known when the round began. Joins see only those.
    pub(crate) visible: usize,
    pub(crate) tuples: HashSet<Tuple>,
    indexes: Vec<Index>,
}

/// A relation's tuples, grouped by what they hold at some positions. Each group is in text order.
pub(crate) struct Index {
    positions: Tuple,
    groups: HashMap<Tuple, Vec<TupleId>>,
    indexed: usize,
}

impl Relation {
    pub(crate) fn of_arity(arity: usize) -> Relation {
        Relation { arity, ..Relation::default() }
    }

    /// The index on these positions. It is made and kept up only as it is asked for.
    pub(crate) fn index(&mut self, positions: Tuple, known: &[Known]) -> &Index {
        let at = self.indexes.iter().position(|index| index.positions == positions).unwrap_or_else(|| {
            self.indexes.push(Index { positions, groups: HashMap::default(), indexed: 0 });
            self.indexes.len() - 1
        });
        let index = &mut self.indexes[at];
        for &id in &self.members[index.indexed..self.visible] {
            let new = &known[id.index()];
            let group = index.groups.entry(new.tuple.masked(positions)).or_default();
            group.insert(group.partition_point(|other| known[other.index()].order < new.order), id);
        }
        index.indexed = self.visible;
        index
    }
}

impl Index {
    pub(crate) fn agreeing_with(&self, key: Tuple) -> &[TupleId] {
        self.groups.get(&key).map_or(&[], Vec::as_slice)
    }
}
