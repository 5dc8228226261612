package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/examples"
	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/workload"
)

const (
	referenceShape   = "shape-reference"
	referenceColumns = 8
	smallImports     = 200
)

// shapeCases all have a quarter of the reference workload's cells, so that fixed costs weigh the same in each.
func (b *bench) shapeCases() []benchCase {
	rows := b.Rows / 4
	var (
		plain   = source{"", "customers.xlsx", reference(rows)}
		changed = source{"", "changed.xlsx", withChanges(reference(rows), 1)}
		clean   = source{"", "clean.xlsx", workload.Customers{Rows: rows}}
		small   = source{"", "small.xlsx", reference(rows / smallImports)}
	)
	loading := func(s source, reset step) planner {
		return b.with(s, func(in input) plan { return b.withCopyFloor(b.importPlan(in, reset, inserted)) })
	}
	cases := []benchCase{
		{name: referenceShape, title: "the reference", plan: loading(plain, b.emptyTable)},
		{name: "shape-wide", title: "100 columns", plan: b.widePlan(rows * referenceColumns / 100)},
		{name: "shape-long-text", title: "long text: 1,000 bytes in one column", plan: b.reshaped("long.xlsx", rows, longNames(), b.emptyTable)},
		{name: "shape-inline", title: "inline strings", plan: b.reshaped("inline.xlsx", rows, func(s *workload.Sheet) { s.InlineStrings = true }, b.emptyTable)},
		{name: "shape-uuid", title: "uuid key", plan: b.reshaped("uuid.xlsx", rows, uuidKeys(),
			b.altered("ALTER TABLE customers ALTER external_id TYPE uuid USING NULL"))},
		{name: "shape-composite", title: "key of three columns", plan: loading(plain, b.altered(
			"ALTER TABLE customers DROP CONSTRAINT customers_tenant_id_external_id_key, ADD UNIQUE (tenant_id, country, signup_date, external_id)",
			"key: [external_id]", "key: [country, signup_date, external_id]"))},
		{name: "shape-indexes", title: "five indexes", plan: loading(plain, b.altered(
			"CREATE UNIQUE INDEX ON customers (tenant_id, email); CREATE INDEX ON customers (name); CREATE INDEX ON customers (signup_date)"))},
		{name: "shape-lookup", title: "a look-up in each row", plan: loading(plain, b.altered(
			countries+"ALTER TABLE customers ALTER country TYPE integer USING NULL, ADD FOREIGN KEY (country) REFERENCES countries",
			"country:", "country: {lookup: {by: code}}"))},
		{name: "shape-append", title: "`append`, with no key", plan: loading(plain, b.altered(
			// A file that Sluice remembers appending would wait for approval.
			"ALTER TABLE customers DROP CONSTRAINT customers_tenant_id_external_id_key; UPDATE sluice.imports SET sha256 = ''", appendOnly...))},
		{name: "shape-trigger", title: "a trigger on each row", plan: loading(plain, b.altered(`
			CREATE OR REPLACE FUNCTION tidy() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.email := lower(NEW.email); RETURN NEW; END $$;
			CREATE TRIGGER tidy BEFORE INSERT ON customers FOR EACH ROW EXECUTE FUNCTION tidy()`))},
		{name: "shape-all-changed", title: "every row changed", plan: b.withBoth(plain, changed, func(first, second input) plan {
			p := b.importPlan(second, b.loadedTable(first), updatedIfChanged)
			p.floor = b.statementFloor(p.reset, "UPDATE customers SET balance = balance + 0.01, source_updated_at = source_updated_at + '1 day'")
			return p
		})},
		{name: "shape-atomic", title: "`--atomic`", plan: b.with(clean, func(in input) plan {
			return b.withCopyFloor(b.taskPlan(task{File: in.path, Type: "customers", Atomic: true}, in, b.emptyTable, inserted))
		})},
		{name: "shape-preview", title: "preview", plan: b.with(plain, func(in input) plan { return b.taskPlan(previewing(in), in, b.emptyTable, inserted) })},
		{name: "shape-report-csv", title: "report of every row, as CSV", plan: b.with(plain, b.reportPlan("report.csv"))},
		{name: "shape-report-xlsx", title: "report of every row, as XLSX", plan: b.with(plain, b.reportPlan("report.xlsx"))},
		{name: "shape-undo", title: "undo", plan: b.with(plain, func(in input) plan {
			p := b.undoPlan(in, b.emptyTable)
			p.floor = b.statementFloor(b.loadedTable(in), "DELETE FROM customers")
			return p
		})},
		{name: "shape-many", title: fmt.Sprintf("%d small imports at once, by as many tenants", smallImports), notOnPage: true, plan: b.with(small, b.manyPlan)},
	}
	for i := range cases {
		cases[i].baseline, cases[i].cells = referenceShape, rows*referenceColumns
	}
	return cases
}

func (b *bench) withCopyFloor(p plan) plan {
	p.floor = b.copyFloor
	return p
}

// altered is the empty reference table after a statement, with pairs of old and new text replaced in its type.
func (b *bench) altered(statement string, typeEdits ...string) step {
	return inOrder(b.emptyTable, b.sql(statement), func(context.Context) error {
		return b.AddType("customers", strings.NewReplacer(typeEdits...).Replace(examples.CustomersType))
	})
}

// reshaped imports the reference workload after an edit of its sheet.
func (b *bench) reshaped(name string, rows int, edit func(*workload.Sheet), reset step) planner {
	return func() (plan, error) {
		in, err := b.generate(name, rows, func(answers *workload.Answers) workload.Sheet {
			sheet := reference(rows).Sheet(answers)
			edit(&sheet)
			return sheet
		})
		return b.withCopyFloor(b.importPlan(in, reset, inserted)), err
	}
}

// replacing puts other text in one column.
func replacing(column int, text func(old string) string) func(*workload.Sheet) {
	return func(sheet *workload.Sheet) {
		rows := sheet.Rows
		sheet.Rows = func(yield func([]workload.Cell) bool) {
			rows(func(row []workload.Cell) bool {
				row[column] = workload.UniqueText(text(row[column].String()))
				return yield(row)
			})
		}
	}
}

func uuidKeys() func(*workload.Sheet) {
	return replacing(0, func(key string) string { return uuid.NewSHA1(uuid.NameSpaceOID, []byte(key)).String() })
}

func longNames() func(*workload.Sheet) {
	words := strings.Fields("order delivery invoice khách hàng giao nhận payment address warehouse call back tomorrow số lượng discount")
	random := rand.New(rand.NewPCG(0, 0))
	return replacing(1, func(name string) string {
		text := []byte(name)
		for len(text) < 1000 {
			text = append(append(text, ' '), words[random.IntN(len(words))]...)
		}
		return string(text)
	})
}

// widePlan repeats the reference's text, number and date columns until there are 100.
func (b *bench) widePlan(rows int) planner {
	repeated := []struct {
		column  int
		sqlType string
	}{{1, "text"}, {4, "text"}, {5, "numeric(12, 2)"}, {6, "date"}}
	var names, columns []string
	for i := range 100 - referenceColumns {
		names = append(names, "extra_"+strconv.Itoa(i))
		columns = append(columns, "ADD "+names[i]+" "+repeated[i%len(repeated)].sqlType)
	}
	widen := func(sheet *workload.Sheet) {
		narrow := sheet.Rows
		sheet.Header = append(sheet.Header, names...)
		sheet.Rows = func(yield func([]workload.Cell) bool) {
			narrow(func(row []workload.Cell) bool {
				for i := range names {
					row = append(row, row[repeated[i%len(repeated)].column])
				}
				return yield(row)
			})
		}
	}
	return b.reshaped("wide.xlsx", rows, widen,
		b.altered("ALTER TABLE customers "+strings.Join(columns, ", "), "columns:\n", "columns:\n  "+strings.Join(names, ":\n  ")+":\n"))
}

func (b *bench) reportPlan(name string) func(input) plan {
	return func(in input) plan {
		var id string
		path := filepath.Join(b.Dir, name)
		return plan{
			reset: inOrder(b.emptyTable, b.load(in, &id)),
			sluice: func(ctx context.Context) (time.Duration, error) {
				defer os.Remove(path)
				saved, err := b.do(ctx, task{ImportID: id, Report: path})
				if err != nil {
					return 0, err
				}
				rows, err := countRows(ctx, path)
				if err == nil && int64(rows-1) != in.answers.Rows {
					return 0, fmt.Errorf("the report has %d rows under its header, not %d", rows-1, in.answers.Rows)
				}
				return saved.took, err
			},
		}
	}
}

func (b *bench) manyPlan(in input) plan {
	return plan{reset: b.emptyTable, sluice: timed(func(ctx context.Context) error {
		group, ctx := errgroup.WithContext(ctx)
		for n := range smallImports {
			group.Go(func() error { return b.importAs(ctx, "tenant-"+strconv.Itoa(n), in) })
		}
		return group.Wait()
	})}
}

func (b *bench) importAs(ctx context.Context, tenant string, in input) (err error) {
	t, signing := importing(in), auth.Settings{Secrets: []string{b.Env["SLUICE_TOKEN_SECRETS"]}}
	if t.Token, err = auth.Mint(signing, auth.Identity{Tenant: tenant, User: "bench", Roles: auth.Roles}, time.Hour); err == nil {
		_, err = b.checked(t, in, inserted, new(string))(ctx)
	}
	return err
}

// appendOnly edits the reference type into one with no key.
var appendOnly = []string{
	"key: [external_id]", "", "[upsert]", "[append]", "conflict: newer_wins", "", "version_column: source_updated_at", "",
	"columns:\n", "columns:\n  external_id:\n  source_updated_at:\n",
}
