package record

import (
	"fmt"
	"time"

	"github.com/sentsim/sentsim/internal/text"
)

// Application is the Kind of a client that a real program has played.
const Application = "application"

// MaxCommands is how many commands of one Harm a ClientResult lists. Its counts go on.
const MaxCommands = 1000

// Harm is what went wrong with a real application's command.
type Harm string

// The harms.
const (
	WriteLost     Harm = "lost"
	WriteRepeated Harm = "repeated"
	ReadStale     Harm = "stale"
)

// Command is a real application's command, transaction or script that came to harm.
type Command struct {
	Harm Harm          `result:"harm"`
	At   time.Duration `result:"t_ms"`    // when it was answered, or else run
	Node string        `result:"node"`    // that ran it
	Text string        `result:"command"` // its name and keys. Values are there only if they were asked for
	// Earlier is the first try of a repeated write, or the write that a stale read missed.
	Earlier *EarlierWrite `result:"earlier,omitempty"`
}

// Why says what makes the command a repeat, or stale; nothing of one that is lost.
func (c Command) Why() string {
	switch e := c.Earlier; {
	case e == nil:
		return ""
	case c.Harm == WriteRepeated:
		return fmt.Sprintf("%s had applied it at %s, with no reply", e.Node, text.Seconds(e.At))
	default:
		return fmt.Sprintf("it missed %s, which %s acknowledged at %s", e.Text, e.Node, text.Seconds(e.At))
	}
}

// Harmed lists the commands that came to one harm.
func (c *ClientResult) Harmed(harm Harm) (commands []Command) {
	for _, command := range c.Commands {
		if command.Harm == harm {
			commands = append(commands, command)
		}
	}
	return commands
}

// EarlierWrite is a write that explains a Command.
type EarlierWrite struct {
	At   time.Duration `result:"t_ms"`
	Node string        `result:"node"`
	Text string        `result:"command"`
	Lost bool          `result:"lost,omitempty"`
}
