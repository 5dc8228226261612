package doctor

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/blob"
	"github.com/sluice/sluice/internal/config"
	"github.com/sluice/sluice/internal/redact"
)

const (
	bucket Subject = "bucket"
	cors   Subject = "CORS"

	checkBucket = "Check that the bucket exists, the SLUICE_S3_… settings, and that the key has the rights in deploy/grants/s3-policy.json."
	checkPublic = "Clients must reach the store at SLUICE_S3_PUBLIC_ENDPOINT, through no proxy that changes Host or path."
	corsRule    = `Add this rule to the bucket's CORS settings: ` +
		`{"AllowedOrigins": [%q], "AllowedMethods": ["PUT"], "AllowedHeaders": ["*"], "ExposeHeaders": ["ETag"]}`
)

var probe = []byte("sluice doctor")

// Bucket takes a few bytes the way of an upload, as a page on each of the origins would send them, and removes them.
func Bucket(ctx context.Context, settings config.S3, origins []string) []Finding {
	b, err := blob.New(ctx, settings)
	if err != nil {
		return []Finding{bucket.Fail(err, checkBucket)}
	}
	upload := blob.Multipart{Key: settings.Prefix + "doctor/" + rand.Text()}
	if upload.ID, err = b.CreateMultipart(ctx, upload.Key); err != nil {
		return []Finding{bucket.Fail(err, checkBucket)}
	}
	signed, err := sign(ctx, b, upload)
	if err == nil {
		_, err = put(ctx, signed, "")
	}
	if err != nil {
		return []Finding{bucket.Fail(errors.Join(err, b.Abort(ctx, upload)), checkPublic)}
	}
	var findings []Finding
	for _, origin := range origins {
		findings = append(findings, checkCORS(ctx, signed, origin))
	}
	if len(origins) == 0 {
		findings = append(findings, cors.Warn("not checked, as no page's origin is known", "Set SLUICE_URL or SLUICE_ALLOWED_ORIGINS."))
	}
	if err := finish(ctx, b, upload); err != nil {
		return slices.Insert(findings, 0, bucket.Fail(err, checkBucket))
	}
	return slices.Insert(findings, 0, bucket.OK("%s takes a signed upload, gives it back and deletes it", b.Name()))
}

func sign(ctx context.Context, b *blob.Bucket, upload blob.Multipart) (blob.SignedRequest, error) {
	sum := md5.Sum(probe)
	return b.SignPart(ctx, upload, 1, int64(len(probe)), base64.StdEncoding.EncodeToString(sum[:]), time.Minute)
}

// finish makes the other calls that workers need, and leaves nothing behind.
func finish(ctx context.Context, b *blob.Bucket, upload blob.Multipart) error {
	var listing error
	for _, err := range b.Multiparts(ctx, upload.Key) {
		listing = cmp.Or(listing, err)
	}
	parts, err := b.Parts(ctx, upload)
	if err == nil {
		err = b.Complete(ctx, upload, parts[1][:min(1, len(parts[1]))])
	}
	if err != nil {
		return errors.Join(err, b.Abort(ctx, upload))
	}
	for _, err := range b.Objects(ctx, upload.Key) {
		listing = cmp.Or(listing, err)
	}
	return errors.Join(listing, b.Download(ctx, upload.Key, io.Discard), b.Delete(ctx, upload.Key))
}

func checkCORS(ctx context.Context, signed blob.SignedRequest, origin string) Finding {
	remedy := fmt.Sprintf(corsRule, origin)
	asked := strings.ToLower(strings.Join(slices.Sorted(maps.Keys(signed.Headers)), ","))
	allowed, err := send(ctx, http.MethodOptions, signed.URL, nil, map[string]string{
		"Origin": origin, "Access-Control-Request-Method": http.MethodPut, "Access-Control-Request-Headers": asked,
	})
	admitted := err == nil && lists(allowed, "Access-Control-Allow-Origin", origin) && lists(allowed, "Access-Control-Allow-Methods", http.MethodPut)
	for name := range signed.Headers {
		admitted = admitted && lists(allowed, "Access-Control-Allow-Headers", name)
	}
	if !admitted {
		return cors.Fail("a page on "+origin+" may not upload", remedy)
	}
	answer, err := put(ctx, signed, origin)
	if err != nil || !lists(answer, "Access-Control-Expose-Headers", "ETag") {
		return cors.Fail("a page on "+origin+" may not read the ETag of its upload", remedy)
	}
	return cors.OK("a page on %s may upload", origin)
}

// lists reports whether a CORS header names want, or everything.
func lists(header http.Header, name, want string) bool {
	return slices.ContainsFunc(strings.Split(strings.Join(header.Values(name), ","), ","), func(item string) bool {
		item = strings.TrimSpace(item)
		return item == "*" || strings.EqualFold(item, want)
	})
}

func put(ctx context.Context, signed blob.SignedRequest, origin string) (http.Header, error) {
	headers := maps.Clone(signed.Headers)
	if origin != "" {
		headers["Origin"] = origin
	}
	return send(ctx, http.MethodPut, signed.URL, probe, headers)
}

func send(ctx context.Context, method, signedURL string, body []byte, headers map[string]string) (http.Header, error) {
	request, err := http.NewRequestWithContext(ctx, method, signedURL, bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("the signed URL is malformed")
	}
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%s to %s: %w", method, request.URL.Host, redact.WithoutURL(err))
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("%s to %s: %s", method, request.URL.Host, response.Status)
	}
	return response.Header, nil
}
