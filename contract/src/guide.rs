//! What source knows of a model request and its manifest does not. It travels beside the manifest, and enters no
//! digest of the format.

use crate::schema::TAG;
use crate::{Text, Value, value};

/// The `prompt` of every cell that `generate` compiles to. The real task is in the cell's inputs.
pub const GENERATE_PROMPT: &str = "Algal source generation envelope v1. Follow the instruction in inputs.instruction. \
    Use only inputs.context as task context. Return the requested text.";

/// The member of a decision's response that says, for each question, where its numbers came from.
pub const SOURCES: &str = "sources";
/// The source of numbers that nothing measured. They are all 0.
pub const UNMEASURED: &str = "none";

/// How to put one cell's request to a model. A manifest without source has the default.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Guide {
    /// What the source calls the context, if it has a name.
    pub subject: Option<Text>,
    /// The order of the context's fields.
    pub context: Layout,
    /// The order of the answer's fields, and their comments.
    pub answer: Layout,
    /// Whether it is a decision of which the program reads the label, and no number.
    pub label_suffices: bool,
    /// An agent's tools by name, each with its comment, and its parameters as fields.
    pub tools: Vec<(Text, Layout)>,
}

/// A value's fields as they were declared. A list has the layout of its items, and an optional value that of the
/// value.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// The `///` comments on its field and its record.
    pub description: Option<String>,
    /// In their order.
    pub fields: Vec<(Text, Layout)>,
    /// A union's variants by label, in their order. Each has its own comment, and its fields other than `kind`.
    pub variants: Vec<(Text, Layout)>,
}

static UNKNOWN: Layout = Layout { description: None, fields: Vec::new(), variants: Vec::new() };

impl Guide {
    /// All of it, for the key of a cached answer.
    pub fn to_value(&self) -> Value {
        let Guide { subject, context, answer, label_suffices, tools } = self;
        let subject = subject.as_ref().map_or(Value::Null, Value::from);
        // Left out when there are none, so that the answers cached for other requests keep their keys.
        let tools = (!tools.is_empty()).then(|| named(tools));
        [subject, context.to_value(), answer.to_value(), (*label_suffices).into()]
            .into_iter()
            .chain(tools)
            .collect()
    }

    /// That of one tool.
    pub fn tool(&self, name: &str) -> &Layout {
        find(&self.tools, name).unwrap_or(&UNKNOWN)
    }
}

impl Layout {
    fn to_value(&self) -> Value {
        // Left out when there are none, so that the answers cached for a record keep their keys.
        let variants = (!self.variants.is_empty()).then(|| named(&self.variants));
        let description = self.description.as_deref().unwrap_or_default().into();
        [description, named(&self.fields)].into_iter().chain(variants).collect()
    }

    /// That of one field.
    pub fn field(&self, name: &str) -> &Layout {
        find(&self.fields, name).unwrap_or(&UNKNOWN)
    }

    /// That of one variant.
    pub fn variant(&self, label: &str) -> &Layout {
        find(&self.variants, label).unwrap_or(&UNKNOWN)
    }

    /// That of the variant which a value is, if it is one.
    pub fn variant_of(&self, value: &Value) -> Option<&Layout> {
        find(&self.variants, value.get(TAG)?.as_str()?)
    }

    /// Where a field stands. Those that are not declared come last.
    pub fn position(&self, name: &str) -> usize {
        self.fields.iter().take_while(|(field, _)| field != name).count()
    }
}

fn named(parts: &[(Text, Layout)]) -> Value {
    parts.iter().map(|(name, layout)| value!([name, layout.to_value()])).collect()
}

fn find<'a>(parts: &'a [(Text, Layout)], name: &str) -> Option<&'a Layout> {
    parts.iter().find(|(part, _)| part == name).map(|(_, layout)| layout)
}
