package storage

import (
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"samsa.dev/samsa/broker/internal/vfs"
)

// checkpointHeader precedes the logs' states in the checkpoint file.
type checkpointHeader struct {
	starts       int64
	boot         string
	clean        bool // the Store was closed, so the journal holds nothing more
	salt         uint64
	covered      uint64 // replay starts after this entry
	journalFiles int
}

func (h checkpointHeader) encode() encoder {
	return encoder(nil).ints(h.starts).text(h.boot).flag(h.clean).ints(int64(h.salt), int64(h.covered), int64(h.journalFiles))
}

func (s *Store) readCheckpoint() (h checkpointHeader, states []logState, err error) {
	data, err := vfs.ReadFile(s.fs, s.path(checkpointName))
	if err != nil {
		return h, nil, err
	}
	d := unseal(data)
	h.starts, h.boot, h.clean = d.int(), d.text(), d.int() != 0
	h.salt, h.covered, h.journalFiles = uint64(d.int()), uint64(d.int()), int(d.int())
	for len(d.rest) > 0 {
		states = append(states, decodeState(d))
	}
	return h, states, d.err
}

func (s *Store) checkpointLoop() {
	ticker := time.NewTicker(checkpointInterval)
	defer ticker.Stop()
	for {
		select {
		case <-s.closing.Done():
			return
		case <-ticker.C:
			if s.resting() && !s.journalIsHalfFull() {
				continue
			}
		case <-s.checkpointWanted:
			if !s.journalIsHalfFull() {
				continue // the last one answered it
			}
		}
		s.keepCheckpoint()
	}
}

func (s *Store) journalIsHalfFull() bool {
	return s.journal.ring.liveBytes.Load() > s.journalBound.Load()/2
}

func (s *Store) resting() bool {
	s.checkpointing.Take()
	defer s.checkpointing.Release()
	return time.Now().Before(s.restUntil)
}

// keepCheckpoint brings the checkpoint up to date, or leaves that to a later call if there is no room.
func (s *Store) keepCheckpoint() {
	if err := s.checkpointIfChanged(); isFull(err) {
		s.logger.Warn("No room for a checkpoint; it will be tried again", "error", err)
	} else if err != nil {
		_ = s.fail(err)
	}
}

func (s *Store) checkpointIfChanged() error {
	s.checkpointing.Take()
	changed := s.journal.last() != s.checkpointed
	s.checkpointing.Release()
	if !changed {
		return nil
	}
	return s.checkpoint(false)
}

// grown is a segment with bytes that the last checkpoint does not cover.
type grown struct {
	log  *Log
	seg  *segment
	size int64
}

// checkpoint syncs the segments and records every log's state, which frees the journal up to where it began.
// Appends go on meanwhile: each state says which entries it includes.
func (s *Store) checkpoint(clean bool) error {
	s.checkpointing.Take()
	defer s.checkpointing.Release()
	j := s.journal
	if err := s.settle(j.last()); err != nil {
		return err
	}
	covered, began := j.written.Load(), time.Now()
	data := checkpointHeader{s.starts, s.boot, clean, j.ring.salt, covered, j.ring.count()}.encode()
	var segments []grown
	logs := s.logs()
	s.journalBound.Store(s.limits.journalBound(len(logs)))
	for _, l := range logs {
		var err error
		if data, segments, err = l.snapshot(data, segments); err != nil {
			return err
		}
	}
	if err := s.syncForCheckpoint(segments, clean); err != nil {
		return err
	}
	if err := vfs.ReplaceFile(s.fs, s.path(checkpointName), data.sealed()); err != nil {
		return fmt.Errorf("writing the checkpoint: %w", err)
	}
	s.checkpointed, s.restUntil = covered, began.Add(time.Duration(len(segments))*checkpointGap)
	j.ring.recycle(covered)
	s.memory.freed.Wake()
	s.counts.checkpoints.Add(1)
	for _, g := range segments {
		g.log.checkpointedAt(g.seg, g.size)
	}
	return nil
}

// snapshot appends the log's state to data, and puts the bytes that it speaks of in their files.
func (l *Log) snapshot(data encoder, segments []grown) (encoder, []grown, error) {
	l.mu.Lock()
	data = l.encode(data)
	for _, seg := range l.segments {
		if seg.synced < seg.size {
			segments = append(segments, grown{l, seg, seg.size})
		}
	}
	l.mu.Unlock()
	return data, segments, l.drain()
}

func (s *Store) syncForCheckpoint(segments []grown, clean bool) error {
	// A snapshot may name bytes that a later entry disowned before they were written. That entry must be durable.
	if err := s.settle(s.journal.last()); err != nil {
		return err
	}
	if clean {
		if err := s.tidyAll(); err != nil {
			return err
		}
	}
	if len(segments) > parallelSyncs {
		return s.synced(s.fs.SyncAll(s.dir))
	}
	var syncs errgroup.Group
	for _, g := range segments {
		syncs.Go(func() error { return s.syncFile(g.log.file(g.seg.base, logSuffix)) })
		syncs.Go(func() error { return s.syncDir(g.log.folder()) })
	}
	syncs.Go(func() error { return s.syncDir(s.dir) })
	return syncs.Wait()
}

func (l *Log) checkpointedAt(seg *segment, size int64) {
	l.mu.Lock()
	seg.synced = size
	stale := seg.synced-seg.indexed >= max(l.store.limits.indexFileBytes, seg.indexed/64)
	l.mu.Unlock()
	if stale {
		if err := l.saveIndex(seg); err != nil {
			l.store.logger.Warn("An index was not saved, so it will be rebuilt when needed", "folder", l.name, "error", err)
		}
	}
}
