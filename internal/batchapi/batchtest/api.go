// Package batchtest is a batch API that keeps its items in memory and misbehaves on request.
//
// It serves POST /$batch, and within a batch POST /items, PATCH /items/ID and GET /items?code=CODE.
// Nothing keeps it from creating an item twice, and it always answers in reverse order.
package batchtest

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Request is one request of a batch.
type Request struct {
	ID      string            `json:"id"`
	Method  string            `json:"method"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
	Body    json.RawMessage   `json:"body"`

	// Code is that of the item which it is about, and Try counts that item's writes, or its look-ups, from 1.
	Code string `json:"-"`
	Try  int    `json:"-"`
}

// Writes reports whether the request is no look-up.
func (r Request) Writes() bool { return r.Method != http.MethodGet }

// Fate is what goes wrong with a request. The zero value is nothing.
type Fate struct {
	// Ignore leaves it undone.
	Ignore bool
	// Status, with Headers and Body, takes the place of its answer.
	Status  int
	Headers map[string]string
	Body    any
	// Omit leaves its answer out, Repeat gives it twice, and Contradict adds a refusal to it.
	Omit, Repeat, Contradict bool
	// Drop cuts the connection once the whole batch is carried out.
	Drop bool
}

// Item is what the API holds.
type Item struct {
	ID, Version int
	Fields      map[string]any
}

// API is an http.Handler.
type API struct {
	// Idempotent makes it honour the header idempotency-key.
	Idempotent bool

	mu       sync.Mutex
	script   func(Request) Fate
	items    []*Item
	byCode   map[string][]*Item
	tries    map[[2]string]int
	replays  map[string]response
	requests []Request
}

type response struct {
	ID      string            `json:"id"`
	Status  int               `json:"status"`
	Headers map[string]string `json:"headers,omitempty"`
	Body    any               `json:"body,omitempty"`
}

// New returns an API with no items.
func New() *API {
	return &API{byCode: map[string][]*Item{}, tries: map[[2]string]int{}, replays: map[string]response{}}
}

// Script sets what decides each request's fate. It is called for one request at a time, and may be nil.
func (a *API) Script(script func(Request) Fate) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.script = script
}

// Items returns the items by their code.
func (a *API) Items() map[string][]Item {
	a.mu.Lock()
	defer a.mu.Unlock()
	items := map[string][]Item{}
	for code, same := range a.byCode {
		for _, item := range same {
			items[code] = append(items[code], Item{item.ID, item.Version, maps.Clone(item.Fields)})
		}
	}
	return items
}

// Requests returns those that have come since it was last called.
func (a *API) Requests() []Request {
	a.mu.Lock()
	defer a.mu.Unlock()
	requests := a.requests
	a.requests = nil
	return requests
}

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var batch struct {
		Requests []Request `json:"requests"`
	}
	if r.Method != http.MethodPost || r.URL.Path != "/$batch" {
		http.NotFound(w, r)
		return
	}
	if err := json.NewDecoder(r.Body).Decode(&batch); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	responses, drop := a.serve(batch.Requests)
	if drop {
		panic(http.ErrAbortHandler)
	}
	slices.Reverse(responses)
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]any{"responses": responses})
}

func (a *API) serve(requests []Request) (responses []response, drop bool) {
	bodies := make([]map[string]any, len(requests))
	for i, r := range requests {
		_ = json.Unmarshal(r.Body, &bodies[i]) // A look-up has no body.
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	responses = []response{}
	for i, r := range requests {
		fields := bodies[i]
		if r.Code, _ = fields["code"].(string); !r.Writes() {
			_, query, _ := strings.Cut(r.URL, "?")
			values, _ := url.ParseQuery(query)
			r.Code = values.Get("code")
		}
		kind := [2]string{r.Code, strconv.FormatBool(r.Writes())}
		a.tries[kind]++
		r.Try = a.tries[kind]
		a.requests = append(a.requests, r)

		var fate Fate
		var answer response
		if a.script != nil {
			fate = a.script(r)
		}
		if !fate.Ignore {
			answer = a.carryOutOnce(r, fields)
		}
		if fate.Status != 0 {
			answer = response{Status: fate.Status, Headers: fate.Headers, Body: fate.Body}
		}
		if answer.ID, drop = r.ID, drop || fate.Drop; !fate.Omit {
			responses = append(responses, answer)
		}
		if fate.Repeat {
			responses = append(responses, answer)
		}
		if fate.Contradict {
			responses = append(responses, response{ID: r.ID, Status: http.StatusBadRequest})
		}
	}
	return responses, drop
}

func (a *API) carryOutOnce(r Request, fields map[string]any) response {
	key := r.Headers["idempotency-key"]
	if !a.Idempotent || key == "" {
		return a.carryOut(r, fields)
	}
	if _, repeated := a.replays[key]; !repeated {
		a.replays[key] = a.carryOut(r, fields)
	}
	return a.replays[key]
}

func (a *API) carryOut(r Request, fields map[string]any) response {
	id, _ := strconv.Atoi(strings.TrimPrefix(r.URL, "/items/"))
	switch {
	case r.Method == http.MethodGet:
		found := []any{}
		for _, item := range a.byCode[r.Code] {
			shown := maps.Clone(item.Fields)
			shown["id"], shown["@odata.etag"] = item.ID, item.ETag()
			found = append(found, shown)
		}
		return response{Status: http.StatusOK, Body: map[string]any{"value": found}}
	case r.Headers["content-type"] != "application/json" || fields == nil:
		return response{Status: http.StatusUnsupportedMediaType}
	case r.Method == http.MethodPost && r.URL == "/items":
		item := &Item{ID: len(a.items) + 1, Version: 1, Fields: fields}
		a.items, a.byCode[r.Code] = append(a.items, item), append(a.byCode[r.Code], item)
		return response{Status: http.StatusCreated, Body: map[string]int{"id": item.ID}}
	case r.Method != http.MethodPatch || id < 1 || id > len(a.items):
		return response{Status: http.StatusNotFound}
	}
	item := a.items[id-1]
	if tag := r.Headers["if-match"]; tag != "" && tag != item.ETag() {
		return response{Status: http.StatusPreconditionFailed}
	}
	item.Version++
	maps.Copy(item.Fields, fields)
	return response{Status: http.StatusNoContent}
}

// ETag is the item's version as an entity tag.
func (i *Item) ETag() string { return strconv.Quote(strconv.Itoa(i.Version)) }
