package api

import (
	"cmp"
	"context"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/sluice/sluice/internal/batchapi"
	"github.com/sluice/sluice/internal/retention"
	"github.com/sluice/sluice/internal/store"
	sluicev1 "github.com/sluice/sluice/proto/sluice/v1"
)

// ListUnknownRows returns a page of the rows that a batch API gave no clear answer for.
func (s *Server) ListUnknownRows(ctx context.Context, req *connect.Request[sluicev1.ListUnknownRowsRequest]) (*connect.Response[sluicev1.ListUnknownRowsResponse], error) {
	imp, err := s.loadWith(ctx, req.Msg.GetImportId(), retention.Results)
	if err != nil {
		return nil, err
	}
	after, err := failureKey(req.Msg.GetPageToken())
	if err != nil {
		return nil, err
	}
	size := int(cmp.Or(req.Msg.GetPageSize(), rowsAPage))
	rows, err := batchapi.UnknownRows(ctx, s.Store, imp, after, size+1)
	if err != nil {
		return nil, err
	}
	response := &sluicev1.ListUnknownRowsResponse{}
	rows, response.NextPageToken = pageOf(rows, size, func(row batchapi.UnknownRow) store.FailureKey { return row.FailureKey })
	for _, row := range rows {
		message := &sluicev1.UnknownRow{Row: int32(row.Row), Cause: rowCauseMessage(imp, row.Cause, languageOf(ctx))}
		for _, attempt := range row.Attempts {
			message.Attempts = append(message.Attempts, &sluicev1.DeliveryAttempt{
				ImportId: attempt.Import.String(), ItemId: attempt.ItemID(), SentAt: timestamppb.New(attempt.SentAt), Status: int32(attempt.Status),
			})
		}
		response.Rows = append(response.Rows, message)
	}
	return connect.NewResponse(response), nil
}

// SettleRows records what an operator found of unknown rows.
func (s *Server) SettleRows(ctx context.Context, req *connect.Request[sluicev1.SettleRowsRequest]) (*connect.Response[sluicev1.SettleRowsResponse], error) {
	imp, err := s.loadWith(ctx, req.Msg.GetImportId(), retention.Results)
	if err != nil {
		return nil, err
	}
	var settlements []batchapi.Settlement
	for _, asked := range req.Msg.GetSettlements() {
		landed := asked.GetFinding() == sluicev1.Settlement_FINDING_LANDED
		if !landed && asked.GetRemoteId() != "" {
			return nil, invalid("only a row that landed has a remote_id")
		}
		settlements = append(settlements, batchapi.Settlement{Row: int64(asked.GetRow()), Landed: landed, RemoteID: asked.GetRemoteId()})
	}
	if imp, err = batchapi.Settle(ctx, s.Store, identityOf(ctx).User, imp.ID, settlements); err != nil {
		return nil, err
	}
	message, err := s.describe(ctx, imp)
	return connect.NewResponse(&sluicev1.SettleRowsResponse{Import: message}), err
}
