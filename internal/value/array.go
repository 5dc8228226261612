package value

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/sheet"
)

// item is an element of an array, or with list set, an array within one.
type item struct {
	text         []byte
	quoted, null bool
	list         bool
	items        []item
}

// mostDimensions is PostgreSQL's limit.
const mostDimensions = 6

var bounds = regexp.MustCompile(`^(\[-?\d{1,9}:-?\d{1,9}\])+=`)

// lengthsOf reads bounds such as [0:1][1:3]=, and gives the innermost length first.
func lengthsOf(prefix []byte) []int {
	var lengths []int
	for pair := range slices.Chunk(strings.FieldsFunc(string(prefix), func(c rune) bool { return strings.ContainsRune("[:]=", c) }), 2) {
		lower, _ := strconv.Atoi(pair[0])
		upper, _ := strconv.Atoi(pair[1])
		lengths = slices.Insert(lengths, 0, upper-lower+1)
	}
	return lengths
}

func (r *Reader) readArray(cell *sheet.Cell) ([]byte, *cause.Cause) {
	text := cell.Data
	if cell.Kind != sheet.Text {
		value, fault := r.element.Read(*cell)
		r.out = append(appendElement(append(r.out[:0], '{'), value), '}')
		return orFault(r.out, fault)
	}
	var prefix []byte
	if text[0] == '[' {
		prefix = bounds.Find(text)
	}
	root := item{list: true}
	var ok, typed bool
	switch {
	case text[0] == '{' && r.element.typ.Name == "box":
		return text, nil // Its elements are parted by semicolons.
	case text[0] == '{' || prefix != nil:
		var rest []byte
		root, rest, ok = parseLiteral(text[len(prefix):], 1)
		ok = ok && len(rest) == 0
	case text[0] == '[' && json.Valid(text):
		root, ok = r.parseJSONList(text, 1)
	default:
		root.items, ok = r.split(text)
		typed = true
	}
	if !ok || root.dimensions() == nil || prefix != nil && !slices.Equal(lengthsOf(prefix), root.dimensions()) {
		return nil, cause.NotList.With()
	}
	if !typed {
		// Programs write these forms, always with a decimal point.
		marks := r.element.marks
		r.element.marks = newMarkEvidence(".")
		defer func() { r.element.marks = marks }()
	}
	r.out = append(r.out[:0], prefix...)
	fault := r.appendItem(root)
	return orFault(r.out, fault)
}

func orFault(value []byte, fault *cause.Cause) ([]byte, *cause.Cause) {
	if fault != nil {
		return nil, fault
	}
	return value, nil
}

// split parts a typed list at line breaks, or if it has none at semicolons, or else at commas.
func (r *Reader) split(text []byte) ([]item, bool) {
	separator := []byte(",")
	for _, stronger := range []byte(";\n") {
		if bytes.IndexByte(text, stronger) >= 0 {
			separator[0] = stronger
		}
	}
	var items []item
	for part := range bytes.SplitSeq(text, separator) {
		// 1,000 is one number to its author, and must not become 1 and 0.
		if separator[0] == ',' && len(items) > 0 && r.element.typ.Kind.IsNumber() && countDigits(part) == 3 && part[0] == '0' {
			return nil, false
		}
		if part = trim(part); len(part) > 0 {
			items = append(items, item{text: part})
		}
	}
	return items, text[0] != '[' || text[len(text)-1] != ']'
}

// parseLiteral reads PostgreSQL's own form, {a,"b c",NULL}.
func parseLiteral(text []byte, depth int) (list item, rest []byte, ok bool) {
	const spaces = " \t\r\n"
	list.list = true
	if !hasPrefix(text, "{") || depth > mostDimensions {
		return list, nil, false
	}
	if text = bytes.TrimLeft(text[1:], spaces); hasPrefix(text, "}") {
		return list, text[1:], depth == 1
	}
	for {
		var next item
		if hasPrefix(text, "{") {
			next, text, ok = parseLiteral(text, depth+1)
		} else {
			next, text, ok = parseElement(text)
		}
		list.items, text = append(list.items, next), bytes.TrimLeft(text, spaces)
		switch {
		case ok && hasPrefix(text, "}"):
			return list, text[1:], true
		case !ok || !hasPrefix(text, ","):
			return list, nil, false
		}
		text = bytes.TrimLeft(text[1:], spaces)
	}
}

func parseElement(text []byte) (element item, rest []byte, ok bool) {
	if !hasPrefix(text, `"`) {
		end := bytes.IndexAny(text, `,{}"\`)
		if end <= 0 {
			return element, nil, false
		}
		element.text = bytes.TrimRight(text[:end], " \t\r\n")
		element.null = bytes.EqualFold(element.text, []byte("null"))
		return element, text[end:], true
	}
	element = item{text: []byte{}, quoted: true}
	for i := 1; i < len(text); i++ {
		if text[i] == '"' {
			return element, text[i+1:], true
		}
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		element.text = append(element.text, text[i])
	}
	return element, nil, false
}

func (r *Reader) parseJSONList(text []byte, depth int) (item, bool) {
	var parts []json.RawMessage
	list, ok := item{list: true}, json.Unmarshal(text, &parts) == nil && depth <= mostDimensions
	for _, part := range parts {
		next := item{text: part, null: string(part) == "null"}
		switch {
		case !ok || r.element.typ.Kind == catalog.JSON:
		case part[0] == '[':
			next, ok = r.parseJSONList(part, depth+1)
			ok = ok && len(next.items) > 0
		case part[0] == '"':
			var decoded string
			ok = json.Unmarshal(part, &decoded) == nil
			next = item{text: []byte(decoded), quoted: true}
		case part[0] == '{':
			ok = false
		}
		list.items = append(list.items, next)
	}
	return list, ok
}

// dimensions gives the array's length at each depth, innermost first, or nil if it is ragged.
func (i item) dimensions() []int {
	if !i.list || len(i.items) == 0 {
		return []int{}
	}
	inner := i.items[0].dimensions()
	for _, other := range i.items[1:] {
		if found := other.dimensions(); found == nil || !slices.Equal(found, inner) {
			return nil
		}
	}
	if inner == nil {
		return nil
	}
	return append(inner, len(i.items))
}

func (r *Reader) appendItem(i item) *cause.Cause {
	if !i.list {
		value, fault := r.readElement(i)
		r.out = appendElement(r.out, value)
		return fault
	}
	r.out = append(r.out, '{')
	for place, inner := range i.items {
		if place > 0 {
			r.out = append(r.out, ',')
		}
		if fault := r.appendItem(inner); fault != nil {
			return fault
		}
	}
	r.out = append(r.out, '}')
	return nil
}

func (r *Reader) readElement(i item) ([]byte, *cause.Cause) {
	element := r.element
	switch {
	case i.null:
		return nil, nil
	case element.typ.Kind == catalog.Text && !element.checks.any && element.checks.mapped == nil && (i.quoted || len(trim(i.text)) == 0):
		// Quotes say that the text is meant as it is, even if it is empty.
		if !isIntact(i.text) {
			return nil, cause.TextDamaged.With()
		}
		return element.fitLength(i.text)
	case len(trim(i.text)) == 0:
		return nil, cause.NotList.With()
	}
	return element.Read(sheet.Cell{Kind: sheet.Text, Data: i.text})
}

func appendElement(to, value []byte) []byte {
	if value == nil {
		return append(to, "NULL"...)
	}
	if len(value) > 0 && !bytes.ContainsAny(value, "{},\"\\ \t\r\n\v\f") && !strings.EqualFold(string(value), "null") {
		return append(to, value...)
	}
	to = append(to, '"')
	for _, b := range value {
		if b == '"' || b == '\\' {
			to = append(to, '\\')
		}
		to = append(to, b)
	}
	return append(to, '"')
}

// Elements gives the elements of an array's value, of whatever depth, with nil for NULL.
func Elements(value []byte) [][]byte {
	var elements [][]byte
	var walk func(item)
	walk = func(i item) {
		switch {
		case i.list:
			for _, inner := range i.items {
				walk(inner)
			}
		case i.null:
			elements = append(elements, nil)
		default:
			elements = append(elements, i.text)
		}
	}
	root, _, _ := parseLiteral(value[len(bounds.Find(value)):], 1)
	walk(root)
	return elements
}
