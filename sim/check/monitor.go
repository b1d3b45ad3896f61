package check

import (
	"time"

	"github.com/sentsim/sentsim/sentinel"
)

// monitor is what has been seen of one sentinel, across its restarts.
type monitor struct {
	process Sentinel // nil while none runs
	id      sentinel.ID
	epoch   int64
	watches []watch // by group
	unsaved bool    // its last save failed
	ordered bool    // it has been given a SENTINEL FAILOVER that no attempt has answered

	mixesNames   bool // it turns names into IP addresses, or cannot look them up
	addressTaken bool // by another node, while names are in use

	// known is what it knew when it logged a switch that it has yet to save, or when it stopped.
	known []acquaintance

	savedEpoch int64 // its current epoch at the last save that worked

	periods sentinel.Periods
	retuned bool // since periods was read

	tilted      bool
	tiltedSince sentinel.Millis
}

// watch is what has been seen of one sentinel in one group. Only the vote outlives the process.
type watch struct {
	voteEpoch   int64
	configEpoch int64
	announced   sentinel.Addr // zero until first seen
	reverted    string        // why it may have gone back to its old master
	odown       bool
	unfounded   bool            // SDOWN has ended, so that ODOWN must end next
	delayFrom   sentinel.Millis // its last attempt or vote for another; 0 if nothing delays it
	attempt     attempt
}

// attempt is a sentinel's latest failover attempt.
type attempt struct {
	epoch       int64
	configEpoch int64 // when it began
	forced      bool  // it needs no votes
	promoted    bool  // and it has not switched yet
}

func (m *monitor) currentPeriods() *sentinel.Periods {
	if m.retuned {
		m.periods, m.retuned = m.process.View().Periods, false
	}
	return &m.periods
}

func (c *Checker) groupIndex(name string) int {
	index, known := c.groupOf[name]
	if !known {
		index = len(c.groups)
		c.groups, c.groupOf[name] = append(c.groups, group{name: name}), index
	}
	return index
}

func (c *Checker) watch(where site) *watch {
	m := &c.monitors[where.node]
	for len(m.watches) <= where.group {
		m.watches = append(m.watches, watch{})
	}
	return &m.watches[where.group]
}

// Started notes a new sentinel process. Config is what it read from disk, and lastSaved says that
// this is the file which the node's previous process last wrote. Events logged earlier are ignored.
func (c *Checker) Started(node int, at time.Duration, config *sentinel.Config, lastSaved bool, process Sentinel) {
	m := &c.monitors[node]
	if lastSaved && process.CurrentEpoch() < m.savedEpoch {
		c.fail(epochsRise, site{at, node, -1}, -1, "restarted in epoch %d after saving in epoch %d", process.CurrentEpoch(), m.savedEpoch)
	}
	lost := "a sentinel lost its config file, or could not save it"
	if lastSaved && !m.unsaved {
		lost = ""
	}
	*m = monitor{
		process: process, id: process.ID(), epoch: process.CurrentEpoch(), watches: m.watches, known: m.known,
		periods: sentinel.DefaultPeriods(), addressTaken: m.addressTaken,
		mixesNames: m.mixesNames || config.ResolveHostnames && !config.AnnounceHostnames || c.plan.Scenario.DNS != nil && !config.ResolveHostnames,
	}
	c.checkKept(node, at, lost, "restart")
	for i := range config.Groups {
		saved := &config.Groups[i]
		where := site{at, node, c.groupIndex(c.plan.GroupAt(node, saved.Name))}
		w := c.watch(where)
		if saved.VoteEpoch < w.voteEpoch {
			c.failUnless(lost, oneVote, where, -1, "restarted with vote epoch %d after voting in epoch %d", saved.VoteEpoch, w.voteEpoch)
			c.groups[where.group].doubtVotes(w.voteEpoch, lost)
		}
		*w = watch{voteEpoch: saved.VoteEpoch, configEpoch: saved.ConfigEpoch}
	}
}

// look gives what a running sentinel believes about a group. That is valid until the next look.
func (c *Checker) look(node int, group string) *sentinel.GroupView {
	c.looked = c.monitors[node].process.GroupOver(group, &c.looked)
	return &c.looked
}

// Stopped notes the end of a sentinel process.
func (c *Checker) Stopped(node int, at time.Duration) {
	m := &c.monitors[node]
	for index := range m.watches {
		c.endAttempt(site{at, node, index})
	}
	if m.process != nil {
		c.checkKept(node, at, "", "switch")
		groups := m.process.View().Groups
		for i := range groups {
			m.remember(&groups[i])
		}
		m.process = nil
	}
}

// Saved notes that a sentinel tried to rewrite its config file.
func (c *Checker) Saved(node int, at time.Duration, ok bool) {
	m := &c.monitors[node]
	if m.unsaved = !ok; m.process == nil {
		return
	}
	if ok {
		m.savedEpoch = m.process.CurrentEpoch()
	}
	c.checkKept(node, at, "", "switch")
}

// Event checks an event of any level, as it is logged.
func (c *Checker) Event(node int, at time.Duration, event *sentinel.Event) {
	m := &c.monitors[node]
	if m.process == nil {
		return
	}
	where := site{at, node, -1}
	c.checkEpoch(where, event.Epoch, event.Kind != sentinel.PeerVoted)
	if m.tilted || event.Kind == sentinel.Tilt {
		c.checkTilt(where, event)
	}
	if event.Group == "" {
		return
	}
	where.group = c.groupIndex(c.plan.GroupAt(node, event.Group))
	if m.mixesNames {
		c.groups[where.group].namesVary = "names and IP addresses are mixed"
	}
	w := c.watch(where)
	if w.unfounded && event.Kind != sentinel.ODownOver {
		c.fail(downFirst, where, -1, "kept the master ODOWN after its SDOWN ended")
	}
	switch event.Kind {
	case sentinel.SDownOver:
		w.unfounded = w.odown && event.Subject.Role == sentinel.Master
	case sentinel.ODown:
		w.odown = true
		if !c.look(where.node, event.Group).Master.SDown {
			c.fail(downFirst, where, -1, "logged +odown for a master that it had not marked SDOWN")
		}
	case sentinel.ODownOver:
		w.odown, w.unfounded = false, false
	case sentinel.VoteForLeader:
		c.checkVote(where, event)
	case sentinel.TryFailover:
		c.checkAttempt(where, event)
	case sentinel.ElectedLeader:
		c.checkElection(where, event)
	case sentinel.SelectedReplica:
		c.checkSelection(where, event)
	case sentinel.PromotedReplica:
		c.checkPromotion(where, event)
	case sentinel.SwitchMaster:
		c.checkSwitch(where, event)
	case sentinel.ResetMaster:
		c.noteReset(where)
	case sentinel.Unmonitor:
		c.endAttempt(where)
		c.groups[where.group].doubtVotes(w.voteEpoch, "a sentinel forgot its vote with SENTINEL REMOVE")
		*w = watch{}
	}
}

// checkEpoch checks the current epoch and, if the sentinel holds it as its own, another epoch.
func (c *Checker) checkEpoch(where site, epoch int64, held bool) {
	m := &c.monitors[where.node]
	current := m.process.CurrentEpoch()
	if current < m.epoch {
		c.fail(epochsRise, where, -1, "went back from epoch %d to %d", m.epoch, current)
	}
	if held && epoch > current {
		c.fail(epochsRise, where, -1, "holds epoch %d while its current epoch is %d", epoch, current)
	}
	m.epoch = current
}

// inspect checks what a sentinel may have changed without logging it.
func (c *Checker) inspect(node int, at time.Duration) {
	process := c.monitors[node].process
	if process == nil {
		return
	}
	c.checkKept(node, at, "", "switch")
	groups := process.View().Groups
	for i := range groups {
		view := &groups[i]
		where := site{at, node, c.groupIndex(c.plan.GroupAt(node, view.Name))}
		c.checkEpoch(where, max(view.ConfigEpoch, view.VoteEpoch, view.AttemptEpoch), true)
		c.checkConfig(where, view.Announced, view.ConfigEpoch)
		if view.ODown && !view.Master.SDown {
			c.fail(downFirst, where, -1, "marks the master ODOWN but not SDOWN")
		}
	}
}
