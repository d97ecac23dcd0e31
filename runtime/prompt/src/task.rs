//! One request: what a chat model is asked, and what would answer it.

use algal_contract::dialogue::{ANSWER, ANSWER_PROMPT, HISTORY, STEPS, TOOLS, TURN_PROMPT};
use algal_contract::guide::{GENERATE_PROMPT, Guide};
use algal_contract::{Digest, Map, Text, Value, value};

use crate::decide::Questions;
use crate::dialogue::{History, Step};
use crate::images::{Attachment, Gallery};
use crate::strict::{self, Enforcer};
use crate::tools::{Tool, Tools};
use crate::{data, form, in_order, schema};

/// What a model is asked, and what would answer it.
pub struct Task {
    instruction: String,
    /// The form of the answer, in words.
    form: String,
    /// What the instruction is about. It may be empty.
    pub(crate) data: String,
    pub(crate) data_images: Vec<Attachment>,
    pub(crate) history: History,
    pub(crate) steps: Vec<Step>,
    pub(crate) tools: Tools,
    /// The inputs of a dialogue, as they were given.
    given: Option<Map>,
    images: Vec<Attachment>,
    /// `None` for plain text.
    pub(crate) declared: Option<Value>,
    pub(crate) enforcer: Option<Enforcer>,
    pub(crate) questions: Option<Questions>,
    /// Whether it is a manifest's cell with tools of its own, which its prompt describes.
    pub(crate) may_call_tools: bool,
    pub(crate) is_turn: bool,
    pub(crate) has_tools_in_words: bool,
}

impl Task {
    /// For an `algal.effect.v1` document. `enforcer` will hold the model to [`schema`](Self::schema).
    pub fn new(document: &Value, guide: &Guide, enforcer: Option<Enforcer>) -> Task {
        let member = |name| document.get(name).unwrap_or(&Value::Null);
        let (prompt, context) = (member("prompt").as_str().unwrap_or_default(), member("context"));
        let is_turn = prompt == TURN_PROMPT;
        let given =
            context.get("inputs").and_then(Value::as_map).filter(|_| is_turn || prompt == ANSWER_PROMPT);
        let input = |name| given?.get(name);
        let questions = document.get("questions").map(|asked| Questions::read(asked, guide.label_suffices));
        let schema = match is_turn {
            true => input(ANSWER).filter(|schema| **schema != value!({ "type": "string" })),
            false => member("output").get("schema"),
        };
        let declared = match (&questions, schema, member("output").get("labels")) {
            (Some(questions), ..) => Some(questions.schema()),
            (_, Some(declared), _) => Some(schema::laid_out(declared, &guide.answer)),
            (_, _, labels) => labels.map(|labels| value!({ "type": "string", "enum": labels })),
        };
        // Held to the answer's schema, many servers let a model call nothing.
        let enforcer = enforcer.filter(|_| !is_turn);
        let tools = Tools::read(input(TOOLS), guide);
        let shown = questions.as_ref().map(Questions::shown_schema).or_else(|| declared.clone());
        let form =
            shown.map(|shown| form::request(&shown, enforcer, !tools.0.is_empty())).unwrap_or_default();

        let mut written = declared.iter().chain(input(TOOLS));
        let mut gallery = Gallery::new(written.any(|schema| schema.canonical().contains("\"media_type\"")));
        let (instruction, data) = instruction_and_data(prompt, context, guide, &mut gallery);
        let data_images = gallery.take_new();
        let steps = input(STEPS).and_then(Value::as_list).into_iter().flatten();
        Task {
            instruction: paragraphs([
                instruction,
                questions.as_ref().map(Questions::prompt).unwrap_or_default(),
            ]),
            form,
            data,
            data_images,
            history: History::read(input(HISTORY)),
            steps: steps.map(|step| Step::read(step, &tools, &mut gallery)).collect(),
            tools,
            given: given.cloned(),
            images: gallery.into_all(),
            declared,
            enforcer,
            questions,
            may_call_tools: false,
            is_turn,
            has_tools_in_words: false,
        }
    }

    /// For a cell whose model may answer with `{"tool", "inputs"}` instead, which no schema must rule out.
    pub fn with_tools(document: &Value, guide: &Guide) -> Task {
        Task { may_call_tools: true, ..Task::new(document, guide, None) }
    }

    /// For a server without tool calling: an agent's tools are described in the prompt, and called with JSON.
    #[must_use]
    pub fn with_tools_in_words(self) -> Task {
        Task { has_tools_in_words: true, ..self }
    }

    /// Shows the model the replies in which earlier attempts had no answer. `find` gives the text and its fault, for the
    /// [`stage`](Self::stage) of that attempt.
    #[must_use]
    pub fn with_drafts(mut self, find: impl Fn(Digest) -> Option<(String, String)>) -> Task {
        for index in 0..self.steps.len() {
            if matches!(self.steps[index], Step::Failed { .. })
                && let Some((wrote, error)) = self.stage_after(index).and_then(&find)
            {
                self.steps[index] = Step::Failed { wrote, error };
            }
        }
        self
    }

    /// Names this point of a dialogue, if it is one, in a way that its later requests can work out.
    pub fn stage(&self) -> Option<Digest> {
        self.stage_after(self.steps.len())
    }

    fn stage_after(&self, count: usize) -> Option<Digest> {
        let given = self.given.as_ref()?;
        let steps: Value =
            given.get(STEPS).and_then(Value::as_list).into_iter().flatten().take(count).collect();
        Some(value!([given.with(STEPS, steps), self.declared.clone().unwrap_or_default()]).digest())
    }

    /// The instruction, and the form of the answer. It comes first, and is the same for all the items of a loop.
    pub(crate) fn fixed(&self) -> String {
        let tools = (self.has_tools_in_words && !self.tools.0.is_empty()).then(|| self.tools.in_words());
        // Not every server honours the request's own word for this.
        let singly = if self.tools.0.is_empty() {
            ""
        } else {
            "Call one tool at a time: only the first call of a reply is made."
        };
        paragraphs([self.instruction.clone(), tools.unwrap_or_else(|| singly.into()), self.form.clone()])
    }

    /// The instruction and the data as one text.
    pub fn joined(&self) -> String {
        paragraphs([self.fixed(), self.data.clone()])
    }

    /// The tools to offer through the provider's own tool calling.
    pub fn tools(&self) -> &[Tool] {
        if self.has_tools_in_words { &[] } else { &self.tools.0 }
    }

    /// Every image that its turns have.
    pub fn images(&self) -> &[Attachment] {
        &self.images
    }

    /// Whether it is a turn of an agent in which the model may call a tool.
    pub fn is_turn(&self) -> bool {
        self.is_turn
    }

    /// Whether it is an agent's last turn.
    pub fn must_answer(&self) -> bool {
        !self.is_turn && !self.tools.0.is_empty()
    }

    /// Whether the text of a reply can only be the answer, so that it may be shown as it comes.
    pub fn can_stream(&self) -> bool {
        self.is_text() && !self.is_turn && !self.must_answer()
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
        let stop = if fault.ends_with(['.', '!', '?']) { "" } else { "." };
        let or_call = if self.is_turn { " You may call a tool first." } else { "" };
        format!("That answer cannot be used: {fault}{stop}\nAnswer again in full{form}.{or_call}")
    }
}

fn instruction_and_data(
    prompt: &str,
    context: &Value,
    guide: &Guide,
    gallery: &mut Gallery,
) -> (String, String) {
    let members = context.as_map().cloned().unwrap_or_default();
    let inputs = members.get("inputs").and_then(Value::as_map).cloned().unwrap_or_default();
    let read_elsewhere: &[&str] = match prompt {
        GENERATE_PROMPT => &["instruction"],
        ANSWER_PROMPT | TURN_PROMPT => &["instruction", HISTORY, STEPS, TOOLS, ANSWER],
        _ => &[],
    };
    let given = inputs.get("instruction").and_then(Value::as_str).filter(|_| !read_elsewhere.is_empty());
    let others =
        read_elsewhere.iter().filter(|_| given.is_some()).fold(inputs.clone(), |rest, it| rest.without(it));
    // Source passes all that it uses on one port, whose name is the compiler's.
    let main = match others.get("context").filter(|_| others.len() == 1) {
        Some(only) => data::delimited(only, guide.subject.as_deref(), &guide.context, gallery),
        None => data::delimited(&others.into(), None, &guide.context, gallery),
    };
    // A manifest's cell may also see a note, other cells, and its earlier tool calls.
    let is_news = |(name, member): &(&Text, &Value)| {
        *name != "inputs" && !(*name == "turn" && member.as_u64() == Some(0))
    };
    let rest: Map = members.iter().filter(is_news).map(|(name, member)| (name.clone(), member)).collect();
    (
        given.unwrap_or(prompt).into(),
        paragraphs([main, data::delimited(&rest.into(), None, &Default::default(), gallery)]),
    )
}

pub(crate) fn paragraphs<const N: usize>(parts: [String; N]) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}
