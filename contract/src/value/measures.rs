//! The figures that limits are stated in, computed once for each list and map.

use super::canonical;
use super::{List, Map, Text, Value};

const BRIEF_TEXT: usize = 32;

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
    #[inline]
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

    /// Those of a list or a map that has been measured.
    pub(super) fn known_measures(&self) -> Option<&Measures> {
        match self {
            Value::List(list) => list.known_measures(),
            Value::Map(map) => map.known_measures(),
            _ => None,
        }
    }

    /// The most parts of a [slight](Value::is_slight) list or map.
    pub(crate) const FEW: usize = 16;

    /// Whether it is a scalar of at most 200 canonical bytes.
    #[inline]
    pub(crate) fn is_brief(&self) -> bool {
        match self {
            Value::Null | Value::Bool(_) | Value::Number(_) => true,
            Value::Text(text) => text.len() <= BRIEF_TEXT,
            Value::List(_) | Value::Map(_) => false,
        }
    }

    /// Whether it and its key are both brief.
    #[inline]
    pub(crate) fn is_brief_under(&self, key: &Text) -> bool {
        key.len() <= BRIEF_TEXT && self.is_brief()
    }

    /// Whether it is brief, or holds a few parts that are. It then has under 8 KiB and is within every limit on an
    /// expression's or a port's value, which is quicker to see than to measure.
    #[inline]
    pub(crate) fn is_slight(&self) -> bool {
        match self {
            Value::List(list) => list.len() <= Value::FEW && list.iter().all(Value::is_brief),
            Value::Map(map) => map.len() <= Value::FEW && map.iter().all(|(key, it)| it.is_brief_under(key)),
            scalar => scalar.is_brief(),
        }
    }

    /// Whether it is within these limits even if every character needs an escape. This reads no text, so it is
    /// the quick way to pass a document that is far from them; `false` means that it must be measured.
    pub(crate) fn is_surely_within(&self, mut size: usize, depth: u16) -> bool {
        self.take_room(&mut size, depth).is_some()
    }

    fn take_room(&self, room: &mut usize, depth: u16) -> Option<()> {
        // Each leaves room for a comma or a colon.
        const LONGEST_NUMBER: usize = "-0.0000012345678901234567,".len();
        let longest_text =
            |text: &str| text.len().saturating_mul(r"\u0000".len()).saturating_add(r#""","#.len());
        if let Some(known) = self.known_measures() {
            *room = room.checked_sub(known.size)?.checked_sub(",".len())?;
            return (known.depth <= depth).then_some(());
        }
        let own = if let Value::Text(text) = self { longest_text(text) } else { LONGEST_NUMBER };
        *room = room.checked_sub(own)?;
        match self {
            Value::List(list) => list.iter().try_for_each(|item| item.take_room(room, depth.checked_sub(1)?)),
            Value::Map(map) => map.iter().try_for_each(|(key, member)| {
                *room = room.checked_sub(longest_text(key))?;
                member.take_room(room, depth.checked_sub(1)?)
            }),
            _ => Some(()),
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json;

    #[test]
    fn the_largest_slight_value_is_under_8_kib() {
        let text = |last: usize| format!("{}{}", "\u{1}".repeat(BRIEF_TEXT - 1), char::from(last as u8));
        let map = |members| Value::Map((0..members).map(|it| (text(it), text(1))).collect());
        assert!(map(Value::FEW).is_slight() && map(Value::FEW).size() < 8192);
        assert!(!map(Value::FEW + 1).is_slight() && !Value::from(text(1) + "x").is_slight());
    }

    #[test]
    fn the_quick_check_passes_nothing_that_is_past_a_limit() {
        for text in ["-0.0000012345678901234567", r#""\u0001\u0002""#, r#"{"\u0001":[[],{"":[false,""]}]}"#] {
            let [measured, fresh] = [text; 2].map(|text| json::parse(text).unwrap());
            let (size, depth) = (measured.size(), measured.measures().depth);
            for value in [measured, fresh] {
                assert!(value.is_surely_within(1000, depth), "{text}");
                assert!(!value.is_surely_within(size - 1, depth), "{text}");
                assert!(depth == 0 || !value.is_surely_within(1000, depth - 1), "{text}");
            }
        }
    }
}
