package main

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"connectrpc.com/connect"

	"github.com/sluice/sluice/internal/workload"
	sluicev1 "github.com/sluice/sluice/proto/sluice/v1"
)

// reference is the reference workload at a size.
func reference(rows int) workload.Customers { return workload.Customers{Rows: rows, Invalid: 0.01} }

func withChanges(c workload.Customers, share float64) workload.Customers {
	c.Changed = share
	return c
}

func (b *bench) cases() []benchCase {
	var (
		xlsx      = source{b.File, "customers.xlsx", reference(b.Rows)}
		changed   = source{b.ChangedFile, "changed.xlsx", withChanges(reference(b.Rows), 0.1)}
		csv       = source{b.CSVFile, "customers.csv", reference(b.Rows)}
		longCSV   = source{"", "long.csv", reference(10 * b.Rows)}
		tiny      = source{"", "tiny.xlsx", reference(100)}
		scattered = source{"", "scattered.xlsx", workload.Customers{Rows: b.Rows / 100, FirstKey: b.Rows, KeyGap: 999}}
		badEmails = source{"", "emails.xlsx", workload.Customers{Rows: b.Rows, Invalid: 0.3}}
		badCodes  = source{"", "codes.xlsx", workload.Customers{Rows: b.Rows, Unknown: 0.3}}

		withCheck  = inOrder(b.emptyTable, b.sql(countryCheck))
		referring  = inOrder(b.emptyTable, b.sql(countryKey))
		one, ten   = short(b.Rows), short(10 * b.Rows)
		hundredth  = short(b.Rows / 100)
		importInto = func(s source, reset step, written outcome) planner {
			return b.with(s, func(in input) plan { return b.importPlan(in, reset, written) })
		}
		withPeer = func(s source, reset step) planner {
			return b.with(s, func(in input) plan { return b.againstPeer(in, b.importPlan(in, reset, inserted)) })
		}
		withErrors = func(s source, reset step) planner {
			return b.with(s, func(in input) plan { return b.errorsPlan(in, reset) })
		}
	)
	return []benchCase{
		{name: "xlsx", title: one + "-row XLSX, empty table", plan: withPeer(xlsx, b.emptyTable)},
		{name: "changed", title: "the same, 10% changed", plan: b.withBoth(xlsx, changed, func(first, second input) plan {
			return b.againstPeer(second, b.importPlan(second, b.loadedTable(first), updatedIfChanged))
		})},
		{name: "big-table", title: "the same into a table of " + ten + " rows", plan: withPeer(xlsx, b.filledTable)},
		{name: "scattered", title: hundredth + " keys scattered over " + ten + " rows", baseline: "scattered-empty", plan: b.with(scattered, b.scatteredPlan)},
		{name: "scattered-empty", title: "those keys, empty table", plan: importInto(scattered, b.emptyTable, inserted)},
		{name: "csv", title: one + "-row CSV, empty table", plan: withPeer(csv, b.emptyTable)},
		{name: "read", title: "reading the XLSX alone (the peer is calamine)", plan: b.with(xlsx, b.readingPlan)},
		{name: "tiny", title: "100 rows, command to receipt", plan: importInto(tiny, b.emptyTable, inserted)},
		{name: "errors-go", title: "30% bad emails", baseline: "xlsx", plan: withErrors(badEmails, b.emptyTable)},
		{name: "errors-check", title: "30% refused by a CHECK", baseline: "xlsx", plan: withErrors(badCodes, withCheck)},
		{name: "foreign-key", title: "the XLSX, into a table with a foreign key", baseline: "xlsx", plan: importInto(xlsx, referring, inserted)},
		{name: "errors-key", title: "30% refused by that foreign key", baseline: "foreign-key", plan: withErrors(badCodes, referring)},
		{name: "preview", title: "preview, empty table", baseline: "xlsx", plan: b.with(xlsx, func(in input) plan {
			return b.taskPlan(previewing(in), in, b.emptyTable, inserted)
		})},
		{name: "preview-changed", title: "preview, 10% changed", baseline: "changed", plan: b.withBoth(xlsx, changed, func(first, second input) plan {
			return b.taskPlan(previewing(second), second, b.loadedTable(first), updatedIfChanged)
		})},
		{name: "undo", title: "undo of the XLSX", baseline: "xlsx", plan: b.with(xlsx, func(in input) plan { return b.undoPlan(in, b.emptyTable) })},
		{name: "undo-changed", title: "undo of 10% changed", baseline: "changed", plan: b.withBoth(xlsx, changed, func(first, second input) plan {
			return b.undoPlan(second, b.loadedTable(first))
		})},
		{name: "long-csv", title: ten + "-row CSV, empty table", baseline: "csv", plan: importInto(longCSV, b.emptyTable, inserted)},
	}
}

func short(n int) string {
	switch {
	case n%1e6 == 0:
		return strconv.Itoa(n/1e6) + "M"
	case n%1e3 == 0:
		return strconv.Itoa(n/1e3) + "k"
	}
	return strconv.Itoa(n)
}

type planner = func() (plan, error)

func (b *bench) with(s source, build func(input) plan) planner {
	return b.withBoth(s, s, func(in, _ input) plan { return build(in) })
}

func (b *bench) withBoth(first, second source, build func(_, _ input) plan) planner {
	return func() (plan, error) {
		before, err := b.customers(first)
		if err != nil {
			return plan{}, err
		}
		after, err := b.customers(second)
		return build(before, after), err
	}
}

// outcome says how many of a file's valid rows must be inserted, updated and unchanged.
type outcome func(*workload.Answers) [3]int64

func inserted(a *workload.Answers) [3]int64 { return [3]int64{a.Valid, 0, 0} }
func updated(a *workload.Answers) [3]int64  { return [3]int64{0, a.Valid, 0} }
func updatedIfChanged(a *workload.Answers) [3]int64 {
	return [3]int64{0, a.Changed, a.Valid - a.Changed}
}

func (in input) check(counts *sluicev1.Counts, written outcome) error {
	got := [3]int64{int64(counts.GetInserted()), int64(counts.GetUpdated()), int64(counts.GetUnchanged())}
	if in.answers != nil && (got != written(in.answers) || int64(counts.GetInvalid()+counts.GetRejected()) != in.answers.Invalid) {
		return fmt.Errorf("the file has %+v, but the receipt says %v", *in.answers, counts)
	}
	return nil
}

func importing(in input) task { return task{File: in.path, Type: "customers"} }

func previewing(in input) task { return task{File: in.path, Type: "customers", Preview: true} }

// load imports a file as part of a reset, and keeps the import's ID for what follows.
func (b *bench) load(in input, id *string) step {
	return func(ctx context.Context) error {
		receipt, err := b.viaAPI(ctx, importing(in))
		*id = receipt.GetId()
		return err
	}
}

// checked carries out an import, checks its counts, and keeps its ID.
func (b *bench) checked(t task, in input, written outcome, id *string) timedStep {
	return func(ctx context.Context) (time.Duration, error) {
		result, err := b.do(ctx, t)
		if err != nil {
			return 0, err
		}
		receipt, err := b.api(t).Get(ctx, result.id)
		if *id = result.id; err != nil {
			return 0, err
		}
		counts := receipt.GetCounts()
		if t.Preview {
			counts = receipt.GetPlan().GetCounts()
		}
		return result.took, in.check(counts, written)
	}
}

func (b *bench) importPlan(in input, reset step, written outcome) plan {
	return b.taskPlan(importing(in), in, reset, written)
}

func (b *bench) taskPlan(t task, in input, reset step, written outcome) plan {
	return plan{reset: reset, sluice: b.checked(t, in, written, new(string))}
}

// scatteredPlan's floor updates the same keys, which the generator spaces a thousand apart.
func (b *bench) scatteredPlan(in input) plan {
	p := b.importPlan(in, b.filledTable, updated)
	p.floor = b.statementFloor(b.filledTable, fmt.Sprintf(`UPDATE customers SET balance = 1, source_updated_at = now()
		WHERE tenant_id = 'default' AND external_id = ANY (ARRAY(SELECT 'C' || lpad(n::text, 10, '0') FROM generate_series(%d, %d, 1000) n))`,
		b.Rows, 11*b.Rows-1))
	return p
}

func (b *bench) againstPeer(in input, p plan) plan {
	p.peer = b.peerImport(in)
	return p
}

func (b *bench) errorsPlan(in input, reset step) plan {
	var id string
	return plan{
		reset:  reset,
		sluice: b.checked(importing(in), in, inserted, &id),
		firstErrors: timed(func(ctx context.Context) error {
			page, err := b.api(importing(in)).ListErrors(ctx, connect.NewRequest(&sluicev1.ListErrorsRequest{ImportId: id, PageSize: 100}))
			if err == nil && len(page.Msg.GetErrors()) != 100 {
				return fmt.Errorf("the first page has %d errors", len(page.Msg.GetErrors()))
			}
			return err
		}),
	}
}

// undoPlan checks that the undo gives back the rows from before the import.
func (b *bench) undoPlan(in input, reset step) plan {
	var id, before string
	remember := func(ctx context.Context) (err error) {
		before, err = b.fingerprint(ctx)
		return err
	}
	return plan{
		reset: inOrder(reset, remember, b.load(in, &id)),
		sluice: func(ctx context.Context) (time.Duration, error) {
			undone, err := b.do(ctx, task{ImportID: id})
			if err != nil {
				return 0, err
			}
			after, err := b.fingerprint(ctx)
			if err == nil && after != before {
				return 0, fmt.Errorf("the undo left %s, not %s", after, before)
			}
			return undone.took, err
		},
	}
}
