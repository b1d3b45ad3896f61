package audit_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sentsim/sentsim/internal/input/conf"
	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/sim/audit"
	"github.com/sentsim/sentsim/sim/diagnose"
)

// configs are the lines of each server's file, by the name that an import gives it.
type configs map[string][]string

const secret = "hunter2"

var servers = []string{"m1", "r1", "r2", "s1", "s2", "s3"}

func soundConfigs() configs {
	c := configs{}
	for i, name := range servers {
		c[name] = []string{fmt.Sprint("bind 10.0.0.", i%3+1)}
	}
	c.put("m1 r1 r2", "appendonly yes; min-replicas-to-write 1; requirepass hunter2; masterauth hunter2")
	c.put("r1 r2", "replicaof 10.0.0.1 6379")
	c.put("s1 s2 s3", "sentinel monitor cache 10.0.0.1 6379 2; sentinel auth-pass cache hunter2; sentinel down-after-milliseconds cache 5000; sentinel failover-timeout cache 15000")
	return c
}

// subject is the words by which one line is like another.
var subject = regexp.MustCompile(`^(sentinel rename-command \S+ \S+|(sentinel|user|rename-command) \S+|\S+)`)

// put writes lines in place of any like them. One that is only its subject deletes them.
func (c configs) put(names, lines string) {
	for name := range strings.FieldsSeq(names) {
		for line := range strings.SplitSeq(lines, "; ") {
			i := slices.IndexFunc(c[name], func(old string) bool { return subject.FindString(old) == subject.FindString(line) })
			switch {
			case i < 0:
				c[name] = append(c[name], line)
			case line == subject.FindString(line) || strings.HasSuffix(line, ` ""`) && !strings.HasPrefix(line, "rename"):
				c[name] = slices.Delete(c[name], i, i+1)
			default:
				c[name][i] = line
			}
		}
	}
}

// meant lists the servers that some words of advice are about.
func meant(words string) string {
	if _, where, found := strings.Cut(words, " on "); found {
		words = where
	}
	words = strings.NewReplacer("every data node and sentinel", strings.Join(servers, " "), "every data node", "m1 r1 r2", "every sentinel", "s1 s2 s3").Replace(words)
	return strings.Join(regexp.MustCompile(`\b[mrs]\d\b`).FindAllString(words, -1), " ")
}

// paste does to the files what a change's lines would, as an operator who reads them.
func (c configs) paste(t *testing.T, change audit.Change) {
	names := meant(change.Text)
	if rest, ok := strings.CutPrefix(change.Text, "delete the rename-command line of "); ok {
		c.put(names, "rename-command "+strings.Fields(rest)[0])
	}
	for _, line := range change.Lines {
		if strings.HasPrefix(line, "#") {
			names = meant(line)
			continue
		}
		for name := range strings.FieldsSeq(names) {
			port := "6379"
			if name[0] == 's' {
				port = "26379"
			}
			c.send(t, name, strings.NewReplacer("YOUR-PASSWORD", secret, "YOUR-NAME-FOR-", "hidden", "MASTER-PORT", "6379", "ITS-PORT", port,
				"MASTER-ADDRESS", "10.0.0.1", "ITS-ADDRESS", fmt.Sprint("10.0.0.", slices.Index(servers, name)%3+1)).Replace(line))
		}
	}
}

// send applies a line of a file, or a command, to one server.
func (c configs) send(t *testing.T, name, line string) {
	words, _ := redistext.Split(line)
	if slices.ContainsFunc(c[name], func(old string) bool { return strings.HasPrefix(old, "rename-command "+words[0]+" ") }) {
		t.Errorf("%s does not know %s", name, line)
	}
	switch command := strings.TrimPrefix(words[0], "hidden") + " " + words[1]; command {
	case "CONFIG REWRITE", "SENTINEL FLUSHCONFIG":
	case "CONFIG SET":
		c.put(name, redistext.Join(words[2:]...))
	case "SENTINEL SET":
		c.put(name, redistext.Join(slices.Concat([]string{"sentinel", words[3], words[2]}, words[4:])...))
	case "SENTINEL CONFIG":
		c.put(name, "sentinel "+redistext.Join(words[3:]...))
	case "ACL SETUSER":
		i := slices.IndexFunc(c[name], func(old string) bool { return strings.HasPrefix(old, "user "+words[2]+" ") })
		c[name][i] += " " + redistext.Join(words[3:]...)
	default:
		c.put(name, line)
	}
}

// audit imports the files, which fails if a server would not start. A file with an aclfile line has its users there.
func (c configs) audit(t *testing.T, options audit.Options) *audit.Section {
	t.Helper()
	dir := t.TempDir()
	for name, lines := range c {
		files := map[string]string{}
		for _, line := range lines {
			if strings.HasPrefix(line, "user ") && slices.Contains(lines, "aclfile "+name+".acl") {
				files[name+".acl"] += line + "\n"
			} else {
				files[name+".conf"] += line + "\n"
			}
		}
		for file, content := range files {
			if err := os.WriteFile(filepath.Join(dir, file), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	imported, err := conf.Read([]string{dir}, conf.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return run(t, resolve(t, imported.Scenario), options).Sections[0]
}

const (
	allData, allSentinels = "m1 r1 r2", "s1 s2 s3"

	certificates = "tls-cert-file c; tls-key-file k; tls-ca-cert-file a; tls-replication yes; "
	watcherUser  = "user watcher on >hunter2 allchannels +multi +slaveof +ping +exec +subscribe +config|rewrite +publish +info +client|kill"
	replicaUser  = "user copier on >hunter2 +psync +replconf +ping"
	withUsers    = "masteruser copier; " + watcherUser + "; " + replicaUser
	asWatcher    = "sentinel auth-user cache watcher"
)

// pasted are faults, as pairs of servers and their lines, with words that the advice must have.
var pasted = map[string]struct {
	lines  []string
	cause  diagnose.Cause
	advice string
}{
	"no password": {[]string{allData, "protected-mode yes; requirepass; masterauth", allSentinels, "sentinel auth-pass"}, diagnose.ProtectedMode, "Every application"},
	"an aclfile with no default user": {
		[]string{allData, withUsers, allSentinels, asWatcher, "m1", "aclfile m1.acl", "r1", "aclfile r1.acl", "r2", "aclfile r2.acl"},
		diagnose.ProtectedMode, "user default on >YOUR-PASSWORD",
	},
	"protected sentinels":     {[]string{allSentinels, "protected-mode yes"}, diagnose.ProtectedMode, "requirepass YOUR-PASSWORD"},
	"one bind":                {[]string{"r2", "bind 127.0.0.1"}, diagnose.NotListening, "bind line of r2"},
	"a port in replicaof":     {[]string{"m1", "tls-port 7000; " + certificates + "tls-replication no", "r2", "replicaof 10.0.0.1 7000"}, diagnose.TLSMismatch, "replicaof 10.0.0.1"},
	"TLS on data nodes":       {[]string{allData, certificates + "port 0; tls-port 6379"}, diagnose.TLSMismatch, "tls-cert-file"},
	"TLS on a second port":    {[]string{allData, certificates + "tls-port 7000"}, diagnose.TLSMismatch, "sentinel monitor cache 10.0.0.1 7000 2"},
	"TLS that nobody hears":   {[]string{"r1 r2", certificates + "port 6379"}, diagnose.TLSMismatch, "tls-replication no"},
	"a user that is off":      {[]string{allData, withUsers, "r1 r2", strings.Replace(replicaUser, " on", " off", 1)}, diagnose.UserOff, "enable the user copier on r1"},
	"a right":                 {[]string{allData, strings.Replace(withUsers, " +slaveof", "", 1), allSentinels, asWatcher}, diagnose.NoPermission, "add +slaveof"},
	"a sentinel's right":      {[]string{allSentinels, "user default on nopass &* +@all -sentinel +sentinel|get-master-addr-by-name"}, diagnose.NoPermission, "FLUSHCONFIG"},
	"a client's right":        {[]string{allSentinels, "user default on nopass &* +@all -sentinel"}, diagnose.NoPermission, "+sentinel|get-master-addr-by-name"},
	"a user with no password": {[]string{allData, watcherUser + " resetpass", allSentinels, asWatcher}, diagnose.WrongPassword, "the password in auth-pass"},
	"no auth-user":            {[]string{allData, withUsers + "; requirepass other"}, diagnose.WrongPassword, "set auth-user watcher on every sentinel"},
	"a mistyped auth-user":    {[]string{allData, withUsers, allSentinels, asWatcher + "s"}, diagnose.WrongPassword, "auth-user"},
	"an old auth-pass":        {[]string{allData, withUsers, allSentinels, asWatcher + "; sentinel auth-pass cache old"}, diagnose.WrongPassword, "password of user watcher"},
	"one old masterauth":      {[]string{"m1", "masterauth old"}, diagnose.WrongPassword, " on m1"},
	"other requirepass":       {[]string{allData, withUsers, allSentinels, asWatcher, "r1 r2", "requirepass other"}, diagnose.WrongPassword, "the requirepass of m1"},
	"a user on the master":    {[]string{"m1", watcherUser, allSentinels, asWatcher}, diagnose.WrongPassword, "user watcher on >YOUR-PASSWORD"},
	"sentinels' passwords":    {[]string{"s1", "requirepass hunter2", "s2", "requirepass b", "s3", "requirepass c"}, diagnose.WrongPassword, "one password"},
	"an old sentinel-pass":    {[]string{allSentinels, "requirepass hunter2; sentinel sentinel-pass old"}, diagnose.WrongPassword, "SENTINEL CONFIG SET sentinel-pass"},
	"announced by two":        {[]string{"r1 r2", "replica-announce-ip 10.0.0.2"}, diagnose.WrongAddress, "replica-announce-ip "},
	"one monitor line":        {[]string{"s3", "sentinel monitor cache 10.0.0.3 6379 2"}, diagnose.WrongAddress, "sentinel monitor cache 10.0.0.1"},
	"a chain":                 {[]string{"r2", "replicaof 10.0.0.2 6379"}, diagnose.ChainedReplica, "replicaof 10.0.0.1"},
	"a secret CONFIG":         {[]string{allData, `rename-command CONFIG hiddenCONFIG; rename-command FLUSHALL ""`}, diagnose.ErrorReplies, "rename-command CONFIG YOUR-NAME"},
	"no CONFIG":               {[]string{allData, `rename-command CONFIG ""`}, diagnose.ErrorReplies, "one secret name"},
	"no SLAVEOF":              {[]string{allData, `rename-command SLAVEOF ""`}, diagnose.ErrorReplies, "rename-command SLAVEOF REPLICAOF"},
	"no PSYNC":                {[]string{allData, `rename-command PSYNC ""; rename-command SYNC ""`}, diagnose.ErrorReplies, "delete the rename-command line of PSYNC"},
	"a number, where CONFIG is secret": {
		[]string{allData, "rename-command CONFIG hiddenCONFIG", allSentinels, "sentinel rename-command cache CONFIG hiddenCONFIG", "r1 r2", "min-replicas-to-write 2"},
		diagnose.MinReplicasTooHigh, "YOUR-NAME-FOR-CONFIG SET min-replicas-to-write 1",
	},
}

func TestAdviceWorksWhenPasted(t *testing.T) {
	t.Parallel()
	faults := []audit.Fault{audit.Crash}
	for name, c := range pasted {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := soundConfigs()
			for pair := range slices.Chunk(c.lines, 2) {
				files.put(pair[0], pair[1])
			}
			section := files.audit(t, audit.Options{Faults: faults, Load: noLibraries})
			if !slices.Contains(audit.Weaknesses(section.Rows), c.cause) {
				t.Errorf("want %s:\n%s", c.cause, listRows(section.Rows))
			}
			var said string
			for _, advice := range section.Advice {
				for _, change := range advice.Changes {
					if advice.Recommended {
						said += fmt.Sprintln(change.Text, change.Lines, change.Caveat)
						files.paste(t, change)
					}
				}
			}
			if !strings.Contains(said, c.advice) || regexp.MustCompile(`(?i)protected-mode no|hunter2|hidden|password-\d|renamed-\d`).MatchString(said) {
				t.Errorf("want %q, and nothing open or secret, in:\n%s", c.advice, said)
			}
			if after := files.audit(t, audit.Options{Faults: faults, Load: noLibraries, NoAdvice: true}); len(audit.Weaknesses(after.Rows)) > 0 {
				t.Errorf("after\n%sthere is still:\n%s", said, listRows(after.Rows))
			}
		})
	}
}

func TestARenameThatDoesNoHarmStays(t *testing.T) {
	t.Parallel()
	files := soundConfigs()
	files.put(allData, `rename-command CONFIG hidden; rename-command PSYNC ""; rename-command FLUSHALL ""`)
	advised := resolve(t, files.audit(t, audit.Options{Faults: []audit.Fault{audit.Crash}}).Advised)
	if names := advised.Nodes[0].Data.Renames; names.Name("FLUSHALL") != "" || names.Name("CONFIG") == "CONFIG" || names.Name("PSYNC") != "PSYNC" {
		t.Errorf("the master's renames are %v", names)
	}
}

func TestTheRecipeIsAdvisedOnlyWhereItStarts(t *testing.T) {
	t.Parallel()
	for lines, want := range map[string]string{
		"min-replicas-to-write 0; min-replicas-max-lag 0": "min-replicas-max-lag 10 on every data node; fail over by hand",
		`rename-command REPLICAOF ""`:                     "",
		"rename-command REPLICAOF hidden":                 "old YOUR-NAME-FOR-REPLICAOF $was",
	} {
		files := soundConfigs()
		files.put(allData, lines)
		section := files.audit(t, audit.Options{Faults: []audit.Fault{audit.Manual}})
		got := recommended(section)
		for _, advice := range section.Advice {
			got += fmt.Sprint(advice.Changes[len(advice.Changes)-1].Lines)
		}
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("with %s, want %q in %q", lines, want, got)
		}
	}
}
