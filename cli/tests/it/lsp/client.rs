//! An editor, as far as a test needs one.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// Only ends a test that would otherwise hang.
const PATIENCE: Duration = Duration::from_secs(60);
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(super) struct Client {
    pub(super) sandbox: Sandbox,
    /// What the server offered.
    pub(super) capabilities: Value,
    /// Every message so far that was not an awaited reply.
    pub(super) heard: Vec<Value>,
    server: Child,
    inbox: Receiver<Value>,
    buffers: BTreeMap<String, (i64, String)>,
    last_id: i64,
}

impl Client {
    /// An editor with no optional capability: it counts in UTF-16 and watches no files.
    pub(super) fn start(files: &[(&str, &str)]) -> Client {
        Client::with(files, json!({}))
    }

    pub(super) fn with(files: &[(&str, &str)], capabilities: Value) -> Client {
        let mut client = Client::spawn(files);
        client.initialize("", capabilities);
        client
    }

    pub(super) fn spawn(files: &[(&str, &str)]) -> Client {
        let sandbox = Sandbox::new();
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        let mut command = sandbox.command("algalc lsp --stdio");
        command.env("XDG_CACHE_HOME", sandbox.path(".cache")).env("RUST_BACKTRACE", "0");
        let mut server =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (sender, inbox) = mpsc::channel();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        thread::spawn(move || while read(&mut output).is_some_and(|message| sender.send(message).is_ok()) {});
        Client {
            sandbox,
            capabilities: Value::Null,
            heard: Vec::new(),
            server,
            inbox,
            buffers: BTreeMap::new(),
            last_id: 0,
        }
    }

    pub(super) fn initialize(&mut self, folder: &str, capabilities: Value) {
        let params = json!({ "rootUri": self.uri(folder), "capabilities": capabilities });
        self.capabilities = self.request("initialize", params)["capabilities"].take();
        self.notify("initialized", json!({}));
    }

    /// Of a file in the sandbox. A name with a colon is a URI already.
    pub(super) fn uri(&self, name: &str) -> String {
        if name.contains(':') {
            return name.into();
        }
        format!("file://{}", utf8_percent_encode(self.sandbox.path(name).to_str().unwrap(), ESCAPED))
    }

    /// The reverse of [`Client::uri`].
    pub(super) fn name(&self, uri: &str) -> String {
        let Some(path) = uri.strip_prefix("file://") else { return uri.into() };
        let path = percent_decode_str(path).decode_utf8().unwrap();
        let root = self.sandbox.path("");
        let name = path.strip_prefix(root.to_str().unwrap()).map(str::to_owned);
        name.unwrap_or_else(|| path.replacen(&format!("{}/", root.canonicalize().unwrap().display()), "", 1))
    }

    pub(super) fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.server.stdin.as_mut().unwrap().write_all(bytes.as_ref()).unwrap();
    }

    pub(super) fn notify(&mut self, method: &str, params: Value) {
        self.write(notification(method, params));
    }

    /// A request that is not yet sent, and its id.
    pub(super) fn prepare(&mut self, method: &str, params: Value) -> (i64, String) {
        self.last_id += 1;
        (
            self.last_id,
            frame(
                &json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params })
                    .to_string(),
            ),
        )
    }

    #[track_caller]
    pub(super) fn request(&mut self, method: &str, params: Value) -> Value {
        let reply = self.exchange(method, params);
        reply.get("result").unwrap_or_else(|| panic!("{method}: {reply}")).clone()
    }

    /// The whole reply, which may be an error.
    #[track_caller]
    pub(super) fn exchange(&mut self, method: &str, params: Value) -> Value {
        let (id, message) = self.prepare(method, params);
        self.write(message);
        self.reply(id.into())
    }

    #[track_caller]
    pub(super) fn reply(&mut self, id: Value) -> Value {
        self.take(|message| message.get("id") == Some(&id) && message.get("method").is_none())
    }

    /// The first message that fits, whether it has come or is still to come.
    #[track_caller]
    pub(super) fn take(&mut self, fits: impl Fn(&Value) -> bool) -> Value {
        loop {
            match self.heard.iter().position(&fits) {
                Some(index) => return self.heard.remove(index),
                None => self.listen(),
            }
        }
    }

    /// Asks `textDocument/{feature}` at the `|` of `marked`, a piece of the file's text. `more` adds parameters.
    #[track_caller]
    pub(super) fn ask(&mut self, feature: &str, name: &str, marked: &str, more: Value) -> Value {
        let params = self.at(name, marked, more);
        self.request(&format!("textDocument/{feature}"), params)
    }

    #[track_caller]
    pub(super) fn at(&self, name: &str, marked: &str, mut more: Value) -> Value {
        more["textDocument"] = json!({ "uri": self.uri(name) });
        more["position"] = self.position(name, marked);
        more
    }

    #[track_caller]
    pub(super) fn position(&self, name: &str, marked: &str) -> Value {
        let text = self.text(name);
        let start = text.find(&marked.replace('|', "")).unwrap_or_else(|| panic!("no `{marked}` in {text}"));
        let before = &text[..start + marked.find('|').unwrap_or(0)];
        let column: usize =
            before.rsplit('\n').next().unwrap().chars().map(|character| self.width(character)).sum();
        json!({ "line": before.matches('\n').count(), "character": column })
    }

    pub(super) fn open(&mut self, name: &str) {
        self.open_with(name, &self.sandbox.read(name));
    }

    pub(super) fn open_with(&mut self, name: &str, text: &str) {
        self.buffers.insert(name.into(), (1, text.into()));
        let document = json!({ "uri": self.uri(name), "languageId": "algal", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub(super) fn close(&mut self, name: &str) {
        self.buffers.remove(name);
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    /// Types over the first `old` of a buffer.
    pub(super) fn replace(&mut self, name: &str, old: &str, new: &str) {
        let message = self.replacement(name, old, new);
        self.write(message);
    }

    /// The same, as a message that is not yet sent.
    pub(super) fn replacement(&mut self, name: &str, old: &str, new: &str) -> String {
        let range =
            json!({ "start": self.position(name, old), "end": self.position(name, &format!("{old}|")) });
        let text = self.text(name).replacen(old, new, 1);
        self.change(name, json!([{ "range": range, "text": new }]), &text)
    }

    /// A message with these changes, after which the buffer holds `text`.
    pub(super) fn change(&mut self, name: &str, changes: Value, text: &str) -> String {
        let version = self.buffers[name].0 + 1;
        self.buffers.insert(name.into(), (version, text.into()));
        let document = json!({ "uri": self.uri(name), "version": version });
        notification("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }))
    }

    /// Waits until the diagnostics of a file's present version have these codes. One without a code counts as `-`.
    #[track_caller]
    pub(super) fn expect(&mut self, name: &str, codes: &[&str]) -> Vec<Value> {
        let version = json!(self.buffers.get(name).map(|(version, _)| version));
        loop {
            if let Some(latest) = self.published(name).last().filter(|latest| latest["version"] == version) {
                let found = latest["diagnostics"].as_array().unwrap();
                if found.iter().map(|one| one["code"].as_str().unwrap_or("-")).eq(codes.iter().copied()) {
                    return found.clone();
                }
            }
            self.listen();
        }
    }

    pub(super) fn published(&self, name: &str) -> impl Iterator<Item = &Value> {
        let published =
            self.heard.iter().filter(|message| message["method"] == "textDocument/publishDiagnostics");
        published
            .map(|message| &message["params"])
            .filter(move |params| self.name(params["uri"].as_str().unwrap()) == name)
    }

    pub(super) fn text(&self, name: &str) -> String {
        self.buffers.get(name).map_or_else(|| self.sandbox.read(name), |(_, text)| text.clone())
    }

    pub(super) fn slice(&self, name: &str, range: &Value) -> String {
        let text = self.text(name);
        text[self.offset(&text, &range["start"])..self.offset(&text, &range["end"])].into()
    }

    /// A location as `file:line text`, with lines from 1.
    pub(super) fn show(&self, location: &Value) -> String {
        let (name, range) = (self.name(location["uri"].as_str().unwrap()), &location["range"]);
        format!("{name}:{} {}", range["start"]["line"].as_u64().unwrap() + 1, self.slice(&name, range))
    }

    /// A file's text with these edits made.
    pub(super) fn applied(&self, name: &str, edits: &Value) -> String {
        let old = self.text(name);
        let span = |edit: &Value| {
            self.offset(&old, &edit["range"]["start"])..self.offset(&old, &edit["range"]["end"])
        };
        let mut edits: Vec<&Value> = edits.as_array().unwrap().iter().collect();
        edits.sort_by_key(|edit| span(edit).start);
        let mut text = old.clone();
        edits.iter().rev().for_each(|edit| text.replace_range(span(edit), edit["newText"].as_str().unwrap()));
        text
    }

    /// Each file that a workspace edit changes, and its new text.
    pub(super) fn changed(&self, edit: &Value) -> BTreeMap<String, String> {
        let files = edit["changes"].as_object().unwrap_or_else(|| panic!("no changes in {edit}")).iter();
        files.map(|(uri, edits)| (self.name(uri), self.applied(&self.name(uri), edits))).collect()
    }

    pub(super) fn close_input(&mut self) {
        self.server.stdin = None;
    }

    /// Waits for the process to end by itself.
    pub(super) fn status(&mut self) -> Option<i32> {
        loop {
            match self.inbox.recv_timeout(PATIENCE) {
                Ok(message) => self.heard.push(message),
                Err(mpsc::RecvTimeoutError::Timeout) => panic!("the server is still running"),
                Err(mpsc::RecvTimeoutError::Disconnected) => return self.server.wait().unwrap().code(),
            }
        }
    }

    #[track_caller]
    fn listen(&mut self) {
        match self.inbox.recv_timeout(PATIENCE) {
            Ok(message) => self.heard.push(message),
            Err(error) => panic!("{error}, after {}", json!(self.heard)),
        }
    }

    fn width(&self, character: char) -> usize {
        if self.capabilities["positionEncoding"] == "utf-8" {
            character.len_utf8()
        } else {
            character.len_utf16()
        }
    }

    fn offset(&self, text: &str, position: &Value) -> usize {
        let [line, column] = ["line", "character"].map(|part| position[part].as_u64().unwrap() as usize);
        let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
        let mut units = 0;
        let before = text[start..].chars().take_while(|character| {
            units += self.width(*character);
            units <= column
        });
        start + before.map(char::len_utf8).sum::<usize>()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

pub(super) fn notification(method: &str, params: Value) -> String {
    frame(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string())
}

pub(super) fn frame(body: &str) -> String {
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

/// One member of each item of a list.
pub(super) fn each(list: &Value, member: &str) -> Vec<String> {
    let items = list.as_array().unwrap_or_else(|| panic!("not a list: {list}")).iter();
    items.map(|item| item.pointer(member).and_then(Value::as_str).unwrap_or_default().to_owned()).collect()
}

fn read(output: &mut BufReader<ChildStdout>) -> Option<Value> {
    let mut header = String::new();
    output.read_line(&mut header).ok()?;
    let mut body = vec![0; header.strip_prefix("Content-Length: ")?.trim().parse().ok()?];
    output.read_line(&mut header).ok()?;
    output.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}
