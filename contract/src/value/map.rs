//! The shared, immutable object.

use std::sync::OnceLock;
use std::{array, fmt, mem};

use smallvec::SmallVec;
use triomphe::ThinArc;

use super::{Measures, Text, Value};
use crate::names::{canonical_order, index_key};

/// Below this many members a scan beats a binary search, whose comparison is not a plain byte compare.
const SCAN_LIMIT: usize = 12;

/// A JSON object. Clones share their members.
///
/// Members are kept in canonical order. The order in which they were given is remembered for
/// [`Map::iter_written`], but is no part of equality. Of two members with one key, the later wins.
#[derive(Clone)]
pub struct Map(ThinArc<Notes, (Text, Value)>);

/// What lies before the members, in the same allocation.
#[derive(Default)]
struct Notes {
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
        let mut present: [_; N] = array::from_fn(|_| Default::default());
        let mut count = 0;
        for (key, value) in members {
            if let Some(value) = value {
                present[count] = (Text::new_static(key), value);
                count += 1;
            }
        }
        Map::take(&mut present[..count])
    }

    /// Moves the members out, and leaves empty ones.
    pub(super) fn take(members: &mut [(Text, Value)]) -> Map {
        if members.is_sorted_by(|a, b| canonical_order(&a.0, &b.0).is_lt()) {
            return Map(ThinArc::from_header_and_iter(Notes::default(), members.iter_mut().map(mem::take)));
        }
        let mut order: SmallVec<[u32; 16]> = (0..members.len() as u32).collect();
        order.sort_by(|&a, &b| canonical_order(&members[a as usize].0, &members[b as usize].0));
        // Of two with one key, the earlier keeps its place and takes the later's value.
        order.dedup_by(|&mut later, &mut earlier| {
            let is_repeat = members[later as usize].0 == members[earlier as usize].0;
            if is_repeat {
                members.swap(later as usize, earlier as usize);
            }
            is_repeat
        });
        let notes = Notes { written: order.as_slice().into(), measures: OnceLock::new() };
        let sorted = order.iter().map(|&position| mem::take(&mut members[position as usize]));
        Map(ThinArc::from_header_and_iter(notes, sorted))
    }

    /// The number of members.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.slice.len()
    }

    /// Whether there is no member.
    pub fn is_empty(&self) -> bool {
        self.0.slice.is_empty()
    }

    /// The member `key`.
    pub fn get(&self, key: &str) -> Option<&Value> {
        let members = &self.0.slice;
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
    #[inline]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&Text, &Value)> + ExactSizeIterator + Clone {
        self.0.slice.iter().map(|(key, value)| (key, value))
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
        let (sorted, written) = (&self.0.slice, &self.0.header.header.written);
        let mut order: SmallVec<[usize; 8]> = (0..written.len()).collect();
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

    pub(super) fn known_measures(&self) -> Option<&Measures> {
        self.0.header.header.measures.get()
    }

    pub(super) fn measures(&self) -> Measures {
        *self.0.header.header.measures.get_or_init(|| Measures::of_map(self))
    }
}

impl Default for Map {
    fn default() -> Self {
        Map::take(&mut [])
    }
}

impl From<Vec<(Text, Value)>> for Map {
    fn from(mut members: Vec<(Text, Value)>) -> Self {
        Map::take(&mut members)
    }
}

impl<const N: usize> From<[(Text, Value); N]> for Map {
    fn from(mut members: [(Text, Value); N]) -> Self {
        Map::take(&mut members)
    }
}

impl<K: Into<Text>, V: Into<Value>> FromIterator<(K, V)> for Map {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(members: I) -> Self {
        let members = members.into_iter().map(|(key, value)| (key.into(), value.into()));
        Map::take(&mut SmallVec::<[_; 8]>::from_iter(members))
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.0.heap_ptr() == other.0.heap_ptr() || self.0.slice == other.0.slice
    }
}

impl Eq for Map {}

impl fmt::Debug for Map {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_map().entries(self.iter()).finish()
    }
}
