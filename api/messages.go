package api

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/progress"
	"github.com/sluice/sluice/internal/upload"
	sluicev1 "github.com/sluice/sluice/proto/sluice/v1"
)

// describe returns the message for an import that was just read or written.
func (s *Server) describe(ctx context.Context, imp *imports.Import) (*sluicev1.Import, error) {
	view, err := s.meter.Measure(ctx, imp)
	if err != nil {
		return nil, err
	}
	return importMessage(view, languageOf(ctx)), nil
}

func importMessage(view *progress.View, language cause.Language) *sluicev1.Import {
	imp := view.Import
	message := &sluicev1.Import{
		Id:     imp.ID.String(),
		Status: sluicev1.Import_Status(sluicev1.Import_Status_value[string(imp.Status)]),
		Counts: countsMessage(view.Counts),
		Type:   imp.Type,
		Kind:   string(imp.Kind),
		Tenant: imp.Tenant,
		User:   imp.User,
		Options: &sluicev1.ImportOptions{
			Mode: string(imp.Request.Mode), Atomic: imp.Request.Atomic, Review: imp.Request.Review,
			DryRun: imp.Request.DryRun, Params: imp.Request.Params,
		},
		Answers: answersMessage(imp.Answers),
		Upload:  uploadMessage(imp.Upload),
		Progress: &sluicev1.Progress{
			PartsConfirmed: view.PartsConfirmed, RowsRead: int32(imp.RowsRead),
			RowsDone: int32(view.Done), RowsTotal: int32(view.Total), Step: view.Step,
		},
		Cause:      causeMessage(imp.Cause, language),
		Reading:    readingMessage(imp.Reading),
		ApprovedBy: imp.ApprovedBy,
		CreatedAt:  timestamppb.New(imp.CreatedAt),
		EndedAt:    timeMessage(imp.EndedAt),
		ExpiresAt:  timeMessage(imp.Deadline),
	}
	if view.Hold != nil {
		message.Cause = causeMessage(view.Hold, language)
	}
	if imp.ParentID != nil {
		message.ParentId = imp.ParentID.String()
	}
	if imp.UndoUntil != nil && time.Now().Before(*imp.UndoUntil) {
		message.UndoUntil = timeMessage(imp.UndoUntil)
	}
	if imp.Plan != nil {
		message.Plan = &sluicev1.Plan{Counts: countsMessage(imp.Plan.Counts), ChangedColumns: map[string]int32{}}
		for column, count := range imp.Plan.Columns {
			message.Plan.ChangedColumns[column] = int32(count)
		}
	}
	for _, question := range imp.Questions {
		message.Questions = append(message.Questions, questionMessage(question, language))
	}
	return message
}

func timeMessage(at *time.Time) *timestamppb.Timestamp {
	if at == nil {
		return nil
	}
	return timestamppb.New(*at)
}

func causeMessage(why *cause.Cause, language cause.Language) *sluicev1.Cause {
	if why == nil {
		return nil
	}
	return wordedCause(why, why.Sentence(language))
}

// rowCauseMessage calls the columns by the file's own headers.
func rowCauseMessage(imp *imports.Import, why *cause.Cause, language cause.Language) *sluicev1.Cause {
	return wordedCause(why, imp.Reading.Sentence(why, language))
}

func wordedCause(why *cause.Cause, sentence string) *sluicev1.Cause {
	return &sluicev1.Cause{Code: string(why.Code), Message: sentence, Column: why.Column, Value: why.Value, Params: why.Params}
}

func countsMessage(counts imports.Counts) *sluicev1.Counts {
	of := func(outcome imports.Outcome) int32 { return int32(counts[outcome]) }
	return &sluicev1.Counts{
		Total: int32(counts.Total()), Inserted: of(imports.Inserted), Updated: of(imports.Updated),
		Unchanged: of(imports.Unchanged), Skipped: of(imports.Skipped), Invalid: of(imports.Invalid),
		Rejected: of(imports.Rejected), Conflict: of(imports.Conflict), Blocked: of(imports.Blocked),
		Unknown: of(imports.Unknown), NotAttempted: of(imports.NotAttempted), Deleted: of(imports.Deleted),
		Kept: of(imports.Kept),
	}
}

func uploadMessage(file imports.Upload) *sluicev1.Upload {
	if file.Status == "" {
		return nil
	}
	return &sluicev1.Upload{
		Status:   sluicev1.Upload_Status(sluicev1.Upload_Status_value[string(file.Status)]),
		FileName: file.FileName, Size: file.Size, PartSize: file.PartSize, PartCount: upload.PartCount(file), Sha256: file.SHA256,
	}
}

func readingMessage(read *imports.Reading) *sluicev1.Reading {
	if read == nil {
		return nil
	}
	message := &sluicev1.Reading{
		Sheet: read.Sheet, HeaderRow: int32(read.HeaderRow), Columns: map[string]string{}, UnknownColumns: read.UnknownColumns,
		HiddenRows: int32(read.HiddenRows), RoundedValues: int32(read.RoundedValues),
	}
	for column, index := range read.Columns {
		if index >= 0 && index < len(read.Headers) {
			message.Columns[column] = read.Headers[index]
		}
	}
	return message
}

func questionMessage(question imports.Question, language cause.Language) *sluicev1.Question {
	message := &sluicev1.Question{Kind: string(question.Kind), Cause: causeMessage(question.Cause, language)}
	for _, choice := range question.Choices {
		message.Choices = append(message.Choices, &sluicev1.Choice{
			Value: choice.Value, Suggested: choice.Suggested, Samples: choice.Samples, Answer: answersMessage(choice.Answer),
		})
	}
	return message
}

func answersMessage(a imports.Answers) *sluicev1.Answers {
	return &sluicev1.Answers{
		Sheet: a.Sheet, Encoding: a.Encoding, HeaderRow: int32(a.HeaderRow), Map: a.Map,
		DateOrder: a.DateOrder, DateOrders: a.DateOrders, Decimal: a.Decimal, Decimals: a.Decimals,
		Timezone: a.Timezone, MergedCells: a.MergedCells, TotalsRow: a.TotalsRow,
	}
}

func answersOf(m *sluicev1.Answers) imports.Answers {
	return imports.Answers{
		Sheet: m.GetSheet(), Encoding: m.GetEncoding(), HeaderRow: int64(m.GetHeaderRow()), Map: m.GetMap(),
		DateOrder: m.GetDateOrder(), DateOrders: m.GetDateOrders(), Decimal: m.GetDecimal(), Decimals: m.GetDecimals(),
		Timezone: m.GetTimezone(), MergedCells: m.GetMergedCells(), TotalsRow: m.GetTotalsRow(),
	}
}
