package scenarios

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/sentsim/sentsim/internal/text"
)

// Error says what is wrong with a scenario, and where.
type Error struct {
	File  string // empty if the fault is in no file
	Line  int    // 0 if unknown
	Path  string // such as steps.0.crash
	Cause string
}

func (e *Error) Error() string {
	place := e.File
	if e.Line > 0 {
		place = fmt.Sprintf("%s:%d", e.File, e.Line)
	}
	parts := slices.DeleteFunc([]string{place, e.Path, e.Cause}, func(part string) bool { return part == "" })
	return text.Safe(strings.Join(parts, ": "))
}

// within puts an error's path under another one. It passes nil on.
func within(path string, err error) error {
	if err == nil {
		return nil
	}
	located := Error{Cause: err.Error()}
	if inner, ok := errors.AsType[*Error](err); ok {
		located = *inner
	}
	located.Path = joinPath(path, located.Path)
	return &located
}

// withinItem is within for an item of a list.
func withinItem(path string, index int, err error) error {
	if err == nil {
		return nil
	}
	return within(joinPath(path, strconv.Itoa(index)), err)
}

func faultAt(path, format string, args ...any) error {
	return &Error{Path: path, Cause: fmt.Sprintf(format, args...)}
}

func joinPath(outer, inner string) string {
	if outer == "" || inner == "" {
		return outer + inner
	}
	return outer + "." + inner
}

// source remembers where each part of a scenario stood. Copies of a scenario share it, unchanged.
type source struct {
	file    string
	lines   map[string]int // by path
	changed []string       // paths that Set has replaced since
}

// isChanged reports whether Set has replaced what is at a path, or has made it.
func (s *source) isChanged(path string) bool {
	return slices.ContainsFunc(s.changed, func(changed string) bool {
		return strings.HasPrefix(path+".", changed+".") || s.lines[path] == 0 && strings.HasPrefix(changed, path+".")
	})
}

// Line gives the line of its file at which a path such as steps.2 stood, or 0.
func (s *Scenario) Line(path string) int {
	if s.source == nil || s.source.isChanged(path) {
		return 0
	}
	return s.source.lines[path]
}

// locate adds the file and line to an error that has a path.
func (s *source) locate(err error) error {
	fault, ok := errors.AsType[*Error](err)
	if s == nil || !ok || s.isChanged(fault.Path) {
		return err
	}
	fault.File = s.file
	for path := fault.Path; path != "" && fault.Line == 0; path = path[:max(0, strings.LastIndexByte(path, '.'))] {
		fault.Line = s.lines[path]
	}
	return fault
}

// unknown reports a name that is not among the known ones, with the likeliest fix.
func unknown(what, name string, known []string) error {
	const mostShown, longestShown = 12, 80
	name = name[:min(len(name), longestShown)]
	if guess := Closest(name, known); guess != "" {
		return fmt.Errorf("unknown %s %q; did you mean %q?", what, name, guess)
	}
	if len(known) == 0 || len(known) > mostShown {
		return fmt.Errorf("unknown %s %q", what, name)
	}
	return fmt.Errorf("unknown %s %q; choose from %s", what, name, strings.Join(known, ", "))
}

// Closest returns the known name that a mistyped or shortened one most likely stands for, or "".
func Closest(name string, known []string) string {
	name = strings.ToLower(name)
	best, bestCost := "", 0
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(name, lower)
		if distance == 2 && slices.Equal(slices.Sorted(slices.Values([]byte(name))), slices.Sorted(slices.Values([]byte(lower)))) {
			distance = 1 // two letters that are swapped are one slip
		}
		part := min(len(name), len(lower)) >= 4 && (strings.Contains(lower, name) || strings.HasPrefix(name, lower))
		if !part && distance > max(1, (len(name)+1)/3) {
			continue
		}
		cost := 2 * distance
		if name != "" && !strings.HasPrefix(lower, name[:1]) {
			cost++ // the first letter is seldom the wrong one
		}
		if best == "" || cost < bestCost || cost == bestCost && candidate < best {
			best, bestCost = candidate, cost
		}
	}
	return best
}
