package conf

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
)

// placeholderForms are the ways in which shells and template engines mark a value. Each captures its name.
var placeholderForms = regexp.MustCompile(strings.Join([]string{
	`\$\{\{?\s*([\w.]+)[^}]*\}\}?`, // ${NAME}, ${NAME:-2}
	`\$\((\w+)[^)]*\)`,
	`\$([A-Za-z_]\w*)`,
	`\{\{[-\s]*([^\s|}]+).*?\}\}`,
	`<%=\s*(\S+?)\s*-?%>`,
	`<([A-Za-z][\w .-]*)>`,
	`\b__([A-Z]\w*?)__\b`,
	`%([A-Z]\w+)%`,
	`@([A-Z]\w+)@`,
}, "|"))

// templateLine is a line that steers a template, and gives no value.
var templateLine = regexp.MustCompile(`^(\{%|\{#|<%[^=]|%\{|\{\{[-\s]*(if|else|end|range|with|define|include|template|/\*|\$\w+ *:?=)\b)`)

// bareName is a placeholder with no marks, of the kind that sed replaces.
var bareName = regexp.MustCompile(`^[A-Z][A-Z0-9_]+$`)

// placeholder is a value that is still to be given.
type placeholder struct{ text, name string }

// plainName is a variable's name, and no expression, which could hold a password.
var plainName = regexp.MustCompile(`^[\w.@$ -]+(\[[^\]]*\][\w.]*)*$`)

// shown names the placeholder for output. It leaves out a default value, which may be a password.
func (p placeholder) shown() string {
	if !plainName.MatchString(p.name) {
		return "placeholder with an expression"
	}
	if _, rest, _ := strings.Cut(p.text, p.name); strings.Trim(rest, " })>%@_-") != "" {
		return p.name
	}
	return p.text
}

// fix says how to give the value.
func (p placeholder) fix() string {
	if !plainName.MatchString(p.name) {
		return "render the template first"
	}
	return "give it with --var " + p.name + "=VALUE"
}

// A placeholder that is not given becomes its index between two NULs, which no file holds. Unlike
// its text, that has no spaces or quotes, so the line still splits into the right words.
var hole = regexp.MustCompile("\x00([0-9]+)\x00")

// words cuts a line into words. It fills in the placeholders that are given, and makes holes of the rest.
func (r *reader) words(text string) ([]string, error) {
	var used []string
	words, err := redistext.Split(r.expand(text, &used))
	for i, word := range words {
		if value, given := r.Variables[word]; given && bareName.MatchString(word) {
			words[i], used = value, append(used, word)
		}
	}
	secret := err != nil || slices.ContainsFunc(words[:min(2, len(words))], func(word string) bool {
		return scenarios.IsSecret(word) || slices.Contains([]string{"user", "rename-command", "loadmodule"}, strings.ToLower(word))
	})
	for _, name := range used {
		public, seen := r.public[name]
		r.public[name] = !secret && (public || !seen)
	}
	return words, err
}

func (r *reader) expand(text string, used *[]string) string {
	if !strings.ContainsAny(text, "${<_%@") {
		return text
	}
	return placeholderForms.ReplaceAllStringFunc(text, func(match string) string {
		groups := placeholderForms.FindStringSubmatch(match)
		if groups == nil { // it matched only within its line
			return match
		}
		name := cmp.Or(groups[1:]...)
		if value, given := r.Variables[name]; given {
			*used = append(*used, name)
			return value
		}
		r.placeholders = append(r.placeholders, placeholder{match, name})
		return "\x00" + strconv.Itoa(len(r.placeholders)-1) + "\x00"
	})
}

func (r *reader) placeholderAt(match string) placeholder {
	if i, err := strconv.Atoi(strings.Trim(match, "\x00")); err == nil && i < len(r.placeholders) {
		return r.placeholders[i]
	}
	return placeholder{} // the file wrote the NULs as escapes
}

// literal puts back what a word was before expand.
func (r *reader) literal(word string) string {
	return hole.ReplaceAllStringFunc(word, func(match string) string { return r.placeholderAt(match).text })
}

// filled reports whether the words have no holes, and names those that they have.
func (r *reader) filled(at position, words ...string) bool {
	holes := hole.FindAllString(strings.Join(words, " "), -1)
	for _, match := range holes {
		r.missing(at, r.placeholderAt(match))
	}
	return len(holes) == 0
}

// missing asks for a variable, once.
func (r *reader) missing(at position, p placeholder) {
	r.unfilled[at.file] = true
	if r.once("--var " + p.name) {
		r.fail(at, "%s is not filled in; %s", p.shown(), p.fix())
	}
}

// isOnlyPlaceholder tells a variable from a password that has a $ or the like in it.
func (r *reader) isOnlyPlaceholder(word string) bool {
	if hole.FindString(word) != word || word == "" {
		return false
	}
	p := r.placeholderAt(word)
	return p.text != "$"+p.name || bareName.MatchString(p.name)
}
