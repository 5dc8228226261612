package api

import (
	"context"

	"connectrpc.com/connect"

	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/upload"
	sluicev1 "github.com/sluice/sluice/proto/sluice/v1"
)

// SignParts returns a URL for each part, in the order asked.
func (s *Server) SignParts(ctx context.Context, req *connect.Request[sluicev1.SignPartsRequest]) (*connect.Response[sluicev1.SignPartsResponse], error) {
	imp, err := s.loadOwn(ctx, req.Msg.GetImportId())
	if err != nil {
		return nil, err
	}
	parts := partsOf(req.Msg.GetParts())
	signed, err := s.Uploads.Sign(ctx, imp, parts)
	if err != nil {
		return nil, err
	}
	response := &sluicev1.SignPartsResponse{}
	for i, request := range signed {
		response.Parts = append(response.Parts, &sluicev1.SignedPart{Number: parts[i].Number, Url: request.URL, Headers: request.Headers})
	}
	return connect.NewResponse(response), nil
}

// ConfirmParts answers part by part, and signals the workflow only when something changed.
func (s *Server) ConfirmParts(ctx context.Context, req *connect.Request[sluicev1.ConfirmPartsRequest]) (*connect.Response[sluicev1.ConfirmPartsResponse], error) {
	imp, err := s.loadOwn(ctx, req.Msg.GetImportId())
	if err != nil {
		return nil, err
	}
	parts := partsOf(req.Msg.GetParts())
	refusals, changed, err := s.Uploads.Confirm(ctx, imp, parts)
	if err != nil {
		return nil, err
	}
	if changed {
		confirmed, err := s.Uploads.Confirmed(ctx, imp.ID)
		if err != nil {
			return nil, err
		}
		s.tell(ctx, imp.ID, triesToShow, func(ctx context.Context) error { return s.Workflows.ConfirmParts(ctx, imp.ID, int(confirmed)) })
	}
	response := &sluicev1.ConfirmPartsResponse{}
	for i, why := range refusals {
		response.Parts = append(response.Parts, &sluicev1.PartConfirmation{Number: parts[i].Number, Refusal: causeMessage(why, languageOf(ctx))})
	}
	return connect.NewResponse(response), nil
}

// ListParts returns the parts that need not be sent.
func (s *Server) ListParts(ctx context.Context, req *connect.Request[sluicev1.ListPartsRequest]) (*connect.Response[sluicev1.ListPartsResponse], error) {
	imp, err := s.loadOwn(ctx, req.Msg.GetImportId())
	if err != nil {
		return nil, err
	}
	held, err := s.Uploads.Reconcile(ctx, imp)
	if err != nil {
		return nil, err
	}
	response := &sluicev1.ListPartsResponse{}
	for _, part := range held {
		response.Parts = append(response.Parts, &sluicev1.Part{Number: part.Number, Md5: part.MD5, Etag: part.ETag})
	}
	return connect.NewResponse(response), nil
}

// CompleteUpload hands a whole upload to the workflow, or says which parts it lacks.
func (s *Server) CompleteUpload(ctx context.Context, req *connect.Request[sluicev1.CompleteUploadRequest]) (*connect.Response[sluicev1.CompleteUploadResponse], error) {
	imp, err := s.loadOwn(ctx, req.Msg.GetImportId())
	if err != nil {
		return nil, err
	}
	imp, missing, err := s.Uploads.RequestComplete(ctx, imp)
	if err != nil {
		return nil, err
	}
	if imp.Upload.Status == imports.Completing {
		s.tell(ctx, imp.ID, triesToMove, func(ctx context.Context) error { return s.Workflows.Wake(ctx, imp) })
	}
	message, err := s.describe(ctx, imp)
	if err != nil {
		return nil, err
	}
	return connect.NewResponse(&sluicev1.CompleteUploadResponse{Import: message, MissingParts: missing}), nil
}

func partsOf(messages []*sluicev1.Part) []upload.Part {
	parts := make([]upload.Part, len(messages))
	for i, m := range messages {
		parts[i] = upload.Part{Number: m.GetNumber(), MD5: m.GetMd5(), ETag: m.GetEtag()}
	}
	return parts
}
