package redistext

import (
	"slices"
	"testing"
)

func TestSplit(t *testing.T) {
	for line, want := range map[string][]string{
		"":                      nil,
		" \t\r\n":               nil,
		"save  3600\t1\r\n":     {"save", "3600", "1"},
		`save ""`:               {"save", ""},
		`a "b c" 'd e'`:         {"a", "b c", "d e"},
		`"\x41\n\"\\\q\xZZ"`:    {"A\n\"\\qxZZ"},
		`'it\'s \n'`:            {`it's \n`},
		`in"side a word" #kept`: {"inside a word", "#kept"},
	} {
		if got, err := Split(line); err != nil || !slices.Equal(got, want) {
			t.Errorf("Split(%q) = %q, %v; want %q", line, got, err, want)
		}
	}
	for _, line := range []string{`"open`, `'open`, `"a"b`, `'a''b'`, `"ends\"`, `it's`} {
		if got, err := Split(line); err == nil {
			t.Errorf("Split(%q) = %q; want an error", line, got)
		}
	}
}

func FuzzJoinIsReadBack(f *testing.F) {
	f.Add("plain", "")
	f.Add("two words", "\x00\xff\"'\\é")
	f.Add(`"\x4`, `'\`)
	f.Fuzz(func(t *testing.T, a, b string) {
		if got, err := Split(Join(a, b)); err != nil || !slices.Equal(got, []string{a, b}) {
			t.Errorf("%s reads as %q, %v", Join(a, b), got, err)
		}
		if words, err := Split(a); err == nil {
			if again, _ := Split(Join(words...)); !slices.Equal(again, words) {
				t.Errorf("%q reads as %q, and then as %q", a, words, again)
			}
		}
	})
}

func TestSize(t *testing.T) {
	for word, want := range map[string]int64{"0": 0, "12b": 12, "1k": 1000, "1KB": 1024, "5m": 5e6, "1mb": 1 << 20, "2g": 2e9, "8Gb": 8 << 30} {
		if got, err := Size(word); err != nil || got != want {
			t.Errorf("Size(%q) = %d, %v; want %d", word, got, err, want)
		}
		if got, _ := Size(FormatSize(want)); got != want {
			t.Errorf("%d is written as %s", want, FormatSize(want))
		}
	}
	for _, word := range []string{"", "mb", "-1", "1.5mb", "1 mb", "1tb", "9223372036854775807kb"} {
		if got, err := Size(word); err == nil {
			t.Errorf("Size(%q) = %d; want an error", word, got)
		}
	}
}

func TestBool(t *testing.T) {
	for word, want := range map[string]bool{"yes": true, "YES": true, "No": false} {
		if got, err := Bool(word); err != nil || got != want {
			t.Errorf("Bool(%q) = %v, %v", word, got, err)
		}
	}
	if _, err := Bool("true"); err == nil {
		t.Error("Redis does not take true")
	}
}

func TestCanonical(t *testing.T) {
	for name, want := range map[string]string{
		"SlaveOf": "replicaof", "min-slaves-max-lag": "min-replicas-max-lag", "repl-ping-slave-period": "repl-ping-replica-period",
		"lua-time-limit": "busy-reply-threshold", "primaryauth": "masterauth", "hz": "hz",
	} {
		if got := Canonical(name); got != want {
			t.Errorf("Canonical(%q) = %q; want %q", name, got, want)
		}
	}
}
