package main

import (
	"context"

	"connectrpc.com/connect"

	sluicev1 "github.com/sluice/sluice/proto/sluice/v1"
)

type statusCmd struct {
	ID      string `arg:"" help:"The import."`
	Wait    bool   `xor:"then" help:"Follow the import until it ends or waits for a person, and exit as import does."`
	Explain bool   `xor:"then" help:"Say why it is waiting, and which command moves it on."`

	remote `embed:""`
}

func (c *statusCmd) Run(ctx context.Context) error {
	return c.call(ctx, func(s *session) error {
		if c.Explain {
			return s.explain(ctx, c.ID)
		}
		imp, err := s.Get(ctx, c.ID)
		switch {
		case err != nil:
			return err
		case c.Wait:
			return s.finish(ctx, imp, nil, waiting{})
		}
		return s.show(ctx, imp)
	})
}

func (s *session) explain(ctx context.Context, id string) error {
	answer, err := s.ExplainImport(ctx, connect.NewRequest(&sluicev1.ExplainImportRequest{ImportId: id}))
	if err != nil {
		return err
	}
	return s.print(answer.Msg, func() { s.out.Explanation(answer.Msg) })
}
