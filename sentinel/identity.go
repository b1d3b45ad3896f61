package sentinel

import (
	"encoding/binary"
	"encoding/hex"
	"strconv"
)

// Millis is a length of time, or a wall-clock reading counted from 1970, in milliseconds. As in
// Redis, a reading of 0 stands for "never": it is decades old.
type Millis int64

// Addr is where a server listens. Host is an IP address or a name.
type Addr struct {
	Host string
	Port int
}

func (a Addr) String() string { return a.Host + ":" + strconv.Itoa(a.Port) }

// ID is a sentinel id, a run id or a replication id. The zero ID is "none", which Redis writes as *.
type ID [20]byte

// NewID draws an ID from a source of random words.
func NewID(random func() uint64) ID {
	var words [24]byte
	for i := 0; i < len(words); i += 8 {
		binary.BigEndian.PutUint64(words[i:], random())
	}
	return ID(words[:len(ID{})])
}

// ParseID reads 40 hex digits.
func ParseID(text string) (ID, bool) {
	raw, err := hex.DecodeString(text)
	if err != nil || len(raw) != len(ID{}) {
		return ID{}, false
	}
	return ID(raw), true
}

// IsZero reports whether id is "none".
func (id ID) IsZero() bool { return id == ID{} }

func (id ID) String() string {
	if id.IsZero() {
		return "*"
	}
	return hex.EncodeToString(id[:])
}

// Role is what a server is, or what an instance lists it as.
type Role uint8

// The roles. They print in Redis's words.
const (
	Master Role = iota + 1
	Replica
	Peer
)

func (inst Role) String() string { return [...]string{"", "master", "slave", "sentinel"}[inst] }

// Instance names one server. ID is set for sentinels only.
type Instance struct {
	Role Role
	Addr Addr
	ID   ID
}

// Version selects among the behaviours that differ between servers.
type Version uint8

// The versions. The zero value is the default.
const (
	Redis8 Version = iota
	Redis7
	Redis62
	Valkey
)

// Versions lists every version.
var Versions = []Version{Redis8, Redis7, Redis62, Valkey}

func (v Version) String() string { return [...]string{"redis-8", "redis-7", "redis-6.2", "valkey"}[v] }
