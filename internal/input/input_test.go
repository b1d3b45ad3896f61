package input

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/sentsim/sentsim/internal/input/conf"
	"github.com/sentsim/sentsim/sim/audit"
	"github.com/sentsim/sentsim/sim/diagnose"
)

func sample(t testing.TB, name string, edits ...string) string {
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.NewReplacer(edits...).Replace(string(content))
}

func piped(text string) (*conf.Import, error) {
	in, err := Open([]string{Stdin}, strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	return in.Import(conf.Options{})
}

const (
	apart  = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: cache}}}]}}"
	prefer = "affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {}}}]}}"
	zones  = "topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, labelSelector: {}}]"
	claims = "volumeClaimTemplates: [{metadata: {name: data}}]"
)

func TestImports(t *testing.T) {
	running := "---\napiVersion: v1\nkind: List\nitems:\n"
	for _, pod := range []string{"0 a", "1 b", "2 a"} {
		running += "- {kind: Pod, metadata: {name: cache-" + pod[:1] + ", labels: {app: cache}}, spec: {nodeName: " + pod[2:] + "}}\n"
	}
	for name, test := range map[string]struct{ input, want string }{
		"no rule":    {sample(t, "pods.yaml"), "node-1: [cache-0, cache-1, cache-2]|master: ask|sentinelId: fixed|storage: claim|auth-pass: password-1|requirepass: password-1|periodSeconds: 5|version: redis-7"},
		"required":   {sample(t, "pods.yaml", "# rules", apart), "node-1: cache-0|node-3: cache-2"},
		"preferred":  {sample(t, "pods.yaml", "# rules", prefer), "node-1: [cache-0, cache-1]|node-2: cache-2"},
		"zones":      {sample(t, "pods.yaml", "# rules", zones), "zone-3: node-3"},
		"running":    {sample(t, "pods.yaml") + running, "a: [cache-0, cache-2]|b: cache-1"},
		"no Secret":  {sample(t, "pods.yaml", "metadata: {name: login}", "metadata: {name: other}"), "auth-pass: password-1|requirepass: password-1"},
		"a budget":   {sample(t, "pods.yaml") + "---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {minAvailable: 51%, selector: {}}}", "maxUnavailable: 1"},
		"a proxy":    {sample(t, "pods.yaml") + "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: door}, spec: {template: {spec: {containers: [{image: haproxy}]}}}}", "door"},
		"a label":    {sample(t, "pods.yaml") + "---\n{apiVersion: v1, kind: Service, metadata: {name: door}, spec: {selector: {isMaster: 'true'}}}", "door"},
		"on Windows": {"\ufeff" + sample(t, "pods.yaml", "\n", "\r\n"), "master: ask|down-after-milliseconds: 5000"},
		"compose":    {sample(t, "compose.yaml"), "docker: [m1, r1, r2, s1, s2, s3]|pods: [[r1], [r2]]|restartPolicy: no|storage: none|masterauth: password-1|dns: {}|copy-2"},
		"fronted":    {sample(t, "compose.yaml", "services:\n", "services:\n  door: {image: haproxy}\n"), "service door"},
		"published":  {sample(t, "compose.yaml", "cache db 6379", "cache 192.168.1.9 7000", "    command: --req", "    ports: ['7000:6379']\n    command: --req"), "192.168.1.9 is the machine|replicas: [r1, r2]"},
		"not set":    {sample(t, "compose.yaml", ":-hunter2}", "}x"), "not set, and so blank as in compose: SENTSIM_TEST_PASSWORD"},
	} {
		imported, err := piped(test.input)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		got := string(imported.Marshal())
		for want := range strings.SplitSeq(test.want, "|") {
			if !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
				t.Errorf("%s: want %q and no password in:\n%s", name, want, got)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for input, want := range map[string]string{
		"":                             "standard input is empty",
		"sentinel:\n  enabled: true\n": "helm template NAME CHART -f values.yaml | sentsim audit -",
		"1:X 04 Jan 2027 10:00:00.000 # +sdown master m 10.0.0.1 6379\n":                "sentsim postmortem -",
		"apiVersion: databases.spotahome.com/v1\nkind: RedisFailover\n":                 "kubectl get",
		`{"apiVersion": "v1", "kind": "Secret", "data": "hunter2"}`:                     "line 1",
		"apiVersion: v1\nkind: List\na: &a x\nb: [" + strings.Repeat("*a,", 1001) + "]": "over 1000 YAML aliases",
		"services: {a: {image: redis, command: '--requirepass hunter2${'}}":             "interpolation",
		"services: {a: {image: redis}}":                                                 "starts no sentinel",
		"include: [oci://registry.invalid/x]":                                           "no such file",
		sample(t, "compose.yaml", "cache db 6379", "cache db 7000"):                     "use the port inside the container (6379)",
		sample(t, "pods.yaml", "configMap: {name: cache}", "configMap: {name: gone}"):   "needs the ConfigMap gone",
	} {
		if _, err := piped(input); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.60q: got %v, want %q and no password", input, err, want)
		}
	}
}

func TestAnEmptyFileAndABareAddressSayWhatIsWrong(t *testing.T) {
	empty := t.TempDir() + "/rendered.yaml"
	if err := os.WriteFile(empty, []byte("\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for arg, want := range map[string]string{empty: "is empty", "cache:26379": "redis://cache:26379"} {
		if _, err := Open([]string{arg}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", arg, err, want)
		}
	}
}

func audited(t *testing.T, text string, options audit.Options) (causes []diagnose.Cause, advice []string) {
	t.Helper()
	imported, err := piped(text)
	if err != nil {
		t.Fatal(err)
	}
	plan, err := imported.Scenario.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	options.Seeds, options.Reword = 3, imported.Reword
	report, err := audit.Run(t.Context(), plan, options)
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range report.Rows() {
		causes = append(causes, row.Cause)
	}
	for _, a := range report.Sections[0].Advice {
		for i := 0; i < len(a.Changes) && a.Recommended; i++ {
			advice = append(advice, a.Changes[i].Lines...)
		}
	}
	return causes, advice
}

func TestEachPlantedFaultIsFoundAndGetsAdviceInTheInputsTerms(t *testing.T) {
	hook := "lifecycle: {preStop: {exec: {command: [sh, -c, 'redis-cli -p 26379 sentinel failover cache; sleep 8']}}}"
	sleep := "lifecycle: {preStop: {sleep: {seconds: 20}}}"
	for _, test := range []struct {
		input  string
		fault  audit.Fault
		size   int64
		cause  diagnose.Cause
		advice string
	}{
		{sample(t, "pods.yaml"), audit.PowerOff, 0, diagnose.CrowdedData, "requiredDuringSchedulingIgnoredDuringExecution"},
		{sample(t, "pods.yaml", "# rules", apart, claims, "", ", {name: data, mountPath: /data}", ""), audit.AllPods, 0, diagnose.NoClaim, "volumeClaimTemplates"},
		{sample(t, "pods.yaml", "# rules", apart), audit.Restart, 4 << 30, diagnose.ProbeKillsLoading, "under startupProbe of the container redis"},
		{sample(t, "pods.yaml", "# rules", apart, "# hook of redis", hook, "# hook of sentinel", sleep), audit.DeletePod, 0, diagnose.HookLosesWrites, `REDISCLI_AUTH=\"$PASSWORD\"`},
		{sample(t, "compose.yaml"), audit.Crash, 0, diagnose.SlowLookups, "ipv4_address"},
		{sample(t, "compose.yaml"), audit.Cut, 0, diagnose.NoMinReplicas, "REDIS_EXTRA_FLAGS, in the environment of copy"},
	} {
		causes, advice := audited(t, test.input, audit.Options{Faults: []audit.Fault{test.fault}, Load: audit.Load{DataSize: test.size}})
		if lines := strings.Join(advice, "\n"); !slices.Contains(causes, test.cause) || !strings.Contains(lines, test.advice) || strings.Contains(lines, "hunter2") {
			t.Errorf("%s: want %s and %q; got %v and:\n%s", test.fault, test.cause, test.advice, causes, lines)
		}
	}
}

func TestAPastedHookWorks(t *testing.T) {
	options := audit.Options{Faults: []audit.Fault{audit.DeletePod}}
	_, advice := audited(t, sample(t, "pods.yaml", "# rules", apart), options)
	if len(advice) != 4 {
		t.Fatalf("want a hook for each container, got %q", advice)
	}
	causes, _ := audited(t, sample(t, "pods.yaml", "# rules", apart, "# hook of redis", advice[1], "# hook of sentinel", advice[3]), options)
	if !slices.Equal(causes, []diagnose.Cause{diagnose.Harmless}) {
		t.Errorf("with the hooks, deleting a pod gives %v", causes)
	}
}

// Whatever is imported is a scenario that resolves.
func FuzzImport(f *testing.F) {
	f.Add(sample(f, "pods.yaml", "# rules", apart))
	f.Add(sample(f, "compose.yaml"))
	f.Fuzz(func(t *testing.T, text string) {
		if imported, err := piped(text); err == nil {
			if _, err := imported.Scenario.Resolve(); err != nil {
				t.Error(err)
			}
		}
	})
}
