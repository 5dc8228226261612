package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/sluice/sluice/devstack/child"
	"github.com/sluice/sluice/internal/batchapi/batchtest"
	"github.com/sluice/sluice/internal/workload"
)

// The readings of the pages for those who import.

func readREADME(r *reader) {
	r.next("go install ./cmd/sluice") // Program has built that package.
	importProducts(r)
	r.requireRows("TABLE products", "A-1|Kettle|24.90")
}

func importProducts(r *reader) {
	r.dev()
	r.keep("export")
	r.run("CREATE TABLE products", 0)
	r.run("sluice init", 0)
	require.FileExists(r.T, filepath.Join(r.Dir, "types/products.yaml"))
	r.run("> products.csv", 0)
	r.run("sluice import", 0)
}

func readGettingStarted(r *reader) {
	require.Contains(r.T, r.sh(0, r.next("sluice demo")+" --rows 200"), "/#token=")
	importProducts(r)
	r.run("sluice init stock", 0)
	r.run("sluice import", 0)
	for _, table := range []string{"products", "stock"} {
		r.requireRows("SELECT sku, name, price FROM "+table+" ORDER BY sku", "A-1|Kettle|24.90", "B-2|Teapot|12.50")
	}
}

func readImportTypes(r *reader) {
	r.Deployment = Deploy(r.T, Options{SQL: fenced(r.page, "sql")[0]})
	r.prelude += "SLUICE_DATABASE_URL='" + r.DB.URL + "'\n" // The service's role may create no table.
	r.run("sluice init contacts", 0)
	require.Contains(r.T, contentOf(r.T, filepath.Join(r.Dir, "types/contacts.yaml")), "tenant_column: tenant_id")
	r.workbook("orders.xlsx", "Sheet1", "Order,Item", "O-1,Kettle")
	r.run("--from orders.xlsx", 0)
	r.Expect(0, "import", "orders.xlsx", "--type", "orders")
	r.requireRows("SELECT item FROM orders", "Kettle")
}

// workbook writes lines of comma-separated text to a sheet.
func (r *reader) workbook(name, sheet string, lines ...string) {
	book := excelize.NewFile()
	require.NoError(r.T, book.SetSheetName("Sheet1", sheet))
	for i, line := range lines {
		cells := strings.Split(line, ",")
		require.NoError(r.T, book.SetSheetRow(sheet, fmt.Sprint("A", i+1), &cells))
	}
	require.NoError(r.T, book.SaveAs(filepath.Join(r.Dir, name)))
}

// firstSheet returns a workbook's rows as lines of comma-separated text.
func (r *reader) firstSheet(name string) (lines []string) {
	book, err := excelize.OpenFile(filepath.Join(r.Dir, name))
	require.NoError(r.T, err)
	rows, err := book.GetRows(book.GetSheetName(0))
	require.NoError(r.T, err)
	for _, row := range rows {
		lines = append(lines, strings.Join(row, ","))
	}
	return lines
}

// correct replaces the one cell of a workbook that holds old.
func (r *reader) correct(name, old, value string) {
	book, err := excelize.OpenFile(filepath.Join(r.Dir, name))
	require.NoError(r.T, err)
	cells, err := book.SearchSheet("Sheet1", old)
	require.NoError(r.T, err)
	require.Len(r.T, cells, 1)
	require.NoError(r.T, book.SetCellValue("Sheet1", cells[0], value))
	require.NoError(r.T, book.Save())
}

// deployCustomers writes customers.xlsx, whose rows are good but for the given ones.
func deployCustomers(r *reader, faulty map[int]string) {
	r.Deployment = Deploy(r.T, Options{
		SQL: `CREATE TABLE customers (code text PRIMARY KEY, email text CONSTRAINT banned CHECK (email <> 'ban@example.com'), country text)`,
		Types: map[string]string{"customers": "table: customers\nkey: [code]\ntenants: [default]\nconflict: file_wins\n" +
			"columns:\n  email: {format: email}\n  country: {values: [GB, VN]}\n"},
	})
	lines := []string{"code,email,country"}
	for row := 2; row <= 17; row++ {
		cells, isFaulty := faulty[row]
		if !isFaulty {
			cells = "good@example.com,VN"
		}
		lines = append(lines, fmt.Sprintf("C%d,%s", row, cells))
	}
	r.workbook("customers.xlsx", "Sheet1", lines...)
}

func readCLI(r *reader) {
	deployCustomers(r, map[int]string{3: "nobody,VN"})
	r.run("sluice import", 3)
	r.requireRows("SELECT count(*) FROM customers", "15")
	r.fillID(strings.TrimSpace(r.sh(0, `psql "$SLUICE_DATABASE_URL" -XAtc 'SELECT id FROM sluice.imports'`)))
	r.run("sluice report", 0)
	r.correct("failed.xlsx", "nobody", "an@example.com")
	r.run("sluice retry", 0)
	r.requireRows("SELECT email FROM customers WHERE code = 'C3'", "an@example.com")
}

func readErrors(r *reader) {
	deployCustomers(r, map[int]string{3: "ban@example.com,VN", 4: "four,VN", 5: "five,VN", 6: "good@example.com,UK", 17: "seventeen,VN"})
	r.fillID(r.Receipt(3, "import", "customers.xlsx", "--type", "customers").GetId())
	r.run("--summary", 0, "UK", "seventeen")
	require.NotContains(r.T, r.run("--column country", 0, "UK"), "seventeen")
	r.run("-o failed.xlsx", 0)
	require.Len(r.T, r.firstSheet("failed.xlsx"), 1+5)
	r.run("--all -o rows.csv", 0)
	require.Equal(r.T, 11, strings.Count(contentOf(r.T, filepath.Join(r.Dir, "rows.csv")), ",inserted,"))

	// Each retry mends one more row.
	r.DB.Exec(r.T, "ALTER TABLE customers DROP CONSTRAINT banned")
	r.correct("failed.xlsx", "four", "four@example.com")
	r.correct("customers.xlsx", "five", "five@example.com")
	for _, retry := range []struct {
		words string
		code  int
		row   string
	}{
		{"sluice retry ID", 3, "C3|ban@example.com|VN"},
		{"failed.xlsx", 3, "C4|four@example.com|VN"},
		{"customers.xlsx", 3, "C5|five@example.com|VN"},
		{"--replace", 3, "C6|good@example.com|GB"},
		{"--set", 0, "C17|an@example.com|VN"},
	} {
		code, _, _ := strings.Cut(retry.row, "|")
		query := "SELECT * FROM customers WHERE code = '" + code + "'"
		r.requireRows(query)
		r.run(retry.words, retry.code)
		r.requireRows(query, retry.row)
	}

	r.run("-o blank.xlsx", 0)
	require.Len(r.T, r.firstSheet("blank.xlsx"), 1)
	r.run("--with-data -o customers.xlsx", 0)
	require.EqualValues(r.T, 16, r.Receipt(0, "import", "customers.xlsx", "--type", "customers").GetCounts().GetUnchanged())
}

func readFiles(r *reader) {
	r.workbook("orders.xlsx", "March", "Order,Item", "O-1,Kettle")
	r.Write("orders.csv", "Order,Item\nO-1,\xd0\xe8n\n")
	r.run("inspect orders.xlsx", 0, "March", "Kettle")
	r.run("--cells", 0, `"row": ?2, ?"cells": ?\["O-1", ?"Kettle"\]`)
	r.run("--encoding", 0, "Đèn")
}

func readAPI(r *reader) {
	r.Deployment = Deploy(r.T, Options{})
	r.Customers("customers.csv", workload.Customers{Rows: 1})
	id := r.Receipt(0, "import", "customers.csv", "--type", "customers").GetId()

	// The machine may lack curl, so the shell only expands its arguments, and the request is made here.
	r.prelude += `curl() { printf '%s\n' "$@"; }` + "\n"
	args := strings.Split(strings.TrimSpace(r.run("curl", 0)), "\n")
	request, err := http.NewRequestWithContext(r.T.Context(), http.MethodPost, args[0], nil)
	require.NoError(r.T, err)
	for option := range slices.Chunk(args[1:], 2) {
		if option[0] == "-d" {
			request.Body = io.NopCloser(strings.NewReader(option[1]))
			continue
		}
		require.Equal(r.T, "-H", option[0])
		name, value, _ := strings.Cut(option[1], ": ")
		request.Header.Set(name, value)
	}
	var list struct{ Imports []struct{ ID, Status string } }
	decodeAnswer(r.T, request, &list)
	require.Equal(r.T, []struct{ ID, Status string }{{id, "COMPLETED"}}, list.Imports)
}

func decodeAnswer(t testing.TB, request *http.Request, into any) {
	t.Helper()
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	require.Equal(t, http.StatusOK, response.StatusCode)
	require.NoError(t, json.NewDecoder(response.Body).Decode(into))
}

func readEndpoints(r *reader) {
	importContacts(r)
	settleContacts(r)
}

func importContacts(r *reader) {
	require.NoError(r.T, os.CopyFS(filepath.Join(r.Dir, "examples/contacts"), os.DirFS(ProjectFile(r.T, "examples/contacts"))))
	port, err := child.FreePort(0)
	require.NoError(r.T, err)
	address := child.Address(port)
	r.fill(`127\.0\.0\.1:8091`, address)

	// The program that go run starts would outlive it.
	build := exec.Command("go", "build", "-buildvcs=false", "-o", r.Dir, strings.Fields(r.next("go run"))[2])
	build.Dir = ProjectFile(r.T, ".")
	out, err := build.CombinedOutput()
	require.NoError(r.T, err, "%s", out)
	r.serve("./api -listen "+address, address)
	r.dev()
	r.keep("export")
	r.run("sluice import", 0)

	request, err := http.NewRequestWithContext(r.T.Context(), http.MethodGet, "http://"+address, nil)
	require.NoError(r.T, err)
	var items map[string][]batchtest.Item
	decodeAnswer(r.T, request, &items)
	require.Len(r.T, items, 4)
	require.Equal(r.T, []batchtest.Item{{ID: 4, Version: 1, Fields: map[string]any{
		"code": "C-3", "name": "Trần Thị Mai", "email": "mai@example.com", "joined": "2024-03-18", "manager_id": float64(items["C-2"][0].ID),
	}}}, items["C-3"])
}

// settleContacts uses the page's own type. Rows 7 and 9 get no answer, and only row 7 lands.
func settleContacts(r *reader) {
	api, sent := batchtest.New(), map[string]bool{}
	api.Script(func(request batchtest.Request) batchtest.Fate {
		switch {
		case request.Code != "C7" && request.Code != "C9":
			return batchtest.Fate{}
		case request.Writes():
			sent[request.Code] = true
			return batchtest.Fate{Omit: true, Ignore: request.Code == "C9"}
		case sent[request.Code]:
			return batchtest.Fate{Status: http.StatusNotFound} // Which proves nothing.
		}
		return batchtest.Fate{}
	})
	server := httptest.NewServer(api)
	r.T.Cleanup(server.Close)
	r.Deployment = Deploy(r.T, Options{
		Types: map[string]string{"contacts": fenced(r.page, "yaml")[0]},
		Env:   []string{"CONTACTS_URL=" + server.URL + "/$batch", "CONTACTS_TOKEN=any"},
	})
	r.prelude, _, _ = strings.Cut(r.prelude, "export") // Those were the settings of sluice dev.
	r.Write("contacts.csv", "Code,Manager\nC2,\nC3,\nC4,\nC5,\nC6,\nC7,\nC8,C7\nC9,\nC10,C9\n")
	r.fillID(r.Receipt(3, "import", "contacts.csv", "--type", "contacts").GetId())
	api.Script(nil)

	r.run("sluice settle ID", 0, "C7", "C9")
	r.run("--landed", 0)
	r.run("sluice retry", 0)
	items := api.Items()
	require.Len(r.T, items, 9)
	require.Len(r.T, items["C7"], 1)
	require.EqualValues(r.T, 4711, items["C8"][0].Fields["manager_id"])
	require.EqualValues(r.T, items["C9"][0].ID, items["C10"][0].Fields["manager_id"])

	ledger := strings.TrimSuffix(r.filled(fenced(r.page, "sql")[0]), ";")
	r.requireRows("SELECT row_number FROM ("+ledger+") a WHERE status = 201 ORDER BY 1", "2", "3", "4", "5", "6")
}
