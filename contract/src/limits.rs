//! The limits of `algal.organism.v1`. All are inclusive, and text is measured in UTF-16 code units.

use std::ops::RangeInclusive;

/// Canonical bytes of a manifest, both as given and once normalised.
pub const MANIFEST_BYTES: usize = 1_048_576;
/// How deep a value may lie in a manifest, which is itself at depth 0.
pub(crate) const JSON_DEPTH: u16 = 64;
/// Cells in a manifest.
pub const CELLS: usize = 64;
/// Edges in a manifest.
pub const EDGES: usize = 256;
/// Entries in a port map, one side of an interface, a `carry` or a view's slice of a cell.
pub const PORTS: usize = 32;
/// Labels in one list.
pub const LABELS: usize = 32;
/// In schema version 100: the values of an `enum` besides null, the variants of a union, and the criteria in one
/// question.
pub const EXTENDED_LABELS: usize = 256;
/// Tools on one cell.
pub const TOOLS: usize = 16;
/// Cells in one view.
pub(crate) const VIEW_CELLS: usize = 16;
/// Questions on one cell.
pub(crate) const QUESTIONS: usize = 64;
/// Criteria in one question.
pub const CRITERIA: usize = 32;
/// Canonical bytes of the value on a port.
pub const VALUE_BYTES: usize = 262_144;

/// Length of an id, a key, a label, or the name of a function, tool, provider, model or preset.
pub const ID_UNITS: usize = 64;
/// Length of a manifest's name.
pub(crate) const NAME_UNITS: usize = 120;
/// Length of a note.
pub(crate) const NOTE_UNITS: usize = 2_000;
/// Length of a prompt.
pub const PROMPT_UNITS: usize = 8_192;
/// Length of the name of a question or criterion.
pub(crate) const QUESTION_NAME_UNITS: usize = 100;
/// Length of a question's instructions.
pub const INSTRUCTIONS_UNITS: usize = 4_096;
/// Length of a criterion's text.
pub const CRITERION_UNITS: usize = 512;

/// The budget `maxSteps`.
pub const MAX_STEPS: RangeInclusive<u64> = 1..=1_024;
/// The budget `maxAgentCalls`.
pub const MAX_AGENT_CALLS: RangeInclusive<u64> = 0..=64;
/// The budget `maxWork`.
pub const MAX_WORK: RangeInclusive<u64> = 1..=100_000_000;
/// The budgets `maxContextBytes`, `maxOutputBytes` and `maxLogBytes`.
pub const MAX_BYTES: RangeInclusive<usize> = 1..=262_144;
/// The budget `maxDepth`.
pub const MAX_DEPTH: RangeInclusive<usize> = 0..=8;
/// A cell's `maxTurns`.
pub const MAX_TURNS: RangeInclusive<usize> = 1..=16;
/// A cell's `maxEffectMs`.
pub(crate) const MAX_EFFECT_MS: RangeInclusive<u64> = 1..=600_000;
/// A `repeat` cell's `maxRounds`.
pub const MAX_ROUNDS: RangeInclusive<usize> = 1..=16;
/// An `each` cell's `maxItems`.
pub const MAX_ITEMS: RangeInclusive<usize> = 1..=64;
/// `retry.attempts`.
pub const ATTEMPTS: RangeInclusive<usize> = 2..=8;
/// `compact.keepRecent`.
pub(crate) const KEEP_RECENT: RangeInclusive<usize> = 0..=8;
/// A `recall` cell's `k`.
pub(crate) const RECALL_K: RangeInclusive<usize> = 1..=32;
/// The `cost` of a tool.
pub const TOOL_COST: RangeInclusive<u64> = 0..=1_000_000;

/// How deep one admission may embed manifests. The root is at depth 0.
pub(crate) const EXPANDED_DEPTH: usize = 64;
/// Manifests in one admission, counting a child at every use.
pub const EXPANDED_MANIFESTS: usize = 1_024;
/// Cells in one admission, counting a child at every use.
pub const EXPANDED_CELLS: usize = 4_096;
/// Edges in one admission, counting a child at every use.
pub const EXPANDED_EDGES: usize = 16_384;
/// Bytes of normal forms in one admission, counting a child at every use.
pub(crate) const EXPANDED_BYTES: usize = 67_108_864;
