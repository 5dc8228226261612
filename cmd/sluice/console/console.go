// Package console shows imports to a person at a terminal. All text from files, users and the API
// passes through terminal.Safe.
package console

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/mattn/go-isatty"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/sluice/sluice/internal/terminal"
)

// Console writes to one stream.
type Console struct {
	out    io.Writer
	colour bool
}

// New uses colour on a terminal, unless NO_COLOR is set.
func New(out io.Writer) *Console {
	return &Console{out: out, colour: IsTerminal(out) && os.Getenv("NO_COLOR") == ""}
}

// IsTerminal reports whether w is a terminal that can draw.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && isatty.IsTerminal(file.Fd()) && os.Getenv("TERM") != "dumb"
}

var plainWord = regexp.MustCompile(`^[\pL\pN_.,:/=@+-]+$`)

// quote makes text one word for a shell.
func quote(text string) string {
	switch {
	case plainWord.MatchString(text):
		return text
	case strings.ContainsFunc(text, terminal.Steers):
		return "$'" + terminal.Safe(strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(text)) + "'"
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// JSON prints a message with the proto's field names and its zero values.
func (c *Console) JSON(message proto.Message) error {
	encoded, err := protojson.MarshalOptions{UseProtoNames: true, EmitUnpopulated: true}.Marshal(message)
	if err != nil {
		return err
	}
	// protojson varies its spacing on purpose.
	var indented, safe bytes.Buffer
	if err := json.Indent(&indented, encoded, "", "  "); err != nil {
		return err
	}
	for _, r := range indented.String() {
		if r != '\n' && terminal.Steers(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	_, err = fmt.Fprintln(c.out, safe.String())
	return err
}

// Line prints one line.
func (c *Console) Line(format string, args ...any) { c.styled(plain, format, args...) }

// A style is the parameter of an ANSI colour sequence.
type style string

const (
	plain  style = ""
	bold   style = "1"
	good   style = "1;32"
	warned style = "1;33"
	bad    style = "1;31"
)

func (c *Console) styled(s style, format string, args ...any) {
	line := terminal.Safe(fmt.Sprintf(format, args...))
	if c.colour && s != plain {
		line = "\x1b[" + string(s) + "m" + line + "\x1b[0m"
	}
	_, _ = fmt.Fprintln(c.out, line)
}

// table prints rows in aligned columns.
func (c *Console) table(indent string, rows [][]string) {
	w := tabwriter.NewWriter(c.out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = terminal.Safe(cell)
		}
		_, _ = fmt.Fprintln(w, indent+strings.Join(cells, "\t"))
	}
	_ = w.Flush()
}

// section prints a table after an empty line and its title, if it has rows.
func (c *Console) section(title string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	c.Line("")
	if title != "" {
		c.styled(bold, "%s", title)
	}
	c.table("  ", rows)
}

func number(n int32) string { return humanize.Comma(int64(n)) }

// figure is a number for a right-aligned column.
func figure(n int32) string { return fmt.Sprintf("%10s", number(n)) }

// words turns NEEDS_INPUT into "needs input".
func words(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", " ")) }
