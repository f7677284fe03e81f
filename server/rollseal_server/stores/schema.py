"""The database's layout, as the steps that lead to it. A released step never changes."""

MIGRATIONS = (
    """
CREATE TABLE tables (id TEXT PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE seats (
    id TEXT PRIMARY KEY,
    table_id TEXT NOT NULL REFERENCES tables,
    seq BIGINT NOT NULL,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    UNIQUE (table_id, name)
);
CREATE TABLE tokens (hash TEXT PRIMARY KEY, seat_id TEXT NOT NULL REFERENCES seats);
CREATE INDEX tokens_by_seat ON tokens (seat_id);
CREATE TABLE entries (
    table_id TEXT NOT NULL,
    seq BIGINT NOT NULL,
    seat_id TEXT NOT NULL,
    receipt TEXT NOT NULL,
    visibility TEXT NOT NULL,
    opening TEXT,
    ticket_id {bytes} UNIQUE,
    parent BIGINT,
    reveals BIGINT,
    PRIMARY KEY (table_id, seq)
);
CREATE UNIQUE INDEX one_child ON entries (table_id, parent) WHERE parent IS NOT NULL;
CREATE UNIQUE INDEX one_reveal ON entries (table_id, reveals) WHERE reveals IS NOT NULL
""",
    """
CREATE TABLE revoked_tokens (hash TEXT PRIMARY KEY);
CREATE TABLE processes (id TEXT PRIMARY KEY, commits BIGINT NOT NULL);
CREATE TABLE declarations (
    table_id TEXT NOT NULL,
    seq BIGINT NOT NULL,
    ticket_id {bytes} NOT NULL UNIQUE,
    cutter TEXT,
    cut TEXT,
    decided_at BIGINT,
    answers BIGINT,
    parent BIGINT,
    PRIMARY KEY (table_id, seq)
);
CREATE TABLE calls (
    table_id TEXT NOT NULL,
    seq BIGINT NOT NULL,
    nonce TEXT,
    target BIGINT,
    salt TEXT,
    PRIMARY KEY (table_id, seq),
    UNIQUE (table_id, nonce)
);
CREATE TABLE turns (
    table_id TEXT NOT NULL,
    answers BIGINT NOT NULL,
    seat_id TEXT NOT NULL,
    actor TEXT NOT NULL,
    seq BIGINT NOT NULL,
    PRIMARY KEY (table_id, answers, seat_id, actor)
);
CREATE TABLE closes (
    table_id TEXT NOT NULL,
    closed BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    PRIMARY KEY (table_id, closed)
);
CREATE TABLE nodes (id TEXT PRIMARY KEY, heard_at BIGINT NOT NULL);
CREATE TABLE presence (
    table_id TEXT NOT NULL,
    node TEXT NOT NULL REFERENCES nodes ON DELETE CASCADE,
    seats TEXT NOT NULL,
    PRIMARY KEY (table_id, node)
);
CREATE INDEX sealed_by_seat ON entries (table_id, seat_id, visibility, seq)
    WHERE opening IS NOT NULL
""",
    """
ALTER TABLE tables ADD COLUMN bytes BIGINT NOT NULL DEFAULT 0;
UPDATE tables SET bytes = (
    SELECT coalesce(sum(length(receipt) + coalesce(length(opening), 0)), 0)
    FROM entries WHERE table_id = tables.id
);
ALTER TABLE tables ADD COLUMN epoch TEXT;
ALTER TABLE tables ADD COLUMN voided_in BIGINT;
ALTER TABLE tables ADD COLUMN systems TEXT;
ALTER TABLE tables ADD COLUMN dialect TEXT;
ALTER TABLE tables ADD COLUMN join_salt TEXT NOT NULL DEFAULT '';
ALTER TABLE tables ADD COLUMN join_mode TEXT NOT NULL DEFAULT 'ask';
ALTER TABLE tables ADD COLUMN join_opener TEXT;
ALTER TABLE tables ADD COLUMN lifetime BIGINT;
ALTER TABLE tables ADD COLUMN last_day BIGINT;
ALTER TABLE tables ADD COLUMN starter TEXT;
CREATE TABLE newcomers (
    id TEXT PRIMARY KEY,
    table_id TEXT NOT NULL REFERENCES tables,
    token_hash TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    state TEXT NOT NULL,
    asked_at DOUBLE PRECISION NOT NULL
);
CREATE INDEX newcomers_by_table ON newcomers (table_id, state);
CREATE TABLE quota_uses (quota TEXT NOT NULL, address TEXT NOT NULL, ends_at BIGINT NOT NULL);
CREATE INDEX quota_uses_by_address ON quota_uses (quota, address);
CREATE INDEX declarations_by_answer ON declarations (table_id, answers) WHERE answers IS NOT NULL;
ALTER TABLE revoked_tokens ADD COLUMN seat_id TEXT;
CREATE INDEX revoked_tokens_by_seat ON revoked_tokens (seat_id);
CREATE TABLE characters (
    seat_id TEXT PRIMARY KEY REFERENCES seats,
    table_id TEXT NOT NULL,
    version BIGINT NOT NULL,
    sheets TEXT NOT NULL
);
CREATE INDEX characters_by_table ON characters (table_id);
CREATE TABLE deleted_tables (id TEXT PRIMARY KEY, is_erased BIGINT NOT NULL);
CREATE TABLE deleted_tokens (hash TEXT PRIMARY KEY)
""",
)
SCHEMA_VERSION = len(MIGRATIONS)

RELATIONS = (
    *("tables", "seats", "tokens", "entries", "revoked_tokens", "processes"),
    *("declarations", "calls", "turns", "closes"),
    *("newcomers", "quota_uses", "deleted_tables", "deleted_tokens", "characters"),
)
"""Those that outlast a node, in an order in which they can be filled."""

LEDGER_RELATIONS = ("entries", "declarations", "calls", "turns", "closes")
"""Those that grow with a table's ledger. Each has a `table_id` and a `seq`."""
