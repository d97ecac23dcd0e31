//! Writes `docs/algal-toml.md` from the types, and fails if the page is out of date.

use std::{env, fs};

use serde_json::Value;

use crate::Options;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/algal-toml.md");
const INTRODUCTION: &str = "\
<!-- Written from options/src by a test. Change the comments there, and run it with INSTA_UPDATE=always. -->

# `algal.toml`

The file and all its keys are optional. Only the nearest one applies: it inherits nothing from one further up. Paths and
commands start at its folder. [Checking in CI](ci.md#algaltoml), [Running on models](running.md) and
[Commands and tools](tools.md) have examples.
";

#[test]
fn the_page_is_up_to_date() {
    let mut schema = schemars::schema_for!(Options).to_value();
    // Another crate of the workspace turns on serde_json's `preserve_order`.
    schema.sort_all_objects();
    let page = Page(schema).write();
    if env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        fs::write(PAGE, &page).unwrap();
    }
    assert!(fs::read_to_string(PAGE).unwrap() == page, "run this test with INSTA_UPDATE=always");
}

/// The schema of [`Options`].
struct Page(Value);

impl Page {
    fn write(&self) -> String {
        let (plain, tables): (Vec<_>, Vec<_>) =
            keys(&self.0).partition(|(_, key)| self.kind(key) != "a table");
        let mut page = format!("{INTRODUCTION}\n{}", self.table(plain));
        for (name, key) in tables {
            let entry = self.resolve(&key["additionalProperties"]);
            let (heading, holder) = match entry["properties"].is_object() {
                true => (format!("{name}.NAME"), entry),
                false => (name.clone(), self.resolve(key)),
            };
            page += &format!("\n## `[{heading}]`\n\n{}\n", key["description"].as_str().unwrap());
            page += &match holder["properties"].is_object() {
                true => {
                    format!("\n{}\n\n{}", holder["description"].as_str().unwrap(), self.table(keys(holder)))
                }
                false => format!("\nEach value is {}.\n", self.kind(entry)),
            };
        }
        page
    }

    fn table<'a>(&self, keys: impl IntoIterator<Item = (&'a String, &'a Value)>) -> String {
        let row = |(name, key): (&String, &Value)| {
            let choices = self.resolve(key)["oneOf"].as_array().into_iter().flatten();
            let choices = choices.map(|choice| format!("<br>`{}`: {}", choice["const"], meaning(choice)));
            format!("| `{name}` | {} | {}{} |\n", self.kind(key), meaning(key), choices.collect::<String>())
        };
        format!(
            "| Key | Type | Meaning |\n| --- | --- | --- |\n{}",
            keys.into_iter().map(row).collect::<String>()
        )
    }

    fn kind(&self, key: &Value) -> String {
        let key = self.resolve(key);
        if let Some(choices) = key["oneOf"].as_array() {
            return choices
                .iter()
                .map(|choice| format!("`{}`", choice["const"]))
                .collect::<Vec<_>>()
                .join(" or ");
        }
        let name = key["type"].as_str().or(key["type"][0].as_str()).unwrap();
        let kind = match name {
            "string" => "text",
            "boolean" => "`true` or `false`",
            "integer" => "a whole number",
            "number" => "a number",
            "array" => "a list",
            "object" => "a table",
            _ => panic!("no word for {name}"),
        };
        key["title"].as_str().unwrap_or(kind).into()
    }

    /// Looks through `Option` and through the name of a type.
    fn resolve<'a>(&'a self, key: &'a Value) -> &'a Value {
        let key = key.get("anyOf").map_or(key, |choices| &choices[0]);
        key["$ref"].as_str().map_or(key, |path| self.0.pointer(&path[1..]).unwrap())
    }
}

fn keys(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    table["properties"].as_object().unwrap().iter()
}

fn meaning(key: &Value) -> String {
    key["description"].as_str().expect("every key has a comment").replace('\n', " ")
}
