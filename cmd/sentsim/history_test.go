package main

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/sentsim/sentsim/internal/lab/fidelity"
	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/reports/html"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/record/historyfile"
)

func orPanic[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// allViews renders a History in every way. A view that refuses it gives its error.
func allViews(h *record.History) map[string]string {
	views := map[string]string{}
	for name, write := range map[string]func(io.Writer, *record.History) error{
		"summary": reports.WriteSummary, "story": reports.WriteStory, "findings": reports.WriteFindings, "page": html.WriteRun,
		"log": func(w io.Writer, h *record.History) error { return reports.WriteLog(w, h, nil) },
	} {
		var out strings.Builder
		if err := write(&out, h); err != nil {
			out.WriteString("error: " + err.Error())
		}
		views[name] = out.String()
	}
	return views
}

func played(name string, sets ...string) *record.History {
	plan, _, err := (&scenarioFlags{sets: sets}).load(name)
	h := sim.New(orPanic(plan, err), plan.Seed, sim.Options{Playback: true}).History()
	h.Replay = "sentsim run " + name
	return h
}

func savedBytes(h *record.History) []byte {
	var file bytes.Buffer
	orPanic(0, historyfile.Write(&file, h))
	return file.Bytes()
}

func unzipped(file []byte) []byte {
	return orPanic(io.ReadAll(orPanic(gzip.NewReader(bytes.NewReader(file)))))
}

func checkSavedViews(t *testing.T, h *record.History) {
	t.Helper()
	opened, err := historyfile.Read("saved", bytes.NewReader(savedBytes(h)))
	if err != nil {
		t.Fatal(err)
	}
	want := allViews(h)
	for name, got := range allViews(opened) {
		if got != want[name] || strings.HasPrefix(got, "error: ") && (name != "log" || h.Server == "") {
			t.Errorf("the saved history's %s is\n%.2000s\nand the run's is\n%.2000s", name, got, want[name])
		}
	}
}

func TestASavedHistoryGivesEveryViewOfItsRun(t *testing.T) {
	for _, builtin := range scenarios.Builtins() {
		t.Run(builtin.Name, func(t *testing.T) {
			t.Parallel()
			checkSavedViews(t, played(builtin.Name))
		})
	}
}

func TestASavedHistoryHoldsNoSecret(t *testing.T) {
	h := played("crash", "sentinel.auth-pass=hunter2", "sentinel.requirepass=hunter5", "redis.requirepass=hunter2", "redis.masterauth=hunter2", `steps=[
		{at: 1s, command: SENTINEL SET mymaster auth-pass hunter3, node: s1}, {at: 2s, command: CONFIG SET masterauth hunter4, node: r1},
		{at: 3s, crash: m1}, {at: 20s, restart: m1, set: {masterauth: hunter6}}]`, "expect={}")
	if content := unzipped(savedBytes(h)); bytes.Contains(content, []byte("hunter")) || !bytes.Contains(content, []byte("auth-pass")) {
		t.Errorf("the file should name the setting and hide its value: %q", regexp.MustCompile(`.{60}hunter.`).Find(content))
	}
	checkSavedViews(t, h)
}

func TestASavedHistoryBlamesTheSameRenamedCommand(t *testing.T) {
	checkSavedViews(t, played("crash", "sentinel.rename-command=CONFIG HIDDEN", "redis.rename-command=CONFIG HIDDEN", "expect={}",
		"steps=[{at: 1s, restart: [r1, r2], set: {rename-command: SLAVEOF OTHER}}, {at: 15s, crash: m1}]"))
}

// The stored file is never renewed: what was saved must open whole for ever. If a field of a record
// type is renamed, give it a JSON tag with its old name.
func TestAStoredHistoryOpensWhole(t *testing.T) {
	stored := orPanic(os.ReadFile("testdata/format-1.history"))
	h, err := historyfile.Read("stored", bytes.NewReader(stored))
	if err != nil {
		t.Fatal(err)
	}
	fields := regexp.MustCompile(`"\w+":("[^"]*"|[\d-]+|true)?`)
	kept := map[string]bool{}
	for _, field := range fields.FindAll(unzipped(savedBytes(h)), -1) {
		kept[string(field)] = true
	}
	for _, field := range fields.FindAll(unzipped(stored), -1) {
		if !kept[string(field)] && !bytes.HasPrefix(field, []byte(`"scenario":`)) {
			t.Fatalf("%s is lost in reading", field)
		}
	}
	if views := allViews(h); !strings.Contains(views["summary"], "m1 to r") || !strings.Contains(views["log"], "+switch-master") || strings.HasPrefix(views["page"], "error") {
		t.Errorf("the stored history reads\n%s", views["summary"])
	}
}

func TestACutOrChangedHistoryIsRefused(t *testing.T) {
	file := savedBytes(played("crash"))
	for at := 100; at < len(file); at += len(file) / 17 {
		changed := bytes.Clone(file)
		changed[at] ^= 0x10
		for _, bad := range [][]byte{file[:at], changed} {
			if _, err := historyfile.Read("bad", bytes.NewReader(bad)); err == nil || !strings.HasPrefix(err.Error(), "bad: ") {
				t.Errorf("damage at byte %d gives the error %v", at, err)
			}
		}
	}
}

// FuzzHistory replaces values in a saved history. Whatever the reader lets through must be safe to show.
func FuzzHistory(f *testing.F) {
	var samples [][]byte
	for _, name := range []string{"split-brain", "vote-split", "two-boxes", "tilt-pause", "manual-failover"} {
		h := played(name)
		h.Traffic.Messages = h.Traffic.Messages[:3]
		samples = append(samples, unzipped(savedBytes(h)))
	}
	value := regexp.MustCompile(`":("[^"\\]*"|-?\d+|true|false|null|\[[^][{}]*\]|\{[^][{}]*\})`)
	var places [][][]int
	for _, sample := range samples {
		places = append(places, value.FindAllSubmatchIndex(sample, -1))
	}
	values := []string{`null`, `0`, `-1`, `9`, `9223372036854775807`, `""`, `"s1"`, `"r1"`, `"+promoted-slave"`, `"+try-failover"`, `"stopped"`, `[]`, `{}`, `[null]`, `true`}
	for i := range uint32(150) {
		f.Add(uint8(i), i*2654435761, uint8(i/5), uint8(i%3))
	}
	f.Fuzz(func(_ *testing.T, sample uint8, place uint32, replacement, everywhere uint8) {
		content, spots := samples[int(sample)%len(samples)], places[int(sample)%len(samples)]
		spot, with := spots[place%uint32(len(spots))], []byte(values[int(replacement)%len(values)])
		edited := bytes.Join([][]byte{content[:spot[2]], with, content[spot[3]:]}, nil)
		if key := bytes.LastIndexByte(content[:spot[0]], '"'); everywhere%3 == 0 {
			edited = bytes.ReplaceAll(content, content[key:spot[3]], append(bytes.Clone(content[key:spot[2]]), with...))
		}
		showIfRead(edited)
	})
}

func showIfRead(content []byte) {
	var file bytes.Buffer
	zipper := orPanic(gzip.NewWriterLevel(&file, gzip.NoCompression))
	orPanic(zipper.Write(content))
	orPanic(0, zipper.Close())
	if h, err := historyfile.Read("edited", &file); err == nil {
		allViews(h)
	}
}

func TestAHistoryWithAnyFieldLeftOutOrTooLargeIsRefusedOrShown(t *testing.T) {
	h := orPanic(historyfile.Read("stored", bytes.NewReader(orPanic(os.ReadFile("testdata/format-1.history")))))
	h.Traffic.Messages = h.Traffic.Messages[:1]
	content, tried := string(unzipped(savedBytes(h))), map[string]bool{}
	for _, field := range regexp.MustCompile(`("\w+":)(\d|"\w+"|)`).FindAllStringSubmatch(content, -1) {
		if key := field[1]; !tried[key] {
			tried[key] = true
			t.Run(key, func(t *testing.T) {
				defer func() {
					if problem := recover(); problem != nil {
						t.Errorf("%v\n%s", problem, debug.Stack())
					}
				}()
				showIfRead([]byte(strings.ReplaceAll(content, key, `"gone":`)))
				if strings.HasPrefix(field[2], `"`) {
					showIfRead([]byte(strings.ReplaceAll(content, field[0], key+`"s1"`)))
				} else if field[2] != "" {
					showIfRead([]byte(strings.ReplaceAll(content, key, key+`99,"gone":`)))
				}
			})
		}
	}
}

func TestEveryRecordedRunIsExplainedAndDrawn(t *testing.T) {
	nonsense := regexp.MustCompile(`%!|<nil>|\b(0 of 0|quorum (of )?0|epoch 0\b|down-after-milliseconds \(0)|[a-z]  [a-z]+ [a-z]| [,.](\s|$)|2562047h|9223372`)
	for _, path := range orPanic(filepath.Glob("../../testdata/recordings/*/runs*.jsonl.gz")) {
		t.Run(strings.TrimPrefix(path, "../../testdata/recordings/"), func(t *testing.T) {
			t.Parallel()
			scenario := orPanic(scenarios.Load(filepath.Join(filepath.Dir(path), "scenario.yaml")))
			for i, run := range orPanic(fidelity.ReadRecording(path)) {
				h := orPanic(realHistory(scenario, run, "sentsim explain"))
				promotions := 0
				for _, story := range diagnose.ByGroup(h) {
					for _, f := range story.Findings {
						if said := strings.Join(append(f.Details, f.Text), "\n"); nonsense.MatchString(said) {
							t.Fatalf("run %d: %q in %s", i+1, nonsense.FindString(said), said)
						}
						if f.Kind == diagnose.Promotion && f.Cause == "" {
							promotions += f.Times
						}
					}
				}
				if promotions != run.Failovers || h.Failovers != run.Failovers || h.Elections != run.Elections || h.Writes != run.Writes {
					t.Fatalf("run %d: the story has %d promotions and the history %+v; the recording has %+v", i+1, promotions, h.Outcome, run.Outcome)
				}
				if i == 0 {
					checkSavedViews(t, h)
				}
			}
		})
	}
}
