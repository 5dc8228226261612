package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/examples"
	"github.com/sluice/sluice/internal/pgtest"
)

// requireImportsOnce imports a file whose rows are all good, and again, which must change nothing.
func requireImportsOnce(d *Deployment, name, csv string, flags ...string) {
	d.T.Helper()
	args := append([]string{"import", d.Write(name+".csv", csv), "--type", name}, flags...)
	rows := strings.Count(csv, "\n") - 1
	require.EqualValues(d.T, rows, d.Receipt(0, args...).GetCounts().GetInserted(), name)
	require.EqualValues(d.T, rows, d.Receipt(0, args...).GetCounts().GetUnchanged(), name)
}

func example(t *testing.T, path string) string {
	t.Helper()
	content, err := examples.Files.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func TestTheExamplesImport(t *testing.T) {
	t.Parallel()
	names := []string{"customers", "products", "employees"}
	opts := Options{Types: map[string]string{}}
	for _, name := range names {
		opts.SQL += example(t, name+"/schema.sql")
		opts.Types[name] = example(t, name+"/"+name+".yaml")
	}
	d := Deploy(t, opts)
	for _, name := range names {
		requireImportsOnce(d, name, example(t, name+"/"+name+".csv"))
	}
	require.Equal(t, "13615.30", pgtest.Value[string](t, d.DB, `SELECT sum(balance)::text FROM customers`))
	require.Equal(t, []string{"COFFEE 8.50 active", "COFFEE 9.90 active", "GEAR 4.75 retired", "TEA 12.00 draft"}, pgtest.Column[string](t, d.DB,
		`SELECT concat_ws(' ', code, price, status) FROM products JOIN categories c ON c.id = category_id ORDER BY sku`))
	require.Equal(t, []string{"0102 0101 2021-02-15", "0103 0101 2022-09-01", "0104 0102 2024-06-03"}, pgtest.Column[string](t, d.DB,
		`SELECT concat_ws(' ', e.number, m.number, e.hired_on) FROM employees e JOIN employees m ON m.id = e.manager_id ORDER BY 1`))
}

func TestTheTypesInTheManualImport(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(ProjectFile(t, "docs/import-types.md"))
	require.NoError(t, err)
	opts := Options{Types: map[string]string{}}
	for _, block := range regexp.MustCompile("(?s)```(sql|yaml)\n((?:table: (\\w+))?.*?)```").FindAllStringSubmatch(string(page), -1) {
		if block[1] == "sql" {
			opts.SQL += block[2]
		} else {
			opts.Types[block[3]] = block[2]
		}
	}
	require.Len(t, opts.Types, 3)
	d := Deploy(t, opts)
	d.DB.Exec(t, `
		INSERT INTO countries (code) VALUES ('GB');
		INSERT INTO depots (org, name) VALUES ('other', 'Dock'), ('default', 'Dock');
		INSERT INTO price_lists (tenant_id, name) VALUES ('other', 'Retail'), ('default', 'Retail')`)

	requireImportsOnce(d, "contacts", "Code,Name,Thư điện tử,Changed at\nC1,Lan,lan@example.com,2025-01-06 09:30\n")
	requireImportsOnce(d, "shipments", "Number,Country,Depot,Follows,Sent on,Arrived on\nS1,UK,Dock,S2,2025-01-06,\nS2,GB,,,2025-01-02,2025-01-03\n")
	require.Equal(t, "1 2", pgtest.Value[string](t, d.DB, `SELECT concat_ws(' ', country_id, depot_id) FROM shipments WHERE follows_id IS NOT NULL`))
	early := d.Receipt(3, "import", d.Write("early.csv", "Number,Sent on,Arrived on\nS3,2025-01-06,2025-01-05\n"), "--type", "shipments")
	require.Contains(t, d.Expect(0, "errors", early.GetId()), "A shipment cannot arrive before it is sent.")
	requireImportsOnce(d, "prices", "SKU,Amount\nA,1.50\n", "--param", "list=Retail")
	require.Equal(t, "2 import tester 1", pgtest.Value[string](t, d.DB, `SELECT concat_ws(' ', list_id, source, changed_by, revision) FROM prices`))
}

func TestInitWritesTypesThatImport(t *testing.T) {
	t.Parallel()
	d := Deploy(t, Options{SQL: `CREATE TABLE products (sku text PRIMARY KEY, name text NOT NULL, price numeric(8,2))`})
	printed := d.Expect(0, "init", "products")
	require.Contains(t, printed, "key: [sku]")
	requireImportsOnce(d, "products", "SKU,Name,Price\n007,Tea,4.5\n")

	const orders = "Mã đơn,Khách hàng,Ngày đặt,Thành tiền\n001,Lan,25/03/2024,1.250.000\n002,Minh,01/04/2024,90.000\n"
	d.DB.Exec(t, d.Expect(0, "init", "--from", d.Write("Orders.csv", orders)))
	requireImportsOnce(d, "orders", orders)
	require.Equal(t, "90000 2024-04-01", pgtest.Value[string](t, d.DB, `SELECT concat_ws(' ', thanh_tien, ngay_dat) FROM orders WHERE ma_don = '002'`))

	edited := d.Write("types/products.yaml", "# Mine.\n"+printed)
	require.Contains(t, d.Run("init", "products").Stderr, "left as it is")
	kept, err := os.ReadFile(edited)
	require.NoError(t, err)
	require.Equal(t, "# Mine.\n"+printed, string(kept))
}
