package webhook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/sony/gobreaker/v2"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/redact"
	"github.com/sluice/sluice/internal/store"
)

const (
	sendTimeout = 15 * time.Second
	longestWait = time.Hour
	// The breaker opens after this many failures in a row, and stays open for this many first waits.
	failuresToOpen, waitsWhileOpen = 5, 6
)

// Start registers the subscribers, and delivers their events until stop is called.
func Start(ctx context.Context, db store.Querier, settings config.Webhooks) (stop func(), err error) {
	var couriers []*courier
	for name := range settings.URLs {
		c, err := newCourier(Queue{db, name}, settings)
		if err == nil {
			err = c.register(ctx)
		}
		if err != nil {
			return nil, fmt.Errorf("set up webhook %s: %w", name, err)
		}
		couriers = append(couriers, c)
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	for _, c := range couriers {
		running.Go(func() { c.run(ctx) })
	}
	return func() { cancel(); running.Wait() }, nil
}

// courier delivers one subscriber's events, one at a time.
type courier struct {
	Queue
	settings config.Webhooks
	signers  []*standardwebhooks.Webhook
	client   *http.Client
	breaker  *gobreaker.CircuitBreaker[time.Duration]
}

func newCourier(queue Queue, settings config.Webhooks) (*courier, error) {
	c := &courier{Queue: queue, settings: settings}
	// A redirect would lead to an address that the operator did not list.
	c.client = &http.Client{Timeout: sendTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	c.breaker = gobreaker.NewCircuitBreaker[time.Duration](gobreaker.Settings{
		Timeout:     waitsWhileOpen * settings.FirstWait,
		ReadyToTrip: func(counts gobreaker.Counts) bool { return counts.ConsecutiveFailures >= failuresToOpen },
	})
	for secret := range strings.FieldsSeq(settings.Secrets[queue.Subscriber]) {
		signer, err := standardwebhooks.NewWebhook(secret)
		if err != nil {
			return nil, err
		}
		c.signers = append(c.signers, signer)
	}
	return c, nil
}

func (c *courier) run(ctx context.Context) {
	idle := min(c.settings.FirstWait, 500*time.Millisecond)
	var swept time.Time
	for ctx.Err() == nil {
		var busy bool
		var err error
		if c.breaker.State() != gobreaker.StateOpen {
			busy, err = c.deliverNext(ctx)
		}
		if err == nil && time.Since(swept) > c.settings.FirstWait {
			swept, err = time.Now(), c.giveUp(ctx, c.settings.GiveUpAfter)
		}
		wait := idle
		if err != nil && ctx.Err() == nil {
			slog.WarnContext(ctx, "webhooks wait for the database", "subscriber", c.Subscriber, "error", err)
			wait = c.settings.FirstWait
		} else if busy {
			continue
		}
		select {
		case <-ctx.Done():
		case <-time.After(wait):
		}
	}
}

func (c *courier) deliverNext(ctx context.Context) (found bool, err error) {
	e, found, err := c.claim(ctx, 2*sendTimeout)
	if !found {
		return false, err
	}
	asked, failure := c.breaker.Execute(func() (time.Duration, error) { return c.send(ctx, e) })
	if failure == nil {
		return true, c.delivered(ctx, e)
	}
	slog.WarnContext(ctx, "a webhook was not delivered", "subscriber", c.Subscriber, "event", e.ID, "attempt", e.Attempts, "error", failure)
	wait := max(retryWait(c.settings.FirstWait, e.Attempts), min(asked, longestWait))
	return true, c.postpone(ctx, e, wait, failure.Error())
}

// retryWait doubles with each attempt, up to longestWait, and varies by half either way.
func retryWait(first time.Duration, attempts int) time.Duration {
	wait := min(min(first, longestWait)<<min(attempts-1, 20), longestWait) // The inner limits keep it from overflowing.
	return wait/2 + rand.N(wait)
}

// send also returns how long the subscriber asked to be left alone.
func (c *courier) send(ctx context.Context, e event) (time.Duration, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.settings.URLs[c.Subscriber], strings.NewReader(e.Body))
	if err != nil {
		return 0, errors.New("the address cannot be used")
	}
	id, now := "evt_"+e.ID.String(), time.Now()
	signatures := make([]string, len(c.signers))
	for i, signer := range c.signers {
		if signatures[i], err = signer.Sign(id, now, []byte(e.Body)); err != nil {
			return 0, err
		}
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(standardwebhooks.HeaderWebhookID, id)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	response, err := c.client.Do(request)
	if err != nil {
		return 0, redact.WithoutURL(err)
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 4<<10) // So that the connection can be used again.
	if response.StatusCode/100 == 2 {
		return 0, nil
	}
	seconds, _ := strconv.ParseInt(response.Header.Get("Retry-After"), 10, 32)
	return time.Duration(seconds) * time.Second, fmt.Errorf("HTTP %d", response.StatusCode)
}
