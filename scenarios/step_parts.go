package scenarios

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
)

// stepPart is something that an action takes: the value of its key, or further keys beside it.
type stepPart struct {
	form     form[stepText] // of a value. The keys of details are in detailKeys
	fields   stepFields     // those of Step that it fills
	check    func(*Plan, *Step) error
	describe func(*Step) string
}

type stepFields uint16

const (
	targetsField stepFields = 1 << iota
	sidesField
	networkField
	dnsField
	commandField
	forField
	byField
	bootField
	futureField
)

func (s *Step) filledFields() (filled stepFields) {
	boot := &s.Boot
	for i, isSet := range [...]bool{ // in the order of the constants
		len(s.Targets) > 0, len(s.Sides) > 0, !s.Network.isEmpty(), s.DNS != DNS{}, s.Command != "", s.For != 0, s.By != 0,
		boot.WipeDisk || boot.OriginalConfig || len(boot.Set) > 0 || boot.MyID != "" || boot.Address != "", s.Future != 0,
	} {
		if isSet {
			filled |= 1 << i
		}
	}
	return filled
}

var targetsForm = part(func(s *stepText) *[]string { return &s.Targets }, namesForm)

func targetsPart(want kind) stepPart {
	return stepPart{targetsForm, targetsField,
		func(p *Plan, s *Step) error { return within(string(s.Action), p.checkTargets(s, want)) },
		func(s *Step) string { return strings.Join(s.Targets, ", ") }}
}

// diskOwnersPart lets a host or zone have clients among its nodes.
func diskOwnersPart() stepPart {
	targets := targetsPart(anyNode)
	targets.check = func(p *Plan, s *Step) error {
		err := p.checkTargets(s, anyNode)
		if err == nil && p.kinds(s.Targets) == clientNode {
			err = errors.New("a client has no disk")
		}
		return within(string(s.Action), err)
	}
	return targets
}

func pairPart(arrow string) stepPart {
	return stepPart{targetsForm.described(pairSchema), targetsField,
		func(p *Plan, s *Step) error {
			if len(s.Targets) != 2 {
				return faultAt(string(s.Action), "takes two names, such as [m1, r1]; for more, use partition")
			}
			return p.checkSides(s)
		},
		func(s *Step) string { return strings.Join(s.Targets, arrow) }}
}

var (
	sidesPart = stepPart{part(func(s *stepText) *[][]string { return &s.Sides }, sidesForm), sidesField,
		(*Plan).checkSides, func(s *Step) string { return describeSides(s.Sides, math.MaxInt) }}

	allPart = stepPart{part(func(*stepText) *struct{} { return &struct{}{} }, allForm), 0,
		func(*Plan, *Step) error { return nil }, func(*Step) string { return "all" }}

	networkPart = stepPart{object(append(inline(func(s *stepText) *Network { return &s.Network }, networkKeys), betweenKey)...), networkField,
		func(p *Plan, s *Step) error { return within(string(s.Action), p.checkNetworkStep(s)) },
		func(s *Step) string { return s.Network.describe() }}

	dnsPart = stepPart{part(func(s *stepText) *DNS { return &s.DNS }, dnsForm), dnsField,
		func(p *Plan, s *Step) error {
			if p.Scenario.DNS == nil {
				return faultAt(string(s.Action), "the nodes use no names; add \"dns: {}\" to the scenario")
			}
			return within(string(s.Action), p.checkDNS(&s.DNS))
		},
		func(s *Step) string { return s.DNS.describe() }}

	commandPart = stepPart{part(func(s *stepText) *string { return &s.Command }, commandForm), commandField | targetsField,
		(*Plan).checkCommandStep, func(s *Step) string { return MaskCommand(s.Command) + " on " + strings.Join(s.Targets, ", ") }}

	seedPart = stepPart{part(func(s *stepText) *uint64 { return &s.Future }, seedForm), futureField,
		func(*Plan, *Step) error { return nil }, func(s *Step) string { return strconv.FormatUint(s.Future, 10) }}

	forPart = stepPart{fields: forField,
		check: func(_ *Plan, s *Step) error {
			if s.For == 0 {
				return faultAt("", "%s needs a length, such as \"for: 3s\"", s.Action)
			}
			return checkRange("for", s.For, time.Microsecond, MaxWait)
		},
		describe: func(s *Step) string { return " for " + FormatDuration(s.For) }}

	byPart = stepPart{fields: byField,
		check: func(_ *Plan, s *Step) error {
			if s.By == 0 {
				return faultAt("", "%s needs a distance, such as \"by: -10s\"", s.Action)
			}
			return checkRange("by", s.By, -MaxClockShift, MaxClockShift)
		},
		describe: func(s *Step) string { return " by " + FormatDuration(s.By) }}

	bootPart = stepPart{fields: bootField, check: (*Plan).checkBoot, describe: func(s *Step) string { return s.Boot.describe() }}
)
