package scenarios

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/sentinel"
)

// PlannedFailover is the way to move a group's master by command and lose no acknowledged write.
// Valkey has one command for it. Elsewhere:
//
//  1. Fence the master with min-replicas-to-write, and wait until every replica has every write.
//     CLIENT PAUSE cannot do this: it holds up the sentinels' pings too, so they promote a replica
//     that still lags, and when it ends the old master takes writes again.
//  2. Make the master a replica of itself. It stays read-only without the fence, so no CONFIG REWRITE
//     saves that. It also stops sending pings and hellos to its replicas, each of which would take
//     them past the promoted one and cost them a full sync.
//  3. Send SENTINEL FAILOVER.
//  4. When the sentinels name the new master, point the old one at it and close its clients, since
//     some libraries keep a connection after READONLY.
type PlannedFailover struct {
	Version sentinel.Version
	Group   string // as its sentinels call it
	// Obstacle is the master's setting, if any, with which this can lose writes or cannot be done. Script refuses to start then.
	Obstacle string
	// Renamed are the commands of Script that the master knows by other names. Script has SecretName for each.
	Renamed []string
	// CatchUp is how long Steps gives the replicas to catch up: a step cannot wait for a reply, as Script
	// does. By default it is enough for the slowest path, but not for a fault.
	CatchUp time.Duration

	group            string // as a step names it
	master, sentinel string
	minReplicas      int
	port, newPort    int           // of the master, and of its replicas
	spread           time.Duration // until every sentinel has heard what one has
}

const (
	setMinReplicas = "CONFIG SET min-replicas-to-write "
	fenceMaster    = setMinReplicas + "99"
	pauseScripts   = "CLIENT PAUSE 60000 WRITE"
	resumeScripts  = "CLIENT UNPAUSE"
	closeClients   = "CLIENT KILL TYPE normal"
	saveRole       = "CONFIG REWRITE"
)

// PlannedFailover returns the planned failover of the first master of Groups[group].
func (p *Plan) PlannedFailover(group int) PlannedFailover {
	master := p.Nodes[p.Groups[group].Master]
	spread := p.timeToSpread()
	f := PlannedFailover{
		Version: p.Version, Group: p.Groups[group].MasterName, CatchUp: spread,
		group: p.Groups[group].Name, master: master.Name, minReplicas: master.Data.MinReplicasToWrite, spread: spread,
	}
	f.port = master.Data.PortFor(master.Data.TLSReplication)
	for _, i := range p.Groups[group].Replicas {
		f.newPort = cmp.Or(f.newPort, p.Nodes[i].Data.PortFor(master.Data.TLSReplication))
	}
	f.port, f.newPort = cmp.Or(f.port, sentinel.DefaultDataPort), cmp.Or(f.newPort, sentinel.DefaultDataPort)
	for _, n := range p.Nodes {
		if !n.Absent && n.Watch(group) != nil {
			f.sentinel = n.Name
			break
		}
	}
	switch {
	case f.coordinated():
	case master.Data.MinReplicasMaxLag == 0:
		f.Obstacle = "min-replicas-max-lag 0"
	case !master.Data.ReplicaReadOnly:
		f.Obstacle = "replica-read-only no"
	}
	for _, command := range scriptCommands {
		switch name := master.Data.Renames.Name(command); {
		case f.coordinated() || name == command:
		case name == "":
			f.Obstacle = "rename-command " + command + ` ""`
		default:
			f.Renamed = append(f.Renamed, command)
		}
	}
	return f
}

// timeToSpread is enough for a write or a hello to reach every node: two ticks and two round trips on
// the slowest path, and some retransmissions if packets are lost.
func (p *Plan) timeToSpread() time.Duration {
	const twoTicks, retransmissions = 200 * time.Millisecond, 3 * time.Second
	var slowest time.Duration
	for _, path := range p.PathQualities() {
		delay := 4 * (path.Latency + path.Jitter)
		if path.Loss > 0 {
			delay += retransmissions
		}
		slowest = max(slowest, delay)
	}
	return (twoTicks + slowest).Round(10 * time.Millisecond)
}

func (f PlannedFailover) coordinated() bool { return f.Version == sentinel.Valkey }

// scriptsPassFence reports whether a Lua script may write in spite of min-replicas-to-write.
func (f PlannedFailover) scriptsPassFence() bool { return f.Version == sentinel.Redis62 }

// failover is the sentinel's command, for a group's name that is quoted already.
func (f PlannedFailover) failover(group string) string {
	if f.coordinated() {
		return "SENTINEL FAILOVER " + group + " COORDINATED"
	}
	return "SENTINEL FAILOVER " + group
}

// Summary is the advice in a sentence or two.
func (f PlannedFailover) Summary() string {
	if f.coordinated() {
		return "Use " + f.failover(redistext.Quote(f.Group)) + " (Valkey 9 and later)."
	}
	summary := "Stop the master's writes first, wait for its replicas and make it a replica: " +
		`"sentsim scenarios planned-failover" has the commands. CLIENT PAUSE is not enough.`
	if f.Obstacle != "" {
		summary += " They do not work with " + f.Obstacle + "."
	} else if f.Renamed != nil {
		summary += " In them, use your own name for " + strings.Join(f.Renamed, " and ") + "."
	}
	return summary
}

// Runbook does it with steps that wait, as Script does, by way of the given sentinel. It starts only in
// a settled group, and fails over only the master that it has fenced.
func (f PlannedFailover) Runbook(via string) []Step {
	var steps []Step
	send := func(node, command string, conditions ...Condition) {
		steps = append(steps, Step{After: new(time.Duration), WaitFor: conditions, Action: Command, Command: command, Targets: []string{node}})
	}
	isMaster, failover := Condition{IsMaster, []string{f.master}}, f.failover(redistext.Quote(f.Group))
	if f.coordinated() {
		send(via, failover, Condition{Check: Settled}, isMaster)
		return steps
	}
	send(f.master, fenceMaster, Condition{Check: Settled}, isMaster)
	if f.scriptsPassFence() {
		send(f.master, pauseScripts, Condition{Check: CaughtUp})
	}
	send(f.master, "REPLICAOF "+f.master+" "+strconv.Itoa(f.port), Condition{Check: CaughtUp})
	send(f.master, setMinReplicas+strconv.Itoa(f.minReplicas))
	if f.scriptsPassFence() {
		send(f.master, resumeScripts)
	}
	send(via, failover, isMaster)
	send(f.master, "REPLICAOF "+CurrentMaster+" "+strconv.Itoa(f.newPort), Condition{IsReplica, []string{f.master}})
	send(f.master, closeClients)
	send(f.master, saveRole)
	return steps
}

// Steps does it in a scenario, starting at the given time.
func (f PlannedFailover) Steps(at time.Duration) []Step {
	var steps []Step
	send := func(node string, when *Trigger, commands ...string) {
		for _, command := range commands {
			step := Step{At: at, When: when, Action: Command, Command: command, Targets: []string{node}, Group: f.group}
			steps = append(steps, step.Clone())
		}
	}
	failover := f.failover(redistext.Quote(f.Group))
	if f.coordinated() {
		send(f.sentinel, nil, failover)
		return steps
	}
	send(f.master, nil, fenceMaster)
	at += f.CatchUp
	stepDown := []string{"REPLICAOF " + f.master + " " + strconv.Itoa(f.port), setMinReplicas + strconv.Itoa(f.minReplicas)}
	if f.scriptsPassFence() {
		stepDown = slices.Concat([]string{pauseScripts}, stepDown, []string{resumeScripts})
	}
	send(f.master, nil, stepDown...)
	send(f.sentinel, nil, failover)
	switched := &Trigger{Event: string(sentinel.SwitchMaster), After: f.spread}
	send(f.master, switched, "REPLICAOF "+CurrentMaster+" "+strconv.Itoa(f.newPort), closeClients, saveRole)
	return steps
}
