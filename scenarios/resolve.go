package scenarios

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/sentsim/sentsim/sentinel"
)

// DefaultGroup is the name of the group in a scenario that lists none.
const DefaultGroup = "mymaster"

// DefaultLatency is that of a path which the scenario says nothing about.
const DefaultLatency = 200 * time.Microsecond

// Resolve checks the scenario and fills in the defaults. An error is an *Error. The plan refers to
// the scenario, which must not change while the plan is in use.
func (s *Scenario) Resolve() (*Plan, error) {
	r := resolver{Plan: &Plan{Scenario: s, Seed: 1, Quality: PathQuality{Latency: DefaultLatency}.With(s.Network.Quality)}}
	for _, stage := range [...]func(*resolver) error{
		(*resolver).readHeader, (*resolver).addNodes, (*resolver).addWorkloads, (*resolver).placeNodes, (*resolver).markAbsent,
		(*resolver).configureData, (*resolver).configureSentinels, (*resolver).configureClients, (*resolver).finishWorkloads,
		(*resolver).checkSurroundings, (*resolver).checkSteps, (*resolver).checkExpectations,
	} {
		if err := stage(&r); err != nil {
			return nil, s.source.locate(err)
		}
	}
	return r.Plan, nil
}

// resolver is a plan in the making.
type resolver struct {
	*Plan
	specs     []groupSpec // parallel to Groups
	sentinels []int
}

// groupSpec is where a group came from. The groups of one count share their Group.
type groupSpec struct {
	*Group
	path string
}

func versionNames() []string {
	names := make([]string, len(sentinel.Versions))
	for i, version := range sentinel.Versions {
		names[i] = version.String()
	}
	return names
}

var knownVersions = versionNames()

func (r *resolver) readHeader() error {
	s := r.Scenario
	if s.Seed != nil {
		r.Seed = *s.Seed
	}
	if s.Version != "" {
		i, err := parseChoice(s.Version, knownVersions)
		if err != nil {
			return within("version", err)
		}
		r.Version = sentinel.Versions[i]
	}
	if len(s.Name) > MaxNameLength {
		return faultAt("name", "must be at most %d bytes long", MaxNameLength)
	}
	return checkRange("duration", s.Duration, time.Millisecond, MaxDuration)
}

// own is the layer of settings given for one node.
func (r *resolver) own(node *Node) layer {
	if settings := r.Scenario.Nodes[node.Name]; len(settings) > 0 {
		return layer{"nodes." + node.Name, settings}
	}
	return layer{}
}

// origin gives the path of the setting that holds among layers.
func origin(name string, layers []layer) string {
	for _, l := range slices.Backward(layers) {
		for given := range l.settings {
			if canonicalName(given) == name {
				return joinPath(l.path, name)
			}
		}
	}
	return ""
}

func (r *resolver) configureData() error {
	shared := layer{"redis", r.Scenario.Redis}
	base, err := dataDirectives.overlay(configured[DataConfig]{config: DefaultData(r.Version)}, r.Version, shared)
	if err != nil {
		return err
	}
	for i := range r.Nodes {
		node := &r.Nodes[i]
		if node.Data == nil {
			continue
		}
		spec := r.specs[node.Group]
		layers := []layer{shared, {spec.path + ".redis", spec.Redis}, r.own(node)}
		data, err := dataDirectives.overlay(base, r.Version, layers[1:]...)
		if err != nil {
			return err
		}
		if err := checkUsers(&data.config.Access, r.Version, false); err != nil {
			return within(origin("user", layers), err)
		}
		*node.Data, node.Settings = data.config, data.settings
		node.Data.RDBChannel = node.Data.RDBChannel && r.Version != sentinel.Redis7 && r.Version != sentinel.Redis62
		if master := data.config.ReplicaOf; master != "" && master != NoOne && !leadsNowhere(master) {
			if _, err := r.node(master, dataNode); err != nil {
				return within(origin("replicaof", layers), err)
			}
		}
	}
	return nil
}

func (r *resolver) configureSentinels() error {
	s := r.Scenario
	defaults := defaultSentinel(r.Version)
	defaults.ResolveHostnames, defaults.AnnounceHostnames = s.DNS != nil, s.DNS != nil
	base, err := sentinelDirectives.overlay(configured[sentinelFile]{config: defaults}, r.Version, layer{"sentinel", s.Sentinel})
	if err != nil {
		return err
	}
	own := make([]layer, len(r.Nodes)) // what each sentinel sets for all its groups
	stale := 0
	for _, i := range r.sentinels {
		node := &r.Nodes[i]
		own[i] = r.own(node)
		file, err := sentinelDirectives.overlay(base, r.Version, own[i])
		if err != nil {
			return err
		}
		if err := checkUsers(&file.config.Access, r.Version, true); err != nil {
			return within(origin("user", []layer{{"sentinel", s.Sentinel}, own[i]}), err)
		}
		*node.Sentinel, node.Settings = file.config.SentinelConfig, selectSettings(file.settings, false)
		own[i].settings = selectSettings(own[i].settings, true)
		stale = max(stale, node.Sentinel.StaleSentinels)
	}
	base.settings = selectSettings(base.settings, true)
	records := 0
	for g := range r.Groups {
		watchers, err := r.watchers(r.specs[g])
		if err != nil {
			return err
		}
		if records += len(watchers) * (len(watchers) + stale); records > MaxPeerRecords {
			return faultAt("groups", "the sentinels would keep over %d records of each other (groups × sentinels × sentinels)", MaxPeerRecords)
		}
		if err := r.watch(g, watchers, base, own); err != nil {
			return err
		}
	}
	return nil
}

// selectSettings returns those of a sentinel's settings that are for a group, or the others.
func selectSettings(settings Settings, ofGroup bool) Settings {
	selected := maps.Clone(settings)
	maps.DeleteFunc(selected, func(name, _ string) bool { return IsGroupDirective(name) != ofGroup })
	return selected
}

func (r *resolver) watchers(spec groupSpec) ([]int, error) {
	watchers := r.sentinels
	if len(spec.WatchedBy) > 0 {
		watchers = nil
	}
	for _, name := range spec.WatchedBy {
		i, err := r.node(name, sentinelNode)
		if err != nil {
			return nil, within(spec.path+".watched-by", err)
		}
		if slices.Contains(watchers, i) {
			return nil, faultAt(spec.path+".watched-by", "%s is listed twice", name)
		}
		watchers = append(watchers, i)
	}
	for _, name := range sortedKeys(spec.Overrides) {
		i, err := r.node(name, sentinelNode)
		if err == nil && !slices.Contains(watchers, i) {
			err = faultAt("", "%s does not watch this group", name)
		}
		if err != nil {
			return nil, within(spec.path+".overrides."+name, err)
		}
	}
	return watchers, nil
}

// watch gives each of a group's sentinels its settings for the group.
func (r *resolver) watch(g int, watchers []int, base configured[sentinelFile], own []layer) error {
	spec := r.specs[g]
	shared := layer{spec.path + ".sentinel", spec.Sentinel}
	base, err := sentinelDirectives.overlay(base, r.Version, shared)
	if err = cmp.Or(err, onlyForGroups(shared)); err != nil {
		return err
	}
	present := 0
	for _, i := range watchers {
		if !r.Nodes[i].Absent {
			present++
		}
	}
	base.config.group.Quorum = cmp.Or(base.config.group.Quorum, cmp.Or(present, len(watchers))/2+1)
	for _, i := range watchers {
		node, file := &r.Nodes[i], base
		if override := spec.Overrides[node.Name]; len(override) > 0 || len(own[i].settings) > 0 {
			last := layer{spec.path + ".overrides." + node.Name, override}
			file, err = sentinelDirectives.overlay(base, r.Version, own[i], last)
			if err = cmp.Or(err, onlyForGroups(last)); err != nil {
				return err
			}
		}
		if err := r.checkMasterName(g, node); err != nil {
			return err
		}
		r.nameKnownSentinels(&file.config.saved)
		node.Sentinel.Watches = append(node.Sentinel.Watches, Watch{g, file.config.group, file.config.saved, file.settings})
	}
	return nil
}

func onlyForGroups(l layer) error {
	for _, name := range sortedKeys(l.settings) {
		if effect, _ := ClassifySentinel(name, l.settings[name]); effect == Modelled && !IsGroupDirective(name) {
			return faultAt(joinPath(l.path, name), "belongs to a whole sentinel, not to one group; set it under the top-level sentinel: or nodes:")
		}
	}
	return nil
}

func (r *resolver) configureClients() error {
	for g := range r.Groups {
		group, spec := &r.Groups[g], r.specs[g]
		layers := []layer{{"client", r.Scenario.Client}, {spec.path + ".client", spec.Client}, {}}
		if len(group.Clients)+len(layers[0].settings)+len(layers[1].settings) == 0 {
			continue
		}
		usual, err := r.resolveClient(group, layers...)
		if err != nil {
			return err
		}
		for _, i := range group.Clients {
			node, client := &r.Nodes[i], usual
			if layers[2] = r.own(node); layers[2].settings != nil {
				if client, err = r.resolveClient(group, layers...); err != nil {
					return err
				}
			}
			*node.Client, node.Settings = client.config, client.settings
		}
	}
	return nil
}

func (r *resolver) checkSurroundings() error {
	s := r.Scenario
	if n := s.Network.SynLinearTimeouts; n != nil {
		if err := checkCount("network.tcp-syn-linear-timeouts", "time-outs", *n, 127); err != nil {
			return err
		}
	}
	if s.DNS != nil {
		if err := r.checkDNS(s.DNS); err != nil {
			return within("dns", err)
		}
	}
	return within("network", r.checkNetwork(&s.Network, false))
}

// checkNetwork checks a scenario's network or a step's, which may name nodes by their role.
func (p *Plan) checkNetwork(n *Network, inStep bool) error {
	if n.CrossZone != (Quality{}) && len(p.Scenario.Zones) == 0 {
		return faultAt("cross-zone", "the scenario has no zones")
	}
	for i, link := range n.Links {
		for _, name := range link.Between {
			if _, known := p.Members[name]; !known && (!inStep || !isRole(name)) {
				return withinItem("links", i, within("between", p.unknownTarget(name, inStep)))
			}
		}
		if link.Quality == (Quality{}) {
			return withinItem("links", i, faultAt("", "sets nothing; give latency, jitter or loss"))
		}
		if err := link.check(); err != nil {
			return withinItem("links", i, err)
		}
	}
	return cmp.Or(n.check(), within("cross-zone", n.CrossZone.check()))
}

func (q Quality) check() error {
	if q.Loss != nil && !(*q.Loss >= 0 && *q.Loss <= 1) {
		return faultAt("loss", "must be a chance from 0 to 1, such as 0.05 or 5%%")
	}
	return cmp.Or(checkDelay("latency", q.Latency), checkDelay("jitter", q.Jitter))
}

func (p *Plan) checkDNS(d *DNS) error {
	if d.Fail != nil {
		for _, name := range *d.Fail {
			if _, known := p.Members[name]; !known {
				return within("fail", p.unknownTarget(name, false))
			}
		}
	}
	return cmp.Or(checkDelay("lookup-time", d.Lookup), checkDelay("failure-time", d.FailedLookup))
}
