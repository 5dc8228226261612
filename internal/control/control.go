// Package control does to imports what people and the workflow ask: create, answer, approve,
// cancel, retry, undo, park and redrive. Each deed commits with its line in the audit trail.
// A refusal is a *cause.Cause. Whether the caller may see the import is for the caller to check.
package control

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/ledger"
	"github.com/sluice/sluice/internal/spec"
	"github.com/sluice/sluice/internal/store"
)

// Service changes imports. A worker, which creates none, sets only Store.
type Service struct {
	Store *store.Store
	Types *spec.Registry
	// UploadWindow is how long an upload may take.
	UploadWindow time.Duration
	// Prepare sets up the upload of a new import, or refuses its file.
	Prepare func(*imports.Import) error
	// Admit runs in the transaction that creates an import, and may refuse it.
	Admit store.Edit
}

// Caller is who asks, as the token has it.
type Caller struct {
	Tenant, User string
	Timezone     string
	Params       map[string]string
	// Trace names the call's span, which the steps of an import that it creates continue.
	Trace string
}

var system = Caller{User: store.System}

// deed is a change of state, with what the audit trail calls it.
type deed struct {
	action string
	from   []imports.Status
	to     imports.Status
	edit   func(*imports.Import) error
}

func (s *Service) do(ctx context.Context, caller Caller, id uuid.UUID, d deed) (*imports.Import, error) {
	return s.Store.Transition(ctx, id, d.from, d.to, func(tx pgx.Tx, imp *imports.Import) error {
		if d.edit != nil {
			if err := d.edit(imp); err != nil {
				return err
			}
		}
		if !d.to.Runs() && imp.Results == imports.ApplyPass {
			if err := ledger.IndexInFlight(ctx, tx, imp); err != nil {
				return err
			}
		}
		var detail string
		if imp.Cause != nil {
			detail = string(imp.Cause.Code)
		}
		return audit(ctx, tx, caller, imp, d.action, detail)
	})
}

func audit(ctx context.Context, tx pgx.Tx, caller Caller, imp *imports.Import, action, detail string) error {
	return store.Audit(ctx, tx, store.Event{Tenant: imp.Tenant, ImportID: &imp.ID, Actor: caller.User, Action: action, Detail: detail})
}

// unlessDone refuses a deed that found the import in another state, unless it has been done already.
func unlessDone(imp *imports.Import, err error, done func() bool) (*imports.Import, error) {
	if !errors.Is(err, store.ErrWrongState) {
		return imp, err
	}
	if done() {
		return imp, nil
	}
	return nil, wrongState(imp)
}

func wrongState(imp *imports.Import) error {
	return cause.WrongState.With("status", string(imp.Status))
}

func always() bool { return true }

// Answer settles an import's questions, and has its file read again.
func (s *Service) Answer(ctx context.Context, caller Caller, id uuid.UUID, answers imports.Answers) (*imports.Import, error) {
	if err := checkAnswers(answers); err != nil {
		return nil, err
	}
	imp, err := s.do(ctx, caller, id, deed{"answered", []imports.Status{imports.NeedsInput}, imports.Queued, func(imp *imports.Import) error {
		imp.Answers = imp.Answers.Merge(answers)
		return nil
	}})
	return unlessDone(imp, err, func() bool {
		return imp.Status.Runs() && reflect.DeepEqual(imp.Answers, imp.Answers.Merge(answers))
	})
}

// Approve lets an import apply what its preview showed.
func (s *Service) Approve(ctx context.Context, caller Caller, id uuid.UUID) (*imports.Import, error) {
	frozen, err := s.Store.Spec(ctx, id)
	if err != nil {
		return nil, err
	}
	imp, err := s.do(ctx, caller, id, deed{"approved", []imports.Status{imports.AwaitingApproval}, imports.Queued, func(imp *imports.Import) error {
		if frozen.Type.Review.SecondPerson && caller.User == imp.User {
			return cause.NeedsSecondPerson.With()
		}
		imp.ApprovedBy = caller.User
		return nil
	}})
	return unlessDone(imp, err, func() bool { return imp.ApprovedBy != "" })
}

// Cancel ends an import at once. Its receipt is exact: no batch can commit afterwards. An import
// that has ended is returned as it is.
func (s *Service) Cancel(ctx context.Context, caller Caller, id uuid.UUID) (*imports.Import, error) {
	imp, err := s.do(ctx, caller, id, deed{"cancelled", imports.Open, imports.Cancelled, func(imp *imports.Import) error {
		if imp.Cause = nil; imp.Upload.Unfinished() {
			imp.Upload.Status = imports.Aborted
		}
		return nil
	}})
	return unlessDone(imp, err, always)
}

// Expire cancels an import whose deadline has passed, and returns any other as it is.
func (s *Service) Expire(ctx context.Context, id uuid.UUID) (*imports.Import, error) {
	imp, err := s.Store.Get(ctx, id)
	if err != nil || imp.Status.Ended() || imp.Deadline == nil || time.Now().Before(*imp.Deadline) || imp.Upload.Status == imports.Completing {
		return imp, err
	}
	changedAt := imp.ChangedAt
	imp, err = s.do(ctx, system, id, deed{"expired", []imports.Status{imp.Status}, imports.Cancelled, func(imp *imports.Import) error {
		if !imp.ChangedAt.Equal(changedAt) {
			return store.ErrWrongState
		}
		if imp.Cause = cause.WaitExpired.With(); imp.Upload.Unfinished() {
			imp.Cause, imp.Upload.Status = cause.UploadExpired.With(), imports.Expired
		}
		return nil
	}})
	return unlessDone(imp, err, always)
}

// Park sets aside an import whose retries are used up. One that waits or has ended is returned as it is.
func (s *Service) Park(ctx context.Context, id uuid.UUID, why *cause.Cause) (*imports.Import, error) {
	from := append([]imports.Status{imports.WaitingForUpload}, imports.Running...)
	imp, err := s.do(ctx, system, id, deed{"parked", from, imports.Parked, func(imp *imports.Import) error {
		imp.Cause = why
		return nil
	}})
	return unlessDone(imp, err, always)
}

// Redrive continues a parked import from where it was.
func (s *Service) Redrive(ctx context.Context, caller Caller, id uuid.UUID) (*imports.Import, error) {
	imp, err := s.Store.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	redrive := deed{action: "redriven", from: []imports.Status{imports.Parked}, to: imports.Queued}
	if imp.Upload.Unfinished() {
		redrive.to, redrive.edit = imports.WaitingForUpload, func(imp *imports.Import) error {
			if !imp.Upload.Unfinished() {
				return store.ErrWrongState
			}
			imp.Deadline = s.uploadDeadline()
			return nil
		}
	}
	imp, err = s.do(ctx, caller, id, redrive)
	return unlessDone(imp, err, func() bool { return imp.Status.Runs() })
}

func (s *Service) uploadDeadline() *time.Time {
	return new(time.Now().Add(cmp.Or(s.UploadWindow, 24*time.Hour)))
}
