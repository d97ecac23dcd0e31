//! An agent's tools as a model is told of them, and its calls of them.

use algal_contract::guide::{Guide, Layout};
use algal_contract::{Map, Text, Value, value};

use crate::schema::{allows, laid_out};
use crate::{answer, form};

/// The most that OpenAI takes.
const LONGEST_NAME: usize = 64;

/// A tool that a model may choose.
#[derive(Clone, Debug)]
pub struct Tool {
    /// In the letters that every provider takes.
    pub name: String,
    /// Its `///` comment.
    pub description: Option<String>,
    /// The schema of its arguments, in their declared order and described.
    pub parameters: Value,
    /// As the program knows it.
    declared_name: Text,
}

#[derive(Default)]
pub(crate) struct Tools(pub(crate) Vec<Tool>);

impl Tools {
    pub(crate) fn read(listed: Option<&Value>, guide: &Guide) -> Tools {
        let mut tools = Tools::default();
        for tool in listed.and_then(Value::as_list).into_iter().flatten() {
            let Some(name) = tool.get("name").and_then(Value::as_text) else { continue };
            let mut layout: Layout = guide.tool(name).clone();
            let description = layout.description.take();
            let given = tool.get("parameters").and_then(Value::as_map).cloned().unwrap_or_default();
            let properties = given.get("properties").cloned().unwrap_or_else(|| Map::new().into());
            let schema = given.with("type", "object").with("properties", properties).into();
            tools.0.push(Tool {
                name: tools.unused_name(name),
                description,
                parameters: with_items(&laid_out(&schema, &layout)),
                declared_name: name.clone(),
            });
        }
        tools
    }

    fn unused_name(&self, name: &str) -> String {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '-';
        let plain: String = name.chars().map(|c| if is_plain(c) { c } else { '_' }).collect();
        let numbered = |number: usize| {
            let end = if number == 1 && !plain.is_empty() { String::new() } else { format!("_{number}") };
            format!("{}{end}", &plain[..plain.len().min(LONGEST_NAME - end.len())])
        };
        (1..).map(numbered).find(|name| self.0.iter().all(|tool| tool.name != *name)).unwrap_or_default()
    }

    fn declared(&self, name: &str) -> Option<&Tool> {
        self.0.iter().find(|tool| tool.declared_name == name)
    }

    /// The name in an earlier call, which need not be that of a tool.
    pub(crate) fn sent_name(&self, name: &str) -> String {
        self.declared(name).map_or_else(|| self.unused_name(name), |tool| tool.name.clone())
    }

    /// The response for a model's call. What does not fit is left as it is, for the program to send back.
    pub(crate) fn call(&self, name: &str, arguments: &Value) -> Value {
        let inputs = match arguments.as_str().map(str::trim) {
            _ if arguments.is_null() => Map::new().into(),
            Some("") => Map::new().into(),
            Some(text) => answer::object(text).unwrap_or_else(|| arguments.clone()),
            None => arguments.clone(),
        };
        match self.0.iter().find(|tool| tool.name == name) {
            Some(Tool { declared_name, parameters, .. }) => {
                value!({ "tool": declared_name, "inputs": answer::conform(parameters, &inputs, false) })
            }
            None => value!({ "tool": name, "inputs": inputs }),
        }
    }

    /// Why a call could not be made, if that can be told from it.
    pub(crate) fn fault(&self, name: &str, inputs: Option<&Value>) -> Option<String> {
        let Some(tool) = self.declared(name) else {
            let names: Vec<&str> = self.0.iter().map(|tool| tool.name.as_str()).collect();
            return Some(format!(
                "there is no tool {}. The tools are: {}",
                Value::from(name),
                names.join(", ")
            ));
        };
        match inputs? {
            inputs @ Value::Map(_) => answer::misfit_of_arguments(&tool.parameters, inputs),
            other => {
                let wrote = other.as_str().map_or_else(|| other.canonical(), String::from);
                Some(format!("the arguments must be one JSON object, and were: {wrote}"))
            }
        }
    }

    /// Each with its comment and the form of its arguments.
    pub(crate) fn listing(&self) -> String {
        let entry = |tool: &Tool| {
            let comment =
                tool.description.iter().flat_map(|text| text.lines()).map(|line| format!("// {line}\n"));
            format!("{}{}: {}", comment.collect::<String>(), tool.name, form::arguments(&tool.parameters))
        };
        self.0.iter().map(entry).collect::<Vec<_>>().join("\n")
    }

    /// For a server that has no tool calling of its own.
    pub(crate) fn in_words(&self) -> String {
        format!(
            "You have these tools, each shown with its inputs:\n{}\n\n\
             To call one, reply with only {{\"tool\": NAME, \"inputs\": {{...}}}} and wait for its result.",
            self.listing()
        )
    }
}

/// OpenAI refuses a list whose schema has no `items`.
fn with_items(schema: &Value) -> Value {
    match schema {
        Value::List(alternatives) => alternatives.iter().map(with_items).collect(),
        Value::Map(keywords) => {
            let within = keywords.iter_written().map(|(keyword, setting)| {
                let setting = match (keyword.as_str(), setting) {
                    ("items" | "anyOf", _) => with_items(setting),
                    ("properties", Value::Map(fields)) => {
                        let fields = fields.iter_written().map(|(name, it)| (name.clone(), with_items(it)));
                        fields.collect::<Map>().into()
                    }
                    _ => setting.clone(),
                };
                (keyword.clone(), setting)
            });
            let keywords: Map = within.collect();
            let lacks_items = allows(schema, "array") && !keywords.contains_key("items");
            if lacks_items { keywords.with("items", Map::new()) } else { keywords }.into()
        }
        _ => schema.clone(),
    }
}
