package batchapi

import (
	"crypto/sha256"
	"slices"
)

type (
	// pgUUID is what pgx encodes in binary, which it does not do for a uuid.UUID.
	pgUUID = [16]byte
	// hash stands in for a key or for values, which the ledger must not hold.
	hash = [16]byte
)

// hashes are stored end to end, which costs a fraction of an array.
type hashes []hash

// BytesValue implements pgtype.BytesValuer.
func (h hashes) BytesValue() ([]byte, error) {
	packed := make([]byte, 0, len(h)*len(hash{}))
	for i := range h {
		packed = append(packed, h[i][:]...)
	}
	return packed, nil
}

// ScanBytes implements pgtype.BytesScanner.
func (h *hashes) ScanBytes(packed []byte) error {
	*h = nil
	for one := range slices.Chunk(packed, len(hash{})) {
		*h = append(*h, hash(one))
	}
	return nil
}

func hashOf(content []byte) hash {
	sum := sha256.Sum256(content)
	return hash(sum[:16])
}
