//! Reading a document part by part. Paths are linked on the stack and only spelt out for an error.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;

use crate::limits;
use crate::names::{is_id, utf16_len};
use crate::{Digest, Error, ErrorCode, List, Map, Result, Text, Value};

/// Where a value is in its document.
#[derive(Clone, Copy)]
pub(crate) enum Path<'a> {
    Root(&'a dyn Display),
    /// `parent.key`
    Key(&'a Path<'a>, &'a str),
    /// `parent["key"]`
    Quoted(&'a Path<'a>, &'a str),
    /// `parent[0]`
    Index(&'a Path<'a>, usize),
    /// `parent port name`
    Described(&'a Path<'a>, &'a str),
}

impl Path<'_> {
    /// `PARSE_FAILED`, with `rest` straight after this path.
    fn fail<T>(&self, rest: impl Display) -> Result<T> {
        Err(Error::new(ErrorCode::ParseFailed, format!("{self}{rest}")))
    }
}

impl Display for Path<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Path::Root(name) => name.fmt(formatter),
            Path::Key(parent, key) => write!(formatter, "{parent}.{key}"),
            Path::Quoted(parent, key) => write!(formatter, "{parent}[\"{key}\"]"),
            Path::Index(parent, index) => write!(formatter, "{parent}[{index}]"),
            Path::Described(parent, what) => write!(formatter, "{parent} {what}"),
        }
    }
}

/// A value of a shape not yet known.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    pub(crate) value: &'a Value,
    pub(crate) path: Path<'a>,
}

impl<'a> Field<'a> {
    pub(crate) fn root(value: &'a Value, name: &'a dyn Display) -> Field<'a> {
        Field { value, path: Path::Root(name) }
    }

    pub(crate) fn fail<T>(&self, rest: impl Display) -> Result<T> {
        self.path.fail(rest)
    }

    pub(crate) fn object(self) -> Result<Object<'a>> {
        match self.value.as_map() {
            Some(map) => Ok(Object { map, path: self.path }),
            None => self.fail(" must be an object"),
        }
    }

    /// An object with no keys but these.
    pub(crate) fn closed(self, keys: &[&str]) -> Result<Object<'a>> {
        let object = self.object()?;
        object.allow(keys)?;
        Ok(object)
    }

    pub(crate) fn list(self) -> Result<&'a List> {
        self.value.as_list().map_or_else(|| self.fail(" must be an array"), Ok)
    }

    /// An array, each item read by `read`.
    pub(crate) fn items<T>(self, read: impl Fn(Field<'_>) -> Result<T>) -> Result<Vec<T>> {
        let item = |(index, value)| read(Field { value, path: Path::Index(&self.path, index) });
        self.list()?.iter().enumerate().map(item).collect()
    }

    /// An array of 1 to `most` items with distinct names.
    pub(crate) fn distinct<T>(
        self,
        most: usize,
        read: impl Fn(Field<'_>) -> Result<T>,
        name: impl Fn(&T) -> &Text,
    ) -> Result<Vec<T>> {
        let items = self.items(read)?;
        if !(1..=most).contains(&items.len()) {
            return self.fail(format_args!(" must have 1..{most} entries"));
        }
        let is_repeat = |index: usize| items[..index].iter().any(|item| name(item) == name(&items[index]));
        if (1..items.len()).any(is_repeat) {
            return self.fail(" must be unique");
        }
        Ok(items)
    }

    /// A string of at most `units` UTF-16 code units.
    pub(crate) fn text(self, units: usize) -> Result<Text> {
        // No character takes more units than bytes, so most strings need no counting.
        match self.value.as_text().filter(|text| text.len() <= units || utf16_len(text) <= units) {
            Some(text) => Ok(text.clone()),
            None => self.fail(format_args!(" must be a string of at most {units} characters")),
        }
    }

    /// Any string as short as an id.
    pub(crate) fn label(self) -> Result<Text> {
        self.text(limits::ID_UNITS)
    }

    pub(crate) fn id(self) -> Result<Text> {
        let text = self.label()?;
        if is_id(&text) { Ok(text) } else { self.fail(" must be a lowercase kebab-case id") }
    }

    pub(crate) fn digest(self) -> Result<Digest> {
        let digest = self.value.as_str().and_then(Digest::parse);
        digest.map_or_else(|| self.fail(" must be a sha256:<64 lowercase hex> digest"), Ok)
    }

    pub(crate) fn integer<T: TryFrom<u64> + PartialOrd + Display>(
        self,
        range: RangeInclusive<T>,
    ) -> Result<T> {
        match self.value.as_u64().and_then(|number| T::try_from(number).ok()) {
            Some(number) if range.contains(&number) => Ok(number),
            _ => self.fail(format_args!(" must be an integer in [{}, {}]", range.start(), range.end())),
        }
    }

    pub(crate) fn boolean(self) -> Result<bool> {
        self.value.as_bool().map_or_else(|| self.fail(" must be a boolean"), Ok)
    }
}

/// A value known to be an object.
pub(crate) struct Object<'a> {
    pub(crate) map: &'a Map,
    path: Path<'a>,
}

impl Object<'_> {
    pub(crate) fn fail<T>(&self, rest: impl Display) -> Result<T> {
        self.path.fail(rest)
    }

    /// Refuses the first key, in written order, that is not one of these.
    pub(crate) fn allow(&self, keys: &[&str]) -> Result<()> {
        let is_known = |key: &Text| keys.contains(&key.as_str());
        // Written order costs a sort, and only matters once there is a fault.
        if self.map.keys().all(is_known) {
            return Ok(());
        }
        let mut unknown = self.map.iter_written().filter(|(key, _)| !is_known(key));
        unknown.next().map_or(Ok(()), |(key, _)| self.fail(format_args!(r#" has unknown key "{key}""#)))
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.map.contains_key(key)
    }

    pub(crate) fn optional(&self, key: &'static str) -> Option<Field<'_>> {
        self.map.get(key).map(|value| Field { value, path: Path::Key(&self.path, key) })
    }

    pub(crate) fn required(&self, key: &'static str) -> Result<Field<'_>> {
        self.optional(key).map_or_else(|| self.fail(format_args!(r#" requires "{key}""#)), Ok)
    }

    /// Reads the member `key` if it is there.
    pub(crate) fn read<'s, T>(
        &'s self,
        key: &'static str,
        read: impl FnOnce(Field<'s>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.optional(key).map(read).transpose()
    }

    /// A boolean member that is false when absent.
    pub(crate) fn flag(&self, key: &'static str) -> Result<bool> {
        Ok(self.read(key, Field::boolean)?.unwrap_or(false))
    }

    /// The members in written order.
    pub(crate) fn members(&self) -> impl Iterator<Item = (&Text, Field<'_>)> {
        self.map.iter_written().map(|(key, value)| (key, Field { value, path: Path::Key(&self.path, key) }))
    }

    /// The members in written order, for an object whose keys are free text.
    pub(crate) fn quoted_members(&self) -> impl Iterator<Item = (&Text, Field<'_>)> {
        self.map
            .iter_written()
            .map(|(key, value)| (key, Field { value, path: Path::Quoted(&self.path, key) }))
    }

    /// A key as a field of its own, which messages call `what`.
    pub(crate) fn describe<'s>(&'s self, key: &'s Value, what: &'static str) -> Field<'s> {
        Field { value: key, path: Path::Described(&self.path, what) }
    }
}
