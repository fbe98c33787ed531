package storage

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"samsa.dev/samsa/broker/internal/ident"
	"samsa.dev/samsa/broker/internal/vfs"
)

// markUntidy asks for the folder to be made to match the log, once its latest entry is settled. The caller holds mu.
func (l *Log) markUntidy() {
	l.tidyAfter = l.lastEntry
	if !l.untidy {
		l.untidy = true
		l.store.untidy.push(l)
	}
}

// tidyAll tidies every log that is waiting for it.
func (s *Store) tidyAll() (failure error) {
	for _, l := range s.untidy.takeAll() {
		l.mu.Lock()
		after := l.tidyAfter
		l.mu.Unlock()
		if err := s.settle(after); err != nil {
			return err
		}
		if err := l.tidy(); err != nil {
			failure = err
			l.mu.Lock()
			l.untidy = false
			l.markUntidy()
			l.mu.Unlock()
		}
	}
	return failure
}

// tidy claims the folder, discards the files of segments that the log no longer has, and trims those that are too long.
func (l *Log) tidy() error {
	l.io.Lock()
	defer l.io.Unlock()
	segments, ok := l.beginTidy()
	if !ok {
		return nil
	}
	if len(segments) == 0 && !l.claimed {
		if _, err := l.store.fs.List(l.folder()); err != nil {
			return ignoreMissing(err) // its first record will make the folder
		}
	}
	names, err := l.claim()
	if err != nil {
		return err
	}
	l.checkPresent(names)
	for _, name := range names {
		if err := l.tidyFile(name, segments); err != nil {
			return err
		}
	}
	return nil
}

func (l *Log) beginTidy() ([]*segment, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.fate != fateNone {
		return nil, false
	}
	if l.tidyAfter > l.store.journal.settled.Load() {
		l.store.untidy.push(l)
		return nil, false
	}
	l.untidy = false
	return slices.Clone(l.segments), true
}

// tidyFile leaves alone any file that is not of our making.
func (l *Log) tidyFile(name string, segments []*segment) error {
	suffix := filepath.Ext(name)
	number, err := strconv.ParseInt(strings.TrimSuffix(name, suffix), 10, 64)
	base, path := ident.Offset(number), l.folder()+"/"+name
	ours := err == nil && path == l.file(base, suffix)
	if !ours {
		return nil
	}
	i, known := slices.BinarySearchFunc(segments, base, compareBase)
	switch {
	case suffix == stagedSuffix && !l.staging.Load(), !known && (suffix == logSuffix || suffix == indexSuffix):
		return ignoreMissing(l.store.discard(path))
	case suffix == logSuffix && segments[i].loose:
		seg := segments[i]
		err := l.store.withFile(path, vfs.Existing, func(f vfs.File) error {
			if size, err := f.Size(); err != nil || size <= seg.flushed {
				return err
			}
			return f.Truncate(seg.flushed)
		})
		seg.loose = err != nil
		return err
	}
	return nil
}
