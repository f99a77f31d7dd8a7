CREATE TABLE tidelta.installation (
    only_row     boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    id           text NOT NULL DEFAULT left(gen_random_uuid()::text, 8), -- ends the name of each index that we make
    env          text NOT NULL,
    paused_at    timestamptz,
    stamp        bigint NOT NULL DEFAULT 0, -- a ticket, copied to the engine; lower here than there after a restore
    watched      boolean NOT NULL DEFAULT false, -- whether tidelta.fingerprint has been filled
    was_captured boolean NOT NULL DEFAULT false  -- whether capture was on when it was last filled
);

CREATE SEQUENCE tidelta.ticket;

-- Changes that we have taken on and Kafka has not yet acknowledged. Capture triggers insert here,
-- so the table has no unique key that a shop's transaction could wait on or violate.
CREATE TABLE tidelta.outbox (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    subject     text NOT NULL,              -- what the keys are keys of: see sql.Subject
    keys        bigint[] NOT NULL,
    action      text NOT NULL DEFAULT 'U',
    cause       text NOT NULL,
    xact        bigint NOT NULL DEFAULT pg_current_xact_id()::xid::text::bigint, -- the reporting transaction
    reported_at timestamptz NOT NULL DEFAULT clock_timestamp()
) WITH (vacuum_truncate = false); -- truncating takes a lock that a trigger would wait on

-- Claimed changes that get a second look when a shop's transaction, open at the claim, ends.
CREATE TABLE tidelta.held (
    awaited text NOT NULL, -- pg_locks.virtualtransaction
    subject text NOT NULL,
    keys    bigint[] NOT NULL
);
CREATE INDEX ON tidelta.held (awaited);

-- Delta rows that we have published but not taken: all of them with TIDELTA_DELTAS=share.
CREATE TABLE tidelta.seen (
    source  text,
    subject text,
    key     bigint,
    version bigint NOT NULL,
    PRIMARY KEY (source, subject, key)
);

-- The small tables as they were at the last look.
CREATE TABLE tidelta.fingerprint (
    subject text,
    key     bigint,
    version bigint NOT NULL,
    PRIMARY KEY (subject, key)
);

-- When an offer of an entry starts or ends.
CREATE TABLE tidelta.alarm (
    rings_at timestamptz,
    entry_id bigint,
    PRIMARY KEY (rings_at, entry_id)
);

-- Every link that a document was built from, kept after the shop deletes it.
CREATE TABLE tidelta.link (
    parent bigint,
    child  bigint,
    kind   "char", -- i: item or variant, c: component, a: association, p: placement, h: hierarchy
    PRIMARY KEY (parent, kind, child)
);
CREATE INDEX ON tidelta.link (child, kind);

CREATE TABLE tidelta.run (
    id           uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    operation    text NOT NULL CHECK (operation IN ('rebuild', 'rollback', 'hand-back')),
    stores       bigint[],                  -- NULL: every store
    reason       text NOT NULL,
    automatic    boolean NOT NULL,
    force        boolean NOT NULL,
    take_over    boolean NOT NULL,
    phase        text NOT NULL DEFAULT 'queued',
    failure      text NOT NULL DEFAULT '',
    settings     jsonb,                     -- for the report, as they were when the run started
    totals       jsonb,                     -- likewise, of the database
    total        bigint NOT NULL DEFAULT 0, -- ids to replay
    done         bigint NOT NULL DEFAULT 0,
    documents    bigint NOT NULL DEFAULT 0,
    requested_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    started_at   timestamptz,
    ended_at     timestamptz
);
CREATE INDEX ON tidelta.run (requested_at) WHERE ended_at IS NULL;

-- What a run spent on each stage, added up over instances.
CREATE TABLE tidelta.run_stage (
    run_id    uuid REFERENCES tidelta.run ON DELETE CASCADE,
    stage     text,
    batches   bigint NOT NULL,
    execution interval NOT NULL,
    fetching  interval NOT NULL,
    PRIMARY KEY (run_id, stage)
);

-- The messages in a run's report.
CREATE TABLE tidelta.run_note (
    run_id   uuid REFERENCES tidelta.run ON DELETE CASCADE,
    code     text,
    location text,
    subject  text,
    detail   text NOT NULL,
    PRIMARY KEY (run_id, code, location, subject)
);

CREATE TABLE tidelta.target (
    name         text,
    kind         text,
    store_id     bigint,                   -- 0 for the index of stores, which they share
    uuid         text NOT NULL DEFAULT '', -- the engine's; empty until the index exists
    state        text NOT NULL CHECK (state IN ('incoming', 'serving', 'previous', 'foreign')),
    run_id       uuid NOT NULL,
    format       integer NOT NULL,         -- of its documents
    recipe       text NOT NULL,            -- the settings that shaped its documents
    loaded       boolean NOT NULL DEFAULT false,
    -- Set when only a rebuild can make the index right.
    stale_since  timestamptz,
    stale_reason text NOT NULL DEFAULT '',
    stale_force  boolean NOT NULL DEFAULT false,
    PRIMARY KEY (name, kind, store_id)
);

CREATE TABLE tidelta.topic (
    name      text PRIMARY KEY,
    id        text NOT NULL, -- Kafka's; a recreated topic has another
    since     timestamptz NOT NULL DEFAULT clock_timestamp(),
    recreated boolean NOT NULL DEFAULT false
);

CREATE TABLE tidelta.dead_letter (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind      text NOT NULL,
    source_id bigint,      -- NULL for a record that is not an event
    name      text NOT NULL, -- a part number or identifier, or where on a topic the record is
    reason    text NOT NULL,
    record    bytea,
    ticket    bigint NOT NULL DEFAULT 0,
    attempts  integer NOT NULL DEFAULT 1,
    since     timestamptz NOT NULL DEFAULT clock_timestamp(),
    retry_at  timestamptz,
    UNIQUE (kind, source_id)
);
CREATE UNIQUE INDEX ON tidelta.dead_letter (name) WHERE source_id IS NULL;

-- What came of the last reading of each attachment asset.
CREATE TABLE tidelta.attachment (
    asset_id        bigint PRIMARY KEY,
    directory       text NOT NULL, -- these four as the shop's tables then had them
    path            text NOT NULL,
    mime            text NOT NULL,
    updated         text NOT NULL,
    settings        text NOT NULL, -- a digest of those that it was read with
    version         text NOT NULL, -- the source's: size and time, or an ETag
    text_key        text,
    name            text NOT NULL, -- the location without its secrets
    failure         text NOT NULL,
    cause           text NOT NULL,
    attempts        integer NOT NULL,
    retry_at        timestamptz,
    looked_at       timestamptz NOT NULL,
    revision        bigint NOT NULL DEFAULT 1,
    announced_under timestamptz, -- the oldest claim under which its entries were rebuilt for this text
    used_at         timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON tidelta.attachment (retry_at) WHERE retry_at IS NOT NULL;
CREATE INDEX ON tidelta.attachment (asset_id) WHERE failure <> '';

-- Extracted text, by a hash of the content that it came from. A body never changes.
CREATE TABLE tidelta.attachment_text (
    key     text PRIMARY KEY,
    body    bytea NOT NULL, -- UTF-8, whatever the database's encoding
    used_at timestamptz NOT NULL DEFAULT now()
);

-- Standing conditions that `status` shows.
CREATE TABLE tidelta.notice (
    topic   text,
    key     text,
    message text NOT NULL,
    since   timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (topic, key)
);

-- `wait` asks each of these loops for a full round by raising `asked`.
CREATE TABLE tidelta.barrier (
    role        text PRIMARY KEY,
    asked       bigint NOT NULL DEFAULT 0,
    answered    bigint NOT NULL DEFAULT 0,
    answered_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
INSERT INTO tidelta.barrier (role) VALUES ('poller'), ('watcher'), ('supervisor');

CREATE TABLE tidelta.instance (
    id       text PRIMARY KEY,
    version  text NOT NULL,
    roles    text[] NOT NULL,
    troubles text[] NOT NULL,
    seen_at  timestamptz NOT NULL
);

CREATE TABLE tidelta.healing (
    only_row  boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    kind      text NOT NULL DEFAULT '', -- where the pass under way has got to; empty between passes
    after_id  bigint NOT NULL DEFAULT 0,
    checked   bigint NOT NULL DEFAULT 0, -- documents, in this pass
    healed    bigint NOT NULL DEFAULT 0, -- documents, ever
    passes    bigint NOT NULL DEFAULT 0,
    passed_at timestamptz
);
INSERT INTO tidelta.healing DEFAULT VALUES;

-- Categories pushed through the API. They count while the shop has no category of that id.
CREATE TABLE tidelta.pushed_category (
    catgroup_id bigint PRIMARY KEY,
    store_id    integer NOT NULL, -- its owner
    identifier  text
);

CREATE TABLE tidelta.pushed_description (
    catgroup_id      bigint REFERENCES tidelta.pushed_category ON DELETE CASCADE,
    language_id      integer,
    name             text,
    shortdescription text,
    longdescription  text,
    keyword          text,
    thumbnail        text,
    fullimage        text,
    published        integer NOT NULL,
    PRIMARY KEY (catgroup_id, language_id)
);

CREATE TABLE tidelta.pushed_parent (
    catgroup_id bigint NOT NULL REFERENCES tidelta.pushed_category ON DELETE CASCADE,
    catalog_id  bigint NOT NULL,
    parent_id   bigint, -- NULL: at the top
    sequence    double precision
);
CREATE INDEX ON tidelta.pushed_parent (catgroup_id);
CREATE INDEX ON tidelta.pushed_parent (parent_id);

-- Where each recent event spent its time. It is only for people to look at, so it is kept out of
-- the shop's write-ahead log, and a crash of the database empties it.
CREATE UNLOGGED TABLE tidelta.history (
    id           bigint GENERATED ALWAYS AS IDENTITY,
    lane         text,
    kind         text NOT NULL,
    lowest       bigint NOT NULL, -- of ids, so that a search opens few arrays
    highest      bigint NOT NULL,
    began_at     timestamptz NOT NULL,
    ended_at     timestamptz NOT NULL,
    basis        text NOT NULL,   -- what began_at is: see event.Basis
    action       text NOT NULL,
    cause        text NOT NULL,
    dependent    boolean NOT NULL,
    origin_kind  text NOT NULL,
    origin_id    bigint NOT NULL,
    origin_count integer NOT NULL,
    trace_id     text NOT NULL,
    instance     text NOT NULL,
    stages       bigint[] NOT NULL, -- microseconds, in the order of history.Stages
    failed       bigint[] NOT NULL,
    ids          bigint[] NOT NULL,
    PRIMARY KEY (lane, id)
) WITH (toast_tuple_target = 4096); -- a full page of ids is stored as it is

-- What has passed each step in the last few minutes.
CREATE UNLOGGED TABLE tidelta.flow (
    at        timestamptz NOT NULL DEFAULT now(),
    step      text NOT NULL,
    kind      text NOT NULL,
    lane      text NOT NULL,
    ids       integer NOT NULL,
    documents integer NOT NULL
);

-- When the poller last left nothing behind, to a few seconds. Whatever waits was committed later.
CREATE TABLE tidelta.drained (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    at       timestamptz
);
INSERT INTO tidelta.drained DEFAULT VALUES;
