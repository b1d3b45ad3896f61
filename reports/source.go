// Package reports turns results into what people and programs read: text, logs, JSON and CSV.
package reports

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"al.essio.dev/pkg/shellescape"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
)

// Source is how a scenario was named on the command line.
type Source struct {
	File string   // or the name of a built-in
	Sets []string // the values of --set, each PATH=VALUE
}

// With returns the source with more settings.
func (s Source) With(sets ...string) Source {
	return Source{File: s.File, Sets: slices.Concat(s.Sets, sets)}
}

// Replay is the command that runs one seed again.
func (s Source) Replay(seed uint64) string { return WithSeed(s.Command("run"), seed) }

// WithSeed completes a command that Source.Command began.
func WithSeed(command string, seed uint64) string {
	return command + " --seed " + strconv.FormatUint(seed, 10)
}

// Command is a line for a shell: sentsim, the verb, the source and more arguments. A value that holds
// a password becomes a variable, which the shell asks for by name if it is unset.
func (s Source) Command(verb string, more ...string) string {
	file := s.File
	if strings.HasPrefix(file, "-") && file != "-" {
		file = "./" + file
	}
	words := []string{"sentsim", verb, Quote(file)}
	var secrets []string
	for _, set := range s.Sets {
		path, value, _ := strings.Cut(set, "=")
		if !HoldsSecret(path, value) {
			words = append(words, "--set", Quote(set))
			continue
		}
		if !slices.Contains(secrets, value) {
			secrets = append(secrets, value)
		}
		words = append(words, "--set", fmt.Sprintf(`%s"${SECRET%d?}"`, Quote(path+"="), slices.Index(secrets, value)+1))
	}
	for _, word := range more {
		words = append(words, Quote(word))
	}
	return strings.Join(words, " ")
}

// Quote makes one word for a shell, and safe for a terminal.
func Quote(word string) string {
	if text.Safe(word) == word {
		return shellescape.Quote(word)
	}
	return "$'" + text.Safe(strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(word)) + "'"
}

// HoldsSecret reports whether a setting may hold a password: as its value, in a command, or under a
// key of a value that is a mapping.
func HoldsSecret(path, value string) bool {
	if scenarios.IsSecret(path) {
		return true
	}
	words := strings.FieldsFunc(value, func(r rune) bool { return r != '-' && r != '_' && !unicode.IsLetter(r) })
	return slices.ContainsFunc(words, func(word string) bool {
		return scenarios.IsSecret(word) || slices.Contains([]string{"AUTH", "HELLO", "ACL"}, strings.ToUpper(word))
	})
}

// Fingerprint is a hash of a scenario without its seed. Passwords do not enter it.
func Fingerprint(scenario *scenarios.Scenario) string {
	unseeded := scenario.Clone()
	unseeded.Seed, unseeded.Replay = nil, nil
	sum := sha256.Sum256(unseeded.Marshal(nil))
	return hex.EncodeToString(sum[:8])
}
