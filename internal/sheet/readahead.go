package sheet

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"runtime/debug"
	"slices"
)

const (
	lotsAhead = 3
	// lotBytes lets a lot stay in the processor's cache from its reader to its user.
	lotBytes  = 256 << 10
	cellBytes = 40
)

// ReadAhead gives the rows of next, which it calls on another goroutine until that fails or the
// loop ends. It leaves out io.EOF.
func ReadAhead(next func() (*Row, error)) iter.Seq2[*Row, error] {
	return func(yield func(*Row, error) bool) {
		filled, free := make(chan *lot, lotsAhead), make(chan *lot, lotsAhead)
		for range lotsAhead {
			free <- new(lot)
		}
		go func() {
			defer close(filled)
			for l := range free {
				l.fill(next)
				if filled <- l; l.err != nil {
					return
				}
			}
		}()
		defer func() {
			close(free)
			for range filled { // waits for the goroutine
			}
		}()
		for l := range filled {
			for i := range l.rows {
				if !yield(&l.rows[i], nil) {
					return
				}
			}
			if l.err != nil {
				if !errors.Is(l.err, io.EOF) {
					yield(nil, l.err)
				}
				return
			}
			free <- l
		}
	}
}

// lot holds copies of consecutive rows, and the error that followed them.
type lot struct {
	rows  []Row
	cells []Cell
	text  []byte
	err   error
}

func (l *lot) fill(next func() (*Row, error)) {
	defer func() {
		// On this goroutine nothing else would keep one file from ending the whole process.
		if fault := recover(); fault != nil {
			l.err = fmt.Errorf("read a row: panic: %v\n%s", fault, debug.Stack())
		}
	}()
	l.rows, l.cells, l.text = l.rows[:0], l.cells[:0], l.text[:0]
	for len(l.text)+cellBytes*(len(l.cells)+len(l.rows)) < lotBytes {
		var row *Row
		if row, l.err = next(); l.err != nil {
			return
		}
		first := len(l.cells)
		l.rows, l.cells = append(l.rows, *row), append(l.cells, row.Cells...)
		cells := slices.Clip(l.cells[first:])
		for i := range cells {
			start := len(l.text)
			l.text = append(l.text, cells[i].Data...)
			cells[i].Data = slices.Clip(l.text[start:])
		}
		l.rows[len(l.rows)-1].Cells = cells
	}
}
