// Package command is what Redis's COMMAND says of each command that the gateway has.
package command

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sentsim/sentsim/sentinel"
)

//go:embed commands.txt
var table string

// Spec describes a command or a subcommand.
type Spec struct {
	Name              string // in lower case, such as "get" or "client|id"
	Arity             int    // counts the name; below 0, it is the least
	First, Last, Step int    // positions of the keys
	Flags, Categories []string

	Container                               bool // it has subcommands
	Write, ReadOnly, Blocking, Script       bool
	WhileLoading, WhileBusy, WithoutLogin   bool
	NoScript, NoTransaction, DeniedWhenFull bool

	versions string
}

// All lists the commands and subcommands.
var All = sync.OnceValue(func() (all []*Spec) {
	for line := range strings.Lines(table) {
		if line[0] != '#' {
			all = append(all, parse(strings.Fields(line)))
		}
	}
	return all
})

func parse(fields []string) *Spec {
	number := func(i int) int {
		n, _ := strconv.Atoi(fields[i])
		return n
	}
	list := func(i int) []string {
		return strings.FieldsFunc(fields[i], func(r rune) bool { return r == ',' || r == '-' })
	}
	has := func(flag string) bool { return slices.Contains(list(6), flag) }
	return &Spec{
		Name: fields[0], Arity: number(1), First: number(2), Last: number(3), Step: number(4),
		versions: fields[5], Flags: list(6), Categories: list(7),
		Container: strings.Contains(table, "\n"+fields[0]+"|"), Script: strings.HasPrefix(fields[0], "eval"),
		Write: has("write"), ReadOnly: has("readonly"), Blocking: has("blocking"),
		WhileLoading: has("loading"), WhileBusy: has("allow_busy"), WithoutLogin: has("no_auth"),
		NoScript: has("noscript"), NoTransaction: has("no_multi"), DeniedWhenFull: has("denyoom"),
	}
}

var byName = sync.OnceValue(func() map[string]*Spec {
	specs := map[string]*Spec{}
	for _, spec := range All() {
		specs[spec.Name], specs[strings.ToUpper(spec.Name)] = spec, spec
	}
	return specs
})

// Named finds a command by its name in any letter case; nil if the gateway lacks it.
func Named(name string) *Spec {
	if spec := byName()[name]; spec != nil {
		return spec
	}
	return byName()[strings.ToLower(name)]
}

// In reports whether a version of the server has the command.
func (s *Spec) In(version sentinel.Version) bool {
	marks := [...]byte{sentinel.Redis62: '6', sentinel.Redis7: '7', sentinel.Redis8: '8', sentinel.Valkey: 'v'}
	return strings.IndexByte(s.versions, marks[version]) >= 0 || s.Name == "quit" // which 6.2 does not list
}

// Takes reports whether so many words fit the arity.
func (s *Spec) Takes(count int) bool { return count == s.Arity || s.Arity < 0 && count >= -s.Arity }

// MayWrite reports whether some use of the command changes keys.
func (s *Spec) MayWrite() bool { return s.Write || s.Script && !s.ReadOnly }

// Call is a command with its words, of which the first is its name.
type Call struct {
	*Spec
	Words []string
}

// Of finds the command for words that are known to be one.
func Of(words ...string) Call { return Call{Named(words[0]), words} }

// countAt is where the commands that say how many keys they have do so. The keys follow.
var countAt = map[string]int{
	"zdiff": 1, "zinter": 1, "zunion": 1, "zintercard": 1, "sintercard": 1, "lmpop": 1, "zmpop": 1,
	"zdiffstore": 2, "zinterstore": 2, "zunionstore": 2, "blmpop": 2, "bzmpop": 2,
	"eval": 2, "evalsha": 2, "eval_ro": 2, "evalsha_ro": 2,
}

// Keys are those that the call names. The caller must not change them.
func (c Call) Keys() []string {
	keys := c.fixedKeys()
	if at, counted := countAt[c.Name]; counted {
		if count, err := strconv.Atoi(c.Words[at]); err == nil && count >= 0 && count < len(c.Words)-at {
			return slices.Concat(keys, c.Words[at+1:at+1+count])
		}
	}
	switch c.Name {
	case "xread", "xreadgroup":
		streams := c.Words[c.StreamOption("streams")+1:]
		return streams[:len(streams)/2]
	case "sort":
		for at := c.Option("store", 2); at > 0; at = c.Option("store", at+2) { // the last one counts
			keys = []string{keys[0], c.Words[at+1]}
		}
	case "georadius", "georadiusbymember":
		if at := max(c.Option("store", 5), c.Option("storedist", 5)); at > 0 {
			return []string{keys[0], c.Words[at+1]}
		}
	}
	return keys
}

func (c Call) fixedKeys() (keys []string) {
	last := c.Last
	if last < 0 {
		last += len(c.Words)
	}
	if c.Step == 1 {
		return c.Words[c.First : last+1]
	}
	for i := c.First; c.Step > 0 && i <= last; i += c.Step {
		keys = append(keys, c.Words[i])
	}
	return keys
}

// Option is the position of a word, from a position on, that has another after it; 0 if there is none.
func (c Call) Option(name string, from int) int {
	for i := from; i < len(c.Words)-1; i++ {
		if strings.EqualFold(c.Words[i], name) {
			return i
		}
	}
	return 0
}

// StreamOption finds an option of XREAD or XREADGROUP, whose group or streams may have any name.
// It gives the last position if there is none.
func (c Call) StreamOption(name string) int {
	for i := 1; i < len(c.Words); i++ {
		switch word := strings.ToLower(c.Words[i]); word {
		case name:
			return i
		case "streams":
			return len(c.Words) - 1
		case "group":
			i += 2
		}
	}
	return len(c.Words) - 1
}
