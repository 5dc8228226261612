package main

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"connectrpc.com/connect"

	"github.com/sluice/sluice/client"
	sluicev1 "github.com/sluice/sluice/proto/sluice/v1"
)

type settleCmd struct {
	ID        string   `arg:"" help:"The import. With no finding, its unknown rows are listed."`
	Landed    []string `placeholder:"ROW[=REMOTE_ID]" help:"Rows that the API has. They are never sent again."`
	NotLanded []int32  `placeholder:"ROW" help:"Rows that it lacks. A retry sends them."`

	paging `embed:""`
	remote `embed:""`
}

func (c *settleCmd) Run(ctx context.Context) error {
	var settlements []*sluicev1.Settlement
	for _, written := range c.Landed {
		number, remoteID, _ := strings.Cut(written, "=")
		row, err := strconv.ParseInt(number, 10, 32)
		if err != nil {
			return usage("--landed takes a row's number, alone or with its remote ID, as in 7 or 7=abc; %q is neither", written)
		}
		settlements = append(settlements, &sluicev1.Settlement{Row: int32(row), Finding: sluicev1.Settlement_FINDING_LANDED, RemoteId: remoteID})
	}
	for _, row := range c.NotLanded {
		settlements = append(settlements, &sluicev1.Settlement{Row: row, Finding: sluicev1.Settlement_FINDING_NOT_LANDED})
	}
	return c.call(ctx, func(s *session) (err error) {
		if len(settlements) == 0 {
			return c.list(ctx, s)
		}
		const mostInACall = 1000
		var imp *sluicev1.Import
		for some := range slices.Chunk(settlements, mostInACall) {
			imp, err = client.ImportOf(s.SettleRows(ctx, connect.NewRequest(&sluicev1.SettleRowsRequest{ImportId: c.ID, Settlements: some})))
			if err != nil {
				return err
			}
		}
		return s.show(ctx, imp)
	})
}

func (c *settleCmd) list(ctx context.Context, s *session) error {
	fetch := func(size int32, token string) (*connect.Response[sluicev1.ListUnknownRowsResponse], error) {
		return s.ListUnknownRows(ctx, connect.NewRequest(&sluicev1.ListUnknownRowsRequest{ImportId: c.ID, PageSize: size, PageToken: token}))
	}
	rows, token, err := pages(c.paging, (*sluicev1.ListUnknownRowsResponse).GetRows, fetch)
	if err != nil {
		return err
	}
	return s.showListed(&sluicev1.ListUnknownRowsResponse{Rows: rows, NextPageToken: token}, func() { s.out.UnknownRows(rows) })
}
