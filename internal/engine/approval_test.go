package engine_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/control"
	"github.com/sluice/sluice/internal/enginetest"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/store"
)

const (
	stock = `CREATE TABLE stock (id serial PRIMARY KEY, tenant text, code text, price int, qty int, secret text DEFAULT 'hidden', UNIQUE (tenant, code));
		INSERT INTO stock (tenant, code, price, qty) VALUES ('acme', 'a', 1, 1), ('acme', 'b', 2, 2), ('acme', 'c', 3, 3), ('acme', 'd', 4, 4)`
	stockColumns = "table: stock\nkey: [code]\ntenant_column: tenant\nmodes: [upsert, sync]\nsync: {scope: [tenant]}\ncolumns: {price: , qty: }\n"
	stockType    = stockColumns + "conflict: file_wins\n"
	stockPrices  = "SELECT code, price FROM stock ORDER BY code"
)

var (
	upsert   imports.Request
	reviewed = imports.Request{Review: true}
	synced   = imports.Request{Mode: imports.Sync}
)

func expect(t *testing.T, receipt string, imp *imports.Import) *imports.Import {
	t.Helper()
	require.Equal(t, receipt, enginetest.Receipt(imp))
	return imp
}

func TestOnlyWhatWasShownIsApplied(t *testing.T) {
	t.Parallel()
	rig := enginetest.New(t, stock, stockType)
	imp := expect(t, "AWAITING_APPROVAL inserted=2 updated=3 unchanged=1", rig.Import(t, "code,price\na,10\nb,20\nc,30\nd,4\ne,50\nf,60\n", reviewed))
	require.Equal(t, map[string]int64{"price": 3}, imp.Plan.Columns)
	require.False(t, imp.HoldsLease)

	rig.Exec(t, `UPDATE stock SET qty = 0 WHERE code = 'b'; DELETE FROM stock WHERE code = 'c'; UPDATE stock SET price = 44 WHERE code = 'd';
		INSERT INTO stock (tenant, code, price) VALUES ('acme', 'e', 5)`)
	expect(t, "COMPLETED_WITH_ERRORS inserted=1 updated=1 conflict=4", rig.Approve(t, imp))
	require.Equal(t, []string{"(a,10)", "(b,2)", "(d,44)", "(e,5)", "(f,60)"}, rig.Rows(t, stockPrices))
}

func TestAPreviewPagesThroughTheTypesColumnsAlone(t *testing.T) {
	t.Parallel()
	rig := enginetest.New(t, stock, stockType)
	imp := expect(t, "AWAITING_APPROVAL sync_deletes_many inserted=1 updated=1 unchanged=2 deleted=1", rig.Import(t, "code,price\na,10\nb,2\nc,3\ne,50\n", synced))
	first, next, err := ledger.PlannedRows(t.Context(), rig.Store, imp, nil, 0, 2)
	require.NoError(t, err)
	rest, end, err := ledger.PlannedRows(t.Context(), rig.Store, imp, nil, next, 2)
	require.NoError(t, err)
	require.Zero(t, end)
	require.Equal(t, []ledger.PlannedRow{
		{Row: 2, Outcome: imports.Updated, Key: []string{"a"}, Cells: []ledger.PlannedCell{{Column: "price", Before: new("1"), After: new("10")}}},
		{Outcome: imports.Deleted, Key: []string{"d"}, Cells: []ledger.PlannedCell{
			{Column: "code", Before: new("d")}, {Column: "price", Before: new("4")}, {Column: "qty", Before: new("4")},
		}},
		{Row: 5, Outcome: imports.Inserted, Key: []string{"e"}, Cells: []ledger.PlannedCell{{Column: "code", After: new("e")}, {Column: "price", After: new("50")}}},
	}, append(first, rest...))

	cancelled, err := rig.Control.Cancel(t.Context(), rig.Caller, imp.ID)
	require.NoError(t, err)
	expect(t, "CANCELLED not_attempted=4", cancelled)
}

func TestASecondPersonMustApprove(t *testing.T) {
	t.Parallel()
	rig := enginetest.New(t, stock, stockType+"review: {second_person: true}")
	imp := expect(t, "AWAITING_APPROVAL updated=1", rig.Import(t, "code,price\na,10\n", upsert))
	_, err := rig.Control.Approve(t.Context(), rig.Caller, imp.ID)
	require.ErrorIs(t, err, cause.NeedsSecondPerson.With())
	rig.Caller.User = "bea"
	expect(t, "COMPLETED updated=1", rig.Approve(t, imp))
}

func TestAWaitForApprovalExpires(t *testing.T) {
	t.Parallel()
	rig := enginetest.New(t, stock, stockType)
	imp := rig.Import(t, "code,price\na,10\n", reviewed)
	early, err := rig.Control.Expire(t.Context(), imp.ID)
	require.NoError(t, err)
	expect(t, "AWAITING_APPROVAL updated=1", early)
	rig.Exec(t, "UPDATE sluice.imports SET deadline = now() - interval '1 second'")
	late, err := rig.Control.Expire(t.Context(), imp.ID)
	require.NoError(t, err)
	expect(t, "CANCELLED wait_expired not_attempted=1", late)
}

func TestSyncSparesInvalidLinesAndNewerRows(t *testing.T) {
	t.Parallel()
	rig := enginetest.New(t, stock, stockType)
	imp := rig.Queue(t, "code,price\na,1\nb,dear\n", synced)
	rig.Exec(t, "UPDATE stock SET qty = 0 WHERE code = 'c'; INSERT INTO stock (tenant, code) VALUES ('acme', 'new')")
	expect(t, "COMPLETED_WITH_ERRORS unchanged=1 invalid=1 deleted=1", rig.Approve(t, rig.Run(t, imp)))
	require.Equal(t, []string{"(a,1)", "(b,2)", "(c,3)", "(new,)"}, rig.Rows(t, stockPrices))
}

func TestReportLetsEditsSinceTheUploadWin(t *testing.T) {
	t.Parallel()
	rig := enginetest.New(t, stock, stockColumns+"conflict: report")
	imp := rig.Queue(t, "code,price\na,10\nb,20\nc,3\n", upsert)
	rig.Exec(t, "UPDATE stock SET qty = 0 WHERE code IN ('b', 'c')")
	expect(t, "COMPLETED_WITH_ERRORS updated=1 unchanged=1 conflict=1", rig.Run(t, imp))
}

func TestMondaysFileNeverOverwritesTuesdays(t *testing.T) {
	t.Parallel()
	rig := enginetest.New(t, stock, stockType)
	monday, tuesday := rig.Queue(t, "code,price\na,10\nb,20\n", upsert), rig.Queue(t, "code,price\na,11\n", upsert)
	tuesday = rig.RunTo(t, tuesday, imports.Validating)
	_, err := rig.Engine.Validate(t.Context(), tuesday.ID)
	require.ErrorIs(t, err, store.ErrNotItsTurn)

	_, err = rig.Control.Park(t.Context(), monday.ID, cause.RowsLocked.With())
	require.NoError(t, err)
	expect(t, "COMPLETED updated=1", rig.Run(t, tuesday))
	monday, err = rig.Control.Redrive(t.Context(), rig.Caller, monday.ID)
	require.NoError(t, err)
	expect(t, "COMPLETED_WITH_ERRORS updated=1 conflict=1", rig.Run(t, monday))
	require.Equal(t, []string{"(a,11)", "(b,20)", "(c,3)", "(d,4)"}, rig.Rows(t, stockPrices))
}

func TestAtomicIsRefusedWhenItWouldLockTooMuch(t *testing.T) {
	t.Parallel()
	rig := enginetest.New(t, stock, stockType+"atomic: {required: true, max_locked_rows: 1}")
	expect(t, "FAILED atomic_too_large not_attempted=2", rig.Import(t, "code,price\na,10\nb,20\n", upsert))
	expect(t, "COMPLETED inserted=2 updated=1", rig.Import(t, "code,price\na,10\nx,1\ny,1\n", upsert))
}

func TestUndoGoesColumnByColumn(t *testing.T) {
	t.Parallel()
	rig := enginetest.New(t, stock, stockType)
	imp := expect(t, "COMPLETED inserted=1 updated=2", rig.Import(t, "code,price,qty\na,10,1\nb,20,20\ne,5,5\n", upsert))
	rig.Exec(t, "UPDATE stock SET qty = qty - 1 WHERE code IN ('a', 'b'); ALTER TABLE stock ADD note text DEFAULT 'new'")
	undo, err := rig.Control.Undo(t.Context(), rig.Caller, control.NewUndo{Parent: imp.ID, Review: true})
	require.NoError(t, err)
	undo = expect(t, "COMPLETED_WITH_ERRORS updated=1 conflict=1 deleted=1", rig.Approve(t, rig.Run(t, undo)))
	require.Equal(t, []string{"3 conflict value_edited_since_import qty=b"}, rig.Failures(t, undo))
	require.Equal(t, []string{"(a,1,0)", "(b,2,19)", "(c,3,3)", "(d,4,4)"}, rig.Rows(t, "SELECT code, price, qty FROM stock ORDER BY code"))
}

func TestASecondUndoDoesWhatTheFirstCouldNot(t *testing.T) {
	t.Parallel()
	rig := enginetest.New(t, stock+"; CREATE TABLE orders (item int REFERENCES stock)", stockType)
	imp := rig.Import(t, "code,price\na,10\nx,1\ny,2\nz,3\n", upsert)
	rig.Exec(t, "INSERT INTO orders SELECT id FROM stock WHERE code = 'x'; UPDATE stock SET code = 'renamed' WHERE code = 'z'")
	expect(t, "COMPLETED_WITH_ERRORS updated=1 conflict=2 deleted=1", rig.Undo(t, imp))
	rig.Exec(t, "DELETE FROM orders")
	expect(t, "COMPLETED_WITH_ERRORS unchanged=2 conflict=1 deleted=1", rig.Undo(t, imp))
}

func TestUndoIsRefusedWithItsReason(t *testing.T) {
	t.Parallel()
	rig := enginetest.New(t, stock, stockType)
	refusal := func(imp *imports.Import) error {
		_, err := rig.Control.Undo(t.Context(), rig.Caller, control.NewUndo{Parent: imp.ID})
		return err
	}
	require.ErrorIs(t, refusal(rig.Import(t, "code,price\na,1\n", upsert)), cause.NothingToUndo.With())
	imp := rig.Import(t, "code,price\na,2\n", upsert)
	rig.Undo(t, imp)
	require.ErrorIs(t, refusal(imp), cause.AlreadyUndone.With())
	imp = rig.Import(t, "code,price\na,3\n", upsert)
	rig.Exec(t, "UPDATE sluice.imports SET undo_until = now() WHERE id = $1", imp.ID)
	require.ErrorIs(t, refusal(imp), cause.UndoUnavailable.With())
	rig.Define(t, stockType+"undo: off")
	require.ErrorIs(t, refusal(rig.Import(t, "code,price\na,4\n", upsert)), cause.UndoUnavailable.With())
}
