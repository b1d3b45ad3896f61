package main

import (
	"go/parser"
	"go/token"
	"strings"
	"testing"
)

func TestEveryMutantStillApplies(t *testing.T) {
	for _, m := range mutants {
		path, source, err := m.apply("../../..")
		if err == nil {
			_, err = parser.ParseFile(token.NewFileSet(), path, source, parser.SkipObjectResolution)
		}
		if err != nil {
			t.Error(err)
		}
	}
}

func TestAMutantWhoseTextHasMovedSaysSo(t *testing.T) {
	for _, old := range []string{"no such text", "func "} {
		if _, _, err := (mutant{"moved", "sentinel", old, ""}).apply("../../.."); err == nil || !strings.Contains(err.Error(), "not once") {
			t.Errorf("%q: got %v", old, err)
		}
	}
}
