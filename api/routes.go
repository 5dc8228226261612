package api

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"connectrpc.com/connect"
	"connectrpc.com/grpchealth"
	"connectrpc.com/grpcreflect"
	"connectrpc.com/validate"
	"github.com/klauspost/compress/gzip"
	"github.com/rs/cors"

	"github.com/sluice/sluice/proto/sluice/v1/sluicev1connect"
)

const (
	maxRequestBytes = 4 << 20
	// compressFrom spares small messages, such as a status, a compressor that costs more than they do.
	compressFrom = 4 << 10
)

var services = []string{sluicev1connect.ImportServiceName, sluicev1connect.TenantServiceName}

func (s *Server) routes() (http.Handler, error) {
	guarded := connect.WithHandlerOptions(
		connect.WithReadMaxBytes(maxRequestBytes),
		connect.WithCompressMinBytes(compressFrom),
		connect.WithCompression("gzip", func() connect.Decompressor { return new(gzip.Reader) }, quickGzip),
		connect.WithRequestGate(s.gate),
		connect.WithInterceptors(observed{s.observe}, around(s.translate)),
		connect.WithRecover(recovered),
		connect.WithInterceptors(validate.NewInterceptor(), around(s.takeTurn), patientWrites{}),
	)
	open := connect.WithReadMaxBytes(4 << 10)
	reflector := grpcreflect.NewStaticReflector(append([]string{grpchealth.HealthV1ServiceName}, services...)...)

	mux := http.NewServeMux()
	serve := func(path string, handler http.Handler) { mux.Handle(path, identified(uncached(handler))) }
	serve(sluicev1connect.NewImportServiceHandler(s, guarded))
	serve(sluicev1connect.NewTenantServiceHandler(s, guarded))
	serve(grpcreflect.NewHandlerV1(reflector, open))
	serve(grpcreflect.NewHandlerV1Alpha(reflector, open))
	serve(grpchealth.NewHandler(checkOnly{s.health}, open))
	serve("GET /healthz", http.HandlerFunc(alive))
	serve("GET /readyz", http.HandlerFunc(s.ready))
	for pattern, handler := range s.Routes {
		mux.Handle(pattern, handler)
	}
	return allowOrigins(s.Origins, mux)
}

// checkOnly hides the health watch, an endless stream that needs no token and would hold up a drain.
type checkOnly struct{ grpchealth.Checker }

func alive(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") }

func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	if health, err := s.health.Check(r.Context(), &grpchealth.CheckRequest{}); err != nil || health.Status != grpchealth.StatusServing {
		http.Error(w, "draining", http.StatusServiceUnavailable)
		return
	}
	alive(w, r)
}

func uncached(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), writerKey{}, w)))
	})
}

func allowOrigins(listed []string, next http.Handler) (http.Handler, error) {
	origins := make([]string, len(listed))
	for i, origin := range listed {
		origins[i] = strings.ToLower(strings.TrimSuffix(strings.TrimSpace(origin), "/"))
		parsed, err := url.Parse(origins[i])
		if err != nil || parsed.Host == "" || origins[i] != parsed.Scheme+"://"+parsed.Host || strings.Contains(origin, "*") {
			return nil, fmt.Errorf("the allowed origin %q must look like https://app.example.com, with no path or wildcard", origin)
		}
	}
	return cors.New(cors.Options{
		// Given an empty list, the library would allow every origin.
		AllowOriginFunc: func(origin string) bool { return slices.Contains(origins, origin) },
		AllowedMethods:  []string{http.MethodGet, http.MethodPost},
		AllowedHeaders: []string{
			"Authorization", "Accept-Language", "Content-Type", "Connect-Protocol-Version", "Connect-Timeout-Ms",
			"Grpc-Timeout", "X-Grpc-Web", "X-User-Agent", "X-Request-Id", "Traceparent", "Tracestate",
		},
		ExposedHeaders: []string{"Retry-After", "Grpc-Status", "Grpc-Message", "Grpc-Status-Details-Bin", "X-Request-Id"},
		MaxAge:         7200,
	}).Handler(next), nil
}

// quickGzip keeps pace with a report, and spends next to nothing on a workbook, which is compressed already.
func quickGzip() connect.Compressor {
	writer, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // Only an unknown level fails.
	return writer
}
