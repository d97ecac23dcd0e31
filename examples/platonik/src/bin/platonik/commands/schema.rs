//! `schema`: what a program needs to know to play.

use clap::{Arg, CommandFactory};
use platonik::expedition::Expedition;
use platonik::fault::{Fault, Result};
use platonik::genome::{MAX_SOURCE_BYTES, STARTERS};
use platonik::notebook::FACTS;
use platonik::trial::Summary;
use platonik::world::{LEFT_WALL, MAX_WORK, RIGHT_WALL, Rules, SWAP_FUEL};
use schemars::{JsonSchema, Schema, schema_for};
use serde::Serialize;

use super::expeditions::{Exported, Replayed};
use super::inspect::Inspection;
use super::note::Page;
use super::observe::Observation;
use super::organisms::Specimen;
use super::status::Overview;
use crate::flags::Flags;
use crate::reply::{Answer, Reply, Report};
use crate::text::{joined, row, table};

type Maker = fn() -> Schema;

const SCHEMAS: [(&str, Maker); 15] = [
    ("reply", || schema_for!(Reply)),
    ("expedition", || schema_for!(Expedition)),
    ("init", || schema_for!(Overview)),
    ("status", || schema_for!(Overview)),
    ("inspect", || schema_for!(Inspection)),
    ("add", || schema_for!(Specimen)),
    ("breed", || schema_for!(Specimen)),
    ("run", || schema_for!(Summary)),
    ("compare", || schema_for!(Summary)),
    ("resume", || schema_for!(Summary)),
    ("observe", || schema_for!(Observation)),
    ("note", || schema_for!(Page)),
    ("export", || schema_for!(Exported)),
    ("replay", || schema_for!(Replayed)),
    ("schema", || schema_for!(Description)),
];

/// The guide, or the one JSON Schema that was named.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum Description {
    Guide(Box<Guide>),
    One(Schema),
}

#[derive(Serialize, JsonSchema)]
struct Guide {
    version: &'static str,
    rules: Rules,
    commands: Vec<CommandLine>,
    /// What a policy may sense and answer, and what it is charged.
    policy_contract: String,
    policy_example: &'static str,
    /// A claim is the result of a program with this signature.
    claim_facts: &'static str,
    /// The names that `platonik schema NAME` takes.
    schemas: Vec<&'static str>,
}

#[derive(Serialize, JsonSchema)]
struct CommandLine {
    name: String,
    about: String,
    /// Every command also takes `--json` and `--dir`.
    arguments: Vec<String>,
}

pub(super) fn schema(name: Option<&str>) -> Result<Answer> {
    let description = match name.map(|name| (name, SCHEMAS.iter().find(|it| it.0 == name))) {
        None => Description::Guide(Box::new(guide())),
        Some((_, Some((_, make)))) => Description::One(make()),
        Some((name, None)) => return Err(Fault::unknown("schema", name, SCHEMAS.map(|it| it.0))),
    };
    Ok(Answer::of(&description, None))
}

fn guide() -> Guide {
    let argument = |it: &Arg| {
        let values = joined(it.get_possible_values().iter().map(|value| value.get_name()), "|");
        match it.get_long() {
            None => it.get_id().as_str().to_uppercase(),
            Some(long) if values.is_empty() || !it.get_action().takes_values() => format!("--{long}"),
            Some(long) => format!("--{long} {values}"),
        }
    };
    let command = |it: &clap::Command| CommandLine {
        name: it.get_name().into(),
        about: joined(it.get_about(), ""),
        arguments: it.get_arguments().map(argument).collect(),
    };
    let policy_contract = format!(
        "A policy is one pure ALGAL program of at most {MAX_SOURCE_BYTES} bytes, with no imports or effects.\n\
         Its parameters are any of value, left, right, a and b, each of the type integer.\n\
         Values are 1 to 99. A wall reads as {LEFT_WALL} on the left and {RIGHT_WALL} on the right.\n\
         The registers a and b start at 0.\n\
         It answers with a record of `swap`, and perhaps new values of `a` and `b`, which wrap modulo 256.\n\
         A turn costs 200 fuel (100 with no sensor), 100 more for each `let`, a few for each operation, and {SWAP_FUEL} to ask for a swap.\n\
         Failed turns are charged. A policy that uses over {MAX_WORK} in one turn fails the case."
    );
    Guide {
        version: env!("CARGO_PKG_VERSION"),
        rules: Rules::current(),
        commands: Flags::command().get_subcommands().map(command).collect(),
        policy_contract,
        policy_example: STARTERS[1].1,
        claim_facts: FACTS,
        schemas: SCHEMAS.map(|it| it.0).into(),
    }
}

impl Report for Description {
    fn text(&self) -> String {
        match self {
            Description::One(schema) => format!("{:#}\n", schema.as_value()),
            Description::Guide(guide) => {
                let Guide {
                    version, commands, policy_contract, policy_example, claim_facts, schemas, ..
                } = &**guide;
                let commands = table(
                    "command|arguments",
                    commands.iter().map(|it| row![it.name, it.arguments.join(" ")]),
                );
                format!(
                    "platonik {version}\n\n{commands}\n{policy_contract}\n\n{policy_example}\n\
                     A claim is a Boolean expression over these facts:\n\n{claim_facts}\n\n\
                     `platonik schema NAME` prints the JSON Schema of: {}\n",
                    schemas.join(", ")
                )
            }
        }
    }
}
