package pgvalue

import (
	"encoding/binary"
	"time"
)

// CopyHeader starts the data of a binary COPY. Each row is then its number of fields, in two bytes, and the fields.
const CopyHeader = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"

// AppendField appends a value in binary form, as a field of a row or an element of an array.
func AppendField[Bytes string | []byte](dst []byte, value Bytes) []byte {
	return append(binary.BigEndian.AppendUint32(dst, uint32(len(value))), value...)
}

// AppendNull is AppendField for NULL.
func AppendNull(dst []byte) []byte { return append(dst, 0xff, 0xff, 0xff, 0xff) }

// AppendTime is AppendField for a timestamptz.
func AppendTime(dst []byte, at time.Time) []byte {
	return binary.BigEndian.AppendUint64(append(dst, 0, 0, 0, 8), uint64(at.UnixMicro()-epochUnix*microsPerSecond))
}
