package catalog

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// DB is a pool, a connection or a transaction.
type DB interface {
	Begin(ctx context.Context) (pgx.Tx, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// ErrNoTable says that a name is not that of a table.
var ErrNoTable = errors.New("no such table")

// Shape runs ShapeQuery. It gives "" for a table that is gone.
func Shape(ctx context.Context, db DB, table string) (string, error) {
	var shape *string
	if err := db.QueryRow(ctx, ShapeQuery, table).Scan(&shape); err != nil {
		return "", fmt.Errorf("read the shape of %s: %w", table, err)
	}
	if shape == nil {
		return "", nil
	}
	return *shape, nil
}

// Read gives the facts of a table, named as in SQL. It leaves the session's settings as they were.
func Read(ctx context.Context, db DB, name string) (*Table, error) {
	tx, err := db.Begin(ctx)
	if err != nil {
		return nil, fmt.Errorf("read table %s: %w", name, err)
	}
	defer func() { _ = tx.Rollback(ctx) }()

	r := reader{tx: tx, table: &Table{}, types: map[uint32]typeRow{}}
	if err := r.find(ctx, name); err != nil {
		return nil, err
	}
	// The shape comes first: if the table changes meanwhile, the facts then count as stale.
	if r.table.Shape, err = Shape(ctx, tx, r.table.SQL); err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context) error{r.traits, r.columns, r.triggerWrites, r.indexes, r.checks, r.foreignKeys} {
		if err := step(ctx); err != nil {
			return nil, fmt.Errorf("read table %s: %w", name, err)
		}
	}
	return r.table, nil
}

type reader struct {
	tx    pgx.Tx
	oid   uint32
	table *Table
	types map[uint32]typeRow
}

func (r *reader) find(ctx context.Context, name string) error {
	var isTable bool
	err := r.tx.QueryRow(ctx, `
		SELECT c.oid, format('%I.%I', nspname, relname), relkind IN ('r', 'p')
		FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = to_regclass($1::text)`,
		name).Scan(&r.oid, &r.table.SQL, &isTable)
	refusal, _ := errors.AsType[*pgconn.PgError](err)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return fmt.Errorf("%w: %s", ErrNoTable, name)
	case refusal != nil && (strings.HasPrefix(refusal.Code, "42") || refusal.Code == "0A000"):
		return fmt.Errorf("%w: %s (%s)", ErrNoTable, name, refusal.Message)
	case err != nil:
		return fmt.Errorf("find table %s: %w", name, err)
	case !isTable:
		return fmt.Errorf("%w: %s is a view or another kind of relation", ErrNoTable, name)
	}
	if _, err := r.tx.Exec(ctx, "SELECT "+fixedSettings); err != nil {
		return fmt.Errorf("find table %s: %w", name, err)
	}
	return nil
}

func (r *reader) traits(ctx context.Context) error {
	t := r.table
	return r.tx.QueryRow(ctx, `
		WITH RECURSIVE family(oid) AS (
			SELECT $1::oid UNION ALL SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = family.oid
		), triggers AS (
			SELECT tgtype FROM pg_trigger WHERE tgrelid IN (TABLE family) AND NOT tgisinternal AND tgenabled <> 'D'
		)
		SELECT relkind = 'p' OR EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid),
			EXISTS (TABLE triggers) OR EXISTS (SELECT FROM pg_rewrite WHERE ev_class IN (TABLE family)),
			EXISTS (SELECT FROM triggers WHERE tgtype & 7 = 7), -- for each row, before, insert
			relrowsecurity,
			nullif(ARRAY(SELECT DISTINCT attname::text FROM pg_partitioned_table JOIN pg_attribute ON attrelid = partrelid
				WHERE partrelid IN (TABLE family) AND (attnum = ANY (partattrs) OR partexprs LIKE '%:varattno ' || attnum || ' %') ORDER BY 1), '{}')
		FROM pg_class c WHERE oid = $1::oid`,
		r.oid).Scan(&t.Partitioned, &t.Triggers, &t.BeforeInsert, &t.RowSecurity, &t.PartitionedBy)
}

// collationOf is SQL for the Collation with the given OID, as JSON.
func collationOf(oid string) string {
	return `coalesce((
		SELECT json_build_object(
			'sql', format('%I.%I', nspname, collname),
			'nondeterministic', NOT collisdeterministic,
			'byte_order', getdatabaseencoding() IN ('UTF8', 'SQL_ASCII')
				AND (provider = 'b' OR provider = 'c' AND lower(locale) IN ('c', 'posix', 'c.utf-8', 'c.utf8')))
		FROM pg_collation l JOIN pg_namespace n ON n.oid = collnamespace, pg_database,
			LATERAL (SELECT CASE collprovider WHEN 'd' THEN datlocprovider ELSE collprovider END,
				CASE collprovider WHEN 'd' THEN datcollate ELSE collcollate END) AS resolved(provider, locale)
		WHERE l.oid = ` + oid + ` AND datname = current_database()), '{}')`
}

var nextval = regexp.MustCompile(`^nextval\('((?:[^']|'')+)'::regclass\)$`)

func (r *reader) columns(ctx context.Context) error {
	type row struct {
		Column
		oid      uint32
		modifier int
	}
	rows, _ := r.tx.Query(ctx, `
		SELECT attname, atttypid, atttypmod, attnotnull, attidentity = 'a',
			CASE WHEN attidentity <> '' THEN format('nextval(%L::regclass)',
					pg_get_serial_sequence(coalesce(pg_partition_root(attrelid), attrelid::regclass)::text, attname))
				WHEN attgenerated = '' THEN coalesce(pg_get_expr(adbin, adrelid), '') ELSE '' END,
			CASE WHEN attgenerated <> '' THEN pg_get_expr(adbin, adrelid) ELSE '' END,
			`+collationOf("attcollation")+`
		FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
		WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped ORDER BY attnum`, r.oid)
	found, err := pgx.CollectRows(rows, func(from pgx.CollectableRow) (c row, err error) {
		err = from.Scan(&c.Name, &c.oid, &c.modifier, &c.NotNull, &c.AlwaysIdentity, &c.Default, &c.Generated, &c.Collation)
		return c, err
	})
	if err != nil {
		return err
	}
	for _, c := range found {
		if err := r.resolveType(ctx, &c.Column, c.oid, c.modifier); err != nil {
			return err
		}
		if match := nextval.FindStringSubmatch(c.Default); match != nil {
			c.Sequence = strings.ReplaceAll(match[1], "''", "'")
		}
		c.Collation.ByteOrder = c.Collation.ByteOrder && c.Type.Name != "citext"
		r.table.Columns = append(r.table.Columns, c.Column)
	}
	return nil
}
