package postmortem

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/record"
)

// Each bound here follows from one rule of Sentinel, and from one sentinel's own clock.

// late is how much later than it is due a line may be logged, in milliseconds.
const late = int64(tick / time.Millisecond)

// unseenStall is the longest that a sentinel can stand still, in milliseconds, and log no +tilt.
const unseenStall = 2000

// sureLow is what is left of a bound's lower end after all that can happen with no line in a log.
func (b bound) sureLow() int64 {
	switch b.kind {
	case sentinel.SDown: // a node that is not marked down can come back, and be lost again
		return 0
	case sentinel.FailoverDelayed: // it states its time
		return b.low
	default:
		return b.low - unseenStall
	}
}

// since is the time from an earlier line of the same log, in milliseconds.
func (l line) since(earlier line) int64 { return int64(l.Wall - earlier.Wall) }

func millis(ms int64) string { return text.Seconds(time.Duration(ms) * time.Millisecond) }

// eachWithPast calls visit for every line of some kinds, with what its sentinel has logged since it
// started or had its settings changed. Only the recent past counts, which keeps long logs cheap.
func (e *evidence) eachWithPast(visit func(l line, past lines), kinds ...sentinel.EventKind) {
	const recent = 300
	if e.h.Logs.Untimed {
		return
	}
	for _, observer := range e.observers {
		own, from := e.logOf[observer], 0
		for i, l := range own {
			if l.kind == started || l.kind == sentinel.OptionSet || l.kind == sentinel.Monitor && (i == 0 || l.since(own[from]) > late) {
				from = i
			}
			if slices.Contains(kinds, l.kind) {
				visit(l, own[max(from, i-recent):i])
			}
		}
	}
}

// after gives the lines that follow one of them.
func (ls lines) after(l line) lines { return ls[slices.Index(ls, l)+1:] }

// undisturbed reports whether the sentinel's timers ran from one line to the end of the past.
func (ls lines) undisturbed(from line) bool {
	return ls.of(sentinel.Tilt, sentinel.TiltOver).last().kind != sentinel.Tilt && len(ls.after(from).of(sentinel.TiltOver)) == 0
}

func (e *evidence) quorumBounds() (bounds []bound) {
	stated := e.all.of(sentinel.ODown)
	if len(stated) == 0 {
		stated = e.all.of(sentinel.Monitor)
	}
	for _, l := range stated {
		if value := int64(l.grounds().Quorum); value > 0 {
			bounds = append(bounds, bound{l, value, value, fmt.Sprintf("%s logs it with %s", l.Node, l.kind)})
		}
	}
	e.eachWithPast(func(l line, _ lines) {
		own := e.logOf[l.Node]
		if l.Event.Subject.Role == sentinel.Master && own.last().At > l.At+tick && l.At > 0 && len(own.within(l.At, l.At+tick).of(sentinel.ODown)) == 0 {
			bounds = append(bounds, bound{l, 2, NoLimit, l.Node + "'s own +sdown was no quorum"})
		}
	}, sentinel.SDown)
	return bounds
}

// downAfterBounds uses the moments at which a sentinel begins to watch a node anew. It marks none down
// sooner than down-after-milliseconds later, and one that is down all along exactly then.
func (e *evidence) downAfterBounds() (bounds []bound) {
	for _, b := range e.firstMarkBounds() {
		if b.low != 0 && !followsRoundWait(b.high) { // the node may well have come back meanwhile
			b.low = 0
		}
		bounds = append(bounds, b)
	}
	return append(bounds, e.flapBounds()...)
}

// followsRoundWait reports whether a time is the first tick after a wait that a person would have typed.
func followsRoundWait(ms int64) bool { return ms%500 <= late/2 }

// firstMarkBounds has a lower end for each node that seems to have stayed down since a switch.
func (e *evidence) firstMarkBounds() (bounds []bound) {
	e.eachWithPast(func(l line, past lines) {
		isData := slices.Contains(e.data, l.Peer)
		anew := past.where(func(p line) bool {
			return p.kind == started || p.kind == sentinel.Monitor || isData && (p.kind == sentinel.SwitchMaster || p.kind == sentinel.NewReplica && p.Peer == l.Peer)
		})
		if len(anew) == 0 || l.Peer == "" || len(past.of(sentinel.Reboot)) > 0 && l.Event.Subject.Role == sentinel.Master {
			return
		}
		from := anew.last()
		if switched := anew.of(sentinel.SwitchMaster).last(); switched.Entry != nil && from.since(switched) < late {
			from = switched
		}
		gap := l.since(from)
		b := bound{l, 0, gap + late, fmt.Sprintf("%s marks %s down %s after it began to watch it", l.Node, l.Peer, millis(gap))}
		if from.kind == sentinel.SwitchMaster && e.stayedDown(l, from, past) {
			b.low, b.high = gap-late, gap+1
			b.text = fmt.Sprintf("%s marks %s again %s after its switch", l.Node, l.Peer, millis(gap))
		}
		if gap > 0 {
			bounds = append(bounds, b)
		}
	}, sentinel.SDown)
	return bounds
}

// flapBounds uses the answer that ends a +sdown, which also begins the wait anew. A master can be marked for its role too.
func (e *evidence) flapBounds() (bounds []bound) {
	e.eachWithPast(func(l line, past lines) {
		back := past.about(l.Peer).of(sentinel.SDown, sentinel.SDownOver).last()
		if back.kind != sentinel.SDownOver || l.Peer == "" || l.Event.Subject.Role == sentinel.Master || len(past.of(sentinel.Tilt, sentinel.TiltOver)) > 0 {
			return
		}
		if gap := l.since(back); gap > 0 {
			bounds = append(bounds, bound{l, 0, gap + late, fmt.Sprintf("%s marks %s down again %s after its -sdown", l.Node, l.Peer, millis(gap))})
		}
	}, sentinel.SDown)
	return bounds
}

// stayedDown reports whether a node was marked down until a switch, and gave no sign of life from then until it is marked again.
func (e *evidence) stayedDown(again, switched line, past lines) bool {
	at := slices.Index(past, switched)
	before := past[:at].where(func(p line) bool {
		return p.kind == sentinel.SwitchMaster || p.Peer == again.Peer && (p.kind == sentinel.SDown || p.kind == sentinel.SDownOver)
	})
	meanwhile := e.all.within(switched.At, again.At)
	// It may have come back unseen, and be lost with others to a new fault.
	newFault := slices.ContainsFunc(e.logOf[again.Node].within(max(switched.At, again.At-pingPeriod), again.At+pingPeriod), func(p line) bool {
		return p.kind == sentinel.SDown && p.Peer != again.Peer && past[:at].about(p.Peer).of(sentinel.SDown, sentinel.SDownOver).last().kind != sentinel.SDown
	})
	return !newFault && before.last().kind == sentinel.SDown && past.undisturbed(switched) && len(past[at:].about(again.Peer).of(sentinel.SDown)) == 0 &&
		len(meanwhile.about(again.Peer).of(sentinel.SDownOver, sentinel.Reboot, sentinel.ConvertToReplica, sentinel.FixReplicaConfig)) == 0 &&
		len(e.logOf[again.Peer].within(switched.At, again.At).of(started, becameReplica)) == 0
}

// downAfterHints are likely values that prove nothing, as the sentinel may have lost sight of the node earlier.
func (e *evidence) downAfterHints() (hints []int64) {
	if low, high := tightest(e.firstMarkBounds()); low.Entry != nil && low.low <= high.high {
		hints = append(hints, roundest(low.low, high.high))
	}
	for _, l := range e.all.within(e.start, e.end).of(sentinel.SDown) {
		gone := e.all.within(0, l.At).where(func(p line) bool {
			return p.Node == l.Peer && p.kind == stopped || p.Peer == l.Peer && (p.kind == linkDown || p.kind == replicaLost)
		}).last()
		if gone.Entry != nil {
			gap := (l.At - gone.At).Milliseconds()
			hints = append(hints, roundest(gap-late, gap+late))
			break
		}
	}
	// A node that is down when a sentinel begins to watch it is marked just after a round wait.
	if _, high := tightest(e.downAfterBounds()); high.high < time.Minute.Milliseconds() && (high.high-late)%1000 < late/2 {
		hints = append(hints, (high.high-late)/1000*1000)
	}
	return hints
}

func (e *evidence) failoverTimeoutBounds() (bounds []bound) {
	const desync, electionTimeout = 1000, 10_000 // the random part of the delay, and the longest wait for votes
	e.eachWithPast(func(l line, past lines) {
		from := past.where(func(p line) bool {
			return p.kind == sentinel.TryFailover || p.kind == sentinel.VoteForLeader && p.Peer != p.Node
		}).last()
		switch l.kind {
		case sentinel.AbortReplicaTimeout:
			from = past.of(sentinel.StateSendPromotion, sentinel.StateWaitPromotion).last()
		case sentinel.FailoverEndForTimeout:
			from = past.of(sentinel.PromotedReplica).last()
		default:
		}
		if from.Entry == nil || from.kind == sentinel.VoteForLeader && e.h.Unknown.Votes {
			return
		}
		gap := l.since(from)
		b := bound{l, gap - late, gap + 1, fmt.Sprintf("%s logs %s %s after %s", l.Node, l.kind, millis(gap), from.kind)}
		switch l.kind {
		case sentinel.FailoverDelayed: // its time is cut to whole seconds
			wait := int64(l.grounds().RetryAt - from.Wall)
			b.low, b.high = (wait-desync-late)/2, (wait+1000+late)/2
			b.text = fmt.Sprintf("%s will not try again for %s, which is twice this and up to 1s", l.Node, millis(wait))
		case sentinel.AbortNotElected:
			if b.low = min(gap-desync-late, electionTimeout); gap >= electionTimeout {
				b.high = NoLimit
			}
		case sentinel.FailoverEndForTimeout:
			if len(past.after(from).about(from.Peer).of(sentinel.SDown)) > 0 {
				b.low = 0
			}
		default:
		}
		if l.kind != sentinel.FailoverDelayed && !past.undisturbed(from) {
			b.low = 0
		}
		if b.high > 0 {
			bounds = append(bounds, b)
		}
	}, sentinel.FailoverDelayed, sentinel.AbortNotElected, sentinel.AbortReplicaTimeout, sentinel.FailoverEndForTimeout)
	e.eachWithPast(func(l line, past lines) { // a replica must be wrong for that long, and a switch begins the wait anew
		if switched := past.of(sentinel.SwitchMaster).last(); switched.Entry != nil && l.since(switched) > 0 && past.undisturbed(switched) {
			gap := l.since(switched)
			bounds = append(bounds, bound{l, 0, gap + late, fmt.Sprintf("%s logs %s %s after its switch", l.Node, l.kind, millis(gap))})
		}
	}, sentinel.FixReplicaConfig)
	return bounds
}

// parallelSyncs is the most replicas that a leader had on their way to the new master at once.
func (e *evidence) parallelSyncs() (most int) {
	e.eachWithPast(func(l line, past lines) {
		if promoted := past.of(sentinel.PromotedReplica).last(); promoted.Entry != nil {
			since := past.after(promoted)
			most = max(most, 1+len(since.of(sentinel.ReconfSent))-len(since.of(sentinel.ReconfDone, sentinel.ReconfTimeout)))
		}
	}, sentinel.ReconfSent)
	return most
}

// count makes a number of nodes. A log need not name every node, so the range has no upper end.
func count(name string, least, likely int, clues ...Clue) number {
	return number{
		Setting: Setting{Name: name, Value: strconv.Itoa(likely), Low: int64(least), High: NoLimit, Certainty: diagnose.Unknown, Evidence: clues},
		values:  []int64{int64(likely)},
	}
}

var asImported = Clue{Text: "the number is that of sentsim import"}

// named leaves out a node that is there only because a cluster must have one.
func (e *evidence) named(nodes []string) Clue {
	var names []string
	for _, node := range e.h.Logs.Nodes {
		if slices.Contains(nodes, node.Name) && (node.Addr.Host != "" || !node.ID.IsZero() || len(node.Files) > 0) {
			names = append(names, node.Name)
		}
	}
	if len(names) == 0 {
		return Clue{Text: "the logs name none"}
	}
	return Clue{Text: "the logs name " + text.Names(names)}
}

// withAddress counts the nodes that are surely different. A log that has no address may be that of a node which others name.
func (e *evidence) withAddress(names []string) (count int) {
	for _, node := range e.h.Logs.Nodes {
		count += oneIf(slices.Contains(names, node.Name) && node.Addr.Host != "")
	}
	return count
}

func (e *evidence) replicaCount(configured int) number {
	replicas := e.data[1:]
	least := e.withAddress(replicas)
	n := count(Replicas, least, max(len(replicas), 1), e.named(replicas))
	if listed := e.all.of(sentinel.NewReplica); len(listed) > 0 { // a sentinel lists them all, at its start and after a switch
		n.Certainty = diagnose.Inferred
	} else if configured > len(replicas) {
		n = count(Replicas, least, configured, e.named(replicas), asImported)
	}
	return n
}

func (e *evidence) sentinelCount(configured int, quorum number) number {
	least, clues := len(e.sentinels), []Clue{e.named(e.sentinels)}
	for _, l := range e.all.of(sentinel.ODown) {
		if agreeing := l.grounds().Agreeing; agreeing > least {
			least, clues = agreeing, []Clue{clues[0], {fmt.Sprintf("%d agree with %s's +odown", agreeing, l.Node), l.Line}}
		}
	}
	n := count(Sentinels, least, least, clues...)
	switch usual := max(3, 2*int(quorum.Low)-1); {
	case len(e.all.of(sentinel.NewPeer)) > 0:
		n.Certainty = diagnose.Inferred
	case configured > least:
		n = count(Sentinels, least, configured, append(clues, asImported)...)
	case least >= usual:
	default: // there may be more than the logs name
		n = count(Sentinels, least, usual, clues...)
		n.values = append(n.values, int64(max(least, 1)))
	}
	if len(e.observers) > 1 && least == len(e.sentinels) {
		n.Low = int64(max(len(e.observers), e.withAddress(e.sentinels)))
	}
	return n
}

// deadVoters counts the sentinels that were marked down all along. An election that was lost with the
// votes of most of the rest shows that there are more.
func (e *evidence) deadVoters() number {
	likely, clues := len(e.dead), []Clue{{Text: "none was marked down before the incident"}}
	if likely > 0 {
		clues = []Clue{{text.Names(e.dead) + " stayed marked down from before the incident", e.all.about(e.dead[0]).of(sentinel.SDown)[0].Line}}
	}
	e.eachWithPast(func(l line, past lines) {
		try := past.of(sentinel.TryFailover).last()
		if try.Entry == nil || len(past.after(try).of(sentinel.NewEpoch, sentinel.Tilt)) > 0 {
			return
		}
		own := past.after(try).of(sentinel.VoteForLeader)
		if len(own) == 0 || own[0].Peer != l.Node {
			return
		}
		votes := 1 + len(past.within(try.At, try.At+pingPeriod).where(func(p line) bool {
			return p.kind == sentinel.PeerVoted && p.grounds().Candidate == own[0].Event.Subject.ID && p.Event.Epoch == own[0].Event.Epoch
		}))
		needed := e.logOf[l.Node].within(0, l.At).of(sentinel.ODown).last()
		if more := 2*votes - len(e.sentinels); more > likely && (needed.Entry == nil || votes >= needed.grounds().Quorum) {
			likely = more
			clues = append(clues, Clue{fmt.Sprintf("%s was not elected with %s, so it counts %d voters or more", l.Node, text.Count(votes, "vote"), 2*votes), l.Line})
		}
	}, sentinel.AbortNotElected)
	n := count(DeadVoters, 0, likely, clues...) // one that is only cut off looks the same
	if likely > 0 || len(e.all.of(sentinel.ElectedLeader)) > 0 && len(e.all.of(sentinel.NewPeer)) > 0 {
		n.Certainty = diagnose.Inferred
	}
	return n
}

// delays reads the network's latency, and the time that a sentinel takes to save its config, from
// elections. A voter saves once between +new-epoch and its vote, and once before. Both are 0 if they
// are too short to matter.
func (e *evidence) delays() (latency, save time.Duration) {
	trip, save := record.Never, record.Never
	e.eachWithPast(func(l line, past lines) {
		before := past.of(sentinel.NewEpoch, sentinel.VoteForLeader).last()
		switch {
		case before.Entry == nil || l.At-before.At > pingPeriod:
		case l.kind == sentinel.VoteForLeader && before.kind == sentinel.NewEpoch && (l.Peer != l.Node || e.hadQuorum(l)):
			save = min(save, l.At-before.At)
		case l.kind == sentinel.PeerVoted && before.kind == sentinel.VoteForLeader:
			trip = min(trip, l.At-before.At)
		}
	}, sentinel.VoteForLeader, sentinel.PeerVoted)
	const least = 4 * time.Millisecond
	if save == record.Never || save < least {
		save = 0
	}
	if latency = (trip - 2*save) / 2; trip == record.Never || latency < least {
		latency = 0
	}
	return latency.Round(time.Millisecond), save.Round(time.Millisecond)
}
