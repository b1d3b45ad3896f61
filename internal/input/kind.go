package input

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

type kind uint8

const (
	config kind = iota
	scenario
	composeFile
	manifests
	values
	chartFile
	log
)

var kindNames = [...]string{config: "a Redis config file", scenario: "a scenario", composeFile: "a compose file", manifests: "a manifest"}

// topKeys gives the keys at the top of a YAML file's documents, or of a JSON file. It does not parse YAML, so
// that a file with a slip in it gets the message of its own reader.
func topKeys(content []byte) map[string]json.RawMessage {
	keys := map[string]json.RawMessage{}
	if json.NewDecoder(bytes.NewReader(content)).Decode(&keys) == nil && len(keys) > 0 {
		return keys
	}
	keys = map[string]json.RawMessage{}
	for line := range bytes.Lines(content) {
		if key, rest, found := bytes.Cut(line, []byte(":")); found && !bytes.ContainsAny(bytes.TrimRight(key, " "), " \t#") && (len(rest) == 0 || rest[0] <= ' ') {
			keys[strings.Trim(string(key), `"' `)] = nil
		}
	}
	return keys
}

func matches(pattern string, content []byte) bool { return regexp.MustCompile(pattern).Match(content) }

// kindOf tells a file by what it holds. Where that is not enough, a name that ends as YAML's do is a scenario's.
func kindOf(name string, content []byte) kind {
	keys := topKeys(content)
	has := func(names string) bool {
		return slices.ContainsFunc(strings.Fields(names), func(name string) bool {
			_, found := keys[name]
			return found
		})
	}
	switch {
	case has("kind") && has("apiVersion"):
		return manifests
	case has("apiVersion") && has("version"):
		return chartFile
	case has("services include"), len(keys) > 0 && !has("duration") && strings.Contains(filepath.Base(name), "compose") && matches(`(?m)^\s+(image|build):`, content):
		return composeFile
	case has("duration steps"):
		return scenario
	case has("architecture image global auth master primary replica replicas replicaCount haproxy hardAntiAffinity persistentVolume commonConfiguration fullnameOverride redis-ha valkey"),
		has("redis sentinel") && matches(`(?m)(^\s+|[{,] *)(enabled|config|architecture|auth|downAfterMilliseconds):`, content),
		len(keys) > 0 && strings.Contains(strings.ToLower(filepath.Base(name)), "values"):
		return values
	case bytes.Contains(content, []byte(":")) && matches(`(?m)^[^#\n]*(\d+:[MSXC] \d\d \w{3} |\[\d+\] \d\d \w{3} \d\d:|"role":"\w+","timestamp"|pid=\d+ role=)`, content[:min(len(content), 256<<10)]),
		slices.Contains([]string{".log", ".gz"}, strings.ToLower(filepath.Ext(name))) && content != nil:
		return log
	case slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))) || has("cluster groups sentinel redis"):
		return scenario
	}
	return config
}

// isTemplate looks for Helm's own words where no rendered manifest has them.
func isTemplate(content []byte) bool {
	return bytes.Contains(content, []byte("{{")) && matches(`(?m)^(\{\{|  name: *"?\{\{)`, content)
}

// CommandFor says which command takes a file that could not be read as a scenario. It gives nothing
// unless the file is clearly of another kind, since it may be a scenario with a slip in it.
func CommandFor(name string, content []byte) string {
	switch k := kindOf(name, content); {
	case k == log:
		return "This is a log, and no scenario: give it to sentsim postmortem"
	case k == composeFile, k == manifests, k == config && strings.EqualFold(filepath.Ext(name), ".conf"):
		return "This is " + kindNames[k] + ", and no scenario: give it to sentsim audit or sentsim import"
	}
	return ""
}
