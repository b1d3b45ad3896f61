package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

type uiReply struct {
	Text, Digest string
	Error        struct{ Message string }
}

// startUI gives a function that asks as the page does. At the end of the test it presses Ctrl-C.
func startUI(t *testing.T, args ...string) func(request map[string]any) uiReply {
	if runtime.GOOS == "windows" {
		t.Skip("a test cannot send Ctrl-C here")
	}
	ui := exec.Command("sentsim", append([]string{"ui", "--no-browser"}, args...)...) //nolint:noctx // Ctrl-C ends it
	pipe, err := ui.StdoutPipe()
	if err := cmp.Or(err, ui.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := cmp.Or(ui.Process.Signal(os.Interrupt), ui.Wait()); err != nil {
			t.Error("after Ctrl-C:", err)
		}
	})
	line, _ := bufio.NewReader(pipe).ReadString('\n')
	origin := regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(line)
	return func(fields map[string]any) (reply uiReply) {
		body, _ := json.Marshal(fields)
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, origin+"/ask", strings.NewReader(string(body)))
		request.Header.Set("Origin", origin)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = response.Body.Close() }()
		for lines := json.NewDecoder(response.Body); lines.More(); {
			if err := lines.Decode(&reply); err != nil {
				t.Fatal(err)
			}
		}
		return reply
	}
}

func TestUIEditsACopyThatRunRepeats(t *testing.T) {
	const given = "# Mine.\nduration: 40s # long\nsentinel: {down-after-milliseconds: 2000}\n"
	file := filepath.Join(t.TempDir(), "mine.yaml")
	if err := os.WriteFile(file, []byte(given), 0o600); err != nil {
		t.Fatal(err)
	}
	ask := startUI(t, file, "--set", "sentinel.quorum=3", "--seed", "7")
	crash := map[string]any{"add": map[string]any{"at": 5e6, "action": "crash", "nodes": []string{"m1"}}}
	reply := ask(map[string]any{"ask": "run", "text": ask(map[string]any{"ask": "start"}).Text, "edit": crash})
	want := "# Mine.\nseed: 7\nduration: 40s # long\nsentinel: {down-after-milliseconds: 2000, quorum: 3}\nsteps:\n  - {at: 5s, crash: m1}\n"
	if kept, _ := os.ReadFile(file); reply.Text != want || string(kept) != given {
		t.Fatalf("the page has %q and %q; the file has %q", reply.Text, reply.Error, kept)
	}
	if err := os.WriteFile(file, []byte(reply.Text), 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := exec.CommandContext(t.Context(), "sentsim", "run", file, "--format", "json").Output()
	if err != nil || !strings.Contains(string(out), `"digest":"`+reply.Digest+`"`) {
		t.Errorf("the page has digest %s, and run gives %.200s and %v", reply.Digest, out, err)
	}
}

func TestUIOutlivesARunThatIsTooLarge(t *testing.T) {
	t.Setenv("GOMEMLIMIT", "96MiB")
	ask := startUI(t)
	const large = "duration: 30d\ncluster: {sentinels: 20}\nsteps: [{every: 3s, command: SENTINEL SENTINELS mymaster, node: all-sentinels}]\n"
	if reply := ask(map[string]any{"ask": "run", "text": large}); !strings.Contains(reply.Error.Message, "memory") {
		t.Errorf("the large run gives %q", reply.Error)
	}
	if reply := ask(map[string]any{"ask": "run", "text": "duration: 1s"}); reply.Digest == "" {
		t.Errorf("the next run gives %q", reply.Error)
	}
}
