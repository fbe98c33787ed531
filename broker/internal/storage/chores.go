package storage

import (
	"errors"
	"time"
)

// choreLoop tidies folders, frees space and applies retention.
func (s *Store) choreLoop() {
	select { // the first chores visit every folder, which would slow the broker's joining of its cluster
	case <-s.closing.Done():
	case <-time.After(time.Duration(len(s.logs())/1000) * choreInterval / 3):
	}
	s.checkFolders()
	timer := time.NewTimer(0)
	defer timer.Stop()
	retained, swept := time.Now(), time.Now()
	untidy := s.untidy.wake
	for {
		select {
		case <-s.closing.Done():
			return
		case <-untidy:
		case <-timer.C:
			interval := s.settings().RetentionCheckInterval
			if s.retentionDue.Swap(false) || time.Since(retained) >= interval {
				retained = time.Now()
				s.expire(retained)
			}
			if time.Since(swept) >= indexIdleTime {
				swept = time.Now()
				s.eachLog((*Log).dropIdleIndexes)
			}
			s.Flush() // for an append whose caller did not
			timer.Reset(min(choreInterval, interval-time.Since(retained)))
		}
		untidy = s.untidy.wake
		if err := errors.Join(s.tidyAll(), s.emptyTrash(), s.measureSpace()); err != nil && s.closing.Err() == nil {
			s.logger.Warn("Tidying the data folder failed; it will be tried again", "error", err)
			untidy = nil // not before the timer
		}
	}
}

// expire applies retention to records and to producers.
func (s *Store) expire(now time.Time) {
	silentSince := now.UnixMilli() - s.settings().ProducerIDExpiration.Milliseconds()
	holdOf := s.holds()
	s.eachLog(func(l *Log) {
		l.applyRetention(now.UnixMilli(), holdOf)
		l.producers.expire(silentSince, &l.transactions)
	})
}

// eachLog calls visit for every log, with its mutex held.
func (s *Store) eachLog(visit func(*Log)) {
	for _, l := range s.logs() {
		l.mu.Lock()
		visit(l)
		l.mu.Unlock()
	}
}
