package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
)

// source is the user's plan, from which deployments are taken.
type source struct {
	plan  *scenarios.Plan // with a client in each group
	steps []scenarios.Step
	load  Load
}

func newSource(plan *scenarios.Plan, load Load) (*source, error) {
	s := plan.Scenario.Clone()
	specs := specsOf(s)
	for g, group := range plan.Groups {
		if len(group.Clients) > 0 {
			continue
		} else if specs == nil {
			s.Cluster.Clients = scenarios.Named(allNodes(plan).freeName("c"))
		} else {
			specs[g].Clients = scenarios.Count(1)
		}
	}
	withClients, err := s.Resolve()
	return &source{withClients, plan.Scenario.Steps, load}, err
}

// specsOf gives, for each group of a scenario's plan, the part of the scenario that it comes from.
func specsOf(s *scenarios.Scenario) (specs []*scenarios.Group) {
	for i := range s.Groups {
		specs = append(specs, slices.Repeat([]*scenarios.Group{&s.Groups[i]}, max(s.Groups[i].Count, 1))...)
	}
	return specs
}

func (s *source) allGroups() (groups []int) {
	for i := range s.plan.Groups {
		groups = append(groups, i)
	}
	return groups
}

// kindsOfGroup gives a deployment for each set of groups that differ only in names.
func (s *source) kindsOfGroup(ctx context.Context) (kinds []*deployment, err error) {
	known := map[string]*deployment{}
	for i, group := range s.plan.Groups {
		d, err := s.group(i)
		if err := cmp.Or(err, context.Cause(ctx)); err != nil {
			return nil, err
		}
		kind := fmt.Sprint(shapeOf(d, ownPodName).with(nil), d.recipe)
		for _, step := range slices.Concat(d.stalls...) {
			kind += fmt.Sprint(step.At, strings.ReplaceAll(step.Describe(), group.Name+"-", ""))
		}
		if first := known[kind]; first != nil {
			if first.alike = append(first.alike, group.Name); !slices.Contains(first.masterNames, group.MasterName) {
				first.masterNames = append(first.masterNames, group.MasterName)
			}
		} else {
			known[kind], kinds = d, append(kinds, d)
		}
	}
	return kinds, nil
}

// group gives one group, with its stalls and its way to fail over by hand.
func (s *source) group(index int) (*deployment, error) {
	name := s.plan.Groups[index].Name
	d, err := s.extract(index)
	switch {
	case err != nil:
		return nil, err
	case len(d.servers) > MaxServers:
		return nil, fmt.Errorf("group %s has %d data nodes and sentinels, and an audit takes at most %d", name, len(d.servers), MaxServers)
	case len(d.sentinels) == 0:
		return nil, fmt.Errorf("group %s has no sentinel, so there is no failover to audit", name)
	case d.fullSync > longestFullSync:
		return nil, fmt.Errorf("a full sync in group %s takes over %s, which is more than an audit waits for: check data-size, sync-rate and load-rate", name, text.Duration(longestFullSync))
	}
	d.stalls, d.recipe = stallsOf(s.steps, d, s.load), s.load.PlannedFailover || followsRecipe(s.steps, d)
	return d, nil
}

// extract takes some groups as they are at time 0, with the sentinels that monitor them and the audit's own clients.
func (s *source) extract(groups ...int) (*deployment, error) {
	plan, from := s.plan, s.plan.Scenario.Clone()
	part := &scenarios.Scenario{
		Name: from.Name, Version: from.Version, Duration: time.Minute, Network: from.Network, DNS: from.DNS,
		Cluster: scenarios.Cluster{Master: from.Cluster.Master}, Sentinel: from.Sentinel, Redis: from.Redis, Nodes: from.Nodes,
	}
	var kept nodes
	for _, n := range plan.Nodes {
		watches := func(w scenarios.Watch) bool { return slices.Contains(groups, w.Group) }
		if n.Group = slices.Index(groups, n.Group); !n.Absent && (n.Data != nil && n.Group >= 0 || n.Sentinel != nil && slices.ContainsFunc(n.Sentinel.Watches, watches)) {
			kept = append(kept, &n)
		} else {
			delete(part.Nodes, n.Name)
		}
	}
	var names, masterNames []string
	for i, g := range groups {
		masterNames = append(masterNames, plan.Groups[g].MasterName)
		if names = append(names, plan.Groups[g].Name); len(from.Groups) > 0 {
			spec := specsOf(from)[g]
			part.Groups = append(part.Groups, scenarios.Group{
				Name: names[i], Master: spec.Master, Sentinel: spec.Sentinel, Redis: spec.Redis, Overrides: spec.Overrides, WatchedBy: spec.WatchedBy,
			})
			if len(groups) == 1 { // the runs of several tell them apart by name
				part.Groups[i].MasterName = spec.MasterName
			}
		}
		clients, err := clientSettings(plan, g, s.load)
		if err != nil {
			return nil, err
		}
		for _, settings := range clients {
			if slices.ContainsFunc(strings.Fields(settings["sentinels"]), func(name string) bool { return !kept.has(name) }) {
				settings = withSetting(settings, "sentinels", unset)
			}
			client := &scenarios.Node{Name: kept.freeName(prefix(part, i) + "c"), Group: i, Client: &scenarios.ClientConfig{}}
			client.Host, kept = client.Name, append(kept, client)
			setOwn(part, client.Name, settings)
		}
	}
	if clients := kept.where(isClient); len(clients) == 1 {
		part.Client = part.Nodes[clients[0].Name]
		delete(part.Nodes, clients[0].Name)
	}
	part.Workloads = workloadsOf(plan, kept)
	arrange(part, kept)
	d, err := newDeployment(part, habits{alike: names, masterNames: masterNames})
	if err == nil && s.load.DataSize > 0 {
		d, err = d.with(set(isData, "data-size", redistext.FormatSize(s.load.DataSize)))
	}
	// Simulated clients write only new keys, so they would fill a memory that real ones keep level.
	if err == nil && d.master.Data.MaxMemory > d.master.Data.DataSize {
		return d.with(set(isData, "maxmemory", unset))
	}
	return d, err
}
