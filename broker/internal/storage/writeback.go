package storage

import (
	"errors"
	"io/fs"
	"time"

	"samsa.dev/samsa/broker/internal/buffer"
	"samsa.dev/samsa/broker/internal/ident"
	"samsa.dev/samsa/broker/internal/vfs"
)

// tailQueue holds every log that has a tail, oldest first, and apart from those the ones with much to write.
type tailQueue struct {
	logQueue
	waiting []waitingTail
}

type waitingTail struct {
	log   *Log
	since int64 // Unix milliseconds
}

func (q *tailQueue) wait(l *Log, now int64) (first bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, waitingTail{l, now})
	return len(q.waiting) == 1
}

// oldest takes the log that has waited longest, if it is due or force is set.
func (q *tailQueue) oldest(now int64, force bool) *Log {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == 0 {
		return nil
	}
	first := q.waiting[0]
	waited := time.Duration(now-first.since) * time.Millisecond
	clockSetBack := waited < 0
	if waited < max(writeBackDelay, time.Duration(len(q.waiting))*writeBackGap) && !force && !clockSetBack {
		return nil
	}
	q.waiting[0] = waitingTail{}
	q.waiting = q.waiting[1:]
	return first.log
}

func (q *tailQueue) length() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.waiting)
}

// scheduleWriteBack follows an append. The caller holds mu.
func (l *Log) scheduleWriteBack(now int64, direct bool) {
	if !l.tailQueued {
		l.tailQueued = true
		if l.store.tails.wait(l, now) {
			l.store.tails.wake.Raise()
		}
	}
	if direct {
		l.directAt = now
	} else if l.unwrittenBytes >= writeBackBytes && !l.tailUrgent {
		l.tailUrgent = true
		l.store.tails.push(l)
	}
}

// writeBackLoop moves tails to their segments: when they are large, when they are old, and when memory is short.
func (s *Store) writeBackLoop() {
	const step = writeBackDelay / 10
	timer := time.NewTimer(step)
	defer timer.Stop()
	for {
		select {
		case <-s.closing.Done():
			return
		case <-s.tails.wake:
		case <-timer.C:
		}
		for _, l := range s.tails.takeAll() {
			s.visit(l, false)
		}
		for range s.tails.length() {
			l := s.tails.oldest(time.Now().UnixMilli(), s.memory.short())
			if l == nil {
				break
			}
			s.visit(l, true)
		}
		if s.tails.length() > 0 {
			timer.Reset(step)
		}
	}
}

// visit writes a tail and frees what readers are least likely to want.
func (s *Store) visit(l *Log, dequeued bool) {
	l.io.Lock()
	defer l.io.Unlock()
	s.writingBack.toggle()
	before, err := l.writeTail()
	s.writingBack.toggle()
	if err != nil && !isFull(err) {
		_ = s.fail(err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.trimTail(before)
	l.tailUrgent = false
	if dequeued {
		if l.tailQueued = len(l.tail) > 0; l.tailQueued {
			s.tails.wait(l, time.Now().UnixMilli())
		}
	}
}

// trimTail frees written chunks. Those from the latest write stay for readers while memory is plentiful, and those
// that followers still need while there is any. The caller holds io and mu.
func (l *Log) trimTail(before ident.Offset) {
	switch m := &l.store.memory; {
	case m.exhausted():
		l.releaseWritten(l.end)
	case time.Since(time.UnixMilli(l.directAt)).Abs() < writeBackDelay: // these are written before anybody has read them
		l.releaseWritten(min(before, l.unread()))
	case m.short():
		l.releaseWritten(max(before, l.committed))
	default:
		l.releaseWritten(before)
	}
}

// writeBack puts the whole tail in its segments, unless a truncation is not settled yet.
func (l *Log) writeBack() error {
	l.io.Lock()
	defer l.io.Unlock()
	_, err := l.writeTail()
	return err
}

// piece is the unwritten part of a chunk.
type piece struct {
	chunk *chunk
	data  []byte
}

func (p piece) position() int64 { return p.chunk.position + int64(p.chunk.flushed) }

// writeTail returns an offset below which chunks were written before the call. The caller holds io.
func (l *Log) writeTail() (before ident.Offset, err error) {
	var space [16]piece
	pieces, before := l.unwritten(space[:0])
	for len(pieces) > 0 {
		seg, n := pieces[0].chunk.seg, 1
		for n < len(pieces) && pieces[n].chunk.seg == seg {
			n++
		}
		if err := l.writeSegment(seg, pieces[:n]); err != nil {
			return before, err
		}
		pieces = pieces[n:]
	}
	return before, nil
}

func (l *Log) unwritten(pieces []piece) (_ []piece, before ident.Offset) {
	l.mu.Lock()
	defer l.mu.Unlock()
	// Until its removal is settled, a crash may bring a segment back, and a commit may rely on its direct writes.
	settled := l.store.journal.settled.Load()
	for len(l.tail) > 0 && (l.tail[0].seg.removedBy != 0 && l.tail[0].seg.removedBy <= settled || l.fate != fateNone) {
		l.releaseTail(1)
	}
	if l.writeAfter > settled {
		return nil, 0
	}
	before, l.paceBytes = l.end, l.unwrittenBytes
	for _, c := range l.tail {
		if c.flushed < len(c.data) {
			pieces, before = append(pieces, piece{c, c.data[c.flushed:]}), min(before, c.from)
		}
	}
	return pieces, before
}

func (l *Log) writeSegment(seg *segment, pieces []piece) (err error) {
	f, err := l.createFile(seg)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	last := pieces[len(pieces)-1]
	at, end := pieces[0].position(), last.position()+int64(len(last.data))
	if l.suitsUncached(end - at) {
		err = l.writeUncached(f, seg, pieces, at, end)
	} else {
		err = writePieces(f, pieces, int(end-at))
	}
	if err != nil {
		return err
	}
	l.markFlushed(seg, pieces, end)
	// A block that is still being filled would be written twice.
	if whole := seg.flushed &^ (vfs.BlockSize - 1); whole-seg.pushed >= pushBytes {
		f.WriteBack(seg.pushed, whole-seg.pushed)
		seg.pushed = whole
	}
	return nil
}

func writePieces(f vfs.File, pieces []piece, size int) error {
	if len(pieces) > 1 && size < directBytes { // copying so little costs less than a call for each piece
		joined := buffer.Get(size)
		defer buffer.Put(joined)
		for _, p := range pieces {
			joined = append(joined, p.data...)
		}
		pieces = []piece{{pieces[0].chunk, joined}}
	}
	for _, p := range pieces {
		if _, err := f.WriteAt(p.data, p.position()); err != nil {
			return err
		}
	}
	return nil
}

func (l *Log) markFlushed(seg *segment, pieces []piece, end int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, p := range pieces {
		p.chunk.flushed += len(p.data)
		l.unwrittenBytes -= len(p.data)
	}
	seg.flushed = end
}

// createFile opens a segment for writing. The caller holds io.
func (l *Log) createFile(seg *segment) (vfs.File, error) {
	path := l.file(seg.base, logSuffix)
	if l.claimed {
		f, err := l.store.fs.Open(path, vfs.Create)
		if !errors.Is(err, fs.ErrNotExist) {
			return f, err
		}
		l.mu.Lock()
		_ = l.corrupt(err) // somebody took the folder away; readers will be told
		l.mu.Unlock()
	}
	if _, err := l.claim(); err != nil {
		return nil, err
	}
	return l.store.fs.Open(path, vfs.Create)
}

// drain waits until the segments hold everything that was appended before the call.
func (l *Log) drain() error {
	l.mu.Lock()
	after, unwritten := l.writeAfter, l.unwrittenBytes > 0
	l.mu.Unlock()
	if !unwritten {
		return nil
	}
	if err := l.store.settle(after); err != nil {
		return err
	}
	return l.writeBack()
}
