package telemetry

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/sluice/sluice/internal/engine"
	"github.com/sluice/sluice/internal/imports"
	"github.com/sluice/sluice/internal/redact"
)

var (
	shortTimes = []float64{.005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10}
	longTimes  = []float64{.1, .5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900, 3600}

	calls       = counter("sluice_calls_total", "Calls answered.", "method", "code")
	callTime    = histogram("sluice_call_duration_seconds", "Time to answer a call that is not a stream.", shortTimes, "method")
	stops       = counter("sluice_imports_stopped_total", "Imports that ended or began to wait for a person.", "status")
	runTime     = histogram("sluice_import_duration_seconds", "Time from joining the line to ending or waiting for a person.", longTimes)
	phaseTime   = histogram("sluice_phase_duration_seconds", "Time that an import spent in a running state.", longTimes, "status")
	rows        = counter("sluice_rows_total", "Rows parsed, planned and merged.", "phase")
	batchTime   = histogram("sluice_batch_duration_seconds", "Time of a batch that was committed.", shortTimes, "phase")
	lockWaits   = counter("sluice_lock_waits_total", "Batches that gave way to the application's locks.")
	lockSeconds = counter("sluice_lock_wait_seconds_total", "Time spent in batches that gave way.")
)

var phases = map[imports.Pass]string{imports.PlanPass: "plan", imports.ApplyPass: "merge"}

// A series that first appears with its first event shows no increase, so the ones that alerts watch start at zero.
func init() {
	lockWaits.WithLabelValues()
	lockSeconds.WithLabelValues()
	runTime.WithLabelValues()
	phaseTime.WithLabelValues(string(imports.Queued))
	for _, status := range []imports.Status{imports.Completed, imports.CompletedWithErrors, imports.Failed, imports.Parked} {
		stops.WithLabelValues(string(status))
	}
}

func counter(name, help string, labels ...string) *prometheus.CounterVec {
	return promauto.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
}

func histogram(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
	return promauto.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
}

// CountCall records a call's answer. One that is not timed, such as a stream, took 0.
func CountCall(method, code string, took time.Duration) {
	calls.WithLabelValues(method, code).Inc()
	if took > 0 {
		callTime.WithLabelValues(method).Observe(took.Seconds())
	}
}

// Moved logs and counts a change of state. It suits store.Store's Moved.
func Moved(ctx context.Context, was, now *imports.Import) {
	attrs := []any{"import", now.ID, "tenant", now.Tenant, "type", now.Type, "from", was.Status, "to", now.Status}
	if now.Cause != nil {
		attrs = append(attrs, "cause", now.Cause.Code)
	}
	slog.InfoContext(ctx, "import moved", attrs...)
	if was.Status.Runs() {
		phaseTime.WithLabelValues(string(was.Status)).Observe(now.ChangedAt.Sub(was.ChangedAt).Seconds())
	}
	if was.Status == imports.Parsing {
		rows.WithLabelValues("parse").Add(float64(now.RowsRead))
	}
	if now.Status.Stopped() {
		stops.WithLabelValues(string(now.Status)).Inc()
	}
	if now.Status.Stopped() && was.QueuedAt != nil {
		runTime.WithLabelValues().Observe(now.ChangedAt.Sub(*was.QueuedAt).Seconds())
	}
}

// Batch traces and counts a batch. It suits engine.Engine's Observe.
func Batch(ctx context.Context, pass imports.Pass) (context.Context, func(engine.BatchReport)) {
	ctx, end := Span(ctx, "batch", trace.SpanKindInternal, attribute.String("sluice.phase", phases[pass]))
	return ctx, func(report engine.BatchReport) {
		trace.SpanFromContext(ctx).SetAttributes(attribute.Int("sluice.rows", report.Changes))
		var failure string
		if report.Err == nil {
			rows.WithLabelValues(phases[pass]).Add(float64(report.Changes))
			batchTime.WithLabelValues(phases[pass]).Observe(report.Took.Seconds())
		} else {
			failure = redact.Error(report.Err)
		}
		if errors.Is(report.Err, engine.ErrBusy) {
			lockWaits.WithLabelValues().Inc()
			lockSeconds.WithLabelValues().Add(report.Took.Seconds())
		}
		end(failure)
	}
}
