package container

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/redistext"
)

// bitnami makes a config from variables, as the setup in Bitnami's images does.
type bitnami struct {
	*shell
	*Process
	product string // redis or valkey
}

// get reads a variable, or the file that its twin names. Valkey's say PRIMARY for MASTER.
func (b bitnami) get(name string) string {
	for _, name := range []string{strings.ReplaceAll(b.Bitnami+name, "MASTER", "PRIMARY"), b.Bitnami + name} {
		if path := b.Get(name + "_FILE").String(); path != "" {
			file, found := b.Open(path)
			if !found {
				return Unknown
			}
			return strings.TrimRight(file.Text, "\r\n")
		} else if value := b.Get(name).String(); value != "" {
			return value
		}
	}
	return ""
}

// set adds a line, unless its last word is empty.
func (b bitnami) set(name string, words ...string) {
	if last := words[len(words)-1]; last == Unknown {
		b.Add(name + " " + strings.Join(words, " "))
	} else if last != "" {
		b.Add(name + " " + redistext.Join(words...))
	}
}

func isYes(word string) bool {
	return slices.Contains([]string{"1", "yes", "true"}, strings.ToLower(word))
}

func (b bitnami) use(path string) bool {
	file, found := b.Open(path)
	if found {
		b.Source, b.Lines = file.Name, append(b.Lines, b.linesOf(file)...)
	}
	return found
}

// startBitnami stands for the image's run.sh, with the setup that its entrypoint does first.
func (s *shell) startBitnami(script string, args []string) {
	b := bitnami{s, &Process{In: s.Container, Sentinel: strings.Contains(s.Image+script, "-sentinel")}, "redis"}
	if strings.Contains(s.Image, "valkey") {
		b.product = "valkey"
	}
	if b.Bitnami = strings.ToUpper(b.product) + "_"; b.Sentinel {
		b.sentinel()
	} else {
		b.data()
		args = append(strings.Fields(b.get("EXTRA_FLAGS")), args...)
	}
	b.addFlags(args)
	s.add(b.Process)
}

func (b bitnami) data() {
	mounted := "/opt/bitnami/" + b.product + "/mounted-etc/"
	b.Config, b.Rebuilt = "/opt/bitnami/"+b.product+"/etc/"+b.product+".conf", true
	if b.use(mounted + b.product + ".conf") {
		return
	}
	b.set("dir", "/bitnami/"+b.product+"/data")
	b.set("protected-mode", redistext.FormatBool(!isYes(b.Get("ALLOW_EMPTY_PASSWORD").String())))
	b.set("appendonly", cmp.Or(b.get("AOF_ENABLED"), "yes"))
	b.Add(`save ""`)
	b.set("save", strings.ReplaceAll(b.get("RDB_POLICY"), "#", " "))
	b.ports("", "6379")
	b.set("requirepass", b.get("PASSWORD"))
	b.set("aclfile", b.get("ACLFILE"))
	for command := range strings.FieldsSeq(strings.ReplaceAll(b.get("DISABLE_COMMANDS"), ",", " ")) {
		b.Add(redistext.Join("rename-command", command, ""))
	}
	b.use(cmp.Or(b.get("OVERRIDES_FILE"), mounted+"overrides.conf"))
	mode, masterPort := b.get("REPLICATION_MODE"), cmp.Or(b.get("MASTER_PORT_NUMBER"), "6379")
	if mode == "" {
		return
	}
	b.set("replica-announce-ip", b.get("REPLICA_IP"))
	b.set("replica-announce-port", cmp.Or(b.get("REPLICA_PORT"), masterPort))
	if mode != "slave" && mode != "replica" {
		b.set("masterauth", b.get("PASSWORD"))
		return
	}
	b.set("masterauth", b.get("MASTER_PASSWORD"))
	b.Add("replicaof " + cmp.Or(b.get("MASTER_HOST"), Unknown) + " " + masterPort)
}

// ports gives the lines for the plain port and for TLS. If both ports are the usual one, TLS has it.
func (b bitnami) ports(prefix, usual string) {
	port, tlsPort := cmp.Or(b.get(prefix+"PORT_NUMBER"), usual), cmp.Or(b.get(prefix+"TLS_PORT_NUMBER"), b.get(prefix+"TLS_PORT"), usual)
	if isYes(b.get(prefix + "TLS_ENABLED")) {
		if port == tlsPort {
			port = "0"
		}
		b.set("tls-port", tlsPort)
		b.set("tls-replication", "yes")
		for _, name := range []string{"tls-cert-file", "tls-key-file", "tls-ca-cert-file"} {
			b.set(name, "given")
		}
	}
	b.set("port", port)
}

func (b bitnami) sentinel() {
	if b.Config = "/bitnami/" + b.product + "-sentinel/conf/sentinel.conf"; b.use(b.Config) {
		b.Bitnami = ""
		return
	}
	group := cmp.Or(b.get("MASTER_SET"), map[string]string{"redis": "mymaster", "valkey": "myprimary"}[b.product])
	b.set("sentinel monitor", group, cmp.Or(b.get("MASTER_HOST"), b.product), cmp.Or(b.get("MASTER_PORT_NUMBER"), "6379"), cmp.Or(b.get("SENTINEL_QUORUM"), "2"))
	b.set("sentinel down-after-milliseconds", group, cmp.Or(b.get("SENTINEL_DOWN_AFTER_MILLISECONDS"), "60000"))
	b.set("sentinel failover-timeout", group, cmp.Or(b.get("SENTINEL_FAILOVER_TIMEOUT"), "180000"))
	b.set("sentinel master-reboot-down-after-period", group, b.get("SENTINEL_MASTER_REBOOT_DOWN_AFTER_PERIOD"))
	b.set("sentinel auth-pass", group, b.get("MASTER_PASSWORD"))
	b.set("sentinel auth-user", group, b.get("MASTER_USER"))
	b.set("requirepass", b.get("SENTINEL_PASSWORD"))
	b.set("sentinel announce-ip", b.get("SENTINEL_ANNOUNCE_IP"))
	b.set("sentinel announce-port", b.get("SENTINEL_ANNOUNCE_PORT"))
	b.set("sentinel resolve-hostnames", cmp.Or(b.get("SENTINEL_RESOLVE_HOSTNAMES"), "yes"))
	b.set("sentinel announce-hostnames", b.get("SENTINEL_ANNOUNCE_HOSTNAMES"))
	b.ports("SENTINEL_", "26379")
}
