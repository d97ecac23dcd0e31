//! The bundle, `algal.bundle.v1`: a manifest together with what it embeds.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::admit::Catalog;
use crate::field::{Field, Object};
use crate::manifest::Manifest;
use crate::{Digest, Error, ErrorCode, Map, Result, Value, json, value};

/// The `contract` member of every bundle.
pub const CONTRACT: &str = "algal.bundle.v1";
/// The most manifests in a bundle, and also the most values.
pub const MAX_ENTRIES: usize = 512;
/// The most canonical bytes of a bundle.
pub const MAX_BYTES: usize = 67_108_864;

/// A root manifest, with manifests and stored values filed under their true digests.
///
/// Nothing says that all the root's children are there. To find out, admit the root with the bundle as
/// its [`Catalog`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bundle {
    root: Manifest,
    manifests: BTreeMap<Digest, Manifest>,
    values: BTreeMap<Digest, Value>,
}

impl Bundle {
    /// Gathers a bundle. `manifests` need not include the root, and repeats count once.
    ///
    /// # Errors
    ///
    /// `BUDGET_EXHAUSTED` if it would be too large to read back.
    pub fn new(
        root: Manifest,
        manifests: impl IntoIterator<Item = Manifest>,
        values: impl IntoIterator<Item = Value>,
    ) -> Result<Bundle> {
        let manifests = manifests.into_iter().chain([root.clone()]);
        let bundle = Bundle {
            manifests: manifests.map(|manifest| (manifest.digest(), manifest)).collect(),
            values: values.into_iter().map(|value| (value.digest(), value)).collect(),
            root,
        };
        for (what, count) in [("manifests", bundle.manifests.len()), ("values", bundle.values.len())] {
            if count > MAX_ENTRIES {
                return Err(too_large(format!("bundle exceeds {MAX_ENTRIES} {what}")));
            }
        }
        check_size(&bundle.to_value())?;
        Ok(bundle)
    }

    /// Checks a document, every digest in it included. Its manifests need not be in normal form.
    ///
    /// # Errors
    ///
    /// `PARSE_FAILED` for a wrong shape or a missing root, `BUDGET_EXHAUSTED` past a limit,
    /// `DIGEST_MISMATCH` for a false digest, or the error of a malformed manifest.
    pub fn parse(document: &Value) -> Result<Bundle> {
        check_size(document)?;
        let bundle = Field::root(document, &"bundle").closed(&["contract", "root", "manifests", "values"])?;
        let contract = bundle.required("contract")?;
        if contract.value.as_str() != Some(CONTRACT) {
            return contract.fail(format_args!(r#" must be "{CONTRACT}""#));
        }
        let root = bundle.required("root")?.digest()?;
        let manifests = table(bundle.required("manifests")?)?;
        let values = bundle.optional("values").map(table).transpose()?;

        let manifests = entries(&manifests, "manifest", Manifest::parse, Manifest::digest)?;
        let Some(root) = manifests.get(&root).cloned() else {
            return bundle.fail(format_args!(" root {root} is not among its manifests"));
        };
        let values = values.map(|values| entries(&values, "value", |value| Ok(value.clone()), Value::digest));
        Ok(Bundle { root, manifests, values: values.transpose()?.unwrap_or_default() })
    }

    /// The document, with manifests in normal form.
    pub fn to_value(&self) -> Value {
        let manifests =
            self.manifests.iter().map(|(digest, manifest)| (digest.to_string(), manifest.to_value()));
        let values = self.values.iter().map(|(digest, value)| (digest.to_string(), value));
        value!({
            "contract": CONTRACT,
            "manifests": manifests.collect::<Map>(),
            "root": self.root.digest(),
            "values": values.collect::<Map>(),
        })
    }

    /// The manifest that the bundle is for.
    pub fn root(&self) -> &Manifest {
        &self.root
    }

    /// Every manifest, the root included.
    pub fn manifests(&self) -> &BTreeMap<Digest, Manifest> {
        &self.manifests
    }

    /// The stored values that constants refer to.
    pub fn values(&self) -> &BTreeMap<Digest, Value> {
        &self.values
    }
}

fn too_large(message: String) -> Error {
    Error::new(ErrorCode::BudgetExhausted, message)
}

fn check_size(document: &Value) -> Result<()> {
    if document.size() > MAX_BYTES {
        return Err(too_large(format!("bundle exceeds {MAX_BYTES} bytes")));
    }
    if document.measures().nodes as usize > json::MAX_VALUES {
        return Err(too_large(format!("bundle exceeds {} JSON values", json::MAX_VALUES)));
    }
    Ok(())
}

fn table(field: Field<'_>) -> Result<Object<'_>> {
    let table = field.object()?;
    if table.map.len() > MAX_ENTRIES {
        return Err(too_large(format!("{} exceeds {MAX_ENTRIES} entries", field.path)));
    }
    Ok(table)
}

/// Reads each entry of a table, and checks that it has the digest under which it is filed.
fn entries<T>(
    table: &Object<'_>,
    what: &str,
    read: impl Fn(&Value) -> Result<T>,
    digest: impl Fn(&T) -> Digest,
) -> Result<BTreeMap<Digest, T>> {
    let entry = |(key, field): (_, Field<'_>)| {
        let claimed = table.describe(&Value::from(key), "key").digest()?;
        let entry = read(field.value)?;
        match digest(&entry) {
            actual if actual == claimed => Ok((claimed, entry)),
            actual => Err(Error::new(
                ErrorCode::DigestMismatch,
                format!("bundle {what} claims {claimed}, hashes to {actual}"),
            )),
        }
    };
    table.members().map(entry).collect()
}

impl Catalog for &Bundle {
    fn manifest(&mut self, digest: Digest) -> Result<Option<Manifest>> {
        Ok(self.manifests.get(&digest).cloned())
    }
}

impl Serialize for Bundle {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_value().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Bundle {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Bundle, D::Error> {
        Bundle::parse(&Value::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
