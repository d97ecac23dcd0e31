//! Images to and from a server, which has their bytes in base64.

use algal_contract::image::{self, Image};
use algal_contract::manifest::{Port, PortType};
use algal_contract::{Error, ErrorCode, Map, Result, Text, Value};
use algal_runtime::ToolCall;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value as Json, json};

use super::content::{Content, value_of};
use super::schema::McpSchema;

/// How many images a port holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holds {
    One,
    Many,
}

pub(super) fn held_by(port: &Port) -> Option<Holds> {
    let PortType::Json(Some(schema)) = &port.ty else { return None };
    match Image::is_schema(schema.document()) {
        true => Some(if port.many { Holds::Many } else { Holds::One }),
        false => Image::is_list_schema(schema.document()).then_some(Holds::Many),
    }
}

/// What a result gives the ports that hold images.
pub(super) struct Taken<'a> {
    /// `None` if a port that needs an image has none.
    pub(super) outputs: Option<Map>,
    /// The data of the blocks that were used.
    pub(super) blocks: Vec<&'a str>,
}

/// Each port for one image takes the next, and a list takes the rest.
pub(super) fn take<'a>(ports: &[(Text, Port)], content: &Content<'a>, call: &ToolCall) -> Result<Taken<'a>> {
    let decoded = content.binaries().filter_map(|data| Some((data, decode(data)?)));
    let mut found = decoded.filter(|(_, bytes)| image::media_type(bytes).is_some());
    let (mut outputs, mut blocks) = (Map::new(), Vec::new());
    let (single, lists): (Vec<_>, Vec<_>) =
        ports.iter().partition(|(_, port)| held_by(port) == Some(Holds::One));
    let mut keep = |(data, bytes): (&'a str, Vec<u8>)| {
        blocks.push(data);
        call.keep_image(&bytes).map(Value::from)
    };
    for (name, port) in single {
        match found.next() {
            Some(next) => outputs = outputs.with(name.clone(), keep(next)?),
            None if port.optional => {}
            None => return Ok(Taken { outputs: None, blocks }),
        }
    }
    for (name, _) in lists {
        outputs = outputs.with(name.clone(), found.by_ref().map(&mut keep).collect::<Result<Value>>()?);
    }
    Ok(Taken { outputs: Some(outputs), blocks })
}

/// Some servers break their base64 into lines.
fn decode(data: &str) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(Vec::from_iter(data.bytes().filter(|byte| !byte.is_ascii_whitespace()))).ok()
}

/// Puts the bytes in place of each image: as text where the server takes text, and else as an image block.
pub(super) fn embed(value: &mut Json, schema: McpSchema, call: &ToolCall) -> Result<()> {
    let is_pair =
        value.as_object().is_some_and(|members| members.len() == 2 && members.contains_key("image"));
    if let Some(image) = is_pair.then(|| Image::from_value(&value_of(value)?)).flatten() {
        let lack = |what: String| Error::new(ErrorCode::EffectUnbound, format!("{}: {what}", call.tool));
        let bytes = call.image(image.digest).map_err(|damage| lack(damage.message))?;
        let bytes = bytes.ok_or_else(|| lack(format!("the image {} is not in the store", image.digest)))?;
        let data = BASE64_STANDARD.encode(bytes);
        *value = match schema.types().contains(&"string") {
            true if schema.keyword("format") == "uri" => {
                format!("data:{};base64,{data}", image.media_type).into()
            }
            true => data.into(),
            false => json!({ "type": "image", "data": data, "mimeType": image.media_type }),
        };
        return Ok(());
    }
    match value {
        Json::Array(items) => items.iter_mut().try_for_each(|item| embed(item, schema.items(), call)),
        Json::Object(members) => {
            members.iter_mut().try_for_each(|(name, it)| embed(it, schema.member(name), call))
        }
        _ => Ok(()),
    }
}
