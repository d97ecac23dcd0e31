//! Reading a `schema` and its `schemaVersion` from the object that holds them.

use super::{Schema, SchemaVersion};
use crate::Result;
use crate::field::{Field, Object};

/// A `schema` with its `schemaVersion`, in an object that holds nothing else.
pub(crate) fn declared_schema(field: Field<'_>) -> Result<Schema> {
    let holder = field.closed(&["schemaVersion", "schema"])?;
    let version = schema_version(&holder)?;
    schema(holder.required("schema")?, version)
}

pub(crate) fn schema_version(holder: &Object<'_>) -> Result<SchemaVersion> {
    let Some(field) = holder.optional("schemaVersion") else { return Ok(SchemaVersion::V1) };
    let Some(version) = field.value.as_u64().and_then(SchemaVersion::from_number) else {
        // Receipts hold the reference's wording, which does not know of version 100.
        return field.fail(" must be 2 or 3");
    };
    if holder.has("schema") { Ok(version) } else { field.fail(" requires a schema") }
}

pub(crate) fn schema(field: Field<'_>, version: SchemaVersion) -> Result<Schema> {
    field.object()?;
    Schema::parse(field.value, version, &field.path)
}
