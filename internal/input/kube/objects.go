package kube

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// MaxAliases is the most YAML aliases that manifests may use.
const MaxAliases = 1000

// object holds the few fields that matter of every kind that does.
type object struct {
	Kind       string
	Metadata   metadata
	Data       map[string]string
	StringData map[string]string `yaml:"stringData"`
	Spec       spec

	selector selector // of a workload, a budget or a Service
}

type metadata struct {
	Name, Namespace string
	GenerateName    string `yaml:"generateName"`
	Labels          map[string]string
	Annotations     map[string]string
}

type spec struct {
	podSpec  `yaml:",inline"`
	Replicas *int
	Selector yaml.Node
	Template struct {
		Metadata metadata
		Spec     podSpec
	}
	ServiceName          string                        `yaml:"serviceName"`
	PodManagementPolicy  string                        `yaml:"podManagementPolicy"`
	UpdateStrategy       struct{ Type string }         `yaml:"updateStrategy"`
	Strategy             struct{ Type string }         `yaml:"strategy"`
	MinReadySeconds      int                           `yaml:"minReadySeconds"`
	VolumeClaimTemplates []struct{ Metadata metadata } `yaml:"volumeClaimTemplates"`

	ClusterIP                string `yaml:"clusterIP"`
	PublishNotReadyAddresses bool   `yaml:"publishNotReadyAddresses"`

	MaxUnavailable string `yaml:"maxUnavailable"`
	MinAvailable   string `yaml:"minAvailable"`
}

type podSpec struct {
	NodeName                      string `yaml:"nodeName"`
	Subdomain                     string
	TerminationGracePeriodSeconds *int `yaml:"terminationGracePeriodSeconds"`
	Containers                    []containerSpec
	InitContainers                []containerSpec `yaml:"initContainers"`
	Volumes                       []volume
	Affinity                      struct {
		PodAntiAffinity struct {
			Required  []placementRule `yaml:"requiredDuringSchedulingIgnoredDuringExecution"`
			Preferred []struct {
				Term placementRule `yaml:"podAffinityTerm"`
			} `yaml:"preferredDuringSchedulingIgnoredDuringExecution"`
		} `yaml:"podAntiAffinity"`
	}
	TopologySpreadConstraints []placementRule `yaml:"topologySpreadConstraints"`
}

// placementRule is a term of an anti-affinity, or a topology spread constraint.
type placementRule struct {
	LabelSelector     *selector `yaml:"labelSelector"`
	TopologyKey       string    `yaml:"topologyKey"`
	MaxSkew           int       `yaml:"maxSkew"`
	WhenUnsatisfiable string    `yaml:"whenUnsatisfiable"`
}

type selector struct {
	MatchLabels      map[string]string `yaml:"matchLabels"`
	MatchExpressions []struct {
		Key, Operator string
		Values        []string
	} `yaml:"matchExpressions"`
}

func (s *selector) selects(labels map[string]string) bool {
	if s == nil {
		return false
	}
	for key, value := range s.MatchLabels {
		if labels[key] != value {
			return false
		}
	}
	for _, e := range s.MatchExpressions {
		value, holds := labels[e.Key]
		if strings.HasSuffix(e.Operator, "In") {
			holds = holds && slices.Contains(e.Values, value)
		}
		if holds == strings.Contains(e.Operator, "Not") {
			return false
		}
	}
	return true
}

// reference names a ConfigMap or a Secret, and perhaps some of its keys.
type reference struct {
	Name, Key  string
	SecretName string `yaml:"secretName"`
	Items      []struct{ Key, Path string }
}

type source struct {
	ConfigMap *reference `yaml:"configMap"`
	Secret    *reference
}

type volume struct {
	Name      string
	source    `yaml:",inline"`
	Projected struct{ Sources []source }
	Claim     *struct{} `yaml:"persistentVolumeClaim"`
	HostPath  *struct{} `yaml:"hostPath"`
}

type containerSpec struct {
	Name, Image   string
	Command, Args []string
	WorkingDir    string `yaml:"workingDir"`
	Env           []struct {
		Name, Value string
		ValueFrom   *struct {
			ConfigMap *reference `yaml:"configMapKeyRef"`
			Secret    *reference `yaml:"secretKeyRef"`
			Field     struct {
				Path string `yaml:"fieldPath"`
			} `yaml:"fieldRef"`
		} `yaml:"valueFrom"`
	}
	EnvFrom []struct {
		Prefix    string
		ConfigMap *reference `yaml:"configMapRef"`
		Secret    *reference `yaml:"secretRef"`
	} `yaml:"envFrom"`
	VolumeMounts []struct {
		Name      string
		MountPath string `yaml:"mountPath"`
		SubPath   string `yaml:"subPath"`
	} `yaml:"volumeMounts"`
	StartupProbe   *probeSpec `yaml:"startupProbe"`
	LivenessProbe  *probeSpec `yaml:"livenessProbe"`
	ReadinessProbe *probeSpec `yaml:"readinessProbe"`
	Lifecycle      struct {
		PreStop struct {
			Exec  struct{ Command []string }
			Sleep struct{ Seconds int }
		} `yaml:"preStop"`
	}
}

type probeSpec struct {
	Exec                struct{ Command []string }
	TCPSocket           *struct{} `yaml:"tcpSocket"`
	InitialDelaySeconds int       `yaml:"initialDelaySeconds"`
	PeriodSeconds       int       `yaml:"periodSeconds"`
	TimeoutSeconds      int       `yaml:"timeoutSeconds"`
	SuccessThreshold    int       `yaml:"successThreshold"`
	FailureThreshold    int       `yaml:"failureThreshold"`
}

var kinds = []string{"StatefulSet", "Deployment", "Pod", "ConfigMap", "Secret", "Service", "PodDisruptionBudget"}

// quoted is what YAML's messages repeat of a file, which may be a Secret's.
var quoted = regexp.MustCompile(" `[^`]*`| '[^']*'| into .*")

// parse adds the objects of a file, with those of its Lists.
func (m *manifests) parse(file File) error {
	for decoder := yaml.NewDecoder(bytes.NewReader(file.Text)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			if m.tidy(&document); m.aliases > MaxAliases {
				return fmt.Errorf("%s uses over %d YAML aliases", file.Name, MaxAliases)
			}
			err = m.add(document.Content[0], true)
		}
		if err != nil {
			message := strings.NewReplacer("yaml: ", "", "unmarshal errors:\n  ", "", "cannot unmarshal", "the field does not take a").Replace(err.Error())
			message, _, _ = strings.Cut(message, "\n")
			return fmt.Errorf("%s: %s", file.Name, quoted.ReplaceAllString(message, ""))
		}
	}
}

// tidy counts aliases, and keeps the last of the keys that a mapping repeats, as kubectl does.
func (m *manifests) tidy(node *yaml.Node) {
	switch node.Kind {
	case yaml.AliasNode:
		m.aliases++
	case yaml.MappingNode:
		at, all := map[string]int{}, node.Content
		node.Content = nil
		for pair := range slices.Chunk(all, 2) {
			if i, repeated := at[pair[0].Value]; repeated {
				node.Content[i+1] = pair[1]
			} else {
				at[pair[0].Value], node.Content = len(node.Content), append(node.Content, pair...)
			}
		}
	}
	for _, child := range node.Content {
		m.tidy(child)
	}
}

func (m *manifests) add(node *yaml.Node, top bool) error {
	var head struct {
		Kind  string
		Items []yaml.Node
	}
	if node.Kind != yaml.MappingNode {
		return nil // such as the lines that helm prints when it pulls a chart
	} else if err := node.Decode(&head); err != nil {
		return err
	}
	for i := 0; i < len(head.Items) && top; i++ {
		if err := m.add(&head.Items[i], false); err != nil {
			return err
		}
	}
	if !slices.Contains(kinds, head.Kind) {
		m.operated = m.operated || strings.HasPrefix(head.Kind, "Redis") || strings.HasPrefix(head.Kind, "Valkey")
		return nil
	}
	o := &object{}
	err := node.Decode(o)
	if o.Kind == "Service" {
		err = cmp.Or(err, o.Spec.Selector.Decode(&o.selector.MatchLabels))
	} else {
		err = cmp.Or(err, o.Spec.Selector.Decode(&o.selector))
	}
	if _, isHook := o.Metadata.Annotations["helm.sh/hook"]; !isHook || o.Kind != "Pod" {
		m.objects, m.byKind[o.Kind] = append(m.objects, o), append(m.byKind[o.Kind], o)
	}
	return err
}

// near lists the objects of a kind in the namespace of another. One with no namespace is in any.
func (m *manifests) near(to *object, kind string) []*object {
	return slices.DeleteFunc(slices.Clone(m.byKind[kind]), func(o *object) bool {
		a, b := o.Metadata.Namespace, to.Metadata.Namespace
		return a != b && a != "" && b != ""
	})
}

func (m *manifests) find(near *object, kind, name string) *object {
	all := m.near(near, kind)
	if i := slices.IndexFunc(all, func(o *object) bool { return o.Metadata.Name == name }); i >= 0 {
		return all[i]
	}
	return nil
}
