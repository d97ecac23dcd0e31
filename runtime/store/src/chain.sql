-- Heads that move only from the one that a writer expects. A store gets these tables with its first application.
CREATE TABLE IF NOT EXISTS chains (name TEXT PRIMARY KEY, head TEXT NOT NULL, bytes INTEGER NOT NULL) WITHOUT ROWID;
-- What each operation key was used for, and the head that it led to.
CREATE TABLE IF NOT EXISTS chain_links (
  chain TEXT,
  key TEXT,
  input TEXT NOT NULL,
  head TEXT NOT NULL,
  PRIMARY KEY (chain, key)
) WITHOUT ROWID;
-- The processes whose results a chain has yet to read. They are never pruned.
CREATE TABLE IF NOT EXISTS chain_waits (chain TEXT, process TEXT, PRIMARY KEY (chain, process)) WITHOUT ROWID;
