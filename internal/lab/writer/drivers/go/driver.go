//go:build ignore

// Writes through valkey-go. driver.go, two folders up, describes the protocol. It is a program of its
// own so that sentsim need not carry a second Go client.
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"github.com/valkey-io/valkey-go"
)

type driver struct {
	Sentinels                                          []string
	Group                                              string
	Username, Password                                 string
	SentinelUsername, SentinelPassword                 string
	Timeout, ConnectTimeout, WaitReplicas, WaitTimeout *int64

	client valkey.Client
}

// limit spells "none" as a year, since valkey-go takes 0 for its default.
func limit(ms *int64) time.Duration {
	switch {
	case ms == nil:
		return 0
	case *ms == 0:
		return 365 * 24 * time.Hour
	}
	return time.Duration(*ms) * time.Millisecond
}

func (d *driver) open() error {
	options := valkey.ClientOption{
		InitAddress: d.Sentinels, Username: d.Username, Password: d.Password, ConnWriteTimeout: limit(d.Timeout),
		Sentinel: valkey.SentinelOption{MasterSet: d.Group, Username: d.SentinelUsername, Password: d.SentinelPassword},
	}
	options.Dialer.Timeout, options.Sentinel.Dialer.Timeout = limit(d.ConnectTimeout), limit(d.ConnectTimeout)
	client, err := valkey.NewClient(options)
	if err == nil {
		d.client = client
	}
	return err
}

func (d *driver) write(key, value string) error {
	if d.client == nil {
		if err := d.open(); err != nil {
			return err
		}
	}
	ctx, set := context.Background(), d.client.B().Set().Key(key).Value(value).Build()
	if d.WaitReplicas == nil {
		return d.client.Do(ctx, set).Error()
	}
	replies := d.client.DoMulti(ctx, set, d.client.B().Wait().Numreplicas(*d.WaitReplicas).Timeout(*d.WaitTimeout).Build())
	reached, err := replies[1].AsInt64()
	if err == nil && reached < *d.WaitReplicas {
		err = errors.New("too few replicas have the write")
	}
	return errors.Join(replies[0].Error(), err)
}

func main() {
	var d driver
	input := bufio.NewReader(os.Stdin)
	if settings, _ := input.ReadBytes('\n'); json.Unmarshal(settings, &d) != nil {
		log.Fatal("the first line must hold the settings")
	}
	for reply := "ok"; ; {
		fmt.Println(reply)
		line, err := input.ReadString('\n')
		if err != nil {
			return
		}
		if key, value, isWrite := strings.Cut(strings.TrimSuffix(line, "\n"), " "); isWrite {
			err = d.write(key, value)
		} else if d.client != nil {
			d.client.Close()
			d.client = nil
		}
		if reply = "ok"; err != nil {
			reply = fmt.Sprintf("%q", err)
		}
	}
}
