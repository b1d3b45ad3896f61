package kube

import (
	"cmp"
	"encoding/base64"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/internal/input/conf"
	"github.com/sentsim/sentsim/internal/input/container"
	"github.com/sentsim/sentsim/scenarios"
)

// pod is one of a workload's, as it would be created.
type pod struct {
	of         *workload
	name       string
	labels     map[string]string
	address    string
	names      []string // its own, and those of the Services that select it
	ownService bool     // a Service with an address selects it alone
	node       string

	data, sentinel *server
	initScripts    string
	scripts        string // of all its containers
}

// server is the data node or the sentinel of a pod.
type server struct {
	*container.Process
	spec *containerSpec
	pod  *pod
	node string // in the scenario
}

func (p *pod) servers() []*server {
	return slices.DeleteFunc([]*server{p.data, p.sentinel}, func(s *server) bool { return s == nil })
}

func (w *workload) namespace() string { return cmp.Or(w.Metadata.Namespace, "default") }

func (m *manifests) addPods(w *workload) {
	for n := range w.replicas() {
		p := &pod{of: w, name: w.Metadata.Name + "-" + strconv.Itoa(n), labels: map[string]string{}, address: conf.Unassigned(len(m.pods) + 1)}
		maps.Copy(p.labels, w.Spec.Template.Metadata.Labels)
		p.labels["statefulset.kubernetes.io/pod-name"], p.labels["apps.kubernetes.io/pod-index"] = p.name, strconv.Itoa(n)
		p.names = []string{p.name, p.name + "." + w.Spec.ServiceName}
		w.pods, m.pods = append(w.pods, p), append(m.pods, p)
	}
	for _, service := range m.near(w.object, "Service") {
		selected := slices.DeleteFunc(slices.Clone(w.pods), func(p *pod) bool {
			return len(service.selector.MatchLabels) == 0 || !service.selector.selects(p.labels)
		})
		for _, p := range selected {
			p.names = append(p.names, service.Metadata.Name)
			p.ownService = p.ownService || len(selected) == 1 && service.Spec.ClusterIP != "None"
		}
	}
}

// named finds the pod that a host name leads to, with or without its namespace and the cluster's domain.
func (m *manifests) named(host string) *pod {
	short, _, _ := strings.Cut(host+".", ".svc.")
	short = strings.TrimSuffix(short, ".")
	for _, p := range m.pods {
		// POD.SERVICE takes any namespace, since helm template leaves that of the objects out.
		inAnyNamespace := strings.Count(short, ".") > strings.Count(p.names[1], ".") && slices.Contains(p.names, strings.TrimSuffix(short, path.Ext(short)))
		byService := slices.Contains(p.names[2:], strings.TrimSuffix(short, "."+p.of.namespace()))
		if host == p.address || slices.Contains(p.names, short) || inAnyNamespace || byService {
			return p
		}
	}
	return nil
}

func (m *manifests) resolve(host string) string {
	if p := m.named(host); p != nil {
		return p.address
	}
	return ""
}

// read finds the servers that a pod's containers start.
func (m *manifests) read(p *pod) error {
	template, disk := &p.of.Spec.Template.Spec, container.Disk{}
	for i, spec := range slices.Concat(template.InitContainers, template.Containers) {
		c := m.containerOf(p, &spec, disk)
		processes, err := c.Read()
		if p.scripts += c.Scripts; i < len(template.InitContainers) {
			p.initScripts += c.Scripts
			continue
		} else if err != nil {
			return err
		}
		for _, process := range processes {
			if s := (&server{Process: process, spec: &spec, pod: p}); process.Sentinel {
				p.sentinel = cmp.Or(p.sentinel, s)
			} else if process.Value("cluster-enabled") != "yes" {
				p.data = cmp.Or(p.data, s)
			}
		}
	}
	return nil
}

// variableUse is how a manifest uses a variable, or with two dollars, escapes that.
var variableUse = regexp.MustCompile(`\$\$|\$\([\w.-]+\)`)

func withVariables(env map[string]string, words ...string) (filled []string) {
	for _, word := range words {
		size := 0
		filled = append(filled, variableUse.ReplaceAllStringFunc(word, func(use string) string {
			value, set := env[strings.Trim(use, "$()")]
			if size += len(value); use == "$$" {
				return "$"
			} else if !set || size > container.MaxText {
				return use
			}
			return value
		}))
	}
	return filled
}

func (m *manifests) containerOf(p *pod, spec *containerSpec, disk container.Disk) *container.Container {
	w := p.of
	c := &container.Container{
		Name: p.name + "/" + spec.Name, Image: spec.Image, WorkDir: spec.WorkingDir, Disk: disk, Env: m.environment(p, spec),
		Hostname: p.name, FullName: p.names[1] + "." + w.namespace() + ".svc.cluster.local", Address: p.address, Resolve: m.resolve,
	}
	c.Entrypoint, c.Args = withVariables(c.Env, spec.Command...), withVariables(c.Env, spec.Args...)
	for _, use := range spec.VolumeMounts {
		mount := container.Mount{Target: use.MountPath, Volume: path.Join(use.Name, use.SubPath), Storage: scenarios.Claim}
		if i := slices.IndexFunc(w.Spec.Template.Spec.Volumes, func(v volume) bool { return v.Name == use.Name }); i >= 0 && !w.claims(use.Name) {
			v := w.Spec.Template.Spec.Volumes[i]
			if v.Claim == nil && v.HostPath == nil {
				mount.Storage = scenarios.EmptyDir
			}
			mount.ReadOnly = v.ConfigMap != nil || v.Secret != nil || v.Projected.Sources != nil
			mount.Fixed, mount.Open = mount.ReadOnly, func(rel string) (container.File, bool) {
				return m.open(w, append(slices.Clip(v.Projected.Sources), v.source), path.Join(use.SubPath, rel))
			}
		}
		c.Mounts = append(c.Mounts, mount)
	}
	return c
}

func (w *workload) claims(volume string) bool {
	return slices.ContainsFunc(w.Spec.VolumeClaimTemplates, func(claim struct{ Metadata metadata }) bool { return claim.Metadata.Name == volume })
}

func (m *manifests) open(w *workload, sources []source, name string) (container.File, bool) {
	for _, s := range sources {
		from, key := cmp.Or(s.ConfigMap, s.Secret), name
		if from == nil {
			continue
		}
		if i := slices.IndexFunc(from.Items, func(item struct{ Key, Path string }) bool { return item.Path == name }); i >= 0 {
			key = from.Items[i].Key
		} else if from.Items != nil {
			continue
		}
		if text, found := m.value(w, s, key); found {
			return container.File{Name: cmp.Or(from.Name, from.SecretName) + "/" + key, Text: text}, true
		}
	}
	return container.File{}, false
}

// value reads a key of a ConfigMap or a Secret. That of a Secret which was not given is a password of its own.
func (m *manifests) value(w *workload, s source, key string) (string, bool) {
	from, kind := s.ConfigMap, "ConfigMap"
	if from == nil {
		from, kind = s.Secret, "Secret"
	}
	name := cmp.Or(from.Name, from.SecretName)
	o := m.find(w.object, kind, name)
	if o == nil {
		if kind == "Secret" && key != "" && !slices.Contains([]string{".conf", ".acl", ".sh"}, path.Ext(key)) {
			return "secret-" + name + "-" + key, true
		} else if !slices.Contains(w.lacks, kind+" "+name) {
			w.lacks = append(w.lacks, kind+" "+name)
		}
		return "", false
	}
	if text, found := o.StringData[key]; found {
		return text, true
	}
	text, found := o.Data[key]
	if decoded, err := base64.StdEncoding.DecodeString(text); kind == "Secret" && err == nil {
		return string(decoded), found
	}
	return text, found
}

func (m *manifests) environment(p *pod, spec *containerSpec) map[string]string {
	env := map[string]string{}
	for _, from := range spec.EnvFrom {
		for kind, ref := range map[string]*reference{"ConfigMap": from.ConfigMap, "Secret": from.Secret} {
			if ref == nil {
				continue
			}
			o := cmp.Or(m.find(p.of.object, kind, ref.Name), &object{Data: map[string]string{"": ""}})
			for _, key := range slices.Concat(slices.Collect(maps.Keys(o.Data)), slices.Collect(maps.Keys(o.StringData))) {
				env[from.Prefix+key], _ = m.value(p.of, source{from.ConfigMap, from.Secret}, key)
			}
		}
	}
	for _, v := range spec.Env {
		switch from := v.ValueFrom; {
		case from == nil:
			env[v.Name] = withVariables(env, v.Value)[0]
		case from.ConfigMap != nil || from.Secret != nil:
			env[v.Name], _ = m.value(p.of, source{from.ConfigMap, from.Secret}, cmp.Or(from.ConfigMap, from.Secret).Key)
		default:
			env[v.Name] = cmp.Or(map[string]string{"metadata.name": p.name, "metadata.namespace": p.of.namespace(), "status.podIP": p.address}[from.Field.Path], container.Unknown)
		}
	}
	return env
}
