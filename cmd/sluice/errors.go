package main

import (
	"context"

	"connectrpc.com/connect"

	sluicev1 "github.com/sluice/sluice/proto/sluice/v1"
)

type errorsCmd struct {
	ID      string  `arg:"" help:"The import."`
	Summary bool    `help:"Group all errors by cause, with the most frequent values."`
	Code    string  `help:"Only errors with this code."`
	Column  string  `placeholder:"NAME" help:"Only errors in this column."`
	Outcome string  `help:"Only rows with this outcome, such as conflict."`
	Value   *string `help:"Only errors about this value."`

	paging `embed:""`
	remote `embed:""`
}

func (c *errorsCmd) Run(ctx context.Context) error {
	return c.call(ctx, func(s *session) error {
		if c.Summary {
			return c.summarize(ctx, s)
		}
		fetch := func(size int32, token string) (*connect.Response[sluicev1.ListErrorsResponse], error) {
			return s.ListErrors(ctx, connect.NewRequest(&sluicev1.ListErrorsRequest{
				ImportId: c.ID, Code: c.Code, Column: c.Column, Outcome: c.Outcome, Value: c.Value, PageSize: size, PageToken: token,
			}))
		}
		all, token, err := pages(c.paging, (*sluicev1.ListErrorsResponse).GetErrors, fetch)
		if err != nil {
			return err
		}
		return s.showListed(&sluicev1.ListErrorsResponse{Errors: all, NextPageToken: token}, func() { s.out.Errors(all) })
	})
}

func (c *errorsCmd) summarize(ctx context.Context, s *session) error {
	summary, err := s.SummarizeErrors(ctx, connect.NewRequest(&sluicev1.SummarizeErrorsRequest{ImportId: c.ID}))
	if err != nil {
		return err
	}
	return s.print(summary.Msg, func() { s.out.Summary(summary.Msg.GetGroups()) })
}
