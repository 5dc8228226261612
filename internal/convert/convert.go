// Package convert turns a file's rows of cells into checked values. Package value says how a
// value is spelled.
package convert

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/importtype"
	"github.com/sluice/sluice/internal/rule"
	"github.com/sluice/sluice/internal/sheet"
	"github.com/sluice/sluice/internal/spec"
	"github.com/sluice/sluice/internal/value"
)

// Converter converts the rows of one file. It is not safe for concurrent use.
type Converter struct {
	spec    *spec.Spec
	answers imports.Answers
	columns []column
	rules   []check
}

// column is one field and its place in the file, which is -1 if the file lacks it.
type column struct {
	*spec.Field
	place    int
	settings value.Settings
	reader   *value.Reader
	// blank is the cause of a blank cell, if it has one.
	blank cause.Code
	bad   bool
}

type check struct {
	*rule.Rule
	message string
	// blamed is the field that a broken rule is reported on, or -1.
	blamed int
}

// New makes a converter for a file in which columns gives each field that it has a place.
// The uploader's answers go before the type's settings, and a column's before the whole file's.
func New(s *spec.Spec, columns map[string]int, answers imports.Answers) (*Converter, error) {
	var zone *time.Location
	if name := cmp.Or(answers.Timezone, s.Timezone, s.Type.Timezone); name != "" {
		var err error
		if zone, err = importtype.Zone(name); err != nil {
			return nil, err
		}
	}
	c := &Converter{spec: s, answers: answers, columns: make([]column, len(s.Fields))}
	for i := range s.Fields {
		field := &s.Fields[i]
		made := column{Field: field, place: -1, blank: blankCause(s, field), settings: value.Settings{
			DateOrder: cmp.Or(answers.DateOrders[field.Name], answers.DateOrder, field.DateOrder, s.Type.DateOrder),
			Decimal:   cmp.Or(answers.Decimals[field.Name], answers.Decimal, field.Decimal, s.Type.Decimal),
			Zone:      zone,
		}}
		if place, present := columns[field.Name]; present {
			made.place = place
		}
		var err error
		if made.reader, err = s.Reader(field, made.settings); err != nil {
			return nil, fmt.Errorf("column %s: %w", field.Name, err)
		}
		c.columns[i] = made
	}
	for i, stated := range s.Type.Rules {
		compiled, err := s.Rule(i)
		if err != nil {
			return nil, fmt.Errorf("rule %d: %w", i+1, err)
		}
		if slices.ContainsFunc(compiled.Uses, func(used int) bool { return c.columns[used].place < 0 }) {
			continue
		}
		blamed := s.FieldIndex(stated.Column)
		if blamed < 0 && len(compiled.Uses) == 1 {
			blamed = compiled.Uses[0]
		}
		c.rules = append(c.rules, check{compiled, stated.Message, blamed})
	}
	return c, nil
}

func blankCause(s *spec.Spec, field *spec.Field) cause.Code {
	switch {
	case field.Key:
		return cause.KeyBlank
	case field.Version && s.Type.Conflict == importtype.NewerWins:
		return cause.VersionBlank
	case field.Required:
		return cause.ValueRequired
	}
	return ""
}

// Row sets each of values, which has one place a field, to the field's value, or to nil if its
// cell is blank, missing or bad. The bytes are valid until the next call, and as long as the cells are.
func (c *Converter) Row(cells []sheet.Cell, values [][]byte) []*cause.Cause {
	var causes []*cause.Cause
	for i := range c.columns {
		column := &c.columns[i]
		var text []byte
		var fault *cause.Cause
		if uint(column.place) < uint(len(cells)) {
			text, fault = column.reader.Read(cells[column.place])
		}
		if text == nil && fault == nil && column.blank != "" {
			fault = column.blank.With()
		}
		if values[i], column.bad = text, fault != nil; column.bad {
			causes = append(causes, column.blame(fault, cells))
		}
	}
	for _, check := range c.rules {
		if len(causes) > 0 && slices.ContainsFunc(check.Uses, func(used int) bool { return c.columns[used].bad }) {
			continue
		}
		holds, err := check.Holds(values)
		if holds {
			continue
		}
		fault := cause.RuleBroken.With("message", check.message)
		if err != nil {
			fault.Code = cause.RuleFailed
		}
		if check.blamed >= 0 {
			fault = c.columns[check.blamed].blame(fault, cells)
		}
		causes = append(causes, fault)
	}
	return causes
}

func (c *column) blame(fault *cause.Cause, cells []sheet.Cell) *cause.Cause {
	if c.place < 0 || c.place >= len(cells) {
		return fault.At(c.Name, "")
	}
	return fault.At(c.Name, value.Display(cells[c.place]))
}

// Rounded counts the values that were rounded because their column allows it.
func (c *Converter) Rounded() (count int64) {
	for _, column := range c.columns {
		count += column.reader.Rounded()
	}
	return count
}

// Display is like value.Display, but writes a number with the decimal mark of the given field, so
// that a converter with the same settings reads it back as the same value.
func (c *Converter) Display(field int, cell sheet.Cell) string {
	return c.columns[field].reader.Display(cell)
}
