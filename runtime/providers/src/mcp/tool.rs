//! Calling a server's tool, and what the receipt says of each way that can end.

use std::sync::Arc;
use std::time::Duration;

use algal_contract::{Digest, ErrorCode, Reason, Value};
use algal_runtime::{Cancel, Reply, Tool, ToolCall};
use rmcp::model::{CallToolRequestParams, CallToolResult};

use super::binding::Binding;
use super::connection::{Connection, Mishap};
use super::content::Content;
use super::images;
use crate::children::time_limit;

/// A tool of an [`McpServer`](super::McpServer), which it keeps running.
pub struct McpTool {
    pub(super) server: Arc<Connection>,
    pub(super) remote_name: String,
    pub(super) binding: Binding,
    pub(super) identity: Digest,
}

impl Tool for McpTool {
    fn call(&self, call: &ToolCall) -> Reply {
        let (server, name) = (&*self.server, &self.server.name);
        if server.was_ended() {
            return failure(call, "the MCP server is no longer running")
                .without_retry()
                .not_taken(Duration::ZERO);
        }
        let Ok(mut arguments) = self.binding.arguments(&call.inputs) else {
            return failure(call, "the inputs nest too deeply for MCP");
        };
        if let Err(lack) = self.binding.embed_images(&mut arguments, call) {
            return Reply::from(Err(lack)).without_retry();
        }
        let request = CallToolRequestParams::new(self.remote_name.clone()).with_arguments(arguments);
        let limit = time_limit(server.timeout, call.timeout);
        // A write is left to end.
        let cancel = if call.is_write { &Cancel::new() } else { &call.cancel };
        let abandon = |headline: String| {
            (server.notify)(&server.process.as_ref().map_or(headline.clone(), |it| it.abandon(&headline)));
        };
        match server.call(request, limit, cancel) {
            Ok(result) => self.reply(call, &result),
            Err(Mishap::Cancelled) => Reply::cancelled(),
            // Like a tool's own error, this one tells the caller what to change.
            Err(Mishap::Mistaken(reason)) => failure(call, &server.shown(&reason)),
            Err(Mishap::Refused(reason)) => {
                self.tell(call, &reason);
                failure(call, "the MCP server reported an error; diagnostics withheld")
            }
            Err(Mishap::Undelivered(reason)) => {
                self.tell(call, &reason);
                failure(call, "the MCP server did not take the call; diagnostics withheld")
                    .not_taken(Duration::ZERO)
            }
            Err(Mishap::Outage(reason)) if !call.is_write => {
                self.tell(call, &reason);
                Reply::from(Err(Reason::ServerOutOfService { tool: &call.tool }.into())).uncertain()
            }
            Err(Mishap::Unusable(reason) | Mishap::Outage(reason)) => {
                self.tell(call, &reason);
                failure(call, "unusable MCP reply; external completion uncertain").uncertain()
            }
            Err(Mishap::Closed) => {
                abandon(format!("MCP server {name} stopped during a call to {}", call.tool));
                failure(call, "the MCP server stopped; external completion uncertain").uncertain()
            }
            Err(Mishap::TimedOut) => {
                let fate = if server.process.is_some() { "was ended" } else { "had not answered" };
                abandon(format!("MCP server {name} {fate} after {} ms", limit.as_millis()));
                Reply::error(ErrorCode::BudgetExhausted, "command cancelled or timed out").uncertain()
            }
        }
    }

    fn identity(&self) -> Option<Digest> {
        Some(self.identity)
    }
}

impl McpTool {
    fn reply(&self, call: &ToolCall, result: &CallToolResult) -> Reply {
        let content = Content::of(result);
        if result.is_error == Some(true) {
            return failure(call, &self.server.shown(&content.complaint()));
        }
        // The server reported no error, so a write may well have been made.
        let unusable =
            |what: &str| if call.is_write { failure(call, what).uncertain() } else { failure(call, what) };
        let taken = match images::take(&self.binding.outputs.images, &content, call) {
            Ok(taken) => taken,
            Err(fault) => {
                self.tell(call, &fault.message);
                return unusable("an image in the MCP result could not be stored");
            }
        };
        let (outputs, omissions) = self.binding.outputs.fill(&content, taken);
        omissions.iter().for_each(|omission| self.tell(call, omission));
        unusable(match outputs.map(Value::from) {
            Some(outputs) if self.server.secrets.are_in(&outputs) => "the MCP result holds a credential",
            Some(outputs) => return Reply::answer(outputs),
            None => "the MCP result lacks the declared outputs",
        })
    }

    fn tell(&self, call: &ToolCall, words: &str) {
        (self.server.notify)(&format!("tool {}: {}", call.tool, self.server.shown(words)));
    }
}

fn failure(call: &ToolCall, what: &str) -> Reply {
    Reply::error(ErrorCode::ToolFailed, format!("{}: {what}", call.tool))
}
