-- SQLite and PostgreSQL both run this file. Times are epoch milliseconds.

CREATE TABLE rooms (
    id BIGINT PRIMARY KEY,
    label TEXT,
    epoch TEXT NOT NULL,
    -- The number of the newest record. Writers take this row's lock to raise it.
    seq BIGINT NOT NULL,
    -- The settings and purge watermarks that the log has led to, as JSON.
    policy TEXT NOT NULL,
    deleted BIGINT
);

CREATE TABLE credentials (
    hash TEXT PRIMARY KEY,
    room BIGINT NOT NULL,
    kind TEXT NOT NULL,
    id TEXT NOT NULL,
    name TEXT NOT NULL,
    writes BIGINT NOT NULL,
    repos TEXT NOT NULL,
    created BIGINT NOT NULL,
    expires BIGINT,
    revoked BIGINT,
    used BIGINT
);
CREATE INDEX credentials_by_room ON credentials (room, kind);

CREATE TABLE records (
    room BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    ts BIGINT NOT NULL,
    received BIGINT NOT NULL,
    -- A digest, since a path may be longer than an entry of a PostgreSQL index.
    path BIGINT,
    -- The task hint as JSON, apart from the body so that one statement can purge it.
    hint TEXT,
    body TEXT NOT NULL,
    PRIMARY KEY (room, seq)
);
CREATE UNIQUE INDEX records_by_id ON records (room, id);
CREATE INDEX records_by_kind ON records (room, kind, ts);
CREATE INDEX records_by_path ON records (room, path, ts) WHERE path IS NOT NULL;

CREATE TABLE audit (
    room BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    ts BIGINT NOT NULL,
    action TEXT NOT NULL,
    actor TEXT NOT NULL,
    detail TEXT NOT NULL,
    PRIMARY KEY (room, seq)
);
