package main

import (
	"context"

	"connectrpc.com/connect"

	sluicev1 "github.com/sluice/sluice/proto/sluice/v1"
)

type usageCmd struct {
	remote `embed:""`
}

func (c *usageCmd) Run(ctx context.Context) error {
	return c.call(ctx, func(s *session) error {
		used, err := s.GetUsage(ctx, connect.NewRequest(&sluicev1.GetUsageRequest{}))
		if err != nil {
			return err
		}
		return s.print(used.Msg, func() { s.out.Usage(used.Msg) })
	})
}

type auditCmd struct {
	ID     string `arg:"" optional:"" help:"Only this import."`
	User   string `help:"Only what this user did."`
	Action string `help:"Only this action, such as approved."`

	paging `embed:""`
	remote `embed:""`
}

func (c *auditCmd) Run(ctx context.Context) error {
	return c.call(ctx, func(s *session) error {
		fetch := func(size int32, token string) (*connect.Response[sluicev1.ListAuditEventsResponse], error) {
			return s.ListAuditEvents(ctx, connect.NewRequest(&sluicev1.ListAuditEventsRequest{
				ImportId: c.ID, User: c.User, Action: c.Action, PageSize: size, PageToken: token,
			}))
		}
		events, token, err := pages(c.paging, (*sluicev1.ListAuditEventsResponse).GetEvents, fetch)
		if err != nil {
			return err
		}
		return s.showListed(&sluicev1.ListAuditEventsResponse{Events: events, NextPageToken: token}, func() { s.out.Events(events) })
	})
}

type purgeCmd struct {
	ID string `arg:"" help:"The import, which must have ended. It can no longer be retried or undone."`

	remote `embed:""`
}

func (c *purgeCmd) Run(ctx context.Context) error {
	return c.call(ctx, func(s *session) error {
		purged, err := s.PurgeImport(ctx, connect.NewRequest(&sluicev1.PurgeImportRequest{ImportId: c.ID}))
		if err != nil {
			return err
		}
		return s.print(purged.Msg, func() {
			for _, id := range purged.Msg.GetPurgedIds() {
				s.out.Line("Erased the file and cell values of %s.", id)
			}
		})
	})
}
