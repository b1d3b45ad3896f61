package scenarios_test

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/sentsim/sentsim/scenarios"
)

func readText(t *testing.T, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestSchema(t *testing.T) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(scenarios.Schema()))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("scenario.json", document); err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("scenario.json")
	validate := func(text string) error {
		var value any
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			t.Fatal(err)
		}
		return schema.Validate(value)
	}

	good := []string{readText(t, everything), "duration: 1s\nredis: {slave-priority: 1, tls-port: 0, appendonly: true}\ngroups: {a: }\nsteps:"}
	for _, builtin := range scenarios.Builtins() {
		good = append(good, string(builtin.Text))
	}
	for _, text := range good {
		for _, text := range []string{text, string(parse(t, text).Marshal(nil))} {
			if err := validate(text); err != nil {
				t.Errorf("%s\n%v", text, err)
			}
		}
	}
	for _, part := range []string{
		"stepz: []", "version: redis-9", "cluster: {replicas: -1}", "network: {latency: 5}", "network: {loss: 2}",
		"sentinel: {qourum: 2}", "sentinel: {quorum: 0}", "sentinel: {down-after-milliseconds: 5s}", "redis: {appendonly: maybe}",
		"nodes: {r1: {priority: 1}}", "client: {kind: magic}", "steps: [{at: 1s}]", "steps: [{crash: m1}]",
		"steps: [{at: 1s, crash: m1, stop: m1}]", "steps: [{at: 1s, cut: [m1]}]", "steps: [{when: sdown, crash: m1}]",
		"expect: {failovers: {most: 1}}",
	} {
		if text := "duration: 9s\n" + part; validate(text) == nil || problem(text) == nil {
			t.Errorf("%s: the schema says %v, and the reader %v", part, validate(text), problem(text))
		}
	}
}

// keysOf lists the keys that a schema allows, at any depth.
func keysOf(schema json.RawMessage) (keys []string) {
	var object map[string]json.RawMessage
	var list []json.RawMessage
	if json.Unmarshal(schema, &object) != nil && json.Unmarshal(schema, &list) != nil {
		return nil
	}
	for name, value := range object {
		var properties map[string]json.RawMessage
		if list = append(list, value); name == "properties" && json.Unmarshal(value, &properties) == nil {
			for key := range properties {
				keys = append(keys, key)
			}
		}
	}
	for _, value := range list {
		keys = append(keys, keysOf(value)...)
	}
	return keys
}

func TestTheDocsNameEveryKey(t *testing.T) {
	docs := readText(t, "../docs/scenarios.md") + readText(t, "../docs/kubernetes.md")
	if clients, err := os.ReadFile("../docs/clients.md"); err == nil {
		docs += string(clients)
	} else {
		t.Skip(err)
	}
	keys := keysOf(scenarios.Schema())
	if len(keys) < 100 {
		t.Fatalf("found only %d keys", len(keys))
	}
	for _, key := range keys {
		if !strings.Contains(docs, "`"+key+"`") && !strings.Contains(docs, "`"+key+":") {
			t.Errorf("the docs do not name %s", key)
		}
	}
}

func TestTheDocsExamplesAreValid(t *testing.T) {
	blocks := strings.Split(strings.ReplaceAll(readText(t, "../docs/scenarios.md"), "\r", ""), "```yaml\n")[1:]
	if len(blocks) == 0 {
		t.Fatal("found no example")
	}
	for _, block := range blocks {
		text, _, _ := strings.Cut(block, "```")
		resolve(t, parse(t, text))
	}
}
