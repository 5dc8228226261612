package source

import (
	"context"
	"encoding/binary"
	"io"
	"strconv"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/engine"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/sheet"
	"github.com/sluice/sluice/internal/value"
)

// retry is the source of a retry: the rows that have not succeeded, under their first numbers,
// overlaid by its file and then by its corrections.
type retry struct {
	*Sources
	attempt *attempt
}

func (r retry) SHA256() string {
	if r.attempt.file == nil {
		return ""
	}
	return r.attempt.file.sha256
}

func (r retry) Close() { r.attempt.close() }

func (r retry) Rows(ctx context.Context, answers imports.Answers) (engine.Rows, error) {
	a := r.attempt
	if err := askIfWrittenOtherwise(ctx, a, answers); err != nil {
		return nil, err
	}
	work, kept := r.newReplay(), r.newReplay()
	defer work.close()
	t, err := work.table(ctx, a, inherit(a.parent.Import.Reading.Settled, answers))
	if err != nil {
		return nil, err
	}
	rows := &retryRows{attempt: a, spool: kept.newSpool(), close: kept.close}
	if err := rows.fill(ctx, t, kept); err != nil {
		rows.Close()
		return nil, err
	}
	rows.reading = t.reading
	return rows, nil
}

// tries reports whether the row is one of the attempt's own.
func (a *attempt) tries(r *row) bool {
	return !a.done.has(r.Number) && (!r.leftOut || !a.Import.Request.Atomic)
}

// retryRows are worked out in full first, so that the files are closed before staging begins.
type retryRows struct {
	attempt *attempt
	reading imports.Reading
	spool   *spool
	// taken holds the rows whose key is that of a row that has been applied, with that row's number.
	taken     *spool
	nextTaken *row
	close     func()
}

func (r *retryRows) fill(ctx context.Context, t *table, kept *replay) error {
	a := r.attempt
	r.taken = kept.newSpool()
	keys, err := newKeyer(a, t.reading)
	if err != nil {
		return err
	}
	guard := a.Spec.KeyCount() > 0 && len(a.applied) > 0
	byKey := kept.newSorter()
	var number []byte
	err = t.each(func(row *row) error {
		tried := a.tries(row)
		if guard && (tried && !row.leftOut && row.Cause == nil || a.applied.has(row.Number)) {
			number = binary.AppendUvarint(number[:0], uint64(row.Number))
			if err := byKey.Add(keys.of(row.Cells, tried), number); err != nil {
				return err
			}
		}
		if !tried {
			return ctx.Err()
		}
		return r.spool.add(row)
	})
	if err != nil {
		return err
	}
	var applied key
	var clash row
	clash.Cells = make([]sheet.Cell, 1)
	err = byKey.Each(func(sorted, value []byte) error {
		number, _ := binary.Uvarint(value)
		switch k, tried := splitKey(sorted); {
		case !tried:
			applied, clash.Cells[0].Data = k, strconv.AppendUint(clash.Cells[0].Data[:0], number, 10)
		case k == applied:
			clash.Number = int64(number)
			return r.taken.add(&clash)
		}
		return nil
	})
	if err == nil {
		r.nextTaken, err = r.taken.next()
	}
	return err
}

func (r *retryRows) Next() (*sheet.Row, error) {
	row, err := r.spool.next()
	switch {
	case err != nil:
		return nil, err
	case row == nil:
		return nil, io.EOF
	case row.leftOut:
		row.Cause = cause.LeftOut.With()
	case r.nextTaken != nil && r.nextTaken.Number == row.Number:
		frozen := r.attempt.Spec
		row.Cause = cause.DuplicateKey.With("other_row", string(r.nextTaken.Cells[0].Data)).
			At(frozen.KeyName(), value.Display(row.Cells[r.reading.Columns[frozen.Fields[0].Name]]))
		r.nextTaken, err = r.taken.next()
	}
	return &row.Row, err
}

func (r *retryRows) Reading() imports.Reading { return r.reading }

func (r *retryRows) Close() { r.close() }

// Reread goes through the rows of an import that has been staged, with their cells as it read them.
// They are laid out as its Reading says.
func (s *Sources) Reread(ctx context.Context, job engine.Job, visit func(*sheet.Row) error) error {
	a, err := s.lineage(ctx, job)
	if err != nil {
		return err
	}
	defer a.close()
	work := s.newReplay()
	defer work.close()
	t, err := work.table(ctx, a, job.Import.Reading.Settled)
	if err != nil {
		return err
	}
	// A row that an earlier attempt left unknown may have been settled since this one took it up.
	var own rowSet
	if a.parent != nil && job.Spec.Type.Endpoint != nil {
		for entry, err := range ledger.Results(ctx, s.Store.Pool(), job.Import, ledger.Selection{}) {
			if err != nil {
				return err
			}
			own.add(entry.Row)
		}
	}
	return t.each(func(row *row) error {
		if !a.tries(row) && !own.has(row.Number) {
			return nil
		}
		return visit(&row.Row)
	})
}
