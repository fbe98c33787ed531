package storage

import (
	"fmt"
	"sync/atomic"
	"time"
)

// activity tells a goroutine that is stuck in the disk from one that is idle or getting on. It is odd during work.
type activity struct{ atomic.Uint64 }

func (a *activity) toggle() { a.Add(1) }

func (a *activity) progress() { a.Add(2) }

// watchdog fails the Store when the disk stops answering. The broker would otherwise keep its leaderships, since
// heartbeats need no disk. It counts ticks, so that time in which the process did not run is not held against the disk.
func (s *Store) watchdog() {
	watched := [...]struct {
		*activity
		last  uint64
		stuck time.Duration
	}{{activity: &s.committing}, {activity: &s.writingBack}}
	for {
		select {
		case <-s.closing.Done():
			return
		case <-time.After(choreInterval):
		}
		for i := range watched {
			w := &watched[i]
			if now := w.Load(); now != w.last || now%2 == 0 {
				w.last, w.stuck = now, 0
			} else if w.stuck += choreInterval; w.stuck >= s.limits.stall {
				_ = s.fail(fmt.Errorf("a write has not returned in %v", w.stuck))
			}
		}
	}
}
