package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	"github.com/sluice/sluice/client"
	sluicev1 "github.com/sluice/sluice/proto/sluice/v1"
)

// task is what a user asks of Sluice: to import File, to undo an import, or to save its Report of every row.
type task struct {
	Token string `json:"token"`

	File    string `json:"file,omitempty"`
	Type    string `json:"type,omitempty"`
	Atomic  bool   `json:"atomic,omitempty"`
	Preview bool   `json:"preview,omitempty"`

	ImportID string `json:"importId,omitempty"`
	Report   string `json:"report,omitempty"`
}

// done is the import that a task made, if any, and how long its user waited.
type done struct {
	id   string
	took time.Duration
}

// do carries out a task through the interface that is being timed.
func (b *bench) do(ctx context.Context, t task) (done, error) {
	if t.Token = b.token(t); b.via == "page" {
		return b.viaPage(ctx, t)
	}
	call, start := b.viaCLI, time.Now()
	if b.via == "api" {
		call = b.viaAPI
	}
	imp, err := call(ctx, t)
	return done{imp.GetId(), time.Since(start)}, err
}

// token is that of sluice dev, unless the task has its own.
func (b *bench) token(t task) string { return cmp.Or(t.Token, b.Env["SLUICE_TOKEN"]) }

func (b *bench) api(t task) *client.Client {
	return client.New(b.Env["SLUICE_URL"], b.token(t), client.Options{})
}

func (b *bench) viaCLI(ctx context.Context, t task) (*sluicev1.Import, error) {
	switch {
	case t.Report != "":
		_, err := b.Run(ctx, "report", t.ImportID, "--all", "--output", t.Report, "--token", t.Token)
		return nil, err
	case t.File == "":
		return b.Receipt(ctx, "undo", t.ImportID, "--token", t.Token)
	}
	return b.Receipt(ctx, "import", t.File, "--type", t.Type, fmt.Sprint("--atomic=", t.Atomic), fmt.Sprint("--dry-run=", t.Preview), "--token", t.Token)
}

func (b *bench) viaAPI(ctx context.Context, t task) (imp *sluicev1.Import, err error) {
	api := b.api(t)
	var file *client.File
	switch {
	case t.Report != "":
		return nil, saveReport(ctx, api, t)
	case t.File == "":
		imp, err = api.Undo(ctx, &sluicev1.UndoImportRequest{ImportId: t.ImportID})
	default:
		if file, err = client.OpenFile(t.File); err != nil {
			return nil, err
		}
		defer file.Close()
		imp, err = api.Import(ctx, file, &sluicev1.CreateImportRequest{Type: t.Type, Options: &sluicev1.ImportOptions{Atomic: t.Atomic, DryRun: t.Preview}})
	}
	if err != nil {
		return nil, err
	}
	return api.Wait(ctx, imp, file)
}

func saveReport(ctx context.Context, api *client.Client, t task) error {
	out, err := os.Create(t.Report)
	if err != nil {
		return err
	}
	defer out.Close()
	_, err = api.Report(ctx, &sluicev1.DownloadReportRequest{ImportId: t.ImportID, AllRows: true, Format: filepath.Ext(t.Report)[1:]}, out)
	return err
}

var pageResult = regexp.MustCompile(`import (\S+) took (\S+)`)

// viaPage has web/e2e/timed.task.ts work the page in Chromium. Its time leaves out starting the browser.
func (b *bench) viaPage(ctx context.Context, t task) (done, error) {
	encoded, err := json.Marshal(t)
	if err != nil {
		return done{}, err
	}
	cmd := exec.CommandContext(ctx, "npm", "--prefix", "web", "run", "task")
	cmd.Env = append(os.Environ(), "BENCH_URL="+b.Env["SLUICE_URL"], "BENCH_TASK="+string(encoded))
	out, err := cmd.CombinedOutput()
	result := pageResult.FindSubmatch(out)
	if err != nil || result == nil {
		return done{}, fmt.Errorf("work the page: %w\n%s", err, out)
	}
	took, err := time.ParseDuration(string(result[2]))
	return done{string(result[1]), took}, err
}
