package storage

import (
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"sync"
	"sync/atomic"

	"samsa.dev/samsa/broker/internal/vfs"
)

// blockHeader starts the entries of one commit. A block is padded to vfs.BlockSize, so that no write touches a sector
// of an earlier one.
type blockHeader struct {
	size    int    // with the header, without the padding
	first   uint64 // the number of its first entry
	entries int
	synced  uint64 // the last entry that was durable, direct writes included, before this block was written
	time    int64  // Unix milliseconds
}

// On disk: checksum, size, salt, first, synced, time, entries.
const blockHeaderSize = 4 + 4 + 8 + 8 + 8 + 8 + 4

func (h blockHeader) last() uint64 { return h.first + uint64(h.entries) - 1 }

func padded(size int) int { return (size + vfs.BlockSize - 1) &^ (vfs.BlockSize - 1) }

// put fills in the header of a block, and returns the block with its padding.
func (h blockHeader) put(block []byte, salt uint64) []byte {
	b := le.AppendUint32(block[:4], uint32(len(block)))
	for _, field := range [...]uint64{salt, h.first, h.synced, uint64(h.time)} {
		b = le.AppendUint64(b, field)
	}
	le.PutUint32(block[len(b):], uint32(h.entries))
	le.PutUint32(block, crc32.Checksum(block[4:], castagnoli))
	whole := block[:padded(len(block))]
	clear(whole[len(block):])
	return whole
}

// parseBlock reports whether b starts with a whole block that has the given salt.
func parseBlock(b []byte, salt uint64) (blockHeader, bool) {
	if len(b) < blockHeaderSize || le.Uint64(b[8:]) != salt {
		return blockHeader{}, false
	}
	h := blockHeader{
		size: int(le.Uint32(b[4:])), first: le.Uint64(b[16:]), synced: le.Uint64(b[24:]),
		time: int64(le.Uint64(b[32:])), entries: int(le.Uint32(b[40:])),
	}
	return h, h.size >= blockHeaderSize && h.size <= len(b) && le.Uint32(b) == crc32.Checksum(b[4:h.size], castagnoli)
}

// ring is the journal's files. They are preallocated and reused, so that a sync has no metadata to commit.
type ring struct {
	store *Store
	// salt is drawn at each start. It tells this run's blocks from older ones, and from records that look like blocks.
	salt uint64

	liveBytes, allocatedBytes atomic.Int64

	// Only the goroutine that commits uses these.
	file     vfs.File // for direct I/O
	cached   vfs.File // the same through the page cache, once that is needed
	position int64
	pushed   int64 // bytes that have been sent on to the disk
	dirty    bool
	left     []string // earlier files that are dirty

	mu    sync.Mutex
	files []ringFile
	index int // of file
}

type ringFile struct {
	last      uint64 // the last entry in it; 0 if it is free
	liveBytes int64
}

func (s *Store) journalFile(index int) string { return s.path(journalName, fmt.Sprintf("%04d", index)) }

// write appends a block. One that is larger than a whole file makes that file grow. A lazy block is one that no sync
// follows at once, and which therefore need not wait for the disk.
func (r *ring) write(h blockHeader, block []byte, lazy bool) error {
	block = h.put(block, r.salt)
	size := int64(len(block))
	if r.file == nil || r.position > 0 && r.position+size > r.store.limits.journalFileBytes {
		if err := r.advance(); err != nil {
			return err
		}
	}
	r.dirty = true
	var err error
	if lazy {
		err = r.writeCached(block)
	} else {
		_, err = r.file.WriteAt(block, r.position)
	}
	if err != nil {
		return err
	}
	r.position += size
	r.mu.Lock()
	defer r.mu.Unlock()
	r.files[r.index].last = h.last()
	r.files[r.index].liveBytes += size
	r.liveBytes.Add(size)
	return nil
}

func (r *ring) writeCached(block []byte) (err error) {
	if r.cached == nil {
		if r.cached, err = r.store.fs.Open(r.store.journalFile(r.index), vfs.Existing); err != nil {
			return err
		}
	}
	if r.position-r.pushed >= pushBytes {
		r.cached.WriteBack(r.pushed, r.position-r.pushed)
		r.pushed = r.position
	}
	_, err = r.cached.WriteAt(block, r.position)
	return err
}

// advance moves to the first free file, so that a lightly used journal stays small.
func (r *ring) advance() error {
	r.left = r.takeDirty()
	if err := r.close(); err != nil {
		return err
	}
	r.mu.Lock()
	r.index = slices.IndexFunc(r.files, func(f ringFile) bool { return f.last == 0 })
	index, isNew := r.index, r.index < 0
	if isNew {
		index = len(r.files)
	}
	r.mu.Unlock()
	f, err := r.store.fs.Open(r.store.journalFile(index), vfs.Create|vfs.Direct)
	if err != nil {
		return err
	}
	if isNew {
		if err := r.adopt(f); err != nil {
			return errors.Join(err, f.Close())
		}
	}
	r.file, r.position, r.pushed = f, 0, 0
	return nil
}

func (r *ring) adopt(f vfs.File) error {
	s := r.store
	if err := f.Allocate(s.limits.journalFileBytes); err != nil {
		return err
	}
	if err := s.syncDir(s.path(journalName)); err != nil {
		return err
	}
	r.allocatedBytes.Add(s.limits.journalFileBytes)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.index = len(r.files)
	r.files = append(r.files, ringFile{})
	return nil
}

// takeDirty returns the paths of the files that have unsynced blocks, and leaves it to the caller to sync them.
func (r *ring) takeDirty() []string {
	paths := r.left
	if r.dirty {
		paths = append(paths, r.store.journalFile(r.index))
	}
	r.left, r.dirty = nil, false
	return paths
}

func (r *ring) sync() error {
	s := r.store
	for ; len(r.left) > 0; r.left = r.left[1:] {
		if err := s.whenRoom(func() error { return s.syncFile(r.left[0]) }); err != nil {
			return err
		}
	}
	if !r.dirty {
		return nil
	}
	r.dirty = false
	return s.synced(r.file.Sync())
}

// recycle frees the files whose entries a checkpoint covers.
func (r *ring) recycle(covered uint64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, f := range r.files {
		if f.last > covered {
			continue
		}
		r.liveBytes.Add(-f.liveBytes)
		if r.files[i].liveBytes = 0; i != r.index {
			r.files[i].last = 0
		}
	}
}

func (r *ring) count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.files)
}

func (r *ring) close() (err error) {
	for _, f := range [...]vfs.File{r.file, r.cached} {
		if f != nil {
			err = errors.Join(err, f.Close())
		}
	}
	r.file, r.cached = nil, nil
	return err
}
