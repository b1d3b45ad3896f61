package sentinel

import "slices"

// Config is the content of a sentinel.conf: what a sentinel starts from, and all that it saves.
type Config struct {
	ID           ID // zero at the first start, when one is drawn
	CurrentEpoch int64
	Options
	Groups []GroupConfig
}

// Options are the settings that belong to the sentinel as a whole.
type Options struct {
	Access
	Version             Version
	AnnounceIP          string // empty: the local address of each connection
	AnnouncePort        int    // 0: Port
	AnnounceHostnames   bool
	ResolveHostnames    bool
	DenyScriptsReconfig bool
	RequirePass         string      // what this sentinel asks of those who connect
	PeerAuth            Credentials // sentinel-user and sentinel-pass; RequirePass if there is no password
	LogLevel            string      // only SENTINEL CONFIG GET shows it
}

// Credentials are the arguments of AUTH. With no password, none is sent.
type Credentials struct {
	User, Password string
}

// GroupConfig is one monitored master.
type GroupConfig struct {
	Name   string
	Master Addr
	GroupOptions
	ConfigEpoch int64
	VoteEpoch   int64 // leader-epoch
	Replicas    []Addr
	Peers       []Instance
}

// GroupOptions are the settings that SENTINEL SET can change.
type GroupOptions struct {
	DownAfter          Millis // above 0
	Renames            Renames
	Quorum             int    // at least 1; may exceed the number of sentinels
	FailoverTimeout    Millis // above 0
	RebootDownAfter    Millis // master-reboot-down-after-period; 0 is off
	ParallelSyncs      int
	Auth               Credentials // auth-user and auth-pass
	NotificationScript string
	ReconfigScript     string
}

// Renames maps a command's name, in upper case, to the name to use for it. The map is replaced,
// never changed, so copies of a config may share it.
type Renames map[string]string

// Name gives the name to use for a command.
func (r Renames) Name(command string) string {
	if renamed, ok := r[command]; ok {
		return renamed
	}
	return command
}

// DefaultOptions are Redis 8's defaults.
func DefaultOptions() Options { return DefaultOptionsOf(Redis8) }

// DefaultOptionsOf are the defaults of one version.
func DefaultOptionsOf(version Version) Options {
	return Options{Access: DefaultAccess(version, DefaultPort), Version: version, DenyScriptsReconfig: true, LogLevel: "notice"}
}

// DefaultGroupOptions are Redis's defaults. The quorum has none.
func DefaultGroupOptions(quorum int) GroupOptions {
	return GroupOptions{Quorum: quorum, DownAfter: 30_000, FailoverTimeout: 180_000, ParallelSyncs: 1}
}

// Clone returns a copy that later changes to c do not reach.
func (c Config) Clone() Config {
	c.Groups = slices.Clone(c.Groups)
	for i := range c.Groups {
		g := &c.Groups[i]
		g.Replicas, g.Peers = slices.Clone(g.Replicas), slices.Clone(g.Peers)
	}
	return c
}

// Periods are the constants that SENTINEL DEBUG can tune. They are not saved.
type Periods struct {
	Ping            Millis // also the least gap between connect attempts
	Info            Millis
	Hello           Millis
	Ask             Millis
	MinLinkAge      Millis // a younger connection is not closed for silence
	ElectionTimeout Millis // failover-timeout applies if it is shorter
	ReconfTimeout   Millis // for a replica to acknowledge its new master
	TiltTrigger     Millis
	Tilt            Millis
}

// DefaultPeriods are the values compiled into Redis.
func DefaultPeriods() Periods {
	return Periods{
		Ping: 1000, Info: 10_000, Hello: 2000, Ask: 1000, MinLinkAge: 15_000,
		ElectionTimeout: 10_000, ReconfTimeout: 10_000, TiltTrigger: 2000, Tilt: 30_000,
	}
}
