//! What an agent asks leave to do, and the answer that it gets.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::Duration;

use agent_client_protocol::v1::schema::{
    Content, ContentBlock, Diff, PermissionOption, PermissionOptionKind, RequestPermissionOutcome,
    RequestPermissionResponse, SelectedPermissionOutcome, ToolCall, ToolCallContent, ToolCallUpdate,
    ToolKind,
};
use similar::TextDiff;

use crate::Secrets;

/// More tool calls than an agent has under way at once.
const REMEMBERED_CALLS: usize = 64;
/// After this a diff is only longer than it need be.
const DIFF_TIME: Duration = Duration::from_secs(1);

/// A tool call for which an agent asks leave. All of it is the agent's own account, and may hold control characters.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Permission {
    /// What the agent calls it.
    pub title: String,
    /// `read`, `edit`, `delete`, `move`, `search`, `execute`, `think`, `fetch`, `switch_mode` or `other`.
    pub kind: &'static str,
    /// The files that it names, as it spelled them.
    pub paths: Vec<PathBuf>,
    /// The tool's input as JSON, such as the command to run, if the agent gives it.
    pub input: Option<String>,
    /// The lines of its diffs and of its explanation.
    pub details: Vec<String>,
    /// False if the agent offers only leave that lasts. That is never given, so the wish is refused.
    pub can_be_allowed: bool,
}

/// The latest tool calls. A request for permission need only give the id of one that was announced before.
#[derive(Default)]
pub(super) struct Calls(VecDeque<ToolCall>);

impl Calls {
    pub(super) fn note(&mut self, ToolCallUpdate { tool_call_id, fields, .. }: ToolCallUpdate) -> &ToolCall {
        let known = self.0.iter().position(|call| call.tool_call_id == tool_call_id);
        let mut call =
            known.and_then(|at| self.0.remove(at)).unwrap_or_else(|| ToolCall::new(tool_call_id, ""));
        call.update(fields);
        self.0.truncate(REMEMBERED_CALLS);
        self.0.push_front(call);
        &self.0[0]
    }
}

impl Permission {
    /// All of it, for a person who must decide: a line for what it is, for each path and for the input, and
    /// then the details.
    pub fn account(&self) -> Vec<String> {
        let paths = self.paths.iter().map(|path| format!("path: {}", path.display()));
        let input = self.input.iter().map(|input| format!("input: {input}"));
        [format!("{}: {}", self.kind, self.title)]
            .into_iter()
            .chain(paths)
            .chain(input)
            .chain(self.details.clone())
            .collect()
    }

    pub(super) fn of(call: &ToolCall, options: &[PermissionOption], secrets: &Secrets) -> Permission {
        let changed = call.content.iter().filter_map(|content| match content {
            ToolCallContent::Diff(diff) => Some(&diff.path),
            _ => None,
        });
        // Locations are optional, and the usual tools have an input such as `file_path`.
        let members = call.raw_input.iter().filter_map(|input| input.as_object()).flatten();
        let given =
            members.filter(|(key, _)| key.to_lowercase().ends_with("path")).filter_map(|(_, it)| it.as_str());
        let named = call.locations.iter().map(|location| &location.path).chain(changed);
        let named = named.map(PathBuf::as_path).chain(given.map(Path::new));
        let mut paths: Vec<PathBuf> =
            named.map(|path| secrets.redact(&path.to_string_lossy()).into()).collect();
        paths.sort();
        paths.dedup();
        let kind = match call.kind {
            ToolKind::Read => "read",
            ToolKind::Edit => "edit",
            ToolKind::Delete => "delete",
            ToolKind::Move => "move",
            ToolKind::Search => "search",
            ToolKind::Execute => "execute",
            ToolKind::Think => "think",
            ToolKind::Fetch => "fetch",
            ToolKind::SwitchMode => "switch_mode",
            _ => "other",
        };
        let input = call.raw_input.as_ref().map(|input| secrets.redact(&input.to_string()));
        let details = secrets.redact(&call.content.iter().filter_map(detail).collect::<Vec<_>>().join("\n"));
        let details = details.lines().map(String::from).collect();
        let can_be_allowed = options.iter().any(|option| option.kind == PermissionOptionKind::AllowOnce);
        Permission { title: secrets.redact(&call.title), kind, paths, input, details, can_be_allowed }
    }
}

fn detail(content: &ToolCallContent) -> Option<String> {
    match content {
        ToolCallContent::Diff(Diff { old_text, new_text, .. }) => {
            let old = old_text.as_deref().unwrap_or_default();
            Some(
                TextDiff::configure()
                    .timeout(DIFF_TIME)
                    .diff_lines(old, new_text.as_str())
                    .unified_diff()
                    .to_string(),
            )
        }
        ToolCallContent::Content(Content { content: ContentBlock::Text(words), .. }) => {
            Some(words.text.clone())
        }
        _ => None,
    }
}

/// An option that lasts is never chosen, since the agent may keep it for other sessions.
pub(super) fn answer(options: &[PermissionOption], is_allowed: bool) -> RequestPermissionResponse {
    let offered = |kind| options.iter().find(|option| option.kind == kind);
    let chosen = offered(PermissionOptionKind::AllowOnce)
        .filter(|_| is_allowed)
        .or_else(|| offered(PermissionOptionKind::RejectOnce));
    RequestPermissionResponse::new(chosen.map_or(RequestPermissionOutcome::Cancelled, |option| {
        RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option.option_id.clone()))
    }))
}
