//! Port types: which ports can be wired together, and which values fit them.

use std::fmt::{self, Display};
use std::ops::Deref;
use std::sync::Arc;

use super::limits;
use crate::names::{handle_parts, kebab};
use crate::schema::Schema;
use crate::{Digest, Error, ErrorCode, Map, Reason, Result, Text, Value};

/// The type of a port. It displays as in admission errors: `text`, `choice(a|b)`, `json[]`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Port {
    /// What one value on the port is.
    pub ty: PortType,
    /// Whether the cell can run without it.
    pub optional: bool,
    /// Whether it holds a list of such values.
    pub many: bool,
}

/// What one value on a port is.
#[derive(Clone, Debug)]
pub enum PortType {
    /// A string.
    Text,
    /// Any value, or any that the schema accepts.
    Json(Option<Schema>),
    /// One of these labels, or any string if there is no list.
    Choice(Option<Arc<[Text]>>),
    /// The digest of a stored value.
    Ref,
    /// A capability handle of this class.
    Cap(Text),
}

impl Port {
    /// A required port for one string.
    pub const TEXT: Port = Port::new(PortType::Text);
    /// A required port for any one value.
    pub const JSON: Port = Port::new(PortType::Json(None));
    /// A required port for one digest.
    pub const REF: Port = Port::new(PortType::Ref);

    /// A required port for one value.
    pub const fn new(ty: PortType) -> Port {
        Port { ty, optional: false, many: false }
    }

    /// The same port, made optional.
    pub(crate) fn or_absent(self) -> Port {
        Port { optional: true, ..self }
    }

    /// The same port, holding a list.
    pub fn listed(self) -> Port {
        Port { many: true, ..self }
    }

    /// Whether an edge may lead from this port to `consumer`. Schemas and `optional` play no part.
    pub fn can_feed(&self, consumer: &Port) -> bool {
        use PortType::{Cap, Choice, Json, Ref, Text};
        let elements_fit = match (&self.ty, &consumer.ty) {
            (Text | Choice(_), Text | Json(_)) | (Json(_), Json(_)) | (Ref, Ref) => true,
            (Choice(Some(given)), Choice(Some(taken))) => given.iter().all(|label| taken.contains(label)),
            (Choice(_), Choice(_)) => true,
            (Cap(given), Cap(taken)) => given == taken,
            _ => false,
        };
        elements_fit && (!self.many || consumer.many || consumer.ty.is_json())
    }

    /// Whether [`Port::check`] would pass it.
    #[inline]
    pub fn takes(&self, value: &Value) -> bool {
        match &self.ty {
            PortType::Json(Some(schema)) if !self.many && value.is_slight() => schema.check(value).is_ok(),
            _ => self.check(value, &"").is_ok(),
        }
    }

    /// Checks a value against this port, which messages call `at` (usually `cell.port`).
    ///
    /// # Errors
    ///
    /// `BUDGET_EXHAUSTED` for an oversized value, `TYPE_MISMATCH` for one of the wrong type.
    pub fn check(&self, value: &Value, at: &dyn Display) -> Result<()> {
        if !value.is_slight() && value.size() > limits::VALUE_BYTES {
            let (size, limit) = (value.size(), limits::VALUE_BYTES);
            let message = format!(
                "{at}: value {size}B exceeds maxValueBytes {limit}B — pin large payloads through a store cell"
            );
            return Err(Error::new(ErrorCode::BudgetExhausted, message));
        }
        let checked = match (self.many, value.as_list()) {
            (false, _) => self.ty.check(value, at),
            (true, None) => Err(format!("{at}: expected a list")),
            (true, Some(items)) => (items.iter().enumerate())
                .try_for_each(|(index, item)| self.ty.check(item, &format_args!("{at}[{index}]"))),
        };
        checked.map_err(|message| Error::new(ErrorCode::TypeMismatch, message))
    }
}

impl PortType {
    /// The `type` member as manifests spell it.
    pub fn name(&self) -> &'static str {
        match self {
            PortType::Text => "text",
            PortType::Json(_) => "json",
            PortType::Choice(_) => "choice",
            PortType::Ref => "ref",
            PortType::Cap(_) => "cap",
        }
    }

    /// Whether this is `json`, with or without a schema.
    pub fn is_json(&self) -> bool {
        matches!(self, PortType::Json(_))
    }

    /// Whether this is a choice among declared labels, none of which is `label`.
    pub(crate) fn excludes(&self, label: &str) -> bool {
        matches!(self, PortType::Choice(Some(labels)) if !labels.iter().any(|declared| declared == label))
    }

    fn check(&self, value: &Value, at: &dyn Display) -> Result<(), String> {
        match (self, value.as_str()) {
            (PortType::Json(None), _) | (PortType::Text, Some(_)) => Ok(()),
            (PortType::Json(Some(schema)), _) => schema.check(value),
            (PortType::Text, None) => Err(format!("{at}: expected text")),
            (PortType::Choice(_), None) => Err(format!("{at}: expected choice label")),
            (PortType::Choice(_), Some(label)) if self.excludes(label) => {
                Err(Reason::ValueNotALabel { place: &at.to_string(), label }.to_string())
            }
            (PortType::Choice(_), Some(_)) => Ok(()),
            (PortType::Ref, token) => match token.and_then(Digest::parse) {
                Some(_) => Ok(()),
                None => Err(format!("{at}: expected a sha256 ref token")),
            },
            (PortType::Cap(_), None) => Err(format!("{at} must be an opaque capability handle")),
            (PortType::Cap(expected), Some(handle)) => match handle_parts(handle).map(|(class, _)| class) {
                None => Err(format!("{at} is not a valid capability handle")),
                Some(class) if class == expected => Ok(()),
                Some(class) => Err(format!("{at} carries {class}, expected {expected}")),
            },
        }
    }
}

impl Display for Port {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.ty {
            PortType::Choice(Some(labels)) => write!(formatter, "choice({})", labels.join("|"))?,
            PortType::Choice(None) => formatter.write_str("choice(*)")?,
            other => formatter.write_str(other.name())?,
        }
        formatter.write_str(if self.many { "[]" } else { "" })
    }
}

/// Named ports in written order. Clones share them; it dereferences to a slice of pairs.
#[derive(Clone, Debug, Default)]
pub struct Ports(Arc<[(Text, Port)]>);

impl Ports {
    /// A tool's answer by these output ports, from one whose fields may go by their names in source. A null that an
    /// optional port does not take is left out.
    pub fn respell(&self, answer: &Value) -> Value {
        let Some(fields) = answer.as_map() else { return answer.clone() };
        let is_left_out = |port: &str, value: &Value| {
            value.is_null() && self.get(port).is_some_and(|it| it.optional && !it.takes(value))
        };
        let ports = fields.iter().map(|(name, value)| (kebab(name), value));
        ports.filter(|(port, value)| !is_left_out(port, value)).collect::<Map>().into()
    }

    /// The port with this name.
    pub fn get(&self, name: &str) -> Option<&Port> {
        self.position(name).map(|index| &self.0[index].1)
    }

    /// The index of the port with this name.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|(declared, _)| declared == name)
    }

    /// The names in written order.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &Text> {
        self.0.iter().map(|(name, _)| name)
    }
}

impl Deref for Ports {
    type Target = [(Text, Port)];

    fn deref(&self) -> &[(Text, Port)] {
        &self.0
    }
}

impl<'a> IntoIterator for &'a Ports {
    type Item = &'a (Text, Port);
    type IntoIter = std::slice::Iter<'a, (Text, Port)>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl<K: Into<Text>> FromIterator<(K, Port)> for Ports {
    fn from_iter<I: IntoIterator<Item = (K, Port)>>(ports: I) -> Self {
        Ports(ports.into_iter().map(|(name, port)| (name.into(), port)).collect())
    }
}

impl<const N: usize> From<[(&str, Port); N]> for Ports {
    fn from(ports: [(&str, Port); N]) -> Self {
        ports.into_iter().collect()
    }
}
