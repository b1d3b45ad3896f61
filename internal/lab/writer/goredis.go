package writer

import (
	"cmp"
	"context"
	"net"
	"sync/atomic"

	"github.com/redis/go-redis/v9"
)

// openGoRedis is the real library. It spells "none" as -1, and takes 0 for its default.
func openGoRedis(job *Job) (library, error) {
	options := &redis.FailoverOptions{
		MasterName: job.Group, SentinelAddrs: job.SentinelAddrs,
		Username: job.User, Password: job.Password, SentinelUsername: job.SentinelUser, SentinelPassword: job.SentinelPassword,
		ReadTimeout: cmp.Or(job.Timeout, -1), DialTimeout: job.ConnectTimeout,
		MaxRetries: cmp.Or(job.Retries, -1), MinRetryBackoff: job.Backoff.Base, MaxRetryBackoff: job.Backoff.Max,
		PoolSize: job.Dialing.PoolSize,
	}
	if job.CertificateFile != "" {
		options.Dialer = job.dialer(&net.Dialer{Timeout: job.ConnectTimeout})
	}
	client := redis.NewFailoverClient(options)
	var dialled lastDial
	client.AddHook(&dialled)
	return func(key, value string) (string, error) {
		if err := goRedisWrite(client, job, key, value); err != nil {
			return "", err
		}
		return *dialled.Load(), nil
	}, nil
}

func goRedisWrite(client *redis.Client, job *Job, key, value string) error {
	ctx := context.Background()
	if job.WaitReplicas == 0 {
		return client.Set(ctx, key, value, 0).Err()
	}
	pipe := client.Pipeline()
	pipe.Set(ctx, key, value, 0)
	wait := pipe.Do(ctx, "WAIT", job.WaitReplicas, job.WaitTimeout.Milliseconds())
	if _, err := pipe.Exec(ctx); err != nil {
		return err
	} else if reached, _ := wait.Int(); reached < job.WaitReplicas {
		return errTooFewReplicas
	}
	return nil
}

// lastDial notes where the newest connection leads. With one write at a time, it is the one in use.
type lastDial struct{ atomic.Pointer[string] }

func (d *lastDial) DialHook(dial redis.DialHook) redis.DialHook {
	return func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := dial(ctx, network, addr)
		if err == nil {
			d.Store(new(conn.RemoteAddr().String()))
		}
		return conn, err
	}
}

func (*lastDial) ProcessHook(next redis.ProcessHook) redis.ProcessHook { return next }

func (*lastDial) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}
