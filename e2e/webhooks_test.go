package e2e

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/pgtest"
	"github.com/sluice/sluice/internal/workload"
)

type event struct {
	Type string
	Data struct {
		ID, Tenant string
		Counts     map[string]int
	}
}

// subscriber verifies signatures. While it is down it answers 500, and while it is held not at all.
type subscriber struct {
	name, url, secret string
	down              atomic.Bool
	held              chan struct{}
	events            chan event
}

func newSubscriber(t testing.TB, name string) *subscriber {
	s := &subscriber{name: name, secret: "whsec_" + base64.StdEncoding.EncodeToString([]byte(rand.Text())), events: make(chan event, 100)}
	verifier, err := standardwebhooks.NewWebhook(s.secret)
	require.NoError(t, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if !assert.NoError(t, err) || !assert.NoError(t, verifier.Verify(body, r.Header)) || s.down.Load() {
			w.WriteHeader(http.StatusInternalServerError)
			return
		}
		if s.held != nil {
			s.held <- struct{}{}
			<-r.Context().Done()
			return
		}
		var e event
		assert.NoError(t, json.Unmarshal(body, &e))
		s.events <- e
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func subscribe(subscribers ...*subscriber) []string {
	var urls, secrets []string
	for _, s := range subscribers {
		urls, secrets = append(urls, s.name+"="+s.url), append(secrets, s.name+"="+s.secret)
	}
	return []string{"SLUICE_WEBHOOKS=" + strings.Join(urls, ";"), "SLUICE_WEBHOOK_SECRETS=" + strings.Join(secrets, ";")}
}

func receive[T any](t testing.TB, from <-chan T) (got T) {
	t.Helper()
	select {
	case got = <-from:
	case <-time.After(Patience):
		t.Fatal("nothing arrived")
	}
	return got
}

func TestADeadSubscriberDelaysNobodyAndCanBeRedriven(t *testing.T) {
	t.Parallel()
	app, dead, silent := newSubscriber(t, "app"), newSubscriber(t, "dead"), newSubscriber(t, "silent")
	dead.down.Store(true)
	silent.held = make(chan struct{}, 100)
	d := Deploy(t, Options{Env: append(subscribe(app, dead, silent), "SLUICE_WEBHOOK_FIRST_WAIT=20ms", "SLUICE_WEBHOOK_GIVE_UP_AFTER=2s")})
	want := d.Customers("rows.csv", workload.Customers{Rows: 300, Invalid: 0.1})

	id := d.Receipt(4, "import", "rows.csv", "--type", "customers", "--review").GetId()
	require.Equal(t, "import.awaiting_approval", receive(t, app.events).Type)
	receive(t, silent.held)
	d.Expect(3, "approve", id)
	ended := receive(t, app.events)
	require.Equal(t, []string{"import.completed_with_errors", id, "default"}, []string{ended.Type, ended.Data.ID, ended.Data.Tenant})
	require.Subset(t, ended.Data.Counts, map[string]int{"total": 300, "inserted": int(want.Valid), "invalid": int(want.Invalid)})

	require.Eventually(t, func() bool {
		return strings.Contains(d.Expect(0, "webhooks"), "dead: 0 pending, 2 undeliverable  HTTP 500")
	}, Patience, 100*time.Millisecond)
	dead.down.Store(false)
	d.Expect(0, "webhooks", "--redrive", "dead")
	require.ElementsMatch(t, []string{"import.awaiting_approval", ended.Type}, []string{receive(t, dead.events).Type, receive(t, dead.events).Type})
	require.Empty(t, app.events)

	require.NotContains(t, d.Expect(0, "webhooks", "--forget", "silent"), "silent")
	require.Contains(t, d.Run("webhooks", "--redrive", "silent").Stderr, "no such subscriber")
	require.Equal(t, []string{"webhooks_redriven", "subscriber_forgotten"},
		pgtest.Column[string](t, d.DB, "SELECT action FROM sluice.audit WHERE tenant = '' ORDER BY id"))
}

func TestAnEventCommitsWithItsChangeOfState(t *testing.T) {
	t.Parallel()
	app := newSubscriber(t, "app")
	d := Deploy(t, Options{Env: subscribe(app)})
	d.Customers("rows.csv", workload.Customers{Rows: 10})
	id := d.Receipt(4, "import", "rows.csv", "--type", "customers", "--review").GetId()
	receive(t, app.events)

	d.DB.Exec(t, "ALTER TABLE sluice.events ADD CONSTRAINT no_room CHECK (body NOT LIKE '%import.cancelled%')")
	d.Expect(1, "cancel", id)
	require.Equal(t, "AWAITING_APPROVAL", d.Receipt(0, "status", id).GetStatus().String())
	d.DB.Exec(t, "ALTER TABLE sluice.events DROP CONSTRAINT no_room")
	d.Run("cancel", id)
	require.Equal(t, "import.cancelled", receive(t, app.events).Type)
}
