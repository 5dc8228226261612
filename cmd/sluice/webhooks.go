package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/sluice/sluice/internal/quota"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/terminal"
	"github.com/sluice/sluice/internal/webhook"
)

type webhooksCmd struct {
	Redrive string `placeholder:"NAME" xor:"action" help:"Try all of a subscriber's events again now, undeliverable ones too."`
	Forget  string `placeholder:"NAME" xor:"action" help:"Drop a subscriber that no worker lists any more, with its events."`
	JSON    bool   `name:"json" help:"Print one JSON object."`

	deployment `embed:""`
}

func (c *webhooksCmd) Run(ctx context.Context) error {
	return c.administer(ctx, func(db *store.Store) error {
		if err := c.act(ctx, db); err != nil {
			return err
		}
		backlogs, err := webhook.Backlogs(ctx, db.Pool())
		if err != nil {
			return err
		}
		if c.JSON {
			return json.NewEncoder(os.Stdout).Encode(map[string]any{"subscribers": backlogs})
		}
		if len(backlogs) == 0 {
			fmt.Println("There are no subscribers. A worker registers those in SLUICE_WEBHOOKS when it starts.")
		}
		for _, b := range backlogs {
			fmt.Println(terminal.Safe(fmt.Sprintf("%s: %d pending, %d undeliverable  %s", b.Subscriber, b.Pending, b.Undeliverable, b.LastError)))
		}
		return nil
	})
}

func (c *webhooksCmd) act(ctx context.Context, db *store.Store) error {
	name, action, do := c.Redrive, "webhooks_redriven", webhook.Queue.Redrive
	if c.Forget != "" {
		name, action, do = c.Forget, "subscriber_forgotten", webhook.Queue.Forget
	} else if name == "" {
		return nil
	}
	events, err := do(webhook.Queue{DB: db.Pool(), Subscriber: name}, ctx)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return store.Audit(ctx, db.Pool(), store.Event{Tenant: quota.AllTenants, Actor: c.Actor, Action: action, Detail: fmt.Sprintf("%s, %d events", name, events)})
}
