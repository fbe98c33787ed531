package storage

import (
	"bytes"
	"io"
	"sync"

	"samsa.dev/samsa/broker/internal/ident"
	"samsa.dev/samsa/broker/internal/vfs"
)

// stagingBytes is the size of one write past the page cache.
const stagingBytes = 1 << 20

var stagingPool = sync.Pool{New: func() any { return (*[stagingBytes]byte)(vfs.Aligned(stagingBytes)) }}

// readership is what a log knows of who reads it. The log's mu guards it.
type readership struct {
	followed ident.Offset // where a consumer last stopped in the tail
	// cacheBytes are still to be written through the page cache, because of a reader that had to go to the files.
	cacheBytes int64
}

// suitsUncached reports whether a write is unlikely to be read back soon: the log is a follower's, or its consumers all
// keep to the tail. A leader with no consumer leaves its records in the page cache, for the one that will come.
func (l *Log) suitsUncached(bytes int64) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	r := &l.readers
	r.cacheBytes = max(r.cacheBytes-bytes, 0)
	return bytes >= int64(l.store.limits.directBytes) && r.cacheBytes == 0 && (!l.leader || l.isFollowed())
}

func (l *Log) isFollowed() bool { return l.readers.followed > 0 && l.inTail(l.readers.followed) }

// unread returns the offset from which a follower, or a consumer at the tail, has yet to read. The caller holds mu.
func (l *Log) unread() ident.Offset {
	if l.isFollowed() {
		return min(l.committed, l.readers.followed)
	}
	return l.committed
}

// writeUncached writes consecutive pieces at a position of a segment, bypassing the page cache for their whole blocks.
// That saves the CPU time of filling the cache, and leaves it to the files that are read. The ragged ends go through f.
func (l *Log) writeUncached(f vfs.File, seg *segment, pieces []piece, at, end int64) error {
	readers := make([]io.Reader, len(pieces))
	for i, p := range pieces {
		readers[i] = bytes.NewReader(p.data)
	}
	data := io.MultiReader(readers...)
	staging := stagingPool.Get().(*[stagingBytes]byte)
	defer stagingPool.Put(staging)
	return l.store.withFile(l.file(seg.base, logSuffix), vfs.Direct, func(direct vfs.File) error {
		for at < end {
			to, size := direct, min((end-at)&^(vfs.BlockSize-1), stagingBytes)
			if ragged := at % vfs.BlockSize; ragged > 0 || size == 0 {
				to, size = f, min(end-at, vfs.BlockSize-ragged)
			}
			_, _ = io.ReadFull(data, staging[:size]) // the pieces reach to end
			if _, err := to.WriteAt(staging[:size], at); err != nil {
				return err
			}
			at += size
		}
		return nil
	})
}
