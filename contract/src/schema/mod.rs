//! Schemas: the small subset of JSON Schema that ports and answers are checked against.

mod check;
mod declare;
mod explain;
mod format;
pub(crate) mod holder;
mod kind;
mod lenient;
mod strict;
mod union;

use std::fmt;
use std::sync::Arc;

pub use format::Format;
use kind::Kind;
use union::Union;
pub use union::variant_label;

use crate::{Result, Text, Value};

/// The number of [`SchemaVersion::Extended`], far from those that the reference implementation may take.
pub const EXTENDED_VERSION: u32 = 100;
/// The member that says which variant of a union an object is.
pub const TAG: &str = "kind";

/// Which keywords a schema may use and which are enforced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SchemaVersion {
    /// `type`, `required` and `properties`. Any other keyword is kept as a hint and never enforced.
    V1,
    /// Adds `items`, `enum`, `minimum` and `maximum`, and refuses unknown keywords.
    V2,
    /// Adds `minLength`, `maxLength`, `format`, `uniqueItems` and `additionalProperties`.
    V3,
    /// Adds `minItems`, `maxItems`, dates, longer enums and tagged `anyOf`, and asks `required` only of objects.
    /// The reference implementation does not have it.
    Extended,
}

impl SchemaVersion {
    /// The version that a `schemaVersion` member names.
    pub fn from_number(number: u64) -> Option<SchemaVersion> {
        let mut numbered = [SchemaVersion::V2, SchemaVersion::V3, SchemaVersion::Extended].into_iter();
        numbered.find(|version| version.number().map(u64::from) == Some(number))
    }

    /// Its `schemaVersion` member. Version 1 has none.
    pub fn number(self) -> Option<u32> {
        match self {
            SchemaVersion::V1 => None,
            SchemaVersion::V2 => Some(2),
            SchemaVersion::V3 => Some(3),
            SchemaVersion::Extended => Some(EXTENDED_VERSION),
        }
    }
}

/// A well-formed schema. Clones share their content.
///
/// ```
/// use algal_contract::{Schema, SchemaVersion, value};
///
/// let document = value!({ "type": "array", "items": { "type": "string" } });
/// let schema = Schema::parse(&document, SchemaVersion::V2, &"schema")?;
/// assert_eq!(schema.check(&value!(["a", 1])), Err("item 1: expected string".to_owned()));
/// # Ok::<(), algal_contract::Error>(())
/// ```
#[derive(Clone)]
pub struct Schema(Arc<Declared>);

struct Declared {
    document: Value,
    version: SchemaVersion,
    rules: Rules,
}

impl Schema {
    /// Reads a schema that stands at `path` in some document.
    ///
    /// # Errors
    ///
    /// `PARSE_FAILED`, naming the first fault by its place under `path`.
    pub fn parse(document: &Value, version: SchemaVersion, path: &dyn fmt::Display) -> Result<Schema> {
        let rules = match version {
            SchemaVersion::V1 => lenient::declare(document, path)?,
            SchemaVersion::V2 | SchemaVersion::V3 | SchemaVersion::Extended => {
                strict::declare(document, version, path)?
            }
        };
        Ok(Schema(Arc::new(Declared { document: document.clone(), version, rules })))
    }

    /// Checks a value.
    ///
    /// # Errors
    ///
    /// The first mismatch, worded as receipts record it.
    #[inline]
    pub fn check(&self, value: &Value) -> Result<(), String> {
        self.0.rules.check(value, self.0.version)
    }

    /// The schema as it was written.
    pub fn document(&self) -> &Value {
        &self.0.document
    }

    /// The version it was read as.
    pub fn version(&self) -> SchemaVersion {
        self.0.version
    }
}

impl PartialEq for Schema {
    fn eq(&self, other: &Self) -> bool {
        self.version() == other.version() && self.document() == other.document()
    }
}

impl Eq for Schema {}

impl fmt::Debug for Schema {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Schema").field(&self.version()).field(self.document()).finish()
    }
}

/// What one level of a schema enforces.
#[derive(Default)]
struct Rules {
    /// In declared order, which the mismatch message repeats.
    kinds: Vec<Kind>,
    required: Vec<Text>,
    /// In UTF-8 byte order of the names, the order in which they are checked.
    properties: Vec<(Text, Rules)>,
    /// Whether members outside `properties` are refused.
    closed: bool,
    items: Option<Box<Rules>>,
    unique_items: bool,
    count: Bounds,
    allowed: Option<crate::List>,
    range: Bounds,
    length: Bounds,
    format: Option<Format>,
    union: Option<Union>,
}

/// Inclusive limits, either of which may be absent.
#[derive(Clone, Copy, Default)]
struct Bounds {
    least: Option<f64>,
    most: Option<f64>,
}
