package live

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/internal/input/conf"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/wire"
)

func (r *reader) assemble() (*conf.Import, error) {
	first := r.servers[0]
	r.findOwnAddress(first)
	version, _ := first.version()
	withLogins := r.addresses(func(s *server) bool { return !s.isSentinel && s.answered() && (s.config == nil || s.users == nil) }) == ""
	asked := slices.DeleteFunc(slices.Clone(r.servers), func(s *server) bool { return !s.answered() || s.isSentinel && s.watches == nil })
	running, servers := 0, make([]conf.Server, len(asked))
	for _, s := range r.servers {
		if s.isSentinel && !s.isDead() {
			running++
		}
	}
	for i, s := range asked {
		config := s.dataText(version, withLogins)
		if s.isSentinel {
			config = r.sentinelText(s, withLogins)
		}
		servers[i] = conf.Server{Name: s.listed.addr(), Hosts: []string{s.ip, s.listed["ip"]}, Sentinel: s.isSentinel}
		for line := range strings.Lines(config) {
			servers[i].Lines = append(servers[i].Lines, conf.Line{File: servers[i].Name, Text: line})
		}
	}
	options := r.Options.Options
	options.Version, options.Source, options.Sentinels = version.String(), r.target.String(), cmp.Or(options.Sentinels, running)
	imported, err := conf.FromServers(servers, options)
	if err != nil {
		return nil, err
	}
	r.noteGaps()
	r.noteTrouble()
	if err := r.addFacts(imported, asked); err != nil {
		return nil, err
	}
	imported.Assumed, imported.Warnings = append(imported.Assumed, r.assumed...), append(imported.Warnings, r.warnings...)
	imported.Unknowns = append(r.unknowns, imported.Unknowns...)
	return imported, nil
}

// findOwnAddress replaces the address in the URL, which may be a proxy's, by the one that the peers know.
func (r *reader) findOwnAddress(first *server) {
	first.listed["runid"] = first.id
	for _, s := range r.servers[1:] {
		for _, w := range s.watches {
			if i := slices.IndexFunc(w.peers, func(peer fields) bool { return peer["runid"] == first.id }); i >= 0 && w.peers[i].addr() != first.listed.addr() {
				first.listed, first.ip = fields{"ip": w.peers[i]["ip"], "port": w.peers[i]["port"], "runid": first.id}, w.peers[i]["ip"]
			}
		}
	}
}

// noteGaps says what could not be learnt.
func (r *reader) noteGaps() {
	const useFiles = "audit the config files instead"
	for _, s := range r.servers {
		if why := s.skipped; s.err != nil || why != "" && !s.isDead() {
			r.unknown("run sentsim where the sentinels run, or "+useFiles, "the %s %s could not be asked: %s", s.role(), s.listed.addr(), cmp.Or(why, fmt.Sprint(s.err, r.hint(s.err))))
		} else if s.answered() && s.isSentinel && s.watches == nil {
			r.unknown("SENTINEL RESET on the others", "the sentinel %s is listed, and no longer monitors the master", s.listed.addr())
		}
	}
	gap := func(fix, format string, holds func(*server) bool) {
		if who := r.addresses(func(s *server) bool { return s.answered() && holds(s) }); who != "" {
			r.unknown(fix, format, who)
		}
	}
	gap("allow +config|get, or "+useFiles, "CONFIG is refused on %s, so save, appendfsync, min-replicas-to-write, the replication's time-outs and buffers, "+
		"bind and masterauth are not known; Redis's defaults are taken, and every login to work", func(s *server) bool { return !s.isSentinel && s.config == nil })
	gap("allow +sentinel|config, or "+useFiles, "SENTINEL CONFIG GET is refused on %s, so its announced address and its login at its peers are not known",
		func(s *server) bool { return s.isSentinel && s.config == nil })
	gap("allow +acl|list, or "+useFiles, "ACL LIST is refused on %s, so every login is taken to work, with all rights", func(s *server) bool { return s.users == nil })
	gap("audit when it is up", "%s marks the master down just now, so what it knows may be old", func(s *server) bool {
		return slices.ContainsFunc(s.watches, func(w *watch) bool { return w.master.has("s_down") || w.master.has("failover_in_progress") })
	})
	gap("upgrade to 6.2 or later", "the version of %s is older than the model's, and is taken for Redis 6.2", func(s *server) bool {
		_, modelled := s.version()
		return !modelled
	})
	if i := slices.IndexFunc(r.servers, func(s *server) bool { return s.missing != nil }); i >= 0 {
		r.unknown(useFiles, "%s has renamed or removed %s, and a sentinel does not tell whether it knows that; it is taken to",
			r.servers[i].listed.addr(), text.Names(r.servers[i].missing))
	}
	r.assumed = append(r.assumed, "master-reboot-down-after-period is 0, as a sentinel does not show it (--set sentinel.master-reboot-down-after-period=MS)")
	if r.addresses(func(s *server) bool { return !s.isSentinel && s.hashOf("default") != "" || len(s.callers) > 0 }) != "" {
		r.assumed = append(r.assumed, "each sentinel's auth-pass is the master's password of today, as a sentinel does not show it")
	}
}

// noteTrouble warns of what is wrong just now.
func (r *reader) noteTrouble() {
	warn := func(format string, holds func(*server) bool) {
		if who := r.addresses(holds); who != "" {
			r.warnings = append(r.warnings, fmt.Sprintf(format, who))
		}
	}
	own, _ := r.servers[0].version()
	warn("these sentinels are marked down, and still count as voters: %s", func(s *server) bool { return s.isSentinel && s.isDead() })
	warn("these replicas are marked down, and are left out: %s", func(s *server) bool { return !s.isSentinel && s.isDead() })
	warn("these replicas have no link to their master just now: %s", func(s *server) bool { return s.info["master_link_status"] == "down" })
	warn("these sentinels are in TILT just now: %s", func(s *server) bool { return s.info["sentinel_tilt"] == "1" })
	warn("all servers are taken for "+own.String()+", as the first sentinel is, but these have another version: %s", func(s *server) bool {
		version, _ := s.version()
		return s.answered() && version != own
	})
}

// addFacts puts in what no config file says: the size of the data, the writes, and who has no file to rewrite.
func (r *reader) addFacts(imported *conf.Import, asked []*server) error {
	s := imported.Scenario
	plan, err := s.Resolve()
	for i := 0; i < len(asked) && err == nil; i++ {
		node, known := plan.Index(imported.Names[i])
		if server := asked[i]; !known || server.isSentinel {
			continue
		} else if file, told := server.info["config_file"]; told && file == "" {
			err = s.Set("nodes."+imported.Names[i]+".config-writable", "no")
		}
		if asked[i].later == nil {
			continue
		}
		section := ""
		if len(plan.Groups) > 1 {
			section = "groups." + plan.Groups[plan.Nodes[node].Group].Name + "."
		}
		for _, setting := range r.loadOf(asked[i]) {
			err = cmp.Or(err, s.Set(section+setting[0], setting[1]))
		}
	}
	if err == nil && len(plan.Groups) > 1 && r.addresses(func(s *server) bool { return s.role() == "master" && s.later == nil }) == "" {
		err = s.Set("redis.data-size", "0") // each group has its own, so none is assumed
	}
	return err
}

// loadOf gives the paths and values that describe a master's data and writes.
func (r *reader) loadOf(master *server) (settings [][2]string) {
	const megabyte, mostData, ticksInSecond = 1 << 20, 1 << 40, 10
	grown := func(field string) float64 { return float64(master.later.number(field) - master.info.number(field)) }
	size := min(master.info.number("used_memory_dataset")/megabyte*megabyte, mostData)
	settings = append(settings, [2]string{"redis.data-size", redistext.FormatSize(max(size, 0))})
	writes, name := grown("rdb_changes_since_last_save"), master.group.master["name"]
	rate := math.Round(writes / sampleTime.Seconds() / ticksInSecond)
	if rate < 1 || grown("rdb_last_save_time") != 0 {
		r.assumed = append(r.assumed, fmt.Sprintf("%s takes 10 writes a second: fewer were seen in %s, or a save spoilt the count (--rate)", name, sampleTime))
		return settings
	}
	valueSize := max(1, int64(grown("master_repl_offset")/writes)-wire.WriteSize(0))
	pipeline := min(int64(rate), scenarios.MaxPipeline, scenarios.MaxTickSize/min(valueSize, scenarios.MaxTickSize))
	r.assumed = append(r.assumed, fmt.Sprintf("%s always takes the %s writes a second that were seen for %s (--rate gives its peak)", name, text.Number(pipeline*ticksInSecond), sampleTime))
	return append(settings, [2]string{"client.pipeline", strconv.FormatInt(pipeline, 10)}, [2]string{"client.value-size", strconv.FormatInt(min(valueSize, scenarios.MaxTickSize), 10)})
}
