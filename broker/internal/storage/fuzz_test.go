package storage

import (
	"bytes"
	"errors"
	"slices"
	"testing"
	"time"

	"samsa.dev/samsa/broker/internal/record"
	"samsa.dev/samsa/broker/internal/vfs"
)

// damageAndRecover overwrites part of a file after a crash. Whatever the log then serves must be what was appended.
func damageAndRecover(t *testing.T, path string, position uint16, garbage []byte, truncate bool) {
	run(t, func(r *rig) {
		for i := range 6 {
			r.append(r.log(0), batchOf(2, 100+i%2*testDirectBytes))
		}
		appended := r.read(r.log(0))
		r.pass(2 * time.Second)
		r.disk.Crash()
		data := r.file(path)
		at := int(position) % len(data)
		if copy(data[at:], garbage); truncate {
			data = data[:at]
		}
		r.must(vfs.WriteFile(r.disk.Mount(), path, data))
		r.restart(func() {})
		served, err := readAll(r.log(0), 1000)
		if errors.Is(err, ErrCorrupt) {
			want(r, "intact", r.intact(0), false)
			return
		}
		r.must(err)
		same := func(a, b record.Batch) bool { return bytes.Equal(a, b) }
		if len(served) > len(appended) || !slices.EqualFunc(served, appended[:len(served)], same) {
			r.Fatalf("%d batches are served, which are not those appended", len(served))
		}
	})
}

func fuzzFile(f *testing.F, path string) {
	for _, position := range []uint16{0, 9, 200, 4096, 4500, 8200, 12300, 20000} {
		f.Add(position, []byte{0xff, 0, 0xff}, false)
		f.Add(position, []byte{}, true)
	}
	f.Fuzz(func(t *testing.T, position uint16, garbage []byte, truncate bool) {
		damageAndRecover(t, path, position, garbage, truncate)
	})
}

func FuzzSegmentRecovery(f *testing.F) { fuzzFile(f, firstSegment) }

func FuzzJournalRecovery(f *testing.F) { fuzzFile(f, "/data/journal/0000") }
