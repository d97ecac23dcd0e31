//! The part of a value that breaks a declared type, and how.

use algal_compiler::db::Db;
use algal_compiler::diagnostic::Location;
use algal_compiler::diagnostic::words::{counted, key, listed, nearest};
use algal_compiler::types::{Declared, DeclaredField, DeclaredRecord, Range, texts};
use algal_contract::{Format, List, Map, Schema, SchemaVersion, Text, Value};

use crate::trace::phrase::phrase;
use crate::trace::{Explanation, Phrase};

const SHOWN_FIELDS: usize = 4;

pub(super) struct Misfit<'a> {
    /// The mismatch as a schema words it, to compare with the receipt.
    pub(super) message: String,
    /// The way from the whole value to the part.
    pub(super) path: Vec<Step>,
    ty: &'a Declared,
    value: &'a Value,
    /// The innermost field on the way.
    field: Option<&'a DeclaredField>,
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
    Schema::parse(&ty.schema().document, SchemaVersion::V3, &"type").ok()
}

impl<'a> Misfit<'a> {
    pub(super) fn find(ty: &'a Declared, value: &'a Value) -> Option<Misfit<'a>> {
        let message = schema(ty)?.check(value).err()?;
        let inner = match (ty, value) {
            (Declared::Record(record), Value::Map(map)) => Misfit::in_fields(record, map),
            // A schema looks for repeats before it looks into the items.
            (Declared::List { item, unique, .. }, Value::List(list)) if !unique || repeat(list).is_none() => {
                Misfit::in_items(item, list)
            }
            _ => None,
        };
        Some(match inner {
            Some(inner) => Misfit { message, ..inner },
            None => Misfit { message, path: Vec::new(), ty, value, field: None },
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
        if let (Declared::Record(record), Value::Map(map)) = (self.ty, self.value) {
            return wrong_fields(db, subject, record, map);
        }
        let mut cause = Explanation::new(phrase![subject, self.complaint()]);
        if self.field.is_some_and(|field| field.optional && field.ty == *self.ty) && self.value.is_null() {
            cause = cause.help("an optional field may be left out, but may not be null");
        }
        let optional = if self.field.is_some_and(|field| field.optional) { "?" } else { "" };
        match self.field.map_or(root, |field| (&field.ty, Some(field.name.origin.location(db)))) {
            (ty, Some(location)) => cause.remark(location, format!("declared as `{ty}{optional}`")),
            (_, None) => cause,
        }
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
            (Declared::List { .. }, Value::List(list)) => repeat(list).unwrap_or(" repeats an item".into()),
            (Declared::Text(length), Value::Text(text)) => {
                let found = counted(text.chars().count() as u64, "character");
                phrase![format!(" has {found}, but must have {}: ", span(*length)), self.value]
            }
            (ty, value) => phrase![" is ", value, format!(", but must be {}", allowed(ty))],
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
            format!(" at index {first} and again at {index}, but its items must be unique")
        ])
    })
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
    let name = &record.name.text;
    let Some(first) = missing.first() else {
        let allowed = listed(record.fields.iter().map(|field| &field.name.text));
        let headline =
            phrase![format!("{subject} has the undeclared {} ", fields(undeclared.len())), keys(&undeclared)];
        return Explanation::new(headline).remark(
            record.name.origin.location(db),
            format!("`{name}` is closed, and allows only {allowed}"),
        );
    };
    let names = listed(missing.iter().map(|field| &field.name.text));
    Explanation::new(format!("{subject} lacks the required {} {names}", fields(missing.len())))
        .remark(first.name.origin.location(db), format!("`{name}` requires this field"))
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

/// What a type allows, for use after "must be".
#[expect(clippy::wildcard_enum_match_arm, reason = "any other type is quoted")]
fn allowed(ty: &Declared) -> String {
    match ty {
        Declared::Text(_) => "text".into(),
        Declared::OneOf(labels) => one_of(texts(labels).map(Value::from)),
        Declared::Format(Format::Date) => "a date, as `YYYY-MM-DD`".into(),
        Declared::Format(Format::Digest) => "a digest: `sha256:` and 64 lower-case hex digits".into(),
        Declared::Format(Format::Name) => {
            "a name: a lower-case letter, then up to 63 lower-case letters, digits and hyphens".into()
        }
        Declared::Format(Format::Slug) => {
            "a slug: up to 128 lower-case letters, digits and single hyphens between them".into()
        }
        Declared::Format(Format::Uri) => "a URI with a scheme, of up to 2,048 characters".into(),
        Declared::Number { allowed, .. } if !allowed.is_empty() => {
            one_of(allowed.iter().map(|each| each.0.into()))
        }
        Declared::Number { integer, range, .. } => {
            let kind = if *integer { "an integer" } else { "a number" };
            match (range.min, range.max) {
                (None, None) => kind.into(),
                (Some(_), Some(_)) => format!("{kind} {}", span(*range)),
                _ => format!("{kind} of {}", span(*range)),
            }
        }
        Declared::Boolean => "true or false".into(),
        Declared::Record(record) => format!("a `{}` record", record.name.text),
        Declared::List { .. } => "a list".into(),
        other => format!("`{other}`"),
    }
}

pub(super) fn one_of(values: impl Iterator<Item = Value>) -> String {
    let values: Vec<String> = values.map(|value| value.canonical()).collect();
    match values.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => values.concat(),
    }
}

fn span(range: Range) -> String {
    match [range.min, range.max].map(|bound| bound.map(|bound| Value::from(bound.0))) {
        [Some(min), Some(max)] => format!("from {min} to {max}"),
        [Some(min), None] => format!("at least {min}"),
        [None, Some(max)] => format!("at most {max}"),
        [None, None] => "any number".into(),
    }
}
