package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/scaffold"
	"github.com/sluice/sluice/internal/sheet"
)

type initCmd struct {
	Table        string `arg:"" optional:"" help:"The table, spelled as in SQL. With --from, the name for the new one."`
	TenantColumn string `placeholder:"COLUMN" help:"The table's column that holds the tenant, if it is not named tenant_id."`
	From         string `type:"existingfile" placeholder:"FILE" help:"Propose a table and a type for a spreadsheet, and print the SQL."`
	Sheet        string `placeholder:"NAME" help:"With --from, the sheet to read in place of the first table."`
	Encoding     string `placeholder:"NAME" help:"With --from, the encoding of a text file that is not in UTF-8."`
	Print        bool   `help:"Only print, and leave the types folder alone."`

	DatabaseURL string       `name:"database-url" env:"SLUICE_DATABASE_URL" placeholder:"URL" help:"PostgreSQL that holds the table."`
	Types       config.Types `embed:""`
}

func (c *initCmd) Validate() error {
	switch {
	case c.From == "" && c.Table == "":
		return errors.New("name a table, or a spreadsheet with --from")
	case c.From == "" && c.DatabaseURL == "":
		return errors.New("set SLUICE_DATABASE_URL or --database-url")
	}
	return nil
}

func (c *initCmd) Run(ctx context.Context) error {
	if c.From == "" {
		return c.fromTable(ctx)
	}
	return readFile(ctx, c.From, c.Encoding, func(file *sheet.File) error { return c.fromFile(ctx, file) })
}

func (c *initCmd) fromTable(ctx context.Context) error {
	conn, err := pgx.Connect(ctx, c.DatabaseURL)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	text, err := scaffold.FromTable(ctx, conn, c.Table, c.TenantColumn)
	fmt.Print(text)
	if err != nil {
		return err
	}
	return c.save(scaffold.Name(c.Table), text)
}

func (c *initCmd) fromFile(ctx context.Context, file *sheet.File) error {
	stem, _, _ := strings.Cut(filepath.Base(c.From), ".")
	name := cmp.Or(scaffold.Name(c.Table), scaffold.Name(stem), "imported")
	proposal, err := scaffold.FromFile(ctx, file, c.Sheet, name)
	if err != nil {
		return err
	}
	// The type is printed as a comment, so that all of the output can go to psql.
	fmt.Println(proposal.SQL)
	for line := range strings.Lines(proposal.Type) {
		fmt.Print("-- ", line)
	}
	if err := c.save(name, proposal.Type); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "The table is not created yet: run the SQL with psql.")
	return nil
}

// save puts a type in the types folder, where a running Sluice takes it up.
func (c *initCmd) save(name, text string) error {
	if c.Print {
		return nil
	}
	path := filepath.Join(c.Types.Dir, cmp.Or(name, "imported")+".yaml")
	// An empty file is one that the shell has just made for the output.
	if existing, err := os.Stat(path); err == nil && existing.Size() > 0 {
		fmt.Fprintf(os.Stderr, "%s exists, and is left as it is.\n", path)
		return nil
	}
	if err := os.MkdirAll(c.Types.Dir, 0o755); err != nil { //nolint:gosec // Types hold no secret, and the server may run as another user.
		return err
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil { //nolint:gosec // As above.
		return err
	}
	fmt.Fprintf(os.Stderr, "Wrote %s.\n", path)
	return nil
}
