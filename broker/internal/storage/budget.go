package storage

import (
	"context"
	"errors"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"samsa.dev/samsa/broker/internal/refusal"
	"samsa.dev/samsa/broker/internal/waits"
)

// memory accounts for the tails.
type memory struct {
	budget  int64
	used    atomic.Int64
	waiters atomic.Int32    // calls of Reserve that wait for memory
	freed   waits.Broadcast // memory or journal space
}

// ample is how much the tails may hold before they are written early. The more, the fewer and larger are the writes.
func (m *memory) ample() int64 { return m.budget / 4 * 3 }

func (m *memory) short() bool { return m.used.Load() > m.ample() || m.waiters.Load() > 0 }

func (m *memory) exhausted() bool { return m.used.Load() > m.budget/8*7 || m.waiters.Load() > 0 }

// fits lets a request of more than half the budget in once the rest is half free, so that it cannot starve.
func (m *memory) fits(bytes int) bool { return m.used.Load()+min(int64(bytes), m.budget/2) <= m.budget }

// Reserve waits until memory and the journal have room for appends of the given size. Call it with no lock held.
// It sets nothing aside, so the budgets can be exceeded by what concurrent callers then append.
func (s *Store) Reserve(ctx context.Context, bytes int) error {
	for !s.hasRoom(bytes) {
		if err := s.awaitRoom(ctx, bytes); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) hasRoom(bytes int) bool {
	return s.memory.fits(bytes) && s.journal.backlog.Load() <= s.memory.budget/8 &&
		s.journal.ring.liveBytes.Load() <= s.journalBound.Load()
}

func (s *Store) awaitRoom(ctx context.Context, bytes int) error {
	freed := s.memory.freed.Next()
	if s.hasRoom(bytes) {
		return nil
	}
	if !s.memory.fits(bytes) {
		s.memory.waiters.Add(1)
		defer s.memory.waiters.Add(-1)
		s.tails.wake.Raise()
	}
	s.Flush()
	if s.disk.room.Load() < -s.limits.headroomBytes {
		return errDiskFull // write-back may be stuck, so waiting could be for ever
	}
	select {
	case <-freed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-s.closing.Done():
		return s.refusal()
	}
}

var errDiskFull = refusal.New(kerr.KafkaStorageError,
	"the broker's disk is nearly full: grow the volume, shorten retention or delete topics")

// diskSpace accounts for the volume between measurements.
type diskSpace struct {
	free, total atomic.Int64
	// room is what ordinary topics may still append. Internal topics may take it below zero, into the headroom.
	room atomic.Int64
	full bool // as last logged
}

func (s *Store) takeSpace(bytes int, internal bool) error {
	var least int64
	if internal {
		least = -s.limits.headroomBytes / 4 * 3
	}
	if s.disk.room.Load() <= least || s.disk.room.Add(-int64(bytes)) < least {
		return errDiskFull
	}
	return nil
}

// measureSpace sets aside what the tails and the journal may yet need, which is also what a replay needs.
func (s *Store) measureSpace() error {
	promised := s.memory.used.Load() + max(s.limits.journalBytes-s.journal.ring.allocatedBytes.Load(), 0)
	free, total, err := s.fs.Space(s.dir)
	if err != nil {
		return err
	}
	room := free - promised - s.limits.headroomBytes
	s.disk.free.Store(free)
	s.disk.total.Store(total)
	s.disk.room.Store(room)
	if full := room <= 0; full != s.disk.full {
		if s.disk.full = full; full {
			s.logger.Warn("The disk is nearly full, so appends are refused", "folder", s.dir, "freeBytes", free)
		} else {
			s.logger.Info("The disk has room again", "folder", s.dir, "freeBytes", free)
		}
	}
	return nil
}

func isOutOfFiles(err error) bool {
	return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE)
}

// isFull reports whether an operation lacked space or a file descriptor, and so may succeed later.
func isFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || isOutOfFiles(err)
}

// whenRoom repeats a commit's write for as long as it lacks room, which only others can have taken.
func (s *Store) whenRoom(write func() error) error {
	for first := true; ; first = false {
		err := write()
		if s.committing.progress(); !isFull(err) {
			return err
		}
		if first {
			s.logger.Warn("Appends wait until the disk has space, or the process a file descriptor", "error", err)
		}
		select {
		case <-s.closing.Done():
			return err
		case <-time.After(choreInterval / 10):
		}
	}
}
