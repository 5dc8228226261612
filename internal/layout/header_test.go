package layout_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/sheet/sheettest"
)

// Each is the same two products, and is found with or without a spec.
var layouts = map[string][]string{
	"plain":          {productHeader, tea, rice},
	"title":          {"Price list", "", productHeader, tea, rice},
	"title touching": {"Price list", productHeader, tea, rice},
	"details":        {"Name:|Spring list", "Exported|2024-05-01", "Code|X1", "", productHeader, tea, rice},
	"comments":       {"# made by hand|twice", productHeader, tea, rice},
	"groups":         {"Product||Sales|", productHeader, tea, rice},
	"two tiers":      {"code|Details||category_id", "|name|unit_price|", tea, rice},
	"units":          {productHeader, "||USD|", tea, rice},
	"bracketed":      {productHeader, "(text)|(as on the label)|(đồng)|", tea, rice},
	"numbers":        {productHeader, "1|2|3|4", tea, rice},
	"form":           {productHeader, "||VND/kg|", "A|B|(1)|(2)=(1)x2", tea, rice},
	"negative":       {productHeader, "-1|-2|-3|-4", tea, rice},
	"gaps":           {productHeader, "", tea, " |\u00a0||", rice, "|||", ""},
	"ruled":          {"```", productHeader, "----|----|----|----", tea, rice, "```"},
	"repeated":       {productHeader, tea, productHeader, rice},
}

func TestHeaderIsFound(t *testing.T) {
	for name, lines := range layouts {
		inBothFormats(t, name, lines, func(t *testing.T, data []byte) {
			require.Empty(t, attempt{data: data, spec: products()}.requireRows(t, tea, rice).UnknownColumns)
			reading := attempt{data: data}.requireRows(t, tea, rice)
			require.Equal(t, []string{"code", "name", "unit_price", "category_id"}, reading.Headers)
		})
	}
}

func TestHeadersMatchHoweverSpelled(t *testing.T) {
	for name, lines := range map[string][]string{
		"words":         {" CODE *|ten san pham|Unit-Price|Category", tea, rice},
		"accents":       {"Ｃｏｄｅ|Te\u0302n sản phẩm|ĐƠN GIÁ|Category slug", tea, rice},
		"order":         {"categoryId|UnitPrice|name|code", "drinks|12.5|Green tea|P1", "food|30|Rice|P2"},
		"offset":        {"", "|" + productHeader, "|" + tea, "|" + rice},
		"joined tiers":  {"code|name|Unit|Category", "||price|slug", tea, rice},
		"two languages": {productHeader, "code|Tên sản phẩm|Đơn giá|Category", tea, rice},
		"report":        {productHeader + "|sluice_row|sluice_reason", tea + "|2|x", rice + "|3|y"},
	} {
		inBothFormats(t, name, lines, func(t *testing.T, data []byte) {
			require.Empty(t, attempt{data: data, spec: products()}.requireRows(t, tea, rice).UnknownColumns)
		})
	}
}

func TestDataIsNotTakenForAHeader(t *testing.T) {
	for name, test := range map[string]struct{ rows []string }{
		"counting":   {[]string{"1|2|3", "4|5|6"}},
		"units":      {[]string{"kg|g|m", "l|ml|t"}},
		"currencies": {[]string{"USD|$|2", "EUR|€|2"}},
		"letters":    {[]string{"A|B|C", "D|E|F"}},
		"names":      {[]string{"x|two|", "y|z|three"}},
		"no rate":    {[]string{"USD|-|n/a", "THB|1|2", "PLN|3|4"}},
		"bad first":  {[]string{"x|n/a|-", "y|1|2"}},
	} {
		inBothFormats(t, name, append([]string{"one|two|three"}, test.rows...), func(t *testing.T, data []byte) {
			attempt{data: data, spec: specOf("one", "two", "three")}.requireRows(t, test.rows...)
			attempt{data: data}.requireRows(t, test.rows...)
		})
	}
}

func TestGroupsTellEqualNamesApart(t *testing.T) {
	inBothFormats(t, "", []string{"id|Billing||Shipping|", "|City|Zip|City|Zip", "1|Huế|530|Vinh|460"}, func(t *testing.T, data []byte) {
		attempt{data: data, spec: specOf("id", "shipping_city", "billing_city", "billing_zip", "shipping_zip")}.requireRows(t, "1|Vinh|Huế|530|460")
		a := attempt{data: data, spec: specOf("id", "city")}
		a.choosing(a.requireQuestion(t, cause.ColumnTwice, "Billing City*", "Shipping City"), 1).requireRows(t, "1|Vinh")
	})
}

func TestDoubtfulHeaderIsAsked(t *testing.T) {
	inBothFormats(t, "none", []string{tea, rice}, func(t *testing.T, data []byte) {
		attempt{data: data, spec: products()}.requireQuestion(t, cause.HeaderUnclear, "1", "2")
	})
	inBothFormats(t, "sorted in", []string{tea, productHeader, rice}, func(t *testing.T, data []byte) {
		a := attempt{data: data, spec: products()}
		a.choosing(a.requireQuestion(t, cause.HeaderBelowData, "1", "2*", "3"), 1).requireRows(t, rice)
	})
	inBothFormats(t, "sorted in, with no figure", []string{"M0|Liam|liam@example.com", "Code|Name|Email", "M1|Mai|mai@example.com"}, func(t *testing.T, data []byte) {
		attempt{data: data, spec: specOf("code", "name", "email")}.requireQuestion(t, cause.HeaderBelowData, "1", "2*", "3")
	})
	inBothFormats(t, "answered wrongly", []string{productHeader, tea}, func(t *testing.T, data []byte) {
		a := attempt{data: data, spec: products(), answers: imports.Answers{HeaderRow: 9}}
		a.choosing(a.requireQuestion(t, cause.HeaderRowMissing, "1*", "2"), 0).requireRows(t, tea)
	})
}

func TestFileWithNoTableFails(t *testing.T) {
	attempt{data: []byte("Dear Ann,\nthe list is late, I fear, again.\nBob\n"), spec: products()}.requireCause(t, cause.NoTable)
	attempt{data: []byte("hello\n"), spec: products()}.requireCause(t, cause.NoTable)
	attempt{data: csvOf("|||", " | "), spec: products()}.requireCause(t, cause.FileEmpty)
	attempt{data: workbookOf(t), spec: products()}.requireCause(t, cause.FileEmpty)
	attempt{data: csvOf(productHeader), spec: products()}.requireRows(t)
}

func TestSheetIsChosenByItsHeader(t *testing.T) {
	tab := func(name string, lines ...string) sheettest.Tab {
		return sheettest.Tab{Name: name, Rows: sheettest.Grid(lines...)}
	}
	notes, lookups := tab("Notes", "Read me", "Fill in the code and the name."), tab("Categories", "code|name", "food|Food")
	may, june := tab("May", productHeader, tea), tab("June", "code|name|unit_price", "P2|Rice|30")
	hidden := tab("Old", productHeader, rice)
	hidden.State = "hidden"
	of := func(tabs ...sheettest.Tab) attempt {
		return attempt{data: sheettest.NewBook(tabs...).Bytes(t), spec: products()}
	}

	require.Equal(t, "May", of(hidden, tab("Empty"), notes, lookups, tab("Blank form", productHeader), may).requireRows(t, tea).Sheet)
	require.Equal(t, "May", attempt{data: of(hidden, tab("Empty"), notes, may).data}.requireRows(t, tea).Sheet, "with no type, the first table")

	months := of(notes, may, june, hidden)
	question := months.requireQuestion(t, cause.SheetUnclear, "Notes", "May", "June")
	require.Equal(t, []string{"code | name | unit_price", "P2 | Rice | 30"}, question.Choices[2].Samples)
	months.choosing(question, 2).requireRows(t, "P2|Rice|30")
	months.answers.Sheet = "old"
	months.requireRows(t, rice)

	one := of(notes, may)
	one.answers.Sheet = "July"
	one.requireQuestion(t, cause.SheetMissing, "Notes", "May*")
	of(notes, tab("Blank form", productHeader)).requireRows(t)
	of(lookups, tab("Blank form", productHeader)).requireQuestion(t, cause.SheetUnclear, "Categories", "Blank form")
	of(tab("Empty"), hidden).requireQuestion(t, cause.SheetUnclear, "Old")
}
