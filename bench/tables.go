package main

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/sluice/sluice/examples"
	"github.com/sluice/sluice/internal/workload"
)

// fillerTime is older than any row of a file, and so tells filler rows from imported ones.
const fillerTime = "'2020-01-01 00:00Z'"

var (
	countryCheck = fmt.Sprintf("ALTER TABLE customers ADD CHECK (country <> '%s')", workload.UnknownCountry)
	countries    = fmt.Sprintf(`DROP TABLE IF EXISTS countries CASCADE;
		CREATE TABLE countries (id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY, code text NOT NULL UNIQUE);
		INSERT INTO countries (code) SELECT unnest('{%s}'::text[]);`, strings.Join(workload.Countries, ","))
	countryKey = countries + "ALTER TABLE customers ADD FOREIGN KEY (country) REFERENCES countries (code)"
)

// emptyTable makes the reference table and type anew.
func (b *bench) emptyTable(ctx context.Context) error {
	b.bigTable = false
	if err := b.Exec(ctx, "DROP TABLE IF EXISTS customers", examples.CustomersSchema); err != nil {
		return err
	}
	return b.AddType("customers", examples.CustomersType)
}

// loadedTable holds what importing the file leaves. Only the first call imports it; later ones copy the rows back.
func (b *bench) loadedTable(in input) step {
	var rows *bytes.Buffer
	load := func(ctx context.Context) (err error) {
		if rows != nil {
			_, err = b.copyIn(ctx, rows)
			return err
		}
		if err = b.load(in, new(string))(ctx); err == nil {
			rows, err = b.copyOut(ctx)
		}
		return err
	}
	return inOrder(b.emptyTable, load,
		b.sql("SELECT setval(pg_get_serial_sequence('customers', 'id'), max(id)) FROM customers", "VACUUM ANALYZE customers"))
}

// filledTable holds ten times the reference rows, of the same tenant, with keys from b.Rows upward.
func (b *bench) filledTable(ctx context.Context) error {
	if b.bigTable {
		return b.Exec(ctx,
			fmt.Sprintf("DELETE FROM customers WHERE id > %d", 10*b.Rows),
			"UPDATE customers SET balance = 0, source_updated_at = "+fillerTime+" WHERE source_updated_at > "+fillerTime,
			"VACUUM (ANALYZE, INDEX_CLEANUP ON) customers")
	}
	err := inOrder(b.emptyTable, b.sql(
		// Indexes are quicker to build than to maintain.
		"ALTER TABLE customers DROP CONSTRAINT customers_pkey, DROP CONSTRAINT customers_tenant_id_external_id_key",
		fmt.Sprintf(`INSERT INTO customers (tenant_id, external_id, name, email, phone, country, balance, signup_date, source_updated_at)
			SELECT 'default', 'C' || lpad(n::text, 10, '0'), 'Nguyễn Văn An', 'user' || n || '.1@example.com', '0912345678', 'VN', 0, '2019-01-01', %s
			FROM generate_series(%d, %d) n`, fillerTime, b.Rows, 11*b.Rows-1),
		"SET LOCAL maintenance_work_mem = '1GB'; ALTER TABLE customers ADD PRIMARY KEY (id), ADD UNIQUE (tenant_id, external_id)",
		"VACUUM ANALYZE customers"))(ctx)
	b.bigTable = err == nil
	return err
}

// fingerprint sums up every value that files have put in the table.
func (b *bench) fingerprint(ctx context.Context) (string, error) {
	var summary string
	err := b.DB.QueryRow(ctx, `
		SELECT format('%s rows with hash %s', count(*), sum(hash_record_extended(
			(tenant_id, external_id, name, email, phone, country, balance, signup_date, source_updated_at), 0)))
		FROM customers WHERE source_updated_at IS DISTINCT FROM `+fillerTime).Scan(&summary)
	return summary, err
}

func (b *bench) copyOut(ctx context.Context) (*bytes.Buffer, error) {
	var rows bytes.Buffer
	_, err := b.DB.PgConn().CopyTo(ctx, &rows, "COPY customers TO STDOUT (FORMAT binary)")
	return &rows, err
}

func (b *bench) copyIn(ctx context.Context, rows *bytes.Buffer) (time.Duration, error) {
	start := time.Now()
	_, err := b.DB.PgConn().CopyFrom(ctx, bytes.NewReader(rows.Bytes()), "COPY customers FROM STDIN (FORMAT binary)")
	return time.Since(start), err
}

// copyFloor times one binary COPY of the rows that Sluice left, in its order, into the emptied table.
func (b *bench) copyFloor(ctx context.Context) (time.Duration, error) {
	rows, err := b.copyOut(ctx)
	if err != nil {
		return 0, err
	}
	if err := b.Exec(ctx, "TRUNCATE customers", "CHECKPOINT"); err != nil {
		return 0, err
	}
	return b.copyIn(ctx, rows)
}

// statementFloor times one statement, from the state in which Sluice began.
func (b *bench) statementFloor(reset step, statement string) timedStep {
	return func(ctx context.Context) (time.Duration, error) {
		if err := inOrder(reset, b.sql("CHECKPOINT"))(ctx); err != nil {
			return 0, err
		}
		return timed(b.sql(statement))(ctx)
	}
}
