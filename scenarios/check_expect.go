package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sentsim/sentsim/sentinel"
)

var eventNames = func() []string {
	names := make([]string, len(sentinel.EventKinds))
	for i, kind := range sentinel.EventKinds {
		names[i] = string(kind)
	}
	return names
}()

// checkEvent checks a pattern for events, in which what is empty matches anything.
func (p *Plan) checkEvent(event, node, subject string) error {
	if event != "" && !slices.Contains(eventNames, event) {
		return within("event", unknown("event", event, eventNames))
	}
	return cmp.Or(p.checkOptionalNode("node", node, sentinelNode), p.checkOptionalNode("subject", subject, serverNode))
}

func (p *Plan) checkOptionalNode(path, name string, want kind) error {
	if name == "" {
		return nil
	}
	_, err := p.node(name, want)
	return within(path, err)
}

func (r *resolver) checkExpectations() error {
	e := &r.Scenario.Expect
	if err := r.checkOutcome(&e.Outcome, 0); err != nil {
		return within("expect", err)
	}
	if e.ClientOutcome != (ClientOutcome{}) && r.Nodes[len(r.Nodes)-1].Client == nil {
		return within("expect", errNoWriter)
	}
	for _, name := range sortedKeys(e.Groups) {
		if err := r.checkGroupOutcome(name, e.Groups[name]); err != nil {
			return within("expect.groups."+name, err)
		}
	}
	for _, name := range sortedKeys(e.Clients) {
		_, err := r.node(name, clientNode)
		own := Outcome{ClientOutcome: e.Clients[name]}
		if err = cmp.Or(err, own.checkLimits()); err != nil {
			return within("expect.clients."+name, err)
		}
	}
	for i, event := range e.Events {
		if err := r.checkExpectedEvent(event); err != nil {
			return withinItem("expect.events", i, err)
		}
	}
	for i, reply := range e.Replies {
		if err := cmp.Or(r.checkOptionalNode("node", reply.Node, serverNode), r.checkWindow(reply.After, reply.Before)); err != nil {
			return withinItem("expect.replies", i, err)
		}
	}
	return nil
}

var errNoWriter = errors.New("write-outage and lost-writes need a client that writes; add \"clients: 1\"")

func (p *Plan) checkGroupOutcome(name string, o Outcome) error {
	group, err := p.group(name)
	if err != nil {
		return err
	}
	if o.ClientOutcome != (ClientOutcome{}) && len(group.Clients) == 0 {
		return errNoWriter
	}
	return p.checkOutcome(&o, p.Nodes[group.Master].Group)
}

func (p *Plan) checkOutcome(o *Outcome, group int) error {
	for _, name := range o.Master {
		i, err := p.node(name, dataNode)
		if err == nil && p.Nodes[i].Group != group && !slices.Contains(p.Namesakes(group), p.Nodes[i].Group) {
			err = fmt.Errorf("%s is not in group %s; other groups go under expect.groups", name, p.Groups[group].Name)
		}
		if err != nil {
			return within("master", err)
		}
	}
	if o.Converges != nil {
		if err := checkRange("converges", *o.Converges, 0, MaxDuration); err != nil {
			return err
		}
	}
	return o.checkLimits()
}

func (o Outcome) checkLimits() (err error) {
	for key, bounds := range o.Limits() {
		err = cmp.Or(err, bounds.check(key))
	}
	return err
}

func (b *Bounds[T]) check(path string) error {
	switch {
	case b == nil:
	case b.Min == nil && b.Max == nil:
		return faultAt(path, "needs a value, or min or max")
	case b.Min != nil && *b.Min < 0 || b.Max != nil && *b.Max < 0:
		return faultAt(path, "cannot be negative")
	case b.Min != nil && b.Max != nil && *b.Min > *b.Max:
		return faultAt(path, "min is above max")
	}
	return nil
}

func (p *Plan) checkExpectedEvent(e EventExpectation) error {
	if e.Group != "" {
		if _, err := p.group(e.Group); err != nil {
			return within("group", err)
		}
	}
	return cmp.Or(p.checkEvent(e.Event, e.Node, e.Subject), p.checkWindow(e.After, e.Before), e.Count.check("count"))
}

func (p *Plan) checkWindow(after time.Duration, before *time.Duration) error {
	if before != nil && *before <= after {
		return faultAt("before", "must be later than %s", FormatDuration(after))
	}
	return checkRange("after", after, 0, p.Scenario.Duration)
}
