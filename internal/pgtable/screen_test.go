package pgtable_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/engine"
	"github.com/sluice/sluice/internal/enginetest"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/store"
)

func countBatches(rig *enginetest.Rig) *atomic.Int64 {
	var batches atomic.Int64
	rig.Engine.Observe = func(ctx context.Context, _ imports.Pass) (context.Context, func(engine.BatchReport)) {
		return ctx, func(engine.BatchReport) { batches.Add(1) }
	}
	return &batches
}

func lines(header string, count int, line func(i int) string) string {
	var text strings.Builder
	text.WriteString(header + "\n")
	for i := range count {
		text.WriteString(line(i) + "\n")
	}
	return text.String()
}

func TestRowsThatConstraintsRefuseCostNoRoundTrip(t *testing.T) {
	t.Parallel()
	rig := enginetest.New(t, `CREATE TABLE sizes (kind text, size int, PRIMARY KEY (kind, size)); INSERT INTO sizes VALUES ('shoe', 1);
		CREATE TABLE colours (name text PRIMARY KEY); INSERT INTO colours VALUES ('red');
		CREATE TABLE items (tenant text, code int, low int, high int DEFAULT 10, kind text DEFAULT 'shoe', size int, colour text REFERENCES colours,
			width int GENERATED ALWAYS AS (high - low) STORED CHECK (width <> 3), CHECK (low < high),
			FOREIGN KEY (kind, size) REFERENCES sizes, UNIQUE (tenant, code))`,
		"table: items\n"+keyed+"columns: {low: , size: , colour: }")
	batches := countBatches(rig)
	cells := []string{"1,1,red", "11,1,red", "7,1,red", "1,2,red", "1,1,pink"}
	file := lines("code,low,size,colour", 1000, func(i int) string { return fmt.Sprint(i, ",", cells[i%5]) })
	imp := expect(t, "COMPLETED_WITH_ERRORS inserted=200 rejected=800", rig.Import(t, file, upsert))
	require.EqualValues(t, 1, batches.Load())
	require.Equal(t, []string{
		"3 rejected check_failed low=11", "4 rejected check_failed low=7", "5 rejected reference_not_found size=2", "6 rejected reference_not_found colour=pink",
	}, rig.Failures(t, imp)[:4])

	groups, err := rig.Store.FailureGroups(t.Context(), imp)
	require.NoError(t, err)
	require.Equal(t, []store.ValueCount{{Value: "11", Count: 200}, {Value: "7", Count: 200}}, groups[0].Values)
	require.Equal(t, `low (11) breaks the rule "low < high". Change it so that the rule holds.`, groups[0].First.Cause.Sentence(cause.English))

	rig.Exec(t, "UPDATE items SET high = 20 WHERE code = 0")
	expect(t, "COMPLETED_WITH_ERRORS updated=1 rejected=1", rig.Import(t, "code,low\n0,15\n5,15\n", upsert))
}

func TestOtherUniqueIndexesDoNotDependOnOrder(t *testing.T) {
	t.Parallel()
	rig := enginetest.New(t, `CREATE TABLE people (tenant text, code text, email text, UNIQUE (tenant, code));
		CREATE UNIQUE INDEX ON people (tenant, lower(email)) WHERE email <> 'none';
		INSERT INTO people VALUES ('acme', 'a', 'a@x'), ('acme', 'b', 'b@x'), ('other', 'z', 'z@x')`,
		"table: people\n"+keyed+"columns: {email: }")
	const file = "code,email\na,A@x\nb,new@x\nc,b@x\nd,same@x\ne,SAME@x\nf,z@x\ng,none\nh,none\ni,\nj,\n"
	const receipt = "COMPLETED_WITH_ERRORS inserted=5 updated=2 invalid=2 rejected=1"
	expect(t, receipt, rig.Import(t, file, imports.Request{DryRun: true}))
	imp := expect(t, receipt, rig.Import(t, file, upsert))
	require.Equal(t, []string{"4 rejected value_taken email=b@x", "5 invalid duplicate_value email=same@x", "6 invalid duplicate_value email=SAME@x"}, rig.Failures(t, imp))
}

const pickyTrigger = `CREATE TABLE items (id serial PRIMARY KEY, tenant text, code int, name text NOT NULL, UNIQUE (tenant, code));
	CREATE FUNCTION picky() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
		IF NEW.name = 'bad' THEN RAISE EXCEPTION 'no bad names'; END IF;
		IF NEW.name = 'quiet' THEN RETURN NULL; END IF;
		IF NEW.code = 9 THEN NEW.name := coalesce(NEW.name, 'filled'); END IF;
		RETURN NEW; END $$;
	CREATE TRIGGER picky BEFORE INSERT OR UPDATE ON items FOR EACH ROW EXECUTE FUNCTION picky()`

func pickyFile() string {
	names := map[int]string{9: "", 10: "", 100: "bad", 101: "bad", 700: "quiet"}
	return lines("code,name", 1000, func(i int) string {
		if name, odd := names[i]; odd {
			return fmt.Sprint(i, ",", name)
		}
		return fmt.Sprint(i, ",good")
	})
}

func TestATriggerFailsItsRowAlone(t *testing.T) {
	t.Parallel()
	rig := enginetest.New(t, pickyTrigger, "table: items\n"+keyed+"columns: {name: }")
	batches := countBatches(rig)
	imp := expect(t, "COMPLETED_WITH_ERRORS inserted=996 invalid=1 rejected=3", rig.Import(t, pickyFile(), upsert))
	require.Equal(t, []string{"12 invalid needed_for_new_row name=", "102 rejected refused =", "103 rejected refused =", "702 rejected ignored ="}, rig.Failures(t, imp))
	require.Less(t, batches.Load(), int64(100))
	require.Equal(t, []string{"(996)"}, rig.Rows(t, "SELECT count(*) FROM items"))
	expect(t, "COMPLETED deleted=996", rig.Undo(t, imp))
}

func TestAtomicNamesTheRowThatOnlyATriggerRefuses(t *testing.T) {
	t.Parallel()
	rig := enginetest.New(t, pickyTrigger, "table: items\n"+keyed+"columns: {name: }")
	file := lines("code,name", 3000, func(i int) string { return fmt.Sprint(i, ",", map[bool]string{true: "bad", false: "good"}[i == 2500]) })
	imp := expect(t, "FAILED atomic_failed not_attempted=2999 rejected=1", rig.Import(t, file, imports.Request{Atomic: true}))
	require.Equal(t, []string{"2502 rejected refused ="}, rig.Failures(t, imp))
	require.Empty(t, rig.Rows(t, "TABLE items"))
}

func TestAValueThatATriggerMendsIsNotRefusedBeforehand(t *testing.T) {
	t.Parallel()
	rig := enginetest.New(t, `CREATE TABLE people (tenant text, code text, name text NOT NULL, email text CHECK (email = lower(email)), UNIQUE (tenant, code));
		CREATE FUNCTION tidy() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.email := lower(NEW.email); RETURN NEW; END';
		CREATE TRIGGER tidy BEFORE INSERT OR UPDATE ON people FOR EACH ROW EXECUTE FUNCTION tidy()`, "table: people\n"+keyed+"columns: {name: , email: }")
	batches := countBatches(rig)
	expect(t, "COMPLETED_WITH_ERRORS inserted=1 invalid=1", rig.Import(t, "code,name,email\na,An,A@x\nb,,b@x\n", upsert))
	require.EqualValues(t, 1, batches.Load())
}

func TestADeferredConstraintNamesItsRow(t *testing.T) {
	t.Parallel()
	rig := enginetest.New(t, `CREATE TABLE rooms (tenant text, code text, booked int4range, UNIQUE (tenant, code),
		CONSTRAINT one_at_a_time EXCLUDE USING gist (booked WITH &&) DEFERRABLE INITIALLY DEFERRED)`, "table: rooms\n"+keyed+"columns: {booked: }")
	imp := expect(t, "COMPLETED_WITH_ERRORS inserted=2 rejected=1", rig.Import(t, "code,booked\na,\"[1,5)\"\nb,\"[4,6)\"\nc,\"[7,8)\"\n", upsert))
	require.Equal(t, []string{"3 rejected overlaps ="}, rig.Failures(t, imp))
}

func TestRowSecurityRefusesRowsOneByOne(t *testing.T) {
	t.Parallel()
	rig := enginetest.New(t, `CREATE TABLE docs (tenant text, code text, owner text, UNIQUE (tenant, code)); GRANT ALL ON docs TO pg_monitor;
		ALTER TABLE docs ENABLE ROW LEVEL SECURITY; CREATE POLICY see ON docs FOR SELECT USING (true);
		CREATE POLICY add ON docs FOR INSERT WITH CHECK (owner = current_setting('app.user'));
		CREATE POLICY edit ON docs FOR UPDATE USING (owner = current_setting('app.user')) WITH CHECK (true);
		INSERT INTO docs VALUES ('acme', 'a', 'ann'), ('acme', 'b', 'bea')`,
		"table: docs\n"+keyed+"role: pg_monitor\nsettings: {app.user: $user}\ncolumns: {owner: }")
	imp := expect(t, "COMPLETED_WITH_ERRORS inserted=1 updated=1 rejected=2", rig.Import(t, "code,owner\na,cy\nb,cy\nc,ann\nd,bea\n", upsert))
	require.Equal(t, []string{"3 rejected row_forbidden =", "5 rejected row_forbidden ="}, rig.Failures(t, imp))
}

func TestAnAlteredTableStopsTheImport(t *testing.T) {
	t.Parallel()
	rig := enginetest.New(t, "CREATE TABLE items (tenant text, code text, price numeric(6,2), UNIQUE (tenant, code))", "table: items\n"+keyed+"columns: {price: }")
	imp := rig.RunTo(t, rig.Queue(t, "code,price\na,1.25\n", upsert), imports.Merging)
	rig.Exec(t, "ALTER TABLE items ALTER price TYPE numeric(6,1)")
	expect(t, "FAILED table_altered not_attempted=1", rig.Run(t, imp))
	require.Empty(t, rig.Rows(t, "TABLE items"))
}
