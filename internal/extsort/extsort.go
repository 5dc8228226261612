// Package extsort sorts records by their keys in bounded memory, spilling sorted runs to disk.
package extsort

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
)

// DefaultRunBytes is small enough that sorting a run stays in the processor's cache.
const DefaultRunBytes = 8 << 20

// Sorter takes records and gives them back in the byte order of their keys. Equal keys keep
// their order. It holds two runs in memory: one fills while the other is sorted and written.
type Sorter struct {
	dir      string
	runBytes int

	filling, spare *run
	spilled        chan error
	file           *os.File
	runEnds        []int64
}

// New returns a sorter that spills into dir, or with "" into the system's temporary folder.
func New(dir string, runBytes int) *Sorter {
	return &Sorter{dir: dir, runBytes: runBytes, filling: new(run), spare: new(run)}
}

// Add copies a record.
func (s *Sorter) Add(key, value []byte) error {
	s.filling.add(key, value)
	if size := s.filling.size(); size < s.runBytes {
		if size > s.runBytes/32 {
			s.filling.reserve(s.runBytes)
		}
		return nil
	}
	if err := s.awaitSpill(); err != nil {
		return err
	}
	full := s.filling
	s.filling, s.spare = s.spare, full
	spilled := make(chan error, 1)
	s.spilled = spilled
	go func() { spilled <- s.spill(full) }()
	return nil
}

func (s *Sorter) awaitSpill() error {
	if s.spilled == nil {
		return nil
	}
	err := <-s.spilled
	s.spilled = nil
	if err != nil {
		return fmt.Errorf("spill to disk: %w", err)
	}
	return nil
}

func (s *Sorter) spill(r *run) (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp(s.dir, "sluice-sort-"); err != nil {
			return err
		}
		// Without a name, the file goes with the process, however that ends.
		if err := os.Remove(s.file.Name()); err != nil {
			return err
		}
	}
	r.sort()
	out := bufio.NewWriterSize(s.file, 256<<10)
	for _, e := range r.entries {
		if _, err := out.Write(r.data[e.start:e.end]); err != nil {
			return err
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	end, err := s.file.Seek(0, io.SeekCurrent)
	s.runEnds = append(s.runEnds, end)
	r.reset()
	return err
}

// Sorted ends the adding and returns the records in order.
func (s *Sorter) Sorted() (*Records, error) {
	s.filling.sort()
	if err := s.awaitSpill(); err != nil {
		return nil, err
	}
	s.spare = nil
	const allBuffers = 8 << 20
	buffer := min(max(allBuffers/max(len(s.runEnds), 1), 8<<10), 256<<10)
	var sources []source
	var start int64
	for _, end := range s.runEnds {
		sources = append(sources, &spilledRun{in: bufio.NewReaderSize(io.NewSectionReader(s.file, start, end-start), buffer)})
		start = end
	}
	return merge(append(sources, s.filling))
}

// Each calls visit with every record, in order. The bytes are valid during the call.
func (s *Sorter) Each(visit func(key, value []byte) error) error {
	records, err := s.Sorted()
	for err == nil {
		var key, value []byte
		if key, value, err = records.Next(); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = visit(key, value)
		}
	}
	return err
}

// Close frees the disk.
func (s *Sorter) Close() {
	_ = s.awaitSpill()
	if s.file != nil {
		_ = s.file.Close()
	}
	s.file, s.filling, s.spare = nil, nil, nil
}
