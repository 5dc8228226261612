package redact

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/pgtest"
)

const secret = "top-secret"

func TestErrorsLoseValuesAndKeepTheirStep(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	run := func(sql string, args ...any) error {
		_, err := db.Pool.Exec(t.Context(), sql, args...)
		return err
	}
	cast := run("SELECT $1::text::int", secret)
	raised := run(`DO $$ BEGIN RAISE E'one (SQLSTATE 00000)\n` + secret + `' USING ERRCODE = '08006'; END $$`)

	for name, c := range map[string]struct {
		err  error
		want string
	}{
		"cast":    {cast, "SQLSTATE 22P02"},
		"trigger": {raised, "SQLSTATE 08006"},
		"joined":  {errors.Join(cast, raised), "SQLSTATE 22P02"},
		"printed": {errors.New(cast.Error()), "SQLSTATE 22P02"},
		"encoded": {run("SELECT $1::int", struct{ Cell string }{secret}), "unable to encode"},
		"signed":  {&url.Error{Op: "Get", URL: "https://bucket.test/key?X-Amz-Signature=" + secret, Err: errors.New("EOF")}, "EOF"},
	} {
		require.ErrorContains(t, c.err, secret, name)
		text := Error(fmt.Errorf("write a batch: %w", c.err))
		require.NotContains(t, text, secret, name)
		require.Contains(t, text, "write a batch: ", name)
		require.Contains(t, text, c.want, name)
	}
}

func TestWithoutURLKeepsWhatWentWrong(t *testing.T) {
	t.Parallel()
	require.Equal(t, io.EOF, WithoutURL(&url.Error{Op: "Post", URL: "https://hooks.test/secret", Err: io.EOF}))
	require.Equal(t, io.EOF, WithoutURL(io.EOF))
}
