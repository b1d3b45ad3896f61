package audit

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
)

// Load is what a deployment has to carry. What is 0 or empty is as the scenario says.
type Load struct {
	Rate            float64 // writes a second, to each group
	ValueSize       int64
	DataSize        int64
	Client          string        // one of scenarios.ClientKinds
	Stall           time.Duration // a pause of a data node that must not cause a failover
	PlannedFailover bool          // a failover by hand follows scenarios.PlannedFailover
}

// The limits of a Load's Rate.
const (
	MinRate = 1.0 / 60
	MaxRate = 5_000_000
)

const (
	plainClient = "sentinel"
	pinned      = "pinned"
	proxied     = "haproxy"
	// usualTick is how often the audit's clients write, unless their rate is lower or the network is
	// slow. They reach a higher rate with a pipeline, which costs no more to simulate.
	usualTick = 100 * time.Millisecond
	// leastRate is the least at which a client is tried. Below it, a failure can fall between two writes.
	leastRate = 0.5
)

// Settings that say what a client writes and who it is. The others say how it follows the sentinels.
var writeSettings = []string{"write-every", "pipeline", "value-size", "username", "password", "sentinel-username", "sentinel-password", "wait-replicas", "wait-timeout"}

func onlyWriteSettings(settings scenarios.Settings) scenarios.Settings {
	kept := maps.Clone(settings)
	maps.DeleteFunc(kept, func(name, _ string) bool { return !slices.Contains(writeSettings, name) })
	return kept
}

// replaces reports whether the load names another library than a client has. That client's options then say nothing.
func (l Load) replaces(kind string) bool {
	return l.Client != "" && kind != "" && kind != plainClient && kind != l.Client
}

// Drops reports whether an audit with this load leaves out an option of a client of some kind.
func (l Load) Drops(kind, option string) bool {
	return l.replaces(kind) && option != "kind" && !slices.Contains(writeSettings, option)
}

func rateOf(client *scenarios.ClientConfig) float64 {
	return float64(client.Pipeline) / client.WriteEvery.Seconds()
}

// writer is a group's clients of one kind, taken together.
type writer struct {
	settings  scenarios.Settings
	rate      float64
	valueSize int64
}

// writersOf sums up a group's clients. One that is pinned adds to another that writes as it does, if there is one.
func writersOf(plan *scenarios.Plan, group int, load Load) (writers []writer) {
	var total float64
	clients := allNodes(plan).where(func(n *scenarios.Node) bool { return isClient(n) && n.Group == group })
	slices.SortStableFunc(clients, func(a, b *scenarios.Node) int { return oneIf(a.Client.Pinned) - oneIf(b.Client.Pinned) })
	for _, client := range clients {
		settings := withSetting(withSetting(client.Settings, "write-every", unset), "pipeline", unset)
		if load.replaces(settings["kind"]) || client.Client.Pinned {
			settings = onlyWriteSettings(settings)
		}
		if load.Client != "" {
			settings = withSetting(settings, "kind", load.Client)
		}
		known := slices.IndexFunc(writers, func(w writer) bool {
			return maps.Equal(w.settings, settings) || client.Client.Pinned && maps.Equal(onlyWriteSettings(w.settings), onlyWriteSettings(settings))
		})
		if total += rateOf(client.Client); known >= 0 {
			writers[known].rate += rateOf(client.Client)
		} else {
			writers = append(writers, writer{settings, rateOf(client.Client), client.Client.ValueSize})
		}
	}
	for i := range writers {
		writers[i].rate *= cmp.Or(load.Rate, total) / total
	}
	return writers
}

// raisesRate reports whether some client writes less often than the audit's does in its place.
func (s *source) raisesRate() bool {
	for group := range s.plan.Groups {
		if slices.ContainsFunc(writersOf(s.plan, group, s.load), func(w writer) bool { return w.rate < leastRate-1e-6 }) {
			return true
		}
	}
	return false
}

// clientSettings gives the settings of the audit's clients in a group: one client for each kind that the group has.
func clientSettings(plan *scenarios.Plan, group int, load Load) (clients []scenarios.Settings, err error) {
	for _, w := range writersOf(plan, group, load) {
		rate := max(w.rate, leastRate)
		pipeline := math.Ceil(rate*shortestTick(plan).Seconds() - 1e-6)
		if pipeline > scenarios.MaxPipeline || pipeline*float64(cmp.Or(load.ValueSize, w.valueSize)) > scenarios.MaxTickSize {
			return nil, errors.New("the clients write too much for an audit: give a lower rate or smaller values")
		}
		settings := w.settings
		if tick := time.Duration(pipeline / rate * float64(time.Second)).Round(time.Microsecond); tick != usualTick {
			settings = withSetting(settings, "write-every", scenarios.FormatDuration(tick))
		}
		if pipeline > 1 {
			settings = withSetting(settings, "pipeline", strconv.Itoa(int(pipeline)))
		}
		if load.ValueSize > 0 {
			settings = withSetting(settings, "value-size", redistext.FormatSize(load.ValueSize))
		}
		clients = append(clients, settings)
	}
	return clients, nil
}

// shortestTick leaves time for a write and a WAIT on the slowest path, so that no tick is missed.
func shortestTick(plan *scenarios.Plan) time.Duration {
	const trips = 8
	var slowest time.Duration
	for _, path := range plan.PathQualities() {
		slowest = max(slowest, path.Latency+path.Jitter)
	}
	return max(usualTick, trips*slowest)
}

// stallsOf lists the disturbances that a group must ride out: the scenario's recurring pauses, each
// alone; its recurring faults of the network, together; and the pause that the load names.
func stallsOf(steps []scenarios.Step, d *deployment, load Load) (stalls [][]scenarios.Step) {
	var network []scenarios.Step
	for _, step := range steps {
		check := step
		if check.At = 0; step.Every == 0 || d.CheckStep(check) != nil { // it may be about another group
			continue
		}
		if step.Action.Is(scenarios.Freezes) {
			stalls = append(stalls, []scenarios.Step{step})
		} else if step.Action.Is(scenarios.SplitsNetwork|scenarios.HealsNetwork) || step.Action == scenarios.SetNetwork {
			network = append(network, step)
		}
	}
	slices.SortStableFunc(network, func(a, b scenarios.Step) int { return cmp.Compare(a.At, b.At) })
	if len(network) > 1 && !network[len(network)-1].Action.Is(scenarios.SplitsNetwork) {
		stalls = append(stalls, network)
	}
	if load.Stall == 0 {
		return stalls
	}
	every := time.Minute + 2*load.Stall
	for i, target := range append([]string{scenarios.CurrentMaster}, d.replicas[:min(1, len(d.replicas))].names()...) {
		at := every + time.Duration(i)*every/2
		stalls = append(stalls, []scenarios.Step{{At: at, Every: every, Action: scenarios.Pause, Targets: []string{target}, For: load.Stall}})
	}
	return stalls
}

// longestStall is the longest time for which a stall keeps anyone from answering.
func (d *deployment) longestStall() (longest time.Duration) {
	for _, steps := range d.stalls {
		longest = max(longest, steps[0].For, steps[len(steps)-1].At-steps[0].At)
	}
	return longest
}

// followsRecipe reports whether the steps fail the group over in the way that loses nothing.
func followsRecipe(steps []scenarios.Step, d *deployment) bool {
	for _, wanted := range d.PlannedFailover(0).Steps(0) {
		words := strings.Fields(wanted.Command)
		same := func(step scenarios.Step) bool {
			return strings.EqualFold(step.Command, wanted.Command) || words[0] == "CONFIG" && strings.HasPrefix(step.Command, words[0]+" "+words[1])
		}
		if !slices.ContainsFunc(steps, same) {
			return false
		}
	}
	return true
}
