package outlook

import (
	"strings"
	"testing"

	"github.com/sentsim/sentsim/sim/explore"
)

func TestTheSeedIsBlamedOnlyIfOthersClearlyDiffer(t *testing.T) {
	for count, want := range map[int64]string{200: "given the steps and settings", 199: "too close to say", 100: "before time 0 decided it"} {
		seeds := &explore.Look{Share: explore.Share{Count: count, Of: 200}, Escape: uint64(200 - count)}
		noReturn := &explore.NoReturn{Look: explore.Look{Share: explore.Share{Count: 200, Of: 200}}, Seeds: seeds}
		if got := Answer(&explore.Outlook{Mishap: &explore.Mishaps()[0], Happened: true, NoReturn: noReturn}); !strings.Contains(got, want) {
			t.Errorf("with %d seeds: %s", count, got)
		}
	}
}
