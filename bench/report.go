package main

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"time"
)

func (b *bench) report(w io.Writer, results []result) {
	byName := map[string]result{}
	for _, r := range results {
		byName[r.name] = r
	}
	fmt.Fprintf(w, "\nMedians of %d runs through the %s, on %d cores (%s/%s) shared with PostgreSQL %s, Temporal and S3.\n",
		b.Runs, b.via, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, b.DB.PgConn().ParameterStatus("server_version"))
	isShape := func(r result) bool { return r.cells > 0 }
	if cases := slices.DeleteFunc(slices.Clone(results), isShape); len(cases) > 0 {
		fmt.Fprint(w, "\n| case | work | Sluice | peer | comparison | worker's peak |\n|---|---|--:|--:|---|--:|\n")
		for _, r := range cases {
			fmt.Fprintf(w, "| %s | %s | %s | %s | %s | %s |\n", r.name, r.title, seconds(r.sluice), seconds(r.peer), r.comparison(byName[r.baseline]), r.peak())
		}
	}
	if first := slices.IndexFunc(results, isShape); first >= 0 {
		fmt.Fprintf(w, "\n| shape, of %s cells | Sluice | a cell | to the reference | PostgreSQL alone | to its reference | worker's peak |\n", short(results[first].cells))
		fmt.Fprintln(w, "|---|--:|--:|--:|--:|--:|--:|")
		for _, r := range results[first:] {
			base := byName[r.baseline]
			fmt.Fprintf(w, "| %s | %s | %d ns | %s | %s | %s | %s |\n", r.title, seconds(r.sluice), r.sluice.median()/time.Duration(r.cells),
				ratio(r.sluice, base.sluice), seconds(r.floor), ratio(r.floor, base.floor), r.peak())
		}
	}
}

func (r result) comparison(base result) string {
	var text string
	switch {
	case len(r.peer) > 0:
		text = ratio(r.peer, r.sluice) + " as fast as the peer"
	case len(base.sluice) > 0:
		text = ratio(r.sluice, base.sluice) + " the time of " + base.name
	}
	if len(r.floor) > 0 {
		text += "; PostgreSQL alone takes " + seconds(r.floor)
	}
	if len(r.firstErrors) > 0 {
		text += fmt.Sprintf("; first page of errors in %d ms", r.firstErrors.median().Milliseconds())
	}
	return text
}

func (r result) peak() string {
	if r.peakMiB == 0 {
		return ""
	}
	return fmt.Sprintf("%d MiB", r.peakMiB)
}

func seconds(t timings) string {
	if len(t) == 0 {
		return ""
	}
	return fmt.Sprintf("%.2f s", t.median().Seconds())
}

func ratio(numerator, denominator timings) string {
	if len(numerator) == 0 || len(denominator) == 0 {
		return ""
	}
	return fmt.Sprintf("%.2fx", numerator.median().Seconds()/denominator.median().Seconds())
}
