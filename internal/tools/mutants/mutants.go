package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// mutant is a bug, planted by replacing a text that occurs once in a package.
type mutant struct {
	name, dir string
	old, new  string
}

var mutants = []mutant{
	{"majority ignored", "sentinel", "max(g.Quorum, g.voters()/2+1)", "g.Quorum"},
	{"quorum ignored in the election", "sentinel", "max(g.Quorum, g.voters()/2+1)", "g.voters()/2 + 1"},
	{"two votes in an epoch", "sentinel", "epoch <= g.voteEpoch ||", "epoch < g.voteEpoch || epoch == g.voteEpoch && candidate == g.vote ||"},
	{"votes of an old epoch counted", "sentinel", "peer.answer.VoteEpoch == g.sentinel.epoch &&", ""},
	{"vote not saved across a restart", "sentinel", "= g.configEpoch, g.voteEpoch", "= g.configEpoch, 0"},
	{"current epoch not saved", "sentinel", "= s.id, s.epoch,", "= s.id, 0,"},
	{"older config epoch adopted", "sentinel", "hello.ConfigEpoch > g.configEpoch", "hello.ConfigEpoch != g.configEpoch"},
	{"equal config epoch adopted", "sentinel", "hello.ConfigEpoch > g.configEpoch", "hello.ConfigEpoch >= g.configEpoch"},
	{"config epoch goes up by one", "sentinel", "g.configEpoch = g.failover.epoch", "g.configEpoch++"},
	{"attempt on SDOWN alone", "sentinel", "!g.odown || g.failover.state", "!g.master.sdown || g.failover.state"},
	{"TILT ignored", "sentinel", "gap < 0 || gap > s.periods.TiltTrigger", "gap < -endOfTime"},
	{"answers down in TILT", "sentinel", "g.master.sdown && !s.tilt", "g.master.sdown"},
	{"repairs in TILT", "sentinel", "s.tilt || inst.role != Replica", "inst.role != Replica"},
	{"priority 0 promoted", "sentinel", "inst.priority == 0", "inst.priority < 0"},
	{"lowest offset promoted", "sentinel", "cmp.Compare(b.Offset, a.Offset)", "cmp.Compare(a.Offset, b.Offset)"},
	{"retry after one failover-timeout", "sentinel", "g.delayFrom + 2*g.FailoverTimeout", "g.delayFrom + g.FailoverTimeout"},
	{"partial sync past a fork", "sim/node", " && from.Offset <= d.branchedAt", ""},

	// These break no rule at first. They only keep something good from happening.
	{"old master dropped at a switch", "sentinel", "append(slices.Clone(g.replicas), g.master)", "slices.Clone(g.replicas)"},
	{"no discovery after a failover", "sentinel", "if inst.role == Master {\n\t\tfor", "if inst.role == Master && g.configEpoch == 0 {\n\t\tfor"},
	{"replicas never saved", "sentinel", "c.Replicas = append(c.Replicas, inst.addr)", "_ = inst"},
	{"peers never saved", "sentinel", "c.Peers = append(c.Peers, inst.identity())", "_ = inst"},
	{"no new peers after a failover", "sentinel", "moved := g.dropPeer(hello.ID)", "moved := g.dropPeer(hello.ID)\nif g.configEpoch > 0 && !moved { return nil }"},
	{"stray master never demoted", "sentinel", "case !chosen:", "case !chosen && false:"},
	{"stray replica never repointed", "sentinel", "inst.repairStrayReplica()\n", ""},
	{"no second attempt", "sentinel", "g.sentinel.now >= g.retryAt()", "g.retryAt() == 0"},
	{"a lost election never ends", "sentinel", "case waited > limit:", "case waited > limit && false:"},
	{"TILT never ends", "sentinel", "s.tilt && s.now-s.tiltSince >= s.periods.Tilt", "false"},
	{"a replica stays SDOWN", "sentinel", "case !down && inst.sdown:", "case !down && inst.sdown && inst.role != Replica:"},
	{"failover waits for dead replicas", "sentinel", "overdue := g.overdue()\n\tif overdue != nil {", "var overdue *Reason\n\tif slices.ContainsFunc(g.replicas, func(inst *instance) bool { return inst.sdown }) {\nreturn"},
}

// apply returns the file that the mutant changes, and its changed text.
func (m mutant) apply(root string) (path, text string, err error) {
	files, err := os.ReadDir(filepath.Join(root, m.dir))
	if err != nil {
		return "", "", err
	}
	found := 0
	for _, file := range files {
		if !strings.HasSuffix(file.Name(), ".go") || strings.HasSuffix(file.Name(), "_test.go") {
			continue
		}
		name := filepath.Join(root, m.dir, file.Name())
		source, err := os.ReadFile(name)
		if err != nil {
			return "", "", err
		}
		if count := strings.Count(string(source), m.old); count > 0 {
			found, path, text = found+count, name, strings.Replace(string(source), m.old, m.new, 1)
		}
	}
	if found != 1 {
		return "", "", fmt.Errorf("mutant %q: %s has %q %d times, not once; update internal/tools/mutants/mutants.go", m.name, m.dir, m.old, found)
	}
	return path, text, nil
}
