//! Reading a schema of version 2, 3 or 100, in which every keyword is known and enforced.

use std::fmt::Display;

use super::declare::{are_distinct, fault, kinds, object, required_name};
use super::{Bounds, Format, Kind, Rules, SchemaVersion, Union};
use crate::limits::EXTENDED_LABELS;
use crate::{Error, List, Map, Result, Text, Value, names};

const MAX_LEVELS: usize = 8;
const MAX_NAMES: usize = 64;
const MAX_ENUM_VALUES: usize = 32;
const MAX_ENUM_VALUE_BYTES: usize = 256;
const MAX_LENGTH: u64 = 1_000_000;
const MAX_FORMAT_UNITS: usize = 32;

pub(super) fn declare(document: &Value, version: SchemaVersion, path: &dyn Display) -> Result<Rules> {
    declare_level(document, version, 1, path)
}

fn declare_level(
    document: &Value,
    version: SchemaVersion,
    level: usize,
    path: &dyn Display,
) -> Result<Rules> {
    let schema = object(document, path)?;
    if level > MAX_LEVELS {
        return Err(fault(format!("{path}: schema exceeds {MAX_LEVELS} nested levels")));
    }
    if let Some(unknown) = schema.keys().filter(|key| !is_keyword(key, version)).min() {
        return Err(fault(format!("{path}: unknown schema keyword {}", Value::from(unknown))));
    }
    let keywords = Keywords { schema, version, path, kinds: kinds(schema, path)? };
    if let Some(variants) = keywords.variants()? {
        let union =
            Union::declare(variants, path, |variant, path| declare_level(variant, version, level, path))?;
        return Ok(Rules { kinds: keywords.kinds, union: Some(union), ..Rules::default() });
    }
    let required = keywords.required()?;
    let properties = keywords.properties()?;
    let items = keywords.items()?;
    // Fields are read in the order written here, which decides the fault that is reported.
    let mut rules = Rules {
        required,
        allowed: keywords.allowed()?,
        range: keywords.range()?,
        length: keywords.size("minLength", "maxLength", Kind::String)?,
        format: keywords.format()?,
        unique_items: keywords.unique_items()?,
        closed: keywords.closed()?,
        count: keywords.size("minItems", "maxItems", Kind::Array)?,
        kinds: keywords.kinds,
        ..Rules::default()
    };
    for (name, child) in properties {
        let child = declare_level(child, version, level + 1, &format_args!("{path}.properties.{name}"))?;
        rules.properties.push((name.clone(), child));
    }
    if let Some(child) = items {
        rules.items = Some(declare_level(child, version, level + 1, &format_args!("{path}.items"))?.into());
    }
    Ok(rules)
}

fn is_keyword(key: &str, version: SchemaVersion) -> bool {
    match key {
        "type" | "required" | "properties" | "items" | "enum" | "minimum" | "maximum" => true,
        "minLength" | "maxLength" | "format" | "uniqueItems" | "additionalProperties" => {
            version >= SchemaVersion::V3
        }
        "minItems" | "maxItems" | "anyOf" => version == SchemaVersion::Extended,
        _ => false,
    }
}

/// One level of a schema, with a reader for each keyword.
struct Keywords<'a> {
    schema: &'a Map,
    version: SchemaVersion,
    path: &'a dyn Display,
    kinds: Vec<Kind>,
}

impl<'a> Keywords<'a> {
    fn variants(&self) -> Result<Option<&'a List>> {
        let variants = self.read("anyOf", "must list 1 to 256 variants", |value| {
            value.as_list().filter(|variants| (1..=EXTENDED_LABELS).contains(&variants.len()))
        })?;
        if variants.is_some() {
            let is_object = self.has(Kind::Object)
                && self.kinds.iter().all(|kind| matches!(kind, Kind::Object | Kind::Null));
            self.ensure(is_object, "anyOf requires type object, alone or with null")?;
            let is_alone = self.schema.keys().all(|key| key == "type" || key == "anyOf");
            self.ensure(is_alone, "anyOf allows no keyword beside it but type")?;
        }
        Ok(variants)
    }

    fn required(&self) -> Result<Vec<Text>> {
        let rule = "must list at most 64 distinct names of at most 64 UTF-16 code units";
        let names = self.read("required", rule, |value| {
            let entries = value.as_list().filter(|entries| entries.len() <= MAX_NAMES)?;
            entries.iter().map(required_name).collect::<Option<Vec<_>>>().filter(|names| are_distinct(names))
        })?;
        Ok(names.unwrap_or_default())
    }

    /// The child schemas, in UTF-8 byte order of their names.
    fn properties(&self) -> Result<Vec<(&'a Text, &'a Value)>> {
        let map = self.read("properties", "must map at most 64 names to schemas", |value| {
            let holds_schemas = |map: &&Map| map.values().all(|child| child.as_map().is_some());
            value.as_map().filter(|map| map.len() <= MAX_NAMES).filter(holds_schemas)
        })?;
        let mut children: Vec<_> = map.into_iter().flat_map(Map::iter).collect();
        children.sort_by_key(|(name, _)| *name);
        Ok(children)
    }

    fn items(&self) -> Result<Option<&'a Value>> {
        let items = self.read("items", "must be a schema", |value| value.as_map().and(Some(value)))?;
        self.ensure(items.is_none() || self.has(Kind::Array), "items requires type array")?;
        Ok(items)
    }

    fn allowed(&self) -> Result<Option<List>> {
        let rule = match self.is_extended() {
            true => "must list 1 to 256 distinct values, and perhaps null",
            false => "must list 1 to 32 distinct values",
        };
        let most = |values: &List| match self.is_extended() {
            true => EXTENDED_LABELS + usize::from(values.contains(&Value::Null)),
            false => MAX_ENUM_VALUES,
        };
        let values = self.read("enum", rule, |value| {
            value.as_list().filter(|values| (1..=most(values)).contains(&values.len()))
        })?;
        let Some(values) = values else { return Ok(None) };
        for (index, value) in values.iter().enumerate() {
            self.ensure(
                !matches!(value, Value::List(_) | Value::Map(_)) && value.size() <= MAX_ENUM_VALUE_BYTES,
                "enum values must be strings, finite numbers, booleans, or null of at most 256 canonical \
                 JSON bytes",
            )?;
            self.ensure(!values[..index].contains(value), format_args!("enum {rule}"))?;
            let fits = self.kinds.iter().any(|kind| kind.admits(value, self.version));
            self.ensure(fits, "enum values must match the schema type")?;
        }
        Ok(Some(values.clone()))
    }

    fn range(&self) -> Result<Bounds> {
        let limit = |keyword| self.read(keyword, "must be a finite number", Value::as_number);
        let range = Bounds { least: limit("minimum")?, most: limit("maximum")? };
        let applies = range.is_open() || self.has(Kind::Number) || self.has(Kind::Integer);
        self.ensure(applies, "minimum and maximum require type number or integer")?;
        self.ensure(range.is_ordered(), "minimum exceeds maximum")?;
        Ok(range)
    }

    /// A pair of keywords that bound the size of one kind of value.
    fn size(&self, least: &str, most: &str, of: Kind) -> Result<Bounds> {
        let limit = |keyword| {
            self.read(keyword, "must be an integer from 0 to 1000000", |value| {
                value.as_u64().filter(|&length| length <= MAX_LENGTH).map(|length| length as f64)
            })
        };
        let size = Bounds { least: limit(least)?, most: limit(most)? };
        let applies = size.is_open() || self.has(of);
        self.ensure(applies, format_args!("{least} and {most} require type {}", of.name()))?;
        self.ensure(size.is_ordered(), format_args!("{least} exceeds {most}"))?;
        Ok(size)
    }

    fn format(&self) -> Result<Option<Format>> {
        let name = self.read("format", "must be a name of at most 32 UTF-16 code units", |value| {
            value.as_str().filter(|name| names::utf16_len(name) <= MAX_FORMAT_UNITS)
        })?;
        let Some(name) = name else { return Ok(None) };
        let format = Format::from_name(name).filter(|&format| format != Format::Date || self.is_extended());
        let date = if self.is_extended() { "date, " } else { "" };
        self.ensure(format.is_some(), format_args!("format must name {date}digest, name, slug, or uri"))?;
        self.ensure(self.has(Kind::String), "format requires type string")?;
        Ok(format)
    }

    fn unique_items(&self) -> Result<bool> {
        let unique = self.flag("uniqueItems", true)?;
        self.ensure(!unique || self.has(Kind::Array), "uniqueItems requires type array")?;
        Ok(unique)
    }

    fn closed(&self) -> Result<bool> {
        let closed = self.flag("additionalProperties", false)?;
        self.ensure(!closed || self.has(Kind::Object), "additionalProperties requires type object")?;
        let lists_members = self.schema.contains_key("properties");
        self.ensure(!closed || lists_members, "additionalProperties requires a properties map")?;
        Ok(closed)
    }

    /// Whether a keyword that has only one legal value is present.
    fn flag(&self, keyword: &str, legal: bool) -> Result<bool> {
        let rule = if legal { "must be the boolean true" } else { "must be the boolean false" };
        Ok(self.read(keyword, rule, |value| value.as_bool().filter(|&flag| flag == legal))?.is_some())
    }

    /// An optional keyword's value, which breaks `rule` when `accept` gives nothing.
    fn read<T>(
        &self,
        keyword: &str,
        rule: &str,
        accept: impl Fn(&'a Value) -> Option<T>,
    ) -> Result<Option<T>> {
        let Some(value) = self.schema.get(keyword) else { return Ok(None) };
        accept(value).map(Some).ok_or_else(|| self.fault(format_args!("{keyword} {rule}")))
    }

    fn is_extended(&self) -> bool {
        self.version == SchemaVersion::Extended
    }

    fn has(&self, kind: Kind) -> bool {
        self.kinds.contains(&kind)
    }

    fn ensure(&self, holds: bool, rule: impl Display) -> Result<()> {
        if holds { Ok(()) } else { Err(self.fault(rule)) }
    }

    fn fault(&self, rule: impl Display) -> Error {
        fault(format!("{}.{rule}", self.path))
    }
}

impl Bounds {
    #[inline]
    pub(super) fn is_open(self) -> bool {
        self.least.is_none() && self.most.is_none()
    }

    fn is_ordered(self) -> bool {
        self.least.zip(self.most).is_none_or(|(least, most)| least <= most)
    }
}
