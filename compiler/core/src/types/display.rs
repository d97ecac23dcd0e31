//! Types as messages and editors show them.

use std::fmt::{self, Display, Formatter};

use algal_contract::{Text, Value};

use super::{Declared, Labels, Range, TAG, Type, Wording, texts};
use crate::diagnostic::words::quoted;

/// Inferred types can be vast, so records and lists below this many levels are cut short.
const SHOWN_LEVELS: usize = 2;
const SHOWN_FIELDS: usize = 6;
const SHOWN_ALTERNATIVES: usize = 6;

impl Display for Type {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.spelled(SHOWN_LEVELS))
    }
}

impl Type {
    /// "a number", "text", "a `Ticket` record": a value of this type, for use in a sentence.
    pub fn described(&self) -> String {
        match self {
            Type::Error => "an unknown value".into(),
            Type::Text(_) => "text".into(),
            Type::Choice(_) => "text (a choice)".into(),
            Type::Number(_) => "a number".into(),
            Type::Boolean => "a boolean".into(),
            Type::Null => "`null`".into(),
            Type::Cap(class) => format!("a `cap {}`", quoted(class)),
            Type::Json => "a `json` value".into(),
            Type::Decision { .. } => "a decision".into(),
            Type::Record(record) => match &record.name {
                Some(name) if self.labels().is_some() => format!("the variant `{}`", name.text),
                Some(name) => format!("a `{}` record", name.text),
                None => "a record".into(),
            },
            Type::List(_) => "a list".into(),
            Type::Either(_) if self.is_never() => "an item of an empty list".into(),
            Type::Either(_) => match self.union_name() {
                Some(name) => {
                    format!("a `{name}` value{}", if self.holds_null() { " or `null`" } else { "" })
                }
                None => distinct(self.alternatives().iter().map(Type::described)).join(" or "),
            },
        }
    }

    /// The name of the union that it is, unless null aside it can be something else too.
    fn union_name(&self) -> Option<&Text> {
        let Type::Either(either) = self else { return None };
        either
            .name
            .as_ref()
            .filter(|_| self.labels().is_some_and(|labels| labels.len() > 1))
            .map(|name| &name.text)
    }

    fn spelled(&self, levels: usize) -> String {
        match self {
            Type::Error => "?".into(),
            Type::Text(Wording::Format(format)) => format.name().into(),
            Type::Text(_) => "text".into(),
            Type::Choice(labels) => one_of(labels),
            Type::Number(_) => "number".into(),
            Type::Boolean => "boolean".into(),
            Type::Null => "null".into(),
            Type::Json => "json".into(),
            Type::Cap(class) => format!("cap {}", Value::from(class)),
            Type::Decision { labels, scored: false } => format!("choice {{ {} }}", commas(texts(labels))),
            Type::Decision { labels, scored: true } => {
                format!("score {{ {} }}", commas(texts(labels).map(|label| quoted(label))))
            }
            Type::Record(record) => match &record.name {
                Some(name) => name.text.to_string(),
                None if record.fields.is_empty() => "{}".into(),
                None if levels == 0 => "{ … }".into(),
                None => {
                    let shown = record.fields.iter().take(SHOWN_FIELDS);
                    let fields = commas(shown.map(|(name, _)| {
                        let ty = record.read(&name.text).unwrap_or(Type::Error);
                        format!("{}: {}", name.text, ty.spelled(levels - 1))
                    }));
                    format!("{{ {fields}{} }}", if record.fields.len() > SHOWN_FIELDS { ", …" } else { "" })
                }
            },
            Type::List(_) if levels == 0 => "[…]".into(),
            Type::List(list) if list.item.is_never() => "[]".into(),
            Type::List(list) => format!("[{}]", list.item.spelled(levels - 1)),
            Type::Either(_) if self.is_never() => "json".into(),
            Type::Either(_) => {
                let mark = if self.holds_null() { "?" } else { "" };
                let present = self.without_null();
                let shown = present.alternatives().iter().take(SHOWN_ALTERNATIVES);
                match (self.union_name(), &distinct(shown.map(|ty| ty.spelled(levels)))[..]) {
                    (Some(name), _) => format!("{name}{mark}"),
                    (None, [only]) => format!("{only}{mark}"),
                    (None, several) if mark.is_empty() => several.join(" | "),
                    (None, several) => format!("({})?", several.join(" | ")),
                }
            }
        }
    }
}

fn distinct(all: impl Iterator<Item = String>) -> Vec<String> {
    all.fold(Vec::new(), |mut kept, next| {
        if !kept.contains(&next) && kept.len() < SHOWN_ALTERNATIVES {
            kept.push(next);
        }
        kept
    })
}

impl Display for Declared {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Declared::Error => formatter.write_str("?"),
            Declared::Text(length) => write!(formatter, "text{length}"),
            Declared::OneOf(labels) => formatter.write_str(&one_of(labels)),
            Declared::Format(format) => formatter.write_str(format.name()),
            Declared::Number { integer, range, allowed } => {
                write!(formatter, "{}{range}", if *integer { "integer" } else { "number" })?;
                if allowed.is_empty() {
                    return Ok(());
                }
                write!(formatter, " in [{}]", commas(allowed.iter().map(|number| Value::from(number.0))))
            }
            Declared::Boolean => formatter.write_str("boolean"),
            Declared::Cap(class) => write!(formatter, "cap {}", Value::from(class)),
            Declared::Json => formatter.write_str("json"),
            Declared::Record(record) => formatter.write_str(&record.name.text),
            Declared::Union(union) => formatter.write_str(&union.name.text),
            Declared::Optional(inner) => write!(formatter, "{inner}?"),
            Declared::List { item, unique, length } => {
                write!(formatter, "[{item}]{length}{}", if *unique { " unique" } else { "" })
            }
        }
    }
}

impl Declared {
    /// A literal of this kind, for a fix to put where the author must write a value.
    pub fn placeholder(&self) -> String {
        match self {
            Declared::OneOf(labels) => {
                texts(labels).next().map_or_else(String::new, |label| Value::from(label).canonical())
            }
            Declared::Text(_) | Declared::Format(_) => "\"\"".into(),
            Declared::Number { range, allowed, .. } => {
                let least =
                    allowed.first().or(range.min.as_ref()).or(range.max.as_ref().filter(|max| max.0 < 0.0));
                Value::from(least.map_or(0.0, |number| number.0)).canonical()
            }
            Declared::Boolean => "false".into(),
            Declared::List { .. } => "[]".into(),
            Declared::Record(_) => "{}".into(),
            Declared::Union(union) => format!("{{ {TAG}: {} }}", union.tag().ty.placeholder()),
            Declared::Error | Declared::Json | Declared::Optional(_) | Declared::Cap(_) => "null".into(),
        }
    }
}

impl Display for Range {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        for (word, bound) in [("min", self.min), ("max", self.max)] {
            if let Some(bound) = bound {
                write!(formatter, " {word} {}", Value::from(bound.0))?;
            }
        }
        Ok(())
    }
}

fn one_of(labels: &Labels) -> String {
    format!("text in [{}]", commas(texts(labels).map(Value::from)))
}

fn commas<T: Display>(items: impl Iterator<Item = T>) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
