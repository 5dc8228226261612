package api

import (
	"cmp"
	"context"

	"connectrpc.com/connect"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/retention"
	"github.com/sluice/sluice/internal/store"
	sluicev1 "github.com/sluice/sluice/proto/sluice/v1"
)

const rowsAPage = 100

// loadWith is load for a call that reads what is kept only for a time.
func (s *Server) loadWith(ctx context.Context, importID string, parts retention.Parts) (*imports.Import, error) {
	imp, err := s.load(ctx, importID)
	if err != nil {
		return nil, err
	}
	return imp, retention.Needs(ctx, s.Store, imp, parts)
}

// SummarizeErrors groups an import's errors by cause and column.
func (s *Server) SummarizeErrors(ctx context.Context, req *connect.Request[sluicev1.SummarizeErrorsRequest]) (*connect.Response[sluicev1.SummarizeErrorsResponse], error) {
	imp, err := s.loadWith(ctx, req.Msg.GetImportId(), retention.Results)
	if err != nil {
		return nil, err
	}
	groups, err := s.Store.FailureGroups(ctx, imp)
	if err != nil {
		return nil, err
	}
	response := &sluicev1.SummarizeErrorsResponse{}
	for _, group := range groups {
		message := &sluicev1.ErrorGroup{
			Outcome: group.First.Outcome.String(), Count: int32(group.Count), Example: rowCauseMessage(imp, group.First.Cause, languageOf(ctx)),
		}
		for _, value := range group.Values {
			message.Values = append(message.Values, &sluicev1.ValueCount{Value: value.Value, Count: int32(value.Count)})
		}
		response.Groups = append(response.Groups, message)
	}
	return connect.NewResponse(response), nil
}

// ListErrors returns a page of an import's errors, in the file's order.
func (s *Server) ListErrors(ctx context.Context, req *connect.Request[sluicev1.ListErrorsRequest]) (*connect.Response[sluicev1.ListErrorsResponse], error) {
	imp, err := s.loadWith(ctx, req.Msg.GetImportId(), retention.Results)
	if err != nil {
		return nil, err
	}
	size := int(cmp.Or(req.Msg.GetPageSize(), rowsAPage))
	filter := store.FailureFilter{
		Code: cause.Code(req.Msg.GetCode()), Column: req.Msg.GetColumn(), Value: req.Msg.Value,
		Skip: int(req.Msg.GetSkip()), Limit: size + 1,
	}
	if filter.Outcome, err = outcomeNamed(req.Msg.GetOutcome()); err != nil {
		return nil, err
	}
	if filter.After, err = failureKey(req.Msg.GetPageToken()); err != nil {
		return nil, err
	}
	failures, err := s.Store.Failures(ctx, imp, filter)
	if err != nil {
		return nil, err
	}
	response := &sluicev1.ListErrorsResponse{}
	failures, response.NextPageToken = pageOf(failures, size, func(f store.Failure) store.FailureKey { return f.FailureKey })
	for _, failure := range failures {
		response.Errors = append(response.Errors, &sluicev1.RowError{
			Row: int32(failure.Row), Outcome: failure.Outcome.String(), Cause: rowCauseMessage(imp, failure.Cause, languageOf(ctx)),
		})
	}
	return connect.NewResponse(response), nil
}

// ListPlannedRows returns a page of a preview.
func (s *Server) ListPlannedRows(ctx context.Context, req *connect.Request[sluicev1.ListPlannedRowsRequest]) (*connect.Response[sluicev1.ListPlannedRowsResponse], error) {
	imp, err := s.loadWith(ctx, req.Msg.GetImportId(), retention.Results|retention.Images)
	if err != nil {
		return nil, err
	}
	var outcomes []imports.Outcome
	if outcome, err := outcomeNamed(req.Msg.GetOutcome()); err != nil {
		return nil, err
	} else if outcome != nil {
		outcomes = append(outcomes, *outcome)
	}
	from, err := pageKey[uint32](req.Msg.GetPageToken())
	if err != nil {
		return nil, err
	}
	rows, next, err := ledger.PlannedRows(ctx, s.Store, imp, outcomes, int64(*cmp.Or(from, new(uint32))), int(cmp.Or(req.Msg.GetPageSize(), rowsAPage)))
	if err != nil {
		return nil, err
	}
	response := &sluicev1.ListPlannedRowsResponse{}
	if next > 0 {
		response.NextPageToken = pageToken(next)
	}
	for _, row := range rows {
		message := &sluicev1.PlannedRow{Row: int32(row.Row), Outcome: row.Outcome.String(), Key: row.Key}
		for _, cell := range row.Cells {
			message.Cells = append(message.Cells, &sluicev1.CellChange{Column: cell.Column, Before: cell.Before, After: cell.After})
		}
		response.Rows = append(response.Rows, message)
	}
	return connect.NewResponse(response), nil
}

// outcomeNamed returns nil for an empty name.
func outcomeNamed(name string) (outcome *imports.Outcome, err error) {
	if known, found := imports.OutcomeNamed(name); found {
		return &known, nil
	}
	if name != "" {
		err = invalid("outcome must be the name of an outcome, such as invalid")
	}
	return nil, err
}
