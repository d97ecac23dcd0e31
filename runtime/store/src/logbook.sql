-- What each batch has finished. A store gets these tables with its first batch.
-- Of the notes under one key, the last holds.
CREATE TABLE IF NOT EXISTS logbooks (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, heading TEXT);
CREATE TABLE IF NOT EXISTS logbook_notes (
  logbook INTEGER,
  ordinal INTEGER,
  key TEXT NOT NULL,
  body TEXT NOT NULL,
  PRIMARY KEY (logbook, ordinal)
) WITHOUT ROWID;
