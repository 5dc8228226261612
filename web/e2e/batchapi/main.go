// Batchapi is a batch API for the browser tests. It prints its address, and lists its items at /.
// It leaves the first write of two items unanswered: that of LANDS, which it carries out, and that of LOST.
// It denies the first call that names DENIED.
package main

import (
	"bytes"
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/sluice/sluice/internal/batchapi/batchtest"
)

func main() {
	api := batchtest.New()
	api.Script(func(r batchtest.Request) batchtest.Fate {
		lands, lost := r.Try == 1 && r.Code == "LANDS", r.Try == 1 && r.Code == "LOST"
		return batchtest.Fate{Omit: lands || lost, Ignore: lost}
	})
	var denied atomic.Bool
	http.HandleFunc("POST /", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if bytes.Contains(body, []byte("DENIED")) && !denied.Swap(true) {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		api.ServeHTTP(w, r)
	})
	http.HandleFunc("GET /", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(api.Items())
	})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("listening on http://%s/", listener.Addr())
	log.Fatal((&http.Server{ReadHeaderTimeout: time.Minute}).Serve(listener))
}
