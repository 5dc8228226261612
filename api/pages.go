package api

import (
	"encoding/base64"
	"encoding/json"

	"github.com/google/uuid"

	"github.com/sluice/sluice/internal/store"
)

// pageOf cuts a page from up to size+1 items, and makes the token for the next if there is one.
func pageOf[Item, Key any](items []Item, size int, keyOf func(Item) Key) (page []Item, next string) {
	if len(items) <= size {
		return items, ""
	}
	return items[:size], pageToken(keyOf(items[size-1]))
}

func pageToken(key any) string {
	text, _ := json.Marshal(key) // Keys are numbers and IDs.
	return base64.RawURLEncoding.EncodeToString(text)
}

// pageKey returns the key in a page token, or nil for the first page.
func pageKey[Key any](token string) (key *Key, err error) {
	if token == "" {
		return key, nil
	}
	text, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil || json.Unmarshal(text, &key) != nil {
		return nil, madeUpToken()
	}
	return key, nil
}

// failureKey is pageKey for a list of failures, whose table holds a row's number in 32 bits.
func failureKey(token string) (*store.FailureKey, error) {
	key, err := pageKey[store.FailureKey](token)
	if key != nil && key.Row != int64(int32(key.Row)) {
		return nil, madeUpToken()
	}
	return key, err
}

func madeUpToken() error { return invalid("page_token must be one that this call returned") }

// optionalID reads an ID that has been validated, or nil if it is empty.
func optionalID(text string) *uuid.UUID {
	id, err := uuid.Parse(text)
	if err != nil {
		return nil
	}
	return &id
}
