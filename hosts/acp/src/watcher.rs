//! Following one run: its text and its tool calls go to the editor, and the calls to the transcript too.

use std::sync::{Arc, Mutex};

use algal::contract::receipt::Effect;
use algal::{Activity, Cancel, Error, Event, Program, Text, ToolCall, Value};

use crate::editor::Editor;
use crate::locked;
use crate::streaming::Stream;
use crate::transcript::{Call, Entry, Fate, Transcript, clipped};

pub(crate) struct Watcher {
    pub(crate) stream: Stream,
    /// Why the store did not take a call.
    pub(crate) fault: Option<Error>,
    editor: Editor,
    transcript: Arc<Mutex<Transcript>>,
    cancel: Cancel,
    /// The call that is under way, by its path. Tools are called one at a time.
    open: Option<(Text, Call)>,
}

impl Watcher {
    pub(crate) fn new(
        editor: &Editor,
        transcript: Arc<Mutex<Transcript>>,
        program: &Program,
        cancel: Cancel,
    ) -> Watcher {
        let stream = Stream::new(editor.clone(), program.manifest());
        Watcher { stream, fault: None, editor: editor.clone(), transcript, cancel, open: None }
    }

    pub(crate) fn hear(&mut self, event: Event) {
        match event {
            Event::Call(Activity::Text { path, text }) => self.stream.add(path, text),
            Event::Call(Activity::Calling { call }) => self.begin(call),
            Event::Call(Activity::Finished { path, effect }) => self.end(path, effect),
            _ => {}
        }
    }

    /// The run waits for this, so a write is on record before it is sent.
    fn begin(&mut self, ToolCall { tool, inputs, is_write, path, .. }: &ToolCall) {
        let call = Call {
            id: self.editor.next_call_id(),
            tool: tool.to_string(),
            is_write: *is_write,
            inputs: clipped(Value::from(inputs.clone()).canonical()),
            fate: Fate::Unknown,
            result: String::new(),
        };
        if call.is_write {
            self.record(call.clone());
        }
        self.editor.begin_call(&call);
        self.open = Some((path.clone(), call));
    }

    fn end(&mut self, path: &str, effect: &Effect) {
        self.stream.end(path);
        let Some((_, call)) = self.open.take_if(|(open, _)| open == path) else { return };
        let (fate, result) = match &effect.result {
            Ok(answer) => (Fate::Done, answer.canonical()),
            Err(error) if effect.is_uncertain_write() => (Fate::Unknown, error.message.clone()),
            Err(error) => (Fate::Failed, error.message.clone()),
        };
        let call = Call { fate, result: clipped(result), ..call };
        self.record(call.clone());
        self.editor.end_call(&call);
    }

    /// A run whose calls cannot be kept makes no more.
    fn record(&mut self, call: Call) {
        if let Err(error) = locked(&self.transcript).add(Entry::Called(call)) {
            self.fault.get_or_insert(error);
            self.cancel.cancel();
        }
    }
}
