package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"time"

	"samsa.dev/samsa/broker/internal/ident"
)

// entriesPerStart spaces the entry numbers of one start from the next, so that none is ever used twice.
const entriesPerStart = 1 << 42

// recover brings the Store from what its folder holds to a fresh checkpoint and an empty journal.
// A crash at any point leaves a folder from which it comes to the same result.
func (s *Store) recover(broker ident.Broker, limitsFor func(int64) limits) error {
	isNew, err := s.readIdentity(broker)
	if err != nil {
		return err
	}
	previous, states, err := s.readCheckpoint()
	if isNew && errors.Is(err, fs.ErrNotExist) {
		previous.clean = true
	} else if err != nil {
		return fmt.Errorf("the checkpoint is unreadable; start on an empty folder to copy the logs from other replicas: %w", err)
	}
	if err := s.prepare(previous, limitsFor); err != nil {
		return err
	}
	if err := s.restore(previous, states); err != nil {
		return err
	}
	// What recovery noted in the journal needs no commit, because the checkpoint that follows holds it.
	s.journal = newJournal(s.journal.ring, s.journal.last()+1)
	s.eachLog(func(l *Log) { l.commit, l.writtenStart, l.written, l.durable = commitState{}, l.start, l.end, l.end })
	if err := s.checkpoint(false); err != nil {
		return err
	}
	if isNew {
		if err := errors.Join(s.writeIdentity(s.identity), s.fs.SyncDir(filepath.Dir(s.dir))); err != nil {
			return err
		}
	}
	return errors.Join(s.fs.RemoveAll(s.path(failedSyncName)), s.measureSpace())
}

// prepare sets up this start's journal.
func (s *Store) prepare(previous checkpointHeader, limitsFor func(int64) limits) error {
	_, total, err := s.fs.Space(s.dir)
	if err != nil {
		return err
	}
	if s.boot, err = s.fs.BootID(s.dir); err != nil {
		return err
	}
	if err := errors.Join(s.fs.MkdirAll(s.path(journalName)), s.fs.MkdirAll(s.path(trashName))); err != nil {
		return err
	}
	s.limits, s.starts = limitsFor(total), previous.starts+1
	s.journal = newJournal(&ring{store: s, salt: rand.Uint64() | 1, index: -1}, uint64(s.starts)*entriesPerStart)
	return nil
}

// restore rebuilds the logs, and decides which may have lost records.
func (s *Store) restore(previous checkpointHeader, states []logState) error {
	began := time.Now()
	names, err := s.fs.List(s.dir)
	if err != nil {
		return err
	}
	r, err := newReplay(s, names, states)
	if err != nil {
		return err
	}
	if !previous.clean {
		if err := r.run(previous); err != nil {
			return fmt.Errorf("replaying the journal: %w", err)
		}
	}
	failedSync := slices.Contains(names, failedSyncName)
	rebooted := !previous.clean && previous.boot != s.boot
	for _, l := range r.logs {
		if l.fate != fateNone {
			continue
		}
		if failedSync || r.damaged || rebooted && l.flags&flagRelaxed != 0 {
			l.flags |= flagDoubted
		}
		if !previous.clean {
			l.markUntidy()
		}
		l.tidyAfter = 0
		s.byID[l.id], s.byName[l.name] = l.Log, l.Log
	}
	if !previous.clean {
		s.logger.Info("Recovered from an unclean stop", "logs", len(s.byID), "intact", len(s.Intact()),
			"rebooted", rebooted, "failedSync", failedSync, "took", time.Since(began))
	}
	return nil
}
