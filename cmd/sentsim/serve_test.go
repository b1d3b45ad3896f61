package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/sentsim/sentsim/redistext"
)

// application is a program for the scripts to run under serve. It sends each argument to the master, and prints the reply.
func application() {
	client := masterClient(os.Getenv)
	for _, line := range os.Args[1:] {
		words, _ := redistext.Split(line)
		var arguments []any
		for _, word := range words {
			arguments = append(arguments, word)
		}
		if words[0] == "exit" {
			status, _ := strconv.Atoi(words[1])
			os.Exit(status)
		}
		fmt.Println(client.Do(context.Background(), arguments...).Result())
	}
}

func masterClient(variable func(string) string) *redis.Client {
	logging.Disable()
	return redis.NewFailoverClient(&redis.FailoverOptions{
		MasterName: variable("SENTSIM_GROUP"), SentinelAddrs: strings.Split(variable("SENTSIM_SENTINELS"), ","), ReadTimeout: time.Minute, PoolSize: 50,
	})
}

// startServe runs serve without a command. It returns a client, and a function that presses Ctrl-C and gives the rest of the output.
func startServe(t testing.TB, scenario string) (*redis.Client, func() (string, error)) {
	if runtime.GOOS == "windows" {
		t.Skip("a test cannot send Ctrl-C here")
	}
	serve := exec.CommandContext(t.Context(), "sentsim", "serve", scenario, "--set", "expect=null", "--set", "steps=null")
	pipe, err := serve.StdoutPipe()
	if err := cmp.Or(err, serve.Start()); err != nil {
		t.Fatal(err)
	}
	out, variables := bufio.NewReader(pipe), map[string]string{}
	for range 3 {
		line, _ := out.ReadString('\n')
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		variables[name] = value
	}
	client := masterClient(func(name string) string { return variables[name] })
	return client, func() (string, error) {
		err := errors.Join(client.Close(), serve.Process.Signal(os.Interrupt))
		rest, _ := io.ReadAll(out)
		return string(rest), errors.Join(err, serve.Wait())
	}
}

func TestServeRunsUntilCtrlC(t *testing.T) {
	client, interrupt := startServe(t, "crash")
	if err := client.Set(t.Context(), "key", "value", 0).Err(); err != nil {
		t.Error(err)
	}
	if out, err := interrupt(); err != nil || !strings.Contains(out, "1 acknowledged") {
		t.Errorf("%v\n%s", err, out)
	}
}

// BenchmarkServeStart is the time from the start of the process to go-redis's first reply from the master.
func BenchmarkServeStart(b *testing.B) {
	for b.Loop() {
		client, interrupt := startServe(b, "crash")
		err := client.Ping(b.Context()).Err()
		b.StopTimer()
		if _, ended := interrupt(); err != nil || ended != nil {
			b.Fatal(err, ended)
		}
		b.StartTimer()
	}
}

// BenchmarkServeCommands has 50 connections, each with one SET on its way, as redis-benchmark does.
func BenchmarkServeCommands(b *testing.B) {
	client, interrupt := startServe(b, "crash")
	var sent atomic.Int64
	var writers sync.WaitGroup
	b.ResetTimer()
	for range 50 {
		writers.Go(func() {
			for n := sent.Add(1); n <= int64(b.N); n = sent.Add(1) {
				if err := client.Set(b.Context(), strconv.FormatInt(n%10000, 10), "value", 0).Err(); err != nil {
					b.Error(err)
					return
				}
			}
		})
	}
	writers.Wait()
	b.StopTimer()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "commands/s")
	if _, err := interrupt(); err != nil {
		b.Fatal(err)
	}
}
