-- +goose Up

-- Limits that differ from the built-in ones. The tenant '' stands for all tenants.
CREATE TABLE sluice.limits (
    tenant text NOT NULL,
    name   text NOT NULL,
    value  bigint NOT NULL CHECK (value >= 0),
    PRIMARY KEY (tenant, name)
);

-- Bytes count on the day (in UTC) on which an import is created, rows and work on the day it ends.
CREATE TABLE sluice.usage (
    tenant    text NOT NULL,
    day       date NOT NULL,
    bytes     bigint NOT NULL DEFAULT 0,
    rows      bigint NOT NULL DEFAULT 0,
    work_time interval NOT NULL DEFAULT '0',
    PRIMARY KEY (tenant, day)
) WITH (fillfactor = 50);

-- +goose StatementBegin
CREATE FUNCTION sluice.charge_import() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    just_ended boolean := OLD.ended_at IS NULL;
BEGIN
    IF just_ended AND NEW.file_size > 0 AND NEW.upload_status <> 'UPLOADED' THEN
        UPDATE sluice.usage SET bytes = greatest(bytes - NEW.file_size, 0)
        WHERE tenant = NEW.tenant AND day = (NEW.created_at AT TIME ZONE 'UTC')::date;
    END IF;
    INSERT INTO sluice.usage AS usage (tenant, day, rows, work_time)
    VALUES (NEW.tenant, (NEW.ended_at AT TIME ZONE 'UTC')::date,
        CASE WHEN just_ended THEN NEW.rows_read ELSE 0 END,
        CASE WHEN just_ended THEN NEW.work_time ELSE NEW.work_time - OLD.work_time END)
    ON CONFLICT (tenant, day) DO UPDATE SET rows = usage.rows + excluded.rows, work_time = usage.work_time + excluded.work_time;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER charge AFTER UPDATE ON sluice.imports FOR EACH ROW
    WHEN (NEW.ended_at IS NOT NULL AND (OLD.ended_at IS NULL OR NEW.work_time <> OLD.work_time))
    EXECUTE FUNCTION sluice.charge_import();

-- removed holds a bit for each part of an import's data that may no longer be used, and erased for
-- each that has also been deleted: 1 file, 2 staging, 4 results, 8 before-images.
-- changed_in is the transaction that last changed the row. It lets one query find all that has
-- changed since a snapshot, which a time could not: commits do not come in the order of their times.
ALTER TABLE sluice.imports
    ADD removed    smallint NOT NULL DEFAULT 0,
    ADD erased     smallint NOT NULL DEFAULT 0,
    ADD purged     boolean NOT NULL DEFAULT false,
    ADD changed_in xid8;

CREATE INDEX imports_with_file ON sluice.imports (ended_at) WHERE ended_at IS NOT NULL AND removed & 1 = 0;
CREATE INDEX imports_with_results ON sluice.imports (ended_at) WHERE ended_at IS NOT NULL AND removed & 2 = 0;
CREATE INDEX imports_with_images ON sluice.imports (undo_until) WHERE undo_until IS NOT NULL AND removed & 4 = 0;
CREATE INDEX imports_to_erase ON sluice.imports (ended_at) WHERE removed <> erased;
CREATE INDEX imports_by_change ON sluice.imports (changed_in);
CREATE INDEX imports_by_user ON sluice.imports (tenant, user_id, created_at, id);

-- +goose StatementBegin
CREATE FUNCTION sluice.stamp_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.changed_in := pg_current_xact_id();
    RETURN NEW;
END $$;
-- +goose StatementEnd

CREATE TRIGGER stamp BEFORE UPDATE ON sluice.imports FOR EACH ROW
    WHEN (NEW.revision <> OLD.revision) EXECUTE FUNCTION sluice.stamp_change();

ALTER TABLE sluice.parts ADD changed_in xid8;
CREATE INDEX parts_by_change ON sluice.parts (changed_in);
CREATE TRIGGER stamp BEFORE UPDATE ON sluice.parts FOR EACH ROW EXECUTE FUNCTION sluice.stamp_change();
