package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/proto"

	"github.com/sluice/sluice/client"
	"github.com/sluice/sluice/cmd/sluice/console"
	"github.com/sluice/sluice/internal/terminal"
	sluicev1 "github.com/sluice/sluice/proto/sluice/v1"
)

// remote holds the flags of every command that calls the API.
type remote struct {
	URL      string `name:"url" env:"SLUICE_URL" placeholder:"URL" help:"Address of the API."`
	Token    string `env:"SLUICE_TOKEN" placeholder:"TOKEN" help:"Token that names your tenant and user."`
	Language string `env:"SLUICE_LANGUAGE" enum:"en,vi" default:"en" help:"Language of reasons and questions: en or vi."`
	JSON     bool   `name:"json" help:"Print one JSON object."`
}

// session is one command's use of the API.
type session struct {
	*client.Client

	json     bool
	out      *console.Console
	progress *console.Progress
}

// call runs a command's work, and words its error for a terminal.
func (r *remote) call(ctx context.Context, work func(*session) error) error {
	if r.URL == "" || r.Token == "" {
		return usage("set SLUICE_URL and SLUICE_TOKEN, or --url and --token; `sluice dev` writes both to the file env in its data folder")
	}
	progress := console.NewProgress(os.Stderr)
	defer progress.Close()
	err := work(&session{
		Client: client.New(r.URL, r.Token, client.Options{Language: r.Language, Observer: progress}),
		json:   r.JSON, out: console.New(os.Stdout), progress: progress,
	})
	if _, worded := errors.AsType[exitError](err); err == nil || worded {
		return err
	}
	exit, message := exitFailure, err.Error()
	switch cause := client.CauseOf(err); {
	case ctx.Err() != nil:
		message = "interrupted. An import goes on without this command, and an upload resumes when you run it again."
	case cause.GetCode() == "request_invalid":
		exit, message = exitUsage, cause.GetMessage()
	case cause != nil:
		message = fmt.Sprintf("%s (%s)", cause.GetMessage(), cause.GetCode())
	}
	return exitError{exit, errors.New(terminal.Safe(message))}
}

func usage(format string, args ...any) error {
	return exitError{exitUsage, errors.New(terminal.Safe(fmt.Sprintf(format, args...)))}
}

// print prints a message as JSON, or else calls forPeople.
func (s *session) print(message proto.Message, forPeople func()) error {
	if s.json {
		return s.out.JSON(message)
	}
	forPeople()
	return nil
}

// show prints an import.
func (s *session) show(ctx context.Context, imp *sluicev1.Import) error {
	s.progress.Close()
	if s.json {
		return s.out.JSON(imp)
	}
	var problems []*sluicev1.ErrorGroup
	if console.Failed(imp) > 0 {
		// The receipt stands without them, as when they have expired.
		if summary, err := s.SummarizeErrors(ctx, connect.NewRequest(&sluicev1.SummarizeErrorsRequest{ImportId: imp.GetId()})); err == nil {
			problems = summary.Msg.GetGroups()
		}
	}
	s.out.Receipt(imp, problems)
	return nil
}

// waiting is the flag of the commands that set an import going.
type waiting struct {
	NoWait bool `help:"Return as soon as the import can go on by itself."`
}

// finish waits for the result, prints it, and returns its exit code. The file may be nil.
func (s *session) finish(ctx context.Context, imp *sluicev1.Import, file *client.File, w waiting) (err error) {
	if !w.NoWait {
		if imp, err = s.Wait(ctx, imp, file); err != nil {
			return err
		}
	}
	switch err := s.show(ctx, imp); {
	case err != nil:
		return err
	case client.WaitsForPerson(imp):
		return exitError{code: exitWaiting}
	case imp.GetStatus() == sluicev1.Import_COMPLETED_WITH_ERRORS:
		return exitError{code: exitRowsFailed}
	case client.Ended(imp) && imp.GetStatus() != sluicev1.Import_COMPLETED:
		return exitError{code: exitFailure}
	}
	return nil
}
