package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"slices"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/proto"

	sluicev1 "github.com/sluice/sluice/proto/sluice/v1"
)

// Import creates an import and uploads its file, but does not wait for the result.
//
// Without an idempotency key, it takes up the unfinished import that the same file, type and options
// began on this machine: it sends only the missing parts, and gives new answers to an import that
// waits for them. If the file has changed since, a new import begins.
func (c *Client) Import(ctx context.Context, file *File, request *sluicev1.CreateImportRequest) (*sluicev1.Import, error) {
	request = proto.CloneOf(request)
	request.File = file.message()
	own := request.GetIdempotencyKey() == ""
	if own {
		request.IdempotencyKey = resumeKey(file, &sluicev1.CreateImportRequest{Type: request.GetType(), Options: request.GetOptions()})
		request.KeyEndsWithImport = true
	}
	return c.start(ctx, start{
		file: file, key: request.GetIdempotencyKey(), ownKey: own, answers: request.GetAnswers(),
		create: func(key string, answers *sluicev1.Answers) (*sluicev1.Import, error) {
			request.IdempotencyKey, request.Answers = key, answers
			return ImportOf(c.CreateImport(ctx, connect.NewRequest(request)))
		},
	})
}

// Retry starts a new attempt at the rows that did not succeed. Given a file, which may be nil, it
// uploads and resumes as Import does.
func (c *Client) Retry(ctx context.Context, file *File, request *sluicev1.RetryImportRequest) (*sluicev1.Import, error) {
	request = proto.CloneOf(request)
	answers, key := request.GetAnswers(), request.GetIdempotencyKey()
	create := func(key string, answers *sluicev1.Answers) (*sluicev1.Import, error) {
		request.IdempotencyKey, request.Answers = key, answers
		return ImportOf(c.RetryImport(ctx, connect.NewRequest(request)))
	}
	if file == nil {
		return create(cmp.Or(key, rand.Text()), answers) // A key makes the call safe to repeat when its answer is lost.
	}
	own := key == ""
	if own {
		request.Answers, request.File = nil, nil
		key, request.KeyEndsWithImport = resumeKey(file, request), true
	}
	request.File = file.message()
	return c.start(ctx, start{file: file, key: key, ownKey: own, answers: answers, create: create})
}

// Undo starts the undoing of an import.
func (c *Client) Undo(ctx context.Context, request *sluicev1.UndoImportRequest) (*sluicev1.Import, error) {
	request = proto.CloneOf(request)
	request.IdempotencyKey = cmp.Or(request.GetIdempotencyKey(), rand.Text())
	return ImportOf(c.UndoImport(ctx, connect.NewRequest(request)))
}

func resumeKey(file *File, request proto.Message) string {
	host, _ := os.Hostname()                                                 // Without one, the path must do.
	encoded, _ := proto.MarshalOptions{Deterministic: true}.Marshal(request) // The call itself reports a bad request.
	return digest(host, file.path, string(encoded))
}

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return "resume-" + hex.EncodeToString(sum[:16])
}

type start struct {
	file    *File
	key     string
	ownKey  bool
	answers *sluicev1.Answers
	create  func(key string, answers *sluicev1.Answers) (*sluicev1.Import, error)
}

var errOtherAnswers = errors.New("the import under this idempotency key reads its file in another way")

// maxVersions bounds the unfinished imports of one path that are passed over.
const maxVersions = 100

func (c *Client) start(ctx context.Context, s start) (*sluicev1.Import, error) {
	for range maxVersions {
		imp, err := c.takeUp(ctx, s)
		changed := errors.Is(err, ErrOtherFile)
		switch {
		case !s.ownKey || !changed && !errors.Is(err, errOtherAnswers):
			return imp, err
		case changed && (uploading(imp) || imp.GetStatus() == sluicev1.Import_NEEDS_INPUT):
			// It has written nothing, and ending it frees the key.
			c.observer.Note("The file has changed since import " + imp.GetId() + " began. That import is cancelled and a new one begins.")
			if _, err := c.CancelImport(ctx, connect.NewRequest(&sluicev1.CancelImportRequest{ImportId: imp.GetId()})); err != nil {
				return nil, err
			}
		default:
			s.key = digest(s.key, imp.GetId())
		}
	}
	return nil, fmt.Errorf("%d imports of this file are unfinished", maxVersions)
}

// takeUp goes on with the import under the key, new or not. It returns that import with
// ErrOtherFile and errOtherAnswers too.
func (c *Client) takeUp(ctx context.Context, s start) (*sluicev1.Import, error) {
	imp, err := s.create(s.key, s.answers)
	if refusal := CauseOf(err); refusal.GetCode() == "idempotency_key_reused" {
		imp, err = c.holder(ctx, s, refusal.GetParams()["import"], err)
	}
	if err != nil {
		return imp, err
	}
	latest, err := c.Upload(ctx, s.file, imp)
	if err != nil {
		return latest, err
	}
	if imp.GetStatus() == sluicev1.Import_NEEDS_INPUT && !includes(imp.GetAnswers(), s.answers) {
		return ImportOf(c.AnswerQuestions(ctx, connect.NewRequest(&sluicev1.AnswerQuestionsRequest{ImportId: imp.GetId(), Answers: s.answers})))
	}
	return latest, nil
}

// holder returns the import that another request made under the key, if the two differ only in
// answers that it has been given since or is waiting for.
func (c *Client) holder(ctx context.Context, s start, id string, refusal error) (*sluicev1.Import, error) {
	imp, err := c.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	// The client's own key stands for the rest of the request. For a caller's key the API must vouch
	// for it, given the answers that the import began with: none, or those that it has.
	if !s.ownKey && !slices.ContainsFunc([]*sluicev1.Answers{nil, imp.GetAnswers()}, func(answers *sluicev1.Answers) bool {
		_, err := s.create(s.key, answers)
		return err == nil
	}) {
		return nil, refusal
	}
	switch {
	case imp.GetUpload().GetSize() != s.file.info.Size():
		return imp, ErrOtherFile
	case imp.GetStatus() == sluicev1.Import_NEEDS_INPUT, !uploading(imp) && includes(imp.GetAnswers(), s.answers):
		return imp, nil
	}
	return imp, errOtherAnswers
}

func includes(all, some *sluicev1.Answers) bool {
	before, after := &sluicev1.Answers{}, &sluicev1.Answers{}
	proto.Merge(before, all)
	proto.Merge(after, all)
	proto.Merge(after, some)
	return proto.Equal(before, after)
}
