package node

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/record"
)

// handOver is the FAILOVER command: writes pause, the target catches up, and the two swap roles.
type handOver struct {
	to        sentinel.Addr // zero: the first replica to catch up
	until     clock.Time    // of the wait for that; nothing limits the swap
	force     bool          // swap then all the same
	orderedBy string
}

// failoverCommand is FAILOVER [TO HOST PORT [FORCE]] [ABORT] [TIMEOUT MILLISECONDS].
func (d *Data) failoverCommand(args []string) sentinel.Value {
	if len(args) == 1 && strings.EqualFold(args[0], "abort") {
		defer d.abortHandOver(record.Operator)
		return okOr(d.handOver != nil, "ERR No failover in progress.")
	}
	h := &handOver{until: clock.Never, orderedBy: record.Operator}
	for len(args) > 0 {
		switch option := strings.ToUpper(args[0]); {
		case option == "FORCE":
			h.force, args = true, args[1:]
		case option == "TIMEOUT" && len(args) > 1:
			millis, _ := strconv.ParseUint(args[1], 10, 40) // the plan has been checked
			h.until, args = d.Now()+clock.Time(millis)*clock.Millisecond, args[2:]
		case option == "TO" && len(args) > 2:
			port, _ := strconv.Atoi(args[2])
			h.to, args = sentinel.Addr{Host: args[1], Port: port}, args[3:]
		default:
			return replyError("ERR syntax error")
		}
	}
	if why := d.startHandOver(h); why != "" {
		return replyError("ERR FAILOVER " + why)
	}
	d.refresh()
	d.checkDeadlines()
	return replyOK
}

// startHandOver says why it cannot, if it cannot.
func (d *Data) startHandOver(h *handOver) (why string) {
	anyReplica := h.to == sentinel.Addr{}
	switch i := slices.IndexFunc(d.replicas, func(r *replica) bool { return r.announced == h.to }); {
	case d.handOver != nil:
		return "already in progress."
	case d.isReplica():
		return "is not valid when server is a replica."
	case len(d.replicas) == 0:
		return "requires connected replicas."
	case h.force && (anyReplica || h.until == clock.Never):
		return "with force option requires both a timeout and target HOST and IP."
	case !anyReplica && i < 0:
		return "target HOST and PORT is not a replica."
	case !anyReplica && !d.replicas[i].online():
		return "target replica is not online."
	}
	d.handOver = h
	return ""
}

// advanceHandOver makes the node a replica of its target, once that has caught up. If the target then
// cannot be reached, the node stays so, and holds its writes, until FAILOVER ABORT.
func (d *Data) advanceHandOver() {
	h := d.handOver
	if h == nil || d.isReplica() {
		return
	}
	i := slices.IndexFunc(d.replicas, func(r *replica) bool {
		return (h.to == sentinel.Addr{} || r.announced == h.to) && r.online() && r.acked == d.offset && r.announced.Port != 0
	})
	switch late := d.Now() >= h.until; {
	case late && !h.force:
		d.abortHandOver("")
		return
	case late:
	case i < 0:
		return
	default:
		h.to = d.replicas[i].announced
	}
	h.until = clock.Never
	d.follow(h.to, h.orderedBy)
}

func (d *Data) endHandOver() {
	if d.handOver != nil {
		d.handOver = nil
		d.waitEnded()
	}
}

func (d *Data) abortHandOver(orderedBy string) {
	if d.handOver != nil {
		d.follow(sentinel.Addr{}, orderedBy)
		d.endHandOver()
	}
}
