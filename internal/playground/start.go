package playground

import (
	"context"
	"fmt"
	"sync"

	"github.com/sentsim/sentsim/scenarios"
)

// Standard is the scenario that the page begins with, unless it is given another.
const Standard = `name: playground
description: A Redis Sentinel cluster for you to break.
duration: 60s

cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 5000, failover-timeout: 20000}

steps:
`

type startReply struct {
	Name     string    `json:"name"`
	Text     string    `json:"text"`
	Given    bool      `json:"given"` // on the command line
	Builtins []summary `json:"builtins"`
}

type summary struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

var builtins = sync.OnceValue(scenarios.Builtins)

func startWith(name, scenario string) func(context.Context, struct{}, Progress) (startReply, error) {
	return func(context.Context, struct{}, Progress) (startReply, error) {
		reply := startReply{Name: "playground", Text: Standard}
		if scenario != "" {
			reply = startReply{Name: name, Text: scenario, Given: true}
		}
		for _, b := range builtins() {
			reply.Builtins = append(reply.Builtins, summary{b.Name, b.Description})
		}
		return reply, nil
	}
}

type builtinRequest struct{ Name string }

type builtinReply struct {
	Text string `json:"text"`
}

func builtin(_ context.Context, request builtinRequest, _ Progress) (builtinReply, error) {
	if text, found := scenarios.BuiltinText(request.Name); found {
		return builtinReply{string(text)}, nil
	}
	return builtinReply{}, fmt.Errorf("there is no built-in scenario %.80q", request.Name)
}
