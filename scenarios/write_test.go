package scenarios_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
)

func TestMarshalIsReadBack(t *testing.T) {
	comments := map[string]string{"": "two\nlines: 2", "sentinel.quorum": "a\nb: c", "steps.0": "x", "steps.1.at": "y", "zones": "z", "cluster": "\u2028w"}
	names := []string{everything}
	for _, builtin := range scenarios.Builtins() {
		names = append(names, builtin.Name)
	}
	for _, name := range names {
		s := load(t, name)
		check(t, name, parse(t, string(s.Marshal(nil))), s)
		check(t, name+" with comments", parse(t, string(s.Marshal(comments))), s)
	}
}

func TestAnyTextIsANameOrDescription(t *testing.T) {
	s := &scenarios.Scenario{Name: "a\x1b[31m</script>", Description: "'one'\n\"two\"\a", Duration: time.Second}
	resolve(t, s)
	text := string(s.Marshal(nil))
	check(t, "raw control characters", strings.ContainsAny(text, "\x1b\a"), false)
	check(t, "read back", parse(t, text), s)
}

func TestMarshalIsShort(t *testing.T) {
	s := &scenarios.Scenario{
		Duration: time.Minute,
		Sentinel: scenarios.Settings{"quorum": "2"},
		Redis:    scenarios.Settings{"Slave-Priority": "5", "save": ""},
		Steps:    []scenarios.Step{{Action: scenarios.Crash, Targets: []string{"m1"}}},
		Expect:   scenarios.Expect{Outcome: scenarios.Outcome{Failovers: scenarios.Exactly[int64](1)}},
	}
	check(t, "text", string(s.Marshal(map[string]string{"": "Found by hand.", "sentinel.quorum": "sentinel.conf:3"})), `# Found by hand.
duration: 60s
sentinel:
  quorum: 2 # sentinel.conf:3
redis: {replica-priority: 5, save: ""}
steps:
  - {at: 0s, crash: m1}
expect: {failovers: 1}
`)
}

func TestPasswordsAreNeverWritten(t *testing.T) {
	s := parse(t, `
duration: 9s
cluster: {clients: 1}
sentinel: {auth-pass: hunter 1, sentinel-pass: hunter2}
redis: {requirepass: '"hunter 1"', primaryauth: hunter3, tls-key-file-pass: hunter4}
client: {password: hunter 1}
steps:
  - {at: 1s, command: config set hz 5 REQUIREPASS hunter3, node: m1}
  - {at: 2s, command: SENTINEL SET mymaster auth-pass "hunter 1", node: s1}
  - {at: 3s, command: SENTINEL CONFIG SET sentinel-pass hunter5, node: s1}
  - {at: 4s, restart: r1, set: {masterauth: hunter6}}
`)
	text := string(s.Marshal(nil))
	masked := resolve(t, parse(t, text))
	for _, step := range s.Steps {
		text += step.Describe()
	}
	if strings.Contains(text, "hunter") {
		t.Error(text)
	}
	m1 := node(t, masked, "m1").Data
	check(t, "equal ones", node(t, masked, "s1").Sentinel.Watches[0].Auth.Password, m1.RequirePass)
	check(t, "different ones", m1.MasterAuth != m1.RequirePass, true)
	check(t, "in a command", masked.Scenario.Steps[0].Command, "config set hz 5 REQUIREPASS "+m1.MasterAuth)
	check(t, "a group's name", scenarios.MaskCommand("SENTINEL SET bypass quorum 2"), "SENTINEL SET bypass quorum 2")
}

func TestDescribe(t *testing.T) {
	var lines []string
	for _, step := range load(t, everything).Steps {
		lines = append(lines, step.Describe())
	}
	check(t, "steps", strings.Join(lines, "\n"), `crash q.0
stop q.1, s1
power-off east
restart q.0 (disk wiped, original config, replicaof current-master, new address)
join watch.example (id of s1)
leave s2
pause current-master for 3s
busy q.1 for 6s
fail-disk event-node for 60s
clock-jump leader by -1d
partition box | others
cut east <-> west
cut-one-way s1 -> all-sentinels
heal all
network latency 50ms between s1 and s2
dns fails for q.0
SENTINEL FAILOVER queue COORDINATED on s1
reseed 7`)
}

func TestCloneSharesNothing(t *testing.T) {
	s := load(t, everything)
	clone := s.Clone()
	check(t, "clone", clone, s)
	findShared(t, "scenario", reflect.ValueOf(s), reflect.ValueOf(clone))
}

func findShared(t *testing.T, path string, a, b reflect.Value) {
	t.Helper()
	kind := a.Kind()
	if (kind == reflect.Pointer && !a.IsNil() || (kind == reflect.Slice || kind == reflect.Map) && a.Len() > 0) && a.Pointer() == b.Pointer() {
		t.Errorf("%s is shared", path)
	}
	switch kind {
	case reflect.Pointer:
		findShared(t, path, a.Elem(), b.Elem())
	case reflect.Slice:
		for i := range a.Len() {
			findShared(t, fmt.Sprint(path, ".", i), a.Index(i), b.Index(i))
		}
	case reflect.Map:
		for _, key := range a.MapKeys() {
			findShared(t, fmt.Sprint(path, ".", key), a.MapIndex(key), b.MapIndex(key))
		}
	case reflect.Struct:
		for i := range a.NumField() {
			if field := a.Type().Field(i); field.IsExported() {
				findShared(t, path+"."+field.Name, a.Field(i), b.Field(i))
			}
		}
	default:
	}
}

const withSecrets = `
duration: 30s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 1000, auth-user: peer, auth-pass: hunter2, rename-command: SLAVEOF Hunter3}
redis:
  rename-command: {slaveof: HUNTER3, keys: ""}
  masteruser: peer
  masterauth: hunter2
  user:
    - default off
    - app on ">hunter 4" >hunter5 <hunter5 ~* +@all
    - "peer on #f52fbd32b2b3b86ff88ef6c490628285f482af15ddcb29541f94bcf526a3f6c7 ~* &* +@all"
nodes:
  r2: {user: late on >hunter6}
steps:
  - {at: 1s, command: SENTINEL SET mymaster rename-command SLAVEOF hunter3 auth-pass hunter2, node: s1}
  - {at: 2s, restart: r2, set: {rename-command: DEBUG hunter7, user: new on >hunter8}}
  - {at: 10s, crash: m1}
`

func TestLabelsHideSecretsAndReplayTheRun(t *testing.T) {
	s := parse(t, withSecrets)
	saved := string(s.Marshal(nil))
	shown := saved
	for _, step := range s.Steps {
		shown += step.Describe()
	}
	if lower := strings.ToLower(shown); strings.Contains(lower, "hunter") || strings.Contains(lower, "f52fbd32") {
		t.Errorf("a secret is in\n%s", shown)
	}
	first, err := sim.Run(s)
	check(t, "the run's error", err, nil)
	again, err := sim.Run(parse(t, saved))
	check(t, "the replay's error", err, nil)
	check(t, "failovers", first.Failovers, 1)
	check(t, "the client can write", first.Writes.Acked > 200, true)
	check(t, "the replay's digest", again.Digest, first.Digest)
}

func TestMaskCommandHidesNewNames(t *testing.T) {
	const line = "SENTINEL SET mymaster rename-command CONFIG hunter2 rename-command SLAVEOF REPLICAOF"
	check(t, "masked", scenarios.MaskCommand(line), strings.Replace(line, "hunter2", "******", 1))
}
