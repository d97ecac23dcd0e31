//! Filling output ports from a result, which servers shape in many ways.

use algal_contract::admit::ToolSignature;
use algal_contract::manifest::{Port, PortType};
use algal_contract::{Map, Text, Value};
use rmcp::model::JsonObject;
use serde_json::{Value as Json, json};

use super::content::{self, BLOCKS, Content, PLAIN, parse, value_of};
use super::images::{self, Taken};
use super::names::mcp_member;
use super::schema::McpSchema;

/// The sole member in which Python's SDK sends a function's result that is not an object.
pub(super) const WRAPPER: &str = "result";

pub(super) struct Outputs {
    /// The ports that are filled from what the result says.
    ports: Vec<Output>,
    views: Vec<Text>,
    /// The ports that are filled from its images.
    pub(super) images: Vec<(Text, Port)>,
    /// Whether the server's schema has only the wrapper, and no port is named for it.
    is_wrapped: bool,
}

struct Output {
    name: Text,
    port: Port,
    schema: Json,
}

/// A value for each port, or none for one that is left out.
type Reading = Vec<Option<Json>>;

impl Outputs {
    pub(super) fn new(signature: &ToolSignature, is_wrapped: bool) -> Outputs {
        let (views, ports): (Vec<_>, Vec<_>) =
            signature.outputs.iter().partition(|(name, _)| content::is_view(name));
        let (images, ports): (Vec<_>, Vec<_>) =
            ports.into_iter().partition(|(_, port)| images::held_by(port).is_some());
        let images = images.into_iter().cloned().collect();
        let output = |(name, port): &(Text, Port)| Output {
            name: name.clone(),
            port: port.clone(),
            schema: schema_of(port),
        };
        let views = views.into_iter().map(|(name, _)| name.clone()).collect();
        Outputs { ports: ports.into_iter().map(output).collect(), views, images, is_wrapped }
    }

    /// The outputs if the result has them, and what to tell the person of the parts that no port took.
    pub(super) fn fill(&self, content: &Content, taken: Taken) -> (Option<Map>, Vec<String>) {
        let mut readings = self.readings(content).into_iter().filter_map(|reading| self.settle(reading));
        let fits = |outputs: &Map| {
            self.ports
                .iter()
                .all(|it| outputs.get(&it.name).is_none_or(|value| it.port.check(value, &"").is_ok()))
        };
        // If none fits, the run says what is wrong with the likeliest.
        let outputs = readings
            .next()
            .map(|first| if fits(&first) { first } else { readings.find(fits).unwrap_or(first) });
        let outputs = outputs.and_then(|outputs| {
            self.views
                .iter()
                .try_fold(outputs, |all, view| Some(all.with(view.clone(), value_of(&content.view(view))?)))
        });
        let omissions = self.omissions(content, outputs.as_ref(), &taken.blocks);
        let both =
            |(all, images): (Map, Map)| images.iter().fold(all, |all, (name, it)| all.with(name.clone(), it));
        (outputs.zip(taken.outputs).map(both), omissions)
    }

    /// What the result could mean, the likeliest first.
    fn readings(&self, content: &Content) -> Vec<Reading> {
        let values = self.values(content);
        let named: Vec<Reading> = values.iter().filter_map(|value| self.pick(value)).collect();
        if !named.is_empty() {
            return named;
        }
        let first = values.first();
        let is_absent = content.is_empty() || first.is_some_and(|it| it.is_null() || it.is_object());
        let may_be_absent =
            is_absent || self.ports.is_empty() || !self.views.is_empty() || !self.images.is_empty();
        let nothing = may_be_absent.then(|| vec![None; self.ports.len()]);
        let [only] = &self.ports[..] else { return nothing.into_iter().collect() };
        // An object with no such member may be the value itself, or its one item.
        let may_be_it = first.is_some_and(Json::is_object)
            && match only.types()[..] {
                ["array"] => content.structured().is_none(),
                ["object"] | [] => self.is_wrapped,
                _ => values.len() > 1,
            };
        let whole = self.sole_values(only, content, values).into_iter().map(|value| vec![Some(value)]);
        if is_absent && !may_be_it {
            nothing.into_iter().chain(whole).collect()
        } else {
            whole.chain(nothing).collect()
        }
    }

    /// The JSON values that the result could stand for.
    fn values(&self, content: &Content) -> Vec<Json> {
        let Some(whole) = content.whole() else {
            // A line of status may stand beside the one block that is JSON.
            let blocks: Vec<Json> = content.texts.iter().filter_map(|text| parse(text)).collect();
            let is_last = content.texts.last().is_some_and(|text| parse(text).is_some());
            return match blocks[..] {
                [Json::Object(_)] => blocks,
                [Json::Array(_)] if is_last => blocks,
                _ => Vec::new(),
            };
        };
        let wrapper = content.structured().and_then(Json::as_object).filter(|members| members.len() == 1);
        let Some(inner) = wrapper.and_then(|members| members.get(WRAPPER)) else { return vec![whole] };
        let outer = (!self.is_wrapped).then_some(whole);
        outer.into_iter().chain([inner.clone()]).chain(inner.as_str().and_then(parse)).collect()
    }

    /// The members that the ports name, if the value has any.
    fn pick(&self, value: &Json) -> Option<Reading> {
        let members: &JsonObject = value.as_object()?;
        let member =
            |it: &Output| members.get(mcp_member(&it.name, members.keys().map(String::as_str))?).cloned();
        Some(self.ports.iter().map(member).collect::<Reading>())
            .filter(|found| found.iter().any(Option::is_some))
    }

    /// What the whole result could be, for a port that takes it all.
    fn sole_values(&self, only: &Output, content: &Content, mut values: Vec<Json>) -> Vec<Json> {
        let text = (!content.texts.is_empty()).then(|| Json::from(content.text()));
        let blocks = content.texts.iter();
        match only.types()[..] {
            ["string"] if self.is_wrapped && values.first().is_some_and(Json::is_string) => {
                values.truncate(1)
            }
            ["string"] => {
                values.retain(Json::is_string);
                values.splice(..0, text.or(content.is_empty().then(|| "".into())));
            }
            // Python's SDK sends a list as a block for each item.
            ["array"] if content.is_empty() || text.is_some() => {
                let is_text = McpSchema::new(&only.schema).items().types() == ["string"];
                let item = |text: &&str| parse(text).filter(|_| !is_text).unwrap_or_else(|| (*text).into());
                values.retain(Json::is_array);
                if values.is_empty() || content.structured().is_none() {
                    values.push(blocks.map(item).collect());
                }
            }
            [] if content.is_empty() => values.push(Json::Null),
            [] if content.whole().is_none() => {
                let items: Option<Json> = blocks.map(|text| parse(text)).collect();
                values = text.map(|text| items.unwrap_or(text)).into_iter().collect();
            }
            _ => values.extend(text),
        }
        values
    }

    /// The outputs, if no port that needs a value is without one.
    fn settle(&self, reading: Reading) -> Option<Map> {
        let mut outputs = Vec::new();
        for (Output { name, port, schema }, value) in self.ports.iter().zip(reading) {
            match value {
                None | Some(Json::Null) if port.optional => {}
                value => {
                    let mut value = value?;
                    McpSchema::new(schema).drop_nulls(&mut value);
                    outputs.push((name.clone(), value_of(&value)?));
                }
            }
        }
        Some(outputs.into())
    }

    fn omissions(&self, content: &Content, outputs: Option<&Map>, images: &[&str]) -> Vec<String> {
        if self.views.iter().any(|view| view == BLOCKS) {
            return Vec::new();
        }
        let kept: String = outputs.into_iter().flat_map(Map::values).map(Value::canonical).collect();
        let is_kept = |data: &str| {
            let quoted = Value::from(data).canonical();
            // JSON that was read into ports is no longer there as text.
            let was_read = || content.structured().is_none() && !kept.is_empty() && parse(data).is_some();
            kept.contains(&quoted[1..quoted.len() - 1]) || was_read()
        };
        let is_copy = |text: &str| content.structured().is_some_and(|it| parse(text).as_ref() == Some(it));
        let mut words = content.kinds_left(|data| images.contains(&data) || is_kept(data) || is_copy(data));
        // Text beside structured content says the same in its own way, unless a copy does that already.
        let is_news = content.structured().is_none() || content.texts.iter().any(|text| is_copy(text));
        words.retain(|word| *word != PLAIN || is_news);
        words.dedup();
        let say = |word| match word {
            "an image" => format!(
                "no output takes {word} in its result; a field of type `[image]` takes PNG, JPEG and WebP, and `mcp_content: [json]` any"
            ),
            _ => format!("no output takes {word} in its result; a field `mcp_content: [json]` would"),
        };
        words.into_iter().map(say).collect()
    }
}

impl Output {
    fn types(&self) -> Vec<&str> {
        McpSchema::new(&self.schema).types()
    }
}

/// The schema of all that a port holds.
pub(super) fn schema_of(port: &Port) -> Json {
    let one = match &port.ty {
        PortType::Json(None) => Json::Null,
        PortType::Json(Some(schema)) => json!(schema.document()),
        _ => json!({ "type": "string" }),
    };
    if port.many { json!({ "type": "array", "items": one }) } else { one }
}
