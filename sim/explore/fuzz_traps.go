package explore

// Trap is a state that real Sentinel does not leave by itself, although every process runs and the
// network is whole.
type Trap struct {
	Name  string // also that of the built-in scenario that shows it
	Cause string
}

// Traps are those that the fuzzer can recognise.
var Traps = []Trap{}

// TrapNamed returns nil if there is no such trap.
func TrapNamed(name string) *Trap { return nil }

func (s simulation) trap() string { return "" }
