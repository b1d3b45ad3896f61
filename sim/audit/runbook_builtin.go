package audit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
)

// builtinRunbooks write the built-in scenarios of the same names for any deployment.
var builtinRunbooks = map[string]func(*runbookWriter) error{
	"rolling-upgrade":   (*runbookWriter).rollingUpgrade,
	"host-migration":    (*runbookWriter).hostMigration,
	"password-rotation": (*runbookWriter).passwordRotation,
}

// IsBuiltinRunbook reports whether a name can be Runbook.Builtin.
func IsBuiltinRunbook(name string) bool { return builtinRunbooks[name] != nil }

type runbookWriter struct {
	*deployment
	steps []scenarios.Step
	edits []edit
}

var settled = scenarios.Condition{Check: scenarios.Settled}

func role(check string, n *scenarios.Node) scenarios.Condition {
	return scenarios.Condition{Check: check, Nodes: []string{n.Name}}
}

// then adds a step that follows the last. The step is good until the next is added.
func (w *runbookWriter) then(action scenarios.Action, target string, conditions ...scenarios.Condition) *scenarios.Step {
	w.steps = append(w.steps, scenarios.Step{After: new(time.Duration), WaitFor: conditions, Action: action, Targets: strings.Fields(target)})
	return &w.steps[len(w.steps)-1]
}

func (w *runbookWriter) send(target string, command []string, conditions ...scenarios.Condition) {
	w.then(scenarios.Command, target, conditions...).Command = redistext.Join(command...)
}

func (w *runbookWriter) failOver(via string) error {
	failover := w.PlannedFailover(0)
	if failover.Obstacle != "" {
		return errors.New("its planned failover does not work with " + failover.Obstacle)
	}
	w.steps = append(w.steps, failover.Runbook(via)...)
	return nil
}

// stop takes a server down when all others are well, and never takes down the master.
func (w *runbookWriter) stop(n *scenarios.Node) {
	if step := w.then(scenarios.Stop, n.Name, settled); isData(n) {
		step.WaitFor = append(step.WaitFor, role(scenarios.IsReplica, n))
	}
}

// rollingUpgrade restarts one server at a time, and the master last, as a replica.
func (w *runbookWriter) rollingUpgrade() error {
	const install = 5 * time.Second
	if len(w.replicas) == 0 {
		return errors.New("the master has no replica to hand over to")
	} else if !slices.ContainsFunc(w.servers, func(n *scenarios.Node) bool { return !inPod(n) }) {
		return w.replacePods()
	}
	upgrade := func(n *scenarios.Node) {
		w.stop(n)
		step := w.then(scenarios.Restart, scenarios.TakenDown)
		if *step.After = install; isData(n) {
			step.Boot.Set = scenarios.Settings{"replicaof": scenarios.CurrentMaster} // its file may not have been rewritten
		}
	}
	for _, n := range slices.Concat(w.sentinels, w.replicas) {
		upgrade(n)
	}
	err := w.failOver(w.sentinels[0].Name)
	upgrade(w.master)
	return err
}

// hostMigration adds every new server and moves the clients, before it retires any old one.
func (w *runbookWriter) hostMigration() error {
	if err := w.cannotMigrate(); err != nil {
		return err
	}
	var sentinels []string
	for _, old := range w.servers {
		added := *old
		added.Name, added.Host = "new-"+old.Name, "new-"+old.Host
		if w.all.has(added.Name) || w.all.has(added.Host) {
			return fmt.Errorf("it needs the names %s and %s, and one is taken", added.Name, added.Host)
		}
		w.edits = append(w.edits, add(&added, old))
		if step := w.then(scenarios.Join, added.Name, settled); isData(old) {
			step.Boot.Set = scenarios.Settings{"replicaof": scenarios.CurrentMaster}
		} else { // its monitor line names that master
			step.WaitFor, sentinels = append(step.WaitFor, role(scenarios.IsMaster, w.master)), append(sentinels, added.Name)
		}
	}
	w.then(scenarios.Restart, scenarios.AllClients, settled).Boot.Set = scenarios.Settings{"sentinels": strings.Join(sentinels, " ")}
	for _, n := range w.replicas {
		w.stop(n)
	}
	reset := func(names []string) {
		for _, name := range names {
			w.send(name, []string{"SENTINEL", "RESET", w.Groups[0].MasterName}, settled)
		}
	}
	for i, n := range w.sentinels {
		w.stop(n)
		reset(slices.Concat(sentinels, w.sentinels[i+1:].names())) // or the one that is gone would count as a voter
	}
	err := w.failOver(sentinels[0])
	w.stop(w.master)
	reset(sentinels)
	return err
}

// passwordRotation lets the data nodes take both passwords until everyone who logs in has the new one.
func (w *runbookWriter) passwordRotation() error {
	const dataNodes = scenarios.CurrentMaster + " " + scenarios.CurrentReplicas
	var logins []sentinel.Credentials
	renewed := func(user, password string) string {
		login := sentinel.Credentials{User: cmp.Or(user, sentinel.DefaultUser), Password: password}
		if !slices.Contains(logins, login) {
			logins = append(logins, login)
		}
		return "new-password-of-" + login.User
	}
	if data := w.master.Data; data.MasterAuth != "" {
		w.send(dataNodes, []string{"CONFIG", "SET", "masterauth", renewed(data.MasterUser, data.MasterAuth)}, settled)
		w.send(dataNodes, []string{"CONFIG", "REWRITE"})
	}
	for _, n := range w.sentinels {
		if auth := n.Sentinel.Watches[0].Auth; auth.Password != "" {
			w.send(n.Name, []string{"SENTINEL", "SET", w.Groups[0].MasterName, "auth-pass", renewed(auth.User, auth.Password)}, settled)
		}
	}
	for _, n := range w.clients {
		if n.Client.Password != "" {
			w.then(scenarios.Restart, n.Name, settled).Boot.Set = scenarios.Settings{"password": renewed(n.Client.User, n.Client.Password)}
		}
	}
	if logins == nil {
		return errors.New("nobody logs in to the data nodes, so there is no password to change")
	} else if w.forgetsRewrites() {
		return errors.New("a container that starts takes the password from its Secret or its command again, which undoes the change. Change it there too, before you take the old one away")
	}
	switches := w.steps
	w.steps = nil
	for _, login := range logins {
		w.send(dataNodes, []string{"ACL", "SETUSER", login.User, ">" + renewed(login.User, login.Password)}, settled)
	}
	w.send(dataNodes, []string{"CONFIG", "REWRITE"})
	// A node that restarts between a change and its rewrite loses the change, so each is made twice.
	w.steps = slices.Concat(w.steps, w.steps, switches)
	if w.master.Data.MasterAuth != "" {
		w.steps = append(w.steps, switches[:2]...)
	}
	for _, login := range logins {
		if login.User == sentinel.DefaultUser && login.Password == w.master.Data.RequirePass {
			w.send(dataNodes, []string{"CONFIG", "SET", "requirepass", renewed(login.User, login.Password)}, settled)
		} else {
			w.send(dataNodes, []string{"ACL", "SETUSER", login.User, "<" + login.Password}, settled)
		}
	}
	w.send(dataNodes, []string{"CONFIG", "REWRITE"})
	return nil
}

// withBuiltinRunbook gives the deployment's scenario with the runbook's steps and nodes.
func (d *deployment) withBuiltinRunbook(name string) (*scenarios.Scenario, error) {
	w := &runbookWriter{deployment: d}
	if err := builtinRunbooks[name](w); err != nil {
		return nil, fmt.Errorf("%s does not suit this deployment: %w", name, err)
	}
	w.then(scenarios.WaitFor, "", settled).Targets = nil
	w.steps[0].At, w.steps[0].After = faultAt, nil
	grown, err := d.with(w.edits...)
	if err != nil {
		return nil, err
	}
	s := grown.Scenario.Clone()
	s.Steps, s.Duration = w.steps, min(time.Duration(len(w.steps))*time.Minute+time.Duration(len(d.servers))*d.patience+d.podTime(), scenarios.MaxDuration/4)
	return s, nil
}
