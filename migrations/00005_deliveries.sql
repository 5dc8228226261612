-- +goose Up

-- What is known of each item of a batch API. It outlives imports: it is why a success is never sent again.
CREATE TABLE sluice.items (
    -- A hash of the target and the row's key.
    key       uuid PRIMARY KEY,
    -- A hash of the values that last landed, and the import that sent them.
    digest    uuid NOT NULL,
    import_id uuid NOT NULL,
    at        timestamptz NOT NULL,
    -- Counts the definite outcomes so far, so that a new request gets a new idempotency key.
    serial    integer NOT NULL,
    landed    boolean NOT NULL,
    -- As JSON, since an API may tell 7 from "7". Empty if it gave none.
    remote_id text NOT NULL,
    -- The request that may or may not have landed.
    doubt     json
);

-- How far each import has come within its present batch.
CREATE TABLE sluice.senders (
    import_id uuid PRIMARY KEY,
    target    text NOT NULL,
    rounds    integer NOT NULL,
    -- Set while the last round's answers are outstanding.
    awaiting  boolean NOT NULL,
    progress  json NOT NULL
) WITH (fillfactor = 50);
CREATE INDEX senders_by_target ON sluice.senders (target);

-- A round is the calls that go out together. It is recorded before it is sent, and its answers
-- afterwards; neither is ever changed. Arrays have one element an item.
CREATE TABLE sluice.rounds (
    import_id   uuid NOT NULL,
    round       integer NOT NULL,
    position    bigint NOT NULL,
    call_size   integer NOT NULL,
    sent_at     timestamptz NOT NULL,
    deadline    timestamptz NOT NULL,
    row_numbers integer[] NOT NULL,
    -- These two have 16 bytes an item.
    keys        bytea NOT NULL,
    digests     bytea NOT NULL,
    updates     boolean[] NOT NULL,
    PRIMARY KEY (import_id, round)
);
ALTER TABLE sluice.rounds ALTER row_numbers SET STORAGE EXTERNAL, ALTER keys SET STORAGE EXTERNAL,
    ALTER digests SET STORAGE EXTERNAL, ALTER updates SET STORAGE EXTERNAL;

CREATE TABLE sluice.answers (
    import_id   uuid NOT NULL,
    round       integer NOT NULL,
    answered_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    statuses    smallint[] NOT NULL,
    -- Indexes into the list of outcomes in the view below.
    verdicts    smallint[] NOT NULL,
    remote_ids  text[] NOT NULL,
    PRIMARY KEY (import_id, round)
);
ALTER TABLE sluice.answers ALTER statuses SET STORAGE EXTERNAL, ALTER verdicts SET STORAGE EXTERNAL,
    ALTER remote_ids SET STORAGE EXTERNAL;

-- For people: one row for each attempt to deliver an item.
CREATE VIEW sluice.attempts AS
SELECT r.import_id, r.position AS batch, r.round, (a.n - 1) / r.call_size + 1 AS call, a.row_number, r.sent_at,
    nullif(a.status, 0) AS status,
    coalesce((ARRAY['not_sent', 'unknown', 'throttled', 'refused', 'landed'])[a.verdict + 1], 'unknown') AS outcome,
    nullif(a.remote_id, '')::json #>> '{}' AS remote_id
FROM sluice.rounds r LEFT JOIN sluice.answers USING (import_id, round),
    unnest(r.row_numbers, statuses, verdicts, remote_ids) WITH ORDINALITY a(row_number, status, verdict, remote_id, n);

-- When an API with a rate may be sent more, by any worker for any tenant.
CREATE TABLE sluice.endpoint_rates (
    endpoint uuid PRIMARY KEY,
    free_at  timestamptz NOT NULL
) WITH (fillfactor = 50);
