//! One request, as a message to a chat model.

use algal_contract::guide::{GENERATE_PROMPT, Guide};
use algal_contract::{Map, Text, Value, value};

use crate::answer::{self, Refusal};
use crate::decide::{Questions, Source, Token};
use crate::strict::{self, Enforcer};
use crate::{data, form, in_order, schema};

/// What a model is asked, and what would answer it.
pub struct Task {
    /// The instruction, and the form of the answer. It comes first, and is the same for all the items of a loop.
    fixed: String,
    /// What the instruction is about. It may be empty.
    data: String,
    /// `None` for plain text.
    declared: Option<Value>,
    enforcer: Option<Enforcer>,
    questions: Option<Questions>,
    may_call_tools: bool,
}

/// What a reply comes to.
#[derive(Debug)]
pub struct Answer {
    /// For the receipt. The runtime still checks it.
    pub value: Value,
    /// For a decision whose numbers are read, the least direct of the places that they came from.
    pub source: Option<Source>,
}

impl Task {
    /// For an `algal.effect.v1` document. `enforcer` will hold the model to [`schema`](Self::schema).
    pub fn new(document: &Value, guide: &Guide, enforcer: Option<Enforcer>) -> Task {
        let member = |name| document.get(name).unwrap_or(&Value::Null);
        let (mut instruction, data) = instruction_and_data(member("prompt"), member("context"), guide);
        let questions = document.get("questions").map(|asked| Questions::read(asked, guide.label_suffices));
        let declared = match (&questions, member("output").get("schema"), member("output").get("labels")) {
            (Some(questions), ..) => Some(questions.schema()),
            (_, Some(declared), _) => Some(schema::laid_out(declared, &guide.answer)),
            (_, _, labels) => labels.map(|labels| value!({ "type": "string", "enum": labels })),
        };
        if let Some(questions) = &questions {
            instruction = paragraphs([instruction, questions.prompt()]);
        }
        let shown = questions.as_ref().map(Questions::shown_schema).or_else(|| declared.clone());
        let form = shown.map(|shown| form::request(&shown, enforcer)).unwrap_or_default();
        Task {
            fixed: paragraphs([instruction, form]),
            data,
            declared,
            enforcer,
            questions,
            may_call_tools: false,
        }
    }

    /// For a cell whose model may answer with `{"tool", "inputs"}` instead, which no schema must rule out.
    pub fn with_tools(document: &Value, guide: &Guide) -> Task {
        Task { may_call_tools: true, ..Task::new(document, guide, None) }
    }

    /// Each role and its text: the instruction for the system and the data for the user, if there are both.
    pub fn messages(&self) -> Vec<(&'static str, String)> {
        if self.fixed.is_empty() || self.data.is_empty() {
            return vec![("user", self.joined())];
        }
        vec![("system", self.fixed.clone()), ("user", self.data.clone())]
    }

    /// All of it as one text, for a model that has no role for the system.
    pub fn joined(&self) -> String {
        paragraphs([self.fixed.clone(), self.data.clone()])
    }

    /// Whether the answer is asked for as plain text, and not as JSON.
    pub fn is_text(&self) -> bool {
        self.declared.is_none()
    }

    /// Whether it is a decision, whose numbers come best from token probabilities.
    pub fn is_decision(&self) -> bool {
        self.questions.is_some()
    }

    /// The schema of the whole reply, if one is to be enforced.
    pub fn schema(&self) -> Option<Value> {
        let properties = value!({ "value": strict::adapt(self.declared.as_ref()?, self.enforcer?) });
        Some(
            value!({ "type": "object", "additionalProperties": false, "required": ["value"], "properties": properties }),
        )
    }

    /// Whether OpenAI would take that schema with `strict` set.
    pub fn can_be_strict(&self) -> bool {
        self.declared.as_ref().is_none_or(strict::has_only_plain_words)
    }

    /// The answer in what the model wrote. `tokens` are those of `text`, if the server gives their probabilities.
    pub fn read(&self, text: &str, tokens: &[Token]) -> Result<Answer, Refusal> {
        let plain = |value| Answer { value, source: None };
        if let Some(call) = self.may_call_tools.then(|| answer::tool_call(text)).flatten() {
            return Ok(plain(call));
        }
        let Some(declared) = &self.declared else { return answer::text(text).map(plain) };
        let is_enforced = self.enforcer.is_some();
        match &self.questions {
            Some(questions) => {
                questions.decide(text, is_enforced, tokens).map(|(value, source)| Answer { value, source })
            }
            None => answer::structured(text, declared, is_enforced).map(plain),
        }
    }

    /// Which part of an answer does not have its declared type, if any.
    pub fn misfit(&self, answer: &Value) -> Option<String> {
        let is_call = self.may_call_tools && answer::is_tool_call(answer);
        answer::misfit(self.declared.as_ref().filter(|_| !self.is_decision() && !is_call)?, answer)
    }

    /// An answer as the model would have written it.
    pub fn written(&self, answer: &Value) -> String {
        match answer.as_str().filter(|_| self.is_text()) {
            Some(text) => text.into(),
            None => in_order(&value!({ "value": answer })),
        }
    }

    /// What the model is told after an answer that was refused.
    pub fn correction(&self, fault: &str) -> String {
        let form = if self.is_text() { "" } else { ", with JSON only, in the form above" };
        format!("That answer cannot be used: {fault}.\nAnswer again in full{form}.")
    }
}

fn instruction_and_data(prompt: &Value, context: &Value, guide: &Guide) -> (String, String) {
    let (prompt, members) =
        (prompt.as_str().unwrap_or_default(), context.as_map().cloned().unwrap_or_default());
    let inputs = members.get("inputs").and_then(Value::as_map).cloned().unwrap_or_default();
    let given = inputs.get("instruction").and_then(Value::as_str).filter(|_| prompt == GENERATE_PROMPT);
    let others = if given.is_some() { inputs.without("instruction") } else { inputs.clone() };
    // Source passes all that it uses on one port, whose name is the compiler's.
    let main = match others.get("context").filter(|_| others.len() == 1) {
        Some(only) => data::delimited(only, guide.subject.as_deref(), &guide.context),
        None => data::delimited(&others.into(), None, &guide.context),
    };
    // A manifest's cell may also see a note, other cells, and its earlier tool calls.
    let is_news = |(name, member): &(&Text, &Value)| {
        *name != "inputs" && !(*name == "turn" && member.as_u64() == Some(0))
    };
    let rest: Map = members.iter().filter(is_news).map(|(name, member)| (name.clone(), member)).collect();
    (
        given.unwrap_or(prompt).into(),
        paragraphs([main, data::delimited(&rest.into(), None, &Default::default())]),
    )
}

fn paragraphs(parts: [String; 2]) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}
