package gateway

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/gateway/command"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/wire"
)

// verdict says what became of one player's commands to one group.
type verdict struct {
	*Gateway
	player   *player
	group    int
	held     *wire.Dataset // by the master at the end
	heldFate record.Fate
}

// outcome is how one write ended.
type outcome struct {
	at     clock.Time
	fate   record.Fate
	server int
	cause  string
}

func (v verdict) result(end clock.Time) record.ClientResult {
	e := &v.player.groups[v.group]
	result := record.ClientResult{Name: v.player.Node.Name, Group: v.plan.Groups[v.group].Name, Kind: record.Application, StaleReads: e.staleCount}
	for _, w := range []wait{e.toWrite, e.toReach} {
		if w.open {
			e.waited(w.since, end)
			result.Waiting = max(result.Waiting, (end - w.since).Duration())
		}
	}
	result.Outage, result.OutageFrom = (e.longest.to - e.longest.from).Duration(), e.longest.from.Duration()
	result.OutageOpen = result.Waiting > 0 && result.Waiting == result.Outage

	own := slices.DeleteFunc(slices.Clone(v.writes), func(w *write) bool { return w.player != v.player || v.plan.Nodes[w.server].Group != v.group })
	v.addFates(&result, own, e.failures)
	v.addRepeats(&result, own, e.abandoned)
	for _, read := range e.stale {
		result.Commands = append(result.Commands, record.Command{
			Harm: record.ReadStale, At: read.at.Duration(), Node: v.nodeName(read.server), Text: v.describeRead(read.call), Earlier: v.earlier(read.missed),
		})
	}
	slices.SortStableFunc(result.Commands, func(a, b record.Command) int { return cmp.Compare(a.At, b.At) })
	return result
}

func (v verdict) holds(w *write) bool { return v.held.Has(v.id(w)) }

func (v verdict) addFates(result *record.ClientResult, own []*write, failures []outcome) {
	outcomes := slices.Clone(failures)
	for _, w := range own {
		switch {
		case !w.acked:
		case w.doubted:
			outcomes = append(outcomes, outcome{w.at, record.Failed, w.server, "WAIT"})
		case v.holds(w):
			outcomes = append(outcomes, outcome{w.at, v.heldFate, w.server, ""})
		default:
			outcomes = append(outcomes, outcome{w.at, record.Lost, w.server, ""})
			if len(result.Commands) < record.MaxCommands {
				result.Commands = append(result.Commands, v.harmed(record.WriteLost, w))
			}
		}
	}
	slices.SortStableFunc(outcomes, func(a, b outcome) int { return cmp.Compare(a.at, b.at) })
	for _, o := range outcomes {
		span := record.WriteSpan{Fate: o.fate, From: o.at.Duration(), To: o.at.Duration(), Count: 1, Node: v.nodeName(o.server), Cause: o.cause}
		result.Writes.Count(span)
		result.Spans = extend(result.Spans, span)
	}
}

// extend joins a write to the last span if it ended alike, and soon after.
func extend(spans []record.WriteSpan, next record.WriteSpan) []record.WriteSpan {
	if len(spans) > 0 {
		last := &spans[len(spans)-1]
		if last.Fate == next.Fate && last.Node == next.Node && last.Cause == next.Cause && next.From-last.To <= spanGap {
			last.To, last.Count = next.To, last.Count+1
			return spans
		}
	}
	return append(spans, next)
}

var spanGap = (1500 * clock.Millisecond).Duration()

// addRepeats takes the next equal command after one that got no reply for its retry.
func (v verdict) addRepeats(result *record.ClientResult, own []*write, abandoned map[uint64][]abandonedWrite) {
	retried := map[*write]bool{}
	for _, w := range own {
		tries := abandoned[w.fingerprint]
		i := slices.IndexFunc(tries, func(try abandonedWrite) bool {
			return try.write != w && !retried[try.write] && try.retry.contains(w.sentAt) && v.holds(try.write)
		})
		if i < 0 {
			continue
		}
		// After a retry that was neither answered nor kept, there may be another.
		if retried[tries[i].write] = w.acked || v.holds(w); !v.holds(w) {
			continue
		}
		if result.Writes.Repeated++; result.Writes.Repeated <= record.MaxCommands {
			repeat := v.harmed(record.WriteRepeated, w)
			repeat.Earlier = v.earlier(tries[i].write)
			result.Commands = append(result.Commands, repeat)
		}
	}
}

func (v verdict) harmed(harm record.Harm, w *write) record.Command {
	return record.Command{Harm: harm, At: w.at.Duration(), Node: v.nodeName(w.server), Text: v.describeWrite(w)}
}

func (v verdict) earlier(w *write) *record.EarlierWrite {
	return &record.EarlierWrite{At: w.at.Duration(), Node: v.nodeName(w.server), Text: v.describeWrite(w), Lost: !v.holds(w)}
}

// How much of a command is shown.
const (
	mostEffects = 4
	mostWords   = 8
	mostBytes   = 80 // of a word
)

// describeWrite shows a script or a transaction by what it did.
func (v verdict) describeWrite(w *write) string {
	last := w.effects[len(w.effects)-1] // those before it delete expired keys
	if w.command.Name == "spop" {
		return "SPOP " + v.show(last.Words[1])
	}
	if w.command.Write {
		return v.describe(last.Call)
	}
	var parts []string
	for _, effect := range w.effects[:min(len(w.effects), mostEffects)] {
		parts = append(parts, v.describe(effect.Call))
	}
	if more := len(w.effects) - mostEffects; more > 0 {
		parts = append(parts, fmt.Sprint("and ", more, " more"))
	}
	return strings.ToUpper(w.command.Name) + ": " + strings.Join(parts, "; ")
}

func (v verdict) describeRead(call command.Call) string {
	if call.ReadOnly && !call.Script {
		return v.describe(call)
	}
	return strings.ToUpper(call.Name) + " that read " + v.show(call.Words[1])
}

func (v verdict) describe(call command.Call) string {
	words, args := strings.Split(strings.ToUpper(call.Name), "|"), call.Keys()
	if v.options.Values {
		args = call.Words[len(words):]
	}
	for _, arg := range args[:min(len(args), mostWords)] {
		words = append(words, v.show(arg))
	}
	if len(args) > mostWords {
		words = append(words, "...")
	}
	return strings.Join(words, " ")
}

// show quotes a word that has more than plain letters and signs, so that no byte of it can act on a terminal.
func (v verdict) show(word string) string {
	// An application may store its own connection string.
	if slices.ContainsFunc(v.passwords, func(password string) bool { return strings.Contains(word, password) }) {
		word = "(holds a password)"
	}
	if len(word) > mostBytes {
		word = word[:mostBytes] + "..."
	}
	if quoted := strconv.Quote(word); word == "" || len(quoted) != len(word)+2 || strings.Contains(word, " ") {
		return quoted
	}
	return word
}
