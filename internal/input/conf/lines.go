package conf

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/redistext"

	"github.com/sentsim/sentsim/internal/text"
)

// The limits of an import.
const (
	MaxFiles    = 20_000    // those included count each time
	MaxFileSize = 8 << 20   // bytes
	MaxLines    = 1_000_000 // directives in all files together
	MaxIncludes = 16        // deep
)

// position is a line of a file, or with no line, the file.
type position struct {
	file string
	line int
}

func (p position) String() string {
	if p.line == 0 {
		return p.file
	}
	return fmt.Sprintf("%s:%d", p.file, p.line)
}

// line is one directive, cut into words.
type line struct {
	position
	words []string
}

// source is a file with the lines of those that it includes put in their place.
type source struct {
	path     string
	lines    []line
	included []string // by identity
	isACL    bool
	known    *Server // if it is no file
	dir      string  // the last dir directive, which Redis obeys before it reads on
}

// readText reads a file as UTF-8, or as its byte order mark says. Bytes that are neither stay as they are.
func (r *reader) readText(path string) (string, error) {
	file, err := r.Disk.Open(path)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(text.Decode(file), MaxFileSize+1))
	switch {
	case err != nil:
		return "", err
	case len(data) > MaxFileSize:
		return "", fmt.Errorf("is over %s, which no config file is", redistext.FormatSize(MaxFileSize))
	case slices.Contains(data, 0):
		return "", errors.New("is not a text file, or is UTF-16 without a byte order mark; save it as UTF-8")
	}
	return string(data), nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// load adds a file's lines to a source. The trail is the files that are being read, this one last.
func (r *reader) load(into *source, trail []string) {
	path := trail[len(trail)-1]
	if r.files++; r.files > MaxFiles {
		r.giveUp(position{file: path}, "over %d files in one import", MaxFiles)
		return
	}
	content, given := r.Texts[path]
	var err error
	if !given {
		content, err = r.readText(path)
	}
	if err != nil {
		r.fail(position{file: path}, "%v", err)
		return
	}
	r.addLines(into, Lines(path, content), trail)
}

func (r *reader) addLines(into *source, lines []Line, trail []string) {
	templated := false
	for _, l := range lines {
		at, text := position{l.File, l.Number}, strings.TrimSpace(l.Text)
		if text == "" || text[0] == '#' || r.stopped {
			continue
		}
		if templateLine.MatchString(text) {
			if !templated {
				r.refuse(at, "it is a line of a template; render the template, and import what comes out")
			}
			templated, r.unfilled[at.file] = true, true
			continue
		}
		if l, ok := r.split(at, text); ok {
			r.take(into, l, trail)
		}
	}
}

func (r *reader) split(at position, text string) (line, bool) {
	if r.lines++; r.lines > MaxLines {
		r.giveUp(at, "over %d directives in one import", MaxLines)
	}
	words, err := r.words(text)
	if err != nil {
		r.refuse(at, "%v", err)
	}
	return line{at, words}, len(words) > 0
}

func (r *reader) take(into *source, l line, trail []string) {
	name := strings.ToLower(l.words[0])
	if name == "dir" && len(l.words) == 2 {
		into.dir = l.words[1]
	}
	if name != "include" || into.isACL {
		into.lines = append(into.lines, l)
		return
	}
	if !r.hasArguments(l, 1, 1) || !r.filled(l.position, l.words[1]) {
		return
	}
	if len(trail) > MaxIncludes {
		r.giveUp(l.position, "includes are nested over %d deep", MaxIncludes)
		return
	}
	if into.known != nil {
		if !r.loadKnown(into, append(slices.Clip(trail), l.words[1])) {
			r.unknown("mount that file, or remove the line", "%v includes %s, which was not given and is left out", l.position, r.literal(l.words[1]))
		}
		return
	}
	for _, path := range r.findIncluded(l, into.dir, trail) {
		into.included = append(into.included, r.Disk.Identity(path))
		r.load(into, append(slices.Clip(trail), path))
	}
}

// loadKnown is load for a known server's file. It reports whether there is one.
func (r *reader) loadKnown(into *source, trail []string) bool {
	if into.known.Open == nil {
		return false
	}
	if r.files++; r.files > MaxFiles {
		r.giveUp(position{file: trail[0]}, "over %d files in one import", MaxFiles)
	}
	lines, found := into.known.Open(trail[len(trail)-1])
	r.addLines(into, lines, trail)
	return found
}

// findIncluded gives the files that an include line stands for. Redis reads a relative path from its
// working directory, which no file states, so the likely ones are tried in turn.
func (r *reader) findIncluded(l line, dir string, trail []string) []string {
	pattern, cycle := l.words[1], ""
	isPattern := strings.ContainsAny(pattern, "*?[")
	for _, candidate := range r.includeCandidates(pattern, dir, trail[0]) {
		matches := []string{candidate}
		if isPattern {
			matches = r.Disk.Glob(candidate) // a bad pattern matches nothing, as in Redis
		}
		matches = slices.DeleteFunc(matches, func(path string) bool { return !r.Disk.IsFile(path) })
		if open := slices.IndexFunc(matches, func(path string) bool { return r.isAmong(path, trail) }); open >= 0 {
			cycle = strings.Join(append(slices.Clip(trail), matches[open]), " includes ")
		} else if len(matches) > 0 {
			if candidate != pattern && r.Workdir == "" {
				r.assume("include %s is %s (--workdir gives the server's working directory)", pattern, candidate)
			}
			return matches
		}
	}
	switch {
	case cycle != "":
		r.fail(l.position, "include cycle: %s", cycle)
	case isPattern:
		r.unknown("copy those files too, or remove the line", "include %s matches no file here, and is taken to match none on the server", pattern)
	default:
		r.fail(l.position, "cannot find the included file %s; copy it next to this one, or give the server's working directory with --workdir", pattern)
	}
	return nil
}

func (r *reader) includeCandidates(path, dir, top string) []string {
	beside := filepath.Dir(top)
	if filepath.IsAbs(path) || strings.HasPrefix(path, "/") {
		// Files that were copied off a server keep its paths.
		folder, name := filepath.Split(path)
		candidates := []string{path, filepath.Join(beside, filepath.Base(folder), name)}
		if !strings.ContainsAny(name, "*?[") {
			candidates = append(candidates, filepath.Join(beside, name))
		}
		return candidates
	}
	if r.Workdir != "" {
		return []string{filepath.Join(r.Workdir, dir, path), filepath.Join(r.Workdir, path)}
	}
	candidates := []string{path, filepath.Join(beside, path), filepath.Join(beside, "..", path)}
	if filepath.IsAbs(dir) {
		candidates = slices.Insert(candidates, 0, filepath.Join(dir, path))
	}
	return candidates
}

func (r *reader) isAmong(path string, paths []string) bool {
	id := r.Disk.Identity(path)
	return slices.ContainsFunc(paths, func(other string) bool { return r.Disk.Identity(other) == id })
}

// listFiles puts the *.conf files below each directory in its place. It passes over hidden ones, such
// as the copies that Kubernetes keeps in a mounted ConfigMap.
func (r *reader) listFiles(paths []string) (files []string, found map[string]bool) {
	found = map[string]bool{}
	for _, root := range paths {
		if info, err := r.Disk.Stat(root); err != nil || !info.IsDir() {
			files = append(files, root)
			continue
		}
		before := len(files)
		err := r.Disk.Walk(root, func(name string, entry fs.DirEntry, err error) error {
			path := filepath.Join(root, filepath.FromSlash(name))
			switch hidden := name != "." && err == nil && strings.HasPrefix(entry.Name(), "."); {
			case err != nil:
				return err
			case hidden && entry.IsDir():
				return fs.SkipDir
			case !hidden && slices.Contains([]string{".conf", ".acl"}, strings.ToLower(filepath.Ext(name))) && r.Disk.IsFile(path):
				files, found[path] = append(files, path), true
			}
			return nil
		})
		if err != nil {
			r.fail(position{file: root}, "%v", err)
		} else if len(files) == before {
			r.fail(position{file: root}, "holds no *.conf file; name the files if they are called otherwise")
		}
	}
	return files, found
}
