package redistext

// Match reports whether a text matches one of Redis's glob patterns, with *, ?, [a-z], [^a] and \.
func Match(pattern, text string) bool {
	// Only the last star ever needs to take more, which keeps the time quadratic at worst.
	starPattern, starText, afterStar := "", "", false
	for pattern != "" || text != "" {
		if pattern != "" && pattern[0] == '*' {
			pattern = pattern[1:]
			starPattern, starText, afterStar = pattern, text, true
			continue
		}
		if pattern != "" && text != "" {
			if rest, ok := matchByte(pattern, text[0]); ok {
				pattern, text = rest, text[1:]
				continue
			}
		}
		if !afterStar || starText == "" {
			return false
		}
		starText = starText[1:]
		pattern, text = starPattern, starText
	}
	return true
}

// matchByte holds a byte against the first item of a pattern.
func matchByte(pattern string, c byte) (rest string, ok bool) {
	switch {
	case pattern[0] == '?':
		return pattern[1:], true
	case pattern[0] == '\\' && len(pattern) > 1:
		return pattern[2:], pattern[1] == c
	case pattern[0] != '[':
		return pattern[1:], pattern[0] == c
	}
	set := pattern[1:]
	negated := set != "" && set[0] == '^'
	if negated {
		set = set[1:]
	}
	for set != "" && set[0] != ']' {
		low, high, width := set[0], set[0], 1
		if set[0] == '\\' && len(set) > 1 {
			low, high, width = set[1], set[1], 2
		} else if len(set) > 2 && set[1] == '-' {
			low, high, width = min(set[0], set[2]), max(set[0], set[2]), 3
		}
		ok, set = ok || low <= c && c <= high, set[width:]
	}
	return set[min(1, len(set)):], ok != negated
}
