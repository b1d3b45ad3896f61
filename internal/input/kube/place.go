package kube

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
)

const hostnameKey = "kubernetes.io/hostname"

func (r placementRule) byZone() bool { return strings.HasSuffix(r.TopologyKey, "/zone") }

// rules gives what keeps a workload's pods away from others: for certain, and only if there is room.
func (w *workload) rules() (required, preferred []placementRule) {
	template := &w.Spec.Template.Spec
	required = slices.Clone(template.Affinity.PodAntiAffinity.Required)
	for _, rule := range template.Affinity.PodAntiAffinity.Preferred {
		preferred = append(preferred, rule.Term)
	}
	for _, rule := range template.TopologySpreadConstraints {
		if rule.WhenUnsatisfiable == "ScheduleAnyway" {
			preferred = append(preferred, rule)
		} else {
			required = append(required, rule)
		}
	}
	return required, preferred
}

// forbids reports whether a rule of a pod keeps it from joining some others.
func forbids(rules []placementRule, others []*pod) bool {
	return slices.ContainsFunc(rules, func(rule placementRule) bool {
		selected := slices.DeleteFunc(slices.Clone(others), func(p *pod) bool { return !rule.LabelSelector.selects(p.labels) })
		return (rule.TopologyKey == hostnameKey || rule.byZone()) && len(selected) >= max(1, rule.MaxSkew)
	})
}

// schedule puts each pod on the node where it runs. If that is not known, pods share the first node that
// their rules allow. A rule that is only preferred is broken once, as it is when nodes are short.
func (m *manifests) schedule() {
	var nodes [][]*pod
	for _, w := range m.workloads {
		running := slices.DeleteFunc(m.near(w.object, "Pod"), func(o *object) bool {
			return o.Spec.NodeName == "" || !strings.HasPrefix(o.Metadata.Name, w.Metadata.Name) || !w.selector.selects(o.Metadata.Labels)
		})
		slices.SortStableFunc(running, func(a, b *object) int { return cmp.Compare(len(a.Metadata.Name), len(b.Metadata.Name)) })
		required, preferred := w.rules()
		for n, p := range w.pods {
			if w.running = len(running) >= len(w.pods); w.running {
				p.node = running[n].Spec.NodeName
				continue
			}
			i := slices.IndexFunc(nodes, func(there []*pod) bool {
				return !forbids(required, there) && (n == 1 || !forbids(preferred, there)) && !slices.ContainsFunc(there, func(other *pod) bool {
					theirs, _ := other.of.rules()
					return other.of != w && forbids(theirs, []*pod{p})
				})
			})
			if i < 0 {
				i, nodes = len(nodes), append(nodes, nil)
			}
			nodes[i], p.node = append(nodes[i], p), "node-"+strconv.Itoa(i+1)
		}
	}
}

// addPlaces writes the nodes as hosts, and the zones that the pods are spread over unless some were given.
func (m *manifests) addPlaces(givenZones []scenarios.Place) {
	const usualZones = 3
	s := m.imported.Scenario
	s.Hosts = nil
	zones := make([]scenarios.Place, usualZones)
	for _, p := range m.pods {
		if !slices.ContainsFunc(s.Hosts, func(host scenarios.Place) bool { return host.Name == p.node }) {
			required, _ := p.of.rules()
			if zone := &zones[len(s.Hosts)%usualZones]; slices.ContainsFunc(required, placementRule.byZone) && !p.of.running {
				zone.Name, zone.Members = "zone-"+strconv.Itoa(len(s.Hosts)%usualZones+1), append(zone.Members, p.node)
			}
			s.Hosts = append(s.Hosts, scenarios.Place{Name: p.node})
		}
		host := &s.Hosts[slices.IndexFunc(s.Hosts, func(host scenarios.Place) bool { return host.Name == p.node })]
		host.Members = append(host.Members, p.name)
	}
	if s.Zones = givenZones; givenZones == nil && zones[0].Name != "" {
		s.Zones = slices.DeleteFunc(zones, func(zone scenarios.Place) bool { return zone.Name == "" })
		m.assume("the pods are spread over " + strconv.Itoa(len(s.Zones)) + " zones (--zone says otherwise)")
	}
	const otherwise = " (--set hosts=null gives each pod a node; give the Pods too for their real nodes)"
	var free []string
	for _, w := range m.workloads {
		required, preferred := w.rules()
		switch {
		case w.running || len(w.pods) < 2 || w.pods[0].node != w.pods[1].node:
		case forbids(required, w.pods):
			m.assume("pods of " + w.Metadata.Name + " share nodes as far as maxSkew allows" + otherwise)
		case forbids(preferred, w.pods):
			m.assume("two pods of " + w.Metadata.Name + " share a node, as keeping them apart is only preferred" + otherwise)
		default:
			free = append(free, w.Metadata.Name)
		}
	}
	if free != nil {
		m.assume("the pods of " + text.Names(free) + " share a node, as no rule keeps them apart" + otherwise)
	}
}

func (m *manifests) assume(what string) {
	if !slices.Contains(m.imported.Assumed, what) {
		m.imported.Assumed = append(m.imported.Assumed, what)
	}
}
