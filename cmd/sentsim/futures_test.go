package main

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestEachFutureReplaysByItsCommand(t *testing.T) {
	type replayed struct {
		Digest     string
		SplitVotes int `json:"split_votes"`
	}
	decode := func(arguments string, into any) {
		t.Helper()
		if err := json.Unmarshal([]byte(runShown(t, t.TempDir(), arguments+" --format json")), into); err != nil {
			t.Fatal(err)
		}
	}
	var report struct {
		Futures []struct {
			Digest, Replay string
			Bad            bool
		}
		NoReturn struct{ Before struct{ Replay string } } `json:"no_return"`
	}
	decode("futures vote-split --seed 2 --set sentinel.failover-timeout=8000 --outcome split-vote --at 3.0005s --runs 8", &report)
	for _, future := range report.Futures {
		var run replayed
		if decode(strings.TrimPrefix(future.Replay, "sentsim"), &run); run.Digest != future.Digest || run.SplitVotes > 0 != future.Bad {
			t.Errorf("%s gives %+v, want %+v", future.Replay, run, future)
		}
	}
	var escape replayed
	if decode(strings.TrimPrefix(report.NoReturn.Before.Replay, "sentsim"), &escape); len(report.Futures) != 8 || escape.SplitVotes > 0 {
		t.Errorf("%d futures, and the escape gives %+v", len(report.Futures), escape)
	}
}
