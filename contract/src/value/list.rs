//! The shared, immutable array.

use std::ops::Deref;
use std::sync::OnceLock;
use std::{fmt, mem};

use smallvec::SmallVec;
use triomphe::ThinArc;

use super::{Measures, Value};

/// A JSON array. Clones share their items; it dereferences to a slice.
#[derive(Clone)]
pub struct List(ThinArc<OnceLock<Measures>, Value>);

impl List {
    pub(super) fn of(items: impl ExactSizeIterator<Item = Value>) -> List {
        List(ThinArc::from_header_and_iter(OnceLock::new(), items))
    }

    /// Moves the items out, and leaves nulls. It is not generic, so all callers share its code.
    fn take(items: &mut [Value]) -> List {
        List::of(items.iter_mut().map(mem::take))
    }

    pub(super) fn known_measures(&self) -> Option<&Measures> {
        self.0.header.header.get()
    }

    pub(super) fn measures(&self) -> Measures {
        *self.0.header.header.get_or_init(|| Measures::of_list(self))
    }
}

impl Default for List {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl Deref for List {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.0.slice
    }
}

impl From<Vec<Value>> for List {
    fn from(items: Vec<Value>) -> Self {
        List::of(items.into_iter())
    }
}

impl<const N: usize> From<[Value; N]> for List {
    fn from(mut items: [Value; N]) -> Self {
        List::take(&mut items)
    }
}

impl<T: Into<Value>> FromIterator<T> for List {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut items: SmallVec<[Value; 8]> = items.into_iter().map(Into::into).collect();
        List::take(&mut items)
    }
}

impl<'a> IntoIterator for &'a List {
    type Item = &'a Value;
    type IntoIter = std::slice::Iter<'a, Value>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        self.0.heap_ptr() == other.0.heap_ptr() || self.0.slice == other.0.slice
    }
}

impl Eq for List {}

impl fmt::Debug for List {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.iter()).finish()
    }
}
