package storage

import (
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"samsa.dev/samsa/broker/internal/ident"
	"samsa.dev/samsa/broker/internal/record"
	"samsa.dev/samsa/broker/internal/refusal"
)

// Appended says which offsets a batch has.
type Appended struct {
	Base, End ident.Offset
	Duplicate bool // the producer sent it before, and these are the offsets that it got then
}

// Append copies a validated batch to the end of a leader's log, if its producer's epoch and sequence number allow.
// Store.Flush starts the commit.
func (l *Log) Append(b record.Batch, epoch ident.LeaderEpoch) (Appended, error) {
	now := time.Now().UnixMilli()
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.usable(); err != nil {
		return Appended{}, err
	}
	original, err := l.producers.check(b, l.end == 0)
	if err != nil {
		return Appended{}, err
	}
	if original != nil {
		return Appended{Base: original.base, End: original.end(), Duplicate: true}, nil
	}
	if !b.Transactional() && l.transactions.find(b.ProducerID()) >= 0 {
		return Appended{}, refusal.New(kerr.InvalidTxnState, "producer %d must end its transaction before it writes outside one", b.ProducerID())
	}
	return l.appendAtEnd(b, epoch, l.internal, now)
}

// appendAtEnd gives a leader's batch its offsets. The caller holds mu.
func (l *Log) appendAtEnd(b record.Batch, epoch ident.LeaderEpoch, useHeadroom bool, now int64) (Appended, error) {
	if err := l.store.takeSpace(len(b), useHeadroom); err != nil {
		return Appended{}, err
	}
	var header [record.HeaderSize]byte
	copy(header[:], b)
	base := l.end
	record.Batch(header[:]).SetBaseOffset(base)
	record.Batch(header[:]).SetLeaderEpoch(epoch)
	l.add(header[:], b[record.HeaderSize:], l.goesDirect(len(b)), now, now)
	return Appended{Base: base, End: l.end}, nil
}

// Replicate copies a leader's batches, whose checksums the caller has checked, to the end of a follower's log: all of
// them, or none. They keep their offsets and epochs, and may have the gaps that compaction leaves.
func (l *Log) Replicate(batches []byte) error {
	now := time.Now().UnixMilli()
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.usable(); err != nil {
		return err
	}
	if err := l.checkFollows(batches); err != nil {
		return err
	}
	if err := l.store.takeSpace(len(batches), l.internal); err != nil {
		return err
	}
	direct := l.goesDirect(len(batches))
	for len(batches) > 0 {
		size := record.Batch(batches).Size()
		l.add(batches[:record.HeaderSize], batches[record.HeaderSize:size], direct, now, l.takenAt(batches, now))
		batches = batches[size:]
	}
	return nil
}

// takenAt guesses when the leader took a batch. A follower rolls by that time, or all that it catches up on would share
// one segment, and stay for as long as the newest of it.
func (l *Log) takenAt(header record.Batch, now int64) int64 {
	if !l.cfg.Delete || l.cfg.Retention < 0 || header.MaxTimestamp() < 0 {
		return now
	}
	return min(max(header.MaxTimestamp(), now-l.cfg.Retention.Milliseconds()), now)
}

func (l *Log) checkFollows(batches []byte) error {
	end, epoch, empty := l.end, l.epochs.at(l.end-1), len(l.segments) == 0
	for len(batches) > 0 {
		b, rest, err := record.Next(batches)
		if err != nil {
			return err
		}
		// An empty log may start inside its first batch, because a log's start can be moved to any offset.
		if b.LastOffset() < max(end, b.BaseOffset()) || b.BaseOffset() < end && !empty || b.LeaderEpoch() < epoch {
			return fmt.Errorf("offsets %d to %d of epoch %d cannot follow offset %d of epoch %d in %s",
				b.BaseOffset(), b.LastOffset(), b.LeaderEpoch(), end-1, epoch, l.name)
		}
		batches, end, epoch, empty = rest, b.LastOffset()+1, b.LeaderEpoch(), false
	}
	return nil
}

// goesDirect reports whether an append skips the journal. A commit must then write the segment, so nothing may
// stand in the way of that.
func (l *Log) goesDirect(bytes int) bool {
	s := l.store
	worthwhile := bytes >= s.limits.directBytes || !l.cfg.SyncOnAck && bytes >= s.limits.directBytes/streamPieces && s.journal.streams(l)
	return worthwhile && l.writeAfter <= s.journal.settled.Load() && s.disk.room.Load() > 0
}

// add appends one batch, given in two parts because a leader rewrites the header. The caller holds mu.
func (l *Log) add(header record.Batch, body []byte, direct bool, now, taken int64) {
	size := len(header) + len(body)
	direct = direct && !header.Control() // replay needs more than a marker's header
	roll := l.mustRoll(size, taken)
	b := l.buffer(header, body, roll, now)
	if roll {
		l.active().created = taken
	}
	l.lastEntry = l.store.journal.addBatch(l, b, roll, direct)
	l.store.counts.appendedBytes.Add(int64(size))
	if direct {
		l.store.counts.directBytes.Add(int64(size))
	}
	l.scheduleWriteBack(now, direct)
}

// buffer makes a batch part of the log and of its tail, and returns the copy.
func (l *Log) buffer(header record.Batch, body []byte, roll bool, now int64) record.Batch {
	from := l.end
	roll = roll || len(l.segments) == 0
	l.extend(header, body, roll, now)
	if roll {
		l.active().loose = l.untidy // a file of its name may be waiting to be discarded
	}
	return l.pushTail(header, body, from)
}

func (l *Log) mustRoll(size int, now int64) bool {
	seg := l.active()
	if seg == nil || seg.size == 0 {
		return seg == nil
	}
	age := l.cfg.SegmentAge
	if l.cfg.Compact && l.cfg.MaxCompactionLag > 0 {
		age = min(age, l.cfg.MaxCompactionLag)
	}
	return seg.size+int64(size) > l.cfg.SegmentBytes || now-seg.created >= age.Milliseconds()
}
