//! The figures that limits are stated in, computed once for each list and map.

use super::{List, Map, Value};
use crate::canonical;

/// How large a value is, in every way that a limit can ask. Counts saturate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Measures {
    /// Bytes of the canonical form.
    pub size: usize,
    /// Scalars, lists and maps in the value, itself included. Keys are not counted.
    pub nodes: u32,
    /// How many containers lie around the deepest part: 0 for `1` and `[]`, 1 for `[1]` and `[[]]`.
    pub depth: u16,
    /// How many containers nest: 0 for `1`, 1 for `[]` and `[1]`, 2 for `[[]]`.
    pub nesting: u16,
    /// UTF-8 bytes of the longest string or key, unescaped.
    pub longest_text: u32,
    /// Items of the longest list.
    pub longest_list: u32,
    /// Members of the largest map.
    pub largest_map: u32,
}

impl Value {
    /// This value's measures. Lists and maps remember theirs.
    pub fn measures(&self) -> Measures {
        let scalar = |size| Measures { size, nodes: 1, ..Measures::default() };
        match self {
            Value::Null | Value::Bool(true) => scalar(4),
            Value::Bool(false) => scalar(5),
            Value::Number(number) => scalar(canonical::number_size(*number)),
            Value::Text(text) => {
                Measures { longest_text: count(text.len()), ..scalar(canonical::text_size(text)) }
            }
            Value::List(list) => list.measures(),
            Value::Map(map) => map.measures(),
        }
    }
}

impl Measures {
    pub(super) fn of_list(list: &List) -> Measures {
        let shell = Measures { longest_list: count(list.len()), ..Measures::container(list.len()) };
        list.iter().fold(shell, Measures::holding)
    }

    pub(super) fn of_map(map: &Map) -> Measures {
        let shell = Measures { largest_map: count(map.len()), ..Measures::container(map.len()) };
        map.iter().fold(shell, |mut measures, (key, value)| {
            measures.size = measures.size.saturating_add(canonical::text_size(key) + ":".len());
            measures.longest_text = measures.longest_text.max(count(key.len()));
            measures.holding(value)
        })
    }

    /// The brackets and commas around `parts` parts.
    fn container(parts: usize) -> Measures {
        Measures { size: 2 + parts.saturating_sub(1), nodes: 1, nesting: 1, ..Measures::default() }
    }

    fn holding(self, part: &Value) -> Measures {
        let part = part.measures();
        Measures {
            size: self.size.saturating_add(part.size),
            nodes: self.nodes.saturating_add(part.nodes),
            depth: self.depth.max(part.depth.saturating_add(1)),
            nesting: self.nesting.max(part.nesting.saturating_add(1)),
            longest_text: self.longest_text.max(part.longest_text),
            longest_list: self.longest_list.max(part.longest_list),
            largest_map: self.largest_map.max(part.largest_map),
        }
    }
}

fn count(length: usize) -> u32 {
    u32::try_from(length).unwrap_or(u32::MAX)
}
