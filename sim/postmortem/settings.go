package postmortem

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/record"
)

// Setting is a setting, or a number of the layout, as the logs imply it.
type Setting struct {
	Name  string
	Value string // the likeliest
	// Low and High are the range that the evidence leaves, both included. High is NoLimit if it leaves no
	// upper end. Both are 0 for what is no number.
	Low, High  int64
	Certainty  diagnose.Certainty // Unknown: Value is only a guess within the range
	Configured bool               // Value is that of a config file
	Evidence   []Clue
}

// NoLimit is the open end of a range.
const NoLimit = math.MaxInt64

// The names of the settings that are no directives.
const (
	Version    = "version"
	Sentinels  = "sentinels"
	Replicas   = "replicas"
	DeadVoters = "dead voters"
)

const (
	quorum          = "quorum"
	downAfter       = "down-after-milliseconds"
	failoverTimeout = "failover-timeout"
)

// Clue is one piece of evidence.
type Clue struct {
	Text string
	Line *record.Line // nil if no one line shows it
}

// Known gives the sentinels' directives whose values are no guess.
func Known(settings []Setting) scenarios.Settings {
	known := scenarios.Settings{}
	for _, s := range settings {
		if slices.Contains([]string{quorum, downAfter, failoverTimeout}, s.Name) && s.Certainty != diagnose.Unknown {
			known[s.Name] = s.Value
		}
	}
	return known
}

// bound is what some lines of one sentinel say of a number.
type bound struct {
	line
	low, high int64 // low holds if the logs miss nothing: see sureLow
	text      string
}

// number is a setting, with the values that are worth a try.
type number struct {
	Setting
	values    []int64          // the likeliest first
	likelyLow int64            // the lower end if the logs miss nothing
	own       map[string]int64 // of the sentinels that differ from the rest
}

// inference is all that the logs and the config files say of the deployment.
type inference struct {
	version                            Setting
	sentinels, replicas, dead          number
	quorum, downAfter, failoverTimeout number
	sentinel, redis                    scenarios.Settings // the other directives
}

func (in *inference) list() []Setting {
	return []Setting{
		in.version, in.replicas.Setting, in.sentinels.Setting, in.dead.Setting,
		in.quorum.Setting, in.downAfter.Setting, in.failoverTimeout.Setting,
	}
}

func (e *evidence) infer(configured *Configured) *inference {
	files := cmp.Or(configured, &Configured{})
	in := &inference{version: e.version(), sentinel: scenarios.Settings{}, redis: files.Redis}
	in.quorum = newNumber(quorum, e.quorumBounds())
	in.downAfter = e.newWait(downAfter, e.downAfterBounds(), append(e.downAfterHints(), 30_000, 5_000, 10_000, 3_000, 2_000, 1_000)...)
	in.failoverTimeout = e.newWait(failoverTimeout, e.failoverTimeoutBounds(), 180_000, 60_000, 10_000, 5_000)
	in.replicas, in.sentinels, in.dead = e.replicaCount(files.Replicas), e.sentinelCount(files.Sentinels, in.quorum), e.deadVoters()
	if count := in.sentinels.values[0]; in.quorum.Certainty == diagnose.Unknown {
		in.quorum = newNumber(quorum, e.quorumBounds(), count/2+1, count, count+1, 1)
	}
	if syncs := e.parallelSyncs(); syncs > 1 {
		in.sentinel["parallel-syncs"] = strconv.Itoa(syncs)
	}
	maps.Copy(in.sentinel, files.Sentinel)
	for _, n := range []*number{&in.quorum, &in.downAfter, &in.failoverTimeout} {
		if value, err := strconv.ParseInt(in.sentinel[n.Name], 10, 64); err == nil {
			n.configure(value)
		}
		delete(in.sentinel, n.Name)
	}
	return in
}

// newNumber takes the range that all bounds leave. If the sentinels disagree, it takes one that holds them all.
func newNumber(name string, bounds []bound, guesses ...int64) number {
	n := number{Setting: Setting{Name: name, Certainty: diagnose.Unknown}}
	low, high := tightest(bounds)
	if low.low > high.high {
		return disagreeing(name, bounds)
	}
	n.Low, n.High = low.low, high.high
	for _, b := range slices.Compact([]bound{high, low}) {
		if b == low && b != high && high.low >= low.low-late { // the first says as much
			continue
		}
		if b.Entry != nil {
			n.Evidence = append(n.Evidence, Clue{b.text, b.Line})
		}
	}
	const narrow = 1500 // ms: two values within this give much the same run
	switch {
	case n.Low == n.High:
		n.Certainty, n.values = diagnose.Seen, []int64{n.Low}
	case low.Entry != nil && name != quorum && n.High-n.Low <= narrow:
		n.Certainty, n.values = diagnose.Inferred, []int64{roundest(n.Low, n.High)}
	default:
		for _, guess := range guesses {
			if guess >= n.Low && guess <= n.High && !slices.Contains(n.values, guess) {
				n.values = append(n.values, guess)
			}
		}
		if n.values == nil {
			n.values = []int64{roundest(n.Low, min(n.High, 2*n.Low+narrow))}
		}
	}
	n.Value = strconv.FormatInt(n.values[0], 10)
	return n
}

// newWait is newNumber for a time. A log with whole seconds, as syslog's, can be a second off either way.
func (e *evidence) newWait(name string, bounds []bound, guesses ...int64) number {
	wholeSeconds := map[string]bool{}
	for _, observer := range e.observers {
		own := e.logOf[observer]
		wholeSeconds[observer] = !slices.ContainsFunc(own, func(l line) bool { return l.since(own[0])%1000 != 0 })
	}
	likely := newNumber(name, bounds, guesses...).values
	for i := range bounds {
		if b := &bounds[i]; wholeSeconds[b.Node] {
			b.low, b.high = max(b.low-1000, 0), min(b.high, NoLimit-1000)+1000
		}
	}
	n := newNumber(name, bounds, append(likely, guesses...)...)
	n.likelyLow, n.Low = n.Low, 1
	for _, b := range bounds {
		if b.low <= n.likelyLow { // a higher one is not true of every sentinel
			n.Low = max(n.Low, b.sureLow())
		}
	}
	return n
}

func tightest(bounds []bound) (low, high bound) {
	low, high = bound{low: 1}, bound{high: NoLimit}
	for _, b := range bounds {
		if b.low > low.low || b.low == low.low && low.Entry == nil {
			low = b
		}
		if b.high < high.high {
			high = b
		}
	}
	return low, high
}

// disagreeing gives each sentinel its own value. Where one contradicts itself, the upper bound wins: a
// delay or a second fault can make a wait look longer than it is, and nothing makes it look shorter.
func disagreeing(name string, bounds []bound) number {
	n := number{Setting: Setting{Name: name, Certainty: diagnose.Inferred, Low: NoLimit}, own: map[string]int64{}}
	done := map[string]bool{}
	for _, first := range bounds {
		if done[first.Node] {
			continue
		}
		done[first.Node] = true
		own := slices.DeleteFunc(slices.Clone(bounds), func(b bound) bool { return b.Node != first.Node })
		_, high := tightest(own)
		one := newNumber(name, slices.DeleteFunc(own, func(b bound) bool { return b.low > high.high }))
		if one.Certainty == diagnose.Unknown {
			continue
		}
		n.own[first.Node], n.values = one.values[0], append(n.values, one.values[0])
		n.Low, n.High, n.Evidence = min(n.Low, one.Low), max(n.High, one.High), append(n.Evidence, one.Evidence[0])
	}
	if _, high := tightest(bounds); n.values == nil || high.high < n.Low {
		return newNumber(name, slices.DeleteFunc(slices.Clone(bounds), func(b bound) bool { return b.low > high.high }), high.high/1000*1000)
	}
	slices.Sort(n.values)
	usual := n.values[(len(n.values)-1)/2]
	if maps.DeleteFunc(n.own, func(_ string, value int64) bool { return value == usual }); len(n.own) > 0 {
		n.Evidence = slices.Insert(n.Evidence, 0, Clue{Text: "the sentinels seem to differ"})
	}
	n.values, n.Value = []int64{usual}, strconv.FormatInt(usual, 10)
	return n
}

// roundest is the number in a range that a person would most likely have typed.
func roundest(low, high int64) int64 {
	for _, unit := range []int64{60_000, 10_000, 5_000, 1_000, 500, 100, 10} {
		if round := high / unit * unit; round >= low {
			return round
		}
	}
	return high
}

// configure takes a config file's value, unless the logs speak against it: files are often changed after an incident.
func (n *number) configure(value int64) {
	if value < max(n.Low, n.likelyLow) || value > n.High {
		n.Evidence = append(n.Evidence, Clue{Text: fmt.Sprintf("the config files say %d, which the logs speak against; were they changed since?", value)})
		return
	}
	n.Value, n.values, n.Configured, n.Certainty = strconv.FormatInt(value, 10), []int64{value}, true, diagnose.Seen
	n.Evidence = slices.Insert(n.Evidence, 0, Clue{Text: "the config files say so"})
}

func (e *evidence) version() Setting {
	s := Setting{Name: Version, Value: e.h.Plan.Version.String(), Certainty: diagnose.Unknown}
	if e.h.Server == record.YearlessServer {
		s.Evidence = []Clue{{Text: "lines with no year are of " + e.h.Server + "; this is the nearest that is modelled"}}
	} else if strings.ContainsAny(e.h.Server, "0123456789") {
		s.Value, s.Certainty = e.h.Server, diagnose.Seen
		s.Evidence = []Clue{{Text: "its start; replayed as " + e.h.Plan.Version.String()}}
	}
	return s
}
