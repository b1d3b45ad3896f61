package fidelity

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/record/resultjson"
)

// MaxRuns is the most real runs in one comparison.
const MaxRuns = 10_000

func isCompressed(path string) bool { return strings.HasSuffix(strings.ToLower(path), ".gz") }

// ReadRecording reads real runs of one server, a line each. A name that ends in .gz means gzip.
func ReadRecording(path string) ([]*record.Result, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	var content io.Reader = file
	if isCompressed(path) {
		if content, err = gzip.NewReader(file); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	var runs []*record.Result
	err = resultjson.Read(path, content, func(line resultjson.Line) error {
		runs = append(runs, line.Result)
		switch {
		case line.Server == "":
			return errors.New("names no server, so it is no real run; sentsim verify --record makes those")
		case line.Server != runs[0].Server || line.Scenario != runs[0].Scenario:
			return errors.New("is from another server or scenario than the first run; keep a file for each")
		case len(runs) > MaxRuns:
			return fmt.Errorf("a recording may hold %d runs at most", MaxRuns)
		}
		return nil
	})
	if err == nil && len(runs) == 0 {
		err = fmt.Errorf("%s holds no runs", path)
	}
	return runs, err
}

// WriteRecording writes what ReadRecording would read from a file of that name.
func WriteRecording(w io.Writer, path string, runs []*record.Result) (err error) {
	if isCompressed(path) {
		compressor := gzip.NewWriter(w)
		defer func() { err = errors.Join(err, compressor.Close()) }()
		w = compressor
	}
	for _, run := range runs {
		if err := resultjson.Write(w, run, resultjson.Options{Events: true}); err != nil {
			return err
		}
	}
	return nil
}

var serverName = regexp.MustCompile(`^(redis|valkey)-(\d+)\.(\d+)`)

// ForServer resolves a scenario as the version that models a server, such as redis-7.0.15.
func ForServer(scenario *scenarios.Scenario, server string) (*scenarios.Plan, error) {
	version, err := versionOf(server)
	if err != nil {
		return nil, err
	}
	if scenario.Version == "" {
		scenario = scenario.Clone()
		scenario.Version = version.String()
	}
	plan, err := scenario.Resolve()
	if err == nil && plan.Version != version {
		return nil, fmt.Errorf("the scenario is for %s, and the server is %s; use another server, or --set version=%s", plan.Version, server, version)
	}
	return plan, err
}

func versionOf(server string) (sentinel.Version, error) {
	if m := serverName.FindStringSubmatch(server); m != nil {
		switch major, _ := strconv.Atoi(m[2]); {
		case m[1] == "valkey":
			return sentinel.Valkey, nil
		case major >= 8:
			return sentinel.Redis8, nil
		case major == 7:
			return sentinel.Redis7, nil
		case major == 6 && m[3] == "2":
			return sentinel.Redis62, nil
		}
	}
	return 0, fmt.Errorf("the server is %s; sentsim models Redis 6.2 and later, and Valkey", server)
}

// Verify simulates the scenario of some real runs, as their server's version, and compares.
func Verify(ctx context.Context, scenario *scenarios.Scenario, observed []*record.Result, seeds explore.Seeds) (*Comparison, error) {
	plan, err := ForServer(scenario, observed[0].Server)
	if err != nil {
		return nil, err
	}
	var simulated []*record.Result
	err = explore.Sweep{Plans: []*scenarios.Plan{plan}, Seeds: seeds}.Each(ctx, 0, func(_ int, result *record.Result) error {
		simulated = append(simulated, result)
		return nil
	})
	return Compare(observed, simulated), err
}
