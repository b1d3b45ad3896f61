package logs

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

var colours = regexp.MustCompile(`(\x1b|\\u001[bB]|#033)\[[0-9;]*[A-Za-z]`)

func hasColours(text string) bool {
	return strings.IndexByte(text, 0x1b) >= 0 || strings.Contains(text, `\u001`) || strings.Contains(text, "#033[")
}

func withoutColours(line string) string {
	if !hasColours(line) {
		return line
	}
	var plain strings.Builder // the pattern alone would take most of the time
	for {
		before, code, found := strings.Cut(line, "\x1b[")
		if plain.WriteString(before); !found {
			break
		}
		code = strings.TrimLeft(code, "0123456789;")
		line = code[min(1, len(code)):]
	}
	if line = plain.String(); strings.Contains(line, `\u001`) || strings.Contains(line, "#033[") {
		return colours.ReplaceAllString(line, "")
	}
	return line
}

// cutWrapper ends a server's message where its wrapper goes on: at a quote, a tab, a frame or the end
// of the line. No message of interest holds one of those.
func cutWrapper(rest string) (said, after string) {
	end, escaped := 0, false
	for ; end < len(rest); end++ {
		if c := rest[end]; c-'#' < '\\'-'#' || c-'a' < 26 || c == ' ' { // most bytes
			continue
		} else if c < ' ' || c == '"' || c == '|' || c == 0xe2 && strings.HasPrefix(rest[end:], "\xe2\x94") {
			break
		} else if c == '\\' {
			if !strings.HasPrefix(rest[end:], `\u`) {
				break
			}
			escaped = true
		}
	}
	said, after = strings.TrimRight(rest[:end], " "), rest[end:]
	if escaped {
		if plain, err := strconv.Unquote(`"` + said + `"`); err == nil {
			said = plain
		}
	}
	return said, after
}

// appendLabel adds the words of a wrapper that may name a node. Of a wrapper with named fields those are
// the values of a few. Otherwise, in a prefix, they are all that is no time, level or part of a command.
func appendLabel(label []byte, wrapper string, isPrefix bool) []byte {
	key := ""
	for i := 0; i < len(wrapper); i++ {
		if !inWord[wrapper[i]] {
			continue
		}
		start := i
		for i < len(wrapper) && inWord[wrapper[i]] {
			i++
		}
		word, rest := wrapper[start:i], wrapper[i:]
		switch {
		case strings.HasPrefix(rest, "=") || strings.HasPrefix(rest, `":`) || strings.HasPrefix(rest, `\":`):
			key = word
			continue
		case word[0] == '-' && len(word) > 1 && !isTime(word) || strings.HasPrefix(rest, "://") || strings.EqualFold(word, "auth"):
			isPrefix = false // a password may follow
		case key != "" && namesNode(key), key == "" && isPrefix && !isTime(word) && !routineWords[word]:
			label = append(append(label, word...), ' ')
		}
		isPrefix = isPrefix && key == "" // the further words of a value are no prefix
		key = ""
	}
	return label
}

var inWord = func() (in [256]bool) {
	for _, c := range []byte("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-") {
		in[c] = true
	}
	return in
}()

func namesNode(key string) bool {
	key = strings.ToLower(key)
	for _, part := range [...]string{"host", "pod", "container", "node", "instance", "service", "unit", "file"} {
		if strings.Contains(key, part) {
			return !strings.Contains(key, "pass")
		}
	}
	return key == "name" || key == "source" || key == "tag"
}

// isTime reports whether a word is a number or a piece of a time, which an IP address is not.
func isTime(word string) bool {
	for i := range len(word) {
		if c := word[i]; c > '9' && (i == 0 || c != 'T' && c != 'Z') {
			return false
		}
	}
	return strings.Count(word, ".") != 3
}

var routineWords = func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(`Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec Mon Tue Wed Thu Fri Sat Sun am pm UTC GMT CET CEST
		stdout stderr F P out err debug info notice warn warning error pmessage message`) {
		words[word], words[strings.ToUpper(word)], words[strings.ToUpper(word[:1])+word[1:]] = true, true, true
	}
	return words
}()

var rotation = regexp.MustCompile(`(?i)([-._](\d{4}-?\d\d-?\d\d[-_T\d]*|previous|prev|old))|\.\d+\b|\.gz$|^\d+`)

// family is what the name of a file has in common with those that it was rotated from and to.
func family(path string) string {
	return filepath.Join(filepath.Dir(path), rotation.ReplaceAllString(filepath.Base(path), ""))
}
