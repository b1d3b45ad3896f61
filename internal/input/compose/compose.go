// Package compose turns a compose project into a scenario. It loads only local files, and runs nothing.
package compose

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/compose-spec/compose-go/v2/types"

	"github.com/sentsim/sentsim/internal/input/conf"
	"github.com/sentsim/sentsim/internal/input/container"
	"github.com/sentsim/sentsim/internal/input/disk"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
)

// File is a compose file. Later ones override earlier ones.
type File struct {
	Name string
	Text []byte
}

// project is a loaded project, and the servers in it.
type project struct {
	*types.Project
	disk      disk.Disk
	name, dir string
	instances []*instance
	servers   []server
	opened    []string
	texts     map[string]string // of the opened files that containers see
	imported  *conf.Import
	plan      *scenarios.Plan // before any advice
}

// instance is one container of a service.
type instance struct {
	*container.Container
	service *types.ServiceConfig
	names   []string
	number  int // from 1
}

type server struct {
	*container.Process
	*instance
	node string
}

// Read imports the Redis and Valkey services of a project. Relative paths start at dir.
func Read(files []File, dir string, options conf.Options) (*conf.Import, error) {
	p := &project{disk: options.Disk, name: files[0].Name, dir: dir, texts: map[string]string{}}
	unset, err := p.load(files, dir, options.Variables)
	var missing []string
	if err == nil {
		err = p.read(options)
	} else {
		missing = slices.Concat(slices.Collect(maps.Values(unset))...)
	}
	for _, in := range p.instances {
		if in.IsServerImage() || slices.ContainsFunc(p.servers, func(s server) bool { return s.instance == in }) {
			missing = append(missing, unset[in.service.Name]...)
		}
	}
	slices.Sort(missing)
	const fix = "give each with --var NAME=VALUE, or in .env; write $$ for a variable of the container"
	blank := "not set, and so blank as in compose: " + text.List(slices.Compact(missing), 6)
	if err != nil && missing != nil {
		return nil, fmt.Errorf("%w\n%s (%s)", err, blank, fix)
	} else if err != nil {
		return nil, err
	} else if missing != nil {
		p.imported.Unknown(blank, fix)
	}
	p.imported.Files, p.imported.Reword = p.opened, p.reword
	return p.imported, nil
}

func (p *project) read(options conf.Options) (err error) {
	if err := cmp.Or(p.addInstances(), p.findServers()); err != nil {
		return fmt.Errorf("%s: %w", p.name, err)
	}
	p.chooseRoles()
	var processes []*container.Process
	for _, s := range p.servers {
		p.fixAddresses(s)
		processes = append(processes, s.Process)
	}
	if sentinels := len(slices.DeleteFunc(slices.Clone(p.servers), func(s server) bool { return !s.Sentinel })); options.Sentinels < sentinels && options.Sentinels > 0 {
		return fmt.Errorf("--sentinels is %d, but %s starts %d", options.Sentinels, p.name, sentinels)
	}
	options.Source = p.name
	if p.imported, err = container.Import(processes, p.place, options); err != nil {
		return err
	}
	for i, name := range p.imported.Names {
		p.servers[i].node = name
	}
	p.servers = slices.DeleteFunc(p.servers, func(s server) bool { return s.node == "" })
	p.addWorkloads()
	if i := slices.IndexFunc(p.instances, func(in *instance) bool { return container.IsProxy(in.service.Image) }); i >= 0 {
		p.imported.Assumed = append(p.imported.Assumed, container.Bypassed("service "+p.instances[i].service.Name))
	}
	p.plan, err = p.imported.Scenario.Resolve()
	return err
}

const mostContainers = 1000

func (p *project) addInstances() error {
	for _, name := range slices.SortedFunc(maps.Keys(p.Services), text.CompareNames) {
		service := new(p.Services[name])
		if len(p.instances)+service.GetScale() > mostContainers {
			return fmt.Errorf("has over %d containers", mostContainers)
		}
		for n := range service.GetScale() {
			in := &instance{Container: p.containerOf(service), service: service, number: len(p.instances) + 1}
			if service.GetScale() > 1 {
				in.Name += "-" + strconv.Itoa(n+1)
			}
			in.names = []string{name, service.ContainerName, service.Hostname, fmt.Sprintf("%s-%s-%d", p.Name, name, n+1)}
			in.Address = conf.Unassigned(in.number)
			for _, key := range slices.Sorted(maps.Keys(service.Networks)) {
				if network := service.Networks[key]; network != nil {
					in.Address, in.names = cmp.Or(network.Ipv4Address, in.Address), slices.Concat(in.names, network.Aliases, []string{network.Ipv4Address, network.Ipv6Address})
				}
			}
			if service.NetworkMode == "host" {
				in.Address = "127.0.0.1"
			}
			in.Hostname, in.Resolve = cmp.Or(service.Hostname, in.names[3]), p.resolve
			p.instances = append(p.instances, in)
		}
	}
	for _, in := range p.instances {
		p.link(in)
	}
	return nil
}

// link follows what a container says of others: further names for them, and whose network it shares.
func (p *project) link(in *instance) {
	for _, link := range in.service.Links {
		if service, alias, found := strings.Cut(link, ":"); found && p.named(service) != nil {
			p.named(service).names = append(p.named(service).names, alias)
		}
	}
	if _, name, shares := strings.Cut(in.service.NetworkMode, ":"); shares && p.named(name) != nil {
		in.Address, in.names = p.named(name).Address, slices.Concat(in.names, p.named(name).names)
	}
}

func (p *project) named(name string) *instance {
	if i := slices.IndexFunc(p.instances, func(in *instance) bool { return name != "" && slices.Contains(in.names, name) }); i >= 0 {
		return p.instances[i]
	}
	return nil
}

func (p *project) resolve(name string) string {
	if in := p.named(name); in != nil {
		return in.Address
	}
	return ""
}

// findServers reads each container. Those that others wait for go first, as they may write their files.
func (p *project) findServers() error {
	disk := container.Disk{}
	ordered := slices.SortedStableFunc(slices.Values(p.instances), func(a, b *instance) int {
		return cmp.Compare(min(len(a.service.DependsOn), 1), min(len(b.service.DependsOn), 1))
	})
	started := map[*instance][]*container.Process{}
	for _, in := range ordered {
		in.Disk = disk
		p.build(in)
		disk.Settle()
		processes, err := in.Read()
		if err != nil {
			return fmt.Errorf("service %w", err)
		}
		started[in] = processes
	}
	for _, in := range p.instances {
		for _, process := range started[in] {
			if process.Value("cluster-enabled") != "yes" {
				p.servers = append(p.servers, server{Process: process, instance: in})
			}
		}
	}
	if !slices.ContainsFunc(p.servers, func(s server) bool { return s.Sentinel }) {
		return fmt.Errorf("%w. If one is behind a profile, set COMPOSE_PROFILES; if it is in an image of your own, give its sentinel.conf", container.ErrNoSentinel)
	}
	return nil
}

// fixAddresses puts an address in the place of a master's name that is never looked up again, or not known.
func (p *project) fixAddresses(s server) {
	first := slices.IndexFunc(p.servers, func(s server) bool { return !s.Sentinel && !s.Follows() })
	_, resolvesOnce := s.Version()
	s.EditMaster(func(host, port string) (string, string) {
		if strings.Contains(host, container.Unknown) && first >= 0 {
			host = p.servers[first].Address
		} else if fixed := s.service.ExtraHosts[host]; len(fixed) > 0 && (resolvesOnce || !s.Sentinel || s.Value("sentinel resolve-hostnames") == "yes") {
			host = fixed[0]
		} else if resolvesOnce && s.Sentinel {
			if host = cmp.Or(p.resolve(host), host); host == "localhost" {
				host = "127.0.0.1"
			}
		}
		if strings.Contains(port, container.Unknown) && first >= 0 {
			port = p.servers[first].Port()
		}
		return host, port
	})
}

// dockerHost is the one machine of a project.
const dockerHost = "docker"

func (p *project) place(i int, placed *conf.Server) {
	s := p.servers[i]
	placed.Hosts = slices.DeleteFunc(append([]string{s.Address}, s.names...), func(name string) bool { return name == "" })
	placed.Machine, placed.Published = dockerHost, map[int]int{}
	if deploy := s.service.Deploy; deploy != nil && deploy.Placement.MaxReplicas == 1 {
		placed.Machine = "node-" + s.Name
	} else if deploy != nil {
		for _, rule := range deploy.Placement.Constraints {
			if key, value, found := strings.Cut(rule, "=="); found && !strings.Contains(key, "role") && !strings.Contains(key, "platform") {
				placed.Machine = "node-" + strings.TrimSpace(value)
			}
		}
	}
	for _, in := range p.instances {
		for _, port := range in.service.Ports {
			if published, err := strconv.Atoi(port.Published); err == nil && in.Address == s.Address {
				placed.Published[published] = int(port.Target)
			}
		}
	}
}

func restartPolicy(service *types.ServiceConfig) string {
	policy, _, _ := strings.Cut(service.Restart, ":")
	if service.Deploy != nil && service.Deploy.RestartPolicy != nil {
		policy = cmp.Or(service.Deploy.RestartPolicy.Condition, "any")
	}
	switch policy {
	case "always", "unless-stopped", "any":
		return scenarios.RestartAlways
	case "on-failure":
		return scenarios.RestartOnFailure
	}
	return scenarios.RestartNever
}

// addWorkloads says how the containers restart, and what they keep. Those that are alike share one.
func (p *project) addWorkloads() {
	all := &p.imported.Scenario.Workloads
	for _, s := range p.servers {
		w := scenarios.Workload{Name: s.Kind(), Kind: scenarios.PlainContainer, RestartPolicy: restartPolicy(s.service)}
		config := s.MountOf(s.Config)
		lost := s.Config == "" || s.Rebuilt || config != nil && config.Fixed
		switch data := s.DataMount(); {
		case s.Sentinel && lost:
			w.Sentinel.Storage = scenarios.None
		case s.Sentinel:
		case data != nil:
			w.Redis.Storage = data.Storage
		}
		if !s.Sentinel && (lost || slices.Contains(s.Flags, "replicaof")) {
			w.Scripts.Master = scenarios.MasterFromOriginal
		}
		i := slices.IndexFunc(*all, func(other scenarios.Workload) bool {
			other.Name, _, _ = strings.Cut(other.Name, "-")
			other.Pods = nil
			return reflect.DeepEqual(other, w)
		})
		if i < 0 {
			if slices.ContainsFunc(*all, func(other scenarios.Workload) bool { return other.Name == w.Name }) {
				w.Name += "-" + s.node
			}
			i, *all = len(*all), append(*all, w)
		}
		(*all)[i].Pods = append((*all)[i].Pods, []string{s.node})
		p.check(s, config)
	}
}

func (p *project) check(s server, config *container.Mount) {
	if !s.Sentinel || s.Config == "" || config == nil {
		return
	}
	if config.ReadOnly {
		p.imported.Unknown(s.Source+" is mounted read-only, and a sentinel exits if it cannot write its file; it is taken to run", "copy the file in the command, and start the sentinel from the copy")
	} else if slices.ContainsFunc(p.servers, func(other server) bool {
		return other.instance != s.instance && other.Config == s.Config && other.MountOf(s.Config) != nil && other.MountOf(s.Config).Volume == config.Volume
	}) && !config.Fixed {
		p.imported.Unknown("several sentinels rewrite one file, "+s.Config+", and so can come to share an id; they are taken not to", "give each a file of its own")
	}
}
