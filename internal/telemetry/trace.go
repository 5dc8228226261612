package telemetry

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

var tracer = otel.Tracer("sluice")

// ExportTraces sends spans to a collector until stop is called. With no endpoint, spans cost next to nothing.
func ExportTraces(ctx context.Context, endpoint, service, version string) (stop func(), err error) {
	if endpoint == "" {
		return func() {}, nil
	}
	exporter, err := otlptracehttp.New(ctx, otlptracehttp.WithEndpointURL(strings.TrimSuffix(endpoint, "/")+"/v1/traces"))
	if err != nil {
		return nil, fmt.Errorf("set up traces: %w", err)
	}
	named := resource.NewSchemaless(attribute.String("service.name", service), attribute.String("service.version", version))
	described, err := resource.Merge(named, resource.Environment())
	if err != nil {
		return nil, fmt.Errorf("set up traces: %w", err)
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(described))
	otel.SetTracerProvider(provider)
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { slog.Warn("traces were not sent", "error", err) }))
	return func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
		defer cancel()
		_ = provider.Shutdown(ctx) // The error handler has logged it.
	}, nil
}

const traceHeader = "traceparent"

// Continue takes up the trace that a request's headers name, if any.
func Continue(ctx context.Context, header http.Header) context.Context {
	return propagation.TraceContext{}.Extract(ctx, propagation.HeaderCarrier(header))
}

// TraceOf names the current span, for storing with an import. Its steps continue that trace
// whichever call, worker or reconciler sets them going.
func TraceOf(ctx context.Context) string {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return carrier[traceHeader]
}

// Span starts a span. Its end takes a description of the failure that is safe to show, or "".
func Span(ctx context.Context, name string, kind trace.SpanKind, attrs ...attribute.KeyValue) (_ context.Context, end func(failure string)) {
	ctx, span := tracer.Start(ctx, name, trace.WithSpanKind(kind), trace.WithAttributes(attrs...))
	return ctx, func(failure string) {
		if failure != "" {
			span.SetStatus(codes.Error, failure)
		}
		span.End()
	}
}

// Subject is the import that a step works on. Trace is what TraceOf gave when it was created.
type Subject struct{ Import, Tenant, Type, Trace string }

// Step starts the span of a step in its import's trace, and has the step's log lines name the import.
func Step(ctx context.Context, name string, of Subject) (_ context.Context, end func(failure string)) {
	ctx = propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{traceHeader: of.Trace})
	ctx = With(ctx, slog.String("import", of.Import), slog.String("tenant", of.Tenant), slog.String("step", name))
	kind, _, _ := strings.Cut(name, "/")
	return Span(ctx, kind, trace.SpanKindConsumer, attribute.String("sluice.step", name),
		attribute.String("sluice.import", of.Import), attribute.String("sluice.tenant", of.Tenant), attribute.String("sluice.type", of.Type))
}
