package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

const probeTime = time.Second

// cpuSeconds are running totals. The kernel times each process exactly, while the machine's own totals are sampled at
// its ticks, which miss most of a light load.
type cpuSeconds struct {
	others map[int]float64 // by process id; the kernel's threads too, and so the write-back that brokers cause
	own    float64         // with the client programs that have ended
}

func readCPU() (cpuSeconds, error) {
	processes, err := procfs.AllProcs()
	if err != nil {
		return cpuSeconds{}, fmt.Errorf("the benchmark needs Linux: %w", err)
	}
	others := map[int]float64{}
	for _, p := range processes {
		const runTime = 2 // the kind of clock that clock_getcpuclockid gives
		var used unix.Timespec
		if p.PID != os.Getpid() && unix.ClockGettime(int32(^p.PID<<3|runTime), &used) == nil { // it may have ended
			others[p.PID] = time.Duration(used.Nano()).Seconds()
		}
	}
	var self, clients syscall.Rusage
	err = errors.Join(syscall.Getrusage(syscall.RUSAGE_SELF, &self), syscall.Getrusage(syscall.RUSAGE_CHILDREN, &clients))
	return cpuSeconds{others, time.Duration(self.Utime.Nano() + self.Stime.Nano() + clients.Utime.Nano() + clients.Stime.Nano()).Seconds()}, err
}

// cost is what some work took.
type cost struct {
	seconds float64
	cpu     float64 // seconds, of all other processes
	ownCPU  float64
}

func timed(work func() error) (cost, error) {
	before, beforeErr := readCPU()
	start := time.Now()
	err := work()
	seconds := time.Since(start).Seconds()
	after, afterErr := readCPU()
	took := cost{seconds: seconds, ownCPU: after.own - before.own}
	for id, used := range after.others {
		took.cpu += max(used-before.others[id], 0)
	}
	return took, errors.Join(err, beforeErr, afterErr)
}

// largestResidentMiB returns the memory of the broker that has most.
func (c *cluster) largestResidentMiB(ctx context.Context) (float64, error) {
	largest := 0
	for _, b := range c.brokers {
		resident, err := b.residentBytes(ctx)
		if err != nil {
			return 0, err
		}
		largest = max(largest, resident)
	}
	return float64(largest) / mib, nil
}

func (b *broker) residentBytes(ctx context.Context) (int, error) {
	if b.process == nil {
		return reportedResidentBytes(ctx, b)
	}
	proc, err := procfs.NewProc(b.process.PID())
	if err != nil {
		return 0, err
	}
	stat, err := proc.Stat()
	return stat.ResidentMemory(), err
}

// describeMachine measures the disk under dir, and how busy the machine is with other work.
func describeMachine(dir string) (string, error) {
	idle, idleErr := timed(func() error { return sleep(context.Background(), probeTime) })
	const small, large = 4 << 10, 4 << 20
	smallRate, smallErr := syncedWritesPerSecond(dir, small)
	largeRate, largeErr := syncedWritesPerSecond(dir, large)
	return fmt.Sprintf("%d cores, %.2f of them busy beforehand; the disk appends and syncs 4 KiB in %.2f ms, and %.0f MiB/s in 4 MiB pieces",
			runtime.NumCPU(), idle.cpu/idle.seconds, 1000/smallRate, largeRate*large/(1<<20)),
		errors.Join(idleErr, smallErr, largeErr)
}

func syncedWritesPerSecond(dir string, size int) (rate float64, err error) {
	file, err := os.OpenFile(filepath.Join(dir, "probe"), os.O_WRONLY|os.O_CREATE|uncached, 0o600)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, file.Close(), os.Remove(file.Name())) }()
	data, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON) // aligned
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, syscall.Munmap(data)) }()
	_, _ = rand.Read(data) // never fails
	start, writes := time.Now(), 0
	for ; time.Since(start) < probeTime; writes++ {
		_, err := file.Write(data)
		if err := errors.Join(err, file.Sync()); err != nil {
			return 0, err
		}
	}
	return float64(writes) / time.Since(start).Seconds(), nil
}

// saveProfile saves a Samsa broker's CPU profile of the next d.
func saveProfile(ctx context.Context, b *broker, d time.Duration, file string) error {
	profile, err := b.get(ctx, fmt.Sprintf("/debug/pprof/profile?seconds=%d", int(d.Seconds())))
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o755)); err != nil {
		return err
	}
	return os.WriteFile(file, profile, 0o644)
}
