package change

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/minio/minlz"

	"github.com/sluice/sluice/internal/cause"
)

// A block is the format's version and then records of unsigned varints and values, compressed with
// MinLZ. That takes 8 MiB at a time, so they are in parts, each after its length in four bytes.
const formatVersion = 1

// ErrCorrupt means that stored bytes are not what was written.
var ErrCorrupt = errors.New("a stored block is corrupt")

// Compress makes a block of records, reusing dst.
func Compress(dst, records []byte) []byte {
	dst = append(dst[:0], formatVersion)
	for part := range slices.Chunk(records, minlz.MaxBlockSize) {
		start := len(dst)
		dst, _ = minlz.AppendEncoded(append(dst, 0, 0, 0, 0), part, minlz.LevelFastest) // Only a larger part or an unknown level fails.
		binary.BigEndian.PutUint32(dst[start:], uint32(len(dst)-start-4))
	}
	return dst
}

// Decompress returns a block's records, reusing dst.
func Decompress(dst, block []byte) ([]byte, error) {
	if len(block) == 0 {
		return nil, ErrCorrupt
	}
	if block[0] != formatVersion {
		return nil, fmt.Errorf("a block has format %d, which a later release wrote", block[0])
	}
	records := dst[:0]
	for rest := block[1:]; len(rest) > 0; {
		if len(rest) < 4 {
			return nil, ErrCorrupt
		}
		end := 4 + int(binary.BigEndian.Uint32(rest))
		if end > len(rest) {
			return nil, ErrCorrupt
		}
		var err error
		if records, err = minlz.AppendDecoded(records, rest[4:end]); err != nil {
			return nil, ErrCorrupt
		}
		rest = rest[end:]
	}
	return records, nil
}

func appendNumber[N ~int | ~int32 | ~int64 | ~uint8 | ~uint32](dst []byte, n N) []byte {
	return binary.AppendUvarint(dst, uint64(n))
}

// appendValue writes 0 for an absent value, and else one more than its length.
func appendValue(dst, value []byte) []byte {
	if value == nil {
		return append(dst, 0)
	}
	return append(appendNumber(dst, len(value)+1), value...)
}

func appendString(dst []byte, text string) []byte {
	return append(appendNumber(dst, len(text)+1), text...)
}

func appendValues(dst []byte, values [][]byte) []byte {
	dst = appendNumber(dst, len(values))
	for _, value := range values {
		dst = appendValue(dst, value)
	}
	return dst
}

func appendCauses(dst []byte, causes []*cause.Cause) []byte {
	dst = appendNumber(dst, len(causes))
	for _, c := range causes {
		dst = appendString(appendString(appendString(dst, string(c.Code)), c.Column), c.Value)
		dst = appendNumber(dst, len(c.Params))
		for name, value := range c.Params {
			dst = appendString(appendString(dst, name), value)
		}
	}
	return dst
}

// Decoder reads records. What it returns points into the records and into the decoder's own
// memory, and is valid until the next Reset.
type Decoder struct {
	rest    []byte
	corrupt bool
	slab    [][]byte
}

// Reset starts on new records.
func (d *Decoder) Reset(records []byte) { d.rest, d.corrupt, d.slab = records, false, d.slab[:0] }

// More reports whether there is another record.
func (d *Decoder) More() bool { return len(d.rest) > 0 }

// Err returns ErrCorrupt if any record so far was cut short.
func (d *Decoder) Err() error {
	if d.corrupt {
		return ErrCorrupt
	}
	return nil
}

func (d *Decoder) number() uint64 {
	if len(d.rest) > 0 && d.rest[0] < 0x80 {
		n := d.rest[0]
		d.rest = d.rest[1:]
		return uint64(n)
	}
	n, size := binary.Uvarint(d.rest)
	if size <= 0 {
		d.rest, d.corrupt = nil, true
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

// count reads the length of something whose items take at least a byte each.
func (d *Decoder) count() int {
	n := d.number()
	if n > uint64(len(d.rest)) {
		d.rest, d.corrupt = nil, true
		return 0
	}
	return int(n)
}

func (d *Decoder) value() []byte {
	n := d.number()
	if n == 0 {
		return nil
	}
	if n--; n > uint64(len(d.rest)) {
		d.rest, d.corrupt = nil, true
		return nil
	}
	value := d.rest[:n:n]
	d.rest = d.rest[n:]
	return value
}

func (d *Decoder) values() [][]byte {
	count := d.count()
	if count == 0 {
		return nil
	}
	if len(d.slab)+count > cap(d.slab) { // Earlier values keep the old slab, so nothing is copied.
		d.slab = make([][]byte, 0, max(2*cap(d.slab), count))
	}
	start := len(d.slab)
	d.slab = d.slab[:start+count]
	values := d.slab[start : start+count : start+count]
	for i := range values {
		values[i] = d.value()
	}
	return values
}

func (d *Decoder) causes() (causes []*cause.Cause) {
	for range d.count() {
		c := &cause.Cause{Code: cause.Code(d.value()), Column: string(d.value()), Value: string(d.value())}
		for i := range d.count() {
			if i == 0 {
				c.Params = map[string]string{}
			}
			name := string(d.value())
			c.Params[name] = string(d.value())
		}
		causes = append(causes, c)
	}
	return causes
}
