package engine

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/change"
)

// Destination is where an import's rows go. One is opened for each lane, so it need not be safe for
// concurrent use. An error that is a *cause.Cause stops the import.
type Destination interface {
	Traits() Traits
	// Key sets the key of each change. It leaves nil a key that cannot be read, and may fail the change.
	Key(context.Context, []change.Change) error
	// Plan decides a batch's pending changes as Apply would, and writes nothing.
	Plan(context.Context, *Batch) error
	// Prepare runs before merging begins, and again when it resumes.
	Prepare(context.Context) error
	// Apply decides and applies a batch's pending changes, and commits them with their ledger entry.
	Apply(context.Context, *Batch, Entry) error
}

// Table is a destination that can list its rows and apply many batches as one.
type Table interface {
	Destination
	// Scan passes on the delete of each row in a sync's scope, with its key. A row that was written
	// since the import was created expects no version.
	Scan(context.Context, func(*change.Change) error) error
	// Atomically makes one transaction of all that fn applies.
	Atomically(ctx context.Context, fn func(Transaction) error) error
}

// Transaction applies batches without committing them.
type Transaction interface {
	Apply(context.Context, *Batch, Entry) error
	// Try is Apply for a transaction that will be rolled back. A refusal leaves it usable.
	Try(context.Context, *Batch, Entry) error
}

// Traits are what the engine must know of a destination.
type Traits struct {
	// Keyed is set when changes are matched by key. Otherwise they keep the file's order.
	Keyed bool
	// Handle names the columns by which results find their rows again.
	Handle []string
	// NeedsPlan is set when outcomes would depend on timing unless the whole file is planned first.
	NeedsPlan bool
	// MaxBatch limits a batch. Unless FixedBatch is set, batches are sized by the time they take.
	MaxBatch   int
	FixedBatch bool
}

// Batch is consecutive changes of one wave.
type Batch struct {
	Position int64
	// Changes must not be modified.
	Changes []change.Change
	// Following are the changes after these, as far as they are at hand. They stay valid until they have been given in a batch.
	Following []change.Change
	// Results has one for each change. Those that are not pending are already decided.
	Results []change.Result
	// Seen holds, for an approved import, the version of each row that its preview met.
	Seen []change.Version
	// Claims are set by Plan.
	Claims []Claim
}

// Claim says that a change would take a value of a unique index other than the key's.
type Claim struct {
	// Change indexes the batch's changes, and Index the table's unique indexes.
	Change, Index int
	Value         []byte
}

// Entry is a batch's entry in the ledger.
type Entry interface {
	// Claim must be the transaction's first write. It fails for a batch that is not ours to apply.
	Claim(context.Context, pgx.Tx) error
	// Hold is Claim for a transaction that leaves the batch unfinished, so that it will be given again.
	Hold(context.Context, pgx.Tx) error
	// Record stores the batch's results as they are now.
	Record(context.Context, pgx.Tx) error
}

// ErrBusy means that a batch gave way to the application's locks, and wrote nothing.
var ErrBusy = errors.New("rows are locked by the application")

// WaitError means that a batch is unfinished, and is to be given again after a while.
type WaitError struct{ For time.Duration }

func (*WaitError) Error() string { return "the batch is unfinished" }

// ParkError means that the import can go on once an operator has mended something.
type ParkError struct{ Why *cause.Cause }

func (e *ParkError) Error() string { return string(e.Why.Code) }

// RefusalError means that the destination refused some row of a batch, and wrote nothing.
type RefusalError struct {
	// Blame decides the batch's only pending change, once the engine has narrowed the batch down to it.
	Blame func(*change.Change, *change.Result)
	// Racy is set when the refusal may be due to a write that a second look would see.
	Racy bool
	Code cause.Code
}

func (e *RefusalError) Error() string { return "the destination refused a row: " + string(e.Code) }
