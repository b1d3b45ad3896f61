// Package logs reads the logs of sentinels and data nodes, as people have them, and makes a History of
// an incident in them. It keeps only the fields that it has parsed, never a line's text, so no password
// passes through it. Addresses are data: nothing here dials or resolves one.
//
// A line becomes a note in the stream of its file, label and pid. Streams are split at restarts and joined
// into one log for each node. The logs are searched for incidents. For one incident, the nodes get
// names, and their clocks are set against each other.
package logs

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/sentsim/sentsim/internal/input/disk"
	"github.com/sentsim/sentsim/internal/text"
)

// The limits. Past them, the way out is a range of time, or fewer files.
const (
	longestLine  = 256 << 10 // a longer one is skipped
	mostPacked   = 100 << 20 // bytes of notes: about 20 million lines that tell something
	mostMessages = 100_000   // different ones, less their epochs
	mostStreams  = 100_000
	mostLogs     = 1000   // nodes
	mostLines    = 20_000 // in one incident; it is cut there
)

// Options say where to read, and what.
type Options struct {
	Disk     disk.Disk       // where the files are
	Stdin    io.Reader       // for the path -
	From, To time.Time       // the range of time, by the logs' own clock. Zero is open. See ParseTime
	Group    string          // if set, the only master name of interest
	Progress func(bytes int) // may be nil
	Stopped  func() error    // if set, reading ends when it gives an error
}

// Logs is all that was read.
type Logs struct {
	Files     []File
	Configs   []string   // the config files among the paths, which were not read
	Incidents []Incident // worst first
	Warnings  []string   // what the reader should know, and can do, about the logs
	NoYear    bool       // no line has a year
	Untimed   bool       // no line has a time

	messages []message
	logs     []*log
	groups   []string
	from, to millis
}

// File counts the lines of one file.
type File struct {
	Name        string `json:"name"`
	Used        int    `json:"used"`
	Routine     int    `json:"routine"` // a server's, with nothing on roles, links or failovers
	Other       int    `json:"other"`   // other programs', and blank ones
	NewestFirst bool   `json:"newest_first,omitempty"`
}

// Read reads files, the files below directories, and standard input for the path -.
func Read(paths []string, options Options) (*Logs, error) {
	r := newReader(options)
	for _, path := range paths {
		if err := r.readPath(path); err != nil {
			return nil, err
		}
	}
	if err := r.join(); err != nil {
		return nil, err
	}
	if len(r.logs) == 0 {
		return nil, r.nothingFound()
	}
	r.findShifts()
	return r.Logs, r.findIncidents(options)
}

func (r *reader) nothingFound() error {
	var names []string
	var lines, routine int
	for _, f := range r.Files {
		names, lines, routine = append(names, f.Name), lines+f.Other+f.Routine, routine+f.Routine
	}
	switch {
	case len(names) == 0:
		return errors.New("found no log file: give the logs of the sentinels, and of the data nodes if you have them")
	case r.Warnings != nil:
		return errors.New(r.Warnings[0])
	case routine > 0:
		return fmt.Errorf("%s: %s of a server, but none on roles, links or failovers: give a sentinel's log, or a longer time", text.List(names, 3), text.Count(routine, "line"))
	}
	return fmt.Errorf("%s: no line of Redis, Valkey or Sentinel in %s. One looks like: 1:X 04 Jan 2027 03:12:45.678 # +sdown master mymaster 10.0.0.1 6379",
		text.List(names, 3), text.Count(lines, "line"))
}

// Files in a directory that hold no log, and may be large.
var otherFiles = []string{".rdb", ".aof", ".manifest", ".html", ".history"}

func (r *reader) readPath(path string) error {
	if path == "-" {
		return r.readFile("stdin", r.Stdin)
	}
	if info, err := r.Disk.Stat(path); err != nil {
		return fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	} else if !info.IsDir() {
		return r.open(path, info)
	}
	return r.Disk.Walk(path, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		} else if entry.IsDir() && entry.Name() == ".git" {
			return filepath.SkipDir
		}
		name = filepath.Join(path, filepath.FromSlash(name))
		info, err := r.Disk.Stat(name) // /var/log/containers holds links
		if err == nil && info.Mode().IsRegular() && !slices.Contains(otherFiles, strings.ToLower(filepath.Ext(name))) {
			return r.open(name, info)
		}
		return nil
	})
}

func (r *reader) open(path string, info fs.FileInfo) error {
	if slices.ContainsFunc(r.opened, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
		return nil
	}
	r.opened = append(r.opened, info)
	if kind := strings.ToLower(filepath.Ext(path)); kind == ".conf" || kind == ".acl" {
		r.Configs = append(r.Configs, path)
		return nil
	}
	file, err := r.Disk.Open(path)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	defer func() { _ = file.Close() }()
	return r.readFile(path, file)
}

func (r *reader) readFile(name string, from io.Reader) error {
	content := bufio.NewReader(from)
	if start, _ := content.Peek(2); string(start) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(content)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		content = bufio.NewReader(unzipped)
	}
	if start, _ := content.Peek(tarMarkAt + len(tarMark)); isArchive(string(start)) {
		r.warn("%s is an archive, and was not read: unpack it first.", name)
		r.Files = append(r.Files, File{Name: name})
		return nil
	}
	r.beginFile(name)
	err := r.readLines(text.Decode(content))
	r.endFile()
	if errors.Is(err, io.ErrUnexpectedEOF) {
		r.warn("%s is cut short, and was read as far as it goes.", name)
	} else if err != nil {
		return fmt.Errorf("%s:%d: %w", name, r.line, err)
	}
	return nil
}

const tarMark, tarMarkAt = "ustar", 257

func isArchive(start string) bool {
	marks := []string{"PK\x03\x04", "\xfd7zXZ", "\x28\xb5\x2f\xfd", "BZh9", "7z\xbc\xaf"}
	return len(start) == tarMarkAt+len(tarMark) && strings.HasSuffix(start, tarMark) ||
		slices.ContainsFunc(marks, func(mark string) bool { return strings.HasPrefix(start, mark) })
}

// readLines passes on lines that lie in the chunk, and cost no allocation. What is kept of one must be cloned.
func (r *reader) readLines(from io.Reader) error {
	held, tooLong := 0, false
	for {
		n, err := from.Read(r.chunk[held:])
		if held += n; r.Progress != nil {
			r.Progress(n)
		}
		if r.Stopped != nil && r.Stopped() != nil {
			return r.Stopped()
		}
		end := bytes.LastIndexByte(r.chunk[held-n:held], '\n') + 1
		if err != nil {
			end = held
		} else if end > 0 {
			end += held - n
		} else if held == len(r.chunk) {
			held, tooLong = 0, true
		}
		chunk := unsafe.String(&r.chunk[0], end)
		coloured := hasColours(chunk)
		for line := range strings.Lines(chunk) {
			if tooLong {
				line, tooLong = "", false
			} else if coloured {
				line = withoutColours(line)
			}
			r.readLine(line)
		}
		held = copy(r.chunk, r.chunk[end:held])
		if r.packed > mostPacked || len(r.messages) > mostMessages || len(r.streams) > mostStreams {
			return errors.New("the logs hold too many events to keep: give fewer files, or the days that matter with --from and --until")
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (l *Logs) warn(format string, values ...any) {
	if warning := fmt.Sprintf(format, values...); !slices.Contains(l.Warnings, warning) {
		l.Warnings = append(l.Warnings, warning)
	}
}
