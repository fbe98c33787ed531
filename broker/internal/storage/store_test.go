package storage

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"samsa.dev/samsa/broker/config"
	"samsa.dev/samsa/broker/internal/ident"
	"samsa.dev/samsa/broker/internal/vfs"
)

func (r *rig) intact(index int) bool { return slices.Contains(r.store.Intact(), partition(index)) }

func wantMessage(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want one with %q", err, text)
	}
}

func TestAFolderKeepsItsIdentityAndRefusesOthers(t *testing.T) {
	run(t, func(r *rig) {
		r.must(r.store.BindCluster("ours"))
		expected := Identity{Cluster: "ours", Disk: r.store.Identity().Disk}
		r.everyRestart(func() {
			expected.Starts++
			want(r, "identity", r.store.Identity(), expected)
			wantMessage(r, r.store.BindCluster("theirs"), "belongs to cluster ours")
		})
		_, err := Open(r.options())
		wantError(r, err, vfs.ErrLocked)
		r.shutDown()
		other := r.options()
		other.Broker = 2
		_, err = Open(other)
		wantMessage(r, err, "belongs to broker 1")
		r.flipByte("/data/checkpoint", 3)
		_, err = Open(r.options())
		wantMessage(r, err, "checkpoint is unreadable")
	})
}

func TestAnIdleLogReachesItsFileAndThenCostsNothing(t *testing.T) {
	run(t, func(r *rig) {
		r.append(r.log(0), batchOf(3, 100), batchOf(3, 100))
		r.pass(2 * time.Second)
		if !bytes.Equal(r.file(firstSegment), slices.Concat(r.read(r.log(0))...)) {
			r.Fatal("the file is not the log's batches")
		}
		r.pass(checkpointInterval)
		before := r.store.Stats()
		r.pass(10 * time.Minute)
		want(r, "figures", r.store.Stats(), before)
		want(r, "memory", before.MemoryBytes, 0)
		want(r, "spans in memory", len(r.log(0).active().spans), 0)
		want(r, "open files, the journal's included", r.disk.OpenFiles(), 1)
	})
}

func TestThousandsOfQuietLogsAreWrittenAndSyncedLessOften(t *testing.T) {
	runFullSize(t, func(r *rig) {
		const logs, rounds = 4000, 12
		for range rounds {
			for i := range logs {
				_, err := r.log(i).Append(batchOf(1, 10), 0)
				r.must(err)
			}
			r.commit()
			r.pass(2 * time.Second)
		}
		want(r, "checkpoints, the start's included", r.store.Stats().Checkpoints, 2)
		r.restart(r.disk.PowerCut)
		want(r, "batches", len(r.read(r.log(logs-1))), rounds)
	})
}

func TestALargeAppendIsWrittenOnce(t *testing.T) {
	run(t, func(r *rig) {
		l := r.log(0)
		r.commit()
		before := r.store.Stats().JournalBytes
		r.append(l, batchOf(1, 200<<10))
		want(r, "journal bytes", r.store.Stats().JournalBytes-before, vfs.BlockSize)
		r.everyRestart(func() { want(r, "batches", len(r.read(r.log(0))), 1) })
	})
}

func TestLargeAppendsStayInMemoryUntilTheyAreReadAndNoLonger(t *testing.T) {
	runFullSize(t, func(r *rig) {
		leader, follower := r.log(0), r.log(1)
		leader.SetLeader(true)
		for next := range ident.Offset(40) {
			r.append(leader, batchOf(1, directBytes))
			r.append(follower, batchOf(1, directBytes))
			r.pass(writeBackDelay / 3)
			leader.SetCommitted(next + 1)
			follower.SetCommitted(next + 1)
			r.pass(writeBackDelay / 3)
			_, err := leader.Read(Query{From: next, Limit: next + 1, AtLeastOne: true, Consumer: true}, nil)
			r.must(err)
			want(r, "a read missed the tail", leader.readers.cacheBytes > 0, false)
			if follower.tailBytes > 3*directBytes {
				r.Fatalf("a follower keeps %d bytes", follower.tailBytes)
			}
		}
		r.pass(3 * writeBackDelay)
		want(r, "memory at rest", r.store.Stats().MemoryBytes, 0)
	})
}

func TestReserveKeepsMemoryAndTheJournalBounded(t *testing.T) {
	run(t, func(r *rig) {
		r.disk.SetSyncLatency(5 * time.Millisecond)
		for i := range 3000 {
			b := batchOf(1, 2000)
			r.must(r.store.Reserve(r.Context(), len(b)))
			_, err := r.log(i%40).Append(b, 0)
			r.must(err)
			if stats := r.store.Stats(); stats.MemoryBytes > r.memory+maxChunkBytes || stats.JournalBytes > 700<<10 {
				r.Fatalf("after %d appends: %+v", i, stats)
			}
		}
		if files := len(r.list("/data/journal")); files > 10 {
			r.Fatalf("the journal has %d files", files)
		}
	})
}

func TestReserveEndsWithItsContext(t *testing.T) {
	run(t, func(r *rig) {
		l := r.log(0)
		r.disk.SetSyncLatency(time.Minute)
		ctx, cancel := context.WithTimeout(r.Context(), time.Second)
		defer cancel()
		var err error
		for err == nil {
			r.append(l, batchOf(1, 2000))
			err = r.store.Reserve(ctx, 2000)
		}
		wantError(r, err, context.DeadlineExceeded)
	})
}

func TestTruncatedBytesStayInTheirFileUntilTheTruncationIsDurable(t *testing.T) {
	run(t, func(r *rig) {
		l := r.log(0)
		r.append(l, batchOf(1, 100), batchOf(1, 100))
		r.pass(2 * checkpointInterval)
		before := string(r.file(firstSegment))
		r.disk.SetSyncLatency(time.Minute)
		r.must(l.Truncate(1))
		r.append(l, batchOf(1, testDirectBytes))
		r.pass(time.Minute)
		want(r, "the file is unchanged", string(r.file(firstSegment)) == before, true)
		r.disk.SetSyncLatency(0)
		r.pass(5 * time.Minute)
		want(r, "file size", len(r.file(firstSegment)), len(batchOf(1, 100))+len(batchOf(1, testDirectBytes)))
	})
}

func TestAFileThatOutlivesItsFoldersMarkerIsNotTrusted(t *testing.T) {
	run(t, func(r *rig) {
		l := r.log(0)
		r.commit()
		r.append(l, batchOf(1, 10), batchOf(1, testDirectBytes), batchOf(1, 10))
		marker := "/data/t-0/" + l.marker()
		r.disk.Crash()
		r.must(r.disk.Mount().RemoveAll(marker))
		r.restart(func() {})
		want(r, "batches", len(r.read(r.log(0))), 1)
	})
}

func TestDoubtLastsUntilItIsAcknowledged(t *testing.T) {
	run(t, func(r *rig) {
		r.append(r.log(0), batchOf(1, 10))
		r.append(r.log(1), batchOf(1, 10))
		r.shutDown()
		r.must(r.disk.Mount().RemoveAll("/data/t-0"))
		r.open()
		r.everyRestart(func() {
			want(r, "the log without a folder", r.intact(0), false)
			want(r, "its end", r.log(0).Offsets().End, 0)
			want(r, "the other", r.intact(1), true)
		})
		r.must(r.store.Acknowledge())
		r.everyRestart(func() { want(r, "acknowledged", r.intact(0), true) })
	})
}

func TestAFailedSyncFailsTheStore(t *testing.T) {
	run(t, func(r *rig) {
		l := r.log(0)
		r.append(l, batchOf(1, 10))
		r.disk.FailSyncs(1)
		r.append(l, batchOf(1, 10))
		<-r.store.Failed()
		want(r, "durable", l.Offsets().Durable, 1)
		_, err := l.Append(batchOf(1, 10), 0)
		wantError(r, err, kerr.KafkaStorageError)
		wantMessage(r, r.store.Close(), "the disk failed")
		r.open()
		want(r, "intact", r.intact(0), false)
	})
}

func TestCorruptionIsNeverServed(t *testing.T) {
	const size = 10_000
	second := len(batchOf(1, size))
	for name, position := range map[string]int{"value": second + 500, "offset": second + 7, "length": second + 9, "epoch": second + 15, "magic": second + 16} {
		t.Run(name, func(t *testing.T) {
			run(t, func(r *rig) {
				for range 10 {
					r.append(r.log(0), batchOf(1, size))
				}
				r.pass(3 * time.Second)
				want(r, "batches before the damage", len(r.read(r.log(0))), 10)
				r.flipByte(firstSegment, position)
				_, err := readAll(r.log(0), 1<<20)
				wantError(r, err, ErrCorrupt)
				r.must(r.store.Acknowledge())
				r.commit()
				r.everyRestart(func() { want(r, "intact", r.intact(0), false) })
				r.must(r.store.SetAside(partition(0)))
				want(r, "the new log's end", r.log(0).Offsets().End, 0)
				want(r, "the new log is intact", r.intact(0), false)
				want(r, "folders set aside", len(r.list("/data/set-aside")), 1)
			})
		})
	}
}

func TestDamageInTheJournalIsNotATornTail(t *testing.T) {
	for name, c := range map[string]struct {
		batch  int
		intact bool
		end    ident.Offset
	}{"middle": {1, false, 4}, "tail": {3, true, 3}} {
		t.Run(name, func(t *testing.T) {
			run(t, func(r *rig) {
				l := r.log(0)
				r.commit()
				for range 4 {
					r.append(l, batchOf(1, 10))
				}
				r.pass(2 * time.Second)
				victim := r.read(l)[c.batch]
				r.disk.Crash()
				for _, name := range r.list("/data/journal") {
					if at := bytes.Index(r.file("/data/journal/"+name), victim); at >= 0 {
						r.flipByte("/data/journal/"+name, at)
					}
				}
				r.restart(func() {})
				r.commit()
				want(r, "intact", r.intact(0), c.intact)
				want(r, "batches", len(r.read(r.log(0))), int(c.end))
				want(r, "file size", int64(len(r.file(firstSegment))), r.log(0).Size())
			})
		})
	}
}

func TestATopicMadeAgainNeverServesTheOldRecords(t *testing.T) {
	run(t, func(r *rig) {
		r.append(r.log(0), batchOf(5, testDirectBytes))
		again := ident.Partition{Topic: ident.UUID{2}}
		l, err := r.store.Log(again, "t", r.cfg, nil)
		r.must(err)
		r.append(l, batchOf(1, testDirectBytes))
		want(r, "folders set aside", len(r.list("/data/set-aside")), 1)
		r.must(r.store.Remove([]ident.Partition{partition(0)}))
		r.everyRestart(func() {
			l, err := r.store.Log(again, "t", r.cfg, nil)
			r.must(err)
			want(r, "records", len(recordsOf(r.read(l))), 1)
			want(r, "folders set aside after the tombstone", len(r.list("/data/set-aside")), 0)
		})
	})
}

func TestUnknownFilesAreNeverDeleted(t *testing.T) {
	run(t, func(r *rig) {
		fsys := r.disk.Mount()
		for _, folder := range []string{"/data/lost+found", "/data/other-3", "/data/t-0"} {
			r.must(errors.Join(fsys.MkdirAll(folder), vfs.WriteFile(fsys, folder+"/00000000000000000000.log", []byte("theirs"))))
		}
		r.append(r.log(0), batchOf(1, 10))
		r.must(r.store.Remove([]ident.Partition{partition(0)}))
		r.restart(r.disk.Crash)
		r.pass(time.Minute)
		for _, folder := range []string{"/data/lost+found", "/data/other-3", "/data/set-aside/" + r.list("/data/set-aside")[0]} {
			want(r, folder, string(r.file(folder+"/00000000000000000000.log")), "theirs")
		}
		_, err := r.store.Log(partition(1), "../t", r.cfg, nil)
		wantError(r, err, kerr.InvalidTopicException)
	})
}

func TestThousandsOfLogsComeAndGoInAFewSyncs(t *testing.T) {
	run(t, func(r *rig) {
		r.disk.SetSyncLatency(time.Millisecond)
		began := time.Now()
		var ids []ident.Partition
		for i := range 2000 {
			r.log(i)
			ids = append(ids, partition(i))
		}
		l := r.log(0)
		r.must(r.store.Remove(ids))
		if syncs := time.Since(began).Milliseconds(); syncs > 50 {
			r.Fatalf("%d syncs", syncs)
		}
		_, err := l.Append(batchOf(1, 10), 0)
		wantError(r, err, kerr.NotLeaderForPartition)
		r.restart(r.disk.PowerCut)
		r.pass(time.Second)
		want(r, "logs", r.store.Stats().Logs, 0)
		want(r, "names", strings.Join(slices.Concat(r.list("/data"), r.list("/data/trash")), " "), "checkpoint journal samsa.json trash")
	})
}

func TestANearlyFullDiskRefusesAppendsAndRecovers(t *testing.T) {
	run(t, func(r *rig) {
		r.disk.SetCapacity(2 << 20)
		r.pass(time.Second)
		l := r.log(0)
		var err error
		for err == nil {
			r.pass(100 * time.Millisecond)
			_, err = l.Append(batchOf(1, 10_000), 0)
		}
		wantError(r, err, kerr.KafkaStorageError)
		want(r, "full", r.store.Stats().DiskFull, true)
		want(r, "batches", len(r.read(l)), int(l.Offsets().End))
		offsets, err := r.store.Log(ident.Partition{Topic: ident.UUID{3}}, config.OffsetsTopic, r.cfg, nil)
		r.must(err)
		r.append(offsets, batchOf(1, 10_000))
		r.must(l.AdvanceStart(l.Offsets().End))
		r.pass(2 * time.Second)
		r.append(l, batchOf(1, 10_000))
		r.must(r.store.Err())
	})
}

func TestADiskThatSomebodyElseFillsLosesNothing(t *testing.T) {
	run(t, func(r *rig) {
		l := r.log(0)
		r.commit()
		r.disk.SetCapacity(0)
		r.append(l, batchOf(1, 10), batchOf(1, testDirectBytes))
		r.pass(time.Minute)
		want(r, "durable while full", l.Offsets().Durable, 0)
		r.disk.SetCapacity(1 << 30)
		r.pass(time.Second)
		r.everyRestart(func() { want(r, "batches", len(r.read(r.log(0))), 2) })
	})
}

func TestARestartReadsTheIndexFileOrRebuildsIt(t *testing.T) {
	run(t, func(r *rig) {
		for range 40 {
			r.append(r.log(0), batchOf(1, 10_000))
		}
		r.shutDown()
		r.flipByte(firstSegment, 16) // only a scan from the start would notice
		r.open()
		_, err := r.log(0).Read(Query{From: 39, Limit: 40, AtLeastOne: true}, nil)
		r.must(err)
		r.shutDown()
		r.flipByte(firstSegment, 16)
		r.flipByte("/data/t-0/00000000000000000000.idx", 12)
		r.open()
		want(r, "batches", len(r.read(r.log(0))), 40)
	})
}

func TestTheMoreLogsTheLessJournalThereIsToReplay(t *testing.T) {
	runFullSize(t, func(r *rig) {
		for i := range 10_000 {
			r.log(i)
		}
		r.pass(checkpointInterval)
		var most int64
		for range 120 {
			for range 10 {
				r.append(r.log(0), batchOf(1, 100<<10))
			}
			most = max(most, r.store.journal.ring.liveBytes.Load())
		}
		if most < 40<<20 || most > 50<<20 {
			r.Fatalf("the journal held up to %d bytes", most)
		}
	})
}
