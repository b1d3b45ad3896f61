package files

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sentsim/sentsim/internal/input"
	"github.com/sentsim/sentsim/internal/input/conf"
	"github.com/sentsim/sentsim/internal/input/disk"
	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/record/historyfile"
)

const sentinelConf = "sentinel monitor cache 10.0.0.1 6379 2\nsentinel down-after-milliseconds cache 1234\nsentinel auth-pass cache hunter1\n"

// filesOf takes names and contents in turn.
func filesOf(texts ...string) (files []File) {
	for i := 0; i < len(texts); i += 2 {
		files = append(files, File{texts[i], []byte(texts[i+1])})
	}
	return files
}

func drop(t *testing.T, texts ...string) (*Reply, error) {
	t.Helper()
	return Read(t.Context(), Request{filesOf(texts...)}, func(any) {})
}

func checkScenarios(t *testing.T, reply *Reply, least int) {
	t.Helper()
	if len(reply.Scenarios) < least {
		t.Errorf("%d scenarios are offered", len(reply.Scenarios))
	}
	for _, s := range reply.Scenarios {
		if err := new(scenarios.Plan).UnmarshalText([]byte(s.Text)); err != nil || strings.Contains(s.Text+reply.Page, "hunter1") {
			t.Errorf("%s does not open, or a password is shown: %v\n%s", s.Name, err, s.Text)
		}
	}
}

func TestConfigsGiveTheAudit(t *testing.T) {
	reply, err := drop(t, "sentinel.conf", sentinelConf)
	if err != nil || reply.Kind != "audit" || !strings.Contains(reply.Page, "sentsim audit sentinel.conf --row 1") {
		t.Fatalf("got %.300v and %v", reply, err)
	}
	checkScenarios(t, reply, 3)
	if text := reply.Scenarios[0].Text; !strings.Contains(text, "\nname: sentinel.conf\n") {
		t.Errorf("the scenario is not named for its file:\n%s", text)
	}
}

func TestReadingStopsWithItsRequest(t *testing.T) {
	for _, files := range [][]File{filesOf("sentinel.conf", sentinelConf), filesOf("long.log", strings.Repeat("nothing\n", 100_000))} {
		ctx, cancel := context.WithCancel(t.Context())
		if _, err := Read(ctx, Request{files}, func(any) { cancel() }); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", files[0].Name, err)
		}
		cancel()
	}
}

func TestLogsGiveThePostmortemAndAHistoryItsPage(t *testing.T) {
	var plan scenarios.Plan
	if err := plan.UnmarshalText([]byte("duration: 15s\nsentinel: {down-after-milliseconds: 1234}\nsteps: [{at: 5s, crash: m1}]")); err != nil {
		t.Fatal(err)
	}
	h := sim.New(&plan, 1, sim.Options{Playback: true}).History()
	var log, saved bytes.Buffer
	if err := errors.Join(reports.WriteLog(&log, h, []string{"s1"}), historyfile.Write(&saved, h)); err != nil {
		t.Fatal(err)
	}
	reply, err := drop(t, "incident/output.txt", log.String(), "incident/sentinel.conf", sentinelConf)
	if err != nil || reply.Kind != "postmortem" || !strings.Contains(reply.Page, "1234") {
		t.Fatalf("got %.300v and %v", reply, err)
	}
	checkScenarios(t, reply, 1)
	if reply, err = drop(t, "saved", saved.String()); err != nil || reply.Kind != "run" || !strings.Contains(reply.Page, h.Digest) {
		t.Errorf("got %.300v and %v", reply, err)
	}
}

func TestAScenarioOpensAsItIs(t *testing.T) {
	reply, err := drop(t, "my.txt", "\uFEFF# Mine.\r\nduration: soon\r\n")
	if err != nil || reply.Kind != "scenario" || reply.Text != "# Mine.\nduration: soon\n" {
		t.Errorf("got %+v and %v", reply, err)
	}
}

func TestWhatIsRefused(t *testing.T) {
	for want, texts := range map[string][]string{
		"no file here":       {".env", "A=1"},
		"a chart's values":   {"values.yaml", "architecture: replication\n"},
		"one at a time":      {"a.yaml", "duration: 1s\n", "b.conf", sentinelConf},
		"is not a text file": {"dump.rdb", "REDIS\x00\x01"},
		"no line of Redis":   {"empty.log", "nothing\n"},
		"a.conf:1":           {"a.conf", "sentinel monitor\n"},
	} {
		if _, err := drop(t, texts...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// imported is what Read would audit.
func imported(texts ...string) string {
	held := byName(filesOf(texts...))
	var names []string
	for name := range held {
		names = append(names, name)
	}
	from := disk.Holding(held)
	args, _, err := input.Arguments(from, names)
	if err != nil {
		return err.Error()
	}
	in, err := input.OpenOn(from, args, nil)
	if err != nil {
		return err.Error()
	}
	deployment, err := in.Import(conf.Options{})
	if err != nil {
		return err.Error()
	}
	return string(deployment.Marshal())
}

// Each case refers to a file that sets the value 4321. It is read if it is dropped too, and never from the disk.
func TestOnlyWhatIsDroppedIsRead(t *testing.T) {
	const service = "services:\n  sentinel:\n    image: redis:7\n"
	const byVariable = "    command: redis-sentinel /s.conf --sentinel monitor m 10.0.0.1 6379 2 --sentinel down-after-milliseconds m ${WAIT:-5000}\n"
	const bitnami = "services:\n  sentinel:\n    image: bitnami/redis-sentinel:7.2\n"
	const fromFile = service + "    command: redis-sentinel /etc/s.conf\n"
	others := map[string]string{
		"more.conf":  "sentinel monitor m 10.0.0.1 6379 2\nsentinel down-after-milliseconds m 4321\n",
		"users.acl":  "user u4321 on nopass ~* +@all\n",
		"vars":       "REDIS_SENTINEL_DOWN_AFTER_MILLISECONDS=4321\n",
		".env":       "WAIT=4321\n",
		"Dockerfile": "FROM redis:7\nCOPY more.* /etc/s.conf\nCMD redis-sentinel /etc/s.conf\n",
		"base.yaml":  bitnami + "    environment: [REDIS_SENTINEL_DOWN_AFTER_MILLISECONDS=4321]\n",
	}
	folder := t.TempDir()
	for name, content := range others {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(folder)
	t.Setenv("WAIT", "4321")
	for _, c := range []struct{ name, text, needs string }{
		{"s.conf", "include DIR/more.conf\n", "more.conf"},
		{"s.conf", "include DIR/mor*.conf\n", "more.conf"},
		{"s.conf", "sentinel monitor m 10.0.0.1 6379 2\naclfile DIR/users.acl\n", "users.acl"},
		{"compose.yaml", service + byVariable + "    configs: [{source: s, target: /s.conf}]\nconfigs: {s: {content: port 26379}}\n", ".env"},
		{"compose.yaml", bitnami + "    env_file: DIR/vars\n", "vars"},
		{"compose.yaml", fromFile + "    volumes: [DIR/more.conf:/etc/s.conf]\n", "more.conf"},
		{"compose.yaml", fromFile + "    configs: [{source: s, target: /etc/s.conf}]\nconfigs: {s: {file: DIR/more.conf}}\n", "more.conf"},
		{"compose.yaml", "services:\n  sentinel: {build: DIR}\n", "Dockerfile more.conf"},
		{"compose.yaml", "include: [DIR/base.yaml]\n", ""},
		{"compose.yaml", "<<: {include: [DIR/base.yaml]}\nservices: {}\n", ""},
		{"compose.yaml", "services:\n  sentinel: {extends: {file: DIR/base.yaml, service: sentinel}}\n", ""},
	} {
		for _, dir := range []string{".", filepath.ToSlash(folder), "../" + filepath.Base(folder)} {
			text := strings.ReplaceAll(c.text, "DIR", dir)
			if got := strings.ReplaceAll(imported(c.name, text), dir+"/", ""); strings.Contains(strings.ReplaceAll(got, folder, ""), "4321") {
				t.Errorf("%q read the disk:\n%s", text, got)
			}
		}
		for _, in := range []string{"", "project/"} {
			texts := []string{in + c.name, strings.ReplaceAll(c.text, "DIR", ".")}
			for name := range strings.FieldsSeq(c.needs) {
				texts = append(texts, in+name, others[name])
			}
			if got := imported(texts...); c.needs != "" && !strings.Contains(got, "4321") {
				t.Errorf("%q did not read the dropped %s:\n%s", texts[:2], c.needs, got)
			}
		}
	}
}

func TestFilesOfOneNameAreAllRead(t *testing.T) {
	got := imported("sentinel.conf", sentinelConf+"sentinel announce-ip 10.0.0.1\n", "sentinel.conf", strings.ReplaceAll(sentinelConf, "1234", "4321"))
	if !strings.Contains(got, "1234") || !strings.Contains(got, "4321") {
		t.Error(got)
	}
}
