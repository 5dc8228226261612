package scaffold

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/importtype"
	"github.com/sluice/sluice/internal/layout"
	"github.com/sluice/sluice/internal/sheet"
	"github.com/sluice/sluice/internal/value"
)

// sampleCells bounds how much of a file is read.
const sampleCells = 2_000_000

// Proposal is a table and a type that suit a file.
type Proposal struct{ SQL, Type string }

// FromFile proposes a table of the given name for a sheet, or for the first that looks like a table.
func FromFile(ctx context.Context, file *sheet.File, sheetName, name string) (Proposal, error) {
	answers := imports.Answers{Sheet: sheetName, TotalsRow: layout.SkipTotals, MergedCells: layout.BlankMerged}
	table, err := layout.Open(ctx, file, nil, answers, layout.Options{})
	if err != nil {
		return Proposal{}, err
	}
	defer table.Close()
	taken := map[string]bool{"tenant_id": true, "tableoid": true, "xmin": true, "xmax": true, "cmin": true, "cmax": true, "ctid": true}
	var columns []*guess
	for place, header := range table.Reading().Headers {
		// A file's own tenant_id is left out, since the tenant comes from the token.
		if strings.TrimSpace(header) != "" && !layout.IsOwnHeader(header) && Name(header) != "tenant_id" {
			columns = append(columns, newGuess(header, unused(cmp.Or(Name(header), "column"), taken), place))
		}
	}
	if len(columns) == 0 {
		return Proposal{}, errors.New("the file has no header to name columns after")
	}
	rows := 0
	for ; rows*len(columns) < sampleCells; rows++ {
		row, err := table.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return Proposal{}, err
		}
		for _, column := range columns {
			if row.Cause == nil {
				column.observe(row.Cells[column.place])
			}
		}
	}
	return propose(name, unused("id", taken), columns, rows), nil
}

func unused(name string, taken map[string]bool) string {
	free := name
	for n := 2; taken[free]; n++ {
		free = name + "_" + strconv.Itoa(n)
	}
	taken[free] = true
	return free
}

func propose(name, id string, columns []*guess, rows int) Proposal {
	quoted := pgx.Identifier{name}.Sanitize()
	d := &draft{table: quoted, tenantColumn: "tenant_id"}
	if plainScalar.MatchString(name) {
		d.table = name
	}
	lines := []string{id + " bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY", "tenant_id text NOT NULL"}
	key := slices.IndexFunc(columns, (*guess).isKey)
	for i, column := range columns {
		line := pgx.Identifier{column.name}.Sanitize() + " " + column.sqlType()
		if i == key {
			line += " NOT NULL"
		}
		lines = append(lines, line)
		listed := entry{name: column.name}
		if column.header != column.name {
			listed.value = "{label: " + scalar(column.header) + "}"
		}
		d.columns, d.zoned = append(d.columns, listed), d.zoned || column.sqlType() == "timestamptz"
	}
	if key >= 0 {
		d.key = []string{columns[key].name}
		lines = append(lines, "UNIQUE (tenant_id, "+pgx.Identifier{columns[key].name}.Sanitize()+")")
	}
	return Proposal{
		SQL:  fmt.Sprintf("-- Proposed from %d rows.\nCREATE TABLE %s (\n    %s\n);\n", rows, quoted, strings.Join(lines, ",\n    ")),
		Type: d.String(),
	}
}

// guess narrows down a column's type, cell by cell.
type guess struct {
	header, name string
	place        int
	// candidates holds the types that can read every cell so far, the narrowest first.
	candidates []candidate
	filled     bool
	// seen holds a hash of each cell, and is nil once one is blank or repeated.
	seen map[uint64]struct{}
}

type candidate struct {
	sql    string
	reader *value.Reader
}

var (
	seed = maphash.MakeSeed()
	// Digits under these headers name things. They are not amounts, and the next file may have a leading zero.
	keyWords  = []string{"id", "code", "sku", "key", "ref", "reference", "ma", "email", "uuid", "isbn", "ean", "barcode", "number"}
	codeWords = []string{"phone", "mobile", "tel", "fax", "zip", "postcode", "postal", "sdt"}
)

func newGuess(header, name string, place int) *guess {
	g := &guess{header: header, name: name, place: place}
	if mentions(header, keyWords...) && !mentions(header, codeWords...) && !mentions(header, "of") {
		g.seen = map[uint64]struct{}{}
	}
	types := []string{"bigint", "numeric", "boolean", "date", "timestamptz", "time", "uuid"}
	if g.seen != nil || mentions(header, codeWords...) {
		types = []string{"uuid"}
	}
	for _, sql := range types {
		t, _ := catalog.Declared(sql)
		reader, _ := value.New(t, importtype.Column{}, value.Settings{Identifier: true})
		g.candidates = append(g.candidates, candidate{sql, reader})
	}
	return g
}

func (g *guess) observe(cell sheet.Cell) {
	text := bytes.TrimSpace([]byte(value.Display(cell)))
	if g.seen != nil {
		hash := maphash.Bytes(seed, text)
		if _, repeated := g.seen[hash]; repeated || len(text) == 0 {
			g.seen = nil
		} else {
			g.seen[hash] = struct{}{}
		}
	}
	if len(text) == 0 || cell.Kind == sheet.Error || cell.Kind == sheet.Uncalculated {
		return
	}
	g.filled = true
	keepsZeros := len(text) > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9'
	plainNumber := len(bytes.Trim(text, "0123456789.")) == 0 && bytes.Count(text, []byte(".")) < 2
	g.candidates = slices.DeleteFunc(g.candidates, func(c candidate) bool {
		switch _, fault := c.reader.Read(cell); c.sql {
		case "bigint":
			return fault != nil || keepsZeros || len(bytes.TrimLeft(text, "-0123456789")) > 0
		case "numeric":
			return fault != nil || keepsZeros || text[0] == '+'
		case "date", "timestamptz", "time":
			return fault != nil || plainNumber
		default:
			return fault != nil
		}
	})
}

func (g *guess) sqlType() string {
	if !g.filled || len(g.candidates) == 0 {
		return "text"
	}
	return g.candidates[0].sql
}

func (g *guess) isKey() bool { return g.seen != nil && g.filled }
