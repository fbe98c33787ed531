package storage

import (
	"fmt"
	"path/filepath"
	"slices"
)

// checkFolders follows a start, which opens no folder that the journal does not mention. It changes no file.
func (s *Store) checkFolders() {
	for _, l := range s.logs() {
		if s.closing.Err() == nil {
			l.checkFolder()
		}
	}
}

func (l *Log) checkFolder() {
	l.io.Lock()
	defer l.io.Unlock()
	l.mu.Lock()
	needless := l.untidy || len(l.segments) == 0
	l.mu.Unlock()
	if needless {
		return
	}
	if names, err := l.store.fs.List(l.folder()); ignoreMissing(err) == nil {
		l.claimed = l.claimed || slices.Contains(names, l.marker())
		l.checkPresent(names)
	}
}

// checkPresent finds the segments that somebody has taken away, which no read may ever meet. The caller holds io.
func (l *Log) checkPresent(names []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, seg := range l.segments {
		name := filepath.Base(l.file(seg.base, logSuffix))
		if _, found := slices.BinarySearch(names, name); !found && seg.flushed > 0 && l.fate == fateNone {
			_ = l.corrupt(fmt.Errorf("%s is missing", name)) // nobody waits for an answer
		}
	}
}
