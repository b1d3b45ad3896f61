package logs_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/sentsim/sentsim/internal/input/logs"
	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/record"
)

// The logs of Redis 8.8 servers whose master was frozen for 13 s.
var nodes = []string{"m1", "r1", "r2", "s1", "s2", "s3"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func realLines(node string) (lines []redistext.LogLine) {
	for line := range strings.Lines(string(must(os.ReadFile("testdata/master-paused/" + node + ".log")))) {
		if logged, ok := redistext.ParseLogLine(strings.TrimSuffix(line, "\n")); ok {
			lines = append(lines, logged)
		}
	}
	return lines
}

type form func(node string, line redistext.LogLine) string

func plain(_ string, line redistext.LogLine) string { return line.String() }

// written gives a file for each node.
func written(write form, nodes ...string) map[string]string {
	files := map[string]string{}
	for _, node := range nodes {
		for _, line := range realLines(node) {
			files[node+".log"] += write(node, line) + "\n"
		}
	}
	return files
}

func read(t testing.TB, files map[string]string, options logs.Options) *logs.Logs {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	all, err := logs.Read([]string{dir}, options)
	if err != nil || len(all.Incidents) == 0 {
		t.Fatalf("no incident: %v", err)
	}
	return all
}

func worst(t testing.TB, files map[string]string) *record.History {
	t.Helper()
	all := read(t, files, logs.Options{})
	return must(all.History(all.Incidents[0]))
}

// journal is who did what to whom and when, with nodes by their addresses.
func journal(h *record.History) (lines []string) {
	addr := map[string]string{}
	for _, n := range h.Logs.Nodes {
		addr[n.Name] = n.Addr.String()
	}
	for _, entry := range h.Journal {
		kind := string(entry.Kind)
		if entry.Event != nil {
			kind = string(entry.Event.Kind)
		}
		if entry.At >= h.Logs.Began {
			lines = append(lines, strings.Join([]string{h.Clock(entry.At), addr[entry.Node], kind, addr[entry.Peer]}, " "))
		}
	}
	slices.Sort(lines)
	return lines
}

func story(h *record.History) (all string) {
	for _, f := range diagnose.Explain(h).Findings {
		all += fmt.Sprintln(f.Text, f.Details, f.Certainty, f.Missing)
	}
	return all
}

var valkeyRoles = map[byte]string{'X': "sentinel", 'M': "primary", 'S': "replica", 'C': "RDB/AOF"}

const iso, legacy = "2006-01-02T15:04:05.000-07:00", "02 Jan 2006 15:04:05.000"

func valkeyJSON(_ string, l redistext.LogLine) string {
	return fmt.Sprintf(`{"pid":%d,"role":%q,"timestamp":%q,"level":"notice","message":%q}`, l.PID, valkeyRoles[l.Role], l.Time.Format(legacy), l.Text)
}

func inDocker(inner form) form {
	return func(node string, l redistext.LogLine) string {
		return fmt.Sprintf(`{"log":%s,"stream":"stdout","time":%q}`, must(json.Marshal(inner(node, l)+"\n")), l.Time.Format(time.RFC3339Nano))
	}
}

func TestEveryFormOfALineGivesTheSameJournal(t *testing.T) {
	want := journal(worst(t, written(plain, nodes...)))
	head := func(layout string) form {
		return func(_ string, l redistext.LogLine) string {
			return fmt.Sprintf("%d:%c %s %c %s", l.PID, l.Role, l.Time.Format(layout), l.Level, l.Text)
		}
	}
	behind := func(layout, tail string) form {
		return func(_ string, l redistext.LogLine) string {
			return l.Time.Add(9*time.Hour).Format(layout) + l.String() + tail
		}
	}
	for name, write := range map[string]form{
		"no year": head("02 Jan 15:04:05.000"), "ISO": head(iso),
		"CRI": behind("2006-01-02T15:04:05.000000000Z stdout F ", ""), "journald": behind("Jan _2 15:04:05 box redis-server[7]: ", ""),
		"console": behind("Mon, Jan 2 2006 3:04:05 pm | ", "\r"), "frame": behind("│ ", "    │"), "colour": behind("\x1b[;mredis |\x1b[m ", "\x1b[m"),
		"Docker": inDocker(plain), "JSON": valkeyJSON, "JSON in Docker": inDocker(valkeyJSON),
		"logfmt": func(_ string, l redistext.LogLine) string {
			return fmt.Sprintf(`pid=%d role=%s timestamp="%d" level=notice message="%s"`, l.PID, valkeyRoles[l.Role], l.Time.UnixMilli(), l.Text)
		},
		"milliseconds": func(_ string, l redistext.LogLine) string {
			return fmt.Sprintf("%d:%c %d %c %s", l.PID, l.Role, l.Time.UnixMilli(), l.Level, l.Text)
		},
		"Windows": func(_ string, l redistext.LogLine) string {
			return fmt.Sprintf("[%d] %s %c %s\r", l.PID, l.Time.Format("02 Jan 15:04:05.000"), l.Level, l.Text)
		},
		"syslog": func(node string, l redistext.LogLine) string {
			return fmt.Sprintf("%s %s redis[%d]: %s\n%[1]s %[2]s cron[9]: done", l.Time.Format(iso), node, l.PID, l.Text)
		},
	} {
		if diff := cmp.Diff(want, journal(worst(t, written(write, nodes...)))); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestEveryArrangementOfFilesGivesTheSameJournal(t *testing.T) {
	files := written(plain, nodes...)
	want, s3 := journal(worst(t, files)), slices.Collect(strings.Lines(files["s3.log"]))
	inOne := func(write form) (all string) {
		for _, node := range nodes {
			all += written(write, node)[node+".log"]
		}
		return all
	}
	reversed := slices.Collect(strings.Lines(inOne(plain)))
	slices.Reverse(reversed)
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	must(io.WriteString(zipper, strings.Join(s3[:30], "")))
	must(0, zipper.Close())
	with := func(changed map[string]string) map[string]string {
		for name, content := range files {
			if changed[name] == "" {
				changed[name] = content
			}
		}
		return changed
	}
	for name, arranged := range map[string]map[string]string{
		"by pid": {"all": inOne(plain)}, "newest first": {"all": strings.Join(reversed, "")}, "twice": {"all": inOne(plain) + inOne(plain)},
		"by label": {"all": inOne(func(node string, l redistext.LogLine) string {
			l.PID = 1
			return "[pod/" + node + "/redis] " + l.String()
		})},
		"by start": {"all": inOne(func(_ string, l redistext.LogLine) string { l.PID = 1; return l.String() })},
		"rotated":  with(map[string]string{"s3.log.1.gz": zipped.String(), "s3.log": strings.Join(s3[30:], "")}),
		"overlap":  with(map[string]string{"s3.log.1.gz": zipped.String(), "s3.log": strings.Join(s3[22:], "")}),
		"UTF-16":   with(map[string]string{"s3.log": must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(files["s3.log"]))}),
	} {
		if diff := cmp.Diff(want, journal(worst(t, arranged))); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestEachClockIsFoundWithinItsError(t *testing.T) {
	offsets := map[string]time.Duration{"s1": 5*time.Hour + 30*time.Minute, "r2": -8 * time.Hour, "r1": 0, "s2": -47 * time.Second}
	h := worst(t, written(func(node string, l redistext.LogLine) string { l.Time = l.Time.Add(offsets[node]); return l.String() }, nodes...))
	var leader record.LoggedNode
	for _, n := range slices.Backward(h.Logs.Nodes) {
		if n.Name == "s3" {
			leader = n
		}
		if off := (n.ClockOffset - leader.ClockOffset - offsets[n.Name]).Abs(); offsets[n.Name] != 0 && (n.ClockError > time.Second || off > n.ClockError+leader.ClockError) {
			t.Errorf("%s is %s ahead, and is found %s ahead, give or take %s", n.Name, offsets[n.Name], n.ClockOffset, n.ClockError)
		}
	}
	if h.Failovers != 1 || h.Failover.Time() > 2*time.Second {
		t.Errorf("%d failovers: %+v", h.Failovers, h.Failover)
	}
}

func TestTimesAreInTheZoneOfMostLogs(t *testing.T) {
	files := written(plain, nodes...)
	maps.Copy(files, written(func(_ string, l redistext.LogLine) string { l.Time = l.Time.Add(-5 * time.Hour); return l.String() }, "s1"))
	if diff := cmp.Diff(journal(worst(t, written(plain, nodes...))), journal(worst(t, files))); diff != "" {
		t.Error(diff)
	}
	if all := read(t, files, logs.Options{}).Incidents; len(all) != 1 || all[0].From().Hour() != 15 {
		t.Errorf("the incidents are %+v", all)
	}
}

func TestTheStoryClaimsWhatItsLogsShow(t *testing.T) {
	for _, c := range []struct {
		nodes     []string
		has, lack string
	}{
		{nodes, "frozen or cut off, but not restarted", "ended with no word"},
		{nodes, "m1 and r2 are masters at once for 10.044s", "both take writes"},
		{[]string{"s1"}, "r2 has been promoted in place of m1 in epoch 1", "No failover"},
		{[]string{"s3"}, "a crash, a freeze and a cut would all look like this", "limit of 30s"},
		{[]string{"r1", "r2"}, "the log of any sentinel", "none was needed"},
	} {
		h := worst(t, written(plain, c.nodes...))
		if told := story(h); !strings.Contains(told, c.has) || strings.Contains(told, c.lack) {
			t.Errorf("from %s, it should have %q and not %q:\n%s", c.nodes, c.has, c.lack, told)
		}
		for _, f := range diagnose.Explain(h).Findings {
			if len(f.Lines) == 0 || f.Certainty == diagnose.Unknown && f.Missing == "" {
				t.Errorf("from %s, a finding lacks its line or what would settle it: %+v", c.nodes, f)
			}
		}
	}
}

func TestLinesWithNoYearAreOfAnOldVersion(t *testing.T) {
	const down = " +sdown master mymaster 10.0.0.1 6379\n"
	for text, want := range map[string]string{
		"8:X 09 Jan 15:52:26.745 #" + down:                           "redis-6.2",
		"2019-01-09T16:52:26+01:00 8:X 09 Jan 15:52:26.745 #" + down: "redis-6.2",
		"[8] 09 Jan 15:52:26.745 #" + down:                           "redis-6.2",
		"8:X 09 Jan 2025 15:52:26.745 #" + down:                      "redis-8",
		"Jan  9 15:52:26 host redis[8]:" + down:                      "redis-8",
	} {
		h := worst(t, map[string]string{"s.log": text})
		if got := h.Plan.Version.String(); got != want || (h.Server == record.YearlessServer) != (want != "redis-8") {
			t.Errorf("%q is of %s, taken as %s; want %s", text, h.Server, got, want)
		}
	}
}

func TestIncidentsAreListedWorstFirst(t *testing.T) {
	log := written(plain, "s3")["s3.log"] + `9:X 05 Jan 2027 01:00:00.000 # +tilt #tilt mode entered
9:X 09 Jan 2027 03:00:00.000 # +sdown master mymaster 10.0.0.12 6379
9:X 09 Jan 2027 03:00:01.000 # +try-failover master mymaster 10.0.0.12 6379
9:X 09 Jan 2027 03:00:11.000 # -failover-abort-not-elected master mymaster 10.0.0.12 6379
`
	days := func(options logs.Options) (days []int) {
		for _, in := range read(t, map[string]string{"log": log}, options).Incidents {
			days = append(days, in.From().Day())
		}
		return days
	}
	if got := days(logs.Options{}); !slices.Equal(got, []int{9, 2, 5}) {
		t.Errorf("the incidents are of days %v", got)
	}
	if got := days(logs.Options{From: must(logs.ParseTime("5 Jan 00:30")), To: must(logs.ParseTime("02:00"))}); !slices.Equal(got, []int{5}) {
		t.Errorf("the incidents in the range are of days %v", got)
	}
}

func TestSentinelsThatCannotBeToldApartAreReported(t *testing.T) {
	var lines []string
	for _, content := range written(func(_ string, l redistext.LogLine) string { l.PID = 1; return l.String() }, "s1", "s2", "s3") {
		lines = slices.AppendSeq(lines, strings.Lines(content))
	}
	slices.SortStableFunc(lines, func(a, b string) int { return strings.Compare(a[:28], b[:28]) })
	all := read(t, map[string]string{"all": strings.Join(lines, "")}, logs.Options{})
	if h := must(all.History(all.Incidents[0])); h.Failovers != 1 || !strings.Contains(fmt.Sprint(all.Warnings), "cannot be told apart") {
		t.Errorf("%d failovers, and the warnings %q", h.Failovers, all.Warnings)
	}
}

func TestNoPasswordIsKept(t *testing.T) {
	h := worst(t, map[string]string{"log": `redis-cli -a hunter2 | 1:X 04 Jan 2027 03:00:00.000 # +set master g 10.0.0.1 6379 auth-pass hunter2
redis://:hunter2@box 1:X 04 Jan 2027 03:00:00.500 # Failed to resolve hostname 'redis://:hunter2@box'
2:X 04 Jan 2027 03:00:01.000 # +set master g 10.0.0.1 6379 rename-command CONFIG hunter2
2:X 04 Jan 2027 03:00:01.000 # +sdown master g 10.0.0.1 6379 hunter2
3:S 04 Jan 2027 03:00:02.000 # Error reply to PING from master: '-ERR unknown command AUTH hunter2'
3:S 04 Jan 2027 03:00:03.000 * MASTER MODE enabled (user request from 'id=3 name=hunter2 cmd=slaveof user=hunter2')
3:M 04 Jan 2027 03:00:04.000 # argv[1]: '"hunter2"'
`})
	if kept := string(must(json.Marshal(h))) + story(h); strings.Contains(kept, "hunter2") || len(h.Journal) < 6 {
		t.Error(kept)
	}
}

func FuzzRead(f *testing.F) {
	for _, write := range []form{plain, inDocker(valkeyJSON), func(_ string, l redistext.LogLine) string { return l.Text }} {
		for _, content := range written(write, "r2", "s1", "s3") {
			lines := slices.Collect(strings.Lines(content))
			f.Add(strings.Join(lines[17:min(len(lines), 43)], ""))
		}
	}
	f.Add("+sdown sentinel 10.0.0.7:\n+sdown master g 10.0.0.1 6379\n")
	f.Fuzz(func(t *testing.T, content string) {
		all, err := logs.Read([]string{"-"}, logs.Options{Stdin: strings.NewReader(content)})
		if err != nil {
			return
		}
		for _, in := range all.Incidents {
			h, err := all.History(in)
			if errors.Is(err, logs.ErrTooLong) {
				continue
			} else if err != nil {
				t.Fatal(err)
			}
			story(h)
		}
	})
}

// BenchmarkRead reads a sentinel's log that has a failover every ten minutes, and nothing else.
func BenchmarkRead(b *testing.B) {
	var log bytes.Buffer
	lines := realLines("s3")[17:]
	for i := 0; log.Len() < 32<<20; i++ {
		for _, line := range lines {
			line.Time = line.Time.Add(time.Duration(i) * 10 * time.Minute)
			log.WriteString(line.String() + "\n")
		}
	}
	b.SetBytes(int64(log.Len()))
	for b.Loop() {
		must(logs.Read([]string{"-"}, logs.Options{Stdin: bytes.NewReader(log.Bytes())}))
	}
}
