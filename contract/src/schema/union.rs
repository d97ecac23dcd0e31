//! Tagged alternatives: objects that `anyOf` lists, told apart by their `kind`.

use std::fmt::Display;

use super::declare::fault;
use super::{Rules, TAG};
use crate::{Result, Text, Value, value};

/// The most labels that a mismatch names.
const MAX_LABELS_NAMED: usize = 16;

/// The variants of a union, each with its label, in written order.
pub(super) struct Union(Vec<(Text, Rules)>);

/// The label of an entry of `anyOf`, if it has the shape of a variant.
pub fn variant_label(variant: &Value) -> Option<&Text> {
    let tag = variant.get("properties")?.get(TAG)?;
    let label = tag.get("enum")?.as_list()?.first()?.as_text()?;
    let is_variant = variant.get("type").is_none_or(|ty| ty.as_str() == Some("object"))
        && variant.get("required")?.as_list()?.contains(&TAG.into())
        && *tag == value!({ "enum": [label], "type": "string" });
    is_variant.then_some(label)
}

impl Union {
    /// `declare` reads one variant as an ordinary schema.
    pub(super) fn declare(
        variants: &[Value],
        path: &dyn Display,
        declare: impl Fn(&Value, &dyn Display) -> Result<Rules>,
    ) -> Result<Union> {
        let mut union = Union(Vec::with_capacity(variants.len()));
        for (index, variant) in variants.iter().enumerate() {
            let path = format_args!("{path}.anyOf[{index}]");
            let Some(label) = variant_label(variant) else {
                return Err(fault(format!(
                    "{path} must be an object schema that requires a kind of one label"
                )));
            };
            if union.labels().any(|earlier| earlier == label) {
                return Err(fault(format!("{path} repeats the kind {}", Value::from(label))));
            }
            union.0.push((label.clone(), declare(variant, &path)?));
        }
        Ok(union)
    }

    /// The rules of the variant that an object says it is. The mismatch repeats nothing of the value.
    pub(super) fn pick(&self, object: &Value) -> Result<&Rules, String> {
        let Some(kind) = object.get(TAG) else { return Err(self.mismatch("missing")) };
        let found = self.0.iter().find(|(label, _)| kind.as_text() == Some(label));
        found.map(|(_, rules)| rules).ok_or_else(|| self.mismatch("unknown"))
    }

    fn mismatch(&self, what: &str) -> String {
        match self.0.len() {
            ..=MAX_LABELS_NAMED => {
                format!("{what} kind: expected {}", self.labels().collect::<Vec<_>>().join("|"))
            }
            count => format!("{what} kind: expected one of {count} labels"),
        }
    }

    pub(super) fn labels(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(label, _)| label.as_str())
    }
}
