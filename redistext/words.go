// Package redistext reads and writes values as Redis's config files and inline commands write them.
// Its errors never repeat the text that they are about, which may be a password.
package redistext

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

const blanks = " \t\r\n\v\f"

// The letters that may follow a backslash in double quotes, and the bytes that they stand for.
const escapeLetters, escapedBytes = "nrtba", "\n\r\t\b\a"

// Split cuts a line into words. Double quotes take backslash escapes, \xHH among them; single quotes
// take only \'. A quote may open in the middle of a word, but must close at its end. # is not special.
func Split(line string) ([]string, error) {
	var words []string
	for {
		line = strings.TrimLeft(line, blanks)
		if line == "" {
			return words, nil
		}
		end := strings.IndexAny(line, " \t\r\n\"'")
		if end < 0 {
			return append(words, line), nil
		}
		word := line[:end]
		line = line[end:]
		if line[0] == '"' || line[0] == '\'' {
			quoted, rest, err := unquote(line)
			if err != nil {
				return nil, err
			}
			word, line = word+quoted, rest
		}
		words = append(words, word)
	}
}

// unquote reads the quoted text at the start of line.
func unquote(line string) (text, rest string, err error) {
	quote := line[0]
	var out []byte
	for rest = line[1:]; rest != ""; {
		c, width := rest[0], 1
		switch {
		case c == quote:
			if rest = rest[1:]; rest != "" && strings.IndexByte(blanks, rest[0]) < 0 {
				return "", "", errors.New("a closing quote must be followed by a space")
			}
			return string(out), rest, nil
		case quote == '"' && c == '\\' && len(rest) > 1:
			c, width = unescape(rest)
		case quote == '\'' && strings.HasPrefix(rest, `\'`):
			c, width = '\'', 2
		}
		out, rest = append(out, c), rest[width:]
	}
	return "", "", errors.New("a quote is never closed")
}

func unescape(text string) (c byte, width int) {
	if text[1] == 'x' && len(text) >= 4 {
		if n, err := strconv.ParseUint(text[2:4], 16, 8); err == nil {
			return byte(n), 4
		}
	}
	if i := strings.IndexByte(escapeLetters, text[1]); i >= 0 {
		return escapedBytes[i], 2
	}
	return text[1], 2
}

// Quote writes a word so that Split reads it back. It adds quotes only where they are needed.
func Quote(word string) string {
	needsQuotes := func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\'' }
	if word != "" && !strings.ContainsFunc(word, needsQuotes) {
		return word
	}
	out := []byte{'"'}
	for _, c := range []byte(word) {
		switch {
		case c == '"' || c == '\\':
			out = append(out, '\\', c)
		case c < ' ' || c > '~':
			out = fmt.Appendf(out, `\x%02x`, c)
		default:
			out = append(out, c)
		}
	}
	return string(append(out, '"'))
}

// Join is the inverse of Split.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}
