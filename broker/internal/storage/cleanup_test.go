package storage

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"samsa.dev/samsa/broker/internal/ident"
	"samsa.dev/samsa/broker/internal/record"
	"samsa.dev/samsa/broker/internal/vfs"
)

// lead appends as a leader whose followers keep up.
func (r *rig) lead(l *Log, batches ...record.Batch) {
	r.Helper()
	l.SetLeader(true)
	r.append(l, batches...)
	l.SetCommitted(l.Offsets().End)
}

func (r *rig) segmentFiles() int {
	return len(slices.DeleteFunc(r.list("/data/t-0"), func(name string) bool { return !strings.HasSuffix(name, logSuffix) }))
}

func TestARecordGoesWithinAQuarterMoreThanItsRetention(t *testing.T) {
	run(t, func(r *rig) {
		const retention = 40 * time.Minute
		l := r.log(0)
		l.Configure(r.settings.Topic("t", map[string]string{"retention.ms": fmt.Sprint(retention.Milliseconds())}))
		for minute := range 150 {
			r.lead(l, batchOf(1, 10))
			r.pass(time.Minute)
			start := l.Offsets().Start // record n was written in minute n
			oldest := time.Duration(minute+1-int(start)) * time.Minute
			if oldest > retention*5/4+r.settings.RetentionCheckInterval || start > 0 && oldest < retention {
				r.Fatalf("in minute %d the oldest record is %v old", minute, oldest)
			}
		}
		r.pass(retention + r.settings.RetentionCheckInterval)
		r.everyRestart(func() {
			r.commit()
			want(r, "an idle log", r.log(0).Offsets(), Offsets{150, 150, 150, 150, 150})
			want(r, "its files", r.segmentFiles(), 0)
			want(r, "its last epoch", r.log(0).LastEpoch(), 0)
		})
	})
}

func TestRetentionBySizeSparesFollowersAndUncommittedRecords(t *testing.T) {
	run(t, func(r *rig) {
		size := int64(len(batchOf(1, 1000)))
		r.cfg.SegmentBytes, r.cfg.RetentionBytes = 2*size, 5*size
		l := r.log(0)
		for range 20 {
			r.append(l, batchOf(1, 1000))
		}
		startAfterCheck := func() ident.Offset {
			r.pass(r.settings.RetentionCheckInterval)
			return l.Offsets().Start
		}
		l.SetCommitted(5)
		want(r, "a follower's start", startAfterCheck(), 0)
		l.SetLeader(true)
		want(r, "the start below the high watermark", startAfterCheck(), 4)
		l.SetCommitted(20)
		want(r, "the start", startAfterCheck(), 14)
		want(r, "files", r.segmentFiles(), 3)
		r.restart(r.shutDown)
		want(r, "committed", r.log(0).Committed(), 20)
	})
}

// keyed makes a batch of records written as "key=value", or as "key" for a tombstone.
func keyed(w record.Builder, records ...string) record.Batch {
	for _, text := range records {
		if key, value, ok := strings.Cut(text, "="); ok {
			w.Add(time.Now().UnixMilli(), []byte(key), []byte(value))
		} else {
			w.Add(time.Now().UnixMilli(), []byte(key), nil)
		}
	}
	return w.Batch()
}

// compacted returns a compacted log with a segment for each batch.
func (r *rig) compacted() *Log {
	r.cfg.Compact, r.cfg.Delete, r.cfg.SegmentBytes, r.cfg.MinCleanableRatio = true, false, 1, 0
	return r.log(0)
}

func (r *rig) wantRecords(l *Log, expected string) {
	r.Helper()
	records := recordsOf(r.read(l))
	var got []string
	for _, offset := range slices.Sorted(maps.Keys(records)) {
		got = append(got, fmt.Sprintf("%d:%s", offset, records[offset]))
	}
	want(r, "records", strings.Join(got, " "), expected)
}

func TestCompactionKeepsTheLastRecordOfEachKeyAtItsOffset(t *testing.T) {
	for codec := range record.Zstd + 1 {
		run(t, func(r *rig) {
			w := record.Builder{Codec: codec}
			r.lead(r.compacted(), keyed(w, "a=1", "b=1", "c=1"), keyed(w, "a=2"), keyed(w, "c=2", "a=3"), keyed(w, "b=2"))
			r.pass(time.Minute)
			r.everyRestart(func() {
				r.wantRecords(r.log(0), "1:b=1 4:c=2 5:a=3 6:b=2")
				want(r, "batches", len(r.read(r.log(0))), 3)
			})
		})
	}
}

func TestCompactionAndRetentionActOnOneLog(t *testing.T) {
	run(t, func(r *rig) {
		var w record.Builder
		l := r.compacted()
		r.cfg.Delete, r.cfg.Retention = true, time.Hour
		l.Configure(r.cfg)
		r.lead(l, keyed(w, "a=1"), keyed(w, "a=2", "b=1"), keyed(w, "c=1"))
		r.pass(30 * time.Minute)
		r.wantRecords(l, "1:a=2 2:b=1 3:c=1")
		r.lead(l, keyed(w, "b=2"))
		r.pass(40 * time.Minute)
		r.wantRecords(l, "4:b=2")
		r.lead(l, keyed(w, "b=3"), keyed(w, "c=2"))
		r.pass(time.Minute)
		r.everyRestart(func() { r.wantRecords(r.log(0), "5:b=3 6:c=2") })
	})
}

func TestOnePassMergesSegmentsThatKeepNothingAndSparesRecordsWithoutAKey(t *testing.T) {
	run(t, func(r *rig) {
		var w record.Builder
		l := r.compacted()
		w.Add(time.Now().UnixMilli(), nil, []byte("old"))
		keyless := w.Batch()
		r.lead(l, keyed(w, "a=0"), keyless, keyless)
		for i := range 20 {
			r.lead(l, keyed(w, fmt.Sprintf("a=%d", i+1)))
		}
		r.pass(r.settings.CleanerBackoff + 2*time.Second)
		r.everyRestart(func() { r.wantRecords(r.log(0), "1:=old 2:=old 21:a=19 22:a=20") })
		want(r, "segments", len(r.log(0).segments), 6)
	})
}

func TestCompactionNoticesADamagedOffsetAndDropsNothing(t *testing.T) {
	for name, flip := range map[string]struct{ at, bit int }{
		"base offset up": {7, 0x10}, "base offset down": {7, 0x02}, "negative length": {23, 0x80}, "shorter": {26, 0x01},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, func(r *rig) {
				var w record.Builder
				size := len(keyed(w, "a=1", "b=1"))
				r.compacted()
				r.cfg.SegmentBytes = int64(3 * size)
				r.lead(r.log(0), keyed(w, "a=1", "b=1"), keyed(w, "c=1", "d=1"), keyed(w, "e=1", "f=1"), keyed(w, "g=1"))
				r.pass(3 * time.Second)
				data := r.file(firstSegment)
				data[size+flip.at] ^= byte(flip.bit)
				r.must(vfs.WriteFile(r.disk.Mount(), firstSegment, data))
				r.pass(time.Minute)
				wantError(r, r.log(0).Damage(), ErrCorrupt)
				want(r, "the file", string(r.file(firstSegment)), string(data))
			})
		})
	}
}

func TestCompactionDoesNotWaitForTheNextCheckpoint(t *testing.T) {
	run(t, func(r *rig) {
		var w record.Builder
		r.restart(func() {
			r.shutDown()
			r.settings.CleanerBackoff = 100 * time.Millisecond
		})
		l := r.compacted()
		r.lead(l, keyed(w, "a=1"), keyed(w, "a=2"), keyed(w, "a=3"))
		r.pass(checkpointInterval - time.Second)
		r.wantRecords(l, "1:a=2 2:a=3")
	})
}

func TestAFollowerOfACompactedLogLearnsItsEpochsAndProducers(t *testing.T) {
	run(t, func(r *rig) {
		l := r.compacted()
		for _, step := range []struct {
			epoch    ident.LeaderEpoch
			producer *record.Producer
		}{{1, nil}, {1, &record.Producer{ID: 9}}, {1, &record.Producer{ID: 9, Sequence: 2}}, {2, nil}, {2, nil}, {2, nil}, {3, nil}} {
			_, err := l.Append(keyed(record.Builder{Producer: step.producer}, "a=1", "a=2"), step.epoch)
			r.must(err)
		}
		r.lead(l)
		r.pass(time.Minute)
		r.wantRecords(l, "11:a=2 12:a=1 13:a=2")
		follower := r.log(1)
		r.must(follower.Replicate(slices.Concat(r.read(l)...)))
		wantEpochEnd(r, follower, 1, 1, 6)
		wantEpochEnd(r, follower, 2, 2, 12)
		want(r, "retry", r.produce(follower, 0, 2), Appended{Base: 4, End: 6, Duplicate: true})
		r.refuse(follower, 0, 6, kerr.OutOfOrderSequenceNumber)
	})
}

func TestATombstoneWaitsForItsRetentionAndForTheFloor(t *testing.T) {
	run(t, func(r *rig) {
		var w record.Builder
		r.cfg.DeleteRetention = 10 * time.Minute
		l := r.compacted()
		r.lead(l, keyed(w, "a=1", "b=1"), keyed(w, "a"), keyed(w, "b"), keyed(w, "c=1"))
		l.SetTombstoneFloor(3)
		r.pass(9 * time.Minute)
		r.wantRecords(l, "2:a= 3:b= 4:c=1")
		want(r, "compacted", l.Compacted(), 4)
		r.pass(3 * time.Minute)
		r.wantRecords(l, "3:b= 4:c=1")
		passes := r.store.Stats().Compactions
		r.pass(time.Hour)
		want(r, "passes with nothing to do", r.store.Stats().Compactions, passes)
		l.SetTombstoneFloor(4)
		r.pass(time.Minute)
		r.wantRecords(l, "4:c=1")
	})
}

func TestCompactionKeepsToItsLagsAndToCommittedRecords(t *testing.T) {
	run(t, func(r *rig) {
		var w record.Builder
		r.cfg.MinCompactionLag = 5 * time.Minute
		l := r.compacted()
		r.append(l, keyed(w, "a=1"), keyed(w, "a=2"), keyed(w, "a=3"), keyed(w, "a=4"))
		l.SetCommitted(2)
		r.pass(4 * time.Minute)
		r.wantRecords(l, "0:a=1 1:a=2 2:a=3 3:a=4")
		r.pass(2 * time.Minute)
		r.wantRecords(l, "1:a=2 2:a=3 3:a=4")
		r.cfg.MinCleanableRatio, r.cfg.MaxCompactionLag = 0.99, 10*time.Minute
		r.lead(r.log(0))
		r.pass(3 * time.Minute)
		r.wantRecords(l, "1:a=2 2:a=3 3:a=4")
		r.pass(2 * time.Minute)
		r.wantRecords(l, "2:a=3 3:a=4")
	})
}

func TestCompactionOfMoreKeysThanFitInMemoryTakesSeveralPasses(t *testing.T) {
	run(t, func(r *rig) {
		r.memory = 64 << 10
		r.restart(r.shutDown)
		r.compacted()
		r.cfg.SegmentBytes = 8 << 10
		l := r.log(0)
		const keys = 1000
		for i := range 2 * keys {
			r.lead(l, keyed(record.Builder{}, fmt.Sprintf("%d=%d", i%keys, i)))
		}
		r.lead(l, keyed(record.Builder{}, "last="+strings.Repeat("x", 8<<10)))
		before := r.segmentFiles()
		r.pass(5 * time.Minute)
		want(r, "records", len(recordsOf(r.read(l))), keys+1)
		if passes := r.store.Stats().Compactions; passes < 5 || r.segmentFiles() >= before {
			r.Fatalf("%d passes left %d of %d segments", passes, r.segmentFiles(), before)
		}
	})
}

func TestACrashAtAnyStepOfACompactionLosesNoKey(t *testing.T) {
	for step := 1; step < 40; step++ {
		run(t, func(r *rig) {
			var w record.Builder
			r.lead(r.compacted(), keyed(w, "a=1", "b=1"), keyed(w, "a=2", "c=1"), keyed(w, "c=2"), keyed(w, "d=1"))
			r.cfg.SegmentBytes = 160
			l := r.log(0)
			appended := r.read(l)
			r.pass(checkpointInterval + time.Second)
			r.disk.CrashAfter(step)
			r.pass(r.settings.CleanerBackoff)
			r.restart([]func(){r.disk.PowerCut, r.disk.Crash}[step%2])
			r.must(explainsCompacted(appended, r.read(r.log(0)), 0))
			r.pass(time.Minute)
			r.wantRecords(r.log(0), "1:b=1 2:a=2 4:c=2 5:d=1")
			want(r, "files besides the segments", len(r.list("/data/t-0"))-len(r.log(0).segments), 1)
		})
	}
}
