package main

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/sentsim/sentsim/internal/input/conf"
	"github.com/sentsim/sentsim/internal/input/live"
	"github.com/sentsim/sentsim/reports"
)

// liveFlags say how to reach a running cluster over TLS. They have redis-cli's names.
type liveFlags struct {
	cacert, cert, key, sni string
	insecure               bool
}

func (f *liveFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.cacert, "cacert", "", "with rediss://, trust the authority in `FILE`, and not the system's")
	flags.StringVar(&f.cert, "cert", "", "with rediss://, show the certificate in `FILE`")
	flags.StringVar(&f.key, "key", "", "the `FILE` with the key of --cert")
	flags.StringVar(&f.sni, "sni", "", "with rediss://, expect `NAME` in every certificate, and not the address that is dialled")
	flags.BoolVar(&f.insecure, "insecure", false, "with rediss://, do not verify certificates")
	cmd.MarkFlagsRequiredTogether("cert", "key")
}

func isLive(args []string) bool { return slices.ContainsFunc(args, live.IsURL) }

// liveTarget reads the arguments if one is a URL, which must then stand alone.
func liveTarget(args []string) (live.Target, error) {
	if len(args) > 1 {
		return live.Target{}, errors.New("give the URL of one sentinel, and nothing else: it names the other servers")
	}
	return live.ParseURL(args[0])
}

// withoutLogin gives the arguments as they may be shown.
func withoutLogin(args []string) []string {
	if target, err := liveTarget(args); err == nil {
		return []string{target.String()}
	}
	return args
}

func (f *liveFlags) read(cmd *cobra.Command, args []string, options conf.Options) (*conf.Import, error) {
	target, err := liveTarget(args)
	if err != nil {
		return nil, err
	}
	if !target.TLS && *f != (liveFlags{}) {
		return nil, errors.New("--cacert, --cert, --key, --sni and --insecure are for TLS: write rediss://")
	}
	config, err := f.tlsConfig()
	if err != nil {
		return nil, err
	}
	how := live.Options{Options: options, TLS: config, Getenv: os.Getenv, Log: cmd.ErrOrStderr()}
	if input := int(os.Stdin.Fd()); term.IsTerminal(input) {
		how.Prompt = func(whom string) (string, error) {
			cmd.PrintErrf("Password of %s: ", whom)
			defer cmd.PrintErrln()
			password, err := term.ReadPassword(input)
			return string(password), err
		}
	}
	return live.Read(cmd.Context(), target, how)
}

func (f *liveFlags) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{ServerName: f.sni, InsecureSkipVerify: f.insecure}
	if f.cacert != "" {
		authority, err := os.ReadFile(f.cacert)
		if err != nil {
			return nil, fmt.Errorf("--cacert: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(authority) {
			return nil, fmt.Errorf("--cacert: %s holds no certificate in PEM form", f.cacert)
		}
	}
	if f.cert != "" {
		own, err := tls.LoadX509KeyPair(f.cert, f.key)
		if err != nil {
			return nil, fmt.Errorf("--cert and --key: %w", err)
		}
		config.Certificates = []tls.Certificate{own}
	}
	return config, nil
}

// words repeats the flags for a shell.
func (f *liveFlags) words() (words []string) {
	for _, flag := range [][2]string{{"--cacert", f.cacert}, {"--cert", f.cert}, {"--key", f.key}, {"--sni", f.sni}} {
		if flag[1] != "" {
			words = append(words, flag[0], reports.Quote(flag[1]))
		}
	}
	if f.insecure {
		words = append(words, "--insecure")
	}
	return words
}
