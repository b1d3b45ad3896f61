//go:build browsers

package html

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/sentsim/sentsim/internal/tools/browser"
)

// firefox is a tab, driven by WebDriver BiDi. Its test fails if a script logs an error.
type firefox struct {
	testing.TB
	ctx    context.Context
	socket *websocket.Conn
	calls  int
	tab    string
}

type object = map[string]any

// With no look-ups, it reaches only 127.0.0.1.
const firefoxPreferences = `user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("network.proxy.type", 0);
`

func startFirefox(t testing.TB) *firefox {
	t.Helper()
	program, err := exec.LookPath("firefox-esr")
	if err != nil {
		if program, err = exec.LookPath("firefox"); err != nil {
			t.Skip(err)
		}
	}
	profile := t.TempDir()
	must(0, os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxPreferences), 0o600))
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	command := exec.CommandContext(ctx, program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0")
	command.Env = append(os.Environ(), "HOME="+profile)
	command.Cancel, command.WaitDelay = func() error { return command.Process.Signal(os.Interrupt) }, 10*time.Second
	output := must(command.StderrPipe())
	must(0, command.Start())
	t.Cleanup(func() {
		cancel()
		_ = command.Wait() // it was told to end
	})

	address, found := "", false
	for lines := bufio.NewScanner(output); !found && lines.Scan(); {
		_, address, found = strings.Cut(lines.Text(), "WebDriver BiDi listening on ")
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()
	socket, _, err := websocket.Dial(ctx, address+"/session", nil) //nolint:bodyclose // Dial closes it
	if err != nil {
		t.Fatal("Firefox did not start: ", err)
	}
	socket.SetReadLimit(64 << 20)
	f := &firefox{TB: t, ctx: ctx, socket: socket}
	f.call("session.new", object{"capabilities": object{}}, nil)
	t.Cleanup(func() { f.call("browser.close", object{}, nil) })
	var created struct{ Context string }
	f.call("browsingContext.create", object{"type": "tab"}, &created)
	f.tab = created.Context
	f.call("session.subscribe", object{"events": []string{"log.entryAdded"}, "contexts": []string{f.tab}}, nil)
	f.call("browsingContext.setViewport", object{"context": f.tab, "viewport": object{"width": laptop.Width, "height": laptop.Height}}, nil)
	return f
}

func (f *firefox) call(method string, params object, result any) {
	f.Helper()
	f.calls++
	must(0, wsjson.Write(f.ctx, f.socket, object{"id": f.calls, "method": method, "params": params}))
	for {
		var message struct {
			Type, Message string
			Result        json.RawMessage
			Params        struct{ Level, Text string }
		}
		if err := wsjson.Read(f.ctx, f.socket, &message); err != nil || message.Type == "error" {
			f.Fatal(method, ": ", message.Message, err)
		}
		if message.Params.Level == "error" {
			f.Error("console:", message.Params.Text)
		}
		if message.Type == "success" {
			if result != nil {
				must(0, json.Unmarshal(message.Result, result))
			}
			return
		}
	}
}

func (f *firefox) open(address string) {
	f.Helper()
	f.call("browsingContext.navigate", object{"context": f.tab, "url": address, "wait": "complete"}, nil)
	f.script(`await window.ready`)
}

func (f *firefox) script(expression string) string {
	f.Helper()
	var evaluated struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	f.call("script.evaluate", object{
		"expression": "(async () => JSON.stringify((" + expression + ") ?? null))()", "target": object{"context": f.tab}, "awaitPromise": true,
	}, &evaluated)
	if evaluated.ExceptionDetails != nil {
		f.Fatal(expression, ": ", evaluated.ExceptionDetails.Text)
	}
	return evaluated.Result.Value
}

func (f *firefox) perform(device string, actions []object) {
	f.Helper()
	f.call("input.performActions", object{"context": f.tab, "actions": []object{{"type": device, "id": device, "actions": actions}}}, nil)
}

func (f *firefox) mouse(way ...browser.Point) {
	f.Helper()
	var actions []object
	for i, at := range way {
		if actions = append(actions, object{"type": "pointerMove", "x": int(at.X), "y": int(at.Y)}); i == 0 {
			actions = append(actions, object{"type": "pointerDown", "button": 0})
		}
	}
	f.perform("pointer", append(actions, object{"type": "pointerUp", "button": 0}))
}

func (f *firefox) press(keys string) {
	f.Helper()
	const enter = "\uE006"
	var actions []object
	for _, key := range strings.ReplaceAll(keys, "\r", enter) {
		actions = append(actions, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	f.perform("key", actions)
}

// shoot saves a picture of the window, if $SCREENSHOTS names a directory for it.
func (f *firefox) shoot(name string) {
	f.Helper()
	if directory := os.Getenv("SCREENSHOTS"); directory != "" {
		var picture struct{ Data []byte }
		f.call("browsingContext.captureScreenshot", object{"context": f.tab}, &picture)
		must(0, os.WriteFile(filepath.Join(directory, f.Name()+"-"+name+".png"), picture.Data, 0o600))
	}
}
