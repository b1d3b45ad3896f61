package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"
	"github.com/spf13/cobra"
)

// addForce adds --force, for checkOutput and writeOutput.
func addForce(cmd *cobra.Command, force *bool) {
	cmd.Flags().BoolVar(force, "force", false, "overwrite an output file that exists")
}

// checkOutput tells, before any long work, whether writeOutput would refuse the path. No path is fine.
// Not even force replaces one of the inputs.
func checkOutput(path string, force bool, inputs ...string) error {
	if path == "" {
		return nil
	}
	if strings.HasPrefix(path, "-") {
		return errors.New("the name of the output file is missing; write one that begins with a dash as ./-NAME")
	}
	switch info, err := os.Lstat(path); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s exists and is not a plain file: give another name", path)
	case slices.ContainsFunc(inputs, func(input string) bool { return isFile(input, info) }):
		return fmt.Errorf("%s is an input: give the output another name", path)
	case !force:
		return fmt.Errorf("%s exists: give another name, or --force to overwrite it", path)
	}
	probe, err := os.CreateTemp(filepath.Dir(path), ".sentsim")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// checkNewFolder is checkOutput for a folder. Not even force writes into one that exists.
func checkNewFolder(path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists: give the name of a new folder", path)
	}
	return checkOutput(strings.TrimSuffix(path, "/"), false)
}

func isFile(path string, file fs.FileInfo) bool {
	info, err := os.Stat(path)
	return err == nil && os.SameFile(info, file)
}

// writeOutput writes a file whole or not at all, and overwrites one only by force.
func writeOutput(path string, force bool, write func(io.Writer) error) error {
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return err
	}
	if err := checkOutput(path, force); err != nil {
		return err
	}
	// Creating it first claims the name, and gives the file the user's usual permissions.
	claim, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if force && errors.Is(err, fs.ErrExist) {
		return atomic.WriteFile(path, &content)
	} else if err != nil {
		return err
	}
	if err := errors.Join(claim.Close(), atomic.WriteFile(path, &content)); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
