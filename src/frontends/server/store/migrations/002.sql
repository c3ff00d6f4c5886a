-- Members and their roles. A room has none until someone joins it, and its key manages it until one is an admin.

CREATE TABLE members (
    room BIGINT NOT NULL,
    -- A digest of the name in lower case.
    id TEXT NOT NULL,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    joined BIGINT NOT NULL,
    -- The row stays, so that nobody else can take the name.
    removed BIGINT,
    PRIMARY KEY (room, id)
);
CREATE INDEX admins ON members (room) WHERE role = 'admin' AND removed IS NULL;

-- The member that it stands for, and the one who made it. It ends when either is removed.
ALTER TABLE credentials ADD COLUMN member TEXT;
ALTER TABLE credentials ADD COLUMN maker TEXT;
-- What an invitation gives.
ALTER TABLE credentials ADD COLUMN role TEXT;
-- A digest of the secret by which a machine is known again.
ALTER TABLE credentials ADD COLUMN machine TEXT;
-- Of the client that last used it.
ALTER TABLE credentials ADD COLUMN version TEXT;

-- Whose each checkout is. Its newest records replace its earlier ones, so nobody else may write in its name.
CREATE TABLE checkouts (
    room BIGINT NOT NULL,
    id TEXT NOT NULL,
    member TEXT NOT NULL,
    machine TEXT,
    seen BIGINT NOT NULL,
    PRIMARY KEY (room, id)
);
