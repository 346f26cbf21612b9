-- SQLite and Postgres both run this file. It never changes: a later schema is a further file.
-- Times are milliseconds since the Unix epoch, and secrets are kept as their SHA-256.

-- The oldest schema whose releases can still use the database. A migration that only adds tables,
-- indexes, or columns with a default leaves it alone, so every statement names its columns.
CREATE TABLE compatibility (oldest BIGINT NOT NULL);
INSERT INTO compatibility (oldest) VALUES (1);

CREATE TABLE tokens (
    id TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    hash TEXT NOT NULL UNIQUE,
    created BIGINT NOT NULL
);

-- The browsers that are signed in to the page.
CREATE TABLE logins (
    hash TEXT NOT NULL PRIMARY KEY,
    token TEXT NOT NULL REFERENCES tokens ON DELETE CASCADE,
    expires BIGINT NOT NULL
);
CREATE INDEX logins_by_expiry ON logins (expires);

CREATE TABLE runs (
    id TEXT NOT NULL PRIMARY KEY,
    -- A token's id and name, which outlive it here. For a run of `fuelcell mcp` the name is
    -- USER@MACHINE, and the id is `mcp:`, followed on Postgres by that name.
    owner TEXT NOT NULL,
    owner_name TEXT NOT NULL,
    -- Names the processes that have the run's tools, and so may go on with it.
    fleet TEXT NOT NULL,
    session TEXT,
    -- The tools that the caller runs, as JSON.
    tools TEXT,
    idempotency_key TEXT,
    request_hash TEXT,
    headline TEXT NOT NULL,
    started BIGINT NOT NULL,
    -- How long the run is kept after its end.
    keep BIGINT NOT NULL,
    -- The process that has the run. Each new holder adds one to the epoch, and writes only under it.
    holder TEXT,
    epoch BIGINT NOT NULL,
    -- An error, as JSON, that takes the place of the journal's verdict.
    failure TEXT,
    -- The rest follows from the journal, and is written with it.
    status TEXT NOT NULL,
    code TEXT,
    updated BIGINT NOT NULL,
    -- Null until the run has ended.
    expires BIGINT,
    records BIGINT NOT NULL,
    bytes BIGINT NOT NULL,
    calls BIGINT NOT NULL,
    -- How many calls wait for a person, and the first few pending calls as JSON.
    asks BIGINT NOT NULL,
    pending TEXT NOT NULL
);
CREATE INDEX runs_by_time ON runs (started, id);
CREATE INDEX runs_by_owner ON runs (owner, started, id);
CREATE INDEX runs_by_status ON runs (status, started, id);
CREATE INDEX runs_that_ask ON runs (started, id) WHERE asks > 0;
CREATE INDEX runs_by_expiry ON runs (expires) WHERE expires IS NOT NULL;
CREATE INDEX runs_by_holder ON runs (holder) WHERE holder IS NOT NULL;
CREATE UNIQUE INDEX runs_by_key ON runs (owner, idempotency_key) WHERE idempotency_key IS NOT NULL;

-- One row for each append, whose first line is the record with the index `record`.
CREATE TABLE journals (
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    record BIGINT NOT NULL,
    lines TEXT NOT NULL,
    PRIMARY KEY (run, record)
);

-- The large values of a state, which are kept once however many journals start with them.
CREATE TABLE shared_values (
    hash TEXT NOT NULL PRIMARY KEY,
    owner TEXT NOT NULL,
    bytes BIGINT NOT NULL,
    value TEXT NOT NULL
);
CREATE INDEX shared_values_by_owner ON shared_values (owner);

-- A value belongs at the byte `place` of its journal's stored text.
CREATE TABLE shared_places (
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    place BIGINT NOT NULL,
    hash TEXT NOT NULL REFERENCES shared_values,
    PRIMARY KEY (run, place)
);
CREATE INDEX shared_places_by_hash ON shared_places (hash);

CREATE TABLE sessions (
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    last_run TEXT NOT NULL,
    expires BIGINT NOT NULL,
    bytes BIGINT NOT NULL,
    state TEXT NOT NULL,
    PRIMARY KEY (owner, name)
);
CREATE INDEX sessions_by_expiry ON sessions (expires);

-- The clients of `/mcp`. The id is empty for those whose protocol has no sessions.
CREATE TABLE mcp_sessions (
    owner TEXT NOT NULL,
    id TEXT NOT NULL,
    expires BIGINT NOT NULL,
    bytes BIGINT NOT NULL,
    -- The parameters of the client's `initialize`, as JSON, if any replica is to serve it.
    handshake TEXT,
    -- What its scripts have stored, and the runs whose results it has yet to read, as JSON. Each
    -- write adds one to the version.
    version BIGINT NOT NULL,
    memory TEXT,
    PRIMARY KEY (owner, id)
);
CREATE INDEX mcp_sessions_by_expiry ON mcp_sessions (expires);

-- Rulings and cancels on their way to the process that has a run.
CREATE TABLE messages (
    id TEXT NOT NULL PRIMARY KEY,
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    sent BIGINT NOT NULL,
    body TEXT NOT NULL,
    taken BIGINT,
    -- Empty if the run took the message, and otherwise why it did not.
    answer TEXT,
    -- The run's report, as JSON, if it paused again at once. It spares the sender a replay.
    report TEXT
);
CREATE INDEX messages_by_run ON messages (run);
CREATE INDEX messages_to_take ON messages (sent) WHERE taken IS NULL;
