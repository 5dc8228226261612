// Bench times whole sluice commands against the fastest script we know, and prints Markdown tables.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/sluice/sluice/bench/rig"
)

type flags struct {
	Cases       []string `arg:"" optional:"" help:"Cases to run, by name or pattern, such as 'shape-*'. All by default. What a case is compared with runs too."`
	List        bool     `help:"List the cases."`
	Runs        int      `default:"3" help:"Runs of each case, of which the median counts."`
	Rows        int      `default:"1000000" help:"Rows of the reference workload. The other sizes follow it."`
	Via         []string `default:"cli" enum:"cli,api,page" help:"Interfaces to time, of cli, api and page. The page needs Chromium, and npm ci in web."`
	NoPeer      bool     `help:"Time Sluice alone."`
	File        string   `type:"existingfile" help:"Workbook of customers to use in place of the generated one."`
	ChangedFile string   `type:"existingfile" help:"The same with some rows changed."`
	CSVFile     string   `name:"csv-file" type:"existingfile" help:"The same as CSV."`
}

// bench is one invocation's state.
type bench struct {
	flags
	*rig.Rig

	// via is the interface that is being timed.
	via string
	// cache holds generated inputs and the peer's packages.
	cache string
	// bigTable is set while customers holds the filler rows, which are slow to make.
	bigTable bool
}

func main() {
	log.SetFlags(log.Ltime)
	var b bench
	parser := kong.Parse(&b.flags, kong.Name("bench"), kong.Description("Time Sluice against the fastest script we know."))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := b.run(ctx)
	stop()
	parser.FatalIfErrorf(err)
}

func (b *bench) run(ctx context.Context) error {
	if b.Runs < 1 || b.Rows < 1000 {
		return fmt.Errorf("--runs must be at least 1, and --rows at least 1000")
	}
	chosen, err := choose(slices.Concat(b.cases(), b.endpointCases(), b.shapeCases()), b.Cases)
	if err != nil {
		return err
	}
	if b.List {
		for _, c := range chosen {
			fmt.Printf("%-18s %s\n", c.name, c.title)
		}
		return nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	b.cache = filepath.Join(cache, "sluice")
	if b.Rig, err = rig.Start(ctx); err != nil {
		return err
	}
	defer b.Stop()
	results := map[string][]result{}
	var failed []string
	for _, c := range chosen {
		for _, b.via = range b.Via {
			if c.notOnPage && b.via == "page" {
				continue
			}
			// One case that fails must not cost the others their figures.
			r, err := b.measure(ctx, c)
			if err != nil {
				log.Printf("%s FAILED: %v", c.name, err)
				failed = append(failed, c.name)
				continue
			}
			results[b.via] = append(results[b.via], r)
		}
	}
	for _, b.via = range b.Via {
		b.report(os.Stdout, results[b.via])
	}
	if failed != nil {
		return fmt.Errorf("these cases failed: %v", failed)
	}
	return nil
}

// choose keeps the order of all, in which cases that share a table are neighbours.
func choose(all []benchCase, patterns []string) ([]benchCase, error) {
	if len(patterns) == 0 {
		return all, nil
	}
	wanted := map[string]bool{}
	for _, pattern := range patterns {
		found := false
		for _, c := range all {
			if matches, _ := path.Match(pattern, c.name); matches {
				found, wanted[c.name], wanted[c.baseline] = true, true, true
			}
		}
		if !found {
			return nil, fmt.Errorf("no case is named %s; see --list", pattern)
		}
	}
	return slices.DeleteFunc(all, func(c benchCase) bool { return !wanted[c.name] }), nil
}
