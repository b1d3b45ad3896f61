package conf

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	const clean = "port 26379\n" + watching + "sentinel down-after-milliseconds cache 4000\nsentinel known-replica cache 10.0.0.2 6379\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	want := importAll(t, files{"s.conf": clean}, Options{}).text
	for name, content := range map[string]string{
		"CRLF":               strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                 strings.ReplaceAll(clean, "\n", "\r"),
		"BOM":                "\ufeff" + clean,
		"UTF-16":             wide,
		"no final newline":   strings.TrimSpace(clean),
		"comments in GBK":    "# \xc9\xda\xb1\xf8 'x\n" + clean,
		"commented examples": clean + "# sentinel monitor other 10.9.9.9 1 1\n  #sentinel down-after-milliseconds cache 1\n",
		"upper case":         strings.NewReplacer("sentinel", "SENTINEL", "monitor", "Monitor", "down-after", "DOWN-AFTER").Replace(clean),
		"tabs and indents":   "\n\n" + strings.NewReplacer(" ", " \t", "\n", " \n\n    ").Replace(clean),
		"quotes":             strings.NewReplacer("cache", `"ca\x63he"`, "4000", "'4000'").Replace(clean),
		"old spelling":       strings.ReplaceAll(clean, "replica", "slave"),
		"last value wins":    "sentinel down-after-milliseconds cache 9\n" + clean,
		"Windows paths":      clean + "dir .\\10.0.0.1-Master\\state\nlogfile \"D:\\\\Redis\\\\s.log\"\n",
		"unused variable":    clean + "dir $DATA\nloglevel {{ .Values.level | default \"notice\" }}\n",
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, "the scenario", importAll(t, files{"s.conf": content}, Options{}).text, want)
		})
	}
}

// refusals are files that a real server refuses, with what an import says of each.
var refusals = []struct{ name, content, want string }{
	{"duplicate group", watching + "\nsentinel monitor cache 10.0.0.2 6379 2\n", "x.conf:3: Redis would refuse this line: duplicate master name"},
	{"trailing comment", "sentinel monitor cache 10.0.0.1 6379 2 # a majority", "x.conf:1: Redis would refuse this line: a comment cannot follow"},
	{"trailing comment on data", "appendonly yes # durable\n", "x.conf:1: Redis would refuse this line: a comment cannot follow"},
	{"no monitor line", "  sentinel parallel-syncs cache 5\n", "no such master: cache"},
	{"group in other case", watching + "sentinel parallel-syncs Cache 5\n", "no such master: Cache"},
	{"template", "{{- if .TLS }}\nport 0\n{{- end }}\n" + watching, "x.conf:1: Redis would refuse this line: it is a line of a template"},
	{"quorum 0", "sentinel monitor cache 10.0.0.1 6379 0\n", "quorum must be a number, 1 or more"},
	{"no quorum", "sentinel monitor cache 10.0.0.1 6379\n", "the form is sentinel monitor NAME HOST PORT QUORUM"},
	{"down-after in words", watching + "sentinel down-after-milliseconds cache soon\n", "x.conf:2: Redis would refuse"},
	{"mistyped", watching + "sentinel down-after-miliseconds cache 1\n", "did you mean down-after-milliseconds?"},
	{"without sentinel", watching + "failover-timeout cache 1\n", `needs the word "sentinel"`},
	{"short id", watching + "sentinel myid abc\n", "myid must have 40 characters"},
	{"replica twice", watching + strings.Repeat("sentinel known-replica cache 10.0.0.2 6379\n", 2), "duplicate replica"},
	{"open quote", "requirepass \"abc\n", "a quote is never closed"},
	{"unknown directive", "min-replica-to-write 1\n", "it has no directive min-replica-to-write"},
	{"a scenario's setting", "data-size 1gb\n", "it has no directive data-size"},
	{"true for yes", "appendonly true\n", "must be yes or no"},
	{"fraction of a size", "maxmemory 1.5gb\n", "must be a size"},
	{"space in a size", "repl-backlog-size 1 mb\n", "wrong number of arguments"},
	{"seconds with a unit", "min-replicas-max-lag 10s\n", "must be a whole number"},
	{"half a save point", "save 900\n", "must be pairs"},
	{"host:port", "replicaof 10.0.0.1:6379\n", "a host and a port"},
	{"mistyped TLS", "tls-replicaton yes\n", "it has no directive tls-replicaton"},
	{"no such choice", "loglevel info\n", "must be one of"},
	{"no such command", "rename-command CONFG x\n", "no such command to rename"},
	{"renamed twice", "rename-command CONFIG x\nrename-command CONFIG y\n", "x.conf:2: Redis would refuse"},
	{"new name taken", "rename-command CONFIG get\n", "already that of a command"},
	{"renamed on a sentinel", watching + "rename-command CONFIG x\n", "a sentinel has no such command"},
	{"told of a rename twice", watching + strings.Repeat("sentinel rename-command cache CONFIG x\n", 2), "x.conf:3: Redis would refuse"},
	{"no such rule", "user a on secret\n", "rule 2 is no ACL rule"},
	{"no such category", "user a on +@everything\n", "names a category"},
	{"user twice", "user a on\nuser a off\n", "x.conf:2: Redis would refuse"},
	{"users and an aclfile", "user a on\naclfile x.conf\n", "both an aclfile and user lines"},
	{"TLS without a certificate", "tls-replication yes\n", "x.conf:1: Redis would refuse to start: tls-replication needs tls-cert-file"},
	{"a replica in a cluster", "cluster-enabled yes\nreplicaof 10.0.0.1 6379\n", "cannot go with cluster-enabled"},
	{"a replica's name", watching + "sentinel known-replica cache db.invalid 1\n", "resolve-hostnames"},
	{"port too high", "port 70000\n", "a port is a number"},
}

func TestWhatRedisRefusesIsRefused(t *testing.T) {
	for _, c := range refusals {
		t.Run(c.name, func(t *testing.T) {
			files{"x.conf": c.content}.enter(t)
			_, err := Read([]string{"x.conf"}, Options{})
			if err == nil {
				t.Fatal("it was imported")
			}
			says(t, []string{err.Error()}, c.want)
			expect(t, "the number of problems", strings.Count(err.Error(), "\n")+1, 1)
		})
	}
}

func TestBadInput(t *testing.T) {
	for name, c := range map[string]struct {
		files
		want string
	}{
		"empty":           {files{"x.conf": "# nothing\n"}, "x.conf: has no directives"},
		"missing":         {files{}, "x.conf: "},
		"binary":          {files{"x.conf": "REDIS0011\x00\x01"}, "is not a text file"},
		"huge":            {files{"x.conf": strings.Repeat("#", MaxFileSize+1)}, "is over 8mb"},
		"YAML":            {files{"x.conf": "duration: 5s\n"}, "looks like YAML"},
		"watches nothing": {files{"x.conf": "port 26379\n"}, `no "sentinel monitor" line`},
		"missing include": {files{"x.conf": "include gone.conf\n"}, "x.conf:1: cannot find the included file gone.conf"},
		"includes itself": {files{"x.conf": "include x.conf\n"}, "x.conf:1: include cycle: x.conf includes x.conf"},
		"include cycle": {
			files{"x.conf": "include y.conf\n", "y.conf": "hz 5\ninclude ./x.conf\n"},
			"y.conf:2: include cycle: x.conf includes y.conf includes x.conf",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.enter(t)
			_, err := Read([]string{"x.conf"}, Options{})
			if err == nil {
				t.Fatal("it was imported")
			}
			says(t, []string{err.Error()}, c.want)
		})
	}
}

func TestIncludesThatMultiplyAreRefused(t *testing.T) {
	f := files{"j.conf": "hz 10\n"}
	for letter := 'a'; letter < 'j'; letter++ {
		f[string(letter)+".conf"] = strings.Repeat("include "+string(letter+1)+".conf\n", 10)
	}
	f.enter(t)
	if _, err := Read([]string{"a.conf"}, Options{}); err == nil || !strings.Contains(err.Error(), "files in one import") {
		t.Fatalf("got %v", err)
	}
}

func TestIncludeIsRelativeToTheWorkingDirectory(t *testing.T) {
	f := files{
		"conf/redis.conf":      "port 6379\nsave 900 1\nslave-priority 50\n",
		"conf/6381/redis.conf": "include redis.conf\ninclude conf.d/*.conf\nport 6381\nsave 60 5\nslaveof 127.0.0.1 6380\n",
		"conf/conf.d/a.conf":   "hz 20\n",
		"conf/conf.d/b.conf":   "hz 30\n",
	}
	for name, c := range map[string]struct {
		Options
		path string
	}{"found": {path: "conf/6381/redis.conf"}, "given": {Options{Workdir: "conf"}, "conf/6381/redis.conf"}, "directory": {path: "conf"}} {
		t.Run(name, func(t *testing.T) {
			r := importAll(t, f, c.Options, c.path)
			replica := r.node("r1")
			expect(t, "replicas", len(r.Groups[0].Replicas), 1)
			expect(t, "priority", replica.Data.ReplicaPriority, 50)
			expect(t, "hz", replica.Data.Hz, 30)
			expect(t, "save", replica.Settings["save"], "900 1 60 5")
			says(t, []string{r.text}, "127.0.0.1:6381")
		})
	}
}

func TestDataDirectives(t *testing.T) {
	r := importAll(t, files{"r.conf": `SLAVEOF 10.0.0.1 6379
slave-priority 110
min-slaves-to-write 1
min-slaves-max-lag 5
repl-backlog-size 2MB
appendonly YES
client-output-buffer-limit slave 1gb 64mb 30
client-output-buffer-limit pubsub 32mb 8mb 60
maxmemory 1gb
maxmemory-clients 5%
`}, Options{})
	data := r.node("r1").Data
	expect(t, "priority", data.ReplicaPriority, 110)
	expect(t, "the master's priority", r.node("m1").Data.ReplicaPriority, 100)
	expect(t, "min-replicas-to-write", data.MinReplicasToWrite, 1)
	expect(t, "min-replicas-max-lag", data.MinReplicasMaxLag, 5*time.Second)
	expect(t, "backlog", data.BacklogSize, 2<<20)
	expect(t, "appendonly", data.AppendOnly, true)
	expect(t, "buffer limit", data.ReplicaBufferLimit.Hard, 1<<30)
	expect(t, "save points when none is given", len(data.Save), 3)
	expect(t, "maxmemory", data.MaxMemory, 1<<30)
	says(t, r.Warnings, "r.conf:10: maxmemory-clients is left out")

	for content, points := range map[string]int{`save ""`: 0, "save 1 1\nsave \"\"\nsave 2 2": 1, `save "1 1 2 2"`: 2} {
		expect(t, content, len(importAll(t, files{"r.conf": content}, Options{}).node("m1").Data.Save), points)
	}
}

func TestANumberWithAUnitReadsAsInRedis(t *testing.T) {
	r := importAll(t, files{"s.conf": watching + "sentinel down-after-milliseconds cache 30s\n"}, Options{})
	expect(t, "down-after", r.watch("s1", 0).DownAfter, 30)
	says(t, r.Warnings, "s.conf:2: Redis reads down-after-milliseconds 30s as 30")
}

func TestPlaceholdersAreNamedAndCanBeGiven(t *testing.T) {
	for _, form := range []string{"$WAIT", "${WAIT}", "${WAIT:-5000}", "$(WAIT)", "{{ WAIT | default(5) }}", "<%= WAIT %>", "<WAIT>", "__WAIT__", "%WAIT%", "@WAIT@", "WAIT"} {
		t.Run(form, func(t *testing.T) {
			f := files{"s.conf": "sentinel monitor ${NAME} 10.0.0.1 6379 $QUORUM\nsentinel down-after-milliseconds ${NAME} " + form + "\n"}
			f.enter(t)
			_, err := Read([]string{"s.conf"}, Options{})
			if err == nil {
				t.Fatal("it was imported")
			}
			if strings.Contains(form, "5") { // a default is never shown
				form = "WAIT"
			}
			expect(t, "the error", err.Error(), "s.conf:1: ${NAME} is not filled in; give it with --var NAME=VALUE\n"+
				"s.conf:1: $QUORUM is not filled in; give it with --var QUORUM=VALUE\n"+
				"s.conf:2: "+form+" is not filled in; give it with --var WAIT=VALUE")
			r := importAll(t, f, Options{Variables: map[string]string{"NAME": "cache", "QUORUM": "2", "WAIT": "7000"}})
			expect(t, "group", r.Groups[0].Name, "cache")
			expect(t, "down-after", r.watch("s1", 0).DownAfter, 7000)
		})
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range refusals {
		f.Add(c.content, watching)
	}
	f.Add(watching+"sentinel myid "+id("a")+"\nsentinel known-sentinel cache 10.0.0.2 26379 "+id("b")+"\nsentinel auth-pass cache $X\n",
		"replicaof 10.0.0.1 6379\nbind 10.0.0.2\nrename-command CONFIG x\nuser default on >a\nsave 1 1\n")
	for _, c := range sets {
		f.Add(c.files["sentinel.conf"], c.files["redis.conf"])
	}
	files{}.enter(f)
	f.Fuzz(func(t *testing.T, first, second string) {
		if lower := strings.ToLower(first + second); strings.Contains(lower, "include") || strings.Contains(lower, "aclfile") || strings.Contains(first+second, `\x`) {
			t.Skip("it might name a file outside the test's directory")
		}
		for name, content := range map[string]string{"a.conf": first, "b.conf": second} {
			if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if imported, err := Read([]string{"a.conf", "b.conf"}, Options{}); err == nil {
			readBack(t, imported)
		}
	})
}

func TestAPlaceholdersDefaultIsNeverShown(t *testing.T) {
	for _, form := range []string{"${P:-hunter2}", "${P=hunter2}", `{{ p | default("hunter2") }}`, `{{ "hunter2" | quote }}`, "<%= ENV.fetch('P','hunter2') %>", "$(echo hunter2)"} {
		r := importAll(t, shared(logsIn, "requirepass hunter2\nmasterauth "+form+"\n"), Options{})
		says(t, r.unknowns(), "is not filled in")
		files{"r.conf": "user app on " + form + "\n"}.enter(t)
		_, err := Read([]string{"."}, Options{})
		if err == nil || strings.Contains(fmt.Sprint(r.text, r.Unknowns, err), "hunter2") {
			t.Errorf("%s gives %v and\n%s", form, err, r.text)
		}
	}
}

func TestBindIsNoTroubleInProtectedMode(t *testing.T) {
	const protected = "protected-mode yes\nbind 10.0.0.1 127.0.0.1\n"
	r := importAll(t, files{"s.conf": watching + protected, "r.conf": protected}, Options{})
	expect(t, "the warnings", strings.Join(r.Warnings, "\n"), "")
}

func TestGroupsThatMayBeMeantAsOne(t *testing.T) {
	r := importAll(t, files{"a.conf": watching, "b.conf": "sentinel monitor Cache 10.0.0.1 6379 2\n"}, Options{})
	says(t, r.unknowns(), `a.conf:1 calls the master "cache", and b.conf:1 calls it "Cache"`)
	r = importAll(t, files{"a.conf": watching, "b.conf": "sentinel monitor Cache 10.0.0.2 6379 2\n"}, Options{})
	says(t, r.Warnings, `the group "Cache" is not the group "cache"`)
}
