package reports

import (
	"strings"
	"testing"

	"github.com/sentsim/sentsim/sim/record"
)

func TestTheHintNamesTheKeyForTheHarm(t *testing.T) {
	r := &record.Result{}
	r.Writes.Repeated = 1
	if text := Verdict(r, ""); !strings.Contains(text, "repeated-writes") || strings.Contains(text, "lost-writes") {
		t.Error(text)
	}
}

func TestAnApplicationsRowsNameTheirGroups(t *testing.T) {
	table := clientTable([]record.ClientResult{{Name: "app", Group: "cache"}, {Name: "app", Group: "queue"}, {Name: "c1", Group: "queue"}})
	if !strings.Contains(table, "app on cache") || !strings.Contains(table, "app on queue") || strings.Contains(table, "c1 on") {
		t.Error(table)
	}
}
