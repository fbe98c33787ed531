package storage

import (
	"time"

	"golang.org/x/sync/errgroup"

	"samsa.dev/samsa/broker/internal/record"
)

// Logs without sync.on.ack reach the disk by flushes: syncs that run beside the commits, one at a time. A round is all
// that was appended between the starts of two flushes or syncs.

// share is what a log has appended in one round, and in the round before, whose flush may still be under way.
type share struct {
	round       uint64
	now, before amount
}

type amount struct {
	records int64
	bytes   int
}

// at returns the share as of a round.
func (s share) at(round uint64) share {
	switch round - s.round {
	case 0:
		return s
	case 1:
		return share{round: round, before: s.now}
	}
	return share{round: round}
}

// applyFlushPolicy starts a flush halfway to flush.messages, so that it has usually ended before that many records are
// unsynced. If it has not, the next flush waits for it, and no more records are reported meanwhile.
func (j *journal) applyFlushPolicy(l *Log, b record.Batch) {
	s := &l.commit.share
	if s.round != j.round {
		*s = s.at(j.round)
		if due := time.Now().Add(l.cfg.FlushInterval); j.flushDue.IsZero() || due.Before(j.flushDue) {
			j.flushDue = due
		}
	}
	s.now = amount{s.now.records + int64(b.Count()), s.now.bytes + len(b)}
	switch most := l.cfg.FlushMessages; {
	case s.now.records >= most || l.cfg.FlushInterval == 0:
		j.open.sync = true
	case s.now.records >= min(most-most/2, most-s.before.records):
		j.open.flush = true
	}
}

// streams reports whether a log takes so much in a round that its segment deserves a sync of its own in each.
func (j *journal) streams(l *Log) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	s := l.commit.share.at(j.round)
	return max(s.now.bytes, s.before.bytes) >= streamSyncs*l.store.limits.directBytes
}

// flush is one that is under way, or whose outcome the committer has yet to take.
type flush struct {
	through uint64 // the last entry that it makes durable
	outcome chan error
}

// startFlush syncs all that has been written. No other flush may be under way.
func (c *committer) startFlush() {
	s := c.store
	files, segments, outcome := s.journal.ring.takeDirty(), c.unsynced, make(chan error, 1)
	c.flushing, c.unsynced = &flush{s.journal.written.Load(), outcome}, map[*segment]*Log{}
	go func() {
		var syncs errgroup.Group
		syncs.SetLimit(parallelSyncs)
		for _, path := range files {
			syncs.Go(func() error { return s.whenRoom(func() error { return s.syncFile(path) }) })
		}
		for seg, l := range segments {
			syncs.Go(func() error { return s.whenRoom(func() error { return l.syncDirect(seg) }) })
		}
		err := syncs.Wait()
		if err != nil {
			err = s.fail(err)
		}
		outcome <- err
	}()
}

func (c *committer) awaitFlush() error {
	f := c.flushing
	if c.flushing = nil; f == nil {
		return nil
	}
	err := <-f.outcome
	if err == nil {
		c.synced = f.through
	}
	return err
}
