package container

import (
	"strings"
	"testing"
)

func withScript(script string) *Container {
	files := map[string]string{"tpl.conf": "port 26379\nsentinel monitor m $HOST 6379 QUORUM\n", "base.conf": "appendonly yes\n", "wait": "\x7fELF\x00)"}
	return &Container{
		Name: "c", Image: "redis:7", Args: []string{"sh", "-c", script}, Env: map[string]string{"HOST": "db"}, Hostname: "redis-1", Address: "10.0.0.2",
		Resolve: func(name string) string { return map[string]string{"db": "10.0.0.1"}[name] },
		Mounts: []Mount{{Target: "/in", Volume: "in", Open: func(rel string) (File, bool) {
			text, found := files[rel]
			return File{Name: rel, Text: text}, found
		}}},
	}
}

var scripts = []struct{ name, script, want string }{
	{"flags", `redis-server --port 6380 --save "" --replicaof $HOST 6379`, `port 6380|save ""|replicaof db 6379`},
	{"echo", `mkdir -p /a && echo "port 1" > /a/s.conf && echo 'dir /x' >> /a/s.conf && exec redis-server /a/s.conf`, "port 1|dir /x"},
	{"here-document", "cat <<EOF > s.conf\nsentinel monitor m $HOST 6379 2\nEOF\nredis-sentinel s.conf", "sentinel monitor m db 6379 2"},
	{"quoted here-document", "cat <<'EOF' > s.conf\nrequirepass $HOST\nEOF\nredis-server s.conf", "requirepass $HOST"},
	{"sed", `cp /in/tpl.conf s.conf; sed -i -e "s/\$HOST/$HOST/g" -e 's|QUORUM|2|' -e '/^port/d' s.conf; redis-server s.conf --sentinel`, "sentinel monitor m db 6379 2"},
	{"envsubst", `envsubst < /in/tpl.conf | sed s/QUORUM/3/ > s.conf; redis-sentinel s.conf`, "port 26379|sentinel monitor m db 6379 3"},
	{"look-up", `ip=$(getent hosts db | awk '{print $1}'); printf 'replicaof %s %d\n' $ip 6379 > r.conf; redis-server r.conf`, "replicaof 10.0.0.1 6379"},
	{"array and include", `A=(--include /in/base.conf); [[ $HOSTNAME == *-0 ]] || A+=(--replicaof redis-0 6379); redis-server "${A[@]}"`, "appendonly yes|replicaof redis-0 6379"},
	{"function and case", `role() { case $1 in *-0) echo 100;; *) echo 50;; esac; }; redis-server --replica-priority $(role $(hostname))`, "replica-priority 50"},
	{"a wait", `until redis-cli -h db ping; do sleep 1; done; while true; do nc -z db 1 && break; done; redis-server --hz 5`, "hz 5"},
	{"an answer that is not known", `M=$(redis-cli x | head -1); if [ -z "$M" ]; then M=; exit 1; fi; redis-server --replicaof $M 6379`, "replicaof ? 6379"},
	{"shift", `f() { shift 2; redis-server "$@"; }; f a b --hz 5`, "hz 5"},
	{"a copy that keeps", `echo hz 5 > r.conf; cp -n /in/base.conf r.conf; redis-server r.conf`, "hz 5"},
	{"process substitution", `exec > >(tee log); redis-server --hz 5`, "hz 5"},
	{"a compiled program", `/in/wait db && redis-server --hz 5`, "hz 5"},
	{"braces", `redis-server --save {60,1} --hz {1..99}{1..99}`, "save 60 1|hz ?"},
	{"two servers", `redis-server --port 1 & redis-server --port 2; redis-server --port 3`, "port 1|port 2"},
}

func TestScriptsAreReadAsText(t *testing.T) {
	for _, test := range scripts {
		processes, err := withScript(test.script).Read()
		var lines []string
		for _, p := range processes {
			for _, line := range p.Lines {
				if text := strings.TrimSpace(line.Text); text != "" {
					lines = append(lines, strings.ReplaceAll(text, Unknown, "?"))
				}
			}
		}
		if got := strings.Join(lines, "|"); got != test.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", test.name, got, err, test.want)
		}
	}
}

func TestWhatBranchesDisagreeOnIsNotKnown(t *testing.T) {
	const start, hz5, hz6 = "; exec redis-server r.conf", "hz only when it runs; it is taken to be 5", "hz only when it runs; it is taken to be 6"
	const noHz = "hz only when it runs; it is taken to be left out"
	for script, want := range map[string]string{
		`if ask; then N=5; else N=6; fi; redis-server --hz $N`:                                     noHz,
		`N=5; if ask; then N=6; fi; redis-server --hz $((N * 2))`:                                  noHz,
		`N=5; if ask; then N=; fi; redis-server --hz ${N:-6}`:                                      noHz,
		`ask && N=5 || N=6; redis-server --hz $N`:                                                  noHz,
		`N=5; redis-cli ping && N=6; redis-server --hz $N`:                                         noHz,
		`case $(ask) in a) N=5;; b) N=6;; *) N=6;; esac; redis-server --hz $N`:                     noHz,
		`f() { if ask; then N=5; return; fi; N=6; }; f; redis-server --hz $N`:                      noHz,
		`for i in 5 6; do N=$i; if ask; then break; fi; done; redis-server --hz $N`:                noHz,
		`N=5; until ask; do N=6; done; redis-server --hz $N`:                                       noHz,
		`if ask; then touch f; fi; N=5; [ -f f ] && N=6; redis-server --hz $N`:                     noHz,
		`if ask; then echo hz 5 > r.conf; else echo hz 6 > r.conf; fi` + start:                     hz6,
		`echo hz 5 > r.conf; if ask; then sed -i s/5/6/ r.conf; fi` + start:                        hz6,
		`cp /in/base.conf r.conf; if ask; then echo hz 5 >> r.conf; fi` + start:                    hz5,
		`{ echo port 1; if ask >/dev/null; then echo hz 5; else echo hz 6; fi; } > r.conf` + start: hz6,
		`f() { if ask >&2; then ask >&2 || return 0; fi; echo hz 6; }; f > r.conf` + start:         hz6,
		`(echo hz 5 > r.conf; if ask; then exit 0; fi; echo hz 6 > r.conf)` + start:                hz6,
		`A=(--port 1); if ask; then A+=(--hz 5); fi; redis-server "${A[@]}"`:                       hz5,
		`A="--hz 5"; if ask; then A="--hz 6"; fi; redis-server $A --port 1`:                        hz6,
		`if ask; then set -- --hz 5; fi; redis-server "$@"`:                                        hz5,
		`if ask; then exec redis-server --hz 5; else exec redis-server --hz 6; fi`:                 hz5,
		`if ask; then exec redis-server --hz 5; fi; exec redis-server --hz 6`:                      hz5,
		`if ask; then A="--requirepass 1234"; fi; redis-server $A`:                                 "requirepass only when it runs; one value that it could have is taken",
		`if ask; then A="--replicaof db 1"; fi; redis-server $A`:                                   "whether to follow a master only when it runs; c is taken to follow one",
		`Q=3; ask || Q=1; echo sentinel monitor m db 1 $Q > s.conf; redis-sentinel s.conf`:         "sentinel monitor only when it runs; the quorum is taken to be 2",
		`if ask; then N=5; else N=5; fi; redis-server --hz $N`:                                     "",
		`N=5; if ask; then N=6; exit 1; fi; redis-server --hz $N`:                                  "",
		`if ask; then echo hz 5 > r.conf; else echo hz 5 > r.conf; fi` + start:                     "",
		`while :; do if ask; then echo hz 5 > r.conf; break; fi; done` + start:                     "",
		`redis-cli ping && echo hz 5 > r.conf && echo port 1 >> r.conf && redis-server r.conf`:     "",
		`install-tools || true && echo hz 5 > r.conf` + start:                                      "",
	} {
		processes, err := withScript(script).Read()
		if err != nil || len(processes) != 1 {
			t.Errorf("%s: %d servers, %v", script, len(processes), err)
			continue
		}
		_, guesses := processes[0].Server()
		if got := strings.TrimPrefix(strings.Join(guesses, "|"), "a start script works out "); got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func TestAFileThatIsWrittenOnlyOnceIsKept(t *testing.T) {
	for script, rebuilt := range map[string]bool{"cp /in/base.conf r.conf": true, "[ -f r.conf ] || cp /in/base.conf r.conf": false} {
		if processes, err := withScript(script + "; redis-server r.conf").Read(); err != nil || processes[0].Rebuilt != rebuilt {
			t.Errorf("%s: %v; want Rebuilt to be %v", script, err, rebuilt)
		}
	}
}

var hostile = []string{
	`f() { f; f; }; f; redis-server`, `x=aaaaaaaa; while true; do x=$x$x$x; done; redis-server`,
	`cp /in/base.conf f; while :; do cat f f f > f; done; redis-server`, `redis-server --requirepass 'hunter2`,
	`if ask; then F=a.conf; else F=b.conf; fi; redis-server $F`,
	"redis-server --hz $" + strings.Repeat("(", 250_000),
}

func TestScriptsPastTheLimitsAreRefused(t *testing.T) {
	for _, script := range hostile {
		if _, err := withScript(script).Read(); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", script, err)
		}
	}
}

func TestAnApplicationsScriptNeedNotBeReadable(t *testing.T) {
	c := withScript(`x=aaaaaaaa; while true; do x=$x$x$x; done`)
	c.Image = "shop"
	if processes, err := c.Read(); processes != nil || err != nil {
		t.Errorf("got %v, %v", processes, err)
	}
}

func FuzzScript(f *testing.F) {
	for _, test := range scripts {
		f.Add(test.script)
	}
	f.Add(`echo {1..999999999} ~root ${x//?/${x//?/$x}}; printf %999999999s`)
	f.Fuzz(func(t *testing.T, script string) {
		processes, _ := withScript(script).Read()
		for _, p := range processes {
			server, _ := p.Server()
			for _, line := range server.Lines {
				if strings.Contains(line.Text, Unknown) && !strings.HasPrefix(strings.TrimSpace(line.Text), "#") {
					t.Errorf("a line that is not known is passed on: %q", line.Text)
				}
			}
		}
	})
}
