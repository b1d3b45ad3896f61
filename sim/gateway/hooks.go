package gateway

import (
	"slices"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/node"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/wire"
)

// hooks is the Gateway as the model sees it, which keeps these methods out of the Gateway's API.
type hooks Gateway

func (h *hooks) Play(m *node.Machine, ordinal int) sim.Client {
	i := slices.Index(h.clients, m.Node.Name)
	if i < 0 {
		return nil
	}
	h.env, h.ordinal, h.players[i] = m.Env, ordinal, &player{Machine: m, groups: make([]experience, len(m.Plan.Groups))}
	return h.players[i]
}

func (h *hooks) Results(group int, held *wire.Dataset, fate record.Fate, end clock.Time) (results []record.ClientResult) {
	for _, p := range h.players {
		if p.Node.Group == group || p.groups[group].used {
			results = append(results, verdict{(*Gateway)(h), p, group, held, fate}.result(end))
		}
	}
	return results
}

func (h *hooks) Serve(guest *node.Guest, call wire.Message) {
	s := h.sessions[guest]
	if s == nil {
		s = (*Gateway)(h).process(guest.Machine).accept(guest, h.unheard[call.N])
		h.sessions[guest] = s
		delete(h.unheard, call.N)
	}
	s.serve(call)
}

func (h *hooks) Left(guest *node.Guest) {
	if s := h.sessions[guest]; s != nil {
		delete(h.sessions, guest)
		s.leave()
	}
}

func (h *hooks) Exited(m *node.Machine) {
	if p := h.processes[m.Index]; p != nil {
		for _, s := range p.sessions {
			delete(h.sessions, s.guest)
		}
	}
	h.processes[m.Index] = nil
}

func (h *hooks) Replicated(d *node.Data, id wire.WriteID) {
	(*Gateway)(h).process(d.Machine).replicate(d.Held(), h.writes[id.Number()])
}

func (h *hooks) Published(s *node.Sentinel, event *sentinel.Event) {
	if p := h.processes[s.Index]; p != nil && len(p.subscribers) > 0 {
		shown := *event
		if shown.Master.Port != 0 {
			shown.Master = h.options.Rewrite(shown.Master)
		}
		if shown.Subject.Addr.Port != 0 {
			shown.Subject.Addr = h.options.Rewrite(shown.Subject.Addr)
		}
		p.publish(string(event.Kind), shown.Text())
	}
}

func (h *hooks) Size(id wire.WriteID) int64 { return h.writes[id.Number()].size }
