package scenarios

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/sentsim/sentsim/redistext"
)

// Shareable gives the text that s was read from, if that cannot hold a password. Otherwise it gives what
// Marshal writes: the same run, with labels for the secrets and without the comments.
func (s *Scenario) Shareable(text []byte) []byte {
	var w writer
	if tree := scenarioForm.write(&w, s); len(w.labels.passwords)+len(w.labels.names) == 0 && sameTree(tree, s.tree()) && !hintsAtSecret(string(text)) {
		return text
	}
	shared := s.Clone()
	shared.Description = w.labels.inProse(shared.Description)
	for i := range shared.Expect.Replies {
		shared.Expect.Replies[i].Contains = w.labels.inProse(shared.Expect.Replies[i].Contains)
	}
	return shared.Marshal(nil)
}

// hintsAtSecret finds what the reader passes over, such as a line that is commented out.
func hintsAtSecret(text string) bool {
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if strings.HasSuffix(word, "pass") || strings.HasSuffix(word, "auth") || strings.Contains(word, "passw") || slices.Contains(secretWords, word) {
			return true
		}
	}
	return strings.Contains(text, "@") && addressWithLogin.MatchString(text)
}

var (
	secretWords      = []string{"user", "setuser", "rename", "secret", "pw"}
	addressWithLogin = regexp.MustCompile(`://\S*@`)
	proseWord        = regexp.MustCompile(`\S+`)
)

// inProse replaces the words that are known passwords.
func (l *Labels) inProse(text string) string {
	return proseWord.ReplaceAllStringFunc(text, func(word string) string {
		for _, secret := range []string{word, strings.Trim(word, `.,;:()"'`)} {
			if slices.Contains(l.passwords, redistext.HashPassword(secret)) {
				return strings.Replace(word, secret, l.Password(secret), 1)
			}
		}
		return word
	})
}
