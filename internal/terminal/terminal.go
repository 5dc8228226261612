// Package terminal keeps users' text from steering a terminal.
package terminal

import (
	"strconv"
	"strings"
	"unicode"
)

// Steers reports whether a terminal would obey r rather than show it.
func Steers(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Safe spells out the characters that a terminal would obey.
func Safe(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if Steers(r) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}
