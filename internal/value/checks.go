package value

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/importtype"
)

// SettingError says that one of a column's settings does not suit its type.
type SettingError struct{ Setting, Reason string }

func (e *SettingError) Error() string { return e.Setting + ": " + e.Reason }

// checks holds what a type asks of a column's values.
type checks struct {
	// any is set if check has work to do.
	any       bool
	format    func([]byte) cause.Code
	pattern   *regexp.Regexp
	source    string
	maxLength int
	min, max  *constant
	// allowed holds the values of a text or the labels of an enum, and among those of other types.
	allowed *words
	among   []*constant
	listed  string
	mapped  *words
}

// constant is a value from the type's file, with the reader that still holds it.
type constant struct {
	*Reader
	written string
	value   []byte
}

// constant reads a value from the type's file, which is spelled the same whatever the cells are like.
func (r *Reader) constant(setting, written string, with checks) (*constant, error) {
	made := &constant{Reader: plain(r.typ, Settings{Decimal: ".", Zone: cmp.Or(r.settings.Zone, time.UTC)}), written: written}
	if with.allowed != nil || with.any {
		made.checks = with
	}
	var fault *cause.Cause
	if made.value, fault = made.readAlone(written); fault != nil {
		return nil, &SettingError{setting, fault.At("It", written).Sentence(cause.English)}
	}
	return made, nil
}

func (r *Reader) compileChecks(column importtype.Column) error {
	isText, ordered := r.typ.Kind == catalog.Text, r.typ.Kind.IsNumber() || r.typ.Kind.IsMoment() || r.typ.Kind == catalog.Time
	for _, setting := range []struct {
		name        string
		given, fits bool
	}{
		{"format", column.Format != "", isText},
		{"max_length", column.MaxLength > 0, isText},
		{"min", column.Min != "", ordered},
		{"max", column.Max != "", ordered},
		{"round", column.Round, ordered || r.typ.Kind == catalog.Interval},
		{"decimal", column.Decimal != "", r.typ.Kind.IsNumber()},
		{"date_order", column.DateOrder != "", r.typ.Kind.IsMoment()},
	} {
		if setting.given && !setting.fits {
			return &SettingError{setting.name, "does not apply to a column of type " + cmp.Or(r.typ.SQL, "money")}
		}
	}
	c := &r.checks
	c.format, c.maxLength, c.source = formats[column.Format], column.MaxLength, column.Pattern
	if column.Pattern != "" {
		_, err := regexp.Compile(column.Pattern)
		if err == nil {
			c.pattern, err = regexp.Compile(`^(?:` + column.Pattern + `)$`)
		}
		if err != nil {
			return &SettingError{"pattern", err.Error()}
		}
	}
	if err := r.compileRange(column.Min, column.Max); err != nil {
		return err
	}
	c.any = c.format != nil || c.pattern != nil || c.maxLength > 0 || c.min != nil || c.max != nil
	if err := r.compileValues(column.Values); err != nil {
		return err
	}
	return r.compileMap(column.Map)
}

func (r *Reader) compileRange(least, most string) (err error) {
	c := &r.checks
	if least != "" {
		if c.min, err = r.constant("min", least, checks{}); err != nil {
			return err
		}
	}
	if most != "" {
		if c.max, err = r.constant("max", most, checks{}); err != nil {
			return err
		}
	}
	if c.min != nil && c.max != nil && c.min.compare(c.max) > 0 {
		return &SettingError{"max", fmt.Sprintf("%s is below min, %s", most, least)}
	}
	return nil
}

func (r *Reader) compileValues(values []string) error {
	if len(values) == 0 {
		return nil
	}
	c := &r.checks
	var among []*constant
	var texts []string
	for _, written := range values {
		allowed, err := r.constant("values", written, *c)
		if err != nil {
			return err
		}
		among, texts = append(among, allowed), append(texts, string(allowed.value))
	}
	if r.typ.Kind == catalog.Text || r.typ.Kind == catalog.Enum {
		c.allowed = wordsOf(texts)
	} else {
		c.among, c.listed = among, listOf(values)
	}
	c.any = true
	return nil
}

func (r *Reader) compileMap(pairs map[string]string) error {
	if len(pairs) == 0 {
		return nil
	}
	targets := map[string][]byte{}
	for _, from := range slices.Sorted(maps.Keys(pairs)) {
		if targets[from] = nil; pairs[from] != "" {
			target, err := r.constant("map."+from, pairs[from], r.checks)
			if err != nil {
				return err
			}
			targets[from] = target.value
		}
	}
	r.checks.mapped = newWords(targets)
	return nil
}

// compare orders the last value read against a constant.
func (r *Reader) compare(other *constant) int {
	if r.typ.Kind.IsNumber() {
		return r.number.compare(&other.number)
	}
	return r.at.compare(other.at)
}

func (r *Reader) check(value []byte) ([]byte, *cause.Cause) {
	c := &r.checks
	text := value
	if r.typ.Name == "bpchar" {
		text = bytes.TrimRight(value, " ")
	}
	if c.allowed != nil {
		return c.allowed.choose(r, text)
	}
	if c.format != nil {
		if code := c.format(text); code != "" {
			return nil, code.With()
		}
	}
	switch {
	case c.maxLength > 0 && len(text) > c.maxLength && utf8.RuneCount(text) > c.maxLength:
		return nil, cause.TooLong.With("max", strconv.Itoa(c.maxLength))
	case c.pattern != nil && !c.pattern.Match(text):
		return nil, cause.PatternMismatch.With("pattern", c.source)
	case c.min != nil && r.compare(c.min) < 0:
		return nil, cause.BelowMinimum.With("min", c.min.written)
	case c.max != nil && r.compare(c.max) > 0:
		return nil, cause.AboveMaximum.With("max", c.max.written)
	case c.among != nil && !slices.ContainsFunc(c.among, func(allowed *constant) bool {
		return bytes.Equal(value, allowed.value) || r.typ.Kind.IsNumber() && r.compare(allowed) == 0
	}):
		return nil, cause.NotAllowed.With("allowed", c.listed)
	}
	return value, nil
}

// words finds a text as it is, or else in another letter case if that leaves no doubt.
type words struct {
	exact, folded map[string][]byte
	listed        string
}

func newWords(targets map[string][]byte) *words {
	w := &words{exact: map[string][]byte{}, folded: map[string][]byte{}}
	var scratch Reader
	var clashes []string
	for word, target := range targets {
		cleaned, _ := scratch.clean([]byte(word))
		if _, taken := w.exact[string(cleaned)]; !taken || string(cleaned) == word {
			w.exact[string(cleaned)] = target
		}
		folded := string(scratch.fold(cleaned))
		if other, taken := w.folded[folded]; taken && !bytes.Equal(other, target) {
			clashes = append(clashes, folded)
		}
		w.folded[folded] = target
	}
	for _, folded := range clashes {
		delete(w.folded, folded)
	}
	return w
}

func wordsOf(list []string) *words {
	targets := map[string][]byte{}
	for _, word := range list {
		targets[word] = []byte(word)
	}
	w := newWords(targets)
	w.listed = listOf(list)
	return w
}

// listOf keeps a list short enough to go with each of a million errors.
func listOf(values []string) string { return cause.Excerpt(strings.Join(values, ", ")) }

func (w *words) find(r *Reader, text []byte) ([]byte, bool) {
	target, found := w.exact[string(text)]
	if !found {
		target, found = w.folded[string(r.fold(text))]
	}
	return target, found
}

func (w *words) choose(r *Reader, text []byte) ([]byte, *cause.Cause) {
	if target, found := w.find(r, text); found {
		return target, nil
	}
	return nil, cause.NotAllowed.With("allowed", w.listed)
}
