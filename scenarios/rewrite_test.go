package scenarios

import (
	"os"
	"testing"
)

var rewrites = []struct{ name, text, path, value, want string }{
	{"a word", "duration:   60s  # long\n", "duration", "90s", "duration:   90s  # long\n"},
	{"no change", "duration: 1m", "duration", "60s", "duration: 1m"},
	{"no last line end", "duration: 1m", "seed", "2", "seed: 2\nduration: 1m\n"},
	{"CRLF and BOM", "\uFEFFduration: 1m\r\n", "redis.hz", "5", "\uFEFFduration: 1m\r\nredis: {hz: 5}\r\n"},
	{"an old spelling", "duration: 1m\nREDIS:\n    Slave_Priority: '1' # é\n", "redis.replica-priority", "0", "duration: 1m\nREDIS:\n    Slave_Priority: 0 # é\n"},
	{"after letters of several bytes", "{description: \"é \\\" }\", duration: 1m}\n", "duration", "5s", "{description: \"é \\\" }\", duration: 5s}\n"},
	{"into a block", "redis:\n    hz: 5 # slow\n\nduration: 1m\n", "redis.timeout", "9", "redis:\n    hz: 5 # slow\n    timeout: 9\n\nduration: 1m\n"},
	{"into nothing", "redis: # none\nduration: 1m\n", "redis.hz", "5", "redis: {hz: 5} # none\nduration: 1m\n"},
	{"into brackets", "duration: 1m\nredis: { hz: 5, # slow\n  timeout: 1 }\n", "redis.maxmemory", "1gb", "duration: 1m\nredis: { hz: 5, # slow\n  timeout: 1, maxmemory: 1gb }\n"},
	{"out of brackets", "duration: 1m\nredis: {hz: 5, timeout: 1}\n", "redis.hz", "null", "duration: 1m\nredis: {timeout: 1}\n"},
	{"after folded text", "description: >\n  One\n  two.\nduration: 1m\n", "seed", "2", "description: >\n  One\n  two.\nseed: 2\nduration: 1m\n"},
	{"a password", "duration: 1m\nredis: {hz: 5}\n", "redis.requirepass", "a, b", "duration: 1m\nredis: {hz: 5, requirepass: 'a, b'}\n"},
	{"a first step", "duration: 1m\nsteps: [] # none\n", "steps.0", "{at: 1s, crash: m1}", "duration: 1m\nsteps: # none\n  - {at: 1s, crash: m1}\n"},
	{"a step of several lines", "duration: 1m\nsteps:\n- at: 1s # soon\n  crash: m1\n", "steps.0.at", "2s", "duration: 1m\nsteps:\n- at: 2s # soon\n  crash: m1\n"},
	{"below such a step", "duration: 1m\nsteps:\n- at: 1s\n  crash: m1\n", "steps.1", "{at: 2s, heal: all}", "duration: 1m\nsteps:\n- at: 1s\n  crash: m1\n- {at: 2s, heal: all}\n"},
	{"the last step", "steps:\n  # why\n  - at: 1s\n    crash: m1\nduration: 1m\n", "steps.0", "null", "steps:\n  # why\nduration: 1m\n"},
	{
		"a step with between", "duration: 1m\nsteps:\n  - {at: 1s, network: {loss: 5%}, between: [m1, r1]}\n", "steps.0.at", "2s",
		"duration: 1m\nsteps:\n  - {at: 2s, network: {loss: 5%}, between: [m1, r1]}\n",
	},
	{
		"over a merge", "duration: 1m\nredis: &r {hz: 5}\nnodes:\n  r1: {<<: *r}\n", "nodes.r1.hz", "6",
		"duration: 1m\nredis: &r {hz: 5}\nnodes:\n  r1: {<<: *r, hz: 6}\n",
	},
	{
		"what an alias shares", "# Head.\nduration: 1m # long\nredis: &r {hz: 5}\nnodes:\n  r1: *r\n", "redis.hz", "6",
		"# Head.\nduration: 60s # long\nredis: {hz: 6}\nnodes:\n  r1: {hz: 5}\n",
	},
}

func TestRewriteChangesLittle(t *testing.T) {
	for _, c := range rewrites {
		s, err := Parse("", []byte(c.text))
		if err == nil {
			err = s.Set(c.path, c.value)
		}
		if err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		if got, _, err := s.Rewrite([]byte(c.text)); err != nil || string(got) != c.want {
			t.Errorf("%s: got %q and %v, want %q", c.name, got, err, c.want)
		}
	}
}

func FuzzRewrite(f *testing.F) {
	everything, err := os.ReadFile("testdata/everything.yaml")
	if err != nil {
		f.Fatal(err)
	}
	for i, c := range rewrites {
		f.Add(c.text, c.want)
		f.Add(c.text, rewrites[(i+1)%len(rewrites)].want)
		f.Add(c.text, string(everything))
		f.Add(string(everything), c.want)
	}
	f.Fuzz(func(t *testing.T, from, to string) {
		s, err := Parse("", []byte(to))
		if err != nil {
			return
		}
		want, err := Parse("", marshal(s.tree(), nil))
		if err != nil || !sameTree(want.tree(), s.tree()) {
			return // no file holds it as it is written
		}
		changed, _, err := s.Rewrite([]byte(from))
		if err != nil {
			return
		}
		if got, err := Parse("", changed); err != nil || !sameTree(got.tree(), s.tree()) {
			t.Errorf("%q to %q gives %q: %v", from, to, changed, err)
		}
	})
}
