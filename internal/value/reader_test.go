package value_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/importtype"
	"github.com/sluice/sluice/internal/sheet"
	"github.com/sluice/sluice/internal/value"
)

func declared(name string) catalog.Type {
	t, ok := catalog.Declared(name)
	if !ok {
		panic(name)
	}
	return t
}

var formats = map[string]*sheet.Format{
	"n":       nil,
	"date":    {Date: true},
	"mac":     {Date: true, Date1904: true},
	"stamp":   {Date: true, Time: true},
	"time":    {Time: true},
	"elapsed": {Time: true, Elapsed: true},
	"percent": {Percent: true},
	"zip":     {Mask: "00000"},
	"six":     {Mask: "000000"},
	"zero":    {Zeros: "0"},
	"tel":     {Mask: "000-000-0000"},
}

// cell makes a text cell, or from "FORMAT#DATA" one of a workbook's other kinds.
func cell(spelled string) sheet.Cell {
	name, data, _ := strings.Cut(spelled, "#")
	if format, ok := formats[name]; ok && data != "" {
		return sheet.Cell{Kind: sheet.Number, Data: []byte(data), Format: format}
	}
	kinds := map[string]sheet.Kind{"bool": sheet.Bool, "iso": sheet.ISODate, "error": sheet.Error, "formula": sheet.Uncalculated}
	if kind, ok := kinds[name]; ok {
		return sheet.Cell{Kind: kind, Data: []byte(data)}
	}
	return sheet.Cell{Kind: sheet.Text, Data: []byte(spelled)}
}

// reads holds what each cell gives: a value, a cause's code, or nil for a blank.
type reads map[string]any

func expect(t *testing.T, typ catalog.Type, column importtype.Column, settings value.Settings, want reads) {
	t.Helper()
	outcome := func(reader *value.Reader, c sheet.Cell) any {
		switch text, fault := reader.Read(c); {
		case fault != nil:
			return fault.Code
		case text != nil:
			return string(text)
		}
		return nil
	}
	for spelled, wanted := range want {
		reader, err := value.New(typ, column, settings)
		require.NoError(t, err)
		got := outcome(reader, cell(spelled))
		if got != wanted {
			t.Errorf("%s: %q gives %#v, not %#v", typ.SQL, spelled, got, wanted)
		}
		if text, isValue := got.(string); isValue {
			shown := reader.Display(cell(spelled))
			if again := outcome(reader, cell(shown)); again != text {
				t.Errorf("%s: %q is shown as %q, which gives %#v", typ.SQL, spelled, shown, again)
			}
		}
	}
}

func expectPlain(t *testing.T, typ string, want reads) {
	t.Helper()
	expect(t, declared(typ), importtype.Column{}, value.Settings{}, want)
}

func TestText(t *testing.T) {
	expectPlain(t, "text", reads{
		" \u00A0Lan\u200B\t": "Lan", " \u00A0": nil, "Vie\u0323\u0302t": "Việt", "Việt Nam ơi": "Việt Nam ơi", "\u212B": "Å",
		"a\r\nb": "a\r\nb", "007": "007", `="007"`: "007", "=1+1": "=1+1", "NULL": "NULL", "漢字 🙂": "漢字 🙂",
		"a\x00b": cause.TextDamaged, "long enough\x00": cause.TextDamaged, "caf\uFFFD": cause.TextDamaged, "caf\xE9": cause.TextDamaged,
		"n#1.2345678901E+10": "12345678901", "n#0.30000000000000004": "0.3", "n#1E-7": "0.0000001", "n#-0": "0",
		"n#999999999999999": "999999999999999", "n#1234567890123456": "1234567890123456",
		"n#1234567890123450": cause.IdentifierRounded, "n#1.2345678901234501E+18": cause.IdentifierRounded,
		"1.23457E+11": cause.IdentifierRounded, "1,23457E+11": cause.IdentifierRounded, "12E+11": "12E+11",
		"zip#501": "00501", "zip#0": "00000", "zip#1234560": "1234560", "tel#912345678": "091-234-5678", "zip#1.5": "1.5",
		"zero#912345678": "0912345678",
		"percent#0.075":  "7.5%", "date#45292": "2024-01-01", "stamp#45292.5": "2024-01-01 12:00:00", "time#0.75": "18:00:00",
		"bool#1": "TRUE", "iso#2024-01-01T00:00:00": "2024-01-01", "error##N/A": cause.CellError, "formula#0": cause.CellUncalculated,
		"#N/A": cause.CellError, " #REF! ": cause.CellError, "#UNCALCULATED": cause.CellUncalculated, "#1": "#1",
	})
	expectPlain(t, "varchar(4)", reads{"Vie\u0323\u0302t\u00A0": "Việt", "Việts": cause.TooLong, "n#12345": cause.TooLong})
	expect(t, catalog.Type{Kind: catalog.Text, Name: "bpchar", Length: 3}, importtype.Column{Pattern: `\pL+`}, value.Settings{}, reads{"ơ": "ơ  "})
}

func TestNumbers(t *testing.T) {
	expectPlain(t, "numeric(12,2)", reads{
		"n#999404.34999999998": "999404.35", "n#80777.720000000001": "80777.72", "n#-1.5E+3": "-1500.00", "n#0": "0.00", "n#5E-2": "0.05",
		"n#9.9999999999999982": "10.00", "n#1.005": cause.TooManyDecimals, "n#1E+10": cause.NumberOutOfRange, "percent#0.15": "0.15",
		"date#45292": cause.NotNumber, "bool#1": cause.NotNumber,
		"1,234.5": "1234.50", "1.234,5": "1234.50", "1 234,5": "1234.50", "1'234.5": "1234.50", "12,34,567.8": "1234567.80", ".5": "0.50",
		"$1,200.50": "1200.50", "-$3": "-3.00", "$-3": "-3.00", "($3.10)": "-3.10", "3-": "-3.00", "−3": "-3.00", "1.250.000 ₫": "1250000.00",
		"25,5 €": "25.50", "USD 7": "7.00", "7 Euro": "7.00", "Rs.500": "500.00", "$.5": "0.50", "9đ": "9.00", "15%": "0.15", "-0.00": "0.00", "1e3": "1000.00",
		"0.30000000000000004": "0.30", "1.500000": "1.50", "0.125": cause.TooManyDecimals, "1.00000000000000000001": cause.TooManyDecimals,
		"12 kg": cause.NotNumber, "5k": cause.NotNumber, "50¢": cause.NotNumber, "1,23,4": cause.NotNumber, "1.2.3": cause.NotNumber, "--1": cause.NotNumber,
		"(1": cause.NotNumber, "-": cause.NotNumber, "1 2": cause.NotNumber, "1-2": cause.NotNumber, "NaN": cause.NotNumber, "Infinity": cause.NotNumber,
	})
	expectPlain(t, "numeric(18,2)", reads{"12345678901234.561": cause.TooManyDecimals})
	expectPlain(t, "numeric", reads{"1.50": "1.50", "1.5e-3": "0.0015", "12.50%": "0.1250", "0.30000000000000004": "0.30000000000000004", "-Infinity": "-Infinity"})
	expectPlain(t, "integer", reads{
		"007": "7", "n#7": "7", "zip#7": "7", "7.00": "7", "-2147483648": "-2147483648", "2147483648": cause.NumberOutOfRange,
		"1.5": cause.NotWholeNumber, "100%": cause.NotWholeNumber, "n#2.9999999999999996": "3",
	})
	expectPlain(t, "bigint", reads{
		"9223372036854775807": "9223372036854775807", "9223372036854775808": cause.NumberOutOfRange,
		"n#4E+15": cause.IdentifierRounded, "1.23457E+11": cause.IdentifierRounded,
	})
	expectPlain(t, "real", reads{"0.1": "0.1", "16777216": "1.6777216e+07", "16777217": cause.TooManyDigits, "1e39": cause.NumberOutOfRange, "NaN": "NaN"})
	expectPlain(t, "float", reads{"n#0.30000000000000004": "0.3", "9007199254740993": cause.TooManyDigits, "1e-400": cause.NumberOutOfRange})
	expect(t, declared("numeric(8,3)"), importtype.Column{}, value.Settings{Decimal: ","}, reads{
		"15.000": "15000.000", "15,000": "15.000", "1.5": cause.OtherDecimalMark, "n#1.234": "1.234",
	})
}

func TestHalfConvertedNumbersAreAsked(t *testing.T) {
	asks := func(settings value.Settings, cells ...string) *cause.Cause {
		reader, err := value.New(declared("numeric"), importtype.Column{}, settings)
		require.NoError(t, err)
		for _, spelled := range cells {
			_, fault := reader.Read(cell(spelled))
			require.Nil(t, fault)
		}
		return reader.Decimal().Ask
	}
	none := value.Settings{}
	require.ErrorIs(t, asks(none, "n#15", "1.250.000", "n#12.5"), cause.NumbersMaybeShrunk.With())
	require.ErrorIs(t, asks(none, "1,250,000", "n#1.25"), cause.NumbersMaybeShrunk.With())
	require.Nil(t, asks(value.Settings{Decimal: ","}, "n#15", "1.250.000"))
	require.Nil(t, asks(none, "n#15", "1.250.000", "n#15000"))
	require.Nil(t, asks(none, "n#15", "1.250.000", "15.000"))
	require.Nil(t, asks(none, "n#0", "1.250.000", "15"))
}

func TestRoundingIsCounted(t *testing.T) {
	reader, err := value.New(declared("numeric(4,2)"), importtype.Column{Round: true}, value.Settings{Decimal: "."})
	require.NoError(t, err)
	for spelled, want := range map[string]string{"1.005": "1.01", "-0.004": "0.00", "0.005": "0.01", "9.999": "10.00", "n#1.1000000000000001": "1.10"} {
		text, fault := reader.Read(cell(spelled))
		require.Nil(t, fault)
		require.Equal(t, want, string(text))
	}
	require.EqualValues(t, 4, reader.Rounded())
}

func TestDates(t *testing.T) {
	const day = "2024-03-25"
	expectPlain(t, "date", reads{
		day: day, "2024/3/25": day, "25.03.2024": day, "3/25/2024": day, "20240325": day, "n#20240325": day, "45376": day, "n#45376": day,
		"date#45376": day, "mac#43914": day, "iso#2024-03-25T00:00:00Z": day, "25-Mar-24": day, "March 25th, 2024": day, "25MAR2024": day,
		"Monday, 25 March 2024": day, "25. März 2024": day, "25 de marzo de 2024": day, "Ngày 25 tháng 3 năm 2024": day, "25 thg 3, 2024": day,
		"2024年3月25日": day, "3/25/2024 12:00:00 AM": day, "25/03/85": "1985-03-25", "infinity": "infinity", "0044-03-15 BC": "0044-03-15 BC",
		"25/03/45": cause.CenturyUnclear, "2023-02-29": cause.NotDate, "31/04/2024": cause.NotDate, "date#60": cause.NotDate, "n#2024": cause.NotDate,
		"Mar-24": cause.NotDate, "March 2024": cause.NotDate, "today": cause.NotDate, "0000-00-00": cause.NotDate, "time#0.5": cause.NotDate,
		"Mar-25-24": day, "Mar 25/24": day, "March 25, 24": day, "3/25'24": day, "25. 3. 24": day, "25 thg 3, 24": day, "six#10324": cause.NotDate,
		"March 25-26": cause.NotDate, "25 - 26 tháng 3": cause.NotDate, "13-14/03": cause.NotDate, "25/3 10": cause.NotDate,
		"date#0": cause.NotDate, "1/2/202": cause.NotDate, "bool#1": cause.NotDate,
		"2024-03-25 10:30": cause.DateHasTime, "date#45376.5": cause.DateHasTime,
	})
	expect(t, declared("date"), importtype.Column{Round: true}, value.Settings{DateOrder: "mdy"}, reads{
		"03/04/2024 23:00": "2024-03-04", "25/03/2024": cause.OtherDateOrder, day: day,
	})
}

func TestTimestamps(t *testing.T) {
	berlin, err := importtype.Zone("Europe/Berlin")
	require.NoError(t, err)
	expect(t, declared("timestamptz"), importtype.Column{}, value.Settings{Zone: berlin}, reads{
		"2024-01-15 10:00": "2024-01-15 09:00:00+00", "2024-07-15": "2024-07-14 22:00:00+00", "stamp#45298.147476851853": "2024-01-07 02:32:22+00",
		"2024-01-15T10:00:00.120Z": "2024-01-15 10:00:00.12+00", "2024-01-15 10:00:00 -0530": "2024-01-15 15:30:00+00",
		"1/15/2024 2:30 PM": "2024-01-15 13:30:00+00", "14:30 15/01/2024": "2024-01-15 13:30:00+00", "15/01/2024 2:30:00 CH": "2024-01-15 13:30:00+00",
		"Mon Jan 15 2024 10:00:00 GMT+7": "2024-01-15 03:00:00+00", "10:00 15-01-2024": "2024-01-15 09:00:00+00",
		"2024-03-31 01:59": "2024-03-31 00:59:00+00", "2024-03-31 03:00": "2024-03-31 01:00:00+00",
		"2024-03-31 02:30": cause.TimeSkipped, "2024-10-27 02:30": cause.TimeRepeated, "2024-10-27 02:30+01:00": "2024-10-27 01:30:00+00",
		"15.01.2024 um 14:30 Uhr": "2024-01-15 13:30:00+00", "2024-01-15 09:00-11:00": cause.NotDate, "2024-01-15 14:00-05:00": "2024-01-15 19:00:00+00",
		"2024-01-15T09:00-11:00": "2024-01-15 20:00:00+00", "2024-01-15 09:00:00-11:00": "2024-01-15 20:00:00+00",
		"2024-01-15 10:00 CST": cause.NotDate, "2024-01-15 25:00": cause.NotDate, "2024-01-15 13:00 PM": cause.NotDate,
		"2024-01-15 10:00:00.1234567": cause.TimeTooPrecise, "2024-01-15 10:00:00.0000000001": cause.TimeTooPrecise,
	})
	santiago, err := importtype.Zone("America/Santiago")
	require.NoError(t, err)
	expect(t, declared("timestamptz"), importtype.Column{}, value.Settings{Zone: santiago}, reads{"2024-09-08": "2024-09-08 04:00:00+00"})
	expect(t, declared("timestamp"), importtype.Column{}, value.Settings{Zone: berlin}, reads{
		"2024-03-31 02:30": "2024-03-31 02:30:00", "2024-01-15T10:00Z": "2024-01-15 11:00:00",
	})
	expectPlain(t, "timestamp", reads{"2024-01-15T10:00Z": "2024-01-15 10:00:00", "2024-01-15T10:00+07": cause.TimeHasZone})
	expectPlain(t, "time", reads{
		"9:05": "09:05:00", "12:15 am": "00:15:00", "2 pm": "14:00:00", "14h30": "14:30:00", "24:00": "24:00:00", "time#0.60416666666666663": "14:30:00",
		"iso#1899-12-31T14:30:00": "14:30:00", "9": cause.NotTime, "n#0.3": cause.NotTime, "stamp#45292.5": cause.NotTime, "10:00Z": cause.TimeHasZone,
	})
	expectPlain(t, "interval", reads{
		"elapsed#1.5": "36:00:00", "1 Year 2 mons": "1 year 2 mons", "1h 30m": "1h 30m", "p1dt2h": "P1DT2H", "90": cause.NotInterval, "n#90": cause.NotInterval,
		"1 day 1 day": cause.NotInterval, "P": cause.NotInterval, "ago": cause.NotInterval, "0.1234567 s": cause.TimeTooPrecise,
	})
}

func TestOtherKinds(t *testing.T) {
	expect(t, catalog.Type{Kind: catalog.Interval, Unit: "hour"}, importtype.Column{}, value.Settings{}, reads{
		"1 day 02:00:00": "1 day 02:00:00", "2:30": cause.IntervalTooFine, "1.5 h": cause.IntervalTooFine, "PT90S": cause.IntervalTooFine,
	})
	expectPlain(t, "boolean", reads{"Yes": "t", "CÓ": "t", "x": "t", "n#1": "t", "bool#0": "f", "Không": "f", "maybe": cause.NotBoolean, "n#2": cause.NotBoolean})
	const id = "123e4567-e89b-12d3-a456-426614174000"
	expectPlain(t, "uuid", reads{"{" + strings.ToUpper(id) + "}": id, strings.ReplaceAll(id, "-", ""): id, "x" + id + "y": cause.NotUUID, id[1:]: cause.NotUUID})
	expectPlain(t, "jsonb", reads{
		`{"a": 1}`: `{"a": 1}`, "bool#1": "true", "n#1.5": "1.5", `"\\u0000"`: `"\\u0000"`, `"\ud83d\ude42"`: `"\ud83d\ude42"`,
		`"\u0000"`: cause.NotJSON, `"\ud83d"`: cause.NotJSON, "{a: 1}": cause.NotJSON,
	})
	expectPlain(t, "inet", reads{"192.0.2.1": "192.0.2.1", "2001:DB8::1/64": "2001:db8::1/64", "192.0.2": cause.NotAddress, "fe80::1%eth0": cause.NotAddress})
	expect(t, catalog.Type{Kind: catalog.Enum, Labels: []string{"New", "paid", "PAID"}}, importtype.Column{}, value.Settings{}, reads{
		"new": "New", "PAID": "PAID", "Paid": cause.NotAllowed,
	})
	expectPlain(t, "varchar(5)[]", reads{
		"a, b c,": `{a,"b c"}`, "a, b; c": `{"a, b",c}`, `["a", null, ""]`: `{a,NULL,""}`, `{a, "NULL", null}`: `{a,"NULL",NULL}`, "{}": "{}", "n#7": "{7}",
		"{{a},{b}}": "{{a},{b}}", "{{a},b}": cause.NotList, "{a": cause.NotList, "['a']": cause.NotList, "a, longer": cause.TooLong,
	})
	expectPlain(t, "numeric(5,1)[]", reads{"1,5; 2": "{1.5,2.0}", "[1.5, 2]": "{1.5,2.0}", "1,000": cause.NotList, "1, x": cause.NotNumber})
}

func TestChecks(t *testing.T) {
	text, none := declared("text"), value.Settings{}
	expect(t, text, importtype.Column{Format: "email"}, none, reads{
		"o'b+x@mail.example.com": "o'b+x@mail.example.com", "lê@ví-dụ.vn": "lê@ví-dụ.vn", "a at b.c": cause.NotEmail, "a@b": cause.NotEmail,
		"a@b..c": cause.NotEmail, "@b.c": cause.NotEmail, "a@": cause.NotEmail, "a@b.c, d@e.f": cause.NotEmail, "a\u00A0b@c.d": cause.NotEmail,
	})
	expect(t, text, importtype.Column{Format: "phone"}, none, reads{
		"+84 (91) 234-5678": "+84 (91) 234-5678", "555 0100 ext. 12": "555 0100 ext. 12", "tel#912345678": "091-234-5678",
		"zero#912345678": "0912345678", "n#912345678": cause.PhoneLostZero, "912345678": cause.PhoneLostZero, "call me": cause.NotPhone,
	})
	expect(t, text, importtype.Column{Format: "url"}, none, reads{"https://example.com/a": "https://example.com/a", "javascript:x": cause.NotURL})
	expect(t, text, importtype.Column{Pattern: `a|b+`, MaxLength: 2}, none, reads{"bb": "bb", "ab": cause.PatternMismatch, "bbb": cause.TooLong})
	expect(t, text, importtype.Column{Values: []string{"GB", "VN"}, Map: map[string]string{"UK": "gb", "n/a": "", "84": "VN"}}, none, reads{
		"vn": "VN", "uk": "GB", "N/A": nil, "n#84": "VN", "FR": cause.NotAllowed,
	})
	expect(t, declared("numeric"), importtype.Column{Min: "-1.5", Max: "10"}, none, reads{
		"-1.5": "-1.5", "10.00": "10.00", "-1.51": cause.BelowMinimum, "10.01": cause.AboveMaximum, "Infinity": cause.AboveMaximum,
	})
	expect(t, declared("numeric"), importtype.Column{Values: []string{"1.5"}}, none, reads{"1.50": "1.50", "2": cause.NotAllowed})
	expect(t, declared("date[]"), importtype.Column{Min: "2000-01-01"}, none, reads{"1 Jan 2000": "{2000-01-01}", "2001-01-01, 1999-12-31": cause.BelowMinimum})
}

func TestTextRefusesDoubt(t *testing.T) {
	for typ, doubtful := range map[string]string{"date": "01/02/2024", "timestamptz": "2024-01-01 10:00", "numeric": "1,234", "text": " "} {
		_, fault := value.Text(declared(typ), doubtful)
		require.NotNil(t, fault, typ)
	}
	text, fault := value.Text(declared("numeric"), "15.000")
	require.Nil(t, fault)
	require.Equal(t, "15.000", text)
}

func TestHugeNumberIsShownSoThatItReadsBack(t *testing.T) {
	t.Parallel()
	shown := value.Display(cell("n#1.5E+100"))
	require.Equal(t, "1.5E+100", shown)
	expect(t, declared("float"), importtype.Column{}, value.Settings{}, reads{shown: "1.5e+100"})
}
