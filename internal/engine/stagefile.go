package engine

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/change"
	"github.com/sluice/sluice/internal/convert"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/layout"
	"github.com/sluice/sluice/internal/sheet"
	"github.com/sluice/sluice/internal/staging"
)

// Each rereading settles something for good, so a file needs few.
const maxReadings = 6

// stageFile reads the file, and reads it again when a provisional reading proves wrong.
func (p *parse) stageFile(ctx context.Context) error {
	destination, err := p.OpenDestination(ctx, p.Job)
	if err != nil {
		return err
	}
	source, err := p.OpenSource(ctx, p.Job)
	if err != nil {
		return err
	}
	defer source.Close()
	defer func() { p.sha256 = source.SHA256() }()
	answers := p.Import.Answers
	for range maxReadings {
		err = p.stageReading(ctx, source, destination, answers)
		reread, again := errors.AsType[*imports.RereadError](err)
		if !again {
			return err
		}
		answers = answers.Merge(reread.With)
		if err := p.nextGeneration(ctx); err != nil {
			return err
		}
	}
	return fmt.Errorf("no reading of the file holds: %w", err)
}

func (p *parse) stageReading(ctx context.Context, source Source, destination Destination, answers imports.Answers) error {
	rows, err := source.Rows(ctx, answers)
	if err != nil {
		return err
	}
	defer rows.Close()
	reading := rows.Reading()
	converter, err := convert.New(p.Spec, reading.Columns, answers.Merge(reading.Settled))
	if err != nil {
		return err
	}
	for i, field := range p.Spec.Fields {
		if _, inFile := reading.Columns[field.Name]; inFile {
			p.staged.Fields = append(p.staged.Fields, i)
		}
	}
	links := p.links()
	p.staged.Waves = len(links) > 0
	stager := p.newStager(ctx, destination, links)
	defer stager.Close()
	if err := p.stageRows(ctx, rows, converter, stager); err != nil {
		return err
	}
	reading = rows.Reading()
	reading.RoundedValues, reading.Settled = converter.Rounded(), answers.Merge(reading.Settled).Merge(converter.Settled())
	p.reading = &reading
	if p.rowsRead == 0 {
		return cause.NoRows.With()
	}
	if err := p.stageDeletes(ctx, destination, stager); err != nil {
		return err
	}
	if err := p.finishStaging(ctx, stager, destination.Traits()); err != nil {
		return err
	}
	if len(p.Import.Answers.Map) == 0 {
		return nil
	}
	return p.Store.RememberMapping(ctx, p.Import.Tenant, p.Import.Type, layout.Fingerprint(reading.Headers), reading.Settled.Map)
}

func (p *parse) stageRows(ctx context.Context, rows Rows, converter *convert.Converter, stager *staging.Stager) error {
	values := make([][]byte, len(p.Spec.Fields))
	var cleared, sequenced []int
	for _, i := range p.staged.Fields {
		if field := &p.Spec.Fields[i]; field.ClearBlank && !field.Key {
			cleared = append(cleared, i)
		}
		if p.Spec.Fields[i].Stored.Sequence != "" && p.Import.Request.Mode != imports.Update {
			sequenced = append(sequenced, i)
		}
	}
	var c change.Change
	for row, err := range sheet.ReadAhead(rows.Next) {
		if err != nil {
			return err
		}
		c = convertRow(converter, row, values)
		if c.Outcome == imports.NotAttempted {
			for _, i := range cleared {
				if values[i] == nil {
					values[i] = change.Null
				}
			}
			p.noteIDs(sequenced, values)
		}
		if err := stager.Add(ctx, &c); err != nil {
			return err
		}
		if err := p.countRow(ctx); err != nil {
			return err
		}
	}
	return converter.Finish()
}

func convertRow(converter *convert.Converter, row *sheet.Row, values [][]byte) change.Change {
	if row.Cause != nil { // Its cells may have shifted, so not even its key is trusted.
		return change.Change{Row: row.Number, Outcome: imports.Invalid, Causes: []*cause.Cause{row.Cause}}
	}
	c := change.Change{Row: row.Number, Values: values, Causes: converter.Row(row.Cells, values)}
	if len(c.Causes) > 0 {
		c.Outcome = imports.Invalid
	}
	return c
}

// noteIDs keeps the highest explicit IDs, which the sequences must pass before merging.
func (p *parse) noteIDs(sequenced []int, values [][]byte) {
	for _, i := range sequenced {
		name := p.Spec.Fields[i].Name
		if id, err := strconv.ParseInt(string(values[i]), 10, 64); err == nil && id > p.staged.HighestIDs[name] {
			if p.staged.HighestIDs == nil {
				p.staged.HighestIDs = map[string]int64{}
			}
			p.staged.HighestIDs[name] = id
		}
	}
}

func (j Job) deletes() bool {
	return j.Import.Request.Mode == imports.Sync && j.Import.Kind == imports.KindImport
}

// stageDeletes needs no lease: only rows that nobody has written since the import was created
// are deleted, and those are the same whenever they are listed.
func (p *parse) stageDeletes(ctx context.Context, destination Destination, stager *staging.Stager) (err error) {
	table, isTable := destination.(Table)
	if !isTable || !p.deletes() {
		return nil
	}
	if p.staged.UnreadKeys, err = stager.UnreadKeys(ctx); err != nil || p.staged.UnreadKeys > 0 {
		return err
	}
	return table.Scan(ctx, stager.AddStored)
}

// links lists the ways in which this import's changes can refer to each other.
func (p *parse) links() (links []staging.Link) {
	for _, i := range p.staged.Fields {
		reference := p.Spec.Fields[i].Reference
		if reference == nil || !reference.Self {
			continue
		}
		if by := p.Spec.FieldIndex(reference.By.Name); by >= 0 {
			ignoreCase := reference.Lower || reference.By.Type.Name == "citext"
			links = append(links, staging.Link{Op: change.Put, From: []int{i}, To: []int{by}, IgnoreCase: ignoreCase})
		}
	}
	if !p.deletes() || p.Spec.Type.Sync.SoftDelete != "" {
		return links
	}
	for _, key := range p.Spec.Table.ForeignKeys {
		if key.Parent == key.Table {
			from, to := p.Spec.ColumnIndexes(key.Columns...), p.Spec.ColumnIndexes(key.ParentColumns...)
			links = append(links, staging.Link{Op: change.Delete, From: from, To: to})
		}
	}
	return links
}
