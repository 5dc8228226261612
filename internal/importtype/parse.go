package importtype

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/sluice/sluice/internal/imports"
)

// Parse reads the type of that name. Its error joins an *Error for each fault.
func Parse(name string, source []byte) (*Type, error) {
	return File{Name: name, Path: name + ".yaml"}.Parse(source)
}

// Parse reads the file's content.
func (f File) Parse(source []byte) (*Type, error) {
	p := &parser{made: &Type{
		Name:       f.Name,
		Duplicates: AllInvalid,
		Atomic:     Atomic{MaxLockedRows: 100_000},
		Review:     Review{ExpiresAfter: 7 * 24 * time.Hour},
		Sync:       Sync{MaxShare: 0.1},
		Undo:       Undo{Within: 30 * 24 * time.Hour},
		file:       f.Path,
		lines:      map[string]int{},
	}}
	if !validName.MatchString(f.Name) {
		return nil, p.made.Errorf("", "a type's name has up to 63 letters, digits, - and _; rename the file")
	}
	root, err := document(f.Path, source)
	if err != nil {
		return nil, err
	}
	p.root(node{parser: p, yaml: root})
	if len(p.faults) == 0 {
		p.fillDefaults()
		p.check()
	}
	if len(p.faults) > 0 {
		return nil, errors.Join(p.faults...)
	}
	return p.made, nil
}

var (
	validName   = regexp.MustCompile(`^[\pL\pN_][\pL\pN_-]{0,62}$`)
	syntaxError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
)

func document(file string, source []byte) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(source))
	var first, second yaml.Node
	if err := decoder.Decode(&first); errors.Is(err, io.EOF) {
		return nil, &Error{file, 1, "the file is empty; `sluice init TABLE` writes a type to start from"}
	} else if err != nil {
		parts := syntaxError.FindStringSubmatch(err.Error())
		line, _ := strconv.Atoi(parts[1])
		return nil, &Error{file, max(line, 1), "not valid YAML: " + parts[2]}
	}
	if err := decoder.Decode(&second); !errors.Is(err, io.EOF) {
		return nil, &Error{file, max(second.Line, 1), "a file holds one type; remove what follows it"}
	}
	return first.Content[0], nil
}

type parser struct {
	made   *Type
	faults []error
}

func (p *parser) faultf(path, format string, args ...any) {
	p.faults = append(p.faults, p.made.Errorf(path, format, args...))
}

func (p *parser) has(path string) bool { return p.made.lines[path] > 0 }

func (p *parser) root(n node) {
	t := p.made
	n.read(settings{
		"title":          text(&t.Title),
		"table":          text(&t.Table),
		"endpoint":       p.endpoint,
		"key":            list(&t.Key),
		"tenant_column":  text(&t.TenantColumn),
		"tenants":        list(&t.Tenants),
		"modes":          list(&t.Modes, "upsert", "insert", "update", "append", "sync"),
		"conflict":       choice(&t.Conflict, "file_wins", "newer_wins", "report"),
		"version_column": text(&t.VersionColumn),
		"duplicates":     choice(&t.Duplicates, "invalid", "first", "last"),
		"blank":          blank(&t.ClearBlank),
		"timezone":       p.timezone,
		"date_order":     dateOrder(&t.DateOrder),
		"decimal":        decimal(&t.Decimal),
		"atomic":         p.atomic,
		"review":         p.review,
		"sync":           p.sync,
		"undo":           p.undo,
		"role":           text(&t.Role),
		"settings":       table(&t.Settings),
		"params":         func(n node) { n.entries(p.param) },
		"on_insert":      fills(&t.OnInsert),
		"on_update":      fills(&t.OnUpdate),
		"explicit_ids":   p.explicitIDs,
		"columns":        p.columns,
		"rules":          p.rules,
	})
}

func blank(into *bool) func(node)       { return either(into, "keep", "clear") }
func dateOrder(into *string) func(node) { return choice(into, "dmy", "mdy", "ymd") }
func decimal(into *string) func(node)   { return choice(into, ".", ",") }

func (p *parser) timezone(n node) {
	p.made.Timezone = n.yaml.Value
	if _, err := Zone(p.made.Timezone); err != nil {
		n.failf("expected a name such as UTC or Asia/Ho_Chi_Minh")
	}
}

func (p *parser) atomic(n node) {
	atomic := &p.made.Atomic
	if n.isScalar() {
		either(&atomic.Required, "optional", "required")(n)
		return
	}
	n.read(settings{"required": flag(&atomic.Required), "max_locked_rows": count(&atomic.MaxLockedRows)})
}

func (p *parser) review(n node) {
	review := &p.made.Review
	if n.isScalar() {
		either(&review.Required, "optional", "required")(n)
		return
	}
	n.read(settings{
		"required":      flag(&review.Required),
		"second_person": flag(&review.SecondPerson),
		"expires_after": duration(&review.ExpiresAfter),
	})
	// A second pair of eyes that the uploader can decline protects nothing, so it must be asked for.
	if review.SecondPerson && !p.has("review.required") {
		review.Required = true
	}
}

func (p *parser) sync(n node) {
	sync := &p.made.Sync
	n.read(settings{"scope": list(&sync.Scope), "soft_delete": text(&sync.SoftDelete), "max_share": share(&sync.MaxShare)})
}

func (p *parser) undo(n node) {
	if n.isScalar() {
		n.oneOf("off")
		p.made.Undo.Within = 0
		return
	}
	n.read(settings{"within": duration(&p.made.Undo.Within)})
}

func (p *parser) explicitIDs(n node) {
	if n.isScalar() {
		flag(&p.made.ExplicitIDs)(n)
		return
	}
	p.made.ExplicitIDs = true
	n.read(settings{"max": count(&p.made.MaxExplicitID)})
}

func (p *parser) param(name string, n node) {
	param := Param{Name: name}
	n.read(settings{
		"label":  text(&param.Label),
		"column": text(&param.Column),
		"from":   either(&param.FromToken, "uploader", "token"),
		"values": list(&param.Values),
		"lookup": lookup(&param.Lookup),
	})
	p.made.Params = append(p.made.Params, param)
}

func fills(into *[]Fill) func(node) {
	return func(n node) {
		n.entries(func(column string, n node) {
			fill := Fill{Column: column}
			switch {
			case n.isScalar():
				fill.Source = FillSource(n.yaml.Value)
				switch fill.Source {
				case FillUser, FillNow, FillUUID, FillImportID, FillIncrement:
				default:
					n.failf("expected user, now, uuid, import_id, increment or {param: NAME}; for a constant write {value: %s}", fill.Source)
				}
			case len(n.yaml.Content) == 2:
				n.read(settings{
					"value": func(n node) {
						if fill.Source, fill.Value = FillConstant, n.yaml.Value; !n.isScalar() {
							n.failf("expected one value")
						}
					},
					"param": func(n node) { fill.Source, fill.Value = FillParam, n.text() },
				})
			default:
				n.failf("expected user, now, uuid, import_id, increment, {value: X} or {param: NAME}")
			}
			*into = append(*into, fill)
		})
	}
}

func (p *parser) columns(n node) {
	if n.yaml.Kind != yaml.SequenceNode {
		n.entries(p.column)
		return
	}
	n.items(func(item node) {
		name := item.text()
		if p.made.Column(name) != nil {
			item.failf("%q is listed twice", name)
		}
		p.column(name, n.child(name, item.yaml.Line, &yaml.Node{Tag: "!!null"}))
	})
}

func (p *parser) column(name string, n node) {
	c := Column{Name: name}
	n.read(settings{
		"label":      text(&c.Label),
		"aliases":    list(&c.Aliases),
		"type":       text(&c.Type),
		"required":   flag(&c.Required),
		"blank":      blank(&c.ClearBlank),
		"format":     choice(&c.Format, FormatEmail, FormatPhone, FormatURL),
		"pattern":    text(&c.Pattern),
		"min":        text(&c.Min),
		"max":        text(&c.Max),
		"max_length": count(&c.MaxLength),
		"values":     list(&c.Values),
		"map":        table(&c.Map),
		"round":      flag(&c.Round),
		"date_order": dateOrder(&c.DateOrder),
		"decimal":    decimal(&c.Decimal),
		"lookup":     lookup(&c.Lookup),
	})
	p.made.Columns = append(p.made.Columns, c)
}

func lookup(into **Lookup) func(node) {
	return func(n node) {
		l := &Lookup{}
		*into = l
		if n.isScalar() {
			l.By = n.text()
			return
		}
		n.read(settings{
			"table":         text(&l.Table),
			"column":        text(&l.Column),
			"by":            text(&l.By),
			"tenant_column": text(&l.TenantColumn),
			"shared":        flag(&l.Shared),
		})
		if l.Shared && l.TenantColumn != "" {
			n.failf("a table is either shared or has a tenant_column")
		}
	}
}

func (p *parser) rules(n node) {
	n.items(func(n node) {
		var rule Rule
		n.read(settings{"check": text(&rule.Check), "message": text(&rule.Message), "column": text(&rule.Column)})
		if rule.Check == "" || rule.Message == "" {
			n.failf("a rule needs check, a CEL condition, and message, what to tell the person whose row breaks it")
		}
		p.made.Rules = append(p.made.Rules, rule)
	})
}

func (p *parser) fillDefaults() {
	t := p.made
	switch {
	case len(t.Modes) > 0:
	case len(t.Key) == 0:
		t.Modes = []imports.Mode{imports.Append}
	case t.Endpoint != nil:
		t.Modes = []imports.Mode{imports.Insert}
	default:
		t.Modes = []imports.Mode{imports.Upsert}
	}
	for i := range t.Columns {
		if column := &t.Columns[i]; !p.has("columns." + column.Name + ".blank") {
			column.ClearBlank = t.ClearBlank
		}
	}
}
