package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/inspect"
	"github.com/sluice/sluice/internal/sheet"
)

type inspectCmd struct {
	File     string `arg:"" type:"existingfile" help:"A workbook or a text file."`
	Cells    bool   `help:"Print every row as a line of JSON, with the values as they are stored."`
	Sheet    string `placeholder:"NAME" help:"The sheet to show, in place of the first table, or with --cells the first sheet."`
	Encoding string `placeholder:"NAME" help:"The encoding of a text file that is not in UTF-8, such as windows-1252."`
}

func (c *inspectCmd) Run(ctx context.Context) error {
	return readFile(ctx, c.File, c.Encoding, func(file *sheet.File) error {
		if !c.Cells {
			return inspect.Summary(ctx, os.Stdout, file, c.Sheet)
		}
		return inspect.Cells(os.Stdout, file, c.Sheet, func(row int64, why *cause.Cause) {
			fmt.Fprintf(os.Stderr, "row %d: %s\n", row, why.Sentence(cause.English))
		})
	})
}

// readFile opens a spreadsheet for read, and words an error that is the file's fault.
func readFile(ctx context.Context, path, encoding string, read func(*sheet.File) error) error {
	file, err := sheet.OpenPath(ctx, path, sheet.Options{Encoding: encoding})
	if err == nil {
		err = errors.Join(read(file), file.Close())
	}
	if explanation, aboutFile := inspect.Explain(err); aboutFile {
		return errors.New(explanation)
	}
	return err
}
