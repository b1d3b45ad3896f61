package conf

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
)

const usualSentinels = 3

// findGroups takes each group's master from the file with the latest configuration, and its replicas from all.
func (d *deployment) findGroups(files []*config) {
	votes := map[address]int{}
	for _, c := range files {
		for _, m := range c.monitors {
			if m.master.host != loopback {
				votes[m.master]++
			}
		}
	}
	for _, c := range files {
		for _, m := range c.monitors {
			g := d.groupNamed[m.name]
			if g == nil {
				g = d.addGroup(m.name, m.master)
			}
			if g.latest == nil || cmp.Or(cmp.Compare(m.epoch, g.latest.epoch), cmp.Compare(votes[m.master], votes[g.latest.master])) > 0 {
				g.latest, g.servers[0].address = m, m.master
			}
			g.reached = g.reached || len(m.replicas) > 0
			g.listed = g.listed || c.rewritten || g.reached
		}
	}
	for _, c := range files {
		for _, m := range c.monitors {
			g := d.groupNamed[m.name]
			for _, replica := range m.replicas {
				if g.at(replica) == nil && (replica.host != loopback || g.servers[0].host == loopback) {
					g.servers = append(g.servers, &server{address: replica, listed: true})
				}
			}
		}
	}
}

// checkGroupNames points out two groups that may be meant as one. To sentinels they are not.
func (d *deployment) checkGroupNames() {
	byMaster, bySpelling := map[address]*monitor{}, map[string]*monitor{}
	for _, g := range d.groups {
		m := g.latest
		if m == nil {
			continue
		}
		spelling := strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(m.name))
		if first := byMaster[m.master]; first != nil {
			d.unknown("give the group one name in every sentinel's file", "%v calls the master %q, and %v calls it %q; sentinels work together "+
				"only under the very same name, so these are taken to be two groups", first.at, first.name, m.at, m.name)
		} else if first := bySpelling[spelling]; first != nil {
			d.warn(m.at, "the group %q is not the group %q of %v: names must be the very same", m.name, first.name, first.at)
		}
		byMaster[m.master], bySpelling[spelling] = m, m
	}
}

// findSentinels makes a sentinel of each file and of each peer that is alive, and counts the stale ones.
func (d *deployment) findSentinels(files []*config) error {
	for _, c := range files {
		s := &server{config: c, like: c, id: c.id, address: address{port: c.publicPort()}, monitors: map[*group]*monitor{}}
		for _, m := range c.monitors {
			s.monitors[d.groupNamed[m.name]] = m
		}
		if hosts := d.hostsOf(c, c.monitors[0].master); len(hosts) > 0 {
			s.host = hosts[0]
		}
		d.sentinels, c.server = append(d.sentinels, s), s
	}
	if d.Sentinels > 0 && d.Sentinels < len(files) {
		return fmt.Errorf("--sentinels is %d, but there are files of %d", d.Sentinels, len(files))
	}
	fileless := d.matchPeers()
	alive := d.putAliveFirst(fileless)
	d.sentinels = append(d.sentinels, fileless[:alive]...)
	d.countStale(fileless[alive:])
	d.addAssumedSentinels(files)
	return nil
}

// matchPeers matches known-sentinel lines to files, and returns the peers that have none.
func (d *deployment) matchPeers() (fileless []*server) {
	for _, s := range d.sentinels {
		for _, m := range s.config.monitors {
			for _, p := range m.peers {
				known := d.sentinelFor(p, s)
				if known == nil {
					i := slices.IndexFunc(fileless, func(other *server) bool { return other.id == p.id || other.address == p.address && p.port > 0 })
					if i < 0 {
						i, fileless = len(fileless), append(fileless, &server{address: p.address, id: p.id, like: s.config, monitors: map[*group]*monitor{}})
					}
					known = fileless[i]
					known.monitors[d.groupNamed[m.name]] = m
				}
				if !slices.Contains(known.knownTo, s) {
					known.knownTo = append(known.knownTo, s)
				}
			}
		}
	}
	return fileless
}

// sentinelFor finds the file of a peer that another lists, and learns its address from that.
func (d *deployment) sentinelFor(p peer, lister *server) *server {
	for _, fits := range []func(*server) bool{
		func(s *server) bool {
			return s.port == p.port && (s.host == p.host || slices.Contains(s.config.hosts(), p.host))
		},
		func(s *server) bool { return s.id == p.id && s.host == "" && s != lister },
		func(s *server) bool { return s.id == p.id },
		func(s *server) bool { return s.id == "" && s.host == "" && s.port == p.port && s != lister },
	} {
		if i := slices.IndexFunc(d.sentinels, fits); i >= 0 {
			s := d.sentinels[i]
			if s.host == "" || s.port == p.port && slices.Contains(s.config.hosts(), p.host) {
				s.address = p.address
			}
			return s
		}
	}
	return nil
}

// putAliveFirst puts first the peers without a file that are taken to be alive, and returns their number.
// A sentinel never forgets a peer, so its file does not tell; but one that is alive is known to all.
func (d *deployment) putAliveFirst(fileless []*server) int {
	missedBy := func(peer *server) (count int) {
		if peer.port == 0 { // how Redis 6.2 marks one whose address another has taken
			return len(d.sentinels) + 1
		}
		for _, s := range d.sentinels {
			for g := range peer.monitors {
				if m := s.monitors[g]; m != nil && len(m.peers) > 0 && !slices.Contains(peer.knownTo, s) {
					count++
					break
				}
			}
		}
		return count
	}
	slices.SortStableFunc(fileless, func(a, b *server) int { return cmp.Compare(missedBy(a), missedBy(b)) })
	alive := 0
	for alive < len(fileless) && missedBy(fileless[alive]) == 0 {
		alive++
	}
	files, quorum := len(d.sentinels), d.quorum()
	switch {
	case d.Sentinels > 0:
		return min(len(fileless), d.Sentinels-files)
	case files >= usualSentinels && (quorum <= files/2+1 || quorum != (files+alive)/2+1):
		alive = 0
	case alive > 0 && files+alive > max(2*quorum-1, usualSentinels):
		d.unknown("give the number that run with --sentinels", "%d sentinels are known, which is many for quorum %d. All are taken to run; "+
			"if some are gone, their known-sentinel lines still count as voters", files+alive, quorum)
	case alive > 0:
		d.assume("the sentinels that the files list are all running (--sentinels N if fewer are)")
	}
	if alive < len(fileless) {
		var gone []string
		for _, s := range fileless[alive:] {
			gone = append(gone, s.String())
		}
		d.assume("the known-sentinel lines for %s are stale, as no file is theirs (--sentinels N if more than %d run)", text.List(gone, 3), files+alive)
	}
	return alive
}

// quorum is the highest in any sentinel's file, or 0.
func (d *deployment) quorum() (highest int) {
	for _, s := range d.sentinels {
		for _, m := range s.monitors {
			quorum, _ := strconv.Atoi(m.settings["quorum"])
			highest = max(highest, quorum)
		}
	}
	return highest
}

// countStale notes on each sentinel how many of those that are gone it lists.
func (d *deployment) countStale(gone []*server) {
	for _, s := range d.sentinels {
		for _, peer := range gone {
			if slices.ContainsFunc(peer.knownTo, func(lister *server) bool { return lister.config == s.like }) {
				s.stale++
			}
		}
	}
}

// addAssumedSentinels fills up a deployment of which one template, or no sentinel's file, was given.
func (d *deployment) addAssumedSentinels(files []*config) {
	var like *config
	wanted := d.Sentinels
	switch {
	case len(files) == 0:
		wanted, d.unwatched = cmp.Or(wanted, usualSentinels), true
		d.unknown("give a sentinel.conf", "no sentinel's file was given, so there are taken to be %s with Redis's default timings", text.Count(wanted, "sentinel"))
	case wanted > 0 || len(d.sentinels) > 1:
	case files[0].rewritten:
		d.warn(position{file: files[0].path}, "this sentinel has run and met no other, so it is taken to be alone "+
			"(--sentinels N if not). Copies of one myid line have that effect")
	default:
		wanted = min(max(usualSentinels, 2*d.quorum()-1), scenarios.MaxSentinels)
		d.unknown("give the number with --sentinels, or the file of a sentinel that has run", "%d sentinels are taken to share this file, which lists none", wanted)
	}
	monitors := map[*group]*monitor{}
	if len(files) > 0 {
		like, monitors = files[0], d.sentinels[0].monitors
	} else {
		for _, g := range d.groups {
			monitors[g] = &monitor{settings: scenarios.Settings{"quorum": strconv.Itoa(wanted/2 + 1)}}
		}
	}
	for len(d.sentinels) < wanted {
		s := &server{like: like, monitors: monitors}
		if like != nil && !like.rewritten && !like.listsPeers() {
			s.id = like.id // a template's myid goes to every copy
		}
		d.sentinels = append(d.sentinels, s)
	}
}

func (d *deployment) watchers(g *group) []*server {
	return slices.DeleteFunc(slices.Clone(d.sentinels), func(s *server) bool { return s.monitors[g] == nil })
}

func (d *deployment) configureSentinel(s *server, name string) {
	s.name, s.settings, s.watches = name, scenarios.Settings{}, map[*group]scenarios.Settings{}
	if s.like != nil {
		maps.Copy(s.settings, s.like.settings)
	}
	for g, m := range s.monitors {
		s.watches[g] = maps.Clone(m.settings)
	}
	if s.stale > 0 {
		s.settings["stale-sentinels"] = strconv.Itoa(s.stale)
	}
	for _, other := range d.sentinels {
		if other != s && s.id != "" && s.id == other.id {
			s.settings["myid"] = idLabel(s.id)
			d.warn(position{}, "several sentinels have the myid %.8s…, so those sentinels ignore each other", s.id)
		}
	}
}
