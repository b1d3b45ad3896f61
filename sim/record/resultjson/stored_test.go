package resultjson_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/sentsim/sentsim/sim/record/resultjson"
)

// The files stand for results that users have kept. Never regenerate them: a new format gets a new file.
func TestStoredResultsStillReadWhole(t *testing.T) {
	for format := 1; format <= resultjson.Version; format++ {
		readsWhole(t, format)
	}
}

func readsWhole(t *testing.T, format int) {
	file, err := os.ReadFile(fmt.Sprintf("testdata/format-%d.jsonl", format))
	if err != nil {
		t.Fatal(err)
	}
	stored := strings.Split(strings.TrimSpace(string(file)), "\n")
	lines, err := readAll(string(file))
	if err != nil || len(lines) != len(stored) || lines[0].Format != format {
		t.Fatalf("%d results, %v", len(lines), err)
	}
	for i, line := range lines {
		var again bytes.Buffer
		if err := resultjson.Write(&again, line.Result, resultjson.Options{Events: true, Origin: line.Origin}); err != nil {
			t.Fatal(err)
		}
		got := leaves(t, again.String())
		for path, want := range leaves(t, stored[i]) {
			if got[path] != want && path != ".format" {
				t.Errorf("line %d: %s was stored as %s, and comes back as %q", i+1, path, want, got[path])
			}
		}
	}
}

// leaves gives each single value of a JSON document by its path.
func leaves(t *testing.T, document string) map[string]string {
	found := map[string]string{}
	var walk func(path string, value json.RawMessage)
	walk = func(path string, value json.RawMessage) {
		var object map[string]json.RawMessage
		var list []json.RawMessage
		switch {
		case value[0] == '{' && json.Unmarshal(value, &object) == nil:
			for key, part := range object {
				walk(path+"."+key, part)
			}
		case value[0] == '[' && json.Unmarshal(value, &list) == nil:
			for i, part := range list {
				walk(fmt.Sprint(path, ".", i), part)
			}
		default:
			found[path] = string(value)
		}
	}
	if walk("", json.RawMessage(document)); len(found) < 2 {
		t.Fatalf("not a JSON object: %s", document)
	}
	return found
}
