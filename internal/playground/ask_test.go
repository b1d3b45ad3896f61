package playground

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"
	"testing"
)

// answer has the parts of any reply that tests look at.
type answer struct {
	runReply
	View     json.RawMessage
	Given    bool
	Builtins []summary
	Error    *fault
}

func ask(ctx context.Context, t testing.TB, request any) (reply answer, progress []string) {
	t.Helper()
	data, err := json.Marshal(request)
	var out bytes.Buffer
	if err == nil {
		err = New("", "").Ask(ctx, data, &out)
	}
	lines := strings.Split(strings.TrimSpace(out.String()), "\n")
	if err == nil {
		err = json.Unmarshal([]byte(lines[len(lines)-1]), &reply)
	}
	if err != nil {
		t.Fatal(err)
	}
	return reply, lines[:len(lines)-1]
}

func askRun(t testing.TB, text string, edit *Edit) answer {
	t.Helper()
	reply, _ := ask(t.Context(), t, map[string]any{"ask": "run", "text": text, "edit": edit})
	return reply
}

func BenchmarkEditAndRun(b *testing.B) {
	request, _ := json.Marshal(map[string]any{"ask": "run", "text": Standard, "edit": add(5, "crash", "m1")})
	engine := New("", "")
	var out bytes.Buffer
	for b.Loop() {
		if out.Reset(); engine.Ask(b.Context(), request, &out) != nil || !bytes.Contains(out.Bytes(), []byte(`"digest"`)) {
			b.Fatal(out.String())
		}
	}
}
