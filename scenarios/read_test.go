package scenarios_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sentsim/sentsim/scenarios"
)

const everything = "testdata/everything.yaml"

func load(t testing.TB, fileOrBuiltin string) *scenarios.Scenario {
	t.Helper()
	s, err := scenarios.Load(fileOrBuiltin)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func parse(t testing.TB, text string) *scenarios.Scenario {
	t.Helper()
	s, err := scenarios.Parse("f.yaml", []byte(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return s
}

func resolve(t testing.TB, s *scenarios.Scenario) *scenarios.Plan {
	t.Helper()
	plan, err := s.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// problem is what is wrong with a file, at either stage.
func problem(text string) error {
	s, err := scenarios.Parse("f.yaml", []byte(text))
	if err == nil {
		_, err = s.Resolve()
	}
	return err
}

func difference[T any](want, got T) string {
	return cmp.Diff(want, got, cmpopts.IgnoreUnexported(scenarios.Scenario{}), cmpopts.EquateEmpty())
}

func TestBadFiles(t *testing.T) {
	for text, want := range map[string]string{
		"":                                 "f.yaml:1: the file is empty",
		"# only a comment\n":               "f.yaml:1: the file is empty",
		"name: x\n":                        `f.yaml:1: "duration" is missing`,
		"- duration: 1s\n":                 "f.yaml:1: must be a mapping",
		"duration: 60\n":                   "f.yaml:1: duration: 60 needs a unit, such as 60s or 60ms",
		"duration: soon\n":                 "f.yaml:1: duration: must be a length of time",
		"duration: 31d\n":                  "f.yaml:1: duration: must be from 1ms to 30d, not 31d",
		"duration: 1s\n---\nduration: 2s":  "f.yaml:2: a second YAML document",
		"duration: 1s\nDuration: 2s":       "f.yaml:2: duration: duplicate key; it is already set on line 1",
		"```yaml\nduration: 1s\n```":       "f.yaml:1: this line is a Markdown fence",
		"name:\u00a0x\nduration: 1s":       "f.yaml:1: this line has a non-breaking space",
		"duration: 1s\nredis:\n\thz: 10\n": "f.yaml:3: this line is indented with a tab",
	} {
		if err := problem(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q\n got: %v\nwant: %s", text, err, want)
		}
	}
}

// Each case of testdata/bad.txt is a part of a file and, after "=> ", the error that it gives.
func TestBadParts(t *testing.T) {
	const file, header = "testdata/bad.txt", "duration: 60s\n"
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var updated []string
	for block := range strings.SplitSeq(strings.TrimSpace(strings.ReplaceAll(string(data), "\r", "")), "\n\n") {
		text, want, _ := strings.Cut(block, "\n=> ")
		err := problem(header + text)
		if fault, ok := errors.AsType[*scenarios.Error](err); !ok || fault.File == "" || fault.Line < 2 {
			t.Fatalf("%s\ngives no error with a file and a line: %v", text, err)
		}
		if strings.Contains(strings.ToLower(err.Error()), "hunter") {
			t.Errorf("%s\nshows the password: %v", text, err)
		}
		if updated = append(updated, text+"\n=> "+err.Error()); err.Error() != want && os.Getenv("UPDATE") == "" {
			t.Errorf("%s\n got: %v\nwant: %s", text, err, want)
		}
	}
	if os.Getenv("UPDATE") != "" {
		if err := os.WriteFile(file, []byte(strings.Join(updated, "\n\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestOtherSpellingsReadTheSame(t *testing.T) {
	clean := `duration: 90s
cluster: {replicas: 2}
sentinel: {down-after-milliseconds: 5000}
redis: {min-replicas-to-write: 1, appendonly: yes, repl-backlog-size: 1mb, save: 60 1 10 5, rename-command: CONFIG "" PING P}
nodes: {r1: {replica-priority: 10}, r2: {replica-priority: 10}}
network: {loss: 0.07}
steps: [{at: 5s, crash: m1}]
`
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	want := resolve(t, parse(t, clean))
	for name, text := range map[string]string{
		"CRLF and BOM":   "\uFEFF" + replace("\n", "\r\n"),
		"UTF-16":         "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
		"markers":        "---\n" + clean + "---\n",
		"letter case":    replace("duration", "Duration", "down-after", "DOWN-AFTER", "yes", "Yes", "1mb", "1MB", "crash", "Crash"),
		"old spellings":  replace("replica", "slave"),
		"underscores":    replace("min-replicas-to-write", "min_replicas_to_write"),
		"YAML's boolean": replace("yes", "true"),
		"quoted":         replace("5000", `"5000"`, "5s", `'5s'`, "1mb", `'"1mb"'`),
		"units":          replace("90s", "1m 30s", "5s", "5000 ms", "0.07", "7%", "1mb", "1048576"),
		"lists":          replace("m1", "[m1]", "60 1 10 5", "[60 1, 10 5]", `CONFIG "" PING P`, `{config: "", PING: P}`),
		"aliases":        replace("r1: {", "r1: &low {", "r2: {replica-priority: 10}", "r2: {<<: *low}"),
		"inert":          replace("redis: {", "redis: {dir: /data, tls-port: 0, maxmemory: 0, timeout: 0, lazyfree-lazy-expire: yes, "),
	} {
		got := resolve(t, parse(t, text))
		diff := cmp.Diff(want, got, cmp.AllowUnexported(scenarios.Plan{}), cmpopts.IgnoreUnexported(scenarios.Scenario{}), cmpopts.IgnoreTypes(scenarios.Settings{}))
		if diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestOwnKeysOverrideMergedOnes(t *testing.T) {
	s := parse(t, "duration: 1s\nnodes:\n  r1: &a {hz: 1, save: 1 1}\n  m1: &b {hz: 2, appendonly: yes, save: 2 2}\n  r2: {hz: 3, <<: [*a, *b]}")
	if diff := difference(scenarios.Settings{"hz": "3", "save": "1 1", "appendonly": "yes"}, s.Nodes["r2"]); diff != "" {
		t.Error(diff)
	}
}

func TestHugeFilesAreRefused(t *testing.T) {
	names := "[" + strings.Repeat("m1,", 2000) + "]"
	bomb := "duration: 1s\nsteps: [{at: 0, partition: [&a " + names + strings.Repeat(",*a", 2000) + "]}]"
	merges := "duration: 1s\nnodes:\n  n0: &n0 {hz: 1}\n"
	for i := range 15 {
		merges += fmt.Sprintf("  n%d: &n%[1]d {<<: [%s]}\n", i+1, strings.Repeat(fmt.Sprintf("*n%d,", i), 9))
	}
	for text, want := range map[string]string{
		bomb:   "more than 1000000 values",
		merges: "more than 1000000 values",
		strings.Repeat("#", scenarios.MaxFileSize+1):          "larger than the limit of 8 MiB",
		"duration: 1s\nredis: &a {<<: *a}":                    "nested more than 20 deep",
		"duration: 1s\nsteps: " + strings.Repeat("[", 20_000): "max depth",
	} {
		if err := problem(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q\n got: %.200v\nwant: %s", text, err, want)
		}
	}
}

func TestLoad(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.WriteFile("crash", []byte("duration: 7s"), 0o600), os.Mkdir("power-off", 0o700), os.Mkdir("dir", 0o700)); err != nil {
		t.Fatal(err)
	}
	if s := load(t, "crash"); s.Duration != 7*time.Second || s.Name != "crash" {
		t.Errorf("a file must come before the built-in of its name, and name the scenario: %+v", s)
	}
	if s := load(t, "power-off"); len(s.Steps) != 1 {
		t.Errorf("a directory must not hide a built-in: %+v", s)
	}
	for name, want := range map[string]string{
		"splitbrain":              `splitbrain: no such file or built-in scenario; did you mean "split-brain"?`,
		filepath.Join("a", "b.c"): "no such file or built-in scenario",
		"dir":                     "dir: ",
	} {
		if _, err := scenarios.Load(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
}

func TestDurations(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"0s": 0, "200us": 200 * time.Microsecond, "1.5s": 1500 * time.Millisecond, "-10s": -10 * time.Second,
		"120s": 2 * time.Minute, "15m": 15 * time.Minute, "36h": 36 * time.Hour, "30d": 720 * time.Hour,
	} {
		if got, err := scenarios.ParseDuration(text); err != nil || got != want || scenarios.FormatDuration(want) != text {
			t.Errorf("%s reads as %v, %v, and is written as %s", text, got, err, scenarios.FormatDuration(want))
		}
	}
	if got, _ := scenarios.ParseDuration("-1d12h"); got != -36*time.Hour {
		t.Errorf("-1d12h reads as %v", got)
	}
	for _, text := range []string{"", "5", "d", "1d-1h", "1d5", "nan", "infd", "1e9d", "5 sec", "1:30", "1 5s"} {
		if got, err := scenarios.ParseDuration(text); err == nil {
			t.Errorf("%q reads as %v", text, got)
		}
	}
}

// No file makes the reader panic, and what it accepts is written back as the same plan.
func FuzzParse(f *testing.F) {
	for _, builtin := range scenarios.Builtins() {
		f.Add(load(f, builtin.Name).Marshal(nil))
	}
	f.Add(load(f, everything).Marshal(nil))
	f.Add([]byte("duration: 1s\nnodes: {r1: &a {requirepass: 'a b'}, r2: {<<: *a}}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := scenarios.Parse("f.yaml", data)
		if err == nil {
			_, err = s.Resolve()
		}
		if err != nil {
			if _, ok := errors.AsType[*scenarios.Error](err); !ok || !strings.HasPrefix(err.Error(), "f.yaml") {
				t.Fatalf("the error does not name the file: %v", err)
			}
			return
		}
		written := s.Marshal(nil)
		again := parse(t, string(written))
		resolve(t, again)
		if !strings.Contains(string(written), "password-1") {
			if diff := difference(s, again); diff != "" {
				t.Fatalf("%s\n%s", written, diff)
			}
		}
	})
}
