package batchapi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/engine"
	"github.com/sluice/sluice/internal/importtype"
	"github.com/sluice/sluice/internal/redact"
)

// ErrUnreachable means that a call could not be made at all.
var ErrUnreachable = errors.New("the endpoint cannot be reached")

const (
	maxAnswerBytes = 8 << 20
	// startWithin is how long a round goes on starting calls, so that each has nearly the whole time-out.
	startWithin = 250 * time.Millisecond
)

// web follows no redirect, which would take credentials and rows to an address that nobody chose.
var web = &http.Client{
	Transport:     newTransport(),
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func newTransport() *http.Transport {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	// A call on a connection that the server is just closing gets no answer, and servers close idle ones after seconds.
	transport.IdleConnTimeout, transport.MaxIdleConnsPerHost = 1500*time.Millisecond, 64
	transport.WriteBufferSize, transport.ReadBufferSize = 32<<10, 16<<10
	return transport
}

type client struct {
	endpoint *importtype.Endpoint
	address  string
	// token is that of the present turn, if the API needs one.
	token string
}

// requests is some requests, each of which write appends as JSON.
type requests struct {
	ids   []int64
	write func(dst []byte, i int) []byte
}

// post sends requests in as many calls as they need, and returns an answer for each. Once a call
// has gone wrong or ctx has ended, it starts no more, but it hears out those in flight until the
// deadline: to hang up would make their rows unknown. An error says why some were not sent.
func (c *client) post(ctx context.Context, deadline time.Time, all requests) ([]answer, error) {
	listening, cancel := context.WithDeadline(context.WithoutCancel(ctx), deadline)
	defer cancel()
	answers, size := make([]answer, len(all.ids)), c.endpoint.BatchSize
	failures := make([]error, min(c.endpoint.Concurrency, (len(answers)+size-1)/size))
	lastStart := time.Now().Add(min(startWithin, time.Until(deadline)/4))
	var next atomic.Int64
	var troubled atomic.Bool
	var callers sync.WaitGroup
	for caller := range failures {
		callers.Go(func() {
			for first := true; ctx.Err() == nil && listening.Err() == nil && !troubled.Load() && (first || time.Now().Before(lastStart)); first = false {
				start := int(next.Add(int64(size))) - size
				if start >= len(answers) {
					return
				}
				end := min(start+size, len(answers))
				failures[caller] = c.call(listening, all.envelope(start, end), all.ids[start:end], answers[start:end])
				for _, a := range answers[start:end] {
					if !a.own && a.verdict != refused || a.verdict == throttled || a.verdict == unclear && a.status != 0 {
						troubled.Store(true)
					}
				}
			}
		})
	}
	callers.Wait()
	return answers, errors.Join(failures...)
}

func (r requests) envelope(start, end int) []byte {
	body := append(make([]byte, 0, 384*(end-start)), `{"requests":[`...)
	for i := start; i < end; i++ {
		body = append(r.write(body, i), ',')
	}
	return append(body[:len(body)-1], "]}"...)
}

// call posts one envelope. If it returns an error, it is certain that none of its requests was carried out.
func (c *client) call(ctx context.Context, envelope []byte, ids []int64, answers []answer) error {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.address, bytes.NewReader(envelope))
	if err != nil {
		return unreachable(err)
	}
	request.GetBody = nil // Without it, the transport cannot send the request a second time.
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}, "User-Agent": {"sluice"}}
	// It is the standard's default for JSON batches, but some servers stop at the first refusal unless asked.
	request.Header.Set("Prefer", "odata.continue-on-error")
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	response, err := web.Do(request)
	if err != nil && !connected.Load() {
		return unreachable(err)
	}
	whole := answer{verdict: unclear}
	if err == nil {
		defer response.Body.Close()
		whole.status, whole.retryAfter = response.StatusCode, response.Header.Get("Retry-After")
		body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
		if err == nil && gjson.ValidBytes(body) {
			whole.body = gjson.Result{Type: gjson.JSON, Raw: string(body)}
		}
		if responses := whole.body.Get("responses"); responses.IsArray() {
			c.match(responses, ids, answers)
			return nil
		}
		if denies(whole.status) {
			return &engine.ParkError{Why: cause.EndpointDenied.With("status", strconv.Itoa(whole.status))}
		}
		// A call's success says nothing of its items, nor does its failure to finish one of them.
		if verdict := verdictOf(whole.status); verdict != landed && whole.status != http.StatusFailedDependency {
			whole.verdict = verdict
		}
	}
	for i := range answers {
		answers[i] = whole
	}
	return nil
}

// denies tells the answers to a whole call which say that the address or the credentials are wrong.
func denies(status int) bool {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusProxyAuthRequired,
		http.StatusGone, http.StatusUnsupportedMediaType, http.StatusNotImplemented,
		http.StatusMovedPermanently, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return true
	}
	return false
}

func unreachable(err error) error {
	return fmt.Errorf("%w: %w", ErrUnreachable, redact.WithoutURL(err))
}
