// Package api serves Sluice's services over Connect, gRPC and gRPC-Web.
package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"connectrpc.com/grpchealth"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/cause"
	"github.com/sluice/sluice/internal/control"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/progress"
	"github.com/sluice/sluice/internal/quota"
	"github.com/sluice/sluice/internal/spec"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/upload"
	"github.com/sluice/sluice/workflows"
)

const (
	drainTimeout = 25 * time.Second
	// ratesEvery is how soon a changed rate limit takes effect.
	ratesEvery = 2 * time.Second
)

// Options are the parts that a server is made of.
type Options struct {
	// Store should have a small pool that only the API uses. The server opens one connection more.
	Store     *store.Store
	Types     *spec.Registry
	Tokens    *auth.Verifier
	Uploads   *upload.Service
	Workflows *workflows.Handle

	// The rest is optional.

	// Origins are the web origins that may call from a browser, beside the server's own.
	Origins []string
	// Routes are served without a token, by http.ServeMux pattern: the page at "/", for one.
	Routes map[string]http.Handler
	// UploadWindow is how long an upload may take.
	UploadWindow time.Duration
	// DrainDelay is how long the server goes on serving after it has reported that it is not ready.
	DrainDelay time.Duration
	Log        *slog.Logger
}

// Server is one API process.
type Server struct {
	Options
	Control *control.Service
	Quotas  *quota.Quotas

	rates   *quota.Rates
	crowds  map[*workload]*crowd
	meter   progress.Meter
	hub     *progress.Hub
	health  *grpchealth.StaticChecker
	handler http.Handler
	// draining ends when watches must move to another process.
	draining context.Context
	// telling counts the calls to Temporal that no caller waits for.
	telling sync.WaitGroup
}

// New makes a server, which serves once it runs.
func New(options Options) (*Server, error) {
	s := &Server{
		Options: options,
		Control: &control.Service{
			Store: options.Store, Types: options.Types, UploadWindow: options.UploadWindow, Prepare: options.Uploads.Prepare,
		},
		Quotas: quota.New(options.Store),
		rates:  quota.NewRates(options.Store),
		crowds: newCrowds(),
		health: grpchealth.NewStaticChecker(services...),
	}
	s.Log = cmp.Or(s.Log, slog.Default())
	s.meter = progress.Meter{Store: s.Store, PartsConfirmed: s.partsConfirmed, Hold: s.Quotas.Hold}
	var err error
	s.handler, err = s.routes()
	return s, err
}

// Run serves until ctx ends. Then it sends watchers away, and waits for the other calls to finish.
func (s *Server) Run(ctx context.Context, listener net.Listener) error {
	defer listener.Close()
	stopPolling, err := s.startPolling(ctx)
	if err != nil {
		return err
	}
	defer stopPolling()
	var drain context.CancelCauseFunc
	s.draining, drain = context.WithCancelCause(context.Background())
	defer drain(nil)

	server := s.httpServer()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return fmt.Errorf("serve: %w", err)
	case <-ctx.Done():
	}

	for _, service := range append([]string{""}, services...) {
		s.health.SetStatus(service, grpchealth.StatusNotServing)
	}
	time.Sleep(s.DrainDelay)
	drain(busy())
	patience, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()
	if err := server.Shutdown(patience); errors.Is(err, context.DeadlineExceeded) {
		s.Log.Warn("cutting off the calls that did not finish in time")
		return server.Close()
	}
	s.telling.Wait()
	return nil
}

func (s *Server) httpServer() *http.Server {
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	protocols.SetUnencryptedHTTP2(true)
	return &http.Server{
		Handler:           s.handler,
		Protocols:         &protocols,
		HTTP2:             &http.HTTP2Config{MaxConcurrentStreams: 1000, SendPingTimeout: time.Minute},
		MaxHeaderBytes:    64 << 10,
		ReadHeaderTimeout: 10 * time.Second,
		// It stops counting at the end of the request, so a watch outlives it.
		ReadTimeout: time.Minute,
		IdleTimeout: 2 * time.Minute,
		ErrorLog:    slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
	}
}

// startPolling follows imports and rate limits until stop is called, which is after the drain.
func (s *Server) startPolling(ctx context.Context) (stop func(), err error) {
	config := s.Store.Pool().Config()
	config.MinConns, config.MinIdleConns, config.MaxConns = 0, 0, 1
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	s.hub = progress.NewHub(store.New(pool), s.meter, s.queryWorkflow)
	s.refreshRates(ctx)

	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var polling sync.WaitGroup
	polling.Go(func() { s.hub.Run(ctx) })
	polling.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(ratesEvery):
				s.refreshRates(ctx)
			}
		}
	})
	return func() { cancel(); polling.Wait(); pool.Close() }, nil
}

func (s *Server) refreshRates(ctx context.Context) {
	attempt, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if err := s.rates.Refresh(attempt); err != nil && ctx.Err() == nil {
		s.Log.WarnContext(ctx, "keeping the rate limits as they were", "error", err)
	}
}

func (s *Server) queryWorkflow(ctx context.Context, id uuid.UUID) (imports.Status, string, error) {
	said, err := s.Workflows.Progress(ctx, id)
	return said.Status, said.Step, err
}

func (s *Server) partsConfirmed(ctx context.Context, imp *imports.Import) (int32, error) {
	switch imp.Upload.Status {
	case imports.Uploading, imports.Completing:
		return s.Uploads.Confirmed(ctx, imp.ID)
	case imports.Uploaded:
		return upload.PartCount(imp.Upload), nil
	default:
		return 0, nil
	}
}

func busy() *cause.Cause { return cause.ServerBusy.With(retryAfterParam, "1") }
