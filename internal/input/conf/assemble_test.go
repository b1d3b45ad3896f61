package conf

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sentsim/sentsim/scenarios"
)

// rewritten is the file of a sentinel that has run, on host 10.0.0.N, with peers on the other hosts given.
func rewritten(n int, peers ...int) string {
	content := watching + "sentinel myid " + id(fmt.Sprint(n)) + "\nsentinel current-epoch 3\n" +
		"sentinel known-replica cache 10.0.0.2 6379\nsentinel known-replica cache 10.0.0.3 6379\n"
	for _, peer := range peers {
		content += fmt.Sprintf("sentinel known-sentinel cache 10.0.0.%d 26379 %s\n", peer, id(fmt.Sprint(peer)))
	}
	return content
}

func TestOneTemplateIsEnough(t *testing.T) {
	r := importAll(t, files{"s.conf": watching}, Options{})
	expect(t, "sentinels", r.sentinels(), 3)
	expect(t, "replicas", len(r.Groups[0].Replicas), 2)
	for _, unknown := range []string{"3 sentinels are taken to share this file", "no replica", "Redis's defaults"} {
		says(t, r.unknowns(), unknown)
	}
	says(t, r.Assumed, "a separate host for")
	says(t, []string{r.text}, "down-after-milliseconds: 30000 # not set")
	expect(t, "sentinels when told", importAll(t, files{"s.conf": watching}, Options{Sentinels: 5}).sentinels(), 5)
}

func TestOneRewrittenFileGivesTheLayout(t *testing.T) {
	r := importAll(t, files{"s.conf": rewritten(1, 2, 3) + "user default on nopass sanitize-payload ~* &* +@all\n"}, Options{})
	expect(t, "sentinels", r.sentinels(), 3)
	for data, sentinel := range map[string]string{"m1": "s1", "r1": "s2", "r2": "s3"} {
		expect(t, sentinel+"'s host", r.node(sentinel).Host, r.node(data).Host)
	}
	says(t, r.Assumed, "s1 runs on 10.0.0.1")
	expect(t, "warnings", len(r.Warnings), 0)
}

func TestASentinelThatMetNobodyIsAlone(t *testing.T) {
	r := importAll(t, files{"s.conf": rewritten(1)}, Options{})
	expect(t, "sentinels", r.sentinels(), 1)
	says(t, r.Warnings, "taken to be alone")
}

func TestStaleSentinels(t *testing.T) {
	three := files{"1.conf": rewritten(1, 2, 3, 7, 8), "2.conf": rewritten(2, 1, 3, 7, 8), "3.conf": rewritten(3, 1, 2, 8)}
	for name, c := range map[string]struct {
		files
		Options
		live  int
		stale string
	}{
		"all files":          {three, Options{}, 3, "2 2 1"},
		"told of one more":   {three, Options{Sentinels: 4}, 4, "1 1 0"},
		"one file":           {files{"1.conf": rewritten(1, 2, 3, 7, 8)}, Options{}, 5, "0 0 0"},
		"one file, and told": {files{"1.conf": rewritten(1, 2, 3, 7, 8)}, Options{Sentinels: 3}, 3, "2 2 2"},
		"unknown to a peer":  {files{"1.conf": rewritten(1, 2, 3, 7), "2.conf": rewritten(2, 1, 3)}, Options{}, 3, "1 0 1"},
		"port 0":             {files{"1.conf": rewritten(1, 2, 3) + "sentinel known-sentinel cache 10.0.0.3 0 " + id("9")}, Options{}, 3, "1 1 1"},
	} {
		t.Run(name, func(t *testing.T) {
			r := importAll(t, c.files, c.Options)
			expect(t, "sentinels", r.sentinels(), c.live)
			stale := fmt.Sprint(r.node("s1").Sentinel.StaleSentinels, r.node("s2").Sentinel.StaleSentinels, r.node("s3").Sentinel.StaleSentinels)
			expect(t, "stale", stale, c.stale)
		})
	}
}

func TestSeveralIDsAtOneAddress(t *testing.T) {
	r := importAll(t, files{"s.conf": rewritten(1, 2, 3) + "sentinel known-sentinel cache 10.0.0.3 26379 " + id("9")}, Options{})
	expect(t, "sentinels", r.sentinels(), 3)
	says(t, r.Warnings, "s.conf:8: a stale known-sentinel line")
}

func TestClonedID(t *testing.T) {
	r := importAll(t, files{"1.conf": rewritten(1), "2.conf": rewritten(1), "3.conf": rewritten(3)}, Options{})
	expect(t, "s2's id", r.node("s2").Sentinel.MyID, idLabel(id("1")))
	expect(t, "s1's id", r.node("s1").Sentinel.MyID, idLabel(id("1")))
	expect(t, "s3's id", r.node("s3").Sentinel.MyID, "")
}

func TestGroupsAndDifferencesBetweenSentinels(t *testing.T) {
	const both = "sentinel monitor b 10.0.0.1 7002 2\nsentinel known-slave b 10.0.0.1 7005\nsentinel monitor a 10.0.0.1 7001 2\nsentinel known-slave a 10.0.0.2 7004\n"
	r := importAll(t, files{
		"1.conf": both, "2.conf": both + "sentinel down-after-milliseconds a 900\n", "3.conf": "sentinel monitor b 10.0.0.1 7002 3\n",
		"7004.conf": "port 7004\nreplicaof 10.0.0.1 7001\nreplica-priority 7\n",
	}, Options{})
	expect(t, "groups", r.Groups[0].Name+r.Groups[1].Name, "ba")
	expect(t, "s1's down-after for a", r.watch("s1", 1).DownAfter, 30000)
	expect(t, "s2's down-after for a", r.watch("s2", 1).DownAfter, 900)
	expect(t, "s2's down-after for b", r.watch("s2", 0).DownAfter, 30000)
	expect(t, "s3's quorum", r.watch("s3", 0).Quorum, 3)
	expect(t, "s3's groups", len(r.node("s3").Sentinel.Watches), 1)
	expect(t, "a-r1's priority", r.node("a-r1").Data.ReplicaPriority, 7)
	expect(t, "nodes on 10.0.0.1", len(r.Members["10.0.0.1"]), 3)
}

func TestTheLatestConfigurationNamesTheMaster(t *testing.T) {
	r := importAll(t, files{
		"1.conf": watching + "sentinel known-replica cache 10.0.0.2 6379\n",
		"2.conf": "sentinel monitor cache 10.0.0.2 6379 2\nsentinel config-epoch cache 4\nsentinel known-replica cache 10.0.0.1 6379\n",
	}, Options{})
	says(t, []string{r.text}, "m1  10.0.0.2:6379")
	expect(t, "replicas", len(r.Groups[0].Replicas), 1)
	says(t, r.Warnings, "1.conf:1: names 10.0.0.1:6379 as the master")
}

func TestADirectoryForEachHost(t *testing.T) {
	const follows = "replicaof 10.0.0.1 6379\n"
	r := importAll(t, files{
		"a/redis.conf": follows + "replica-priority 1\n", "a/sentinel.conf": watching,
		"b/redis.conf": "appendonly yes\n", "b/sentinel.conf": watching,
		"c/redis.conf": follows, "c/sentinel.conf": watching,
		"c/sysctl.conf": "vm.overcommit_memory = 1\n", "c/.old/sentinel.conf": watching, "c/sentinel.conf.bak": watching,
	}, Options{})
	expect(t, "sentinels", r.sentinels(), 3)
	expect(t, "the master's appendonly", r.node("m1").Data.AppendOnly, true)
	for data, sentinel := range map[string]string{"r1": "s1", "m1": "s2", "r2": "s3"} {
		expect(t, sentinel+"'s host", r.node(sentinel).Host, r.node(data).Host)
	}
	says(t, r.Warnings, "sysctl.conf: passed over")
}

func TestHostNamesAndZones(t *testing.T) {
	zones := Options{Zones: []scenarios.Place{{Name: "east", Members: []string{"DB-1", "s1"}}, {Name: "west", Members: []string{"db-2"}}}}
	const named = "sentinel monitor cache db-1 6379 2\nsentinel known-replica cache db-2 6379\n"
	r := importAll(t, files{"s.conf": named + "sentinel resolve-hostnames yes\n"}, zones)
	expect(t, "names are resolved", r.Plan.Scenario.DNS != nil, true)
	expect(t, "announce-hostnames", r.node("s1").Sentinel.AnnounceHostnames, false)
	expect(t, "zones", r.node("m1").Zone+" "+r.node("s1").Zone+" "+r.node("r1").Zone, "east east west")
	says(t, importAll(t, files{"s.conf": named}, Options{}).Warnings, "s.conf:1: this sentinel does not start")
}

func TestPasswords(t *testing.T) {
	const secret = "hunter2"
	const hash = "f52fbd32b2b3b86ff88ef6c490628285f482af15ddcb29541f94bcf526a3f6c7"
	for name, c := range map[string]struct{ sentinel, data, mismatch string }{
		"equal":            {"sentinel auth-pass cache hunter2", guarded, ""},
		"with a dollar":    {"sentinel auth-pass cache hunter2$x", "requirepass \"hunter2$x\"\nmasterauth hunter2$x", ""},
		"different":        {"sentinel auth-pass cache hunter22", guarded, "s1's auth-pass is not m1's requirepass"},
		"after the dollar": {"sentinel auth-pass cache hunter2$x", "requirepass hunter2$y", "s1's auth-pass is not m1's requirepass"},
		"missing":          {"", guarded, "s1 has no auth-pass"},
		"left open":        {"sentinel auth-pass cache ${PASSWORD}", guarded, ""},
		"hashed":           {"sentinel auth-pass cache hunter2", "masterauth hunter2\nuser default on #" + hash + " ~* +@all", ""},
		"ACL user":         {"sentinel auth-user cache s\nsentinel auth-pass cache hunter2s", guarded + "user s on >hunter2s +@all", ""},
		"wrong ACL user":   {"sentinel auth-user cache s\nsentinel auth-pass cache hunter2t", guarded + "user s on >hunter2s +@all", "s1's auth-pass is not"},
		"renamed command":  {"sentinel rename-command cache config hunter2", "protected-mode no\nrename-command CONFIG hunter2", ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := importAll(t, files{"s.conf": watching + c.sentinel, "r.conf": c.data}, Options{})
			if text := strings.ToLower(r.text); strings.Contains(text, secret) || strings.Contains(text, hash) {
				t.Errorf("the password is in\n%s", r.text)
			}
			if c.mismatch == "" {
				expect(t, "warnings", strings.Join(r.Warnings, "; "), "")
			} else {
				says(t, r.Warnings, c.mismatch)
			}
			master := r.node("m1").Data
			auth := r.watch("s1", 0).Auth
			admitted := auth.Password == master.RequirePass && auth.User == "" || slices.ContainsFunc(master.Users, func(rules []string) bool {
				return slices.Contains(rules, ">"+auth.Password)
			})
			expect(t, "the scenario's passwords match", admitted, c.mismatch == "")
			expect(t, "CONFIG's name", r.watch("s1", 0).Renames.Name("CONFIG"), master.Renames.Name("CONFIG"))
		})
	}
}

func TestErrorsHoldNoPassword(t *testing.T) {
	for _, content := range []string{
		"requirepass\nhunter2", "requirepass hunter2 hunter2", "masterauth \"hunter2", "requirepas hunter2", "requirepass=hunter2",
		watching + "sentinel auth-pass hunter2", watching + "sentinel auth-pass hunter2 cache", watching + "sentinel hunter2",
		"requirepass\n$hunter2", "requirepass\nhunter2 x",
	} {
		files{"x.conf": content}.enter(t)
		if _, err := Read([]string{"x.conf"}, Options{}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave %v", content, err)
		}
	}
}

func TestOnlyVariablesThatAreNoPasswordArePublic(t *testing.T) {
	r := importAll(t, files{"s.conf": "sentinel monitor cache 10.0.0.1 6379 $Q\nsentinel auth-pass cache $P\n"},
		Options{Variables: map[string]string{"Q": "2", "P": "hunter2", "UNUSED": "hunter2"}})
	expect(t, "public variables", strings.Join(r.PublicVariables, " "), "Q")
}
