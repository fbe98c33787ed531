package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"samsa.dev/samsa/internal/cli"
)

func TestMistakesExitWithTheirCause(t *testing.T) {
	file := filepath.Join(t.TempDir(), "server.properties")
	if err := os.WriteFile(file, []byte("listeners=PLAINTEXT://127.0.0.1:0\nlog.dirs=/unused\nlog.retension.hours=1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		args []string
		code int
		want string
	}{
		{[]string{"version"}, 0, "samsa "},
		{[]string{"brokr"}, cli.ExitMistake, "Did you mean"},
		{[]string{"help", "brokr"}, cli.ExitMistake, "Did you mean"},
		{[]string{"help", "topics", "nope"}, cli.ExitMistake, `unknown command "nope" for "samsa topics"`},
		{[]string{"help", "topics", "create"}, 0, "samsa topics create"},
		{[]string{"broker"}, cli.ExitMistake, "name one server.properties"},
		{[]string{"broker", file + ".missing"}, cli.ExitMistake, "no such file"},
		{[]string{"broker", file}, cli.ExitMistake, "zookeeper.connect is not set"},
		{[]string{"broker", file}, cli.ExitMistake, "nearest known one is log.retention.hours"},
		{[]string{"broker", file, "--override", "broker.id"}, cli.ExitMistake, "takes key=value"},
		{[]string{"broker", file, "--override", "broker.id=x"}, cli.ExitMistake, "broker.id must be"},
		{[]string{"dev", "--listen", "9092"}, cli.ExitMistake, "--listen must be host:port"},
		{[]string{"dev", "--listen", "127.0.0.1:0", "--data", file}, cli.ExitFailure, "cannot open the data folder"},
	} {
		var out strings.Builder
		root := newRootCommand()
		root.SetArgs(c.args)
		root.SetOut(&out)
		root.SetErr(&out)
		if code := cli.Execute(t.Context(), root); code != c.code || !strings.Contains(out.String(), c.want) {
			t.Errorf("%v: exit %d with %q; want %d with %q", c.args, code, out.String(), c.code, c.want)
		}
	}
}

func TestDevRemovesOnlyItsTemporaryData(t *testing.T) {
	for name, keep := range map[string]bool{"temporary": false, "with --data": true} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			t.Setenv("TMPDIR", dir)
			args := []string{"dev", "--listen", "127.0.0.1:0"}
			if keep {
				args = append(args, "--data", dir)
			}
			runUntilReady(t, args)
			if left, err := os.ReadDir(dir); err != nil || (len(left) > 0) != keep {
				t.Errorf("left %v, %v", left, err)
			}
		})
	}
}

func runUntilReady(t *testing.T, args []string) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	printed, stdout := io.Pipe()
	root := newRootCommand()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(t.Output())
	exited := make(chan int, 1)
	go func() {
		exited <- cli.Execute(ctx, root)
		_ = stdout.Close()
	}()
	line, _ := bufio.NewReader(printed).ReadString('\n')
	stop()
	if code := <-exited; code != 0 || !strings.Contains(line, "127.0.0.1:") {
		t.Fatalf("printed %q and exited with %d", line, code)
	}
}
