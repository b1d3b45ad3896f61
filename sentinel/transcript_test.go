package sentinel_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sentsim/sentsim/sentinel"
)

// A transcript is a script for one sentinel among fake servers, with what came of each line:
//
//	# a comment, which states the rule
//	> a verb and its arguments (script_test.go)
//	  the seconds since the start, and what the sentinel did
//
// UPDATE=1 writes the indented lines anew, so that a change of behaviour reads as a diff.
func TestTranscripts(t *testing.T) {
	for _, path := range transcripts(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			want := read(t, path)
			got := play(t, want, false).out.String()
			if os.Getenv("UPDATE") != "" {
				if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
					t.Fatal(err)
				}
				return
			}
			compareLines(t, path, got, want)
		})
	}
}

func TestSkippingRecordsThatAreNotDueChangesNothing(t *testing.T) {
	for _, path := range transcripts(t) {
		script := read(t, path)
		compareLines(t, path, play(t, script, false).everything.String(), play(t, script, true).everything.String())
	}
}

func TestTranscriptsShowEveryEvent(t *testing.T) {
	var words []string
	for _, path := range transcripts(t) {
		words = append(words, strings.Fields(play(t, read(t, path), false).everything.String())...)
	}
	for _, kind := range append([]sentinel.EventKind{sentinel.RoleChange, sentinel.RoleMismatch}, sentinel.EventKinds...) {
		if !slices.Contains(words, string(kind)) {
			t.Errorf("no transcript has %s", kind)
		}
	}
}

func transcripts(t *testing.T) []string {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no transcripts: %v", err)
	}
	return paths
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func play(t rapid.TB, transcript string, thorough bool) *stage {
	s := &stage{t: t, thorough: thorough}
	for line := range strings.Lines(transcript) {
		if !strings.HasPrefix(line, " ") {
			s.out.WriteString(line)
		}
		if script, ok := strings.CutPrefix(line, "> "); ok {
			s.perform(strings.Fields(script))
		}
	}
	return s
}

func compareLines(t rapid.TB, path, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got+"(end)", "\n"), strings.Split(want+"(end)", "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("%s, line %d:\n got %s\nwant %s", path, i+1, gotLines[i], wantLines[i])
		}
	}
}
