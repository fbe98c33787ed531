//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"samsa.dev/samsa/broker/status"
	"samsa.dev/samsa/test/process"
)

const (
	clientPort   = 9092
	internalPort = 9091
	httpPort     = 8080

	// launcher shows the broker its machine's own boot id, and joins a cgroup if one is named.
	launcher = `mount --bind "$1" /proc/sys/kernel/random/boot_id && { [ -z "$2" ] || echo 0 >"$2"; } && exec "$3" broker "$4"`
)

var web = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: 5 * time.Second}

// broker is a machine, and the process on it.
type broker struct {
	id            int
	machine, host string
	disk          disk
	program       string
	files         string // the start of the names of its files outside the disk
	cgroupProcs   string
	boots         int
	process       *process.Process // nil while it is meant to be down
}

func (b *broker) String() string  { return fmt.Sprintf("broker %d", b.id) }
func (b *broker) address() string { return fmt.Sprintf("%s:%d", b.host, clientPort) }
func (b *broker) data() string    { return filepath.Join(string(b.disk), "data") }

func (b *broker) configure(zookeeper, extra string) error {
	properties := fmt.Sprintf("broker.id=%d\nlog.dirs=%s\nzookeeper.connect=%s\nlisteners=PLAINTEXT://%s\n", b.id, b.data(), zookeeper, b.address()) +
		fmt.Sprintf("internal.listener=%s:%d\nhttp.listener=%[1]s:%[3]d\nhttp.pprof.enable=true\nbroker.rack=%[1]s\n", b.host, internalPort, httpPort)
	return os.WriteFile(b.files+".properties", []byte(properties+extra), 0o644)
}

// start starts the process, or lets a paused one go on.
func (b *broker) start() (err error) {
	if b.process != nil {
		b.process.Signal(syscall.SIGCONT)
		return nil
	}
	if err := os.WriteFile(b.files+".boot", fmt.Appendf(nil, "boot-%d\n", b.boots), 0o644); err != nil {
		return err
	}
	cmd := exec.Command("nsenter", "--net=/run/netns/"+b.machine, "unshare", "--mount", "--propagation=slave",
		"sh", "-c", launcher, "sh", b.files+".boot", b.cgroupProcs, b.program, b.files+".properties")
	b.process, err = process.Start(cmd, b.files+".log")
	return err
}

func (b *broker) kill() {
	if b.process != nil {
		b.process.Kill()
		b.process = nil
	}
}

func (b *broker) pause() {
	if b.process != nil {
		b.process.Signal(syscall.SIGSTOP)
	}
}

// stop is a controlled shutdown.
func (b *broker) stop() error {
	defer b.kill()
	b.process.Signal(syscall.SIGTERM)
	select {
	case <-b.process.Done():
		return nil
	case <-time.After(patience):
		b.process.Signal(syscall.SIGQUIT) // leaves its goroutines in its log
		<-b.process.Done()
		return fmt.Errorf("%v does not stop on SIGTERM", b)
	}
}

// collapsed returns an error if the process has ended though nobody ended it.
func (b *broker) collapsed() error {
	if b.process == nil {
		return nil
	}
	select {
	case <-b.process.Done():
		return fmt.Errorf("%v stopped by itself:\n%s", b, b.process.LogTail())
	default:
		return nil
	}
}

func (b *broker) get(ctx context.Context, path string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprintf("http://%s:%d%s", b.host, httpPort, path), nil)
	if err != nil {
		return nil, err
	}
	response, err := web.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	return io.ReadAll(response.Body)
}

func (b *broker) status(ctx context.Context) (s status.Broker, err error) {
	document, err := b.get(ctx, status.Path)
	if err == nil {
		err = json.Unmarshal(document, &s)
	}
	return s, err
}

// metric returns a figure that has no labels.
func (b *broker) metric(ctx context.Context, name string) (value float64, err error) {
	page, err := b.get(ctx, "/metrics")
	if err != nil {
		return 0, err
	}
	_, rest, _ := bytes.Cut(page, []byte("\n"+name+" "))
	if _, err := fmt.Sscan(string(rest), &value); err != nil {
		return 0, fmt.Errorf("reading %s of %v: %w", name, b, err)
	}
	return value, nil
}

// segments returns the names of a partition's segment files, in order.
func (b *broker) segments(folder string) []string {
	names, _ := filepath.Glob(filepath.Join(b.data(), folder, "*.log")) // fails only on a bad pattern
	return names
}
