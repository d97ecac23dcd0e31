//! Putting `decide` to a chat model. It picks a label for each question. The numbers come from its tokens, or else from
//! what it states, and are never made up.

mod stated;
mod tokens;

use algal_contract::guide::{SOURCES, UNMEASURED};
use algal_contract::{Map, Text, Value, value};

pub use self::tokens::{Alternative, Token};
use crate::answer::{self, Refusal};
use crate::form;
use crate::schema::FEW_LABELS;

/// With less than this on all the labels together, the model was about to say something else.
const LEAST_MASS: f64 = 0.5;

pub(crate) struct Questions {
    all: Vec<Question>,
    /// Whether the program reads no number.
    label_suffices: bool,
}

/// Where the numbers of a decision came from, from the most direct to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    /// The probabilities of the model's tokens.
    Tokens,
    /// What the model wrote when it was asked for them.
    Stated,
}

struct Question {
    name: Text,
    instructions: Text,
    form: Form,
    /// Each label with its meaning. A score's labels may repeat.
    options: Vec<(Text, Option<Text>)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Noul,
    Choice,
    Score,
}

impl Questions {
    pub(crate) fn read(questions: &Value, label_suffices: bool) -> Questions {
        let all = questions.as_map().into_iter().flat_map(Map::iter);
        Questions {
            all: all.map(|(name, question)| Question::read(name, question)).collect(),
            label_suffices,
        }
    }

    pub(crate) fn prompt(&self) -> String {
        let ask = |Question { name, instructions, options, form }: &Question| {
            let title =
                if self.all.len() > 1 { format!("Question {}: ", Value::from(name)) } else { String::new() };
            let heading = if *form == Form::Score {
                "Pick one label, from the lowest to the highest"
            } else {
                "Pick one label"
            };
            let option = |(label, meaning): &(Text, Option<Text>)| {
                format!(
                    "\n- {}{}",
                    Value::from(label),
                    meaning.as_ref().map(|it| format!(": {it}")).unwrap_or_default()
                )
            };
            format!("{title}{instructions}\n{heading}:{}", options.iter().map(option).collect::<String>())
        };
        let parts = self.all.iter().map(ask).chain((!self.label_suffices).then(|| self.numbers_wanted()));
        parts.collect::<Vec<_>>().join("\n\n")
    }

    fn numbers_wanted(&self) -> String {
        let all = "Then say how likely each label is to be right, with probabilities that add up to 1.";
        let few = format!(
            "name up to {} of the likeliest labels, your pick first, each with the probability from 0 to 1 that it is \
             right. Together these are at most 1.",
            stated::LIKELIEST
        );
        match self.all.iter().filter(|question| question.is_long()).count() {
            0 => all.into(),
            long if long == self.all.len() => format!("Then {few}"),
            _ => format!("{all} Where the form has a list, only {few}"),
        }
    }

    /// Whether a server gives token probabilities shows only in its reply, and asking again would be another call.
    /// So stated ones are asked for too, after the picks, which they then cannot sway.
    pub(crate) fn schema(&self) -> Value {
        self.schema_with(Question::pick)
    }

    /// The schema to put in words. The prompt has listed the labels, and a long list is not worth its tokens again.
    pub(crate) fn shown_schema(&self) -> Value {
        self.schema_with(
            |question| if question.is_long() { value!({ "type": "string" }) } else { question.pick() },
        )
    }

    fn schema_with(&self, label: impl Fn(&Question) -> Value) -> Value {
        let picks = self.all.iter().map(|question| (question.name.clone(), label(question)));
        let stated = self.all.iter().filter(|_| !self.label_suffices).map(|question| {
            let numbers = match question.is_long() {
                true => stated::schema_of_likeliest(label(question)),
                false => stated::schema_of_all(&question.labels()),
            };
            (question.stated_name(), numbers)
        });
        record(picks.chain(stated).collect())
    }

    pub(crate) fn decide(
        &self,
        reply: &str,
        is_enforced: bool,
        tokens: &[Token],
    ) -> Result<(Value, Option<Source>), Refusal> {
        let mut picks = answer::structured(reply, &self.schema(), is_enforced);
        if let [only] = &self.all[..]
            && !picks.as_ref().is_ok_and(|picks| picks.as_map().is_some())
            && let Ok(label) = answer::structured(reply, &only.pick(), false)
        {
            picks = Ok(Map::new().with(only.name.clone(), label).into());
        }
        let (picks, mut answers, mut sources, mut least_direct) = (picks?, Map::new(), Map::new(), None);
        for question in &self.all {
            let (answer, source) = question.weigh(&picks, tokens)?;
            if source.is_none() && !self.label_suffices {
                let name = question.stated_name();
                let which = if question.is_long() { "any" } else { "each" };
                let reason = format!(
                    "the program reads a probability, but the server gave none for its tokens, and `value.{name}` \
                     does not state one for {which} label"
                );
                return Err(Refusal::new("gave no probabilities, and the program reads one", reason));
            }
            let word = source
                .map_or(UNMEASURED, |source| if source == Source::Tokens { "tokens" } else { "stated" });
            (answers, sources) =
                (answers.with(question.name.clone(), answer), sources.with(question.name.clone(), word));
            least_direct = least_direct.max(source);
        }
        Ok((
            Map::new().with("answers", answers).with(SOURCES, sources).into(),
            least_direct.filter(|_| !self.label_suffices),
        ))
    }
}

fn record(fields: Vec<(Text, Value)>) -> Value {
    let required: Value = fields.iter().map(|(name, _)| name).collect();
    value!({ "type": "object", "required": required, "properties": Map::from(fields) })
}

/// Weights that add up to 1, or nothing if too little lies on the labels. What lies on none is shared equally, since
/// scaling up would turn a doubt into certainty.
fn completed(weights: Vec<f64>) -> Option<Vec<f64>> {
    let total: f64 = weights.iter().sum();
    let share = (1.0 - total).max(0.0) / weights.len() as f64;
    (total >= LEAST_MASS && total.is_finite())
        .then(|| weights.iter().map(|weight| weight / total.max(1.0) + share).collect())
}

impl Question {
    fn read(name: &Text, question: &Value) -> Question {
        let criteria = question.get("criteria").unwrap_or(&Value::Null);
        let text = |of: &Value, name: &str| of.get(name).and_then(Value::as_text).cloned();
        let (form, options) = match question.get("type").and_then(Value::as_str) {
            Some("choice") => {
                let members = criteria.as_map().into_iter().flat_map(Map::iter);
                (
                    Form::Choice,
                    members.map(|(label, meaning)| (label.clone(), meaning.as_text().cloned())).collect(),
                )
            }
            Some("score") => {
                let levels = criteria.as_list().into_iter().flatten().filter_map(Value::as_text);
                (Form::Score, levels.map(|level| (level.clone(), None)).collect())
            }
            _ => (
                Form::Noul,
                vec![("yes".into(), text(criteria, "true")), ("no".into(), text(criteria, "false"))],
            ),
        };
        Question {
            name: name.clone(),
            instructions: text(question, "instructions").unwrap_or_default(),
            form,
            options,
        }
    }

    fn labels(&self) -> Vec<&str> {
        let mut labels = Vec::new();
        for (label, _) in &self.options {
            if !labels.contains(&label.as_str()) {
                labels.push(label.as_str());
            }
        }
        labels
    }

    fn is_long(&self) -> bool {
        self.options.len() > FEW_LABELS
    }

    fn pick(&self) -> Value {
        value!({ "type": "string", "enum": self.labels() })
    }

    /// A question's name has no `_`, so this is not that of another.
    fn stated_name(&self) -> Text {
        format!("{}_probabilities", self.name).into()
    }

    fn weigh(&self, picks: &Value, tokens: &[Token]) -> Result<(Value, Option<Source>), Refusal> {
        let (name, labels) = (&self.name, self.labels());
        let pick = picks.get(name);
        let word = match pick.and_then(Value::as_bool).filter(|_| self.form == Form::Noul) {
            Some(holds) => Some(if holds { "yes" } else { "no" }),
            None => pick.and_then(Value::as_str),
        };
        let Some(picked) = labels.iter().position(|label| word == Some(label)) else {
            let found = pick.map_or("missing".into(), Value::canonical);
            let wanted = if self.is_long() {
                form::brief(&self.pick())
            } else {
                format!("one of {}", Value::from(labels))
            };
            let reason = format!("`value.{name}` must be {wanted}, and is {found}");
            return Err(Refusal::new("did not answer each question with one of its labels", reason));
        };
        if let Some(weights) = tokens::weigh(tokens, name, &labels, picked).and_then(completed) {
            // The label that was written is one draw from these, and may be an unlikely one.
            let likeliest = (0..labels.len())
                .fold(picked, |best, at| if weights[at] > weights[best] { at } else { best });
            return Ok((self.answer(&labels, likeliest, &weights), Some(Source::Tokens)));
        }
        Ok(match self.stated(picks, &labels) {
            Some(weights) => (self.answer(&labels, picked, &weights), Some(Source::Stated)),
            None => (self.answer(&labels, picked, &vec![0.0; labels.len()]), None),
        })
    }

    fn stated(&self, picks: &Value, labels: &[&str]) -> Option<Vec<f64>> {
        let weights = stated::weights(picks.get(&self.stated_name())?, labels)?;
        // The likeliest few of many labels may well have less than half.
        if self.is_long() {
            weights.iter().any(|weight| *weight > 0.0).then_some(weights)
        } else {
            completed(weights)
        }
    }

    fn answer(&self, labels: &[&str], picked: usize, weights: &[f64]) -> Value {
        let weighed = || labels.iter().copied().zip(weights.iter().copied());
        let probabilities: Map = weighed().map(|(label, weight)| (label, rounded(weight))).collect();
        let confidence = rounded(weights[picked]);
        match self.form {
            Form::Noul => value!({ "noul": rounded(weights[0]) }),
            Form::Choice => {
                value!({ "choice": labels[picked], "confidence": confidence, "probabilities": probabilities })
            }
            Form::Score => {
                let level =
                    |label| self.options.iter().take_while(|(other, _)| other != label).count() as f64 + 1.0;
                // The stated weights of a long scale may add up to less than 1, which must not lower the mean.
                let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
                let score = rounded(weighed().map(|(label, weight)| level(label) * weight / total).sum());
                value!({ "score": score, "confidence": confidence, "probabilities": probabilities })
            }
        }
    }
}

/// Further digits are noise, and each costs the run a unit of work.
fn rounded(number: f64) -> f64 {
    (number * 1e6).round() / 1e6
}
