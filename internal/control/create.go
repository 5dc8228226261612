package control

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/importtype"
	"github.com/sluice/sluice/internal/pgtable"
	"github.com/sluice/sluice/internal/spec"
	"github.com/sluice/sluice/internal/store"
)

// File is one that the caller is about to upload.
type File struct {
	Name string
	Size int64
}

// Key makes a request safe to repeat.
type Key struct {
	Key string
	// EndsWithImport frees the key when its import ends.
	EndsWithImport bool
}

// NewImport asks for a first attempt.
type NewImport struct {
	Type    string
	File    File
	Request imports.Request
	Answers imports.Answers
	Key     Key
}

// Create makes an import that waits for its file.
func (s *Service) Create(ctx context.Context, caller Caller, ask NewImport) (*imports.Import, error) {
	return s.once(ctx, caller, ask.Key, ask, func() (store.Creation, error) {
		imp := newImport(caller, imports.KindImport, ask.Type)
		imp.Answers = ask.Answers
		frozen, err := s.Freeze(ctx, caller, imp, ask.Request)
		if err == nil {
			imp.Guarded = frozen.Type.Conflict == importtype.Report
			err = s.expect(imp, &ask.File)
		}
		return store.Creation{Import: imp, Spec: frozen}, err
	})
}

func newImport(caller Caller, kind imports.Kind, typeName string) *imports.Import {
	return &imports.Import{
		ID: uuid.Must(uuid.NewV7()), Kind: kind, Tenant: caller.Tenant, User: caller.User, Type: typeName,
		Status: imports.Queued, Trace: caller.Trace,
	}
}

// Freeze settles a request against the type as it is now, sets it in imp, and returns the import's spec.
func (s *Service) Freeze(ctx context.Context, caller Caller, imp *imports.Import, request imports.Request) (*spec.Spec, error) {
	bound, err := s.Types.Get(ctx, imp.Type)
	if err != nil {
		return nil, err
	}
	if !bound.Type.Serves(caller.Tenant) {
		return nil, cause.TypeUnknown.With("type", imp.Type)
	}
	if request, err = bound.WithTokenParams(request, caller.Params); err != nil {
		return nil, err
	}
	if imp.Request, err = bound.Resolve(request); err != nil {
		return nil, err
	}
	return pgtable.Freeze(ctx, s.Store.Pool(), bound, imp, caller.Timezone)
}

// expect makes an import wait for a file, if it has one.
func (s *Service) expect(imp *imports.Import, file *File) error {
	if err := checkAnswers(imp.Answers); err != nil || file == nil {
		return err
	}
	imp.Status, imp.Deadline = imports.WaitingForUpload, s.uploadDeadline()
	imp.Upload = imports.Upload{FileName: strings.ReplaceAll(file.Name, "\x00", ""), Size: file.Size}
	return s.Prepare(imp)
}

func checkAnswers(answers imports.Answers) error {
	if answers.Timezone == "" {
		return nil
	}
	_, err := importtype.Zone(answers.Timezone)
	return err
}

// once creates what build returns, unless the same request has made an import before.
func (s *Service) once(ctx context.Context, caller Caller, key Key, ask any, build func() (store.Creation, error)) (*imports.Import, error) {
	request, err := json.Marshal([]any{ask, caller.Params})
	if err != nil {
		return nil, err
	}
	hash := sha256.Sum256(request)
	idempotency := store.Idempotency{Key: key.Key, EndsWithImport: key.EndsWithImport, RequestHash: hash[:]}
	if key.Key != "" {
		if imp, err := store.ByKey(ctx, s.Store.Pool(), caller.Tenant, caller.User, idempotency); !errors.Is(err, store.ErrNotFound) {
			return imp, err
		}
	}
	creation, err := build()
	if err != nil {
		return nil, err
	}
	creation.Import.Target, creation.Idempotency = creation.Spec.Target(), idempotency
	own := creation.Admit
	creation.Admit = func(tx pgx.Tx, imp *imports.Import) error {
		for _, admit := range []store.Edit{own, s.Admit} {
			if admit != nil {
				if err := admit(tx, imp); err != nil {
					return err
				}
			}
		}
		if imp.ParentID == nil {
			return audit(ctx, tx, caller, imp, "created", imp.Type)
		}
		if err := audit(ctx, tx, caller, imp, "created", string(imp.Kind)+" of "+imp.ParentID.String()); err != nil {
			return err
		}
		action := map[imports.Kind]string{imports.KindRetry: "retried", imports.KindUndo: "undone"}[imp.Kind]
		if imp.Request.DryRun {
			return nil
		}
		return store.Audit(ctx, tx, store.Event{Tenant: imp.Tenant, ImportID: imp.ParentID, Actor: caller.User, Action: action, Detail: "by " + imp.ID.String()})
	}
	return s.Store.Create(ctx, creation)
}
