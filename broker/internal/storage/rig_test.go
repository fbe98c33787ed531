package storage

import (
	"bytes"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"samsa.dev/samsa/broker/config"
	"samsa.dev/samsa/broker/internal/ident"
	"samsa.dev/samsa/broker/internal/record"
	"samsa.dev/samsa/broker/internal/vfs"
)

const testDirectBytes = 4 << 10

// smallLimits bring every threshold within reach of a short test.
func smallLimits(int64) limits {
	return limits{
		journalBytes: 256 << 10, journalFileBytes: 32 << 10, headroomBytes: 256 << 10,
		directBytes: testDirectBytes, indexFileBytes: 16 << 10, stall: time.Hour,
	}
}

// rig is a Store on a disk in memory, which a test can crash and reopen.
type rig struct {
	testing.TB
	disk     *vfs.Disk
	settings *config.Broker
	cfg      config.Topic
	memory   int64
	limits   func(int64) limits
	store    *Store
}

func newRig(t testing.TB, seed uint64) *rig {
	t.Helper()
	settings, _, err := config.Load(nil)
	r := &rig{TB: t, disk: vfs.NewDisk(seed), settings: settings, memory: 1 << 20, limits: smallLimits}
	r.must(err)
	r.cfg = settings.Topic("t", nil)
	t.Cleanup(r.abandon)
	return r
}

// run gives a test an open rig and a fake clock.
func run(t *testing.T, test func(*rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 1)
		r.open()
		test(r)
	})
}

// runFullSize is run with the thresholds of a real broker.
func runFullSize(t *testing.T, test func(*rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 1)
		r.memory, r.limits = 64<<20, limitsFor
		r.open()
		test(r)
	})
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) options() Options {
	settings := r.settings
	return Options{
		FS: r.disk.Mount(), Dir: "/data", Broker: 1, MemoryBytes: r.memory,
		Settings: func() *config.Broker { return settings }, Logger: slog.New(slog.DiscardHandler),
	}
}

func (r *rig) open() {
	r.Helper()
	var err error
	r.store, err = open(r.options(), r.limits)
	r.must(err)
}

// abandon ends the goroutines of a Store, whose process may have crashed.
func (r *rig) abandon() {
	if r.store != nil {
		_ = r.store.Close()
		r.store = nil
	}
}

// restart reopens the Store after a fault of the disk.
func (r *rig) restart(fault func()) {
	r.Helper()
	fault()
	r.abandon()
	r.open()
}

func (r *rig) shutDown() { r.must(r.store.Close()) }

// everyRestart runs check now, and after each way of stopping.
func (r *rig) everyRestart(check func()) {
	r.Helper()
	check()
	for _, fault := range []func(){r.disk.PowerCut, r.disk.Crash, r.shutDown} {
		r.restart(fault)
		check()
	}
}

func partition(index int) ident.Partition {
	return ident.Partition{Topic: ident.UUID{1}, Index: int32(index)}
}

func (r *rig) log(index int) *Log {
	r.Helper()
	l, err := r.store.Log(partition(index), "t", r.cfg, func() {})
	r.must(err)
	return l
}

// append commits batches in epoch 0.
func (r *rig) append(l *Log, batches ...record.Batch) {
	r.Helper()
	for _, b := range batches {
		_, err := l.Append(b, 0)
		r.must(err)
	}
	r.commit()
}

func (r *rig) commit() {
	r.store.Flush()
	synctest.Wait()
}

func (r *rig) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// batchOf returns a batch of about the given size, stamped now.
func batchOf(records, size int) record.Batch { return producedBy(nil, records, size) }

func producedBy(p *record.Producer, records, size int) record.Batch {
	w := record.Builder{Producer: p}
	for i := range records {
		w.Add(time.Now().UnixMilli(), nil, bytes.Repeat([]byte{byte('a' + i%26)}, size/records))
	}
	return w.Batch()
}

// readAll returns every batch of a log, read in steps of the given size.
func readAll(l *Log, step int) (batches []record.Batch, err error) {
	offsets := l.Offsets()
	for from := offsets.Start; from < offsets.End; {
		result, err := l.Read(Query{From: from, Limit: offsets.End, MaxBytes: step, AtLeastOne: true, AllowFile: true}, nil)
		if err != nil {
			return nil, err
		}
		data, err := contents(result)
		if err != nil || result.Next == from {
			return batches, err
		}
		for from = result.Next; len(data) > 0; {
			var b record.Batch
			if b, data, err = record.Next(data); err != nil {
				return nil, err
			}
			batches = append(batches, b)
		}
	}
	return batches, nil
}

func contents(result Result) ([]byte, error) {
	if result.File == nil {
		return result.Bytes, nil
	}
	var out bytes.Buffer
	if _, err := result.File.WriteTo(&out); err != nil {
		return nil, err
	}
	return out.Bytes(), result.File.Close()
}

func (r *rig) read(l *Log) []record.Batch {
	r.Helper()
	batches, err := readAll(l, 100<<10)
	r.must(err)
	return batches
}

func (r *rig) list(path string) []string {
	r.Helper()
	names, err := r.disk.Mount().List(path)
	r.must(ignoreMissing(err))
	return names
}

func (r *rig) file(path string) []byte {
	r.Helper()
	data, err := vfs.ReadFile(r.disk.Mount(), path)
	r.must(err)
	return data
}

func (r *rig) flipByte(path string, at int) {
	r.Helper()
	data := r.file(path)
	data[at] ^= 0x10
	r.must(vfs.WriteFile(r.disk.Mount(), path, data))
}

const firstSegment = "/data/t-0/00000000000000000000.log"

func want[T comparable](t testing.TB, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Fatalf("%s: got %v, want %v", what, got, wanted)
	}
}
