//! The shared, immutable object.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::{Measures, Text, Value};
use crate::names::{canonical_order, index_key};

/// Below this many members a scan beats a binary search, whose comparison is not a plain byte compare.
const SCAN_LIMIT: usize = 12;

/// A JSON object. Clones share their members.
///
/// Members are kept in canonical order. The order in which they were given is remembered for
/// [`Map::iter_written`], but is no part of equality. Of two members with one key, the later wins.
#[derive(Clone, Default)]
pub struct Map(Arc<Members>);

#[derive(Default)]
struct Members {
    sorted: Vec<(Text, Value)>,
    /// Where each sorted member first stood in the input; empty when that was already canonical.
    written: Box<[u32]>,
    measures: OnceLock<Measures>,
}

impl Map {
    /// The empty map.
    pub fn new() -> Self {
        Self::default()
    }

    /// An object of the members that have a value.
    pub fn of_present<const N: usize>(members: [(&'static str, Option<Value>); N]) -> Map {
        let mut present = Vec::with_capacity(members.iter().filter(|(_, value)| value.is_some()).count());
        present.extend(members.into_iter().filter_map(|(key, value)| Some((Text::new_static(key), value?))));
        present.into()
    }

    /// The number of members.
    pub fn len(&self) -> usize {
        self.0.sorted.len()
    }

    /// Whether there is no member.
    pub fn is_empty(&self) -> bool {
        self.0.sorted.is_empty()
    }

    /// The member `key`.
    pub fn get(&self, key: &str) -> Option<&Value> {
        let members = &self.0.sorted;
        let index = if members.len() <= SCAN_LIMIT {
            members.iter().position(|(name, _)| name == key)
        } else {
            members.binary_search_by(|(name, _)| canonical_order(name, key)).ok()
        };
        index.map(|index| &members[index].1)
    }

    /// Whether there is a member `key`, even a null one.
    pub fn contains_key(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// The members in canonical order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&Text, &Value)> + ExactSizeIterator + Clone {
        self.0.sorted.iter().map(|(key, value)| (key, value))
    }

    /// The keys in canonical order.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &Text> + ExactSizeIterator + Clone {
        self.iter().map(|(key, _)| key)
    }

    /// The values in canonical key order.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = &Value> + ExactSizeIterator + Clone {
        self.iter().map(|(_, value)| value)
    }

    /// The members as JavaScript would visit them: index keys ascending, then the rest as written.
    pub fn iter_written(&self) -> impl ExactSizeIterator<Item = (&Text, &Value)> {
        let Members { sorted, written, .. } = &*self.0;
        let mut order: Vec<usize> = (0..written.len()).collect();
        order.sort_by_key(|&index| index_key(&sorted[index].0).is_none().then(|| written[index]));
        (0..sorted.len()).map(move |position| {
            let (key, value) = &sorted[order.get(position).copied().unwrap_or(position)];
            (key, value)
        })
    }

    /// A copy with the member `key` set.
    pub fn with(&self, key: impl Into<Text>, value: impl Into<Value>) -> Map {
        let members = self.iter_written().map(|(key, value)| (key.clone(), value.clone()));
        members.chain([(key.into(), value.into())]).collect()
    }

    /// A copy without the member `key`.
    pub fn without(&self, key: &str) -> Map {
        let others = self.iter_written().filter(|(name, _)| *name != key);
        others.map(|(key, value)| (key.clone(), value.clone())).collect()
    }

    pub(super) fn measures(&self) -> Measures {
        *self.0.measures.get_or_init(|| Measures::of_map(self))
    }
}

impl From<Vec<(Text, Value)>> for Map {
    fn from(mut members: Vec<(Text, Value)>) -> Self {
        if members.is_sorted_by(|a, b| canonical_order(&a.0, &b.0).is_lt()) {
            return Map(Arc::new(Members { sorted: members, ..Members::default() }));
        }
        let mut order: Vec<u32> = (0..members.len() as u32).collect();
        order.sort_by(|&a, &b| canonical_order(&members[a as usize].0, &members[b as usize].0));
        let mut sorted: Vec<(Text, Value)> = Vec::with_capacity(members.len());
        order.retain(|&position| {
            let (key, value) = std::mem::take(&mut members[position as usize]);
            if let Some(earlier) = sorted.last_mut().filter(|earlier| earlier.0 == key) {
                earlier.1 = value;
                return false;
            }
            sorted.push((key, value));
            true
        });
        Map(Arc::new(Members { sorted, written: order.into(), measures: OnceLock::new() }))
    }
}

impl<K: Into<Text>, V: Into<Value>> FromIterator<(K, V)> for Map {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(members: I) -> Self {
        members.into_iter().map(|(key, value)| (key.into(), value.into())).collect::<Vec<_>>().into()
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.sorted == other.0.sorted
    }
}

impl Eq for Map {}

impl fmt::Debug for Map {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_map().entries(self.iter()).finish()
    }
}
