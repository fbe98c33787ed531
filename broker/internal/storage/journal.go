package storage

import (
	"sync"
	"sync/atomic"
	"time"

	"samsa.dev/samsa/broker/internal/ident"
	"samsa.dev/samsa/broker/internal/record"
	"samsa.dev/samsa/broker/internal/vfs"
	"samsa.dev/samsa/broker/internal/waits"
)

type entryKind uint8

// The kinds of journal entries, and what each carries.
const (
	entrySeal    entryKind = iota + 1 // nothing
	entryBatch                        // a batch
	entryDirect                       // the header of a batch that went straight to its segment
	entryCreate                       // the state of a new log
	entryState                        // the state of a log after a truncation or reset
	entryStart                        // a log's new start
	entryFlags                        // a log's new flags
	entryReplace                      // a compacted segment
	entryDrop                         // a log's fate

	// entryRolls is added to the kind of a batch that starts a segment.
	entryRolls entryKind = 0x80
)

// An entry is its kind, its log's incarnation, the length of its payload, and that. Its number follows from its place.
const entryHeaderSize = 1 + 8 + 4

// journal gathers entries for the goroutine that commits them.
type journal struct {
	ring       *ring
	wake       waits.Signal
	quit, done chan struct{}

	backlog     atomic.Int64  // bytes waiting for a commit
	written     atomic.Uint64 // the last entry of the last block
	settled     atomic.Uint64 // the last entry that a synced block says is synced
	settledMore waits.Broadcast

	mu       sync.Mutex
	next     uint64 // the number of the next entry
	open     group
	round    uint64    // counts the commits that sync or flush
	flushDue time.Time // when the flush policy wants the next, or zero
}

// group is what one commit makes durable.
type group struct {
	block   []byte // room for the block's header, then the entries
	entries int
	logs    []*Log
	direct  []directWrite
	sync    bool
	flush   bool // if it does not sync, it starts a sync that it does not wait for
	seal    bool // an entry must be settled
	hurried bool // one of the logs is
}

type directWrite struct {
	log *Log
	seg *segment
}

// commitState is a log's part in the open group.
type commitState struct {
	listed      bool
	hurried     bool
	start, end  ident.Offset
	truncations uint64
	direct      *segment
	share       share
}

func newJournal(r *ring, next uint64) *journal {
	j := &journal{ring: r, next: next, round: 1, wake: waits.NewSignal(), quit: make(chan struct{}), done: make(chan struct{})}
	j.written.Store(next - 1)
	j.settled.Store(next - 1)
	return j
}

// add returns the entry's number. The caller holds mu.
func (j *journal) add(kind entryKind, incarnation uint64, payload []byte) uint64 {
	j.open.add(kind, incarnation, payload)
	j.backlog.Store(int64(len(j.open.block)))
	j.next++
	return j.next - 1
}

func (g *group) add(kind entryKind, incarnation uint64, payload []byte) {
	used := max(len(g.block), blockHeaderSize)
	if need := padded(used + entryHeaderSize + len(payload)); need > cap(g.block) {
		g.block = append(vfs.Aligned(max(need, 2*cap(g.block), 64<<10))[:0], g.block...)
	}
	g.block = append(g.block[:used], byte(kind))
	g.block = le.AppendUint32(le.AppendUint64(g.block, incarnation), uint32(len(payload)))
	g.block = append(g.block, payload...)
	g.entries++
}

// enlist has the next commit publish the log's present end. The caller holds both mutexes.
func (j *journal) enlist(l *Log) {
	if !l.commit.listed {
		l.commit.listed = true
		j.open.logs = append(j.open.logs, l)
	}
	l.commit.start, l.commit.end, l.commit.truncations = l.start, l.end, l.truncations
}

// addBatch journals the batch at the end of a log, whose mutex the caller holds.
func (j *journal) addBatch(l *Log, b record.Batch, roll, direct bool) uint64 {
	kind, payload := entryBatch, b
	if direct {
		kind, payload = entryDirect, b[:record.HeaderSize]
	}
	if roll {
		kind |= entryRolls
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.enlist(l)
	if direct && l.commit.direct != l.active() {
		l.commit.direct = l.active()
		j.open.direct = append(j.open.direct, directWrite{l, l.active()})
	}
	if l.cfg.SyncOnAck {
		j.open.sync = true
	} else {
		j.applyFlushPolicy(l, b)
	}
	return j.add(kind, l.incarnation, payload)
}

// note journals a change other than an append, starts to settle it, and returns its number. The caller holds mu.
func (l *Log) note(kind entryKind, payload []byte) uint64 {
	j := l.store.journal
	j.mu.Lock()
	defer j.mu.Unlock()
	j.enlist(l)
	l.lastEntry = j.addSealed(kind, l.incarnation, payload)
	return l.lastEntry
}

func (j *journal) addSealed(kind entryKind, incarnation uint64, payload []byte) uint64 {
	j.open.sync, j.open.seal = true, true
	j.wake.Raise()
	return j.add(kind, incarnation, payload)
}

// Hurry has the commit of the latest append move Written before its sync, and not with Durable after it.
// Without sync.on.ack it does nothing: the flush policy counts on its rare syncs being waited for.
func (l *Log) Hurry() {
	l.mu.Lock()
	defer l.mu.Unlock()
	j := l.store.journal
	j.mu.Lock()
	defer j.mu.Unlock()
	if l.cfg.SyncOnAck && l.commit.listed {
		l.commit.hurried, j.open.hurried = true, true
	}
}

// Flush starts a commit of everything appended so far. It never blocks.
func (s *Store) Flush() { s.journal.wake.Raise() }

// settle waits until an entry and all before it are settled.
func (s *Store) settle(entry uint64) error {
	j := s.journal
	for j.settled.Load() < entry {
		more := j.settledMore.Next()
		if j.settled.Load() >= entry {
			break
		}
		j.requestSeal()
		select {
		case <-more:
		case <-s.failed:
			return s.failure
		case <-j.done:
			return errClosed
		}
	}
	return nil
}

func (j *journal) requestSeal() {
	j.mu.Lock()
	defer j.mu.Unlock()
	if !j.open.seal {
		j.addSealed(entrySeal, 0, nil)
	}
}

// last returns the number of the newest entry.
func (j *journal) last() uint64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.next - 1
}
