package container

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

// wrappers run another command, after so many words of their own that are no options.
var wrappers = map[string]int{"exec": 0, "command": 0, "nohup": 0, "env": 0, "tini": 0, "dumb-init": 0, "gosu": 1, "su-exec": 1, "timeout": 1}

// questions are programs that are run to see whether they succeed.
var questions = strings.Fields("redis-cli valkey-cli grep nc ping getent nslookup dig host")

var shells = []string{"sh", "bash", "ash", "dash"}

// split parts the options from the other words.
func split(args []string) (options string, words []string) {
	for _, arg := range args {
		if len(arg) > 1 && arg[0] == '-' {
			options += arg + " "
		} else {
			words = append(words, arg)
		}
	}
	return options, words
}

// run works out what a command would do to the variables and files.
func (s *shell) run(command []string) status {
	if len(command) == 0 {
		return succeeds
	}
	name, args := path.Base(command[0]), command[1:]
	if body := s.functions[command[0]]; body != nil {
		return s.callFunction(body, args)
	}
	if own, wraps := wrappers[name]; wraps {
		for len(args) > 0 && (strings.HasPrefix(args[0], "-") || strings.Contains(args[0], "=")) {
			if variable, value, found := strings.Cut(args[0], "="); found {
				s.setText(variable, value)
			}
			args = args[1:]
		}
		return s.run(args[min(own, len(args)):])
	}
	if result, known := s.builtin(name, args); known {
		return result
	} else if result, known := s.fileCommand(name, args); known {
		return result
	} else if result, known := s.textCommand(name, args); known {
		return result
	}
	return s.program(command[0], args)
}

// program follows a server, a shell or a script. Of any other program, nothing is known.
func (s *shell) program(command string, args []string) status {
	name := path.Base(command)
	file, found := s.findScript(command)
	switch {
	case serverName.FindString(name) == name:
		s.start(name, args)
	case slices.Contains(shells, name):
		return s.child(args)
	case found:
		return s.apart(func() status {
			s.params = args
			return s.script(file.Text)
		})
	case name == "docker-entrypoint.sh":
		return s.run(officialEntrypoint(args))
	case s.isBitnami() && name == "entrypoint.sh":
		return s.run(args)
	case s.isBitnami() && name == "run.sh":
		s.startBitnami(command, args)
	default:
		if strings.HasSuffix(name, ".sh") {
			s.lacks = shownPath(command)
		}
		if s.print(Unknown + "\n"); slices.Contains(questions, name) {
			return open
		}
	}
	return likely
}

func (s *shell) findScript(command string) (File, bool) {
	for _, dir := range []string{"", "/usr/local/bin/", "/usr/bin/", "/bin/"} {
		if file, found := s.Open(dir + command); found {
			return file, !strings.Contains(file.Text, "\x00") // a compiled program is no script
		}
	}
	return File{}, false
}

// child follows a shell with a script after -c, in a file, or on its input.
func (s *shell) child(args []string) status {
	var options string
	for len(args) > 0 && (strings.HasPrefix(args[0], "-") || strings.HasSuffix(options, "o")) {
		options, args = options+strings.TrimPrefix(args[0], "--"), args[1:]
	}
	text := s.input
	if len(args) > 0 && !strings.Contains(options, "c") {
		return s.program(args[0], args[1:])
	}
	return s.apart(func() status {
		if s.params = nil; len(args) > 0 {
			text, s.params = args[0], args[min(2, len(args)):]
		}
		return s.script(text)
	})
}

func (s *shell) builtin(name string, args []string) (result status, known bool) {
	first := strings.Join(args[:min(1, len(args))], "")
	switch name {
	case ":", "true", "sleep", "mkdir", "chmod", "chown", "trap", "wait", "umask":
	case "false":
		return fails, true
	case "[":
		return s.test(args[:max(0, len(args)-1)]), true
	case "test":
		return s.test(args), true
	case "is_boolean_yes": // of the library in Bitnami's images
		return statusOf(isYes(first)), true
	case "exit", "return", "break", "continue":
		s.flow = map[string]flow{"exit": exited, "return": returned, "break": broken, "continue": continued}[name]
		if first == "" || strings.Contains(first, Unknown) {
			return s.status, true
		}
		return statusOf(first == "0"), true
	case "eval":
		return s.script(strings.Join(args, " ")), true
	case ".", "source":
		if file, found := s.Open(first); found {
			return s.script(file.Text), true
		}
	case "cd":
		s.WorkDir = s.Abs(first)
	case "set":
		if first == "--" {
			s.params = args[1:]
		}
	case "shift":
		n, _ := strconv.Atoi(cmp.Or(first, "1"))
		s.params = s.params[min(max(n, 0), len(s.params)):]
	case "unset":
		for _, name := range args {
			delete(s.variables, name)
		}
	case "read":
		return s.readLine(args), true
	default:
		return open, false
	}
	return succeeds, true
}

func (s *shell) readLine(args []string) status {
	line, rest, found := strings.Cut(s.input, "\n")
	options, names := split(args)
	if s.input = rest; strings.Contains(options, "a") && len(names) > 0 {
		s.variables[names[0]] = listVariable(expand.ReadFields(s.config(), line, -1, true))
	} else if len(names) > 0 {
		fields := append(expand.ReadFields(s.config(), line, len(names), true), make([]string, len(names))...)
		for i, name := range names {
			s.setText(name, fields[i])
		}
	}
	return statusOf(found)
}

func (s *shell) fileCommand(name string, args []string) (result status, known bool) {
	options, words := split(args)
	switch {
	case name == "cat":
		s.print(s.inputOf(words))
	case name == "tee" && len(words) > 0:
		s.write(words[0], s.input, strings.Contains(options, "a"))
		s.print(s.input)
	case name == "touch" && len(words) > 0:
		s.write(words[0], "", true)
	case name == "rm":
		for _, word := range words {
			s.save(word, nil)
		}
	case (name == "cp" || name == "mv" || name == "ln" || name == "install") && len(words) > 1:
		return s.copy(words[len(words)-2], words[len(words)-1], strings.Contains(options, "-n ")), true
	default:
		return open, false
	}
	return succeeds, true
}

func (s *shell) copy(from, to string, keep bool) status {
	if strings.HasSuffix(to, "/") || path.Ext(from) == ".conf" && path.Ext(strings.TrimSuffix(to, ".")) == "" {
		to = path.Join(to, path.Base(from))
	}
	file, found := s.Open(from)
	if !found {
		return likely
	}
	if keep {
		s.tested = append(s.tested, s.Abs(to))
		if _, there := s.Open(to); there {
			return succeeds
		}
	}
	file.written = true
	s.save(to, &file)
	return succeeds
}

func (s *shell) inputOf(files []string) (text string) {
	if len(files) == 0 {
		return s.input
	}
	for _, name := range files {
		if text += s.read(name); !s.spend(len(text)) {
			return ""
		}
	}
	return text
}

var (
	variableUse = regexp.MustCompile(`\$(\w+)|\$\{(\w+)\}`)
	awkPrint    = regexp.MustCompile(`^\{\s*print\s+\$([1-9])\s*;?\s*(exit\s*;?\s*)?\}$`)
)

func (s *shell) textCommand(name string, args []string) (result status, known bool) {
	options, words := split(args)
	switch {
	case name == "echo":
		s.echo(args)
	case name == "printf" && len(args) > 0:
		s.printf(args[0], args[1:])
	case name == "sed":
		return s.sed(args)
	case name == "grep" && len(words) > 0:
		return s.grep(options, words[0], s.inputOf(words[1:]))
	case name == "envsubst":
		s.print(variableUse.ReplaceAllStringFunc(s.input, func(use string) string {
			if name := strings.Trim(use, "${}"); len(words) == 0 || strings.Contains(words[0], name) {
				return s.Get(name).String()
			}
			return use
		}))
	case name == "hostname":
		s.print(cmp.Or(map[string]string{"-i ": s.Address, "-I ": s.Address, "-f ": s.FullName, "--fqdn ": s.FullName}[options], s.Hostname) + "\n")
	case name == "getent" && len(words) == 2 && s.Resolve != nil && s.Resolve(words[1]) != "":
		s.print(s.Resolve(words[1]) + " " + words[1] + "\n")
	case name == "awk" && len(args) == 1 && awkPrint.MatchString(args[0]) && !strings.Contains(s.input, Unknown):
		n, _ := strconv.Atoi(awkPrint.FindStringSubmatch(args[0])[1])
		for line := range strings.Lines(s.input) {
			s.print(append(strings.Fields(line), make([]string, n)...)[n-1] + "\n")
		}
	case name == "head" && strings.NewReplacer("-", "", "n", "").Replace(strings.Join(args, "")) == "1":
		line, _, _ := strings.Cut(s.input, "\n")
		s.print(line + "\n")
	case name == "tr" && options == "-d " && len(words) == 1 && strings.Trim(words[0], "\\rn\r\n") == "":
		s.print(strings.NewReplacer("\r", "", "\n", "").Replace(s.input))
	default:
		return open, false
	}
	return succeeds, true
}

// echo takes \n for a line's end even without -e, as the sh of Debian's images does.
func (s *shell) echo(args []string) {
	end := "\n"
	for ; len(args) > 0 && slices.Contains([]string{"-e", "-n", "-ne", "-en"}, args[0]); args = args[1:] {
		if args[0] != "-e" {
			end = ""
		}
	}
	s.print(strings.ReplaceAll(strings.Join(args, " "), `\n`, "\n") + end)
}

var wideField = regexp.MustCompile(`%[-+ 0]*\d{4}`)

func (s *shell) printf(format string, args []string) {
	for s.err == nil {
		if wideField.MatchString(format) {
			format = Unknown
		}
		text, used, err := expand.Format(s.config(), strings.ReplaceAll(format, "%d", "%s"), append([]string{}, args...))
		if s.print(text); err != nil || used == 0 || used >= len(args) {
			return
		}
		args = args[used:]
	}
}
