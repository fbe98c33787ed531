package storage

import (
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"samsa.dev/samsa/broker/internal/ident"
	"samsa.dev/samsa/broker/internal/vfs"
)

// committer is the state of the goroutine that commits.
type committer struct {
	store    *Store
	group    group // the one being committed; its buffers then serve the next but one
	marks    []commitMark
	began    time.Time         // the latest commit
	synced   uint64            // the last entry that is durable, together with any direct write of its
	unsynced map[*segment]*Log // segments with direct writes
	flushing *flush
}

// commitMark is how far a commit takes a log.
type commitMark struct {
	log         *Log
	start, end  ident.Offset
	truncations uint64
	hurried     bool
}

// commitLoop commits one group at a time. Whatever is appended meanwhile makes up the next.
func (s *Store) commitLoop() {
	j := s.journal
	defer close(j.done)
	c := committer{store: s, synced: j.written.Load(), unsynced: map[*segment]*Log{}}
	defer func() { _ = c.awaitFlush() }() // a failed one has failed the Store
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	var armed time.Time
	for {
		select {
		case <-j.quit:
			return
		case <-s.failed:
			return
		case <-j.wake:
		case <-timer.C:
			armed = time.Time{}
		}
		flushDue := c.take()
		if err := c.commit(); err != nil {
			_ = s.fail(err)
			return
		}
		if !flushDue.IsZero() && !flushDue.Equal(armed) {
			armed = flushDue
			timer.Reset(time.Until(flushDue))
		}
	}
}

// take closes the open group, and returns when the flush policy wants the next flush.
func (c *committer) take() time.Time {
	j := c.store.journal
	spare := group{block: c.group.block[:0], logs: c.group.logs[:0], direct: c.group.direct[:0]}
	if time.Since(c.began) > idleBufferTime {
		spare = group{}
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	c.group, j.open = j.open, spare
	j.backlog.Store(0)
	c.marks = c.marks[:0]
	for _, l := range c.group.logs {
		c.marks = append(c.marks, commitMark{l, l.commit.start, l.commit.end, l.commit.truncations, l.commit.hurried})
		l.commit.listed, l.commit.hurried, l.commit.direct = false, false, nil
	}
	if g := &c.group; g.sync || g.flush || !j.flushDue.IsZero() && !time.Now().Before(j.flushDue) {
		g.flush, j.flushDue = !g.sync, time.Time{}
		j.round++
	}
	return j.flushDue
}

func (c *committer) commit() error {
	s, g := c.store, &c.group
	if g.entries == 0 && !g.sync && !g.flush {
		return nil
	}
	s.committing.toggle()
	defer s.committing.toggle()
	s.memory.freed.Wake()
	c.began = time.Now()
	if g.hurried && g.sync {
		if err := c.writeAhead(); err != nil {
			return err
		}
	}
	if g.sync || g.flush {
		if err := c.awaitFlush(); err != nil {
			return err
		}
	}
	if err := c.write(); err != nil {
		return err
	}
	if g.flush {
		c.startFlush()
	}
	if g.seal {
		if err := c.seal(); err != nil {
			return err
		}
	}
	s.counts.syncNanos.Add(int64(time.Since(c.began)))
	s.counts.commits.Add(1)
	if s.journalIsHalfFull() {
		s.checkpointWanted.Raise()
	}
	c.publish(true)
	return nil
}

// writeAhead puts the group in the kernel and tells the hurried logs, which leaves only its sync to do.
func (c *committer) writeAhead() error {
	g := &c.group
	g.sync = false
	if err := c.write(); err != nil {
		return err
	}
	g.sync, g.entries, g.direct = true, 0, g.direct[:0]
	c.publish(false)
	return nil
}

// write puts the group in the kernel, and on the disk if it must be. Segments and journal are synced side by side:
// recovery checks the direct writes that no later block vouches for.
func (c *committer) write() error {
	s, g := c.store, &c.group
	if len(g.direct) == 0 && (!g.sync || len(c.unsynced) == 0) {
		return c.writeBlock(g.block, g.entries, g.sync)
	}
	var writes errgroup.Group
	writes.SetLimit(parallelSyncs)
	writes.Go(func() error { return c.writeBlock(g.block, g.entries, g.sync) })
	start := func(seg *segment, l *Log, write bool) {
		writes.Go(func() error { return s.whenRoom(func() error { return l.commitDirect(seg, write, g.sync) }) })
	}
	for _, w := range g.direct {
		start(w.seg, w.log, true)
		if c.unsynced[w.seg] = w.log; g.sync {
			delete(c.unsynced, w.seg)
		}
	}
	if g.sync {
		for seg, l := range c.unsynced {
			start(seg, l, false)
		}
		clear(c.unsynced)
	}
	return writes.Wait()
}

func (l *Log) commitDirect(seg *segment, write, sync bool) (err error) {
	if write {
		err = l.writeDirect()
	}
	if sync && err == nil {
		err = l.syncDirect(seg)
	}
	return err
}

func (c *committer) writeBlock(block []byte, entries int, sync bool) error {
	s, j := c.store, c.store.journal
	if entries > 0 {
		header := blockHeader{first: j.written.Load() + 1, entries: entries, synced: c.synced, time: time.Now().UnixMilli()}
		if err := s.whenRoom(func() error { return j.ring.write(header, block, !sync && !c.group.hurried) }); err != nil {
			return err
		}
		j.written.Store(header.last())
	}
	if !sync {
		return nil
	}
	c.synced = j.written.Load() // if a sync fails, no block will ever say so
	return j.ring.sync()
}

// seal writes an empty block, which records that everything before it is durable.
func (c *committer) seal() error {
	s, j := c.store, c.store.journal
	header := blockHeader{first: c.synced + 1, synced: c.synced, time: time.Now().UnixMilli()}
	if err := s.whenRoom(func() error { return j.ring.write(header, c.group.block[:blockHeaderSize], false) }); err != nil {
		return err
	}
	if err := j.ring.sync(); err != nil {
		return err
	}
	j.settled.Store(c.synced)
	j.settledMore.Wake()
	s.tails.wake.Raise() // a tail may have waited for this
	return nil
}

// publish moves the logs' marks, and leaves it to another goroutine to tell their owners, whose locks may be held by
// somebody who is waiting for a commit. Before the commit is done, it moves only Written of the hurried logs.
func (c *committer) publish(done bool) {
	moved := c.group.logs[:0]
	for _, m := range c.marks {
		l := m.log
		l.mu.Lock()
		if l.truncations == m.truncations && l.fate == fateNone && (done || m.hurried) {
			if l.written = m.end; done {
				l.writtenStart, l.durable = m.start, m.end
			}
			if !l.progressQueued {
				l.progressQueued, moved = true, append(moved, l)
			}
		}
		l.mu.Unlock()
	}
	c.store.progressed.push(moved...)
}

func (s *Store) progressLoop() {
	for {
		select {
		case <-s.closing.Done():
			return
		case <-s.progressed.wake:
		}
		for _, l := range s.progressed.takeAll() {
			l.mu.Lock()
			progress := l.progress
			l.progressQueued = false
			l.mu.Unlock()
			if progress != nil {
				progress()
			}
		}
	}
}

// writeDirect is a commit's write-back. It keeps only what readers at the end are likely to want, since a log that
// takes large appends would otherwise fill the memory between two visits.
func (l *Log) writeDirect() error {
	l.io.Lock()
	defer l.io.Unlock()
	before, err := l.writeTail()
	l.mu.Lock()
	defer l.mu.Unlock()
	keep := 0
	if l.leader || l.isFollowed() {
		keep = 4 * writeBackBytes
	}
	for l.tailBytes > keep && l.tail[0].end <= min(before, l.committed) && l.tail[0].flushed == len(l.tail[0].data) {
		l.releaseTail(1)
	}
	return err
}

// syncDirect makes a segment durable, and the names that lead to it.
func (l *Log) syncDirect(seg *segment) error {
	s := l.store
	if err := s.syncFile(l.file(seg.base, logSuffix)); err != nil || seg.linked {
		return err
	}
	err := errors.Join(s.syncDir(l.folder()), s.syncDir(s.dir))
	seg.linked = err == nil
	return err
}

// syncFile and syncDir pass over what is missing: an entry in the journal has disowned it.
func (s *Store) syncFile(path string) error {
	return ignoreMissing(s.withFile(path, vfs.Existing, func(f vfs.File) error { return s.synced(f.Sync()) }))
}

func (s *Store) syncDir(path string) error { return s.synced(ignoreMissing(s.fs.SyncDir(path))) }
