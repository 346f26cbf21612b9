-- Runs are claimed in memory, so only one process may serve this file.
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
-- A power cut may lose the last commits. Journals and orders share this file, so they lose them
-- together. Tools that act anywhere else need FULL.
PRAGMA synchronous = NORMAL;

CREATE TABLE IF NOT EXISTS tenants (
    name TEXT PRIMARY KEY,
    key TEXT NOT NULL UNIQUE DEFAULT (lower(hex(randomblob(16))))
);

CREATE TABLE IF NOT EXISTS orders (
    tenant TEXT NOT NULL,
    id INTEGER NOT NULL,
    item TEXT NOT NULL,
    cents INTEGER NOT NULL,
    refunded INTEGER NOT NULL DEFAULT FALSE,
    PRIMARY KEY (tenant, id)
);

CREATE TABLE IF NOT EXISTS journals (
    tenant TEXT NOT NULL,
    run TEXT NOT NULL,
    number INTEGER NOT NULL,
    line TEXT NOT NULL,
    PRIMARY KEY (tenant, run, number)
);

INSERT OR IGNORE INTO tenants (name) VALUES ('acme'), ('globex');
INSERT OR IGNORE INTO orders (tenant, id, item, cents) VALUES
    ('acme', 1, 'anvil', 12000),
    ('acme', 2, 'rope', 900),
    ('acme', 3, 'magnet', 4500),
    ('globex', 1, 'laser', 99000);
