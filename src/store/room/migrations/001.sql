-- The log. It is the only table that is ever shared; `body` is the record, and the rest is for finding it.
-- `origin`: 0 written here, 1 written here and never to be shown or sent, 2 received from a server.
-- `stored` is when it arrived; retention counts from the later of that and `ts`.
-- `server_seq` is its place in a server's log, or how far it is on its way there (see sync.rs).
-- `emptied` marks a footprint that says the work is undone or merged.
CREATE TABLE records (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, ts INTEGER NOT NULL,
    session TEXT NOT NULL, checkout TEXT, branch TEXT, path TEXT, counter INTEGER,
    origin INTEGER NOT NULL, stored INTEGER NOT NULL, server_seq INTEGER, emptied INTEGER NOT NULL DEFAULT 0,
    body TEXT NOT NULL
);
CREATE INDEX records_by_path ON records (path, origin, checkout) WHERE path IS NOT NULL;
CREATE INDEX received_work ON records (path, checkout, branch, counter, emptied, origin) WHERE origin = 2;
CREATE INDEX received_records ON records (seq) WHERE origin = 2;
CREATE INDEX outbox ON records (server_seq) WHERE server_seq IN (0, -1);
CREATE INDEX records_by_session ON records (session, ts);
CREATE INDEX records_by_time ON records (ts);
CREATE INDEX claims_by_expiry ON records (body ->> '$.claim.expires_ts') WHERE kind = 'claim';
CREATE INDEX claim_ends ON records (ts) WHERE kind IN ('release', 'settled', 'session_end');
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- What this machine knows besides. Files appear only as hashes.
CREATE TABLE past_edits (id TEXT PRIMARY KEY, ts INTEGER NOT NULL, origin INTEGER NOT NULL, developer TEXT NOT NULL, path TEXT NOT NULL, branch TEXT) WITHOUT ROWID;
CREATE TABLE marks (seq INTEGER PRIMARY KEY, state INTEGER NOT NULL, marks BLOB NOT NULL);
CREATE TABLE checkouts (id TEXT PRIMARY KEY, top BLOB NOT NULL, body TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE actors (key INTEGER PRIMARY KEY AUTOINCREMENT, session TEXT NOT NULL, agent TEXT NOT NULL, ts INTEGER NOT NULL, body TEXT NOT NULL, UNIQUE (session, agent));
CREATE TABLE commands (checkout TEXT NOT NULL, ts INTEGER NOT NULL, actor INTEGER NOT NULL, call TEXT NOT NULL, ended INTEGER, body TEXT NOT NULL, PRIMARY KEY (checkout, ts, actor, call)) WITHOUT ROWID;
CREATE INDEX open_commands ON commands (actor) WHERE ended IS NULL;
CREATE TABLE snapshots (checkout TEXT NOT NULL, path TEXT NOT NULL, ts INTEGER NOT NULL, state INTEGER NOT NULL, head TEXT, dirty INTEGER NOT NULL, print BLOB NOT NULL, UNIQUE (checkout, path));
CREATE TABLE views (actor INTEGER NOT NULL, checkout TEXT NOT NULL, path TEXT NOT NULL, ts INTEGER NOT NULL, seq INTEGER NOT NULL, head TEXT, print BLOB NOT NULL, UNIQUE (actor, checkout, path));
CREATE TABLE intents (path TEXT NOT NULL, checkout TEXT NOT NULL, actor INTEGER NOT NULL, ts INTEGER NOT NULL, body TEXT NOT NULL, version BLOB NOT NULL, marks BLOB NOT NULL);
CREATE TABLE told (actor INTEGER NOT NULL, checkout TEXT NOT NULL, path TEXT NOT NULL, holder TEXT NOT NULL, ts INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (actor, checkout, path, holder)) WITHOUT ROWID;
CREATE TABLE footprints (checkout TEXT NOT NULL, branch TEXT NOT NULL, path TEXT NOT NULL, ts INTEGER NOT NULL, digest INTEGER NOT NULL, PRIMARY KEY (checkout, branch, path)) WITHOUT ROWID;
CREATE TABLE branches (repo TEXT NOT NULL, name TEXT NOT NULL, tip TEXT NOT NULL, ts INTEGER NOT NULL, PRIMARY KEY (repo, name)) WITHOUT ROWID;
CREATE TABLE branch_files (repo TEXT NOT NULL, path TEXT NOT NULL, name TEXT NOT NULL, PRIMARY KEY (repo, path, name)) WITHOUT ROWID;
-- It has row ids because some memos are long: without them, a search reads every row that it passes.
CREATE TABLE memos (key TEXT PRIMARY KEY, ts INTEGER NOT NULL, body TEXT NOT NULL);
CREATE TABLE symbols (cue INTEGER NOT NULL, path TEXT NOT NULL, repo TEXT NOT NULL, ts INTEGER NOT NULL, PRIMARY KEY (cue, path, repo)) WITHOUT ROWID;
