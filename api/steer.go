package api

import (
	"context"

	"connectrpc.com/connect"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/imports"
	sluicev1 "github.com/sluice/sluice/proto/sluice/v1"
)

// announce follows a change to an import, unless that gave err: it tells the workflow, and
// describes the import for the caller.
func (s *Server) announce(ctx context.Context, imp *imports.Import, err error, to func(context.Context, *imports.Import) error) (*sluicev1.Import, error) {
	if err != nil {
		return nil, err
	}
	s.tell(ctx, imp.ID, triesToMove, func(ctx context.Context) error { return to(ctx, imp) })
	return s.describe(ctx, imp)
}

// AnswerQuestions continues an import that needs input.
func (s *Server) AnswerQuestions(ctx context.Context, req *connect.Request[sluicev1.AnswerQuestionsRequest]) (*connect.Response[sluicev1.AnswerQuestionsResponse], error) {
	imp, err := s.load(ctx, req.Msg.GetImportId())
	if err == nil {
		imp, err = s.Control.Answer(ctx, callerOf(ctx), imp.ID, answersOf(req.Msg.GetAnswers()))
	}
	message, err := s.announce(ctx, imp, err, s.Workflows.Wake)
	return connect.NewResponse(&sluicev1.AnswerQuestionsResponse{Import: message}), err
}

// ApproveImport lets an import apply what its preview showed.
func (s *Server) ApproveImport(ctx context.Context, req *connect.Request[sluicev1.ApproveImportRequest]) (*connect.Response[sluicev1.ApproveImportResponse], error) {
	imp, err := s.load(ctx, req.Msg.GetImportId())
	if err == nil && !identityOf(ctx).Has(auth.Approver) {
		err = s.checkOwnPreview(ctx, imp)
	}
	if err == nil {
		imp, err = s.Control.Approve(ctx, callerOf(ctx), imp.ID)
	}
	message, err := s.announce(ctx, imp, err, s.Workflows.Wake)
	return connect.NewResponse(&sluicev1.ApproveImportResponse{Import: message}), err
}

// checkOwnPreview lets an uploader go on from a preview that it could have done without.
func (s *Server) checkOwnPreview(ctx context.Context, imp *imports.Import) error {
	frozen, err := s.Store.Spec(ctx, imp.ID)
	switch {
	case err != nil:
		return err
	case imp.User != identityOf(ctx).User || frozen.Type.Review.Required:
		return lacks(auth.Approver)
	case imp.ApprovedBy != "":
		return nil
	case imp.Status != imports.AwaitingApproval:
		// Left to the approval itself, the import could stop for a reason of its own in between.
		return cause.WrongState.With("status", string(imp.Status))
	case imp.Cause != nil && imp.Cause.Code != cause.SyncDeletesNothing:
		return lacks(auth.Approver)
	}
	return nil
}

// CancelImport ends an import, and returns its receipt.
func (s *Server) CancelImport(ctx context.Context, req *connect.Request[sluicev1.CancelImportRequest]) (*connect.Response[sluicev1.CancelImportResponse], error) {
	imp, err := s.load(ctx, req.Msg.GetImportId())
	if err == nil {
		imp, err = s.Control.Cancel(ctx, callerOf(ctx), imp.ID)
	}
	message, err := s.announce(ctx, imp, err, s.Workflows.Cancel)
	return connect.NewResponse(&sluicev1.CancelImportResponse{Import: message}), err
}

// RedriveImport continues a parked import.
func (s *Server) RedriveImport(ctx context.Context, req *connect.Request[sluicev1.RedriveImportRequest]) (*connect.Response[sluicev1.RedriveImportResponse], error) {
	imp, err := s.load(ctx, req.Msg.GetImportId())
	if err == nil {
		imp, err = s.Control.Redrive(ctx, callerOf(ctx), imp.ID)
	}
	message, err := s.announce(ctx, imp, err, s.Workflows.Wake)
	return connect.NewResponse(&sluicev1.RedriveImportResponse{Import: message}), err
}
