package extsort

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"slices"
)

// A record is its key's length, its value's length, its key and its value.
const headerSize = 8

func split(record []byte) (key, value []byte) {
	end := headerSize + binary.LittleEndian.Uint32(record)
	return record[headerSize:end], record[end:]
}

// source gives sorted records, each valid until the next, and then io.EOF.
type source interface {
	next() ([]byte, error)
}

// run is records in memory.
type run struct {
	data             []byte
	entries, scratch []entry
	read             int
}

// entry carries eight bytes of its key, so that most comparisons never touch the record.
type entry struct {
	digits     uint64
	start, end uint32
}

const entrySize = 16

func (r *run) add(key, value []byte) {
	start := len(r.data)
	r.data = binary.LittleEndian.AppendUint32(r.data, uint32(len(key)))
	r.data = binary.LittleEndian.AppendUint32(r.data, uint32(len(value)))
	r.data = append(append(r.data, key...), value...)
	r.entries = append(r.entries, entry{start: uint32(start), end: uint32(len(r.data))})
}

// reserve makes room for a whole run at once. To get there by appending would allocate it five times over.
func (r *run) reserve(size int) { r.data = slices.Grow(r.data, size-len(r.data)) }

func (r *run) size() int { return len(r.data) + 2*entrySize*len(r.entries) }

func (r *run) reset() { r.data, r.entries = r.data[:0], r.entries[:0] }

func (r *run) key(e entry) []byte {
	key, _ := split(r.data[e.start:e.end])
	return key
}

// sort orders the entries by the eight bytes that follow what all keys share, with a radix sort,
// and then compares whole keys only where those bytes tie.
func (r *run) sort() {
	if len(r.entries) == 0 {
		return
	}
	shared := r.key(r.entries[0])
	for _, e := range r.entries {
		for key := r.key(e); !bytes.HasPrefix(key, shared); {
			shared = shared[:len(shared)-1]
		}
	}
	for i, e := range r.entries {
		var digits [8]byte
		copy(digits[:], r.key(e)[len(shared):])
		r.entries[i].digits = binary.BigEndian.Uint64(digits[:])
	}
	r.scratch = slices.Grow(r.scratch[:0], len(r.entries))[:len(r.entries)]
	for shift := 0; shift < 64; shift += 8 {
		distribute(r.scratch, r.entries, shift)
		r.entries, r.scratch = r.scratch, r.entries
	}
	for rest := r.entries; len(rest) > 0; {
		tied := 1
		for tied < len(rest) && rest[tied].digits == rest[0].digits {
			tied++
		}
		if tied > 1 {
			slices.SortFunc(rest[:tied], func(a, b entry) int {
				return cmp.Or(bytes.Compare(r.key(a), r.key(b)), cmp.Compare(a.start, b.start))
			})
		}
		rest = rest[tied:]
	}
}

// distribute is one stable pass of the radix sort.
func distribute(to, from []entry, shift int) {
	var starts [256]int
	for _, e := range from {
		starts[byte(e.digits>>shift)]++
	}
	total := 0
	for digit, count := range starts {
		starts[digit], total = total, total+count
	}
	for _, e := range from {
		digit := byte(e.digits >> shift)
		to[starts[digit]] = e
		starts[digit]++
	}
}

func (r *run) next() ([]byte, error) {
	if r.read == len(r.entries) {
		return nil, io.EOF
	}
	e := r.entries[r.read]
	r.read++
	return r.data[e.start:e.end], nil
}

// spilledRun is records on disk.
type spilledRun struct {
	in *bufio.Reader
	// record holds one that is longer than the reader's buffer.
	record []byte
}

func (r *spilledRun) next() ([]byte, error) {
	header, err := r.in.Peek(headerSize)
	if err != nil {
		return nil, err
	}
	size := headerSize + int(binary.LittleEndian.Uint32(header)) + int(binary.LittleEndian.Uint32(header[4:]))
	if record, err := r.in.Peek(size); err == nil {
		_, err = r.in.Discard(size)
		return record, err
	}
	r.record = slices.Grow(r.record[:0], size)[:size]
	_, err = io.ReadFull(r.in, r.record)
	return r.record, err
}
