package conf

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	_ "github.com/sentsim/sentsim/internal/tools/seeded"
	"github.com/sentsim/sentsim/sim"
)

const (
	guarded = "requirepass hunter2\nmasterauth hunter2\n"
	logsIn  = "sentinel auth-pass cache hunter2\n"
	open    = "protected-mode no\n"
	follows = "replicaof 10.0.0.1 6379\n"
	certs   = "tls-cert-file c\ntls-key-file k\ntls-ca-cert-file a\n"
	tlsOnly = certs + "tls-replication yes\nport 0\ntls-port 6379\n"
	fast    = "sentinel down-after-milliseconds cache 2000\nsentinel failover-timeout cache 10000\n"
)

// shared is one sentinel's file, which lists the others, and one file for all data nodes.
func shared(sentinel, data string) files {
	return files{"sentinel.conf": rewritten(1, 2, 3) + fast + sentinel, "redis.conf": data}
}

// fresh has a file for each server, and none of them has run.
func fresh(sentinel string, data ...string) files {
	f := files{}
	for i := range data {
		f[fmt.Sprintf("s%d.conf", i+1)], f[fmt.Sprintf("r%d.conf", i+1)] = watching+fast+sentinel, data[i]
	}
	return f
}

func (f files) with(more files) files {
	f = maps.Clone(f)
	maps.Copy(f, more)
	return f
}

func threeHosts(data string) files {
	f := files{}
	for n, peers := range map[int][]int{1: {2, 3}, 2: {1, 3}, 3: {1, 2}} {
		f[fmt.Sprint(n, "/sentinel.conf")] = rewritten(n, peers...) + fast
		f[fmt.Sprint(n, "/redis.conf")] = data + strings.Repeat(follows, min(n-1, 1))
	}
	return f
}

const shareApp = "user app on >hunter2 ~* &* +@all\nmasteruser app\nmasterauth hunter2\n"

const aclUsers = "user default off\nuser peer on >hunter2 ~* &* +@all\n"

// sets are deployments, with whether they fail over and what an import says of them.
var sets = map[string]struct {
	files
	broken           bool
	has, lacks       string // in the scenario's text
	warning, unknown string
}{
	"sound":                        {files: shared(logsIn, guarded), lacks: "known-"},
	"no masterauth":                {files: shared(logsIn, "requirepass hunter2\n"), broken: true, lacks: "masterauth:", warning: "has no masterauth"},
	"masterauth alone":             {files: shared("", open+"masterauth hunter2\n"), broken: true, lacks: "requirepass:", warning: "has no requirepass"},
	"an auth-pass nobody asks for": {files: shared(logsIn, open), has: "auth-pass:", lacks: "requirepass:"},
	"only a replica's file":        {files: shared(logsIn, follows+guarded)},
	"a user line beats requirepass": {
		files: shared(logsIn, guarded+"user default on >other ~* &* +@all\n"), broken: true, warning: "password for the user default",
	},
	"a rewrite repeats requirepass": {
		files: shared(logsIn, guarded+"user default on sanitize-payload #f52fbd32b2b3b86ff88ef6c490628285f482af15ddcb29541f94bcf526a3f6c7 ~* &* +@all\n"), lacks: "user:",
	},
	"a masked hash": {files: shared(logsIn, guarded+"user default on #"+strings.Repeat("0", 64)+" ~* &* +@all\n"), unknown: "has been masked"},
	"an app with its own keys": {
		files: shared(logsIn+"sentinel auth-user cache peer\n", "masteruser peer\nmasterauth hunter2\nuser default off\nuser peer on >hunter2 &* +@all\nuser app on >a ~app:* +@all\n"),
	},
	"one placeholder for all":  {files: shared("sentinel auth-pass cache ${P}\n", "requirepass ${P}\nmasterauth ${P}\n")},
	"a placeholder and a word": {files: shared("sentinel auth-pass cache ${P}\n", guarded), unknown: "${P} is not filled in"},
	"a placeholder in a rule":  {files: shared(logsIn, "masterauth hunter2\nuser default on >${P} ~* &* +@all\n"), unknown: "${P} is not filled in"},

	"an aclfile": {
		files: shared(logsIn+"sentinel auth-user cache peer\n", "aclfile /etc/redis/users.acl\nmasteruser peer\nmasterauth hunter2\n").with(files{"users.acl": aclUsers}), has: "default off",
	},
	"an aclfile elsewhere, that shuts out": {
		files: shared(logsIn, guarded+"aclfile /none/users.acl\n").with(files{"acl/users.acl": aclUsers}), broken: true, warning: "has no password",
	},
	"an aclfile called .conf": {files: shared(logsIn, guarded+"aclfile users.conf\n").with(files{"users.conf": "user default on >hunter2 ~* &* +@all\n"}), lacks: "r3"},
	"an aclfile beats requirepass": {
		files: shared(logsIn, guarded+"aclfile users.acl\n").with(files{"users.acl": "user app on\n"}), broken: true, warning: "ignores requirepass",
	},
	"a missing aclfile": {files: shared(logsIn+"sentinel auth-user cache s\n", "aclfile gone.acl\nmasterauth x\n"), unknown: "gone.acl was not given"},

	"protected mode":                  {files: shared("", "protected-mode yes\n"), broken: true},
	"protected mode with a password":  {files: shared(logsIn, guarded+"protected-mode yes\n")},
	"protected mode, by default":      {files: fresh("", "hz 10\n", follows, follows), broken: true, warning: "protected-mode"},
	"protected mode, shown to be off": {files: shared("", "hz 10\n"), lacks: "protected-mode:"},
	"protected sentinels":             {files: shared("protected-mode yes\n", open), broken: true},
	"all on loopback": {
		files: files{
			"s.conf": "bind 127.0.0.1\nsentinel monitor cache 127.0.0.1 7000 1\nsentinel current-epoch 0\n" + fast,
			"a.conf": "port 7000\nbind 127.0.0.1 10.0.0.1\nprotected-mode yes\n", "b.conf": "port 7001\nbind 127.0.0.1\nreplicaof 127.0.0.1 7000\n",
		}, lacks: "r2", warning: "taken to be alone",
	},
	"bind to loopback":          {files: shared("", open+"bind 127.0.0.1 -::1\n"), broken: true, warning: "only loopback"},
	"sentinels on loopback":     {files: shared("bind localhost\n", open), broken: true, warning: "only loopback"},
	"bind to loopback and more": {files: shared("bind 127.0.0.1 10.0.0.1\n", open+"bind 127.0.0.1 10.0.0.1\n"), has: "bind: 127.0.0.1 self", warning: "on Redis 6.2"},
	"bind to another network":   {files: shared("", open+"bind 172.16.0.1\n"), broken: true, warning: "bind does not have 10.0.0.1"},
	"bind to IPv6 alone":        {files: shared("", open+"bind ::\n"), broken: true, warning: "IPv6"},
	"bind that 6.2 dials from":  {files: shared("bind * -::*\n", open), has: "bind: '*", warning: "on Redis 6.2"},
	"forwarded address":         {files: shared("", open+"bind 172.16.0.1\nreplica-announce-ip 10.0.0.1\n"), lacks: "bind:"},
	"a port that may be forwarded": {
		files: threeHosts(open).with(files{"2/redis.conf": open + follows + "port 7000\nreplica-announce-port 6379\n"}), unknown: "2/redis.conf announces port 6379",
	},
	"an address that may be forwarded": {
		files: threeHosts(open).with(files{"2/redis.conf": open + follows + "bind 172.16.0.2\nreplica-announce-ip 10.0.0.2\n"}), unknown: "announces 10.0.0.2",
	},
	"a port at which a sentinel has reached the master": {files: threeHosts(open).with(files{"1/redis.conf": open + "port 7000\nreplica-announce-port 6379\n"})},
	"a user that all data nodes share": {
		files: fresh("sentinel auth-user cache app\n"+logsIn, shareApp+"requirepass a\n", shareApp+"requirepass b\n"+follows, shareApp+"requirepass c\n"+follows),
		has:   "username: app", unknown: "log in as the user app",
	},
	"another port": {files: shared("", open+"port 6380\n"), broken: true, warning: "listens on port 6380"},

	"TLS everywhere":        {files: shared(certs+"tls-replication yes\nport 0\ntls-port 26379\n", open+tlsOnly)},
	"TLS on data alone":     {files: shared("", open+tlsOnly), broken: true},
	"TLS but not to peers":  {files: shared(certs+"tls-replication yes\n", open+tlsOnly), broken: true},
	"TLS beside plain text": {files: shared("", open+certs+"tls-port 6380\n")},
	"TLS to the plain port": {
		files: shared(certs+"tls-replication yes\nport 0\ntls-port 26379\n", open+certs+"tls-port 6380\ntls-replication yes\n"), broken: true, has: "monitor: m1 6379",
	},
	"TLS, and no redis.conf": {files: files{"s.conf": rewritten(1, 2, 3) + fast + certs + "tls-replication yes\nport 0\ntls-port 26379\n"}, unknown: "no redis.conf"},
	"users, and no sentinel.conf": {
		files: files{"r.conf": tlsOnly + follows + aclUsers + "masteruser peer\nmasterauth hunter2\n"}, has: "auth-user: peer", unknown: "no sentinel's file",
	},

	"the master as a replica": {files: shared("sentinel known-replica cache 10.0.0.1 6379\n", open), has: "known-replica: m1", warning: "lists the master itself"},
	"a sentinel that lists itself": {
		files: shared("sentinel announce-ip 10.0.0.1\nsentinel known-sentinel cache 10.0.0.1 26379 "+id("9")+"\n", open), has: "known-sentinel: s1 26379 id-", warning: "one more voter",
	},
	"two masters in one epoch": {
		files: fresh("", open, open+follows, open+follows).with(files{"s1.conf": "sentinel monitor cache 10.0.0.9 6379 2\n" + fast}), broken: true, has: "s1: {monitor: 198.51.100.1}", warning: "neither is newer",
	},
	"the master by loopback on its own host": {
		files: fresh("", open, open+follows, open+follows).with(files{"s1.conf": "sentinel monitor cache 127.0.0.1 6379 2\n" + fast}), broken: true, unknown: "loopback address for the master", warning: "neither is newer",
	},
	"a template with a myid": {
		files: files{"s.conf": watching + fast + "sentinel myid " + id("1"), "r.conf": open + follows}, broken: true, warning: "have the myid", unknown: "share this file",
	},
	"a chain": {
		files: fresh("", open, open+follows+"bind 10.0.0.2\n", open+"replicaof 10.0.0.2 6379\n"), has: "r2: {replicaof: r1}", warning: "r2 follows r1",
	},
	"replicas of nobody": {
		files: fresh("", open, open+"replicaof 10.0.0.9 6379\n", open+"replicaof 10.0.0.9 6379\n"), broken: true, warning: "where the files have no server",
	},
	"replicas that announce the master": {
		files: fresh("", open+follows+"replica-announce-ip 10.0.0.1\n", open, open+follows+"replica-announce-ip 10.0.0.1\n"), broken: true, warning: "the address of m1",
	},
	"replicas that announce loopback": {
		files: fresh("", open, open+follows+"replica-announce-ip 127.0.0.1\n", open+follows+"replica-announce-ip localhost\n"), broken: true, warning: "is a loopback address",
	},
	"replicas that announce names": {
		files: fresh("", open, open+follows+"replica-announce-ip b\n", open+follows+"replica-announce-ip c\n"), broken: true, warning: "resolve-hostnames",
	},
	"names that are resolved": {
		files: fresh("sentinel resolve-hostnames yes\n", open, open+follows+"replica-announce-ip b\n", open+follows+"replica-announce-ip c\n"),
	},
	"sentinels that announce one address": {
		files: fresh("sentinel announce-ip 10.0.0.7\n", open, open+follows, open+follows), has: "announce-ip: s1", warning: "the address of s1",
	},
	"localhost without resolve-hostnames": {
		files:  files{"s.conf": "sentinel monitor cache localhost 6379 1\nsentinel current-epoch 0\n" + fast, "r.conf": "port 6380\nreplicaof localhost 6379\n"},
		broken: true, warning: "does not start",
	},

	"a sentinel's template":  {files: threeHosts(open).with(files{"base.conf": watching}), has: "sentinels: 3", warning: "base.conf: passed over as a template"},
	"a data node's template": {files: threeHosts(open).with(files{"base.conf": "bind 127.0.0.1\n"}), lacks: "r3", warning: "base.conf: passed over as a template"},
	"templates not filled in": {
		files: threeHosts(open).with(files{"s.conf": "sentinel monitor cache $M 6379 $Q\n", "r.conf": "replicaof $M 6379\n"}), has: "sentinels: 3", warning: "not filled in",
	},
	"hidden directives":  {files: shared("", open+"aof-disable-auto-gc no\nloading-process-events-interval-bytes 1024\nrepl-rdb-channel no\ntcp-keepalive 60000\nserver_cpulist 0\n")},
	"Valkey's own names": {files: shared(logsIn, "requirepass hunter2\nprimaryauth hunter2\ndual-channel-replication-enabled yes\n"), has: "version: valkey"},
	"production settings": {
		files: shared("timeout 300\n", open+"timeout 300\nmaxmemory 4gb\nmaxmemory-policy allkeys-lru\nrepl-diskless-load swapdb\nlua-time-limit 0\n"),
	},
	"Redis Cluster":     {files: shared("", open+"cluster-enabled yes\n"), unknown: "cluster-enabled is left out"},
	"an unseen include": {files: shared("", open+"include conf.d/*.conf\n"), unknown: "matches no file"},
}

func TestSetsOfFiles(t *testing.T) {
	for name, c := range sets {
		t.Run(name, func(t *testing.T) {
			r := importAll(t, c.files, Options{})
			defer func() {
				if t.Failed() {
					t.Log(r.text)
				}
			}()
			says(t, []string{r.text}, c.has)
			for _, text := range []string{c.lacks, "hunter2", "f52fbd32"} {
				expect(t, "having "+text, text != "" && strings.Contains(r.text, text), false)
			}
			says(t, r.Warnings, c.warning)
			says(t, r.unknowns(), c.unknown)
			expect(t, "having warnings", len(r.Warnings) > 0, c.warning != "")
			expect(t, "having unknowns", len(r.Unknowns) > 0, c.unknown != "")
			expect(t, "failing over", failsOver(t, r), !c.broken)
		})
	}
}

// failsOver reports whether, a minute after the master's crash, another node has taken over its writes.
func failsOver(t *testing.T, r result) bool {
	t.Helper()
	scenario := r.Plan.Scenario.Clone()
	scenario.Steps[0].At, scenario.Duration = time.Minute, 2*time.Minute
	result, err := sim.Run(scenario)
	if err != nil {
		t.Fatal(err)
	}
	const mostBeforeTheCrash = 600
	return result.Failovers > 0 && result.Writes.Acked-result.Writes.Lost > mostBeforeTheCrash
}

// TestAnyMixOfLinesIsImportedOrRefused draws deployments from the lines of the sets.
func TestAnyMixOfLinesIsImportedOrRefused(t *testing.T) {
	lines := map[bool][]string{} // by whether they are a sentinel's
	for _, c := range sets {
		for _, content := range c.files {
			isSentinel := strings.Contains(content, "sentinel ")
			for line := range strings.Lines(strings.ReplaceAll(content, certs, "")) {
				if !strings.Contains(line, "$") && !strings.HasPrefix(line, "sentinel monitor") {
					lines[isSentinel] = append(lines[isSentinel], strings.TrimSpace(line))
				}
			}
		}
	}
	draw := func(t *rapid.T, isSentinel bool) string {
		choices := slices.Compact(slices.Sorted(slices.Values(lines[isSentinel])))
		return certs + strings.Join(rapid.SliceOfNDistinct(rapid.SampledFrom(choices), 0, 6, strings.Clone).Draw(t, "lines"), "\n")
	}
	rapid.Check(t, func(rt *rapid.T) {
		f := files{}
		for i := range rapid.IntRange(0, 3).Draw(rt, "sentinels") {
			master := rapid.SampledFrom([]string{"10.0.0.1 6379", "10.0.0.2 6379", "10.0.0.1 6380", "127.0.0.1 6379", "db 6379"}).Draw(rt, "master")
			f[fmt.Sprint(i, "/s.conf")] = "sentinel monitor cache " + master + " 2\n" + draw(rt, true)
		}
		for i := range rapid.IntRange(max(0, 1-len(f)), 4).Draw(rt, "data nodes") {
			f[fmt.Sprint(i, "/r.conf")] = draw(rt, false)
		}
		f.enter(t)
		imported, err := Read([]string{"."}, Options{})
		if err != nil {
			if !strings.Contains(err.Error(), ".conf") || strings.Contains(err.Error(), "hunter2") {
				rt.Fatalf("the error names no file, or has a password: %v", err)
			}
			return
		}
		r := readBack(t, imported)
		if _, err := sim.Run(r.Plan.Scenario); err != nil || strings.Contains(r.text, "hunter2") {
			rt.Fatalf("%v in\n%s", err, r.text)
		}
	})
}
