//! How a person types a value of some type, and names the images in one.

use std::path::{Path, PathBuf};

use algal_contract::image::Image;
use algal_contract::schema::{TAG, variant_label};
use algal_contract::{Error, ErrorCode, Map, Result, Text, Value};

use super::{Parameter, port_schema};
use crate::files;

/// What a type looks like in a flag or in a table's cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Spelling {
    /// As it is.
    Text,
    /// A day.
    Date,
    /// A number.
    Number,
    /// True or false.
    Boolean,
    /// A variant with no fields goes by its label.
    Union,
    /// A file.
    Image,
    /// Several files.
    Images,
    /// Anything else.
    Json,
}

impl Spelling {
    /// That of the type with this JSON Schema, whether or not it takes null.
    pub fn of(schema: &Value) -> Spelling {
        let declared = schema.get("type");
        let types = declared.and_then(Value::as_list).into_iter().flatten().chain(declared);
        match types.filter_map(Value::as_str).filter(|ty| *ty != "null").collect::<Vec<_>>()[..] {
            _ if Image::is_schema(schema) => Spelling::Image,
            _ if Image::is_list_schema(schema) => Spelling::Images,
            ["string"] if schema.get("format").and_then(Value::as_str) == Some("date") => Spelling::Date,
            ["string"] => Spelling::Text,
            ["number" | "integer"] => Spelling::Number,
            ["boolean"] => Spelling::Boolean,
            _ if Spelling::variants(schema).next().is_some() => Spelling::Union,
            _ => Spelling::Json,
        }
    }

    /// The labels of a union's variants.
    pub fn variants(schema: &Value) -> impl Iterator<Item = &str> {
        let variants = schema.get("anyOf").and_then(Value::as_list).into_iter().flatten();
        variants.filter_map(|variant| Some(variant_label(variant)?.as_str()))
    }

    /// The path in `@PATH`. `@@` is a plain `@`.
    pub fn path(text: &str) -> Option<&Path> {
        text.strip_prefix('@').filter(|path| !path.starts_with('@')).map(Path::new)
    }

    /// Puts an image in place of each `"@PATH"` that stands where the schema has one. No other text is a path.
    pub fn with_images(
        schema: &Value,
        value: &Value,
        read: &dyn Fn(&Path) -> Result<Value>,
    ) -> Result<Value> {
        match value {
            Value::Text(text)
                if Image::is_schema(schema)
                    && let Some(path) = Spelling::path(text) =>
            {
                read(path)
            }
            Value::List(items) if let Some(schema) = schema.get("items") => {
                items.iter().map(|item| Spelling::with_images(schema, item, read)).collect()
            }
            Value::Map(members) => {
                let mut variants = schema.get("anyOf").and_then(Value::as_list).into_iter().flatten();
                let variant =
                    variants.find(|it| variant_label(it) == members.get(TAG).and_then(Value::as_text));
                let Some(fields) = variant.unwrap_or(schema).get("properties") else {
                    return Ok(value.clone());
                };
                let member = |(name, value): (&Text, &Value)| {
                    Ok((
                        name.clone(),
                        Spelling::with_images(fields.get(name).unwrap_or(&Value::Null), value, read)?,
                    ))
                };
                members.iter_written().map(member).collect::<Result<Map>>().map(Value::from)
            }
            _ => Ok(value.clone()),
        }
    }

    /// Where a `path` leads that the file `data` holds. Others may have written that, so it reaches only its own folder.
    pub fn beside(data: &Path, path: &Path) -> Result<PathBuf> {
        let refuse = |why: &str| {
            Err(files::about(format_args!("`@{}`", path.display()))(Error::new(ErrorCode::ParseFailed, why)))
        };
        if data == "-" || !data.is_file() {
            return refuse("data from a pipe cannot name a file");
        }
        let folder = data.parent().filter(|it| *it != "").unwrap_or(Path::new("."));
        let file = folder.join(path);
        match (dunce::canonicalize(&file), dunce::canonicalize(folder)) {
            (Ok(real), Ok(folder)) if !real.starts_with(&folder) => {
                refuse(&format!("{} can name only files in or below its folder", data.display()))
            }
            _ => Ok(file),
        }
    }
}

impl Parameter<'_> {
    /// The JSON Schema of what it takes.
    pub fn schema(&self) -> Value {
        port_schema(self.port)
    }
}
