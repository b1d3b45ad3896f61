// Package wording says in plain words what a journal's entries mean, and which of them are a run's
// key moments. The time line, the page and the trace all use it. Each phrase says only what its own
// node did: that a sentinel gave an order does not mean that it was obeyed.
package wording

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// Rank is how much an entry matters.
type Rank uint8

// The ranks.
const (
	Routine Rank = iota
	Minor        // a key moment, where there is room for all
	Major        // a key moment even in a short summary
)

// phrase follows the name of the node that noted the entry.
type phrase struct {
	rank    Rank
	words   string
	figures string // from the event's grounds, if they are known
}

var events = map[sentinel.EventKind]phrase{
	sentinel.SDown:                 {Major, "marks $peer down", ""},
	sentinel.SDownOver:             {Major, "no longer marks $peer down", ""},
	sentinel.ODown:                 {Major, "has a quorum that $peer is down", "$agreeing in agreement, quorum $quorum"},
	sentinel.ODownOver:             {Routine, "no longer has a quorum that $peer is down", ""},
	sentinel.NewEpoch:              {Routine, "enters epoch $epoch", ""},
	sentinel.TryFailover:           {Major, "starts an election in epoch $epoch", ""},
	sentinel.FailoverDelayed:       {Routine, "may not start an election yet", "$wait to wait"},
	sentinel.VoteForLeader:         {Routine, "votes for $peer in epoch $epoch", ""},
	sentinel.PeerVoted:             {Routine, "hears $peer's vote in epoch $epoch", "it is for $candidate"},
	sentinel.ElectedLeader:         {Major, "is elected leader", "$votes of $voters"},
	sentinel.AbortNotElected:       {Major, "gives up: not elected", "$votes of $voters"},
	sentinel.StateSelect:           {Routine, "looks for a replica to promote", ""},
	sentinel.AbortNoGoodReplica:    {Major, "gives up: no replica of $peer is fit for promotion", ""},
	sentinel.SelectedReplica:       {Minor, "selects $peer for promotion", ""},
	sentinel.StateSendPromotion:    {Routine, "is ready to order the promotion of $peer", ""},
	sentinel.StateWaitPromotion:    {Routine, "orders the promotion of $peer", ""},
	sentinel.AbortReplicaTimeout:   {Major, "gives up: it has seen no promotion", ""},
	sentinel.AbortMasterTimeout:    {Major, "gives up: $peer has not handed over", ""},
	sentinel.PromotedReplica:       {Major, "sees that $peer is promoted", ""},
	sentinel.StateReconf:           {Routine, "turns to the other replicas of $peer", ""},
	sentinel.ReconfSent:            {Routine, "tells $peer to follow the new master", ""},
	sentinel.ReconfSentBestEffort:  {Routine, "tells $peer to follow the new master, and does not wait", ""},
	sentinel.ReconfInProgress:      {Routine, "sees that $peer follows the new master", ""},
	sentinel.ReconfDone:            {Routine, "sees that $peer's link to the new master is up", ""},
	sentinel.ReconfTimeout:         {Routine, "stops waiting for $peer to follow", ""},
	sentinel.FailoverEndForTimeout: {Major, "stops waiting for the replicas to follow", ""},
	sentinel.FailoverEnd:           {Minor, "ends the failover from $peer", ""},
	sentinel.ConfigUpdateFrom:      {Routine, "hears of a newer configuration from $peer", ""},
	sentinel.SwitchMaster:          {Major, "takes $peer for the master", ""},
	sentinel.ConvertToReplica:      {Major, "tells $peer to become a replica", ""},
	sentinel.FixReplicaConfig:      {Major, "tells $peer to follow the master", ""},
	sentinel.Reboot:                {Major, "notices that $peer has restarted", ""},
	sentinel.RoleChange:            {Routine, "sees $peer take the role that it expects", ""},
	sentinel.RoleMismatch:          {Routine, "sees $peer take a role that it does not expect", ""},
	sentinel.Tilt:                  {Major, "enters TILT", "it distrusts its clock, and judges nobody"},
	sentinel.TiltOver:              {Major, "leaves TILT", ""},
	sentinel.Monitor:               {Routine, "begins to watch $peer", "quorum $quorum"},
	sentinel.Unmonitor:             {Routine, "stops watching $peer", ""},
	sentinel.ResetMaster:           {Major, "forgets the replicas and sentinels of $peer", ""},
	sentinel.OptionSet:             {Routine, "sets an option of $peer $detail", ""},
	sentinel.NewReplica:            {Routine, "lists $peer as a replica", ""},
	sentinel.NewPeer:               {Routine, "lists $peer as a sentinel", ""},
	sentinel.PeerInvalidAddr:       {Routine, "finds another sentinel at the address of $peer", ""},
	sentinel.PeerAddressSwitch:     {Routine, "finds a sentinel at a new address $detail", ""},
	sentinel.PeerAddressUpdate:     {Routine, "uses the new address of $peer in its other groups", ""},
}

// A forced failover holds no election.
var forcedEvents = map[sentinel.EventKind]phrase{
	sentinel.TryFailover:   {Major, "starts a failover on command, in epoch $epoch", ""},
	sentinel.ElectedLeader: {Major, "leads with no vote", ""},
}

// Entries that are not listed are told by their kind.
var entries = map[record.EntryKind]phrase{
	record.BecameMaster:   {Minor, "becomes a master", ""},
	record.BecameReplica:  {Minor, "becomes a replica of $peer", ""},
	record.TurnedAway:     {Minor, "turns $peer away: $why", ""},
	record.OrderRefused:   {Major, "refuses the order of $peer $detail", ""},
	record.DataDiscarded:  {Major, "discards $writes in a $text", ""},
	record.WritesRefused:  {Minor, "stops taking writes $detail", ""},
	record.WritesAccepted: {Minor, "takes writes again", ""},
	record.PodReady:       {Minor, "is in a pod that is ready", ""},
	record.PodNotReady:    {Minor, "is in a pod that is not ready: $text", ""},
	record.PodHeld:        {Major, "is in a pod that is $text", ""},
	record.Resumed:        {Minor, "resumes", ""},
	record.LookedUp:       {Minor, "learns from $text that the master is $peer", ""},
}

// Logs have no steps, so in them these entries are the news.
var loggedEntries = map[record.EntryKind]phrase{
	record.Started:         {Minor, "starts $text", ""},
	record.Stopped:         {Major, "ends $detail", ""},
	record.LinkDown:        {Minor, "loses its link to $peer $detail", ""},
	record.SyncRefused:     {Minor, "cannot sync from $peer $detail", ""},
	record.FullSyncStarted: {Minor, "begins a full sync from $peer", ""},
	record.LinkUp:          {Routine, "is in sync with $peer $detail", ""},
	record.ReplicaOnline:   {Routine, "has synced its replica $peer", ""},
	record.ReplicaLost:     {Routine, "loses its replica $peer", ""},
	record.LoadingEnded:    {Routine, "has loaded its data from disk", ""},
	record.ClockStepped:    {Major, "has its clock stepped", ""},
	record.Unresolved:      {Minor, "cannot resolve $text", ""},
	record.ConfigUnsaved:   {Minor, "cannot rewrite its config file", ""},
}

func phraseOf(entry *record.Entry) phrase {
	e := entry.Event
	switch {
	case e == nil && entry.Line != nil && loggedEntries[entry.Kind].words != "":
		return loggedEntries[entry.Kind]
	case e == nil:
		return cmp.Or(entries[entry.Kind], phrase{words: "$kind $peer $detail"})
	case e.Why != nil && e.Why.Forced:
		return cmp.Or(forcedEvents[e.Kind], events[e.Kind])
	}
	return cmp.Or(events[e.Kind], phrase{words: "logs an event $peer"})
}

// RankOf says how much an entry matters.
func RankOf(entry *record.Entry) Rank {
	rank, e := phraseOf(entry).rank, entry.Event
	ofOthers := e != nil && e.Subject.Role != sentinel.Master
	switch {
	case entry.Line != nil && e != nil && (e.Kind == sentinel.VoteForLeader && !entry.Inferred && entry.Peer != entry.Node || ofOthers && (e.Kind == sentinel.SDown || e.Kind == sentinel.SDownOver)):
		return Minor // a log has no steps to show what these do
	case ofOthers && (e.Kind == sentinel.SDown || e.Kind == sentinel.SDownOver),
		entry.Kind == record.DataDiscarded && entry.Count == 0,
		entry.Kind == record.LookedUp && entry.At <= time.Second: // every client begins by asking
		return Routine
	case ofOthers && e.Kind == sentinel.Reboot:
		return Minor
	}
	return rank
}

// Words say what an entry's node did, such as "marks m1 down".
func Words(entry *record.Entry) string { return fill(phraseOf(entry).words, entry, nil) }

// InFull is Words with the figures behind a decision, where they are known.
func InFull(entry *record.Entry, names *record.Directory) string {
	if p := phraseOf(entry); p.figures != "" && entry.Event.Why != nil {
		return fill(p.words+": "+p.figures, entry, names)
	}
	return Words(entry)
}

// Tag is Redis's name for an entry's event, to put after its words. It is empty for any other entry.
func Tag(entry *record.Entry) string {
	if entry.Event == nil || !entry.Event.Kind.Published() {
		return ""
	}
	return " (" + string(entry.Event.Kind) + ")"
}

func fill(pattern string, entry *record.Entry, names *record.Directory) string {
	e := cmp.Or(entry.Event, &sentinel.Event{Detail: entry.Text})
	return strings.Join(strings.Fields(os.Expand(pattern, func(field string) string {
		switch field {
		case "kind":
			return string(entry.Kind)
		case "peer":
			if e.Kind == sentinel.VoteForLeader && entry.Peer == entry.Node {
				return "itself"
			}
			return entry.Peer
		case "why":
			return cmp.Or(entry.Refusal, &record.Refusal{}).Why()
		case "text":
			return entry.Text
		case "detail":
			if e.Detail != "" {
				return "(" + e.Detail + ")"
			}
		case "writes":
			return text.Count(entry.Count, "write")
		case "epoch":
			return strconv.FormatInt(e.Epoch, 10)
		case "agreeing":
			return strconv.Itoa(e.Why.Agreeing)
		case "quorum":
			return strconv.Itoa(e.Why.Quorum)
		case "votes":
			return strconv.Itoa(e.Why.Votes)
		case "voters":
			return text.Count(e.Why.Voters, "vote")
		case "wait":
			return text.Seconds(time.Duration(e.Why.RetryAt-e.At) * time.Millisecond)
		case "candidate":
			return names.Owner(e.Why.Candidate)
		}
		return ""
	})), " ")
}

// Moment is a key moment: an entry, and the same news from other nodes soon after.
type Moment struct {
	*record.Entry
	Group string
	Nodes []string      // the entry's own node first
	Last  time.Duration // when the last of them noted it
}

// EchoTime is how long after one sentinel has found something the others' finding it is no news.
const EchoTime = 3 * time.Second

// Moments gives the key moments of at least some rank, in order.
func Moments(h *record.History, least Rank) []Moment {
	var moments []Moment
	latest := map[[2]string]int{}
	for i := range h.Journal {
		entry := &h.Journal[i]
		if RankOf(entry) < least {
			continue
		}
		group := h.GroupOf(entry)
		news := [2]string{group, Words(entry)}
		if e := entry.Event; e != nil && e.Kind == sentinel.ElectedLeader { // its words name no epoch
			news[1] += strconv.FormatInt(e.Epoch, 10)
		}
		if at, ok := latest[news]; ok && entry.At-moments[at].At < EchoTime && !slices.Contains(moments[at].Nodes, entry.Node) {
			moments[at].Nodes, moments[at].Last = append(moments[at].Nodes, entry.Node), entry.At
			continue
		}
		latest[news] = len(moments)
		moments = append(moments, Moment{entry, group, []string{entry.Node}, entry.At})
	}
	return moments
}
