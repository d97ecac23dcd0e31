//! Putting `decide` to a chat model: it picks one label for each question, and the numbers come from its tokens.

use algal_contract::{Map, Text, Value, value};

use super::failure::Failure;
use super::logprobs::{self, Token};

pub(super) struct Questions(Vec<Question>);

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

pub(super) struct Decision {
    pub(super) response: Value,
    /// False if a question had no token probabilities, so that its pick got all the weight.
    pub(super) is_measured: bool,
}

impl Questions {
    pub(super) fn read(questions: &Value) -> Questions {
        let questions = questions.as_map().into_iter().flat_map(Map::iter);
        Questions(questions.map(|(name, question)| Question::read(name, question)).collect())
    }

    pub(super) fn prompt(&self, preamble: &str) -> String {
        let mut prompt = format!(
            "{preamble}\nAnswer each question about the context with exactly one of its labels. \
             The answer is an object from each question's name to its label."
        );
        for Question { name, instructions, options, .. } in &self.0 {
            prompt += &format!("\n\nQuestion {}: {instructions}\nLabels:", Value::from(name));
            for (label, meaning) in options {
                let meaning = meaning.as_ref().map(|meaning| format!(": {meaning}")).unwrap_or_default();
                prompt += &format!("\n- {}{meaning}", Value::from(label));
            }
        }
        prompt.trim_start().to_owned()
    }

    pub(super) fn schema(&self) -> Value {
        let pick = |question: &Question| {
            (question.name.clone(), value!({ "type": "string", "enum": question.labels() }))
        };
        let required: Value = self.0.iter().map(|question| &question.name).collect();
        value!({ "type": "object", "required": required, "properties": self.0.iter().map(pick).collect::<Map>() })
    }

    pub(super) fn decide(&self, picks: &Value, tokens: &[Token]) -> Result<Decision, Failure> {
        let (mut answers, mut is_measured) = (Vec::new(), true);
        for question in &self.0 {
            let (name, labels) = (&question.name, question.labels());
            let pick = picks.get(name).and_then(Value::as_str);
            let Some(picked) = labels.iter().position(|label| Some(*label) == pick) else {
                let reason = format!(
                    "question \"{name}\" needs one of {}, but the model wrote {picks}",
                    Value::from(labels)
                );
                return Err(Failure::malformed(
                    "did not answer each question with one of its labels",
                    reason,
                ));
            };
            let weights = logprobs::weigh(tokens, name, &labels, picked).unwrap_or_else(|| {
                is_measured = false;
                (0..labels.len()).map(|index| f64::from(index == picked)).collect()
            });
            answers.push((name.clone(), question.answer(&labels, picked, &weights)));
        }
        Ok(Decision { response: value!({ "answers": Map::from(answers) }), is_measured })
    }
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
                let score = rounded(weighed().map(|(label, weight)| level(label) * weight).sum());
                value!({ "score": score, "confidence": confidence, "probabilities": probabilities })
            }
        }
    }
}

/// Further digits are noise, and each costs the run a unit of work.
fn rounded(number: f64) -> f64 {
    (number * 1e6).round() / 1e6
}
