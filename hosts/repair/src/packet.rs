//! The facts that the tools report, and the packet that the program makes of them. `program/` says what each field holds.
#![expect(missing_docs, reason = "the program's records describe the fields")]

use algal::Digest;
use serde::{Deserialize, Serialize};

/// The verdict. A changed program may leave out all but `action`.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Packet {
    pub action: String,
    pub reasons: Vec<Reason>,
    pub already_passing: bool,
    pub baseline: Vec<Check>,
    pub checks: Vec<Check>,
    pub launches: u32,
    pub agent: Option<Launch>,
    pub patch: Option<Patch>,
}

/// Why a patch is rejected.
#[derive(Debug, Deserialize)]
pub struct Reason {
    pub message: String,
}

/// One run of one check.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Check {
    pub command: Vec<String>,
    pub ending: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    pub output: String,
    pub before: String,
    pub after: String,
    pub changed: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub head: Option<String>,
    /// The program's word, and no tool's.
    #[serde(skip_serializing)]
    pub passed: bool,
}

/// How the agent ended.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Launch {
    pub ending: String,
    pub output: String,
}

/// What the agent changed.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Patch {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<Digest>,
    pub bytes: usize,
    pub file_count: usize,
    pub files: Vec<String>,
    pub protected: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub head: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

impl Packet {
    /// Whether the patch is for a person to review.
    pub fn is_for_review(&self) -> bool {
        self.action == "review"
    }
}
