// Package kube turns Kubernetes manifests into a scenario: what helm template or kubectl get prints.
// It reads their scripts as text, asks no cluster, and lets no Secret out.
package kube

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/internal/input/conf"
	"github.com/sentsim/sentsim/internal/input/container"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/audit"
)

// File is YAML or JSON with any number of objects.
type File struct {
	Name string
	Text []byte
}

// getAll is the command that prints all that is needed of a running deployment.
const getAll = "kubectl get statefulset,deployment,pod,service,configmap,secret,pdb -o yaml | sentsim audit -"

type manifests struct {
	objects  []*object
	byKind   map[string][]*object
	aliases  int
	operated bool   // there is a resource of a Redis operator
	subchart string // the name of the chart within its parent

	workloads []*workload
	pods      []*pod
	imported  *conf.Import
}

// workload is a StatefulSet or a Deployment.
type workload struct {
	*object
	pods  []*pod
	chart string   // its preset, if it is known
	lacks []string // the ConfigMaps and Secrets that were looked for in vain
	// unmonitored: no monitor line was found in the config of its sentinels.
	unmonitored bool
	fixedID     bool     // each pod gives its sentinel an id of its own
	unread      []string // what is assumed of probes and hooks that were not understood
	flags       []string // Bitnami's extraFlags, with those that advice has added so far
	running     bool     // its Pods were given, with their nodes
}

func (w *workload) replicas() int {
	if w.Spec.Replicas == nil {
		return 1
	}
	return max(0, *w.Spec.Replicas)
}

var subchartSource = regexp.MustCompile(`(?m)^# Source: \S+/charts/([\w-]*(?:redis|valkey)[\w-]*)/templates/`)

// Read imports the one Sentinel deployment that the files hold.
func Read(files []File, options conf.Options) (*conf.Import, error) {
	m := &manifests{byKind: map[string][]*object{}}
	var names []string
	for _, file := range files {
		if err := m.parse(file); err != nil {
			return nil, err
		} else if found := subchartSource.FindSubmatch(file.Text); found != nil {
			m.subchart = string(found[1])
		}
		names = append(names, file.Name)
	}
	if options.Source = text.List(names, 3); options.Sentinels > 0 {
		return nil, errors.New("--sentinels is not for manifests, which say how many run")
	}
	if err := cmp.Or(m.findWorkloads(), m.keepOneDeployment()); err != nil {
		return nil, fmt.Errorf("%s: %w", options.Source, err)
	}
	if err := m.assemble(options); err != nil {
		return nil, err
	}
	m.imported.Files, m.imported.Reword, m.imported.Budget = names, m.reword, m.budgetOf
	return m.imported, nil
}

var mentionsServer = regexp.MustCompile(`(?i)redis|valkey|sentinel`)

func (s *podSpec) mayServe() bool {
	return slices.ContainsFunc(s.Containers, func(c containerSpec) bool { return mentionsServer.MatchString(c.Image + c.Name) })
}

func (m *manifests) findWorkloads() error {
	for _, o := range slices.Concat(m.objects, m.ownersOfLoosePods()) {
		w := &workload{object: o}
		mayServe := o.Spec.Template.Spec.mayServe()
		if mayServe && w.replicas() > audit.MaxServers || len(m.pods) > 16*audit.MaxServers {
			return fmt.Errorf("%s has too many pods: an audit takes %d data nodes and sentinels", o.Metadata.Name, audit.MaxServers)
		} else if mayServe && w.replicas() > 0 {
			m.addPods(w)
			m.workloads = append(m.workloads, w)
		}
	}
	for _, p := range m.pods {
		if err := m.read(p); err != nil && p.of.lacks != nil {
			return fmt.Errorf("%s needs the %s, which was not given. Try: %s", p.of.Metadata.Name, text.Names(p.of.lacks), getAll)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// ownersOfLoosePods makes up a workload for the servers' Pods that none of the given ones selects.
func (m *manifests) ownersOfLoosePods() (owners []*object) {
	for _, o := range m.byKind["Pod"] {
		if !o.Spec.mayServe() || slices.ContainsFunc(slices.Concat(m.near(o, scenarios.StatefulSet), m.near(o, scenarios.Deployment)), func(w *object) bool { return w.selector.selects(o.Metadata.Labels) }) {
			continue
		}
		name := cmp.Or(strings.TrimSuffix(o.Metadata.GenerateName, "-"), o.Metadata.Name)
		i := slices.IndexFunc(owners, func(w *object) bool { return w.Metadata.Name == name && w.Metadata.Namespace == o.Metadata.Namespace })
		if i < 0 {
			w := &object{Kind: scenarios.StatefulSet, Metadata: metadata{Name: name, Namespace: o.Metadata.Namespace}, Spec: spec{Replicas: new(0), ServiceName: o.Spec.Subdomain}}
			if w.Spec.Template.Metadata, w.Spec.Template.Spec = o.Metadata, o.Spec.podSpec; o.Metadata.Labels["pod-template-hash"] != "" {
				w.Kind = scenarios.Deployment
			}
			i, owners = len(owners), append(owners, w)
		}
		*owners[i].Spec.Replicas++
	}
	return owners
}

// keepOneDeployment leaves the workloads that hold the sentinels, and the data nodes that they watch.
func (m *manifests) keepOneDeployment() error {
	m.workloads = slices.DeleteFunc(m.workloads, func(w *workload) bool { return len(w.pods[0].servers()) == 0 })
	var whole []string
	for _, w := range m.workloads {
		if w.chart = chartOf(w); len(w.pods[0].servers()) == 2 {
			whole = append(whole, w.Metadata.Name)
		}
	}
	switch {
	case len(whole) > 1:
		return fmt.Errorf("holds %d deployments (%s); give one at a time, as with kubectl get -l app.kubernetes.io/instance=NAME", len(whole), text.List(whole, 4))
	case len(whole) == 1:
		m.workloads = slices.DeleteFunc(m.workloads, func(w *workload) bool { return w.pods[0].sentinel == nil })
	case !slices.ContainsFunc(m.workloads, func(w *workload) bool { return w.pods[0].sentinel != nil }):
		return m.noSentinel()
	case !slices.ContainsFunc(m.workloads, func(w *workload) bool { return w.pods[0].data != nil }):
		return errors.New("has sentinels but no data nodes; give their StatefulSet too")
	}
	m.pods = slices.DeleteFunc(m.pods, func(p *pod) bool { return !slices.Contains(m.workloads, p.of) })
	return nil
}

func (m *manifests) noSentinel() error {
	switch {
	case slices.ContainsFunc(m.workloads, func(w *workload) bool { return w.chart != "" }):
		return fmt.Errorf("%w. Bitnami's chart has none by default: render it with --set architecture=replication --set sentinel.enabled=true", container.ErrNoSentinel)
	case m.operated:
		return errors.New("describes Redis to an operator, which makes the pods. Audit what it has made: " + getAll)
	case len(m.workloads) == 0:
		return errors.New("has no StatefulSet, Deployment or Pod that starts Redis or Valkey. For a running one: " + getAll)
	}
	return container.ErrNoSentinel
}

// chartOf knows a chart by its scripts, which stay the same when it is renamed or is part of another.
func chartOf(w *workload) string {
	p := w.pods[0]
	started := strings.Join(slices.Concat(p.servers()[0].spec.Command, p.servers()[0].spec.Args), " ")
	version, _ := p.servers()[0].In.Version()
	switch fromBitnami := strings.Contains(started, "/opt/bitnami/scripts/start-scripts/"); {
	case fromBitnami && (version == "valkey" || strings.Contains(p.scripts, "/opt/bitnami/valkey")):
		return scenarios.BitnamiValkey
	case fromBitnami:
		return scenarios.BitnamiRedis
	case strings.Contains(p.initScripts, "-announce-") && strings.Contains(p.initScripts, "/readonly-config/"):
		return scenarios.RedisHA
	}
	return ""
}

func (m *manifests) servers() (all []*server) {
	for _, p := range m.pods {
		all = append(all, p.servers()...)
	}
	return all
}

// firstMaster is the data node that a sentinel's config names, or else the first that follows nobody.
func (m *manifests) firstMaster() *server {
	var named, alone, first *server
	for _, s := range m.servers() {
		if words := strings.Fields(s.Value("sentinel monitor")); len(words) > 1 && m.named(words[1]) != nil {
			named = cmp.Or(named, m.named(words[1]).data)
		} else if !s.Sentinel {
			if first = cmp.Or(first, s); !s.Follows() {
				alone = cmp.Or(alone, s)
			}
		}
	}
	return cmp.Or(named, alone, first)
}

// settle gives a server the addresses that it has once all pods have found the first master.
func (m *manifests) settle(s, master *server) {
	resolves := s.Value("sentinel resolve-hostnames") == "yes"
	_, resolvesOnce := s.In.Version()
	announced := s.Value("sentinel announce-ip")
	announcesName := s.Value("sentinel announce-hostnames") == "yes" && announced != s.pod.address && !strings.Contains(announced, container.Unknown)
	s.Drop(slices.Concat(container.OwnAddressLines, []string{"replicaof", "sentinel known-replica", "sentinel known-sentinel"})...)
	if s.pod.of.chart != "" || s.pod.of.fixedID {
		s.Drop("sentinel myid")
	}
	if !s.Sentinel && s != master {
		s.Add("replicaof " + master.pod.address + " " + master.Port())
	} else if s.Sentinel && s.Value("sentinel monitor") == "" {
		s.pod.of.unmonitored = true
		s.Add("sentinel monitor " + scenarios.DefaultGroup + " - - 2")
	}
	s.EditMaster(func(host, _ string) (string, string) {
		byName := resolves && (s.pod.of.chart == "" && host != master.pod.address || announcesName)
		if byName || s.Sentinel && s.pod.of.chart == "" && !resolvesOnce && m.named(host) != nil && host != m.resolve(host) {
			return master.pod.name, master.Port()
		}
		return master.pod.address, master.Port()
	})
}

func (m *manifests) assemble(options conf.Options) (err error) {
	servers, master := m.servers(), m.firstMaster()
	var workloads []scenarios.Workload
	for _, w := range m.workloads {
		if workloads = append(workloads, m.describe(w)); w.chart != "" && w.pods[0].data != nil {
			w.flags = extraFlags(w.pods[0].data)
		}
	}
	var processes []*container.Process
	for _, s := range servers {
		m.settle(s, master)
		processes = append(processes, s.Process)
	}
	m.schedule()
	m.imported, err = container.Import(processes, func(i int, placed *conf.Server) {
		placed.Hosts, placed.Machine = []string{servers[i].pod.address, servers[i].pod.name}, servers[i].pod.node
	}, options)
	if err != nil {
		return err
	}
	for i, name := range m.imported.Names {
		servers[i].node = name
	}
	for i, w := range m.workloads {
		for _, p := range w.pods {
			workloads[i].Pods = append(workloads[i].Pods, nil)
			for _, s := range p.servers() {
				workloads[i].Pods[len(workloads[i].Pods)-1] = append(workloads[i].Pods[len(workloads[i].Pods)-1], s.node)
			}
		}
		m.explain(w, &workloads[i])
	}
	m.imported.Scenario.Workloads = workloads
	m.addPlaces(options.Zones)
	m.addProxy()
	_, err = m.imported.Scenario.Resolve()
	return err
}
