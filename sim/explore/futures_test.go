package explore

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	_ "github.com/sentsim/sentsim/internal/tools/seeded"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/random"
	"github.com/sentsim/sentsim/sim/record"
)

// planWith reads a built-in or a text, and changes it as --set does.
func planWith(t *testing.T, source string, sets ...string) *scenarios.Plan {
	t.Helper()
	scenario, err := scenarios.Load(source)
	if strings.Contains(source, "\n") {
		scenario, err = parse(t, source), nil
	}
	for _, set := range sets {
		path, value, _ := strings.Cut(set, "=")
		err = errors.Join(err, scenario.Set(path, value))
	}
	plan, unresolved := scenario.Resolve()
	if err := errors.Join(err, unresolved); err != nil {
		t.Fatal(err)
	}
	return plan
}

func look(t *testing.T, f Futures) *Outlook {
	t.Helper()
	o, err := f.Look(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return o
}

// byHand runs a future as a user would: with one more step, in a world of its own.
func byHand(t *testing.T, plan *scenarios.Plan, at time.Duration, future uint64) *sim.Result {
	t.Helper()
	scenario := plan.Scenario.Clone()
	err := scenario.Set(fmt.Sprint("steps.", len(scenario.Steps)), fmt.Sprintf("{at: %dus, reseed: %d}", at.Microseconds(), future))
	r, runErr := sim.Run(scenario)
	if err := errors.Join(err, runErr); err != nil {
		t.Fatal(err)
	}
	return r
}

// One write crosses a lossy link, and its master loses power before TCP can try again. So the loss is
// decided when the master passes the write on, and until then its chance is that of the link.
func TestOneDroppedPacketDecidesALostWrite(t *testing.T) {
	const cluster = "duration: 6s\ncluster: {replicas: 1, clients: 1}\nclient: {write-every: 1s}\nsentinel: {down-after-milliseconds: 1200}\n"
	for seed := uint64(1); ; seed++ {
		var passedOn time.Duration
		sim.New(planWith(t, cluster), seed, sim.Options{Trace: func(m record.Message) {
			if m.Kind == "SET" && m.At < 2*time.Second {
				passedOn = m.At
			}
		}}).Finish()
		plan := planWith(t, cluster, fmt.Sprint("seed=", seed), fmt.Sprintf(
			"steps=[{at: %dus, network: {loss: 0.3}, between: [m1, r1]}, {at: %dus, power-off: m1}]", passedOn.Microseconds()-5000, passedOn.Microseconds()+50_000))
		if sim.New(plan, seed, sim.Options{}).Finish().Writes.Lost == 0 && seed < 50 {
			continue
		}
		o := look(t, Futures{Plan: plan, Count: 100})
		n := o.NoReturn
		if n == nil || o.Mishap.Key != "lost-writes" || n.At < passedOn || n.Before.At >= passedOn || n.At-n.Before.At != time.Millisecond || !n.Sudden() {
			t.Fatalf("seed %d: %+v, want the millisecond of %v", seed, n, passedOn)
		}
		if low, high := n.Before.Interval(); low > 0.3 || high < 0.3 {
			t.Errorf("%d of %d futures from just before lose the write, want 30%%", n.Before.Count, n.Before.Of)
		}
		return
	}
}

func TestASplitVoteIsDecidedBeforeAnyoneStands(t *testing.T) {
	plan := planWith(t, "vote-split", "duration=20s", "expect=null")
	o := look(t, Futures{Plan: plan, Count: 100, Mishap: "split-vote", Earlier: 3, Workers: 3})
	first := func(kind sentinel.EventKind) time.Duration {
		return o.Run.Events[slices.IndexFunc(o.Run.Events, func(e record.Event) bool { return e.Kind == kind })].At
	}
	// The ticks that find the quorum are drawn after the first that finds the master down, and before they come.
	n := o.NoReturn
	if n.At <= first(sentinel.SDown) || n.At >= first(sentinel.TryFailover) {
		t.Errorf("no return at %v, want between %v and %v", n.At, first(sentinel.SDown), first(sentinel.TryFailover))
	}
	if byHand(t, plan, n.Before.At, n.Before.Escape).SplitVotes > 0 {
		t.Errorf("future %d from %v does not escape", n.Before.Escape, n.Before.At)
	}
	for future := uint64(1001); future <= 1100; future++ { // none that the search has seen
		if byHand(t, plan, n.At, future).SplitVotes == 0 {
			t.Errorf("future %d from %v escapes", future, n.At)
		}
	}
	swept, err := Sweep{Plans: []*scenarios.Plan{plan}, Seeds: FirstSeeds(100)}.Summarize(t.Context(), 0)
	if err != nil || swept[0].Shares[SplitVote] != n.Seeds.Share {
		t.Errorf("a sweep gives %v (%v), and the seeds %v", swept[0].Shares[SplitVote], err, n.Seeds.Share)
	}
	if alone := look(t, Futures{Plan: plan, Count: 100, Mishap: "split-vote", Earlier: 3, Workers: 1}); !reflect.DeepEqual(alone.NoReturn, n) || alone.Runs != o.Runs {
		t.Error("the number of workers matters")
	}
}

// A step at the same time sets off the controller of pods, which draws in that very instant.
func TestEachFutureIsAnOrdinaryRun(t *testing.T) {
	plan := planWith(t, "pod-returns-empty")
	o := look(t, Futures{Plan: plan, At: plan.Scenario.Steps[0].At, Count: 5, Mishap: "needless-failover"})
	digests := map[string]bool{o.Run.Digest: true}
	for _, future := range o.Futures {
		if digests[future.Digest] = true; byHand(t, plan, o.At, future.Seed).Digest != future.Digest {
			t.Errorf("future %d does not replay", future.Seed)
		}
	}
	if len(digests) != 6 || o.Happened || o.NoReturn != nil {
		t.Errorf("%d different runs, and no return at %v", len(digests), o.NoReturn)
	}
}

func TestInevitableFromTheStart(t *testing.T) {
	if n := look(t, Futures{Plan: planWith(t, "split-brain"), Count: 10}).NoReturn; n.At != 0 || n.Before != nil || n.Seeds.Count != 10 {
		t.Errorf("the steps lose writes on any seed, but: %+v", n)
	}
	// Equal replicas rank by their run ids, which they have had since before time 0.
	const equal = "duration: 8s\nsentinel: {down-after-milliseconds: 2000}\nsteps: [{at: 1s, crash: m1}]\n"
	loser := map[string]string{"r1": "r2", "r2": "r1"}[sim.New(planWith(t, equal), 1, sim.Options{}).Finish().Master]
	if n := look(t, Futures{Plan: planWith(t, equal, "expect.master="+loser), Count: 20}).NoReturn; n.At != 0 || n.Seeds.Count == 0 || n.Seeds.Escape == 0 {
		t.Errorf("only some seeds choose the other replica, but: %+v, %+v", n, n.Seeds)
	}
}

func TestWhichOutcomeIsBad(t *testing.T) {
	for _, c := range []struct {
		plan *scenarios.Plan
		want string
	}{
		{planWith(t, "duration: 5s\n"), ""}, // no failover, and none was needed
		{planWith(t, "split-brain"), "lost-writes two-masters"},
		{planWith(t, "split-brain", "expect.failovers=0"), "failed-check lost-writes two-masters"},
		{planWith(t, "vote-split"), "split-vote"},
		{planWith(t, "duration: 40s\nsteps: [{at: 1s, crash: [m1, s1, s2]}]\n"), "no-failover unrecovered"},
	} {
		o := look(t, Futures{Plan: c.plan, Count: 1})
		var keys []string
		for _, m := range o.WentWrong {
			keys = append(keys, m.Key)
		}
		if got := strings.Join(keys, " "); got != c.want || (o.Mishap == nil) != (got == "") || got != "" && o.Mishap.Key != keys[0] {
			t.Errorf("got %q and asked about %v, want %q", got, o.Mishap, c.want)
		}
	}
	failing := func(expected string) *record.Result {
		return &record.Result{Failures: []record.Failure{{Check: "events", Expected: expected}}}
	}
	if mishap := failedCheck(failing("one")); !mishap.has(failing("one"), nil) || mishap.has(failing("another"), nil) {
		t.Error("a future that fails another check has not failed this one")
	}
}

func TestFuturesStopWithTheirContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := Futures{Plan: planWith(t, "vote-split"), Count: 10, Watch: func(o *Outlook) {
		if o.Runs > 15 {
			cancel()
		}
	}}.Look(ctx)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// plantedSearch has futures that escape with a chance, in percent, that depends on their time.
func plantedSearch(count int64, escapes func(at time.Duration) int64) (s *momentSearch, runs *int) {
	runs = new(int)
	return &momentSearch{count: count, end: time.Minute, run: func(at time.Duration, numbers Seeds, emit func(*Future) error) error {
		for n := numbers.First; n <= numbers.Last; n++ {
			*runs++
			stream := random.New(n, at.String())
			if err := emit(&Future{Sample{Seed: n}, stream.Below(100) >= escapes(at)}); err != nil {
				return err
			}
		}
		return nil
	}}, runs
}

// Halving with all futures at each time would take 2,000 runs.
func TestTheSearchFindsTheLastEscapeThriftily(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, chance := time.Duration(rapid.IntRange(1, 60_000).Draw(t, "moment"))*time.Millisecond, rapid.Int64Range(30, 100).Draw(t, "chance")
		s, runs := plantedSearch(100, func(at time.Duration) int64 {
			if at < want {
				return chance
			}
			return 0
		})
		if found, err := s.find(Look{At: s.end}, nil, 0); err != nil || found.At != want || *runs > 1500 {
			t.Fatalf("%+v in %d runs (%v), want %v", found, *runs, err, want)
		}
	})
}

// For most of the run, the chance is just under the interval that 100 of 100 futures give. A 95% interval
// may miss that in 2.5% of searches.
func TestTheIntervalAtTheMomentHoldsItsChance(t *testing.T) {
	const searches, certain = 1000, 50 * time.Second
	misses := 0
	for i := range searches {
		s, _ := plantedSearch(100, func(at time.Duration) int64 {
			if at%time.Hour < certain {
				return 4
			}
			return 0
		})
		run := s.run
		s.run = func(at time.Duration, numbers Seeds, emit func(*Future) error) error {
			return run(at+time.Duration(i)*time.Hour, numbers, emit) // so each search has luck of its own
		}
		found, err := s.find(Look{At: s.end}, []time.Duration{55 * time.Second, 58 * time.Second}, 0)
		if err != nil {
			t.Fatal(err)
		}
		if low, _ := found.Interval(); found.At < certain && low > 0.96 {
			misses++
		}
	}
	if misses > searches*25/1000 {
		t.Errorf("%d of %d intervals miss the chance", misses, searches)
	}
}

// Only future 15 escapes, and it does so from any time in the first 20 s.
func TestAnEscapeAmongTheFurtherFuturesCounts(t *testing.T) {
	runs := 0
	s := &momentSearch{count: 10, end: time.Minute, run: func(at time.Duration, numbers Seeds, emit func(*Future) error) (err error) {
		for n := numbers.First; n <= numbers.Last && err == nil; n++ {
			runs++
			err = emit(&Future{Sample{Seed: n}, at >= 20*time.Second || n != 15})
		}
		return err
	}}
	found, err := s.find(Look{Share: Share{Count: 10, Of: 10}}, nil, 0)
	if err != nil || found.At != 20*time.Second || found.Of != 10 || found.Before.Escape != 15 || found.Before.Of != 20 || runs > 500 {
		t.Errorf("%+v in %d runs (%v), want future 15 to escape until 20s", found, runs, err)
	}
}

// For a while no future that is tried escapes. Then luck turns, and half of them do.
func TestTheShareNeedNotRiseSteadily(t *testing.T) {
	s, _ := plantedSearch(50, func(at time.Duration) int64 {
		if at < 2*time.Second || at >= 41*time.Second && at < 42*time.Second {
			return 50
		}
		return 0
	})
	found, err := s.find(Look{}, []time.Duration{time.Second, 3 * time.Second, 41500 * time.Millisecond}, 0)
	if err != nil || found.At != 42*time.Second {
		t.Errorf("%+v (%v), want 42s", found, err)
	}
}
