package lab

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/natefinch/atomic"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
)

// disk is a server's files.
type disk struct {
	dir         string
	original    []byte // its first config file
	failsTo     time.Duration
	clockOffset time.Duration
	// data is a data node's config as the scenario and its restarts have set it.
	data   scenarios.DataConfig
	client scenarios.ClientConfig // likewise
	// passwords are all that it was ever told to ask for.
	passwords []string
}

func (d *disk) configFile() string  { return filepath.Join(d.dir, "config", "server.conf") }
func (d *disk) dataDir() string     { return filepath.Join(d.dir, "data") }
func (d *disk) clockFile() string   { return filepath.Join(d.dir, "clock") }
func (d *disk) addressFile() string { return filepath.Join(d.dir, "address") }
func (d *disk) socketFile() string  { return filepath.Join(d.dir, "socket") }

func (c *cluster) install(m *member) {
	c.must(errors.Join(os.MkdirAll(m.dataDir(), 0o700), os.MkdirAll(filepath.Dir(m.configFile()), 0o700)))
	switch {
	case m.Data != nil:
		m.data = *m.Data
		settings := scenarios.Settings{"save": "", "replica-announce-ip": ""}
		maps.Copy(settings, m.Settings)
		if first := &c.plan.Nodes[c.plan.Groups[m.Group].Master]; m.data.ReplicaOf == "" && first != m.Node {
			m.data.ReplicaOf, settings["replicaof"] = first.Name, first.Name
		}
		m.original = c.editData(m, []byte("protected-mode no"), settings)
	case m.Client != nil:
		m.client = *m.Client
	case m.Sentinel != nil:
		m.original = sentinelFile(c.names.SentinelConfig(m.index))
		m.passwords = append(m.passwords, m.Sentinel.RequirePass)
	}
	c.must(os.WriteFile(m.configFile(), m.original, 0o600))
	c.setClock(m)
	c.setModes(m)
}

// sentinelFile leaves out the scripts, so that no sentinel in the lab ever runs one.
func sentinelFile(config *sentinel.Config) []byte {
	for i := range config.Groups {
		config.Groups[i].NotificationScript, config.Groups[i].ReconfigScript = "", ""
	}
	return config.Format()
}

func (d *disk) readSentinel(version sentinel.Version) (*sentinel.Config, error) {
	file, err := os.ReadFile(d.configFile())
	if err != nil {
		return nil, err
	}
	return sentinel.ParseConfig(file, version)
}

// editData replaces the lines of a redis.conf that the settings name, which m.data holds already.
// Other directives stay unwritten, so that the server's defaults are tested and not the model's.
func (c *cluster) editData(m *member, file []byte, settings scenarios.Settings) []byte {
	lines := strings.Split(string(file), "\n")
	if _, edited := settings["requirepass"]; edited {
		// A rewrite repeats the password as a rule of the default user.
		lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "user ") })
		lines = append(lines, m.data.Lines("user")...)
	}
	for _, given := range slices.Sorted(maps.Keys(settings)) {
		name := redistext.Canonical(given)
		if !scenarios.IsRedisDirective(name) {
			continue
		}
		lines = slices.DeleteFunc(lines, func(line string) bool {
			directive, _, _ := strings.Cut(line, " ")
			return redistext.Canonical(directive) == name
		})
		lines = append(lines, c.dataLines(m, name)...)
	}
	m.passwords = append(m.passwords, m.data.RequirePass)
	return []byte(strings.Join(lines, "\n") + "\n")
}

// dataLines puts addresses in place of the names of nodes.
func (c *cluster) dataLines(m *member, name string) []string {
	data := m.data
	data.AnnounceIP = c.names.Announced(m.index, data.AnnounceIP)
	if master := c.resolver.Node(data.ReplicaOf, m.Group); name == "replicaof" && master >= 0 && (master != m.index || data.ReplicaOf == m.Name) {
		addr := c.names.Endpoint(scenarios.Endpoint{Host: c.members[master].Name, Port: data.ReplicaOfPort}, data.TLSReplication, sentinel.DefaultDataPort)
		return []string{fmt.Sprint("replicaof ", addr.Host, " ", addr.Port)}
	}
	return data.Lines(name)
}

// prepare changes a server's files before it starts again.
func (c *cluster) prepare(m *member, boot *scenarios.Boot) {
	if boot.WipeDisk || boot.OriginalConfig {
		c.must(os.WriteFile(m.configFile(), m.original, 0o600))
	}
	if m.Data != nil {
		c.prepareData(m, boot)
	} else if m.Client != nil {
		m.client = c.plan.RestartedClient(m.index, m.client, boot)
	} else if m.Sentinel != nil && (boot.MyID != "" || len(boot.Set) > 0) {
		c.must(c.prepareSentinel(m, boot))
	}
	c.setModes(m)
}

func (c *cluster) prepareData(m *member, boot *scenarios.Boot) {
	if boot.WipeDisk || boot.OriginalConfig {
		m.data = *m.Data
	}
	for _, name := range slices.Sorted(maps.Keys(boot.Set)) {
		_ = m.data.Set(name, boot.Set[name]) // a step for a whole host also holds the sentinels' edits
	}
	file, err := os.ReadFile(m.configFile())
	file = c.editData(m, file, boot.Set)
	c.must(errors.Join(err, os.WriteFile(m.configFile(), file, 0o600)))

	// A replica stores what a full sync sends it even with no persistence, but a scenario's node without
	// persistence has no volume. The file knows of CONFIG SET, which m.data does not.
	persists := slices.ContainsFunc(strings.Split(string(file), "\n"), func(line string) bool {
		return line == "appendonly yes" || strings.HasPrefix(line, "save ") && line != `save ""`
	})
	if boot.WipeDisk || !persists {
		c.must(errors.Join(os.RemoveAll(m.dataDir()), os.Mkdir(m.dataDir(), 0o700)))
	}
}

func (c *cluster) prepareSentinel(m *member, boot *scenarios.Boot) error {
	config, err := m.readSentinel(c.plan.Version)
	if err != nil {
		return err
	}
	if copied, ok := c.names.Index(boot.MyID); ok {
		theirs, err := c.members[copied].readSentinel(c.plan.Version)
		if err != nil {
			return err
		}
		config.ID = theirs.ID
	}
	config.Users = m.Sentinel.Users // a rewrite repeats requirepass as a rule of the default user
	c.names.EditSentinel(m.index, config, boot)
	m.passwords = append(m.passwords, config.RequirePass)
	return os.WriteFile(m.configFile(), sentinelFile(config), 0o600)
}

// setModes makes a server's saves fail or work: each begins by making a file.
func (c *cluster) setModes(m *member) {
	mode := func(writable bool) fs.FileMode {
		if writable && (c.now() < 0 || c.now() >= m.failsTo) {
			return 0o700
		}
		return 0o500
	}
	c.must(errors.Join(
		os.Chmod(m.dataDir(), mode(true)),
		os.Chmod(filepath.Dir(m.configFile()), mode(m.Data == nil || m.data.ConfigWritable)),
	))
}

// setClock tells libfaketime, which reads the file at each reading of the wall clock.
func (c *cluster) setClock(m *member) {
	c.must(atomic.WriteFile(m.clockFile(), strings.NewReader(fmt.Sprintf("%+.6f\n", m.clockOffset.Seconds()))))
}

// publishAddresses tells the clients. A pinned one stays with its node wherever that moves.
func (c *cluster) publishAddresses() {
	c.must(c.publishTLSServers())
	for _, m := range c.members {
		c.must(atomic.WriteFile(m.addressFile(), strings.NewReader(c.names.Addr(m.index).String())))
	}
}
