package container

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// In a basic regular expression these have their meaning only after a backslash.
var basicToExtended = strings.NewReplacer(`\\`, `\\`, `\(`, "(", `\)`, ")", `\{`, "{", `\}`, "}", `\+`, "+", `\?`, "?", `\|`, "|",
	"(", `\(`, ")", `\)`, "{", `\{`, "}", `\}`, "+", `\+`, "?", `\?`, "|", `\|`)

var innerDollar = regexp.MustCompile(`(^|[^\\])\$([^)|])`)

func compile(expression string, extended bool) (*regexp.Regexp, error) {
	if !extended {
		expression = innerDollar.ReplaceAllString(basicToExtended.Replace(expression), `$1\$$$2`)
	}
	return regexp.Compile(expression)
}

func (s *shell) grep(options, expression, text string) (result status, known bool) {
	if strings.Contains(options, "i") {
		expression, text = strings.ToLower(expression), strings.ToLower(text)
	}
	re, err := compile(expression, strings.Contains(options, "E"))
	if err != nil || strings.Contains(text+expression, Unknown) || strings.Trim(options, "- qivE") != "" {
		return open, false
	}
	result = fails
	for line := range strings.Lines(text) {
		if re.MatchString(strings.TrimSuffix(line, "\n")) != strings.Contains(options, "v") {
			if result = succeeds; !strings.Contains(options, "q") {
				s.print(line)
			}
		}
	}
	return result, true
}

// sed knows the commands s and d. After any other, the file has a line that is not known.
func (s *shell) sed(args []string) (result status, known bool) {
	options, words := split(args)
	var scripts, files []string
	for i, arg := range args {
		if !slices.Contains(words, arg) {
			continue
		} else if i > 0 && args[i-1] == "-e" || len(scripts) == 0 {
			scripts = append(scripts, arg)
		} else {
			files = append(files, arg)
		}
	}
	edit := func(text string) string {
		for rest := strings.Join(scripts, "\n"); strings.Trim(rest, "; \t\n") != "" && s.spend(len(text)); {
			text, rest = s.sedCommand(strings.TrimLeft(rest, "; \t\n"), text, strings.ContainsAny(options, "Er"))
		}
		return text
	}
	if strings.Contains(options, "-n") {
		return open, false
	} else if !strings.Contains(options, "i") {
		s.print(edit(s.inputOf(files)))
		return succeeds, true
	}
	for _, name := range files {
		if file, found := s.Open(name); found {
			lines := strings.Count(file.Text, "\n")
			file.Text = edit(file.Text)
			file.edited = file.edited || lines != strings.Count(file.Text, "\n")
			s.save(name, &file)
		}
	}
	return succeeds, true
}

var (
	sedStart       = regexp.MustCompile(`^(?:(\d+)|/((?:[^/\\]|\\.)*)/)?\s*(?:d|s([[:punct:]]))`)
	sedReplacement = regexp.MustCompile(`(?s)\\.|[&$]`)
)

// cutAt cuts a text at the first delimiter with no backslash before it.
func cutAt(text, delimiter string) (before, after string) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case delimiter[0]:
			return text[:i], text[i+1:]
		}
	}
	return text, ""
}

// sedCommand applies the first command of a script, and gives the rest of the script.
func (s *shell) sedCommand(script, text string, extended bool) (edited, rest string) {
	start := sedStart.FindStringSubmatch(script)
	if start == nil {
		return text + "\n" + Unknown + "\n", ""
	}
	var expression, replacement, flags string
	if rest = script[len(start[0]):]; start[3] != "" {
		expression, rest = cutAt(rest, start[3])
		replacement, rest = cutAt(rest, start[3])
		flags = rest[:len(rest)-len(strings.TrimLeft(rest, "gI"))]
	}
	chosen, badAddress := compile(start[2], extended)
	re, badExpression := compile(expression, extended)
	if badAddress != nil || badExpression != nil {
		return text + "\n" + Unknown + "\n", ""
	}
	template := sedReplacement.ReplaceAllStringFunc(replacement, sedEscape)
	var out strings.Builder
	for i, line := range strings.Split(text, "\n") {
		if start[1] != "" && start[1] != strconv.Itoa(i+1) || !chosen.MatchString(line) {
			out.WriteString(line + "\n")
		} else if start[3] != "" {
			out.WriteString(s.replace(re, line, template, strings.Contains(flags, "g")) + "\n")
		}
	}
	return strings.TrimSuffix(out.String(), "\n"), rest[len(flags):]
}

// sedEscape writes a special part of a replacement as Go does.
func sedEscape(part string) string {
	switch last := part[len(part)-1:]; {
	case part == "&":
		return "${0}"
	case last == "$":
		return "$$"
	case last == "n":
		return "\n"
	case last >= "0" && last <= "9":
		return "${" + last + "}"
	}
	return part[1:]
}

func (s *shell) replace(re *regexp.Regexp, line, template string, all bool) string {
	var out []byte
	end := 0
	for _, match := range re.FindAllStringSubmatchIndex(line, -1) {
		if !s.spend(len(template) + strings.Count(template, "$")*(match[1]-match[0])) {
			return ""
		}
		if out, end = re.ExpandString(append(out, line[end:match[0]]...), template, line, match), match[1]; !all {
			break
		}
	}
	return string(out) + line[end:]
}
