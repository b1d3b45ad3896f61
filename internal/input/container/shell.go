package container

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// The limits of one container's scripts.
const (
	MaxSteps    = 20_000    // statements
	MaxText     = 256 << 10 // bytes of a script, a variable or a file that it writes
	maxDepth    = 100
	maxBrackets = 10_000   // in one script: the parser has no limit of its own on nesting
	maxTurns    = 64       // of one loop
	maxBytes    = 64 << 20 // handled in all
)

// status is how a command ends, as far as reading can tell.
type status uint8

const (
	succeeds status = iota
	fails
	likely // a program that is not known: a list with && goes on after it, but a condition is open
	open   // it depends on what is not known
)

func statusOf(holds bool) status {
	if holds {
		return succeeds
	}
	return fails
}

func (s status) not() status { return [...]status{fails, succeeds, open, open}[s] }

// flow is why statements are being skipped.
type flow uint8

const (
	running flow = iota
	continued
	broken
	returned
	exited
)

// shell follows a script's text. Where a condition is open, it follows every branch.
type shell struct {
	*Container
	way
	waiting   []way
	originals map[string]*File           // what was there before the script changed it, by key
	locals    map[string]expand.Variable // what the function at hand has hidden
	functions map[string]*syntax.Stmt
	input     string

	background          bool
	doubts, unknowns    int // open conditions and unknown values that it has met
	steps, depth, bytes int
	tested              []string // files whose existence a condition asked for
	lacks               string   // a script that is not there
	lastRead            string   // where the user finds the file that was read last
	started             []*Process
	err                 error
}

func (c *Container) follow(command []string) (s *shell, err error) {
	if c.Disk == nil {
		c.Disk = Disk{}
	}
	s = &shell{Container: c, functions: map[string]*syntax.Stmt{}, originals: map[string]*File{}}
	s.way = way{variables: map[string]expand.Variable{}, output: &strings.Builder{}, servers: map[bool]int{}}
	s.setText("HOSTNAME", c.Hostname)
	for name, value := range c.Env {
		s.setText(name, value)
	}
	defer func(dir string) {
		if c.WorkDir = dir; recover() != nil { // the library panics on some rare expansions
			err = errors.New("its start script uses shell syntax that cannot be read here")
		}
	}(c.WorkDir)
	s.status = s.run(command)
	s.meet(0, exited)
	return s, s.err
}

// spend counts text against the limits, and reports whether it is within them.
func (s *shell) spend(size int) bool {
	if s.bytes += size; size > MaxText || s.bytes > maxBytes {
		s.err = cmp.Or(s.err, fmt.Errorf("its start script makes a text of over %d KiB, or too many texts", MaxText>>10))
	}
	return s.err == nil
}

func (s *shell) script(text string) status {
	if !s.spend(len(text)) {
		return open
	}
	if len(s.Scripts) < MaxText {
		s.Scripts += text + "\n"
	}
	if strings.Count(text, "(")+strings.Count(text, "[") > maxBrackets {
		s.err = fmt.Errorf("its start script opens over %d brackets", maxBrackets)
		return open
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(strings.ReplaceAll(text, "\r\n", "\n")), "")
	if fault, ok := errors.AsType[syntax.ParseError](err); ok && strings.HasPrefix(fault.Text, "unclosed here-document") {
		// A shell takes the end of the text for the missing last line.
		file, err = syntax.NewParser().Parse(strings.NewReader(text+"\n"+strings.Trim(strings.TrimPrefix(fault.Text, "unclosed here-document"), " '\"`")+"\n"), "")
	}
	if err != nil {
		if strings.Contains(text, Unknown) || !s.IsServerImage() && !serverName.MatchString(text) {
			return open
		}
		line, _, _ := strings.Cut(err.Error(), ":") // the rest may quote a password
		s.err = cmp.Or(s.err, fmt.Errorf("line %s of its start script is not valid for a shell; check its quotes", line))
		return open
	}
	return s.list(file.Stmts)
}

func (s *shell) list(statements []*syntax.Stmt) (result status) {
	for _, statement := range statements {
		if s.flow == running {
			result = s.statement(statement)
		}
	}
	return result
}

func (s *shell) statement(st *syntax.Stmt) status {
	if s.depth > maxDepth {
		s.steps = MaxSteps
	}
	if s.steps++; s.steps > MaxSteps || s.err != nil {
		s.flow = exited
		return open
	}
	s.depth++
	background, restore := s.background, s.redirect(st)
	s.background = background || st.Background
	if s.status = s.command(st.Cmd); st.Negated {
		s.status = s.status.not()
	}
	restore()
	s.background = background
	s.depth--
	return s.status
}

func (s *shell) command(command syntax.Command) status {
	switch c := command.(type) {
	case *syntax.CallExpr:
		return s.call(c)
	case *syntax.DeclClause:
		s.declare(c)
	case *syntax.BinaryCmd:
		return s.binary(c)
	case *syntax.Block:
		return s.list(c.Stmts)
	case *syntax.Subshell:
		return s.apart(func() status { return s.list(c.Stmts) })
	case *syntax.IfClause:
		return s.ifClause(c)
	case *syntax.CaseClause:
		return s.caseClause(c)
	case *syntax.WhileClause:
		s.loop(func() { s.whileLoop(c) })
	case *syntax.ForClause:
		s.loop(func() { s.forLoop(c) })
	case *syntax.FuncDecl:
		s.functions[c.Name.Value] = c.Body
	case *syntax.TestClause:
		return s.testClause(c.X)
	case *syntax.ArithmCmd:
		if n, known := s.arithmetic(c.X); known {
			return statusOf(n != 0)
		}
		return open
	}
	return succeeds
}

// apart is for a child process, whose variables and exit are its own.
func (s *shell) apart(do func() status) status {
	variables, params, dir, started := maps.Clone(s.variables), s.params, s.WorkDir, maps.Clone(s.servers)
	s.spend(len(variables))
	mark := len(s.waiting)
	s.status = do()
	if s.meet(mark, exited); maps.Equal(s.servers, started) || s.background {
		s.flow, s.WorkDir = running, dir
	}
	s.variables, s.params = variables, params
	return s.status
}

// capture gives what some statements print.
func (s *shell) capture(do func()) string {
	outer := s.output
	s.output = &strings.Builder{}
	do()
	printed := s.output.String()
	s.output = outer
	return printed
}

func (s *shell) print(text string) {
	if s.maySkip() {
		text = joinText("", text)
	}
	if s.spend(len(text)) && s.output.Len() <= MaxText {
		s.output.WriteString(text)
	}
}

func (s *shell) binary(c *syntax.BinaryCmd) status {
	if c.Op == syntax.Pipe || c.Op == syntax.PipeAll {
		s.input = s.capture(func() { s.apart(func() status { return s.statement(c.X) }) })
		return s.list([]*syntax.Stmt{c.Y})
	}
	// As a && (b && c), since c runs only where b has.
	if x, ok := c.X.Cmd.(*syntax.BinaryCmd); ok && x.Op == c.Op && !c.X.Negated {
		return s.binary(&syntax.BinaryCmd{Op: c.Op, X: x.X, Y: &syntax.Stmt{Cmd: &syntax.BinaryCmd{Op: c.Op, X: x.Y, Y: c.Y}}})
	}
	second := func() status { return s.list([]*syntax.Stmt{c.Y}) }
	switch first, and := s.statement(c.X), c.Op == syntax.AndStmt; {
	case s.flow != running || first == statusOf(!and):
		return first
	case first == likely && and:
		return cmp.Or(second(), likely)
	case first == statusOf(and):
		return second()
	default:
		return s.branch(func() status { return statusOf(!and) }, second)
	}
}

func (s *shell) ifClause(c *syntax.IfClause) status {
	if c == nil {
		return succeeds
	}
	then, otherwise := func() status { return s.list(c.Then) }, func() status { return s.ifClause(c.Else) }
	switch condition := s.list(c.Cond); {
	case condition == succeeds || s.flow != running:
		return then()
	case condition == fails:
		return otherwise()
	case c.Else == nil:
		return s.branch(nothing, then)
	}
	return s.branch(then, otherwise)
}

func (s *shell) caseClause(c *syntax.CaseClause) status {
	word := s.literal(c.Word)
	var arms []func() status
	for _, item := range c.Items {
		arm, unknowns := func() status { return s.list(item.Stmts) }, s.unknowns
		matches := slices.ContainsFunc(item.Patterns, func(p *syntax.Word) bool { return s.matches(word, p) })
		isLast := slices.ContainsFunc(item.Patterns, func(p *syntax.Word) bool { return p.Lit() == "*" })
		switch {
		case !isLast && (strings.Contains(word, Unknown) || s.unknowns > unknowns):
			arms = append(arms, arm)
		case matches && arms == nil:
			return arm()
		case matches:
			return s.branch(append(arms, arm)...)
		}
	}
	if arms == nil {
		return succeeds
	}
	return s.branch(slices.Insert(arms, 0, nothing)...)
}

// loop is where break leads.
func (s *shell) loop(turns func()) {
	mark := len(s.waiting)
	turns()
	if s.meet(mark, broken); s.flow == broken {
		s.flow = running
	}
}

// turn follows a loop's body once. It succeeds if the loop goes on.
func (s *shell) turn(body []*syntax.Stmt) status {
	mark := len(s.waiting)
	s.list(body)
	if s.meet(mark, continued); s.flow == continued {
		s.flow = running
	}
	return statusOf(s.flow == running)
}

// whileLoop takes a loop that waits for something to have one turn at most.
func (s *shell) whileLoop(c *syntax.WhileClause) {
	mark := len(s.waiting)
	for range maxTurns {
		doubts, condition := s.doubts, s.list(c.Cond)
		if condition >= likely && s.flow == running {
			s.branch(nothing, func() status { return s.turn(c.Do) })
		}
		if condition != statusOf(!c.Until) || s.turn(c.Do) != succeeds {
			return
		} else if s.doubts == doubts {
			continue
		}
		if isEndless(c) && slices.ContainsFunc(s.waiting[mark:], func(w way) bool { return w.flow == broken }) {
			s.flow, s.status = exited, fails // only the ways with a break get past it
		}
		return
	}
}

func isEndless(c *syntax.WhileClause) bool {
	if len(c.Cond) != 1 {
		return false
	}
	call, ok := c.Cond[0].Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) == 1 && slices.Contains([]string{"true", ":"}, call.Args[0].Lit())
}

func (s *shell) forLoop(c *syntax.ForClause) {
	loop, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		s.branch(nothing, func() status { return s.turn(c.Do) })
		return
	}
	items := s.params
	if loop.InPos.IsValid() {
		items = s.fields(loop.Items...)
	}
	for _, item := range items[:min(len(items), maxTurns)] {
		if s.setText(loop.Name.Value, item); s.turn(c.Do) != succeeds {
			return
		}
	}
}

func (s *shell) callFunction(body *syntax.Stmt, args []string) status {
	params, locals, doubts := s.params, s.locals, s.doubts
	s.params, s.locals = args, map[string]expand.Variable{}
	mark := len(s.waiting)
	result := s.statement(body)
	s.meet(mark, returned)
	maps.Copy(s.variables, s.locals)
	if s.params, s.locals = params, locals; s.flow == returned {
		s.flow = running
	}
	if s.doubts > doubts {
		return open
	}
	return result
}

// redirect points a statement's input and output at files, until restore is called.
func (s *shell) redirect(st *syntax.Stmt) (restore func()) {
	outer, target, appends := s.output, "", false
	for _, r := range st.Redirs {
		switch {
		case r.N != nil && r.N.Value != "0" && r.N.Value != "1":
		case r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc:
			s.input = s.document(r)
		case r.Op == syntax.WordHdoc:
			s.input = s.literal(r.Word) + "\n"
		case r.Op == syntax.RdrIn:
			if s.input = s.read(s.literal(r.Word)); st.Cmd == nil { // as in $(< file)
				s.print(s.input)
			}
		case r.Op == syntax.DplOut:
			s.output = &strings.Builder{}
		default:
			s.output, target, appends = &strings.Builder{}, s.literal(r.Word), r.Op == syntax.AppOut || r.Op == syntax.AppAll
		}
	}
	inner := s.output
	return func() {
		if s.output = outer; target != "" {
			s.write(target, inner.String(), appends)
		}
	}
}
