package scenarios

import (
	"slices"
	"strings"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/sentinel"
)

const hidden = "******"

// IsSecret reports whether the last part of a path or a directive's name holds a password.
func IsSecret(path string) bool {
	name := canonicalName(path[strings.LastIndexByte(path, '.')+1:])
	marked := dataDirectives.find(name).has(sentinel.Secret) || sentinelDirectives.find(name).has(sentinel.Secret) || clientSettings.find(name).has(sentinel.Secret)
	return marked || strings.HasSuffix(name, "pass") || strings.HasSuffix(name, "password") // also if mistyped or outside the model
}

// MaskCommand returns the command with its passwords hidden.
func MaskCommand(line string) string {
	return replacePasswords(line, func(string) string { return hidden })
}

// replacePasswords rewrites each password in a command. A command without one stays as it was typed.
func replacePasswords(line string, replace func(string) string) string {
	words, err := redistext.Split(line)
	if err != nil {
		return hidden // there is no telling where a password starts
	}
	const firstValue = 3 // CONFIG SET NAME VALUE
	start := slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(word, "set") })
	changed := false
	for i := range words {
		isOption := start >= 0 && i >= firstValue && IsSecret(words[i-1]) && (i > firstValue || !strings.EqualFold(words[0], "sentinel"))
		if words[i] != "" && (isOption || i > 0 && strings.EqualFold(words[0], "auth")) {
			words[i], changed = replace(words[i]), true
		}
	}
	if !changed {
		return line
	}
	return redistext.Join(words...)
}
