package record

import (
	"cmp"
	"fmt"
)

// Refusal is a server's turning another node away.
type Refusal struct {
	Peer    string // who was turned away
	Reason  RefusalReason
	Command string // such as AUTH or CLIENT KILL; empty if the connection itself was refused
	User    string // as whom Peer is logged in, or has tried to
	Port    int    // that Peer dialled
}

// RefusalReason is why a server turned another node away.
type RefusalReason string

// Reasons to refuse a connection.
const (
	NotBound       RefusalReason = "not-bound"       // bind leaves out the address that was dialled
	NoSuchPort     RefusalReason = "no-such-port"    // neither port nor tls-port is the one that was dialled
	UnusableSource RefusalReason = "unusable-source" // Peer is a 6.2 server, which dials from the first address of its own bind
	NeedsTLS       RefusalReason = "needs-tls"       // Peer speaks plain text to tls-port
	NeedsPlainText RefusalReason = "needs-plain-text"
	ProtectedMode  RefusalReason = "protected-mode"
)

// Reasons to refuse a login.
const (
	NoPassword       RefusalReason = "no-password" // Peer has sent none
	WrongPassword    RefusalReason = "wrong-password"
	UnwantedPassword RefusalReason = "unwanted-password" // the server asks for none
	UnknownUser      RefusalReason = "unknown-user"
	UserOff          RefusalReason = "user-off"
)

// Reasons to refuse a command.
const (
	CommandDenied  RefusalReason = "command-denied"
	KeyDenied      RefusalReason = "key-denied"
	ChannelDenied  RefusalReason = "channel-denied"
	UnknownCommand RefusalReason = "unknown-command" // by the name that Peer uses, because of rename-command
)

// Why says the reason in words, of which "it" is the server.
func (r *Refusal) Why() string {
	return cmp.Or(map[RefusalReason]string{
		NotBound:         "its bind leaves out the address that other hosts reach it by",
		NoSuchPort:       fmt.Sprintf("it does not listen on port %d", r.Port),
		UnusableSource:   "Redis 6.2 connects from the first address of its own bind, which leads to no other host",
		NeedsTLS:         fmt.Sprintf("it speaks TLS on port %d, and the caller plain text", r.Port),
		NeedsPlainText:   fmt.Sprintf("it speaks plain text on port %d, and the caller TLS", r.Port),
		ProtectedMode:    "it is in protected mode, and its default user has no password (DENIED)",
		NoPassword:       "it asks for a password, and gets none (NOAUTH)",
		WrongPassword:    "the password for user " + r.User + " is wrong (WRONGPASS)",
		UnwantedPassword: "it gets a password, and asks for none",
		UnknownUser:      "it has no user " + r.User + " (WRONGPASS)",
		UserOff:          "user " + r.User + " is off",
		CommandDenied:    "user " + r.User + " may not run " + r.Command + " (NOPERM)",
		KeyDenied:        "user " + r.User + " may not write the key (NOPERM)",
		ChannelDenied:    "user " + r.User + " may not use the channel of " + r.Command + " (NOPERM)",
		UnknownCommand:   "it does not know " + r.Command + " by the name that is sent",
	}[r.Reason], string(r.Reason))
}
