package batchapi

import (
	"bytes"
	"math/big"
	"reflect"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/change"
	"github.com/sluice/sluice/internal/spec"
	"github.com/sluice/sluice/internal/value"
)

// appendValue writes a value, which is text as PostgreSQL reads it, as JSON. Numbers keep all their digits.
func appendValue(dst []byte, t *catalog.Type, text []byte) []byte {
	switch {
	case !change.Given(text):
		return append(dst, "null"...)
	case t.Kind == catalog.Array:
		dst = append(dst, '[')
		for i, element := range value.Elements(text) {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = appendValue(dst, t.Element, element)
		}
		return append(dst, ']')
	case t.Kind == catalog.Boolean, t.Kind == catalog.JSON, t.Kind.IsNumber() && gjson.ValidBytes(text):
		return append(dst, textOf(t, text)...)
	}
	return gjson.AppendJSONString(dst, string(textOf(t, text)))
}

// textOf spells a value as APIs do, where that is not how PostgreSQL does.
func textOf(t *catalog.Type, text []byte) []byte {
	switch {
	case t.Kind == catalog.Boolean && string(text) == "t":
		return []byte("true")
	case t.Kind == catalog.Boolean && string(text) == "f":
		return []byte("false")
	case t.Kind == catalog.Timestamp || t.Kind == catalog.TimestampTZ:
		return bytes.Replace(bytes.Replace(text, []byte(" "), []byte("T"), 1), []byte("+00"), []byte("Z"), 1)
	}
	return text
}

// appendRemoteID writes an ID as the API gave it, unless the column declares a type.
func appendRemoteID(dst []byte, field *spec.Field, id string) []byte {
	if field.Type == "" {
		return append(dst, id...)
	}
	text := plain(gjson.Parse(id))
	if field.Stored.Type.Kind.IsNumber() {
		return appendValue(dst, &field.Stored.Type, []byte(text))
	}
	return gjson.AppendJSONString(dst, text)
}

// same reports whether an API's value is the one that was sent, however it spells numbers and times.
func same(sent, shown gjson.Result) bool {
	if sent.Type == gjson.JSON || shown.Type == gjson.JSON {
		return reflect.DeepEqual(sent.Value(), shown.Value())
	}
	a, b := plain(sent), plain(shown)
	if a == b {
		return true
	}
	if sent.Type == gjson.Number {
		x, y := exact(a), exact(b)
		return x != nil && y != nil && x.Cmp(y) == 0
	}
	x, errX := time.Parse(time.RFC3339Nano, a)
	y, errY := time.Parse(time.RFC3339Nano, b)
	return errX == nil && errY == nil && x.Equal(y)
}

// exact returns nil for what is no number, or has an exponent that would take long to work out.
func exact(text string) *big.Rat {
	if _, exponent, _ := strings.Cut(strings.ToLower(text), "e"); len(exponent) > 4 {
		return nil
	}
	number, _ := new(big.Rat).SetString(text)
	return number
}
