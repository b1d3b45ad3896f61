package postmortem

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/audit"
	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
)

// Prevention is the incident's faults over many seeds, with the settings as they were and with remedies.
type Prevention struct {
	// Likely is how often the faults bring as many promotions, and the same kinds of failed attempt.
	Likely  explore.Share
	AsItWas Figures
	// Remedies are those that helped, the best first. Useless names the ones that were tried and did not.
	Remedies []Remedy
	Useless  []string
}

// Remedy is a change that was measured to help.
type Remedy struct {
	Changes      []audit.Change
	Figures      Figures
	Helps, Costs []string // the names of the figures that it makes better, and worse
}

// Figures are what some runs cost a client that follows the sentinels, and one that stays with the first master.
type Figures struct {
	Runs        int
	Outage      time.Duration // the mean of the longest wait for a write, as far as the run goes
	Lost        time.Duration // the mean time whose acknowledged writes are lost
	TwoWritable time.Duration // the mean
	Failovers   float64       // the mean
	Unrecovered float64       // the share of runs that end with writes still failing
}

// writeEvery is the pace of the clients.
const writeEvery = 100 * time.Millisecond

// fewSeeds show whether a remedy is worth more.
const fewSeeds = 12

// aftermath is how long the runs go on after the logs end, unless all is well before.
const aftermath = 45 * time.Second

// causes are those whose remedies have a chance against the incident's faults.
func (s *search) causes(t *trial) []diagnose.Cause {
	causes := []diagnose.Cause{
		diagnose.NoMinReplicas, diagnose.MinReplicasTooHigh, diagnose.StaleSentinels, diagnose.QuorumTooHigh, diagnose.PriorityZero,
		diagnose.DetectionTime, diagnose.SplitVote, diagnose.Forced, diagnose.FewSentinels,
	}
	for _, f := range t.faults {
		hit := slices.Concat(f.nodes, f.ways[f.way].from)
		add := func(applies bool, more ...diagnose.Cause) {
			causes = append(causes, more[:len(more)*oneIf(applies)]...)
		}
		add(slices.ContainsFunc(hit, func(name string) bool { return slices.Contains(s.sentinels, name) }), diagnose.CrowdedSentinels)
		add(slices.ContainsFunc(hit, func(name string) bool { return slices.Contains(s.data[1:], name) }), diagnose.CrowdedData, diagnose.NoReplica)
		add(f.restarts(), diagnose.NoPersistence, diagnose.StillLoading)
		add(f.to != record.Never || t.flapping, diagnose.FalseAlarm)
	}
	return causes
}

func (s *search) prevent(r *Replay) (*Prevention, error) {
	p, t := &Prevention{}, r.found
	plain := t.scenario(t.until + usualSlack).Clone()
	found, err := s.runOnce(plain)
	if err != nil {
		return nil, err
	}
	s.keepRoles(t, plain)
	same, err := sweep(s, "counting how likely it was", plain, nil, 200, remedyBudget/4, func(w *sim.World, _ *scenarios.Plan) bool {
		return slices.Equal(ending(w.Finish()), ending(found))
	})
	for i, has := range same {
		p.Likely.Add(uint64(i+1), has)
	}
	if err != nil {
		return nil, err
	}
	loaded := s.withClients(t)
	first := &sample{scenario: loaded}
	before, err := s.measure("measuring the settings as they were", first, fewSeeds)
	if err != nil {
		return nil, err
	}
	if p.AsItWas, err = s.measure("measuring the settings as they were", first, 100); err != nil {
		return nil, err
	}
	remedies, err := audit.Remedies(loaded, s.causes(t)...)
	if err != nil {
		return nil, err
	}
	return p, s.tryRemedies(p, before, remedies)
}

// ending is how a run went, whichever sentinels took part: its promotions, and the ways in which attempts failed.
func ending(result *record.Result) (kinds []sentinel.EventKind) {
	for _, e := range result.Events {
		if e.Kind == sentinel.PromotedReplica || strings.HasPrefix(string(e.Kind), "-failover-abort") && !slices.Contains(kinds, e.Kind) {
			kinds = append(kinds, e.Kind)
		}
	}
	slices.Sort(kinds)
	return kinds
}

// keepRoles has the same replicas promoted on every seed if a later fault hits one, as it would otherwise miss the master.
func (s *search) keepRoles(t *trial, scenario *scenarios.Scenario) {
	if slices.ContainsFunc(t.faults, func(f fault) bool {
		master := s.masterAt(f.from)
		return master != s.data[0] && slices.Contains(f.nodes, master)
	}) && scenario.Redis["replica-priority"] != "0" {
		s.preferPromoted(scenario)
	}
}

// withClients adds a client that follows the sentinels. If the first master is cut off, it adds one
// that is cut off with it and goes on writing there.
func (s *search) withClients(t *trial) *scenarios.Scenario {
	scenario := t.scenario(s.end + aftermath).Clone()
	s.keepRoles(t, scenario)
	addClients(scenario, "c1")
	scenario.Client = scenarios.Settings{"write-every": writeEvery.String()}
	for _, step := range scenario.Steps {
		near := func(name string) bool {
			return name == s.data[0] || slices.ContainsFunc(scenario.Hosts, func(host scenarios.Place) bool { return host.Name == name && slices.Contains(host.Members, s.data[0]) })
		}
		if step.Action == scenarios.Partition && slices.ContainsFunc(step.Sides[0], near) {
			step.Sides[0] = append(step.Sides[0], "c2")
			addClients(scenario, "c1", "c2")
			setOwn(scenario, "c2", "kind", "pinned")
		}
	}
	return scenario
}

// tryRemedies gives each remedy a few seeds, and those that help there as many as the settings had.
func (s *search) tryRemedies(p *Prevention, before Figures, remedies []audit.Remedy) error {
	rare := p.Likely.Rate() < 0.5 // few seeds may not show the trouble at all
	for _, remedy := range remedies {
		tried, runs := Remedy{Changes: remedy.Changes}, &sample{scenario: remedy.Scenario}
		after, err := s.measure("trying: "+remedy.Text(), runs, fewSeeds)
		if helps, _ := before.compare(after); err == nil && (helps != nil || rare && remedy.Cause == diagnose.SplitVote) {
			tried.Figures, err = s.measure("trying: "+remedy.Text(), runs, p.AsItWas.Runs)
			tried.Helps, tried.Costs = p.AsItWas.compare(tried.Figures)
		}
		switch {
		case err != nil:
			return err
		case tried.Helps == nil || tried.Figures.harm() >= p.AsItWas.harm():
			p.Useless = append(p.Useless, remedy.Text())
		default:
			p.Remedies = append(p.Remedies, tried)
		}
	}
	slices.SortStableFunc(p.Remedies, func(a, b Remedy) int { return cmp.Compare(a.Figures.harm(), b.Figures.harm()) })
	return nil
}

// compare names the figures that are better and worse afterwards, by more than the luck of the seeds.
func (f Figures) compare(after Figures) (better, worse []string) {
	for _, figure := range []struct {
		name            string
		was, now, least float64
	}{
		{"recovery", f.Unrecovered, after.Unrecovered, 0.2},
		{"failovers", max(f.Failovers, min(after.Failovers, 1)), after.Failovers, 0.4}, // the first is no harm
		{"outage", f.Outage.Seconds(), after.Outage.Seconds(), 1},
		{"lost writes", f.Lost.Seconds(), after.Lost.Seconds(), 1},
		{"two writable masters", f.TwoWritable.Seconds(), after.TwoWritable.Seconds(), 2},
	} {
		if luck := max(figure.least, max(figure.was, figure.now)/5); figure.now < figure.was-luck {
			better = append(better, figure.name)
		} else if figure.now > figure.was+luck {
			worse = append(worse, figure.name)
		}
	}
	return better, worse
}

// harm ranks remedies, in seconds without writes. Lost writes count double, and a failover as a short outage.
func (f Figures) harm() float64 {
	return (f.Outage + 2*f.Lost + f.TwoWritable/2).Seconds() + float64(2*f.Failovers) + float64(aftermath.Seconds()*f.Unrecovered)
}
