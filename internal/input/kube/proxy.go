package kube

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/internal/input/container"
	"github.com/sentsim/sentsim/scenarios"
)

var (
	masterCheck = regexp.MustCompile(`expect +(string|rstring) +role:master`)
	// proxyOptions find each of the client's options in HAProxy's config.
	proxyOptions = map[string]*regexp.Regexp{
		"check-every": regexp.MustCompile(`\binter +(\w+)`), "rise": regexp.MustCompile(`\brise +(\d+)`), "fall": regexp.MustCompile(`\bfall +(\d+)`),
		"check-timeout": regexp.MustCompile(`timeout +check +(\w+)`), "connect-timeout": regexp.MustCompile(`timeout +connect +(\w+)`),
		"sentinel-votes": regexp.MustCompile(`nbsrv\(\w+\) +ge +(\d+)`),
	}
)

// addProxy sends the client through an HAProxy that looks for the master, if one is among the manifests.
func (m *manifests) addProxy() {
	for _, o := range m.objects {
		if !slices.ContainsFunc(o.Spec.Template.Spec.Containers, func(c containerSpec) bool { return strings.Contains(c.Image, "haproxy") }) {
			continue
		}
		for _, v := range o.Spec.Template.Spec.Volumes {
			file, _ := m.open(&workload{object: o}, []source{v.source}, "haproxy.cfg")
			config := withoutComments(file.Text)
			if at := masterCheck.FindStringIndex(config); at != nil && len(config) < container.MaxText {
				m.imported.Scenario.Client = proxyClient(config[at[0]:], config)
				m.assume("the application goes through " + o.Metadata.Name + ", which does not fail itself (--client names a library that asks the sentinels)")
				return
			}
		}
	}
	if i := slices.IndexFunc(m.objects, leadsToMaster); i >= 0 {
		m.assume(container.Bypassed(m.objects[i].Kind + " " + m.objects[i].Metadata.Name))
	}
}

// leadsToMaster reports whether an object is a proxy, or a Service for the pod that is labelled as the master.
func leadsToMaster(o *object) bool {
	if labels := o.selector.MatchLabels; o.Kind == "Service" {
		return labels["isMaster"] == "true" || labels["isPrimary"] == "true" || labels["redis-role"] == "master" || labels["redisfailovers-role"] == "master"
	}
	return slices.ContainsFunc(o.Spec.Template.Spec.Containers, func(c containerSpec) bool { return container.IsProxy(c.Image) })
}

func proxyClient(backend, config string) scenarios.Settings {
	client := scenarios.Settings{"kind": "haproxy"}
	backend, _, _ = strings.Cut(backend, "\nbackend ")
	for name, pattern := range proxyOptions {
		found := pattern.FindStringSubmatch(backend)
		if found == nil && strings.HasSuffix(name, "-timeout") { // among the defaults
			found = pattern.FindStringSubmatch(config)
		}
		if found == nil {
			continue
		}
		client[name] = found[1]
		if _, err := strconv.Atoi(found[1]); err == nil && (name == "check-every" || strings.HasSuffix(name, "-timeout")) {
			client[name] += "ms"
		}
	}
	if strings.Contains(backend, "shutdown-sessions") {
		client["shutdown-sessions"] = "yes"
	}
	return client
}
