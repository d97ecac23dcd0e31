-- algal.store.v2. A digest is `sha256:` and hex, a body is JSON, and a time is milliseconds since 1970.

-- An object that is not pinned stays only while a process holds it. On the shelf `images`, a body is a blob.
CREATE TABLE objects (
  id INTEGER PRIMARY KEY,
  shelf TEXT NOT NULL,
  digest TEXT NOT NULL,
  is_pinned INTEGER NOT NULL,
  body TEXT NOT NULL,
  UNIQUE (shelf, digest)
);
CREATE TABLE holds (object INTEGER, process TEXT, PRIMARY KEY (object, process)) WITHOUT ROWID;
CREATE TABLE slots (name TEXT PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE cached_answers (key TEXT PRIMARY KEY, body TEXT NOT NULL);

-- A name enters every idempotency key, so it stays here after its process has gone.
CREATE TABLE names (name TEXT PRIMARY KEY, is_pruned INTEGER NOT NULL DEFAULT 0) WITHOUT ROWID;

-- `runtime/process/src/standing.rs` describes the columns. `version` counts commits.
CREATE TABLE processes (
  name TEXT PRIMARY KEY,
  head TEXT NOT NULL,
  status TEXT NOT NULL,
  since INTEGER NOT NULL,
  notes TEXT,
  is_abandoned INTEGER NOT NULL DEFAULT 0,
  is_unrecorded INTEGER NOT NULL DEFAULT 0,
  generations_left INTEGER,
  waits_for TEXT,
  reason TEXT,
  due_at INTEGER,
  tries INTEGER NOT NULL DEFAULT 0,
  version INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE INDEX due ON processes (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX put_off ON processes (due_at) WHERE tries > 0 AND due_at IS NOT NULL;
CREATE INDEX asking ON processes (name) WHERE waits_for = 'person';

-- The journal of each process's latest dispatch. `resumes` is the head that the dispatch began from.
CREATE TABLE journals (
  process TEXT PRIMARY KEY,
  header TEXT NOT NULL,
  resumes TEXT NOT NULL,
  is_capped INTEGER NOT NULL,
  recoveries INTEGER NOT NULL,
  entries INTEGER NOT NULL,
  bytes INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE journal_entries (
  process TEXT,
  ordinal INTEGER,
  digest TEXT NOT NULL,
  body TEXT NOT NULL,
  PRIMARY KEY (process, ordinal)
) WITHOUT ROWID;
CREATE TABLE early_answers (process TEXT, key TEXT, body TEXT NOT NULL, PRIMARY KEY (process, key)) WITHOUT ROWID;
CREATE TABLE decisions (process TEXT, proposal TEXT, body TEXT NOT NULL, PRIMARY KEY (process, proposal)) WITHOUT ROWID;

-- Ids are never used twice, so that a reader keeps its place after a prune.
CREATE TABLE events (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  process TEXT NOT NULL,
  at INTEGER NOT NULL,
  kind TEXT NOT NULL,
  body TEXT NOT NULL
);
CREATE INDEX events_of ON events (process);

-- A mailbox is stirred while it may have both a message and a process that waits for one.
CREATE TABLE mailboxes (
  name TEXT PRIMARY KEY,
  body TEXT NOT NULL,
  is_stirred INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE INDEX stirred ON mailboxes (name) WHERE is_stirred;
CREATE TABLE handles (handle TEXT PRIMARY KEY, mailbox TEXT NOT NULL, is_revoked INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE waiters (handle TEXT, process TEXT, PRIMARY KEY (handle, process)) WITHOUT ROWID;
CREATE INDEX waits_of ON waiters (process);

-- A message that has been received loses its body, and keeps its key.
CREATE TABLE messages (
  arrival INTEGER PRIMARY KEY,
  mailbox TEXT NOT NULL,
  key TEXT NOT NULL,
  id TEXT NOT NULL,
  body TEXT,
  UNIQUE (mailbox, key)
);
CREATE INDEX unread ON messages (mailbox, arrival) WHERE body IS NOT NULL;
