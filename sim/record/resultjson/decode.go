package resultjson

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/record"
)

// maxLine is the longest line that Read takes.
const maxLine = 256 << 20

// Line is a result as it was read.
type Line struct {
	*record.Result
	Origin
	Format int // 1 for a recording that does not say
}

// Read hands each result of a file with one on each line to use. It may be gzipped. The name
// is for error messages.
func Read(name string, from io.Reader, use func(Line) error) error {
	from, err := decompressed(from)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	lines := bufio.NewScanner(text.Decode(from))
	lines.Buffer(nil, maxLine)
	number := 1
	for ; lines.Scan(); number++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		line, err := parse(lines.Bytes())
		if err == nil {
			err = use(line)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", name, number, err)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("%s:%d: the line is longer than %d MB", name, number, maxLine>>20)
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func decompressed(from io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(from)
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" { // an error comes again with the next read
		return gzip.NewReader(buffered)
	}
	return buffered, nil
}

// ReadFile reads all results of a file with one on each line.
func ReadFile(path string) ([]*record.Result, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	var results []*record.Result
	err = Read(path, file, func(line Line) error {
		results = append(results, line.Result)
		return nil
	})
	return results, err
}

func parse(line []byte) (Line, error) {
	const notSeen = -1
	var in object
	stored := reflect.New(objectCodec.stored).Elem()
	stored.FieldByName("Failovers").SetInt(notSeen)
	err := json.Unmarshal(line, stored.Addr().Interface())
	switch objectCodec.load(stored, reflect.ValueOf(&in).Elem()); {
	case in.Format > Version:
		return Line{}, fmt.Errorf("the result is in format %d, and this sentsim reads up to %d: use a newer one", in.Format, Version)
	case err != nil:
		return Line{}, fmt.Errorf("not a whole result (%w): each line must be one, as from sweep --format jsonl", plain(err))
	case in.Failovers < 0:
		return Line{}, errors.New(`not the result of a run: it has no count of "failovers"`)
	}
	r := &in.Result
	if r.Scenario, r.Steps, r.Events, r.Failures = in.Name, in.Steps, in.Events, in.Failures; in.Seed != nil {
		r.Seed = *in.Seed
	}
	return Line{Result: r, Origin: in.Origin, Format: max(in.Format, 1)}, nil
}

// plain keeps Go's types out of an error.
func plain(err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be this %s", cmp.Or(wrong.Field, "a line"), wrong.Value)
	}
	return err
}
