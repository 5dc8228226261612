package value

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/sheet"
)

// Display gives a cell as its author saw it, but with dates in ISO order and numbers with a
// decimal point and no groups, so that the text reads back as the same value.
func Display(cell sheet.Cell) string {
	if cell.Kind == sheet.Text {
		return string(cell.Data)
	}
	return string(appendDisplay(nil, &cell, &decimal{}))
}

// Display is like the function, but spells a number so that this column cannot misread it.
func (r *Reader) Display(cell sheet.Cell) string {
	leaf := r.leaf()
	if cell.Kind != sheet.Number || isClockOrCalendar(cell.Format) || !leaf.typ.Kind.IsNumber() {
		return Display(cell)
	}
	if cell.Format.Pads() {
		cell.Format = nil
	}
	text := Display(cell)
	if leaf.marks.fixed {
		return strings.Replace(text, ".", string(leaf.marks.mark), 1)
	}
	body, _, _ := undress([]byte(text))
	if form, _ := new(decimal).parse(body, '.'); form.inDoubt {
		return strings.Replace(text, string(body), string(body)+"0", 1)
	}
	return text
}

func appendDisplay(to []byte, cell *sheet.Cell, scratch *decimal) []byte {
	switch {
	case cell.Kind == sheet.Uncalculated:
		return append(to, "#UNCALCULATED"...)
	case cell.Kind == sheet.Bool && string(cell.Data) == "1":
		return append(to, "TRUE"...)
	case cell.Kind == sheet.Bool:
		return append(to, "FALSE"...)
	case cell.Kind == sheet.ISODate:
		return appendISODate(to, cell.Data)
	case cell.Kind != sheet.Number:
		return append(to, cell.Data...)
	}
	format := cell.Format
	if isClockOrCalendar(format) {
		if shown, ok := appendSerial(to, cell.Data, format); ok {
			return shown
		}
	}
	if !scratch.parseStored(cell.Data) {
		return append(to, cell.Data...)
	}
	scratch.dropNoise()
	switch {
	case scratch.mayHaveLostDigits():
		return appendScientific(to, scratch)
	case format != nil && format.Percent:
		scratch.shift(2)
		return append(scratch.append(to, 0), '%')
	case format != nil && format.Zeros != "" && scratch.sign() > 0 && scratch.fits(0):
		to = append(to, format.Zeros...)
	case format != nil && format.Mask != "" && scratch.sign() >= 0 && scratch.fits(0):
		return appendMasked(to, scratch, format.Mask)
	}
	return scratch.append(to, 0)
}

// appendScientific shows a number that may have lost digits as a spreadsheet does, so that it is
// not taken for an exact one when a report is imported.
func appendScientific(to []byte, number *decimal) []byte {
	exponent := number.point - 1
	number.point = 1
	return strconv.AppendInt(append(number.append(to, 0), "E+"...), int64(exponent), 10)
}

// appendMasked fills a mask from the right. Digits for which it has no room go before its first.
func appendMasked(to []byte, number *decimal, mask string) []byte {
	next := number.point - strings.Count(mask, "0")
	digit := func(place int) byte {
		if place < 0 || place >= len(number.digits) {
			return '0'
		}
		return number.digits[place]
	}
	first := strings.IndexByte(mask, '0')
	for i := range len(mask) {
		if i == first {
			for place := range next {
				to = append(to, digit(place))
			}
		}
		if mask[i] != '0' {
			to = append(to, mask[i])
			continue
		}
		to, next = append(to, digit(next)), next+1
	}
	return to
}

func appendSerial(to, text []byte, format *sheet.Format) ([]byte, bool) {
	length, negative, ok := elapsedOf(text)
	if ok && (format.Elapsed || format.Time && length.seconds < secondsADay && (!format.Date || !format.Date1904)) {
		if negative {
			to = append(to, '-')
		}
		return appendClock(to, length.seconds, length.nanos), true
	}
	serial, _ := serialOf(text)
	wall, valid := sheet.SerialTime(serial, format.Date1904)
	if !ok || !valid || serial < 1 && !format.Date1904 {
		return to, false
	}
	at := moment{seconds: wall.Unix(), nanos: int32(wall.Nanosecond())}
	if to, _ = appendDate(to, at.seconds); format.Time || at.timeOfDay() != 0 || at.nanos != 0 {
		to = appendClock(append(to, ' '), at.timeOfDay(), at.nanos)
	}
	return to, true
}

func appendISODate(to, text []byte) []byte {
	date, clock, both := bytes.Cut(text, []byte("T"))
	switch {
	case !both || len(clock) == 0 || !isDigit(clock[0]) || hasPrefix(date, "P"):
		return append(to, text...)
	case len(date) == 0 || hasPrefix(date, "1899-12-3"):
		return append(to, clock...)
	case len(bytes.Trim(clock, "0:.")) == 0:
		return append(to, date...)
	}
	return append(append(append(to, date...), ' '), clock...)
}
