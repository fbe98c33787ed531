package storage

import (
	"testing"
	"time"

	"samsa.dev/samsa/broker/config"
	"samsa.dev/samsa/broker/internal/ident"
)

func TestWithoutSyncOnAckAPowerCutLosesNoMoreThanTheFlushPolicyAllows(t *testing.T) {
	run(t, func(r *rig) {
		r.cfg.SyncOnAck = false
		policies := []struct {
			messages int64
			interval time.Duration
			mayLose  ident.Offset // at one record each 10 ms
		}{{7, config.Forever, 6}, {1 << 40, 55 * time.Millisecond, 6}}
		for _, policy := range policies {
			r.cfg.FlushMessages, r.cfg.FlushInterval = policy.messages, policy.interval
			var lostEver ident.Offset
			for round := range 20 {
				l := r.log(0)
				r.commit()
				for i := range 30 + round {
					r.append(l, batchOf(1, 10+i%3*testDirectBytes))
					r.pass(10 * time.Millisecond)
				}
				reported := l.Offsets().Durable
				want(r, "reported", reported, l.Offsets().End)
				r.restart(r.disk.PowerCut)
				lostEver = max(lostEver, reported-r.log(0).Offsets().End)
				want(r, "intact", r.intact(0), false)
				r.must(r.store.Acknowledge())
			}
			if lostEver == 0 || lostEver > policy.mayLose {
				r.Fatalf("%+v: lost up to %d records", policy, lostEver)
			}
		}
	})
}

func TestAFlushPolicyChangesLive(t *testing.T) {
	run(t, func(r *rig) {
		relaxed := r.cfg
		relaxed.SyncOnAck = false
		l := r.log(0)
		l.Configure(relaxed)
		r.commit()
		r.append(l, batchOf(1, 10))
		l.Configure(r.cfg)
		r.commit()
		r.everyRestart(func() {
			want(r, "intact", r.intact(0), true)
			want(r, "end", r.log(0).Offsets().End, 1)
		})
	})
}

func TestAFlushHoldsUpNoRecordUntilFlushMessagesAreUnsynced(t *testing.T) {
	for _, size := range []int{10, directBytes / 2, directBytes} {
		for appends := range ident.Offset(24) {
			runFullSize(t, func(r *rig) {
				r.cfg.SyncOnAck, r.cfg.FlushMessages, r.cfg.FlushInterval = false, 20, config.Forever
				l := r.log(0)
				r.commit()
				r.disk.SetSyncLatency(time.Second)
				for range appends {
					r.append(l, batchOf(1, size))
				}
				want(r, "reported", l.Offsets().Durable, min(appends, 19))
				r.disk.SetSyncLatency(0)
				r.pass(2 * time.Minute)
				want(r, "reported after the flush", l.Offsets().Durable, appends)
				r.restart(r.disk.Crash)
				want(r, "batches", len(r.read(r.log(0))), int(appends))
			})
		}
	}
}

func TestWithoutSyncOnAckAStreamOfSmallAppendsIsWrittenOnce(t *testing.T) {
	run(t, func(r *rig) {
		r.cfg.SyncOnAck = false
		busy, quiet := r.log(0), r.log(1)
		for range 300 {
			r.append(busy, batchOf(1, testDirectBytes/4))
			r.pass(10 * time.Millisecond)
		}
		stats := r.store.Stats()
		if stats.DirectBytes < stats.AppendedBytes*9/10 {
			r.Fatalf("%d of %d bytes skipped the journal", stats.DirectBytes, stats.AppendedBytes)
		}
		r.append(quiet, batchOf(1, testDirectBytes/4))
		want(r, "direct bytes after a lone append", r.store.Stats().DirectBytes, stats.DirectBytes)
		r.pass(r.cfg.FlushInterval)
		r.everyRestart(func() { want(r, "batches", len(r.read(r.log(0))), 300) })
	})
}

func TestAFailedFlushFailsTheStore(t *testing.T) {
	run(t, func(r *rig) {
		r.cfg.SyncOnAck = false
		l := r.log(0)
		r.commit()
		r.append(l, batchOf(1, 10))
		r.disk.FailSyncs(1)
		r.pass(r.cfg.FlushInterval)
		want(r, "failed", r.store.Err() != nil, true)
		r.restart(r.disk.Crash)
		want(r, "intact", r.intact(0), false)
	})
}

func TestALogWhoseUnflushedDirectWritesWentWithItsFolderIsNotIntact(t *testing.T) {
	run(t, func(r *rig) {
		r.cfg.SyncOnAck = false
		l := r.log(0)
		r.commit()
		r.append(l, batchOf(1, 10), batchOf(1, testDirectBytes))
		r.restart(func() {
			r.disk.Crash()
			r.must(r.disk.Mount().RemoveAll("/data/t-0"))
		})
		want(r, "intact", r.intact(0), false)
	})
}
