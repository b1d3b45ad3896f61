package scenarios

import "github.com/sentsim/sentsim/sentinel"

type source struct{}

// Load reads a scenario file or, if there is no such file, the built-in of that name.
func Load(fileOrBuiltin string) (*Scenario, error) { panic("pending") }

// Parse reads a scenario. The file name is for error messages.
func Parse(file string, data []byte) (*Scenario, error) { panic("pending") }

// Resolve checks the scenario and fills in the defaults.
func (s *Scenario) Resolve() (*Plan, error) { panic("pending") }

// Clone returns a deep copy.
func (s *Scenario) Clone() *Scenario { panic("pending") }

// Set changes one setting by its path in the file, such as sentinel.quorum, nodes.r1.replica-priority,
// network.latency or steps.0.at. The value is YAML.
func (s *Scenario) Set(path, value string) error { panic("pending") }

// Marshal writes the scenario as a short file. Passwords become labels that keep which are equal.
// Comments are keyed by path; the empty path heads the file.
func (s *Scenario) Marshal(comments map[string]string) []byte { panic("pending") }

// IsSecret reports whether the last part of a path or a directive's name holds a password.
func IsSecret(path string) bool { panic("pending") }

// SplitCommand splits a line into words as Redis does.
func SplitCommand(line string) ([]string, error) { panic("pending") }

// MaskCommand returns the command with its passwords hidden.
func MaskCommand(line string) string { panic("pending") }

// CheckStep validates a step against the plan.
func (p *Plan) CheckStep(step Step) error { panic("pending") }

// Describe says what a step does in a few words, without its timing and without passwords.
func (s Step) Describe() string { panic("pending") }

// Set applies one directive, as a line of redis.conf or CONFIG SET does.
func (c *DataConfig) Set(name, value string) error { panic("pending") }

// EditSentinel applies one directive to a sentinel's config file; one of a group goes to every group.
func EditSentinel(config *sentinel.Config, name, value string) error { panic("pending") }

// Builtin is a scenario embedded in the binary.
type Builtin struct {
	Name, Description string
	Text              []byte
}

// Builtins lists the built-in scenarios by name.
func Builtins() []Builtin { panic("pending") }

// Schema returns a JSON Schema of the scenario format.
func Schema() []byte { panic("pending") }
