package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// loginChanges gives the SENTINEL SET of a login after which a sentinel lost all the data nodes, and the one after
// which it had its master back. A sentinel logs nothing of a login that is refused.
func (r *run) loginChanges(g *group, sdown *record.Event, silent interval, answered *record.Event) (broke, mended *record.Entry) {
	if slices.ContainsFunc(g.data, func(n *node) bool { return r.sdownAt(sdown.Node, n.Name, sdown.At+grace/2) == nil }) {
		return nil, nil
	}
	for i := range r.history.Journal {
		switch entry := &r.history.Journal[i]; {
		case entry.Node != sdown.Node || entry.At == 0 || !SetsLogin(entry):
		case entry.At >= silent.from && entry.At < sdown.At:
			broke = entry
		case answered != nil && entry.At >= max(sdown.At, answered.At-grace) && entry.At <= answered.At:
			mended = entry
		}
	}
	return broke, mended
}

func (r *run) loggedWrongLogin(broke, mended *record.Entry) reason {
	set := cmp.Or(broke, mended)
	why := reason{interval: interval{set.At, never}, cause: WrongPassword, fix: authPassFix, Evidence: cite(set)}
	why.text = fmt.Sprintf("most likely refusing the login of %s, which lost every data node", set.Node)
	if broke != nil {
		why.text += fmt.Sprintf(" after SENTINEL SET %s at %s", broke.Event.Detail, r.clock(broke.At))
	}
	if mended != nil {
		why.text += fmt.Sprintf(", until SENTINEL SET %s at %s", mended.Event.Detail, r.clock(mended.At))
		why.merge(cite(mended))
	}
	why.merge(Evidence{Certainty: Inferred, Missing: "ACL LOG on a data node, which lists the refused logins"})
	return why
}

// SetsLogin reports whether an entry is the +set of a sentinel's user or password for the data nodes.
func SetsLogin(entry *record.Entry) bool {
	e := entry.Event
	return e != nil && e.Kind == sentinel.OptionSet && (e.Detail == "auth-pass" || e.Detail == "auth-user")
}
