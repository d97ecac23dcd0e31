//! The sorts of value that operators and functions ask for.

/// What an operand must be, unless it is `json` and so checked at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Number,
    Boolean,
    Text,
    List,
    Record,
    ListOrText,
    Any,
}

impl Kind {
    pub fn described(self) -> &'static str {
        match self {
            Kind::Number => "a number",
            Kind::Boolean => "a boolean",
            Kind::Text => "text",
            Kind::List => "a list",
            Kind::Record => "a record",
            Kind::ListOrText => "a list or text",
            Kind::Any => "a value",
        }
    }
}
