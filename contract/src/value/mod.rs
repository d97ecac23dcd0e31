//! JSON values as ALGAL sees them: immutable, cheap to clone, and with one number type.

pub(crate) mod canonical;
mod convert;
mod list;
mod map;
mod measures;
mod serde;

use std::fmt;

pub use list::List;
pub use map::Map;
pub use measures::Measures;

use crate::Digest;

/// An immutable string that is cheap to clone.
pub type Text = smol_str::SmolStr;

/// A JSON value. Two values are equal exactly when their canonical forms are.
///
/// `Display` writes the canonical form.
#[derive(Clone, Default, PartialEq)]
pub enum Value {
    /// `null`.
    #[default]
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A finite double.
    Number(f64),
    /// A string.
    Text(Text),
    /// An array.
    List(List),
    /// An object.
    Map(Map),
}

// No value that is read or computed holds a NaN.
impl Eq for Value {}

impl Value {
    /// [`Map::of_present`], as a value.
    pub fn of_present<const N: usize>(members: [(&'static str, Option<Value>); N]) -> Value {
        Map::of_present(members).into()
    }

    /// Less each member of a map that is null, at any depth. To source, an absent field and a null one are the same.
    pub fn without_nulls(&self) -> Value {
        match self {
            Value::List(items) => items.iter().map(Value::without_nulls).collect(),
            Value::Map(members) => {
                let present = members.iter().filter(|(_, it)| !it.is_null());
                Value::Map(present.map(|(key, it)| (key.clone(), it.without_nulls())).collect())
            }
            scalar => scalar.clone(),
        }
    }

    /// The canonical JSON text, over which every digest is taken.
    pub fn canonical(&self) -> String {
        let mut text = String::with_capacity(self.size());
        canonical::write(self, &mut text);
        text
    }

    /// The SHA-256 of the canonical form.
    pub fn digest(&self) -> Digest {
        self.digest_and_size().0
    }

    pub(crate) fn digest_and_size(&self) -> (Digest, usize) {
        // Measuring would cost as much as writing.
        let mut text = String::with_capacity(self.known_measures().map_or(4096, |it| it.size));
        canonical::write(self, &mut text);
        (Digest::of_bytes(text.as_bytes()), text.len())
    }

    /// The length of the canonical form in bytes. Lists and maps remember theirs.
    pub fn size(&self) -> usize {
        self.measures().size
    }

    /// The member `key`, if this is a map that has it.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.as_map()?.get(key)
    }

    /// Whether this is `null`.
    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    /// The boolean, if this is one.
    pub fn as_bool(&self) -> Option<bool> {
        if let Value::Bool(value) = self { Some(*value) } else { None }
    }

    /// The number, if this is one.
    pub fn as_number(&self) -> Option<f64> {
        if let Value::Number(value) = self { Some(*value) } else { None }
    }

    /// The number, if it is whole and from 0 to 2^53 − 1.
    pub fn as_u64(&self) -> Option<u64> {
        let in_range = |number: &f64| (0.0..=9_007_199_254_740_991.0).contains(number);
        self.as_number().filter(in_range).filter(|number| number.fract() == 0.0).map(|number| number as u64)
    }

    /// The string, if this is one.
    pub fn as_text(&self) -> Option<&Text> {
        if let Value::Text(value) = self { Some(value) } else { None }
    }

    /// The string as a slice, if this is one.
    pub fn as_str(&self) -> Option<&str> {
        self.as_text().map(Text::as_str)
    }

    /// The list, if this is one.
    pub fn as_list(&self) -> Option<&List> {
        if let Value::List(value) = self { Some(value) } else { None }
    }

    /// The map, if this is one.
    pub fn as_map(&self) -> Option<&Map> {
        if let Value::Map(value) = self { Some(value) } else { None }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.canonical())
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// Builds a [`Value`] from JSON-like syntax. Any other expression goes through `Into<Value>`.
///
/// ```
/// use algal_contract::value;
///
/// let name = "Ada";
/// let greeting = value!({ "to": name, "tags": ["a", 1, null] });
/// assert_eq!(greeting.canonical(), r#"{"tags":["a",1,null],"to":"Ada"}"#);
/// ```
#[macro_export]
macro_rules! value {
    (@items [$($done:expr,)*]) => { [$($done,)*] };
    (@items [$($done:expr,)*] $item:tt $(, $($rest:tt)*)?) => {
        $crate::value!(@items [$($done,)* $crate::value!($item),] $($($rest)*)?)
    };
    (@items [$($done:expr,)*] $item:expr $(, $($rest:tt)*)?) => {
        $crate::value!(@items [$($done,)* $crate::Value::from($item),] $($($rest)*)?)
    };
    (@members [$($done:expr,)*]) => { [$($done,)*] };
    (@members [$($done:expr,)*] $key:literal : $member:tt $(, $($rest:tt)*)?) => {
        $crate::value!(@members [$($done,)* ($crate::Text::new_static($key), $crate::value!($member)),] $($($rest)*)?)
    };
    (@members [$($done:expr,)*] $key:literal : $member:expr $(, $($rest:tt)*)?) => {
        $crate::value!(@members [$($done,)* ($crate::Text::new_static($key), $crate::Value::from($member)),] $($($rest)*)?)
    };
    (null) => { $crate::Value::Null };
    ([$($items:tt)*]) => { $crate::Value::List($crate::List::from($crate::value!(@items [] $($items)*))) };
    ({$($members:tt)*}) => { $crate::Value::Map($crate::Map::from($crate::value!(@members [] $($members)*))) };
    ($other:expr) => { $crate::Value::from($other) };
}
