package playground

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/sentsim/sentsim/reports/outlook"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/explore"
)

// mostFutures is what a page can draw one by one.
const mostFutures = 1000

type futuresRequest struct {
	Text    string
	At      micros
	Count   int
	Outcome string
}

// futuresReply is also the request's progress, from the first future on.
type futuresReply struct {
	At       micros           `json:"at"`
	Outcome  *explore.Mishap  `json:"outcome"`
	Spread   string           `json:"spread"`
	Charts   []outlook.Chart  `json:"charts"`
	Answer   string           `json:"answer"`
	Happened string           `json:"happened"`
	NoReturn *micros          `json:"noReturn,omitempty"`
	Edits    []Edit           `json:"edits"`            // that open the futures from 1 on
	Escape   *Edit            `json:"escape,omitempty"` // the last future that avoided the outcome
	Outcomes []explore.Mishap `json:"outcomes"`
}

func futures(ctx context.Context, request futuresRequest, progress Progress) (*futuresReply, error) {
	plan, err := load(request.Text)
	if err != nil {
		return nil, err
	}
	if request.Count < 1 || request.Count > mostFutures {
		return nil, fmt.Errorf("the page shows 1 to %d futures; sentsim futures takes more", mostFutures)
	}
	asked := explore.Futures{Plan: plan, At: request.At.duration(), Count: request.Count, Mishap: request.Outcome, Watch: tellFutures(progress)}
	o, err := asked.Look(ctx)
	if err != nil {
		return nil, err
	}
	return futuresReplyOf(o), nil
}

func futuresReplyOf(o *explore.Outlook) *futuresReply {
	reply := &futuresReply{
		At: microsOf(o.At), Outcome: o.Mishap, Spread: outlook.Spread(o), Charts: outlook.Charts(o),
		Answer: outlook.Answer(o), Happened: outlook.AtTheMoment(o), Outcomes: explore.Mishaps(),
	}
	for i := range o.Futures {
		reply.Edits = append(reply.Edits, reseed(o.At, o.Futures[i].Seed))
	}
	if n := o.NoReturn; n != nil {
		if reply.NoReturn = new(microsOf(n.At)); n.Before != nil {
			reply.Escape = new(reseed(n.Before.At, n.Before.Escape))
		}
	}
	return reply
}

func reseed(at time.Duration, future uint64) Edit {
	return Edit{Add: &NewStep{At: microsOf(at), Action: scenarios.Reseed, Value: strconv.FormatUint(future, 10)}}
}

// tellFutures passes on the reply so far. It makes that anew only as often as it can be sent, and not once the
// spread is whole, as nothing else changes until the end.
func tellFutures(progress Progress) func(*explore.Outlook) {
	latest, made := &futuresReply{}, time.Time{}
	return func(o *explore.Outlook) {
		if done := len(o.Futures); done > len(latest.Edits) && (done == o.Count || time.Since(made) >= progressEvery) {
			latest, made = futuresReplyOf(o), time.Now()
		}
		progress(latest)
	}
}
