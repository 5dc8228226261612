package batchapi

import (
	"slices"
	"strconv"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/change"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/importtype"
)

// maxTries bounds the sendings of a row that get no clear answer, and its look-ups that get none.
const maxTries = 3

// classify decides a row, or says what it needs next. It can be called again once more is known.
func (w *work) classify(r *row) {
	r.next = nothing
	*r.result = change.Result{Row: r.Row, Wave: r.Wave}
	if r.item.landed {
		r.result.Found = change.Version(r.item.serial)
	}
	if !w.resolveReferences(r) {
		return
	}
	if r.referred != nil { // The others were encoded while their items were read.
		w.encode(r)
	}
	if r.item.doubt == nil {
		w.classifyCertain(r)
	}
	if (r.next != nothing || r.item.doubt != nil) && w.mayBeLost(w.position(r), r.item) {
		w.suspect(r.item, r.digest, r.updates)
	}
	if r.item.doubt != nil {
		w.classifyInDoubt(r)
	}
}

// resolveReferences reports whether all that the row refers to has a remote ID.
func (w *work) resolveReferences(r *row) bool {
	for field, other := range r.referred {
		if other == nil || other.remoteID != "" {
			continue
		}
		inFile := slices.ContainsFunc(r.Needs, func(need change.Need) bool { return need.Field == field })
		var why *cause.Cause
		switch seen, looked := w.sightings[other]; {
		case w.planning && (inFile || w.canLookUp()):
			continue
		case other.doubt != nil:
			why = cause.PrerequisiteUnknown.With("import", other.doubt.Import.String())
		case w.canLookUp() && !looked:
			r.next, r.wanted = lookUp, wanted{other, [][]byte{r.Values[field]}}
			return false
		case looked && seen.kind == absent:
			why = cause.ReferenceNotFound.With()
		case looked:
			why = cause.LookUpFailed.With()
		default:
			why = cause.RemoteIDMissing.With()
		}
		r.result.Decide(imports.Blocked, why.At(w.spec.Fields[field].Name, string(r.Values[field])))
		w.suspectBlocked(r)
		return false
	}
	return true
}

// suspectBlocked makes a blocked row unknown if a restore may hide that it was sent.
func (w *work) suspectBlocked(r *row) {
	if w.mayBeLost(w.position(r), r.item) {
		w.suspect(r.item, hash{}, r.item.landed)
	}
	if r.item.doubt != nil && r.item.doubt.Restored {
		w.leaveUnknown(r)
	}
}

func (w *work) canLookUp() bool { return w.endpoint.LookUp.Path != "" }

func (w *work) classifyCertain(r *row) {
	i, mode := r.item, w.imp.Request.Mode
	addsOnly := mode == imports.Insert || mode == imports.Append
	r.updates = i.landed || mode == imports.Update
	switch {
	case i.landed && i.digest == r.digest && (!addsOnly || w.inFamily(i.importID)):
		w.succeed(r, imports.Unchanged)
	case i.landed && addsOnly:
		outcome := imports.Skipped
		if mode == imports.Append {
			outcome = imports.Rejected
		}
		w.decide(r, outcome, cause.AlreadyExists.With())
		r.result.Handle = i.handle()
	case i.landed && slices.Contains(w.overtakers, i.importID):
		w.decide(r, imports.Conflict, cause.EditedSinceUpload.With())
	case len(w.batch.Seen) > 0 && w.batch.Seen[r.index] != r.result.Found && i.importID != w.imp.ID:
		w.decide(r, imports.Conflict, cause.EditedSincePreview.With())
	case r.updates && i.remoteID == "" && w.encoder.updatesByID, !i.landed && mode == imports.Upsert && w.canLookUp():
		w.classifyUnseen(r)
	default:
		w.offer(r)
	}
}

// classifyUnseen is for a row that may be an item which Sluice did not create, or whose ID it was not told.
func (w *work) classifyUnseen(r *row) {
	switch seen, looked := w.sightings[r.item]; {
	case !w.canLookUp():
		w.decide(r, imports.Rejected, cause.RemoteIDMissing.With())
	case w.planning:
		w.offer(r)
	case !looked:
		r.next, r.wanted = lookUp, wanted{r.item, w.keyValues(r.Change)}
	case seen.kind != absent:
		w.decide(r, imports.Rejected, cause.LookUpFailed.With())
	case w.imp.Request.Mode == imports.Update:
		w.decide(r, imports.Skipped, cause.NoSuchRecord.With())
	default:
		r.updates = false
		w.offer(r)
	}
}

// offer has the row sent, if a request can be made of it.
func (w *work) offer(r *row) {
	if why := w.encoder.check(r); why != nil {
		r.result.Decide(imports.Invalid, why)
	} else if w.progress.Tries[r.Row].Unclear >= maxTries {
		w.decide(r, imports.Rejected, cause.DidNotLand.With("tries", strconv.Itoa(maxTries)))
	} else {
		r.next = send
	}
}

// classifyInDoubt sends nothing unless the API would know the request again, or is seen not to have got it.
func (w *work) classifyInDoubt(r *row) {
	doubt := r.item.doubt
	r.next, r.updates = nothing, doubt.Updates
	w.leaveUnknown(r)
	repeatable := w.endpoint.Idempotency.Header != "" && doubt.Digest == r.digest && w.progress.Tries[r.Row].Unclear < maxTries &&
		w.now().Add(w.endpoint.Timeout).Before(doubt.Since.Add(w.endpoint.Idempotency.Within)) && w.encoder.check(r) == nil
	seen, looked := w.sightings[r.item]
	switch {
	case w.planning && w.canLookUp():
		r.next = send
	// After a restore, even whether the request was an insert or an update can be in doubt.
	case w.canLookUp() && !looked && (!repeatable || doubt.Restored):
		r.next, r.wanted = lookUp, wanted{r.item, w.keyValues(r.Change)}
	case looked && w.learn(r, seen):
	case repeatable:
		r.next = send
	case looked && w.showsNoTrace(r, seen):
		r.next = await
		w.progress.waitUntil(doubt.Until.Add(w.endpoint.LookUp.Wait))
	case looked:
		tried := w.progress.Tries[r.Row]
		tried.Held = true
		w.progress.note(r.Row, tried)
	}
}

// learn ends a row's doubt, and classifies the row again, if the sighting proves anything.
func (w *work) learn(r *row, seen sighting) bool {
	i, doubt := r.item, r.item.doubt
	agrees, complete := w.encoder.compare(r, seen.body)
	// An insert is proved by the item's being there. Anything else needs all its values to be.
	mayHaveUpdated := doubt.Updates || doubt.Restored && w.imp.Request.Mode == imports.Upsert
	switch {
	case seen.kind == present && doubt.Digest == r.digest && agrees && (complete || !mayHaveUpdated):
		i.land(r.digest, seen.remoteID, w.imp.ID, w.now())
		w.succeed(r, landedAs(doubt.Updates))
		return true
	case seen.kind == present && !doubt.Updates:
		i.land(hash{}, seen.remoteID, w.imp.ID, w.now())
	case w.showsNoTrace(r, seen) && seen.askedAt.After(doubt.Until.Add(w.endpoint.LookUp.Wait)):
		i.doubt = nil
		i.touch(w.now())
	default:
		return false
	}
	w.classify(r)
	return true
}

// showsNoTrace reports whether the item is missing, or still has the version that the update in doubt would have replaced.
func (w *work) showsNoTrace(r *row, seen sighting) bool {
	if seen.kind == absent {
		return true
	}
	version, usable := w.encoder.ifMatch(r)
	return seen.kind == present && r.item.doubt.Digest == r.digest && usable && version != "" && version == seen.etag
}

// needsVersion reports whether an update without If-Match could overwrite what the type protects.
func needsVersion(t *importtype.Type) bool { return t.Conflict == importtype.Report }
