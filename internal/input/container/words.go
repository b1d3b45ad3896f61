package container

import (
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

func textVariable(text string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.String, Str: text}
}

func listVariable(list []string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.Indexed, List: list}
}

// Get gives a variable or a parameter.
func (s *shell) Get(name string) (v expand.Variable) {
	switch n, err := strconv.Atoi(name); {
	case name == "@" || name == "*":
		v = listVariable(s.params)
	case name == "#":
		v = textVariable(strconv.Itoa(len(s.params)))
	case name == "?":
		v = textVariable([]string{"0", "1", Unknown, Unknown}[s.status])
	case name == "$" || name == "!" || name == "RANDOM" || strings.HasPrefix(name, "HOME "): // else the library asks this machine
		v = textVariable(Unknown)
	case err == nil && n > 0 && n <= len(s.params):
		v = textVariable(s.params[n-1])
	default:
		v = s.variables[name]
	}
	if !s.spend(len(v.Str)) || !s.spend(len(strings.Join(v.List, " "))) {
		return expand.Variable{}
	} else if strings.Contains(v.Str+strings.Join(v.List, ""), Unknown) {
		s.unknowns++
	}
	return v
}

// Each lists no variables, which only a rare expansion asks for.
func (s *shell) Each(func(string, expand.Variable) bool) {}

// Set changes a variable.
func (s *shell) Set(name string, v expand.Variable) error {
	s.variables[name] = v
	return nil
}

func (s *shell) setText(name, text string) { s.variables[name] = textVariable(text) }

func (s *shell) config() *expand.Config {
	return &expand.Config{Env: s, CmdSubst: func(w io.Writer, c *syntax.CmdSubst) error {
		doubts := s.doubts
		printed := s.capture(func() { s.apart(func() status { return s.list(c.Stmts) }) })
		if s.doubts > doubts {
			printed, s.doubts = Unknown, doubts
		}
		if strings.Contains(printed, Unknown) {
			s.unknowns++
		}
		_, err := io.WriteString(w, printed)
		return err
	}, ProcSubst: func(*syntax.ProcSubst) (string, error) { return "/dev/" + Unknown, nil }}
}

var manyBraces = regexp.MustCompile(`(?s)\{.*(\{|\d{3}.*\.\.|\.\..*\d{3})`)

// multiplies reports whether a word's braces could make more than a few hundred words of it.
func multiplies(word *syntax.Word) bool {
	var bare strings.Builder
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			bare.WriteString(lit.Value)
		}
	}
	_, braces, _ := strings.Cut(bare.String(), "{")
	return strings.Count(braces, ",") > maxTurns || manyBraces.MatchString("{"+braces)
}

// explodes reports whether a word's replacements could make it grow past every limit in a single expansion.
func (s *shell) explodes(word *syntax.Word) (explodes bool) {
	replacements := 0
	syntax.Walk(word, func(node syntax.Node) bool {
		if p, ok := node.(*syntax.ParamExp); ok && p.Repl != nil && p.Repl.With != nil && len(p.Repl.With.Lit()) != 1 {
			replacements++
			explodes = explodes || replacements > 2 || len(s.Get(p.Param.Value).String()) > 256
		}
		return true
	})
	return explodes
}

func (s *shell) arithmetic(x syntax.ArithmExpr) (n int, known bool) {
	unknowns := s.unknowns
	n, err := expand.Arithm(s.config(), x)
	return n, err == nil && s.unknowns == unknowns
}

// workOut replaces the parts of a word in which the library would make a known value of an unknown one.
func (s *shell) workOut(parts []syntax.WordPart) []syntax.WordPart {
	parts = slices.Clone(parts)
	for i, part := range parts {
		switch part := part.(type) {
		case *syntax.DblQuoted:
			parts[i] = &syntax.DblQuoted{Dollar: part.Dollar, Parts: s.workOut(part.Parts)}
		case *syntax.ArithmExp:
			parts[i] = &syntax.Lit{Value: Unknown}
			if n, known := s.arithmetic(part.X); known {
				parts[i] = &syntax.Lit{Value: strconv.Itoa(n)}
			}
		case *syntax.ParamExp:
			hides := part.Length || part.Slice != nil || part.Exp != nil && (part.Exp.Op == syntax.AlternateUnset || part.Exp.Op == syntax.AlternateUnsetOrNull)
			if hides && part.Param != nil && strings.Contains(s.Get(part.Param.Value).String(), Unknown) {
				parts[i] = &syntax.Lit{Value: Unknown}
			}
		}
	}
	return parts
}

func (s *shell) expanded(word *syntax.Word, how func(*expand.Config, *syntax.Word) (string, error)) string {
	if word == nil {
		return ""
	} else if s.explodes(word) {
		return Unknown
	}
	text, err := how(s.config(), &syntax.Word{Parts: s.workOut(word.Parts)})
	if err != nil || !s.spend(len(text)) {
		return Unknown
	}
	return text
}

func (s *shell) literal(word *syntax.Word) string { return s.expanded(word, expand.Literal) }

func (s *shell) fields(words ...*syntax.Word) (all []string) {
	for _, word := range words {
		fields := []string{Unknown}
		if s.err == nil && !s.explodes(word) && !multiplies(word) {
			if known, err := expand.Fields(s.config(), &syntax.Word{Parts: s.workOut(word.Parts)}); err == nil && s.spend(len(strings.Join(known, " "))) {
				fields = known
			}
		}
		all = append(all, fields...)
	}
	return all
}

var leadingTabs = regexp.MustCompile(`(?m)^\t+`)

func (s *shell) document(r *syntax.Redirect) string {
	text := ""
	if end := r.Word.Lit(); end != "" && !strings.Contains(end, `\`) {
		text = s.expanded(r.Hdoc, expand.Document)
	} else if r.Hdoc != nil {
		text = r.Hdoc.Lit()
	}
	if r.Op == syntax.DashHdoc {
		return leadingTabs.ReplaceAllString(text, "")
	}
	return text
}

func (s *shell) assign(a *syntax.Assign) {
	name := a.Name.Value
	switch old := s.Get(name); {
	case a.Array != nil:
		var list []string
		if a.Append {
			list = slices.Clone(old.List)
		}
		for _, element := range a.Array.Elems {
			if element.Value != nil {
				list = append(list, s.fields(element.Value)...)
			}
		}
		if slices.Equal(list, []string{Unknown}) { // of any length
			list = append(list, Unknown)
		}
		s.variables[name] = listVariable(list)
	case a.Index != nil:
		if i, known := s.arithmetic(a.Index); known && i >= 0 && i < maxTurns {
			list := append(slices.Clone(old.List), make([]string, max(0, i+1-len(old.List)))...)
			list[i] = s.literal(a.Value)
			s.variables[name] = listVariable(list)
		}
	case a.Append:
		s.setText(name, old.String()+s.literal(a.Value))
	case !a.Naked:
		s.setText(name, s.literal(a.Value))
	}
}

func (s *shell) declare(c *syntax.DeclClause) {
	for _, a := range c.Args {
		if a.Name == nil {
			continue
		}
		if _, hidden := s.locals[a.Name.Value]; c.Variant.Value == "local" && s.locals != nil && !hidden {
			s.locals[a.Name.Value] = s.variables[a.Name.Value]
		}
		s.assign(a)
	}
}

func (s *shell) call(c *syntax.CallExpr) status {
	args := s.fields(c.Args...)
	if len(args) == 0 && !slices.ContainsFunc(c.Assigns, func(a *syntax.Assign) bool { return a.Value != nil && a.Value.Lit() == "" }) {
		s.status = succeeds
	}
	for _, a := range c.Assigns {
		if len(args) > 0 { // it holds for this command alone
			defer func(name string, old expand.Variable) { s.variables[name] = old }(a.Name.Value, s.variables[a.Name.Value])
		}
		s.assign(a)
	}
	if len(args) == 0 {
		return s.status
	}
	return s.run(args)
}

func (s *shell) matches(text string, word *syntax.Word) bool {
	expression, err := pattern.Regexp(s.expanded(word, expand.Pattern), pattern.EntireString)
	matched, _ := regexp.MatchString(expression, text)
	return err == nil && matched
}

// testClause decides a condition in double brackets.
func (s *shell) testClause(x syntax.TestExpr) status {
	operand := func(x syntax.TestExpr) string {
		word, _ := x.(*syntax.Word)
		return s.literal(word)
	}
	switch x := x.(type) {
	case *syntax.ParenTest:
		return s.testClause(x.X)
	case *syntax.UnaryTest:
		if x.Op == syntax.TsNot {
			return s.testClause(x.X).not()
		}
		return s.test([]string{x.Op.String(), operand(x.X)})
	case *syntax.BinaryTest:
		if x.Op == syntax.AndTest || x.Op == syntax.OrTest {
			return both(s.testClause(x.X), s.testClause(x.Y), x.Op == syntax.AndTest)
		}
		left, op := operand(x.X), x.Op.String()
		result := s.test([]string{left, op, operand(x.Y)})
		if word, ok := x.Y.(*syntax.Word); ok && result != open && (op == "==" || op == "=" || op == "!=") {
			return statusOf(s.matches(left, word) == (op != "!="))
		}
		return result
	}
	return s.test([]string{operand(x)})
}

func both(a, b status, and bool) status {
	if decisive := statusOf(!and); a == decisive || b == decisive {
		return decisive
	}
	return max(a, b)
}

// test decides a condition of the test command.
func (s *shell) test(args []string) status {
	for _, op := range []string{"-o", "-a"} {
		if i := slices.Index(args, op); i > 0 {
			return both(s.test(args[:i]), s.test(args[i+1:]), op == "-a")
		}
	}
	switch {
	case len(args) > 1 && args[0] == "!":
		return s.test(args[1:]).not()
	case strings.Contains(strings.Join(args, ""), Unknown):
		return open
	case len(args) < 2:
		return statusOf(len(args) == 1 && args[0] != "")
	case len(args) == 3:
		return compare(args[0], args[1], args[2])
	case args[0] == "-z" || args[0] == "-n":
		return statusOf((args[1] == "") == (args[0] == "-z"))
	case slices.Contains([]string{"-f", "-e", "-s", "-r", "-w"}, args[0]):
		file, found := s.Open(args[1])
		if s.tested = append(s.tested, s.Abs(args[1])); !file.mayLack {
			return statusOf(found)
		}
	}
	return open
}

func compare(left, op, right string) status {
	a, leftErr := strconv.Atoi(left)
	b, rightErr := strconv.Atoi(right)
	switch op {
	case "=", "==", "!=":
		return statusOf((left == right) == (op != "!="))
	case "-eq", "-ne", "-lt", "-le", "-gt", "-ge":
		return statusOf(leftErr == nil && rightErr == nil && map[string]bool{"-eq": a == b, "-ne": a != b, "-lt": a < b, "-le": a <= b, "-gt": a > b, "-ge": a >= b}[op])
	}
	return open
}
