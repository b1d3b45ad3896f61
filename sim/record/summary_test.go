package record_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/record"
)

func run(t *testing.T, keys string, steps ...string) *record.Result {
	t.Helper()
	return sim.New(planOf(t, keys, steps...), 1, sim.Options{}).Finish()
}

func TestLostMeansGone(t *testing.T) {
	const (
		noSentinels = "{at: 50s, crash: all-sentinels}"
		noData      = "{at: 60s, crash: [m1, r1, r2]}"
	)
	for name, c := range map[string]struct {
		redis          string
		steps          []string
		lost, unserved [2]int64 // from, to
		unrecovered    bool
	}{
		"no sentinel runs":         {steps: []string{noSentinels}, unserved: [2]int64{1199, 1200}},
		"replicas hold them":       {steps: []string{noSentinels, "{at: 60s, crash: m1}"}, unserved: [2]int64{599, 600}, unrecovered: true},
		"replicas hold some":       {steps: []string{noSentinels, "{at: 50s, partition: [[m1], [r1, r2]]}", "{at: 60s, crash: m1}"}, lost: [2]int64{99, 101}, unserved: [2]int64{499, 501}, unrecovered: true},
		"memory only":              {steps: []string{noData}, lost: [2]int64{599, 600}, unrecovered: true},
		"an append-only file":      {redis: "appendonly: yes", steps: []string{noData}, unserved: [2]int64{599, 600}, unrecovered: true},
		"a snapshot":               {redis: "save: 60 1", steps: []string{noData}, lost: [2]int64{100, 260}, unserved: [2]int64{340, 500}, unrecovered: true},
		"the master is back empty": {steps: []string{"{at: 50s, partition: [[m1], [r1, r2]]}", "{at: 60s, restart: m1}"}, lost: [2]int64{599, 600}},
	} {
		r := run(t, "cluster: {clients: 1}\nredis: {"+c.redis+"}", c.steps...)
		if w := r.Writes; w.Lost < c.lost[0] || w.Lost > c.lost[1] || w.Unserved < c.unserved[0] || w.Unserved > c.unserved[1] || r.Unrecovered != c.unrecovered {
			t.Errorf("%s: %+v, unrecovered %t; want %v lost and %v unserved", name, w, r.Unrecovered, c.lost, c.unserved)
		}
	}
}

func TestStepsThatNeverFired(t *testing.T) {
	r := run(t, "",
		"{when: +switch-master, crash: m1}", "{at: 1s, crash: leader}", "{at: 2s, cut: [leader, m1]}",
		"{at: 3s, heal: all}", "{at: 4s, crash: r2}", "{when: {event: +sdown, after: 119s}, crash: r1}")
	var got []string
	for _, step := range r.Skipped {
		got = append(got, step.String())
	}
	if want := []string{
		"step 1 (crash m1) never fired: its trigger, +switch-master, did not come in time",
		"step 2 (crash leader) never fired: it found no such node",
		"step 3 (cut leader <-> m1) never fired: it found no such node",
		"step 6 (crash r1) never fired: its trigger, +sdown, did not come in time",
	}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAGroupThatNeverRecoversIsTheWorst(t *testing.T) {
	// Group a fails over and loses writes. Group c cannot fail over, and d is left alone.
	const splitA = "{at: 5s, partition: [[a-m1], [a-r1, a-r2, all-sentinels]]}"
	for _, clients := range []string{"0", "1"} {
		for _, fault := range []string{"crash: [c-m1, c-r1, c-r2]", "partition: [[c-m1, c-r1, c-r2], [all-sentinels]]", "pause: [c-m1, c-r1, c-r2], for: 60s"} {
			r := run(t, "groups: {d: {}, a: {clients: 1}, c: {clients: "+clients+"}}", splitA, "{at: 30s, heal: all}", "{at: 110s, "+fault+"}")
			if order := r.WorstFirst(); !slices.Equal(order, []int{2, 1, 0}) || r.Groups[1].Writes.Lost == 0 {
				t.Errorf("%s, with %s clients: the order is %v of %+v", fault, clients, order, r.Groups)
			}
		}
	}
}

func TestEachBoundOfExpectHasItsMeasure(t *testing.T) {
	var keys []string
	for _, m := range record.Measures(0) {
		row := m.Row()
		if row.Key == "" || row.Name == "" || row.Meaning == "" || slices.Contains(keys, row.Key) {
			t.Errorf("the row of measure %d is not whole, or its key is taken: %+v", m, row)
		}
		if keys = append(keys, row.Key); row.Expect == "" {
			continue
		}
		// No run reaches this bound, and it parses only in the measure's own unit.
		bound := map[bool]string{false: "999999", true: "1h"}[m.IsTime()]
		r := run(t, "cluster: {clients: 1}\nexpect: {"+row.Expect+": "+bound+"}", "{at: 5s, crash: m1}")
		if len(r.Failures) != 1 || r.Failures[0].Check != row.Expect {
			t.Errorf("%s: %+v", row.Expect, r.Failures)
		}
	}
	var all scenarios.Outcome
	fields := reflect.ValueOf(&all).Elem()
	for _, field := range reflect.VisibleFields(fields.Type()) {
		if strings.Contains(field.Type.String(), "Bounds[") {
			fields.FieldByIndex(field.Index).Set(reflect.New(field.Type.Elem()))
		}
	}
	for key := range all.Limits() {
		if _, ok := record.MeasureExpected(key); !ok {
			t.Errorf("no measure has the expect key %s", key)
		}
	}
	if rest := all.MapLimits(func(*scenarios.Bounds[int64]) *scenarios.Bounds[int64] { return nil }); !reflect.ValueOf(rest).IsZero() {
		t.Errorf("a field is missing from the limits: %+v", rest)
	}
}
