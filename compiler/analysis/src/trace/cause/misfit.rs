//! The part of a value that breaks a declared type, and how.

use algal_compiler::db::Db;
use algal_compiler::diagnostic::Location;
use algal_compiler::diagnostic::words::{counted, key, listed, nearest};
use algal_compiler::source_map::clip;
use algal_compiler::types::{Declared, DeclaredField, DeclaredRecord, DeclaredUnion, texts};
use algal_contract::schema::TAG;
use algal_contract::{List, Map, Schema, SchemaVersion, Text, Value};

use super::allowed::{SHOWN_VALUES, allowed, span};
use crate::trace::phrase::phrase;
use crate::trace::{Explanation, Phrase};

const SHOWN_FIELDS: usize = 4;
const SHOWN_TYPE_UNITS: usize = 80;

pub(super) struct Misfit<'a> {
    /// The mismatch as a schema words it, to compare with the receipt.
    pub(super) message: String,
    /// The way from the whole value to the part.
    pub(super) path: Vec<Step>,
    ty: &'a Declared,
    value: &'a Value,
    /// The innermost field on the way.
    field: Option<&'a DeclaredField>,
    /// That field is the `kind` of a union, which is written nowhere.
    is_tag: bool,
    /// Null would do for the part too.
    takes_null: bool,
}

pub(super) enum Step {
    Field(Text),
    Item(usize),
}

/// What the whole value is called.
pub(super) enum Subject {
    Argument(String),
    Binding(String),
    Other(String),
}

fn schema(ty: &Declared) -> Option<Schema> {
    Schema::parse(&ty.schema().document, SchemaVersion::Extended, &"type").ok()
}

impl<'a> Misfit<'a> {
    pub(super) fn find(ty: &'a Declared, value: &'a Value) -> Option<Misfit<'a>> {
        let message = schema(ty)?.check(value).err()?;
        let inner = match (ty, value) {
            (Declared::Optional(present), _) => Misfit::find(present, value)
                .map(|it| Misfit { takes_null: it.takes_null || it.path.is_empty(), ..it }),
            (Declared::Record(record), Value::Map(map)) => Misfit::in_fields(record, map),
            (Declared::Union(union), Value::Map(map)) => match variant(union, map) {
                Some(variant) => Misfit::in_fields(variant, map),
                None => map.get(TAG).and_then(|tag| {
                    Some(Misfit { is_tag: true, ..Misfit::find(&union.tag().ty, tag)?.within(union.tag()) })
                }),
            },
            // A schema counts the items and looks for repeats before it looks into them.
            (Declared::List { item, unique, length }, Value::List(list))
                if length.contains(list.len() as f64) && (!unique || repeat(list).is_none()) =>
            {
                Misfit::in_items(item, list)
            }
            _ => None,
        };
        Some(match inner {
            Some(inner) => Misfit { message, ..inner },
            None => {
                Misfit { message, path: Vec::new(), ty, value, field: None, is_tag: false, takes_null: false }
            }
        })
    }

    pub(super) fn in_items(item: &'a Declared, list: &'a List) -> Option<Misfit<'a>> {
        let schema = schema(item)?;
        let (index, value) = list.iter().enumerate().find(|(_, value)| schema.check(value).is_err())?;
        let mut misfit = Misfit::find(item, value)?;
        misfit.path.insert(0, Step::Item(index));
        Some(misfit)
    }

    /// A schema looks at which fields there are before their values, and at those in the order of their names.
    fn in_fields(record: &'a DeclaredRecord, map: &'a Map) -> Option<Misfit<'a>> {
        if !missing(record, map).is_empty() || (record.closed && !undeclared(record, map).is_empty()) {
            return None;
        }
        let mut fields: Vec<&DeclaredField> = record.fields.iter().collect();
        fields.sort_by_key(|field| &field.name.text);
        fields
            .into_iter()
            .find_map(|field| Some(Misfit::find(&field.ty, map.get(&field.name.text)?)?.within(field)))
    }

    /// The same misfit, seen from the record that has this field.
    pub(super) fn within(mut self, field: &'a DeclaredField) -> Misfit<'a> {
        self.path.insert(0, Step::Field(field.name.text.clone()));
        Misfit { field: self.field.or(Some(field)), ..self }
    }

    /// `root` is the type of the whole value, and where that is written.
    pub(super) fn cause(
        &self,
        db: &dyn Db,
        subject: &Subject,
        root: (&Declared, Option<Location>),
    ) -> Explanation {
        let subject = self.name(subject);
        match (self.ty, self.value) {
            (Declared::Record(record), Value::Map(map)) => return wrong_fields(db, subject, record, map),
            (Declared::Union(union), Value::Map(map)) => {
                return match variant(union, map) {
                    Some(variant) => wrong_fields(db, subject, variant, map),
                    None => untagged(db, subject, union, map),
                };
            }
            _ => {}
        }
        let mut cause = Explanation::new(phrase![subject, self.complaint()]).notes(self.nearest_label());
        if self.field.is_some_and(|field| field.optional && field.ty == *self.ty) && self.value.is_null() {
            cause = cause.help("an optional field may be left out, but may not be null");
        }
        let optional = if self.field.is_some_and(|field| field.optional) { "?" } else { "" };
        match self.field.map_or(root, |field| (&field.ty, Some(field.name.origin.location(db)))) {
            (_, Some(location)) if self.is_tag => cause.remark(location, "its variants are declared here"),
            (ty, Some(location)) => cause.remark(
                location,
                format!("declared as `{}{optional}`", clip(&ty.to_string(), SHOWN_TYPE_UNITS)),
            ),
            (_, None) => cause,
        }
    }

    /// Among more labels than are shown, the one that may have been meant.
    fn nearest_label(&self) -> Option<Phrase> {
        let Declared::OneOf(labels) = self.ty else { return None };
        let near = nearest(self.value.as_str()?, texts(labels)).filter(|_| labels.len() > SHOWN_VALUES)?;
        // It counts as a value, because it nearly is the recorded one.
        Some(phrase!["the nearest label is ", &Value::from(near.text)])
    }

    fn name(&self, subject: &Subject) -> String {
        let steps = self.path.iter().map(|step| match step {
            Step::Field(name) => format!(".{}", key(name)),
            Step::Item(index) => format!("[{index}]"),
        });
        let path: String = steps.collect();
        match subject {
            Subject::Argument(name) => format!("the argument `{name}{path}`"),
            Subject::Binding(name) => format!("`{name}{path}`"),
            Subject::Other(whole) if path.is_empty() => whole.clone(),
            Subject::Other(whole) => format!("`{}` in {whole}", path.trim_start_matches('.')),
        }
    }

    fn complaint(&self) -> Phrase {
        match (self.ty, self.value) {
            (Declared::List { length, .. }, Value::List(list)) if !length.contains(list.len() as f64) => {
                format!(" has {}, but must have {}", counted(list.len() as u64, "item"), span(*length)).into()
            }
            (Declared::List { .. }, Value::List(list)) => repeat(list).unwrap_or(" repeats an item".into()),
            (Declared::Text(length), Value::Text(text)) => {
                let found = counted(text.chars().count() as u64, "character");
                phrase![format!(" has {found}, but must have {}: ", span(*length)), self.value]
            }
            (ty, value) => {
                let null = if self.takes_null { "null or " } else { "" };
                phrase![" is ", value, format!(", but must be {null}{}", allowed(ty))]
            }
        }
    }
}

fn repeat(list: &List) -> Option<Phrase> {
    let mut seen = std::collections::BTreeMap::new();
    list.iter().enumerate().find_map(|(index, item)| {
        let first = seen.insert(item.canonical(), index)?;
        Some(phrase![
            " has ",
            item,
            format!(" as item {} and again as item {}, but its items must be unique", first + 1, index + 1)
        ])
    })
}

fn variant<'a>(union: &'a DeclaredUnion, map: &Map) -> Option<&'a DeclaredRecord> {
    let label = map.get(TAG)?.as_text()?;
    union.variants.iter().find(|variant| variant.name.text == *label).map(|variant| &**variant)
}

fn untagged(db: &dyn Db, subject: String, union: &DeclaredUnion, map: &Map) -> Explanation {
    Explanation::new(format!("{subject} lacks the field `{TAG}`, which must be {}", allowed(&union.tag().ty)))
        .remark(
            union.name.origin.location(db),
            format!("`{TAG}` says which variant of `{}` a value is", union.name.text),
        )
        .notes([phrase!["the value is ", &Value::from(map.clone())]])
}

fn missing<'a>(record: &'a DeclaredRecord, map: &Map) -> Vec<&'a DeclaredField> {
    record.fields.iter().filter(|field| !field.optional && !map.contains_key(&field.name.text)).collect()
}

fn undeclared<'a>(record: &DeclaredRecord, map: &'a Map) -> Vec<&'a Text> {
    map.keys().filter(|name| record.field(name).is_none()).collect()
}

fn wrong_fields(db: &dyn Db, subject: String, record: &DeclaredRecord, map: &Map) -> Explanation {
    let (missing, undeclared) = (missing(record, map), undeclared(record, map));
    let fields = |count: usize| if count == 1 { "field" } else { "fields" };
    let name = format!("{}`{}`", if record.is_variant() { "the variant " } else { "" }, record.name.text);
    let Some(first) = missing.first() else {
        let allowed = listed(record.fields.iter().map(|field| &field.name.text));
        let headline =
            phrase![format!("{subject} has the undeclared {} ", fields(undeclared.len())), keys(&undeclared)];
        return Explanation::new(headline)
            .remark(record.name.origin.location(db), format!("{name} is closed, and allows only {allowed}"));
    };
    let names = listed(missing.iter().map(|field| &field.name.text));
    Explanation::new(format!("{subject} lacks the required {} {names}", fields(missing.len())))
        .remark(first.name.origin.location(db), format!("{name} requires this field"))
        .notes([instead(&first.name.text, &undeclared).map_or_else(
            || phrase!["the value is ", &Value::from(map.clone())],
            |found| phrase!["it has ", found, ", which may be a misspelling"],
        )])
}

/// The recorded key that is nearly `wanted`.
pub(super) fn instead(wanted: &str, keys: &[&Text]) -> Option<Phrase> {
    nearest(wanted, keys).map(|near| (&Value::from(near.text)).into())
}

/// Keys that the source does not name come from the run, so they count as values.
fn keys(keys: &[&Text]) -> Phrase {
    let shown = keys.iter().take(SHOWN_FIELDS).map(|key| phrase![&Value::from(*key)]);
    let shown = shown.reduce(|all, key| phrase![all, ", ", key]).unwrap_or_default();
    match keys.len().saturating_sub(SHOWN_FIELDS) {
        0 => shown,
        rest => shown.and(format!(" and {rest} more")),
    }
}
