//! What a reply to a task comes to: an answer, a call, or neither.

use algal_contract::{Value, value};

use crate::answer::{self, Refusal};
use crate::decide::{Source, Token};
use crate::dialogue::NO_TOOL;
use crate::task::Task;

/// What a reply comes to.
#[derive(Debug)]
pub struct Answer {
    /// For the receipt. The runtime still checks it.
    pub value: Value,
    /// For a decision whose numbers are read, the least direct of the places that they came from.
    pub source: Option<Source>,
}

impl Task {
    /// The answer in what the model wrote. `tokens` are those of `text`, if the server gives their probabilities.
    pub fn read(&self, text: &str, tokens: &[Token]) -> Result<Answer, Refusal> {
        let plain = |value| Answer { value, source: None };
        if let Some(call) = self.may_call_tools.then(|| answer::tool_call(text)).flatten() {
            return Ok(plain(call));
        }
        if self.tools.0.is_empty() && !self.is_turn {
            return self.read_answer(text, tokens);
        }
        // Among prose it is a call only if the model was told to write one.
        let is_asked_for = self.has_tools_in_words && self.is_turn;
        let call = if is_asked_for { answer::tool_call(text) } else { answer::bare_tool_call(text) };
        let parts = call.as_ref().and_then(|call| call.get("tool")?.as_str().zip(call.get("inputs")));
        if let Some((name, inputs)) = parts {
            return self.read_call(name, inputs);
        }
        match self.read_answer(text, tokens) {
            answer if !self.is_turn => answer,
            Ok(_) if self.is_text() && answer::starts_as_call(text) => Ok(self.unusable(text)),
            answer => Ok(answer.unwrap_or_else(|_| self.unusable(text))),
        }
    }

    /// The response for a call of a tool. `arguments` are an object, or the text of one.
    pub fn read_call(&self, name: &str, arguments: &Value) -> Result<Answer, Refusal> {
        if self.is_turn {
            return Ok(Answer { value: self.tools.call(name, arguments), source: None });
        }
        let reason = format!("the model called the tool `{name}` on its last turn, when it had to answer");
        Err(Refusal::new("called a tool when it had to answer", reason))
    }

    /// The response for a [turn](Self::is_turn) whose reply is no call and no whole answer. The program sends it back.
    pub fn unusable(&self, text: &str) -> Answer {
        let is_refused = self.misfit(&text.into()).is_some() && self.unreadable(text).is_some();
        let value = if is_refused { text.into() } else { value!({ "tool": NO_TOOL, "inputs": text }) };
        Answer { value, source: None }
    }

    /// The response for a turn whose reply must be passed over. The next turn does not show it.
    pub fn lost_turn() -> Value {
        value!({ "tool": NO_TOOL, "inputs": {} })
    }

    /// Why a reply holds no answer, if it holds none.
    pub(crate) fn unreadable(&self, text: &str) -> Option<String> {
        self.read_answer(text, &[]).err().map(|refusal| refusal.reason)
    }

    fn read_answer(&self, text: &str, tokens: &[Token]) -> Result<Answer, Refusal> {
        let plain = |value| Answer { value, source: None };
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
        let is_call = (self.may_call_tools || self.is_turn) && answer::is_tool_call(answer);
        answer::misfit(self.declared.as_ref().filter(|_| !self.is_decision() && !is_call)?, answer)
    }
}
