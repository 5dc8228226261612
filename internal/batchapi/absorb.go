package batchapi

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/importtype"
)

const (
	// roundTime is what rounds are sized to take: long enough to outweigh their two commits and
	// their mark in the bucket, and short enough for a crash to leave little unknown.
	roundTime = 200 * time.Millisecond
	// maxStrikes keeps an API that is down behind a gateway from turning a whole file unknown.
	maxStrikes = 6
)

// absorb turns a round's answers into results, and into what is known of the items.
func (w *work) absorb(sent *round, rows []*row, answers []answer, took time.Duration) {
	now := w.now()
	fruitful := slices.ContainsFunc(answers, answer.definite)
	var costly bool
	for i, r := range rows {
		a, tried := &answers[i], w.progress.Tries[r.Row]
		r.next = nothing
		switch {
		case a.verdict == landed:
			r.item.land(r.digest, a.remoteID, w.imp.ID, now)
			w.succeed(r, landedAs(r.updates))
			continue
		case a.verdict == refused && (r.item.doubt == nil || a.judgesRequest()):
			r.item.conclude(now)
			w.refuse(r, a)
			continue
		case a.verdict == throttled:
			if !w.throttle(r, a, fruitful) {
				costly = true
				continue
			}
		case a.verdict != notSent:
			costly = costly || tried.Unclear == 0
			r.item.sentUnanswered(r.digest, r.updates, sent.attempt(i, a.status), now)
			tried.Unclear++
			w.progress.note(r.Row, tried)
			delete(w.sightings, r.item)
		}
		if w.classify(r); r.next == send && a.verdict != throttled && a.verdict != notSent {
			w.progress.waitUntil(now.Add(250 * time.Millisecond << (2 * (tried.Unclear - 1))))
		}
	}
	if slices.ContainsFunc(answers, func(a answer) bool { return a.verdict != notSent }) {
		w.pace(len(rows), took, fruitful, costly)
	}
}

// judgesRequest tells a refusal that the API would also have given the first time, from one that
// may only concern the repeat: a key still in use, or credentials that have lapsed since.
func (a answer) judgesRequest() bool {
	return a.own && (a.status == http.StatusBadRequest || a.status == http.StatusUnprocessableEntity || a.status == http.StatusPreconditionFailed)
}

func (w *work) refuse(r *row, a *answer) {
	if a.status == http.StatusPreconditionFailed {
		w.decide(r, imports.Conflict, cause.VersionOutdated.With())
		return
	}
	w.decide(r, imports.Rejected, cause.EndpointRefused.With("status", strconv.Itoa(a.status), "reason", a.reason(w.client.token)))
}

// throttle has a row wait, and reports whether its budget allows that. A try is free while other
// rows get through, since then the API is only setting the pace.
func (w *work) throttle(r *row, a *answer, free bool) bool {
	tried, budget, now := w.progress.Tries[r.Row], w.endpoint.Throttling, w.now()
	if tried.ThrottledSince.IsZero() {
		tried.ThrottledSince = now
	}
	again := now.Add(a.wait(tried.Throttled))
	if !free {
		tried.Throttled++
	}
	allowed := tried.Throttled < budget.Tries && !again.After(tried.ThrottledSince.Add(budget.Within))
	switch {
	case allowed:
		w.progress.waitUntil(again)
	case r.item.doubt != nil:
		tried.Unclear = maxTries
	default:
		w.decide(r, imports.Rejected, cause.EndpointThrottled.With())
	}
	w.progress.note(r.Row, tried)
	return allowed
}

// roundSize is at least one call for each connection, unless the API is unwell or a limit is lower.
func (w *work) roundSize() int {
	e := w.endpoint
	size := max(w.progress.Pace, e.BatchSize*e.Concurrency)
	if w.progress.Strikes > 0 {
		size = e.BatchSize
	}
	if size = min(size, largestRound(e)); size > e.BatchSize {
		size -= size % e.BatchSize
	}
	return size
}

func largestRound(e *importtype.Endpoint) int {
	if e.Rate == 0 {
		return e.MaxUnanswered
	}
	return min(e.MaxUnanswered, e.Rate, max(e.Rate/10, e.BatchSize))
}

func (w *work) pace(sent int, took time.Duration, fruitful, costly bool) {
	p := w.progress
	switch {
	case fruitful:
		p.Strikes = 0
	case costly:
		p.Strikes++
		p.waitUntil(w.now().Add(50 * time.Millisecond << p.Strikes))
	}
	fits := int(time.Duration(sent) * roundTime / max(took, time.Microsecond))
	if costly {
		p.Pace = min(fits, sent/2)
	} else if took > roundTime {
		p.Pace = fits
	} else {
		p.Pace = min(max(p.Pace, min(fits, 4*sent)), w.batchRows())
	}
}
