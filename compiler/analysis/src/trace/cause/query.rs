//! Datalog queries that were refused.

use algal_compiler::diagnostic::words::grouped;
use algal_contract::manifest::limits::VALUE_BYTES;
use algal_contract::{Error, ErrorCode};

use crate::trace::phrase::phrase;
use crate::trace::run::Scene;
use crate::trace::{Explanation, Phrase};

const ASK_FOR_LESS: &str =
    "ask for less: put a value in place of one of the query's variables, or pass fewer facts";
const JOIN_LESS: &str =
    "start each body with its narrowest literal, and let each later one share a variable with those before";

pub(super) fn failure(scene: Scene, error: &Error) -> Option<Explanation> {
    let is_limit = error.code == ErrorCode::BudgetExhausted;
    // The messages are the format's, and stand in recorded results.
    let (what, help) = match error.message.split(';').next()? {
        "Datalog work exhausted" => ("needs more work than one query may do", JOIN_LESS),
        "Datalog join bindings" => ("joins more combinations than one query may hold", JOIN_LESS),
        "Datalog rounds exhausted" => (
            "needs more rounds than one query may take",
            "each round follows one more link of a chain: join two links in one rule, or shorten the chain",
        ),
        "Datalog derived tuples" => (
            "derives more tuples than one query may hold",
            "every rule runs in full, whatever is asked: narrow the rules, or pass fewer facts",
        ),
        "Datalog result rows" => ("has more rows than a result may hold", ASK_FOR_LESS),
        "Datalog result bytes" => ("has more bytes of rows and proofs than a result may hold", ASK_FOR_LESS),
        "inconsistent relation arity" => (
            "was given a fact whose tuple has another length than the rest of its relation",
            "a relation has one number of terms, in the facts and in the rules",
        ),
        _ if is_limit => ("was given too large a snapshot", "pass fewer facts, with short atoms"),
        _ => (
            "was given a faulty snapshot",
            "a snapshot is `{ contract: \"algal.memory.v1\", facts }`, and a fact is `{ relation, tuple, sources }`; \
             its relation has `-` where the rules write `_`",
        ),
    };
    let headline = phrase![format!("this query {what}: "), Phrase::quoting(&error.message)];
    let note = is_limit.then(|| "no budget raises this limit, and a query gives no partial answer".into());
    let fault = scene.input("snapshot").zip(scene.input("program"));
    let fault = fault.and_then(|(snapshot, program)| algal_memory::validate(snapshot, program).err());
    let place = fault.filter(|it| !it.place.is_empty()).map(|it| Phrase::quoting(&it.located().message));
    Some(Explanation::new(headline).at(scene.location()).notes(place.into_iter().chain(note)).help(help))
}

/// The result fitted its port, so only what the records add can be at fault.
pub(super) fn too_large(scene: Scene) -> Option<Explanation> {
    scene.evaluation()?.1.result.err().filter(|error| error.is_lack_of_room())?;
    let most = grouped(VALUE_BYTES as u64);
    let headline =
        format!("this query's rows and its result together pass the {most} bytes that a value may have");
    Some(Explanation::new(headline).at(scene.location()).help(ASK_FOR_LESS))
}
