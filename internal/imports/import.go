// Package imports holds the words that every part of Sluice shares: an import, its states and
// its outcomes.
package imports

import (
	"time"

	"github.com/google/uuid"

	"github.com/sluice/sluice/internal/cause"
)

// Kind tells a first attempt from the imports that follow one.
type Kind string

// The kinds of import.
const (
	KindImport Kind = "import"
	KindRetry  Kind = "retry"
	KindUndo   Kind = "undo"
)

// Mode says what an import may do to the destination.
type Mode string

// The modes.
const (
	Upsert Mode = "upsert"
	Insert Mode = "insert"
	Update Mode = "update"
	Append Mode = "append"
	Sync   Mode = "sync"
)

// Pass tells the results of a preview from those of a merge. The numbers are stored.
type Pass int16

// The passes.
const (
	NoPass Pass = iota
	PlanPass
	ApplyPass
)

// Request is what the uploader asked for.
type Request struct {
	Mode   Mode              `json:"mode"`
	Atomic bool              `json:"atomic,omitempty"`
	Review bool              `json:"review,omitempty"`
	DryRun bool              `json:"dry_run,omitempty"`
	Params map[string]string `json:"params,omitempty"`
}

// Correction changes what a retry reads: one cell, or with no Row every cell of a column that says From.
type Correction struct {
	Row    int64  `json:"row,omitempty"`
	Column string `json:"column"`
	From   string `json:"from,omitempty"`
	To     string `json:"to"`
}

// Upload is an import's file on its way to the bucket.
type Upload struct {
	Status    UploadStatus
	FileName  string
	Size      int64
	PartSize  int64
	ObjectKey string
	// MultipartID is empty until the bucket has opened the upload.
	MultipartID string
	SHA256      string
}

// Unfinished reports whether the file is still on its way.
func (u Upload) Unfinished() bool { return u.Status == Uploading || u.Status == Completing }

// MarkKey names the object beside the file that says how much of it was sent to a batch API.
func (u Upload) MarkKey() string { return u.ObjectKey + ".sent" }

// Staged describes the sealed changes.
type Staged struct {
	// Rows counts data rows, and Changes deletes too.
	Rows    int64 `json:"rows"`
	Changes int64 `json:"changes"`
	// Lanes holds the number of changes in each lane.
	Lanes []int64 `json:"lanes"`
	// Fields holds the indexes of the spec's columns that changes may carry.
	Fields []int `json:"fields"`
	// Handle names the columns by which results find their rows again.
	Handle []string `json:"handle,omitempty"`
	// Scope is the number of rows that a sync could have deleted.
	Scope int64 `json:"scope,omitempty"`
	// UnreadKeys counts the rows whose key could not be read. With any, a sync deletes nothing.
	UnreadKeys int64 `json:"unread_keys,omitempty"`
	// Waves is set when some changes must go before others.
	Waves bool `json:"waves,omitempty"`
	// HighestIDs holds the largest explicit value of each column that has a sequence.
	HighestIDs map[string]int64 `json:"highest_ids,omitempty"`
}

// Plan is what a preview found.
type Plan struct {
	Counts Counts `json:"counts"`
	// Columns holds the number of updated values in each column.
	Columns map[string]int64 `json:"columns,omitempty"`
}

// Import is one attempt to carry changes into a destination.
type Import struct {
	ID       uuid.UUID
	Kind     Kind
	ParentID *uuid.UUID
	Tenant   string
	User     string
	Type     string
	// Target names the destination and the tenant's share of it. One import at a time merges into a target.
	Target string
	Status Status
	// Revision grows with every change to the import's row.
	Revision    int64
	Request     Request
	Answers     Answers
	Corrections []Correction
	Upload      Upload
	// Trace is the W3C traceparent of the call that created the import, if that was traced.
	Trace string

	// Cause says why the import failed, is parked, awaits approval, or did less than it was asked.
	Cause      *cause.Cause
	Questions  []Question
	ApprovedBy string

	// Generation numbers the attempts to parse. Once Staged is set, it names the sealed one.
	Generation int32
	RowsRead   int64
	Reading    *Reading
	Staged     *Staged
	Plan       *Plan
	// Results is the pass whose results stand for the import.
	Results Pass
	// Counts is the receipt, and is final once the import has ended.
	Counts Counts

	// Horizon is the database's snapshot when the import was created. When Guarded is set, rows
	// written since then are left alone. MergeHorizon is the horizon that a retry inherits.
	Horizon      string
	MergeHorizon string
	Guarded      bool
	HoldsLease   bool

	CreatedAt  time.Time
	UploadedAt *time.Time
	// QueuedAt is when a running import took its present place in line.
	QueuedAt  *time.Time
	ChangedAt time.Time
	EndedAt   *time.Time
	// Deadline is when the present wait, for the upload or for a person, expires.
	Deadline *time.Time
	// UndoUntil is set when an import that wrote rows ends, if its type keeps before-images.
	UndoUntil *time.Time
}

// Standing turns a recorded outcome into the one that stands. They differ when an import ended
// after its preview without being applied: what would have succeeded was then not attempted.
func (i *Import) Standing(recorded Outcome) Outcome {
	abandoned := i.Results == PlanPass && (i.Status == Failed || i.Status == Cancelled)
	if abandoned && recorded.Succeeded() {
		return NotAttempted
	}
	return recorded
}

// Receipt turns the counts that the ledger holds into counts of every staged row.
func (i *Import) Receipt(recorded Counts) Counts {
	var receipt Counts
	if i.Staged == nil {
		return receipt
	}
	for outcome := Inserted; outcome < outcomeCount; outcome++ {
		if i.Standing(outcome) == outcome {
			receipt[outcome] = recorded[outcome]
		}
	}
	receipt[NotAttempted] = i.Staged.Rows - receipt.Total()
	if i.Kind == KindUndo { // Its deletes are among its rows.
		receipt[NotAttempted] -= receipt[Deleted]
	}
	return receipt
}
