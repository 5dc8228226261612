package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"github.com/sluice/sluice/internal/batchapi/batchtest"
	"github.com/sluice/sluice/internal/workload"
)

// An endpoint's defaults for concurrency and max_unanswered.
const callsAtOnce, usualRound = 4, 1000

const endpointType = `endpoint: {url: %s/$batch, path: /items, properties: {external_id: code}, concurrency: %d, max_unanswered: %d}
tenants: [default]
key: [external_id]
modes: [insert]
timezone: UTC
columns:
  external_id: {type: text}
  name: {type: text}
  email: {type: text, format: email}
  phone: {type: text}
  country: {type: text}
  balance: {type: numeric}
  signup_date: {type: date}
  source_updated_at: {type: timestamptz}
`

func (b *bench) endpointCases() []benchCase {
	file := source{"", "delivered.csv", workload.Customers{Rows: b.Rows / 10}}
	against := func(loops, round int, latency time.Duration) planner {
		return b.with(file, func(in input) plan { return b.endpointPlan(in, loops, round, latency) })
	}
	return []benchCase{
		{name: "endpoint", title: short(file.Rows) + " rows to a batch API in memory (the peer is a loop that only posts the same batches)", plan: against(1, usualRound, 0)},
		{name: "endpoint-8000", title: "the same, with max_unanswered: 8000", plan: against(1, 8000, 0)},
		{name: "endpoint-loops", title: "the defaults, against four such loops at once", plan: against(callsAtOnce, usualRound, 0)},
		{name: "endpoint-5ms", title: "the same, when each call takes 5 ms longer", plan: against(callsAtOnce, usualRound, 5*time.Millisecond)},
	}
}

// endpointPlan has the peer post the very bytes that Sluice did, so it reads, encodes and records nothing.
func (b *bench) endpointPlan(in input, loops, round int, latency time.Duration) plan {
	var batches [][]byte
	return plan{
		reset: inOrder(b.emptyTable, b.sql("TRUNCATE sluice.items")),
		sluice: func(ctx context.Context) (time.Duration, error) {
			api := startEndpoint(latency)
			defer api.Close()
			if err := b.AddType("delivered", fmt.Sprintf(endpointType, api.URL, callsAtOnce, round)); err != nil {
				return 0, err
			}
			took, err := b.checked(task{File: in.path, Type: "delivered"}, in, inserted, new(string))(ctx)
			if err != nil {
				return 0, err
			}
			batches = api.received()
			return took, api.holdsOnce(in.answers.Valid)
		},
		peer: func(ctx context.Context) (time.Duration, error) {
			api := startEndpoint(latency)
			defer api.Close()
			took, err := timed(func(ctx context.Context) error { return postAll(ctx, api.URL+"/$batch", batches, loops) })(ctx)
			return took, errors.Join(err, api.holdsOnce(in.answers.Valid))
		},
	}
}

// endpoint is an empty batch API that keeps the body of each call.
type endpoint struct {
	*httptest.Server
	api     *batchtest.API
	latency time.Duration

	mu      sync.Mutex
	batches [][]byte
}

func startEndpoint(latency time.Duration) *endpoint {
	e := &endpoint{api: batchtest.New(), latency: latency}
	e.Server = httptest.NewServer(e)
	return e
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	batch, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	e.mu.Lock()
	e.batches = append(e.batches, batch)
	e.mu.Unlock()
	time.Sleep(e.latency)
	r.Body = io.NopCloser(bytes.NewReader(batch))
	e.api.ServeHTTP(w, r)
}

func (e *endpoint) received() [][]byte {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.batches
}

func (e *endpoint) holdsOnce(rows int64) error {
	if items, requests := len(e.api.Items()), len(e.api.Requests()); int64(items) != rows || requests != items {
		return fmt.Errorf("the file has %d rows, but the API has %d items from %d requests", rows, items, requests)
	}
	return nil
}

func postAll(ctx context.Context, url string, batches [][]byte, loops int) error {
	web := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: loops}}
	defer web.CloseIdleConnections()
	var callers sync.WaitGroup
	failures := make([]error, loops)
	for caller := range loops {
		callers.Go(func() {
			for i := caller; i < len(batches) && failures[caller] == nil; i += loops {
				failures[caller] = post(ctx, web, url, batches[i])
			}
		})
	}
	callers.Wait()
	return errors.Join(failures...)
}

func post(ctx context.Context, web *http.Client, url string, batch []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(batch))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := web.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return err
}
