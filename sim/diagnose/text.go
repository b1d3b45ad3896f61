package diagnose

import (
	"fmt"
	"slices"

	"github.com/sentsim/sentsim/internal/text"
)

// Repeats says how often a finding was repeated; nothing if it was not.
func (f *Finding) Repeats() string {
	if f.Times < 2 {
		return ""
	}
	repeats := fmt.Sprintf("The like happens %s, last at %s", text.Count(f.Times-1, "more time"), moment(f.Until))
	if f.Times == 2 {
		repeats = "The like happens once more, at " + moment(f.Until)
	}
	if len(f.Others) > 0 {
		repeats += ", also to " + list(slices.Compact(slices.Sorted(slices.Values(f.Others))))
	}
	return repeats + "."
}
