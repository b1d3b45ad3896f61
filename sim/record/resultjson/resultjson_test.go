package resultjson_test

import (
	"bytes"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/record/resultjson"
)

func readAll(text string) (lines []resultjson.Line, err error) {
	err = resultjson.Read("f", strings.NewReader(text), func(line resultjson.Line) error {
		lines = append(lines, line)
		return nil
	})
	return lines, err
}

func TestEveryBuiltinComesBackAsWritten(t *testing.T) {
	for _, builtin := range scenarios.Builtins() {
		scenario, err := scenarios.Parse(builtin.Name, builtin.Text)
		if err != nil {
			t.Fatal(err)
		}
		scenario.Duration = min(scenario.Duration, 40*time.Second)
		scenario.Steps = slices.DeleteFunc(scenario.Steps, func(step scenarios.Step) bool { return step.At >= scenario.Duration })
		scenario.Expect = scenarios.Expect{Outcome: scenarios.Outcome{Failovers: scenarios.Exactly[int64](1)}}
		result, err := sim.Run(scenario)
		if err != nil {
			t.Fatal(err)
		}
		var first, second bytes.Buffer
		options := resultjson.Options{Events: true, Origin: resultjson.Origin{Replay: "sentsim run x"}}
		if err := resultjson.Write(&first, result, options); err != nil {
			t.Fatal(err)
		}
		lines, err := readAll(first.String())
		if err != nil || len(lines) != 1 {
			t.Fatalf("%s: %d lines, %v", builtin.Name, len(lines), err)
		}
		back := lines[0]
		if err := resultjson.Write(&second, back.Result, resultjson.Options{Events: true, Origin: back.Origin}); err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(back.Outcome, result.Outcome) || len(back.Events) != len(result.Events) || first.String() != second.String() {
			t.Errorf("%s: wrote\n%s\nand then\n%s", builtin.Name, &first, &second)
		}
	}
}

// A measure whose field has no tag would come back from a file as 0.
func TestEveryMeasureIsStored(t *testing.T) {
	result := &record.Result{}
	fields := reflect.ValueOf(&result.Outcome).Elem()
	for _, part := range []reflect.Value{fields, fields.FieldByName("Writes")} {
		for i := range part.NumField() {
			if part.Field(i).CanInt() {
				part.Field(i).SetInt(int64(time.Second))
			}
		}
	}
	var line bytes.Buffer
	if err := resultjson.Write(&line, result, resultjson.Options{}); err != nil {
		t.Fatal(err)
	}
	if lines, err := readAll(line.String()); err != nil || lines[0].Outcome != result.Outcome {
		t.Errorf("wrote %+v as %s: %v", result.Outcome, &line, err)
	}
}

func TestRecordingsRead(t *testing.T) {
	files, _ := filepath.Glob("../../../testdata/recordings/vote-split/runs*.jsonl.gz")
	if len(files) == 0 {
		t.Fatal("no recordings")
	}
	for _, file := range files {
		runs, err := resultjson.ReadFile(file)
		if err != nil || len(runs) < 30 || runs[0].Server == "" || runs[0].Failovers != 1 || runs[0].Events[0].At == 0 {
			t.Errorf("%s: %d runs, %v", file, len(runs), err)
		}
	}
}

const oneRun = `{"scenario":"é","master":null,"failovers":3,"events":null}`

func TestFilesAsWindowsSavesThem(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(oneRun + "\r\n")
	for _, text := range []string{oneRun, "\ufeff" + oneRun + "\r\n\r\n", utf16} {
		if lines, err := readAll(text); err != nil || len(lines) != 1 || lines[0].Scenario != "é" || lines[0].Failovers != 3 {
			t.Errorf("%q: %v, %v", text, lines, err)
		}
	}
}

func TestWrongLinesAreNamed(t *testing.T) {
	for line, want := range map[string]string{
		`{"failovers":1`:             "f:2: not a whole result",
		`{"rows":[]}`:                "f:2: not the result of a run",
		`{"failovers":1,"format":9}`: "f:2: the result is in format 9",
	} {
		if _, err := readAll(oneRun + "\n" + line); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", line, err, want)
		}
	}
}
