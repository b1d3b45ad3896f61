// Package resp reads a client's commands as their bytes arrive, and writes replies in RESP2 and RESP3.
package resp

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"github.com/sentsim/sentsim/redistext"
)

// The limits of a command.
const (
	MaxLine    = 64 << 10 // of an inline command, as in Redis
	MaxWords   = 1 << 20
	MaxWord    = 64 << 20
	MaxCommand = 128 << 20
)

// Reader takes a stream in pieces of any size. Unlike redcon's reader, it refuses a length as soon as it
// is announced and never reads a word twice, so neither a huge nor a slow command costs more than its bytes.
type Reader struct {
	buffer  []byte
	words   []string
	missing int // words
	size    int
}

// Feed adds bytes, which it copies.
func (r *Reader) Feed(b []byte) { r.buffer = append(r.buffer, b...) }

// Next gives the next whole command, or nil. After an error, which is in Redis's words, the stream is useless.
func (r *Reader) Next() ([]string, error) {
	for len(r.buffer) > 0 {
		end := bytes.IndexByte(r.buffer[:min(len(r.buffer), MaxLine)], '\n')
		if end < 0 && len(r.buffer) >= MaxLine {
			return nil, errors.New("too big inline request")
		}
		if end < 0 {
			return nil, nil
		}
		taken, err := r.take(bytes.TrimSuffix(r.buffer[:end], []byte("\r")), end+1)
		if err != nil || taken == 0 {
			return nil, err
		}
		if r.buffer = r.buffer[taken:]; len(r.buffer) == 0 {
			r.buffer = nil
		}
		if words := r.words; r.missing == 0 && len(words) > 0 {
			r.words, r.size = nil, 0
			return words, nil
		}
	}
	return nil, nil
}

// take reads what begins with a line, which ends before next. It takes nothing if there is more to come.
func (r *Reader) take(line []byte, next int) (taken int, err error) {
	switch mark := r.buffer[0]; {
	case r.missing > 0 && mark != '$':
		return 0, fmt.Errorf("expected '$', got '%s'", r.buffer[:1])
	case r.missing > 0:
		length, err := strconv.Atoi(string(line[1:]))
		if err != nil || length < 0 || length > MaxWord || r.size+length > MaxCommand {
			return 0, errors.New("invalid bulk length")
		}
		if len(r.buffer) < next+length+2 {
			return 0, nil
		}
		r.words, r.missing, r.size = append(r.words, string(r.buffer[next:next+length])), r.missing-1, r.size+length
		return next + length + 2, nil
	case mark == '*':
		count, err := strconv.Atoi(string(line[1:]))
		if err != nil || count > MaxWords {
			return 0, errors.New("invalid multibulk length")
		}
		r.missing = max(count, 0)
		r.words = make([]string, 0, min(r.missing, 64))
	default:
		if r.words, err = redistext.Split(string(line)); err != nil {
			return 0, errors.New("unbalanced quotes in request")
		}
	}
	return next, nil
}
