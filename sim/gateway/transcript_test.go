package gateway_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/gateway"
	"github.com/sentsim/sentsim/sim/record"
)

// TestTranscripts plays each file in testdata. A file has lines of a scenario, each after "| ", and then:
//
//	NAME=NODE [CLIENT]   a new connection
//	NAME> COMMAND ; ...  commands, and 5 ms for their replies
//	NAME close
//	step STEP, sleep TIME, verdict
//
// Indented lines are what came of the line above. UPDATE=1 writes them anew.
func TestTranscripts(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txt")
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			want, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			got := play(t, string(want))
			if os.Getenv("UPDATE") != "" {
				if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			} else if diff := cmp.Diff(string(want), got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func play(t *testing.T, transcript string) string {
	scenario := quickCluster
	for line := range strings.Lines(transcript) {
		if text, ok := strings.CutPrefix(line, "| "); ok {
			scenario += text
		}
	}
	var c cluster
	c = newCluster(t, scenario, gateway.Options{
		Values:  strings.Contains(transcript, "verdict with values"),
		Rewrite: func(addr sentinel.Addr) sentinel.Addr { return sentinel.Addr{Host: "at-" + c.NodeAt(addr), Port: 1} },
		Control: func(words []string, reply func(sentinel.Value)) {
			reply(sentinel.Value{Kind: sentinel.Simple, Text: "OK"})
			c.step(strings.Join(words, " "))
		},
	})
	var out strings.Builder
	var names []string
	clients := map[string]*client{}
	for line := range strings.Lines(transcript) {
		if strings.HasPrefix(line, "  ") {
			continue
		}
		out.WriteString(line)
		first, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch name, node, dials := strings.Cut(first, "="); {
		case first == "" || first == "#" || first == "|":
		case first == "step":
			c.step(rest)
		case first == "sleep":
			length, _ := time.ParseDuration(rest)
			c.sleep(length)
		case first == "verdict":
			writeVerdict(&out, c.History())
		case dials:
			clients[name], names = c.dial(rest, node), append(names, name)
			c.sleep(5 * time.Millisecond)
		case rest == "close":
			clients[first].conn.Close()
		default:
			clients[strings.TrimSuffix(first, ">")].send(rest)
			c.sleep(5 * time.Millisecond)
		}
		for _, name := range names {
			if text := clients[name].read(); text != "" {
				fmt.Fprintf(&out, "  %s: %s\n", name, strings.ReplaceAll(text, "\n", `\n`))
			}
		}
	}
	return out.String()
}

func writeVerdict(out *strings.Builder, h *record.History) {
	for _, c := range h.Clients {
		fmt.Fprintf(out, "  %s: %+v, %d stale, waited %v\n", c.Name, c.Writes, c.StaleReads, c.Outage.Round(100*time.Millisecond))
		for _, command := range c.Commands {
			fmt.Fprintf(out, "  %s on %s: %s", command.Harm, command.Node, command.Text)
			if e := command.Earlier; e != nil {
				fmt.Fprintf(out, " (after %s on %s, lost: %v)", e.Text, e.Node, e.Lost)
			}
			out.WriteString("\n")
		}
	}
	for _, failure := range h.Failures {
		fmt.Fprintf(out, "  failed %s: %s\n", failure.Check, failure.Seen)
	}
}
