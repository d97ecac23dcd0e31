//! Models and tools whose answers are written down beforehand.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use algal_contract::names::cut_to_units;
use algal_contract::{Digest, Error, ErrorCode, Map, Reason, Result, Text, Value, value};

use super::{EffectKind, Executor, Reply, Request, Tool, ToolCall};

/// An executor that answers every kind of request from one JSON object.
///
/// A key is a request digest or, failing that, a cell id. A list under a cell id is a queue that gives
/// one element to each attempt, and that a second run continues; any other value answers every time.
#[derive(Debug)]
pub struct ScriptedExecutor {
    responses: Map,
    taken: Arc<Mutex<BTreeMap<Text, usize>>>,
    identity: OnceLock<Digest>,
}

impl ScriptedExecutor {
    /// An executor with these responses.
    ///
    /// # Errors
    ///
    /// `PARSE_FAILED` if `responses` is not an object.
    pub fn new(responses: &Value) -> Result<ScriptedExecutor> {
        Ok(ScriptedExecutor {
            responses: script(responses, "responses")?,
            taken: Arc::default(),
            identity: OnceLock::new(),
        })
    }

    /// The same, sharing with `other` its place in each queue.
    #[must_use]
    pub fn going_on_from(self, other: &ScriptedExecutor) -> ScriptedExecutor {
        ScriptedExecutor { taken: other.taken.clone(), ..self }
    }

    /// Whether it has responses under this key.
    #[doc(hidden)]
    pub fn has(&self, key: &str) -> bool {
        self.responses.contains_key(key)
    }

    /// The response under this key, or the next of its queue.
    #[doc(hidden)]
    pub fn take(&self, key: &Text) -> Option<&Value> {
        let response = self.responses.get(key)?;
        let Value::List(queue) = response else { return Some(response) };
        let mut taken = self.taken.lock().unwrap_or_else(PoisonError::into_inner);
        let position = taken.entry(key.clone()).or_default();
        queue.get(*position).inspect(|_| *position += 1)
    }
}

impl Executor for ScriptedExecutor {
    fn id(&self) -> &str {
        "scripted"
    }

    fn execute(&self, request: &Request) -> Reply {
        let Request { cell_id, digest, .. } = request;
        match self.responses.get(&digest.to_string()).or_else(|| self.take(cell_id)) {
            Some(response) => Reply::answer(response),
            None => Err(Reason::AnswerNotScripted { cell: cell_id, request: *digest }.into()).into(),
        }
    }

    fn identity(&self) -> Option<Digest> {
        Some(
            *self
                .identity
                .get_or_init(|| value!({ "kind": "scripted", "responses": &self.responses }).digest()),
        )
    }

    fn serves(&self, _: EffectKind) -> bool {
        true
    }

    fn is_script(&self) -> bool {
        true
    }
}

/// A tool that answers from one JSON object, whose keys are the canonical text of the inputs.
#[derive(Clone, Debug)]
pub struct ScriptedTool {
    outputs: Map,
    identity: Option<Digest>,
}

impl ScriptedTool {
    /// A tool with these outputs.
    ///
    /// # Errors
    ///
    /// `PARSE_FAILED` if `outputs` is not an object.
    pub fn new(outputs: &Value) -> Result<ScriptedTool> {
        Ok(ScriptedTool { outputs: script(outputs, "scripted tool outputs")?, identity: None })
    }

    /// The same tool, with this [`Tool::identity`].
    #[must_use]
    pub fn with_identity(self, identity: Digest) -> ScriptedTool {
        ScriptedTool { identity: Some(identity), ..self }
    }
}

impl Tool for ScriptedTool {
    fn identity(&self) -> Option<Digest> {
        self.identity
    }

    fn call(&self, call: &ToolCall) -> Reply {
        let key = Value::from(&call.inputs).canonical();
        match self.outputs.get(&key) {
            Some(outputs) => Reply::answer(outputs),
            None => {
                Err(Reason::OutputNotScripted { tool: &call.tool, inputs: cut_to_units(&key, 200) }.into())
                    .into()
            }
        }
    }

    fn is_script(&self) -> bool {
        true
    }
}

fn script(document: &Value, what: &str) -> Result<Map> {
    document
        .as_map()
        .cloned()
        .ok_or_else(|| Error::new(ErrorCode::ParseFailed, format!("{what} must be an object")))
}
