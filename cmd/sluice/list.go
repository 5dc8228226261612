package main

import (
	"context"
	"strings"

	"connectrpc.com/connect"

	sluicev1 "github.com/sluice/sluice/proto/sluice/v1"
)

type listCmd struct {
	Type   string   `placeholder:"NAME" help:"Only imports of this type."`
	Status []string `placeholder:"STATUS" help:"Only imports in these states, such as parked."`
	Parent string   `placeholder:"ID" help:"Only the retries and undos of this import."`

	paging `embed:""`
	remote `embed:""`
}

func (c *listCmd) Run(ctx context.Context) error {
	request := &sluicev1.ListImportsRequest{Type: c.Type, ParentId: c.Parent}
	for _, name := range c.Status {
		status := sluicev1.Import_Status_value[strings.ToUpper(strings.ReplaceAll(name, "-", "_"))]
		if status == 0 {
			return usage("an import has no state %q", name)
		}
		request.Statuses = append(request.Statuses, sluicev1.Import_Status(status))
	}
	return c.call(ctx, func(s *session) error {
		list, err := s.list(ctx, request, c.paging)
		if err != nil {
			return err
		}
		return s.showList(list)
	})
}

func (s *session) list(ctx context.Context, request *sluicev1.ListImportsRequest, p paging) (*sluicev1.ListImportsResponse, error) {
	fetch := func(size int32, token string) (*connect.Response[sluicev1.ListImportsResponse], error) {
		request.PageSize, request.PageToken = size, token
		return s.ListImports(ctx, connect.NewRequest(request))
	}
	all, token, err := pages(p, (*sluicev1.ListImportsResponse).GetImports, fetch)
	return &sluicev1.ListImportsResponse{Imports: all, NextPageToken: token}, err
}

func (s *session) showList(list *sluicev1.ListImportsResponse) error {
	return s.showListed(list, func() { s.out.Imports(list.GetImports()) })
}
