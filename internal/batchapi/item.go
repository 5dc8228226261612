package batchapi

import (
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"github.com/sluice/sluice/internal/imports"
)

// item is what is known of one thing in the API.
type item struct {
	key hash
	// digest is that of the values that last landed, or zero if Sluice did not send them.
	digest   hash
	importID pgUUID
	at       time.Time
	serial   int32
	landed   bool
	// remoteID is JSON, or empty.
	remoteID string
	doubt    *doubt

	stored, changed bool
}

// doubt is a request that may or may not have landed. While an item has one, nothing else is sent for it.
type doubt struct {
	// Digest is zero if the values are not known.
	Digest  uuid.UUID `json:"digest"`
	Updates bool      `json:"updates,omitempty"`
	Import  uuid.UUID `json:"import"`
	// Restored is set when the doubt comes from a restore, and the request may never have been made.
	Restored bool `json:"restored,omitempty"`
	// Since is when it may first have been sent, and Until when it was last in flight.
	Since    time.Time `json:"since"`
	Until    time.Time `json:"until"`
	Attempts []Attempt `json:"attempts,omitempty"`
}

// Attempt is one sending of a request that got no clear answer.
type Attempt struct {
	Import uuid.UUID `json:"import"`
	Row    int64     `json:"row"`
	SentAt time.Time `json:"sent_at"`
	// Status is 0 if there was no answer at all.
	Status int `json:"status,omitempty"`
}

// ItemID is the request's id in its call.
func (a Attempt) ItemID() string { return strconv.FormatInt(a.Row, 10) }

func (i *item) touch(now time.Time) { i.at, i.changed = now, true }

func (i *item) land(digest hash, remoteID string, by uuid.UUID, now time.Time) {
	i.conclude(now)
	i.landed, i.digest, i.importID = true, digest, by
	if remoteID != "" {
		i.remoteID = remoteID
	}
}

// conclude ends a request whose outcome is certain.
func (i *item) conclude(now time.Time) {
	i.doubt, i.serial = nil, i.serial+1
	i.touch(now)
}

func (i *item) sentUnanswered(digest hash, updates bool, attempt Attempt, until time.Time) {
	if i.doubt == nil {
		i.doubt = &doubt{Digest: digest, Updates: updates, Import: attempt.Import, Since: attempt.SentAt}
	}
	i.doubt.Until, i.doubt.Attempts = until, append(i.doubt.Attempts, attempt)
	i.touch(until)
}

// handle is the remote ID as results keep it.
func (i *item) handle() [][]byte {
	if i.remoteID == "" {
		return nil
	}
	return [][]byte{[]byte(plain(gjson.Parse(i.remoteID)))}
}

// plain gives a string without its quotes, and a number with all its digits.
func plain(value gjson.Result) string {
	if value.Type == gjson.String {
		return value.Str
	}
	return value.Raw
}

// outcomeIfLanded is what a row that waited on the doubt becomes in an import, once the request is known to have landed.
func (d *doubt) outcomeIfLanded(id uuid.UUID) imports.Outcome {
	if id != d.Import {
		return imports.Unchanged
	}
	return landedAs(d.Updates)
}
