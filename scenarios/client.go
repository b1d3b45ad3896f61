package scenarios

import "time"

// ClientConfig is how a client finds the master and writes to it.
type ClientConfig struct {
	Kind       string
	Pinned     bool // it always writes to the group's first master
	WriteEvery time.Duration
	Timeout    time.Duration // for a reply; 0 is none
	ValueSize  int64
	Sentinels  []string // its own list; none: every sentinel present at the start
	Password   string   // for data nodes. Unless set, the master's requirepass
}
