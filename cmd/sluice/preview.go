package main

import (
	"context"

	"connectrpc.com/connect"

	sluicev1 "github.com/sluice/sluice/proto/sluice/v1"
)

type previewCmd struct {
	ID      string `arg:"" help:"An import made with --review or --dry-run."`
	Outcome string `help:"Only rows with this outcome, such as updated or deleted."`

	paging `embed:""`
	remote `embed:""`
}

func (c *previewCmd) Run(ctx context.Context) error {
	return c.call(ctx, func(s *session) error {
		fetch := func(size int32, token string) (*connect.Response[sluicev1.ListPlannedRowsResponse], error) {
			return s.ListPlannedRows(ctx, connect.NewRequest(&sluicev1.ListPlannedRowsRequest{
				ImportId: c.ID, Outcome: c.Outcome, PageSize: size, PageToken: token,
			}))
		}
		all, token, err := pages(c.paging, (*sluicev1.ListPlannedRowsResponse).GetRows, fetch)
		if err != nil {
			return err
		}
		return s.showListed(&sluicev1.ListPlannedRowsResponse{Rows: all, NextPageToken: token}, func() { s.out.PlannedRows(all) })
	})
}
