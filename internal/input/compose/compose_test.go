package compose

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sentsim/sentsim/internal/input/conf"
)

const (
	services = `
services:
  db: {image: "redis:7"}
  watcher: {build: watcher, environment: {DOWN_AFTER: 4000}, volumes: ["./mounted:/mounted"]}
`
	monitor = "sentinel resolve-hostnames yes\nsentinel monitor cache db 6379 1\n"
)

// imported gives the scenario, or the error, of a project with some files. A text that begins with -> is a link.
func imported(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		name = filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(name), 0o755)
		if target, isLink := strings.CutPrefix(text, "->"); err == nil && isLink {
			err = os.Symlink(target, name)
		} else if err == nil {
			err = os.WriteFile(name, []byte(text), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	result, err := Read([]File{{"compose.yaml", []byte(cmp.Or(files["compose.yaml"], services))}}, dir, conf.Options{})
	if err != nil {
		return err.Error()
	}
	return string(result.Marshal())
}

func TestDockerfiles(t *testing.T) {
	const timed = monitor + "sentinel down-after-milliseconds cache TIME\n"
	for name, test := range map[string]struct{ dockerfile, config, want, unwanted string }{
		"a command runs only at the start": {
			"ENV DOWN_AFTER 30000\nCOPY s.conf /etc/\nCMD cd /etc && sed -i s/TIME/$DOWN_AFTER/ s.conf && redis-sentinel s.conf", timed, "down-after-milliseconds: 4000", "30000",
		},
		"what the build writes outlasts a restart": {"COPY s.conf /etc/\nRUN cp /etc/s.conf /etc/own.conf\nCMD redis-sentinel /etc/own.conf", monitor, "workloads:", "storage: none"},
		"a large config is read to its end": {
			"COPY s.conf /etc/\nCMD redis-sentinel /etc/s.conf", monitor + strings.Repeat("#\n", 200_000) + "sentinel failover-timeout cache 7000\n", "failover-timeout: 7000", "180000",
		},
		"nothing is copied from outside the context": {"COPY ../outside.conf /etc/s.conf\nCMD redis-sentinel /etc/s.conf", "", "is missing", "workloads:"},
		"no link leads out of a mount":               {"CMD redis-sentinel /mounted/s.conf", "", "is missing", "workloads:"},
	} {
		got := imported(t, map[string]string{
			"watcher/Dockerfile": "FROM redis:7\n" + test.dockerfile, "watcher/s.conf": test.config, "outside.conf": monitor, "mounted/s.conf": "->../outside.conf",
		})
		if !strings.Contains(got, test.want) || strings.Contains(got, test.unwanted) {
			t.Errorf("%s: want %q and no %q in:\n%s", name, test.want, test.unwanted, got)
		}
	}
}

func TestNodesThatAskForTheirRoleFollowTheMonitoredOne(t *testing.T) {
	for _, script := range []string{
		`M=$$(ask); [ -z "$$M" ] && M=db; if [ $$M = $$HOSTNAME ]; then exec redis-server; fi; exec redis-server --replicaof $$M 6379`,
		`if ask; then A="--replicaof $$(ask) 6379"; fi; exec redis-server $$A`,
	} {
		node := "{image: redis, command: [sh, -c, '" + script + "']}"
		got := imported(t, map[string]string{
			"s.conf":       monitor,
			"compose.yaml": "services: {copy: " + node + ", db: " + node + ", s: {image: redis, command: redis-sentinel /s.conf, volumes: [./s.conf:/s.conf]}}",
		})
		for _, want := range []string{"{master: m1, replicas: [r1]}", "copy is taken to follow one", "db is taken to follow none"} {
			if !strings.Contains(strings.Join(strings.Fields(strings.ReplaceAll(got, "#", "")), " "), want) {
				t.Errorf("%s: want %q in:\n%s", script, want, got)
			}
		}
	}
}

func TestIncludeAndExtendsHaveLimits(t *testing.T) {
	const next, deep, large = "NEXT", "over 32 levels", "over 32 MiB"
	// chain gives so many files that each name the next, and then one with a sentinel.
	chain := func(length int, text string) map[string]string {
		files := map[string]string{"s.conf": monitor}
		name := "compose.yaml"
		for i := range length {
			files[name], name = strings.ReplaceAll(text, next, fmt.Sprint(i, ".yaml")), fmt.Sprint(i, ".yaml")
		}
		files[name] = "services: {db: {image: redis}, s: {image: redis, command: redis-sentinel /s.conf, volumes: [./s.conf:/s.conf]}}"
		return files
	}
	const extends = "services: {db: {image: redis}, s: {extends: {file: NEXT, service: s}}}"
	inOneFile, megabyte := "services:\n", strings.Repeat("#", 1<<20)
	for i := range mostNesting + 1 {
		inOneFile += fmt.Sprintf("  s%d: {extends: s%d}\n", i, i+1)
	}
	for name, test := range map[string]struct {
		files map[string]string
		want  string
	}{
		"includes at the limit":  {chain(mostNesting, "include: [NEXT]"), "workloads:"},
		"extends at the limit":   {chain(mostNesting, extends), "workloads:"},
		"includes past it":       {chain(mostNesting+1, "include: [{path: [NEXT]}]"), deep},
		"extends past it":        {chain(mostNesting+1, extends), deep},
		"extends in one file":    {map[string]string{"compose.yaml": inOneFile}, deep},
		"includes that multiply": {chain(20, "include: [NEXT, NEXT]"), "over 2000 files"},
		"a large file, often":    {map[string]string{"compose.yaml": "include: [" + strings.Repeat("a.yaml,", 33) + "]", "a.yaml": megabyte}, large},
		"a large env file":       {map[string]string{"compose.yaml": "include: [{path: a.yaml, env_file: [" + strings.Repeat("e,", 33) + "]}]", "e": megabyte}, large},
		"a loop by a variable":   {map[string]string{"compose.yaml": "include: [sub/a.yaml]", "sub/.env": "F=a.yaml", "sub/a.yaml": "include: [$F]"}, deep},
	} {
		if got := imported(t, test.files); !strings.Contains(got, test.want) {
			t.Errorf("%s: want %q in:\n%s", name, test.want, got)
		}
	}
}

func TestABadEnvFileIsNotQuoted(t *testing.T) {
	for _, line := range []string{`PASSWORD"hunter2`, `PASSWORD="hunter2`, `PASSWORD=a"hunter2${`} {
		if got := imported(t, map[string]string{".env": line}); !strings.Contains(got, ".env") || strings.Contains(got, "hunter2") {
			t.Errorf("%s: %s", line, got)
		}
	}
}
