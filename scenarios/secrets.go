package scenarios

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/sentinel"
)

const hidden = "******"

// IsSecret reports whether the last part of a path or a directive's name holds a secret: a password,
// ACL rules, or a command's new name.
func IsSecret(path string) bool {
	name := lastName(path)
	marked := hasTrait(name, sentinel.Secret) || clientSettings.find(name).has(sentinel.Secret)
	return marked || strings.HasSuffix(name, "pass") || strings.HasSuffix(name, "password") // also if mistyped or outside the model
}

// isPassword reports whether a value is secret as a whole, and so is one word.
func isPassword(path string) bool { return IsSecret(path) && !hasTrait(lastName(path), addsUp) }

func lastName(path string) string { return canonicalName(path[strings.LastIndexByte(path, '.')+1:]) }

// Labels stand in for secrets. Equal secrets get equal labels, so a run with the labels is the same run.
// The zero value is ready to use.
type Labels struct {
	passwords, names []string
	mask             bool // one label for all
}

func (l *Labels) label(prefix string, known *[]string, secret string) string {
	if l.mask {
		return hidden
	}
	if !slices.Contains(*known, secret) {
		*known = append(*known, secret)
	}
	return prefix + strconv.Itoa(slices.Index(*known, secret)+1)
}

// Password gives a password's label. An empty one stays empty.
func (l *Labels) Password(password string) string {
	if password == "" {
		return ""
	}
	return l.Hash(redistext.HashPassword(password))
}

// Hash gives the label of the password that has this SHA-256.
func (l *Labels) Hash(hash string) string {
	return l.label("password-", &l.passwords, strings.ToLower(hash))
}

// NewName gives the label for what a command is renamed to. The name of a real command is no secret.
func (l *Labels) NewName(command, name string) string {
	if name == "" || strings.EqualFold(command, name) || redistext.IsCommand(name) {
		return name
	}
	return l.label("renamed-", &l.names, strings.ToUpper(name))
}

// rule replaces the password or the hash in an ACL rule.
func (l *Labels) rule(rule string) string {
	switch kind, secret := rule[:min(1, len(rule))], rule[min(1, len(rule)):]; kind {
	case ">", "<":
		return kind + l.Password(secret)
	case "#", "!":
		if l.mask {
			return kind + hidden
		}
		return kind + redistext.HashPassword(l.Hash(secret))
	}
	return rule
}

// Setting replaces the secrets in a setting's value.
func (l *Labels) Setting(name, value string) string {
	if isPassword(name) {
		return l.Password(oneWord(value))
	} else if !IsSecret(name) {
		return value
	}
	lines := splitLines(value)
	for n, line := range lines {
		words, err := redistext.Split(line)
		if err != nil {
			return hidden // there is no telling where a secret starts
		}
		for i := range words {
			if lastName(name) == "user" {
				words[i] = l.rule(words[i])
			} else if i%2 == 1 {
				words[i] = l.NewName(words[i-1], words[i])
			}
		}
		lines[n] = redistext.Join(words...)
	}
	return strings.Join(lines, "\n")
}

// MaskCommand returns the command with its secrets hidden.
func MaskCommand(line string) string { return (&Labels{mask: true}).command(line) }

// command replaces the secrets in a command. One that has none stays as it was typed.
func (l *Labels) command(line string) string {
	given, err := redistext.Split(line)
	if err != nil {
		return hidden
	}
	words := slices.Clone(given)
	firstName := 2 // CONFIG SET NAME VALUE
	if len(words) > 0 && strings.EqualFold(words[0], "sentinel") {
		firstName++
	}
	sets := slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, "set") })
	for i := 1; i < len(words); i++ {
		switch {
		case strings.EqualFold(given[0], "auth") || sets && i > firstName && isPassword(given[i-1]):
			words[i] = l.Password(given[i])
		case strings.EqualFold(given[0], "acl"):
			words[i] = l.rule(given[i])
		case sets && i > firstName+1 && canonicalName(given[i-2]) == "rename-command":
			words[i] = l.NewName(given[i-1], given[i])
		}
	}
	if slices.Equal(words, given) {
		return line
	}
	return redistext.Join(words...)
}
