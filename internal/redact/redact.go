// Package redact makes errors fit for logs, traces and Temporal's history.
package redact

import (
	"errors"
	"net/url"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// redactions work on text, because that also reaches errors that were joined or printed into others.
var redactions = []struct {
	secret *regexp.Regexp
	with   string
}{
	{regexp.MustCompile(`(?s)ERROR: .*\(SQLSTATE (\w{5})\)`), "SQLSTATE $1"},
	{regexp.MustCompile(`(?s)(unable to encode) .*`), "$1 a value"},
	{regexp.MustCompile(`\b[a-z][a-z0-9+]*://[^\s"]+`), "URL"},
}

// Error is an error's text without what may be a cell's value or a credential. PostgreSQL's messages
// quote values, and a trigger can raise any message under any code, but it cannot make one FATAL.
func Error(err error) string {
	text := err.Error()
	if refusal, is := errors.AsType[*pgconn.PgError](err); is && refusal.SeverityUnlocalized != "FATAL" {
		text = strings.ReplaceAll(text, refusal.Error(), "SQLSTATE "+refusal.Code)
	}
	for _, redaction := range redactions {
		text = redaction.secret.ReplaceAllString(text, redaction.with)
	}
	return text
}

// WithoutURL drops the address that an HTTP client's error quotes, which can hold a secret.
func WithoutURL(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return withURL.Err
	}
	return err
}
